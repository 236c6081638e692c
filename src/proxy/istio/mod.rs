//! Istio: sidecars, and the gateways that VirtualServices are bound to.

mod layers;
mod mesh;
mod sidecars;
mod virtual_service;

use std::collections::BTreeMap;

use super::cluster::{self, Cluster, Name};
use super::routes::{self, Forward, VirtualHost};
use crate::files::Files;
use crate::model::{Behaviour, Body, Gaps, Layer, Route, ServiceId, Variant};
use crate::syntax::yaml::Node;
use layers::Destination;
use mesh::Mesh;
use virtual_service::Rule;

/// The pods in `other_mesh` already have a proxy of another kind.
pub fn read(cluster: Cluster, variant: &mut Variant, other_mesh: &[ServiceId], files: &Files, gaps: &Gaps) {
    let mesh = Mesh::read(cluster, variant, files, gaps);
    sidecars::add(&mesh, cluster, variant, other_mesh);
    add_limiters(cluster, variant);
    let mut bound: BTreeMap<Name, Vec<&Node>> = BTreeMap::new();
    for service in cluster.all("istio.io", "VirtualService") {
        virtual_service::gateways(service).for_each(|gateway| bound.entry(gateway).or_default().push(service));
    }
    for (name, services) in bound {
        let rules: Vec<Vec<Rule>> =
            services.iter().map(|service| virtual_service::rules(service, false, cluster)).collect();
        let hosts = rules.iter().map(|rules| VirtualHost {
            ports: Vec::new(),
            routes: rules.iter().map(|rule| gateway_route(rule, &mesh, cluster)).collect(),
        });
        let ineffective = rules.iter().flatten().filter_map(Rule::idle_part).collect();
        let behaviour = Behaviour { routes: routes::merge(hosts.collect()), ineffective, ..Behaviour::default() };
        let span = cluster::span(cluster.get("istio.io", "Gateway", name).unwrap_or(services[0]));
        if !behaviour.routes.is_empty() {
            cluster::add_gateway(variant, "gateway", name, span, behaviour);
        }
    }
}

/// What a Gateway API Gateway of Istio's class does where its routes say nothing.
pub fn gateway_default(base: Layer) -> Layer {
    Layer { advice: base.advice, ..Mesh::default().layer(None, &Destination::default(), base.span, &base.symbol) }
}

/// Envoy's local rate limit, as an EnvoyFilter patches it into the proxies of some pods.
fn add_limiters(cluster: Cluster, variant: &mut Variant) {
    for filter in cluster.all("istio.io", "EnvoyFilter") {
        let patches = filter.items_at("spec.configPatches").iter().filter_map(|patch| patch.at("patch.value"));
        let configs = patches.flat_map(|patch| {
            let for_routes = patch.entries_at("typed_per_filter_config");
            for_routes.iter().map(|(_, config)| config).chain(patch.get("typed_config"))
        });
        let mut enforced = configs
            .map(|config| config.get("value").unwrap_or(config))
            .filter(|it| it.get("filter_enforced").is_some());
        let Some(span) = enforced.find_map(|limit| limit.key_span("token_bucket")) else { continue };
        let name = Name::of(filter);
        let limiter =
            routes::limiter("Envoy local_ratelimit", span, name.name, "use Envoy's global rate limit service");
        let selected = variant.services.iter().enumerate().filter(|(_, pod)| {
            pod.namespace.as_deref() == Some(name.namespace)
                && cluster::has_labels(pod, filter.at("spec.workloadSelector.labels"))
        });
        variant.limiters.extend(selected.map(|(id, _)| (id, limiter.clone())));
    }
}

fn gateway_route(rule: &Rule, mesh: &Mesh, cluster: Cluster) -> Route {
    let (upstreams, symbol) = (rule.destinations(), rule.symbol());
    let body = upstreams.first().map_or(Body::EMPTY, |first| {
        let destination = Destination::new(first.address.host.as_deref().unwrap_or(""), cluster);
        Forward::new(first.span, &upstreams, rule.rewrite()).within(mesh.layer(
            Some(rule.node),
            &destination,
            first.span,
            &symbol,
        ))
    });
    routes::route(rule.matcher.clone(), rule.node.span, &symbol, body)
}

/// A name with no dot is a Service in the object's own namespace. Any other is taken as written.
fn full_host(host: &str, object: &Node) -> String {
    if host.contains(['.', '*']) { host.to_lowercase() } else { Name { name: host, ..Name::of(object) }.host() }
}

fn covers(pattern: &str, host: &str) -> bool {
    pattern.strip_prefix('*').map_or(pattern == host, |ending| host.ends_with(ending))
}
