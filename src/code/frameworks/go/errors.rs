//! Errors as values: making, wrapping and testing them, and what a server answers for one.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::eval::{Action, Arguments, Evaluator, Handler, Invocation, Truth, Value};
use crate::code::ir::walk::{Node, Walk};
use crate::code::ir::{Expr, Kind, Operator, Stmt};
use crate::code::models::Slot;
use crate::model::{FileId, Outcome, Outcomes, Span};

/// The field of an error that lists those which it wraps, where they are several.
const WRAPPED: &str = "(wrapped)";

/// The one error that stands for all those of a name.
#[derive(Default)]
struct NamedErrors<'a>(FxHashMap<String, Value<'a>>);
better_any::tid!(NamedErrors<'a>);

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "new_error" => new_error,
        "failed" => |evaluator, call| {
            let error = call.arguments.at(0);
            let is_error = |error| Value::Bool(!is_unknown_error(evaluator, error) && !error.is_nothing());
            let cases = error.each_case().map(|(on, error)| (on, is_error(error)));
            Value::cases(cases).truth().value()
        },
        "not_nil" => |evaluator, call| {
            let plain = plain(evaluator);
            call.arguments.at(0).map_cases(|error| if error.is_opaque() { plain.clone() } else { error.clone() })
        },
        "else_nil" => |evaluator, call| {
            let error = call.arguments.at(0);
            error.map_cases(|error| if is_unknown_error(evaluator, error) { Value::Null } else { error.clone() })
        },
        "error_is" => {
            |evaluator, call| error_is(evaluator, &call.arguments.at(0), &call.arguments.at(1), &mut Vec::new()).value()
        }
        "permanent" => |evaluator, call| {
            let name = call.get(evaluator, Slot::Name);
            let marked = named(evaluator, name.as_str().unwrap_or("Permanent"), None);
            call.arguments.at(0).map_cases(|error| if error.is_nothing() { Value::Null } else { marked.clone() })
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
            Value::UNKNOWN
        },
        _ => return None,
    };
    Some(action)
}

/// Errors that nothing can tell apart are all one value, which keeps a function's results few.
pub fn plain<'a>(evaluator: &mut Evaluator<'a>) -> Value<'a> {
    named(evaluator, "", None)
}

pub fn named<'a>(evaluator: &mut Evaluator<'a>, name: &str, status: Option<(u16, Span)>) -> Value<'a> {
    if let Some(known) = evaluator.state::<NamedErrors>().0.get(name) {
        return known.clone();
    }
    let (kind, nowhere) = (evaluator.catalog.type_named("go/error"), Span::start_of(crate::model::FileId(0)));
    let error = evaluator.library_object(kind, &format!("go.{name}_Error"), None, nowhere);
    if let Some((status, span)) = status {
        evaluator.set(&error, Slot::Status, Value::number(status.into()), Some(span));
    }
    evaluator.state::<NamedErrors>().0.insert(name.into(), error.value());
    error.value()
}

/// An error that wraps others with `%w` is still each of them to `errors.Is`.
fn new_error<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if evaluator.scope().file().is_some() {
        return named(evaluator, &format!("{:?}", call.span), None);
    }
    let (format, plain) = (call.arguments.at(0).to_str().text.replace("%%", ""), plain(evaluator));
    let verbs = format.split('%').skip(1).zip(call.arguments.values().skip(1));
    let wrapped: Vec<Value> = verbs.filter(|(verb, _)| verb.starts_with('w')).map(|(_, error)| error.clone()).collect();
    match &wrapped[..] {
        [] => plain,
        [only] => only.map_cases(|error| if is_certain(error) { error.clone() } else { plain.clone() }),
        _ => {
            let error = evaluator.object_of_type("go/error", call.span);
            error.put(WRAPPED, evaluator.list(wrapped, call.span), call.span);
            error.value()
        }
    }
}

fn is_certain(error: &Value) -> bool {
    matches!(error, Value::Failure(_) | Value::Object(_))
}

/// `errors.Is`. Of the repository's own types, one with `Unwrap` is taken to wrap the errors in its fields.
fn error_is<'a>(evaluator: &mut Evaluator<'a>, error: &Value<'a>, wanted: &Value<'a>, seen: &mut Vec<u32>) -> Truth {
    error.test(|error| match (error, wanted) {
        // That a row or a key is absent is an answer of a store that works.
        (Value::Null, Value::Named(name))
            if evaluator.catalog.conventions.absence_errors.iter().any(|own| name == &**own) =>
        {
            Truth { yes: Outcomes::OK, no: Outcomes::ALL }
        }
        _ if error.is_nothing() => Truth::of(Some(false)),
        (Value::Failure(_), Value::Named(_)) => evaluator.is_instance(error, wanted),
        (Value::Failure(_), Value::Object(_)) => Truth::of(Some(false)),
        (Value::Object(_) | Value::Named(_), _) if error.same(wanted) => Truth::of(Some(true)),
        (Value::Object(object), Value::Object(_) | Value::Named(_)) if !seen.contains(&object.born()) => {
            let by_itself = if evaluator.has_member(object, "Is".into()) {
                evaluator
                    .call_method(error, "Is", Arguments::of([wanted.clone()], object.span()), object.span())
                    .truth()
            } else {
                Truth::of(Some(false))
            };
            let inner = match object.get(WRAPPED) {
                Some(wrapped) => wrapped.flattened(),
                None if evaluator.has_member(object, "Unwrap".into()) => {
                    let fields =
                        object.class().and_then(|class| class.definition()).into_iter().flat_map(|class| &class.fields);
                    let errors = fields.filter(|field| super::serving::declared_name(field) == "error");
                    errors.filter_map(|field| object.get(field.name())).collect()
                }
                None => Vec::new(),
            };
            seen.push(object.born());
            inner.iter().fold(by_itself, |is, inner| is.or(error_is(evaluator, inner, wanted, seen)))
        }
        _ => Truth::UNKNOWN,
    })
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
        |error| if matches!(error, Value::Failure(_) | Value::Null) { known.clone() } else { Value::UNKNOWN },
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
        _ => Value::UNKNOWN,
    });
    evaluator.respond(&status, true, handler.span);
}

/// A test of the time, or of a channel. A loop that makes one ends some time, after an unknown number of attempts.
pub fn may_end<'a>(evaluator: &mut Evaluator<'a>, span: Span) -> Value<'a> {
    evaluator.binary(Operator::Less, &Value::UNKNOWN, &Value::UNKNOWN, span)
}

/// By file, the calls that are written as one that gives an error is.
#[derive(Default)]
struct FallibleCalls(FxHashMap<FileId, FxHashSet<Span>>);
better_any::tid!(FallibleCalls);

/// Whether the result of the call at `span` is returned, tested for nil, or kept in `err`.
pub fn may_give_error(evaluator: &mut Evaluator, span: Span) -> bool {
    let module = evaluator.module(span.file);
    let calls = evaluator.state::<FallibleCalls>().0.entry(span.file).or_insert_with(|| {
        let walk = module.map_or(Walk::default(), Walk::of_module);
        let parts = walk.filter_map(used_as_error).flat_map(|value| Walk::of_expr(value).outside_functions().exprs());
        parts.filter(|expr| matches!(expr.kind, Kind::Call(_))).map(|call| call.span).collect()
    });
    calls.contains(&span)
}

fn used_as_error(node: Node<'_>) -> Option<&Expr> {
    let is_error = |target: &Expr| {
        let last = if let Kind::List(targets) = &target.kind {
            targets.last().map_or(target, |last| &last.value)
        } else {
            target
        };
        let name = last.last_name().split('\'').next().unwrap_or("");
        name == "e" || name.to_ascii_lowercase().contains("err")
    };
    match node {
        Node::Stmt(Stmt::Return(value)) => Some(value),
        Node::Stmt(_) => None,
        Node::Expr(expr) => match &expr.kind {
            Kind::Binary(Operator::Equal | Operator::NotEqual, parts) if matches!(parts[1].kind, Kind::Null) => {
                Some(&parts[0])
            }
            Kind::Assign(parts) | Kind::Declare(parts) if is_error(&parts[0]) => Some(&parts[1]),
            _ => None,
        },
    }
}

/// A builder's method that has no model is taken to give the builder, but one whose result is tested gave an error.
fn is_unknown_error<'a>(evaluator: &Evaluator<'a>, error: &Value<'a>) -> bool {
    let is_builder = |object| evaluator.catalog.lineage(evaluator.kind_of(object)).any(|kind| kind.fluent);
    error.is_opaque() || error.object().is_some_and(|object| object.is_library() && is_builder(object))
}
