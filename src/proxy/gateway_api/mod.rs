//! The Gateway API's Gateways. Routes whose parent is a Service belong to the meshes.

mod envoy_gateway;
pub mod rules;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cluster::{self, Cluster, Name};
use super::envoy::policy;
use super::routes::{self, Forward, clause};
use crate::model::{Advice, Behaviour, Body, Budget, Layer, Outcomes, Protocol, Setting, Span, Variant};
use crate::syntax::yaml::Node;
use envoy_gateway::Policies;
use rules::Rule;

const GROUP: &str = "gateway.networking.";

#[derive(Clone, Copy, PartialEq)]
enum Controller {
    EnvoyGateway,
    Istio,
    Other,
}

pub fn read(cluster: Cluster, variant: &mut Variant) {
    let parents: BTreeMap<Name, Span> =
        rules::all_routes(cluster).flat_map(|route| rules::parents(route, "Gateway")).collect();
    for (name, referred_at) in parents {
        let gateway = cluster.get(GROUP, "Gateway", name);
        let (controller, policies) = (controller(gateway, cluster), Policies { cluster, gateway: name });
        let rules = rules::attached(cluster, "Gateway", name);
        let route = |rule: &Rule| {
            let host = rule.route.strs_at("spec.hostnames").next().unwrap_or("").to_string();
            (
                host,
                routes::route(rule.matcher.clone(), rule.node.span, &rule.symbol(), body(rule, controller, &policies)),
            )
        };
        let mut behaviour = Behaviour { routes: routes::by_host(rules.iter().map(route)), ..Behaviour::default() };
        let mut replicas = Setting::Unset;
        if controller == Controller::EnvoyGateway {
            policies.add_notes(&rules, &mut behaviour);
            replicas = envoy_gateway::replicas(cluster);
        }
        let id = cluster::add_gateway(variant, "gateway", name, gateway.map_or(referred_at, cluster::span), behaviour);
        variant.services[id].replicas = replicas;
    }
}

fn controller(gateway: Option<&Node>, cluster: Cluster) -> Controller {
    let class = gateway.and_then(|gateway| gateway.str_at("spec.gatewayClassName")).unwrap_or("");
    let declared = cluster.all(GROUP, "GatewayClass").find(|it| Name::of(it).name == class);
    match declared.and_then(|it| it.str_at("spec.controllerName")).unwrap_or(class) {
        name if name.contains("istio") => Controller::Istio,
        name if name == "eg" || name.contains("envoy") => Controller::EnvoyGateway,
        _ if declared.is_none() && envoy_gateway::is_configured(cluster) => Controller::EnvoyGateway,
        _ => Controller::Other,
    }
}

fn body(rule: &Rule, controller: Controller, policies: &Policies) -> Body {
    let backends = rule.backends();
    let Some(span) = backends.first().map(|backend| backend.span) else { return Body::EMPTY };
    let base = |name: &str| Layer { advice: Arc::new(advice()), ..policy::layer(name, span, &rule.symbol()) };
    let mut layer = match controller {
        Controller::EnvoyGateway => policies.layer(rule, base("Envoy Gateway")),
        Controller::Istio => super::istio::gateway_default(base("Istio")),
        Controller::Other => Layer { deadline: Setting::Unknown(span.into()), ..base("the Gateway") },
    };
    rule.apply(&mut layer, Outcomes::statuses((controller == Controller::EnvoyGateway).then_some(503)));
    if let Some(retry) = &mut layer.retry {
        retry.budget = retry.budget.take().or_else(|| budget(rule, policies.cluster));
        if controller == Controller::Other {
            layer.assumptions.push("the Gateway's controller retries as Envoy does".into());
        }
    }
    let protocol = if rule.grpc { Protocol::Grpc } else { Protocol::Http };
    Forward { protocol, ..Forward::new(span, &backends, rule.rewrite()) }.within(layer)
}

/// The retry budget that an XBackendTrafficPolicy puts on one of the rule's backends.
fn budget(rule: &Rule, cluster: Cluster) -> Option<Budget> {
    let is_backend =
        |name: Name| rule.node.items_at("backendRefs").iter().any(|it| Name::of(rule.route).referred(it) == name);
    let covers =
        |policy: &&Node| policy.items_at("spec.targetRefs").iter().any(|it| is_backend(Name::of(policy).referred(it)));
    let (key, constraint) = cluster
        .all(GROUP, "XBackendTrafficPolicy")
        .filter(covers)
        .find_map(|it| it.get("spec")?.entry("retryConstraint"))?;
    let reserve = constraint.setting("minRetryRate.count", super::values::count).or_default(10);
    Some(policy::budget(constraint.setting("budget.percent", |text| text.parse().ok()), reserve, key.span))
}

pub fn advice() -> Advice {
    Advice {
        stop_retrying: clause("remove `retry`"),
        set_attempts: clause("set the rule's `retry.attempts`"),
        set_timeout: clause("set the rule's `timeouts.request`"),
        spare_writes: clause("keep `retry` to a rule that matches `method: GET`"),
        ..Advice::default()
    }
}
