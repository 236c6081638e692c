//! Follows shared state into the decisions that rest on it, though its values are unknown.
//!
//! It is how a refusal is tied to counts in memory, and a health answer to the flag that a background check sets.
//! An expression takes the influence of what it reads, a variable that of its statement, and a function's result that
//! of its `return` and of the conditions around it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::circumstances::Asked;
use super::loops::Exits;
use super::{Handle, Host, Machine, Value};
use crate::code::ir::Name;
use crate::hints::HINTS;
use crate::model::{Call, HOLE, Outcomes, Span};

/// The later kinds win where two meet.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Influence {
    /// What is kept in the container that is made here, which starts empty and which all requests share.
    Stored(Span),
    /// The same, once it has been compared with a limit.
    Compared(Span),
    /// A flag that holds how a call in the background ended: an index into [`Influencers::checks`].
    Checked(usize),
}

#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub(super) struct Influences {
    /// On what the running statement has worked out so far.
    pub value: Option<Influence>,
    /// On the conditions around it.
    pub branch: Option<Influence>,
    /// On an earlier test that left the function.
    pub guard: Option<Influence>,
}

/// What the whole program does with such state.
#[derive(Default)]
pub(super) struct Influencers {
    /// The containers whose contents are worked out from their earlier contents.
    counted: FxHashSet<Span>,
    /// Those that are used beside the clock, or emptied from time to time.
    timed: FxHashSet<Span>,
    checks: Vec<Arc<Call>>,
    /// By the object's moment of birth.
    flags: FxHashMap<u32, Vec<(Name, usize)>>,
}

impl Influence {
    fn container(self) -> Option<Span> {
        match self {
            Self::Stored(span) | Self::Compared(span) => Some(span),
            Self::Checked(_) => None,
        }
    }
}

impl Influences {
    pub fn rest_on_a_check(self) -> bool {
        matches!(self.deciding(), Some(Influence::Checked(_)))
    }

    fn deciding(self) -> Option<Influence> {
        self.value.max(self.branch).max(self.guard)
    }
}

impl Influencers {
    fn check_behind(&self, object: &Handle, name: Name) -> Option<usize> {
        self.flags.get(&object.born())?.iter().find(|(flag, _)| *flag == name).map(|(_, check)| *check)
    }

    pub fn is_checked(&self, object: &Handle, name: Name) -> bool {
        self.check_behind(object, name).is_some()
    }
}

/// Where the container is made, if only requests put things in it.
fn container_of(value: &Value, running: Option<Span>) -> Option<Span> {
    match value {
        Value::Object(object) if object.is_collection() => {
            let is_only_key = |key: &str, written: Span| {
                key.chars().eq([HOLE]) || running.is_some_and(|function| function.contains(written))
            };
            let is_filled_here =
                object.size() == 1 && object.entries().iter().any(|(key, _, at)| is_only_key(key, *at));
            (object.size() == 0 || is_filled_here).then(|| object.span())
        }
        _ => None,
    }
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn add_influence(&mut self, influence: Option<Influence>) {
        self.flow.influences.value = self.flow.influences.value.max(influence);
    }

    /// A field of a shared object was read.
    pub(super) fn note_shared_state(&mut self, object: &Handle<'a>, name: Name, value: &Value<'a>, span: Span) {
        if self.flow.mode.starting {
            return;
        }
        self.add_influence(self.influences.check_behind(object, name).map(Influence::Checked));
        // Memory that is used only after a shared store has been asked is a fallback.
        if self.flow.live.meets(Outcomes::OK) && self.flow.cache_called < self.frame().label.0 {
            let running = self.frame().function.map(|function| function.span);
            let container = match value.likeliest() {
                Value::Made(maker) => self.suggested_by(*maker).is_container.then_some(span),
                other => container_of(other, running),
            };
            self.add_influence(container.map(Influence::Stored));
        }
    }

    /// A field of a shared object was written. Outside a request, what it holds may say how the latest call ended.
    pub(super) fn note_checked(&mut self, object: &Handle<'a>, name: Name) {
        let Some(call) = &self.flow.latest_call else { return };
        let is_repeated =
            || self.flow.is_periodic || self.flow.frames.iter().any(|frame| frame.loops.iter().any(Exits::is_loop));
        if self.flow.mode.quiet || self.is_serving() || (self.flow.mode.starting && !is_repeated()) {
            return;
        }
        let Some(value) = object.get(name).filter(|_| !object.is_local()) else { return };
        let is_flag =
            |value: &Value| matches!(value, Value::Bool(_) | Value::Failure(_) | Value::Number(_) | Value::Text(_));
        let mut cases = value.each_case().filter(|(_, case)| is_flag(case));
        if cases.any(|(on, _)| !(on & self.flow.live).meets(Outcomes::OK)) && !self.influences.is_checked(object, name)
        {
            self.influences.flags.entry(object.born()).or_default().push((name, self.influences.checks.len()));
            self.influences.checks.push(call.clone());
        }
    }

    /// A variable of the running function, or of the one around it, was read.
    pub(super) fn recall_influence(&mut self, name: Name) {
        let frames = self.flow.frames.iter().rev().take(2).filter(|frame| !frame.influenced.is_empty());
        let mut visible = frames.filter(|frame| {
            self.flow
                .frames
                .last()
                .is_some_and(|own| own.scope == frame.scope || own.scope.parent().as_ref() == Some(&frame.scope))
        });
        let found = visible.find_map(|frame| frame.influenced.iter().rfind(|(known, _)| *known == name));
        self.add_influence(found.map(|(_, influence)| *influence));
    }

    pub(super) fn keep_influence(&mut self, name: Name) {
        let Influences { value, branch, .. } = self.flow.influences;
        if let Some(influence) = value.max(branch) {
            self.frame().influenced.push((name, influence));
        }
    }

    /// An unknown number was compared with another.
    pub(super) fn note_limit_test(&mut self) {
        self.note_asked(Asked::VALUES);
        if let Some(Influence::Stored(container)) = self.flow.influences.value {
            self.flow.influences.value = Some(Influence::Compared(container));
            self.note_if_timed(container);
        }
    }

    /// A value with this influence is being stored.
    pub(super) fn note_counted(&mut self, influence: Option<Influence>) {
        if let Some(container) = influence.and_then(Influence::container) {
            self.influences.counted.insert(container);
            self.note_if_timed(container);
        }
    }

    pub(super) fn note_method_under_influence(
        &mut self,
        name: &str,
        receiver: Influence,
        arguments: Option<Influence>,
    ) {
        if HINTS.limiter.adding.has(name) {
            self.note_counted(Some(receiver));
        } else if HINTS.limiter.storing.has(name) {
            self.note_counted(arguments);
        } else if HINTS.limiter.emptying.has(name) {
            self.influences.timed.extend(receiver.container());
        }
    }

    fn note_if_timed(&mut self, container: Span) {
        let caller = self.flow.frames.iter().rev().take(2).next_back();
        if caller.is_some_and(|caller| self.flow.clock_read > caller.label.0) {
            self.influences.timed.insert(container);
        }
    }

    /// Runs the arms of a test whose condition has just been worked out. With `leaves`, one of them ends the function.
    pub(super) fn deciding<T>(&mut self, leaves: bool, arms: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.flow.influences;
        let decisive = outer.value.filter(|influence| !matches!(influence, Influence::Stored(_)));
        self.flow.influences = Influences { branch: decisive.or(outer.branch), guard: None, ..outer };
        let result = arms(self);
        let guard = if leaves { decisive.or(outer.guard) } else { outer.guard };
        self.flow.influences = Influences { value: self.flow.influences.value.max(decisive), guard, ..outer };
        result
    }

    /// The influence that a function hands back with its result. `given` were in force when it was called.
    pub(super) fn note_returned_influence(&mut self) {
        let (now, frame) = (self.flow.influences, self.frame());
        let own = |influence: Option<Influence>, given| if influence == given { None } else { influence };
        let conditions = own(now.branch, frame.given.branch).max(own(now.guard, frame.given.guard));
        frame.returned = frame.returned.max(now.value).max(conditions);
    }

    /// What the running line, or the value that it is working out, rests on.
    pub(in crate::code::eval) fn deciding_influence(&self) -> Option<Influence> {
        self.note_asked(Asked::CONDITIONS);
        self.flow.influences.deciding()
    }

    /// Whether the running function has made a call, and only its callers' tests rest on shared state.
    pub(in crate::code::eval) fn may_pass_on_an_answer(&mut self) -> bool {
        let (deciding, sends, frame) = (self.deciding_influence(), self.flow.sends, self.frame());
        sends > frame.first_send && deciding == frame.given.branch.max(frame.given.guard)
    }

    /// Whether the container holds counts over time, as a rate limit's does and a cache's or a cap on work doesn't.
    pub(in crate::code::eval) fn counts_over_time(&self, container: Span) -> bool {
        self.influences.counted.contains(&container) && self.influences.timed.contains(&container)
    }

    /// The call in the background whose outcome decides the running line.
    pub(in crate::code::eval) fn deciding_check(&self) -> Option<Arc<Call>> {
        let Influence::Checked(index) = self.flow.influences.deciding()? else { return None };
        Some(self.influences.checks[index].clone())
    }

    pub(in crate::code::eval) fn note_clock(&mut self) {
        self.flow.clock_read = self.tick();
    }

    pub(in crate::code::eval) fn note_cache_call(&mut self) {
        self.flow.cache_called = self.tick();
    }

    /// Whether the running function has compared two numbers, as one that checks a bound does.
    pub(in crate::code::eval) fn has_compared(&mut self) -> bool {
        self.frame().compares
    }
}
