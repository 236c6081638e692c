//! A function's result is told by the latest call's outcome. So where it reports one call's failure as a value and gets
//! over the same failure of a later call, that second failure is cleared, or its caller would take it for the first.

use super::{Host, Machine, Value, tree};
use crate::model::{Body, Outcomes};

/// A result holds an answer no deeper than this.
const DEEPEST_PART: u32 = 2;

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn recover_before_returning(&mut self, value: &Value<'a>) {
        let (live, sends, errors_are_values) = (self.flow.live, self.flow.sends, self.traits.errors_are_values);
        // An error that some check gives for a success too may well be for the failure.
        let is_error = |value: &Value<'a>| {
            errors_are_values
                && value.flattened().pop().unwrap_or_default().under(Outcomes::OK).nothingness().yes.is_empty()
        };
        let frame = self.frame();
        if sends > frame.before_latest_call.0 {
            frame.before_latest_call = (sends, frame.returns.len());
        }
        if live == Outcomes::OK || !live.meets(Outcomes::OK) {
            return;
        }
        let reported_by = |returns: &[(Outcomes, Value<'a>)]| {
            let failing = returns.iter().filter(|(on, _)| on.meets(live - Outcomes::OK));
            let reports =
                failing.filter(|(on, other)| (!on.meets(Outcomes::OK) || is_error(other)) && !other.same(value));
            reports.fold(Outcomes::NONE, |all, (on, _)| all | *on)
        };
        let (earlier, later) = frame.returns.split_at(frame.before_latest_call.1.min(frame.returns.len()));
        let confused = (reported_by(earlier) - reported_by(later) - Outcomes::OK) & live;
        if confused.is_empty() || is_error(value) {
            return;
        }
        let got_over = confused - told_by(value, DEEPEST_PART);
        self.emit(tree::when(got_over, live, Body::Recover, Body::EMPTY));
        self.flow.live = live - got_over;
    }
}

/// The failures that the value tells from a success.
pub(super) fn told_by(value: &Value, depth: u32) -> Outcomes {
    let of_case = |(on, case): (Outcomes, &Value)| match case {
        _ if !on.meets(Outcomes::OK) => on,
        Value::Answer(_) | Value::Status | Value::Failure(_) => on,
        Value::Object(object) if depth > 0 && !object.read().lasting => {
            let parts =
                object.items().into_iter().flatten().chain(object.entries().into_iter().map(|(_, part, _)| part));
            parts.fold(Outcomes::NONE, |all, part| all | told_by(&part, depth - 1)) & on
        }
        _ => Outcomes::NONE,
    };
    value.each_case().map(of_case).fold(Outcomes::NONE, |all, told| all | told)
}
