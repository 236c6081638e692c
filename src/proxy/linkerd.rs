//! Linkerd: annotations on Services and routes, and ServiceProfiles.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cluster::{self, Cluster, Name};
use super::gateway_api::rules;
use super::routes::{self, clause};
use super::values;
use crate::model::{
    Advice, Breaker, Budget, Filter, Ineffective, Layer, LayerKind, Matcher, Methods, Outcomes, Retry, Service,
    ServiceId, Setting, SidecarRoute, Span, Variant,
};
use crate::syntax::yaml::Node;

const INJECT: &str = "linkerd.io/inject";
const RETRY_KEYS: [&str; 4] =
    ["retry.linkerd.io/http", "retry.linkerd.io/grpc", "retry.linkerd.io/limit", "retry.linkerd.io/timeout"];
const TIMEOUT_KEYS: [&str; 2] = ["timeout.linkerd.io/request", "timeout.linkerd.io/response"];

/// Returns the pods that have a Linkerd proxy.
pub fn read(cluster: Cluster, variant: &mut Variant) -> Vec<ServiceId> {
    let callers: Vec<ServiceId> =
        (0..variant.services.len()).filter(|id| is_injected(&variant.services[*id], cluster)).collect();
    if callers.is_empty() {
        return callers;
    }
    let mut by_skipped_ports: BTreeMap<Vec<u16>, Vec<ServiceId>> = BTreeMap::new();
    for id in &callers {
        let skipped = variant.services[*id].annotations.get("config.linkerd.io/skip-outbound-ports");
        by_skipped_ports.entry(skipped.map_or(Vec::new(), |text| values::ports(&text.value))).or_default().push(*id);
    }
    for (group, service) in cluster.all("", "Service").enumerate() {
        let opaque = cluster::annotation(service, "config.linkerd.io/opaque-ports").and_then(Node::str);
        let opaque = opaque.map_or(Vec::new(), values::ports);
        let host = Name::of(service).host();
        let callees = cluster::behind(variant, &host);
        let profile = cluster.all("linkerd.io", "ServiceProfile").find(|profile| Name::of(profile).name == host);
        variant.ineffective.extend(callees.first().copied().zip(idle(service, profile.is_some())));
        let written = profile.map_or_else(|| annotated_routes(service, cluster), profile_routes);
        let rest = if profile.is_some() {
            under_profile(cluster::span(service), &host)
        } else {
            annotated(service, None, cluster::span(service), &host)
        };
        for (matcher, layer) in written.into_iter().chain([(Matcher::any(), rest)]) {
            let (matcher, layers) = (Matcher { group, ..matcher }, vec![Arc::new(layer)]);
            for (skipped, callers) in &by_skipped_ports {
                let (callers, callees, spared_ports) =
                    (callers.clone(), callees.clone(), [&skipped[..], &opaque].concat());
                let (matcher, layers) = (matcher.clone(), layers.clone());
                variant.sidecars.push(SidecarRoute { callers, callees, matcher, spared_ports, layers });
            }
        }
    }
    add_limiters(cluster, variant, &callers);
    callers
}

fn is_injected(service: &Service, cluster: Cluster) -> bool {
    let Some(namespace) = &service.namespace else { return false };
    let inherited =
        || cluster.namespaces(namespace).map(|it| cluster::annotation(it, INJECT)).reduce(Option::and)??.str();
    matches!(
        service.annotations.get(INJECT).map(|own| own.value.as_str()).or_else(inherited),
        Some("enabled" | "ingress")
    )
}

fn base(span: Span, symbol: &str) -> Layer {
    let advice = Advice {
        stop_retrying: clause("remove the `retry.linkerd.io` annotations"),
        set_attempts: clause("set `retry.linkerd.io/limit`"),
        set_timeout: clause("set `timeout.linkerd.io/request`"),
        add_backoff: clause(
            "use the `retry.linkerd.io` annotations, which wait between tries, in place of the ServiceProfile",
        ),
        spare_writes: clause("keep the retries to a route that matches `method: GET`"),
        ..Advice::default()
    };
    Layer { kind: LayerKind::Mesh, advice: Arc::new(advice), ..routes::layer("Linkerd", span, symbol, 502, 502) }
}

/// With a ServiceProfile, the annotations are ignored.
fn under_profile(span: Span, symbol: &str) -> Layer {
    let layer = base(span, symbol);
    let advice = Advice {
        stop_retrying: clause("remove `isRetryable` from the ServiceProfile's route"),
        set_attempts: clause("lower the ServiceProfile's `retryBudget`"),
        set_timeout: clause("give the ServiceProfile a route for it with a `timeout`"),
        ..(*layer.advice).clone()
    };
    Layer { advice: Arc::new(advice), ..layer }
}

fn setting<T>(object: &Node, key: &str, read: fn(&str) -> Option<T>) -> Setting<T> {
    cluster::annotation(object, key).and_then(Node::text).map_or(Setting::Unset, |text| text.setting(read))
}

fn annotated_routes(service: &Node, cluster: Cluster) -> Vec<(Matcher, Layer)> {
    let rules = rules::attached(cluster, "Service", Name::of(service)).into_iter();
    rules.map(|rule| (rule.matcher.clone(), annotated(service, Some(&rule), rule.node.span, &rule.symbol()))).collect()
}

/// Any retry annotation on a route replaces all of those on the Service.
fn annotated(service: &Node, rule: Option<&rules::Rule>, span: Span, symbol: &str) -> Layer {
    let holders = || rule.map(|rule| rule.route).into_iter().chain([service]);
    let retrying = holders().find(|holder| RETRY_KEYS.iter().any(|key| cluster::annotation(holder, key).is_some()));
    let timeouts = holders().flat_map(|holder| TIMEOUT_KEYS.map(|key| setting(holder, key, values::limit)));
    let of_rule = rule.map(|rule| rule.node.setting("timeouts.request", values::limit));
    Layer {
        retry: retrying.map(retry),
        timeout: retrying.map_or(Setting::Unset, |holder| setting(holder, "retry.linkerd.io/timeout", values::limit)),
        deadline: timeouts.chain(of_rule).fold(Setting::Unset, Setting::or),
        breaker: breaker(service).map(Box::new),
        ..base(span, symbol)
    }
}

fn retry(holder: &Node) -> Retry {
    let written = RETRY_KEYS[..2].iter().filter_map(|key| cluster::annotation(holder, key));
    let condition = |word: &str| match word.to_ascii_lowercase().as_str() {
        "5xx" => Outcomes::SERVER_ERRORS,
        "gateway-error" => Outcomes::statuses(502..=504),
        "unavailable" => Outcomes::statuses([503]),
        "internal" => Outcomes::statuses([500]),
        "resource-exhausted" => Outcomes::statuses([429]),
        other => values::statuses([other]),
    };
    let timed = cluster::annotation(holder, "retry.linkerd.io/timeout");
    let words = written.clone().filter_map(Node::str).flat_map(values::list);
    let on = words.fold(timed.map_or(Outcomes::NONE, |_| Outcomes::HANG), |on, word| on | condition(word));
    let limit = values::unless_zero(setting(holder, "retry.linkerd.io/limit", values::count));
    Retry {
        on_span: written.chain(timed).next().map(|node| node.span),
        backoff: Setting::Default(values::full_jitter(0.025, 0.25)),
        ..Retry::new(limit.map(|retries| retries.saturating_add(1)).or_default(2), Filter::on(on))
    }
}

fn breaker(service: &Node) -> Option<Breaker> {
    let key = "balancer.linkerd.io/failure-accrual";
    Some(Breaker {
        span: cluster::annotation(service, key).filter(|mode| mode.str() == Some("consecutive"))?.span,
        on: Filter::on(Outcomes::SERVER_ERRORS | Outcomes::REFUSED | Outcomes::RESET),
        min_calls: setting(service, &format!("{key}-consecutive-max-failures"), values::count).or_default(7),
        failure_ratio: Setting::Unset,
        strictly_above: false,
        open_for: setting(service, &format!("{key}-consecutive-min-penalty"), values::seconds).or_default(1.0),
        per_call: false,
    })
}

fn profile_routes(profile: &Node) -> Vec<(Matcher, Layer)> {
    let route = |route: &Node| {
        let path = route.str_at("condition.pathRegex").map_or_else(routes::maybe, routes::whole_regex);
        let methods = route.str_at("condition.method").map_or(Methods::ALL, |method| values::methods([method]));
        let symbol = format!("ServiceProfile {} {}", Name::of(profile).name, route.str_at("name").unwrap_or(""));
        let mut layer =
            Layer { deadline: route.setting("timeout", values::limit), ..under_profile(route.span, &symbol) };
        if let Some(switch) = route.get("isRetryable").filter(|switch| switch.str() == Some("true")) {
            layer.retry = Some(budgeted_retry(profile, switch.span));
            layer.assumptions.push("the retry budget is full when the request arrives".into());
        }
        (Matcher { methods, ..path }, layer)
    };
    profile.items_at("spec.routes").iter().map(route).collect()
}

/// There is no count, so a lone request can use up the budget's whole reserve.
fn budgeted_retry(profile: &Node, switch: Span) -> Retry {
    let per_second = profile.setting("spec.retryBudget.minRetriesPerSecond", values::count).get().unwrap_or(10);
    let lasts = profile.setting("spec.retryBudget.ttl", values::seconds).get().unwrap_or(10.0);
    let reserve = (f64::from(per_second) * lasts) as u32;
    let ratio = profile.setting("spec.retryBudget.retryRatio", |text| text.parse().ok()).or_default(0.2);
    Retry {
        reason: Some("as many as the retry budget allows".into()),
        on_span: Some(switch),
        budget: Some(Budget {
            is_concurrent: false,
            ratio,
            reserve,
            span: Some(profile.at("spec.retryBudget").map_or(switch, |budget| budget.span)),
        }),
        ..Retry::new(Setting::Default(reserve.saturating_add(1)), Filter::on(Outcomes::SERVER_ERRORS))
    }
}

fn idle(service: &Node, has_profile: bool) -> Option<Ineffective> {
    let symbol = format!("Service {} annotations", Name::of(service).name);
    if has_profile {
        let ignored = RETRY_KEYS.iter().chain(&TIMEOUT_KEYS).find_map(|key| cluster::annotation(service, key))?;
        let reason = "Linkerd ignores retry and timeout annotations on a Service that has a ServiceProfile";
        return Some(routes::ineffective(
            ignored.span,
            &symbol,
            reason,
            "remove the ServiceProfile, or move the setting into it",
        ));
    }
    let zero = cluster::annotation(service, "retry.linkerd.io/limit").filter(|limit| limit.str() == Some("0"))?;
    let reason = "Linkerd takes a limit of 0 as unset, and still retries once";
    retry(service)
        .on_span
        .map(|_| routes::ineffective(zero.span, &symbol, reason, "remove the `retry.linkerd.io` annotations"))
}

fn add_limiters(cluster: Cluster, variant: &mut Variant, injected: &[ServiceId]) {
    for policy in cluster.all("linkerd.io", "HTTPLocalRateLimitPolicy") {
        let name = Name::of(policy);
        let Some(server) =
            policy.at("spec.targetRef").and_then(|it| cluster.get("linkerd.io", "Server", name.referred(it)))
        else {
            continue;
        };
        let is_limited = |id: &&ServiceId| {
            let pod = &variant.services[**id];
            pod.namespace.as_deref() == Some(name.namespace)
                && cluster::has_labels(pod, server.at("spec.podSelector.matchLabels"))
        };
        let advice = "divide the limit by the number of pods, or count in a shared store";
        let limiter = routes::limiter("Linkerd's local rate limit", cluster::span(policy), name.name, advice);
        variant.limiters.extend(injected.iter().filter(is_limited).map(|id| (*id, limiter.clone())));
    }
}
