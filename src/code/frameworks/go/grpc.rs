//! Generated gRPC code, known by its names, and interceptors.

use crate::code::eval::{Action, Arguments, Evaluator, Handle, Handler, Invocation, Value, shared_action};
use crate::code::lang::go::stubs::{served_service, stub_service};
use crate::code::models::{Slot, Version, last_part};
use crate::code::wiring::{grpc, queries};
use crate::model::Span;

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "generated" => |_, call| match call.arguments.at(0) {
            Value::Unknown(_) => Value::Named(format!("generated.{}", call.arguments.at(1).to_str().text).into()),
            known => known,
        },
        "dialer" => dialer,
        "dial" => |evaluator, call| {
            if is_in_process(evaluator, &call.subject) {
                evaluator.set(&call.subject, Slot::BaseUrl, Value::UNKNOWN, Some(call.span));
            }
            call.subject.value()
        },
        "rpc" => rpc,
        "invoke" => |evaluator, call| {
            let Some(stub) = call.receiver.object() else { return Value::UNKNOWN };
            let (method, span) = stub.entry(METHOD).unwrap_or((Value::UNKNOWN, call.span));
            let inner = evaluator.setting_value(stub, Slot::Arguments).object().and_then(Handle::items);
            intercepted(evaluator, stub, (&method, span), call.arguments.at(0), &inner.unwrap_or_default())
        },
        "retry_interceptor" => retry_interceptor,
        "grpc_server" => grpc_server,
        _ => return None,
    };
    Some(action)
}

/// `NewCartClient(connection)` makes a stub, and `RegisterCartServer(server, value)` serves the value's methods.
pub fn generated<'a>(
    evaluator: &mut Evaluator<'a>,
    name: &str,
    arguments: &Arguments<'a>,
    span: Span,
) -> Option<Value<'a>> {
    if let Some(service) = served_service(last_part(name)) {
        serve(evaluator, service, arguments, span);
        return Some(Value::UNKNOWN);
    }
    let (service, connection) = (stub_service(last_part(name))?, arguments.at(0));
    let connection = connection.object().filter(|_| evaluator.is_of(&connection, "grpc/connection"))?;
    if is_in_process(evaluator, connection) {
        return Some(Value::UNKNOWN);
    }
    let stub = evaluator.object_of_type("grpc/stub", span);
    if connection.is_foreign() {
        evaluator.set(&stub, Slot::Timeout, Value::UNKNOWN, Some(span));
    } else {
        evaluator.absorb(&stub, connection);
    }
    grpc::name_stub(evaluator, &stub, service);
    Some(stub.value())
}

fn serve<'a>(evaluator: &mut Evaluator<'a>, service: &str, arguments: &Arguments<'a>, span: Span) {
    let instance = arguments.at(1);
    let Some(class) = instance.object().and_then(Handle::class) else { return };
    for (name, method, _) in class.entries().into_iter().filter(|(name, ..)| name.starts_with(char::is_uppercase)) {
        let Some(closure) = evaluator.innermost_function(&method) else { continue };
        // A streaming method has no context parameter, and is read on its own.
        if let [_, context, _] = &closure.function.parameters[..]
            && super::serving::declared_name(context) == "Context"
        {
            let function = evaluator.member(instance.likeliest(), name, span);
            let (router, passes) = (arguments.at(0).object().cloned(), "grpc/context _".into());
            evaluator.add_handler(Handler { router, passes, ..grpc::handler(service, &name, function, span) });
        }
    }
}

/// The interceptors in a list that are the repository's own functions.
fn own_interceptors<'a>(evaluator: &mut Evaluator<'a>, object: &Handle<'a>) -> Vec<Value<'a>> {
    let listed = evaluator.all_held(object, Slot::Around).into_iter().flat_map(|held| held.value.flattened());
    listed.filter(|interceptor| evaluator.is_callable(interceptor)).collect()
}

fn grpc_server<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    for interceptor in own_interceptors(evaluator, &call.subject) {
        let (router, passes) = (Some(call.subject.clone()), "grpc/context _ _ net-http/next".into());
        let functions = vec![interceptor];
        evaluator.add_middleware(
            Handler { router, methods: None, path: String::new(), functions, passes, span: call.span },
            false,
        );
    }
    call.subject.value()
}

const METHOD: &str = "(method)";

fn rpc<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (stub, span) = (&call.subject, call.span);
    if evaluator.version("google.golang.org/grpc").is_some_and(|version| version < Version::new(1, 69, 0)) {
        evaluator.set(stub, Slot::Spread, Value::text("0 1"), Some(span));
    }
    // A method that takes no request opens a stream, which is meant to last.
    if call.arguments.positional.len() == 1 && super::policies::deadline_of(evaluator, &call.arguments.at(0)).is_none()
    {
        evaluator.set(stub, Slot::Deadline, Value::UNKNOWN, Some(span));
    }
    let options: Vec<Handle> = call.arguments.values().skip(2).filter_map(Value::object).cloned().collect();
    let listed = evaluator.all_held(stub, Slot::Around).into_iter().flat_map(|held| held.value.flattened());
    let retrying = listed.filter(|interceptor| evaluator.is_of(interceptor, "grpc-middleware/retry")).last();
    if let Some(interceptor) = retrying.as_ref().and_then(Value::object).filter(|_| !options.is_empty()) {
        // Options on the call take the place of the interceptor's own, for this call.
        let changed = evaluator.copy_of(interceptor, span);
        options.iter().for_each(|option| evaluator.absorb(&changed, option));
        evaluator.replace(stub, Slot::Around, &interceptor.value(), changed.value());
    }
    let interceptors = own_interceptors(evaluator, stub);
    let error = intercepted(evaluator, stub, (&Value::text(call.name), span), call.arguments.at(0), &interceptors);
    evaluator.list(vec![Value::UNKNOWN, error], span)
}

/// Runs the first interceptor with an invoker that runs the rest. Returns the call's error.
fn intercepted<'a>(
    evaluator: &mut Evaluator<'a>,
    stub: &Handle<'a>,
    (method, span): (&Value<'a>, Span),
    context: Value<'a>,
    interceptors: &[Value<'a>],
) -> Value<'a> {
    let (next, mark, sends) = (evaluator.copy_of(stub, span), evaluator.mark(), evaluator.sends());
    let Some((first, rest)) = interceptors.split_first() else {
        evaluator.set(&next, Slot::Signal, context, Some(span));
        evaluator.send(&next, &method.to_str().text, span, false);
        return evaluator.error_since(mark);
    };
    let inner = evaluator.list(rest.to_vec(), span);
    evaluator.set(&next, Slot::Arguments, inner, Some(span));
    next.put(METHOD, method.clone(), span);
    let given = [context, Value::UNKNOWN, Value::UNKNOWN, Value::UNKNOWN, Value::UNKNOWN, next.value()];
    let error = evaluator.call(first, Arguments::of(given, span), span);
    if evaluator.sends() > sends { error } else { intercepted(evaluator, stub, (method, span), Value::UNKNOWN, rest) }
}

/// go-grpc-middleware's interceptor does nothing until `WithMax` is given, here or on a call.
fn retry_interceptor<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if evaluator.written(&call.subject, Slot::Attempts).is_none() && !has_limit_somewhere(evaluator) {
        let reason = "the retry interceptor is off until it is given `WithMax`".into();
        evaluator.report_ineffective(call.span, reason, "pass `WithMax(3)`, or remove the interceptor".into());
    }
    shared_action("copy", evaluator, call)
}

fn has_limit_somewhere(evaluator: &Evaluator) -> bool {
    !queries::calls_of(evaluator, &evaluator.program.members, "WithMax").is_empty()
}

/// The mode of a connection whose dialer gives a pipe within the process. Its target is then only a label.
const IN_PROCESS: &str = "in process";

fn dialer<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (dial, scope, span) = (call.arguments.at(0), evaluator.scope(), call.span);
    let results = evaluator.for_values_only(scope, |this| this.call(&dial, Arguments::from_framework([], span), span));
    if results.flattened().first().is_some_and(|connection| evaluator.is_of(connection, "grpc/pipe")) {
        evaluator.set(&call.subject, Slot::Mode, Value::text(IN_PROCESS), Some(span));
    }
    call.subject.value()
}

fn is_in_process<'a>(evaluator: &mut Evaluator<'a>, connection: &Handle<'a>) -> bool {
    evaluator.setting_value(connection, Slot::Mode).as_str() == Some(IN_PROCESS)
}
