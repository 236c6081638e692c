//! What running code reads from, and writes to, the objects that outlive it.
//!
//! The reads say when a function's summary, or a route's body, no longer holds. The writes are taken back after each
//! route, so that no route sees another's by accident, and are then given to all routes as possible values.

use std::cell::Cell;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::likeness::Likeness;
use super::object::Revision;
use super::{Given, Handle, Host, Machine, Value};
use crate::code::ir::Name;
use crate::model::{HOLE, Outcomes, Span};

#[derive(Default)]
pub(super) struct Log<'a> {
    /// At start-up every object lasts, and only those made up to this moment are logged.
    pub horizon: u32,
    pub reads: Vec<Read<'a>>,
    pub writes: Vec<Write<'a>>,
}

pub(super) enum Read<'a> {
    Field(Handle<'a>, Name, Option<Value<'a>>),
    /// A list or a record, of which any part may have been used.
    Whole(Handle<'a>, Revision),
    Call(Rc<Reads<'a>>),
}

pub(super) struct Reads<'a> {
    all: Box<[Read<'a>]>,
    /// The count of shared writes at which they were last found to hold.
    checked: Cell<Option<u32>>,
}

pub(super) struct Write<'a> {
    pub object: Handle<'a>,
    pub key: Name,
    pub before: Option<Given<'a>>,
}

/// What a field held before some code ran, and after.
pub(super) struct Change<'a> {
    pub object: Handle<'a>,
    pub key: Name,
    pub before: Option<Value<'a>>,
    pub after: Given<'a>,
}

/// All that one route, job or swept function did with shared objects.
pub struct Footprint<'a> {
    pub(super) began: u32,
    reads: Rc<Reads<'a>>,
    changes: Box<[Change<'a>]>,
}

impl<'a> Read<'a> {
    pub fn object(&self) -> Option<&Handle<'a>> {
        match self {
            Self::Field(object, ..) | Self::Whole(object, _) => Some(object),
            Self::Call(_) => None,
        }
    }

    fn place(&self) -> (usize, usize) {
        match self {
            Self::Field(object, key, _) => (object.address(), key.address()),
            Self::Whole(object, _) => (object.address(), 0),
            Self::Call(inner) => (Rc::as_ptr(inner).addr(), 0),
        }
    }
}

impl<'a> Reads<'a> {
    /// Only the first read of each place is kept, since a later one can differ only by what the code itself wrote.
    pub fn new(all: impl Iterator<Item = Read<'a>>) -> Rc<Self> {
        let mut seen = FxHashSet::with_capacity_and_hasher(all.size_hint().1.unwrap_or(0), FxBuildHasher);
        let all = all.filter(|read| seen.insert(read.place())).collect();
        Rc::new(Self { all, checked: Cell::new(None) })
    }

    /// Whether they would give the same now. What the code went on to change itself is left out.
    pub fn hold(&self, writes_so_far: u32, own: &[Change<'a>], likeness: Likeness) -> bool {
        if self.checked.get() == Some(writes_so_far) {
            return true;
        }
        let mut is_unconditional = true;
        for read in &self.all {
            let (holds, is_excused) = match read {
                Read::Field(object, key, seen) => (
                    likeness.holds(object.read().fields.get(*key).map(|(value, _)| value), seen.as_ref()),
                    own.iter().any(|change| change.object == *object && change.key == *key),
                ),
                Read::Whole(object, seen) => {
                    (object.revision() == *seen, own.iter().any(|change| change.object == *object))
                }
                Read::Call(inner) => {
                    let is_excused = inner.hold(writes_so_far, own, likeness);
                    (inner.checked.get() == Some(writes_so_far), is_excused)
                }
            };
            if !holds && !is_excused {
                return false;
            }
            is_unconditional &= holds;
        }
        if is_unconditional {
            self.checked.set(Some(writes_so_far));
        }
        true
    }
}

impl Footprint<'_> {
    /// Keeps only what other entries may be given, for an entry that will not run again.
    pub fn forget_reads(&mut self) {
        self.reads = Reads::new(std::iter::empty());
        let changes = std::mem::take(&mut self.changes).into_iter();
        self.changes = changes.filter(|change| change.object.read().lasting).collect();
    }
}

/// Each field that the writes left with another value, once.
pub(super) fn changes<'a>(writes: &[Write<'a>]) -> Vec<Change<'a>> {
    let mut firsts: IndexMap<(u32, Name), &Write, FxBuildHasher> = IndexMap::default();
    for write in writes {
        firsts.entry((write.object.born(), write.key)).or_insert(write);
    }
    let change = |Write { object, key, before }: &Write<'a>| {
        let before = before.as_ref().map(|(value, _)| value.clone());
        Some(Change { object: object.clone(), key: *key, before, after: object.entry(key)? })
    };
    firsts.into_values().filter_map(change).collect()
}

fn is_blank(value: Option<&Value>) -> bool {
    value.is_none_or(|value| value.is_nothing() || value.as_str() == Some(""))
}

/// Functions, classes and modules are taken to stay what they are.
pub(super) fn is_definition(value: &Value) -> bool {
    match value {
        Value::Object(object) => object.definition().is_some() || object.file().is_some(),
        other => matches!(other, Value::Function(_) | Value::Named(_) | Value::Lazy(..)),
    }
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// Whether other entries than the running one can reach the object.
    pub(super) fn is_shared(&self, object: &Handle<'a>) -> bool {
        let object = object.read();
        object.lasting || object.born <= self.entry_began
    }

    /// Whether the running flow made the object for itself. At start-up, where all objects last, only that tells.
    pub(super) fn is_own(&self, object: &Handle<'a>) -> bool {
        if self.flow.mode.starting { object.read().flow == self.flow.began } else { !self.is_shared(object) }
    }

    fn is_logged(&self, object: &Handle<'a>) -> bool {
        if self.flow.mode.starting { object.born() <= self.log.horizon } else { self.is_shared(object) }
    }

    pub(in crate::code::eval) fn note_read(&mut self, object: &Handle<'a>, name: Name) {
        if !self.is_logged(object) {
            return;
        }
        let given = object.entry(name);
        if given.as_ref().is_some_and(|(value, _)| is_definition(value)) {
            return;
        }
        if let Some((value, span)) = &given {
            self.note_shared_state(object, name, value, *span);
            if let Some(collection) = value.object().filter(|inner| inner.is_collection()) {
                self.log.reads.push(Read::Whole(collection.clone(), collection.revision()));
            }
        }
        self.log.reads.push(Read::Field(object.clone(), name, given.map(|(value, _)| value)));
    }

    /// Gets a record of which only the field `key` is used, so that a change to another outdates nothing.
    pub(in crate::code::eval) fn for_one_field(
        &mut self,
        key: &str,
        get: impl FnOnce(&mut Self) -> Option<Given<'a>>,
    ) -> Option<Given<'a>> {
        let first = self.log.reads.len();
        let given = get(self)?;
        if let Value::Object(record) = &given.0
            && record.has(key)
        {
            let is_whole = |read: &mut Read<'a>| matches!(read, Read::Whole(whole, _) if whole == record);
            self.log.reads.extract_if(first.., is_whole).for_each(drop);
            self.note_read(record, key.into());
        }
        Some(given)
    }

    /// Sets a field, and returns what it held.
    pub(super) fn write_field(&mut self, object: &Handle<'a>, key: Name, given: Given<'a>) -> Option<Given<'a>> {
        if !object.is_local() && given.0.object().is_some_and(Handle::is_library) && self.is_own(object) {
            self.flow.earliest.equipped = self.flow.earliest.equipped.min(object.born());
        }
        let before = object.put(key, given.0, given.1);
        self.note_write(object, key, &before);
        before
    }

    pub(super) fn note_write(&mut self, object: &Handle<'a>, key: Name, before: &Option<Given<'a>>) {
        if self.is_shared(object) && *object != self.frame().scope {
            self.shared_writes += 1;
            self.note_checked(object, key);
        }
        if self.is_logged(object) {
            self.log.writes.push(Write { object: object.clone(), key, before: before.clone() });
        }
    }

    /// Says that the object may have items or fields that aren't known. No entry takes that back, so code that is
    /// switched off says it only of its own objects.
    pub(in crate::code::eval) fn leave_open(&mut self, object: &Handle<'a>) {
        if !(object.read().open || self.flow.mode.switched_off && self.is_shared(object)) {
            object.open_if(true);
            self.shared_writes += u32::from(object.revision().1);
        }
    }

    fn take_back(&mut self, writes: Vec<Write<'a>>) {
        self.shared_writes += u32::from(!writes.is_empty());
        for Write { object, key, before } in writes.into_iter().rev() {
            object.restore(key, before);
        }
    }

    /// Runs a route, a job or a swept function, and takes back what it wrote to shared objects.
    pub(in crate::code::eval) fn isolated(&mut self, work: impl FnOnce(&mut Self)) -> Footprint<'a> {
        (self.entry_began, self.log) = (self.tick(), Log::default());
        work(self);
        let Log { reads, writes, .. } = std::mem::take(&mut self.log);
        // A field that a branch took away again was still the entry's own to read.
        for Write { object, key, .. } in writes.iter().filter(|write| !write.object.has(write.key)) {
            object.put(*key, Value::Missing, object.span());
        }
        let changes = changes(&writes);
        self.take_back(writes);
        Footprint { began: self.entry_began, reads: Reads::new(reads.into_iter()), changes: changes.into() }
    }

    /// Runs start-up work that may never run, and keeps only what it put in fields that were blank.
    pub(super) fn only_filling_blanks(&mut self, work: impl FnOnce(&mut Self)) {
        self.log.horizon = self.moment;
        (self.flow.fuel, self.flow.may_use_reserve) = (super::limits::STEPS_FOR_AN_ASSIGNER, false);
        work(self);
        let writes = std::mem::take(&mut self.log.writes);
        let changes = changes(&writes);
        self.take_back(writes);
        for Change { object, key, before, after: (value, span) } in changes {
            if !object.read().lasting || is_blank(before.as_ref()) {
                object.put(key, value, span);
            }
        }
    }

    pub(in crate::code::eval) fn is_older_than_entry(&self, object: &Handle<'a>) -> bool {
        object.born() < self.entry_began
    }

    /// Whether the entry read something that has another value now.
    pub(in crate::code::eval) fn is_outdated(&self, footprint: &Footprint<'a>) -> bool {
        !footprint.reads.hold(self.shared_writes, &footprint.changes, self.likeness())
    }

    /// Gives each shared field the values that entries assign to it, beside the one that start-up left.
    /// An entry that is not known to run only fills blanks.
    pub(in crate::code::eval) fn share_writes<'f>(&mut self, entries: impl Iterator<Item = (&'f Footprint<'a>, bool)>)
    where
        'a: 'f,
    {
        let mut assigned: IndexMap<(u32, Name), (&Change, Vec<Given>), FxBuildHasher> = IndexMap::default();
        for (change, is_known_to_run) in
            entries.flat_map(|(entry, runs)| entry.changes.iter().zip([runs].into_iter().cycle()))
        {
            for value in self.worth_sharing(change, is_known_to_run) {
                let (_, values) = assigned.entry((change.object.born(), change.key)).or_insert((change, Vec::new()));
                // Each route makes its own object at one place, and any of them stands for all.
                let place = value.object().map_or(change.after.1, Handle::span);
                let is_alike = |(known, at): &Given<'a>| known.same(value) || value.object().is_some() && *at == place;
                if !values.iter().any(is_alike) {
                    values.push((value.clone(), place));
                }
            }
        }
        for (Change { object, key, after: (_, span), .. }, values) in assigned.into_values() {
            let span = object.entry(key).map_or(*span, |(_, written): (Value, Span)| written);
            let first = object.get(key).or_else(|| self.own_member(object, *key, span)).unwrap_or(Value::Missing);
            let all = std::iter::once(first).chain(values.into_iter().map(|(value, _)| value));
            object.put(*key, Value::cases(all.map(|value| (Outcomes::ALL, value))), span);
            self.shared_writes += 1;
        }
    }

    fn worth_sharing<'c>(&self, change: &'c Change<'a>, is_known_to_run: bool) -> Vec<&'c Value<'a>> {
        let Change { object, key, before, after } = change;
        let is_request = object.is_library() && object.made().is_none() && !self.influences.is_checked(object, *key);
        if !object.read().lasting || is_request || key.contains(HOLE) {
            return Vec::new();
        }
        let values = after.0.each_case().map(|(_, value)| value);
        if self.influences.is_checked(object, *key) {
            return values.collect();
        }
        match before {
            _ if is_blank(before.as_ref()) => {
                let may_direct = |value: &&Value| match value {
                    Value::Text(text) => text.may_direct_a_call(),
                    Value::Object(object) => !object.is_empty_collection(),
                    Value::Number(_) => is_known_to_run,
                    other => matches!(other, Value::Function(_) | Value::Bound(_)),
                };
                values.filter(may_direct).collect()
            }
            // A flag or a counter that some function assigns is read as unknown already.
            Some(first) if first.is_opaque() || self.assigners.may_fill(*key, first) => Vec::new(),
            Some(first) if is_known_to_run => values
                .filter(|value| !value.same(first) && (first.object().is_none() || value.object().is_some()))
                .collect(),
            _ => Vec::new(),
        }
    }
}
