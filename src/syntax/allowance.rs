//! Bounds the text that variables bring in. Values that double on each line would otherwise fill the memory.

use std::cell::Cell;

use crate::model::{Gaps, HOLE, Span};

const MAX_BYTES: usize = 4 << 20;

/// What is left to one file, Compose project, cluster or command.
pub struct Allowance<'a> {
    pub gaps: &'a Gaps,
    spent: Cell<usize>,
}

impl<'a> Allowance<'a> {
    pub fn new(gaps: &'a Gaps) -> Self {
        Self { gaps, spent: Cell::new(0) }
    }

    /// `value`, to be put in at `place`; past the limit, a hole.
    pub fn take(&self, value: &str, place: Span) -> String {
        let before = self.spent.replace(self.spent.get().saturating_add(value.len()));
        if self.spent.get() <= MAX_BYTES {
            return value.into();
        }
        if before <= MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            self.gaps
                .unreadable(place, format!("variables expand past the limit of {limit} MiB; the rest are unknown"));
        }
        HOLE.into()
    }
}
