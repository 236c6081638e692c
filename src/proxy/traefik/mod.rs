//! Traefik 2 and 3: files, container labels and Kubernetes resources.

mod middlewares;
mod providers;
mod resources;
mod rule;
mod settings;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

pub(super) use resources::read_undeployed;

use super::addresses::{self, Addresses};
use super::cluster::Objects;
use super::container::Container;
use super::routes::{self, Forward, Upstream, clause};
use super::{Format, values};
use crate::model::{
    Advice, Behaviour, Body, GapKind, Gaps, HOLE, Ineffective, Layer, Limiter, Matcher, Route, Seconds, Setting, Span,
    Text,
};
use settings::{Settings, key};

pub(super) const FORMAT: Format = Format {
    name: "traefik",
    programs: &["traefik"],
    homes: &["/etc/traefik/"],
    recognises: |_, text| text.contains("routers") && text.contains("loadBalancer"),
    read,
};

/// For a router's middlewares, or its service, with all that they are made of.
const MAX_PARTS: usize = 100;

struct Reader<'a> {
    settings: Settings,
    /// `None` when the repository doesn't deploy Traefik itself.
    container: Option<&'a Container<'a>>,
    gaps: &'a Gaps,
    /// The routers that list each middleware.
    uses: BTreeMap<String, Vec<Span>>,
}

fn read(container: &Container) -> Option<Behaviour> {
    let mut settings = providers::static_settings(container);
    providers::add_dynamic_files(&mut settings, container);
    providers::add_labels(&mut settings, container);
    resources::add_all(&mut settings, Objects::new(container.resources).cluster());
    Reader { settings, container: Some(container), gaps: container.gaps, uses: BTreeMap::new() }.behaviour()
}

impl Reader<'_> {
    fn behaviour(mut self) -> Option<Behaviour> {
        let names = self.settings.names("http.routers").into_iter();
        let mut routers: Vec<(String, Settings)> =
            names.map(|name| (name.to_string(), self.settings.under(&format!("http.routers.{name}")))).collect();
        routers.sort_by_key(|(_, router)| {
            let by_length = router.str("rule").map(|rule| rule.len() as u32);
            Reverse(values::unless_zero(router.setting("priority", values::count)).get().or(by_length))
        });
        let found: Vec<_> = routers.iter().flat_map(|(name, router)| self.router(name, router)).collect();
        let (limiters, ineffective) = (self.limiters(), self.ineffective());
        (!found.is_empty()).then(|| Behaviour {
            routes: routes::by_host(found),
            limiters,
            ineffective,
            ..Behaviour::default()
        })
    }

    fn router(&mut self, name: &str, router: &Settings) -> Vec<(String, Route)> {
        let Some(rule) = router.get("rule") else { return Vec::new() };
        let mut entry_points = router.list("entrypoints");
        if entry_points.is_empty() {
            entry_points = self.settings.names("entrypoints");
        }
        let inherited =
            entry_points.iter().map(|it| self.settings.list(&format!("entrypoints.{}.http.middlewares", key(it))));
        let listed = inherited.max_by_key(Vec::len).unwrap_or_default().into_iter().chain(router.list("middlewares"));
        let chain = self.leaves("middlewares", listed.collect(), rule.origin.span);
        let chain: Vec<String> = chain.iter().map(|name| key(name)).collect();
        let (host, matchers) = rule::parse(&rule.value);
        let group = format!("{host} {}", router.list("entrypoints").join(","));
        for middleware in &chain {
            self.uses.entry(middleware.clone()).or_default().extend(router.span("middlewares"));
        }
        let symbol = format!("router {name}");
        let services = self.leaves("services", router.list("service"), rule.origin.span);
        if let Some(written) = router.get("service") {
            self.report_undefined(&services, written, name);
        }
        let route = |matcher: Matcher| {
            let body = self.body(&services, &chain, &matcher, &symbol).unwrap_or(Body::EMPTY);
            (group.clone(), routes::route(matcher, rule.origin.span, &symbol, body))
        };
        matchers.into_iter().map(route).collect()
    }

    /// The middlewares of a chain, or the load balancers behind a service that is made of others.
    fn leaves<'s>(&'s self, kind: &str, mut waiting: Vec<&'s str>, router: Span) -> Vec<String> {
        let (mut leaves, mut followed) = (Vec::new(), 0);
        waiting.reverse();
        while let Some(name) = waiting.pop() {
            followed += 1;
            if followed > MAX_PARTS {
                let message = format!("{kind} go round in a circle, or pass the limit of {MAX_PARTS} parts");
                self.gaps.unreadable(router, message);
                return Vec::new();
            }
            let own = format!("http.{kind}.{}", key(name));
            let weighted = self.settings.names(&format!("{own}.weighted.services")).into_iter();
            let others = ["chain.middlewares", "mirroring.service", "failover.service", "failover.fallback"];
            let keys = weighted.map(|it| format!("weighted.services.{it}.name")).chain(others.map(String::from));
            let parts: Vec<&str> = keys.flat_map(|key| self.settings.list(&format!("{own}.{key}"))).collect();
            if parts.is_empty() {
                leaves.push(name.into());
            }
            waiting.extend(parts.into_iter().rev());
        }
        leaves
    }

    /// A router with no service to call has no findings, which must not pass for a sound one.
    fn report_undefined(&self, services: &[String], written: &Text, router: &str) {
        let is_defined = |name: &str| self.settings.span(&format!("http.services.{}", key(name))).is_some();
        // Under Compose, all that this Traefik reads by a plain name is in the repository.
        let sees_all = self.container.is_some_and(|it| it.given.is_none() && it.service.namespace.is_none());
        for name in services.iter().filter(|name| !name.ends_with("@internal") && !is_defined(name)) {
            let kind = if sees_all && !name.contains(['@', HOLE]) { GapKind::Unreadable } else { GapKind::Target };
            let message = format!("the router `{router}` leads to the service `{name}`, which is not defined");
            self.gaps.add(kind, written.origin.span, message);
        }
    }

    fn body(&self, services: &[String], chain: &[String], matcher: &Matcher, symbol: &str) -> Option<Body> {
        let balancers: Vec<Settings> =
            services.iter().map(|it| self.settings.under(&format!("http.services.{}.loadbalancer", key(it)))).collect();
        let urls = balancers
            .iter()
            .flat_map(|it| it.names("servers").into_iter().filter_map(|n| it.get(&format!("servers.{n}.url"))));
        let upstreams: Vec<Upstream> = urls.map(|url| Upstream::new(&url.value, url.origin.span)).collect();
        let span = upstreams.first()?.span;
        let chain: Vec<Settings> = chain.iter().map(|name| self.middleware(name)).collect();
        let rewrite = chain.iter().find_map(|middleware| middlewares::rewrite(middleware, &matcher.path.sample()));
        let bare = Layer { advice: Arc::new(advice()), ..routes::layer("Traefik", span, symbol, 502, 502) };
        let mut body = Forward::new(span, &upstreams, rewrite.unwrap_or_default()).calls("Traefik", symbol);
        let mut layer = Layer { timeout: self.timeout(balancers.first()?, span), ..bare.clone() };
        for middleware in chain.iter().rev() {
            let buffered = middlewares::buffered_retry(middleware);
            let (is_buffered, breaker) = (buffered.is_some(), middlewares::breaker(middleware));
            let mut retry = middlewares::retry(middleware, self.resends()).or(buffered);
            if retry.is_none() && breaker.is_none() {
                continue;
            }
            if layer.retry.is_some() || (breaker.is_some() && layer.breaker.is_some()) {
                body = body.within(Layer { hands_up: Vec::new(), ..layer });
                layer = bare.clone();
            }
            if let Some(retry) = &mut retry {
                retry.servers = addresses::several(self.servers(&upstreams));
                layer.span = retry.attempts.span().unwrap_or(span);
            }
            if is_buffered {
                layer.advice = Arc::new(buffering_advice());
            }
            (layer.retry, layer.breaker) = (retry, breaker.map(Box::new).or(layer.breaker));
        }
        let is_mirrored = |name: &&str| {
            let main = self.settings.str(&format!("http.services.{name}.mirroring.service"));
            main.is_some_and(|main| services.iter().any(|service| key(service) == key(main)))
        };
        if self.settings.names("http.services").iter().any(is_mirrored) {
            layer.note_unread("mirroring");
        }
        Some(body.within(layer))
    }

    /// In Kubernetes it balances over a Service's pods, whose number isn't needed: there may be more than one.
    fn servers(&self, upstreams: &[Upstream]) -> u32 {
        let outside_cluster = self.container.filter(|container| container.service.namespace.is_none());
        outside_cluster.map_or(2, |container| Addresses::of(upstreams, container).count)
    }

    fn middleware(&self, name: &str) -> Settings {
        self.settings.under(&format!("http.middlewares.{name}"))
    }

    /// Unknown when the transport, or the static configuration, is not in the repository.
    fn timeout(&self, balancer: &Settings, span: Span) -> Setting<Seconds> {
        let named = balancer.str("serverstransport").map(key).filter(|name| name != "default");
        let transport =
            named.as_ref().map_or("serverstransport".into(), |name| format!("http.serverstransports.{name}"));
        let is_known = self.settings.span(if named.is_some() { &transport } else { "providers" }).is_some();
        let written =
            self.settings.setting(&format!("{transport}.forwardingtimeouts.responseheadertimeout"), values::limit);
        if is_known { written } else { written.or(Setting::Unknown(span.into())) }
    }

    /// Whether this version can send a request again, as it can from 3.7.
    fn resends(&self) -> bool {
        let image = self.container.and_then(|container| container.service.image.as_deref());
        image.and_then(values::image_version).is_none_or(|version| version >= (3, 7))
    }

    fn limiters(&self) -> Vec<Limiter> {
        let limiter = |(name, uses): (&String, &Vec<Span>)| {
            let middleware = self.middleware(name);
            let average = values::unless_zero(middleware.setting("ratelimit.average", values::count));
            let span = average.span().filter(|_| middleware.span("ratelimit.redis").is_none())?;
            let advice = "give the middleware a `redis` section (from Traefik 3.4)";
            Some(Limiter {
                uses: uses.clone(),
                ..routes::limiter("Traefik rateLimit", span, &format!("middleware {name}"), advice)
            })
        };
        self.uses.iter().filter_map(limiter).collect()
    }

    fn ineffective(&self) -> Vec<Ineffective> {
        // Routers elsewhere can use a file's middleware, unless files are all that this Traefik reads.
        let only_files = self.settings.names("providers") == ["file"];
        let main_files: Vec<_> =
            self.uses.values().flatten().chain(&self.settings.span("http.routers")).map(|span| span.file).collect();
        let idle = |name: &str| {
            let (middleware, symbol) = (self.middleware(name), format!("middleware {name}"));
            let span = middleware.span("retry.attempts")?;
            if !self.uses.contains_key(name) {
                let reason = "no router lists this retry middleware, so it retries nothing";
                let is_sure = only_files || main_files.contains(&span.file);
                return is_sure
                    .then(|| routes::ineffective(span, &symbol, reason, "add it to a router's `middlewares`"));
            }
            let status = middleware.span("retry.status").filter(|_| !self.resends())?;
            Some(routes::ineffective(
                status,
                &symbol,
                "Traefik has no retries by `status` before 3.7",
                "upgrade Traefik, or remove it",
            ))
        };
        self.settings.names("http.middlewares").into_iter().filter_map(idle).collect()
    }
}

fn advice() -> Advice {
    Advice {
        stop_retrying: clause("take the retry middleware off the router, or remove its `status`"),
        set_attempts: clause("set the retry middleware's `attempts`"),
        set_timeout: clause("set `forwardingTimeouts.responseHeaderTimeout` on a `serversTransport`"),
        add_backoff: clause("set the retry middleware's `initialInterval`"),
        spare_writes: clause("remove `retryNonIdempotentMethod`"),
        ..Advice::default()
    }
}

fn buffering_advice() -> Advice {
    let remove = clause("remove `retryExpression` from the buffering middleware");
    let replace = clause("use the retry middleware, with an `initialInterval`, in place of `retryExpression`");
    Advice { stop_retrying: remove.clone(), spare_writes: remove, add_backoff: replace, ..advice() }
}
