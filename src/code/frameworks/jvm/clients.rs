//! HTTP clients: the transport that the classpath gives Spring's, and their interceptors.

use super::{balancing, last_function, methods};
use crate::code::eval::{Action, Arguments, Evaluator, Handle, Invocation, Value};
use crate::code::ir::walk::Node;
use crate::code::ir::{Expr, Stmt};
use crate::code::lang::jvm::syntax;
use crate::code::models::Slot;
use crate::code::wiring::queries;
use crate::model::{Method, Outcomes, Span};

/// The field of a request on its way through interceptors that lists those still to come.
pub const CHAIN: &str = "interceptors left";
const PROCEEDED: &str = "proceeded";
const SENT: &str = "sent";

const APACHE_5: (&[&str], &str) = (&["httpclient5", "feign-hc5"], "httpclient5/client");
const APACHE_4: (&[&str], &str) = (&["feign-httpclient"], "httpclient4/client");
const JETTY: (&[&str], &str) = (&["jetty-client"], "spring-web/jetty");
const NETTY: (&[&str], &str) = (&["reactor-netty", "starter-webflux", "starter-gateway"], "reactor-netty/client");
const OKHTTP: (&[&str], &str) = (&["okhttp"], "okhttp/client");

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "verb" => verb,
        "uri" => uri,
        "request_timeout" => request_timeout,
        "exchange" => |evaluator, call| exchange(evaluator, &call.subject, call.name, call.span),
        "exchange_then" => exchange_then,
        "retrieve" => retrieve,
        "read_connection" => read_connection,
        "aws_client" => aws_client,
        "on_status" => on_status,
        _ => return None,
    };
    Some(action)
}

/// The SDK's builders all end in `build`, and only a service's own makes a client.
fn aws_client<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if !call.subject.read().library.as_ref().is_some_and(|builder| builder.name.contains(".services.")) {
        return call.subject.value();
    }
    let client = evaluator.object_of_type("aws/client", call.span);
    evaluator.absorb(&client, &call.subject);
    evaluator.note_client(&client);
    client.value()
}

/// The request that a builder's method changes: the receiver, unless the call starts a new one.
fn request_of<'a>(evaluator: &Evaluator<'a>, call: &Invocation<'_, 'a>) -> Handle<'a> {
    call.receiver
        .object()
        .filter(|own| evaluator.kind_of(own).id == evaluator.kind_of(&call.subject).id)
        .unwrap_or(&call.subject)
        .clone()
}

/// Sets the method that the called name stands for, as in `post` or `HttpPost`.
fn verb<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let request = request_of(evaluator, call);
    if let Ok(method) = call.name.trim_start_matches("Http").parse::<Method>() {
        evaluator.set(&request, Slot::Method, Value::text(method.name()), Some(call.span));
    }
    request.value()
}

/// A builder's method sets the timeout, and a request's gives it as an `Optional`.
fn request_timeout<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let request = request_of(evaluator, call);
    let Some((time, span)) = call.arguments.positional.first() else {
        return evaluator.held(&request, Slot::Timeout).map_or(Value::Null, |held| held.value);
    };
    evaluator.set(&request, Slot::Timeout, time.clone(), Some(*span));
    request.value()
}

/// The address is text, or a function that builds it.
fn uri<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (request, given) = (request_of(evaluator, call), call.arguments.at(0));
    let url = if evaluator.is_callable(&given) {
        evaluator.call(&given, Arguments::of([Value::text("")], call.span), call.span)
    } else {
        given
    };
    evaluator.set(&request, Slot::Url, url, Some(call.span));
    request.value()
}

/// From Spring Framework 6.2, `retrieve()` sends nothing until something is asked of what it returns.
fn retrieve<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let is_whole_statement = |node| matches!(node, Node::Stmt(Stmt::Expr(expr)) if expr.span == call.span);
    if evaluator.version("spring-boot").is_some_and(|boot| (boot.major, boot.minor) >= (3, 4))
        && evaluator.program.scan.files.text(call.span.file)[call.span.end as usize..]
            .trim_start()
            .starts_with([';', '}'])
        && queries::walk_file(evaluator, call.span.file).any(is_whole_statement)
    {
        return Value::UNKNOWN;
    }
    exchange(evaluator, &call.subject, call.name, call.span)
}

/// Sends the request, and hands the answer to the call's function if it has one.
pub fn exchange_then<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let answer = exchange(evaluator, &call.subject, "", call.span);
    let Some(function) = last_function(evaluator, call) else { return answer };
    let count = evaluator.innermost_function(&function).map_or(1, |closure| closure.function.parameters.len());
    evaluator.call(&function, Arguments::of(vec![answer; count], call.span), call.span)
}

/// A connection sends its request when its answer is first looked at.
fn read_connection<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let connection = call.receiver.object().unwrap_or(&call.subject);
    if !is_http(evaluator, connection) {
        return Value::UNKNOWN;
    }
    if connection.get(SENT).is_none() {
        connection.put(SENT, Value::Bool(true), call.span);
        evaluator.send(&call.subject, "", call.span, false);
    }
    if call.name.ends_with("Stream") {
        evaluator.throw_on(
            Outcomes::ERROR_STATUSES,
            Value::Failure(evaluator.catalog.error_family(evaluator.kind_of(connection))),
        );
    }
    if call.name == "getResponseCode" { Value::Status } else { Value::UNKNOWN }
}

/// A URL can also name a file or an entry of a jar, so it takes a scheme, or a cast where the connection is opened.
fn is_http<'a>(evaluator: &mut Evaluator<'a>, connection: &Handle<'a>) -> bool {
    let opened = connection.span();
    let is_cast = |(kind, value): (&str, &Expr)| {
        matches!(kind, "HttpURLConnection" | "HttpsURLConnection") && value.span.contains(opened)
    };
    queries::walk_file(evaluator, opened.file).exprs().filter_map(syntax::as_cast).any(is_cast)
        || evaluator.written(connection, Slot::Url).is_some_and(|(url, _)| url.to_str().text.starts_with("http"))
}

/// `onStatus(test, handler)` takes the place of the error that those statuses raise.
fn on_status<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (test, handler, span) = (call.arguments.at(0), call.arguments.at(1), call.span);
    let is_reactive = call.receiver.object().is_some();
    evaluator.catch_since(call.mark, None, Value::UNKNOWN, |evaluator, error| {
        let Value::Failure(family) = error else { return raise(evaluator, &error) };
        evaluator.throw_on(!Outcomes::ERROR_STATUSES, error.clone());
        let truth = evaluator.call(&test, Arguments::of([Value::Status], span), span).truth();
        let handle = |evaluator: &mut Evaluator<'a>| {
            let made =
                evaluator.call(&handler, Arguments::of([Value::Answer(family), Value::Answer(family)], span), span);
            let is_error = matches!(made, Value::Made(_)) || made.object().is_some_and(|made| made.class().is_some());
            if is_reactive { raise(evaluator, if is_error { &made } else { &error }) } else { Value::UNKNOWN }
        };
        evaluator.branch(truth, handle, |evaluator| raise(evaluator, &error))
    });
    call.receiver.clone()
}

fn raise<'a>(evaluator: &mut Evaluator<'a>, error: &Value<'a>) -> Value<'a> {
    evaluator.throw(error);
    Value::UNKNOWN
}

/// Sends a request through its client's interceptors and transport.
pub fn exchange<'a>(evaluator: &mut Evaluator<'a>, request: &Handle<'a>, name: &str, span: Span) -> Value<'a> {
    let raises = evaluator.setting_value(request, Slot::Raises);
    if evaluator.is_a(request, "spring-web/client") {
        run_on_transport(evaluator, request, span);
        evaluator.set(request, Slot::Raises, raises.clone(), None);
        if evaluator.flag(request, Slot::Service) {
            let is_reactive = evaluator.is_a(request, "spring-web/web_client");
            let host = crate::model::Address::parse(&evaluator.url_of(request).0.text).host.unwrap_or_default();
            let balancer = balancing::retries(
                evaluator,
                &host,
                is_reactive,
                evaluator.written(request, Slot::Service).map_or(span, |(_, at)| at),
            );
            balancer
                .into_iter()
                .for_each(|balancer| evaluator.set(request, Slot::Around, balancer.value(), Some(span)));
        }
    }
    if let Some((_, at)) =
        evaluator.written(request, Slot::Enabled).filter(|(resends, _)| resends.same(&Value::Bool(false)))
    {
        evaluator.set(request, Slot::Within, Value::Bool(false), Some(at));
    }
    let given: Vec<Value> =
        evaluator.all_held(request, Slot::Around).iter().flat_map(|held| held.value.flattened()).collect();
    let interceptors: Vec<Value> = given.iter().filter_map(|one| methods::as_function(evaluator, one)).collect();
    if interceptors.is_empty() {
        return evaluator.send(request, name, span, false);
    }
    // An interceptor sees a status as an answer; it is raised only further out.
    evaluator.set(request, Slot::Raises, Value::text("no-answer"), Some(span));
    request.put(CHAIN, evaluator.list(interceptors, span), span);
    request.put(SENT, Value::text(name), span);
    let (mark, wraps) = (evaluator.mark(), evaluator.is_a(request, "spring-web/template"));
    if wraps {
        evaluator.set(request, Slot::Errors, Value::text("spring-web/intercepted"), Some(span));
    }
    let mut answer = proceed(evaluator, request, &Value::Missing);
    if wraps {
        let own = Value::Failure(evaluator.catalog.error_family(evaluator.kind_of(request)));
        let unwrapped = Value::Named("java.io.IOException".into());
        answer = evaluator.catch_since(mark, Some(&unwrapped), answer, |evaluator, _| raise(evaluator, &own));
    }
    if raises.as_str() == Some("any") {
        evaluator.throw_on(
            Outcomes::ERROR_STATUSES,
            Value::Failure(evaluator.catalog.error_family(evaluator.kind_of(request))),
        );
    }
    answer
}

/// Hands the request to the next interceptor, or sends it. Of what an interceptor changes, only a key matters.
pub fn proceed<'a>(evaluator: &mut Evaluator<'a>, chain: &Handle<'a>, changed: &Value<'a>) -> Value<'a> {
    let Some(((left, span), name)) = chain.entry(CHAIN).zip(chain.get(SENT)) else { return Value::UNKNOWN };
    chain.put(PROCEEDED, Value::Bool(true), span);
    let next = evaluator.copy_of(chain, span);
    if let Some((key, at)) = changed.object().and_then(|request| evaluator.written(request, Slot::IdempotencyKey)) {
        evaluator.set(&next, Slot::IdempotencyKey, key, Some(at));
    }
    let left = left.flattened();
    let Some((interceptor, rest)) = left.split_first() else {
        return evaluator.send(&next, &name.to_str().text, span, false);
    };
    next.put(CHAIN, evaluator.list(rest.to_vec(), span), span);
    next.put(SENT, name, span);
    let count = evaluator.innermost_function(interceptor).map_or(1, |closure| closure.function.parameters.len());
    let answer = evaluator.call(interceptor, Arguments::of(vec![next.value(); count], span), span);
    if next.get(PROCEEDED).is_some() { answer } else { proceed(evaluator, &next, &Value::Missing) }
}

/// Gives one of Spring's requests the behaviour of the client under it. Its own timeout wins.
fn run_on_transport<'a>(evaluator: &mut Evaluator<'a>, request: &Handle<'a>, span: Span) {
    let timeout = evaluator.held(request, Slot::Timeout).filter(|held| held.span.is_some());

    // A builder takes the factory's class, or a function that makes one.
    let factory = evaluator.written(request, Slot::Store).map(|(factory, at)| match factory {
        Value::Function(_) | Value::Bound(_) | Value::Named(_) => {
            (evaluator.call(&factory, Arguments::default(), at), at)
        }
        _ => (factory, at),
    });
    match factory {
        _ if request.is_foreign() => return,
        Some((Value::Object(settings), _)) if evaluator.is_a(&settings, "spring-web/factory_settings") => {
            evaluator.set(request, Slot::Mode, Value::text("boot"), None);
            run_on_detected(evaluator, request, span);
            evaluator.absorb(request, &settings);
        }
        Some((Value::Object(transport), _)) if transport.is_library() => evaluator.absorb(request, &transport),
        Some((_, at)) => evaluator.set(request, Slot::Timeout, Value::UNKNOWN, Some(at)),
        None => run_on_detected(evaluator, request, span),
    }
    if let Some(held) = timeout {
        evaluator.hold(request, held);
    }
}

fn run_on_detected<'a>(evaluator: &mut Evaluator<'a>, request: &Handle<'a>, span: Span) {
    let (id, timeout) = detected(evaluator, request);
    let transport = evaluator.object_of_type(id, span);
    timeout.into_iter().for_each(|seconds| evaluator.set(&transport, Slot::Timeout, Value::number(seconds), None));
    evaluator.absorb(request, &transport);
}

/// The first client on the classpath, and the timeout that Spring gives it.
fn detected<'a>(evaluator: &mut Evaluator<'a>, request: &Handle<'a>) -> (&'static str, Option<f64>) {
    let build = &super::project(evaluator).build;
    let boot = evaluator.version("spring-boot").map_or((u64::MAX, 0), |boot| (boot.major, boot.minor));
    let is_injected = evaluator.setting_value(request, Slot::Mode).as_str() == Some("boot");
    let first = |choices: &[(&[&str], &'static str)]| {
        choices.iter().find(|(jars, _)| build.jar(jars).is_some()).map(|(_, id)| *id)
    };
    let id = match () {
        _ if evaluator.is_a(request, "spring-web/web_client") => return (NETTY.1, None),
        _ if !is_injected && evaluator.is_a(request, "spring-web/template") => "jdk/connection",
        _ if is_injected && boot.0 < 3 => {
            build.jars.get("httpclient").map(|_| APACHE_4.1).or(first(&[APACHE_4, OKHTTP])).unwrap_or("jdk/connection")
        }
        _ if is_injected && boot < (3, 4) => first(&[APACHE_5, JETTY, OKHTTP]).unwrap_or("jdk/connection"),
        _ => first(&[APACHE_5, JETTY, NETTY]).unwrap_or("jdk/client"),
    };
    (id, (id == NETTY.1 && !is_injected).then_some(10.0))
}
