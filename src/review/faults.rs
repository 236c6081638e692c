//! What `trace` says for each service that fails, and each service from which it can be reached.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Table, place};
use crate::graph::Graph;
use crate::model::Outcome;
use crate::project::Project;
use crate::report::clean;
use crate::simulate::Advice;
use crate::trace::{self, Count, Failing, Hop, Load, Tracer};

const OFFERED: [Outcome; 5] =
    [Outcome::Status(503), Outcome::Status(500), Outcome::Status(429), Outcome::Reset, Outcome::Hang];

/// Above this many sources, counts are kept only for the services that a focused graph draws.
const MOST_SOURCES: usize = 40;

/// By failing service, then by fault.
pub type Faults = BTreeMap<String, BTreeMap<String, Reach>>;

#[derive(Default, Serialize)]
pub struct Reach {
    /// What one request at each service becomes.
    from: BTreeMap<String, String>,
    /// The services along the worst chain, and its layers in words.
    path: Vec<String>,
    chain: String,
    #[serde(skip)]
    counts: BTreeMap<String, Count>,
    #[serde(skip)]
    worst: (Count, usize),
    #[serde(skip)]
    advice: Option<Vec<String>>,
}

pub fn trace_all(project: &Project, graphs: &mut [Graph]) -> (Faults, Table) {
    let mut faults = Faults::new();
    for graph in graphs {
        let services = 0..graph.variant.services.len();
        let entries: Vec<_> = services.clone().map(|service| graph.entries(service, None, None)).collect();
        for target in services {
            let relevant = trace::reaching(graph, target);
            let sources = || entries.iter().enumerate().filter(|(_, ids)| ids.iter().any(|id| relevant.contains(id)));
            let callers = graph.edges.iter().filter(|(_, to)| *to == target).map(|(from, _)| clean(graph.name(*from)));
            let callers: Vec<_> = callers.collect();
            for fault in OFFERED {
                let mut tracer = Tracer::new(graph, Failing::Service(target), fault, &relevant);
                let reach = faults.entry(clean(graph.name(target))).or_default().entry(fault.to_string()).or_default();
                for (source, ids) in sources() {
                    let Some((entry, traced)) = tracer.worst(ids) else { continue };
                    let (name, load) = (clean(graph.name(source)), &traced.load);
                    let count = reach.counts.entry(name.clone()).or_default();
                    *count = load.total.max(*count);
                    reach.from.insert(name.clone(), count.to_string());
                    if (load.total, load.hops().count()) > reach.worst {
                        let request = format!("{} at {name}", graph.endpoint(entry).label());
                        reach.take(project, graph, load, request, format!("{} ({fault})", graph.name(target)));
                    }
                }
                if reach.from.len() > MOST_SOURCES {
                    reach.from.retain(|name, _| reach.path.contains(name) || callers.contains(name));
                }
            }
        }
    }
    let chains = faults
        .values()
        .filter_map(|by_fault| by_fault.values().filter(|it| it.advice.is_some()).max_by_key(|it| it.worst));
    let mut chains: Vec<_> = chains.collect();
    chains.sort_by_key(|reach| std::cmp::Reverse(reach.worst));
    let heading = ["Request", "Failing", "Along the chain", "Keep", "Then at most"];
    let table =
        Table::new("Which layer to keep", &heading, chains.into_iter().filter_map(|reach| reach.advice.clone()));
    (faults, table)
}

impl Reach {
    fn take(&mut self, project: &Project, graph: &Graph, load: &Load, request: String, failing: String) {
        let (mut path, mut layers) = (Vec::new(), Vec::new());
        for (hop, _) in load.hops() {
            match hop {
                Hop::Call { service, .. } => path.push(clean(graph.name(service))),
                Hop::Layer { service, layer, tries } if hop.retries() => {
                    layers.push((graph.name(service), layer, tries))
                }
                Hop::Layer { .. } => {}
            }
        }
        let advice = Advice::on(load, project.config.prefer);
        let left = layers.iter().filter(|(_, layer, _)| !advice.stopped.contains(&layer.span));
        let then = left.fold(Count::ONE, |count, (_, layer, tries)| {
            // Time may have cut its tries short, which no longer holds once it retries alone.
            let written = layer
                .retry
                .as_ref()
                .and_then(|retry| retry.attempts.get())
                .filter(|most| *most != crate::model::UNLIMITED);
            count.times(written.map_or(*tries, |most| Count::new(most.into()).max(*tries)))
        });
        let words: Vec<_> =
            layers.iter().map(|(service, layer, tries)| format!("{tries} ({} in {service})", layer.name)).collect();
        let through = if words.is_empty() { "no layer that is known to retry".into() } else { words.join(" × ") };
        let inexact = if load.inexact { " (not exact)" } else { "" };
        self.chain = clean(&format!("One {request} becomes {}{inexact}, through {through}.", load.total));
        let kept = layers.iter().find(|(_, layer, _)| Some(layer.span) == advice.kept && !advice.stopped.is_empty());
        self.advice = kept.map(|(service, layer, _)| {
            let keep = format!("{} in {service}, {}", layer.name, place(project, layer.retry_place()));
            vec![request, failing, load.along_chain().to_string(), keep, then.to_string()]
        });
        (self.path, self.worst) = (path, (load.total, load.hops().count()));
    }
}
