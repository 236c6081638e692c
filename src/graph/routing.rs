//! From a request to the endpoints that take it.

use super::routes::Arrival;
use super::{Endpoint, EndpointId, Graph};
use crate::model::{Method, ServiceId};

/// With more candidates than this, a partly unknown path says nothing about its handler.
const MOST_GUESSES: usize = 8;
/// Proxies that rewrite paths in a cycle would make requests for ever.
const MOST_FORWARDED: usize = 100_000;
const LONGEST_PATH: usize = 512;

impl Graph {
    /// The endpoints that may take a request, and whether they are a guess.
    pub(super) fn handlers(&mut self, service: ServiceId, arrival: Arrival) -> (Vec<EndpointId>, bool) {
        let (indices, guessed) = self.matching_routes(service, arrival);
        let endpoints = indices.into_iter().filter_map(|index| match self.routes[service].all[index].1 {
            Some(endpoint) => Some(endpoint),
            None => self.forwarded_endpoint(service, index, arrival),
        });
        (endpoints.collect(), guessed)
    }

    fn matching_routes(&self, service: ServiceId, arrival: Arrival) -> (Vec<usize>, bool) {
        let routes = &self.routes[service];
        let taking = routes.taking(arrival);
        let Some(guesses) = routes.guessed_for(arrival).filter(|_| taking.is_empty()) else { return (taking, false) };
        let guesses: Vec<usize> = guesses.take(MOST_GUESSES + 1).collect();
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
        let route = self.routes[service].all[index].0.clone();
        let request = Some((method, key.3.clone()));
        let endpoint = self.endpoints.add_node(Endpoint::unlinked(service, route, request));
        self.forwarded.insert(key, endpoint);
        self.unlinked.push(endpoint);
        Some(endpoint)
    }
}
