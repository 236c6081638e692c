//! Waits that no model explains, but that a name shows.

use super::{Host, Machine, Number, Sleep, Value};
use crate::code::ir::walk::Walk;
use crate::code::ir::{Call, Expr, Kind, Loop};
use crate::hints::HINTS;
use crate::model::{Cause, Outcomes, Span};

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// Runs a call that is a whole statement. If it is named for waiting and does nothing that is known, it sleeps.
    pub(super) fn run_call(&mut self, statement: &'a Expr, call: &'a Call) {
        let (sleeps, sends, live) = (self.flow.sleeps.len(), self.flow.sends, self.flow.live);
        let (Kind::Name(name) | Kind::Member(_, name) | Kind::Import(name)) = call.callee.kind else {
            return drop(self.eval(statement));
        };
        let suggested = self.suggested_by(name);
        let is_named_so = if live.meets(Outcomes::OK) { suggested.sleeps } else { suggested.may_sleep };
        if suggested.is_log_level && !is_named_so && self.is_hurried() {
            return self.run_log(statement, call);
        }
        self.eval(statement);
        if self.flow.sleeps.len() == sleeps && self.flow.sends == sends && is_named_so {
            let seconds = self.time_given_to(call);
            self.flow.sleeps.push(Sleep { is_guessed: true, ..Sleep::new(live, seconds, statement.span) });
        }
    }

    pub(super) fn guess_wait(&mut self, on: Outcomes, span: Span) {
        self.flow
            .sleeps
            .push(Sleep { is_guessed: true, ..Sleep::new(on, Number::unknown(Some(Cause::NoModel)), span) });
    }

    /// A bare number's unit isn't known, but whether it is random is.
    fn time_given_to(&mut self, call: &'a Call) -> Number {
        let (mark, given) = (self.mark(), self.arguments(&call.arguments));
        self.steps_since(mark);
        let time = given.values().find(|value| matches!(value.likeliest(), Value::Number(_))).map(Value::as_number);
        match time {
            Some(time) if time.timed => time,
            Some(time) if time.is_steady() => Number::unknown(Some(Cause::Field)),
            Some(time) => Number { random: time.random, ..Number::unknown(Some(Cause::NoModel)) },
            None => Number::unknown(Some(Cause::NoModel)),
        }
    }
}

impl Loop {
    /// Whether it leaves early, and its variable or what it runs over is named for attempts.
    pub(super) fn is_over_attempts(&self) -> bool {
        let Some([target, over]) = &self.each else { return false };
        let source = if let Kind::Call(call) = &over.kind { &call.callee } else { target };
        [target, source].iter().any(|named| HINTS.sleeping.attempts.has(named.written_name())) && self.has_way_out()
    }

    /// Whether what it runs over is a list of waits: it hands each item to a sleep.
    pub(super) fn sleeps_for_its_items(&self) -> bool {
        let Some([target, _]) = &self.each else { return false };
        let is_item = |given: &Expr| {
            given.name().is_some_and(|name| Walk::of_expr(target).exprs().any(|part| part.name() == Some(name)))
        };
        let sleeps = |call: &Call| {
            let name = call.callee.last_name();
            (HINTS.sleeping.is_name(name) || HINTS.sleeping.timers.has(name))
                && call.arguments.iter().any(|given| is_item(&given.value))
        };
        self.has_way_out()
            && Walk::of_block(&self.body).exprs().any(|expr| matches!(&expr.kind, Kind::Call(call) if sleeps(call)))
    }
}
