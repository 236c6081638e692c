//! Tests see the latest call's outcome. Where a block tests an answer only after further calls, as when it records an
//! attempt and then checks it, those calls are made to leave that outcome as it was.

use super::recovery::told_by;
use super::{Host, Machine, Value, tree};
use crate::code::ir::walk::Walk;
use crate::code::ir::{Expr, Kind, Stmt};
use crate::model::{Body, Outcomes};

/// The results of calls that the running block has put in variables, oldest first.
#[derive(Default)]
pub(super) struct Kept<'a>(Vec<KeptResult<'a>>);

struct KeptResult<'a> {
    assignment: &'a [Expr; 2],
    /// The flow's calls, steps and outcomes, as they were before any further call.
    sends: u32,
    steps: usize,
    live: Outcomes,
    /// No later statement can have kept how a further call ended.
    is_latest_kept: bool,
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn run_recalling(&mut self, statement: &'a Stmt, kept: &mut Kept<'a>) {
        if !kept.0.is_empty() {
            self.recall_for(statement, kept);
        }
        let sends = self.flow.sends;
        self.statement(statement);
        if self.flow.sends == sends {
            return;
        }
        let assignment = statement.assignment();
        let keeps_nothing = assignment.is_none() && matches!(statement, Stmt::Expr(_));
        kept.0.iter_mut().for_each(|earlier| earlier.is_latest_kept &= keeps_nothing);
        let (sends, steps, live) = (self.flow.sends, self.flow.steps.len(), self.flow.live);
        kept.0.extend(assignment.map(|assignment| KeptResult { assignment, sends, steps, live, is_latest_kept: true }));
    }

    fn recall_for(&mut self, statement: &'a Stmt, kept: &mut Kept<'a>) {
        if let Some(latest) = kept.0.last_mut().filter(|latest| latest.sends == self.flow.sends) {
            (latest.steps, latest.live) = (self.flow.steps.len(), self.flow.live);
        }
        kept.0.retain(|result| result.live.meets(Outcomes::OK) && result.live.meets(Outcomes::FAILURES));
        let Some(index) =
            kept.0.iter().position(|result| result.sends < self.flow.sends && self.tests(statement, result))
        else {
            return;
        };
        let KeptResult { steps, live, is_latest_kept, .. } = kept.0[index];
        if self.flow.steps.get(steps).is_some_and(starts_with_call) && self.flow.live.meets(Outcomes::OK) {
            let mut later = self.flow.steps.split_off(steps);
            later.extend(is_latest_kept.then_some(Body::Recover));
            self.emit(Body::WhileFailing(Box::new(tree::sequence(later))));
            self.flow.live = if is_latest_kept { live } else { live | self.flow.live };
        }
        kept.0.truncate(index + 1);
        kept.0[index] =
            KeptResult { sends: self.flow.sends, steps: self.flow.steps.len(), live: self.flow.live, ..kept.0[index] };
    }

    /// Whether the statement goes by how the result's call ended.
    fn tests(&mut self, statement: &Stmt, result: &KeptResult<'a>) -> bool {
        let ([target, call], scope) = (result.assignment, self.scope());
        let held = |expr: &Expr| {
            let Kind::Name(name) = expr.kind else { return None };
            let (value, _) = scope
                .entry(name)
                .filter(|(_, written)| written.contains(call.span) || target.span.contains(*written))?;
            Some(value).filter(|value| told_by(value, 0).meets(result.live - Outcomes::OK))
        };
        let conventions = &self.catalog.conventions;
        let is_status =
            |name: &str| conventions.tests.contains_key(name) || conventions.status.iter().any(|own| own == name);
        let is_tested = |part: &Expr| match &part.kind {
            Kind::Member(of, name) => is_status(name) && held(of).is_some(),
            _ => held(part).is_some_and(|value| !value.each_case().any(|(_, case)| matches!(case, Value::Answer(_)))),
        };
        match statement {
            Stmt::If(..) => conditions(statement).any(|condition| Walk::of_expr(condition).exprs().any(is_tested)),
            Stmt::Return(value) => held(value).is_some(),
            // As `answer.raise_for_status()` does.
            Stmt::Expr(Expr { kind: Kind::Call(call), .. }) if let Kind::Member(of, _) = &call.callee.kind => {
                call.arguments.is_empty() && held(of).is_some()
            }
            _ => false,
        }
    }
}

/// Those of an `if` and of each `else if` after it.
fn conditions(statement: &Stmt) -> impl Iterator<Item = &Expr> {
    let chain = std::iter::successors(Some(statement), |link| match link {
        Stmt::If(_, _, otherwise) if otherwise.len() == 1 => otherwise.first(),
        _ => None,
    });
    chain.filter_map(|link| if let Stmt::If(condition, ..) = link { Some(condition) } else { None })
}

/// Whether it makes a call before any test of an outcome.
fn starts_with_call(body: &Body) -> bool {
    match body {
        Body::Call(_) | Body::Spawn(_) => true,
        Body::Sequence(steps) => steps.first().is_some_and(starts_with_call),
        Body::Choice(ways) | Body::Parallel(ways) => ways.iter().all(|way| way.is_empty() || starts_with_call(way)),
        Body::Try(inner, _) | Body::Block(_, inner) | Body::Layer(_, inner) => starts_with_call(inner),
        _ => false,
    }
}
