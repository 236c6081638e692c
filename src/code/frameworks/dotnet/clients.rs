//! `IHttpClientFactory`: named, typed, Refit and gRPC clients, with the handlers that are stacked on them.

use rustc_hash::FxHashMap;

use super::names::name_of;
use super::{configuration, hosting, names, policies, requests, services};
use crate::code::eval::{Action, Evaluator, Handle, Invocation, Value, names_key};
use crate::code::ir::Argument;
use crate::code::ir::walk::Walk;
use crate::code::models::{Slot, Version};
use crate::code::wiring::callbacks::{call_back, callbacks, shared};
use crate::code::wiring::{container, grpc, queries};
use crate::model::{HOLE, Span};

/// A registration. Its `within` lists callbacks, policies and standard handlers in the order that they were added.
pub const BUILDER: &str = "http-client-factory/builder";
/// A client whose time runs out in a handler, which raises Polly's error rather than a cancellation.
pub const GUARDED: &str = "http-resilience/client";
const STANDARD: &str = "http-resilience/standard";
/// The parts of a standard handler, outermost first, with their types.
const PARTS: [(&str, &str); 5] = [
    ("TotalRequestTimeout", "http-resilience/total"),
    ("Retry", "http-resilience/standard_retry"),
    ("Hedging", "http-resilience/hedging"),
    ("CircuitBreaker", "http-resilience/breaker"),
    ("AttemptTimeout", "http-resilience/attempt"),
];
/// The options of those parts that a configuration section can set, with their types.
const BOUND_OPTIONS: [(&str, &str); 10] = [
    ("Timeout", "TimeSpan"),
    ("Delay", "TimeSpan"),
    ("MaxDelay", "TimeSpan"),
    ("BreakDuration", "TimeSpan"),
    ("MaxRetryAttempts", "int"),
    ("MaxHedgedAttempts", "int"),
    ("MinimumThroughput", "int"),
    ("FailureRatio", "double"),
    ("UseJitter", "bool"),
    ("BackoffType", "string"),
];

/// The registrations of clients.
#[derive(Default)]
struct Builders<'a> {
    /// Under `None` are the defaults of every client.
    by_name: FxHashMap<Option<String>, Handle<'a>>,
    /// By the name of the class that is given the client.
    by_class: FxHashMap<String, Handle<'a>>,
}
better_any::tid!(Builders<'a>);

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "add_client" => add_client,
        "client_defaults" => |evaluator, call| {
            let defaults = builder_named(evaluator, None, call.span).value();
            call_back(evaluator, &call.arguments.at(0), |_, _| defaults.clone());
            call.receiver.clone()
        },
        "create_client" => |evaluator, call| {
            let name = call.arguments.values().next().map_or(String::new(), |name| name.to_str().text);
            let builder = match evaluator.state::<Builders>().by_name.get(&Some(name.clone())).cloned() {
                Some(registered) => registered,
                None if may_be_registered_unseen(evaluator, &name) => {
                    return evaluator.instance_of(&Value::Named("HttpClient".into()), call.span);
                }
                // With no registration, each caller sets up a client of its own.
                None => evaluator.object_of_type(BUILDER, call.span),
            };
            client_of(evaluator, &builder).value()
        },
        "add_policy_handler" => add_policy_handler,
        "add_resilience_handler" => |evaluator, call| {
            let pipeline = policies::built_by(evaluator, call);
            pipeline.object().into_iter().for_each(|pipeline| drop(pipeline.put("removable", Value::Null, call.span)));
            add_step(evaluator, call, pipeline)
        },
        "add_standard_handler" => add_standard_handler,
        "configure_standard_handler" => |evaluator, call| {
            call.receiver.object().into_iter().for_each(|options| configure_standard(evaluator, options, call));
            call.receiver.clone()
        },
        "add_message_handler" => add_message_handler,
        _ => return None,
    };
    Some(action)
}

fn builder_named<'a>(evaluator: &mut Evaluator<'a>, name: Option<String>, span: Span) -> Handle<'a> {
    if let Some(known) = evaluator.state::<Builders>().by_name.get(&name) {
        return known.clone();
    }
    let builder = evaluator.object_of_type(BUILDER, span);
    evaluator.state::<Builders>().by_name.insert(name, builder.clone());
    builder
}

/// Whether the program may register a client of this name in code that start-up wasn't seen to run.
fn may_be_registered_unseen(evaluator: &Evaluator, name: &str) -> bool {
    let may_name_it = |first: &Argument| queries::as_text(&first.value).map_or(!name.is_empty(), |text| text == name);
    let registrations = queries::calls_of(evaluator, &evaluator.program.relevant, "AddHttpClient");
    let mut untyped = registrations.iter().filter(|(call, _)| call.types.is_empty());
    name.contains(HOLE) || untyped.any(|(call, _)| call.arguments.first().is_some_and(may_name_it))
}

fn add_client<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (types, first) = (&call.arguments.types, call.arguments.at(0));
    let name = first.as_str().map(String::from).or(types.first().map(name_of)).filter(|name| !name.is_empty());
    let builder = match (name, call.receiver.object().filter(|_| evaluator.is_of(&call.receiver, BUILDER))) {
        (_, Some(builder)) => builder.clone(),
        (Some(name), None) => builder_named(evaluator, Some(name), call.span),
        (None, None) if call.arguments.positional.is_empty() && types.is_empty() => return call.receiver.clone(),
        (None, None) => evaluator.object_of_type(BUILDER, call.span),
    };
    if let (Some(kind), Some(class)) = (types.first(), types.last()) {
        let is_generated = matches!(call.name, "AddRefitClient" | "AddGrpcClient");
        services::note_short_lived(evaluator, class);
        builder.put(call.name.to_string(), kind.clone(), call.span);
        evaluator.state::<Builders>().by_class.insert(name_of(class), builder.clone());
        services::register(
            evaluator,
            kind,
            None,
            if is_generated { builder.value() } else { class.clone() },
            call.span,
        );
    }
    for configure in callbacks(evaluator, call.arguments).into_iter().filter(|_| call.name != "AddRefitClient") {
        evaluator.set(&builder, Slot::Within, configure, Some(call.span));
    }
    builder.value()
}

fn add_step<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>, step: Value<'a>) -> Value<'a> {
    let Some(builder) = call.receiver.object() else { return call.receiver.clone() };
    let (attempts, added) = (most_attempts(evaluator, &step, call.span), evaluator.all_held(builder, Slot::Within));
    // Both sides of an unknown condition have run, but only one adds its retries, and the worse counts.
    let rival = added.into_iter().find(|known| {
        attempts > 1.0
            && most_attempts(evaluator, &known.value, call.span) > 1.0
            && known.span.is_some_and(|span| queries::are_alternatives(evaluator, span, call.span))
    });
    match rival {
        Some(rival) if most_attempts(evaluator, &rival.value, call.span) >= attempts => {}
        Some(rival) => evaluator.replace(builder, Slot::Within, &rival.value, step),
        None if step.is_nothing() => evaluator.set(builder, Slot::Within, Value::UNKNOWN, Some(call.span)),
        None => evaluator.set(builder, Slot::Within, step, Some(call.span)),
    }
    call.receiver.clone()
}

fn most_attempts<'a>(evaluator: &mut Evaluator<'a>, handler: &Value<'a>, span: Span) -> f64 {
    let strategies = strategies_of(evaluator, handler, span);
    strategies.iter().map(|own| evaluator.setting_value(own, Slot::Attempts).as_number().high).fold(1.0, f64::max)
}

fn strategies_of<'a>(evaluator: &mut Evaluator<'a>, handler: &Value<'a>, span: Span) -> Vec<Handle<'a>> {
    match handler.object().filter(|_| evaluator.is_of(handler, STANDARD)) {
        Some(options) => PARTS
            .iter()
            .filter_map(|(name, _)| options.get(*name)?.object().filter(|part| part.is_library()).cloned())
            .collect(),
        None => policies::strategies(evaluator, handler, span),
    }
}

fn add_policy_handler<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let given = call.arguments.values().next().cloned().unwrap_or_default();
    let policy = match given.as_str() {
        Some(name) => policies::registered(evaluator, name),
        None if call.name == "AddTransientHttpErrorPolicy" => {
            let transient = Value::Named("HttpPolicyExtensions.HandleTransientHttpError".into());
            let condition = evaluator.call(&transient, Default::default(), call.span);
            call_back(evaluator, &given, |_, _| condition.clone())
        }
        None if evaluator.is_callable(&given) => selected_policy(evaluator, &given, call.span),
        None => given,
    };
    // Which of several policies a request gets is decided by code that may well spare its writes.
    let is_one = !matches!(policy, Value::Cases(_));
    let policy = policy.likeliest().clone();
    if let Some(chosen) = policy.object().filter(|_| !is_one) {
        evaluator.set(chosen, Slot::Methods, Value::text("idempotent"), None);
    }
    add_step(evaluator, call, policy)
}

/// A selector runs for each request, so a policy that it builds keeps no state between them.
fn selected_policy<'a>(evaluator: &mut Evaluator<'a>, selector: &Value<'a>, span: Span) -> Value<'a> {
    let (host, before) = (shared(evaluator, hosting::HOST), evaluator.object_of_type("settings", span).born());
    let policy = call_back(
        evaluator,
        selector,
        |position, count| if position == 0 && count > 1 { host.clone() } else { Value::UNKNOWN },
    );
    let written = evaluator.innermost_function(selector).map(|closure| closure.function);
    // With a third parameter, the key, the framework keeps the policy.
    if let Some(function) = written.filter(|function| function.parameters.len() < 3) {
        let strategies = policies::strategies(evaluator, &policy, span);
        let own =
            strategies.iter().filter(|strategy| strategy.born() > before && function.span.contains(strategy.span()));
        own.for_each(|strategy| strategy.write().lasting = false);
    }
    policy
}

fn add_standard_handler<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let options = evaluator.object_of_type(STANDARD, call.span);
    let left_out = if call.name.contains("Hedging") { "Retry" } else { "Hedging" };
    for (name, id) in PARTS.into_iter().filter(|(name, _)| *name != left_out) {
        let part = evaluator.object_of_type(id, call.span);
        evaluator.note_policy(&part);
        options.put(name, part.value(), call.span);
    }
    options.put("removable", Value::Null, call.span);
    configure_standard(evaluator, &options, call);
    add_step(evaluator, call, options.value());
    options.value()
}

fn configure_standard<'a>(evaluator: &mut Evaluator<'a>, options: &Handle<'a>, call: &Invocation<'_, 'a>) {
    let (given, host) = (call.arguments.at(0), shared(evaluator, hosting::HOST));
    if !evaluator.is_of(&given, configuration::SECTION) {
        return drop(call_back(
            evaluator,
            &given,
            |position, _| if position == 0 { options.value() } else { host.clone() },
        ));
    }
    let section = configuration::path_of(evaluator, &given);
    for (name, part) in PARTS.iter().filter_map(|(name, _)| Some((name, options.get(*name)?.object()?.clone()))) {
        for (option, kind) in BOUND_OPTIONS {
            let text = configuration::value_of(evaluator, &format!("{section}:{name}:{option}"));
            if !text.is_nothing() {
                evaluator.assign_option(
                    &part,
                    option,
                    &configuration::converted(&text, kind),
                    text.to_str().from.unwrap_or(call.span),
                );
            }
        }
    }
}

/// A handler of the repository's own is followed if it may retry. Else the names that its code uses say what it does.
fn add_message_handler<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let class = call.arguments.types.first().and_then(Value::object);
    let methods = class.map_or(Vec::new(), |class| names::methods_of(evaluator, class));
    let code = || methods.iter().map(|(method, _)| Walk::of_body(method));
    let used: Vec<String> =
        code().flat_map(Walk::exprs).flat_map(queries::names_in).map(str::to_ascii_lowercase).collect();
    let uses = |part: &str| used.iter().any(|name| name.contains(part));
    let mut headers = code().flat_map(Walk::exprs).filter_map(queries::as_text).filter(|text| !text.contains(' '));
    if let Some(builder) = call.receiver.object()
        && (used.iter().any(|name| names_key(name)) || headers.any(names_key))
    {
        evaluator.set(builder, Slot::IdempotencyKey, Value::UNKNOWN, Some(call.span));
    }
    let repeats = uses("retry") || code().flat_map(Walk::loops).any(|looping| looping.each.is_none());
    if let (Some(builder), Some(class)) = (call.receiver.object().filter(|_| repeats), class) {
        builder.put(requests::OWN_HANDLER, class.value(), call.span);
    }
    if uses("cancelafter") || uses("timeout") {
        add_step(evaluator, call, Value::UNKNOWN)
    } else {
        call.receiver.clone()
    }
}

/// The client that the class under construction was registered with.
pub fn typed_client<'a>(evaluator: &mut Evaluator<'a>) -> Option<Value<'a>> {
    let class = name_of(&evaluator.this());
    let builder = evaluator.state::<Builders>().by_class.get(&class)?.clone();
    Some(client_of(evaluator, &builder).value())
}

/// The Refit client or gRPC stub that a registration stands for.
pub fn registered_client<'a>(evaluator: &mut Evaluator<'a>, builder: &Value<'a>) -> Value<'a> {
    let Some(builder) = builder.object() else { return Value::UNKNOWN };
    let client = client_of(evaluator, builder);
    if let Some(stub) = builder.get("AddGrpcClient") {
        grpc::name_stub(evaluator, &client, grpc::service_of(&name_of(&stub)));
    }
    if let Some(api) = builder.get("AddRefitClient") {
        client.put(requests::REFIT_API, api, builder.span());
    }
    client.value()
}

/// A new client, set up by the defaults and then by its own registration.
fn client_of<'a>(evaluator: &mut Evaluator<'a>, builder: &Handle<'a>) -> Handle<'a> {
    let span = builder.span();
    let is_grpc = builder.get("AddGrpcClient").is_some();
    let client = evaluator.object_of_type(if is_grpc { "grpc/stub" } else { "http/client" }, span);
    let (defaults, host) = (builder_named(evaluator, None, span), shared(evaluator, hosting::HOST));
    let mut handlers: Vec<Value> = Vec::new();
    for source in [&defaults, builder] {
        if let Some(class) = source.get(requests::OWN_HANDLER) {
            client.put(requests::OWN_HANDLER, class, span);
        }
        for slot in [Slot::IdempotencyKey, Slot::Inbound] {
            evaluator
                .written(source, slot)
                .into_iter()
                .for_each(|(value, span)| evaluator.set(&client, slot, value, Some(span)));
        }
        for step in evaluator.all_held(source, Slot::Within).into_iter().map(|held| held.value) {
            if evaluator.is_callable(&step) && !evaluator.is_wrapper(&step) {
                let pick = |position, count| if position + 1 == count { client.value() } else { host.clone() };
                container::unless_under_way(evaluator, builder, |this| {
                    this.for_values_only(builder.clone(), |this| call_back(this, &step, pick))
                });
            } else if step.as_str().is_some() {
                handlers.retain(|handler| handler.object().is_none_or(|handler| handler.get("removable").is_none()));
            } else {
                lift_timeout(evaluator, &client, &step);
                handlers.push(step);
            }
        }
    }
    handlers.iter().for_each(|handler| stack(evaluator, &client, handler, is_grpc));
    client
}

/// From 8.10 on, a standard handler turns the client's own timeout off.
fn lift_timeout<'a>(evaluator: &mut Evaluator<'a>, client: &Handle<'a>, step: &Value<'a>) {
    let is_old = evaluator
        .version("Microsoft.Extensions.Http.Resilience")
        .is_some_and(|version| version < Version::new(8, 10, 0));
    if let Some(handler) = step.object().filter(|_| evaluator.is_of(step, STANDARD) && !is_old) {
        let span = evaluator.written(client, Slot::Timeout).map(|_| handler.span());
        evaluator.set(client, Slot::Timeout, Value::Bool(false), span);
    }
}

fn stack<'a>(evaluator: &mut Evaluator<'a>, client: &Handle<'a>, handler: &Value<'a>, is_grpc: bool) {
    let span = client.span();
    for strategy in strategies_of(evaluator, handler, span) {
        policies::derive_waits(evaluator, &strategy);
        let layer = policies::as_handler(evaluator, &strategy, client);
        if is_grpc {
            // gRPC's failures come back as HTTP 200, which no handler retries.
            evaluator.set(&layer, Slot::Except, Value::text("status"), Some(strategy.span()));
        } else if evaluator.is_of(&strategy.value(), "polly/timeout") {
            let guarded = evaluator.catalog.type_named(GUARDED);
            client.write().library.iter_mut().for_each(|library| library.kind = guarded);
        }
        evaluator.set(client, Slot::Within, layer.value(), Some(span));
    }
}
