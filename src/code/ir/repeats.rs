//! A call that is written out again for when it fails is a retry of two attempts, and is lowered as the loop that it is.
//!
//! Only a wait, a log line or a way out may stand before the second call. Anything else may change what it sends.

use thin_vec::{ThinVec, thin_vec};

use super::lowering::Lowering;
use super::waits::move_promises_into_try;
use super::walk::{Node, Walk};
use super::{Argument, Expr, Kind, Loop, Operator, Stmt, Try};
use crate::hints::HINTS;
use crate::model::Span;

const ATTEMPTS: f64 = 2.0;

impl Lowering<'_> {
    pub(super) fn loop_repeats(&self, statements: &mut [Stmt]) {
        for index in 0..statements.len() {
            move_promises_into_try(&mut statements[..=index]);
            self.move_first_try_into_loop(&mut statements[..=index]);
            match &mut statements[index..] {
                [Stmt::Try(attempt), ..] if let Some(looping) = self.handler_as_loop(attempt) => {
                    statements[index] = looping
                }
                [first, Stmt::If(test, then, otherwise), ..]
                    if otherwise.is_empty()
                        && let Some(looping) = self.test_as_loop(first, test, then) =>
                {
                    (statements[index], statements[index + 1]) = (looping, Stmt::Breakable(ThinVec::new()));
                }
                [Stmt::If(_, then, otherwise), ..] => {
                    [then, otherwise].into_iter().for_each(|part| self.loop_repeats(part))
                }
                [Stmt::Try(attempt), ..] => self.loop_repeats(&mut attempt.body),
                [Stmt::Loop(looping), ..] => self.loop_repeats(&mut looping.body),
                [Stmt::With(_, _, body) | Stmt::Breakable(body), ..] => self.loop_repeats(body),
                _ => {}
            }
        }
    }

    /// `try { call } catch { wait; call }`
    fn handler_as_loop(&self, attempt: &Try) -> Option<Stmt> {
        let [catch] = &attempt.catches[..] else { return None };
        let handler = self.going_round(&catch.body, &attempt.body).filter(|_| attempt.otherwise.is_empty())?;
        let span = place_of_call(&attempt.body).filter(|_| !jumps(&catch.body))?;
        let raise = Stmt::Throw(Expr { kind: Kind::Missing, span });
        let mut attempt = attempt.clone();
        attempt.catches[0].body = [on_last_attempt(span, raise)].into_iter().chain(handler).collect();
        let finally = std::mem::take(&mut attempt.finally);
        let looping = twice(span, vec![Stmt::Try(Box::new(attempt)), Stmt::Break]);
        Some(Stmt::Try(Box::new(Try { body: vec![looping], finally, ..Try::default() })))
    }

    /// `err = call; if err != nil { wait; err = call }`
    fn test_as_loop(&self, first: &Stmt, test: &Expr, then: &[Stmt]) -> Option<Stmt> {
        let first = std::slice::from_ref(first);
        let handler =
            then.last().filter(|last| self.is_same(last, &first[0])).and_then(|_| self.going_round(then, first))?;
        let span = place_of_call(first).filter(|_| tests_for_failure(test) && !jumps(then))?;
        let again = Stmt::If(test.clone(), handler, ThinVec::new());
        Some(twice(span, vec![first[0].clone(), on_last_attempt(span, Stmt::Break), again, Stmt::Break]))
    }

    /// `handler`, with `continue` where it repeats `work` as the last thing that it does.
    fn going_round(&self, handler: &[Stmt], work: &[Stmt]) -> Option<ThinVec<Stmt>> {
        let (before, rest) = handler.split_at(handler.iter().take_while(|statement| only_waits(statement)).count());
        let returns = matches!(work.last()?, Stmt::Return(_));
        let is_repeat = rest.len() == work.len() && rest.iter().zip(work).all(|(one, other)| self.is_same(one, other));
        let changed = match rest {
            _ if is_repeat => vec![Stmt::Continue],
            [Stmt::If(test, then, otherwise), after @ ..] if returns || after.is_empty() => {
                let tested = Stmt::If(test.clone(), self.going_round(then, work)?, otherwise.clone());
                [tested].into_iter().chain(after.iter().cloned()).collect()
            }
            _ => return None,
        };
        Some(before.iter().cloned().chain(changed).collect())
    }

    pub(super) fn is_same(&self, one: &Stmt, other: &Stmt) -> bool {
        let letters = |expr: &Expr| self.text(expr.span.range()).split_whitespace();
        let is_same = |one: &Expr, other: &Expr| letters(one).eq(letters(other));
        let names = |target| Walk::of_expr(target).exprs().map(Expr::last_name);
        match (one, other) {
            (Stmt::Return(one), Stmt::Return(other)) => is_same(one, other),
            (Stmt::Expr(one), Stmt::Expr(other)) => match (&one.kind, &other.kind) {
                (Kind::Assign(one) | Kind::Declare(one), Kind::Assign(other) | Kind::Declare(other)) => {
                    is_same(&one[1], &other[1]) && names(&one[0]).eq(names(&other[0]))
                }
                _ => is_same(one, other),
            },
            _ => false,
        }
    }
}

pub(super) fn only_waits(statement: &Stmt) -> bool {
    let is_named_so = |part: &Expr| {
        let Kind::Call(call) = &part.kind else { return false };
        let name = call.callee.last_name();
        HINTS.sleeping.may_be_name(name) || HINTS.sleeping.timers.has(name) || HINTS.logging.levels.has_start_of(name)
    };
    match statement {
        Stmt::Expr(expr) => {
            !matches!(expr.kind, Kind::Assign(_) | Kind::Declare(_)) && Walk::of_expr(expr).exprs().any(is_named_so)
        }
        Stmt::If(_, then, otherwise) => otherwise.is_empty() && matches!(then[..], [Stmt::Throw(_)]),
        _ => false,
    }
}

/// A `break` or a `continue` would come to mean the new loop.
fn jumps(statements: &[Stmt]) -> bool {
    Walk::of_block(statements).any(|node| matches!(node, Node::Stmt(Stmt::Break | Stmt::Continue)))
}

/// An error that is there, or a result that isn't.
fn tests_for_failure(test: &Expr) -> bool {
    match &test.kind {
        Kind::Binary(Operator::And, parts) => parts.iter().any(tests_for_failure),
        Kind::Binary(operator, parts) if matches!(parts[1].kind, Kind::Null) => {
            let is_error = parts[0].written_name().to_ascii_lowercase().contains("err");
            *operator == if is_error { Operator::NotEqual } else { Operator::Equal }
        }
        _ => false,
    }
}

/// Nothing if a call gives another its argument, since that may be the next of several hosts.
fn place_of_call(statements: &[Stmt]) -> Option<Span> {
    let has_call = |given: &Argument| Walk::of_expr(&given.value).has_call();
    let is_given_one = |expr: &Expr| matches!(&expr.kind, Kind::Call(call) if call.arguments.iter().any(has_call));
    let first = Walk::of_block(statements).exprs().find(|expr| matches!(expr.kind, Kind::Call(_)))?;
    (!Walk::of_block(statements).exprs().any(is_given_one)).then_some(first.span)
}

fn counter(span: Span) -> Expr {
    Expr { kind: Kind::Name(format!("attempt {}", span.end).into()), span }
}

fn on_last_attempt(span: Span, leave: Stmt) -> Stmt {
    let is_last = counter(span).binary(Operator::Equal, Expr { kind: Kind::Number(ATTEMPTS - 1.0), span });
    Stmt::If(is_last, thin_vec![leave], ThinVec::new())
}

fn twice(span: Span, body: Vec<Stmt>) -> Stmt {
    let each = Some([counter(span), Expr { kind: Kind::Number(ATTEMPTS), span }]);
    Stmt::Loop(Box::new(Loop { each, ..Loop::new(span, body) }))
}
