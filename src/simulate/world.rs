//! Runs bodies against the clock, with many requests at once.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::events::{Events, Task};
use super::layer::Guards;
use super::target::Target;
use super::{Advice, Scenario};
use crate::graph::{EndpointId, Graph, Link};
use crate::model::{Body, FOREVER, Method, Outcome, Seconds, ServiceId};
use crate::trace::{Flow, Tracer, has_reached};

pub struct World<'g> {
    pub graph: &'g Graph,
    pub failing: ServiceId,
    pub relevant: &'g FxHashSet<EndpointId>,
    pub scenario: &'g Scenario,
    pub advice: Option<&'g Advice>,
    pub events: Rc<Events<'g>>,
    pub target: RefCell<Target>,
    pub guards: RefCell<Guards>,
    /// Picks among alternatives, so that requests go the way that `trace` counts.
    pub tracer: RefCell<Tracer<'g>>,
    pub choices: RefCell<FxHashMap<(*const Body<Link>, Outcome), usize>>,
    pub handlers: RefCell<FxHashMap<usize, Option<EndpointId>>>,
}

/// One request, inside one service.
#[derive(Clone)]
pub struct Request {
    pub service: ServiceId,
    /// Which of the service's processes has it.
    pub copy: u32,
    pub outcome: Outcome,
    pub flow: Flow,
    answer: Option<Outcome>,
    /// That of the latest call that leads to the target.
    pub method: Option<Method>,
    /// The target's answer came in time.
    pub served: bool,
    path: Rc<[EndpointId]>,
}

impl<'g> World<'g> {
    /// The request as it ends, with its answer as the outcome.
    pub fn visit(self: &Rc<Self>, id: EndpointId, path: &[EndpointId], patience: Seconds) -> Task<'g, Request> {
        let (world, endpoint, path) = (self.clone(), self.graph.endpoint(id), [path, &[id]].concat().into());
        Box::pin(async move {
            let (service, outcome, flow) = (endpoint.service, Outcome::OK, Flow::Running);
            let copy = world.guards.borrow_mut().next_copy(service, world.graph.service(service));
            let mut request = Request { service, copy, outcome, flow, answer: None, method: None, served: false, path };
            let limit = if endpoint.route.stops_with_caller { patience } else { FOREVER };
            world.run(&endpoint.body, &mut request, limit).await;
            request.outcome = request.flow.answer(request.answer, request.outcome, endpoint.route.forwards);
            request
        })
    }

    pub fn run<'r>(self: &'r Rc<Self>, body: &'g Body<Link>, request: &'r mut Request, limit: Seconds) -> Task<'r> {
        Box::pin(async move {
            match body {
                Body::Call(link) => self.call(link, request, limit).await,
                Body::Layer(layer, inner) => self.layer(layer, inner, request, limit).await,
                Body::Sequence(steps) => {
                    for step in steps {
                        if request.flow == Flow::Running {
                            self.run(step, request, limit).await;
                        }
                    }
                }
                Body::Parallel(branches) => self.parallel(branches, request, limit).await,
                Body::Choice(branches) => {
                    let worst = || self.tracer.borrow_mut().worst_branch(request.service, branches, request.outcome);
                    let key = (std::ptr::from_ref(body), request.outcome);
                    let chosen = *self.choices.borrow_mut().entry(key).or_insert_with(worst);
                    if let Some(branch) = branches.get(chosen) {
                        self.run(branch, request, limit).await;
                    }
                }
                Body::When(outcomes, branches) => {
                    self.run(&branches[usize::from(!outcomes.has(request.outcome))], request, limit).await;
                }
                Body::Try(inner, handlers) => {
                    self.run(inner, request, limit).await;
                    let Flow::Raised(error) = request.flow else { return };
                    if let Some((_, handler)) = handlers.iter().find(|(on, _)| on.takes(request.outcome, Some(error))) {
                        request.flow = Flow::Running;
                        self.run(handler, request, limit).await;
                    }
                }
                Body::Raise(error) => request.flow = Flow::Raised(*error),
                Body::Leave(label) => request.flow = Flow::Leaving(*label),
                Body::Block(label, inner) => {
                    self.run(inner, request, limit).await;
                    if request.flow == Flow::Leaving(*label) {
                        request.flow = Flow::Running;
                    }
                }
                Body::WhileFailing(inner) => {
                    let failure = std::mem::replace(&mut request.outcome, Outcome::OK);
                    self.run(inner, request, limit).await;
                    if request.outcome.is_ok() {
                        request.outcome = failure;
                    }
                }
                Body::Spawn(inner) => {
                    let work = self.fork(inner, Request { outcome: Outcome::OK, ..request.clone() }, FOREVER);
                    self.events.spawn(async move { drop(work.await) });
                }
                Body::Recover => request.outcome = Outcome::OK,
                Body::Respond(status) => request.answer = Some(request.outcome.responded(*status)),
            }
        })
    }

    pub fn fork(self: &Rc<Self>, body: &'g Body<Link>, mut request: Request, limit: Seconds) -> Task<'g, Request> {
        let world = self.clone();
        Box::pin(async move {
            world.run(body, &mut request, limit).await;
            request
        })
    }

    async fn call(self: &Rc<Self>, link: &'g Link, request: &mut Request, limit: Seconds) {
        request.outcome = Outcome::OK;
        if link.target == Some(self.failing) {
            let (outcome, at) = self.target.borrow_mut().take(self.events.now(), self.scenario);
            self.target.borrow_mut().start_waiting();
            self.events.sleep_until(at.min(limit)).await;
            self.target.borrow_mut().stop_waiting();
            (request.outcome, request.method) = (outcome, link.method);
            request.served |= outcome.is_ok() && at < limit;
        } else if let Some(handler) = self.handler(link).filter(|handler| !request.path.contains(handler)) {
            let work = self.visit(handler, &request.path, limit);
            request.method = link.method;
            if let Some(ended) = self.events.gather(vec![work], limit, |_| true).await.pop() {
                request.outcome = ended.outcome;
                request.served |= ended.served;
            }
        }
        self.cut_at(request, limit);
    }

    fn handler(&self, link: &Link) -> Option<EndpointId> {
        *self.handlers.borrow_mut().entry(link.id).or_insert_with(|| {
            let handlers = link.handlers.iter().rev().copied().filter(|id| self.relevant.contains(id));
            handlers.max_by_key(|id| self.tracer.borrow_mut().request(*id).load.total)
        })
    }

    async fn parallel(self: &Rc<Self>, branches: &'g [Body<Link>], request: &mut Request, limit: Seconds) {
        let works = branches.iter().map(|branch| self.fork(branch, request.clone(), limit)).collect();
        let raised: fn(&Request) -> bool = |fork| fork.flow.raised().is_some();
        let forks = self.events.gather(works, FOREVER, raised).await;
        let served = request.served || forks.iter().any(|fork| fork.served);
        if let Some(decisive) = forks.into_iter().max_by_key(|fork| (raised(fork), !fork.outcome.is_ok())) {
            *request = Request { served, ..decisive };
        }
    }

    pub fn cut_at(&self, request: &mut Request, limit: Seconds) -> bool {
        let cut = has_reached(self.events.now(), limit);
        if cut {
            (request.outcome, request.flow) = (Outcome::Hang, Flow::Cut);
        }
        cut
    }
}
