//! Runs one layer try by try, against the clock.

use super::has_reached;
use super::load::{Count, Doubt, Hop, Load};
use super::run::{Cursor, Flow, Retried, Tracer};
use super::step::Ending;
use crate::graph::Link;
use crate::model::{Backoff, Body, FOREVER, Layer, Methods, Outcome, Protocol, Retry, Seconds, Span, UNLIMITED, Wait};

/// After this many tries the waits no longer change, so the rest is arithmetic.
pub const TRIES_RUN: u32 = 2 * Backoff::LISTED;
/// What a try that fails at once is taken to last, where only time limits the tries.
pub const QUICKEST_TRY: Seconds = 0.001;
/// What a wait of unknown length is taken to last at most.
const LONGEST_WAIT: Seconds = 3600.0;

/// A layer at work.
struct Tries<'g> {
    layer: &'g Layer,
    started: Seconds,
    deadline: Seconds,
    /// When the caller stops waiting.
    limit: Seconds,
    count: Count,
    load: Load<'g>,
    along_chain: Count,
    /// The sustained load of the first try alone.
    first: f64,
    latest: Option<Repeatable<'g>>,
}

/// A try that nothing but the clock could make end differently the next time.
struct Repeatable<'g> {
    ended: Cursor<'g>,
    load: Load<'g>,
    took: Seconds,
}

impl<'g> Tracer<'g> {
    pub(super) fn layer(&mut self, layer: &'g Layer, body: &'g Body<Link>, cursor: &mut Cursor<'g>, limit: Seconds) {
        let deadline = cursor.now + layer.deadline.get().unwrap_or(FOREVER);
        let (count, load, along_chain, first) = Default::default();
        let mut tries =
            Tries { layer, started: cursor.now, deadline, limit, count, load, along_chain, first, latest: None };
        let outer_load = std::mem::take(&mut cursor.load);
        self.try_until_done(&mut tries, body, cursor);
        if cursor.flow != Flow::Cut {
            cursor.outcome = layer.hand_up(cursor.outcome);
        }
        let hop = Hop::Layer { service: cursor.service, layer, tries: tries.count };
        if tries.load.total > Count::default() {
            let assumed = layer.assumptions.iter().map(|reason| Doubt::at(layer.span, reason));
            let guessed = layer.guesses.iter().map(|reason| Doubt::hiding_more(layer.span, reason));
            tries.load.doubt(assumed.chain(guessed));
            if self.fault == Outcome::Hang && (layer.timeout.is_unknown() || layer.deadline.is_unknown()) {
                tries.load.doubt([Doubt::hiding_more(layer.span, "this timeout can't be worked out")]);
            }
        }
        if let Some(ratio) = layer.retry.as_ref().and_then(|retry| retry.budget.as_ref()?.ratio.get()) {
            tries.load.sustained = tries.load.sustained.min(tries.first * (1.0 + ratio));
        }
        cursor.load = outer_load;
        cursor.load.add(tries.load.through(hop, tries.along_chain));
    }

    fn try_until_done(&mut self, tries: &mut Tries<'g>, body: &'g Body<Link>, cursor: &mut Cursor<'g>) {
        let layer = tries.layer;
        let pool = layer.retry.as_ref().and_then(Retry::remembered_pool).filter(|_| self.may_remember(&mut tries.load));
        let mut server = 0;
        for number in 1.. {
            if let Some((rules, count)) = pool {
                let Some(next) = self.memory.next_server(rules, server..count, self.entered + cursor.now) else {
                    (cursor.outcome, cursor.flow) = (rules.none_left, Flow::Running);
                    return;
                };
                server = next;
            }
            let began = cursor.now;
            let load = self.next_try(tries, body, cursor);
            let link = load.first_link();
            let multiplies = load.multiplying_layers() > 0;
            tries.count_in(&load, Count::ONE);
            let Some(retry) = layer.retry.as_ref().filter(|_| !self.without_retries.contains(&layer.span)) else {
                return;
            };
            let (raised, method) = (cursor.flow.raised(), link.and_then(|link| link.method));
            let ending = Ending { outcome: cursor.outcome, raised, method };
            if let Some(hedges) = retry.hedges(ending, cursor.now - began).filter(|_| number == 1 && link.is_some()) {
                self.retried.push(Retried { layer, outcome: ending.outcome, link, multiplied: multiplies });
                return tries.count_in(&load, Count::new(hedges.into()));
            }
            if matches!(cursor.flow, Flow::Leaving(_) | Flow::Cut) {
                return;
            }
            let mut wait = retry.step(number, ending, cursor.now - tries.started);
            if self.unknown_counts_retry && number == 1 && retry.attempts.is_unknown() && retry.wants(ending) {
                wait = Some(retry.wait_after(1));
            }
            if number == 1 && retry.wants(ending) {
                let multiplied = multiplies && wait.is_some();
                self.retried.push(Retried { layer, outcome: ending.outcome, link, multiplied });
                if retry.attempts.is_unknown() {
                    let reason = "the count of attempts can't be worked out, and is taken as one";
                    tries.load.doubt([Doubt::hiding_more(layer.retry_span(), reason)]);
                }
                let is_http = link.is_some_and(|link| link.call.protocol == Protocol::Http);
                if is_http && method.is_none() && retry.methods != Methods::ALL && !retry.any_method.has(ending.outcome)
                {
                    let reason = "the call's method is unknown, and is taken to be one that is retried";
                    tries.load.doubt([Doubt::at(layer.span, reason)]);
                }
                if retry.doubtful.has(ending.outcome) {
                    let reason = "a condition can't be worked out, and is taken to allow the retry";
                    tries.load.doubt([Doubt::at(layer.span, reason)]);
                }
            }
            if let Some((rules, _)) = pool {
                self.memory.note(rules, server, ending.outcome, wait.is_some(), self.entered + cursor.now);
                server += 1;
            }
            let Some(wait) = wait.filter(|_| !has_reached(cursor.now, tries.deadline)) else { return };
            cursor.now += self.length_of(wait, layer, retry);
            if number == TRIES_RUN {
                tries.repeat_to_the_end(retry, &load, cursor.now - began, cursor);
            }
            if tries.times_out(cursor, FOREVER) || number == TRIES_RUN {
                return;
            }
        }
    }

    fn length_of(&mut self, wait: Wait, layer: &'g Layer, retry: &Retry) -> Seconds {
        let is_unknown = retry.backoff.is_unknown();
        if is_unknown || wait.longest > wait.shortest {
            self.varying_wait.get_or_insert(layer);
        }
        match (self.takes_longest_waits, is_unknown) {
            (false, _) => wait.shortest,
            (true, false) => wait.longest.min(LONGEST_WAIT).max(wait.shortest),
            (true, true) => LONGEST_WAIT,
        }
    }

    /// What a breaker has seen during its service's earlier requests too, if those go to the copies in turn.
    fn earlier_failures(&mut self, breaker: Span, cursor: &mut Cursor) -> u32 {
        let copies = self.graph.service(cursor.service).copies();
        let is_new = !cursor.breakers.contains(&breaker);
        if self.may_remember(&mut cursor.load) {
            self.memory.breaker_failures(breaker, cursor.service, copies, is_new)
        } else {
            0
        }
    }

    /// Repeats the latest try where it can, so that nested layers cost the sum of their counts, not the product.
    fn next_try(&mut self, tries: &mut Tries<'g>, body: &'g Body<Link>, cursor: &mut Cursor<'g>) -> Load<'g> {
        let (began, limit) = (cursor.now, tries.deadline.min(tries.limit));
        if let Some(latest) = tries.latest.as_ref().filter(|latest| !has_reached(began + latest.took, limit)) {
            *cursor = Cursor { now: began + latest.took, ..latest.ended.fork() };
            return latest.load.clone();
        }
        let (memory_uses, breakers) = (self.memory_uses, cursor.breakers.len());
        let load = self.one_try(tries, body, cursor);
        let may_retry = tries.layer.retry.as_ref().is_some_and(|retry| retry.on.outcomes.has(cursor.outcome));
        let is_repeatable = may_retry && (memory_uses, breakers) == (self.memory_uses, cursor.breakers.len());
        tries.latest =
            is_repeatable.then(|| Repeatable { ended: cursor.fork(), load: load.clone(), took: cursor.now - began });
        load
    }

    fn one_try(&mut self, tries: &Tries<'g>, body: &'g Body<Link>, cursor: &mut Cursor<'g>) -> Load<'g> {
        let layer = tries.layer;
        (cursor.outcome, cursor.flow) = (Outcome::OK, Flow::Running);
        let breaker = layer.breaker.as_deref().filter(|breaker| !breaker.per_call);
        if let Some(breaker) = breaker {
            let failures = cursor.breakers.iter().filter(|span| **span == breaker.span).count() as u32;
            let can_open = breaker.failure_ratio.get().is_none_or(|ratio| ratio < 1.0 || !breaker.strictly_above);
            let failures = failures.max(self.earlier_failures(breaker.span, cursor));
            let tripped = can_open && breaker.min_calls.get().is_some_and(|calls| calls.max(1) <= failures);
            if tripped || self.fault == Outcome::Open {
                (cursor.outcome, cursor.flow) = (Outcome::Open, layer.raises.map_or(Flow::Running, Flow::Raised));
                return Load::default();
            }
        }
        let try_ends = cursor.now + layer.timeout.get().unwrap_or(FOREVER);
        self.run(body, cursor, if layer.abandons { FOREVER } else { try_ends.min(tries.deadline).min(tries.limit) });
        tries.times_out(cursor, try_ends);
        let raised = cursor.flow.raised();
        if let Some(breaker) = breaker.filter(|breaker| breaker.on.takes(cursor.outcome, raised)) {
            let copies = self.graph.service(cursor.service).copies();
            self.memory.note_breaker(breaker.span, cursor.service, copies, !cursor.breakers.contains(&breaker.span));
            cursor.breakers.push(breaker.span);
        }
        std::mem::take(&mut cursor.load)
    }
}

impl<'g> Tries<'g> {
    fn count_in(&mut self, load: &Load<'g>, times: Count) {
        if self.count == Count::default() {
            self.first = load.sustained;
        }
        self.count = self.count.plus(times);
        self.along_chain = self.along_chain.plus(load.along_chain().times(times));
        let mut repeated = load.clone();
        repeated.total = load.total.times(times);
        repeated.sustained = if repeated.total == Count::default() { 0.0 } else { load.sustained * times.as_f64() };
        self.load.add(repeated);
    }

    /// Applies whichever limit has passed first. The caller's wins a tie.
    fn times_out(&self, cursor: &mut Cursor, try_ends: Seconds) -> bool {
        let own = try_ends.min(self.deadline);
        if has_reached(own, self.limit) {
            return cursor.cut_at(self.limit);
        }
        let cut = cursor.cut_at(own);
        if cut {
            cursor.flow = self.layer.raises.map_or(Flow::Running, Flow::Raised);
        }
        cut
    }

    /// Counts in all the tries that are left, each like the last, which took `period` with its wait.
    fn repeat_to_the_end(&mut self, retry: &Retry, load: &Load<'g>, period: Seconds, cursor: &mut Cursor) {
        let gives_up = self.started + retry.give_up_after.get().unwrap_or(FOREVER);
        let by_time = ((gives_up.min(self.deadline).min(self.limit) - cursor.now) / period.max(QUICKEST_TRY)).ceil();
        let by_count = match retry.most_tries(cursor.outcome) {
            UNLIMITED => FOREVER,
            most => f64::from(most - TRIES_RUN),
        };
        let left = by_time.min(by_count).max(0.0);
        if by_time < by_count {
            self.load
                .doubt([Doubt::at(self.layer.span, "only time limits these tries, so the count is an upper bound")]);
        }
        self.count_in(load, if left.is_finite() { Count::new(left as u64) } else { Count::UNBOUNDED });
        cursor.now += left * if by_time <= by_count { period.max(QUICKEST_TRY) } else { period };
    }
}
