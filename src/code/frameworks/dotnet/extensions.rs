//! Finds and calls the repository's extension methods.

use rustc_hash::FxHashMap;

use super::names::{classes_in, methods_of, projects};
use crate::code::eval::{Arguments, Evaluator, Handle, Value};
use crate::code::ir::{Function, Kind};
use crate::code::lang::dotnet::types::type_name;
use crate::model::Span;

type Methods<'a> = Vec<(&'a Function, Value<'a>)>;

#[derive(Default)]
struct Extensions<'a>(FxHashMap<&'a str, Methods<'a>>);
better_any::tid!(Extensions<'a>);

fn named<'a>(evaluator: &mut Evaluator<'a>, name: &str) -> Option<Methods<'a>> {
    let (name, files) = projects(evaluator)?.extension_methods.get_key_value(name)?;
    if let Some(known) = evaluator.state::<Extensions>().0.get(name.as_str()) {
        return Some(known.clone());
    }
    let classes: Vec<Handle> = files.iter().flat_map(|file| classes_in(evaluator, *file)).collect();
    let mut methods: Vec<_> = classes.iter().flat_map(|class| methods_of(evaluator, class)).collect();
    methods.retain(|(function, _)| *function.name == **name);
    // Their class may still be being defined.
    if !methods.is_empty() {
        evaluator.state::<Extensions>().0.insert(name, methods.clone());
    }
    Some(methods)
}

pub fn call<'a>(
    evaluator: &mut Evaluator<'a>,
    receiver: &Value<'a>,
    name: &str,
    arguments: &Arguments<'a>,
    span: Span,
) -> Option<Value<'a>> {
    let methods = named(evaluator, name)?;
    let given = 1 + arguments.values().count();
    let takes_them = |function: &Function| {
        let needed = function.parameters.iter().filter(|one| one.default.is_none() && one.gathers.is_none()).count();
        needed <= given
            && (given <= function.parameters.len() || function.parameters.iter().any(|one| one.gathers.is_some()))
    };
    // An extension that calls a method of its own name means the library's.
    let fitting = methods.into_iter().filter(|(function, _)| {
        takes_them(function) && !function.span.contains(span) && extends(evaluator, function, receiver)
    });
    let (_, method) =
        fitting.min_by_key(|(function, _)| (function.span.file != span.file, function.parameters.len()))?;
    let mut arguments = arguments.clone();
    arguments.positional.insert(0, (receiver.clone(), span));
    Some(evaluator.call(&method, arguments, span))
}

/// Whether the receiver may be of the type that `function` extends.
fn extends<'a>(evaluator: &mut Evaluator<'a>, function: &'a Function, receiver: &Value<'a>) -> bool {
    let first =
        function.parameters.first().filter(|first| first.decorators.iter().any(|mark| matches!(mark.kind, Kind::This)));
    let Some(wanted) = first.and_then(|first| first.declared.as_ref()).map(type_name) else { return false };
    let catalog = evaluator.catalog;
    let (modelled, is_own) = (
        catalog.instance(wanted).or(catalog.constructor(wanted)),
        projects(evaluator).is_some_and(|projects| projects.types.contains_key(wanted)),
    );
    match (receiver.object(), modelled) {
        (Some(class), _) if class.definition().is_some() => false,
        (Some(object), Some(kind)) => catalog.lineage(evaluator.kind_of(object)).any(|own| own.id == kind.id),
        (Some(object), None) if is_own => {
            let classes = evaluator.own_classes(object);
            classes.iter().filter_map(Handle::definition).any(|class| *class.name == *wanted)
                || (object.class().is_none() && (!object.is_library() || evaluator.is_a(object, super::hosting::HOST)))
        }
        _ => !matches!(receiver, Value::Named(name) if !name.contains('.')),
    }
}
