//! Properties that are bound to fields and parameters: `@Value`, `@ConfigurationProperties` and `@ConfigMapping`.

use super::properties;
use crate::code::eval::{Closure, Evaluator, Handle, Value};
use crate::code::ir::{Expr, Variable};
use crate::code::wiring::annotations::Annotations;
use crate::code::wiring::settings::{self, Field, SettingType, SettingsSource};

pub fn configured<'a>(evaluator: &mut Evaluator<'a>, annotations: &Annotations<'a>) -> Option<Value<'a>> {
    let annotation = annotations.find(&["Value", "ConfigProperty"])?;
    let named = annotation.text(evaluator, &["name"]).and_then(|key| properties::get(evaluator, &key));
    Some(
        named
            .or_else(|| annotation.get(evaluator, &["value", "defaultValue"]))
            .map_or(Value::UNKNOWN, |(value, _)| value),
    )
}

/// A property's text as the declared type has it.
pub fn converted<'a>(variable: &Variable, value: Value<'a>) -> Value<'a> {
    as_type(variable.declared.as_ref(), &variable.decorators, value)
}

fn as_type<'a>(declared: Option<&Expr>, annotations: &[Expr], value: Value<'a>) -> Value<'a> {
    let wanted = match declared.map_or("", Expr::last_name).to_ascii_lowercase().as_str() {
        "duration" if Annotations::new(annotations, None).has(&["DurationUnit"]) => SettingType::Duration(f64::NAN),
        "duration" => SettingType::Duration(0.001),
        "int" | "integer" | "long" | "double" | "float" => SettingType::Number,
        _ => return value,
    };
    wanted.read(&value).unwrap_or_default()
}

pub fn prefix_of<'a>(evaluator: &mut Evaluator<'a>, annotations: &Annotations<'a>) -> Option<String> {
    let annotation = annotations.find(&["ConfigurationProperties", "ConfigProperties", "ConfigMapping"])?;
    Some(annotation.text(evaluator, &["prefix", "value"]).map_or(String::new(), |prefix| prefix + "."))
}

/// What a method of a `@ConfigMapping` interface gives: its property, or the interface of a group of them.
pub fn mapped<'a>(evaluator: &mut Evaluator<'a>, method: &Closure<'a>, prefix: &str) -> Value<'a> {
    let (annotations, function) = (Annotations::of_method(method), method.function);
    let renamed = annotations.find(&["WithName"]).and_then(|name| name.text(evaluator, &["value"]));
    let key = format!("{prefix}{}", renamed.as_deref().unwrap_or(&function.name));
    let default = annotations.find(&["WithDefault"]);
    if let Some((value, _)) = properties::get(evaluator, &key).or_else(|| default?.get(evaluator, &["value"])) {
        let listed = super::discovery::listed_for(evaluator, &value.to_str().text).map(|(servers, _)| servers);
        return listed.unwrap_or_else(|| as_type(function.returns.as_ref(), &function.decorators, value));
    }
    let scope = method.owner.clone().unwrap_or(method.scope.clone());
    let kind = function.returns.as_ref().map(|kind| evaluator.for_values_only(scope, |this| this.eval(kind)));
    match kind.as_ref().and_then(Value::object).filter(|group| group.definition().is_some()) {
        Some(group) => settings::bound_on_demand(evaluator, group, key + "."),
        None => Value::UNKNOWN,
    }
}

/// The fields of a `@ConfigurationProperties` class.
pub struct Properties;

impl<'a> SettingsSource<'a> for Properties {
    fn read(&self, evaluator: &mut Evaluator<'a>, _: &Handle<'a>, field: &'a Variable, prefix: &str) -> Field<'a> {
        let key = format!("{prefix}{}", field.name());
        if let Some((value, _)) = properties::get(evaluator, &key) {
            return Field::Set(converted(field, value));
        }
        let kind = field.declared.as_ref().map(|kind| evaluator.eval(kind)).unwrap_or_default();
        if let Some(class) = kind.object().filter(|class| class.definition().is_some()) {
            return Field::Nested(class.clone(), key + ".");
        }
        let annotations = Annotations::new(&field.decorators, None);
        match annotations.find(&["DefaultValue"]).and_then(|default| default.get(evaluator, &["value"])) {
            Some((value, _)) => Field::Set(converted(field, value)),
            None if field.default.is_some() && properties::under(evaluator, &key).is_empty() => Field::Unset,
            None => Field::Set(Value::UNKNOWN),
        }
    }
}
