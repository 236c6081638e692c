//! Parts of the base library that values pass through.

use crate::code::eval::{Action, Arguments, Evaluator, Invocation, Number, Shape, Str, Value, shared_action};
use crate::code::ir::{Argument, Kind, Operator, Passing};
use crate::code::models::Slot;
use crate::code::wiring::callbacks::shared;
use crate::code::wiring::queries;

/// The token that the running policy hands to its callback.
#[derive(Default)]
struct PassedToken<'a>(Option<Value<'a>>);
better_any::tid!(PassedToken<'a>);

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "item" => |evaluator, call| match call.receiver.likeliest() {
            Value::Named(_) => Value::UNKNOWN,
            _ => evaluator.index(&call.receiver, &call.arguments.at(0), call.span),
        },
        "first_item" => {
            |_, call| call.receiver.object().and_then(|list| list.items()?.into_iter().next()).unwrap_or_default()
        }
        "unwrap" => unwrap,
        "try_get" => |evaluator, call| {
            let found = evaluator.index(&call.receiver, &call.arguments.at(0), call.span);
            if !found.is_nothing() {
                evaluator.set_index(&call.arguments.at(1), &Value::number(0.0), found, call.span);
            }
            Value::UNKNOWN
        },
        "build_uri" => |evaluator, call| match &call.arguments.positional[..] {
            [(whole, _)] => Value::from_str(whole.to_str()),
            [(scheme, _), (host, _), ..] => {
                [&Value::text("://"), host, &Value::text(format!("/{}", crate::model::HOLE))]
                    .into_iter()
                    .fold(scheme.clone(), |all, part| evaluator.binary(Operator::Add, &all, part, call.span))
            }
            [] => Value::UNKNOWN,
        },
        "uri" => |evaluator, call| match call
            .arguments
            .positional
            .get(1)
            .filter(|(second, _)| !matches!(second, Value::Named(_)))
        {
            Some((relative, span)) => {
                evaluator.set(&call.subject, Slot::BaseUrl, call.arguments.at(0), Some(*span));
                evaluator.set(&call.subject, Slot::Url, relative.clone(), Some(*span));
                shared_action("join_url", evaluator, call)
            }
            None => Value::from_str(with_root_path(call.arguments.at(0).to_str())),
        },
        "is_blank" => |_, call| call.arguments.at(0).truth().negated().value(),
        "try_parse" => try_parse,
        "compose_text" => compose_text,
        "concatenate" => |evaluator, call| {
            let parts = call.arguments.values();
            parts.fold(Value::text(""), |all, part| evaluator.binary(Operator::Add, &all, part, call.span))
        },
        "time_span" => time_span,
        "host_entry" => |evaluator, call| {
            let (entry, addresses) = (evaluator.make(Shape::Record, call.span), vec![call.arguments.at(0)]);
            entry.put("AddressList", evaluator.list(addresses, call.span), call.span);
            entry.value()
        },
        "link_tokens" => |evaluator, call| {
            let tokens = evaluator.list(call.arguments.values().cloned().collect(), call.span);
            evaluator.set(&call.subject, Slot::Signal, tokens, Some(call.span));
            call.subject.value()
        },
        _ => return None,
    };
    Some(action)
}

/// A `Uri` with no path prints with a slash at its end.
fn with_root_path(mut uri: Str) -> Str {
    if uri.text.split_once("://").is_some_and(|(_, server)| !server.contains(['/', '?', crate::model::HOLE])) {
        uri.text.push('/');
    }
    uri
}

/// Tasks, nullables, options and Polly's outcomes all stand for what they hold.
fn unwrap<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let name = call.name.trim_start_matches("get_");
    call.receiver.map_cases(|holder| match (holder, name) {
        (Value::Failure(_), "Result") | (Value::Answer(_), "Exception") => Value::Null,
        (Value::Object(object), _) if evaluator.has_member(object, name.into()) => {
            evaluator.member(holder, name, call.span)
        }
        (Value::Named(_), _) => evaluator.member(holder, name, call.span),
        _ => holder.clone(),
    })
}

fn try_parse<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (text, target) = (call.arguments.at(0), call.arguments.values().last().cloned().unwrap_or_default());
    let number = text.as_number();
    if number.exact().is_none() {
        return if text.is_nothing() { Value::Bool(false) } else { Value::UNKNOWN };
    }
    evaluator.set_index(&target, &Value::number(0.0), Value::Number(number), call.span);
    Value::Bool(true)
}

/// `string.Format`, whose placeholders are numbered.
fn compose_text<'a>(_: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let mut values = call.arguments.values().skip_while(|value| matches!(value, Value::Named(_)));
    let template = values.next().unwrap_or(&Value::UNKNOWN).to_str();
    let values: Vec<_> = values.collect();
    let mut text = Str { from: template.from, ..Str::default() };
    for (index, piece) in template.text.split(['{', '}']).enumerate() {
        let value = piece.split(':').next().and_then(|position| values.get(position.parse::<usize>().ok()?));
        match index % 2 {
            0 => text.text.push_str(piece),
            _ => text.append(&value.map_or(&Value::UNKNOWN, |value| value).to_str()),
        }
    }
    Value::from_str(text)
}

/// `new TimeSpan(hours, minutes, seconds)`.
fn time_span<'a>(_: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let units = [3600.0, 60.0, 1.0];
    match &call.arguments.positional[..] {
        parts @ [_, _, _] => {
            let parts = parts.iter().zip(units).map(|((part, _), unit)| part.as_number().in_units(unit));
            Value::Number(Number {
                timed: true,
                ..parts.fold(Number::exactly(0.0), |sum, part| sum.combine(part, |a, b| a + b))
            })
        }
        _ => Value::UNKNOWN,
    }
}

/// The cancellation token among a call's arguments. One that can't be worked out is known by its name.
pub fn token_in<'a>(evaluator: &mut Evaluator<'a>, arguments: &Arguments<'a>) -> Option<Value<'a>> {
    let is_named_so = |written: &Argument| {
        matches!(&written.passing, Passing::Named(name) if names_token(name))
            || names_token(written.value.last_name())
            || matches!(&written.value.kind, Kind::Member(source, _) if source.last_name() == "CancellationToken")
    };
    let mut given = arguments.positional.iter().chain(arguments.named.iter().map(|(_, given)| given));
    let token = given.rfind(|(value, span)| {
        evaluator.is_of(value, "dotnet/token")
            || (value.is_opaque() && queries::argument_at(evaluator, *span).is_some_and(is_named_so))
    });
    token.map(|(value, _)| value.clone())
}

pub fn names_token(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    matches!(&*name, "ct" | "token") || name.contains("cancel")
}

/// The token that a framework or a policy passes.
pub fn passed_token<'a>(evaluator: &mut Evaluator<'a>) -> Value<'a> {
    match evaluator.state::<PassedToken>().0.clone() {
        Some(token) => token,
        // An unseen caller's token may well have a deadline.
        None if evaluator.has_no_caller() => Value::UNKNOWN,
        None => shared(evaluator, "dotnet/inbound"),
    }
}

pub fn replace_passed_token<'a>(evaluator: &mut Evaluator<'a>, token: Option<Value<'a>>) -> Option<Value<'a>> {
    std::mem::replace(&mut evaluator.state::<PassedToken>().0, token)
}
