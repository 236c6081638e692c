//! Envoy Gateway's defaults and its BackendTrafficPolicy.

use super::rules::Rule;
use crate::model::{Behaviour, Ineffective, Layer, Outcomes, Retry, Setting};
use crate::proxy::cluster::{self, Cluster, Name};
use crate::proxy::envoy::policy;
use crate::proxy::{routes, values};
use crate::syntax::yaml::Node;

const GROUP: &str = "gateway.envoyproxy.io";

pub struct Policies<'a> {
    pub cluster: Cluster<'a>,
    pub gateway: Name<'a>,
}

pub fn is_configured(cluster: Cluster) -> bool {
    cluster.all(GROUP, "BackendTrafficPolicy").next().is_some()
}

pub fn replicas(cluster: Cluster) -> Setting<u32> {
    let Some(proxy) = cluster.all(GROUP, "EnvoyProxy").next() else { return Setting::Unset };
    let count = |path: &str| proxy.setting(&format!("spec.provider.kubernetes.{path}"), values::count);
    count("envoyHpa.maxReplicas").or(count("envoyDeployment.replicas"))
}

impl<'a> Policies<'a> {
    /// A route's policy replaces its Gateway's.
    fn policy(&self, route: &Node) -> Option<&'a Node> {
        let targeting = |kind: &str, name: Name, object: Option<&Node>| {
            self.cluster.all(GROUP, "BackendTrafficPolicy").find(|policy| {
                let of_kind = |target: &&Node| target.str_at("kind") == Some(kind);
                let mut named =
                    policy.items_at("spec.targetRefs").iter().chain(policy.at("spec.targetRef")).filter(of_kind);
                let mut selectors = policy.items_at("spec.targetSelectors").iter().filter(of_kind);
                named.any(|target| Name::of(policy).referred(target) == name)
                    || selectors.any(|selector| object.is_some_and(|object| is_selected(object, selector)))
            })
        };
        targeting(route.str_at("kind")?, Name::of(route), Some(route))
            .or_else(|| targeting("Gateway", self.gateway, self.cluster.get(super::GROUP, "Gateway", self.gateway)))
    }

    pub fn layer(&self, rule: &Rule, base: Layer) -> Layer {
        let Some(spec) = self.policy(rule.route).and_then(|policy| policy.get("spec")) else {
            return Layer { deadline: Setting::Default(15.0), ..base };
        };
        let passive = spec.get("healthCheck").and_then(|check| check.entry("passive"));
        let breaker =
            passive.filter(|_| spec.str_at("healthCheck.panicThreshold") == Some("0")).and_then(|(key, check)| {
                let count = |key: &str| check.setting(key, values::count);
                policy::ejection(
                    key.span,
                    count("consecutive5XxErrors"),
                    check.setting("baseEjectionTime", values::seconds),
                    count("maxEjectionPercent"),
                )
            });
        Layer {
            retry: retry(spec, rule.grpc),
            timeout: spec.setting("retry.perRetry.timeout", values::limit),
            deadline: spec.setting("timeout.http.requestTimeout", values::limit).or_default(15.0),
            breaker: breaker.map(Box::new),
            ..base
        }
    }

    /// Adds the local rate limits and the idle settings of the policies in force.
    pub fn add_notes(&self, rules: &[Rule], behaviour: &mut Behaviour) {
        let mut policies: Vec<&Node> = rules.iter().filter_map(|rule| self.policy(rule.route)).collect();
        policies.sort_by_key(|policy| policy.span);
        policies.dedup_by_key(|policy| policy.span);
        for policy in policies {
            let symbol = format!("BackendTrafficPolicy {}", Name::of(policy).name);
            let local = policy.at("spec.rateLimit").and_then(|limit| limit.key_span("local"));
            let limiter = local
                .map(|span| routes::limiter("Envoy Gateway's local limit", span, &symbol, "use `rateLimit.global`"));
            behaviour.limiters.extend(limiter);
            behaviour.ineffective.extend(idle_codes(policy, &symbol));
        }
    }
}

fn is_selected(object: &Node, selector: &Node) -> bool {
    let wanted = selector.entries_at("matchLabels");
    wanted
        .iter()
        .all(|(key, value)| key.str().and_then(|key| cluster::label(object, key)).and_then(Node::str) == value.str())
}

fn retry(spec: &Node, grpc: bool) -> Option<Retry> {
    let (key, written) = spec.entry("retry")?;
    let listed =
        written.at("retryOn.httpStatusCodes").map(|_| values::statuses(written.strs_at("retryOn.httpStatusCodes")));
    let codes = listed.unwrap_or(Outcomes::statuses([503]));
    let on = match written.at("retryOn.triggers") {
        Some(_) => policy::conditions(written.strs_at("retryOn.triggers"), codes, grpc),
        None => policy::conditions(policy::BUILT_IN.into_iter().chain(["retriable-status-codes"]), codes, grpc),
    };
    let wait = |key: &str| written.setting(&format!("perRetry.backOff.{key}"), values::seconds);
    let budget = spec.get("circuitBreaker").and_then(|limits| match limits.entry("retryBudget") {
        Some((key, budget)) => {
            let percent = budget.setting("percent.numerator", |text| text.parse().ok());
            Some(policy::budget(percent, budget.setting("minRetryConcurrency", values::count), key.span))
        }
        None => policy::concurrency_budget(&limits.setting("maxParallelRetries", values::count)),
    });
    let retry = Retry {
        on_span: Some(written.key_span("retryOn").unwrap_or(key.span)),
        backoff: policy::backoff(wait("baseInterval"), wait("maxInterval")),
        budget,
        ..Retry::new(written.setting("numRetries", values::retries).or_default(3), on)
    };
    (retry.attempts.get() != Some(1)).then_some(retry)
}

fn idle_codes(object: &Node, symbol: &str) -> Option<Ineffective> {
    let on = object.at("spec.retry.retryOn").filter(|on| on.get("triggers").is_some())?;
    let span = on.key_span("httpStatusCodes")?;
    let reason = "`httpStatusCodes` does nothing unless `triggers` lists `retriable-status-codes`";
    policy::misses_codes(on.strs_at("triggers"), values::statuses(on.strs_at("httpStatusCodes")))
        .then(|| routes::ineffective(span, symbol, reason, "add `retriable-status-codes` to `triggers`"))
}
