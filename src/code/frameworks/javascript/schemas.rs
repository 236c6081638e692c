//! Schemas that settings are parsed through, as zod's are.
//!
//! A schema's `value` is the record of its fields, `within` has further schemas or records of fields, its `mode` is a
//! scalar's type, and `around` what is applied afterwards.

use crate::code::eval::{Arguments, Evaluator, Handle, Invocation, Shape, Value};
use crate::code::models::Slot;
use crate::code::wiring::settings::SettingType;
use crate::model::Span;

/// A schema may hold itself.
const DEEPEST: u32 = 16;

pub fn parse<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let parsed = parsed(evaluator, &call.subject.value(), &call.arguments.at(0), (call.span, 0));
    if !call.name.starts_with("safe") || parsed.is_opaque() {
        return parsed;
    }
    let result = evaluator.make(Shape::Record, call.span);
    result.open_if(true);
    result.put("data", parsed, call.span);
    result.value()
}

fn parsed<'a>(
    evaluator: &mut Evaluator<'a>,
    schema: &Value<'a>,
    given: &Value<'a>,
    (span, depth): (Span, u32),
) -> Value<'a> {
    let is_environment = matches!(given, Value::Named(name) if evaluator.catalog.conventions.environment.iter().any(|known| **known == **name));
    let Some(schema) = schema.object().filter(|schema| evaluator.is_a(schema, "zod/schema")) else {
        return Value::UNKNOWN;
    };
    if depth > DEEPEST || (given.is_opaque() && !is_environment) {
        return Value::UNKNOWN;
    }
    let default = evaluator.held(schema, Slot::Default).map(|held| held.value);
    let mut value = match evaluator.setting_value(schema, Slot::Value).object() {
        Some(fields) => {
            let record = evaluator.make(Shape::Record, span);
            // A schema that isn't known may add fields.
            record.open_if(true);
            let added = evaluator.all_held(schema, Slot::Within).into_iter().map(|held| held.value);
            for part in std::iter::once(fields.value()).chain(added) {
                if evaluator.is_of(&part, "zod/schema") {
                    let more = parsed(evaluator, &part, given, (span, depth + 1));
                    let more = more.object().into_iter().flat_map(Handle::entries);
                    more.for_each(|(name, value, at)| drop(record.put(name, value, at)));
                    continue;
                }
                for (name, field, at) in part.object().into_iter().flat_map(Handle::entries) {
                    let given = evaluator.member(given, name, span);
                    record.put(name, parsed(evaluator, &field, &given, (span, depth + 1)), at);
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
            next if evaluator.is_of(next, "zod/schema") => parsed(evaluator, next, &value, (span, depth + 1)),
            transform => evaluator.call(transform, Arguments::of([value], span), span),
        };
    }
    value
}
