//! Inbound rate limits, from libraries and written by hand.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{Evaluator, Handle, Invocation, Value};
use crate::code::eval::machine::Influence;
use crate::code::models::Slot;
use crate::model::{Address, Connection, Limiter, Outcomes, Protocol, Site, Span};

#[derive(Default)]
pub(super) struct Limiters<'a> {
    of_libraries: Vec<(Handle<'a>, Site)>,
    /// Each shared container whose contents decide a refusal, with that refusal.
    deciding: IndexMap<Span, Site>,
    /// Each 429, with the function that makes it.
    refusals: IndexMap<Span, (Site, Span)>,
    /// The functions that name a `Retry-After` header.
    naming_retry_after: FxHashSet<Span>,
    /// Each function that tests for a 429 once a container has had its say, with that container. The refusal is then
    /// another service's decision.
    testing_for_refusal: FxHashSet<(Span, Span)>,
}

/// Notes a library's limiter. It is judged at the end, when its store is settled.
pub(super) fn limit<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if !evaluator.mode().switched_off {
        let limiter =
            call.receiver.object().filter(|made| evaluator.kind_of(made).id == evaluator.kind_of(&call.subject).id);
        let symbol = evaluator.symbol();
        evaluator
            .host
            .limiters
            .of_libraries
            .push((limiter.unwrap_or(&call.subject).clone(), Site { span: call.span, symbol }));
        evaluator.note_effect();
    }
    call.subject.value()
}

/// For a limiter that may as well pace outbound calls: it counts only where a request asks it.
pub(super) fn limit_if_serving<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if evaluator.is_serving() {
        limit(evaluator, call);
    }
    Value::UNKNOWN
}

pub(super) fn clock<'a>(evaluator: &mut Evaluator<'a>, _: &Invocation<'_, 'a>) -> Value<'a> {
    evaluator.note_clock();
    Value::UNKNOWN
}

impl<'a> Evaluator<'a> {
    pub fn add_limiter(&mut self, limiter: Limiter) {
        if self.host.found.limiters.iter().all(|known| known.site.span != limiter.site.span) {
            self.host.found.limiters.push(limiter);
        }
    }

    /// The running code answers 429 by its own choice.
    pub(super) fn note_refusal(&mut self, span: Span) {
        let (site, function) = (Site { span, symbol: self.symbol() }, self.scope().span());
        self.host.limiters.refusals.insert(span, (site, function));
        self.note_decided_refusal(span);
    }

    fn note_decided_refusal(&mut self, span: Span) {
        if let Some(Influence::Compared(container)) = self.deciding_influence()
            && !self.mode().switched_off
            && !self.may_pass_on_an_answer()
            && let function = self.scope().span()
            && !self.host.limiters.testing_for_refusal.contains(&(function, container))
        {
            let site = Site { span, symbol: self.symbol() };
            self.host.limiters.deciding.entry(container).or_insert(site);
        }
    }

    /// An error of the repository's own that is named for a rate limit becomes a 429 somewhere above.
    pub(super) fn note_thrown(&mut self, error: &Value<'a>, span: Span) {
        if !self.live().meets(Outcomes::OK) {
            return;
        }
        self.note_unwell_answer();
        if self.type_names(error).iter().any(|name| self.suggested_by(*name).is_refusal) {
            self.note_decided_refusal(span);
        }
    }

    pub(super) fn note_status_test(&mut self, left: &Value<'a>, right: &Value<'a>) {
        let is_refused =
            |one: &Value, other: &Value| matches!(one, Value::Unknown(_)) && other.as_status() == Some(429);
        if (is_refused(left, right) || is_refused(right, left))
            && let Some(Influence::Compared(container)) = self.deciding_influence()
        {
            let function = self.scope().span();
            self.host.limiters.testing_for_refusal.insert((function, container));
        }
    }

    pub(super) fn note_retry_after(&mut self) {
        let function = self.scope().span();
        self.host.limiters.naming_retry_after.insert(function);
    }

    /// A limiter written by hand is state in the process that counts over time and decides a refusal.
    fn finish_own_limiters(&mut self) {
        let Limiters { deciding, refusals, naming_retry_after, .. } = std::mem::take(&mut self.host.limiters);
        for (container, refusal) in deciding {
            if self.counts_over_time(container) {
                self.add_limiter(Limiter {
                    site: Site { span: container, symbol: refusal.symbol },
                    name: "this collection".into(),
                    per_process: true,
                    uses: vec![refusal.span],
                    advice: "keep the counts in a store that all copies share, such as Redis".into(),
                });
            }
        }
        let bare = refusals.into_values().filter(|(_, function)| !naming_retry_after.contains(function));
        self.host.found.bare_throttles.extend(bare.map(|(site, _)| site));
    }

    pub(super) fn finish_limiters(&mut self) {
        let of_libraries = std::mem::take(&mut self.host.limiters.of_libraries);
        self.finish_own_limiters();
        for (limiter, used) in of_libraries {
            let kind = self.kind_of(&limiter);
            let site = Site { span: limiter.made().unwrap_or(used.span), ..used.clone() };
            let app = self.setting_value(&limiter, Slot::Value);
            let mut setting = |slot| {
                let from_app = app.object().and_then(|app| self.written(app, slot)).map(|(value, _)| value);
                self.written(&limiter, slot)
                    .map(|(value, _)| value)
                    .or(from_app)
                    .unwrap_or_else(|| self.setting_value(&limiter, slot))
            };
            let (store, sends_retry_after) = (setting(Slot::Store), setting(Slot::SendsRetryAfter));
            if matches!(sends_retry_after, Value::Bool(false)) && !self.host.found.bare_throttles.contains(&site) {
                self.host.found.bare_throttles.push(site.clone());
            }
            let in_memory = |store: &Value| match store {
                Value::Made(name) => name.contains("Memory"),
                Value::Text(text) => text.text.starts_with("memory") || text.text.is_empty(),
                other => other.is_nothing(),
            };
            let is_off = self.held(&limiter, Slot::Enabled).is_some_and(|held| held.value.truth().yes.is_empty());
            if !is_off
                && store.each_case().all(|(_, store)| in_memory(store))
                && self.host.found.limiters.iter().all(|known| known.site.span != site.span)
            {
                let advice = self
                    .words(&limiter, |words| &words.share_counts)
                    .cloned()
                    .unwrap_or("keep the counts in a store that all copies share".into());
                let name = self.label_of(kind);
                self.host.found.limiters.push(Limiter { site, name, per_process: true, uses: vec![used.span], advice });
            } else if let Some(address) = store.as_str().map(Address::parse).filter(|address| address.host.is_some()) {
                self.add_connection(Connection { address, protocol: Protocol::Cache, span: site.span });
            }
        }
    }
}
