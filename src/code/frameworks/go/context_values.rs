//! A client that a context carries to a library, which builds its own on it.

use crate::code::eval::{Action, Evaluator, Invocation, Value};
use crate::code::models::Slot;

const CLIENT: &str = "carried client";
const MOST_PARENTS: usize = 32;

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
    if !evaluator.is_of(&value, "net-http/client") {
        return parent;
    }
    let context = evaluator.object_of_type("context/context", call.span);
    evaluator.set(&context, Slot::Signal, parent, Some(call.span));
    context.put(CLIENT, value, call.span);
    context.value()
}

fn like_client_in_context<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let contexts = std::iter::successors(call.arguments.at(0).object().cloned(), |context| {
        evaluator.written(context, Slot::Signal)?.0.object().cloned()
    });
    let carried = contexts.take(MOST_PARENTS).find_map(|context| context.get(CLIENT));
    if let Some(client) = carried.as_ref().and_then(Value::object) {
        evaluator.absorb(&call.subject, client);
    }
    call.subject.value()
}
