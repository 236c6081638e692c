//! Schemas that settings are parsed through, as zod's are.
//!
//! A schema's `value` is the record of its fields, `within` has further schemas or records of fields, its `mode` is a
//! scalar's type, and `around` what is applied afterwards. With `enabled` it is optional, and its `fallback` is its
//! default outside production.

use crate::code::eval::{Arguments, Evaluator, Handle, Invocation, Shape, Value};
use crate::code::models::Slot;
use crate::code::wiring::settings::{SettingType, or_else};
use crate::model::Span;

/// A schema may hold itself.
const DEEPEST: u32 = 16;

const SCHEMA: &str = "zod/schema";

/// The object whose members are the variables.
pub fn environment<'a>(evaluator: &Evaluator<'a>) -> Value<'a> {
    evaluator.catalog.conventions.environment.first().map_or(Value::UNKNOWN, |name| Value::Named(name.into()))
}

/// With a `name`, the result is the field of that name in a record.
pub fn parse<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let parsed = parsed(evaluator, &call.subject.value(), &call.arguments.at(0), call.span);
    let field = call.get(evaluator, Slot::Name);
    let Some(field) = field.as_str().filter(|_| !parsed.is_opaque()) else { return parsed };
    let result = evaluator.make(Shape::Record, call.span);
    result.open_if(true);
    result.put(field, parsed, call.span);
    result.value()
}

/// T3 Env's `createEnv`.
pub fn create_env<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (options, span) = (call.arguments.at(0), call.span);
    let [strict, loose, skips, drops_empty, extended] =
        ["runtimeEnvStrict", "runtimeEnv", "skipValidation", "emptyStringAsUndefined", "extends"]
            .map(|name| evaluator.member(&options, name, span));
    let variables = or_else(&or_else(&strict, || loose.clone()), || environment(evaluator));
    // A switch that isn't known is one for builds, in which no variable is set.
    if skips.truth().no.is_empty() {
        return variables;
    }
    let result = evaluator.make(Shape::Record, span);
    result.open_if(true);
    for (name, value, at) in extended.flattened().iter().filter_map(Value::object).flat_map(Handle::entries) {
        result.put(name, value, at);
    }
    for part in ["server", "shared", "client"].map(|name| evaluator.member(&options, name, span)) {
        for (name, schema, at) in part.object().into_iter().flat_map(Handle::entries) {
            let is_dropped = |given: &Value| given.as_str() == Some("") && drops_empty.truth().no.is_empty();
            let given = evaluator.member(&variables, name, span);
            let given = given.map_cases(|given| if is_dropped(given) { Value::Missing } else { given.clone() });
            result.put(name, parsed(evaluator, &schema, &given, span), at);
        }
    }
    result.value()
}

pub fn parsed<'a>(evaluator: &mut Evaluator<'a>, schema: &Value<'a>, given: &Value<'a>, span: Span) -> Value<'a> {
    parsed_within(evaluator, schema, given, (span, 0))
}

/// What an unset variable becomes. One that is required is given in a way that isn't seen, and an optional text or flag
/// mostly turns on a feature that some deployment has.
fn when_unset<'a>(evaluator: &mut Evaluator<'a>, schema: &Handle<'a>) -> Option<Value<'a>> {
    let is_optional =
        evaluator.flag(schema, Slot::Enabled) && evaluator.setting_value(schema, Slot::Mode).as_str() == Some("number");
    let default =
        evaluator.held(schema, Slot::Default).map(|held| held.value).or(is_optional.then_some(Value::Missing));
    let Some((in_development, _)) = evaluator.written(schema, Slot::Fallback) else { return default };
    let stage = evaluator.variable("NODE_ENV");
    Some(stage.map_cases(|stage| match stage.as_str() {
        Some("" | "production") | None => default.clone().unwrap_or_default(),
        Some(_) => in_development.clone(),
    }))
}

fn parsed_within<'a>(
    evaluator: &mut Evaluator<'a>,
    schema: &Value<'a>,
    given: &Value<'a>,
    (span, depth): (Span, u32),
) -> Value<'a> {
    let is_environment = matches!(given, Value::Named(name) if evaluator.catalog.conventions.environment.iter().any(|known| **known == **name));
    let Some(schema) = schema.object().filter(|schema| evaluator.is_a(schema, SCHEMA)) else {
        return Value::UNKNOWN;
    };
    if depth > DEEPEST || (given.is_opaque() && !is_environment) {
        return Value::UNKNOWN;
    }
    let default = when_unset(evaluator, schema);
    let mut value = match evaluator.setting_value(schema, Slot::Value).object() {
        Some(fields) => {
            let record = evaluator.make(Shape::Record, span);
            // A schema that isn't known may add fields.
            record.open_if(true);
            let added = evaluator.all_held(schema, Slot::Within).into_iter().map(|held| held.value);
            for part in std::iter::once(fields.value()).chain(added) {
                if evaluator.is_of(&part, SCHEMA) {
                    let more = parsed_within(evaluator, &part, given, (span, depth + 1));
                    let more = more.object().into_iter().flat_map(Handle::entries);
                    more.for_each(|(name, value, at)| drop(record.put(name, value, at)));
                    continue;
                }
                for (name, field, at) in part.object().into_iter().flat_map(Handle::entries) {
                    let given = evaluator.member(given, name, span);
                    record.put(name, parsed_within(evaluator, &field, &given, (span, depth + 1)), at);
                }
            }
            record.value()
        }
        None => {
            let wanted = match evaluator.setting_value(schema, Slot::Mode).as_str() {
                Some("number") => Some(SettingType::Number),
                Some("flag") => Some(SettingType::Flag(
                    &["true", "1", "yes", "on", "y", "enabled"],
                    &["false", "0", "no", "off", "n", "disabled"],
                )),
                _ => None,
            };
            if let Some(default) = &default {
                evaluator.note_default(given, default);
            }
            given.map_cases(|given| match wanted {
                _ if given.is_nothing() => default.clone().unwrap_or_default(),
                Some(wanted) => wanted.read(given).unwrap_or_default(),
                None => given.clone(),
            })
        }
    };
    for step in evaluator.all_held(schema, Slot::Around) {
        value = match &step.value {
            next if evaluator.is_of(next, SCHEMA) => parsed_within(evaluator, next, &value, (span, depth + 1)),
            transform => evaluator.call(transform, Arguments::of([value], span), span),
        };
    }
    value
}
