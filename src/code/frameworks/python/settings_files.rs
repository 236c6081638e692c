//! YAML settings that the deployment mounts, often as a template that a start script fills in.

use crate::code::eval::{Evaluator, Invocation, Value};
use crate::code::models::Slot;
use crate::code::wiring::documents;
use crate::files::path;

pub fn load_yaml<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let name = call
        .arguments
        .at(0)
        .object()
        .and_then(|file| evaluator.written(file, Slot::Path))
        .map(|(name, _)| name.to_str().text);
    let Some(name) = name.filter(|name| matches!(path::extension(name), "yaml" | "yml")) else { return Value::UNKNOWN };
    let known_end = name.rsplit(crate::model::HOLE).next().unwrap_or(&name);
    let Some((document, is_template)) = evaluator.mounted_as(known_end) else { return Value::UNKNOWN };
    documents::read_yaml(evaluator, &document, is_template)
}
