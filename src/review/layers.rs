//! The inventory of retry layers, and the timeout budget of each entry route.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Table, place};
use crate::graph::{EndpointId, Graph};
use crate::lint::wording;
use crate::model::{FOREVER, Seconds, spoken};
use crate::project::Project;
use crate::report::clean;
use crate::trace::Clock;

const MOST_BARS: usize = 10;

#[derive(Serialize)]
pub struct Budget {
    pub route: String,
    /// From the outside in.
    pub bars: Vec<Bar>,
}

#[derive(Serialize)]
pub struct Bar {
    pub label: String,
    seconds: Seconds,
    /// The shortest limit above it.
    allowed: Option<Seconds>,
    pub inverted: bool,
}

pub fn inventory(project: &Project, graphs: &[Graph]) -> Table {
    let mut rows = BTreeSet::new();
    for graph in graphs {
        for site in graph.endpoints().flat_map(|(id, _)| graph.call_sites(id)) {
            let service = graph.name(graph.endpoint(site.endpoint).service);
            let retrying = site
                .layers
                .iter()
                .filter(|layer| layer.retry.as_ref().is_some_and(|retry| retry.attempts.get() != Some(1)));
            rows.extend(retrying.map(|layer| {
                let written = layer.retry.as_ref().is_some_and(|retry| retry.attempts.span().is_some());
                let origin = if written { "written" } else { "default" };
                vec![service.into(), wording::attempts(layer), origin.into(), place(project, layer.retry_place())]
            }));
        }
    }
    Table::new("Retry layers", &["Service", "Attempts", "Count is", "Where"], rows)
}

/// Those with an inversion come first.
pub fn budgets(graphs: &[Graph]) -> Vec<Budget> {
    let (mut budgets, mut seen) = (Vec::new(), BTreeSet::new());
    for graph in graphs {
        let (clock, called) = (Clock::new(graph), graph.edges.iter().map(|(_, to)| *to).collect::<BTreeSet<_>>());
        for (id, endpoint) in graph.endpoints().filter(|(_, it)| it.serves_requests() && !called.contains(&it.service))
        {
            let route = clean(&format!("{} at {}", endpoint.label(), graph.name(endpoint.service)));
            let bars = bars(graph, &clock, id);
            if !bars.is_empty() && seen.insert(route.clone()) {
                budgets.push(Budget { route, bars });
            }
        }
    }
    budgets.sort_by_key(|budget| !budget.bars.iter().any(|bar| bar.inverted));
    budgets
}

/// Follows the slowest call of each service down.
fn bars(graph: &Graph, clock: &Clock, entry: EndpointId) -> Vec<Bar> {
    let (mut bars, mut allowed, mut seen, mut next) = (Vec::new(), FOREVER, BTreeSet::new(), Some(entry));
    while let Some(id) = next.filter(|id| bars.len() < MOST_BARS && seen.insert(*id)) {
        let (service, slowest) = (graph.endpoint(id).service, clock.endpoint(id));
        let parts = || slowest.parts.iter().filter(|part| part.service == service);
        if slowest.seconds.is_finite() && slowest.seconds > 0.0 && parts().next().is_some() {
            let words: Vec<_> =
                parts().map(|part| format!("{} {} × {}", part.layer.name, part.attempts, spoken(part.each))).collect();
            let label =
                clean(&format!("{}: up to {} ({})", graph.name(service), spoken(slowest.seconds), words.join(", ")));
            bars.push(Bar {
                label,
                seconds: slowest.seconds,
                allowed: allowed.is_finite().then_some(allowed),
                inverted: slowest.seconds > allowed,
            });
        }
        let sites = graph.call_sites(id);
        let calls = sites
            .iter()
            .filter(|site| !site.spawned && !site.link.guessed)
            .flat_map(|site| site.link.handlers.iter().map(move |handler| (site, *handler)));
        let time = |handler| Some(clock.endpoint(handler).seconds).filter(|seconds| seconds.is_finite()).unwrap_or(0.0);
        let Some((site, handler)) = calls.max_by(|a, b| time(a.1).total_cmp(&time(b.1))) else { break };
        (allowed, next) = (allowed.min(crate::overview::timeout(site).unwrap_or(FOREVER)), Some(handler));
    }
    bars
}
