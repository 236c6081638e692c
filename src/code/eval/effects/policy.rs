//! Turns a library object's settings into a layer.

use std::sync::Arc;

use super::{Evaluator, Handle, Held, Value};
use crate::code::models::{LayerWord, Slot, Type};
use crate::model::{Breaker, Budget, Cause, Filter, Layer, LayerKind, Method, Methods, Outcomes, Retry, Setting, Span};

impl<'a> Evaluator<'a> {
    fn explain_unknowns(&mut self, layer: &mut Layer, policy: &Handle<'a>) {
        let retry = layer.retry.as_ref();
        let settings = [
            ("timeout", Slot::Timeout, layer.timeout.is_unknown()),
            ("deadline", Slot::Deadline, layer.deadline.is_unknown()),
            ("attempts", Slot::Attempts, retry.is_some_and(|retry| retry.attempts.is_unknown())),
            ("wait", Slot::Wait, retry.is_some_and(|retry| retry.backoff.is_unknown())),
        ];
        for (name, slot, _) in settings.into_iter().filter(|(.., is_unknown)| *is_unknown) {
            let held = self.held(policy, slot);
            let why = held.as_ref().and_then(|held| held.value.why()).unwrap_or(Cause::Field.into());
            layer.unknown.push((name, why.placed(held.and_then(|held| held.span).unwrap_or(layer.span))));
        }
    }

    pub fn is_wrapper(&self, value: &Value<'a>) -> bool {
        let layer =
            value.object().and_then(|object| self.catalog.lineage(self.kind_of(object)).find_map(|kind| kind.layer));
        matches!(layer, Some(LayerWord::Wrapper | LayerWord::Job))
    }

    /// A library's name, with its version where the defaults depend on that or it is pinned.
    pub(super) fn label_of(&mut self, kind: &'a Type) -> Arc<str> {
        if let Some(known) = self.host.labels.get(&std::ptr::from_ref(kind)) {
            return known.clone();
        }
        let package = self.catalog.package_of(kind);
        let label = kind.label.as_deref().unwrap_or(self.catalog.package(kind.model));
        let label: Arc<str> = match self.version(package).filter(|_| label == package) {
            Some(version) => format!("{label} {version}").into(),
            None => label.into(),
        };
        self.host.labels.insert(kind, label.clone());
        label
    }

    /// The layer, but for which failures it retries: see [`Self::add_conditions`].
    pub(super) fn layer_of(&mut self, policy: &Handle<'a>, usual: LayerWord, span: Span) -> Layer {
        let kind = self.kind_of(policy);
        let (made, source) = policy.read().library.as_ref().map_or((None, kind), |own| (own.made, own.policy.0));
        let word = self.catalog.lineage(kind).find_map(|kind| kind.layer).unwrap_or(usual);
        let name = self.label_of(source);
        let place = made.unwrap_or(span);
        let mut layer = Layer::new(word.into(), name, place, self.symbol_at(place));
        layer.timeout = self.limit(policy, Slot::Timeout);
        layer.deadline = self.limit(policy, Slot::Deadline);
        layer.abandons = self.flag(policy, Slot::Abandons);
        layer.retry = self.retry_settings(policy);
        self.explain_unknowns(&mut layer, policy);
        layer.breaker = self.breaker_settings(policy, place).map(Box::new);
        layer.entered = self.tick();
        let package = self.catalog.package_of(kind);
        let rests_on_defaults =
            layer.timeout.is_default() || layer.retry.as_ref().is_some_and(|retry| retry.attempts.is_default());
        if rests_on_defaults
            && self
                .catalog
                .lineage(kind)
                .any(|kind| kind.when.iter().any(|when| when.versions.is_some() && !when.defaults.is_empty()))
            && self.version(package).is_none()
        {
            layer.assumptions.push(format!("no version of {package} is pinned, so the newest is assumed"));
        }
        self.name_unread(&mut layer, policy);
        if layer.kind == LayerKind::Wrapper && layer.retry.is_some() {
            layer.applied_to = self.wrapped_name(policy);
        }
        layer.advice = self.shared_advice(policy, &layer);
        layer
    }

    /// A decorator of the repository's own puts the policy on a function that calls the one which it was given.
    fn wrapped_name(&mut self, policy: &Handle<'a>) -> Option<Arc<str>> {
        let wrapped = self.innermost_function(&policy.value())?;
        let given = wrapped.scope.is_local().then(|| wrapped.scope.entries()).into_iter().flatten();
        let mut functions = given.filter_map(|(_, value, _)| self.innermost_function(&value));
        let decorated = functions.find(|function| function.scope != wrapped.scope).unwrap_or(wrapped.clone());
        Some(Arc::from(&*decorated.symbol)).filter(|name: &Arc<str>| !name.is_empty())
    }

    fn retry_settings(&mut self, policy: &Handle<'a>) -> Option<Retry> {
        let most = self.count(policy, Slot::MostAttempts).get().unwrap_or(u32::MAX);
        let attempts = self.count(policy, Slot::Attempts).map(|attempts| attempts.clamp(1, most.max(1)));
        // Of a client that came from elsewhere, nothing says that it retries unless its library does.
        let is_foreign = policy.read().library.as_ref().is_some_and(|library| library.foreign);
        if attempts.is_unset()
            || (is_foreign && self.protocol_of(policy).is_some() && self.held(policy, Slot::On).is_none())
            || attempts.get() == Some(1)
            || self.held(policy, Slot::Enabled).is_some_and(|held| held.value.truth().yes.is_empty())
        {
            return None;
        }
        let mut retry = Retry::new(attempts, Filter::default());
        let kinds = [
            (Slot::ConnectRetries, Outcomes::REFUSED),
            (Slot::ReadRetries, Outcomes::RESET | Outcomes::HANG),
            (Slot::StatusRetries, Outcomes::ERROR_STATUSES),
        ];
        for (slot, outcomes) in kinds {
            retry.fewer.extend(self.count(policy, slot).get().map(|retries| (outcomes, retries.saturating_add(1))));
        }
        if let Some(held) = self.held(policy, Slot::Methods) {
            retry.methods = methods_in(&held);
        }
        if let Some(outcomes) =
            self.setting_value(policy, Slot::AnyMethod).as_str().and_then(|words| words.parse().ok())
        {
            retry.any_method = outcomes;
        }
        (retry.backoff, retry.waits_in_step) = self.backoff_of(policy);
        retry.give_up_after = self.limit(policy, Slot::GiveUpAfter);
        retry.hedge_after =
            self.held(policy, Slot::HedgeAfter).map(|held| super::waits::seconds(&held)).filter(|gap| gap.is_finite());
        retry.reconnects = self.flag(policy, Slot::Reconnects);
        let reserve = self.count(policy, Slot::BudgetReserve).get().unwrap_or(0);
        retry.budget =
            self.held(policy, Slot::BudgetRatio).filter(|held| !matches!(held.value, Value::Bool(false))).map(|held| {
                Budget { is_concurrent: false, ratio: held.setting(held.number().exact()), reserve, span: held.span }
            });
        Some(retry)
    }

    fn breaker_settings(&mut self, policy: &Handle<'a>, span: Span) -> Option<Breaker> {
        let min_calls = Some(self.count(policy, Slot::MinCalls)).filter(|calls| !calls.is_unset())?;
        if self.held(policy, Slot::Enabled).is_some_and(|held| held.value.truth().yes.is_empty()) {
            return None;
        }
        Some(Breaker {
            span,
            on: Filter::default(),
            min_calls,
            failure_ratio: self
                .held(policy, Slot::FailureRatio)
                .map_or(Setting::Unset, |held| held.setting(held.number().exact())),
            strictly_above: self.flag(policy, Slot::StrictlyAbove),
            open_for: self.limit(policy, Slot::OpenFor),
            per_call: self.is_serving()
                && !policy.first_of_copies().read().lasting
                && policy.first_of_copies().born() > self.host.server.began,
        })
    }
}

/// `None`, `false` or an empty list mean every method.
pub(super) fn methods_in(held: &Held) -> Methods {
    let listed = held.value.flattened();
    let of_item = |item: &Value| match item.as_str() {
        Some("idempotent") => Methods::IDEMPOTENT,
        Some(words) => words.split_whitespace().filter_map(|word| word.parse::<Method>().ok()).collect(),
        None => super::send::method_in(item).map_or(Methods::IDEMPOTENT, Methods::from),
    };
    match &listed[..] {
        [] | [Value::Null | Value::Bool(_)] => Methods::ALL,
        _ => listed.iter().map(of_item).fold(Methods::NONE, |all, one| all | one),
    }
}
