//! Turns declared calls and outside clients into routes, like those that a reader finds.

use std::num::NonZeroU32;
use std::sync::Arc;

use super::values::{Duration, Parsed};
use super::{At, FILE_NAME, Placed};
use crate::model::{
    Address, Advice, Behaviour, Body, Call, ErrorType, Filter, HOLE, Host, Layer, LayerKind, Matcher, Method, Methods,
    Outcomes, PathPattern, Request, Retry, Route, Service, ServiceKind, Setting, Span, Trigger, Variant,
};

/// What calls and clients both say about their tries.
struct Tries<'a> {
    attempts: &'a Option<At<NonZeroU32>>,
    timeout: &'a Option<At<Parsed<Duration>>>,
    retry_on: &'a Option<Parsed<Outcomes>>,
    methods: Methods,
}

impl Placed<'_> {
    pub fn declare(&self, variant: &mut Variant) {
        self.config.calls.iter().for_each(|call| self.add_call(call, variant));
        self.config.clients.iter().for_each(|client| self.add_client(client, variant));
    }

    fn add_call(&self, declared: &super::Call, variant: &mut Variant) {
        let super::Call { from, to, route, method, path, attempts, timeout, retry_on } = declared;
        let (span, path) = (self.span(to), path.clone().unwrap_or(HOLE.into()));
        let symbol = format!("{} {} {} {path}", **from, route.as_deref().unwrap_or("*"), **to);
        let address = Address { path, ..address_of(to, variant).unwrap_or_else(|| Address::parse(to)) };
        let request = Request::Own(Some(method.as_ref().map_or(Method::Get, |method| method.0)));
        let call = Call { request, ..Call::new(span, symbol.as_str(), FILE_NAME, address) };
        let tries = Tries { attempts, timeout, retry_on, methods: Methods::ALL };
        let layer = self.layer("the declared call", span, &symbol, &tries);
        let raise = Body::When(Outcomes::FAILURES, Box::new([Body::Raise(ErrorType(0)), Body::EMPTY]));
        let body = Body::Sequence(vec![Body::Call(Arc::new(call)).within(layer), raise]);
        for caller in variant.services.iter_mut().filter(|service| service.name == **from) {
            add_to_routes(caller, route.as_deref(), new_route(Trigger::Unreached, span, &symbol, body.clone()));
        }
    }

    /// A client passes on whatever its user asks for, so it is linked as a proxy is.
    fn add_client(&self, client: &super::Client, variant: &mut Variant) {
        let super::Client { name, to, path, attempts, timeout, retry_on, retry_methods } = client;
        let Some(address) = address_of(to, variant) else { return };
        let (span, symbol) = (self.span(to), format!("{} {}", **name, **to));
        let request = Request::Forwarded { strip: String::new(), add: String::new() };
        let call = Call { request, ..Call::new(span, symbol.as_str(), name.as_str(), address) };
        let methods = retry_methods.as_ref().map(|methods| methods.iter().map(|method| method.0).collect());
        let tries = Tries { attempts, timeout, retry_on, methods: methods.unwrap_or(Methods::IDEMPOTENT) };
        let body = Body::Call(Arc::new(call)).within(self.layer(name, self.span(name), &symbol, &tries));
        let matcher = Matcher::new(Methods::ALL, PathPattern::Prefix(path.clone().unwrap_or_default()));
        let route = Route { forwards: true, ..new_route(Trigger::Request(matcher), span, &symbol, body) };
        variant.services.push(Service {
            name: name.to_string(),
            kind: ServiceKind::External,
            exposed: true,
            behaviour: Some(Arc::new(Behaviour { routes: vec![Arc::new(route)], ..Behaviour::default() })),
            ..Service::default()
        });
    }

    /// What is left out is unknown, so that no rule fires on it.
    fn layer(&self, name: &str, span: Span, symbol: &str, tries: &Tries) -> Layer {
        let on = tries.retry_on.as_ref().map_or(Outcomes::SERVER_ERRORS | Outcomes::NO_ANSWER, |on| on.0);
        let retry = tries.attempts.as_ref().map(|count| Retry {
            methods: tries.methods,
            backoff: Setting::Unknown(span.into()),
            ..Retry::new(Setting::Written(count.get(), self.span(count).into()), Filter::on(on))
        });
        let written = |limit: &At<Parsed<Duration>>| Setting::Written((**limit).0.0, self.span(limit).into());
        let stop_retrying = Some(format!("turn off the retries that {FILE_NAME} describes"));
        Layer {
            retry,
            timeout: tries.timeout.as_ref().map_or(Setting::Unknown(span.into()), written),
            advice: Arc::new(Advice { stop_retrying, ..Advice::default() }),
            ..Layer::new(LayerKind::Client, name, span, symbol)
        }
    }
}

/// An address that leads to the service with this name, whatever names its deployment gives it.
fn address_of(name: &str, variant: &mut Variant) -> Option<Address> {
    let services: Vec<_> = (0..variant.services.len()).filter(|id| variant.services[*id].name == name).collect();
    let host = format!("service {}", services.first()?);
    variant.hosts.push(Host { name: host.clone(), services, ..Host::default() });
    Some(Address { host: Some(host), ..Address::default() })
}

fn new_route(trigger: Trigger, span: Span, symbol: &str, body: Body) -> Route {
    Route { trigger, span, symbol: symbol.into(), body, forwards: false, stops_with_caller: false }
}

/// Makes `call` the first step of the caller's route for `path`. With no path, it is made by every request to a
/// service whose routes are unknown, and by no known request to any other.
fn add_to_routes(caller: &mut Service, path: Option<&str>, call: Route) {
    let mut read = caller.behaviour.iter().flat_map(|behaviour| &behaviour.routes);
    let is_read = read.any(|route| matches!(route.trigger, Trigger::Request(_)));
    if !is_read && caller.declared.is_empty() {
        // Probes get routes of their own, so that they aren't taken to make every declared call.
        let own = caller.probes.iter().flat_map(|probe| &probe.contacts).filter(|address| address.is_local());
        let patterns = own.map(|address| PathPattern::Exact(address.path.clone())).chain([PathPattern::any()]);
        caller.declared.extend(patterns.map(|pattern| answering(pattern, &call)));
    }
    let read = caller.behaviour.iter_mut().flat_map(|behaviour| &mut Arc::make_mut(behaviour).routes);
    let is_meant = |route: &&mut Arc<Route>| match &route.trigger {
        Trigger::Request(Matcher { path: own, .. }) if !route.forwards => match path {
            Some(path) => is_route_for(own, path),
            None => !is_read && !matches!(own, PathPattern::Exact(_)),
        },
        _ => false,
    };
    let mut found = false;
    for route in read.chain(&mut caller.declared).filter(is_meant) {
        start_with(route, &call.body);
        found = true;
    }
    match path {
        _ if found => {}
        None => caller.declared.push(Arc::new(call)),
        Some(path) => {
            let for_all = caller
                .declared
                .iter()
                .find(|route| matches!(&route.trigger, Trigger::Request(Matcher { path: PathPattern::Prefix(_), .. })));
            let mut route = answering(PathPattern::Template(path.into()), &call);
            for_all
                .map(|route| &route.body)
                .into_iter()
                .chain([&call.body])
                .for_each(|body| start_with(&mut route, body));
            caller.declared.push(route);
        }
    }
}

/// Parameters match whatever they are called, and in any framework's spelling.
fn is_route_for(own: &PathPattern, path: &str) -> bool {
    matches!(own, PathPattern::Exact(_) | PathPattern::Template(_))
        && own.matches(path)
        && PathPattern::Template(path.into()).matches(&own.sample())
}

fn answering(pattern: PathPattern, call: &Route) -> Arc<Route> {
    Arc::new(new_route(Trigger::Request(Matcher::new(Methods::ALL, pattern)), call.span, &call.symbol, Body::EMPTY))
}

fn start_with(route: &mut Arc<Route>, step: &Body) {
    let route = Arc::make_mut(route);
    route.body = Body::Sequence(vec![step.clone(), std::mem::replace(&mut route.body, Body::EMPTY)]);
}
