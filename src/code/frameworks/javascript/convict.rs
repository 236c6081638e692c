//! convict's settings: a schema's defaults, under what is loaded, under the variables that the schema names.

use super::settings_trees::{at_path, holding, is_branch, merged, with_leaves};
use crate::code::eval::{Evaluator, Invocation, Value};
use crate::code::wiring::settings::SettingType;

const SETTINGS: &str = "(settings)";
const VARIABLES: &str = "(variables)";

pub fn define<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let schema = call.arguments.at(0);
    let defaults = with_leaves(evaluator, &schema, &|_, entry| default_of(entry));
    let variables = with_leaves(evaluator, &schema, &variable_of);
    call.subject.put(SETTINGS, merged(evaluator, &defaults, &variables), call.span);
    call.subject.put(VARIABLES, variables, call.span);
    call.subject.value()
}

/// A record with no default is a group of settings, and a plain value is its own default.
fn default_of<'a>(entry: &Value<'a>) -> Option<Value<'a>> {
    if is_branch(entry) { entry.object()?.get("default") } else { Some(entry.clone()) }
}

fn variable_of<'a>(evaluator: &mut Evaluator<'a>, entry: &Value<'a>) -> Option<Value<'a>> {
    let default = default_of(entry)?;
    let field = |name: &str| entry.object().and_then(|entry| entry.get(name));
    let Some(name) = field("env") else { return Some(Value::Missing) };
    let given = name.as_str().map_or(Value::UNKNOWN, |name| evaluator.variable(name));
    evaluator.note_default(&given, &default);
    let is_flag = matches!(default, Value::Bool(_));
    Some(given.map_cases(|given| match given.as_str() {
        Some(text) if is_flag => Value::Bool(!text.eq_ignore_ascii_case("false")),
        _ => SettingType::Number.read(given).unwrap_or(given.clone()),
    }))
}

/// `load`, `loadFile` and `set`. A file isn't read, so it may set anything that no variable does.
pub fn change<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some(config) = call.receiver.object() else { return Value::UNKNOWN };
    let [before, variables] = [SETTINGS, VARIABLES].map(|field| config.get(field).unwrap_or_default());
    let given = call.arguments.at(0);
    let changes = match (call.name, given.as_str()) {
        ("set", Some(path)) => holding(evaluator, path, call.arguments.at(1), call.span),
        ("load", _) => merged(evaluator, &given, &variables),
        _ => merged(evaluator, &Value::UNKNOWN, &variables),
    };
    let after = merged(evaluator, &before, &changes);
    evaluator.store(config, SETTINGS.into(), after, call.span);
    call.receiver.clone()
}

pub fn get<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let settings = call.receiver.object().and_then(|config| config.get(SETTINGS)).unwrap_or_default();
    match call.arguments.at(0) {
        Value::Missing => settings,
        path => path.as_str().map_or(Value::UNKNOWN, |path| at_path(evaluator, &settings, path, call.span)),
    }
}
