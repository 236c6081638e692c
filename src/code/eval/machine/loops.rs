//! Runs loops. Most are pagination, polling or for-each, and their bodies count once.

use std::cell::Cell;

use super::branch::Parting;
use super::collections::settings_in;
use super::counters::Position;
use super::invoke::is_known_call;
use super::repeat::{Bound, Repeated, Round};
use super::repeated_calls::standing_for_more;
use super::rounds::NextRound;
use super::{Host, Machine, Number, Shape, Sleep, Truth, Value, tree};
use crate::code::ir::walk::Walk;
use crate::code::ir::{Expr, Kind, Loop, Stmt};
use crate::hints::HINTS;
use crate::model::{Body, Cause, Label, Outcomes, Span};

/// Once a loop over known items has taken this many steps and registered nothing, the rest are left out.
const STEPS_FOR_ITEMS: u64 = 4000;
const A_FALLBACK: &str = "each pass tries something else, so it is a fallback";

/// Where `break` and `continue` lead, and the outcomes under which they were reached.
pub(super) struct Exits<'a> {
    after: Label,
    /// `None` in a switch, which `continue` passes through.
    next: Option<Label>,
    broke: Outcomes,
    continued: Outcomes,
    breaks: u32,
    /// Its passes are for one thing, and not each for another item.
    repeats: bool,
    for_next_pass: Vec<(Outcomes, Parting<'a>)>,
    /// How often it has been left, or has gone on to another item.
    departures: u32,
    /// What branches assigned before they did so.
    for_afterwards: Vec<(Outcomes, Parting<'a>)>,
}

impl Exits<'_> {
    pub fn is_loop(&self) -> bool {
        self.next.is_some()
    }
}

/// What a loop's variable runs over.
enum Course<'a> {
    /// Nothing but its condition ends it.
    Open,
    /// From a number, in steps of another.
    Counting([f64; 2], Bound),
    Numbers(Vec<Value<'a>>),
    /// An unknown number of waits, each like this one.
    Waits(Value<'a>),
    /// An unknown number of attempts, which something hands out that may wait between them.
    Attempts,
    /// Unknown items that it doesn't use, and that may only count its attempts.
    Turns,
    /// Each pass is for another item, so it is never a retry.
    Items(Vec<Value<'a>>),
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn leave_loop(&mut self, breaks: bool) {
        let live = std::mem::take(&mut self.flow.live);
        self.frame().exits += 1;
        let Some(exits) = self.frame().loops.iter_mut().rfind(|exits| breaks || exits.next.is_some()) else { return };
        *(if breaks { &mut exits.broke } else { &mut exits.continued }) |= live;
        exits.breaks += u32::from(breaks);
        exits.departures += u32::from(breaks || !exits.repeats);
        let label = exits.next.filter(|_| !breaks).unwrap_or(exits.after);
        self.emit(Body::Leave(label));
    }

    /// The outcomes under which the running function has met a `continue` in this pass of its loop, or called itself.
    pub(super) fn continued(&mut self) -> Outcomes {
        let in_loop = self.innermost_loop().map_or(Outcomes::NONE, |exits| exits.continued);
        in_loop | self.frame().again.as_ref().map_or(Outcomes::NONE, |(on, _)| *on)
    }

    /// How many times a `break` has left the running switch, after which the code goes on.
    pub(super) fn breaks_from_switch(&mut self) -> u32 {
        self.frame().loops.last().filter(|exits| !exits.is_loop()).map_or(0, |exits| exits.breaks)
    }

    /// How often the running function has left an open loop or switch, or gone on to another item.
    pub(super) fn departures(&mut self) -> u32 {
        self.frame().loops.iter().map(|exits| exits.departures).sum()
    }

    pub(super) fn keep_for_afterwards(&mut self, on: Outcomes, assigned: Parting<'a>) {
        if let Some(exits) = self.frame().loops.last_mut() {
            exits.for_afterwards.push((on, assigned));
        }
    }

    fn innermost_loop(&mut self) -> Option<&mut Exits<'a>> {
        self.frame().loops.iter_mut().rfind(|exits| exits.is_loop())
    }

    pub(super) fn is_in_repeated_loop(&mut self) -> bool {
        self.innermost_loop().is_some_and(|exits| exits.repeats)
    }

    pub(super) fn keep_for_next_pass(&mut self, on: Outcomes, assigned: Parting<'a>) {
        if let Some(exits) = self.innermost_loop() {
            exits.for_next_pass.push((on, assigned));
        }
    }

    pub(super) fn run_breakable(&mut self, body: &'a [Stmt]) {
        self.breakable(false, |this| this.run(body));
    }

    fn breakable(&mut self, is_loop: bool, work: impl FnOnce(&mut Self)) {
        let (mark, after, next) = (self.mark(), Label(self.tick()), is_loop.then(|| Label(self.tick())));
        let (broke, continued, breaks, repeats, for_next_pass, departures, for_afterwards) = Default::default();
        let exits = Exits { after, next, broke, continued, breaks, repeats, for_next_pass, departures, for_afterwards };
        self.frame().loops.push(exits);
        work(self);
        if let Some(Exits { broke, for_afterwards, .. }) = self.frame().loops.pop() {
            self.flow.live |= broke;
            for_afterwards.into_iter().for_each(|(on, assigned)| self.join_afterwards(on, assigned));
        }
        let steps = self.steps_since(mark);
        self.emit(tree::block(after, steps));
    }

    pub(super) fn run_loop(&mut self, looping: &'a Loop) {
        let over = looping.each.as_ref().map(|[_, over]| self.eval(over));
        if over.as_ref().is_some_and(|over| H::run_under_policy(self, over, &looping.body)) {
            return;
        }
        self.sweep.loops_run.insert(looping.span);
        let course = over.map_or(Course::Open, |over| self.course(looping, &over));
        self.breakable(true, |this| match &course {
            Course::Items(items) => this.run_for_each(looping, items),
            _ => this.keeping_failure(|this| this.run_repeated(looping, &course)),
        });
    }

    fn course(&mut self, looping: &Loop, over: &Value<'a>) -> Course<'a> {
        let shape = over.object().map(|object| (object.read().shape.clone(), object));
        let is_number = |item: &Value| matches!(item, Value::Number(_) | Value::Null);
        let is_numbers = |item: &Value| item.flattened().iter().all(is_number);
        match (over, shape) {
            (_, None) if (over.is_opaque() || !self.traits.errors_are_values) && looping.sleeps_for_its_items() => {
                // A generator stands for what it yields.
                let is_set = over.each_case().all(|(_, wait)| wait.as_number().is_steady());
                Course::Waits(Value::unknown(if is_set { Cause::Field } else { Cause::Result }))
            }
            (_, None) if !self.traits.errors_are_values && looping.is_over_attempts() => Course::Attempts,
            (Value::Number(count), _) => Course::Counting(
                [0.0, 1.0],
                Bound { count: count.exact(), unknown: count.exact().is_none(), from: count.from, ..Bound::default() },
            ),
            (_, Some((Shape::Range { start, step, count, from }, _))) => {
                Course::Counting([start, step], Bound { count, unknown: count.is_none(), from, ..Bound::default() })
            }
            (_, Some((Shape::List(items), list)))
                if items.len() > 1
                    && (items.iter().all(is_number)
                        || items.iter().all(is_numbers) && looping.sleeps_for_its_items())
                    && !list.is_open() =>
            {
                Course::Numbers(items)
            }
            (_, Some((Shape::List(items), _))) if !items.is_empty() => Course::Items(items),
            _ if self.traits.errors_are_values
                && let Some(entries) = self.working_entries(over) =>
            {
                Course::Items(entries.into_iter().map(|(_, value)| value).collect())
            }
            (_, Some((Shape::Record, record))) if !self.traits.errors_are_values => {
                let keys: Vec<_> = settings_in(record).into_iter().map(|(key, _)| key).collect();
                let others = (keys.len() < record.size().max(1)).then_some(Value::UNKNOWN);
                Course::Items(keys.into_iter().chain(others).collect())
            }
            _ if looping.ignores_its_items() => Course::Turns,
            _ => Course::Items(vec![Value::Unknown(over.why())]),
        }
    }

    fn run_for_each(&mut self, looping: &'a Loop, items: &[Value<'a>]) {
        // Functions in a list, such as options or checks, are there to be run.
        let are_functions = items.iter().all(|item| self.is_callable(item));
        let entered = if are_functions { Outcomes::NONE } else { self.flow.live };
        let mut falls_back = are_functions && items.len() > 1;
        self.for_each_item(items, looping.span, |this, item| {
            let round = this.round(looping, item.clone(), false, false);
            falls_back |= Self::is_retry(&round);
            // Of other items there may be none at all, and no later item is taken to fail unless this one did.
            this.flow.live = round.again | entered;
            this.emit(if matches!(item, Value::Unknown(_)) { round.standing_for_all() } else { round.body });
        });
        if falls_back && looping.has_way_out() {
            self.note_other_loop(looping.span, Bound::default(), A_FALLBACK);
        }
        self.run(&looping.otherwise);
    }

    pub(in crate::code::eval) fn for_each_item(
        &mut self,
        items: &[Value<'a>],
        span: Span,
        mut work: impl FnMut(&mut Self, &Value<'a>),
    ) {
        let (effects, sends, spent, mut has_run_unknown) = (self.flow.effects, self.flow.sends, self.spent, false);
        for (index, item) in items.iter().enumerate() {
            let registers = self.flow.mode.starting && self.flow.effects > effects;
            // Each function in a list, such as an option or a check, does something of its own.
            if self.spent - spent > STEPS_FOR_ITEMS && !registers && !self.is_callable(item) {
                // Where each pass is quick, the loop may be looking for an item, and any of the rest may be it.
                if index > 4 {
                    work(self, &Value::unknown(Cause::Limit));
                }
                if self.flow.sends > sends {
                    self.report_limit(span, STEPS_FOR_ITEMS, "steps for the items of one loop");
                }
                return;
            }
            // A list that code has built holds one unknown item for each place that adds to it.
            if matches!(item, Value::Unknown(_)) && std::mem::replace(&mut has_run_unknown, true) {
                continue;
            }
            work(self, item);
        }
    }

    fn run_repeated(&mut self, looping: &'a Loop, course: &Course<'a>) {
        self.innermost_loop().into_iter().for_each(|exits| exits.repeats = true);
        let (start, entered, doubtful) = (self.mark(), self.tick(), std::mem::take(&mut self.flow.doubtful));
        let first_test = self.first_test(looping);
        let tests_within = first_test.is_none();
        if !looping.tests_last && first_test.is_some_and(|truth| !truth.yes.meets(start.live)) {
            self.flow.doubtful = doubtful;
            return self.note_skipped(&looping.body);
        }
        let bound = match course {
            Course::Counting(_, bound) => *bound,
            Course::Waits(_) | Course::Attempts | Course::Turns => Bound { unknown: true, ..Bound::default() },
            Course::Numbers(items) => Bound { count: Some(items.len() as f64), ..Bound::default() },
            _ => Bound {
                unknown: self.is_counted_by_library(looping),
                from: looping.condition.as_ref().filter(|_| looping.tests_last).map(|test| test.span),
                ..Bound::default()
            },
        };
        let is_surely_entered = !looping.tests_last && first_test.is_some_and(|truth| !truth.no.meets(start.live));
        let mut ended = Outcomes::NONE;
        let (mut from_success, undecided) = (Vec::new(), Cell::new(Outcomes::NONE));
        let mut pass = |this: &mut Self, passes: u32| {
            // A later pass follows a failure, so it doesn't see what only a success left behind.
            let left_behind = std::mem::take(&mut from_success);
            if passes > 0 {
                this.undo_all(left_behind);
            }
            let item = match course {
                Course::Counting([first, step], _) => Value::number(first + step * f64::from(passes)),
                Course::Numbers(items) => items.get(passes as usize).cloned().unwrap_or_default(),
                Course::Waits(wait) => wait.clone(),
                _ => Value::UNKNOWN,
            };
            this.flow.live = this.flow.live - this.first_way_out(looping);
            let is_last = bound.count.is_some_and(|count| f64::from(passes + 1) >= count);
            let (mut round, writes) = this.noting_successes(|this| this.round(looping, item, is_last, tests_within));
            if !round.again.meets(Outcomes::OK) {
                from_success = writes;
            }
            if matches!(course, Course::Attempts) || (matches!(course, Course::Turns) && Self::is_retry(&round)) {
                this.guess_wait(round.again - Outcomes::OK, looping.span);
            }
            let stops_at_once = this.first_way_out(looping);
            ended |= round.again & stops_at_once;
            round.again = round.again - stops_at_once;
            let truth = if tests_within { Truth::of(Some(true)) } else { this.condition(looping) };
            undecided.set(truth.yes & truth.no);
            // The pass itself has made the test unsure, as by setting a flag under an unknown condition.
            if passes == 0 && is_surely_entered {
                this.flow.doubtful |= (undecided.get() & round.again) - Outcomes::OK;
            }
            // A condition that can't be worked out ends the loop some time, but says nothing about this failure.
            ended |= round.again
                & if round.last || bound.count.is_some() || bound.unknown { Outcomes::ALL } else { truth.no };
            round.last |= !round.again.is_empty() && !truth.yes.meets(round.again);
            round.again = if round.last { round.again } else { round.again & truth.yes };
            round
        };
        let (sends, skips) = (self.flow.sends, self.frame().skips);
        let plain = self.on_trial(|this| {
            let (first, mode) = (pass(this, 0), this.flow.mode);
            let has_shown_all = this.frame().skips == skips && first.again.meets(Outcomes::OK);
            let is_enough = this.flow.sends != sends
                || mode.replaying
                || !this.may_sleep(looping, start, has_shown_all)
                || this.is_guessing();
            is_enough.then_some(first)
        });
        let slept_blindly = plain.is_none();
        let first = plain.unwrap_or_else(|| self.with_unknown_calls_failing(start, |this| pass(this, 0)));
        let is_sure = !self.flow.mode.guessing_calls || self.waits_or_calls(&first, start);
        let (sleeps, again) = (self.flow.sleeps.len() > start.sleeps, first.again);
        let made_calls = first.body.has_calls();

        let mut retry = None;
        let falls_back = !sleeps && Self::is_retry(&first) && looping.goes_through_items();
        if is_sure
            && (Self::is_retry(&first) || !matches!(course, Course::Turns))
            && !falls_back
            && let Some(kind) = self.repetition(&first, looping, start)
        {
            self.flow.mode.guessing_calls |= slept_blindly;
            let run = &mut |this: &mut Self, alive, position: &mut Position<'a>| {
                position.passes += 1;
                this.flow.live = alive | Outcomes::OK;
                pass(this, position.passes)
            };
            let next = NextRound { position: Position::default(), run };
            let known = &self.catalog.conventions;
            let is_status = |name: &str| known.tests.contains_key(name) || known.status.iter().any(|own| own == name);
            let tests_unknown_result = (again - undecided.get()).is_empty() && !undecided.get().meets(Outcomes::OK);
            let bound = Bound { only_probes: looping.only_tests_status(is_status), tests_unknown_result, ..bound };
            retry = self.retry_of(&first, kind, (start, entered), (looping.span, bound), next);
            self.flow.mode.guessing_calls &= !slept_blindly;
        }
        let body = match retry {
            // With no wait and no known call, nothing says that the loop is about another service.
            Some(Repeated { waits: false, .. }) if slept_blindly => Body::EMPTY,
            Some(retry) => retry.body,
            None => {
                let slice = self.flow.sleeps.get(start.sleeps).copied();
                self.flow.sleeps.truncate(start.sleeps);
                // A loop that only sleeps is one long wait to the code around it.
                if let Some(slice) = slice.filter(|_| slept_blindly || !made_calls) {
                    self.flow.sleeps.push(Sleep { on: start.live, seconds: Number::UNKNOWN, ..slice });
                }
                ended |= again | start.live;
                if falls_back {
                    self.note_other_loop(looping.span, Bound::default(), A_FALLBACK);
                } else if looping.may_end_early() && (sleeps || looping.tries_again(made_calls)) {
                    let reason = match (made_calls && !slept_blindly, again.meets(Outcomes::FAILURES)) {
                        (true, true) => "a success goes round too, so it is taken for a poll",
                        (true, false) => "what takes it round is not the failure of a call",
                        (false, _) => "it repeats only local work, or work that isn't known to fail",
                    };
                    self.note_other_loop(looping.span, bound, reason);
                }
                // What takes it round may be the failure of a task, which it learns of in a way that isn't followed.
                let may_restart = looping.is_counted()
                    && looping.has_way_out()
                    && first.body.any(&|step| matches!(step, Body::Spawn(_)));
                match (slept_blindly, may_restart) {
                    (true, _) => Body::EMPTY,
                    (_, true) => standing_for_more(first.body, |_| true),
                    _ => first.standing_for_all(),
                }
            }
        };
        if slept_blindly && body.is_empty() {
            self.flow.sends = sends;
        }
        self.emit(body);
        (self.flow.live, self.flow.doubtful) = (ended, doubtful);
        self.run(&looping.otherwise);
    }

    /// Runs `work` again from `start`, taking calls into unmodelled code as calls that can fail.
    pub(in crate::code::eval) fn with_unknown_calls_failing<T>(
        &mut self,
        start: super::Mark,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.steps_since(start);
        self.thrown_since(start);
        self.flow.sleeps.truncate(start.sleeps);
        (self.flow.live, self.flow.mode.guessing_calls) = (start.live, true);
        let result = work(self);
        self.flow.mode.guessing_calls = false;
        result
    }

    /// Whether the loop slept, or has a way of handling errors that didn't run and may.
    fn may_sleep(&self, looping: &Loop, start: super::Mark, has_shown_all: bool) -> bool {
        self.flow.sleeps.len() > start.sleeps
            || looping.catches_errors()
            || (self.traits.errors_are_values && !has_shown_all && looping.has_tests())
    }

    /// Whether the loop asks an object with no model, which is named for retrying, whether to go on.
    fn is_counted_by_library(&mut self, looping: &'a Loop) -> bool {
        let Some(Expr { kind: Kind::Call(call), .. }) = &looping.condition else { return false };
        let Kind::Member(asked, _) = &call.callee.kind else { return false };
        asked.name().is_some() && matches!(self.eval(asked), Value::Made(kind) if HINTS.options.bears_on_calls(&kind))
    }

    /// What the condition says before the first pass. `None` if it makes a call, which is then a part of each pass.
    fn first_test(&mut self, looping: &'a Loop) -> Option<Truth> {
        let Some(condition) =
            looping.condition.as_ref().filter(|test| !looping.tests_last || Walk::of_expr(test).has_call())
        else {
            return Some(Truth::of(Some(true)));
        };
        let (mark, sends, mut calls) = (self.mark(), self.flow.sends, false);
        let truth = self.on_trial(|this| {
            let truth = this.tested(condition);
            calls = this.steps_since(mark).iter().any(|step| step.any(&is_known_call));
            (!calls && !looping.tests_last).then_some(truth)
        });
        self.thrown_since(mark);
        self.flow.live = mark.live;
        if truth.is_none() {
            self.flow.sends = sends;
            self.flow.sleeps.truncate(mark.sleeps);
        }
        (!calls).then_some(truth.unwrap_or(Truth::UNKNOWN))
    }

    fn leave_unless(&mut self, condition: Option<&'a Expr>) {
        if let Some(condition) = condition.filter(|_| !self.flow.live.is_empty()) {
            let leave = |this: &mut Self| {
                this.leave_loop(true);
                Value::Missing
            };
            let truth = self.tested(condition);
            self.branch(truth, |_| Value::Missing, leave);
        }
    }

    /// The loop's condition now, without the calls that it makes.
    fn condition(&mut self, looping: &'a Loop) -> Truth {
        looping.condition.as_ref().map_or(Truth::of(Some(true)), |condition| self.tested_aside(condition))
    }

    /// The outcomes under which the next pass would break before it does anything, as after a first try outside the loop.
    fn first_way_out(&mut self, looping: &'a Loop) -> Outcomes {
        let Some(Stmt::If(test, then, _)) = looping.body.first() else { return Outcomes::NONE };
        if !matches!(then[..], [Stmt::Break]) || self.flow.live.is_empty() {
            return Outcomes::NONE;
        }
        let mut truth = Truth::UNKNOWN;
        self.on_trial(|this| {
            truth = this.tested_aside(test);
            None::<()>
        });
        let stays_for_failures = (truth.no & self.flow.live).meets(Outcomes::FAILURES);
        if stays_for_failures { (truth.yes - truth.no) & Outcomes::OK } else { Outcomes::NONE }
    }

    fn tested_aside(&mut self, condition: &'a Expr) -> Truth {
        let mark = self.mark();
        let truth = self.tested(condition);
        self.steps_since(mark);
        self.thrown_since(mark);
        self.flow.live = mark.live;
        truth
    }

    fn round(&mut self, looping: &'a Loop, item: Value<'a>, last: bool, tests_within: bool) -> Round {
        let (mark, condition) = (self.mark(), looping.condition.as_ref().filter(|_| tests_within));
        self.leave_unless(condition.filter(|_| !looping.tests_last));
        if let Some([target, _]) = &looping.each {
            self.bind(target, item, true, looping.span);
        }
        self.run(&looping.body);
        let exits = self.frame().loops.last_mut().map(|exits| (exits.next, std::mem::take(&mut exits.continued)));
        let (label, continued) = exits.unwrap_or_default();
        self.flow.live |= continued;
        let assigned = self.innermost_loop().map(|exits| std::mem::take(&mut exits.for_next_pass));
        assigned.into_iter().flatten().rev().for_each(|(on, assigned)| self.join_going_round(on, assigned));
        self.run(&looping.step);
        let body = tree::block(label.unwrap_or(Label(0)), self.steps_since(mark));
        self.emit(body);
        self.leave_unless(condition.filter(|_| looping.tests_last));
        let body = tree::sequence(self.steps_since(mark));
        Round { body, again: self.flow.live, last }
    }
}
