//! JDBC's URLs.

use crate::code::eval::{Action, Evaluator, Handle, Invocation, Value};
use crate::code::models::Slot;

pub fn action(name: &str) -> Option<Action> {
    (name == "jdbc_url").then_some(jdbc_url)
}

fn jdbc_url<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let source = call.receiver.object().unwrap_or(&call.subject);
    evaluator.set(source, Slot::BaseUrl, call.arguments.at(0), Some(call.span));
    read_url(evaluator, source);
    if call.name == "getConnection" {
        evaluator.send(source, "", call.span, true);
    }
    source.value()
}

/// An embedded database has no server, and each driver takes `socketTimeout` in its own unit.
pub fn read_url<'a>(evaluator: &mut Evaluator<'a>, source: &Handle<'a>) {
    let Some((url, span)) = evaluator.written(source, Slot::BaseUrl).map(|(url, span)| (url.to_str().text, span))
    else {
        return;
    };
    let is_embedded = url.starts_with("jdbc:") && !url.contains("://") && !url.contains('@');
    if is_embedded {
        evaluator.set(source, Slot::BaseUrl, Value::text("localhost"), Some(span));
        return evaluator.set(source, Slot::Timeout, Value::UNKNOWN, Some(span));
    }
    let in_url = url.split(['?', '&', ';']).find_map(|pair| pair.strip_prefix("socketTimeout="));
    let in_url = in_url.map(|written| (Value::text(written), span));
    // `value` is the property of that name.
    let Some((timeout, at)) = in_url.or(evaluator.written(source, Slot::Value)) else { return };
    let unit = match url.split(':').nth(1) {
        Some("postgresql") => 1.0,
        Some("mysql" | "mariadb" | "sqlserver") => 0.001,
        _ => f64::NAN,
    };
    evaluator.set(source, Slot::Timeout, Value::Number(timeout.as_number().in_units(unit)), Some(at));
}
