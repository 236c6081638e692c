//! Links addresses to services and paths to routes. Nodes are routes, not whole services.

mod entries;
mod link;
mod outline;
mod routes;
mod routing;
mod samples;
mod sites;
mod targets;
mod unread;
mod unreadable;

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, DfsPostOrder, Reversed, Walker};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Body, Call, Gaps, HOLE, Method, Outcomes, Route, Service, ServiceId, Trigger, Variant};
pub use outline::Outline;
pub use routing::Routing;
pub use sites::CallSite;
pub use unreadable::{Unreadable, unreadable};

pub type EndpointId = NodeIndex;

/// Chains are traced by recursion, which has to fit on the stack.
pub const DEEPEST_CHAIN: usize = 500;

/// A route whose calls are linked. A proxy's route has one endpoint for each request that is known to take it,
/// because where its calls lead depends on the method and the path.
#[derive(Debug)]
pub struct Endpoint {
    pub service: ServiceId,
    pub route: Arc<Route>,
    pub request: Option<(Method, String)>,
    pub body: Body<Link>,
    /// Some call of it is to a service, rather than to a datastore or into unread code.
    pub calls_services: bool,
    tested_outcomes: OnceLock<Vec<Outcomes>>,
}

#[derive(Clone, Debug)]
pub struct Link {
    /// Unique in its graph. Those of one body are numbered in order, with no gaps.
    pub id: usize,
    pub call: Arc<Call>,
    pub method: Option<Method>,
    pub target: Option<ServiceId>,
    /// The target's routes that may take the call.
    pub handlers: Vec<EndpointId>,
    pub routing: Routing,
}

/// The call graph of one variant.
pub struct Graph {
    /// Its services include the outside hosts that are called.
    pub variant: Variant,
    pub edges: BTreeSet<(ServiceId, ServiceId)>,
    /// The calls that could not be followed.
    pub gaps: Gaps,
    pub unreadable: Unreadable,
    endpoints: DiGraph<Endpoint, ()>,
    /// For each service.
    routes: Vec<routes::Routes>,
    forwarded: FxHashMap<(ServiceId, usize, Method, String), EndpointId>,
    /// For each service and probe, the service's own routes that the probe calls.
    probed: FxHashMap<(ServiceId, usize), Vec<EndpointId>>,
    targets: targets::Targets,
    unlinked: Vec<EndpointId>,
    links: usize,
}

impl Graph {
    pub fn build(variant: Variant, unreadable: Unreadable) -> Self {
        let mut graph = Self {
            targets: targets::Targets::of(&variant),
            variant,
            edges: BTreeSet::new(),
            gaps: Gaps::default(),
            unreadable,
            endpoints: DiGraph::new(),
            routes: Vec::new(),
            forwarded: FxHashMap::default(),
            probed: FxHashMap::default(),
            unlinked: Vec::new(),
            links: 0,
        };
        graph.add_routes();
        graph.add_edges();
        graph.add_proxy_entries();
        graph.add_probes();
        graph.link_pending();
        graph.report_deep_chains();
        graph
    }

    fn report_deep_chains(&self) {
        let mut depths = vec![0; self.endpoints.node_count()];
        for id in self.callees_first() {
            depths[id.index()] =
                1 + self.endpoints.neighbors(id).map(|callee| depths[callee.index()]).max().unwrap_or(0);
            if depths[id.index()] == DEEPEST_CHAIN + 1 {
                let message = format!("calls from here are traced only to the limit of {DEEPEST_CHAIN} deep");
                self.gaps.limit(self.endpoint(id).route.span, message);
            }
        }
    }

    pub fn service(&self, service: ServiceId) -> &Service {
        &self.variant.services[service]
    }

    pub fn services(&self) -> impl Iterator<Item = (ServiceId, &Service)> {
        self.variant.services.iter().enumerate()
    }

    pub fn name(&self, service: ServiceId) -> &str {
        &self.service(service).name
    }

    pub fn named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = ServiceId> + 'a {
        (0..self.variant.services.len()).filter(move |service| self.name(*service) == name)
    }

    pub fn endpoint(&self, endpoint: EndpointId) -> &Endpoint {
        &self.endpoints[endpoint]
    }

    pub fn endpoints(&self) -> impl Iterator<Item = (EndpointId, &Endpoint)> {
        self.endpoints.node_indices().map(|id| (id, &self.endpoints[id]))
    }

    pub fn probed(&self, service: ServiceId, probe: usize) -> &[EndpointId] {
        self.probed.get(&(service, probe)).map_or(&[], Vec::as_slice)
    }

    pub fn callees(&self, endpoint: EndpointId) -> impl Iterator<Item = EndpointId> {
        self.endpoints.neighbors(endpoint)
    }

    pub fn is_called(&self, endpoint: EndpointId) -> bool {
        self.endpoints.neighbors_directed(endpoint, petgraph::Incoming).next().is_some()
    }

    /// Every endpoint, each after those that it calls.
    pub fn callees_first(&self) -> Vec<EndpointId> {
        let mut search = DfsPostOrder::empty(&self.endpoints);
        let mut order = Vec::new();
        for start in self.endpoints.node_indices() {
            search.move_to(start);
            order.extend((&mut search).iter(&self.endpoints));
        }
        order
    }

    /// These endpoints and all that they lead to.
    pub fn reached_from(&self, starts: impl IntoIterator<Item = EndpointId>) -> FxHashSet<EndpointId> {
        let mut search = Dfs::empty(&self.endpoints);
        search.stack.extend(starts);
        search.iter(&self.endpoints).collect()
    }

    /// These endpoints and all that lead to them.
    pub fn leading_to(&self, ends: impl IntoIterator<Item = EndpointId>) -> FxHashSet<EndpointId> {
        let mut search = Dfs::empty(&self.endpoints);
        search.stack.extend(ends);
        search.iter(Reversed(&self.endpoints)).collect()
    }
}

impl Body<Link> {
    pub fn link_ids(&self) -> Option<RangeInclusive<usize>> {
        Some(self.first_call()?.id..=self.last_call()?.id)
    }
}

impl Endpoint {
    fn unlinked(service: ServiceId, route: Arc<Route>, request: Option<(Method, String)>) -> Self {
        Self { service, route, request, body: Body::EMPTY, calls_services: false, tested_outcomes: OnceLock::new() }
    }

    /// Those of its body. Each chain through the endpoint asks for them.
    pub fn tested_outcomes(&self) -> &[Outcomes] {
        self.tested_outcomes.get_or_init(|| self.body.tested_outcomes())
    }

    /// What starts it, as people say it: `GET /orders`, `run of send_mail`.
    pub fn label(&self) -> String {
        match (&self.request, &self.route.trigger) {
            (Some((method, path)), _) => format!("{method} {}", path.replace(HOLE, "…")),
            (None, Trigger::Request(matcher)) => match matcher.methods.iter().collect::<Vec<_>>()[..] {
                [method] => format!("{method} {}", matcher.path),
                _ => format!("request for {}", matcher.path),
            },
            (None, Trigger::Job) if self.is_delivery() => format!("message in {}", self.route.symbol),
            (None, Trigger::Job) => format!("run of {}", self.route.symbol),
            (None, Trigger::Startup) => "start".into(),
            (None, Trigger::Unreached) => format!("call of {}", self.route.symbol),
        }
    }

    /// It is a queue's, which does nothing but hand a message over.
    fn is_delivery(&self) -> bool {
        let Body::Layer(layer, inner) = &self.route.body else { return false };
        layer.of_platform && matches!(&**inner, Body::Call(call) if call.symbol == layer.symbol && layer.abandons)
    }

    pub fn serves_requests(&self) -> bool {
        matches!(self.route.trigger, Trigger::Request(_))
    }
}
