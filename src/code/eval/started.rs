//! For libraries whose operators act on a call that an earlier statement or another function started.

use super::{Evaluator, Mark};
use crate::model::{Body, Outcomes, Span};

impl Evaluator<'_> {
    /// Gives `work` a mark from before the calls written at `first` and `last`, unless `mark` already covers a call.
    /// What was emitted after them is put back afterwards.
    pub fn reaching_back<T>(
        &mut self,
        mark: Mark,
        calls: Option<(Span, Span)>,
        work: impl FnOnce(&mut Self, Mark) -> T,
    ) -> T {
        let steps = &self.flow.steps;
        let find = |span: Span| {
            steps.iter().rposition(|step| step.any(&|inner| matches!(inner, Body::Call(call) if call.span == span)))
        };
        let is_covered = steps.iter().skip(mark.steps).any(Body::has_calls);
        let found = calls.filter(|_| !is_covered).and_then(|(first, last)| find(first).zip(find(last)));
        let Some((first, last)) = found.filter(|(first, last)| first <= last) else { return work(self, mark) };
        // A call's own error comes before those of the timeouts and breakers around it.
        let thrown = self.flow.thrown.iter().rposition(|thrown| thrown.on.meets(!(Outcomes::HANG | Outcomes::OPEN)));
        let later = self.flow.steps.split_off(last + 1);
        let result = work(self, Mark { steps: first, thrown: thrown.unwrap_or(mark.thrown), ..mark });
        self.flow.steps.extend(later);
        self.flow.effects += 1;
        result
    }

    /// Runs `work` only for its value, as if the latest call had ended with one of `outcomes`.
    pub fn supposing<T>(&mut self, outcomes: Outcomes, work: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.scope();
        self.quietly(scope, |this| {
            this.flow.live = outcomes;
            work(this)
        })
    }
}
