//! A call of a function that is already running: its next round, a cycle that is cut, or a helper that is used again.

use super::flow::Frame;
use super::loops::Exits;
use super::recursion::result_of_next_round;
use super::{Arguments, Closure, Host, Machine, Value};
use crate::code::ir::Function;
use crate::model::{Cause, HOLE, Outcomes, Span};

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// What the call gives if it isn't to be run.
    pub(super) fn reentered(
        &mut self,
        closure: &Closure<'a>,
        this: &Value<'a>,
        arguments: &Arguments<'a>,
        span: Span,
    ) -> Option<Value<'a>> {
        let (function, live) = (closure.function, self.flow.live);
        let mut running = self.flow.frames.iter().enumerate().rev().filter(|(_, frame)| is_run_of(frame, closure));
        let (index, frame) = running.next()?;
        let calls_itself = function.span.contains(span);
        // From inside a loop it walks a tree, one item at a time.
        if calls_itself && frame.loops.iter().any(Exits::is_loop) {
            return Some(Value::UNKNOWN);
        }
        // A helper that is called only after a failure may be what calls it again.
        let is_same_run = frame.runs(closure, this);
        if calls_itself || (!live.meets(Outcomes::OK) && is_same_run && !arguments.values().any(gives_work)) {
            self.go_round(index, function, arguments);
            return Some(result_of_next_round(function));
        }
        // A wrapper may well be used inside itself. Anything deeper is a cycle, unless it has new work to do.
        let is_too_deep = running.next().is_some() && !arguments.values().any(|given| self.is_new_work(given, closure));
        // So is a second run that is given nothing new to call, as when functions walk a tree between them.
        let is_in_vain = || is_same_run && !arguments.values().any(|value| may_lead_elsewhere(value, 1));
        (is_too_deep || is_in_vain()).then_some(Value::UNKNOWN)
    }

    fn go_round(&mut self, frame: usize, function: &Function, arguments: &Arguments<'a>) {
        let (live, frame) = (self.flow.live, &mut self.flow.frames[frame]);
        let earlier = frame.again.take().map_or(Outcomes::NONE, |(on, _)| on);
        if !asks_for_something_else(live, arguments, function, frame.label.0) {
            frame.again = Some((earlier | live, arguments.clone()));
        }
        self.flow.earliest.called_again = self.flow.earliest.called_again.min(frame.label.0);
        self.flow.self_calls += 1;
        frame.last_self_call = self.flow.self_calls;
    }

    /// Whether it is a function that isn't running, and that `callee` is not just handing on to itself.
    fn is_new_work(&self, given: &Value<'a>, callee: &Closure<'a>) -> bool {
        let work = Some(given).filter(|given| gives_work(given)).and_then(|given| self.innermost_function(given));
        let holds = |frame: &Frame<'a>| {
            is_run_of(frame, callee) && frame.scope.read().fields.values().any(|(held, _)| held.same(given))
        };
        work.is_some_and(|work| !self.is_running(work.function) && !self.flow.frames.iter().any(holds))
    }
}

/// The wrappers that one decorator has made share their code, but one that calls another doesn't call itself.
fn is_run_of<'a>(frame: &Frame<'a>, closure: &Closure<'a>) -> bool {
    let is_other_wrapper = || {
        closure.scope.is_local()
            && closure.scope.born() < frame.label.0
            && frame.scope.parent().as_ref() != Some(&closure.scope)
    };
    frame.function.is_some_and(|running| running.span == closure.function.span) && !is_other_wrapper()
}

/// Whether the value is, or holds, what could be an address, a client or a function.
fn may_lead_elsewhere(value: &Value, depth: u32) -> bool {
    value.each_case().any(|(_, value)| match value {
        Value::Object(object) => {
            let holds = |(field, _): &(Value, Span)| depth > 0 && may_lead_elsewhere(field, depth - 1);
            object.is_library() || object.read().fields.values().any(holds)
        }
        Value::Text(text) => text.may_direct_a_call(),
        other => matches!(other, Value::Function(_) | Value::Bound(_) | Value::Part(..)),
    })
}

fn gives_work(argument: &Value) -> bool {
    matches!(argument.likeliest(), Value::Function(_) | Value::Bound(_))
}

/// A rejected request that is made again with what the function has just built, such as another name, is a new one.
/// With new credentials it is the same.
fn asks_for_something_else(live: Outcomes, arguments: &Arguments, function: &Function, began: u32) -> bool {
    let is_here = |place: Option<Span>| place.is_some_and(|place| function.span.contains(place));
    let is_built_here = |value: &Value| match value {
        Value::Text(text) => text.text.contains(HOLE) && is_here(text.from),
        Value::Object(object) => object.class().is_some() && object.born() > began,
        Value::Unknown(Some(why)) => matches!(why.cause, Cause::Result | Cause::NoModel) && is_here(why.at),
        _ => false,
    };
    (live - Outcomes::CLIENT_ERRORS).is_empty()
        && !live.meets(Outcomes::statuses([408, 429]))
        && !(live - Outcomes::statuses([401, 403])).is_empty()
        && arguments.values().any(is_built_here)
}
