//! ASP.NET Core's endpoints: mapped routes, gRPC services and controllers.

use super::names::name_of;
use super::{names, services, timeouts};
use crate::code::eval::{Action, Evaluator, Handle, Handler, Invocation, Value};
use crate::code::ir::walk::Walk;
use crate::code::ir::{Function, Role};
use crate::code::lang::dotnet::types::{type_argument, type_name};
use crate::code::wiring::annotations::Annotations;
use crate::code::wiring::callbacks::callbacks;
use crate::code::wiring::routes::Mapping;
use crate::code::wiring::{grpc, queries, routes};
use crate::model::{Method, Methods, Span, grpc_path};

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "map_route" => map_route,
        "map_group" => |evaluator, call| {
            let group = evaluator.object_of_type("aspnetcore/group", call.span);
            evaluator.add_mount(&group, call.receiver.object(), &template(&call.arguments.at(0).to_str().text));
            group.value()
        },
        "map_grpc_service" => map_grpc_service,
        _ => return None,
    };
    Some(action)
}

pub fn handler<'a>(evaluator: &mut Evaluator<'a>, function: Value<'a>, path: String, span: Span) -> Handler<'a> {
    let closure = evaluator.innermost_function(&function);
    if let Some(closure) = &closure {
        routes::note_request_id(evaluator, closure);
    }
    let timeout = timeouts::of_endpoint(evaluator, closure.as_deref(), span);
    let parameters = closure.map_or(&[][..], |closure| &closure.function.parameters);
    let mut types = parameters.iter().filter_map(|parameter| parameter.declared.as_ref()).map(type_name);
    let has_context = types.any(|name| matches!(name, "CancellationToken" | "ServerCallContext"));
    let passes = if has_context { "context" } else { "" }.into();
    let mut handler = Handler { passes, ..routes::handler(Some(Methods::ALL), path, function, span) };
    handler.functions.splice(0..0, timeout);
    handler
}

/// A route's template without constraints, and with `*` for a catch-all.
fn template(written: &str) -> String {
    let segment = |segment: &str| match segment {
        _ if segment.starts_with("{*") => "*".to_string(),
        _ if segment.contains('{') => "{parameter}".to_string(),
        plain => plain.to_string(),
    };
    written.split('/').map(segment).collect::<Vec<_>>().join("/")
}

fn verb_in(name: &str) -> Option<Method> {
    name.trim_start_matches("Map").to_ascii_uppercase().parse().ok()
}

fn map_route<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if let Some(function) = callbacks(evaluator, call.arguments).pop() {
        let path = call
            .arguments
            .values()
            .find(|value| !evaluator.is_callable(value))
            .map_or(String::new(), |path| path.to_str().text);
        let methods = Some(verb_in(call.name).map_or(Methods::ALL, Methods::from));
        let handler = handler(evaluator, function, template(&path), call.span);
        evaluator.add_handler(Handler { router: call.receiver.object().cloned(), methods, ..handler });
    }
    call.receiver.clone()
}

fn map_grpc_service<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some(class) = call.arguments.types.first().and_then(Value::object) else { return call.receiver.clone() };
    let bases = evaluator.ancestry(class).into_iter().filter(|base| matches!(base, Value::Named(_)));
    let base = bases.map(|base| name_of(&base)).find(|base| base.ends_with("Base")).unwrap_or_default();
    let instance = services::resolve(evaluator, &class.value(), None, call.span);
    for (function, method) in names::methods_of(evaluator, class) {
        let bound = Value::Bound((method, instance.clone()).into());
        let handler = handler(evaluator, bound, grpc_path(grpc::service_of(&base), &function.name), function.head);
        if !handler.passes.is_empty() {
            evaluator.add_handler(handler);
        }
    }
    call.receiver.clone()
}

pub fn add_controller<'a>(evaluator: &mut Evaluator<'a>, class: &Handle<'a>) {
    let (name, classes) = (name_of(&class.value()), evaluator.own_classes(class));
    if names::projects(evaluator).is_some_and(|projects| projects.derived.contains_key(&name)) {
        return;
    }
    let inherited = classes.iter().find_map(|class| Mapping::of(evaluator, &Annotations::of_class(class)));
    let prefix = inherited.and_then(|mapping| mapping.paths.into_iter().next());
    services::note_short_lived(evaluator, &class.value());
    let instance = services::build(evaluator, &class.value(), class.span());
    let methods: Vec<_> = classes.iter().flat_map(|class| names::methods_of(evaluator, class)).collect();
    for (function, method) in methods.into_iter().filter(|(function, _)| function.role == Role::Plain) {
        let mapping = Mapping::of(evaluator, &Annotations::new(&function.decorators, Some(class)));
        if mapping.is_none() && !gives_action_result(function) {
            continue;
        }
        let (methods, own) = mapping.map_or((Methods::ALL, None), |own| (own.methods, own.paths.into_iter().next()));
        let path = match (&prefix, own) {
            (_, Some(own)) if own.starts_with(['/', '~']) => own.trim_start_matches('~').into(),
            (None, None) => "[controller]/[action]".into(),
            (prefix, own) => format!("{}/{}", prefix.as_deref().unwrap_or(""), own.unwrap_or_default()),
        };
        let path = path.replace("[controller]", name.trim_end_matches("Controller"));
        let path = path.replace("[action]", function.name.trim_end_matches("Async"));
        let handler =
            handler(evaluator, Value::Bound((method, instance.clone()).into()), template(&path), function.head);
        evaluator.add_handler(Handler { methods: Some(methods), ..handler });
    }
}

/// A FastEndpoints class names its routes in `Configure`, or in an attribute.
pub fn add_endpoint_class<'a>(evaluator: &mut Evaluator<'a>, class: &Handle<'a>) {
    let is_base = |base: &Value| matches!(base, Value::Named(_)) && name_of(base).starts_with("Endpoint");
    if !evaluator.ancestry(class).iter().any(is_base) {
        return;
    }
    let methods = names::methods_of(evaluator, class);
    let named = |names: &[&str]| methods.iter().find(|(function, _)| names.contains(&&*function.name));
    let Some((function, method)) = named(&["HandleAsync", "ExecuteAsync"]) else { return };
    let mut mappings = Vec::from_iter(Mapping::of(evaluator, &Annotations::of_class(class)));
    let configured = named(&["Configure"]).into_iter().flat_map(|(configure, _)| Walk::of_body(configure).exprs());
    for call in configured.filter_map(queries::as_call).filter(|call| queries::is_on_self(&call.callee)) {
        let methods = match call.callee.last_name() {
            "Routes" => Methods::ALL,
            name if let Some(verb) = verb_in(name) => verb.into(),
            _ => continue,
        };
        let paths = evaluator.for_values_only(class.clone(), |this| {
            call.arguments.iter().map(|path| this.eval(&path.value).to_str().text).collect()
        });
        mappings.push(Mapping { methods, paths });
    }
    services::note_short_lived(evaluator, &class.value());
    let bound = Value::Bound((method.clone(), services::build(evaluator, &class.value(), class.span())).into());
    for mapping in mappings {
        for path in &mapping.paths {
            let handler = handler(evaluator, bound.clone(), template(path), function.head);
            evaluator.add_handler(Handler { methods: Some(mapping.methods), ..handler });
        }
    }
}

fn gives_action_result(function: &Function) -> bool {
    let results = function.returns.iter().flat_map(|kind| [Some(kind), type_argument(kind)]).flatten();
    results.map(type_name).any(|name| name.ends_with("ActionResult"))
}
