//! Calls through `HttpClient`, Refit and gRPC stubs.

use super::runtime::token_in;
use super::{names, services};
use crate::code::eval::{Action, Arguments, Evaluator, Handle, Invocation, Shape, Str, Value, shared_action};
use crate::code::lang::dotnet::types::{type_argument, type_name};
use crate::code::models::Slot;
use crate::code::wiring::annotations::Annotations;
use crate::code::wiring::routes;
use crate::code::wiring::routes::Mapping;
use crate::model::{HOLE, Span};

/// The field in which a Refit client keeps its interface.
pub const REFIT_API: &str = "Refit interface";

/// The field in which a client keeps the class of a `DelegatingHandler` that may retry.
pub const OWN_HANDLER: &str = "own handler";

/// The request that the running `DelegatingHandler` sends with `base.SendAsync`.
#[derive(Default)]
struct Forwarded<'a>(Option<Request<'a>>);
better_any::tid!(Forwarded<'a>);

struct Request<'a> {
    client: Handle<'a>,
    /// The client's method that was called, and where.
    method: String,
    span: Span,
    was_sent: bool,
}

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "send_http" => send_http,
        "send_grpc" => |evaluator, call| {
            send(evaluator, &call.subject, call.name.trim_end_matches("Async"), call.arguments, call.span)
        },
        "refit_client" => refit_client,
        "forward" => forward,
        "grpc_client" => |evaluator, call| match call.receiver.object() {
            Some(_) => shared_action("grpc_stub", evaluator, call),
            None => Value::UNKNOWN,
        },
        "service_config" => service_config,
        _ => return None,
    };
    Some(action)
}

fn send<'a>(
    evaluator: &mut Evaluator<'a>,
    client: &Handle<'a>,
    name: &str,
    arguments: &Arguments<'a>,
    span: Span,
) -> Value<'a> {
    if let Some(token) = token_in(evaluator, arguments) {
        evaluator.set(client, Slot::Signal, token, Some(span));
    }
    let mut copies = std::iter::successors(Some(client.clone()), |copy| copy.read().library.as_ref()?.original.clone());
    let given =
        evaluator.written(client, Slot::Value).and_then(|(handler, _)| Some(handler.object()?.class()?.value()));
    match copies.find_map(|copy| copy.get(OWN_HANDLER)).or(given).filter(|_| evaluator.state::<Forwarded>().0.is_none())
    {
        Some(class) => send_through(evaluator, &class, client, name, span),
        None => evaluator.send(client, name, span, false),
    }
}

/// Runs the handler around the request. The client's timeout covers all of it, and statuses are checked after it.
fn send_through<'a>(
    evaluator: &mut Evaluator<'a>,
    class: &Value<'a>,
    request: &Handle<'a>,
    name: &str,
    span: Span,
) -> Value<'a> {
    let (handler, checks) = (services::build(evaluator, class, span), evaluator.flag(request, Slot::ChecksStatus));
    let whole = evaluator.object_of_type("http/whole_call", request.first_of_copies().span());
    if let Some(timeout) = evaluator.held(request, Slot::Timeout) {
        evaluator.set(&whole, Slot::Deadline, timeout.value, timeout.span);
        evaluator.set(request, Slot::Timeout, Value::Null, timeout.span);
    }
    evaluator.set(request, Slot::ChecksStatus, Value::Bool(false), None);
    evaluator.state::<Forwarded>().0 =
        Some(Request { client: request.clone(), method: name.into(), span, was_sent: false });
    let mark = evaluator.mark();
    let answer = evaluator.call_method(&handler, "SendAsync", Arguments::from_framework([request.value()], span), span);
    let was_sent = evaluator.state::<Forwarded>().0.take().is_some_and(|request| request.was_sent);
    let answer = if was_sent { answer } else { evaluator.send(request, name, span, false) };
    let answer = evaluator.enclose(&whole, mark, answer, span);
    if checks {
        evaluator.call_method(&answer, "EnsureSuccessStatusCode", Arguments::default(), span);
    }
    answer
}

fn forward<'a>(evaluator: &mut Evaluator<'a>, _: &Invocation<'_, 'a>) -> Value<'a> {
    let Some(request) = &mut evaluator.state::<Forwarded>().0 else { return Value::UNKNOWN };
    request.was_sent = true;
    let (client, method, span) = (request.client.clone(), request.method.clone(), request.span);
    evaluator.send(&client, &method, span, false)
}

fn send_http<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let request = &call.subject;
    let content = call
        .arguments
        .values()
        .filter_map(Value::object)
        .find_map(|content| evaluator.written(content, Slot::IdempotencyKey));
    content.into_iter().for_each(|(key, span)| evaluator.set(request, Slot::IdempotencyKey, key, Some(span)));
    let url = call.get(evaluator, Slot::Url).to_str();
    if let Some((base, span)) = evaluator.written(request, Slot::BaseUrl) {
        let base = base_for(base.to_str(), &url.text);
        evaluator.set(request, Slot::BaseUrl, Value::from_str(base), Some(span));
    } else if !url.text.contains("://") && !url.text.starts_with(HOLE) {
        // A relative address needs a base, so unseen code sets one.
        evaluator.set(request, Slot::BaseUrl, Value::UNKNOWN, Some(call.span));
    }
    evaluator.set(request, Slot::Url, Value::from_str(url), Some(call.span));
    let gives_content = evaluator.flag(request, Slot::ChecksStatus);
    let answer = send(evaluator, request, call.name, call.arguments, call.span);
    if gives_content { Value::UNKNOWN } else { answer }
}

/// A path from the root replaces the base address's path, and any other replaces its last segment.
fn base_for(mut base: Str, url: &str) -> Str {
    let server = base.text.find("://").map_or(base.text.len(), |scheme| scheme + 3);
    let path = &base.text[server..];
    let kept = if url.starts_with('/') { path.find('/') } else { path.rfind('/').filter(|_| !url.is_empty()) };
    base.text.truncate(kept.map_or(base.text.len(), |length| server + length));
    base
}

fn refit_client<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let given = call.arguments.at(0);
    let client = match given.object().filter(|_| evaluator.is_of(&given, "http/client")) {
        Some(client) => evaluator.copy_of(client, call.span),
        None if matches!(given.likeliest(), Value::Text(_)) => {
            let client = evaluator.object_of_type("http/client", call.span);
            evaluator.set(&client, Slot::BaseUrl, given, Some(call.span));
            client
        }
        None => return Value::UNKNOWN,
    };
    client.put(REFIT_API, call.arguments.types.first().cloned().unwrap_or_default(), call.span);
    client.value()
}

/// A method of a Refit interface sends the request that its attributes describe.
pub fn refit_call<'a>(
    evaluator: &mut Evaluator<'a>,
    receiver: &Value<'a>,
    name: &str,
    arguments: &Arguments<'a>,
    span: Span,
) -> Option<Value<'a>> {
    let client = receiver.object()?;
    let api = client.get(REFIT_API)?.object()?.clone();
    let classes = evaluator.own_classes(&api);
    let methods = classes.iter().flat_map(|class| names::methods_of(evaluator, class));
    let named = methods.filter(|(function, _)| *function.name == *name);
    let (function, method) =
        named.min_by_key(|(function, _)| function.parameters.len().abs_diff(arguments.positional.len()))?;
    let method = evaluator.innermost_function(&method)?;
    let mapping = Mapping::of(evaluator, &Annotations::of_method(&method))?;
    let path: Vec<&str> = mapping.first_path().split(['{', '}']).step_by(2).collect();
    let request = evaluator.copy_of(client, span);
    evaluator.set(&request, Slot::Url, Value::text(path.join(&HOLE.to_string())), Some(span));
    routes::pass_key(evaluator, &request, &method, arguments);
    let result = function.returns.as_ref().and_then(type_argument).map_or("", type_name);
    let gives_answer = result.ends_with("ApiResponse") || result == "HttpResponseMessage";
    evaluator.set(&request, Slot::ChecksStatus, Value::Bool(!gives_answer), None);
    let answer = send(evaluator, &request, mapping.method().name(), arguments, span);
    Some(if gives_answer { answer } else { Value::UNKNOWN })
}

/// A part of a gRPC service config, with the field names of its JSON form.
fn service_config<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let record = evaluator.make(Shape::Record, call.span);
    for (name, (value, span)) in &call.arguments.named {
        let name = if matches!(&**name, "MethodConfigs" | "Names") { name.trim_end_matches('s') } else { name };
        record.put(name.to_string(), value.clone(), *span);
    }
    record.value()
}
