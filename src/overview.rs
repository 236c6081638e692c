//! The whole system at a glance: every variant's graph, merged by service name, with the worst of each figure.

use std::collections::{BTreeMap, BTreeSet};

use crate::graph::{CallSite, Graph};
use crate::model::{FOREVER, Outcome, Seconds, ServiceKind, Setting};
use crate::trace::{Count, FAULTS, Tracer};

#[derive(Default)]
pub struct Overview {
    pub services: BTreeMap<String, Node>,
    /// By caller and callee.
    pub calls: BTreeMap<(String, String), Edge>,
}

#[derive(Default)]
pub struct Node {
    pub kind: ServiceKind,
    pub replicas: Option<u32>,
    pub variants: BTreeSet<String>,
}

#[derive(Default)]
pub struct Edge {
    /// What one call becomes on this hop alone, under the worst fault but `refused`. `None` when it isn't known.
    pub attempts: Option<Count>,
    /// The longest that one try can wait, which may be `FOREVER`. `None` when it isn't known.
    pub timeout: Option<Seconds>,
    pub variants: BTreeSet<String>,
}

impl Overview {
    pub fn of(graphs: &[Graph]) -> Self {
        let mut overview = Self::default();
        for graph in graphs {
            overview.add_services(graph);
            overview.add_calls(graph);
        }
        overview
    }

    fn add_services(&mut self, graph: &Graph) {
        for service in &graph.variant.services {
            let node = self.services.entry(service.name.clone()).or_default();
            // A host that one variant lacks can be a service in another.
            if node.variants.is_empty() || node.kind == ServiceKind::External {
                node.kind = service.kind;
            }
            let deployed_once = (service.replicas.is_unset() && service.kind != ServiceKind::External).then_some(1);
            node.replicas = node.replicas.max(service.replicas.get().or(deployed_once));
            node.variants.insert(graph.variant.name.clone());
        }
    }

    fn add_calls(&mut self, graph: &Graph) {
        let ends = |from, to| (graph.name(from).to_string(), graph.name(to).to_string());
        for (from, to) in &graph.edges {
            self.calls.entry(ends(*from, *to)).or_default().variants.insert(graph.variant.name.clone());
        }
        for (id, endpoint) in graph.endpoints() {
            for site in graph.call_sites(id) {
                let Some(edge) = site.link.target.and_then(|to| self.calls.get_mut(&ends(endpoint.service, to))) else {
                    continue;
                };
                edge.attempts = edge.attempts.max(attempts(graph, &site));
                edge.timeout = edge.timeout.into_iter().chain(timeout(&site)).reduce(f64::max);
            }
        }
    }
}

fn attempts(graph: &Graph, site: &CallSite) -> Option<Count> {
    let service = graph.endpoint(site.endpoint).service;
    let retries: Vec<_> = site.layers.iter().filter_map(|layer| layer.retry.as_ref()).collect();
    if retries.iter().any(|retry| retry.attempts.is_unknown()) {
        return None;
    }
    if retries.is_empty() {
        // Code that wasn't read may well retry.
        return graph.service(service).behaviour.as_ref().map(|_| Count::ONE);
    }
    let under = |fault| Tracer::of_call(graph, site.link, fault).around(site).total;
    FAULTS.into_iter().filter(|fault| *fault != Outcome::Refused).map(under).chain([Count::ONE]).max()
}

pub fn timeout(site: &CallSite) -> Option<Seconds> {
    let mut limits = site.limits().map(|(_, limit)| limit);
    let shortest = limits.clone().filter_map(Setting::get).fold(FOREVER, f64::min);
    (shortest.is_finite() || !limits.any(Setting::is_unknown)).then_some(shortest)
}
