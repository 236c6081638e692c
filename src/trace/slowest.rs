//! With no fault, but every call at its slowest: how long can this take?

use rustc_hash::FxHashMap;

use crate::graph::{EndpointId, Graph, Link, Routing};
use crate::model::{Body, FOREVER, Layer, LayerKind, Outcomes, Seconds, ServiceId, Setting, UNLIMITED};

/// A default timeout above this bounds nothing that a caller would wait for.
pub const LONGEST_USEFUL_DEFAULT: Seconds = 60.0;
/// How many layers of a duration are kept to explain it. All of them count towards it.
const MOST_PARTS: usize = 12;

/// A layer's share in a duration: `attempts` × `each` + `waits`.
#[derive(Clone, Copy)]
pub struct Part<'g> {
    pub service: ServiceId,
    pub layer: &'g Layer,
    pub attempts: u32,
    pub each: Seconds,
    pub waits: Seconds,
    /// The timeout or deadline that decides it, if one of the layer's own does.
    pub limit: Option<&'g Setting<Seconds>>,
}

#[derive(Clone, Default)]
pub struct Slowest<'g> {
    /// `FOREVER` when nothing bounds it. What is unknown counts as no time.
    pub seconds: Seconds,
    /// The layers that decide it, in call order.
    pub parts: Vec<Part<'g>>,
    /// A timeout in the same process bounds it, rather than the pace of the service that is called.
    bounded_here: bool,
}

impl<'g> Slowest<'g> {
    fn then(mut self, next: Self) -> Self {
        self.bounded_here = (self.bounded_here || self.seconds == 0.0) && (next.bounded_here || next.seconds == 0.0);
        self.seconds += next.seconds;
        self.parts.extend(next.parts);
        self.parts.truncate(MOST_PARTS);
        self
    }

    fn or_slower(self, other: Self) -> Self {
        if other.seconds > self.seconds { other } else { self }
    }

    fn decided_by(part: Part<'g>, seconds: Seconds) -> Self {
        Self { seconds, parts: vec![part], bounded_here: true }
    }
}

pub struct Clock<'g> {
    graph: &'g Graph,
    /// The endpoints that others call.
    called: FxHashMap<EndpointId, Slowest<'g>>,
    skips_unbounded: bool,
}

impl<'g> Clock<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self::of(graph, false)
    }

    /// A clock on which a step that nothing bounds takes no time, so that the steps beside it can still be judged.
    pub fn of_bounded_work(graph: &'g Graph) -> Self {
        Self::of(graph, true)
    }

    fn of(graph: &'g Graph, skips_unbounded: bool) -> Self {
        let mut clock = Self { graph, called: FxHashMap::default(), skips_unbounded };
        for id in graph.callees_first().into_iter().filter(|id| graph.is_called(*id)) {
            clock.called.insert(id, clock.endpoint(id));
        }
        clock
    }

    pub fn endpoint(&self, id: EndpointId) -> Slowest<'g> {
        let endpoint = self.graph.endpoint(id);
        if endpoint.calls_services { self.body(endpoint.service, &endpoint.body) } else { Slowest::default() }
    }

    pub fn body(&self, service: ServiceId, body: &'g Body<Link>) -> Slowest<'g> {
        let of = |body: &'g Body<Link>| self.body(service, body);
        let counts = |step: &Slowest| !self.skips_unbounded || step.seconds.is_finite();
        match body {
            Body::Call(link) => self.call(link),
            Body::Layer(layer, inner) => self.layer(service, layer, inner),
            Body::Sequence(steps) => steps.iter().map(of).filter(counts).fold(Slowest::default(), Slowest::then),
            Body::Parallel(bodies) | Body::Choice(bodies) => {
                bodies.iter().map(of).filter(counts).fold(Slowest::default(), Slowest::or_slower)
            }
            Body::When(outcomes, branches) => of(&branches[usize::from(!outcomes.meets(Outcomes::OK))]),
            Body::Try(inner, _) | Body::Block(_, inner) => of(inner),
            Body::WhileFailing(_)
            | Body::Spawn(_)
            | Body::Raise(_)
            | Body::Leave(_)
            | Body::Recover
            | Body::Respond(_) => Slowest::default(),
        }
    }

    /// All of a layer's tries and waits, if its deadline let them run.
    pub fn tries(&self, service: ServiceId, layer: &'g Layer, body: &'g Body<Link>) -> (Part<'g>, Slowest<'g>) {
        let inner = self.body(service, body);
        let timeout = effective(&layer.timeout, body).filter(|_| !self.only_relays(layer, &inner));
        let own = timeout.filter(|timeout| !inner.bounded_here || *timeout < inner.seconds);
        let each = own.unwrap_or(inner.seconds);
        let attempts = slow_attempts(layer, body);
        let waits = layer.retry.as_ref().map_or(0.0, |retry| {
            let listed = attempts.min(crate::model::Backoff::LISTED);
            let rest = f64::from(attempts - listed) * retry.wait_after(listed).longest;
            (1..listed).map(|tries| retry.wait_after(tries).longest).sum::<Seconds>() + rest
        });
        let part = Part { service, layer, attempts, each, waits, limit: own.map(|_| &layer.timeout) };
        let seconds = if attempts == UNLIMITED { FOREVER } else { f64::from(attempts) * each + waits };
        let slowest = match (own, attempts) {
            (Some(_), _) => Slowest::decided_by(part, seconds),
            (None, 1) => inner,
            (None, _) => Slowest { seconds, parts: [&[part], &inner.parts[..]].concat(), ..inner },
        };
        (part, slowest)
    }

    /// A proxy whose untouched default is longer than the work behind it ends when that work does.
    fn only_relays(&self, layer: &Layer, inner: &Slowest) -> bool {
        let default = |limit: &Setting<Seconds>| limit.is_default() && limit.get() > Some(inner.seconds);
        layer.kind == LayerKind::Proxy && (default(&layer.timeout) || default(&layer.deadline))
            || layer.of_platform && layer.timeout.get() > Some(inner.seconds)
    }

    fn layer(&self, service: ServiceId, layer: &'g Layer, body: &'g Body<Link>) -> Slowest<'g> {
        let (part, mut slowest) = self.tries(service, layer, body);
        if let Some(gives_up) = layer.retry.as_ref().and_then(|retry| retry.give_up_after.get()) {
            slowest.seconds = slowest.seconds.min(gives_up + part.each);
        }
        match effective(&layer.deadline, body).filter(|_| !self.only_relays(layer, &slowest)) {
            Some(each) if !slowest.bounded_here || each < slowest.seconds => {
                Slowest::decided_by(Part { attempts: 1, each, waits: 0.0, limit: Some(&layer.deadline), ..part }, each)
            }
            _ => slowest,
        }
    }

    fn call(&self, link: &Link) -> Slowest<'g> {
        if !waits_on_service(link) {
            return Slowest::default();
        }
        let handlers = link
            .handlers
            .iter()
            .filter(|_| link.routing != Routing::Guessed)
            .filter_map(|handler| self.called.get(handler))
            .cloned();
        match handlers.fold(Slowest::default(), Slowest::or_slower) {
            work if work.seconds > 0.0 => Slowest { bounded_here: false, ..work },
            _ => Slowest { seconds: FOREVER, ..Slowest::default() },
        }
    }
}

/// Datastore calls are many and quick, so adding up their limits would say nothing.
fn waits_on_service(link: &Link) -> bool {
    link.call.protocol.is_service()
}

/// The time that a limit allows `body`; an unknown limit allows none.
fn effective(limit: &Setting<Seconds>, body: &Body<Link>) -> Option<Seconds> {
    let seconds = match limit {
        Setting::Unknown(_) => 0.0,
        Setting::Default(seconds) if *seconds <= LONGEST_USEFUL_DEFAULT => *seconds,
        Setting::Written(seconds, _) if seconds.is_finite() => *seconds,
        _ => return None,
    };
    body.any(&|inner| matches!(inner, Body::Call(link) if waits_on_service(link))).then_some(seconds)
}

/// How many slow tries the layer makes: those after a failure that was sent, for a method that it resends.
fn slow_attempts(layer: &Layer, body: &Body<Link>) -> u32 {
    let Some(retry) = layer.retry.as_ref().filter(|retry| layer.kind != LayerKind::Transport && !retry.reconnects)
    else {
        return 1;
    };
    let resent = |link: &Link| waits_on_service(link) && link.method.is_none_or(|method| retry.methods.has(method));
    let resends = body.any(&|inner| matches!(inner, Body::Call(link) if resent(link)));
    let slow = (retry.on.outcomes - retry.doubtful) & (Outcomes::FAILURES - Outcomes::REFUSED);
    let slow = if resends { slow } else { slow & retry.any_method };
    slow.iter().map(|outcome| retry.most_tries(outcome)).max().unwrap_or(1).max(1)
}
