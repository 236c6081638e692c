//! pydantic's settings classes.

use crate::code::eval::{Evaluator, Handle, Value};
use crate::code::ir::{Kind, Passing, Variable};
use crate::code::wiring::settings;
use crate::code::wiring::settings::{Field, SettingType, SettingsSource};

/// A field of a settings class reads the environment before its default.
pub fn settings_field<'a>(
    evaluator: &mut Evaluator<'a>,
    field: &'a Variable,
    instance: &Handle<'a>,
) -> Option<Value<'a>> {
    let (class, span) = (instance.class()?, field.target.span);
    let is_settings = |base: &Value| matches!(base, Value::Named(name) if name.ends_with("BaseSettings"));
    if !evaluator.ancestry(&class).iter().any(is_settings) {
        return None;
    }
    let prefix = ["model_config", "Config"].iter().find_map(|holder| {
        let config = evaluator.member(&class.value(), *holder, span);
        evaluator.member(&config, "env_prefix", span).as_str().map(String::from)
    });
    settings::demanded(evaluator, &Environment, instance, field, &prefix.unwrap_or_default())
}

struct Environment;

impl<'a> SettingsSource<'a> for Environment {
    fn read(&self, evaluator: &mut Evaluator<'a>, _: &Handle<'a>, field: &'a Variable, prefix: &str) -> Field<'a> {
        let name = alias(field).map_or(format!("{prefix}{}", field.name()), String::from);
        let given = evaluator.variable(&name.to_uppercase());
        if let (Value::Text(_), Some(default)) = (&given, &field.default) {
            let default = evaluator.eval(default);
            evaluator.note_default(&given, &default);
        }
        Field::Set(given.map_cases(|given| SettingType::Inferred.read(given).unwrap_or_default()))
    }
}

/// The variable that `Field(alias=…)` names.
fn alias(field: &Variable) -> Option<&str> {
    let Kind::Call(call) = &field.default.as_ref()?.kind else { return None };
    call.arguments.iter().find_map(|argument| match (&argument.passing, &argument.value.kind) {
        (Passing::Named(name), Kind::Text(alias)) if matches!(&**name, "alias" | "validation_alias" | "env") => {
            Some(&**alias)
        }
        _ => None,
    })
}
