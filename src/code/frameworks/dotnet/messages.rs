//! Message buses that find their handlers by themselves, and retry them: MassTransit and Wolverine.

use super::names::{methods_of, name_of};
use super::{hosting, services};
use crate::code::eval::{Action, Evaluator, Handle, Invocation, Value};
use crate::code::ir::walk::Walk;
use crate::code::ir::{Kind, Operator, Role};
use crate::code::lang::dotnet::types::{type_argument, type_name};
use crate::code::models::Slot;
use crate::code::wiring::callbacks::{call_back, shared};
use crate::code::wiring::routes;
use crate::model::Span;

#[derive(Default)]
struct Bus<'a> {
    /// Outermost first, each with the endpoint that it is for; `None` is the whole bus.
    policies: Vec<(Option<Span>, Handle<'a>)>,
    /// The names of each endpoint's consumers, or of their messages.
    consumers: Vec<(Span, String)>,
    /// The endpoint that is being set up.
    endpoint: Option<Span>,
    /// Handlers are known by their names, and not by an interface.
    goes_by_name: bool,
}
better_any::tid!(Bus<'a>);

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "find_handlers" => |evaluator, call| {
            evaluator.state::<Bus>().goes_by_name = true;
            hosting::configure(evaluator, call)
        },
        "add_bus_policy" => add_policy,
        "configure_endpoint" => |evaluator, call| {
            let consumer = call.arguments.types.first().map(name_of);
            at_endpoint(evaluator, call.span, consumer, |this| drop(hosting::configure(this, call)));
            call.receiver.clone()
        },
        "add_retries" => add_retries,
        _ => return None,
    };
    Some(action)
}

fn at_endpoint<'a>(
    evaluator: &mut Evaluator<'a>,
    place: Span,
    consumer: Option<String>,
    configure: impl FnOnce(&mut Evaluator<'a>),
) {
    let bus = evaluator.state::<Bus>();
    let outer = bus.endpoint.replace(place);
    if let Some(consumer) = consumer {
        bus.consumers.extend(outer.into_iter().chain([place]).map(|endpoint| (endpoint, consumer.clone())));
    }
    configure(evaluator);
    evaluator.state::<Bus>().endpoint = outer;
    evaluator.note_effect();
}

/// In the mode `first match`, an error that an earlier policy takes never reaches this one.
fn add_policy<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let policy = &call.subject;
    if evaluator.state::<Bus>().policies.iter().any(|(_, known)| known.span() == policy.span()) {
        return policy.value();
    }
    if call.get(evaluator, Slot::Mode).as_str() == Some("first match") {
        let Bus { policies, endpoint, .. } = evaluator.state::<Bus>();
        let beside = policies.iter().filter(|(other, _)| other.is_none() || other == endpoint);
        for (_, earlier) in beside.cloned().collect::<Vec<_>>() {
            let taken = evaluator.setting_value(&earlier, Slot::On);
            evaluator.set(policy, Slot::Except, taken, Some(call.span));
        }
    }
    evaluator.note_policy(policy);
    evaluator.note_effect();
    let bus = evaluator.state::<Bus>();
    bus.policies.push((bus.endpoint, policy.clone()));
    policy.value()
}

/// Adds one retry for each wait that the call lists, or `value` retries with no wait, after those that it has.
fn add_retries<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some(policy) = call.receiver.object() else { return Value::UNKNOWN };
    let (count, listed) = (call.get(evaluator, Slot::Value), call.arguments.values().flat_map(Value::flattened));
    let added: Vec<Value> = match count.as_number().exact() {
        _ if count.is_nothing() => listed.collect(),
        Some(count @ 0.0..=100.0) => vec![Value::number(0.0); count as usize],
        _ => vec![Value::UNKNOWN],
    };
    let earlier = evaluator.written(policy, Slot::Wait).map_or(Vec::new(), |(waits, _)| waits.flattened());
    let waits = [earlier, added].concat();
    // A value that isn't known may be a whole array of waits.
    let retries = if waits.iter().any(Value::is_opaque) { Value::UNKNOWN } else { Value::number(waits.len() as f64) };
    let waits = evaluator.list(waits, call.span);
    evaluator.assign_option(policy, "Intervals", &waits, call.span);
    evaluator.set(policy, Slot::Retries, retries, Some(call.span));
    call.receiver.clone()
}

/// The type argument of the class's base of this name.
fn argument_of_base<'a>(class: &Handle<'a>, name: &str) -> Option<&'a str> {
    class.definition()?.bases.iter().find(|base| type_name(base) == name).and_then(type_argument).map(type_name)
}

pub fn start<'a>(evaluator: &mut Evaluator<'a>, classes: &[Handle<'a>]) {
    for class in classes {
        let Some(consumer) = argument_of_base(class, "ConsumerDefinition") else { continue };
        let (definition, host) =
            (services::build(evaluator, &class.value(), class.span()), shared(evaluator, hosting::HOST));
        let configure = evaluator.member(&definition, "ConfigureConsumer", class.span());
        at_endpoint(evaluator, class.span(), Some(consumer.into()), |this| {
            this.as_startup(class.span(), consumer, |this| call_back(this, &configure, |_, _| host.clone()));
        });
    }
    let is_policy = |class: &&Handle| {
        class.definition().is_some_and(|class| class.bases.iter().any(|base| type_name(base) == "IHandlerPolicy"))
    };
    classes.iter().filter(is_policy).for_each(|class| apply_handler_policy(evaluator, class));
    for class in classes {
        let name = name_of(&class.value());
        let is_named_so = name.ends_with("Handler") || name.ends_with("Consumer");
        if argument_of_base(class, "IConsumer").is_some() || (is_named_so && evaluator.state::<Bus>().goes_by_name) {
            add_consumer(evaluator, class, &name);
        }
    }
}

/// Wolverine hands a policy the chains of all handlers. It picks one by comparing its `MessageType`, or sets up all.
fn apply_handler_policy<'a>(evaluator: &mut Evaluator<'a>, class: &Handle<'a>) {
    let (span, policy) = (class.span(), services::build(evaluator, &class.value(), class.span()));
    let apply = evaluator.member(&policy, "Apply", span);
    let Some(closure) = evaluator.innermost_function(&apply) else { return };
    let messages = Walk::of_body(closure.function).exprs().filter_map(|expr| match &expr.kind {
        Kind::Binary(Operator::Equal, sides) if sides[0].last_name() == "MessageType" => Some(&sides[1]),
        _ => None,
    });
    let messages: Vec<_> = messages.map(|message| (span, type_name(message).to_string())).collect();
    let chain = shared(evaluator, hosting::HOST);
    let chains = evaluator.list(vec![chain], span);
    let run = |this: &mut Evaluator<'a>| {
        this.as_startup(span, &closure.symbol, |this| call_back(this, &apply, |_, _| chains.clone()));
    };
    if messages.is_empty() {
        return run(evaluator);
    }
    evaluator.state::<Bus>().consumers.extend(messages);
    at_endpoint(evaluator, span, None, run);
}

/// Those of the whole bus, and of each endpoint that goes by one of these names.
fn policies_for<'a>(bus: &Bus<'a>, names: [&str; 2]) -> Vec<Handle<'a>> {
    let is_own = |endpoint| bus.consumers.iter().any(|(place, name)| *place == endpoint && names.contains(&&**name));
    bus.policies.iter().filter(|(endpoint, _)| endpoint.is_none_or(is_own)).map(|(_, policy)| policy.clone()).collect()
}

fn add_consumer<'a>(evaluator: &mut Evaluator<'a>, class: &Handle<'a>, name: &str) {
    for (function, method) in methods_of(evaluator, class) {
        if !matches!(function.name.trim_end_matches("Async"), "Handle" | "Consume") {
            continue;
        }
        let message = function.parameters.first().and_then(|first| first.declared.as_ref()).map_or("", type_name);
        let policies = policies_for(evaluator.state::<Bus>(), [name, message]);
        let mut work = match function.role {
            Role::Static => method,
            _ => Value::Bound((method, services::build(evaluator, &class.value(), class.span())).into()),
        };
        for policy in policies.iter().rev() {
            let around = evaluator.copy_of(policy, policy.span());
            evaluator.set(&around, Slot::Function, work, Some(function.head));
            work = around.value();
        }
        evaluator.add_handler(routes::handler(None, String::new(), work, function.head));
    }
}
