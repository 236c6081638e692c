//! Fastify's plugins.

use crate::code::eval::{Arguments, Evaluator, Invocation, Value, shared_action};

/// Fastify's `register` takes a library's plugin as well as the repository's own.
pub fn register<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    match call.arguments.at(0) {
        plugin @ Value::Named(_) => {
            evaluator.call(&plugin, Arguments::of([call.receiver.clone(), call.arguments.at(1)], call.span), call.span)
        }
        _ => shared_action("mount", evaluator, call),
    }
}

pub fn decorate<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if let Some((app, name)) = call.receiver.object().zip(call.arguments.at(0).as_str()) {
        evaluator.set_member(&app.value(), name.to_string().into(), call.arguments.at(1), call.span);
    }
    call.receiver.clone()
}
