//! What a loop's statements say about it before it is run.

use crate::code::ir::walk::Walk;
use crate::code::ir::{Catch, Expr, Kind, Loop, Operator, Stmt};

/// The lists of statements directly inside a statement, but for a loop's.
pub(super) fn parts(statement: &Stmt) -> impl Iterator<Item = &[Stmt]> {
    let (catches, own): (&[Catch], [&[Stmt]; 2]) = match statement {
        Stmt::If(_, then, otherwise) => (&[], [then, otherwise]),
        Stmt::With(_, _, body) | Stmt::Breakable(body) => (&[], [body, &[]]),
        Stmt::Try(attempt) => (&attempt.catches, [&attempt.body, &attempt.otherwise]),
        _ => (&[], [&[], &[]]),
    };
    catches.iter().map(|catch| &catch.body[..]).chain(own)
}

/// Whether `test` holds for any statement that runs as part of this loop's own pass.
fn any_statement(statements: &[Stmt], test: &impl Fn(&Stmt) -> bool) -> bool {
    statements.iter().any(|statement| test(statement) || parts(statement).any(|part| any_statement(part, test)))
}

pub(super) fn each_loop(statements: &[Stmt], visit: &mut impl FnMut(&Loop)) {
    for statement in statements {
        if let Stmt::Loop(looping) = statement {
            visit(looping);
            each_loop(&looping.body, visit);
        }
        parts(statement).for_each(|part| each_loop(part, visit));
    }
}

pub(super) fn ends_function(statements: &[Stmt]) -> bool {
    matches!(statements.last(), Some(Stmt::Return(_) | Stmt::Throw(_)))
}

/// Whether there is no way through them to a loop's next pass.
pub(super) fn never_goes_round(statements: &[Stmt]) -> bool {
    ends_function(statements) && !any_statement(statements, &|statement| matches!(statement, Stmt::Continue))
}

fn is_length(bound: &Expr) -> bool {
    let named = |name: &str| ["len", "length", "size", "count"].iter().any(|word| word.eq_ignore_ascii_case(name));
    match &bound.kind {
        Kind::Name(name) | Kind::Member(_, name) | Kind::Import(name) => named(name),
        Kind::Call(call) => is_length(&call.callee) || call.arguments.iter().any(|given| is_length(&given.value)),
        Kind::Binary(_, parts) => parts.iter().any(is_length),
        _ => false,
    }
}

impl Loop {
    pub(super) fn has_way_out(&self) -> bool {
        any_statement(&self.body, &|statement| matches!(statement, Stmt::Return(_) | Stmt::Break))
    }

    /// Whether it tests the status of a call's answer in place, and so keeps nothing else of that answer.
    pub(super) fn only_tests_status(&self, is_status: impl Fn(&str) -> bool) -> bool {
        let reads_status = |expr: &Expr| matches!(&expr.kind, Kind::Member(of, name) if is_status(name) && matches!(of.kind, Kind::Call(_)));
        let tests =
            |statement: &Stmt| matches!(statement, Stmt::If(test, ..) if Walk::of_expr(test).exprs().any(reads_status));
        any_statement(&self.body, &tests)
    }

    /// Whether something other than its count can end it.
    pub(super) fn may_end_early(&self) -> bool {
        let has_second_test = matches!(self.condition, Some(Expr { kind: Kind::Binary(Operator::And, _), .. }));
        self.has_way_out() || has_second_test || (self.catches_errors() && self.condition.is_some())
    }

    /// Whether it is written as one more try of the same thing, as opposed to a scan or a worker's loop.
    pub(super) fn tries_again(&self, makes_calls: bool) -> bool {
        let counts = |statement: &Stmt| {
            let Stmt::Expr(Expr { kind: Kind::Assign(parts), .. }) = statement else { return false };
            matches!(&parts[1].kind, Kind::Binary(Operator::Add, sum) if matches!(sum[1].kind, Kind::Number(1.0)))
        };
        let counts_passes = any_statement(&self.body, &counts) || any_statement(&self.step, &counts);
        self.catches_errors() || self.is_counted() || (makes_calls && counts_passes)
    }

    /// Whether it counts up to the length of something, and picks an item by a variable.
    pub(super) fn goes_through_items(&self) -> bool {
        let bound = self.each.as_ref().map(|[_, over]| over).or(self.condition.as_ref());
        let picks = |expr: &Expr| matches!(&expr.kind, Kind::Index(parts) if parts[1].name().is_some());
        bound.is_some_and(is_length) && Walk::of_block(&self.body).exprs().any(picks)
    }

    /// Whether it can leave early, and only its handlers of errors look at its variable.
    pub(super) fn ignores_its_items(&self) -> bool {
        let Some([target, _]) = self.each.as_ref().filter(|_| self.has_way_out()) else { return false };
        let uses = |within: &[Stmt]| {
            let is_item =
                |name: &&str| *name != "_" && Walk::of_expr(target).exprs().any(|part| part.name() == Some(name));
            Walk::of_block(within).exprs().filter_map(Expr::name).any(|name| is_item(&name))
        };
        !self.body.iter().any(|statement| match statement {
            Stmt::Try(attempt) => uses(&attempt.body) || uses(&attempt.otherwise),
            other => uses(std::slice::from_ref(other)),
        })
    }

    pub(super) fn raises(&self) -> bool {
        any_statement(&self.body, &|statement| matches!(statement, Stmt::Throw(_)))
    }

    pub(super) fn catches_errors(&self) -> bool {
        any_statement(&self.body, &|statement| matches!(statement, Stmt::Try(attempt) if !attempt.catches.is_empty()))
    }

    pub(super) fn has_tests(&self) -> bool {
        any_statement(&self.body, &|statement| matches!(statement, Stmt::If(..)))
    }

    /// Whether it makes a number of passes that is not the length of something.
    pub(super) fn is_counted(&self) -> bool {
        fn compares(condition: &Expr) -> bool {
            use Operator::*;
            match &condition.kind {
                Kind::Binary(And, parts) => parts.iter().any(compares),
                Kind::Binary(Less | LessOrEqual | Greater | GreaterOrEqual, _) => !is_length(condition),
                _ => false,
            }
        }
        match (&self.each, &self.condition) {
            (Some([_, over]), _) => !is_length(over),
            (None, condition) => condition.as_ref().is_some_and(compares),
        }
    }
}
