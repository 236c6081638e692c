//! Which of a chain's retrying layers stays. Each choice is applied to the model and traced before it is given.

mod words;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::graph::{EndpointId, Graph, Link};
use crate::hints::HINTS;
use crate::model::{Layer, LayerKind, Method, Outcome, Outcomes, Protocol, ServiceId, Span, Trigger};
use crate::trace::{Count, Failing, Hop, Load, Tracer, distinct_faults};

/// How many layers are tried as the one to keep, and how often further layers are turned off for each.
const MOST_TRIALS: usize = 4;

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Prefer {
    /// The layer nearest the dependency.
    #[default]
    Innermost,
    /// The layer nearest the user.
    Outermost,
}

/// A retrying layer, and the call of its own service that it repeats.
#[derive(Clone, Copy)]
pub struct Step<'g> {
    pub service: ServiceId,
    pub layer: &'g Layer,
    pub link: &'g Link,
}

pub struct Plan<'g> {
    pub kept: Step<'g>,
    pub stopped: Vec<Step<'g>>,
    reason: Reason<'g>,
    /// Failures that are retried today, and that the kept layer doesn't retry.
    lost: Outcomes,
    /// A layer above the kept one goes, and with it the retries for failures of the kept one's own service.
    bares_caller: bool,
    /// The most attempts that any fault gets afterwards, where that is known.
    pub attempts: Option<u64>,
}

enum Reason<'g> {
    Nearest(Prefer),
    Waits,
    /// The plan for another call keeps it.
    Settled,
    /// The preferred layer doesn't retry these failures.
    Covers(&'g Layer, Outcomes),
}

/// One request, and what fails under it.
pub struct Adviser<'g> {
    pub graph: &'g Graph,
    pub entry: EndpointId,
    pub failing: Failing,
    /// The endpoints that are run.
    pub relevant: &'g FxHashSet<EndpointId>,
    pub prefer: Prefer,
}

impl Step<'_> {
    fn is(&self, other: &Step) -> bool {
        self.layer.span == other.layer.span && self.link.id == other.link.id
    }
}

impl Plan<'_> {
    pub fn stopped_spans(&self) -> Vec<Span> {
        self.stopped.iter().map(|step| step.layer.span).filter(|span| *span != self.kept.layer.span).collect()
    }
}

impl<'g> Adviser<'g> {
    /// `None` where no layer of the chain has a switch. It doesn't contradict the `earlier` plans.
    pub fn plan(&self, chain: &Load<'g>, earlier: &[Plan]) -> Option<Plan<'g>> {
        let steps = switchable(chain);
        let faults = self.faults(chain);
        let is_retried = |(fault, _): &&(Outcome, Outcomes)| self.trace(*fault, Vec::new()).along_chain() > Count::ONE;
        let needed = faults.iter().filter(is_retried).fold(Outcomes::NONE, |all, (_, alike)| all | *alike);
        let needed = needed & worth_retrying(chain);
        let trial = |index: usize, reason| self.keeping(index, &steps, &faults, needed, reason);

        let mut order: Vec<usize> = (0..steps.len()).collect();
        if matches!(self.prefer, Prefer::Innermost) {
            order.reverse();
        }
        if let Some(wait) = order.iter().find(|index| self.only_waits(&steps[**index])) {
            return Some(trial(*wait, Reason::Waits));
        }
        let preferred = *order.first()?;
        let reason = |index| if index == preferred { Reason::Nearest(self.prefer) } else { Reason::Settled };
        if let Some(settled) = order.iter().find(|index| earlier.iter().any(|plan| plan.kept.is(&steps[**index]))) {
            return Some(trial(*settled, reason(*settled)));
        }
        order.sort_by_key(|index| earlier.iter().flat_map(|plan| &plan.stopped).any(|off| off.is(&steps[*index])));
        let first = trial(order[0], reason(order[0]));
        if first.lost.is_empty() || matches!(self.prefer, Prefer::Outermost) {
            return Some(first);
        }
        let is_free =
            |index: &&usize| !earlier.iter().flat_map(|plan| &plan.stopped).any(|off| off.is(&steps[**index]));
        let others = order[1..].iter().filter(is_free).take(MOST_TRIALS - 1);
        let mut plans = others.map(|index| trial(*index, Reason::Covers(first.kept.layer, first.lost)));
        plans.find(|plan| plan.lost.is_empty()).or(Some(first))
    }

    fn keeping(
        &self,
        index: usize,
        steps: &[Step<'g>],
        faults: &[(Outcome, Outcomes)],
        needed: Outcomes,
        reason: Reason<'g>,
    ) -> Plan<'g> {
        let others = steps.iter().enumerate().filter(|(at, step)| *at != index && !self.only_waits(step));
        let stopped = others.map(|(_, step)| *step).collect();
        let is_above = |step: &Step| step.link.id != steps[index].link.id && !self.only_waits(step);
        let bares_caller = steps[..index].iter().any(is_above);
        let mut plan = Plan { kept: steps[index], stopped, reason, bares_caller, lost: Outcomes::NONE, attempts: None };
        for _ in 0..MOST_TRIALS {
            let after: Vec<_> = faults.iter().map(|(fault, _)| self.trace(*fault, plan.stopped_spans())).collect();
            let unretried = faults.iter().zip(&after).filter(|(_, load)| load.along_chain() == Count::ONE);
            plan.lost = unretried.fold(Outcomes::NONE, |all, ((_, alike), _)| all | *alike) & needed;
            // Another fault may multiply through layers that the worst one passes by.
            let arriving = || faults.iter().zip(&after).filter(|((fault, _), _)| *fault != Outcome::Refused);
            let multiplied = arriving().map(|(_, load)| switchable(load)).find(|steps| steps.len() > 1);
            let Some(mut more) = multiplied else {
                let is_known = arriving().all(|(_, load)| load.retrying().all(|(_, layer, _)| has_count(layer)));
                let most = arriving().map(|(_, load)| load.along_chain()).max();
                plan.attempts = most.and_then(Count::bounded).filter(|_| is_known);
                break;
            };
            let stays = more.iter().position(|step| step.layer.span == plan.kept.layer.span);
            more.remove(stays.unwrap_or(more.len() - 1));
            more.retain(|step| step.layer.span != plan.kept.layer.span && !self.only_waits(step));
            if more.is_empty() {
                break;
            }
            plan.stopped.extend(more);
        }
        plan
    }

    pub fn trace(&self, fault: Outcome, stopped: Vec<Span>) -> Load<'g> {
        let mut tracer = Tracer::new(self.graph, self.failing, fault, self.relevant);
        (tracer.unknown_counts_retry, tracer.without_retries) = (true, stopped);
        tracer.request(self.entry).load
    }

    fn faults(&self, chain: &Load) -> Vec<(Outcome, Outcomes)> {
        let has_statuses = last_call(chain).is_none_or(|link| link.call.protocol.is_service());
        let mut faults =
            distinct_faults(self.relevant.iter().flat_map(|id| self.graph.endpoint(*id).tested_outcomes()));
        faults.retain(|(fault, _)| has_statuses || Outcomes::NO_ANSWER.has(*fault));
        faults
    }

    /// Whether it waits for something to come up or to finish, so that the program needs it.
    fn only_waits(&self, Step { service, layer, link }: &Step) -> bool {
        let entry = self.graph.endpoint(self.entry);
        let starts_up = entry.service == *service && matches!(entry.route.trigger, Trigger::Startup);
        let only_asks = link.call.connects || link.method.is_none_or(|it| matches!(it, Method::Get | Method::Head));
        let is_named_so = HINTS.waiting.is_name(layer.applied_to.as_deref().unwrap_or(&layer.symbol));
        matches!(layer.kind, LayerKind::Loop | LayerKind::Wrapper) && (is_named_so || starts_up && only_asks)
    }
}

fn has_count(layer: &Layer) -> bool {
    layer.retry.as_ref().is_some_and(|retry| !retry.attempts.is_unknown())
}

fn last_call<'g>(chain: &Load<'g>) -> Option<&'g Link> {
    chain.hops().filter_map(|(hop, _)| if let Hop::Call { link, .. } = hop { Some(link) } else { None }).last()
}

/// The chain's retrying layers from the outside in, but for a transport's resend, which has no switch.
fn switchable<'g>(chain: &Load<'g>) -> Vec<Step<'g>> {
    let (mut steps, mut open) = (Vec::new(), Vec::new());
    for (hop, _) in chain.hops() {
        match hop {
            Hop::Layer { layer, .. } if hop.retries() && layer.kind != LayerKind::Transport => open.push(layer),
            Hop::Layer { .. } => {}
            Hop::Call { service, link } => steps.extend(open.drain(..).map(|layer| Step { service, layer, link })),
        }
    }
    steps
}

/// Failures that may pass, and after which the chain's last call is safe to send again.
fn worth_retrying(chain: &Load) -> Outcomes {
    let is_unsafe = last_call(chain).is_some_and(|Link { call, method, .. }| {
        let writes = method.is_some_and(|method| !method.is_idempotent()) && !call.only_reads;
        writes && call.protocol == Protocol::Http && call.key.is_missing()
    });
    let passing = (Outcomes::FAILURES - Outcomes::CLIENT_ERRORS) | Outcome::Status(429).into();
    passing.iter().filter(|fault| !(is_unsafe && fault.may_have_acted())).collect()
}
