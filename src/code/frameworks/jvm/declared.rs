//! Clients that are declared as an interface or by name: Feign, Retrofit, Spring's HTTP interfaces, MicroProfile, gRPC.

use super::{aspects, clients, feign, package_at, properties, reactor};
use crate::code::eval::{Action, Called, Evaluator, Handle, Invocation, Shape, Value, shared_action};
use crate::code::ir::Expr;
use crate::code::ir::Variable;
use crate::code::models::{AnnotationRole, AnnotationRule, Slot};
use crate::code::wiring::annotations::{Annotation, Annotations};
use crate::code::wiring::routes::Mapping;
use crate::code::wiring::{container, grpc, routes};
use crate::model::HOLE;

/// The fields of an interface's instance: the client that sends its requests, and the breaker around them.
const CLIENT: &str = "declared client";
pub const GUARD: &str = "declared guard";

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "implement" => |evaluator, call| match call
            .arguments
            .values()
            .filter_map(Value::object)
            .find(|class| class.definition().is_some())
        {
            Some(interface) => implement(evaluator, interface, &call.subject).value(),
            None => Value::UNKNOWN,
        },
        "jvm_stub" => stub,
        "jvm_rpc" => rpc,
        _ => return None,
    };
    Some(action)
}

pub fn implement<'a>(evaluator: &mut Evaluator<'a>, interface: &Handle<'a>, client: &Handle<'a>) -> Handle<'a> {
    let instance = evaluator.make(Shape::Instance { class: interface.clone() }, interface.span());
    instance.put(CLIENT, client.value(), client.span());
    instance
}

/// What a framework injects for an annotated interface.
pub fn client<'a>(evaluator: &mut Evaluator<'a>, interface: &Handle<'a>) -> Option<Value<'a>> {
    let annotations = Annotations::of_class(interface);
    let (annotation, rule) = annotations.with_role(evaluator, AnnotationRole::Client)?;
    let id = rule.makes.as_deref()?;
    Some(container::build_once(evaluator, interface.span(), |evaluator| {
        evaluator.for_values_only(interface.clone(), |evaluator| match id {
            "feign/spring" => feign::client(evaluator, interface, &annotation).value(),
            _ => modelled_client(evaluator, interface, &annotation, rule).value(),
        })
    }))
}

/// A client of the rule's type. Properties know it by the name in its annotation, or by that of its interface.
fn modelled_client<'a>(
    evaluator: &mut Evaluator<'a>,
    interface: &Handle<'a>,
    annotation: &Annotation<'a>,
    rule: &AnnotationRule,
) -> Handle<'a> {
    let client = evaluator.object_of_type(rule.makes.as_deref().unwrap_or(""), annotation.span);
    annotation.configure(evaluator, &client);
    let package = package_at(evaluator, annotation.span);
    let name = interface.definition().map_or("", |class| &class.name);
    let qualified = format!("{package}.{name}");
    let names: Vec<_> =
        annotation.text(evaluator, &rule.name.0).into_iter().chain([format!("\"{qualified}\""), qualified]).collect();
    properties::bind_settings(evaluator, &client, &names);
    let url = evaluator.setting_value(&client, Slot::BaseUrl).to_str().text;
    if let Some((servers, span)) = super::discovery::listed_for(evaluator, &url) {
        evaluator.set(&client, Slot::BaseUrl, servers, Some(span));
    }
    implement(evaluator, interface, &client)
}

/// Sends the request that an interface's method stands for.
pub fn call<'a>(evaluator: &mut Evaluator<'a>, called: &Called<'_, 'a>) -> Option<Value<'a>> {
    let instance = called.this?.object()?;
    if let Some(prefix) = crate::code::wiring::settings::prefix_of(instance) {
        return Some(super::binding::mapped(evaluator, called.closure, &prefix));
    }
    let (client, method) = (instance.get(CLIENT)?, called.closure);
    let request = evaluator.copy_of(client.object()?, called.span);
    let Some(mapping) = Mapping::of(evaluator, &Annotations::of_method(method)) else {
        // Where the model gives the method, as for a model's API, every call sends the same kind of request.
        evaluator.held(&request, Slot::Method)?;
        return Some(evaluator.send(&request, "", called.span, false));
    };
    let of_class = Mapping::of(evaluator, &Annotations::of_class(method.owner.as_ref()?));
    let (prefix, own) = (of_class.as_ref().map_or("", Mapping::first_path), mapping.first_path());
    let path = if own.contains("://") {
        own.into()
    } else {
        [prefix.trim_end_matches('/'), own.trim_start_matches('/')].join("/")
    };
    let is_address = |parameter: &Variable| {
        let declared = parameter.declared.as_ref().map(Expr::last_name);
        declared == Some("URI") || Annotations::new(&parameter.decorators, None).has(&["Url"])
    };
    if let Some(position) = method.function.parameters.iter().position(is_address) {
        evaluator.set(
            &request,
            Slot::BaseUrl,
            Value::from_str(called.arguments.at(position).to_str()),
            Some(called.span),
        );
    }
    let has_base = evaluator.held(&request, Slot::BaseUrl).is_some() || path.contains("://");
    evaluator.set(
        &request,
        Slot::Url,
        Value::text(if has_base { path } else { format!("{HOLE}{path}") }),
        Some(called.span),
    );
    evaluator.set(&request, Slot::Method, Value::text(mapping.method().name()), Some(called.span));
    routes::pass_key(evaluator, &request, method, called.arguments);
    let returned = method.function.returns.as_ref().map_or("", Expr::last_name);
    if matches!(returned, "Call" | "Response") && !evaluator.is_a(&request, "microprofile/client") {
        evaluator.set(&request, Slot::Raises, Value::text("no-answer"), Some(called.span));
    }
    let guard: Vec<Handle> = instance.get(GUARD).iter().filter_map(Value::object).cloned().collect();
    let answer = aspects::run(evaluator, &guard, called, &mut |evaluator| {
        clients::exchange(evaluator, &request, "", called.span)
    });
    Some(if matches!(returned, "Mono" | "Flux") {
        reactor::started(evaluator, Value::UNKNOWN, called.span)
    } else {
        answer
    })
}

/// `CartGrpc.newBlockingStub(channel)`, or Kotlin's `CartGrpcKt.CartCoroutineStub(channel)`.
fn stub<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let name = call.subject.read().library.as_ref().map_or(String::new(), |library| library.name.to_string());
    grpc::name_stub(evaluator, &call.subject, grpc::service_of_holder(&name));
    evaluator.set(&call.subject, Slot::Mode, Value::text(call.name), None);
    call.subject.value()
}

/// A method of an async stub that takes only an observer opens a stream, which is meant to last.
fn rpc<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let is_stream = call.arguments.positional.len() == 1 && call.get(evaluator, Slot::Mode).as_str() == Some("newStub");
    if is_stream && evaluator.written(&call.subject, Slot::Deadline).is_none() {
        evaluator.set(&call.subject, Slot::Deadline, Value::UNKNOWN, Some(call.span));
    }
    shared_action("send", evaluator, call)
}

/// `@GrpcClient("name")`, whose address is a property.
pub fn grpc_client<'a>(
    evaluator: &mut Evaluator<'a>,
    annotation: &Annotation<'a>,
    variable: &'a Variable,
) -> Value<'a> {
    let (stub, name) = (
        evaluator.object_of_type("grpc/injected", annotation.span),
        annotation.text(evaluator, &["value"]).unwrap_or_default(),
    );
    evaluator.set(&stub, Slot::BaseUrl, Value::text(&name), Some(annotation.span));
    properties::bind_settings(evaluator, &stub, &[name]);
    let kind = variable.declared.as_ref().map_or("", Expr::last_name);
    grpc::name_stub(evaluator, &stub, grpc::service_of(kind));
    stub.value()
}
