//! The host: how a program starts, and the endpoints, workers and limiters that it runs.

use super::names::{
    self, attribute_text, attributes, call_back, callbacks, kept, name_of, shared, type_argument, type_name,
};
use super::{TOP_LEVEL, configuration, container};
use crate::code::eval::{Action, Arguments, Evaluator, Handle, Handler, Invocation, Value, shared_action};
use crate::code::ir::{Function, Role};
use crate::code::library::Slot;
use crate::model::{Method, Methods, Span, grpc_path};

/// The builder, its services, their provider and the application are one object.
pub const HOST: &str = "hosting/host";
/// On the shelf once services are no longer being registered.
pub const BUILT: &str = "host is built";
const LIMITER: &str = "rate limiter";

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "host" => |evaluator, _| shared(evaluator, HOST),
        "build_host" => |evaluator, call| {
            evaluator.shelf.insert(BUILT.into(), Value::Null);
            call.receiver.clone()
        },
        "configure_host" => configure,
        "use_startup" => use_startup,
        "map_route" => map_route,
        "map_group" => |evaluator, call| {
            let group = evaluator.object_of_type("aspnetcore/group", call.span);
            evaluator.add_mount(&group, call.receiver.object(), &template(&call.arguments.at(0).to_str().text));
            group.value()
        },
        "map_grpc_service" => map_grpc_service,
        "add_limiter" => |evaluator, call| {
            evaluator.shelf.insert(LIMITER.into(), call.subject.value());
            call.receiver.clone()
        },
        "use_limiter" => use_limiter,
        _ => return None,
    };
    Some(action)
}

pub fn start(evaluator: &mut Evaluator) {
    let program = evaluator.program;
    let Some(span) = program.members.first().copied().map(Span::start_of) else { return };
    configuration::load(evaluator, span);
    let (host, settings) = (shared(evaluator, HOST), shared(evaluator, configuration::SECTION));
    let environment = configuration::environment_name(evaluator);
    evaluator.set_member(&host, "Configuration".into(), settings, span);
    evaluator.set_member(&host, "EnvironmentName".into(), environment, span);
    let classes: Vec<Handle> = program.relevant.iter().flat_map(|file| names::classes_in(evaluator, *file)).collect();
    for file in &program.entries {
        let holders: Vec<Handle> =
            evaluator.load(*file).into_iter().chain(names::classes_in(evaluator, *file)).collect();
        if let Some(main) = holders.iter().find_map(|holder| holder.get(TOP_LEVEL)) {
            evaluator.run_at_startup(&main);
        }
    }
    evaluator.shelf.insert(BUILT.into(), Value::Null);
    container::run_untyped_factories(evaluator, span);
    for made_by in kept(evaluator, container::HOSTED) {
        start_worker(evaluator, &made_by, span);
    }
    classes
        .iter()
        .filter(|class| name_of(&class.value()).ends_with("Controller"))
        .for_each(|class| add_controller(evaluator, class));
}

/// Runs callbacks whose parameters are all parts of the host.
pub fn configure<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    for callback in callbacks(evaluator, call.arguments) {
        call_back(evaluator, &callback, |_, _| call.receiver.clone());
    }
    call.receiver.clone()
}

fn use_startup<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let class = call.arguments.types.first().cloned().unwrap_or(call.arguments.at(0));
    let startup = container::build(evaluator, &class, call.span);
    for step in ["ConfigureServices", "Configure"] {
        let method = evaluator.member(&startup, step, call.span);
        evaluator.run_at_startup(&method);
    }
    call.receiver.clone()
}

fn start_worker<'a>(evaluator: &mut Evaluator<'a>, made_by: &Value<'a>, span: Span) {
    let worker = container::build(evaluator, made_by, span);
    let [start, work] = ["StartAsync", "ExecuteAsync"].map(|name| evaluator.member(&worker, name, span));
    evaluator.run_at_startup(&start);
    if let Some(closure) = evaluator.innermost_function(&work) {
        let handler = handler(evaluator, work, String::new(), closure.function.head);
        evaluator.add_handler(Handler { methods: None, passes: String::new(), ..handler });
    }
}

pub fn handler<'a>(evaluator: &Evaluator<'a>, function: Value<'a>, path: String, span: Span) -> Handler<'a> {
    let parameters = evaluator.innermost_function(&function).map_or(&[][..], |closure| &closure.function.parameters);
    let mut types = parameters.iter().filter_map(|parameter| parameter.declared.as_ref()).map(type_name);
    let has_context = types.any(|name| matches!(name, "CancellationToken" | "ServerCallContext"));
    let passes = if has_context { "context" } else { "" }.into();
    Handler { router: None, methods: Some(Methods::ALL), path, functions: vec![function], passes, span }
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
    name.trim_start_matches("Map").trim_start_matches("Http").to_ascii_uppercase().parse().ok()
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
    let service =
        bases.filter_map(|base| Some(name_of(&base).strip_suffix("Base")?.to_string())).next().unwrap_or_default();
    let instance = container::resolve(evaluator, &class.value(), None, call.span);
    for (function, method) in names::methods_of(evaluator, class) {
        let bound = Value::Bound((method, instance.clone()).into());
        let handler = handler(evaluator, bound, grpc_path(&service, &function.name), function.head);
        if !handler.passes.is_empty() {
            evaluator.add_handler(handler);
        }
    }
    call.receiver.clone()
}

fn add_controller<'a>(evaluator: &mut Evaluator<'a>, class: &Handle<'a>) {
    let (name, classes) = (name_of(&class.value()), evaluator.own_classes(class));
    if names::projects(evaluator).is_some_and(|projects| projects.derived.contains_key(&name)) {
        return;
    }
    let mut inherited = classes.iter().filter_map(Handle::definition).flat_map(|class| attributes(&class.decorators));
    let prefix =
        inherited.find(|(name, _)| *name == "Route").and_then(|(_, route)| attribute_text(evaluator, class, route));
    container::note_short_lived(evaluator, &class.value());
    let instance = container::build(evaluator, &class.value(), class.span());
    let methods: Vec<_> = classes.iter().flat_map(|class| names::methods_of(evaluator, class)).collect();
    for (function, method) in methods.into_iter().filter(|(function, _)| is_action(function)) {
        let routing =
            || attributes(&function.decorators).filter(|(name, _)| *name == "Route" || verb_in(name).is_some());
        let verbs: Methods = routing().filter_map(|(name, _)| verb_in(name)).collect();
        let own = routing().find_map(|(_, attribute)| attribute_text(evaluator, class, attribute));
        let path = match (&prefix, own) {
            (_, Some(own)) if own.starts_with(['/', '~']) => own.trim_start_matches('~').into(),
            (None, None) => "[controller]/[action]".into(),
            (prefix, own) => format!("{}/{}", prefix.as_deref().unwrap_or(""), own.unwrap_or_default()),
        };
        let path = path.replace("[controller]", name.trim_end_matches("Controller"));
        let path = path.replace("[action]", function.name.trim_end_matches("Async"));
        let handler =
            handler(evaluator, Value::Bound((method, instance.clone()).into()), template(&path), function.head);
        evaluator.add_handler(Handler {
            methods: Some(if verbs == Methods::NONE { Methods::ALL } else { verbs }),
            ..handler
        });
    }
}

fn is_action(function: &Function) -> bool {
    let results = function.returns.iter().flat_map(|kind| [Some(kind), type_argument(kind)]).flatten();
    let is_routed = attributes(&function.decorators).any(|(name, _)| name == "Route" || verb_in(name).is_some());
    function.role == Role::Plain && (is_routed || results.map(type_name).any(|name| name.ends_with("ActionResult")))
}

/// The middleware limits nothing until a policy is global or an endpoint asks for one.
fn use_limiter<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some(limiter) = evaluator.shelf.get(LIMITER).and_then(Value::object).cloned() else {
        return call.receiver.clone();
    };
    let program = evaluator.program;
    let uses = |words: &[&str]| {
        program.members.iter().any(|file| words.iter().any(|word| program.scan.files.text(*file).contains(word)))
    };
    if !uses(&["GlobalLimiter", "RequireRateLimiting", "EnableRateLimiting"]) {
        let reason = "no endpoint asks for this rate limiter's policies, and it has no global one".into();
        evaluator.report_ineffective(
            limiter.span(),
            reason,
            "call `RequireRateLimiting` on the endpoints, or set `GlobalLimiter`".into(),
        );
    } else if uses(&["WindowLimiter", "WindowRateLimiter", "TokenBucket"]) && !uses(&["RedisRateLimit"]) {
        let throttles = evaluator.setting_value(&limiter, Slot::Status).as_status() == Some(429);
        evaluator.set(
            &limiter,
            Slot::SendsRetryAfter,
            Value::Bool(!throttles || uses(&["RetryAfter", "Retry-After"])),
            None,
        );
        let arguments = Arguments::default();
        shared_action(
            "limit",
            evaluator,
            &Invocation { receiver: limiter.value(), subject: limiter, arguments: &arguments, ..*call },
        );
    }
    call.receiver.clone()
}
