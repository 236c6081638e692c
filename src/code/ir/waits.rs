//! A promise that is made before a `try` and awaited in it fails in that `try`, so the statements that make it are
//! lowered there.

use thin_vec::ThinVec;

use super::walk::{Node, Walk};
use super::{Kind, Name, Stmt};
use crate::hints::HINTS;

/// With more between them, the promise is other work that runs meanwhile.
const MOST_MOVED: usize = 4;

/// For the `try` that ends `statements`.
pub(super) fn move_promises_into_try(statements: &mut [Stmt]) {
    let [before @ .., Stmt::Try(attempt)] = statements else { return };
    let Some(promises) = attempt.body.first().filter(|_| !attempt.catches.is_empty()).and_then(awaited_variable) else {
        return;
    };
    let can_move = |statement: &&Stmt| {
        Walk::of_block(std::slice::from_ref(statement)).outside_functions().all(|node| match node {
            Node::Expr(expr) => !matches!(expr.kind, Kind::Await(_) | Kind::Yield(_)),
            Node::Stmt(statement) => !matches!(statement, Stmt::Throw(_) | Stmt::Try(_)),
        })
    };
    let assigns = |statement: &Stmt| statement.assignment().is_some_and(|[target, _]| target.name() == Some(&promises));
    if let Some(distance) = before.iter().rev().take(MOST_MOVED).take_while(can_move).position(assigns) {
        let first = before.len() - 1 - distance;
        let moved = before[first..].iter_mut().map(|own| std::mem::replace(own, Stmt::Breakable(ThinVec::new())));
        attempt.body.splice(..0, moved);
    }
}

/// The variable whose promise, or all of whose promises, a plain statement waits for.
fn awaited_variable(statement: &Stmt) -> Option<Name> {
    let (Stmt::Expr(expr) | Stmt::Return(expr)) = statement else { return None };
    let mut parts = Walk::of_expr(expr).outside_functions().exprs();
    let awaited = parts.find_map(|part| if let Kind::Await(inner) = &part.kind { Some(&**inner) } else { None })?;
    let variable = match &awaited.kind {
        Kind::Call(call) if HINTS.wrappers.gathering.has(call.callee.last_name()) => &call.arguments.first()?.value,
        _ => awaited,
    };
    if let Kind::Name(name) = variable.kind { Some(name) } else { None }
}
