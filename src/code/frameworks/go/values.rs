//! What the language's own operations do to values: zeros, pointers, slices and interfaces.

use crate::code::eval::{Action, Arguments, Closure, Evaluator, Handle, Invocation, Shape, Truth, Value};
use crate::code::ir::walk::Walk;
use crate::code::ir::{Kind, Operator, Variable};
use crate::code::models::{CallRule, Slot, last_part};
use crate::code::wiring::implementations;
use crate::model::Span;

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "zero" => zero,
        "same" => same,
        "pointee" => pointee,
        "struct_copy" => {
            |evaluator, call| call.arguments.at(0).map_cases(|value| struct_copy(evaluator, value, 0, call.span))
        }
        "copy_unless_pointer" => |evaluator, call| copy_unless_pointer(evaluator, &call.arguments.at(0), 0, call.span),
        "append" => append,
        "len" => |_, call| call.arguments.at(0).map_cases(length),
        "keys" => |_, call| match call.arguments.at(0) {
            count @ Value::Number(_) => count,
            list if list.object().is_some() => length(&list),
            count if call.name == "count" => Value::Number(count.as_number()),
            _ => Value::UNKNOWN,
        },
        "any_given" => |_, call| {
            let given = call.arguments.at(0);
            Value::Bool(given.object().is_none_or(|list| list.is_open() || !list.is_empty_collection()))
        },
        "found" => found,
        "holds" => {
            |evaluator, call| evaluator.binary(Operator::In, &call.arguments.at(1), &call.arguments.at(0), call.span)
        }
        "in_units" => |evaluator, call| {
            let unit = call.get(evaluator, Slot::Factor);
            evaluator.binary(Operator::Divide, &call.receiver, &unit, call.span)
        },
        "once" => once,
        _ => return None,
    };
    Some(action)
}

fn is_interface(class: &Handle) -> bool {
    class.definition().is_some_and(|class| !class.decorators.is_empty())
}

/// Whether a model says what the type's empty literal is, as opposed to what a conversion to it does.
fn is_struct(evaluator: &Evaluator, name: &str) -> bool {
    let only_sets = |rule: &CallRule| rule.does.is_none() && rule.args.is_empty() && !rule.with.is_empty();
    evaluator.catalog.constructor(name).is_some() || evaluator.catalog.rules(name).next().is_some_and(only_sets)
}

fn zero<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    match &call.arguments.at(0) {
        Value::Object(class) if is_interface(class) => Value::Null,
        Value::Named(name) if matches!(last_part(name), "Handler" | "RoundTripper" | "Context") => Value::Null,
        Value::Named(name) if !is_struct(evaluator, name) => Value::UNKNOWN,
        kind @ (Value::Object(_) | Value::Named(_)) => evaluator.call(kind, Arguments::default(), call.span),
        _ => Value::UNKNOWN,
    }
}

/// `once.Do(function)`. What the function makes is kept for every later request.
fn once<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if call.receiver.object().is_some_and(|once| once.put("is done", Value::Null, call.span).is_some()) {
        return Value::Missing;
    }
    let scope = evaluator.scope();
    evaluator.for_values_only(scope, |this| this.call(&call.arguments.at(0), Arguments::default(), call.span))
}

/// A conversion, or a literal of a named slice type.
fn same<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    match &call.arguments.positional[..] {
        [(only, _)] => only.clone(),
        [] => Value::UNKNOWN,
        _ => evaluator.list(call.arguments.values().cloned().collect(), call.span),
    }
}

fn is_reference(object: &Handle) -> bool {
    matches!(object.read().shape, Shape::Reference(..))
}

fn pointed_at<'a>(evaluator: &mut Evaluator<'a>, pointer: &Value<'a>, span: Span) -> Value<'a> {
    pointer.map_cases(|pointer| match pointer {
        Value::Object(object) if is_reference(object) => evaluator.index(pointer, &Value::number(0.0), span),
        other => other.clone(),
    })
}

/// `*pointer`. A library's struct is copied, so that setting its fields leaves the original alone.
fn pointee<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    match call.arguments.at(0) {
        Value::Object(object) if object.is_library() => evaluator.copy_of(&object, call.span).value(),
        pointer => pointed_at(evaluator, &pointer, call.span),
    }
}

/// A copy of a struct, and of the structs that it holds by value. A library's own stays itself, since what is set on it
/// mostly goes back to its owner.
fn struct_copy<'a>(evaluator: &mut Evaluator<'a>, value: &Value<'a>, depth: u32, span: Span) -> Value<'a> {
    const DEEPEST: u32 = 3;
    let Some(original) = value.object().filter(|object| object.class().is_some() && !object.is_library()) else {
        return value.clone();
    };
    let copy = evaluator.copied(value, 0, span);
    if let Some(copy) = copy.object().filter(|copy| depth < DEEPEST && *copy != original) {
        for (name, field, at) in original.entries() {
            copy.put(name, copy_unless_pointer(evaluator, &field, depth + 1, span), at);
        }
    }
    copy
}

/// Types aren't followed, so only a struct whose address no code has taken is known to be a value.
fn copy_unless_pointer<'a>(evaluator: &mut Evaluator<'a>, value: &Value<'a>, depth: u32, span: Span) -> Value<'a> {
    value.map_cases(|case| match case {
        Value::Object(object) if object.class().is_some() && !object.has_pointer() && !object.is_open() => {
            struct_copy(evaluator, case, depth, span)
        }
        other => other.clone(),
    })
}

/// Of the lists that a variable may hold, the longest is taken: it has the options that were added under a condition.
fn append<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let first = call.arguments.at(0);
    let known = first.each_case().filter_map(|(_, list)| list.object()?.items()).max_by_key(Vec::len);
    let is_open = |list: &Value| list.object().map_or(list.is_opaque(), |list| list.is_open());
    let mut items: Vec<_> = known.into_iter().flatten().chain(call.arguments.values().skip(1).cloned()).collect();
    let is_cut = evaluator.cut_items(&mut items, call.span);
    let list = evaluator.make(Shape::List(items), call.span);
    list.open_if(is_cut || call.arguments.open.is_some() || first.each_case().any(|(_, list)| is_open(list)));
    list.value()
}

/// A loop that appends is run only once, so only a list of written numbers, such as waits, has a known length.
fn length<'a>(value: &Value<'a>) -> Value<'a> {
    let items = value.object().and_then(Handle::items).unwrap_or_default();
    let is_whole = || value.object().is_some_and(|list| !list.is_open());
    match value.as_str() {
        Some(text) => Value::number(text.len() as f64),
        None if items.len() > 1 && items.iter().all(|item| matches!(item, Value::Number(_))) && is_whole() => {
            Value::number(items.len() as f64)
        }
        None => Value::UNKNOWN,
    }
}

/// A map's value, and whether it is there.
fn found<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let value = call.arguments.at(0);
    let is_there = Truth::of(value.as_str().map(|_| true)).value();
    evaluator.list(vec![if value.is_nothing() { Value::UNKNOWN } else { value }, is_there], call.span)
}

/// The instance of the one struct that has all the methods of a variable's declared interface.
pub fn only_implementation<'a>(evaluator: &mut Evaluator<'a>, variable: &'a Variable) -> Option<Value<'a>> {
    let declared = evaluator.eval(variable.declared.as_ref()?);
    let interface = declared.object().filter(|class| is_interface(class))?;
    let class = implementations::only_one_with_methods(evaluator, interface).map_or(Value::UNKNOWN, Value::Object);
    Some(evaluator.instance_of(&class, variable.target.span))
}

/// `NewT` in the package of `T`. One that takes options is passed over, since they may change any field.
pub fn constructor<'a>(evaluator: &mut Evaluator<'a>, class: &Handle<'a>) -> Option<Value<'a>> {
    let (first, rest) = class.definition()?.name.split_at_checked(1)?;
    let (package, name) = (evaluator.module_value(class.span().file), first.to_ascii_uppercase() + rest);
    ["New", "new"].into_iter().find_map(|prefix| {
        let function = evaluator.member(&package, format!("{prefix}{name}"), class.span());
        let parameters = &evaluator.innermost_function(&function)?.function.parameters;
        parameters.iter().all(|parameter| parameter.gathers.is_none()).then_some(function)
    })
}

/// Code that isn't read may write through the pointers that it gets. Tracers and loggers hand a context back.
pub fn passed_to_unread_code<'a>(
    evaluator: &mut Evaluator<'a>,
    name: &str,
    arguments: &Arguments<'a>,
    span: Span,
) -> Option<Value<'a>> {
    forget_all(evaluator, arguments, span);
    for given in arguments.values() {
        if let Value::Function(closure) = given {
            forget_blanks_of(evaluator, closure, span);
        }
    }
    let name = last_part(name);
    if matches!(name, "After" | "Before" | "Done" | "Err") {
        super::errors::may_end(evaluator, span);
    }
    let keeps_deadline = matches!(name, "Start" | "StartSpan" | "NewContext" | "Extract" | "WithContext")
        || name.starts_with("ContextWith")
        || name.ends_with("ingContext");
    let context = arguments.values().next().filter(|first| evaluator.is_of(first, "context/context"))?;
    (keeps_deadline && (arguments.positional.len() > 1 || name == "WithContext")).then(|| context.clone())
}

/// Unread code may run a lambda, which hands its results over in the blank variables around it.
fn forget_blanks_of<'a>(evaluator: &mut Evaluator<'a>, lambda: &Closure<'a>, span: Span) {
    if !lambda.scope.is_local() {
        return;
    }
    let targets = Walk::of_body(lambda.function).exprs().flat_map(|expr| match &expr.kind {
        Kind::Assign(parts) if let Kind::List(several) = &parts[0].kind => {
            several.iter().map(|one| &one.value).collect()
        }
        Kind::Assign(parts) => vec![&parts[0]],
        _ => Vec::new(),
    });
    for target in targets {
        if let Kind::Name(name) = target.kind
            && lambda.scope.get(name).is_some_and(|value| value.truth().yes.is_empty())
        {
            evaluator.store(&lambda.scope, name, Value::UNKNOWN, span);
        }
    }
}

pub fn forget_all<'a>(evaluator: &mut Evaluator<'a>, arguments: &Arguments<'a>, span: Span) {
    arguments.values().for_each(|value| forget(evaluator, value, span));
}

/// Makes unknown what unread code can set through `value`.
pub fn forget<'a>(evaluator: &mut Evaluator<'a>, value: &Value<'a>, span: Span) {
    let mut pending = Vec::from_iter(value.object().cloned());
    while let Some(object) = pending.pop() {
        if is_reference(&object) {
            evaluator.set_index(&object.value(), &Value::number(0.0), Value::UNKNOWN, span);
        } else if object.class().is_some() && !object.is_open() {
            object.open_if(true);
            let exported = object.entries().into_iter().filter(|(name, ..)| name.starts_with(char::is_uppercase));
            pending.extend(exported.filter_map(|(_, field, _)| field.object().cloned()));
        }
    }
}
