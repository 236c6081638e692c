//! A route's action: its clusters, timeout and retry policy.

use std::sync::Arc;

use super::{Reader, header_methods, policy};
use crate::model::{
    Address, Advice, Body, Breaker, Filter, HOLE, Ineffective, Layer, Methods, Outcomes, Retry, Setting,
};
use crate::proxy::routes::{self, Forward, Rewrite, Upstream, clause};
use crate::proxy::{unread, values};
use crate::syntax::yaml::Node;

/// The keys that are read, or that change no count.
const ACTION_KEYS: &str = "timeout retry_policy hedge_policy request_mirror_policies";
const RETRY_KEYS: &str = "retry_on num_retries per_try_timeout retry_back_off retriable_status_codes \
    retriable_request_headers retriable_headers rate_limited_retry_back_off retry_host_predicate retry_priority \
    host_selection_retry_max_attempts";

impl Reader<'_> {
    pub(super) fn forward(&mut self, action: &Node, wanted: &Node, host: &Node, symbol: &str) -> Body {
        let weighted =
            action.items_at("weighted_clusters.clusters").iter().filter(|it| it.str_at("weight") != Some("0"));
        let names: Vec<&Node> =
            action.get("cluster").into_iter().chain(weighted.filter_map(|it| it.get("name"))).collect();
        let clusters: Vec<&Node> = names.iter().filter_map(|name| self.cluster(name)).collect();
        let span = names.first().map_or(action.span, |name| name.span);
        let retries = action.get("retry_policy").or(host.get("retry_policy"));
        let grpc = wanted.entry("grpc").is_some() || clusters.iter().any(|cluster| speaks_http2(cluster));
        let per_try =
            retries.map_or(Setting::Unset, |it| values::unless_zero(it.setting("per_try_timeout", values::seconds)));
        let mut layer = Layer {
            retry: retries.and_then(|retries| retry(retries, clusters.first().copied(), grpc)),
            timeout: per_try,
            deadline: action.setting("timeout", values::limit).or_default(15.0),
            breaker: clusters.first().and_then(|cluster| breaker(cluster)).map(Box::new),
            advice: Arc::new(advice()),
            ..policy::layer("Envoy", span, symbol)
        };
        let hedging = action.get("hedge_policy").or(host.get("hedge_policy"));
        if let Some(retries) =
            retries.filter(|_| hedging.and_then(|it| it.str_at("hedge_on_per_try_timeout")) == Some("true"))
        {
            hedge(&mut layer, retries);
        }
        unread::note_keys(&mut layer, Some(action), ACTION_KEYS);
        unread::note_keys(&mut layer, retries, RETRY_KEYS);
        if retries.and_then(|it| it.str_at("retry_on")).is_some_and(|written| written.contains(HOLE)) {
            layer.guess("a part of `retry_on` can't be worked out, and is taken to retry nothing".into());
        }
        let own_mirrors = action.get("request_mirror_policies").or(host.get("request_mirror_policies"));
        let mirrors = own_mirrors.map_or(&[][..], Node::items).iter();
        let mirrors = mirrors.filter_map(|mirror| self.mirror(mirror, &layer, rewrite(action, wanted))).collect();
        let upstreams: Vec<Upstream> = clusters.iter().flat_map(|cluster| endpoints(cluster)).collect();
        let owner = if action.get("retry_policy").is_some() { symbol } else { host.str_at("name").unwrap_or("") };
        let idle = retries.and_then(|retries| idle_part(retries, owner));
        self.ineffective
            .extend(idle.filter(|idle| self.ineffective.iter().all(|seen| seen.site.span != idle.site.span)));
        routes::mirrored(mirrors, Forward::new(span, &upstreams, rewrite(action, wanted)).within(layer))
    }

    /// A copy is sent once, under the route's timeout.
    fn mirror(&self, mirror: &Node, route: &Layer, rewrite: Rewrite) -> Option<Body> {
        let name = mirror.get("cluster")?;
        let mut layer = Layer { deadline: route.deadline.clone(), ..policy::layer("Envoy", name.span, &route.symbol) };
        if mirror.get("runtime_fraction").is_some() {
            layer.assumptions.push("the request is among the share that is mirrored".into());
        }
        Some(Forward::new(name.span, &self.cluster(name).map_or(Vec::new(), endpoints), rewrite).within(layer))
    }
}

/// A try that passes its timeout is left to run beside the next, whatever `retry_on` lists.
fn hedge(layer: &mut Layer, retries: &Node) {
    let Some(gap) = layer.timeout.get() else { return };
    let attempts = retries.setting("num_retries", values::retries).or_default(2);
    if layer.retry.is_none() && retries.get("retry_on").is_some() && attempts.get() != Some(1) {
        layer.retry = Some(Retry::new(attempts, Filter::default()));
    }
    if let Some(retry) = &mut layer.retry {
        (retry.hedge_after, layer.timeout) = (Some(gap), Setting::Unset);
    }
}

pub fn endpoints(cluster: &Node) -> Vec<Upstream> {
    let groups = cluster.items_at("load_assignment.endpoints").iter();
    let addresses = groups.flat_map(|group| group.items_at("lb_endpoints")).filter_map(|it| it.at("endpoint.address"));
    let upstream = |address: &Node| {
        let host = address.at("socket_address.address")?;
        let port = address.str_at("socket_address.port_value").and_then(values::port);
        let scheme = cluster.get("transport_socket").map(|_| "https".to_string());
        Some(Upstream { address: Address { scheme, ..Address::host(host.str()?, port) }, span: host.span })
    };
    addresses.chain(cluster.items_at("hosts")).filter_map(upstream).collect()
}

fn speaks_http2(cluster: &Node) -> bool {
    let options = cluster.entries_at("typed_extension_protocol_options");
    let explicit = options.iter().filter_map(|(_, options)| options.get("explicit_http_config"));
    explicit.chain([cluster]).any(|holder| holder.entry("http2_protocol_options").is_some())
}

fn rewrite(action: &Node, wanted: &Node) -> Rewrite {
    let matched = ["prefix", "path", "path_separated_prefix"].iter().find_map(|key| wanted.str_at(key));
    let by_prefix = matched.zip(action.str_at("prefix_rewrite")).map(|(strip, add)| Rewrite::new(strip, add));
    let by_regex = || {
        Rewrite::of_regex(action.str_at("regex_rewrite.pattern.regex")?, action.str_at("regex_rewrite.substitution")?)
    };
    by_prefix.or_else(by_regex).unwrap_or_default()
}

fn retry(retries: &Node, cluster: Option<&Node>, grpc: bool) -> Option<Retry> {
    let written = retries.get("retry_on")?;
    let codes = values::statuses(retries.strs_at("retriable_status_codes"));
    let attempts = retries.setting("num_retries", values::retries).or_default(2);
    let mut retry = Retry::new(attempts, policy::conditions(values::list(written.str()?), codes, grpc));
    retry.on_span = Some(written.span);
    let wait = |key: &str| retries.setting(&format!("retry_back_off.{key}"), values::seconds);
    retry.backoff = policy::backoff(wait("base_interval"), wait("max_interval"));
    let guards = retries.items_at("retriable_request_headers");
    if !guards.is_empty() {
        // A guard on another header, such as an idempotency key, is taken to keep unsafe requests out.
        let allowed = guards.iter().map(|guard| header_methods(guard).unwrap_or(Methods::IDEMPOTENT));
        retry.methods = allowed.fold(Methods::NONE, |all, one| all | one);
        retry.any_method = Outcomes::NONE;
    }
    let mut thresholds = cluster.into_iter().flat_map(|cluster| cluster.items_at("circuit_breakers.thresholds"));
    if let Some(limits) = thresholds.find(|limits| limits.str_at("priority") != Some("HIGH")) {
        let in_flight = limits.setting("max_retries", values::count);
        retry.budget = match limits.key_span("retry_budget") {
            Some(span) => {
                let percent = limits.setting("retry_budget.budget_percent.value", |text| text.parse().ok());
                Some(policy::budget(percent, limits.setting("retry_budget.min_retry_concurrency", values::count), span))
            }
            None if in_flight.get() == Some(0) => return None,
            None => policy::concurrency_budget(&in_flight),
        };
    }
    (!retry.on.outcomes.is_empty() && retry.attempts.get() != Some(1)).then_some(retry)
}

/// In panic mode, which is on unless its threshold is zero, Envoy keeps calling hosts that it has ejected.
fn breaker(cluster: &Node) -> Option<Breaker> {
    let panic = cluster.at("common_lb_config.healthy_panic_threshold")?;
    let detection =
        cluster.get("outlier_detection").filter(|_| panic.str_at("value").is_none_or(|it| it.parse() == Ok(0.0)))?;
    policy::ejection(
        cluster.key_span("outlier_detection")?,
        detection.setting("consecutive_5xx", values::count),
        detection.setting("base_ejection_time", values::seconds),
        detection.setting("max_ejection_percent", values::count),
    )
}

/// The part of a retry policy that Envoy loads and never acts on.
fn idle_part(retries: &Node, owner: &str) -> Option<Ineffective> {
    let idle = |key: &str, reason: &str, advice: &str| {
        Some(routes::ineffective(retries.key_span(key)?, &format!("{owner} {key}"), reason, advice))
    };
    let Some(written) = retries.str_at("retry_on") else {
        retries.str_at("num_retries").filter(|count| *count != "0")?;
        let reason = "this retry policy has no `retry_on`, so Envoy retries nothing";
        return idle("num_retries", reason, "add `retry_on`, such as `connect-failure,reset`");
    };
    let words = values::list(Some(written).filter(|written| !written.contains(HOLE))?);
    if let Some(unknown) = words.clone().find(|word| policy::condition(word, Outcomes::NONE, false).is_none()) {
        let advice = "write conditions in lower case, and list statuses under `retriable_status_codes`";
        return idle("retry_on", &format!("Envoy doesn't know the condition `{unknown}`, and ignores it"), advice);
    }
    let codes = values::statuses(retries.strs_at("retriable_status_codes"));
    if !policy::misses_codes(words, codes) {
        return None;
    }
    let reason = "`retriable_status_codes` does nothing unless `retry_on` lists `retriable-status-codes`";
    idle("retriable_status_codes", reason, "add `retriable-status-codes` to `retry_on`")
}

fn advice() -> Advice {
    Advice {
        stop_retrying: clause("remove the `retry_policy`, or narrow it to `retry_on: connect-failure`"),
        set_attempts: clause("set `num_retries`"),
        set_timeout: clause("set the route's `timeout`, and a `per_try_timeout` that fits into it"),
        spare_writes: clause(
            "add `retriable_request_headers` that match `:method` GET, or retry only on `connect-failure`",
        ),
        ..Advice::default()
    }
}
