//! Sends through `net/http` and what is built on it, where the transport decides much of what happens.

use super::values::forget_all;
use crate::code::eval::{Action, Arguments, Evaluator, Handle, Invocation, Number, Value, shared_action};
use crate::code::models::Slot;
use crate::model::{Backoff, FileId, Method, Outcomes, Span};

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "round_trip" => round_trip,
        "standard_client" => |evaluator, call| {
            let client = evaluator.object_of_type("net-http/client", call.span);
            evaluator.set(&client, Slot::Value, call.receiver.clone(), Some(call.span));
            client.value()
        },
        "request_header" => request_header,
        "reverse_proxy" => |evaluator, call| {
            let target = super::text::url_text(evaluator, &call.arguments.at(0));
            evaluator.set(&call.subject, Slot::BaseUrl, target, Some(call.span));
            call.subject.value()
        },
        "forward" => forward,
        "command" => command,
        "send_into" => |evaluator, call| {
            forget_all(evaluator, call.arguments, call.span);
            shared_action("send", evaluator, call)
        },
        "ping" => |evaluator, call| shared_action("connect", evaluator, call).flattened().pop().unwrap_or_default(),
        "open_connected" => |evaluator, call| match evaluator.written(&call.subject, Slot::BaseUrl) {
            Some(_) => shared_action("connect", evaluator, call),
            None => Value::UNKNOWN,
        },
        "scan" => |evaluator, call| {
            forget_all(evaluator, call.arguments, call.span);
            let error = call.get(evaluator, Slot::Value);
            if call.arguments.positional.is_empty() && call.name != "Err" {
                evaluator.list(vec![Value::UNKNOWN, error], call.span)
            } else {
                error
            }
        },
        "open_database" => |evaluator, call| {
            let is_embedded = call.arguments.at(0).as_str().is_some_and(|driver| driver.contains("sqlite"));
            if is_embedded {
                evaluator.set(&call.subject, Slot::BaseUrl, Value::UNKNOWN, Some(call.span));
            }
            if is_embedded { Value::UNKNOWN } else { call.subject.value() }
        },
        _ => return None,
    };
    Some(action)
}

/// The client's `value` is its transport: a library's, the repository's own, or one that isn't known.
fn round_trip<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (client, span) = (&call.subject, call.span);
    if evaluator.held(client, Slot::Url).is_none() {
        // Nothing is known of the request, and so nothing of its context or headers.
        for slot in [Slot::Url, Slot::Signal, Slot::Headers] {
            evaluator.set(client, slot, Value::UNKNOWN, Some(span));
        }
    }
    if let Some(original) = call.receiver.object() {
        copy_retry_fields(evaluator, original, client);
    }
    let transport = call.get(evaluator, Slot::Value).likeliest().clone();
    match transport.object() {
        Some(inner) if inner.is_library() => add_transport(evaluator, client, inner),
        _ if transport.is_nothing() => {}
        Some(_) if evaluator.held(client, Slot::Attempts).is_some() => doubt_timeout(evaluator, client, span),
        Some(_) => {
            let method = evaluator.member(&transport, "RoundTrip", span);
            return through_own_transport(evaluator, call, &method);
        }
        None if evaluator.is_callable(&transport) => return through_own_transport(evaluator, call, &transport),
        None => doubt_timeout(evaluator, client, span),
    }
    shared_action("send", evaluator, call)
}

fn doubt_timeout<'a>(evaluator: &mut Evaluator<'a>, client: &Handle<'a>, span: Span) {
    if evaluator.written(client, Slot::Timeout).is_none() {
        evaluator.set(client, Slot::Timeout, Value::UNKNOWN, Some(span));
    }
}

fn add_transport<'a>(evaluator: &mut Evaluator<'a>, client: &Handle<'a>, transport: &Handle<'a>) {
    let span = transport.span();
    let layer = evaluator.copy_of(transport, span);
    if evaluator.is_of(&transport.value(), "retryablehttp/client") {
        copy_retry_fields(evaluator, transport, &layer);
        evaluator.set(client, Slot::TimeoutSpansRetries, Value::Bool(true), None);
        if let Some(inner) = evaluator.setting_value(&layer, Slot::Value).object().filter(|inner| inner.is_library()) {
            evaluator.set(client, Slot::Within, layer.value(), Some(span));
            return evaluator.set(client, Slot::Within, inner.value(), Some(span));
        }
    } else if evaluator.held(transport, Slot::Timeout).is_none() {
        return;
    } else if let Some(own) = evaluator.held(client, Slot::Timeout).filter(|own| own.number().high != 0.0) {
        // Both limits are on the same wait, so only the shorter counts.
        let limit = evaluator.written(transport, Slot::Timeout);
        if let Some((limit, at)) =
            limit.filter(|(limit, _)| (1e-9..own.number().high).contains(&limit.as_number().in_units(1e-9).high))
        {
            evaluator.assign_option(client, "Timeout", &limit, at);
        }
        return;
    }
    evaluator.set(client, Slot::Within, layer.value(), Some(span));
}

/// Gives `copy` what a go-retryablehttp client keeps in fields that may have changed since they were assigned.
fn copy_retry_fields<'a>(evaluator: &mut Evaluator<'a>, client: &Handle<'a>, copy: &Handle<'a>) {
    if let Some(inner) = client.get("HTTPClient").as_ref().and_then(Value::object) {
        if let Some((timeout, span)) = evaluator.written(inner, Slot::Timeout) {
            evaluator.assign_option(copy, "HTTPClient.Timeout", &timeout, span);
        }
        if let Some((transport, span)) = evaluator.written(inner, Slot::Value) {
            evaluator.set(copy, Slot::Value, transport, Some(span));
        }
    }
    if let Some((Value::Bool(true), span)) = evaluator.written(client, Slot::Jitter) {
        return wait_linearly(evaluator, copy, span);
    }
    let Some((backoff, span)) = client.entry("Backoff").filter(|(backoff, _)| evaluator.is_callable(backoff)) else {
        return;
    };
    let bounds = [Slot::Wait, Slot::MaxWait].map(|slot| {
        evaluator.held(client, slot).map_or(Value::UNKNOWN, |held| Value::Number(held.number().in_units(1e9)))
    });
    let given = |attempt: u32| [&bounds[..], &[Value::number(attempt.into()), Value::UNKNOWN]].concat();
    let attempts = (0..Backoff::LISTED).map(|attempt| Arguments::of(given(attempt), span));
    let waits = evaluator.answers_of(&backoff, attempts, crate::model::Outcomes::OK, span);
    let waits = evaluator.list(waits.to_vec(), span);
    evaluator.assign_option(copy, "RetryWaitMin", &waits, span);
    evaluator.set(copy, Slot::MaxWait, Value::number(f64::INFINITY), Some(span));
    evaluator.set(copy, Slot::Jitter, Value::Bool(false), Some(span));
}

/// `LinearJitterBackoff` waits the attempt's number times a random time between the bounds, and has no cap.
fn wait_linearly<'a>(evaluator: &mut Evaluator<'a>, client: &Handle<'a>, span: Span) {
    let [low, high] = [Slot::Wait, Slot::MaxWait]
        .map(|slot| evaluator.held(client, slot).and_then(|held| held.number().exact()).unwrap_or(f64::NAN));
    let wait = |attempt: f64| Number { high: high.max(low) * attempt, random: true, ..Number::exactly(low * attempt) };
    let waits = (1..=Backoff::LISTED).map(|attempt| Value::Number(wait(attempt.into()))).collect();
    let waits = evaluator.list(waits, span);
    evaluator.set(client, Slot::Wait, waits, Some(span));
    evaluator.set(client, Slot::MaxWait, Value::number(f64::INFINITY), Some(span));
    evaluator.set(client, Slot::Jitter, Value::Bool(false), Some(span));
}

/// The client's timeout reaches the transport as a deadline on the request.
fn through_own_transport<'a>(
    evaluator: &mut Evaluator<'a>,
    call: &Invocation<'_, 'a>,
    method: &Value<'a>,
) -> Value<'a> {
    let (client, span) = (&call.subject, call.span);
    if !evaluator.is_callable(method) {
        doubt_timeout(evaluator, client, span);
        return shared_action("send", evaluator, call);
    }
    let request = evaluator.object_of_type("net-http/request", span);
    for slot in [Slot::Url, Slot::Method, Slot::Headers, Slot::IdempotencyKey, Slot::Signal] {
        if let Some((value, at)) = evaluator.written(client, slot) {
            evaluator.set(&request, slot, value, Some(at));
        }
    }
    if let Ok(method) = call.name.trim_end_matches("Form").parse::<Method>() {
        evaluator.set(&request, Slot::Method, Value::text(method.name()), Some(span));
    }
    if let Some((timeout, at)) = evaluator.written(client, Slot::Timeout) {
        // With no place of its own, it isn't taken for a context that the handler made afresh.
        let kind = evaluator.catalog.type_named("net-http/client_timeout");
        let deadline = evaluator.library_object(kind, "Timeout", Some(at), Span::start_of(FileId(0)));
        evaluator.assign_option(&deadline, "Timeout", &timeout, at);
        let outer = evaluator.setting_value(client, Slot::Signal);
        evaluator.set(&deadline, Slot::Signal, outer, Some(at));
        evaluator.set(&request, Slot::Signal, deadline.value(), Some(at));
    }
    let sends = evaluator.sends();
    let result = evaluator.call(method, Arguments::of([request.value()], span), span);
    if evaluator.sends() > sends {
        return result;
    }
    doubt_timeout(evaluator, client, span);
    shared_action("send", evaluator, call)
}

/// A header whose name isn't known may be an idempotency key.
fn request_header<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if let Some(request) = call.receiver.object().filter(|_| call.arguments.at(0).as_str().is_none()) {
        evaluator.set(request, Slot::Headers, Value::UNKNOWN, Some(call.span));
    }
    shared_action("header", evaluator, call)
}

/// A reverse proxy sends the request on, and answers as its target does.
fn forward<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let context = super::middleware::context_of(evaluator, &call.arguments.at(1));
    evaluator.set(&call.subject, Slot::Signal, context, Some(call.span));
    evaluator.set(&call.subject, Slot::Url, Value::UNKNOWN, Some(call.span));
    round_trip(evaluator, call);
    let status = Value::cases([(Outcomes::ERROR_STATUSES, Value::Status), (Outcomes::NO_ANSWER, Value::number(502.0))]);
    evaluator.respond(&status, true, call.span);
    Value::UNKNOWN
}

/// Sends, and returns an object that holds the error, as a Redis command or a row does.
fn command<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    // In the mode `false` a context's deadline ends the retries, but not the wait for an answer.
    if let Some((context, _)) = evaluator.written(&call.subject, Slot::Signal)
        && matches!(call.get(evaluator, Slot::Mode), Value::Bool(false))
        && let Some((Some(seconds), span)) = super::policies::deadline_of(evaluator, &context)
    {
        evaluator.replace(&call.subject, Slot::Signal, &context, Value::Null);
        evaluator.set(&call.subject, Slot::GiveUpAfter, Value::number(seconds), Some(span));
    }
    let error = shared_action("send", evaluator, call).flattened().pop().unwrap_or_default();
    forget_all(evaluator, call.arguments, call.span);
    let command = evaluator.object_of_type("go/command", call.span);
    evaluator.set(&command, Slot::Value, error, Some(call.span));
    command.value()
}

/// Whatever is told to `Do` a request sends it, as an interface that stands for `http.Client` does.
pub fn through_unknown_client<'a>(
    evaluator: &mut Evaluator<'a>,
    name: &str,
    arguments: &Arguments<'a>,
    span: Span,
) -> Option<Value<'a>> {
    if name != "Do" || arguments.positional.len() != 1 || !evaluator.is_of(&arguments.at(0), "net-http/request") {
        return None;
    }
    let client = evaluator.instance_of(&Value::Named("net/http.Client".into()), span);
    client.object()?;
    Some(evaluator.call_method(&client, name, arguments.clone(), span))
}
