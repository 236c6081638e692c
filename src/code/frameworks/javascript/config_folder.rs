//! The settings that the package `config` reads: a folder of files, one over another, and the variables that they name.

use super::settings_trees::{at_path, is_branch, merged, with_leaves};
use crate::code::eval::{Evaluator, Handle, Invocation, Value};
use crate::code::wiring::documents;
use crate::code::wiring::settings::{SettingType, or_else};
use crate::model::Span;
use crate::syntax::Document;

const SCRIPTS: [&str; 4] = ["js", "cjs", "mjs", "ts"];
const DOCUMENTS: [&str; 4] = ["json", "json5", "yaml", "yml"];

/// The package's own object, whose fields are the settings.
pub fn settings<'a>(evaluator: &mut Evaluator<'a>) -> Option<Value<'a>> {
    evaluator.version("config")?;
    let scope = evaluator.scope();
    evaluator.for_values_only(scope, |evaluator| {
        let tree = read_all(evaluator)?;
        let tree = tree.object()?;
        let config = evaluator.object_of_type("config/folder", tree.span());
        tree.entries().into_iter().for_each(|(key, value, span)| drop(config.put(key, value, span)));
        Some(config.value())
    })
}

fn read_all<'a>(evaluator: &mut Evaluator<'a>) -> Option<Value<'a>> {
    if evaluator.variable("NODE_CONFIG").as_str().is_some() {
        return None;
    }
    let folder = evaluator.variable("NODE_CONFIG_DIR");
    let folder = folder.as_str().unwrap_or("config").trim_end_matches('/');
    let mut tree = read(evaluator, folder, "default")?;
    let stage = or_else(&evaluator.variable("NODE_CONFIG_ENV"), || evaluator.variable("NODE_ENV"));
    let stage = or_else(&stage, || Value::text("development"));
    let name = stage.as_str().unwrap_or("production");
    for file in [name, "local", &format!("local-{name}")] {
        let Some(mut over) = read(evaluator, folder, file) else { continue };
        // With the stage unknown, so is each setting that production gives another value.
        if stage.as_str().is_none() && file != "local" {
            over = with_leaves(evaluator, &over, &|_, _| None);
        }
        tree = merged(evaluator, &tree, &over);
    }
    let names = read(evaluator, folder, "custom-environment-variables").unwrap_or(Value::Missing);
    let variables = with_leaves(evaluator, &names, &variable_named);
    Some(merged(evaluator, &tree, &variables))
}

fn read<'a>(evaluator: &mut Evaluator<'a>, folder: &str, name: &str) -> Option<Value<'a>> {
    let scan = &evaluator.program.scan;
    let path = |ending: &str| format!("{folder}/{name}.{ending}");
    for ending in DOCUMENTS {
        let in_source = || scan.find(&path(ending)).map(|file| (Document::of_file(file, scan.files.text(file)), false));
        match evaluator.mounted_as(&path(ending)).or_else(in_source) {
            Some((document, false)) if ending.starts_with("json") => {
                return Some(documents::read_json(evaluator, &document));
            }
            Some((document, is_template)) => return Some(documents::read_yaml(evaluator, &document, is_template)),
            None => {}
        }
    }
    let file = SCRIPTS.iter().find_map(|ending| scan.find(&path(ending)))?;
    let exports = evaluator.module_value(file);
    Some(evaluator.member(&exports, "default", Span::start_of(file)))
}

/// A leaf is a variable's name, or a record of its `__name` and the `__format` that it is parsed by.
fn variable_named<'a>(evaluator: &mut Evaluator<'a>, leaf: &Value<'a>) -> Option<Value<'a>> {
    let name = if is_branch(leaf) { leaf.object()?.get("__name")? } else { leaf.clone() };
    let Some(name) = name.as_str() else { return name.is_nothing().then_some(Value::Missing) };
    let parsed = |text: &Value<'a>| SettingType::FLAG.read(text).or(SettingType::Number.read(text));
    Some(evaluator.variable(name).map_cases(|given| match given.as_str() {
        Some("") => Value::Missing,
        Some(_) if is_branch(leaf) => parsed(given).unwrap_or_default(),
        _ => given.clone(),
    }))
}

/// `get` raises for a setting that isn't there, so one that it is asked for is given in a way that isn't seen.
pub fn get<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (path, config) = (call.arguments.at(0), call.receiver.object().map(Handle::value).unwrap_or_default());
    let value = path.as_str().map_or(Value::UNKNOWN, |path| at_path(evaluator, &config, path, call.span));
    value.map_cases(|case| if matches!(case, Value::Missing | Value::Part(..)) { Value::UNKNOWN } else { case.clone() })
}
