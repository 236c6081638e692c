//! "One request arrives at A while B fails: how many requests reach B, and how long does it take?"

use rustc_hash::FxHashSet;

use super::{Failing, Traced, Tracer};
use crate::graph::{EndpointId, Graph, Link, Routing};
use crate::model::{Body, Outcome, ServiceId, Trigger};

/// The endpoints from which `target` can be reached.
pub fn reaching(graph: &Graph, target: ServiceId) -> FxHashSet<EndpointId> {
    let calls_target =
        |body: &Body<Link>| body.any(&|inner| matches!(inner, Body::Call(link) if link.target == Some(target)));
    graph.leading_to(graph.endpoints().filter(|(_, endpoint)| calls_target(&endpoint.body)).map(|(id, _)| id))
}

/// A call behind `entries` that was not followed, though the service that it calls can lead to `target`.
pub fn unfollowed<'g>(
    graph: &'g Graph,
    entries: &[EndpointId],
    target: ServiceId,
    relevant: &FxHashSet<EndpointId>,
) -> Option<&'g Link> {
    let on_the_way: FxHashSet<ServiceId> = relevant.iter().map(|id| graph.endpoint(*id).service).collect();
    let sites = graph.reached_from(entries.iter().copied()).into_iter().flat_map(|id| graph.call_sites(id));
    let lost = sites.map(|site| site.link).filter(|link| matches!(link.routing, Routing::TooVague | Routing::Cut));
    let may_lead_there = |callee| callee != target && on_the_way.contains(&callee);
    lost.filter(|link| link.target.is_some_and(may_lead_there)).min_by_key(|link| link.id)
}

/// The worst of `entries`. Start-up code and code that nothing known calls count only if nothing else gets there.
pub fn worst<'g>(
    graph: &'g Graph,
    entries: &[EndpointId],
    target: ServiceId,
    fault: Outcome,
    relevant: &'g FxHashSet<EndpointId>,
) -> Option<(EndpointId, Traced<'g>)> {
    Tracer::new(graph, Failing::Service(target), fault, relevant).worst(entries)
}

impl<'g> Tracer<'g> {
    pub fn worst(&mut self, entries: &[EndpointId]) -> Option<(EndpointId, Traced<'g>)> {
        let (graph, relevant) = (self.graph, self.relevant);
        let traces = entries.iter().rev().filter(|entry| relevant.contains(entry)).map(|id| (*id, self.request(*id)));
        traces.max_by_key(|(entry, traced)| {
            let is_entry = matches!(graph.endpoint(*entry).route.trigger, Trigger::Request(_) | Trigger::Job);
            (is_entry && traced.load.total >= super::Count::ONE, traced.load.total)
        })
    }
}
