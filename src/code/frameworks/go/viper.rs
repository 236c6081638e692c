//! Viper's settings: what the code sets, then the environment, then a YAML file, then the defaults.

use super::serving::declared_name;
use super::settings::tag;
use super::text::parsed;
use super::values::forget;
use crate::code::eval::{Action, Arguments, Evaluator, Handle, Invocation, Str, Value};
use crate::code::ir::Variable;
use crate::code::lang::jvm::property_files::{PropertyFiles, canonical};
use crate::code::models::Slot;
use crate::code::wiring::settings;
use crate::code::wiring::settings::{Field, SettingsSource};
use crate::model::Span;
use crate::syntax::Document;

/// The field that says that a source which wasn't read may set any key.
const HAS_UNREAD_SOURCE: &str = "(unread source)";

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "viper_set" => |evaluator, call| {
            let (source, key) = (call.get(evaluator, Slot::Mode).to_str().text, call.arguments.at(0).to_str().text);
            let value = if call.arguments.positional.len() > 1 { call.arguments.at(1) } else { Value::text("") };
            if let Some(viper) = call.receiver.object() {
                evaluator.store(viper, field(&source, &key).into(), value, call.span);
            }
            Value::UNKNOWN
        },
        "viper_read" => read_file,
        "viper_get" => |evaluator, call| match (call.receiver.object(), call.arguments.at(0).as_str()) {
            (Some(viper), Some(key)) => Viper(viper.clone()).get(evaluator, key, call.name.trim_start_matches("Get")),
            _ => Value::UNKNOWN,
        },
        "viper_unmarshal" => |evaluator, call| {
            let target = call.get(evaluator, Slot::Value);
            let prefix = call.get(evaluator, Slot::Name).as_str().map_or(String::new(), |key| format!("{key}."));
            forget(evaluator, &target, call.span);
            if let (Some(viper), Some(instance)) = (call.receiver.object(), target.object()) {
                settings::bind(evaluator, &Viper(viper.clone()), instance, &prefix);
            }
            Value::UNKNOWN
        },
        _ => return None,
    };
    Some(action)
}

fn field(source: &str, key: &str) -> String {
    format!("({source}) {}", canonical(key))
}

/// Reads the file in `path`, else the first that has the `name` in one of the folders in `within`.
fn read_file<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some(viper) = call.receiver.object() else { return Value::UNKNOWN };
    let name = call.get(evaluator, Slot::Name).to_str().text;
    let folders = evaluator.all_held(viper, Slot::Within).into_iter().map(|folder| folder.value.to_str().text);
    let paths: Vec<String> = match evaluator.written(viper, Slot::Path) {
        _ if call.name.starts_with("Bind") => Vec::new(),
        Some((path, _)) => vec![path.to_str().text],
        None => folders
            .flat_map(|folder| {
                ["yaml", "yml"].map(|ending| format!("{}/{name}.{ending}", folder.trim_end_matches('/')))
            })
            .collect(),
    };
    let scan = &evaluator.program.scan;
    let found = paths.iter().filter(|path| path.ends_with(".yaml") || path.ends_with(".yml")).find_map(|path| {
        let text = match path.starts_with('/') {
            true => evaluator.mounted(path),
            false => scan.find(path).map(|file| Document::of_file(file, scan.files.text(file))),
        };
        Some(PropertyFiles::default().parse(&text?, path, None))
    });
    if found.is_none() {
        evaluator.store(viper, HAS_UNREAD_SOURCE.into(), Value::Bool(true), call.span);
    }
    for (key, written) in found.into_iter().flatten().flat_map(|document| document.entries) {
        let text = Value::from_str(Str { text: written.value, from: Some(written.span), ..Str::default() });
        evaluator.store(viper, field("file", &key).into(), text, call.span);
    }
    Value::UNKNOWN
}

struct Viper<'a>(Handle<'a>);

impl<'a> Viper<'a> {
    fn knows(&self, key: &str) -> bool {
        ["set", "variable", "file", "default"].iter().any(|source| self.0.get(field(source, key)).is_some())
    }

    fn variable(&self, evaluator: &mut Evaluator<'a>, key: &str) -> Value<'a> {
        let bound = self.0.get(field("variable", key));
        if let Some(name) = bound.as_ref().and_then(Value::as_str).filter(|name| !name.is_empty()) {
            return evaluator.variable(name);
        }
        if bound.is_none() && !evaluator.flag(&self.0, Slot::Enabled) {
            return Value::Missing;
        }
        let prefix = evaluator.written(&self.0, Slot::Prefix).map_or(String::new(), |(own, _)| own.to_str().text + "_");
        let name = format!("{prefix}{key}").to_uppercase();
        // A key replacer is taken to make a name that a variable can have.
        let has_replacer = evaluator.written(&self.0, Slot::Service).is_some();
        evaluator.variable(&if has_replacer { name.replace(['.', '-'], "_") } else { name })
    }

    fn get(&self, evaluator: &mut Evaluator<'a>, key: &str, kind: &str) -> Value<'a> {
        let unread = self.0.get(HAS_UNREAD_SOURCE).map(|_| Value::UNKNOWN);
        let below = self.0.get(field("file", key)).or(unread).or(self.0.get(field("default", key))).unwrap_or_default();
        let value = self.0.get(field("set", key));
        let value = value.unwrap_or_else(|| settings::or_else(&self.variable(evaluator, key), || below.clone()));
        value.map_cases(|value| match (value, kind) {
            (Value::Text(_), "" | "String" | "string") => value.clone(),
            (Value::Text(_), "Bool") => parsed(value, "bool").unwrap_or_default(),
            (Value::Text(_), kind) => parsed(value, kind).unwrap_or_default(),
            _ => value.clone(),
        })
    }
}

impl<'a> SettingsSource<'a> for Viper<'a> {
    fn read(&self, evaluator: &mut Evaluator<'a>, class: &Handle<'a>, field: &'a Variable, prefix: &str) -> Field<'a> {
        let (name, options) =
            tag(field, &["mapstructure"]).map_or(("", ""), |own| own.split_once(',').unwrap_or((own, "")));
        let key = format!("{prefix}{}", if name.is_empty() { field.name() } else { name });
        let declared =
            field.declared.as_ref().map(|kind| evaluator.for_values_only(class.clone(), |this| this.eval(kind)));
        match declared.as_ref().and_then(Value::object).filter(|inner| inner.definition().is_some()) {
            Some(inner) if options.contains("squash") => Field::Nested(inner.clone(), prefix.into()),
            Some(inner) => Field::Nested(inner.clone(), key + "."),
            // The environment is asked only about keys that something else names.
            None if self.knows(&key) => Field::Set(self.get(evaluator, &key, declared_name(field))),
            None => Field::Unset,
        }
    }

    fn nested(
        &self,
        evaluator: &mut Evaluator<'a>,
        class: &Handle<'a>,
        existing: Option<Value<'a>>,
        span: Span,
    ) -> Value<'a> {
        let nested = existing.filter(|nested| nested.object().is_some());
        let nested = nested.unwrap_or_else(|| evaluator.instantiate(class, Arguments::default(), span));
        forget(evaluator, &nested, span);
        nested
    }
}
