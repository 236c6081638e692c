//! Pushes a fault up through a body, and through the routes that it calls.

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::has_reached;
use super::load::{Doubt, Hop, Limit, Load};
use super::memory::{MOST_MEMORY_USES, Memory};
use crate::graph::{CallSite, DEEPEST_CHAIN, EndpointId, Graph, Link, Routing};
use crate::model::{Body, ErrorType, FOREVER, Label, Layer, Outcome, Retry, Seconds, ServiceId, Setting, Span};

#[derive(Clone, Copy)]
pub enum Failing {
    Service(ServiceId),
    /// Just one call, by [`Link::id`]; all others succeed.
    Link(usize),
}

/// What one request to an endpoint comes to.
#[derive(Clone)]
pub struct Traced<'g> {
    pub load: Load<'g>,
    pub answer: Outcome,
    /// It ended with an error that nothing caught.
    pub raised: bool,
    /// With the shortest waits; `FOREVER` if no answer comes.
    pub seconds: Seconds,
}

/// A layer that met a failure which it retries.
pub struct Retried<'g> {
    pub layer: &'g Layer,
    /// The failure as the layer saw it.
    pub outcome: Outcome,
    /// The call that failed, in the layer's own service.
    pub link: Option<&'g Link>,
    /// It repeated work that had been retried further down.
    pub multiplied: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Running,
    Raised(ErrorType),
    Leaving(Label),
    /// Time ran out.
    Cut,
}

impl Flow {
    pub fn raised(self) -> Option<ErrorType> {
        if let Self::Raised(error) = self { Some(error) } else { None }
    }

    /// What the caller gets from a route that ends this way, with `last` as the outcome of its latest call.
    pub fn answer(self, responded: Option<Outcome>, last: Outcome, forwards: bool) -> Outcome {
        match self {
            Self::Cut => Outcome::Hang,
            Self::Raised(_) => responded.unwrap_or(Outcome::Status(500)),
            _ => responded.unwrap_or(if forwards { last } else { Outcome::OK }),
        }
    }
}

#[derive(Clone)]
pub(super) struct Cursor<'g> {
    pub service: ServiceId,
    pub now: Seconds,
    pub outcome: Outcome,
    pub flow: Flow,
    pub answer: Option<Outcome>,
    pub load: Load<'g>,
    /// The breakers that have seen a failure during this request, once for each.
    pub breakers: Vec<Span>,
}

impl<'g> Cursor<'g> {
    fn start(service: ServiceId) -> Self {
        let (outcome, flow) = (Outcome::OK, Flow::Running);
        Self { service, now: 0.0, outcome, flow, answer: None, load: Load::default(), breakers: Vec::new() }
    }

    /// The same moment, with nothing counted yet.
    pub fn fork(&self) -> Self {
        Self { load: Load::default(), breakers: self.breakers.clone(), ..*self }
    }

    /// Goes on from where a fork ended.
    pub fn join(&mut self, fork: Self) {
        let mut load = std::mem::take(&mut self.load);
        load.add(fork.load);
        *self = Self { load, ..fork };
    }

    fn rank(&self) -> (super::Count, bool, bool) {
        let passes_failure_on = matches!(self.flow, Flow::Raised(_)) && !self.outcome.is_ok();
        (self.load.total, self.flow == Flow::Running, passes_failure_on)
    }

    pub fn cut_at(&mut self, limit: Seconds) -> bool {
        let cut = has_reached(self.now, limit);
        if cut {
            (self.now, self.outcome, self.flow) = (limit, Outcome::Hang, Flow::Cut);
        }
        cut
    }
}

/// Answers for one fault at one place. Its cost follows the edges of the graph, not the paths.
pub struct Tracer<'g> {
    pub(super) graph: &'g Graph,
    failing: Failing,
    pub(super) fault: Outcome,
    /// The endpoints from which the failure can be reached. No other is run.
    pub(super) relevant: &'g FxHashSet<EndpointId>,
    /// The running body may call one of those.
    may_lead_on: bool,
    known: FxHashMap<(EndpointId, u64), Traced<'g>>,
    active: FxHashSet<EndpointId>,
    pub(super) memory: Memory,
    pub(super) memory_uses: u32,
    /// When the running endpoint was entered, counted from the first request.
    pub(super) entered: Seconds,
    pub retried: Vec<Retried<'g>>,
    /// A wait that is random or unknown lasts as long as it can, not as short.
    pub(super) takes_longest_waits: bool,
    /// A layer whose count is unknown tries twice, the least that makes it a retry, and not once.
    pub unknown_counts_retry: bool,
    /// The layers at these places try only once, as they would after an edit.
    pub without_retries: Vec<Span>,
    /// The first layer that made such a wait.
    pub(super) varying_wait: Option<&'g Layer>,
}

impl<'g> Tracer<'g> {
    pub fn new(graph: &'g Graph, failing: Failing, fault: Outcome, relevant: &'g FxHashSet<EndpointId>) -> Self {
        Self {
            graph,
            failing,
            fault,
            relevant,
            may_lead_on: !relevant.is_empty(),
            known: FxHashMap::default(),
            active: FxHashSet::default(),
            memory: Memory::default(),
            memory_uses: 0,
            entered: 0.0,
            retried: Vec::new(),
            takes_longest_waits: false,
            unknown_counts_retry: false,
            without_retries: Vec::new(),
            varying_wait: None,
        }
    }

    /// For one call that fails, with no call followed into its handlers.
    pub fn of_call(graph: &'g Graph, link: &Link, fault: Outcome) -> Self {
        static NO_HANDLERS: FxHashSet<EndpointId> = FxHashSet::with_hasher(FxBuildHasher);
        Self::new(graph, Failing::Link(link.id), fault, &NO_HANDLERS)
    }

    /// One request to a system that has seen no failure yet.
    pub fn request(&mut self, endpoint: EndpointId) -> Traced<'g> {
        self.memory = Memory::default();
        self.visit(endpoint, FOREVER)
    }

    /// Runs the layers around a call, and nothing else of its route.
    pub fn around(&mut self, site: &CallSite<'g>) -> Load<'g> {
        let mut cursor = Cursor::start(self.graph.endpoint(site.endpoint).service);
        if let Some(body) = site.enclosing {
            self.run(body, &mut cursor, FOREVER);
        }
        cursor.load
    }

    /// The failures that `layer` has met and retries, as it saw them.
    pub fn retried_by(&self, layer: &Layer) -> impl Iterator<Item = Outcome> {
        self.retried.iter().filter(move |retried| std::ptr::eq(retried.layer, layer)).map(|retried| retried.outcome)
    }

    /// The branch of a choice that a trace takes after `outcome`.
    pub fn worst_branch(&mut self, service: ServiceId, branches: &'g [Body<Link>], outcome: Outcome) -> usize {
        let rank = |index: &usize| {
            let mut cursor = Cursor { outcome, ..Cursor::start(service) };
            self.run(&branches[*index], &mut cursor, FOREVER);
            cursor.rank()
        };
        (0..branches.len()).rev().max_by_key(rank).unwrap_or(0)
    }

    /// Whether an answer has depended on what a proxy or a breaker remembers.
    pub fn remembered(&self) -> bool {
        self.memory_uses > 0
    }

    /// Counts a use of that memory. Past the limit there is none, and `load` says so.
    pub(super) fn may_remember(&mut self, load: &mut Load) -> bool {
        let may = self.memory_uses < MOST_MEMORY_USES;
        if may {
            self.memory_uses += 1;
        } else {
            load.meets(Limit::Memory);
        }
        may
    }

    fn visit(&mut self, id: EndpointId, patience: Seconds) -> Traced<'g> {
        let endpoint = self.graph.endpoint(id);
        let limit = if endpoint.route.stops_with_caller { patience } else { FOREVER };
        let key = (id, limit.to_bits());
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let mut cursor = Cursor::start(endpoint.service);
        if self.active.len() >= DEEPEST_CHAIN {
            cursor.load.meets(Limit::Depth);
        } else if !self.active.insert(id) {
            let reason = "calls go round in a circle through here, and are counted for one round";
            cursor.load.doubt([Doubt::hiding_more(endpoint.route.span, reason)]);
        }
        if cursor.load.is_inexact() {
            return Traced { load: cursor.load, answer: Outcome::OK, raised: false, seconds: 0.0 };
        }
        let memory_uses = self.memory_uses;
        let may_lead_on = self.graph.callees(id).any(|callee| self.relevant.contains(&callee));
        let outer = std::mem::replace(&mut self.may_lead_on, may_lead_on);
        self.run(&endpoint.body, &mut cursor, limit);
        self.may_lead_on = outer;
        self.active.remove(&id);
        let raised = matches!(cursor.flow, Flow::Raised(_));
        let answer = cursor.flow.answer(cursor.answer, cursor.outcome, endpoint.route.forwards);
        let seconds = if cursor.flow == Flow::Cut { FOREVER } else { cursor.now };
        let traced = Traced { load: cursor.load, answer, raised, seconds };
        if self.memory_uses == memory_uses {
            self.known.insert(key, traced.clone());
        }
        traced
    }

    /// Runs `body` until it ends or the time is `limit`.
    pub(super) fn run(&mut self, body: &'g Body<Link>, cursor: &mut Cursor<'g>, limit: Seconds) {
        match body {
            Body::Call(link) => self.call(link, cursor, limit),
            Body::Layer(..) if self.only_succeeds(body) => {
                (cursor.outcome, cursor.flow) = (Outcome::OK, Flow::Running);
                cursor.cut_at(limit);
            }
            Body::Layer(layer, inner) => self.layer(layer, inner, cursor, limit),
            Body::Sequence(steps) => {
                for step in steps {
                    if cursor.flow == Flow::Running {
                        self.run(step, cursor, limit);
                    }
                }
            }
            Body::Parallel(branches) => self.parallel(branches, cursor, limit),
            Body::Choice(branches) => {
                let mut goes_on = false;
                self.worst_of(branches, cursor, |tracer, branch, fork| {
                    // A branch that sends nothing can't be worse than an earlier one that goes on.
                    if !goes_on || tracer.may_reach_failure(branch) {
                        tracer.run(branch, fork, limit);
                        goes_on |= fork.flow == Flow::Running;
                    }
                })
            }
            Body::When(outcomes, branches) => {
                self.run(&branches[usize::from(!outcomes.has(cursor.outcome))], cursor, limit);
            }
            Body::Try(inner, handlers) => {
                self.run(inner, cursor, limit);
                if let Flow::Raised(error) = cursor.flow
                    && let Some((_, handler)) = handlers.iter().find(|(on, _)| on.takes(cursor.outcome, Some(error)))
                {
                    cursor.flow = Flow::Running;
                    self.run(handler, cursor, limit);
                }
            }
            Body::Raise(error) => cursor.flow = Flow::Raised(*error),
            Body::Leave(label) => cursor.flow = Flow::Leaving(*label),
            Body::Block(label, inner) => {
                self.run(inner, cursor, limit);
                if cursor.flow == Flow::Leaving(*label) {
                    cursor.flow = Flow::Running;
                }
            }
            Body::WhileFailing(inner) => {
                let failure = std::mem::replace(&mut cursor.outcome, Outcome::OK);
                self.run(inner, cursor, limit);
                if cursor.outcome.is_ok() {
                    cursor.outcome = failure;
                }
            }
            Body::Spawn(inner) => {
                let mut fork = Cursor { outcome: Outcome::OK, ..cursor.fork() };
                self.run(inner, &mut fork, FOREVER);
                cursor.load.add(fork.load);
            }
            Body::Recover => cursor.outcome = Outcome::OK,
            Body::Respond(status) => cursor.answer = Some(cursor.outcome.responded(*status)),
        }
    }

    fn fails(&self, link: &Link) -> bool {
        match self.failing {
            Failing::Service(service) => link.target == Some(service),
            Failing::Link(id) => link.id == id,
        }
    }

    fn leads_to_failure(&self, link: &Link) -> bool {
        self.fails(link) || link.handlers.iter().any(|id| self.relevant.contains(id))
    }

    /// An open breaker fails every call behind it.
    fn may_reach_failure(&self, body: &Body<Link>) -> bool {
        match self.failing {
            _ if self.fault == Outcome::Open => true,
            // Choices nest deeply, and a search of each would take the square of the body's size.
            Failing::Link(id) if !self.may_lead_on => body.link_ids().is_some_and(|ids| ids.contains(&id)),
            _ => body.any(&|step| matches!(step, Body::Call(link) if self.leads_to_failure(link))),
        }
    }

    /// Whether it is a call that doesn't lead to the failure, in layers that do nothing about a success. Most are.
    fn only_succeeds(&self, body: &Body<Link>) -> bool {
        match body {
            Body::Call(link) => !self.leads_to_failure(link),
            Body::Layer(layer, inner) => {
                let acts = |retry: &Retry| retry.on.outcomes.has(Outcome::OK) || retry.servers.is_some();
                let leaves_time = |limit: &Setting<Seconds>| limit.get().is_none_or(|limit| !has_reached(0.0, limit));
                self.only_succeeds(inner)
                    && layer.breaker.is_none()
                    && !layer.retry.as_ref().is_some_and(acts)
                    && leaves_time(&layer.timeout)
                    && leaves_time(&layer.deadline)
                    && layer.hand_up(Outcome::OK) == Outcome::OK
            }
            _ => false,
        }
    }

    fn call(&mut self, link: &'g Link, cursor: &mut Cursor<'g>, limit: Seconds) {
        let hop = Hop::Call { service: cursor.service, link };
        cursor.outcome = Outcome::OK;
        if self.fails(link) && self.fault != Outcome::Open {
            cursor.load.add(Load::arrival(hop));
            cursor.load.doubt(self.guesses(link, cursor.service));
            cursor.outcome = self.fault;
            if self.fault == Outcome::Hang {
                cursor.now = FOREVER;
            }
        } else if !link.handlers.is_empty() {
            let relevant = self.relevant;
            self.worst_of(link.handlers.iter().filter(|id| relevant.contains(id)), cursor, |tracer, handler, fork| {
                let outer = tracer.entered;
                tracer.entered += fork.now;
                let traced = tracer.visit(*handler, limit - fork.now);
                tracer.entered = outer;
                let attempts = traced.load.along_chain();
                fork.load = traced.load.through(hop, attempts);
                fork.load.doubt(tracer.guesses(link, fork.service));
                if link.routing == Routing::Guessed {
                    let reason = "the path of this call is partly unknown, so its worst route is an assumption";
                    fork.load.doubt([Doubt::at(link.call.span, reason)]);
                }
                fork.outcome = traced.answer;
                fork.now += traced.seconds;
            });
        }
        cursor.cut_at(limit);
    }

    /// All start together. The first failure is what the caller sees; without one, it waits for the slowest.
    fn parallel(&mut self, branches: &'g [Body<Link>], cursor: &mut Cursor<'g>, limit: Seconds) {
        let rank = |fork: &Cursor| match (fork.flow, fork.outcome.is_ok()) {
            (Flow::Raised(_), _) => (2, -fork.now),
            (_, ok) => (u8::from(!ok), fork.now),
        };
        let mut decisive: Option<Cursor> = None;
        for branch in branches {
            let mut fork = cursor.fork();
            self.run(branch, &mut fork, limit);
            cursor.load.add(std::mem::take(&mut fork.load));
            decisive = Some(decisive.filter(|best| rank(best) >= rank(&fork)).unwrap_or(fork));
        }
        if let Some(decisive) = decisive {
            cursor.join(decisive);
        }
    }

    /// Takes the alternative that sends the most, and among equals one that goes on, else one that a retry above can see.
    fn worst_of<T>(
        &mut self,
        alternatives: impl IntoIterator<Item = T>,
        cursor: &mut Cursor<'g>,
        mut run: impl FnMut(&mut Self, T, &mut Cursor<'g>),
    ) {
        let before = self.memory.clone();
        let mut worst: Option<(Cursor, Memory)> = None;
        for alternative in alternatives {
            let mut fork = cursor.fork();
            run(self, alternative, &mut fork);
            cursor.load.doubt(fork.load.hidden_doubts());
            let after = std::mem::replace(&mut self.memory, before.clone());
            if worst.as_ref().is_none_or(|(best, _)| fork.rank() > best.rank()) {
                worst = Some((fork, after));
            }
        }
        if let Some((fork, memory)) = worst {
            cursor.join(fork);
            self.memory = memory;
        }
    }
}

impl<'g> Tracer<'g> {
    fn guesses(&self, link: &'g Link, caller: ServiceId) -> impl Iterator<Item = Doubt<'g>> + use<'g> {
        let of_caller = self.graph.service(caller).behaviour.as_ref().and_then(|code| code.approximation.as_deref());
        let repeats = link
            .call
            .stands_for_more
            .then_some("one function makes this call many times, and only the first are counted");
        link.call
            .guesses
            .iter()
            .map(String::as_str)
            .chain(repeats)
            .chain(of_caller)
            .map(|reason| Doubt::hiding_more(link.call.span, reason))
    }
}
