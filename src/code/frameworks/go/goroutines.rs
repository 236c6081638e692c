//! Waiting on channels, and on groups of goroutines.

use rustc_hash::FxHashMap;

use crate::code::eval::{Action, Arguments, Evaluator, Invocation, Value, shared_action};
use crate::code::ir::walk::{Node, Walk};
use crate::code::ir::{Expr, Kind, Module, Stmt};
use crate::code::models::Slot;
use crate::code::wiring::queries;
use crate::model::Span;

const STARTED: &str = "(started)";

#[derive(Default)]
struct CancellingWaits<'a>(FxHashMap<Span, Option<&'a Expr>>);
better_any::tid!(CancellingWaits<'a>);

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "receive" => receive,
        "await_signal" => await_signal,
        "group_context" => {
            |evaluator, call| evaluator.list(vec![call.subject.value(), call.arguments.at(0)], call.span)
        }
        "cancellable" => cancellable,
        "group_go" => group_go,
        "group_wait" => group_wait,
        _ => return None,
    };
    Some(action)
}

/// Receiving from a timer is a sleep. A channel named `C` is a timer's, though its time may not be known.
fn receive<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if evaluator.is_of(&call.receiver, "go/timer") {
        shared_action("sleep", evaluator, call);
    } else if is_field_c(evaluator, call.span) {
        await_signal(evaluator, call);
    }
    Value::UNKNOWN
}

/// Waiting for any other channel takes an unknown time.
fn await_signal<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if !evaluator.is_of(&call.arguments.at(0), "go/timer") {
        evaluator.set(&call.subject, Slot::Wait, Value::UNKNOWN, Some(call.span));
        shared_action("sleep", evaluator, call);
    }
    Value::UNKNOWN
}

fn group_go<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let error = evaluator.call(&call.arguments.at(0), Arguments::default(), call.span);
    if let Some(group) = call.receiver.object() {
        let earlier = group.get(STARTED).map_or(Vec::new(), |errors| errors.flattened());
        group.put(STARTED, evaluator.list([earlier, vec![error]].concat(), call.span), call.span);
    }
    Value::UNKNOWN
}

/// The group's functions ran side by side. Its error stands or falls with the latest call.
fn group_wait<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some(errors) = call.receiver.object().and_then(|group| group.get(STARTED)) else { return Value::UNKNOWN };
    let can_fail = |error: &Value| error.each_case().any(|(on, _)| !on.meets(crate::model::Outcomes::OK));
    let arguments = Arguments::of(errors.flattened(), call.span);
    let (receiver, subject) = (call.receiver.clone(), call.subject.clone());
    shared_action("parallel", evaluator, &Invocation { receiver, subject, arguments: &arguments, ..*call });
    errors.flattened().into_iter().rfind(can_fail).unwrap_or_default()
}

fn is_field_c(evaluator: &mut Evaluator, receive: Span) -> bool {
    let channel = queries::call_at(evaluator, receive).and_then(|call| call.arguments.first());
    channel.is_some_and(|channel| matches!(&channel.value.kind, Kind::Member(_, name) if &**name == "C"))
}

/// `context.WithCancel` gives a context with a deadline if a timer calls its cancel function. Else it changes nothing.
fn cancellable<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let parent = call.arguments.at(0);
    let module = evaluator.module(call.span.file);
    let known = evaluator.state::<CancellingWaits>().0.entry(call.span);
    let Some(wait) = *known.or_insert_with(|| cancelling_wait(module?, call.span)) else {
        return if matches!(parent, Value::Missing) { Value::UNKNOWN } else { parent };
    };
    let (context, scope) = (evaluator.object_of_type("context/context", call.span), evaluator.scope());
    let timeout = evaluator.for_values_only(scope, |this| this.eval(wait)).as_number();
    evaluator.set(&context, Slot::Signal, parent, Some(call.span));
    evaluator.assign_option(&context, "timeout", &Value::Number(timeout), wait.span);
    context.value()
}

/// How long a goroutine or a timer waits before it calls the cancel function that is made at `made`.
fn cancelling_wait<'a>(module: &'a Module, made: Span) -> Option<&'a Expr> {
    let literals = Walk::of_module(module)
        .exprs()
        .filter_map(|expr| if let Kind::Function(function) = &expr.kind { Some(&**function) } else { None });
    let function = module
        .methods
        .iter()
        .map(|(_, method)| method)
        .chain(literals)
        .filter(|function| function.span.contains(made))
        .last()?;
    let cancel = Walk::of_body(function).exprs().find_map(|expr| match &expr.kind {
        Kind::Declare(parts) | Kind::Assign(parts) if parts[1].span == made => match &parts[0].kind {
            Kind::List(targets) => targets.get(1)?.value.name(),
            _ => None,
        },
        _ => None,
    })?;
    let wait_of = |expr: &'a Expr, timers: &[&str]| {
        let call = queries::as_call(expr)?;
        let Kind::Member(package, name) = &call.callee.kind else { return None };
        if package.name() == Some("time") && timers.contains(&&**name) {
            Some(&call.arguments.first()?.value)
        } else {
            None
        }
    };
    let cancels = |expr| queries::uses_variable(Walk::of_expr(expr), cancel);
    Walk::of_body(function).find_map(|node| match node {
        Node::Stmt(Stmt::Spawn(task)) if cancels(task) => {
            Walk::of_expr(task).exprs().find_map(|expr| wait_of(expr, &["After", "NewTimer", "Sleep"]))
        }
        Node::Expr(expr) => wait_of(expr, &["AfterFunc"]).filter(|_| cancels(expr)),
        Node::Stmt(_) => None,
    })
}
