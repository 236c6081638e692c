//! What a function's earlier runs say about its next.

use super::circumstances::Asked;

const ENOUGH_AGREEMENTS: i32 = 2;
const AFTER_DISAGREEMENT: i32 = -10;
/// A function that is part of a cycle and calls no service may be given up once it has taken this many steps.
const STEPS_FOR_A_CYCLE: u64 = 20_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Habit {
    /// It is quicker to run than to look up.
    pub is_cheap: bool,
    /// It has compared numbers in a run that sent nothing, as a helper does that says when to give up.
    pub only_tests: bool,
    /// All that any of them asked about its circumstances.
    pub asks: Asked,
    /// How often it came to the same under one outline, less what it lost when it didn't. `None` with no summary.
    agreements: Option<i32>,
    steps_in_cycles: u64,
    has_effect_in_cycles: bool,
}

impl Habit {
    pub fn is_trusted(&self) -> bool {
        self.agreements >= Some(ENOUGH_AGREEMENTS)
    }

    pub fn only_goes_round(&self) -> bool {
        self.steps_in_cycles > STEPS_FOR_A_CYCLE && !self.has_effect_in_cycles
    }

    pub fn note_run(&mut self, is_costly: bool, only_tests: bool) {
        self.only_tests |= only_tests;
        self.is_cheap = !is_costly && (self.is_cheap || self.agreements.is_none());
    }

    pub fn note_summary(&mut self, agrees_with_earlier: Option<bool>) {
        let before = self.agreements.unwrap_or(0);
        self.agreements =
            Some(agrees_with_earlier.map_or(before, |agrees| if agrees { before + 1 } else { AFTER_DISAGREEMENT }));
    }

    pub fn note_cycle(&mut self, steps: u64, is_local: bool) {
        self.steps_in_cycles += steps;
        self.has_effect_in_cycles |= !is_local;
    }
}
