//! The order of reading: start-up, then each route and job, then what nothing known calls.
//!
//! Each entry runs alone on the heap that start-up left. Then what they all assigned is shared, and those that had
//! read any of it run once more, so the order in which they are written changes nothing.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Arguments, Evaluator, Handler, Mode, Value};
use crate::code::eval::machine::{Footprint, Swept};
use crate::code::program::function;
use crate::model::{Behaviour, Body, Call, GapKind, LayerKind, Methods, Protocol, Route, Setting, Span, Trigger};

#[derive(Clone)]
enum Entry<'a> {
    Handler(usize),
    Middleware(usize),
    Swept(Swept<'a>),
}

struct Run<'a> {
    entry: Entry<'a>,
    footprint: Footprint<'a>,
    routes: Vec<Route>,
}

#[derive(Default)]
pub(super) struct Entries<'a> {
    runs: Vec<Run<'a>>,
    /// Those of the running entry.
    routes: Vec<Route>,
    at_start: Vec<Route>,
    handlers_read: usize,
    middleware_read: usize,
}

impl<'a> Evaluator<'a> {
    pub(in crate::code::eval) fn run_program(&mut self) -> Behaviour {
        let program = self.program;
        for file in program.run_unasked() {
            self.load(file);
        }
        self.host.framework.start(self, program);
        self.serve_functions();
        self.run_new_entries();
        let mut runs = std::mem::take(&mut self.host.entries.runs);
        self.share_writes(runs.iter().map(|run| (&run.footprint, !matches!(run.entry, Entry::Swept(_)))));
        self.drop_sweeps_with_callers(&mut runs);
        for run in &mut runs {
            // Another run with fewer steps would come to less than the first.
            if !self.is_rationed() && self.is_outdated(&run.footprint) {
                *run = self.run_entry(run.entry.clone());
            }
        }
        self.host.entries.runs = runs;
        self.run_new_entries();
        self.finish_clients();
        self.finish_limiters();
        self.finish_queues();
        self.finish_routes();
        self.finish_retries();
        self.finish_unmodelled();
        if !self.is_over_budget() {
            self.report_loops_not_run();
        }
        if self.is_hurried() && !self.is_over_budget() {
            let reason = "the program takes so many steps that a costly function's result is reused for like arguments";
            self.gaps().limit(Span::start_of(*program.entries.first().unwrap_or(&program.members[0])), reason);
            self.host.found.approximation = Some(reason.into());
        }
        std::mem::take(&mut self.host.found)
    }

    /// A platform calls a function's handler for every request and event.
    fn serve_functions(&mut self) {
        for command in &self.program.commands {
            let Some(((_, name), file)) = function::handler(command.words).zip(command.entries.first()) else {
                continue;
            };
            let Some(module) = self.load(*file) else { continue };
            let (exports, span) = (self.module_value(*file), module.span());
            let function = self.member(&exports, name, span);
            if self.is_callable(&function) {
                let (methods, passes) = (Some(Methods::ALL), String::new());
                self.add_handler(Handler {
                    router: None,
                    methods,
                    path: "*".into(),
                    functions: vec![function],
                    passes,
                    span,
                });
            }
        }
    }

    /// A function that is written above its callers is swept before them, with less known than they pass it.
    fn drop_sweeps_with_callers(&self, runs: &mut Vec<Run<'a>>) {
        let mut later_calls = FxHashSet::default();
        runs.reverse();
        runs.retain(|run| {
            let mut has_new_call = false;
            for route in &run.routes {
                route.body.each_call(&mut |call| has_new_call |= later_calls.insert(call.span));
            }
            has_new_call || !matches!(&run.entry, Entry::Swept(swept) if self.has_found_caller(swept, &run.footprint))
        });
        runs.reverse();
    }

    fn run_new_entries(&mut self) {
        let mut forgotten = 0;
        while let Some(entry) = self.next_entry() {
            let run = self.run_entry(entry);
            self.host.entries.runs.push(run);
            if self.is_rationed() {
                let runs = &mut self.host.entries.runs;
                runs[forgotten..].iter_mut().for_each(|run| run.footprint.forget_reads());
                forgotten = runs.len();
            }
        }
    }

    /// Handlers that swept code registers wait until the functions are done, since their routers may not be whole.
    fn next_entry(&mut self) -> Option<Entry<'a>> {
        let has_swept = self.host.entries.runs.last().is_some_and(|run| matches!(run.entry, Entry::Swept(_)));
        if has_swept && let Some(swept) = self.next_function_to_sweep() {
            return Some(Entry::Swept(swept));
        }
        let (entries, server) = (&mut self.host.entries, &self.host.server);
        if entries.handlers_read < server.handlers.len() {
            entries.handlers_read += 1;
            return Some(Entry::Handler(entries.handlers_read - 1));
        }
        if entries.middleware_read < server.middleware.len() {
            entries.middleware_read += 1;
            return Some(Entry::Middleware(entries.middleware_read - 1));
        }
        if let Some(swept) = self.next_function_to_sweep().or_else(|| self.next_skipped_code()) {
            return Some(Entry::Swept(swept));
        }
        if self.add_unmet_consumers() { self.next_entry() } else { None }
    }

    fn run_entry(&mut self, entry: Entry<'a>) -> Run<'a> {
        let footprint = self.isolated(|this| match &entry {
            Entry::Handler(index) => this.read_handler(*index),
            Entry::Middleware(index) => {
                let (middleware, scope) = (this.host.server.middleware[*index].0.clone(), this.scope());
                let ((), body) =
                    this.in_own_flow(Mode { serving: true, ..Mode::default() }, scope, "".into(), |this| {
                        this.call_handler(&middleware, &middleware.functions[0], None);
                    });
                this.add_route(Trigger::Unreached, middleware.span, "middleware", body);
            }
            Entry::Swept(swept) => {
                let route = this.sweep(swept);
                this.host.entries.routes.push(route);
            }
        });
        let mut routes = std::mem::take(&mut self.host.entries.routes);
        routes.retain(|route| matches!(route.trigger, Trigger::Request(_)) || route.body.has_calls());
        Run { entry, footprint, routes }
    }

    /// Runs `function` as start-up code, as a server does with an application's factory or `main`.
    pub fn run_at_startup(&mut self, function: &Value<'a>) -> Value<'a> {
        let Some(closure) = self.innermost_function(function) else { return Value::UNKNOWN };
        let (span, function) = (closure.function.head, self.on_instance(function));
        self.as_startup(span, &closure.symbol, |this| this.call(&function, Arguments::from_framework([], span), span))
    }

    /// Runs `work` as start-up code, whatever is running now.
    pub fn as_startup(&mut self, span: Span, symbol: &str, work: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        let scope = self.scope();
        let (value, body) = self.in_own_flow(Mode::STARTING, scope, "".into(), work);
        self.add_route(Trigger::Startup, span, symbol, body);
        value
    }

    /// Adds a route that a gateway's settings describe.
    pub fn add_proxy_route(&mut self, route: Route) {
        self.host.found.routes.push(Arc::new(route));
    }

    /// Adds the names under which the service can be discovered.
    pub fn register_as(&mut self, names: impl IntoIterator<Item = String>) {
        self.host.found.registers_as.extend(names);
    }

    /// Says how many worker processes the code starts.
    pub fn set_processes(&mut self, count: Setting<u32>) {
        self.host.found.forks_several = count.is_unknown();
        self.host.found.processes = count;
    }

    /// Says that the handler which is written at `head` acts on its request's id.
    pub fn add_keyed_handler(&mut self, head: Span) {
        self.host.found.keyed_by_request_id.push(head);
    }

    pub(super) fn add_route(&mut self, trigger: Trigger, span: Span, symbol: &str, body: Body) {
        let entries = &mut self.host.entries;
        let routes = if matches!(trigger, Trigger::Startup) { &mut entries.at_start } else { &mut entries.routes };
        routes.push(Route::of_code(trigger, span, symbol, body));
    }

    /// Keeps every request's route. Of the others that only use a datastore, the first for each client says enough.
    fn finish_routes(&mut self) {
        let Entries { runs, routes: of_unseen_use, at_start, .. } = std::mem::take(&mut self.host.entries);
        let (mut datastores, mut described) = (FxHashSet::default(), FxHashSet::default());
        for mut route in at_start.into_iter().chain(runs.into_iter().flat_map(|run| run.routes)).chain(of_unseen_use) {
            let mut is_news =
                route.body.any(&|step| matches!(step, Body::Layer(layer, _) if layer.kind != LayerKind::Client));
            route.body.each_call(&mut |call| {
                is_news |= !call.protocol.is_datastore() || datastores.insert(call.client);
                if call.address.host.is_none() && described.insert(call.span) {
                    self.report_unknown_target(call);
                }
            });
            let has_calls = route.body.has_calls();
            if matches!(route.trigger, Trigger::Request(_)) || (is_news && has_calls) {
                route.body = if has_calls { route.body } else { Body::EMPTY };
                self.host.found.routes.push(Arc::new(route));
            }
        }
    }

    fn report_unknown_target(&self, call: &Call) {
        if matches!(call.protocol, Protocol::Http | Protocol::Grpc) {
            let written = |why: crate::model::Why| why.sentence(why.at.map_or("", |span| self.program.text(span)));
            let reason = call.unknown_target.map_or(String::new(), |why| format!(": {}", written(why)));
            self.gaps().add(GapKind::Target, call.span, format!("the address of this call is unknown{reason}"));
        }
    }
}
