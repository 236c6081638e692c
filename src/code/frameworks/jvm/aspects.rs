//! Annotations that put a layer around a method, and the proxy through which alone they work.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::fallbacks::{error_parameter, fallbacks};
use super::ineffective::obstacle;
use super::properties::expanded;
use super::{declared, guards, package_at, properties};
use crate::code::eval::{Action, Arguments, Called, Closure, Evaluator, Handle, Invocation, Number, Value};
use crate::code::ir::{Call, Expr, Function, Kind, Role};
use crate::code::models::{AnnotationRole, AnnotationRule, Slot, last_part};
use crate::code::wiring::annotations::{Annotation, Annotations, Matched};
use crate::code::wiring::{implementations, queries};
use crate::model::Span;

/// Spring's own order for a policy whose model gives the order 0. The innermost ones come just below `Integer.MAX_VALUE`.
const FIRST_ORDER: i64 = i32::MAX as i64 - 13;

/// The field of a policy that lists the methods which take over when it fails.
pub const FALLBACKS: &str = "fallback methods";

/// The policies around each method, outermost first.
#[derive(Default)]
struct MethodPolicies<'a>(FxHashMap<Span, Vec<(Handle<'a>, &'a AnnotationRule)>>);
better_any::tid!(MethodPolicies<'a>);

/// For each function that has been called, whether a call of it only runs its body.
#[derive(Default)]
struct PlainMethods(FxHashMap<Span, bool>);
better_any::tid!(PlainMethods);

pub fn action(name: &str) -> Option<Action> {
    (name == "spring_backoff").then_some(spring_backoff)
}

/// `@Backoff`: `random` counts only with a multiplier, and without one a `maxDelay` makes the wait random.
fn spring_backoff<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let mut given = |names: &[&str]| {
        let (value, _) = names.iter().find_map(|name| call.arguments.name(name)).or(call
            .arguments
            .positional
            .first()
            .filter(|_| names.contains(&"value")))?;
        Some(expanded(evaluator, value.clone()))
    };
    let seconds = |value: Value| Number { timed: true, ..value.as_number().in_units(0.001) };
    let delay = seconds(given(&["delayExpression", "delay", "value"]).unwrap_or(Value::number(1000.0)));
    let most = given(&["maxDelayExpression", "maxDelay"])
        .map(seconds)
        .filter(|most| most.high.is_nan() || most.high > delay.high);
    let (factor, random) = (given(&["multiplierExpression", "multiplier"]), given(&["randomExpression", "random"]));
    if factor.is_none() && most.is_none() && matches!(random, Some(Value::Bool(true))) {
        let reason = "`random = true` does nothing without a `multiplier`".into();
        evaluator.report_ineffective(call.span, reason, "add `multiplier = 2`".into());
    }
    let mut set = |slot, value| evaluator.set(&call.subject, slot, value, Some(call.span));
    match (factor, most) {
        (Some(factor), _) => {
            set(Slot::Wait, Value::Number(delay));
            set(Slot::MaxWait, most.map_or(Value::number(30.0), Value::Number));
            set(Slot::Spread, Value::text(format!("1 {}", factor.as_number().high)));
            set(Slot::Factor, factor);
            set(Slot::Jitter, random.unwrap_or(Value::Bool(false)));
        }
        (None, Some(most)) => set(Slot::Wait, Value::Number(Number { high: most.high, random: true, ..delay })),
        (None, None) => set(Slot::Wait, Value::Number(delay)),
    }
    call.subject.value()
}

/// The method's own policy annotations, and those of its class that it doesn't replace.
fn written<'a>(evaluator: &mut Evaluator<'a>, method: &Closure<'a>) -> Vec<Matched<'a>> {
    let mut own = Annotations::of_method(method).with_composed(evaluator);
    let classes = method.owner.as_ref().map(|owner| evaluator.own_classes(owner)).unwrap_or_default();
    let above = classes.get(1..).unwrap_or_default();
    let is_inherited =
        |one: &Annotation<'a>| one.rule(evaluator, AnnotationRole::Policy).is_some_and(|rule| rule.inherited);
    let add = |own: &mut Annotations<'a>, annotation: Annotation<'a>| {
        if !own.has(&[annotation.name]) {
            own.0.push(annotation);
        }
    };
    let overridden = above.iter().flat_map(|class| on_overridden(class, method.function));
    overridden.filter(is_inherited).for_each(|annotation| add(&mut own, annotation));
    if method.function.role == Role::Plain && !own.has(&["Recover"]) {
        let inherited = above.iter().flat_map(|class| Annotations::of_class(class).0).filter(is_inherited);
        let of_class = method.owner.iter().flat_map(|class| Annotations::of_class(class).0);
        of_class.chain(inherited).for_each(|annotation| add(&mut own, annotation));
    }
    own.all_with_role(evaluator, AnnotationRole::Policy)
}

fn on_overridden<'a>(above: &Handle<'a>, own: &Function) -> Vec<Annotation<'a>> {
    let mut declared = implementations::declared_methods(above);
    let same = declared.find(|other| other.name == own.name && other.parameters.len() == own.parameters.len());
    same.map(|same| Annotations::new(&same.decorators, Some(above)).0).unwrap_or_default()
}

pub fn intercept<'a>(evaluator: &mut Evaluator<'a>, called: &Called<'_, 'a>) -> Option<Value<'a>> {
    if is_plain(evaluator, called.closure) {
        return None;
    }
    let Some(closure) = super::overloads::better(called) else { return through_proxy(evaluator, called) };
    let through = through_proxy(evaluator, &Called { closure: &closure, ..*called });
    Some(
        through.unwrap_or_else(|| evaluator.call_closure(&closure, called.this, called.arguments.clone(), called.span)),
    )
}

fn is_plain<'a>(evaluator: &mut Evaluator<'a>, method: &Closure<'a>) -> bool {
    if let Some(known) = evaluator.state::<PlainMethods>().0.get(&method.function.span) {
        return *known;
    }
    let is_plain = method.function.body.is_some()
        && super::overloads::rivals(method).nth(1).is_none()
        && written(evaluator, method).is_empty();
    evaluator.state::<PlainMethods>().0.insert(method.function.span, is_plain);
    is_plain
}

fn through_proxy<'a>(evaluator: &mut Evaluator<'a>, called: &Called<'_, 'a>) -> Option<Value<'a>> {
    let function = called.closure.function;
    let annotations = if function.name.is_empty() { Vec::new() } else { written(evaluator, called.closure) };
    if annotations.is_empty() {
        return function.body.is_none().then(|| declared::call(evaluator, called)).flatten();
    }
    let mut policies = policies(evaluator, called.closure, &annotations);
    if is_own_call(evaluator, &function.name, called.span) {
        policies.retain(|(_, rule)| rule.covers_own_calls);
    }
    let policies: Vec<_> = policies.into_iter().map(|(policy, _)| policy).collect();
    let plain = &mut |evaluator: &mut Evaluator<'a>| {
        let sent = function.body.is_none().then(|| declared::call(evaluator, called)).flatten();
        sent.unwrap_or_else(|| {
            evaluator.call_closure(called.closure, called.this, called.arguments.clone(), called.span)
        })
    };
    Some(run(evaluator, &policies, called, plain))
}

/// A call that doesn't go through the bean's proxy.
fn is_own_call(evaluator: &mut Evaluator, name: &str, span: Span) -> bool {
    let is_on_super = |callee: &Expr| matches!(&callee.kind, Kind::Member(of, _) if matches!(of.kind, Kind::Super));
    queries::call_at(evaluator, span).is_some_and(|Call { callee, .. }| {
        (queries::is_on_self(callee) || is_on_super(callee)) && callee.last_name() == name
    })
}

pub fn run<'a>(
    evaluator: &mut Evaluator<'a>,
    policies: &[Handle<'a>],
    called: &Called<'_, 'a>,
    plain: &mut dyn FnMut(&mut Evaluator<'a>) -> Value<'a>,
) -> Value<'a> {
    let Some((policy, inner)) = policies.split_first() else { return plain(evaluator) };
    if evaluator.kind_of(policy).id == "spring/async" {
        if has_default_executor(evaluator) {
            super::call_model(evaluator, "jvm.enqueue", vec![policy.value()], called.span);
        }
        evaluator.spawn(|evaluator| drop(run(evaluator, inner, called, plain)));
        return Value::UNKNOWN;
    }
    let mark = evaluator.mark();
    let mut value =
        evaluator.under_policy(policy, mark, policy.span(), &mut |evaluator| run(evaluator, inner, called, plain));
    for fallback in policy.get(FALLBACKS).map_or(Vec::new(), |all| all.flattened()) {
        let (position, types) =
            evaluator.innermost_function(&fallback).and_then(|method| error_parameter(evaluator, &method)).unzip();
        value = evaluator.catch_since(mark, types.as_ref(), value, |evaluator, error| {
            let mut arguments: Arguments = called.arguments.clone();
            if let Some(position) = position {
                arguments.positional.resize(arguments.positional.len().max(position), (Value::UNKNOWN, called.span));
                arguments.positional.insert(position, (error, called.span));
            }
            let callee = match (&fallback, called.this) {
                (Value::Function(_), Some(this)) => Value::Bound((fallback.clone(), this.clone()).into()),
                _ => fallback.clone(),
            };
            if evaluator.is_callable(&callee) {
                evaluator.call(&callee, arguments, policy.span())
            } else {
                Value::UNKNOWN
            }
        });
    }
    value
}

/// Spring Boot's own executor queues tasks without limit.
fn has_default_executor(evaluator: &mut Evaluator) -> bool {
    let keys = ["spring.task.execution.pool.queue-capacity", "spring.threads.virtual.enabled"];
    keys.into_iter().all(|key| properties::get(evaluator, key).is_none()) && !super::has_name(evaluator, "Executor")
}

fn policies<'a>(
    evaluator: &mut Evaluator<'a>,
    method: &Rc<Closure<'a>>,
    annotations: &[Matched<'a>],
) -> Vec<(Handle<'a>, &'a AnnotationRule)> {
    if let Some(known) = evaluator.state::<MethodPolicies>().0.get(&method.function.head) {
        return known.clone();
    }
    let mut ranked: Vec<_> = evaluator.for_values_only(method.scope.clone(), |evaluator| {
        annotations
            .iter()
            .filter_map(|(annotation, rule)| Some((policy(evaluator, method, annotation, rule)?, *rule)))
            .collect()
    });
    ranked.sort_by_key(|((order, _), _)| *order);
    let policies: Vec<_> = ranked.into_iter().map(|((_, policy), rule)| (policy, rule)).collect();
    evaluator.state::<MethodPolicies>().0.insert(method.function.head, policies.clone());
    policies
}

/// Shows the policies of abstract methods, which no sweep runs.
pub fn note_declared<'a>(evaluator: &mut Evaluator<'a>, classes: &[Handle<'a>]) {
    for method in classes.iter().flat_map(super::overloads::abstract_methods_of) {
        let annotations = written(evaluator, &method);
        if !annotations.is_empty() {
            for (policy, _) in policies(evaluator, &method, &annotations) {
                evaluator.note_use(&policy, method.function.head);
            }
        }
    }
}

/// The policy for one annotation, after its place in the order.
fn policy<'a>(
    evaluator: &mut Evaluator<'a>,
    method: &Rc<Closure<'a>>,
    annotation: &Annotation<'a>,
    rule: &AnnotationRule,
) -> Option<(i64, Handle<'a>)> {
    let id = rule.makes.as_deref()?;
    if let Some((reason, advice)) = obstacle(evaluator, method, rule) {
        if id != "spring/async" {
            evaluator.report_ineffective(
                annotation.span,
                format!("`@{}` does nothing {reason}", annotation.name),
                advice,
            );
        }
        return None;
    }
    let mut policy = evaluator.object_of_type(id, annotation.span);
    let mut order = FIRST_ORDER + i64::from(rule.order);
    match id.split('/').next() {
        Some("resilience4j") => {
            let name = annotation.text(evaluator, &["name"]).unwrap_or_default();
            let instance = guards::instance(evaluator, id, &name, annotation.span);
            if instance.span() == annotation.span {
                evaluator.set(&instance, Slot::Function, Value::Function(method.clone()), Some(annotation.span));
            }
            policy = evaluator.copy_of(&instance, annotation.span);
            let key = format!("resilience4j.{0}.{0}-aspect-order", annotation.name.to_lowercase());
            order = properties::text(evaluator, &key).and_then(|written| written.parse().ok()).unwrap_or(order);
        }
        Some("hystrix") => guards::configure_command(evaluator, &policy, annotation, &method.function.name),
        Some("microprofile") => configure_microprofile(evaluator, &policy, annotation, method),
        _ => {
            annotation.configure(evaluator, &policy);
            let name = annotation.text(evaluator, &rule.name.0);
            properties::bind_settings(evaluator, &policy, name.as_slice());
        }
    }
    // The function names the layer. All the methods under one instance share the first one's name.
    if evaluator.written(&policy, Slot::Function).is_none() {
        evaluator.set(&policy, Slot::Function, Value::Function(method.clone()), Some(annotation.span));
    }
    let fallbacks = fallbacks(evaluator, method, annotation, id);
    policy.put(FALLBACKS, evaluator.list(fallbacks, annotation.span), annotation.span);
    Some((order, policy))
}

/// Each time has an attribute for its unit, and a property can replace any attribute.
fn configure_microprofile<'a>(
    evaluator: &mut Evaluator<'a>,
    policy: &Handle<'a>,
    annotation: &Annotation<'a>,
    method: &Closure<'a>,
) {
    annotation.configure(evaluator, policy);
    for (name, unit) in
        [("value", "unit"), ("delay", "delayUnit"), ("jitter", "jitterDelayUnit"), ("maxDuration", "durationUnit")]
    {
        let Some(((amount, span), (unit, _))) =
            annotation.get(evaluator, &[name]).zip(annotation.get(evaluator, &[unit]))
        else {
            continue;
        };
        let units = [("MILLIS", 0.001), ("SECONDS", 1.0), ("MINUTES", 60.0), ("HOURS", 3600.0)];
        let length = units
            .iter()
            .find(|(word, _)| matches!(&unit, Value::Named(name) if last_part(name) == *word))
            .map_or(f64::NAN, |(_, length)| *length);
        evaluator.assign_option(
            policy,
            name,
            &Value::Number(Number { timed: true, ..amount.as_number().in_units(length) }),
            span,
        );
    }
    let package = package_at(evaluator, annotation.span);
    let (class, name) = method.symbol.rsplit_once('.').unwrap_or_default();
    let class = format!("{package}.{class}/");
    for scope in [String::new(), class.clone(), format!("{class}{name}/")] {
        properties::bind(evaluator, policy, &format!("{scope}{}/", annotation.name));
    }
}
