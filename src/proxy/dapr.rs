//! Dapr's service invocation, and the Resiliency policies around it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cluster::{Cluster, Name};
use super::routes::{self, clause};
use super::values;
use crate::model::{
    Advice, Backoff, Breaker, Filter, Invocation, Layer, LayerKind, Matcher, Outcome, Outcomes, Retry, Service,
    ServiceId, Setting, SidecarRoute, Span, UNLIMITED, Variant,
};
use crate::syntax::yaml::Node;

/// The pods that share an app id in one namespace.
struct App {
    services: Vec<ServiceId>,
    span: Span,
}

/// The Resiliency resources that one caller loads, and the app that it calls.
struct Policies<'a> {
    loaded: &'a [&'a Node],
    callee: &'a str,
}

pub fn read(cluster: Cluster, variant: &mut Variant) {
    let mut apps: BTreeMap<Name, App> = BTreeMap::new();
    for (id, (name, span)) in variant.services.iter().enumerate().filter_map(|(id, it)| Some((id, identity(it)?))) {
        apps.entry(name).or_insert(App { services: Vec::new(), span }).services.push(id);
    }
    for (caller, calling) in &apps {
        let is_loaded = |it: &&Node| {
            Name::of(it).namespace == caller.namespace
                && (it.items_at("scopes").is_empty() || it.strs_at("scopes").any(|scope| scope == caller.name))
        };
        let loaded: Vec<&Node> = cluster.all("dapr.io", "Resiliency").filter(is_loaded).collect();
        for (callee, called) in &apps {
            let layers = vec![Arc::new(Policies { loaded: &loaded, callee: callee.name }.layer(calling.span))];
            let route = SidecarRoute {
                callers: calling.services.clone(),
                callees: called.services.clone(),
                matcher: Matcher::any(),
                spared_ports: Vec::new(),
                layers,
            };
            let short = (callee.namespace == caller.namespace).then(|| callee.name.to_string());
            for name in short.into_iter().chain([format!("{}.{}", callee.name, callee.namespace)]) {
                variant
                    .invocations
                    .push(Invocation { prefix: format!("/v1.0/invoke/{name}/method/"), route: route.clone() });
            }
        }
    }
}

fn identity(service: &Service) -> Option<(Name<'_>, Span)> {
    let enabled = service.annotations.get("dapr.io/enabled").filter(|enabled| enabled.value == "true")?;
    let name = service.annotations.get("dapr.io/app-id").map_or(&service.name, |id| &id.value);
    Some((Name { namespace: service.namespace.as_deref()?, name }, enabled.origin.span))
}

impl<'a> Policies<'a> {
    fn target(&self) -> Option<&'a (Node, Node)> {
        self.loaded.iter().find_map(|it| it.at("spec.targets.apps")?.entry(self.callee))
    }

    /// The name and body of the policy of one kind. A target entry turns the default policies off.
    fn policy(&self, section: &str, key: &str, default: &str) -> Option<&'a (Node, Node)> {
        let named = |name: &str| self.loaded.iter().find_map(|it| it.at("spec.policies")?.get(section)?.entry(name));
        match self.target() {
            Some((_, target)) => named(target.str_at(key)?),
            None => named(&format!("DefaultApp{default}Policy")).or_else(|| named(&format!("Default{default}Policy"))),
        }
    }

    fn layer(&self, fallback: Span) -> Layer {
        let retries = self.policy("retries", "retry", "Retry");
        let timeout = self.policy("timeouts", "timeout", "Timeout").and_then(|(_, timeout)| timeout.text());
        let span = retries.or(self.target()).map_or(fallback, |(name, _)| name.span);
        Layer {
            retry: retries.and_then(|(name, policy)| retry(policy, name.span)),
            timeout: timeout.map_or(Setting::Unset, |timeout| timeout.setting(values::limit)),
            breaker: self
                .policy("circuitBreakers", "circuitBreaker", "CircuitBreaker")
                .map(|(name, it)| Box::new(breaker(it, name.span))),
            hands_up: vec![(Outcomes::NO_ANSWER | Outcomes::OPEN, Outcome::Status(500))],
            advice: Arc::new(advice()),
            kind: LayerKind::Mesh,
            ..routes::layer("Dapr", span, &format!("app {}", self.callee), 500, 500)
        }
    }
}

fn retry(policy: &Node, span: Span) -> Option<Retry> {
    let count = |text: &str| if text.starts_with('-') { Some(UNLIMITED) } else { values::retries(text) };
    let codes = policy.at("matching.httpStatusCodes");
    let statuses =
        codes.and_then(Node::str).map_or(Outcomes::ERROR_STATUSES, |codes| values::statuses(values::list(codes)));
    let mut retry = Retry::new(
        policy.setting("maxRetries", count).or_default(UNLIMITED),
        Filter::on(statuses | Outcomes::NO_ANSWER),
    );
    retry.on_span = Some(codes.map_or(span, |codes| codes.span));
    if policy.str_at("policy") == Some("exponential") {
        let cap = policy.setting("maxInterval", values::seconds).or_default(60.0);
        retry.backoff = cap.map(|cap| Backoff::exponential(0.5, 1.5, cap, (0.5, 1.5)));
        retry.give_up_after = Setting::Default(900.0);
    } else {
        retry.backoff = policy.setting("duration", values::seconds).or_default(5.0).map(Backoff::fixed);
    }
    (retry.attempts.get() != Some(1)).then_some(retry)
}

fn breaker(policy: &Node, span: Span) -> Breaker {
    let failures = |trip: &str| {
        let bound = trip.trim().strip_prefix("consecutiveFailures")?.trim().strip_prefix('>')?;
        bound.strip_prefix('=').map_or_else(|| values::retries(bound), values::count)
    };
    Breaker {
        span,
        on: Filter::on(Outcomes::FAILURES),
        min_calls: policy.setting("trip", failures).or_default(6),
        failure_ratio: Setting::Unset,
        strictly_above: false,
        open_for: policy.setting("timeout", values::seconds).or_default(60.0),
        per_call: false,
    }
}

fn advice() -> Advice {
    Advice {
        stop_retrying: clause("set `maxRetries: 0`"),
        set_attempts: clause("set `maxRetries`"),
        set_timeout: clause("name a `timeout` policy for the app"),
        add_jitter: clause("set `policy: exponential`"),
        add_backoff: clause("set `policy: exponential`"),
        spare_writes: clause("Dapr retries every method: send an idempotency key, or set `maxRetries: 0` for this app"),
        ..Advice::default()
    }
}
