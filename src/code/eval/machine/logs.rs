//! Statements that write a message to a log. They are everywhere, and a logger's own code is often long.

use rustc_hash::FxHashMap;

use super::branch::Write;
use super::{Host, Machine};
use crate::code::ir::walk::Walk;
use crate::code::ir::{Call, Expr, Kind};
use crate::hints::HINTS;
use crate::model::Span;

/// In a hurry, a statement that has come to nothing this often, and never to anything, is not run again.
const IDLE_RUNS: u8 = 2;

/// How often each has come to nothing, with and without guessed calls. `None` if it has to run every time.
pub(super) type IdleLogs = FxHashMap<(Span, bool), Option<u8>>;

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// Runs a call that is a whole statement, and that is named for a level of a log.
    pub(super) fn run_log(&mut self, statement: &'a Expr, call: &'a Call) {
        let key = (statement.span, self.flow.mode.guessing_calls);
        let idle_runs = *self.idle_logs.entry(key).or_insert_with(|| writes_message(call).then_some(0));
        match idle_runs {
            Some(IDLE_RUNS) => {}
            Some(runs) if !self.flow.mode.quiet && !self.flow.mode.sure_calls_only => {
                let before = self.mark();
                let (_, writes) = self.journalled(|this| this.eval(statement));
                let is_idle = self.mark() == before && !writes.iter().any(Write::left_a_number);
                self.idle_logs.insert(key, is_idle.then_some(runs + 1));
            }
            _ => drop(self.eval(statement)),
        }
    }
}

/// A helper that passes on its caller's message may be passing on its level too, and so send for only some callers.
fn writes_message(call: &Call) -> bool {
    let Kind::Member(logger, _) = &call.callee.kind else { return false };
    let is_sentence = |part: &Expr| matches!(&part.kind, Kind::Text(text) if text.contains(' '));
    Walk::of_expr(logger).exprs().any(|part| HINTS.logging.loggers.has_part_of(part.last_name()))
        && call.arguments.iter().any(|given| Walk::of_expr(&given.value).outside_functions().exprs().any(is_sentence))
}
