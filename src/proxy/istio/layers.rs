//! The layer that Istio puts around a call, from a VirtualService's rule, the mesh's default and a DestinationRule.

use std::sync::Arc;

use super::mesh::Mesh;
use crate::model::{Advice, HOLE, Layer, Outcomes, Retry, Setting, Span};
use crate::proxy::cluster::{Cluster, Name};
use crate::proxy::envoy::policy;
use crate::proxy::routes::clause;
use crate::proxy::{unread, values};
use crate::syntax::yaml::Node;

/// The keys of `retries` that are read, or that change no count.
const RETRY_KEYS: &str = "attempts perTryTimeout retryOn backoff retryRemoteLocalities retryIgnorePreviousHosts";
/// The protocols, at the start of a port's name, whose bytes a sidecar passes on unread.
const OPAQUE: [&str; 6] = ["tcp", "tls", "https", "mongo", "mysql", "redis"];

/// What the mesh knows of the host that is called.
#[derive(Default)]
pub struct Destination<'a> {
    grpc: bool,
    pub opaque_ports: Vec<u16>,
    /// Its DestinationRule's `trafficPolicy`.
    traffic: Option<&'a Node>,
}

impl<'a> Destination<'a> {
    pub fn new(host: &str, cluster: Cluster<'a>) -> Self {
        let names_host =
            |rule: &&Node| rule.str_at("spec.host").is_some_and(|it| super::covers(&super::full_host(it, rule), host));
        let mut rules = cluster.all("istio.io", "DestinationRule").filter(names_host);
        let grpc = Name::of_host(host).is_some_and(|service| cluster.is_grpc(service));
        let opaque = Name::of_host(host).map(|service| cluster.ports(service, |protocol| OPAQUE.contains(&protocol)));
        Self {
            grpc,
            opaque_ports: opaque.unwrap_or_default(),
            traffic: rules.find_map(|rule| rule.at("spec.trafficPolicy")),
        }
    }
}

impl Mesh {
    /// With no rule, the layer for a host that has no VirtualService.
    pub fn layer(&self, rule: Option<&Node>, destination: &Destination, span: Span, symbol: &str) -> Layer {
        let mut layer = Layer { advice: Arc::new(advice()), ..policy::layer(&self.name(), span, symbol) };
        if rule.is_some_and(|rule| rule.at("fault.abort").is_some()) {
            layer.assumptions.push("the request is not among those that `fault` aborts".into());
        }
        unread::note_keys(&mut layer, rule, "retries timeout");
        let retries = rule.and_then(|rule| rule.get("retries")).or(self.default_retries.as_ref());
        layer.retry = self.retry(retries, destination.grpc);
        if retries.and_then(|retries| retries.str_at("retryOn")).is_some_and(|written| written.contains(HOLE)) {
            layer.guess("`retryOn` can't be worked out, and is taken to retry nothing".into());
        }
        unread::note_keys(&mut layer, retries, RETRY_KEYS);
        layer.deadline = rule.map_or(Setting::Unset, |rule| rule.setting("timeout", values::limit));
        if let Some(retries) = retries.filter(|_| layer.retry.is_some()) {
            layer.timeout = values::unless_zero(retries.setting("perTryTimeout", values::seconds));
        }
        if self.version.is_none() && layer.retry.is_some() && retries.is_none_or(|it| it.get("retryOn").is_none()) {
            layer
                .assumptions
                .push("Istio is 1.24 or later; before that, its default retries also cover status 503".into());
        }
        if let Some(traffic) = destination.traffic {
            apply_traffic_policy(&mut layer, traffic);
        }
        layer
    }

    /// A `retries` block replaces the default whole, so one with no `attempts` retries nothing.
    fn retry(&self, retries: Option<&Node>, grpc: bool) -> Option<Retry> {
        let attempts = retries.map_or(Setting::Default(3), |retries| retries.setting("attempts", values::retries));
        let written = retries.and_then(|retries| retries.get("retryOn"));
        let (words, codes) = match written.and_then(Node::str) {
            Some(list) if list.contains(HOLE) => return None,
            Some(list) => (values::list(list).collect(), values::statuses(values::list(list))),
            None => (policy::BUILT_IN.to_vec(), Outcomes::statuses(self.retries_503.then_some(503))),
        };
        let on = policy::conditions(words.into_iter().chain(["retriable-status-codes"]), codes, grpc);
        let base = retries.map_or(Setting::Unset, |retries| retries.setting("backoff", values::seconds));
        (!attempts.is_unset() && attempts.get() != Some(1)).then(|| Retry {
            on_span: written.map(|written| written.span),
            backoff: policy::backoff(base, Setting::Unset),
            ..Retry::new(attempts, on)
        })
    }
}

fn apply_traffic_policy(layer: &mut Layer, traffic: &Node) {
    if let Some(retry) = &mut layer.retry {
        retry.budget = match traffic.entry("retryBudget") {
            Some((key, budget)) => {
                let percent = budget.setting("percent", |text| text.parse().ok());
                Some(policy::budget(percent, budget.setting("minRetryConcurrency", values::count), key.span))
            }
            None => policy::concurrency_budget(&values::unless_zero(
                traffic.setting("connectionPool.http.maxRetries", values::count),
            )),
        };
    }
    layer.breaker = traffic.entry("outlierDetection").and_then(|(key, detection)| {
        let count = |key: &str| detection.setting(key, values::count);
        let failures = ["consecutive5xxErrors", "consecutiveGatewayErrors", "consecutiveErrors"]
            .map(count)
            .into_iter()
            .reduce(Setting::or)?;
        policy::ejection(
            key.span,
            failures,
            detection.setting("baseEjectionTime", values::seconds),
            count("maxEjectionPercent"),
        )
        .map(Box::new)
    });
}

fn advice() -> Advice {
    Advice {
        stop_retrying: clause("set `retries: {attempts: 0}` in the VirtualService"),
        set_attempts: clause("set `retries.attempts` in the VirtualService"),
        set_timeout: clause("set `timeout` in the VirtualService"),
        spare_writes: clause(
            "keep the retries to a VirtualService rule that matches `method: {exact: GET}`, and set `retries: {attempts: 0}` on the rest",
        ),
        ..Advice::default()
    }
}
