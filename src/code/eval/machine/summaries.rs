//! What a call of a costly function came to, kept and replayed.
//!
//! A summary is replayed when the arguments have the same contents and all that the call read from shared objects
//! still holds. It repeats the call's writes too, so a replay gives what another run would.
//!
//! A function such as a logger is called with another text from each of a thousand places. Once it has twice come to
//! the same for arguments that differ only in what can't be a setting, an address or a client, it is taken
//! to go on doing so. Past a limit on steps, so is every one that sends nothing, what it read is no longer checked, and
//! the evaluation says that it is approximate.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::circumstances::{Asked, Circumstances};
use super::copies::Copier;
use super::flow::Earliest;
use super::habits::Habit;
use super::influence::Influence;
use super::invoke::is_known_call;
use super::keys::CallKey;
use super::shared::{self, Change, Read, Reads};
use super::{Arguments, Closure, Handle, Host, Machine, Mark, Sleep, Thrown, Value, repeated_calls, tree};
use crate::code::ir::Function;
use crate::model::{Body, Call, Cause, Layer, Outcomes, Span};

/// A function that takes fewer steps than this is quicker to run than to look up.
const COSTLY: u64 = 80;
/// The summaries that are kept for one key, each for another state of the shared objects.
const MOST_STATES: usize = 4;
/// A summary is forgotten once this many more have been made since it was, or since it was last replayed.
const KEPT_WHEN_NEW: u32 = 12_288;
const KEPT_WHEN_USED: u32 = 24_576;
/// Work that registers something and calls nothing is replayed by its outline only if it takes this many steps.
const VERY_COSTLY: u64 = 300;

#[derive(Default)]
pub(super) struct Summaries<'a> {
    by_key: FxHashMap<(u128, u64), Vec<Rc<Summary<'a>>>>,
    by_outline: FxHashMap<(u64, u64), Rc<Summary<'a>>>,
    made: u32,
    habits: FxHashMap<Span, Habit>,
}

struct Summary<'a> {
    reads: Rc<Reads<'a>>,
    /// When the call began. Each replay gets its own copy of what was made since.
    began: u32,
    flow: u32,
    /// The objects that its arguments led to, by their moment of birth.
    given: Vec<u32>,
    results: Results<'a>,
    body: Body,
    size: u32,
    /// The deadlines of its callers that its calls may carry. It holds only while those callers run.
    carried: Vec<Arc<Layer>>,
    /// The count of summaries at which it is forgotten.
    kept_until: Cell<u32>,
    sleeps: Vec<Sleep>,
    live: Outcomes,
    doubtful: Outcomes,
    sends: u32,
    latest_call: Option<Arc<Call>>,
    /// What its result rests on, beyond what it was given.
    influence: Option<Influence>,
    asked: Asked,
    calls_cache: bool,
    /// It runs a lambda that it is given.
    calls_back: bool,
    /// It puts a client in an object that it is given.
    equips: bool,
    /// A replay leaves something out: a change to what a library keeps, or a call back to a running function.
    is_partial: bool,
}

/// All of a call's outcome that can hold objects.
struct Results<'a> {
    value: Value<'a>,
    thrown: Vec<Thrown<'a>>,
    shared: Vec<Change<'a>>,
    /// The given objects that it changed, by their index, each with a copy of its new contents.
    given: Vec<(usize, Handle<'a>)>,
}

/// The state before a call that may be summarised.
struct Recording<'a> {
    key: CallKey<'a>,
    changes_before: Vec<u32>,
    began: u32,
    outer_horizon: u32,
    outer_doubtful: Outcomes,
    outer_earliest: Earliest,
    outer_asked: Asked,
    spent: u64,
    reads: usize,
    writes: usize,
    sends: u32,
    helper_sends: u32,
}

impl<'a> Summaries<'a> {
    fn habit(&mut self, function: Span) -> &mut Habit {
        self.habits.entry(function).or_default()
    }

    fn alike(&self, key: &CallKey<'a>, circumstances: u64) -> Option<&Rc<Summary<'a>>> {
        let without_lambdas = self.by_outline.get(&(key.outline, circumstances)).filter(|summary| !summary.calls_back);
        without_lambdas.or_else(|| self.by_outline.get(&(key.outline_with_lambdas, circumstances)))
    }

    fn add(&mut self, function: Span, key: CallKey<'a>, summary: Summary<'a>) {
        let summary = Rc::new(summary);
        let habit = self.habit(function);
        habit.asks = habit.asks.and(summary.asked);
        let asks = habit.asks;
        let outline = if summary.calls_back { key.outline_with_lambdas } else { key.outline };
        let outline = (outline, key.circumstances.digest(asks));
        let is_tied = summary.is_tied_to_arguments(&key.reached);
        let earlier = if is_tied { None } else { self.by_outline.insert(outline, summary.clone()) };
        self.habit(function).note_summary(earlier.map(|earlier| earlier.agrees_with(&summary)));
        if let Some(whole) = key.whole_in(key.circumstances, asks).filter(|_| !summary.is_partial) {
            let states = self.by_key.entry(whole).or_insert_with(|| Vec::with_capacity(1));
            states.truncate(MOST_STATES - 1);
            states.insert(0, summary);
        }
        self.made += 1;
        if self.made.is_multiple_of(KEPT_WHEN_NEW / 4) {
            self.forget_unused();
        }
    }

    /// Most summaries are never replayed, and would be most of the memory that a large program takes.
    fn forget_unused(&mut self) {
        let is_kept = |summary: &Rc<Summary>| summary.kept_until.get() >= self.made;
        self.by_outline.retain(|_, summary| is_kept(summary));
        self.by_key.retain(|_, states| {
            states.retain(is_kept);
            !states.is_empty()
        });
    }
}

impl<'a> Summary<'a> {
    /// Whether it hands back, or sets up, one of the objects that it was given.
    fn is_tied_to_arguments(&self, given: &[Handle<'a>]) -> bool {
        let is_given = |value: &Value<'a>| match value {
            Value::Object(object) => given.contains(object),
            Value::Function(_) | Value::Bound(_) => true,
            _ => false,
        };
        self.equips
            || self.results.value.each_case().any(|(_, value)| is_given(value))
            || self.results.given.iter().any(|(_, object)| object.is_library())
    }

    fn agrees_with(&self, other: &Self) -> bool {
        let direction = |summary: &Self| {
            let mut calls = FxHashSet::default();
            summary.body.each_call(&mut |call| {
                if !call.protocol.is_datastore() {
                    calls.insert((call.span, call.address.clone(), call.only_reads));
                }
            });
            let texts = summary.results.value.each_case().filter_map(|(_, value)| value.as_str().map(String::from));
            (calls, texts.collect::<Vec<_>>(), summary.results.value.as_number().exact().map(f64::to_bits))
        };
        direction(self) == direction(other)
    }
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// Replays the call if it is known, and else runs it with `run`.
    pub(super) fn summarised(
        &mut self,
        closure: &Closure<'a>,
        this: &Value<'a>,
        arguments: Arguments<'a>,
        run: impl FnOnce(&mut Self, Arguments<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let function = closure.function;
        let habit = *self.summaries.habit(function.span);
        // Generated functions that call each other are a parser's.
        let may_give_up = self.is_hurried() || self.program.scan.files.is_generated(function.span.file);
        // A decorator's wrapper stands for other work each time that it is made.
        let is_given_work =
            || closure.is_decorators_wrapper() || arguments.values().any(|given| self.is_callable(given));
        if may_give_up && habit.only_goes_round() && !is_given_work() {
            return Value::unknown(Cause::Limit);
        }
        // A retry's limit shows in the tests that its rounds make, and a replay makes none.
        let may_test_limit = self.flow.mode.replaying
            && habit.only_tests
            && arguments.values().any(|given| matches!(given, Value::Number(_)));
        let key = (!habit.is_cheap && !may_test_limit).then(|| self.call_key((closure, this, &arguments)));
        if let Some(value) = key.as_ref().and_then(|key| self.replay(key, function, &habit)) {
            return value;
        }
        let (mark, spent, recording) = (self.mark(), self.spent, key.map(|key| self.record(key)));
        let (tests, sends) = (self.flow.compared.len(), self.flow.sends);
        let value = run(self, arguments);
        let body = repeated_calls::without_repeats(tree::sequence(self.steps_since(mark)), mark.live);
        let thrown = super::errors::distinct(self.thrown_since(mark));
        let is_costly = self.spent - spent >= COSTLY;
        if is_costly || !habit.is_cheap {
            let only_tests = self.flow.compared.len() > tests && self.flow.sends == sends;
            self.summaries.habit(function.span).note_run(is_costly, only_tests);
        }
        if let Some(recording) = recording {
            let doubtful = self.flow.doubtful;
            self.flow.doubtful |= recording.outer_doubtful;
            self.log.horizon = recording.outer_horizon;
            if may_give_up && self.flow.earliest.called_again != u32::MAX {
                let is_local = !self.has_effects_since(&recording) && !body.any(&is_known_call);
                self.summaries.habit(function.span).note_cycle(self.spent - spent, is_local);
            }
            if is_costly
                && let Some(summary) = self.summary_of(&recording, function, (mark, doubtful), (&value, &body, &thrown))
            {
                self.summaries.add(function.span, recording.key, summary);
            }
            self.flow.earliest = self.flow.earliest.with(recording.outer_earliest);
            self.note_asked(recording.outer_asked);
        }
        self.flow.thrown.extend(thrown);
        self.emit(body);
        value
    }

    fn replay(&mut self, key: &CallKey<'a>, function: &Function, habit: &Habit) -> Option<Value<'a>> {
        let is_running = |carried: &Arc<Layer>| self.flow.deadlines.iter().any(|known| Arc::ptr_eq(known, carried));
        let is_in_time = |summary: &&Rc<Summary<'a>>| summary.carried.iter().all(is_running);
        let likeness = self.likeness();
        let holds = |summary: &&Rc<Summary<'a>>| {
            let starts_alike =
                |change: &Change<'a>| likeness.holds(change.object.get(change.key).as_ref(), change.before.as_ref());
            let own = &summary.results.shared;
            own.iter().all(starts_alike) && summary.reads.hold(self.shared_writes, own, likeness)
        };
        let usable = || [key.circumstances].into_iter().chain(key.circumstances.in_full());
        let states = usable().filter_map(|usable| self.summaries.by_key.get(&key.whole_in(usable, habit.asks)?));
        let exact = states.flatten().filter(is_in_time).find(holds);
        let given = if exact.is_some() { &key.reached[..] } else { &[] };
        // A loop that is run again only for its count needs no more than the outline of what it calls.
        let is_rough_enough = self.is_hurried() || self.flow.mode.replaying;
        // Even in a hurry, what sends has to have shown that it doesn't depend on the rest of its arguments.
        let is_trusted = |summary: &Summary| {
            habit.is_trusted() || self.is_hurried() && (summary.sends == 0 || self.flow.mode.replaying)
        };
        let is_only_work = |summary: &Summary| self.flow.mode.replaying && summary.sends > 0 && !summary.calls_back;
        let serves = |summary: &&Rc<Summary<'a>>| {
            is_only_work(summary) || (is_trusted(summary) && (is_rough_enough || holds(summary)))
        };
        let alike_in = |usable: Circumstances| self.summaries.alike(key, usable.digest(habit.asks));
        let alike = || usable().filter_map(alike_in).filter(is_in_time).find(serves);
        let summary = exact.or_else(alike)?.clone();
        summary.kept_until.set(self.summaries.made + KEPT_WHEN_USED);
        let in_place_of = summary.given.iter().copied().zip(given.iter().cloned());
        let results =
            self.copy_results(&summary.results, &mut Copier::new(summary.began, summary.flow, in_place_of))?;
        for Change { object, key, after: (value, span), .. } in results.shared {
            self.store(&object, key, value, span);
        }
        for (index, contents) in results.given {
            given.get(index).into_iter().for_each(|object| self.refill(object, &contents));
        }
        // A step that is emitted takes memory too, so it costs more than one that is evaluated.
        self.spend(2 * summary.size, function.head);
        self.emit(summary.body.clone());
        self.log.reads.push(Read::Call(summary.reads.clone()));
        if summary.calls_back {
            self.flow.earliest.called_back = 0;
        }
        if summary.calls_cache {
            self.note_cache_call();
        }
        self.note_asked(summary.asked);
        self.add_influence(summary.influence);
        let flow = &mut self.flow;
        flow.thrown.extend(results.thrown);
        flow.sleeps.extend_from_slice(&summary.sleeps);
        flow.live = summary.live;
        flow.doubtful |= summary.doubtful;
        flow.sends += summary.sends;
        flow.earliest.carried = summary.carried.iter().map(|layer| layer.entered).fold(flow.earliest.carried, u32::min);
        flow.latest_call = summary.latest_call.clone().or(flow.latest_call.take());
        Some(results.value)
    }

    fn record(&mut self, key: CallKey<'a>) -> Recording<'a> {
        let began = self.tick();
        Recording {
            changes_before: key.reached.iter().map(|object| object.read().changes).collect(),
            key,
            began,
            outer_horizon: std::mem::replace(&mut self.log.horizon, began),
            outer_doubtful: std::mem::take(&mut self.flow.doubtful),
            outer_earliest: std::mem::replace(&mut self.flow.earliest, Earliest::NONE),
            outer_asked: self.flow.asked.take(),
            spent: self.spent,
            reads: self.log.reads.len(),
            writes: self.log.writes.len(),
            sends: self.flow.sends,
            helper_sends: self.flow.helper_sends.0,
        }
    }

    fn has_effects_since(&self, recording: &Recording<'a>) -> bool {
        self.flow.earliest.affected <= recording.began
    }

    fn summary_of(
        &mut self,
        recording: &Recording<'a>,
        function: &Function,
        (mark, doubtful): (Mark, Outcomes),
        (value, body, thrown): (&Value<'a>, &Body, &[Thrown<'a>]),
    ) -> Option<Summary<'a>> {
        let (key, began) = (&recording.key, recording.began);
        if self.flow.earliest.awaited <= began {
            return None;
        }
        let (helper_sends, helper) = self.flow.helper_sends;
        let is_only_counted = self.flow.mode.replaying;
        let names_caller = helper_sends > recording.helper_sends && helper == function.span.file && !is_only_counted;
        let has_effects = self.has_effects_since(recording);
        let may_skip_effects = !self.flow.mode.starting
            && self.spent - recording.spent >= VERY_COSTLY
            && (self.is_hurried() || !body.has_calls());
        // Functions that call each other and no service, as a parser's do, come to little wherever they are entered.
        let is_cut_short = self.flow.earliest.called_again <= began || self.flow.fuel == 0;
        let is_local_work = self.is_hurried() && self.flow.fuel > 0 && !body.any(&is_known_call);
        if (has_effects && !may_skip_effects && !is_only_counted) || (is_cut_short && !is_local_work) || names_caller {
            return None;
        }
        let mut shared = shared::changes(&self.log.writes[recording.writes..]);
        // At start-up the log also has what the key has by its contents, and what the call made.
        let is_starting = self.flow.mode.starting;
        let is_outside =
            |object: &Handle<'a>| !is_starting || (object.born() <= began && !key.reached.contains(object));
        shared.retain(|change| is_outside(&change.object));
        let changed = key.reached.iter().zip(&recording.changes_before).enumerate();
        let changed = changed.filter(|(_, (object, before))| object.read().changes != **before);
        let given = changed.map(|(index, (object, _))| (index, object.clone())).collect();
        let results = Results { value: value.clone(), thrown: thrown.to_vec(), shared, given };
        let results = self.copy_results(&results, &mut Copier::new(began, self.flow.began, []))?;
        let reads = self.log.reads.extract_if(recording.reads.., |read| read.object().is_none_or(is_outside));
        let reads = Reads::new(reads);
        self.log.reads.push(Read::Call(reads.clone()));
        let sends = self.flow.sends - recording.sends;
        Some(Summary {
            reads,
            began,
            flow: self.flow.began,
            given: key.reached.iter().map(Handle::born).collect(),
            results,
            body: body.clone(),
            size: tree::size(body),
            carried: self.flow.deadlines.iter().filter(|_| self.flow.earliest.carried <= began).cloned().collect(),
            kept_until: Cell::new(self.summaries.made + KEPT_WHEN_NEW),
            sleeps: self.flow.sleeps.get(mark.sleeps..).unwrap_or_default().to_vec(),
            live: self.flow.live,
            doubtful,
            sends,
            latest_call: if sends > 0 { self.flow.latest_call.clone() } else { None },
            influence: self.flow.influences.value.filter(|own| Some(*own) != key.circumstances.influences.value),
            asked: self.flow.asked.get(),
            calls_cache: self.flow.cache_called > began,
            calls_back: self.flow.earliest.called_back <= began,
            equips: self.flow.earliest.equipped <= began,
            is_partial: has_effects || is_cut_short,
        })
    }

    fn copy_results(&mut self, results: &Results<'a>, copier: &mut Copier<'a>) -> Option<Results<'a>> {
        let mut copy = Results {
            value: self.copy(&results.value, copier)?,
            thrown: Vec::new(),
            shared: Vec::new(),
            given: Vec::new(),
        };
        for thrown in &results.thrown {
            copy.thrown.push(Thrown { error: self.copy(&thrown.error, copier)?, ..*thrown });
        }
        for Change { object, key, before, after: (value, span) } in &results.shared {
            let after = (self.copy(value, copier)?, *span);
            copy.shared.push(Change { object: object.clone(), key: *key, before: before.clone(), after });
        }
        for (index, object) in &results.given {
            copy.given.push((*index, self.copy_contents(object, copier)?));
        }
        Some(copy)
    }
}
