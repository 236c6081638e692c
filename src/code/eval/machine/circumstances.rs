//! What a call can learn about the way to it, beside its arguments. Most functions ask little of that, and one
//! summary then serves all the ways.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Host, Machine};

/// A set of the things that code has asked about.
#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub(super) struct Asked(u8);

impl Asked {
    pub const ALL: Self = Self(u8::MAX);
    const SERVING: Self = Self(1);
    const CONTEXT: Self = Self(2);
    const GUESSING: Self = Self(4);
    const CALLER: Self = Self(8);
    /// The shared state that the arguments rest on.
    pub const VALUES: Self = Self(16);
    /// That on which the conditions around the call rest.
    pub const CONDITIONS: Self = Self(32);

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn has(self, one: Self) -> bool {
        self.0 & one.0 != 0
    }
}

/// The state in which a call began.
#[derive(Clone, Copy)]
pub(super) struct Circumstances {
    mode: super::Mode,
    has_no_caller: bool,
    pub influences: super::influence::Influences,
}

impl Circumstances {
    /// Stands for as much of them as a function has `asked` about.
    pub fn digest(self, asked: Asked) -> u64 {
        let Self { mode, has_no_caller, influences } = self;
        let flags = [
            asked.has(Asked::SERVING) && mode.serving,
            asked.has(Asked::CONTEXT) && mode.has_context,
            asked.has(Asked::GUESSING) && mode.guessing_calls,
            asked.has(Asked::CALLER) && has_no_caller,
            mode.switched_off,
            mode.replaying,
        ];
        let all = (asked.has(Asked::CONDITIONS) || influences.rest_on_a_check()).then_some(influences);
        FxBuildHasher.hash_one((asked, flags, all, influences.value.filter(|_| asked.has(Asked::VALUES))))
    }

    /// Code that is switched off, or run again for a count, does less than it does otherwise, and never more.
    pub fn in_full(self) -> Option<Self> {
        let mode = super::Mode { switched_off: false, replaying: false, ..self.mode };
        (mode != self.mode).then_some(Self { mode, ..self })
    }
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn circumstances(&self) -> Circumstances {
        let (mode, influences) = (self.flow.mode, self.flow.influences);
        Circumstances { mode, has_no_caller: self.sweep.has_no_caller, influences }
    }

    pub(super) fn note_asked(&self, asked: Asked) {
        self.flow.asked.set(self.flow.asked.get().and(asked));
    }

    /// Whether a request is being served.
    pub fn is_serving(&self) -> bool {
        self.note_asked(Asked::SERVING);
        self.flow.mode.serving
    }

    /// Whether the handler was given its caller's deadline or cancellation.
    pub fn has_context(&self) -> bool {
        self.note_asked(Asked::CONTEXT);
        self.flow.mode.has_context
    }

    /// Whether a call into unmodelled code counts as one that can fail.
    pub fn is_guessing(&self) -> bool {
        self.note_asked(Asked::GUESSING);
        self.flow.mode.guessing_calls
    }

    /// Whether the running code was entered by the sweep, so that its arguments come from unseen code.
    pub fn has_no_caller(&self) -> bool {
        self.note_asked(Asked::CALLER);
        self.sweep.has_no_caller
    }
}
