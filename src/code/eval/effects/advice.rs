//! Picks a model's advice for the release that is locked, and for the way in which the object is set up.

use std::sync::Arc;

use super::{Evaluator, Handle};
use crate::code::models::{AdviceWords, Slot, Type};
use crate::model::{Advice, Edit, Layer, UNLIMITED};

/// Gives one piece of a model's advice.
pub(super) type Piece<T = String> = fn(&AdviceWords) -> &Option<T>;

/// The count that advice suggests where the library has no limit.
const USUAL_ATTEMPTS: u32 = 3;

impl<'a> Evaluator<'a> {
    /// Each call through a client has a layer of its own, and most have the same advice.
    pub(super) fn shared_advice(&mut self, policy: &Handle<'a>, layer: &Layer) -> Arc<Advice> {
        let advice = self.advice_for(policy, layer);
        self.host.advice.get(&advice).cloned().unwrap_or_else(|| {
            let shared = Arc::new(advice);
            self.host.advice.insert(shared.clone());
            shared
        })
    }

    fn advice_for(&mut self, policy: &Handle<'a>, layer: &Layer) -> Advice {
        let mut advice = Advice { set_timeout: self.timeout_words(policy), ..Advice::default() };
        let Some(retry) = &layer.retry else { return advice };
        let count = retry.attempts.get().filter(|attempts| *attempts != UNLIMITED);
        let attempts = count.unwrap_or(USUAL_ATTEMPTS);
        let function = layer.applied_to.as_deref().unwrap_or(&layer.symbol);
        let mut clause = |piece| self.words(policy, piece).map(|text| filled(text, attempts, function));
        advice.stop_retrying = clause(|words| &words.stop_retrying);
        advice.stop_one_call = clause(|words| &words.stop_one_call);
        advice.set_attempts = clause(|words| &words.set_attempts);
        advice.add_jitter = clause(|words| &words.add_jitter);
        advice.add_backoff = clause(|words| &words.add_backoff);
        advice.spare_writes = clause(|words| &words.spare_writes);
        if count.is_some() && retry.attempts.is_default() {
            advice.count_edit = self.edit(policy, |words| &words.count_option, |words| &words.count_property, attempts);
        }
        if [Slot::Jitter, Slot::RandomWait].iter().all(|slot| self.written(policy, *slot).is_none()) {
            advice.jitter_edit =
                self.edit(policy, |words| &words.jitter_option, |words| &words.jitter_property, attempts);
        }
        advice
    }

    /// Where the library's words are withheld there are general ones, as a finding's fingerprint names the layer that has any.
    fn timeout_words(&mut self, policy: &Handle<'a>) -> Option<String> {
        if let Some(words) = self.words(policy, |words| &words.set_timeout) {
            return Some(words.clone());
        }
        let kind = policy.read().library.as_ref()?.kind;
        self.catalog.lineage(kind).any(|kind| kind.advice.set_timeout.is_some()).then(|| "set a timeout".into())
    }

    fn edit(&mut self, policy: &Handle<'a>, option: Piece, property: Piece, attempts: u32) -> Option<Edit> {
        let [option, property] =
            [option, property].map(|piece| self.words(policy, piece).map(|text| filled(text, attempts, "")));
        let in_code = option.and_then(|option| self.option_edit(policy, &option));
        in_code.or_else(|| self.property_edit(policy, &property?))
    }

    pub(super) fn words(&mut self, policy: &Handle<'a>, piece: Piece) -> Option<&'a String> {
        self.piece(policy, piece).filter(|text| !text.is_empty())
    }

    /// The type that the retries came from speaks first.
    pub(super) fn piece<T>(&mut self, policy: &Handle<'a>, piece: Piece<T>) -> Option<&'a T> {
        let (kind, source) = policy.read().library.as_ref().map(|library| (library.kind, library.policy.0))?;
        self.piece_of_type(source, policy, piece).or_else(|| self.piece_of_type(kind, policy, piece))
    }

    fn piece_of_type<T>(&mut self, kind: &'a Type, policy: &Handle<'a>, piece: Piece<T>) -> Option<&'a T> {
        let (catalog, package) = (self.catalog, self.catalog.package_of(kind));
        let found = catalog.lineage(kind).find_map(|kind| {
            let mut conditional = kind.when.iter().filter(|when| piece(&when.advice).is_some());
            let applies = conditional.find(|when| self.applies(when, policy, package));
            piece(applies.map_or(&kind.advice, |when| &when.advice)).as_ref()
        })?;
        let is_too_old =
            catalog.advice_since(kind).is_some_and(|since| self.version(package).is_some_and(|own| own < *since));
        (!is_too_old).then_some(found)
    }
}

fn filled(text: &str, attempts: u32, function: &str) -> String {
    if !text.contains('{') {
        return text.into();
    }
    let text = match function {
        "" => text.replace("{function}()", "this function").replace("{function}", "this function"),
        name => text.replace("{function}", name),
    };
    text.replace("{attempts}", &attempts.to_string()).replace("{retries}", &attempts.saturating_sub(1).to_string())
}
