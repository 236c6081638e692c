//! Errors as values: making, wrapping and testing them, and what a server answers for one.

use crate::code::eval::{Action, Evaluator, Handler, Invocation, Truth, Value};
use crate::code::ir::Operator;
use crate::code::library::Slot;
use crate::model::{Outcome, Outcomes, Span};

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "new_error" => new_error,
        "failed" => |_, call| {
            call.arguments.at(0).test(|error| Truth::of(Some(!error.is_opaque() && !error.is_nothing()))).value()
        },
        "error_is" => error_is,
        "permanent" => |evaluator, call| {
            let permanent = named(evaluator, "Permanent", None);
            call.arguments.at(0).map_cases(|error| if error.is_nothing() { Value::Null } else { permanent.clone() })
        },
        "status_error" => status_error,
        "status_of" => |_, call| status_of(&call.arguments.at(0), Value::Status),
        "status_from" => |evaluator, call| {
            let status = status_of(&call.arguments.at(0), Value::Answer(0));
            let is_status = status.map_cases(|status| Truth::of((!status.is_opaque()).then_some(true)).value());
            if call.name == "Convert" { status } else { evaluator.list(vec![status, is_status], call.span) }
        },
        "context_error" => |evaluator, call| {
            if super::policies::deadline_of(evaluator, &call.receiver).is_some() {
                may_end(evaluator, call.span);
            }
            Value::Null
        },
        "may_end" => |evaluator, call| may_end(evaluator, call.span),
        "exit" => |evaluator, _| {
            evaluator.halt();
            Value::Unknown
        },
        _ => return None,
    };
    Some(action)
}

/// Errors that nothing can tell apart are all one value, which keeps a function's results few.
pub fn plain<'a>(evaluator: &mut Evaluator<'a>) -> Value<'a> {
    named(evaluator, "", None)
}

fn named<'a>(evaluator: &mut Evaluator<'a>, name: &str, status: Option<(u16, Span)>) -> Value<'a> {
    let key = format!("error {name}");
    if !evaluator.shelf.contains_key(&key) {
        let (kind, nowhere) = (evaluator.catalog.type_named("go/error"), Span::start_of(crate::model::FileId(0)));
        let error = evaluator.library_object(kind, &format!("go.{name}_Error"), None, nowhere);
        if let Some((status, span)) = status {
            evaluator.set(&error, Slot::Status, Value::number(status.into()), Some(span));
        }
        evaluator.shelf.insert(key.clone(), error.value());
    }
    evaluator.shelf[&key].clone()
}

/// An error that wraps another with `%w` is still that error to `errors.Is` and `errors.As`.
fn new_error<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if evaluator.scope().file().is_some() {
        return named(evaluator, &format!("{:?}", call.span), None);
    }
    let (format, plain) = (call.arguments.at(0).to_str().text, plain(evaluator));
    let wrapped = format.split_once("%w").map(|(before, _)| call.arguments.at(1 + before.matches('%').count()));
    wrapped.unwrap_or_default().map_cases(|error| match error {
        Value::Failure(_) | Value::Object(_) => error.clone(),
        _ => plain.clone(),
    })
}

fn error_is<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let wanted = call.arguments.at(1);
    let is = |error: &Value<'a>| match (error, &wanted) {
        _ if error.is_nothing() => Truth::of(Some(false)),
        (Value::Failure(_), Value::Named(_)) => evaluator.is_instance(error, &wanted),
        (Value::Failure(_), Value::Object(_)) => Truth::of(Some(false)),
        (Value::Object(object), _) if object.is_library() && !matches!(wanted, Value::Unknown) => {
            Truth::of(Some(error.same(&wanted)))
        }
        _ => Truth::UNKNOWN,
    };
    call.arguments.at(0).test(is).value()
}

/// An error that a server answers with a given status or gRPC code.
fn status_error<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let code = call.arguments.at(0);
    let status_in = |outcome| if let Outcome::Status(status) = outcome { Some(status) } else { None };
    let status = code.as_status().or_else(|| {
        let outcomes = evaluator.outcomes_named(&code)?;
        outcomes.iter().find_map(status_in).or(Some(504))
    });
    match status {
        Some(200) => Value::Null,
        Some(status) => named(evaluator, &status.to_string(), Some((status, call.span))),
        None => plain(evaluator),
    }
}

/// `known` where the error is the latest call's own, or nil.
fn status_of<'a>(error: &Value<'a>, known: Value<'a>) -> Value<'a> {
    error.map_cases(
        |error| if matches!(error, Value::Failure(_) | Value::Null) { known.clone() } else { Value::Unknown },
    )
}

/// Answers for the error that a handler returned. A gRPC server passes on the code of a gRPC call's error.
pub fn answer_with<'a>(evaluator: &mut Evaluator<'a>, handler: &Handler<'a>, result: &Value<'a>) {
    let grpc = evaluator.catalog.error_family(evaluator.catalog.type_named("grpc/connection"));
    let error = result.flattened().pop().unwrap_or_default();
    let status = error.map_cases(|error| match error {
        Value::Failure(family) if *family == grpc && handler.passes.contains("grpc") => Value::cases([
            (Outcomes::ERROR_STATUSES, Value::Status),
            (Outcomes::HANG, Value::number(504.0)),
            (Outcomes::RESET | Outcomes::REFUSED, Value::number(503.0)),
        ]),
        Value::Object(object) if evaluator.is_of(error, "go/error") => {
            evaluator.written(object, Slot::Status).map_or(Value::number(500.0), |(status, _)| status)
        }
        Value::Failure(_) | Value::Object(_) => Value::number(500.0),
        _ => Value::Unknown,
    });
    evaluator.respond(&status, true, handler.span);
}

/// A test of the time, or of a channel. A loop that makes one ends some time, after an unknown number of attempts.
pub fn may_end<'a>(evaluator: &mut Evaluator<'a>, span: Span) -> Value<'a> {
    evaluator.binary(Operator::Less, &Value::Unknown, &Value::Unknown, span)
}
