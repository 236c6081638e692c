//! Finds the repository's types by name.

use crate::code::eval::{Evaluator, Handle, Value};
use crate::code::ir::{Expr, Function, Role};
use crate::code::lang::dotnet::projects::Projects;
use crate::code::lang::dotnet::types::{NEXT_PART, PLATFORM};
use crate::code::models::last_part;
use crate::code::wiring::{implementations, queries};
use crate::model::FileId;

/// Libraries' types are modelled without their namespaces, which start with these.
const LIBRARY_ROOTS: &[&str] = &[
    "System",
    "Microsoft",
    "Polly",
    "Grpc",
    "StackExchange",
    "RabbitMQ",
    "Confluent",
    "Refit",
    "Azure",
    "Amazon",
    "Hangfire",
    "RestSharp",
];

pub fn projects<'a>(evaluator: &Evaluator<'a>) -> Option<&'a Projects> {
    Projects::of(&evaluator.program.scan)
}

fn type_in<'a>(evaluator: &mut Evaluator<'a>, file: FileId, name: &str) -> Option<Value<'a>> {
    let module = evaluator.load(file).filter(|module| module.get(name).is_some())?;
    Some(evaluator.member(&module.value(), name, module.span()))
}

/// Of several types with one name, the one whose file is nearest to `from`.
pub fn declared_type<'a>(evaluator: &mut Evaluator<'a>, name: &str, from: FileId) -> Option<Value<'a>> {
    let (files, part_of) = (evaluator.program.scan.files, name.strip_prefix(NEXT_PART));
    let name = part_of.unwrap_or(name);
    let declaring = projects(evaluator)?.types.get(name)?;
    if let ([only], None) = (&declaring[..], part_of) {
        return type_in(evaluator, *only, name);
    }
    let is_part = |file: &&FileId| declares_part(evaluator, **file, name);
    let closeness = |file: &&FileId| {
        let folders = || files.path(**file).split('/');
        let shared = folders().zip(files.path(from).split('/')).take_while(|(a, b)| a == b).count();
        (shared, std::cmp::Reverse(folders().count()))
    };
    let file = match (part_of, declaring.iter().rev().max_by_key(closeness)?) {
        (Some(_), _) => declaring.iter().filter(is_part).find(|file| **file > from)?,
        (None, nearest) if declaring.len() > 1 && is_part(&nearest) => declaring.iter().find(is_part)?,
        (None, nearest) => nearest,
    };
    type_in(evaluator, *file, name)
}

pub fn without_namespace<'a>(evaluator: &mut Evaluator<'a>, name: &str) -> Option<Value<'a>> {
    if let Some(short) = name.strip_prefix(PLATFORM).and_then(|rest| rest.strip_prefix('.')) {
        return Some(evaluator.library_value(short));
    }
    let ((namespace, last), projects) = (name.rsplit_once('.')?, projects(evaluator)?);
    let is_own =
        |known: &String| known.strip_suffix(namespace).is_some_and(|outer| outer.is_empty() || outer.ends_with('.'));
    if projects.types.contains_key(last) && projects.namespaces.iter().any(is_own) {
        return declared_type(evaluator, last, projects.entry?);
    }
    let short = [format!("{}.{last}", last_part(namespace)), last.to_string()];
    let is_known = |short: &String| evaluator.catalog.knows(short) && short != name;
    let short =
        short.into_iter().find(is_known).filter(|_| LIBRARY_ROOTS.contains(&name.split('.').next().unwrap_or("")))?;
    Some(evaluator.library_value(&short))
}

/// Defines the classes of a file, which are otherwise put off until they are named.
pub fn classes_in<'a>(evaluator: &mut Evaluator<'a>, file: FileId) -> Vec<Handle<'a>> {
    let names = evaluator.load(file).map_or(Vec::new(), |module| module.entries());
    let values = names.iter().filter_map(|(name, ..)| type_in(evaluator, file, name));
    values.filter_map(|value| value.object().filter(|class| class.definition().is_some()).cloned()).collect()
}

/// The methods that a class itself declares, each overload once.
pub fn methods_of<'a>(evaluator: &Evaluator<'a>, class: &Handle<'a>) -> Vec<(&'a Function, Value<'a>)> {
    let overloads = class.entries().into_iter().filter(|(name, ..)| name.contains('/'));
    overloads.filter_map(|(_, method, _)| Some((evaluator.innermost_function(&method)?.function, method))).collect()
}

/// The name of a type, or of an instance's class.
pub fn name_of(kind: &Value) -> String {
    match kind.likeliest() {
        Value::Named(name) => last_part(name).into(),
        Value::Object(object) => {
            object.class().unwrap_or(object.clone()).definition().map_or(String::new(), |class| class.name.to_string())
        }
        _ => String::new(),
    }
}

/// Whether a class has behaviour, rather than only carrying data.
pub fn has_methods(class: &Handle) -> bool {
    implementations::declared_methods(class).any(|method| method.role == Role::Plain)
}

/// Whether the file declares a part of the partial class `name`.
fn declares_part(evaluator: &Evaluator, file: FileId, name: &str) -> bool {
    let mut names = queries::walk_file(evaluator, file).outside_functions().exprs().map(Expr::last_name);
    names.any(|base| base.strip_prefix(NEXT_PART) == Some(name))
}
