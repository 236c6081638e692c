//! A function that retries by calling itself.

use super::counters::Position;
use super::repeat::{Bound, Repetition, Round};
use super::rounds::NextRound;
use super::{Arguments, Closure, Host, Machine, Mark, Value};
use crate::code::ir::walk::{Node, Walk};
use crate::code::ir::{Expr, Function, Kind, Operator, Stmt};
use crate::model::{Body, Cause, Outcomes, Span, Why};

/// A function, with its receiver, the place of its call and its statements.
type Running<'r, 'a> = (&'r Closure<'a>, (&'r Value<'a>, Span), &'a [Stmt]);

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// Runs a function. If a failure makes it call itself, that is a retry.
    pub(super) fn run_function(
        &mut self,
        closure: &Closure<'a>,
        this: (&Value<'a>, Span),
        statements: &'a [Stmt],
        arguments: Arguments<'a>,
    ) -> Value<'a> {
        let (running, since, sends) = ((closure, this, statements), (self.mark(), self.tick()), self.flow.sends);
        let for_a_guess = self.is_worth_a_guess(closure.function).then(|| arguments.clone());
        let (value, round, again) = self.pass(closure, this, statements, arguments);
        let guessed =
            for_a_guess.filter(|_| self.flow.sends == sends).and_then(|given| self.guess(running, since, given));
        let retried = guessed.or_else(|| self.as_retry(running, since, (&value, &round), again));
        let (value, body) = retried.unwrap_or((value, round.body));
        let body = self.hoist_deadlines(body, since.1);
        self.emit(body);
        self.as_declared(closure, value)
    }

    fn as_retry(
        &mut self,
        (closure, this, statements): Running<'_, 'a>,
        since: (Mark, u32),
        (first_value, first): (&Value<'a>, &Round),
        again: Arguments<'a>,
    ) -> Option<(Value<'a>, Body)> {
        if !Self::is_retry(first) || !self.waits_or_calls(first, since.0) {
            return None;
        }
        let live = self.flow.live;
        self.push_frame(closure.scope.clone(), closure.symbol.clone());
        self.frame().this = this.0.clone();
        let mut last_value = first_value.clone();
        let run = &mut |machine: &mut Self, alive, position: &mut Position<'a>| {
            machine.flow.live = alive | Outcomes::OK;
            let (value, round, next) = machine.pass(closure, this, statements, std::mem::take(&mut position.arguments));
            (last_value, position.arguments) = (value, next);
            round
        };
        let next = NextRound { position: Position { passes: 0, arguments: again }, run };
        let retry = self.retry_of(first, Repetition::Leaves, since, (closure.function.head, Bound::default()), next);
        self.flow.frames.pop();
        self.flow.live = live;
        Some((after_retries(closure.function, first_value, &last_value, first.again), retry?.body))
    }

    /// Runs it again, taking calls into unmodelled code as calls that can fail. Only a retry that waits is kept.
    fn guess(
        &mut self,
        running @ (closure, this, statements): Running<'_, 'a>,
        since @ (start, _): (Mark, u32),
        arguments: Arguments<'a>,
    ) -> Option<(Value<'a>, Body)> {
        let (thrown, sleeps) = (self.thrown_since(start), self.sleeps_since(start));
        let (live, sends, latest_call) = (self.flow.live, self.flow.sends, self.flow.latest_call.clone());
        let guessed = self.with_unknown_calls_failing(start, |machine| {
            let (value, round, again) = machine.pass(closure, this, statements, arguments);
            machine.as_retry(running, since, (&value, &round), again)
        });
        if guessed.is_none() {
            self.thrown_since(start);
            self.sleeps_since(start);
            self.flow.thrown.extend(thrown);
            self.flow.sleeps.extend(sleeps);
            (self.flow.live, self.flow.sends, self.flow.latest_call) = (live, sends, latest_call);
        }
        guessed
    }

    fn is_worth_a_guess(&mut self, function: &Function) -> bool {
        let (mode, errors_are_values) = (self.flow.mode, self.traits.errors_are_values);
        !(mode.replaying || mode.quiet)
            && function.names_called().contains(&function.name)
            && *self.may_retry.entry(function.span).or_insert_with(|| may_retry(function, errors_are_values))
            && !self.is_guessing()
    }
}

/// What a function's call of itself gives while the function still runs.
pub(super) fn result_of_next_round<'a>(function: &Function) -> Value<'a> {
    Value::Unknown(Some(Why { cause: Cause::Result, at: Some(function.head) }))
}

/// After a failure that takes it round, a function gives what its last round does.
fn after_retries<'a>(function: &Function, first: &Value<'a>, last: &Value<'a>, again: Outcomes) -> Value<'a> {
    let is_own = |(_, value): &(Outcomes, &Value)| value.why().is_none_or(|why| why.at != Some(function.head));
    let of_last = last.each_case().filter(is_own).map(|(on, value)| (on & again, value));
    let cases: Vec<_> =
        first.each_case().filter(is_own).chain(of_last).map(|(on, value)| (on, value.clone())).collect();
    let covered = cases.iter().fold(Outcomes::NONE, |all, (on, _)| all | *on);
    Value::cases(cases.into_iter().chain([(again - covered, Value::UNKNOWN)]))
}

/// Whether it calls itself from a handler of errors, or tests for an error and calls itself with a count moved by one.
fn may_retry(function: &Function, errors_are_values: bool) -> bool {
    let calls_itself =
        |mut inside: Walk| inside.any(|node| matches!(node, Node::Expr(expr) if calls(expr, &function.name)));
    let is_step = |expr: &Expr| matches!(&expr.kind, Kind::Binary(Operator::Add | Operator::Subtract, parts) if matches!(parts[1].kind, Kind::Number(1.0)));
    Walk::of_body(function).any(|node| match node {
        Node::Stmt(Stmt::Try(attempt)) => attempt.catches.iter().any(|catch| calls_itself(Walk::of_block(&catch.body))),
        Node::Expr(expr @ Expr { kind: Kind::Call(call), .. }) => {
            let mut given = call.arguments.iter().map(|given| &given.value);
            if calls(expr, "catch") {
                given.any(|handler| calls_itself(Walk::of_expr(handler)))
            } else {
                errors_are_values && calls(expr, &function.name) && given.any(is_step)
            }
        }
        _ => false,
    })
}

fn calls(expr: &Expr, name: &str) -> bool {
    matches!(&expr.kind, Kind::Call(call) if call.callee.last_name() == name)
}
