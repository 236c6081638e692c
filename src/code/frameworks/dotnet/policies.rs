//! Polly's policies and strategies.

use rustc_hash::FxHashMap;

use super::names::name_of;
use super::{hosting, runtime, services};
use crate::code::eval::{Action, Arguments, Evaluator, Handle, Invocation, Shape, Thrown, Value, shared_action};
use crate::code::ir::walk::Walk;
use crate::code::ir::{Expr, Function, Kind, Stmt, Variable};
use crate::code::models::Slot;
use crate::code::wiring::callbacks::{call_back, callbacks, shared};
use crate::code::wiring::queries;
use crate::model::{ErrorType, Method, Outcomes, Span};

pub const PIPELINE: &str = "polly/pipeline";

/// The policies and pipelines that are registered by name.
#[derive(Default)]
struct Registry<'a>(FxHashMap<String, Value<'a>>);
better_any::tid!(Registry<'a>);

pub fn registered<'a>(evaluator: &mut Evaluator<'a>, name: &str) -> Value<'a> {
    evaluator.state::<Registry>().0.get(name).cloned().unwrap_or_default()
}

fn register<'a>(evaluator: &mut Evaluator<'a>, name: &str, policy: Value<'a>) {
    evaluator.state::<Registry>().0.insert(name.into(), policy);
    evaluator.note_effect();
}

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "handle_error" => handle_error,
        "retry_policy" => retry_policy,
        "fallback_policy" => |evaluator, call| {
            fall_back(evaluator, &call.subject, &call.arguments.at(0), call.span);
            call.subject.value()
        },
        "wrap_policies" => wrap_policies,
        "add_strategy" => add_strategy,
        "execute" => execute,
        "timeout_policy" => |evaluator, call| {
            let is_pessimistic = call.arguments.values().any(|value| name_of(value) == "Pessimistic");
            evaluator.set(&call.subject, Slot::Abandons, Value::Bool(is_pessimistic), None);
            call.subject.value()
        },
        "disable_for" => |evaluator, call| {
            let spared: Vec<String> =
                call.arguments.values().map(|method| name_of(method).to_ascii_uppercase()).collect();
            let rest: Vec<&str> = Method::ALL
                .into_iter()
                .map(|method| method.name())
                .filter(|name| !spared.iter().any(|one| one == name))
                .collect();
            call.receiver
                .object()
                .into_iter()
                .for_each(|retry| evaluator.set(retry, Slot::Methods, Value::text(rest.join(" ")), Some(call.span)));
            Value::Missing
        },
        "register_pipeline" => register_pipeline,
        "fill_registry" => |evaluator, call| {
            let (registry, host) = (call.subject.value(), shared(evaluator, hosting::HOST));
            for fill in callbacks(evaluator, call.arguments) {
                call_back(evaluator, &fill, |at, count| if at + 1 == count { registry.clone() } else { host.clone() });
            }
            // The overload with a callback goes on with the services.
            if call.arguments.values().any(|given| evaluator.is_callable(given)) { host } else { registry }
        },
        "registered_policy" => |evaluator, call| {
            let name = call.arguments.at(0).to_str().text;
            if call.arguments.positional.len() == 2 && call.name != "GetOrAdd" {
                register(evaluator, &name, call.arguments.at(1));
            }
            registered(evaluator, &name)
        },
        _ => return None,
    };
    Some(action)
}

/// `Handle<T>(test)` takes an error only if both hold.
fn handle_error<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let both = evaluator.make(Shape::Record, call.span);
    for (name, condition) in [("type", call.arguments.types.first()), ("test", call.arguments.values().next())] {
        condition.into_iter().for_each(|condition| drop(both.put(name, condition.clone(), call.span)));
    }
    let conditions = evaluator.list(vec![both.value()], call.span);
    evaluator.set(&call.subject, Slot::On, conditions, Some(call.span));
    call.subject.value()
}

/// Polly 7 takes a count, a count and a function for the wait, or a list of waits; callbacks follow.
fn retry_policy<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let given = |names: &[&str], position: usize| {
        names.iter().find_map(|name| call.arguments.name(name)).or(call.arguments.positional.get(position)).cloned()
    };
    let (policy, waits) = (&call.subject, call.name.starts_with("Wait"));
    evaluator.note_policy(policy);
    let wait = match given(&["retryCount", "sleepDurations"], 0) {
        _ if call.name.contains("Forever") => given(&["sleepDurationProvider"], 0),
        Some((backoff, _)) if backoff.object().is_some_and(Handle::is_library) => {
            backoff.object().into_iter().for_each(|backoff| evaluator.absorb(policy, backoff));
            None
        }
        Some((list, span)) if let Some(items) = list.object().and_then(Handle::items) => {
            let count = if list.object().is_some_and(|list| list.is_open()) {
                Value::UNKNOWN
            } else {
                Value::number(items.len() as f64)
            };
            evaluator.set(policy, Slot::Retries, count, Some(span));
            Some((list, span))
        }
        Some((count, span)) if !evaluator.is_callable(&count) => {
            evaluator.set(policy, Slot::Retries, if count.is_nothing() { Value::UNKNOWN } else { count }, Some(span));
            given(&["sleepDurationProvider"], 1).or(Some((Value::UNKNOWN, span)))
        }
        _ => None,
    };
    if let Some((wait, span)) = wait.filter(|_| waits) {
        evaluator.set(policy, Slot::Wait, wait, Some(span));
    }
    policy.value()
}

fn fall_back<'a>(evaluator: &mut Evaluator<'a>, policy: &Handle<'a>, given: &Value<'a>, span: Span) {
    let action = if evaluator.is_callable(given) { given.clone() } else { Value::Named("Policy.FallbackValue".into()) };
    evaluator.set(policy, Slot::Fallback, action, Some(span));
    let conditions = evaluator.all_held(policy, Slot::On).into_iter().flat_map(|held| held.value.flattened());
    let types: Vec<_> = conditions.filter_map(|both| both.object()?.get("type")).collect();
    if let [only] = &types[..] {
        evaluator.set(policy, Slot::FallbackOn, Value::text(name_of(only)), Some(span));
    }
}

/// The strategies of a pipeline, outermost first, or a single policy.
pub fn strategies<'a>(evaluator: &mut Evaluator<'a>, policy: &Value<'a>, span: Span) -> Vec<Handle<'a>> {
    match policy.object().filter(|object| object.is_library()) {
        Some(pipeline) if evaluator.kind_of(pipeline).id == PIPELINE && !pipeline.is_foreign() => {
            evaluator.all_held(pipeline, Slot::Within).iter().filter_map(|held| held.value.object().cloned()).collect()
        }
        Some(single) if !single.is_foreign() => vec![single.clone()],
        // A policy that can't be read may well be a timeout.
        _ => {
            let unknown = evaluator.object_of_type("polly/timeout", span);
            evaluator.set(&unknown, Slot::Timeout, Value::UNKNOWN, Some(span));
            vec![unknown]
        }
    }
}

fn append<'a>(evaluator: &mut Evaluator<'a>, pipeline: &Handle<'a>, policy: &Value<'a>, span: Span) {
    for strategy in strategies(evaluator, policy, span) {
        evaluator.set(pipeline, Slot::Within, strategy.value(), Some(span));
    }
}

fn wrap_policies<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let pipeline = evaluator.object_of_type(PIPELINE, call.span);
    let outer = Some(call.receiver.clone()).filter(|outer| outer.object().is_some());
    for policy in outer.into_iter().chain(call.arguments.values().flat_map(Value::flattened)) {
        append(evaluator, &pipeline, &policy, call.span);
    }
    pipeline.value()
}

/// Adds the options that the call is given, or those of the rule's type that a bare `new()` or a time stands for.
fn add_strategy<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let given = call.arguments.values().next().cloned().unwrap_or_default();
    let made = match given.object() {
        Some(options) if options.is_library() => given.clone(),
        _ if call.name == "AddPipeline" => Value::UNKNOWN,
        record => {
            let mut options = Arguments::default();
            match record {
                Some(record) => {
                    options.named.extend(record.entries().into_iter().map(|(name, value, span)| (name, (value, span))))
                }
                None if call.name == "AddTimeout" => options.named.push(("Timeout".into(), (given.clone(), call.span))),
                None => options.open = Some(call.span),
            }
            let kind = Value::Named(call.get(evaluator, Slot::Name).to_str().text.into());
            evaluator.call(&kind, options, call.span)
        }
    };
    let Some(strategy) = made.object() else { return call.receiver.clone() };
    evaluator.note_policy(strategy);
    if call.name == "AddFallback" {
        fall_back(evaluator, strategy, &Value::UNKNOWN, call.span);
    }
    if let Some(pipeline) = call.receiver.object() {
        append(evaluator, pipeline, &strategy.value(), call.span);
    }
    derive_waits(evaluator, strategy);
    call.receiver.clone()
}

/// A linear wait grows by its first one, and a wait that a generator gives isn't known.
pub fn derive_waits<'a>(evaluator: &mut Evaluator<'a>, retry: &Handle<'a>) {
    if evaluator.setting_value(retry, Slot::Mode).as_str() == Some("Linear") {
        let first = evaluator.setting_value(retry, Slot::Wait);
        evaluator.set(retry, Slot::Increment, first, None);
    }
    if let Some((_, span)) = evaluator.written(retry, Slot::Callback) {
        evaluator.set(retry, Slot::Wait, Value::UNKNOWN, Some(span));
    }
}

fn execute<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let function = call.get(evaluator, Slot::Function);
    let function = evaluator.innermost_function(&function);
    let is_async = function.as_ref().is_some_and(|closure| gives_task(closure.function));
    if call.name == "Execute" && is_async {
        let reason =
            "`Execute` returns the task of an async callback at once, so this policy never sees it fail".into();
        evaluator.report_ineffective(call.span, reason, "build an async policy and await `ExecuteAsync`".into());
        return shared_action("call", evaluator, call);
    }
    let token = runtime::token_in(evaluator, call.arguments);
    let outer = runtime::replace_passed_token(evaluator, token);
    let mark = evaluator.mark();
    let subject = match function.filter(|closure| ignores_token(closure.function)) {
        Some(_) => without_cooperative_timeouts(evaluator, call),
        None => call.subject.clone(),
    };
    let value = shared_action("wrap", evaluator, &Invocation { receiver: call.receiver.clone(), subject, ..*call });
    runtime::replace_passed_token(evaluator, outer);
    if call.name.contains("Capture") || call.name.contains("Outcome") {
        return evaluator.catch_since(mark, None, value, |_, error| error);
    }
    value
}

fn gives_task(function: &Function) -> bool {
    let Some([Stmt::Return(Expr { kind: Kind::Call(call), .. })]) = function.body.as_deref() else {
        return function.is_async;
    };
    function.is_async || matches!(&call.callee.kind, Kind::Member(_, name) if name.ends_with("Async"))
}

/// Whether a lambda has no parameter for the policy's token, or never names it.
fn ignores_token(function: &Function) -> bool {
    let is_used = |parameter: &Variable| {
        parameter.name() != "_" && queries::uses_variable(Walk::of_body(function), parameter.name())
    };
    function.name.is_empty() && !function.parameters.iter().any(is_used)
}

/// Unless it is pessimistic, a timeout only cancels the token.
fn without_cooperative_timeouts<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Handle<'a> {
    let all = strategies(evaluator, &call.receiver, call.span);
    let (idle, working): (Vec<_>, Vec<_>) = all.into_iter().partition(|strategy| {
        evaluator.limit(strategy, Slot::Timeout).get().is_some() && !evaluator.flag(strategy, Slot::Abandons)
    });
    if idle.is_empty() {
        return call.subject.clone();
    }
    let reason = "the callback doesn't use the policy's token, so its timeout stops nothing".into();
    evaluator.report_ineffective(
        call.span,
        reason,
        "take the `CancellationToken` as the callback's parameter and pass it to the call".into(),
    );
    let pipeline = evaluator.object_of_type(PIPELINE, call.span);
    working.iter().for_each(|strategy| append(evaluator, &pipeline, &strategy.value(), call.span));
    let function = call.get(evaluator, Slot::Function);
    evaluator.set(&pipeline, Slot::Function, function, Some(call.span));
    pipeline
}

/// The pipeline that a callback sets up.
pub fn built_by<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (pipeline, host) = (evaluator.object_of_type(PIPELINE, call.span).value(), shared(evaluator, hosting::HOST));
    let Some(configure) = callbacks(evaluator, call.arguments).pop() else { return Value::UNKNOWN };
    call_back(evaluator, &configure, |position, _| if position == 0 { pipeline.clone() } else { host.clone() });
    pipeline
}

fn register_pipeline<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (name, pipeline) = (call.arguments.at(0).to_str().text, built_by(evaluator, call));
    services::register(evaluator, &pipeline, Some(&name), pipeline.clone(), call.span);
    register(evaluator, &name, pipeline.clone());
    if evaluator.is_of(&call.receiver, hosting::HOST) { call.receiver.clone() } else { pipeline }
}

/// A strategy as a client's message handler, where no status has become an exception yet.
pub fn as_handler<'a>(evaluator: &mut Evaluator<'a>, strategy: &Handle<'a>, client: &Handle<'a>) -> Handle<'a> {
    let family = evaluator.catalog.error_family(evaluator.catalog.type_named(super::clients::GUARDED));
    let mut taken = |slot, on: Outcomes, error: Value<'a>| {
        let (seen, conditions) = (Thrown::new(on, error, ErrorType(0)), evaluator.all_held(strategy, slot));
        conditions
            .iter()
            .fold(Outcomes::NONE, |taken, held| taken | (evaluator.condition_holds(&held.value, &seen).yes & on))
    };
    let raised = Outcomes::NO_ANSWER | Outcomes::OPEN;
    let errors = taken(Slot::On, raised, Value::Failure(family));
    let answers = taken(Slot::OnResult, Outcomes::ERROR_STATUSES, Value::Answer(family));
    let (handler, span) = (evaluator.copy_of(strategy, client.span()), strategy.span());
    let words = |outcomes: Outcomes| {
        Value::text(outcomes.iter().map(|outcome| outcome.to_string()).collect::<Vec<_>>().join(" "))
    };
    let is_test = |held: &Value<'a>| evaluator.is_callable(held);
    let is_doubted =
        evaluator.written(strategy, Slot::OnResult).is_some_and(|(test, _)| is_test(&test) || test.is_opaque());
    // A test that can't be worked out is not taken to ask for another try at every client error.
    let answers = if is_doubted && sure_of(evaluator, strategy, family).is_empty() {
        answers - Outcomes::CLIENT_ERRORS
    } else {
        answers
    };
    evaluator.set(&handler, Slot::AlsoOn, words(errors | answers), Some(span));
    evaluator.set(&handler, Slot::Except, words((Outcomes::FAILURES | Outcomes::OPEN) - errors - answers), Some(span));
    handler
}

/// The client errors that a strategy's tests of the answer are sure to take.
fn sure_of<'a>(evaluator: &mut Evaluator<'a>, strategy: &Handle<'a>, family: usize) -> Outcomes {
    let seen = Thrown::new(Outcomes::CLIENT_ERRORS, Value::Answer(family), ErrorType(0));
    let tests = evaluator.all_held(strategy, Slot::OnResult);
    tests.iter().fold(Outcomes::NONE, |sure, held| sure | (seen.on - evaluator.condition_holds(&held.value, &seen).no))
}
