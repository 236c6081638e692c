//! Routers, handlers and middleware.
//!
//! Every middleware is turned into a plain handler whose `next` only notes the request that it is given.
//! The route's own handler then starts from that request, and so gets the deadlines that were put on it.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::values::{is_of, new_object};
use crate::code::eval::{Action, Arguments, Evaluator, Handle, Handler, Invocation, Value, shared_action};
use crate::code::ir::{Kind, Variable};
use crate::code::library::Slot;
use crate::model::{HOLE, Method, Methods, Span};

const PLAIN: &str = "net-http/writer net-http/context_request";

/// The types that stand for the request being read.
const REQUESTS: [&str; 4] = ["net-http/context_request", "grpc/context", "gin/context", "echo/context"];

/// On the shelf while middleware runs for the request that it passes on.
const PASSING: &str = "passing a request on";
/// On the shelf: stands for the previous route's middleware, whose request is kept if the next route has the same.
const CHAIN: &str = "middleware chain";
/// On the shelf: the routers that a handler led to, and the prefix that it stripped on the way.
const REACHED: &str = "routers reached";
const STRIPPED: &str = "prefix stripped";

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
        "listen" => |evaluator, call| {
            let handler = call.get(evaluator, Slot::Value);
            mount_behind(evaluator, &handler, None, "", call.span);
            Value::Unknown
        },
        "next" => next,
        "respond_only" => |evaluator, call| {
            shared_action("respond", evaluator, call);
            Value::Null
        },
        "serve_wrapped" => serve_wrapped,
        "request_context" => |evaluator, call| context_of(evaluator, &call.receiver),
        "set_request" => |evaluator, call| {
            let context = context_of(evaluator, &call.arguments.at(0));
            call.receiver
                .object()
                .into_iter()
                .for_each(|own| evaluator.set(own, Slot::Signal, context.clone(), Some(call.span)));
            Value::Unknown
        },
        _ => return None,
    };
    Some(action)
}

pub fn declared_name(variable: &Variable) -> &str {
    match variable.declared.as_ref().map(|declared| &declared.kind) {
        Some(Kind::Name(name) | Kind::Member(_, name)) => name,
        _ => "",
    }
}

pub fn context_of<'a>(evaluator: &mut Evaluator<'a>, request: &Value<'a>) -> Value<'a> {
    let Some(request) = request.object() else { return Value::Unknown };
    // gin's middleware passes a request on by assigning it to this field.
    let request = &request.get("Request").and_then(|inner| inner.object().cloned()).unwrap_or(request.clone());
    match evaluator.written(request, Slot::Signal) {
        Some((context, _)) => context,
        None if evaluator.flag(request, Slot::Inbound) => {
            evaluator.shared_instance(evaluator.catalog.type_named("context/inbound"))
        }
        None => Value::Null,
    }
}

/// What to call to serve a request with `value`.
fn as_function<'a>(evaluator: &mut Evaluator<'a>, value: &Value<'a>, span: Span) -> Value<'a> {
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
            is_of(evaluator, value, "net-http/handler")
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
            Some(&router),
            if mode == "mount" && path != UNKNOWN_PATH { path } else { "" },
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
    functions.push(as_function(evaluator, &target, span));
    let (methods, passes) = (methods.or(Some(Methods::ALL)), passes(evaluator, call));
    // A function that builds a router may be run from several places, and each route is worth reading once.
    let served = functions
        .last()
        .and_then(|function| evaluator.innermost_function(function))
        .map(|closure| closure.function.span);
    let key = format!(
        "route {span:?} {served:?} {verb} {path} {:?}",
        methods.map(|methods| methods.iter().collect::<Vec<_>>())
    );
    if evaluator.shelf.insert(key, Value::Null).is_none() {
        evaluator.add_handler(Handler { router: Some(router), methods, path, functions, passes, span });
    }
    call.subject.value()
}

/// Finds the routers that `handler` leads to by running it, and makes it their middleware.
fn mount_behind<'a>(
    evaluator: &mut Evaluator<'a>,
    handler: &Value<'a>,
    parent: Option<&Handle<'a>>,
    prefix: &str,
    span: Span,
) -> bool {
    if handler.is_nothing() {
        return false;
    }
    let functions = vec![as_function(evaluator, handler, span)];
    let mut outer = Handler { router: None, methods: None, path: String::new(), functions, passes: PLAIN.into(), span };
    let reached = evaluator.make(crate::code::eval::Shape::Record, span);
    evaluator.shelf.insert(REACHED.into(), reached.value());
    let scope = evaluator.scope();
    evaluator.quietly(scope, |this| this.call_handler(&outer, &outer.functions[0], None));
    evaluator.shelf.remove(REACHED);
    let stripped = evaluator.shelf.remove(STRIPPED).map_or(String::new(), |prefix| prefix.to_str().text);
    for router in reached.entries().iter().filter_map(|(_, router, _)| router.object()) {
        if parent.is_some() || !stripped.is_empty() {
            evaluator.add_mount(router, parent, if prefix.is_empty() { &stripped } else { prefix });
        }
        evaluator.add_middleware(Handler { router: Some(router.clone()), ..outer.clone() }, false);
    }
    let leads_to_router = !reached.is_empty_collection();
    if !leads_to_router && parent.is_none() && evaluator.is_callable(&outer.functions[0]) {
        (outer.methods, outer.path) = (Some(Methods::ALL), "/*".into());
        evaluator.add_handler(outer);
    }
    leads_to_router
}

/// The middleware in `around`, as plain handlers. One that takes the next handler is called to make its own.
fn middleware_of<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Vec<Value<'a>> {
    let given: Vec<Value> =
        evaluator.all_held(&call.subject, Slot::Around).into_iter().map(|held| held.value).collect();
    let next = evaluator.shared_instance(evaluator.catalog.type_named("net-http/next"));
    let plain = |middleware: Value<'a>| {
        let takes_next = evaluator.innermost_function(&middleware).map_or_else(
            || is_of(evaluator, &middleware, "net-http/middleware"),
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
    let Some(parent) = call.receiver.object().map(Handle::first_of_copies) else { return Value::Unknown };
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

/// A middleware hands the request on, to a router or to the next handler.
fn next<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if evaluator.shelf.contains_key(REACHED) || evaluator.shelf.contains_key(PASSING) {
        evaluator.note_effect();
    }
    if let (Some(Value::Object(reached)), Some(router)) = (evaluator.shelf.get(REACHED), call.receiver.object())
        && !is_of(evaluator, &call.receiver, "net-http/next")
    {
        reached.put(router.born().to_string(), router.value(), call.span);
    }
    if !evaluator.shelf.contains_key(PASSING) {
        return Value::Unknown;
    }
    let is_request =
        |value: &&Value<'a>| !is_of(evaluator, value, "net-http/writer") || call.arguments.positional.len() == 1;
    let Some(passed) = call.arguments.values().find(is_request) else { return Value::Unknown };
    let context =
        if is_of(evaluator, passed, "context/context") { passed.clone() } else { context_of(evaluator, passed) };
    for id in REQUESTS {
        let request = evaluator.library_object(
            evaluator.catalog.type_named(id),
            id,
            Some(call.span),
            Span::start_of(call.span.file),
        );
        evaluator.set(&request, Slot::Signal, context.clone(), Some(call.span));
        // Of the ways through a middleware, one that sets a deadline is kept.
        let earlier = evaluator.shelf.get(&format!("shared {id}")).cloned().unwrap_or_default();
        if super::policies::deadline_of(evaluator, &earlier).is_none() {
            evaluator.shelf.insert(format!("shared {id}"), request.value());
        }
    }
    Value::Unknown
}

/// A library's handler around the one in `value`, which may strip a prefix or set a deadline.
fn serve_wrapped<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let mut arguments = call.arguments.clone();
    if let Some((prefix, _)) =
        evaluator.written(&call.subject, Slot::Prefix).filter(|_| evaluator.shelf.contains_key(REACHED))
    {
        evaluator.shelf.insert(STRIPPED.into(), prefix);
        evaluator.note_effect();
    }
    if let Some((limit, span)) = evaluator.written(&call.subject, Slot::Deadline)
        && let Some((given, _)) = arguments.positional.last_mut()
        && let Some(request) = given.object()
    {
        let (context, outer) = (new_object(evaluator, "context/context", span), context_of(evaluator, given));
        evaluator.assign_option(&context, "timeout", &limit, span);
        evaluator.set(&context, Slot::Signal, outer, Some(span));
        let request = evaluator.copy_of(request, span);
        evaluator.set(&request, Slot::Signal, context.value(), Some(span));
        *given = request.value();
    }
    let inner = call.get(evaluator, Slot::Value);
    let inner = as_function(evaluator, &inner, call.span);
    evaluator.call(&inner, arguments, call.span)
}

fn fingerprint<'v, 'a: 'v>(values: impl IntoIterator<Item = &'v Value<'a>>) -> u64 {
    let mut state = FxHasher::default();
    values.into_iter().for_each(|value| value.fingerprint(&mut state));
    state.finish()
}

pub fn begin_request<'a>(evaluator: &mut Evaluator<'a>, middleware: &[(&Handler<'a>, &Value<'a>)]) {
    let chain = Value::text(fingerprint(middleware.iter().map(|(_, function)| *function)).to_string());
    if evaluator.shelf.insert(CHAIN.into(), chain.clone()).is_some_and(|before| before.same(&chain)) {
        return;
    }
    REQUESTS.iter().for_each(|id| drop(evaluator.shelf.remove(&format!("shared {id}"))));
    evaluator.shelf.insert(PASSING.into(), Value::Null);
    for (registered, function) in middleware {
        // One that has once left the context alone isn't run again.
        let key = format!("leaves the context {}", fingerprint([*function]));
        if evaluator.shelf.contains_key(&key) {
            continue;
        }
        let context = |evaluator: &mut Evaluator<'a>| {
            let id = registered.passes.split(' ').find(|id| REQUESTS.contains(id)).unwrap_or(REQUESTS[0]);
            let request = evaluator.shared_instance(evaluator.catalog.type_named(id));
            context_of(evaluator, &request)
        };
        let (before, scope) = (context(evaluator), evaluator.scope());
        evaluator.quietly(scope, |this| this.call_handler(registered, function, None));
        let after = context(evaluator);
        if after.same(&before) && super::policies::deadline_of(evaluator, &after).is_none() && !after.is_opaque() {
            evaluator.shelf.insert(key, Value::Null);
        }
    }
    evaluator.shelf.remove(PASSING);
}
