//! Job queues whose calls need shaping before their producers and consumers can meet by name.

use crate::code::eval::{Evaluator, Invocation, Value, shared_action};
use crate::code::models::Slot;

/// Bull's `add` and `process` take a job's name first, or none. A named job goes only to the processor of that name.
pub fn bull_job<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let first = call.arguments.at(0);
    let is_named = matches!(first, Value::Text(_)) || (call.name == "add" && call.arguments.positional.len() == 3);
    if is_named && first.as_str() != Some("*") {
        let mut name = call.get(evaluator, Slot::Name).to_str();
        name.text.push('/');
        name.append(&first.to_str());
        evaluator.set(&call.subject, Slot::Name, Value::from_str(name), Some(call.span));
    }
    if call.name == "process" {
        return shared_action("consume", evaluator, call);
    }
    if let Some((options, span)) = call.arguments.positional.get(1 + usize::from(is_named)) {
        evaluator.read_options(&call.subject, options, *span);
    }
    shared_action("produce", evaluator, call)
}

/// Keeps `default` on the receiver, for the jobs that it later sends to the queue `name`.
pub fn keep_queue_options<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (field, options) = (field_of_queue(evaluator, call), call.get(evaluator, Slot::Default));
    evaluator.set_member(&call.receiver, field.into(), options, call.span);
    Value::UNKNOWN
}

pub fn produce_with_queue_options<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let field = field_of_queue(evaluator, call);
    if let Some((options, span)) = call.receiver.object().and_then(|client| client.entry(&field)) {
        evaluator.set(&call.subject, Slot::Default, options, Some(span));
    }
    shared_action("produce", evaluator, call)
}

fn field_of_queue<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> String {
    format!("the queue {}", call.get(evaluator, Slot::Name).to_str().text)
}
