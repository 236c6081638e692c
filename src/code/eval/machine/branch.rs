//! Runs both sides of a condition, and joins what they did.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Given, Handle, Host, Machine, Shape, Thrown, Truth, Value, tree};
use crate::code::ir::Name;
use crate::model::{Body, Outcomes, Span};

/// An assignment, with what the field held before.
#[derive(Clone)]
pub(super) struct Write<'a> {
    object: Handle<'a>,
    key: Name,
    before: Option<(Value<'a>, Span)>,
    /// How many calls the flow had made, if it is reached only where the latest succeeded. Else 0.
    after_successes: u32,
}

/// What one side of a branch did. Its assignments have been taken back.
pub(in crate::code::eval) struct Arm<'a> {
    pub entered: Outcomes,
    pub live: Outcomes,
    pub value: Value<'a>,
    pub body: Body,
    thrown: Vec<Thrown<'a>>,
    calls: bool,
    /// The failures under which it goes on to its loop's next pass, or calls its function again.
    continues: Outcomes,
    /// It ends its function, and no other way leads out of it.
    only_returns: bool,
    /// It leaves its loop or switch, or goes on to another item.
    departs: bool,
    /// Which of the flow's sleeps are its own.
    sleeps: Range<usize>,
    /// By the object's moment of birth and the field, latest first.
    writes: IndexMap<(u32, Name), (Handle<'a>, Value<'a>, Span), FxBuildHasher>,
}

/// What a branch assigned before it returned, went round or broke. Only the code that it goes to sees that.
pub(super) struct Parting<'a> {
    object: Handle<'a>,
    key: Name,
    meanwhile: Value<'a>,
    value: Value<'a>,
    span: Span,
}

impl Write<'_> {
    pub fn left_a_number(&self) -> bool {
        self.object.get(self.key).is_some_and(|value| !value.as_number().high.is_nan())
    }
}

impl Arm<'_> {
    /// It only leaves. Under a condition that can't be worked out, it is taken not to run.
    fn is_guard(&self) -> bool {
        self.live.is_empty() && !self.calls
    }
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// Assigns a field so that an enclosing branch can take it back.
    pub fn store(&mut self, object: &Handle<'a>, key: Name, value: Value<'a>, span: Span) {
        let before = self.write_field(object, key, (value, span));
        self.journal(object, key, before);
    }

    /// Takes a field away. After a branch that does so it is there again, as it is on the other way.
    pub(super) fn unset(&mut self, object: &Handle<'a>, key: Name) {
        let before = object.restore(key, None);
        self.note_write(object, key, &before);
        self.journal(object, key, before);
    }

    fn journal(&mut self, object: &Handle<'a>, key: Name, before: Option<Given<'a>>) {
        // What was made inside the branch is not seen by the other side.
        if object.born() <= self.flow.branched_at {
            let after_successes = if self.flow.live == Outcomes::OK { self.flow.sends } else { 0 };
            self.flow.journal.push(Write { object: object.clone(), key, before, after_successes });
        }
    }

    /// Runs `work`, and takes back its assignments if it gives `None`, so that it can be run again from the same state.
    pub(in crate::code::eval) fn on_trial<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let first = self.flow.journal.len();
        let (result, writes) = self.journalled(work);
        if result.is_none() {
            self.flow.journal.truncate(first);
            self.undo_all(writes);
        }
        result
    }

    /// Runs `work`, and gives the fields that it assigned only after a call of its own had succeeded.
    pub(super) fn noting_successes<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<Write<'a>>) {
        let sends = self.flow.sends;
        let (result, mut writes) = self.journalled(work);
        writes.retain(|write| write.after_successes > sends && !write.object.is_local());
        (result, writes)
    }

    pub(super) fn undo_all(&mut self, writes: Vec<Write<'a>>) {
        writes.into_iter().rev().for_each(|Write { object, key, before, .. }| drop(self.undo(&object, key, before)));
    }

    /// Runs `work`, and gives its assignments to what was there before it.
    pub(super) fn journalled<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<Write<'a>>) {
        let (first, outer) = (self.flow.journal.len(), std::mem::replace(&mut self.flow.branched_at, self.moment));
        let result = work(self);
        self.flow.branched_at = outer;
        let writes = self.flow.journal.split_off(first);
        self.flow.journal.extend(writes.iter().filter(|write| write.object.born() <= outer).cloned());
        (result, writes)
    }

    /// Returns what the field held.
    fn undo(&mut self, object: &Handle<'a>, key: Name, before: Option<Given<'a>>) -> Option<Given<'a>> {
        self.shared_writes += u32::from(self.is_shared(object) && !object.is_local());
        object.restore(key, before)
    }

    pub fn branch(
        &mut self,
        truth: Truth,
        then: impl FnOnce(&mut Self) -> Value<'a>,
        otherwise: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        let live = self.flow.live;
        let (yes, no) = (truth.yes & live, truth.no & live);
        match (yes.is_empty(), no.is_empty()) {
            (true, true) => return Value::UNKNOWN,
            (false, true) => return then(self),
            (true, false) => return otherwise(self),
            (false, false) => {}
        }
        let (mut first, mut second) = (self.arm(yes, then), self.arm(no, otherwise));
        let unsure = yes & no;
        let (a, b) =
            (std::mem::replace(&mut first.body, Body::EMPTY), std::mem::replace(&mut second.body, Body::EMPTY));
        let step = match (first.is_guard(), second.is_guard()) {
            _ if unsure.is_empty() => tree::when(yes, live, a, b),
            _ if self.flow.mode.sure_calls_only => self.leave_unsure(&first, &second),
            // A way round for a failure is a retry, and one whose condition is unknown is taken.
            (true, _) if first.continues.meets(unsure) => {
                self.flow.doubtful |= unsure - Outcomes::OK;
                tree::when((yes - no) | first.continues, live, a, b)
            }
            (false, true) if second.continues.meets(unsure) => {
                self.flow.doubtful |= unsure - Outcomes::OK;
                tree::when(yes - second.continues, live, a, b)
            }
            (true, false) => self.pass_guard(&mut first, unsure, tree::when(yes - no, live, a, b)),
            (false, true) => self.pass_guard(&mut second, unsure, tree::when(yes, live, a, b)),
            (true, true) => {
                self.flow.doubtful |= unsure - Outcomes::OK;
                tree::when(yes - no, live, a, b)
            }
            (false, false) => {
                tree::choice(vec![tree::when(yes, live, a, Body::EMPTY), tree::when(no, live, b, Body::EMPTY)])
            }
        };
        self.emit(step);
        self.join(&mut [first, second])
    }

    fn pass_guard(&mut self, guard: &mut Arm<'a>, unsure: Outcomes, step: Body) -> Body {
        self.flow.doubtful |= unsure - Outcomes::OK;
        // Rejected input is no failure of a call, and must not look like one to a retry above.
        guard.thrown.iter_mut().for_each(|thrown| thrown.on = thrown.on - Outcomes::OK);
        step
    }

    fn leave_unsure(&mut self, first: &Arm<'a>, second: &Arm<'a>) -> Body {
        if first.live.is_empty() || second.live.is_empty() {
            self.flow.fuel = 0;
        }
        Body::EMPTY
    }

    /// Runs one side under `entered`.
    pub(in crate::code::eval) fn arm(
        &mut self,
        entered: Outcomes,
        work: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> Arm<'a> {
        let (mark, journal, sends) = (self.mark(), self.flow.journal.len(), self.flow.sends);
        let (continued, returns, breaks) = (self.continued(), self.frame().returns.len(), self.breaks_from_switch());
        let (exits, departures) = (self.frame().exits, self.departures());
        self.flow.live = entered;
        self.flow.open_branches += 1;
        let outer = std::mem::replace(&mut self.flow.branched_at, self.moment);
        let value = work(self);
        self.flow.open_branches -= 1;
        self.flow.branched_at = outer;
        let mut writes = IndexMap::default();
        for Write { object, key, before, .. } in self.flow.journal.split_off(journal).into_iter().rev() {
            if let Some((value, span)) = self.undo(&object, key, before) {
                writes.entry((object.born(), key)).or_insert((object, value, span));
            }
        }
        let (body, thrown) = (tree::sequence(self.steps_since(mark)), self.thrown_since(mark));
        let continues = self.continued() - continued - Outcomes::OK;
        let sleeps = mark.sleeps..self.flow.sleeps.len();
        if !sleeps.is_empty() && self.flow.live.is_empty() && thrown.is_empty() && self.breaks_from_switch() == breaks {
            self.flow.sleeps[sleeps.end - 1].leaves_after = sleeps.len();
        }
        let gives_up = self.flow.live.is_empty() && thrown.is_empty() && self.frame().returns.len() > returns;
        if gives_up && self.frame().exits == exits && continues.is_empty() && self.is_in_repeated_loop() {
            self.flow.sleeps.iter_mut().skip(sleeps.start).for_each(|sleep| sleep.on = Outcomes::NONE);
        }
        let (live, calls, frame) = (self.flow.live, self.flow.sends > sends, self.frame());
        let has_other_way = !live.is_empty() || !thrown.is_empty() || !continues.is_empty() || !frame.loops.is_empty();
        let only_returns = frame.function.is_some() && frame.returns.len() > returns && !has_other_way;
        let departs = live.is_empty() && self.departures() > departures;
        Arm { continues, only_returns, departs, sleeps, entered, live, value, body, thrown, calls, writes }
    }

    /// Goes on after the arms, where each field has the value of whichever arm was taken.
    pub(super) fn join(&mut self, arms: &mut [Arm<'a>]) -> Value<'a> {
        let going_on = arms.iter().fold(Outcomes::NONE, |live, arm| live | arm.live);
        // An arm that made a call has a new latest outcome, so its values hold under the outcomes that it ends with.
        let holds = |arm: &Arm| if arm.calls && !arm.live.is_empty() { arm.live | arm.entered } else { arm.entered };
        let all_writes =
            arms.iter().enumerate().flat_map(|(index, arm)| arm.writes.iter().rev().map(move |write| (index, write)));
        let mut departed = Vec::new();
        for (index, (place @ (_, key), (object, _, span))) in all_writes {
            if arms[..index].iter().any(|earlier| earlier.writes.contains_key(place)) {
                continue;
            }
            let is_variable = matches!(object.read().shape, Shape::Scope { .. });
            let before = object.get(key).or((!is_variable && object.is_collection()).then_some(Value::Missing));
            // A counter that a failure raises on its way round is what the next pass sees.
            let counts = |arm: &&Arm<'a>| is_variable && arm.live.is_empty() && arm.writes.contains_key(place);
            let going_round = arms.iter().filter(counts).fold(Outcomes::NONE, |all, arm| all | arm.continues);
            let value_after =
                |arm: &Arm<'a>| arm.writes.get(place).map(|(_, value, _)| value.clone()).or(before.clone());
            // Where the same failure may also go on, the rest of this pass doesn't see that yet.
            let later = if self.is_in_repeated_loop() { going_round & going_on } else { Outcomes::NONE };
            let cases = arms.iter().filter_map(|arm| {
                let value = value_after(arm)?;
                let on = if arm.live.is_empty() && is_variable { holds(arm) - going_on } else { holds(arm) };
                Some((if counts(&arm) { on | (arm.continues - later) } else { on - (going_round - later) }, value))
            });
            let value = Value::cases(cases);
            if !later.is_empty() {
                let next = arms.iter().filter(counts).filter_map(|arm| Some((arm.continues, value_after(arm)?)));
                let (object, meanwhile) = (object.clone(), value.clone());
                self.keep_for_next_pass(
                    later,
                    Parting { object, key: *key, meanwhile, value: Value::cases(next), span: *span },
                );
            }
            for arm in arms.iter().filter(|arm| arm.departs && is_variable && !self.flow.mode.replaying) {
                if let Some((_, left, _)) = arm.writes.get(place).filter(|_| arm.entered.meets(going_on)) {
                    let (object, meanwhile) = (object.clone(), value.clone());
                    let assigned = Parting { object, key: *key, meanwhile, value: left.clone(), span: *span };
                    departed.push((arm.entered & going_on, assigned));
                }
            }
            let has_returned = |arm: &Arm<'a>| arm.only_returns && arm.writes.contains_key(place);
            let staying =
                || arms.iter().filter(|arm| !arm.only_returns).filter_map(|arm| Some((holds(arm), value_after(arm)?)));
            if !is_variable && !going_on.is_empty() && arms.iter().any(has_returned) && staying().next().is_some() {
                let meanwhile = Value::cases(staying());
                self.store(object, *key, meanwhile.clone(), object.entry(*key).map_or(*span, |(_, span)| span));
                self.frame().parting.push(Parting { object: object.clone(), key: *key, meanwhile, value, span: *span });
            } else {
                self.store(object, *key, value, *span);
            }
        }
        departed.into_iter().for_each(|(on, assigned)| self.keep_for_afterwards(on, assigned));
        self.flow.live = going_on;
        super::slept::keep_one_way(&mut self.flow.sleeps, arms.iter().map(|arm| arm.sleeps.clone()));
        self.flow
            .thrown
            .extend(arms.iter().flat_map(|arm| &arm.thrown).filter(|thrown| !thrown.on.is_empty()).cloned());
        Value::cases(arms.iter_mut().map(|arm| (arm.live, std::mem::take(&mut arm.value))))
    }

    /// Gives the caller what the function's early returns left behind, in the fields that it didn't assign again.
    pub(super) fn join_parting(&mut self, mut parting: Vec<Parting<'a>>) {
        let may_still_be = |now: &Value<'a>, earlier: &Value<'a>| {
            now.each_case().any(|(_, case)| earlier.each_case().any(|(_, other)| case.same(other)))
        };
        parting.retain(|left| left.object.get(left.key).is_some_and(|now| may_still_be(&now, &left.meanwhile)));
        for Parting { object, key, meanwhile, value, span } in parting {
            let other_return = object.get(key).filter(|now| !now.same(&meanwhile));
            self.store(&object, key, other_return.into_iter().fold(value, Value::either), span);
        }
    }

    /// Gives a loop's next pass what a branch assigned on its way round, unless the rest of this pass assigned it too.
    pub(super) fn join_going_round(
        &mut self,
        on: Outcomes,
        Parting { object, key, meanwhile, value, span }: Parting<'a>,
    ) {
        let Some(now) = object.get(key) else { return };
        let is_as_it_was = |case: &Value<'a>| meanwhile.each_case().any(|(when, old)| when.meets(on) && old.same(case));
        let assigned = now.each_case().filter(|(_, case)| !is_as_it_was(case));
        let left = assigned.fold(on, |left, (when, _)| left - when);
        if !left.is_empty() {
            self.store(&object, key, Value::cases([(!left, now), (left, value)]), span);
        }
    }

    /// Gives the code after a loop or a switch what a branch assigned on its way out, as a search does with its find.
    pub(super) fn join_afterwards(&mut self, on: Outcomes, Parting { object, key, value, span, .. }: Parting<'a>) {
        let now = object.get(key).map(|now| (Outcomes::ALL, now));
        self.store(&object, key, Value::cases(now.into_iter().chain([(on, value)])), span);
    }

    /// Runs each of several things that a value may be, as alternatives.
    pub(super) fn alternatives(
        &mut self,
        cases: &Value<'a>,
        mut work: impl FnMut(&mut Self, &Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let live = self.flow.live;
        let known = |value: &Value| !value.is_nothing() && !matches!(value, Value::Unknown(_) | Value::Made(_));
        let usable: Vec<_> = cases.each_case().filter(|(on, value)| on.meets(live) && known(value)).collect();
        if usable.len() <= 1 {
            let opaque = cases.each_case().map(|(_, case)| case).filter(|case| case.is_opaque());
            let opaque = opaque.min_by_key(|case| matches!(case, Value::Unknown(_)));
            let result = work(self, usable.first().map(|(_, value)| *value).or(opaque).unwrap_or(&Value::UNKNOWN));
            // What holds for the known text, or for an empty fallback, need not hold for the unknown value beside it.
            let is_blank = || result.truth().yes.is_empty();
            return match usable.first().zip(opaque) {
                Some(((_, Value::Text(_)), _)) if matches!(result, Value::Bool(_)) => Value::UNKNOWN,
                Some(((_, Value::Text(_)), opaque)) => result.either(Value::Unknown(opaque.why())),
                Some(((_, Value::Object(known)), opaque)) if known.is_empty_collection() && is_blank() => {
                    result.either(Value::Unknown(opaque.why()))
                }
                _ => result,
            };
        }
        let mut arms: Vec<Arm> =
            usable.iter().map(|(on, value)| self.arm(*on & live, |this| work(this, value))).collect();
        let bodies = arms
            .iter_mut()
            .map(|arm| tree::when(arm.entered, live, std::mem::replace(&mut arm.body, Body::EMPTY), Body::EMPTY));
        let step = tree::choice(bodies.collect());
        self.emit(step);
        let covered = arms.iter().fold(Outcomes::NONE, |covered, arm| covered | arm.entered);
        let value = self.join(&mut arms);
        self.flow.live |= live - covered;
        value
    }

    /// Runs `work`, which starts with a call. If a failure is being handled, its success doesn't clear that failure.
    pub(in crate::code::eval) fn keeping_failure<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.mark();
        if mark.live.meets(Outcomes::OK) || mark.live.is_empty() {
            return work(self);
        }
        self.flow.live = Outcomes::OK;
        let returns = self.frame().returns.len();
        let result = work(self);
        let still_failing = |on: &mut Outcomes| {
            if on.meets(Outcomes::OK) {
                *on = (*on - Outcomes::OK) | mark.live;
            }
        };
        self.frame().returns.iter_mut().skip(returns).for_each(|(on, _)| still_failing(on));
        self.flow.sleeps.iter_mut().skip(mark.sleeps).for_each(|sleep| still_failing(&mut sleep.on));
        let body = tree::sequence(self.steps_since(mark));
        self.emit(if body.has_calls() { Body::WhileFailing(Box::new(body)) } else { body });
        self.flow.live = if self.flow.live.is_empty() { Outcomes::NONE } else { mark.live };
        result
    }
}
