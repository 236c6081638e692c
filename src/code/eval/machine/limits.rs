//! What keeps an evaluation from running away. `docs/limits.md` lists these. Each is reported when it is met, but for
//! those on assigners, which leave a value unknown with its reason.

use super::likeness::Likeness;
use super::{Host, Machine, Value};
use crate::model::Span;

/// Expressions that one route, job, swept function or file's top level may evaluate.
pub const STEPS_FOR_AN_ENTRY: u32 = 200_000;
/// What all those that need more may take together, so that many costly ones don't multiply it.
pub const STEPS_IN_RESERVE: u32 = 3_000_000;
/// What a function may take that is run only to see what it assigns. Past it, the value is unknown for that reason.
pub const STEPS_FOR_AN_ASSIGNER: u32 = 20_000;
/// Each may read further blanks, and so start others. Past these steps for them all, or this depth, none is started.
pub const STEPS_FOR_NESTED_ASSIGNERS: u64 = 40_000;
pub const DEEPEST_ASSIGNER: usize = 4;
/// Once such a function has taken this many steps without filling a blank, it isn't run for further holders.
pub const STEPS_IN_VAIN: u64 = 5_000;
/// Nor once it has taken this many to fill the same field in one holder after another.
pub const STEPS_FOR_ONE_FIELD: u64 = 40_000;
/// Past this many steps in all, a costly function's summary is replayed for any arguments of the same outline.
pub const STEPS_WITH_CARE: u64 = 1_000_000;
/// Past this many steps in all, each further entry gets only the next, so that no program takes minutes.
const STEPS_IN_FULL: u64 = 10_000_000;
const STEPS_FOR_A_LATE_ENTRY: u32 = 10_000;
pub const DEEPEST_CALL: usize = 64;
/// How deep expressions, calls and imports may nest in all.
pub const DEEPEST: u32 = 1200;
pub const MOST_ITEMS: usize = 4096;
pub const MOST_ANCESTORS: usize = 256;
/// The mounts that are followed from one router up to its servers.
pub const MOST_MOUNTS: usize = 256;
pub const MOST_DISPATCHED: usize = 256;
pub const MOST_SIGNALS: usize = 32;
pub const MOST_SETTINGS: usize = 256;

impl<'a, H: Host<'a>> Machine<'a, H> {
    #[cold]
    pub(in crate::code::eval) fn report_limit(&self, span: Span, limit: impl std::fmt::Display, of_what: &str) {
        self.gaps().limit(span, format!("what is past the limit of {limit} {of_what} is not read"));
    }

    /// Takes steps from the running entry's budget.
    #[inline]
    pub(super) fn spend(&mut self, steps: u32, span: Span) {
        self.spent += u64::from(steps);
        if self.is_over_budget() {
            self.flow.fuel = 0;
        }
        if (1..=steps).contains(&self.flow.fuel) && self.flow.may_use_reserve {
            self.draw_on_reserve(span);
        }
        self.flow.fuel = self.flow.fuel.saturating_sub(steps);
    }

    pub(in crate::code::eval) fn steps(&self) -> u64 {
        self.spent
    }

    pub(in crate::code::eval) fn is_over_budget(&self) -> bool {
        self.spent > self.budget
    }

    pub(in crate::code::eval) fn is_hurried(&self) -> bool {
        self.spent > STEPS_WITH_CARE
    }

    pub(super) fn likeness(&self) -> Likeness {
        if self.is_hurried() { Likeness::Rough } else { Likeness::Exact }
    }

    pub(in crate::code::eval) fn is_rationed(&self) -> bool {
        self.spent > STEPS_IN_FULL
    }

    /// Gives the flow that has just begun what the program can still afford.
    pub(super) fn ration_steps(&mut self) {
        if self.is_rationed() && !self.flow.mode.starting {
            (self.flow.fuel, self.reserve) = (STEPS_FOR_A_LATE_ENTRY, 0);
        }
    }

    #[cold]
    fn draw_on_reserve(&mut self, span: Span) {
        match self.reserve.checked_sub(STEPS_FOR_AN_ENTRY) {
            Some(left) => (self.reserve, self.flow.fuel) = (left, self.flow.fuel + STEPS_FOR_AN_ENTRY),
            None => self.report_unfinished(span, "takes too many steps to be read to its end"),
        }
    }

    /// The outermost function is the one that is left unfinished.
    #[cold]
    pub(super) fn report_unfinished(&self, span: Span, why: &str) {
        let outermost = self.flow.frames.iter().find_map(|frame| Some((frame.function?.head, &*frame.symbol)));
        let (span, name) = outermost.filter(|(_, name)| !name.is_empty()).unwrap_or((span, "this code"));
        self.gaps().limit(span, format!("{name} {why}"));
    }

    /// Cuts a list that is too long, and says whether it was.
    pub fn cut_items(&self, items: &mut Vec<Value<'a>>, span: Span) -> bool {
        let is_too_long = items.len() > MOST_ITEMS;
        if is_too_long {
            self.report_limit(span, MOST_ITEMS, "items");
            items.truncate(MOST_ITEMS);
        }
        is_too_long
    }
}
