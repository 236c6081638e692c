//! The parts that every proxy's routes are built from.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexMap;

use super::values;
use crate::model::{
    Address, Body, Call, Gaps, HOLE, Ineffective, Layer, LayerKind, Limiter, Matcher, Methods, Outcome, Outcomes,
    PathPattern, Protocol, Request, Route, Site, Span, Trigger,
};

/// A server that requests are passed to, and where it is written.
#[derive(Clone)]
pub struct Upstream {
    pub address: Address,
    pub span: Span,
}

impl Upstream {
    pub fn new(address: &str, span: Span) -> Self {
        Self { address: Address::parse(address), span }
    }
}

/// What a proxy does to the start of a path.
#[derive(Clone, Default)]
pub struct Rewrite {
    pub strip: String,
    pub add: String,
}

impl Rewrite {
    pub fn new(strip: &str, add: &str) -> Self {
        // `/api` replaced by `/` must not turn `/api/x` into `//x`.
        let add = if strip.ends_with('/') { add } else { add.trim_end_matches('/') };
        Self { strip: strip.into(), add: add.into() }
    }

    /// Reads a substitution that swaps one start for another, such as `^/api/(.*)` for `/$1`.
    pub fn of_regex(pattern: &str, replacement: &str) -> Option<Self> {
        let start = pattern.trim_start_matches('^').split('(').next()?.trim_end_matches("/?").replace('\\', "");
        let add = replacement.split(['$', '\\']).next()?;
        let keeps_rest = add.len() < replacement.len() || !pattern.contains(['(', '$']);
        (keeps_rest && !start.contains(['*', '+', '[', '?', '|'])).then(|| Self::new(&start, add))
    }
}

/// One rule that passes requests on.
pub struct Forward<'a> {
    pub span: Span,
    pub upstreams: &'a [Upstream],
    pub rewrite: Rewrite,
    pub protocol: Protocol,
}

impl<'a> Forward<'a> {
    pub fn new(span: Span, upstreams: &'a [Upstream], rewrite: Rewrite) -> Self {
        Self { span, upstreams, rewrite, protocol: Protocol::Http }
    }

    /// A call to any one of the upstreams.
    pub fn calls(&self, proxy: &str, symbol: &str) -> Body {
        let unknown = [Upstream { address: Address::default(), span: self.span }];
        let mut calls: Vec<Call> = Vec::new();
        for upstream in if self.upstreams.is_empty() { &unknown } else { self.upstreams } {
            let address = Address { path: String::new(), ..upstream.address.clone() };
            if calls.iter().all(|call| call.address != address) {
                let Rewrite { strip, add } = self.rewrite.clone();
                calls.push(Call {
                    protocol: self.protocol,
                    address_span: Some(upstream.span),
                    request: Request::Forwarded { strip, add },
                    ..Call::new(self.span, symbol, proxy, address)
                });
            }
        }
        any_of(calls.into_iter().map(|call| Body::Call(Arc::new(call))).collect())
    }

    pub fn within(&self, layer: Layer) -> Body {
        self.calls(&layer.name, &layer.symbol).within(layer)
    }
}

/// The first `most` of these alternatives. Leaving any out is reported.
pub fn at_most<T>(most: usize, all: impl IntoIterator<Item = T>, what: &str, span: Span, gaps: &Gaps) -> Vec<T> {
    let mut all = all.into_iter();
    let kept = all.by_ref().take(most).collect();
    if all.next().is_some() {
        gaps.unreadable(span, format!("{what} past the limit of {most} are not read"));
    }
    kept
}

pub fn any_of(mut bodies: Vec<Body>) -> Body {
    if bodies.len() > 1 { Body::Choice(bodies) } else { bodies.pop().unwrap_or(Body::EMPTY) }
}

/// A proxy's layer, which answers 504 for a timeout and these statuses for a broken connection.
pub fn layer(name: &str, span: Span, symbol: &str, refused: u16, reset: u16) -> Layer {
    let answers =
        [(Outcomes::REFUSED, refused), (Outcomes::RESET, reset), (Outcomes::HANG, 504), (Outcomes::OPEN, 503)];
    let hands_up = answers.map(|(outcome, status)| (outcome, Outcome::Status(status))).into();
    Layer { hands_up, ..Layer::new(LayerKind::Proxy, name, span, symbol) }
}

pub fn route(matcher: Matcher, span: Span, symbol: &str, body: Body) -> Route {
    Route {
        trigger: Trigger::Request(matcher),
        span,
        symbol: symbol.into(),
        body,
        forwards: true,
        stops_with_caller: true,
    }
}

pub fn prefix(path: &str) -> Matcher {
    if path.contains(HOLE) {
        regex(&format!("^{}", regex::escape(path)))
    } else {
        matcher(PathPattern::Prefix(path.into()))
    }
}

pub fn exact(path: &str) -> Matcher {
    matcher(PathPattern::Exact(path.into()))
}

/// A pattern that can't be compiled may match anything, so it hides no later route.
pub fn regex(pattern: &str) -> Matcher {
    match values::regex(pattern) {
        Some(regex) => Matcher { conditional: pattern.contains(HOLE), ..matcher(PathPattern::Regex(regex)) },
        None => maybe(),
    }
}

/// A pattern that has to match the whole path.
pub fn whole_regex(pattern: &str) -> Matcher {
    let pattern = pattern.trim_start_matches('^').trim_end_matches('$');
    if pattern.contains('|') && !pattern.contains('(') {
        regex(&format!("^({pattern})$"))
    } else {
        regex(&format!("^{pattern}$"))
    }
}

fn matcher(path: PathPattern) -> Matcher {
    Matcher::new(Methods::ALL, path)
}

/// Routes that requests choose between by port or by host name.
#[derive(Default)]
pub struct VirtualHost {
    /// Empty when they aren't known.
    pub ports: Vec<u16>,
    pub routes: Vec<Route>,
}

/// One list of routes, in which no virtual host hides a later one.
pub fn merge(mut hosts: Vec<VirtualHost>) -> Vec<Arc<Route>> {
    let forwards = |host: &VirtualHost| host.routes.iter().any(|route| route.body.has_calls());
    if hosts.iter().any(forwards) {
        hosts.retain(forwards);
    }
    let ports: Vec<Option<u16>> =
        hosts.iter().map(|host| host.ports.first().copied().filter(|_| host.ports.len() == 1)).collect();
    let several_ports = ports.iter().any(|port| *port != ports[0]);
    let mut routes = Vec::new();
    for (index, host) in hosts.into_iter().enumerate() {
        let port = ports[index];
        for mut route in host.routes {
            if let Trigger::Request(matcher) = &mut route.trigger {
                matcher.port = port.filter(|_| several_ports);
                matcher.group = index;
            }
            routes.push(Arc::new(route));
        }
    }
    routes
}

/// As [`merge`], for routes that each name their own host.
pub fn by_host(routes: impl IntoIterator<Item = (String, Route)>) -> Vec<Arc<Route>> {
    let mut hosts: IndexMap<String, VirtualHost> = IndexMap::new();
    for (host, route) in routes {
        hosts.entry(host).or_default().routes.push(route);
    }
    merge(hosts.into_values().collect())
}

/// Puts exact paths first, then patterns, then the longest prefixes, and of equal paths the one that asks for more.
pub fn precedence(matcher: &Matcher) -> impl Ord + use<> {
    let (kind, length) = match &matcher.path {
        PathPattern::Exact(_) => (0, 0),
        PathPattern::Regex(regex) => (1, regex.as_str().len()),
        PathPattern::Prefix(path) | PathPattern::Template(path) => (2, path.len()),
    };
    (kind, Reverse(length), matcher.methods == Methods::ALL, !matcher.conditional)
}

pub fn takes_any_path(matcher: &Matcher) -> bool {
    matches!(&matcher.path, PathPattern::Prefix(prefix) if prefix.len() < 2)
}

/// What both ask for. Of two paths, the second is taken to be the narrower.
pub fn both(outer: &Matcher, inner: &Matcher) -> Matcher {
    let path = if takes_any_path(inner) { &outer.path } else { &inner.path };
    Matcher {
        conditional: outer.conditional || inner.conditional,
        ..Matcher::new(outer.methods & inner.methods, path.clone())
    }
}

/// A condition that isn't modelled.
pub fn maybe() -> Matcher {
    Matcher { conditional: true, ..Matcher::any() }
}

pub fn of_methods(methods: Methods) -> Matcher {
    Matcher::new(methods, PathPattern::any())
}

/// Names a route by what it matches, such as `api GET /orders`.
pub fn symbol(owner: &str, matcher: &Matcher) -> String {
    let methods = matcher.methods.iter().filter(|_| matcher.methods != Methods::ALL).map(|method| format!("{method} "));
    format!("{owner} {}{}", methods.collect::<String>(), matcher.path)
}

pub fn ineffective(span: Span, symbol: &str, reason: impl Into<String>, advice: impl Into<String>) -> Ineffective {
    Ineffective { site: Site { span, symbol: symbol.into() }, reason: reason.into(), advice: advice.into() }
}

/// A rate limit that each replica of the proxy counts for itself.
pub fn limiter(name: &str, span: Span, symbol: &str, advice: &str) -> Limiter {
    let site = Site { span, symbol: symbol.into() };
    Limiter { site, name: name.into(), per_process: false, uses: Vec::new(), advice: advice.into() }
}

/// A clause of [`Advice`](crate::model::Advice).
pub fn clause(text: &str) -> Option<String> {
    Some(text.into())
}
