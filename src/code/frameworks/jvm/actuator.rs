//! The health endpoints of Actuator and of SmallRye Health.

use super::overloads::annotated_methods_of;
use super::{beans, endpoints, properties};
use crate::code::eval::{Action, Evaluator, Handle, Invocation, Value};
use crate::code::wiring::annotations::Annotations;
use crate::code::wiring::callbacks::partial;
use crate::code::wiring::health;
use crate::code::wiring::routes::handler;
use crate::model::{Method, Span};

pub fn action(name: &str) -> Option<Action> {
    (name == "check_health").then_some(check_health)
}

/// Serves the stores' indicators, and the application's own.
pub fn start<'a>(evaluator: &mut Evaluator<'a>, classes: &[Handle<'a>]) {
    let Some(span) = super::project(evaluator).build.jar(&["actuator"]) else { return };
    let mut indicators: Vec<_> =
        health::all(evaluator).into_iter().map(|check| (check.label.to_str().text, check.subject)).collect();
    indicators.extend(classes.iter().filter_map(|class| own_indicator(evaluator, class)));
    for factory in classes.iter().flat_map(annotated_methods_of) {
        if beans::is_factory(evaluator, &factory)
            && factory.function.returns.as_ref().is_some_and(|kind| kind.last_name().contains("Health"))
        {
            indicators.push((indicator_name(&factory.function.name), beans::made_by(evaluator, &factory)));
        }
    }
    indicators.retain(|(name, _)| is_enabled(evaluator, name));
    serve_health(evaluator, &indicators, span);
}

/// Serves each MicroProfile check under the probe that its annotation names, and all of them at the root.
pub fn start_smallrye<'a>(evaluator: &mut Evaluator<'a>, classes: &[Handle<'a>]) {
    let Some(span) = super::project(evaluator).build.jar(&["quarkus-smallrye-health"]) else { return };
    let mut root = endpoints::context_path(evaluator);
    for (key, usual) in [("http.non-application-root-path", "q"), ("smallrye-health.root-path", "health")] {
        root = below(evaluator, &root, key, usual);
    }
    let mut all = Vec::new();
    for (annotation, usual) in [("Liveness", "live"), ("Readiness", "ready"), ("Startup", "started")] {
        let is_check = |class: &&Handle<'a>| {
            Annotations::of_class(class).has(&[annotation])
                && beans::extends(evaluator, class, &["HealthCheck"]).is_some()
        };
        let checks: Vec<_> = classes.iter().filter(is_check).map(Handle::value).collect();
        let path = below(evaluator, &root, &format!("smallrye-health.{}-path", annotation.to_lowercase()), usual);
        all.extend(checks.clone());
        serve_checks(evaluator, path, checks, span);
    }
    serve_checks(evaluator, root, all, span);
}

/// One of Quarkus's paths, which is relative to `parent` unless it starts with a slash.
fn below(evaluator: &mut Evaluator, parent: &str, key: &str, usual: &str) -> String {
    let own = properties::text(evaluator, &format!("quarkus.{key}")).unwrap_or(usual.into());
    if own.starts_with('/') { own } else { format!("{parent}/{own}") }
}

fn serve_checks<'a>(evaluator: &mut Evaluator<'a>, path: String, checks: Vec<Value<'a>>, span: Span) {
    let function = partial(evaluator, "settings", "jvm.check_health", checks, span);
    evaluator.add_handler(handler(Some(Method::Get.into()), path, function, span));
}

fn own_indicator<'a>(evaluator: &mut Evaluator<'a>, class: &Handle<'a>) -> Option<(String, Value<'a>)> {
    beans::extends(evaluator, class, &["HealthIndicator"])?;
    let named = Annotations::of_class(class).find(&["Component", "Service"])?.text(evaluator, &["value"]);
    Some((indicator_name(named.as_deref().unwrap_or(&class.definition()?.name)), class.value()))
}

fn indicator_name(bean: &str) -> String {
    bean.to_lowercase().trim_end_matches("healthindicator").trim_end_matches("healthcontributor").into()
}

fn is_enabled(evaluator: &mut Evaluator, indicator: &str) -> bool {
    let written = [indicator, "defaults"]
        .into_iter()
        .find_map(|name| properties::get(evaluator, &format!("management.health.{name}.enabled")));
    written.is_none_or(|(flag, _)| flag.same(&Value::Bool(true)))
}

fn serve_health<'a>(evaluator: &mut Evaluator<'a>, indicators: &[(String, Value<'a>)], span: Span) {
    let is_first = evaluator.version("spring-boot").is_some_and(|boot| boot.major < 2);
    let base = properties::text(evaluator, "management.endpoints.web.base-path")
        .unwrap_or(if is_first { "" } else { "/actuator" }.into());
    let root = if properties::get(evaluator, "management.server.port").is_some() {
        String::new()
    } else {
        endpoints::context_path(evaluator)
    };
    let name = properties::text(evaluator, "management.endpoints.web.path-mapping.health").unwrap_or("health".into());
    let mut paths = vec![(format!("{root}/{base}/{name}"), indicators.to_vec())];
    for (group, short) in [("liveness", "livez"), ("readiness", "readyz")] {
        let [included, excluded] = ["include", "exclude"]
            .map(|key| properties::words(evaluator, &format!("management.endpoint.health.group.{group}.{key}")));
        let names =
            |list: &[String], name: &str| list.iter().any(|listed| listed == "*" || listed.eq_ignore_ascii_case(name));
        let members: Vec<_> =
            indicators.iter().filter(|(name, _)| names(&included, name) && !names(&excluded, name)).cloned().collect();
        if properties::flag(evaluator, "management.endpoint.health.probes.add-additional-paths", true).is_some() {
            paths.push((format!("/{short}"), members.clone()));
        }
        paths.push((format!("{root}/{base}/{name}/{group}"), members));
    }
    for (path, members) in paths {
        serve_checks(evaluator, path, members.into_iter().map(|(_, indicator)| indicator).collect(), span);
    }
}

fn check_health<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    // A composite is the map of its members.
    let members = |indicator: &Value<'a>| match indicator.object().filter(|composite| composite.is_collection()) {
        Some(composite) => composite.entries().into_iter().map(|(_, member, _)| member).collect(),
        None => vec![indicator.clone()],
    };
    for indicator in call.arguments.values().flat_map(members) {
        let span = indicator.object().filter(|client| client.is_library()).map_or(call.span, Handle::span);
        health::run(evaluator, &indicator, &["doHealthCheck", "health", "call"], span);
    }
    Value::UNKNOWN
}
