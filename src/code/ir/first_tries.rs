//! A call that stands before a loop which tests its result and makes it again is that loop's first attempt.
//!
//! `x = call; while test { wait; x = call }` is lowered as `loop { x = call; if !test { break }; wait }`.

use thin_vec::{ThinVec, thin_vec};

use super::lowering::Lowering;
use super::repeats::only_waits;
use super::walk::{Node, Walk};
use super::{Expr, Kind, Loop, Operator, Stmt};

impl Lowering<'_> {
    /// Does so if the last of the statements is such a loop.
    pub(super) fn move_first_try_into_loop(&self, statements: &mut [Stmt]) {
        let [before @ .., Stmt::Loop(looping)] = statements else { return };
        let Some(at) = before.iter().rposition(|statement| !is_bookkeeping(statement)) else { return };
        let first = &before[at];
        let Some(again) = looping.body.iter().position(|statement| self.is_same(statement, first)) else { return };
        if !may_move_into(looping, again, first, &before[at + 1..]) || !allow_one_more_pass(looping) {
            return;
        }
        // The first one declares the variable, and the loop's own is where a reader looks for the retried call.
        let mut attempt = std::mem::replace(&mut before[at], Stmt::Breakable(ThinVec::new()));
        if let (Stmt::Expr(Expr { kind: Kind::Assign(parts) | Kind::Declare(parts), .. }), Some([_, call])) =
            (&mut attempt, looping.body.remove(again).assignment())
        {
            parts[1] = call.clone();
        }
        let leave = looping.condition.take().map(|test| {
            let ends = Expr { span: test.span, kind: Kind::Not(Box::new(test)) };
            Stmt::If(ends, thin_vec![Stmt::Break], ThinVec::new())
        });
        looping.body.splice(0..0, [attempt].into_iter().chain(leave));
    }
}

/// What stands between the first try and the loop, and after the loop's own, comes to stand before the call.
fn may_move_into(looping: &Loop, again: usize, first: &Stmt, between: &[Stmt]) -> bool {
    let Some([result, _]) = first.assignment() else { return false };
    let changes_call = |expr: &Expr| match &expr.kind {
        Kind::Assign(parts) | Kind::Declare(parts) => {
            share_a_name(Walk::of_expr(&parts[0]), walk(first))
                || share_a_name(Walk::of_expr(&parts[1]), Walk::of_expr(result))
        }
        _ => false,
    };
    let stands_apart = |statement: &Stmt| is_bookkeeping(statement) && !walk(statement).exprs().any(changes_call);
    let opening_test = if let Some(Stmt::If(test, ..)) = looping.body.first() { Some(test) } else { None };
    let mut tests = looping.condition.iter().chain(opening_test);
    !looping.tests_last
        && looping.otherwise.is_empty()
        && tests.any(|test| share_a_name(Walk::of_expr(test), Walk::of_expr(result)))
        && !Walk::of_block(&looping.body).any(|node| matches!(node, Node::Stmt(Stmt::Continue)))
        && between.iter().chain(&looping.body[again + 1..]).chain(&looping.step).all(stands_apart)
}

/// A loop with a condition tests it after the call. One over a range needs a further number.
fn allow_one_more_pass(looping: &mut Loop) -> bool {
    let Some([_, over]) = &mut looping.each else { return true };
    let Kind::Call(range) = &mut over.kind else { return false };
    let (Some("range"), [end] | [_, end]) = (range.callee.name(), &mut range.arguments[..]) else { return false };
    let one = Expr { kind: Kind::Number(1.0), span: end.value.span };
    end.value = end.value.clone().binary(Operator::Add, one);
    true
}

fn walk(statement: &Stmt) -> Walk<'_> {
    Walk::of_block(std::slice::from_ref(statement))
}

/// A count, a wait or a line for the log.
fn is_bookkeeping(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Expr(_)) && (!walk(statement).has_call() || only_waits(statement))
}

fn share_a_name(one: Walk, other: Walk) -> bool {
    let names: Vec<&str> = other.exprs().filter_map(Expr::name).collect();
    one.exprs().filter_map(Expr::name).any(|name| names.contains(&name))
}
