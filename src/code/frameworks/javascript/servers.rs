//! Servers, and the limits after which they or their middleware give up on a handler.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::code::eval::{Evaluator, Handle, Handler, Invocation, Value, shared_action};
use crate::code::models::Slot;
use crate::code::wiring::routes::handler;
use crate::model::{Behaviour, ErrorType, Layer, LayerKind, Method, Methods, Span, Trigger};

#[derive(Default)]
struct Limits<'a> {
    /// By the place where each is made. Its `timeout` may be set later.
    servers: IndexMap<Span, Handle<'a>>,
    /// The timeout middleware in front of the route that is being read.
    in_front: Vec<Handle<'a>>,
    /// The same for each route that was read, by its function.
    of_routes: FxHashMap<Span, Vec<Handle<'a>>>,
}
better_any::tid!(Limits<'a>);

/// Notes a server. With a `path`, the function that it is given handles that.
pub fn serve<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let has_handler = call.arguments.values().any(|given| evaluator.is_callable(given));
    if has_handler && evaluator.written(&call.subject, Slot::Path).is_some() {
        shared_action("route", evaluator, call);
    }
    evaluator.state::<Limits>().servers.insert(call.span, call.subject.clone());
    evaluator.note_effect();
    call.subject.value()
}

/// Serves a record of `routes`, and other paths by the rule's function. A route is a function, a function for each
/// method, or a fixed answer.
pub fn serve_table<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let table = evaluator.member(&call.arguments.at(0), "routes", call.span);
    let passes = call.get(evaluator, Slot::Arguments).to_str().text;
    for (path, route, span) in table.object().map_or(Vec::new(), Handle::entries) {
        let by_method = route.object().filter(|record| record.is_collection()).map(Handle::entries);
        let handlers: Vec<_> = match by_method {
            Some(all) => {
                all.into_iter().filter_map(|(name, own, _)| Some((name.parse::<Method>().ok()?.into(), own))).collect()
            }
            None => vec![(Methods::ALL, route)],
        };
        for (methods, function) in handlers {
            evaluator
                .add_handler(Handler { passes: passes.clone(), ..handler(Some(methods), path.into(), function, span) });
        }
    }
    shared_action("route", evaluator, call)
}

/// Gives the limit a function that does nothing, so that routers take it for middleware.
pub fn timeout_middleware<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    evaluator.set(&call.subject, Slot::Function, Value::Part(call.subject.clone(), "next".into()), Some(call.span));
    call.subject.value()
}

pub fn find_middleware<'a>(evaluator: &mut Evaluator<'a>, middleware: &[(&Handler<'a>, &Value<'a>)]) {
    let objects = middleware.iter().filter_map(|(_, function)| function.object());
    let limits = objects.filter(|object| evaluator.is_a(object, "connect-timeout/limit")).cloned().collect();
    evaluator.state::<Limits>().in_front = limits;
}

pub fn note_handler<'a>(evaluator: &mut Evaluator<'a>, handler: &Handler<'a>) {
    let function = handler.functions.last().and_then(|function| evaluator.innermost_function(function));
    if let Some(closure) = function.filter(|_| handler.methods.is_some()) {
        let limits = evaluator.state::<Limits>();
        limits.of_routes.entry(closure.function.head).or_insert_with(|| limits.in_front.clone());
    }
}

pub fn limit_routes(evaluator: &mut Evaluator, behaviour: &mut Behaviour) {
    let limits = evaluator.state::<Limits>();
    // Of several servers, it isn't known which has which routes.
    let server = limits.servers.values().next().filter(|_| limits.servers.len() == 1).cloned();
    for route in &mut behaviour.routes {
        if !matches!(route.trigger, Trigger::Request(_)) || route.body.is_empty() {
            continue;
        }
        let own = evaluator.state::<Limits>().of_routes.get(&route.span).cloned().unwrap_or_default();
        for layer in own.iter().rev().chain(&server).filter_map(|limit| layer_of(evaluator, limit)) {
            *route = Arc::new(route.with_body(route.body.clone().within(layer)));
        }
    }
}

fn layer_of<'a>(evaluator: &mut Evaluator<'a>, limit: &Handle<'a>) -> Option<Layer> {
    let timeout = evaluator.limit(limit, Slot::Timeout);
    timeout.get().filter(|seconds| seconds.is_finite())?;
    let kind = evaluator.kind_of(limit);
    let name = kind.label.as_deref().unwrap_or(evaluator.catalog.package_of(kind));
    let plain = Layer::new(LayerKind::Worker, name, limit.span(), name);
    Some(Layer { timeout, abandons: true, raises: Some(ErrorType(0)), ..plain })
}
