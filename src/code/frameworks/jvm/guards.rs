//! Policies that are configured by name: Resilience4j's, Spring Cloud's circuit breaker and Hystrix's commands.

use rustc_hash::FxHashMap;

use super::{last_function, properties};
use crate::code::eval::{Action, Arguments, Evaluator, Handle, Invocation, Value};
use crate::code::ir::{Expr, Kind};
use crate::code::models::Slot;
use crate::code::wiring::annotations::Annotation;
use crate::code::wiring::queries;
use crate::code::wiring::settings::SettingType;
use crate::model::Span;

/// Each type, and its part of a property's key.
const MODULES: [(&str, &str); 3] = [
    ("resilience4j/retry", "retry"),
    ("resilience4j/breaker", "circuitbreaker"),
    ("resilience4j/time_limiter", "timelimiter"),
];
const GUARD: &str = "spring-cloud/guard";

#[derive(Default)]
struct NamedPolicies<'a> {
    /// Resilience4j's instances, by type and name.
    instances: FxHashMap<(String, String), Handle<'a>>,
    /// What customizers set for each of Spring Cloud's breakers, and under `None` for the others.
    customised: FxHashMap<Option<String>, Value<'a>>,
}
better_any::tid!(NamedPolicies<'a>);

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "from_registry" => from_registry,
        "fit_window" => |evaluator, call| {
            fit_window(evaluator, &call.subject);
            call.subject.value()
        },
        "create_guard" => |evaluator, call| guard(evaluator, &call.arguments.at(0).to_str().text, call.span).value(),
        "configure_guards" => configure_guards,
        _ => return None,
    };
    Some(action)
}

/// A registry keeps what it makes. Unless it or the call is given a configuration, the properties decide.
fn from_registry<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    call.subject.write().lasting = true;
    if call.arguments.positional.len() == 1
        && call
            .receiver
            .object()
            .is_none_or(|registry| registry.read().library.as_ref().is_some_and(|own| own.made.is_none()))
    {
        let policy = evaluator.object_of_type(&evaluator.kind_of(&call.subject).id, call.span);
        policy.write().lasting = true;
        configure(evaluator, &policy, &call.arguments.at(0).to_str().text);
        return policy.value();
    }
    call.subject.value()
}

/// The one policy that all the annotations with this name stand for.
pub fn instance<'a>(evaluator: &mut Evaluator<'a>, id: &str, name: &str, span: Span) -> Handle<'a> {
    let key = (id.to_string(), name.to_string());
    if let Some(known) = evaluator.state::<NamedPolicies>().instances.get(&key) {
        return known.clone();
    }
    let policy = evaluator.object_of_type(id, span);
    configure(evaluator, &policy, name);
    evaluator.state::<NamedPolicies>().instances.insert(key, policy.clone());
    policy
}

/// Gives a policy the properties of the instance `name`.
fn configure<'a>(evaluator: &mut Evaluator<'a>, policy: &Handle<'a>, name: &str) {
    let Some((_, module)) = MODULES.iter().find(|(id, _)| evaluator.is_a(policy, id)) else { return };
    let prefixes = prefixes(evaluator, module, name);
    prefixes.iter().for_each(|prefix| properties::bind(evaluator, policy, prefix));
    if *module == "retry" {
        choose_waits(evaluator, policy, &prefixes);
    }
    fit_window(evaluator, policy);
    if is_configured_in_code(evaluator) || super::project(evaluator).properties.has_remote {
        let slots: &[Slot] = match *module {
            "retry" => &[Slot::Attempts, Slot::Wait],
            "timelimiter" => &[Slot::Timeout],
            _ => &[Slot::MinCalls],
        };
        for slot in slots.iter().filter(|slot| evaluator.written(policy, **slot).is_none()).collect::<Vec<_>>() {
            evaluator.set(policy, *slot, Value::UNKNOWN, Some(policy.span()));
        }
    }
}

/// Whether the application has a customizer, or makes a registry of its own.
fn is_configured_in_code(evaluator: &Evaluator) -> bool {
    let makes_registry = |expr: &Expr| matches!(&expr.kind, Kind::Member(class, method) if &**method == "of" && class.last_name().ends_with("Registry"));
    super::has_name(evaluator, "ConfigCustomizer")
        || queries::exprs_near(evaluator, &evaluator.program.relevant, "Registry").any(makes_registry)
}

/// Where an instance's keys are, the one that wins last.
fn prefixes(evaluator: &mut Evaluator, module: &str, name: &str) -> Vec<String> {
    let mut own = ["backends", "instances"].map(|kind| format!("resilience4j.{module}.{kind}.{name}.")).to_vec();
    own.retain(|prefix| !is_spelt_otherwise(evaluator, prefix, name));
    let mut prefixes = own.clone();
    let mut base = own.iter().find_map(|prefix| properties::text(evaluator, &format!("{prefix}base-config")));
    let is_listed = own.iter().any(|prefix| !properties::under(evaluator, prefix.trim_end_matches('.')).is_empty());
    let inherits = !is_listed || evaluator.version("resilience4j").is_none_or(|version| version.major >= 2);
    if base.is_none() && inherits {
        base = Some("default".into());
    }
    while let Some(prefix) = base.map(|config| format!("resilience4j.{module}.configs.{config}."))
        && !prefixes.contains(&prefix)
    {
        prefixes.insert(0, prefix);
        base = properties::text(evaluator, &format!("{}base-config", prefixes[0]));
    }
    prefixes
}

/// An instance's name is the key of a map, which gets no relaxed binding: `seat-api` is not `seatApi`.
fn is_spelt_otherwise(evaluator: &mut Evaluator, prefix: &str, name: &str) -> bool {
    let entries = properties::under(evaluator, prefix.trim_end_matches('.'));
    let Some((_, first)) = entries.first().filter(|_| entries.iter().all(|(_, entry)| !entry.key.contains(name)))
    else {
        return false;
    };
    let written = first.key.split('.').nth(3).unwrap_or("");
    if !queries::exprs_near(evaluator, &evaluator.program.relevant, written)
        .any(|expr| queries::as_text(expr) == Some(written))
    {
        let reason = format!("these settings are for the instance `{written}`, and the code asks for `{name}`");
        evaluator.report_ineffective(first.span, reason, format!("write `{name}` in the key"));
    }
    true
}

/// The switches for growth and jitter do nothing without `wait-duration`, and the cap needs the factors written out.
fn choose_waits<'a>(evaluator: &mut Evaluator<'a>, policy: &Handle<'a>, prefixes: &[String]) {
    let mut get =
        |key: &str| prefixes.iter().rev().find_map(|prefix| properties::get(evaluator, &format!("{prefix}{key}")));
    let [grows, varies] = ["enable-exponential-backoff", "enable-randomized-wait"]
        .map(|key| get(key).filter(|(flag, _)| !matches!(flag, Value::Bool(false))));
    let [factor, fraction, most] =
        ["exponential-backoff-multiplier", "randomized-wait-factor", "exponential-max-wait-duration"].map(&mut get);
    if evaluator.written(policy, Slot::Wait).is_none() {
        for (_, span) in grows.iter().chain(&varies) {
            evaluator.report_ineffective(
                *span,
                "Resilience4j ignores this unless `wait-duration` is set".into(),
                "set `wait-duration` beside it".into(),
            );
        }
        return;
    }
    let is_capped = factor.is_some() && (varies.is_none() || fraction.is_some());
    if let Some((_, span)) = grows {
        evaluator.set(policy, Slot::Factor, factor.map_or(Value::number(1.5), |(factor, _)| factor), Some(span));
        match most {
            Some((most, span)) if is_capped => evaluator.set(
                policy,
                Slot::MaxWait,
                SettingType::Duration(0.001).read(&most).unwrap_or_default(),
                Some(span),
            ),
            Some((_, span)) => evaluator.report_ineffective(
                span,
                "Resilience4j ignores this cap unless the multiplier, and with jitter its factor, are written too"
                    .into(),
                "set `exponential-backoff-multiplier` and `randomized-wait-factor`".into(),
            ),
            None => {}
        }
    }
    if let Some((_, span)) = varies {
        evaluator.set(
            policy,
            Slot::Jitter,
            fraction.map_or(Value::number(0.5), |(fraction, _)| Value::Number(fraction.as_number())),
            Some(span),
        );
    }
}

/// A window of a number of calls lowers the breaker's minimum to its size.
fn fit_window<'a>(evaluator: &mut Evaluator<'a>, breaker: &Handle<'a>) {
    let by_time = match evaluator.setting_value(breaker, Slot::Mode) {
        Value::Named(name) => name.contains("TIME"),
        other => other.to_str().text.to_uppercase().contains("TIME"),
    };
    let (Some(window), Some(least)) =
        (evaluator.held(breaker, Slot::Capacity), evaluator.held(breaker, Slot::MinCalls))
    else {
        return;
    };
    if !by_time && window.value.as_number().high < least.value.as_number().high {
        evaluator.set(breaker, Slot::MinCalls, window.value, window.span.or(least.span));
    }
}

/// `configureDefault(id -> config)` and `configure(builder -> …, ids)`.
fn configure_guards<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some(function) = last_function(evaluator, call) else { return Value::UNKNOWN };
    let builder = evaluator.object_of_type(GUARD, call.span).value();
    let is_default = call.name == "configureDefault";
    let result = evaluator.call(
        &function,
        Arguments::of([if is_default { Value::UNKNOWN } else { builder.clone() }], call.span),
        call.span,
    );
    if is_default {
        evaluator.state::<NamedPolicies>().customised.insert(None, result);
    }
    for id in call.arguments.values().filter_map(Value::as_str) {
        evaluator.state::<NamedPolicies>().customised.insert(Some(id.into()), builder.clone());
    }
    evaluator.note_effect();
    Value::UNKNOWN
}

/// Spring Cloud's circuit breaker, which is also a time limiter. Properties win over a customizer.
pub fn guard<'a>(evaluator: &mut Evaluator<'a>, id: &str, span: Span) -> Handle<'a> {
    let guard = evaluator.object_of_type(GUARD, span);
    guard.write().lasting = true;
    let all = &evaluator.state::<NamedPolicies>().customised;
    let customised = all.get(&Some(id.into())).or(all.get(&None)).cloned();
    let is_unread = customised.as_ref().map_or(super::project(evaluator).properties.has_remote, Value::is_opaque);
    customised.iter().filter_map(Value::object).for_each(|config| evaluator.absorb(&guard, config));
    if is_unread {
        evaluator.set(&guard, Slot::Timeout, Value::UNKNOWN, Some(span));
    }
    for module in ["circuitbreaker", "timelimiter"] {
        prefixes(evaluator, module, id).iter().for_each(|prefix| properties::bind(evaluator, &guard, prefix));
    }
    fit_window(evaluator, &guard);
    if properties::flag(evaluator, "spring.cloud.circuitbreaker.resilience4j.disable-time-limiter", true).is_none() {
        return guard;
    }
    let breaker = evaluator.object_of_type("resilience4j/breaker", span);
    breaker.write().lasting = true;
    for slot in [Slot::MinCalls, Slot::FailureRatio] {
        evaluator
            .written(&guard, slot)
            .into_iter()
            .for_each(|(value, span)| evaluator.set(&breaker, slot, value, Some(span)));
    }
    configure(evaluator, &breaker, id);
    breaker
}

pub fn command<'a>(evaluator: &mut Evaluator<'a>, key: &str, span: Span) -> Handle<'a> {
    let command = evaluator.object_of_type("hystrix/command", span);
    command.write().lasting = true;
    if super::project(evaluator).properties.has_remote {
        evaluator.set(&command, Slot::Timeout, Value::UNKNOWN, Some(span));
    }
    ["default", key].into_iter().for_each(|key| bind_command(evaluator, &command, key));
    command
}

fn bind_command<'a>(evaluator: &mut Evaluator<'a>, command: &Handle<'a>, key: &str) {
    properties::bind(evaluator, command, &format!("hystrix.command.{key}."));
    if let Some(span) = properties::flag(evaluator, &format!("hystrix.command.{key}.execution.timeout.enabled"), false)
    {
        evaluator.set(command, Slot::Timeout, Value::Null, Some(span));
    }
}

/// `@HystrixCommand`: its own properties win over the default ones, and lose to those under its key.
pub fn configure_command<'a>(
    evaluator: &mut Evaluator<'a>,
    policy: &Handle<'a>,
    annotation: &Annotation<'a>,
    method: &str,
) {
    let defaults = command(evaluator, "default", annotation.span);
    evaluator.absorb(policy, &defaults);
    for property in annotation.items(evaluator, &["commandProperties"]).iter().filter_map(Value::object) {
        if let (Some((name, _)), Some((value, span))) =
            (evaluator.written(property, Slot::Name), evaluator.written(property, Slot::Value))
        {
            evaluator.assign_option(policy, &name.to_str().text, &value, span);
        }
    }
    let key = annotation.text(evaluator, &["commandKey"]);
    bind_command(evaluator, policy, key.as_deref().unwrap_or(method));
}
