//! A call that stands before a loop which tests its result and makes it again is that loop's first attempt.
//!
//! `x = call; while test { wait; x = call }` is lowered as `loop { x = call; if !test { break }; wait }`.

use thin_vec::{ThinVec, thin_vec};

use super::lowering::Lowering;
use super::repeats::{jumps, place_of_call};
use super::walk::Walk;
use super::{Expr, Kind, Stmt};

impl Lowering<'_> {
    /// Does so if the last of the statements is such a loop.
    pub(super) fn move_first_try_into_loop(&self, statements: &mut [Stmt]) {
        let [before @ .., Stmt::Loop(looping)] = statements else { return };
        let is_plain = looping.each.is_none() && !looping.tests_last && looping.otherwise.is_empty();
        let Some(test) = looping.condition.as_ref().filter(|_| is_plain) else { return };
        let Some(at) = before.iter().rposition(|statement| !only_counts(statement)) else { return };
        let (first, set_up) = (&before[at], &before[at + 1..]);
        let Some([target, _]) = first.assignment() else { return };
        let Some(again) = looping.body.iter().position(|statement| self.is_same(statement, first)) else { return };
        let mut moved = set_up.iter().chain(&looping.body[again + 1..]).chain(&looping.step);
        let may_move = |statement: &Stmt| {
            let changes_call = |expr: &Expr| matches!(&expr.kind, Kind::Assign(parts) | Kind::Declare(parts) if share_a_name(Walk::of_expr(&parts[0]), walk(first)));
            only_counts(statement)
                && !share_a_name(walk(statement), Walk::of_expr(target))
                && !walk(statement).exprs().any(changes_call)
        };
        if place_of_call(std::slice::from_ref(first)).is_none()
            || !share_a_name(Walk::of_expr(test), Walk::of_expr(target))
            || jumps(&looping.body)
            || !moved.all(may_move)
        {
            return;
        }
        let ends = Expr { kind: Kind::Not(Box::new(test.clone())), span: test.span };
        // The first one declares the variable, and the loop's own is where a reader looks for the retried call.
        let mut attempt = std::mem::replace(&mut before[at], Stmt::Breakable(ThinVec::new()));
        if let (Stmt::Expr(Expr { kind: Kind::Assign(parts) | Kind::Declare(parts), .. }), Some([_, call])) =
            (&mut attempt, looping.body.remove(again).assignment())
        {
            parts[1] = call.clone();
        }
        looping.body.splice(0..0, [attempt, Stmt::If(ends, thin_vec![Stmt::Break], ThinVec::new())]);
        looping.condition = None;
    }
}

fn walk(statement: &Stmt) -> Walk<'_> {
    Walk::of_block(std::slice::from_ref(statement))
}

fn only_counts(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Expr(_)) && !walk(statement).has_call()
}

fn share_a_name(one: Walk, other: Walk) -> bool {
    let names: Vec<&str> = other.exprs().filter_map(Expr::name).collect();
    one.exprs().filter_map(Expr::name).any(|name| names.contains(&name))
}
