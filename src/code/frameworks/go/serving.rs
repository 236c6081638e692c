//! Routers, and the handlers and middleware that are registered on them.

use rustc_hash::FxHashSet;

use super::middleware::{context_of, limit_of, mount_behind, next, serve_wrapped};
use crate::code::eval::{Action, Arguments, Evaluator, Handle, Handler, Invocation, Value, shared_action};
use crate::code::ir::{Kind, Variable};
use crate::code::models::Slot;
use crate::code::wiring::queries;
use crate::model::{HOLE, Method, Methods, Outcomes, Span};

pub const PLAIN: &str = "net-http/writer net-http/context_request";

/// Each route so far: where it is registered, its handler, its pattern and its methods.
#[derive(Default)]
struct Registered(FxHashSet<(Span, Option<Span>, String, Option<Methods>)>);
better_any::tid!(Registered);

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "handle" => handle,
        "limit_methods" => |evaluator, call| {
            let listed = evaluator.list(call.arguments.values().cloned().collect(), call.span);
            let methods = methods_among(&listed).unwrap_or(Methods::ALL);
            evaluator.set(&call.subject, Slot::Method, listed, Some(call.span));
            if let Some((_, span)) = call.receiver.object().and_then(|route| route.entry(REGISTERED)) {
                evaluator.limit_methods(span, methods);
            }
            call.subject.value()
        },
        "use" => |evaluator, call| {
            add_middleware(evaluator, call, call.receiver.object());
            call.receiver.clone()
        },
        "group" => group,
        "listen" => listen,
        "run_checks" => run_checks,
        "next" => next,
        "respond_only" => |evaluator, call| {
            shared_action("respond", evaluator, call);
            Value::Null
        },
        "serve_wrapped" => serve_wrapped,
        "serve_endpoint" => serve_endpoint,
        "request_context" => |evaluator, call| context_of(evaluator, &call.receiver),
        "set_request" => |evaluator, call| {
            let context = context_of(evaluator, &call.arguments.at(0));
            call.receiver
                .object()
                .into_iter()
                .for_each(|own| evaluator.set(own, Slot::Signal, context.clone(), Some(call.span)));
            Value::UNKNOWN
        },
        _ => return None,
    };
    Some(action)
}

/// A server's `timeout` covers all its routes, unless some handler moves its own deadline.
fn listen<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let mut handler = call.get(evaluator, Slot::Value);
    let has_limit = evaluator.limit(&call.subject, Slot::Timeout).get().is_some_and(f64::is_finite)
        && !queries::has_name(evaluator, &evaluator.program.relevant, "SetWriteDeadline");
    if has_limit && handler.is_nothing() {
        handler = evaluator.shared_instance(evaluator.catalog.type_named("net-http/mux"));
    }
    let limits = Vec::from_iter(has_limit.then(|| call.subject.value()));
    mount_behind(evaluator, &handler, (None, ""), limits, call.span);
    Value::UNKNOWN
}

/// Runs the health checks in `within`. One that fails makes the answer 503.
fn run_checks<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let context = evaluator.shared_instance(evaluator.catalog.type_named("context/inbound"));
    for check in evaluator.all_held(&call.subject, Slot::Within) {
        let error = evaluator.call(&check.value, Arguments::of([context.clone()], call.span), call.span);
        respond_on_error(evaluator, &error, 503.0, call.span);
    }
    Value::UNKNOWN
}

/// Runs the function in `value`, which takes a context and a decoded request. Its error makes the answer 500.
fn serve_endpoint<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (endpoint, context) = (call.get(evaluator, Slot::Value), context_of(evaluator, &call.arguments.at(1)));
    let results = evaluator.call(&endpoint, Arguments::of([context, Value::UNKNOWN], call.span), call.span);
    let error = results.map_cases(|results| results.flattened().pop().unwrap_or_default());
    respond_on_error(evaluator, &error, 500.0, call.span);
    Value::UNKNOWN
}

fn respond_on_error<'a>(evaluator: &mut Evaluator<'a>, error: &Value<'a>, status: f64, span: Span) {
    let failing = error.nothingness().no - Outcomes::OK;
    evaluator.respond(&Value::cases([(failing, Value::number(status)), (!failing, Value::UNKNOWN)]), true, span);
}

pub fn declared_name(variable: &Variable) -> &str {
    match variable.declared.as_ref().map(|declared| &declared.kind) {
        Some(Kind::Name(name) | Kind::Member(_, name)) => name,
        _ => "",
    }
}

/// What to call to serve a request with `value`.
pub fn as_function<'a>(evaluator: &mut Evaluator<'a>, value: &Value<'a>, span: Span) -> Value<'a> {
    match value.object() {
        Some(object) if !object.is_library() => evaluator.member(value.likeliest(), "ServeHTTP", span),
        _ => value.likeliest().clone(),
    }
}

/// A library's middleware that has no model is taken to pass requests on to the handler that it is given.
pub fn handler_among<'a>(evaluator: &mut Evaluator<'a>, arguments: &Arguments<'a>) -> Option<Value<'a>> {
    let is_handler = |value: &&Value<'a>| match evaluator.innermost_function(value) {
        Some(closure) => {
            matches!(&closure.function.parameters[..], [.., writer, _] if declared_name(writer) == "ResponseWriter")
        }
        None => {
            evaluator.is_of(value, "net-http/handler")
                || value.object().and_then(Handle::class).is_some_and(|class| class.get("ServeHTTP").is_some())
        }
    };
    arguments.values().find(is_handler).cloned()
}

fn methods_among(listed: &Value) -> Option<Methods> {
    listed.flattened().iter().map(|method| method.as_str()?.parse::<Method>().ok()).collect()
}

fn passes<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> String {
    call.get(evaluator, Slot::Arguments).as_str().unwrap_or(PLAIN).into()
}

/// A base path that isn't known is taken to be empty. As a wildcard, it would give a probe another route's handler.
fn known_path(path: &Value) -> String {
    let text = if path.is_nothing() { "/".into() } else { path.to_str().text };
    match text.strip_prefix(HOLE) {
        Some("") => UNKNOWN_PATH.into(),
        Some(rest) => rest.into(),
        None => text,
    }
}

const UNKNOWN_PATH: &str = "/(unknown)";
const REGISTERED: &str = "(registered)";

/// Registers the handler in `value`, behind the middleware in `around`.
fn handle<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (span, target) = (call.span, call.get(evaluator, Slot::Value));
    let router = call.receiver.object().map(Handle::first_of_copies).unwrap_or_else(|| {
        let default = evaluator.shared_instance(evaluator.catalog.type_named("net-http/mux"));
        default.object().unwrap_or(&call.subject).clone()
    });
    let mode = call.get(evaluator, Slot::Mode).to_str().text;
    let pattern = known_path(&call.get(evaluator, Slot::Path));
    let (verb, path) = pattern.split_once(' ').map_or(("", &*pattern), |(verb, path)| (verb, path.trim()));
    let is_subtree = matches!(&*mode, "mount" | "prefix") || (mode == "patterns" && path.ends_with('/'));
    call.subject.put(REGISTERED, Value::Bool(true), span);
    if is_subtree
        && mount_behind(
            evaluator,
            &target,
            (Some(&router), if mode == "mount" && path != UNKNOWN_PATH { path } else { "" }),
            Vec::new(),
            span,
        )
    {
        return call.subject.value();
    }
    let path = match path.strip_suffix("...}").and_then(|rest| rest.rsplit_once('{')) {
        Some((before, _)) => format!("{before}*"),
        None if is_subtree => format!("{}/*", path.trim_end_matches('/')),
        None => path.replace("{$}", ""),
    };
    let named = [verb, &call.name.to_ascii_uppercase()].into_iter().find_map(|name| name.parse::<Method>().ok());
    let methods = named.map(Methods::from).or(methods_among(&call.get(evaluator, Slot::Method)));
    let mut functions = middleware_of(evaluator, call);
    functions.retain(|function| !function.same(&target));
    functions.extend(limit_of(evaluator, &target));
    functions.push(as_function(evaluator, &target, span));
    let (methods, passes) = (methods.or(Some(Methods::ALL)), passes(evaluator, call));
    // A function that builds a router may be run from several places, and each route is worth reading once.
    let served = functions
        .last()
        .and_then(|function| evaluator.innermost_function(function))
        .map(|closure| closure.function.span);
    if evaluator.state::<Registered>().0.insert((span, served, format!("{verb} {path}"), methods)) {
        evaluator.add_handler(Handler { router: Some(router), methods, path, functions, passes, span });
    }
    call.subject.value()
}

/// The middleware in `around`, as plain handlers. One that takes the next handler is called to make its own.
fn middleware_of<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Vec<Value<'a>> {
    let given: Vec<Value> =
        evaluator.all_held(&call.subject, Slot::Around).into_iter().map(|held| held.value).collect();
    let next = evaluator.shared_instance(evaluator.catalog.type_named("net-http/next"));
    let plain = |middleware: Value<'a>| {
        let takes_next = evaluator.innermost_function(&middleware).map_or_else(
            || evaluator.is_of(&middleware, "net-http/middleware"),
            |closure| closure.function.parameters.last().is_some_and(|last| declared_name(last).starts_with("Handler")),
        );
        let made = match takes_next {
            true => evaluator.call(&middleware, Arguments::of([next.clone()], call.span), call.span),
            false => middleware,
        };
        Some(as_function(evaluator, &made, call.span)).filter(|function| !function.is_opaque())
    };
    given.into_iter().filter_map(plain).collect()
}

fn add_middleware<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>, router: Option<&Handle<'a>>) {
    let (router, passes) = (router.map(Handle::first_of_copies), passes(evaluator, call));
    let in_order = call.get(evaluator, Slot::Mode).as_str() == Some("in order");
    for function in middleware_of(evaluator, call) {
        let (router, passes, functions) = (router.clone(), passes.clone(), vec![function]);
        evaluator.add_middleware(
            Handler { router, methods: None, path: String::new(), functions, passes, span: call.span },
            in_order,
        );
    }
}

/// Makes a router under `path` with the middleware in `around`, and gives it to the function in `callback`.
fn group<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some(parent) = call.receiver.object().map(Handle::first_of_copies) else { return Value::UNKNOWN };
    let child = evaluator.library_object(evaluator.kind_of(&parent), call.name, None, call.span);
    let path = call.get(evaluator, Slot::Path);
    let prefix = if path.is_nothing() { String::new() } else { path.to_str().text };
    evaluator.add_mount(&child, Some(&parent), prefix.trim_start_matches(HOLE));
    add_middleware(evaluator, call, Some(&child));
    if let Some((fill, _)) = evaluator.written(&call.subject, Slot::Callback) {
        evaluator.call(&fill, Arguments::of([child.value()], call.span), call.span);
    }
    child.value()
}
