//! Runs the IR: values, scopes, classes, branches, loops, errors and calls.
//!
//! It runs code once for all the ways that the latest call can end. `live` is the set of those outcomes under which
//! the current line is reached, and a test on a status or an error splits that set. What it emits is a `Body`.

mod arguments;
mod assigners;
mod branch;
mod circumstances;
mod classes;
mod collections;
mod copies;
mod counters;
mod dead_ends;
mod deadlines;
mod doubts;
mod emitting;
mod errors;
mod expression;
mod fields;
mod flow;
mod guarded;
mod habits;
mod host;
mod influence;
mod invoke;
mod keys;
mod library;
mod likeness;
mod limits;
mod logs;
mod loop_shape;
mod loops;
mod members;
mod methods;
mod named;
mod object;
mod once;
mod operators;
mod own_options;
mod promises;
mod questions;
mod recall;
mod recovery;
mod recursion;
mod reentry;
mod repeat;
mod repeated_calls;
mod resources;
mod results;
mod returned;
mod rounds;
mod scopes;
mod shared;
mod sleeps;
mod slept;
mod started;
mod statement;
mod summaries;
mod surfacing;
mod sweep;
mod tasks;
mod text;
pub mod tree;
mod value;
mod variables;

use rustc_hash::{FxHashMap, FxHashSet};

pub use arguments::{Arguments, Given, field_at};
pub use flow::{Mark, Mode, Thrown};
pub use host::{Event, Host, MethodCall};
pub use influence::Influence;
pub use invoke::Called;
pub use library::{Held, Insertion, Library};
pub use limits::{MOST_DISPATCHED, MOST_MOUNTS, MOST_SETTINGS, MOST_SIGNALS};
pub use object::{Handle, Shape};
pub use operators::truth_in;
pub use shared::Footprint;
pub use surfacing::Surfaces;
pub use sweep::Swept;
pub use text::{formatted, to_number};
pub use value::{Closure, Number, Str, Truth, Value};

use super::reuse::Read;
use crate::code::ir::Name;
use crate::code::models::{Catalog, Version};
use crate::code::program::Program;
use crate::code::program::language::{Language, Traits};
use crate::code::program::modules::Modules;
use crate::model::{Environment, ErrorType, FileId, Gaps, Span};
use flow::{Flow, Frame};
use slept::Sleep;

pub struct Machine<'a, H> {
    pub program: &'a Program<'a>,
    pub catalog: &'a Catalog,
    pub(super) host: H,
    pub(super) traits: Traits,
    language: &'static dyn Language,
    modules: &'a Modules<'a>,
    variables: variables::Variables<'a>,
    flow: Flow<'a>,
    /// Counts objects, layers and labels, and so orders them in time.
    moment: u32,
    nesting: u32,
    /// Steps that are left for entries that use up their own.
    reserve: u32,
    /// The steps taken so far, and the number at which the whole evaluation is given up.
    spent: u64,
    budget: u64,
    /// The moment at which the running route, job or swept function began.
    entry_began: u32,
    log: shared::Log<'a>,
    /// Counts the changes to shared objects, so that reads are checked again only after one.
    shared_writes: u32,
    influences: influence::Influencers,
    loaded: FxHashMap<FileId, Handle<'a>>,
    app_state: Handle<'a>,
    /// What each branch that fills a blank left there. It is an object so that branches and entries take it back.
    filled: Handle<'a>,
    /// What each import of each file leads to.
    resolved: FxHashMap<(FileId, Name), Option<FileId>>,
    /// The wildcard import of each file in which each name was found.
    in_wildcard: FxHashMap<(FileId, Name), Name>,
    /// Each pair of names that has been joined by a dot.
    dotted: FxHashMap<(Name, Name), Name>,
    /// The texts that the program's files have been searched for.
    mentioned: FxHashMap<Name, bool>,
    suggestions: FxHashMap<Name, named::Suggestions>,
    captured: object::Captured<'a>,
    packages: FxHashMap<&'a str, Handle<'a>>,
    versions: FxHashMap<&'a str, Option<Version>>,
    error_types: FxHashMap<errors::ErrorName, ErrorType>,
    summaries: summaries::Summaries<'a>,
    answers: questions::Answers<'a>,
    earlier_counts: rounds::EarlierCounts,
    declared_clients: returned::DeclaredClients,
    /// Of each function that calls itself, whether it is written as a retry is.
    may_retry: FxHashMap<Span, bool>,
    /// The calls that are run where their promise is waited for, each with the moment at which it last was.
    handed_over: FxHashMap<Span, u32>,
    /// Of each assigned call, whether its function goes on to race or abort it.
    limited_later: FxHashMap<Span, bool>,
    /// Of each call that starts a task, whether its function waits for that.
    collected: FxHashMap<Span, Option<tasks::Collected>>,
    /// The coroutines and generators that code with no model has wrapped.
    wrapped_unseen: FxHashSet<Span>,
    idle_logs: logs::IdleLogs,
    classes: classes::Classes<'a>,
    sweep: sweep::Sweep<'a>,
    assigners: assigners::Assigners<'a>,
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn new(
        host: H,
        program: &'a Program<'a>,
        modules: &'a Modules<'a>,
        catalog: &'a Catalog,
        environment: &'a Environment,
        budget: u64,
    ) -> Self {
        let mut machine = Self {
            program,
            catalog,
            host,
            traits: program.language.traits(),
            language: program.language,
            modules,
            variables: variables::Variables::of(environment),
            flow: Flow::new(Mode::STARTING, u32::MAX),
            moment: 1,
            nesting: 0,
            reserve: limits::STEPS_IN_RESERVE,
            spent: 0,
            budget,
            entry_began: 0,
            log: shared::Log::default(),
            shared_writes: 0,
            influences: influence::Influencers::default(),
            loaded: FxHashMap::default(),
            app_state: Handle::new(Shape::Scope { parent: None }, Span::start_of(FileId(0)), 1, true),
            filled: Handle::new(Shape::Scope { parent: None }, Span::start_of(FileId(0)), 0, false),
            resolved: FxHashMap::default(),
            in_wildcard: FxHashMap::default(),
            dotted: FxHashMap::default(),
            mentioned: FxHashMap::default(),
            suggestions: FxHashMap::default(),
            captured: object::Captured::default(),
            packages: FxHashMap::default(),
            versions: FxHashMap::default(),
            error_types: FxHashMap::default(),
            summaries: summaries::Summaries::default(),
            answers: FxHashMap::default(),
            earlier_counts: FxHashMap::default(),
            declared_clients: FxHashMap::default(),
            may_retry: FxHashMap::default(),
            handed_over: FxHashMap::default(),
            limited_later: FxHashMap::default(),
            collected: FxHashMap::default(),
            wrapped_unseen: FxHashSet::default(),
            idle_logs: FxHashMap::default(),
            classes: classes::Classes::default(),
            sweep: sweep::Sweep::default(),
            assigners: assigners::Assigners::default(),
        };
        let scope = machine.make(Shape::Scope { parent: None }, Span::start_of(FileId(0)));
        machine.push_frame(scope, "".into());
        machine
    }

    /// Frees the heap, and says which variables were read.
    pub(super) fn finish(self) -> Read {
        // Scopes and the closures in them point at each other, so they have to be taken apart to be freed.
        for scope in self.loaded.values().cloned().chain(self.captured.alive()) {
            scope.write().fields = Default::default();
        }
        self.variables.read()
    }

    pub(super) fn tick(&mut self) -> u32 {
        self.moment += 1;
        self.moment
    }

    pub fn make(&mut self, shape: Shape<'a>, span: Span) -> Handle<'a> {
        let object = Handle::new(shape, span, self.tick(), self.flow.mode.starting);
        object.write().flow = self.flow.began;
        object
    }

    pub fn list(&mut self, mut items: Vec<Value<'a>>, span: Span) -> Value<'a> {
        let is_cut = self.cut_items(&mut items, span);
        let list = self.make(Shape::List(items), span);
        if is_cut {
            list.open_if(true);
        }
        Value::Object(list)
    }

    pub fn gaps(&self) -> &'a Gaps {
        self.modules.gaps
    }

    /// Where the service's command is written.
    pub fn command_span(&self) -> Option<Span> {
        self.program.commands.first()?.span
    }

    /// The package's version, if the repository pins it.
    pub fn version(&mut self, package: &'a str) -> Option<Version> {
        let (language, scan) = (self.language, &self.program.scan);
        self.versions.entry(package).or_insert_with(|| language.version(scan, package)).clone()
    }
}
