//! For libraries whose operators act on a call that an earlier statement or another function started.

use super::{Host, Machine, Mark};
use crate::model::{Body, Call, Outcomes};

fn identity(call: &std::sync::Arc<Call>) -> usize {
    std::sync::Arc::as_ptr(call).addr()
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// A number for the latest call that tells it from other calls written at the same place.
    pub fn latest_call(&self) -> Option<usize> {
        let mut latest = None;
        self.flow.steps.iter().rfind(|step| step.has_calls())?.each_call(&mut |call| latest = Some(identity(call)));
        latest
    }

    /// Gives `work` a mark from before the calls from `first` to `last`, unless `mark` already covers a call.
    /// What was emitted after them is put back afterwards.
    pub fn around_earlier_calls<T>(
        &mut self,
        mark: Mark,
        calls: Option<(usize, usize)>,
        work: impl FnOnce(&mut Self, Mark) -> T,
    ) -> T {
        let steps = &self.flow.steps;
        let find = |wanted: usize| {
            steps
                .iter()
                .rposition(|step| step.any(&|inner| matches!(inner, Body::Call(call) if identity(call) == wanted)))
        };
        let is_covered = steps.iter().skip(mark.steps).any(Body::has_calls);
        let found = calls.filter(|_| !is_covered).and_then(|(first, last)| find(first).zip(find(last)));
        let Some((first, last)) = found.filter(|(first, last)| first <= last) else { return work(self, mark) };
        // A call's own error comes before those of the timeouts and breakers around it.
        let thrown = self.flow.thrown.iter().rposition(|thrown| thrown.on.meets(!(Outcomes::HANG | Outcomes::OPEN)));
        let later = self.flow.steps.split_off(last + 1);
        let result = work(self, Mark { steps: first, thrown: thrown.unwrap_or(mark.thrown), ..mark });
        self.flow.steps.extend(later);
        self.note_effect();
        result
    }

    /// Runs `work` only for its value, as if the latest call had ended with one of `outcomes`.
    pub fn as_if_call_ended_with<T>(&mut self, outcomes: Outcomes, work: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.scope();
        self.for_values_only(scope, |this| {
            this.flow.live = outcomes;
            work(this)
        })
    }
}
