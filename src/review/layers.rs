//! The inventory of retry layers, and the timeout budget of each entry route.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::{Table, place};
use crate::graph::{CallSite, EndpointId, Graph, Routing};
use crate::model::{FOREVER, Seconds, ServiceId, spoken};
use crate::overview;
use crate::project::Project;
use crate::report::clean;
use crate::trace::{Clock, LONGEST_USEFUL_DEFAULT, Slowest};
use crate::wording;

const MOST_BARS: usize = 6;
const MOST_ROUTES_NAMED: usize = 3;

#[derive(Serialize)]
pub struct Budget {
    pub route: String,
    /// From the outside in.
    pub bars: Vec<Bar>,
}

#[derive(Serialize)]
pub struct Bar {
    pub label: String,
    /// `None` when nothing useful limits it.
    seconds: Option<Seconds>,
    /// The shortest limit above it.
    allowed: Option<Seconds>,
    pub inverted: bool,
}

pub fn inventory(project: &Project, graphs: &[Graph]) -> Table {
    let mut rows = BTreeSet::new();
    for graph in graphs {
        for site in graph.endpoints().flat_map(|(id, _)| graph.call_sites(id)) {
            let service = graph.name(graph.endpoint(site.endpoint).service);
            rows.extend(site.retries().map(|(layer, retry)| {
                let origin = if retry.attempts.span().is_some() { "written" } else { "default" };
                vec![service.into(), wording::attempts(layer), origin.into(), place(project, layer.retry_place())]
            }));
        }
    }
    Table::new("Retry layers", &["Service", "Attempts", "Count is", "Where"], rows)
}

/// Those with an inversion come first, then the deepest. A service's routes with the same bars share one budget.
pub fn budgets(graphs: &[Graph]) -> Vec<Budget> {
    let (mut alike, mut seen) = (IndexMap::<_, (Vec<String>, Vec<Bar>)>::new(), BTreeSet::new());
    for graph in graphs {
        let clock = Clock::new(graph);
        for id in entry_routes(graph) {
            let (route, service) = (graph.endpoint(id).label(), graph.name(graph.endpoint(id).service));
            let bars = bars(graph, &clock, id);
            if !bars.is_empty() && seen.insert((service, route.clone())) {
                let labels: Vec<_> = bars.iter().map(|bar| (bar.label.clone(), bar.inverted)).collect();
                alike.entry((service, labels)).or_insert((Vec::new(), bars)).0.push(route);
            }
        }
    }
    let budget = |((service, _), (routes, bars)): (_, (Vec<String>, _))| {
        let named = routes[..routes.len().min(MOST_ROUTES_NAMED)].join(", ");
        let more = match routes.len().saturating_sub(MOST_ROUTES_NAMED) {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        Budget { route: clean(&format!("{named}{more} at {service}")), bars }
    };
    let mut budgets: Vec<_> = alike.into_iter().map(budget).collect();
    budgets.sort_by_key(|budget| Reverse((budget.bars.iter().any(|bar| bar.inverted), budget.bars.len())));
    budgets
}

/// The routes that no other route calls. A load generator's calls stand for users, so they don't count.
fn entry_routes(graph: &Graph) -> Vec<EndpointId> {
    let routes = || graph.endpoints().filter(|(_, endpoint)| endpoint.serves_requests()).map(|(id, _)| id);
    let sites = routes().flat_map(|id| graph.call_sites(id));
    let called: BTreeSet<_> = sites.flat_map(|site| site.link.handlers.iter().copied()).collect();
    routes().filter(|id| !called.contains(id)).collect()
}

/// Follows the slowest call of each service down.
fn bars(graph: &Graph, clock: &Clock, entry: EndpointId) -> Vec<Bar> {
    let (mut bars, mut allowed, mut seen, mut next) = (Vec::new(), FOREVER, BTreeSet::new(), Some(entry));
    while let Some(id) = next.filter(|id| bars.len() < MOST_BARS && seen.insert(*id)) {
        let (service, slowest) = (graph.endpoint(id).service, clock.endpoint(id));
        let mut sites = graph.call_sites(id);
        sites.retain(|site| !site.spawned);
        let seconds = slowest.seconds;
        let words = if seconds.is_finite() { limits(&slowest, service) } else { no_limit(graph, &sites) };
        bars.extend(words.map(|words| Bar {
            label: clean(&format!("{}: {words}", graph.name(service))),
            seconds: seconds.is_finite().then_some(seconds),
            allowed: allowed.is_finite().then_some(allowed),
            inverted: seconds.is_finite() && seconds > allowed,
        }));
        let known = sites.iter().filter(|site| site.link.routing != Routing::Guessed);
        let calls = known.flat_map(|site| site.link.handlers.iter().map(move |handler| (site, *handler)));
        // Work with no limit comes after work that has one, which may be an inversion.
        let time = |handler| Some(clock.endpoint(handler).seconds).filter(|it| it.is_finite()).unwrap_or(f64::EPSILON);
        let Some((site, handler)) = calls.max_by(|a, b| time(a.1).total_cmp(&time(b.1))) else { break };
        (allowed, next) = (allowed.min(overview::timeout(site).unwrap_or(FOREVER)), Some(handler));
    }
    bars
}

/// What a service's own layers allow, each named once.
fn limits(slowest: &Slowest, service: ServiceId) -> Option<String> {
    let parts = || slowest.parts.iter().filter(|part| part.service == service);
    let words = parts().map(|part| match part.attempts {
        1 => format!("{} in {}", spoken(part.each), part.layer.name),
        attempts => format!("{attempts} × {} in {}", spoken(part.each), part.layer.name),
    });
    let words = Vec::from_iter(words.collect::<IndexSet<_>>());
    let several = if words.len() < parts().count() { ", for each of several calls" } else { "" };
    let is_known = slowest.seconds > 0.0 && !words.is_empty();
    is_known.then(|| format!("up to {} ({}{several})", spoken(slowest.seconds), words.join(", ")))
}

/// Names a call that was read and has no timeout. A call with no layer was not read, so its timeout is unknown.
fn no_limit(graph: &Graph, sites: &[CallSite]) -> Option<String> {
    let read = sites.iter().filter(|site| !site.layers.is_empty() && !site.link.call.protocol.is_datastore());
    let mut open = read.filter_map(|site| Some((site.link.target?, overview::timeout(site)?)));
    let (target, limit) = open.find(|(_, limit)| *limit > LONGEST_USEFUL_DEFAULT)?;
    Some(format!("can wait {} on {}", spoken(limit), graph.name(target)))
}
