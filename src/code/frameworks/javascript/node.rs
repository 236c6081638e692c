//! Promises.

use crate::code::eval::{Arguments, Evaluator, Invocation, Shape, Value};
use crate::model::{FileId, Outcomes, Span};

/// `new Promise((resolve, reject) => …)` is what it is resolved with.
pub fn promise<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let outer = evaluator.replace_resolved(None);
    let settlers = ["Promise.settle", "Promise.reject"].map(|name| Value::Named(name.into()));
    evaluator.call(&call.arguments.at(0), Arguments::of(settlers, call.span), call.span);
    let value = evaluator.replace_resolved(outer);
    value.filter(|value| !value.is_nothing()).unwrap_or_default()
}

pub fn resolve<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let earlier = evaluator.replace_resolved(None).map(|value| (Outcomes::ALL - evaluator.live(), value));
    let value = Value::cases(earlier.into_iter().chain([(evaluator.live(), call.arguments.at(0))]));
    evaluator.replace_resolved(Some(value));
    evaluator.note_effect();
    Value::Missing
}

/// Applications keep their one client on it, so that a module that is loaded again doesn't make another.
pub fn global_object<'a>(evaluator: &mut Evaluator<'a>) -> Value<'a> {
    let span = Span::start_of(FileId(0));
    let global = evaluator.make(Shape::Record, span);
    for name in ["fetch", "setTimeout", "setInterval", "process", "AbortController", "AbortSignal"] {
        global.put(name, evaluator.library_value(name), span);
    }
    global.write().open = true;
    global.write().lasting = true;
    global.value()
}
