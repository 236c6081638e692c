//! Promises.

use crate::code::eval::{Arguments, Evaluator, Invocation, Shape, Value, shared_action};
use crate::code::models::Slot;
use crate::model::{FileId, Span};

/// `new Promise((resolve, reject) => …)` is what it is resolved with.
pub fn promise<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let settlers = ["Promise.settle", "Promise.fail"].map(|name| Value::Named(name.into()));
    let mark = evaluator.mark();
    let promise = evaluator.settled_by(|evaluator| {
        evaluator.call(&call.arguments.at(0), Arguments::of(settlers, call.span), call.span);
    });
    let value = promise.resolved_with.filter(|value| !value.is_nothing()).unwrap_or_default();
    let Some((wait, span)) = promise.rejected_after else { return value };
    let timer = evaluator.object_of_type("node/timer", span);
    evaluator.set(&timer, Slot::Deadline, Value::Number(wait), Some(span));
    // With no call of its own, it is there to be raced against one.
    if evaluator.has_called_since(mark) { evaluator.enclose(&timer, mark, value, span) } else { timer.value() }
}

pub fn reject<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    evaluator.reject_promise();
    shared_action("throw", evaluator, call)
}

pub fn resolve<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    evaluator.resolve_promise(call.arguments.at(0));
    Value::Missing
}

/// Applications keep their one client on it, so that a module that is loaded again doesn't make another.
pub fn global_object<'a>(evaluator: &mut Evaluator<'a>) -> Value<'a> {
    let span = Span::start_of(FileId(0));
    let global = evaluator.make(Shape::Record, span);
    for name in ["fetch", "setTimeout", "setInterval", "process", "AbortController", "AbortSignal"] {
        global.put(name, evaluator.library_value(name), span);
    }
    global.open_if(true);
    global.write().lasting = true;
    global.value()
}
