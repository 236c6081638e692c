//! What a server registers: routes, routers, middleware, error handlers and jobs.

use rustc_hash::FxHashSet;

use super::{Arguments, Evaluator, Handle, Invocation, Value};
use crate::code::models::Slot;
use crate::model::{Method, Methods, Span, grpc_path};

#[derive(Clone)]
pub struct Handler<'a> {
    /// The router, class or module whose prefix and middleware it has.
    pub router: Option<Handle<'a>>,
    /// `None` for a job.
    pub methods: Option<Methods>,
    pub path: String,
    /// Middleware of its own, then the handler. A list of a class and a method is that method of the class's instance.
    pub functions: Vec<Value<'a>>,
    /// The types of the objects that the framework passes first, such as `node/request node/response`.
    /// One with `context` in its name carries the caller's deadline; `context` alone says so and passes nothing.
    pub passes: String,
    pub span: Span,
}

pub(super) struct Mount<'a> {
    pub child: Handle<'a>,
    pub parent: Option<Handle<'a>>,
    pub prefix: String,
}

/// The place, path and methods of a handler, and its function with the scope that it closes over.
type Registration = (Span, String, Option<Methods>, Option<(Span, u32)>);

#[derive(Default)]
pub(super) struct Server<'a> {
    pub handlers: Vec<Handler<'a>>,
    pub mounts: Vec<Mount<'a>>,
    /// Each with how many handlers were registered before it, where that limits what it covers.
    pub middleware: Vec<(Handler<'a>, usize)>,
    /// The error types that each takes, and the function.
    pub error_handlers: Vec<(Option<Value<'a>>, Handler<'a>)>,
    /// What each is told from the others by.
    registered: FxHashSet<Registration>,
    /// The function of the route that is being read.
    pub serving: Option<Span>,
    /// The request that is being read, as far as it is known.
    pub request: (Option<Method>, Option<String>),
    /// The moment at which it began.
    pub began: u32,
    /// What the handler compared the unknown parts of the request with.
    pub tested_paths: Vec<String>,
    pub tested_methods: Vec<Method>,
}

impl<'a> Handler<'a> {
    fn of(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>, functions: Vec<Value<'a>>) -> Self {
        let owner = functions.last().and_then(|function| evaluator.innermost_function(function)?.owner.clone());
        let path = call.get(evaluator, Slot::Path).flattened().into_iter().next().unwrap_or(Value::Missing);
        Self {
            router: call
                .receiver
                .object()
                .map(Handle::first_of_copies)
                .or(owner)
                .or_else(|| evaluator.loaded_module(call.span.file)),
            methods: None,
            path: if path.is_nothing() { String::new() } else { path.to_str().text },
            functions,
            passes: call.get(evaluator, Slot::Arguments).as_str().unwrap_or("").into(),
            span: call.span,
        }
    }
}

/// The functions that a call registers: the one that it decorates, else all that it is given.
fn functions<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Vec<Value<'a>> {
    let given = call.arguments.positional.iter().flat_map(|(value, _)| value.flattened());
    let mut functions: Vec<Value> = given.filter(|value| evaluator.is_callable(value)).collect();
    if functions.is_empty() {
        functions.extend(evaluator.written(&call.subject, Slot::Function).map(|(function, _)| function));
    }
    functions
}

fn methods<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Methods {
    let named = Method::ALL.into_iter().find(|method| call.name.to_ascii_uppercase().contains(method.name()));
    let listed = evaluator.held(&call.subject, Slot::Method).filter(|held| held.span.is_some() || named.is_none());
    let listed: Methods = listed
        .iter()
        .flat_map(|held| held.value.flattened())
        .filter_map(|method| super::send::method_in(&method))
        .collect();
    if listed == Methods::NONE { named.map_or(Methods::ALL, Methods::from) } else { listed }
}

/// Registers a route. On a class, it sets the prefix of the class's routes and registers its verb methods.
pub(super) fn route<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let functions = functions(evaluator, call);
    let mut handler = Handler::of(evaluator, call, functions);
    let given = call.get(evaluator, Slot::Value);
    match (handler.functions.last().cloned(), given.object()) {
        (Some(function), _) => {
            handler.methods = Some(methods(evaluator, call));
            evaluator.add_handler(handler);
            if call.arguments.positional.len() == 1 && !matches!(given, Value::Missing) {
                function
            } else {
                call.receiver.clone()
            }
        }
        (None, Some(class)) if class.definition().is_some() => {
            evaluator.add_mount(class, handler.router.as_ref(), &handler.path);
            if call.receiver.object().is_some() || call.get(evaluator, Slot::Mode).as_str() == Some("verbs") {
                evaluator.add_verb_methods(class, &handler, None);
            }
            given
        }
        (None, Some(router)) => {
            evaluator.add_mount(router, handler.router.as_ref(), &handler.path);
            call.receiver.clone()
        }
        (None, None) => call.defer("route"),
    }
}

/// Registers each pair of a path and a function or a class in the list `value`.
pub(super) fn route_table<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let like = Handler::of(evaluator, call, Vec::new());
    for row in call.get(evaluator, Slot::Value).flattened() {
        let [path, target, ..] = &row.flattened()[..] else { continue };
        let handler = Handler { path: template_of(&path.to_str().text), ..like.clone() };
        if evaluator.is_callable(target) {
            evaluator.add_handler(Handler { methods: Some(Methods::ALL), functions: vec![target.clone()], ..handler });
        } else if let Some(class) = target.object().filter(|class| class.definition().is_some()) {
            evaluator.add_verb_methods(class, &handler, None);
        }
    }
    call.subject.value()
}

/// A path in which each segment that is a regular expression stands for any.
fn template_of(pattern: &str) -> String {
    let plain = pattern.replace("[^/]", ".").replace("/?", "/").replace(['^', '$'], "");
    let segments =
        plain.split('/').map(|segment| if segment.contains(['(', '[', '\\', '*', '+']) { "{}" } else { segment });
    segments.collect::<Vec<_>>().join("/")
}

/// Registers each method of `value`, an instance or a record of functions, as a method of the gRPC `service`.
pub(super) fn serve_methods<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let named = call.name.trim_start_matches("add_").trim_start_matches("Register");
    let named = named.trim_end_matches("_to_server").trim_end_matches("Servicer").trim_end_matches("Server");
    let service = match call.get(evaluator, Slot::Service) {
        Value::Named(name) | Value::Part(_, name) => {
            let name = name.trim_end_matches(".service");
            name.strip_suffix("Service").filter(|name| name.ends_with("Service")).unwrap_or(name).to_string()
        }
        Value::Missing => named.to_string(),
        other => other.to_str().text,
    };
    let given = call.get(evaluator, Slot::Value);
    let Some(object) = given.object() else { return Value::UNKNOWN };
    let holders = if object.class().is_some() { evaluator.own_classes(object) } else { [object.clone()].into() };
    for (name, ..) in
        holders.iter().flat_map(Handle::entries).filter(|(name, ..)| !name.starts_with('_') && !name.contains('/'))
    {
        let method = evaluator.member(&given, name, call.span);
        if evaluator.is_callable(&method) {
            let handler = Handler::of(evaluator, call, vec![method]);
            evaluator.add_handler(Handler {
                router: None,
                methods: Some(Methods::ALL),
                path: grpc_path(&service, &name),
                ..handler
            });
        }
    }
    Value::UNKNOWN
}

/// Puts routers under a prefix and adds middleware. In the mode `plugin`, a function is given a router to fill.
pub(super) fn mount<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let functions = functions(evaluator, call);
    let handler = Handler::of(evaluator, call, Vec::new());
    let given = call.arguments.values().flat_map(Value::flattened).filter(|value| !evaluator.is_callable(value));
    let routers: Vec<Handle> =
        given.filter_map(|value| value.object().filter(|router| router.is_library()).cloned()).collect();
    routers.iter().for_each(|router| evaluator.add_mount(router, handler.router.as_ref(), &handler.path));
    let mode = call.get(evaluator, Slot::Mode);
    for function in &functions {
        let parameters = evaluator.innermost_function(function).map_or(0, |closure| closure.function.parameters.len());
        let handler = Handler { functions: vec![function.clone()], ..handler.clone() };
        match mode.as_str() {
            Some("plugin") => {
                let child = evaluator.library_object(evaluator.kind_of(&call.subject), call.name, None, call.span);
                evaluator.add_mount(&child, handler.router.as_ref(), &handler.path);
                evaluator.call(function, Arguments::of([child.value(), call.arguments.at(1)], call.span), call.span);
            }
            Some("in order") if parameters == 4 => evaluator.host.server.error_handlers.push((None, handler)),
            Some("in order") => evaluator.host.server.middleware.push((handler, evaluator.host.server.handlers.len())),
            _ => evaluator.host.server.middleware.push((handler, 0)),
        }
    }
    evaluator.note_effect();
    match &functions[..] {
        [] if routers.is_empty() && mode.as_str() == Some("decorator") => call.defer("mount"),
        [function] if mode.as_str() == Some("decorator") => function.clone(),
        _ => call.receiver.clone(),
    }
}

/// Registers a task or a consumer, under the subject's own retries.
pub(super) fn job<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some((function, _)) = evaluator.written(&call.subject, Slot::Function) else { return call.defer("job") };
    let runs = if evaluator.is_wrapper(&call.subject.value()) { call.subject.value() } else { function };
    call.subject.write().library.iter_mut().for_each(|library| library.pending = None);
    evaluator.add_handler(Handler {
        router: None,
        methods: None,
        path: String::new(),
        functions: vec![runs],
        passes: String::new(),
        span: call.span,
    });
    call.subject.value()
}

/// Registers a function that turns errors of the types in `on` into an answer.
pub(super) fn on_error<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some((function, _)) = evaluator.written(&call.subject, Slot::Function) else { return call.defer("on_error") };
    let types = evaluator.written(&call.subject, Slot::On).map(|(types, _)| types);
    if !matches!(types, Some(Value::Number(_))) {
        let handler = Handler::of(evaluator, call, vec![function.clone()]);
        evaluator.host.server.error_handlers.push((types, handler));
    }
    function
}

impl<'a> Evaluator<'a> {
    pub fn add_handler(&mut self, handler: Handler<'a>) {
        self.note_effect();
        let function = handler.functions.last().and_then(|function| self.innermost_function(function));
        // At start-up, one decorator's wrapper stands for each function that it is put on.
        let is_starting = self.mode().starting;
        let function = function.map(|own| (own.function.span, if is_starting { own.scope.born() } else { 0 }));
        let identity = (handler.span, handler.path.clone(), handler.methods, function);
        if !self.mode().replaying && self.host.server.registered.insert(identity) {
            self.host.server.handlers.push(handler);
        }
    }

    /// With `in_order`, it covers only the routes that are registered after it.
    pub fn add_middleware(&mut self, middleware: Handler<'a>, in_order: bool) {
        self.note_effect();
        self.host.server.middleware.push((middleware, if in_order { self.host.server.handlers.len() } else { 0 }));
    }

    /// Narrows the latest route that the call at `span` registered.
    pub fn limit_methods(&mut self, span: Span, methods: Methods) {
        let route = self.host.server.handlers.iter_mut().rfind(|handler| handler.span == span);
        route.into_iter().for_each(|route| route.methods = Some(methods));
    }

    pub fn add_mount(&mut self, child: &Handle<'a>, parent: Option<&Handle<'a>>, prefix: &str) {
        self.note_effect();
        if parent != Some(child) {
            self.host.server.mounts.push(Mount {
                child: child.clone(),
                parent: parent.cloned(),
                prefix: prefix.into(),
            });
        }
    }

    /// Registers a class's `get`, `post` and so on, or the methods that `names` gives for those verbs.
    pub fn add_verb_methods(&mut self, class: &Handle<'a>, like: &Handler<'a>, names: Option<&Handle<'a>>) {
        for method in Method::ALL {
            let verb = method.name().to_ascii_lowercase();
            let name = names.map_or(Some(verb.clone()), |names| Some(names.get(&verb)?.as_str()?.to_string()));
            let function = name
                .and_then(|name| self.own_member(class, name.as_str().into(), like.span))
                .filter(|function| self.is_callable(function));
            if let Some(function) = function {
                let functions = vec![self.list(vec![class.value(), function], like.span)];
                self.add_handler(Handler { methods: Some(method.into()), functions, ..like.clone() });
            }
        }
    }
}
