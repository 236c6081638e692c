//! Work that is started as a task, but whose function waits for its result, is no work in the background.

use super::loop_shape::parts;
use super::promises::mentions;
use super::{Host, Machine};
use crate::code::ir::walk::{Node, Walk};
use crate::code::ir::{Expr, Function, Kind, Stmt};
use crate::hints::HINTS;
use crate::model::Span;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Collected {
    InPlace,
    /// Through a variable, by one of the next statements.
    Later,
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// Whether the running function waits for the task that the call at `span` starts.
    pub(in crate::code::eval) fn is_collected(&mut self, span: Span) -> bool {
        let function = self.frame().function;
        self.collected.entry(span).or_insert_with(|| collection_in(function?, span)).is_some()
    }

    pub(super) fn is_collected_later(&self, span: Span) -> bool {
        self.collected.get(&span) == Some(&Some(Collected::Later))
    }
}

fn collection_in(function: &Function, task: Span) -> Option<Collected> {
    let own = || Walk::of_body(function).outside_functions();
    if own().exprs().filter_map(waited_for).any(|waited| waited.span == task) {
        return Some(Collected::InPlace);
    }
    let inner = own().flat_map(|node| match node {
        Node::Stmt(Stmt::Loop(looping)) => vec![&looping.body[..]],
        Node::Stmt(statement) => parts(statement).collect(),
        Node::Expr(_) => Vec::new(),
    });
    let mut rests =
        function.body.as_deref().into_iter().chain(inner).flat_map(|block| (0..block.len()).map(|at| &block[at..]));
    let is_waited_for = rests.any(|rest| match rest {
        [first, after @ ..] if let Some([target, value]) = first.assignment() => {
            value.span == task && target.name().is_some_and(|name| is_next_wait(name, after))
        }
        _ => false,
    });
    is_waited_for.then_some(Collected::Later)
}

fn waited_for(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        Kind::Await(inner) => Some(inner),
        Kind::Call(call) if let Kind::Member(task, method) = &call.callee.kind => {
            HINTS.wrappers.collecting.has(method).then_some(task)
        }
        _ => None,
    }
}

/// Work that is waited for first runs beside the task.
fn is_next_wait(name: &str, statements: &[Stmt]) -> bool {
    for statement in statements {
        let first = if let Stmt::Try(attempt) = statement { attempt.body.first() } else { Some(statement) };
        let Some(Stmt::Expr(expr) | Stmt::Return(expr)) = first else { return false };
        match Walk::of_expr(expr).outside_functions().exprs().find_map(waited_for) {
            None if matches!(statement, Stmt::Expr(_)) && !mentions(expr, name) => {}
            waited => return waited.is_some_and(|waited| mentions(waited, name)),
        }
    }
    false
}
