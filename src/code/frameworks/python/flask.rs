//! Flask's configuration and answers.

use crate::code::eval::{Evaluator, Handle, Invocation, Shape, Value};
use crate::model::Span;

/// `app.config.update(…)`, `from_mapping(…)` and `from_object(…)`.
pub fn load_config<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let given = call.arguments.at(0);
    let given = given.as_str().map_or(given.clone(), |module| evaluator.import(call.span.file, module.into()));
    let holders = given
        .object()
        .map_or(Vec::new(), |object| [&evaluator.own_classes(object), std::slice::from_ref(object)].concat());
    let named = call.arguments.named.iter().map(|(name, (value, span))| (name.to_string(), value.clone(), *span));
    let mut settings: Vec<_> = named.collect();
    for (name, _, span) in
        holders.iter().flat_map(Handle::entries).filter(|(name, ..)| !name.contains(char::is_lowercase))
    {
        settings.push((name.to_string(), evaluator.member(&given, name, span), span));
    }
    if holders.is_empty() && settings.is_empty() {
        settings.push(("RATELIMIT_STORAGE_URI".into(), Value::UNKNOWN, call.span));
    }
    settings.into_iter().for_each(|(name, value, span)| {
        evaluator.set_member(&call.receiver, format!("config.{name}").into(), value, span)
    });
    Value::UNKNOWN
}

/// Flask takes `return body, status` as an answer.
pub fn status_in_tuple<'a>(evaluator: &mut Evaluator<'a>, value: &Value<'a>, span: Span) {
    let parts = value
        .object()
        .filter(|tuple| matches!(tuple.read().shape, Shape::List(_)) && tuple.span() == span)
        .and_then(Handle::items);
    if let Some([_, status, headers @ ..]) =
        parts.as_deref().filter(|_| evaluator.existing_shared("flask/app").is_some())
    {
        evaluator.respond(status, headers.iter().any(Value::may_hold_retry_after), span);
    }
}
