//! A layer under load: the steps of `trace`, and the state that lasts from one request to the next.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::world::{Request, World};
use crate::graph::Link;
use crate::model::{Body, Breaker, FOREVER, Layer, Outcome, Retry, Seconds, Service, ServiceId, Span, UNLIMITED, Wait};
use crate::trace::{Ending, Flow, Memory, QUICKEST_TRY, TRIES_RUN, has_reached};

const ADVISED_BUDGET: f64 = 0.1;
const ADVISED_WAIT: Seconds = 0.1;
/// For a breaker whose own figure isn't known.
const ASSUMED_OPEN_FOR: Seconds = 30.0;

#[derive(Default)]
pub struct Guards {
    random: u64,
    memory: Memory,
    /// The retries that each budget has left.
    budgets: FxHashMap<(ServiceId, Span), f64>,
    /// Whether each recent call failed, and when the breaker lets calls through again.
    breakers: FxHashMap<(ServiceId, u32, Span), (Vec<bool>, Seconds)>,
    /// The requests that each service has had.
    visits: FxHashMap<ServiceId, u32>,
}

impl Guards {
    pub fn seeded(random: u64) -> Self {
        Self { random, ..Self::default() }
    }

    /// Requests go to a service's processes in turn, and each process has breakers of its own.
    pub fn next_copy(&mut self, id: ServiceId, service: &Service) -> u32 {
        let visits = self.visits.entry(id).or_default();
        *visits += 1;
        *visits % service.copies()
    }

    /// Knuth's MMIX generator, so that a seed means the same in every release.
    fn within(&mut self, wait: Wait) -> Seconds {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        wait.shortest + (wait.longest - wait.shortest) * (self.random >> 11) as f64 / (1u64 << 53) as f64
    }

    fn record(&mut self, request: &Request, breaker: &Breaker, failed: bool, now: Seconds) {
        let Some(window) = breaker.min_calls.get().map(|calls| calls.max(1) as usize) else { return };
        let (recent, open_until) = self.breakers.entry((request.service, request.copy, breaker.span)).or_default();
        recent.push(failed);
        recent.drain(..recent.len().saturating_sub(window));
        let share = recent.iter().filter(|failed| **failed).count() as f64 / window as f64;
        let passes = |ratio| if breaker.strictly_above { share > ratio } else { share >= ratio };
        if failed && recent.len() == window && breaker.failure_ratio.get().map_or(share == 1.0, passes) {
            *open_until = now + breaker.open_for.get().unwrap_or(ASSUMED_OPEN_FOR);
        }
    }
}

impl<'g> World<'g> {
    pub async fn layer(self: &Rc<Self>, layer: &'g Layer, body: &'g Body<Link>, request: &mut Request, limit: Seconds) {
        let started = self.events.now();
        let deadline = started + layer.deadline.get().unwrap_or(FOREVER);
        let retry =
            layer.retry.as_ref().filter(|_| self.advice.is_none_or(|advice| !advice.stopped.contains(&layer.span)));
        let pool = retry.and_then(Retry::remembered_pool);
        let mut server = 0;
        if let Some(retry) = retry {
            self.budget_allows(layer, retry, request.service, false);
        }
        for number in 1.. {
            if let Some((rules, count)) = pool {
                let Some(next) = self.guards.borrow().memory.next_server(rules, server..count, self.events.now())
                else {
                    (request.outcome, request.flow) = (rules.none_left, Flow::Running);
                    break;
                };
                server = next;
            }
            self.one_try(layer, body, request, deadline, limit).await;
            let Some(retry) = retry.filter(|_| !matches!(request.flow, Flow::Leaving(_) | Flow::Cut)) else { break };
            let now = self.events.now();
            let ending = Ending { outcome: request.outcome, raised: request.flow.raised(), method: request.method };
            let wait = retry.step(number, ending, now - started);
            if let Some((rules, _)) = pool {
                self.guards.borrow_mut().memory.note(rules, server, ending.outcome, wait.is_some(), now);
                server += 1;
            }
            let goes_on =
                |_: &Wait| !has_reached(now, deadline) && self.budget_allows(layer, retry, request.service, true);
            let Some(wait) = wait.filter(goes_on) else { break };
            self.events.sleep_until((now + self.pause(layer, number, wait)).min(deadline).min(limit)).await;
            if self.times_out(layer, request, deadline, limit) {
                break;
            }
        }
        if request.flow != Flow::Cut {
            request.outcome = layer.hand_up(request.outcome);
        }
    }

    async fn one_try(
        self: &Rc<Self>,
        layer: &'g Layer,
        body: &'g Body<Link>,
        request: &mut Request,
        deadline: Seconds,
        limit: Seconds,
    ) {
        (request.outcome, request.flow) = (Outcome::OK, Flow::Running);
        let (now, breaker) = (self.events.now(), layer.breaker.as_deref().filter(|breaker| !breaker.per_call));
        let open_until = breaker
            .and_then(|it| Some(self.guards.borrow().breakers.get(&(request.service, request.copy, it.span))?.1));
        if open_until.is_some_and(|until| now < until) {
            (request.outcome, request.flow) = (Outcome::Open, layer.raises.map_or(Flow::Running, Flow::Raised));
            return;
        }
        let advised = self.advice.filter(|advice| advice.untimed.contains(&layer.span)).map(|advice| advice.timeout);
        let own = deadline.min(now + advised.or(layer.timeout.get()).unwrap_or(FOREVER));
        if !layer.abandons {
            self.run(body, request, own.min(limit)).await;
        } else if let Some(ended) =
            self.events.gather(vec![self.fork(body, request.clone(), FOREVER)], own.min(limit), |_| true).await.pop()
        {
            *request = ended;
        }
        self.times_out(layer, request, own, limit);
        if let Some(breaker) = breaker {
            let failed = breaker.on.takes(request.outcome, request.flow.raised());
            self.guards.borrow_mut().record(request, breaker, failed, self.events.now());
        }
    }

    fn times_out(&self, layer: &Layer, request: &mut Request, own: Seconds, limit: Seconds) -> bool {
        let cut = self.cut_at(request, own.min(limit));
        if cut && !has_reached(own, limit) {
            request.flow = layer.raises.map_or(Flow::Running, Flow::Raised);
        }
        cut
    }

    fn is_kept(&self, layer: &Layer) -> bool {
        self.advice.is_some_and(|advice| advice.kept == Some(layer.span))
    }

    fn pause(&self, layer: &Layer, tries: u32, wait: Wait) -> Seconds {
        let wait = match self.is_kept(layer) {
            true if wait.longest <= 0.0 => Wait::between(0.0, ADVISED_WAIT),
            true => Wait::between(0.0, wait.longest),
            false => wait,
        };
        let seconds = if self.scenario.once { wait.shortest } else { self.guards.borrow_mut().within(wait) };
        if tries < TRIES_RUN { seconds } else { seconds.max(QUICKEST_TRY) }
    }

    /// A first try earns a share of a retry, and a retry spends one. A full budget covers a lone request.
    fn budget_allows(&self, layer: &Layer, retry: &Retry, service: ServiceId, is_retry: bool) -> bool {
        // The retries of a lone request follow each other, so a limit on those under way at once stops none.
        let binding = retry.budget.as_ref().filter(|budget| !(budget.is_concurrent && self.scenario.once));
        let written = binding.and_then(|budget| budget.ratio.get());
        let advised = self.is_kept(layer).then_some(ADVISED_BUDGET);
        let Some(ratio) = written.into_iter().chain(advised).reduce(f64::min) else { return true };
        let attempts = retry.attempts.get().filter(|attempts| *attempts != UNLIMITED).unwrap_or(2);
        let full = f64::from(retry.budget.as_ref().map_or(0, |budget| budget.reserve).max(attempts));
        let mut guards = self.guards.borrow_mut();
        let left = guards.budgets.entry((service, layer.span)).or_insert(full);
        let after = if is_retry { *left - 1.0 } else { full.min(*left + ratio) };
        if after >= 0.0 {
            *left = after;
        }
        after >= 0.0
    }
}
