//! From a request to the routes that take it.

use super::{Endpoint, EndpointId, Graph};
use crate::model::{Body, HOLE, Matcher, Method, PathPattern, Route, ServiceId, Trigger};

/// With more candidates than this, a partly unknown path says nothing about its handler.
const MOST_GUESSES: usize = 8;
/// Proxies that rewrite paths in a cycle would make requests for ever.
const MOST_FORWARDED: usize = 100_000;
const LONGEST_PATH: usize = 512;

#[derive(Clone, Copy)]
pub(super) struct Arrival<'a> {
    pub method: Option<Method>,
    pub path: &'a str,
    pub port: Option<u16>,
    /// It comes from a proxy in the same container, so only the code's routes can take it.
    pub past_proxy: bool,
}

impl Graph {
    /// The endpoints that may take a request, and whether they are a guess.
    pub(super) fn handlers(&mut self, service: ServiceId, arrival: Arrival) -> (Vec<EndpointId>, bool) {
        let (indices, guessed) = self.matching_routes(service, arrival);
        let endpoints = indices.into_iter().filter_map(|index| match self.routes[service][index].1 {
            Some(endpoint) => Some(endpoint),
            None => self.forwarded_endpoint(service, index, arrival),
        });
        (endpoints.collect(), guessed)
    }

    fn matching_routes(&self, service: ServiceId, arrival: Arrival) -> (Vec<usize>, bool) {
        let requests = self.routes[service].iter().enumerate().filter_map(|(index, (route, _))| match &route.trigger {
            Trigger::Request(matcher) if !(arrival.past_proxy && route.forwards) => Some((index, &**route, matcher)),
            _ => None,
        });
        let port_is_known =
            arrival.port.is_some() && requests.clone().any(|(.., matcher)| matcher.port == arrival.port);
        let open = requests.filter(|(.., matcher)| {
            arrival.method.is_none_or(|method| matcher.methods.has(method))
                && (!port_is_known || matcher.port.is_none() || matcher.port == arrival.port)
        });
        let path = if arrival.path.is_empty() { "/" } else { arrival.path };
        if path.starts_with('/') {
            let matching = first_matches(open.clone().filter(|(.., matcher)| matcher.path.matches(path)));
            if !matching.is_empty() {
                return (matching, false);
            }
        }
        let Some((known, _)) = path.split_once(HOLE) else { return (Vec::new(), false) };
        let guesses: Vec<usize> =
            open.filter(|(.., matcher)| matcher.path.sample().starts_with(known)).map(|(index, ..)| index).collect();
        (if guesses.len() <= MOST_GUESSES { guesses } else { Vec::new() }, true)
    }

    fn forwarded_endpoint(&mut self, service: ServiceId, index: usize, arrival: Arrival) -> Option<EndpointId> {
        let method = arrival.method.unwrap_or(Method::Get);
        let key = (service, index, method, arrival.path.to_string());
        if let Some(known) = self.forwarded.get(&key) {
            return Some(*known);
        }
        if self.forwarded.len() >= MOST_FORWARDED || arrival.path.len() > LONGEST_PATH {
            return None;
        }
        let route = self.routes[service][index].0.clone();
        let request = Some((method, key.3.clone()));
        let endpoint = self.endpoints.add_node(Endpoint { service, route, request, body: Body::EMPTY });
        self.forwarded.insert(key, endpoint);
        self.unlinked.push(endpoint);
        Some(endpoint)
    }
}

/// A proxy takes its first match. The order in which code registers routes is less sure, so the most exact one wins.
fn first_matches<'a>(matching: impl Iterator<Item = (usize, &'a Route, &'a Matcher)>) -> Vec<usize> {
    let (mut proxied, mut handled, mut settled) = (Vec::new(), Vec::new(), Vec::new());
    for (index, route, matcher) in matching {
        if !route.forwards {
            handled.push((exactness(&matcher.path), index));
            continue;
        }
        if matcher.takes_its_turn(&mut settled) {
            proxied.push(index);
        }
    }
    let best = handled.iter().map(|(exactness, _)| *exactness).max();
    let most_exact = handled.into_iter().filter(|(exactness, _)| Some(*exactness) == best).map(|(_, index)| index);
    if proxied.is_empty() { most_exact.take(MOST_GUESSES).collect() } else { proxied }
}

fn exactness(pattern: &PathPattern) -> usize {
    match pattern {
        PathPattern::Exact(path) | PathPattern::Template(path) => {
            let literal = |segment: &&str| !segment.is_empty() && !segment.contains([':', '{', '<', '[', '*', HOLE]);
            2 * path.split('/').filter(literal).count() + usize::from(!path.contains('*'))
        }
        PathPattern::Prefix(_) | PathPattern::Regex(_) => 0,
    }
}
