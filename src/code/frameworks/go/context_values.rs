//! A client that a context carries to a library, which builds its own on it.

use crate::code::eval::{Action, Evaluator, Invocation, MOST_SIGNALS, Value};
use crate::code::models::{Slot, last_part};

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "context_with_value" => with_value,
        "like_client_in_context" => like_client_in_context,
        _ => return None,
    };
    Some(action)
}

/// Any other value changes nothing about the calls that the context goes with.
fn with_value<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (parent, value) = (call.arguments.at(0), call.arguments.at(2));
    let (Value::Named(key), true) = (call.arguments.at(1), evaluator.is_of(&value, "net-http/client")) else {
        return parent;
    };
    let context = evaluator.object_of_type("context/context", call.span);
    evaluator.set(&context, Slot::Signal, parent, Some(call.span));
    context.put(last_part(&key), value, call.span);
    context.value()
}

/// The model's `name` is the library's key for the client.
fn like_client_in_context<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let key = call.get(evaluator, Slot::Name).to_str().text;
    let contexts = std::iter::successors(call.arguments.at(0).object().cloned(), |context| {
        evaluator.written(context, Slot::Signal)?.0.object().cloned()
    });
    let carried = contexts.take(MOST_SIGNALS).find_map(|context| context.get(&key));
    if let Some(client) = carried.as_ref().and_then(Value::object) {
        evaluator.absorb(&call.subject, client);
    }
    call.subject.value()
}
