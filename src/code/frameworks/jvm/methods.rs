//! Methods that no class of the repository declares and no model can describe.

use super::{aspects, beans, clients, guards, names, properties};
use crate::code::eval::{Action, Arguments, Called, Evaluator, Handle, Invocation, Number, Str, Value};
use crate::code::ir::{Operator, Role};
use crate::code::models::Slot;
use crate::code::wiring::container::Wanted;
use crate::code::wiring::queries;
use crate::model::Span;

/// The one method of each common functional interface.
const FUNCTIONAL: &[&str] = &[
    "run",
    "call",
    "get",
    "apply",
    "accept",
    "test",
    "invoke",
    "handle",
    "intercept",
    "filter",
    "customize",
    "decode",
    "doWithRetry",
];
/// Steps of the URI builders and of discovery that leave the server and the path as they are.
const KEEP_ADDRESS: &[&str] = &[
    "build",
    "buildAndExpand",
    "expand",
    "toUri",
    "toURI",
    "toURL",
    "toUriString",
    "toHttpUrl",
    "newBuilder",
    "queryParam",
    "queryParams",
    "queryParamIfPresent",
    "query",
    "addQueryParameter",
    "addParameter",
    "setParameter",
    "get",
    "getUri",
    "stream",
    "findFirst",
    "findAny",
    "first",
];

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "property" => |evaluator, call| {
            let Some(key) = call.arguments.at(0).as_str().map(String::from) else { return Value::UNKNOWN };
            let default =
                call.arguments.values().skip(1).last().filter(|last| !matches!(last, Value::Named(_))).cloned();
            properties::get(evaluator, &key).map(|(value, _)| value).or(default).unwrap_or_default()
        },
        "discover" => |_, call| {
            let mut url = Str { text: "lb://".into(), ..Str::default() };
            url.append(&call.arguments.at(0).to_str());
            Value::from_str(url)
        },
        "run_function" => |evaluator, call| match super::last_function(evaluator, call) {
            Some(function) => evaluator.call(&function, Arguments::from_framework([], call.span), call.span),
            None => Value::UNKNOWN,
        },
        "getenv" => |evaluator, call| match call.arguments.positional[..] {
            [] => Value::Named("System.environment".into()),
            _ => crate::code::eval::shared_action("env", evaluator, call),
        },
        "request_method" => |evaluator, call| evaluator.member(&call.receiver, "method", call.span),
        "set_option" => |evaluator, call| {
            for (object, (value, span)) in call
                .receiver
                .object()
                .into_iter()
                .flat_map(|object| call.arguments.positional.iter().map(move |given| (object, given)))
            {
                evaluator.assign_option(object, call.name, value, *span);
            }
            call.receiver.clone()
        },
        "start_task" => start_task,
        "pairs" => pairs,
        "new_list" => |evaluator, call| match call.arguments.at(0) {
            given if given.object().is_some_and(Handle::is_collection) => evaluator.copied(&given, 0, call.span),
            _ => evaluator.list(Vec::new(), call.span),
        },
        "get_bean" => |evaluator, call| {
            let kind = call.arguments.values().last().cloned().unwrap_or_default();
            let qualifier = call.arguments.at(0).as_str().map(String::from);
            beans::inject(evaluator, &kind, &Wanted { qualifier, name: "", has_marker: false, span: call.span })
        },
        _ => return None,
    };
    Some(action)
}

/// A task runs on the pool that it is given. With none it is mostly waited for, so it counts as a plain call.
fn start_task<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some(function) = super::last_function(evaluator, call) else { return Value::UNKNOWN };
    if call.name.ends_with("Async") && call.arguments.positional.len() == 1 {
        return evaluator.call(&function, Arguments::default(), call.span);
    }
    evaluator.set(&call.subject, Slot::Function, function, Some(call.span));
    crate::code::eval::shared_action("submit", evaluator, call)
}

/// `Map.of(key, value, …)` and `mapOf(key to value, …)`.
fn pairs<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let record = evaluator.make(crate::code::eval::Shape::Record, call.span).value();
    let is_flat = !call.name.ends_with("Of");
    let items: Vec<Value> = call
        .arguments
        .values()
        .flat_map(|value| if is_flat { vec![value.clone()] } else { value.flattened() })
        .collect();
    items.chunks_exact(2).for_each(|pair| evaluator.set_index(&record, &pair[0], pair[1].clone(), call.span));
    record
}

/// `Type::method` calls the method of its first argument.
pub fn on_first_argument<'a>(evaluator: &mut Evaluator<'a>, called: &Called<'_, 'a>) -> Option<Value<'a>> {
    let (function, ((receiver, _), rest)) = (called.closure.function, called.arguments.positional.split_first()?);
    if called.this.is_some() || function.role != Role::Plain || function.parameters.len() != rest.len() {
        return None;
    }
    let owner = called.closure.owner.as_ref().filter(|_| !function.name.is_empty())?;
    let is_of_owner = receiver.object().is_some_and(|own| evaluator.own_classes(own).contains(owner));
    let arguments = || Arguments { positional: rest.to_vec(), ..Arguments::default() };
    is_of_owner.then(|| evaluator.call_method(receiver, &function.name, arguments(), called.span))
}

/// A lambda, or the method of an instance that implements a functional interface.
pub fn as_function<'a>(evaluator: &mut Evaluator<'a>, value: &Value<'a>) -> Option<Value<'a>> {
    if evaluator.is_callable(value) {
        return Some(value.clone());
    }
    let instance = value.object()?;
    let class = instance.class().filter(|class| !class.bases().is_empty())?;
    let name = FUNCTIONAL.iter().find(|name| class.has(**name))?;
    Some(evaluator.member(value, *name, instance.span()))
}

pub fn call<'a>(
    evaluator: &mut Evaluator<'a>,
    receiver: &Value<'a>,
    name: &str,
    arguments: &Arguments<'a>,
    span: Span,
) -> Option<Value<'a>> {
    let own = match receiver {
        Value::Function(_) | Value::Bound(_) if !matches!(name, "andThen" | "compose" | "negate" | "and" | "or") => {
            Some(evaluator.call(receiver, arguments.clone(), span))
        }
        Value::Object(chain)
            if matches!(name, "proceed" | "execute" | "exchange") && chain.get(clients::CHAIN).is_some() =>
        {
            Some(clients::proceed(evaluator, chain, &arguments.at(0)))
        }
        Value::Object(instance) if instance.class().is_some() => {
            return of_instance(evaluator, instance, name, arguments, span)
                .or_else(|| extension(evaluator, receiver, name, arguments, span))
                .or_else(|| unwraps(evaluator, instance, name).then(|| receiver.clone()));
        }
        Value::Object(_) if FUNCTIONAL.contains(&name) && evaluator.is_callable(receiver) => {
            Some(evaluator.call(receiver, arguments.clone(), span))
        }
        Value::Object(map) if name == "setProperty" && map.is_collection() => {
            Some(evaluator.call_method(receiver, "put", arguments.clone(), span))
        }
        Value::Number(number) => of_number(*number, name, arguments.at(0).as_number()).map(Value::Number),
        Value::Text(text) => of_text(text, name, arguments),
        _ => None,
    };
    own.or_else(|| of_any(evaluator, receiver, name, arguments, span))
        .or_else(|| extension(evaluator, receiver, name, arguments, span))
}

/// An `Optional` is its value, or nothing.
fn of_any<'a>(
    evaluator: &mut Evaluator<'a>,
    receiver: &Value<'a>,
    name: &str,
    arguments: &Arguments<'a>,
    span: Span,
) -> Option<Value<'a>> {
    Some(match (name, arguments.positional.len()) {
        ("orElse", 1) => receiver.map_cases(|value| if value.is_nothing() { arguments.at(0) } else { value.clone() }),
        ("isPresent" | "isEmpty", 0) if matches!(receiver, Value::Null | Value::Number(_)) => {
            Value::Bool(receiver.is_nothing() == (name == "isEmpty"))
        }
        ("orElseGet", 1) if receiver.is_nothing() => evaluator.call(&arguments.at(0), Arguments::default(), span),
        ("orElseGet" | "orElseThrow", _) => receiver.clone(),
        ("isNullOrEmpty" | "isNullOrBlank", 0) => receiver.truth().negated().value(),
        ("getResource" | "getSystemResource", 1) if receiver.is_opaque() => {
            Value::text(format!("file:{}", crate::model::HOLE))
        }
        ("equals", 1) => evaluator.binary(Operator::Equal, receiver, &arguments.at(0), span),
        _ => return None,
    })
}

/// Whether the method is that of an `Optional` or a provider, for which the instance in it stands.
fn unwraps<'a>(evaluator: &Evaluator<'a>, instance: &Handle<'a>, name: &str) -> bool {
    matches!(name, "get" | "getObject" | "getIfAvailable" | "orElse" | "orElseGet" | "orElseThrow")
        && !evaluator.has_member(instance, name.into())
        && !instance.is_library()
}

fn extension<'a>(
    evaluator: &mut Evaluator<'a>,
    receiver: &Value<'a>,
    name: &str,
    arguments: &Arguments<'a>,
    span: Span,
) -> Option<Value<'a>> {
    super::project(evaluator).names.extensions.get(name)?;
    let is_member = receiver
        .object()
        .is_some_and(|object| evaluator.own_classes(object).iter().any(|class| class.get(name).is_some()));
    let function =
        names::free(evaluator, name, span).filter(|function| !is_member && evaluator.is_callable(function))?;
    Some(evaluator.call(&evaluator.bound(function, receiver.clone()), arguments.clone(), span))
}

/// The accessors that a record, Kotlin or Lombok writes, and the methods that Hystrix's base class has.
fn of_instance<'a>(
    evaluator: &mut Evaluator<'a>,
    instance: &Handle<'a>,
    name: &str,
    arguments: &Arguments<'a>,
    span: Span,
) -> Option<Value<'a>> {
    let classes = evaluator.own_classes(instance);
    if classes.iter().any(|class| class.get(name).is_some()) {
        // A field may have the name of a method, and the evaluator tells them apart by the count of arguments.
        return None;
    }
    if name == "execute" && beans::extends(evaluator, classes.first()?, &["HystrixCommand"]).is_some() {
        return run_command(evaluator, instance, span);
    }
    let property = ["get", "is", "set"].iter().find_map(|start| name.strip_prefix(start)).unwrap_or(name);
    let fields = classes.iter().filter_map(Handle::definition).flat_map(|class| &class.fields);
    let field =
        fields.map(|field| field.name()).find(|field| *field == name || field.eq_ignore_ascii_case(property))?;
    match arguments.positional.len() {
        0 => Some(evaluator.member(&instance.value(), field, span))
            .filter(|value| field != name || !evaluator.is_callable(value)),
        1 if name.starts_with("set") => {
            evaluator.set_member(&instance.value(), field.into(), arguments.at(0), span);
            Some(instance.value())
        }
        _ => None,
    }
}

fn run_command<'a>(evaluator: &mut Evaluator<'a>, instance: &Handle<'a>, span: Span) -> Option<Value<'a>> {
    let (class, this) = (instance.class()?, instance.value());
    let command = guards::command(evaluator, &class.definition()?.name, class.span());
    if queries::has_name(evaluator, &[class.span().file], "TimeoutInMilliseconds") {
        evaluator.set(&command, Slot::Timeout, Value::UNKNOWN, Some(class.span()));
    }
    command.put(aspects::FALLBACKS, evaluator.list(class.get("getFallback").into_iter().collect(), span), span);
    let closure = evaluator.innermost_function(&class.get("run")?)?;
    let called = Called { closure: &closure, this: Some(&this), arguments: &Arguments::default(), span };
    Some(aspects::run(evaluator, &[command], &called, &mut |evaluator| {
        evaluator.call_closure(&closure, Some(&this), Arguments::default(), span)
    }))
}

fn of_number(number: Number, name: &str, other: Number) -> Option<Number> {
    let counted =
        |per_second: f64| Number { timed: false, ..number.combine(Number::exactly(per_second), |a, b| a * b) };
    Some(match name {
        "toMillis" if number.timed => counted(1000.0),
        "toSeconds" | "getSeconds" if number.timed => counted(1.0),
        "intValue" | "longValue" | "doubleValue" | "toFloat" | "toJavaDuration" => number,
        "multipliedBy" => number.combine(other, |a, b| a * b),
        "dividedBy" => number.combine(other, |a, b| a / b),
        "plus" => number.combine(other, |a, b| a + b),
        "plusMillis" => number.combine(other, |a, b| a + b / 1000.0),
        "plusSeconds" => number.combine(other, |a, b| a + b),
        "pow" => number.combine(other, f64::powf),
        "coerceAtMost" => Number { capped: true, ..number.combine(other, f64::min) },
        "coerceAtLeast" => number.combine(other, f64::max),
        _ => return None,
    })
}

/// A URI, and every builder of one, is its text.
fn of_text<'a>(text: &Str, name: &str, arguments: &Arguments<'a>) -> Option<Value<'a>> {
    let (mut url, given) = (text.clone(), arguments.at(0).to_str());
    match name {
        _ if name == "name" || KEEP_ADDRESS.contains(&name) => {}
        "openConnection" if url.text.starts_with("file:") || url.text.starts_with("jar:") => {
            return Some(Value::UNKNOWN);
        }
        "path" | "pathSegment" | "addPathSegment" | "addPathSegments" | "resolve" | "setPath" => {
            for part in arguments.values().map(Value::to_str) {
                url.text = format!("{}/", url.text.trim_end_matches('/'));
                url.append(&Str { text: part.text.trim_start_matches('/').into(), ..part });
            }
        }
        "scheme" | "setScheme" => url.text = format!("{}://{}", given.text, url.text),
        "host" | "setHost" => url.append(&given),
        "port" | "setPort" => url.text += &format!(":{}", given.text),
        "getHost" => url.text = crate::model::Address::parse(&text.text).host?,
        _ => return None,
    }
    Some(Value::from_str(url))
}
