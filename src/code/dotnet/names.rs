//! Finds the repository's types and extension methods by name, and reads types and attributes.

use super::projects::Projects;
use crate::code::eval::{Arguments, Evaluator, Handle, Value};
use crate::code::ir::{Call, Expr, Function, Kind, Stmt};
use crate::code::library::last_part;
use crate::model::{FileId, Span};

/// Before a type's name, asks for the part of a partial class that the next file declares.
pub const NEXT_PART: &str = "next part of ";
/// Libraries' types are modelled without their namespaces, which start with these.
const LIBRARY_ROOTS: &[&str] =
    &["System", "Microsoft", "Polly", "Grpc", "StackExchange", "RabbitMQ", "Confluent", "Refit"];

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
    let is_part = |file: &&FileId| files.text(**file).contains(&format!("partial class {name}"));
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

pub fn call_extension<'a>(
    evaluator: &mut Evaluator<'a>,
    receiver: &Value<'a>,
    name: &str,
    arguments: &Arguments<'a>,
    span: Span,
) -> Option<Value<'a>> {
    let files = projects(evaluator)?.extension_methods.get(name)?;
    let classes: Vec<Handle> = files.iter().flat_map(|file| classes_in(evaluator, *file)).collect();
    let methods: Vec<_> = classes.iter().flat_map(|class| methods_of(evaluator, class)).collect();
    let given = 1 + arguments.values().count();
    let takes_them = |function: &Function| {
        let needed = function.parameters.iter().filter(|one| one.default.is_none() && one.gathers.is_none()).count();
        needed <= given
            && (given <= function.parameters.len() || function.parameters.iter().any(|one| one.gathers.is_some()))
    };
    // An extension that calls a method of its own name means the library's.
    let fitting = methods.into_iter().filter(|(function, _)| {
        *function.name == *name
            && takes_them(function)
            && !function.span.contains(span)
            && extends(evaluator, function, receiver)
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
                || object.class().is_none()
        }
        _ => !matches!(receiver, Value::Named(name) if !name.contains('.')),
    }
}

/// The name of a written type, without its arguments.
pub fn type_name(written: &Expr) -> &str {
    match &written.kind {
        Kind::Import(name) => name,
        Kind::Index(parts) => type_name(&parts[0]),
        _ => "",
    }
}

pub fn type_argument(written: &Expr) -> Option<&Expr> {
    match &written.kind {
        Kind::Index(parts) => Some(&parts[1]),
        _ => None,
    }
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

/// Each attribute's name and use.
pub fn attributes(decorators: &[Expr]) -> impl Iterator<Item = (&str, &Call)> {
    decorators.iter().filter_map(|decorator| match &decorator.kind {
        Kind::Call(call) => Some((call.callee.name()?.trim_matches(['[', ']']), &**call)),
        _ => None,
    })
}

/// An attribute's first argument, as code in `class` sees it.
pub fn attribute_text<'a>(evaluator: &mut Evaluator<'a>, class: &Handle<'a>, attribute: &'a Call) -> Option<String> {
    let first = attribute.arguments.first().filter(|first| first.passing == crate::code::ir::Passing::Position)?;
    Some(evaluator.quietly(class.clone(), |this| this.eval(&first.value)).to_str().text)
}

/// Whether a class has behaviour, rather than only carrying data.
pub fn has_methods(class: &Handle) -> bool {
    let is_method = |statement: &Stmt| match statement {
        Stmt::Expr(Expr { kind: Kind::Declare(parts), .. }) => {
            matches!(&parts[1].kind, Kind::Function(function) if function.role == crate::code::ir::Role::Plain)
        }
        _ => false,
    };
    class.definition().is_some_and(|class| class.body.iter().any(is_method))
}

/// Calls a callback, giving each of its parameters what `pick` gives for that position and their number.
pub fn call_back<'a>(
    evaluator: &mut Evaluator<'a>,
    function: &Value<'a>,
    pick: impl Fn(usize, usize) -> Value<'a>,
) -> Value<'a> {
    let Some(closure) = evaluator.innermost_function(function) else { return Value::Unknown };
    let (count, span) = (closure.function.parameters.len(), closure.function.head);
    evaluator.call(function, Arguments::of((0..count).map(|position| pick(position, count)), span), span)
}

/// The arguments that are functions.
pub fn callbacks<'a>(evaluator: &Evaluator<'a>, arguments: &Arguments<'a>) -> Vec<Value<'a>> {
    arguments.values().filter(|value| evaluator.is_callable(value)).cloned().collect()
}

pub fn shared<'a>(evaluator: &mut Evaluator<'a>, id: &str) -> Value<'a> {
    evaluator.shared_instance(evaluator.catalog.type_named(id))
}

/// What the framework has collected under `key`.
pub fn kept<'a>(evaluator: &Evaluator<'a>, key: &str) -> Vec<Value<'a>> {
    evaluator.shelf.get(key).map_or(Vec::new(), Value::flattened)
}

pub fn keep<'a>(evaluator: &mut Evaluator<'a>, key: &str, value: Value<'a>, span: Span) {
    let all = kept(evaluator, key).into_iter().take(255).chain([value]).collect();
    let all = evaluator.list(all, span);
    evaluator.shelf.insert(key.into(), all);
}

/// Builds something from `source`. If that asks for the same thing again, the inner one is unknown.
pub fn unless_under_way<'a>(
    evaluator: &mut Evaluator<'a>,
    source: &Handle<'a>,
    build: impl FnOnce(&mut Evaluator<'a>) -> Value<'a>,
) -> Value<'a> {
    let key = format!("building {}", source.born());
    if evaluator.shelf.insert(key.clone(), Value::Null).is_some() {
        return Value::Unknown;
    }
    let built = build(evaluator);
    evaluator.shelf.remove(&key);
    built
}

pub fn source_of<'a>(evaluator: &Evaluator<'a>, span: Span) -> &'a str {
    evaluator.program.scan.files.text(span.file).get(span.range()).unwrap_or("")
}
