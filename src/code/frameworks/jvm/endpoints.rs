//! What a framework calls: request handlers, listeners, scheduled jobs, filters and start-up hooks.

use std::rc::Rc;

use super::overloads::{annotated_methods_of, methods_of};
use super::{beans, call_model, kafka, last_function, properties};
use crate::code::eval::{Action, Closure, Evaluator, Given, Handle, Handler, Invocation, Value};
use crate::code::ir::Expr;
use crate::code::models::{AnnotationRole, Slot};
use crate::code::wiring::annotations::Annotations;
use crate::code::wiring::routes::{Mapping, handler};
use crate::code::wiring::{grpc, openapi, routes};
use crate::model::{Limiter, Method, Methods, Site, Span};

const FILTERS: &[&str] = &["doFilter", "doFilterInternal", "preHandle", "filter"];

pub fn action(name: &str) -> Option<Action> {
    (name == "serve_context").then_some(serve_context)
}

/// The JDK's server matches a path by its start.
fn serve_context<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let path = call.arguments.at(0).to_str().text;
    if let Some(function) = last_function(evaluator, call) {
        let path = if path.ends_with('/') { path + "*" } else { path };
        evaluator.add_handler(handler(Some(Methods::ALL), path, function, call.span));
    }
    Value::UNKNOWN
}

pub fn start<'a>(evaluator: &mut Evaluator<'a>, classes: &[Handle<'a>]) {
    let mut routes: Vec<Handler> = classes.iter().flat_map(|class| routes_of(evaluator, class)).collect();
    // The most exact pattern wins, whatever the order of the declarations.
    routes.sort_by_key(|route| (route.path.matches('*').count(), route.path.matches('{').count()));
    routes.into_iter().for_each(|route| evaluator.add_handler(route));
    for class in classes {
        // A method is a handler by its annotations, or by what its class extends.
        let has_base = class.definition().is_some_and(|definition| !definition.bases.is_empty());
        let methods = if has_base { methods_of(class) } else { annotated_methods_of(class) };
        for method in methods.iter().filter(|method| method.function.body.is_some()) {
            register(evaluator, class, method);
        }
        if let Some((status, span)) = status_of(evaluator, &Annotations::of_class(class)) {
            let answer = answering(evaluator, status, span);
            call_model(evaluator, "jvm.on_error", vec![class.value(), answer], span);
        }
    }
    for file in &evaluator.program.entries {
        let Some(module) = evaluator.load(*file) else { continue };
        let holders = classes.iter().filter(|class| class.span().file == *file).chain([&module]);
        if let Some(main) = holders.filter_map(|holder| holder.get("main")).next() {
            evaluator.run_at_startup(&main);
        }
    }
}

/// An error handler that answers with this status.
fn answering<'a>(evaluator: &mut Evaluator<'a>, status: Value<'a>, span: Span) -> Value<'a> {
    let answer = evaluator.object_of_type("spring/status", span);
    evaluator.set(&answer, Slot::Status, status, Some(span));
    Value::Part(answer, "respond".into())
}

fn status_of<'a>(evaluator: &mut Evaluator<'a>, annotations: &Annotations<'a>) -> Option<Given<'a>> {
    annotations.find(&["ResponseStatus"])?.get(evaluator, &["value", "code"])
}

/// A controller's mappings may be written on an interface that it implements.
fn routes_of<'a>(evaluator: &mut Evaluator<'a>, class: &Handle<'a>) -> Vec<Handler<'a>> {
    let own = Annotations::of_class(class).with_composed(evaluator);
    let Some((controller, rule)) = own.with_role(evaluator, AnnotationRole::Controller) else { return Vec::new() };
    if own.has_role(evaluator, AnnotationRole::Client) {
        return Vec::new();
    }
    let lineage = evaluator.own_classes(class);
    let prefixes = match lineage.iter().find_map(|class| Mapping::of(evaluator, &Annotations::of_class(class))) {
        Some(mapping) => mapping.into_paths(),
        // The same attribute may hold a bean's name.
        None => vec![controller.text(evaluator, &rule.path.0).filter(|path| path.starts_with('/')).unwrap_or_default()],
    };
    let root = context_path(evaluator);
    let mut routes = Vec::new();
    for declared in lineage.iter().flat_map(methods_of) {
        let Some(mapping) = Mapping::of(evaluator, &Annotations::of_method(&declared)) else { continue };
        let (methods, paths) = (mapping.methods, mapping.into_paths());
        let name = format!("{}/{}", declared.function.name, declared.function.parameters.len());
        let nearest = lineage.iter().find_map(|class| evaluator.innermost_function(&class.get(&name)?));
        let nearest = if declared.owner.as_ref() == Some(class) { Some(declared) } else { nearest };
        let Some(method) = nearest.filter(|method| method.function.body.is_some()) else { continue };
        note_limiter(evaluator, &method);
        routes::note_request_id(evaluator, &method);
        let function = evaluator.list(vec![class.value(), Value::Function(method.clone())], method.function.head);
        for path in prefixes.iter().flat_map(|prefix| paths.iter().map(move |path| format!("{prefix}/{path}"))) {
            let mut route = handler(Some(methods), format!("{root}/{path}"), function.clone(), method.function.head);
            route.functions.splice(0..0, async_limit(evaluator, &method));
            routes.push(route);
        }
    }
    routes
}

/// Spring MVC gives up on a handler that answers later, and on no other.
fn async_limit<'a>(evaluator: &mut Evaluator<'a>, method: &Closure<'a>) -> Option<Value<'a>> {
    let returned = method.function.returns.as_ref()?.last_name();
    if !matches!(returned, "Callable" | "CompletableFuture" | "CompletionStage" | "Mono") {
        return None;
    }
    let (time, span) = properties::get(evaluator, "spring.mvc.async.request-timeout")?;
    let limit = evaluator.object_of_type("spring/request_timeout", span);
    evaluator.assign_option(&limit, "request-timeout", &time, span);
    Some(limit.value())
}

pub fn context_path(evaluator: &mut Evaluator) -> String {
    let keys =
        ["server.servlet.context-path", "server.context-path", "spring.webflux.base-path", "quarkus.http.root-path"];
    keys.into_iter().find_map(|key| properties::text(evaluator, key)).unwrap_or_default()
}

fn note_limiter<'a>(evaluator: &mut Evaluator<'a>, method: &Closure<'a>) {
    let policies = Annotations::of_method(method).all_with_role(evaluator, AnnotationRole::Policy);
    if let Some((limiter, _)) =
        policies.iter().find(|(_, rule)| rule.makes.as_deref() == Some("resilience4j/rate_limiter"))
    {
        evaluator.add_limiter(Limiter {
            site: Site { span: limiter.span, symbol: (*method.symbol).into() },
            name: "Resilience4j's rate limiter".into(),
            per_process: true,
            uses: Vec::new(),
            advice: "limit at the gateway, or take buckets from a Bucket4j `ProxyManager` that all copies share".into(),
        });
    }
}

fn register<'a>(evaluator: &mut Evaluator<'a>, class: &Handle<'a>, method: &Rc<Closure<'a>>) {
    let (annotations, function) =
        (Annotations::of_method(method).with_composed(evaluator), Value::Function(method.clone()));
    let (name, span) = (&*method.function.name, method.function.head);
    let extends = |endings: &[&str]| beans::extends(evaluator, class, endings);
    if let Some((listener, rule)) = annotations.with_role(evaluator, AnnotationRole::Listener) {
        let function = match rule.makes.as_deref() {
            None => function,
            Some(kafka::LISTENER) => kafka::redelivered(evaluator, &listener, &annotations, function),
            Some(id) => {
                let policy = evaluator.object_of_type(id, listener.span);
                listener.configure(evaluator, &policy);
                let name = listener.text(evaluator, &rule.name.0);
                properties::bind_settings(evaluator, &policy, name.as_slice());
                evaluator.set(&policy, Slot::Function, function, Some(listener.span));
                policy.value()
            }
        };
        evaluator.add_handler(handler(None, String::new(), function, span));
    } else if let Some(handles) = annotations.find(&["ExceptionHandler"]) {
        let declared = method.function.parameters.first().and_then(|first| first.declared.as_ref());
        let declared = declared.map(|kind| evaluator.for_values_only(class.clone(), |evaluator| evaluator.eval(kind)));
        let types = handles.get(evaluator, &["value"]).map(|(types, _)| types).or(declared).unwrap_or_default();
        let fixed = status_of(evaluator, &annotations).map(|(status, span)| answering(evaluator, status, span));
        call_model(evaluator, "jvm.on_error", vec![types, fixed.unwrap_or(function)], span);
    } else if annotations.has_role(evaluator, AnnotationRole::Startup)
        || is_start_event(method, &annotations)
        || (name == "run" && extends(&["CommandLineRunner", "ApplicationRunner"]).is_some())
    {
        evaluator.run_at_startup(&function);
    } else if let Some((verb, servlet)) = name
        .strip_prefix("do")
        .and_then(|verb| verb.parse::<Method>().ok())
        .zip(Annotations::of_class(class).find(&["WebServlet"]))
    {
        for path in servlet.items(evaluator, &["value", "urlPatterns"]) {
            evaluator.add_handler(handler(Some(verb.into()), path.to_str().text, function.clone(), span));
        }
    } else if FILTERS.contains(&name)
        && extends(&["Filter", "FilterBean", "Interceptor", "InterceptorAdapter"]).is_some()
    {
        call_model(evaluator, "jvm.filter", vec![function], span);
    } else if let Some(base) = extends(&["ImplBase"]).filter(|_| annotations.has(&["Override"])) {
        evaluator.add_handler(grpc::handler(grpc::service_of(&base), name, function, span));
    } else if annotations.has(&["Override"])
        && !annotations.has_role(evaluator, AnnotationRole::Route)
        && implements_generated_api(evaluator, class)
        && let Some((verb, path)) = openapi::operation(evaluator, name)
    {
        let path = format!("{}/{path}", context_path(evaluator));
        evaluator.add_handler(handler(Some(verb.into()), path, function, span));
    } else if beans::is_factory(evaluator, method)
        && matches!(beans::return_type(evaluator, method), Value::Named(kind) if kind.ends_with("Runner"))
    {
        let runner = beans::made_by(evaluator, method);
        evaluator.run_at_startup(&runner);
    }
}

/// Whether it implements an interface that the repository lacks, and that is named as OpenAPI's generators name them.
fn implements_generated_api<'a>(evaluator: &Evaluator<'a>, class: &Handle<'a>) -> bool {
    let is_named_so = |name: &str| ["Api", "ApiDelegate", "Resource"].iter().any(|ending| name.ends_with(ending));
    evaluator.ancestry(class).iter().any(|base| matches!(base, Value::Named(name) if is_named_so(name)))
}

fn is_start_event(method: &Closure, annotations: &Annotations) -> bool {
    let kinds = method.function.parameters.iter().filter_map(|parameter| parameter.declared.as_ref());
    let mut events = kinds.map(Expr::last_name);
    annotations.has(&["EventListener"])
        && (method.function.parameters.is_empty()
            || events.any(|event| event.starts_with("Application") || event.starts_with("Context")))
}
