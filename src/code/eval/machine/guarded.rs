//! Runs statements under the handlers of a `try`.

use super::recall::Kept;
use super::{Host, Machine, Mark, Thrown, Value, tree};
use crate::code::ir::{Catch, Expr, Kind, Stmt, Try};
use crate::model::{Body, Filter, Outcomes};

/// Steps, and what they raise, that stand in a `try` but that its handlers never see.
pub(super) type Unguarded<'a> = (Vec<Body>, Vec<Thrown<'a>>);

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn run_try(&mut self, attempt: &'a Try) {
        let (mark, continued) = (self.mark(), self.continued());
        if attempt.catches.is_empty() {
            self.run(&attempt.body);
            self.run(&attempt.otherwise);
        } else {
            let (guarded, last) = attempt.body.split_at(attempt.body.len() - returning_a_call(&attempt.body));
            self.run_guarded(guarded, mark);
            let unguarded = self.run_return(last);
            self.run_catches(&attempt.catches, &attempt.otherwise, mark, unguarded);
        }
        if matches!(attempt.finally.last(), Some(Stmt::Return(_))) {
            self.catch_since(mark, None, Value::Missing, |_, _| Value::Missing);
        }
        // On the way round a loop, `finally` may be what counts the passes.
        let going_round = self.continued() - continued - self.flow.live;
        self.flow.live |= going_round;
        if !self.flow.live.is_empty() {
            let only_goes_round = self.flow.live == going_round;
            self.run(&attempt.finally);
            self.flow.live = if only_goes_round { Outcomes::NONE } else { self.flow.live - going_round };
        } else if !attempt.finally.is_empty() {
            self.run_on_way_out(&attempt.finally, mark);
        }
    }

    /// Where every way leaves, the calls of `finally` go before the others. Then they run once, whichever way is taken.
    fn run_on_way_out(&mut self, finally: &'a [Stmt], mark: Mark) {
        let (sleeps, returns, label) = (self.flow.sleeps.len(), self.frame().returns.len(), self.frame().label);
        let latest_call = self.flow.latest_call.clone();
        let cleanup = self.arm(Outcomes::OK, |this| {
            this.run(finally);
            Value::Missing
        });
        self.flow.sleeps.truncate(sleeps);
        self.frame().returns.truncate(returns);
        (self.flow.live, self.flow.latest_call) = (Outcomes::NONE, latest_call);
        if cleanup.body.has_calls() {
            let any_error = vec![(Filter::on(Outcomes::ALL), Body::EMPTY)];
            let cleanup = Body::Try(Box::new(tree::block(label, vec![cleanup.body])), any_error);
            self.flow.steps.insert(mark.steps, Body::WhileFailing(Box::new(cleanup)));
        }
    }

    /// Runs the statements that return a call. A promise, a task or a generator fails only after the `try` has ended.
    fn run_return(&mut self, statements: &'a [Stmt]) -> Unguarded<'a> {
        let mark = self.mark();
        if let [first, _] = statements
            && let Some([_, call]) = first.assignment()
        {
            self.leave_unawaited(call);
        }
        self.run(statements);
        match self.lateness_since(mark) {
            Some(_) => (self.steps_since(mark), self.thrown_since(mark)),
            None => Unguarded::default(),
        }
    }

    /// A flag, a count or an empty variable that is assigned after a call fails is still as it was where that is caught.
    fn run_guarded(&mut self, mut body: &'a [Stmt], mark: Mark) {
        let (scope, mut before, mut kept) = (self.scope(), Vec::new(), Kept::default());
        while !body.is_empty() && !self.flow.live.is_empty() && self.raised_since(mark).is_empty() {
            before = scope.read().fields.iter().filter_map(|(name, (value, _))| Some((*name, blank(value)?))).collect();
            self.run_on(&body[..1], &mut kept);
            body = &body[1..];
        }
        self.run_on(body, &mut kept);
        let failed = self.raised_since(mark).iter().fold(Outcomes::NONE, |all, thrown| all | thrown.on);
        let failed = failed - self.flow.live - Outcomes::OK;
        for (name, old) in before {
            let is_after_call = |new: &Value| !matches!(old, Value::Number(_)) || follows_an_answer(new, failed);
            if let Some((new, span)) = scope.entry(name).filter(|(new, _)| !new.same(&old) && is_after_call(new)) {
                self.store(&scope, name, Value::cases([(!failed, new), (failed, old)]), span);
            }
        }
    }

    pub(super) fn run_catches(
        &mut self,
        catches: &'a [Catch],
        otherwise: &'a [Stmt],
        mark: Mark,
        (steps, thrown): Unguarded<'a>,
    ) {
        let (body, mut escaping) = (self.steps_since(mark), self.thrown_since(mark));
        let (finished, late) = (self.flow.live, Vec::from_iter(escaping.extract_if(.., |thrown| thrown.is_late())));
        let mut handled = Vec::new();
        for catch in catches {
            self.flow.live = Outcomes::ALL;
            let types = catch.types.as_ref().map(|types| self.eval(types));
            let before = handled.len();
            handled.extend(self.handle(types.as_ref(), &mut escaping, |this, error| this.run_catch(catch, error)));
            if handled.len() == before {
                self.note_skipped(&catch.body);
            }
        }
        escaping.extend(late.into_iter().chain(thrown));
        let rest = self.arm(finished, |this| {
            this.flow.steps.extend(steps);
            this.run(otherwise);
            Value::Missing
        });
        self.finish_try(body, rest, handled, escaping);
    }

    fn run_catch(&mut self, catch: &'a Catch, error: Value<'a>) -> Value<'a> {
        if let Some(target) = &catch.target {
            self.bind(target, error.clone(), true, target.span);
        }
        let outer = std::mem::replace(&mut self.frame().handling, error);
        self.run(&catch.body);
        self.frame().handling = outer;
        Value::Missing
    }
}

/// How many of the last statements do nothing but return a call's value.
fn returning_a_call(statements: &[Stmt]) -> usize {
    match statements {
        [.., Stmt::Return(Expr { kind: Kind::Call(_), .. })] => 1,
        [.., before, Stmt::Return(value)]
            if let Some([target, call]) = before.assignment()
                && matches!(call.kind, Kind::Call(_))
                && value.name().is_some_and(|name| target.name() == Some(name)) =>
        {
            2
        }
        _ => 0,
    }
}

/// The flag, number or null that a variable is, or that an earlier failure left it.
fn blank<'a>(value: &Value<'a>) -> Option<Value<'a>> {
    let mut cases = value.each_case().filter(|(on, _)| *on == Outcomes::ALL || !on.meets(Outcomes::OK));
    cases
        .find(|(_, case)| matches!(case, Value::Bool(_) | Value::Number(_) | Value::Null))
        .map(|(_, case)| case.clone())
}

/// Whether the value depends on what the call answered, and so was assigned only where it hadn't `failed`.
fn follows_an_answer(value: &Value, failed: Outcomes) -> bool {
    value.each_case().all(|(on, _)| !on.meets(failed)) && value.each_case().any(|(on, _)| !on.meets(Outcomes::OK))
}
