//! The order of reading: start from what runs, then sweep what wasn't reached.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::STEPS_AT_START;
use super::value::Closure;
use super::{Arguments, Evaluator, Handle, Mode, Value};
use crate::code::ir::{Function, Role, Stmt};
use crate::code::library::Slot;
use crate::model::{
    Address, Body, Connection, GapKind, LayerKind, Pool, Protocol, Route, Setting, Site, Span, Trigger,
};

/// Statements that a condition skipped, with the place to run them in.
struct Skipped<'a> {
    statements: &'a [Stmt],
    scope: Handle<'a>,
    this: Value<'a>,
    symbol: Rc<str>,
    at_start: bool,
}

/// Why a setting would have no effect, and the advice.
pub(super) type Miss = (&'static str, &'static str);

#[derive(Default)]
pub(super) struct Sweep<'a> {
    /// Functions as their decorators left them, in the order of their definitions.
    defined: VecDeque<(Rc<Closure<'a>>, Value<'a>)>,
    seen: FxHashSet<Span>,
    reached: FxHashSet<Span>,
    skipped: VecDeque<Skipped<'a>>,
    /// The functions that start-up code calls behind a switch that is off.
    for_start: FxHashSet<Span>,
    /// What is being swept is such code.
    at_start: bool,
    /// A function that nothing known calls is running.
    has_no_caller: bool,
    /// The first statement of each list that was run or is queued, by address.
    run: FxHashSet<usize>,
    queued: FxHashSet<usize>,
    /// The function that made each client.
    symbols: FxHashMap<Span, Arc<str>>,
    /// Whether each setting that can miss its calls has reached one, and what to say if none.
    reaches: IndexMap<Span, (bool, Miss)>,
    /// The functions whose background work has become a job.
    pub tasks: FxHashSet<Span>,
    /// Datastore clients that some route already calls.
    datastores: FxHashSet<Option<Span>>,
}

impl Sweep<'_> {
    fn trigger(&self) -> Trigger {
        if self.at_start { Trigger::Startup } else { Trigger::Unreached }
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn run_program(&mut self) {
        let program = self.program;
        for file in program.entries.iter().chain(&program.relevant) {
            self.load(*file);
        }
        self.language.start(self, program);
        let mut handlers = self.read_handlers(0);
        for (middleware, _) in self.server.middleware.clone() {
            let (scope, mode) = (self.scope(), Mode { serving: true, ..Mode::default() });
            let ((), body) = self
                .apart(mode, scope, "".into(), |this| this.call_handler(&middleware, &middleware.functions[0], None));
            self.add_route(Trigger::Unreached, middleware.span, "middleware", body);
        }
        while self.sweep_next() {
            if self.sweep.defined.is_empty() {
                handlers = self.read_handlers(handlers);
            }
        }
        self.finish_clients();
        self.finish_limiters();
        self.finish_queues();
    }

    /// Runs `function` as start-up code, as a server does with an application's factory or `main`.
    pub fn run_at_startup(&mut self, function: &Value<'a>) -> Value<'a> {
        let Some(closure) = self.innermost_function(function) else { return Value::Unknown };
        let (span, function) = (closure.function.head, self.on_instance(function));
        self.as_startup(span, &closure.symbol, |this| this.call(&function, Arguments::from_framework([], span), span))
    }

    /// Runs `work` as start-up code, whatever is running now.
    pub fn as_startup(&mut self, span: Span, symbol: &str, work: impl FnOnce(&mut Self) -> Value<'a>) -> Value<'a> {
        let scope = self.scope();
        let (value, body) = self.apart(Mode { starting: true, ..Mode::default() }, scope, "".into(), |this| {
            this.flow.fuel = STEPS_AT_START;
            work(this)
        });
        self.add_route(Trigger::Startup, span, symbol, body);
        value
    }

    /// Whether the running code was entered by the sweep, so that its arguments come from unseen code.
    pub fn has_no_caller(&self) -> bool {
        self.sweep.has_no_caller
    }

    fn sweep_next(&mut self) -> bool {
        // Skipped start-up code goes first, to show which functions belong to it.
        let is_start_next = self.sweep.skipped.front().is_some_and(|skipped| skipped.at_start);
        if !is_start_next && let Some((closure, value)) = self.sweep.defined.pop_front() {
            self.sweep.at_start = self.sweep.for_start.contains(&closure.function.span);
            if !self.sweep.reached.contains(&closure.function.span) {
                self.sweep.has_no_caller = true;
                self.sweep_function(&closure, &value);
                self.sweep.has_no_caller = false;
            }
            return true;
        }
        let Some(Skipped { statements, scope, this, symbol, at_start }) = self.sweep.skipped.pop_front() else {
            return false;
        };
        self.sweep.at_start = at_start;
        if !self.sweep.run.contains(&(statements.as_ptr() as usize)) {
            let (span, mode) = (scope.span(), Mode { switched_off: true, ..Mode::default() });
            let ((), body) = self.apart(mode, scope, symbol.clone(), |evaluator| {
                evaluator.frame().this = this;
                let mut arm = evaluator.arm(evaluator.flow.live, |evaluator| {
                    evaluator.run(statements);
                    Value::Missing
                });
                evaluator.emit(std::mem::replace(&mut arm.body, Body::EMPTY));
            });
            self.add_route(self.sweep.trigger(), span, &symbol, body);
        }
        true
    }

    fn sweep_function(&mut self, closure: &Rc<Closure<'a>>, value: &Value<'a>) {
        let span = closure.function.head;
        let ((), body) = self.apart(Mode::default(), closure.scope.clone(), closure.symbol.clone(), |this| {
            let arguments = Arguments::from_framework([], span);
            match &closure.owner {
                Some(class) if closure.function.role == Role::Constructor => this.instantiate(class, arguments, span),
                Some(class) if closure.function.role == Role::OnClass => {
                    this.call(&Value::Bound((value.clone(), class.value()).into()), arguments, span)
                }
                _ => {
                    let callee =
                        if closure.function.name.is_empty() { value.clone() } else { this.method_of(closure, value) };
                    this.call(&callee, arguments, span)
                }
            };
        });
        self.add_route(self.sweep.trigger(), span, &closure.symbol, body);
    }

    /// A decorator of the repository's own may hide that a function is a method.
    fn method_of(&mut self, closure: &Closure<'a>, decorated: &Value<'a>) -> Value<'a> {
        match closure.owner.as_ref().filter(|_| closure.this.is_opaque() && closure.function.role != Role::Static) {
            Some(class) => Value::Bound((decorated.clone(), self.instance_of(&class.value(), class.span())).into()),
            None => decorated.clone(),
        }
    }

    /// Queues a function for the sweep. Returns whether this is its first definition.
    pub(super) fn note_defined(&mut self, closure: &Rc<Closure<'a>>, decorated: &Value<'a>) -> bool {
        let is_first = self.sweep.seen.insert(closure.function.span);
        if is_first
            && closure.function.body.is_some()
            && self.is_swept(closure.function.span)
            && self.may_matter(closure.function)
        {
            self.sweep.defined.push_back((closure.clone(), decorated.clone()));
        }
        is_first
    }

    /// In a large program, a function that speaks of no call, client or wait is read only when something calls it.
    fn may_matter(&self, function: &Function) -> bool {
        static WORDS: LazyLock<Regex> = LazyLock::new(|| {
            let words = r"(?i-u)client|http|url|endpoint|retr[yi]|sleep|timeout|429|limiter|requests?\.|fetch\(|axios|stub|grpc|connect\(|engine|pool|router|listen|consume|\.(?:post|put|patch|send|invoke)\(|session\.get\(";
            Regex::new(words).expect("a valid pattern")
        });
        let text = || self.program.scan.files.text(function.span.file).get(function.span.range()).unwrap_or("");
        !self.program.is_large
            || !self.traits.imports_files
            || !function.decorators.is_empty()
            || WORDS.is_match(text())
            || self.catalog.is_mentioned_in(text())
    }

    fn is_swept(&self, span: Span) -> bool {
        self.program.swept.binary_search(&span.file).is_ok()
    }

    pub(super) fn note_reached(&mut self, function: &Function) {
        let mode = self.flow.mode;
        if !mode.quiet && !mode.sure_calls_only && !mode.switched_off {
            self.sweep.reached.insert(function.span);
        } else if mode.switched_off && self.sweep.at_start {
            self.sweep.for_start.insert(function.span);
        }
    }

    pub(super) fn note_run(&mut self, statements: &[Stmt]) {
        if !self.flow.mode.quiet && !self.flow.mode.sure_calls_only && !statements.is_empty() {
            self.sweep.run.insert(statements.as_ptr() as usize);
        }
    }

    /// Code behind a switch that is off still counts for the graph, and for what is wrong within it.
    pub(super) fn note_skipped(&mut self, statements: &'a [Stmt]) {
        let (scope, mode) = (self.scope(), self.flow.mode);
        let is_new = !statements.is_empty()
            && !mode.quiet
            && !mode.replaying
            && self.flow.fuel > 0
            && self.is_swept(scope.span());
        if is_new && self.sweep.queued.insert(statements.as_ptr() as usize) {
            let (this, symbol) = (self.frame().this.clone(), self.frame().symbol.clone());
            let at_start = mode.starting || (mode.switched_off && self.sweep.at_start);
            let skipped = Skipped { statements, scope, this, symbol, at_start };
            if at_start { self.sweep.skipped.push_front(skipped) } else { self.sweep.skipped.push_back(skipped) }
        }
    }

    pub fn note_client(&mut self, client: &Handle<'a>) {
        let symbol = self.symbol();
        let is_first = self.sweep.symbols.insert(client.span(), symbol).is_none();
        if is_first || self.flow.mode.starting {
            self.clients.push(client.clone());
        }
    }

    /// A policy that many functions share goes by the one that builds it.
    pub fn note_policy(&mut self, policy: &Handle<'a>) {
        let symbol = self.symbol();
        self.sweep.symbols.entry(policy.span()).or_insert(symbol);
    }

    /// The function that holds `span`, if that is a client's construction; else the running one.
    pub(super) fn symbol_at(&mut self, span: Span) -> Arc<str> {
        let wrapped = self
            .wrappers
            .last()
            .filter(|policy| policy.read().library.as_ref().is_some_and(|library| library.made == Some(span)));
        let decorated = wrapped
            .and_then(|policy| self.innermost_function(&policy.value()))
            .map(|closure| Arc::from(&*closure.symbol));
        self.sweep.symbols.get(&span).cloned().or(decorated).unwrap_or_else(|| self.symbol())
    }

    pub(super) fn note_mount(&mut self, policy: &Handle<'a>, applies: bool) {
        if self.count(policy, Slot::Attempts).span().is_some() {
            // Mounting one policy for both schemes is right as soon as either is used.
            let setting = self.written(policy, Slot::Attempts).map_or(policy.span(), |(_, span)| span);
            let reason = "these retries are mounted on a prefix that none of the session's calls has";
            self.note_reach(setting, applies, (reason, "mount the adapter on both `http://` and `https://`"));
        }
    }

    pub(super) fn note_reach(&mut self, setting: Span, reaches: bool, miss: Miss) {
        self.sweep.reaches.entry(setting).or_insert((false, miss)).0 |= reaches;
    }

    pub(super) fn add_route(&mut self, trigger: Trigger, span: Span, symbol: &str, body: Body) {
        let is_request = matches!(trigger, Trigger::Request(_));
        let mut is_news = body.any(&|step| matches!(step, Body::Layer(layer, _) if layer.kind != LayerKind::Client));
        body.each_call(&mut |call| {
            is_news |= !call.protocol.is_datastore() || self.sweep.datastores.insert(call.client);
            if call.address.host.is_none()
                && matches!(call.protocol, Protocol::Http | Protocol::Grpc)
                && !self.flow.mode.quiet
            {
                self.modules.gaps.add(GapKind::Target, call.span, "the address of this call is unknown");
            }
        });
        if is_request || (is_news && body.has_calls()) {
            let body = if body.has_calls() { body } else { Body::EMPTY };
            self.found.routes.push(Arc::new(Route {
                trigger,
                span,
                symbol: symbol.into(),
                body,
                forwards: false,
                stops_with_caller: false,
            }));
        }
    }

    fn finish_clients(&mut self) {
        for client in std::mem::take(&mut self.clients) {
            let (span, kind) = (client.span(), self.kind_of(&client));
            let symbol = self.sweep.symbols.get(&span).cloned().unwrap_or_default();
            let address = Address::parse(&self.url_of(&client).0.text);
            let protocol = self.protocol_of(&client);
            if let Some(protocol) = protocol.filter(|_| address.host.is_some()) {
                let is_given =
                    [Slot::Url, Slot::BaseUrl, Slot::Host].iter().any(|slot| self.written(&client, *slot).is_some());
                if is_given || protocol.is_datastore() {
                    self.add_connection(Connection { address: address.clone(), protocol, span });
                }
            }
            if self.catalog.lineage(kind).any(|kind| kind.used_unseen) && self.used_clients.insert(span) {
                let scope = self.scope();
                let (_, body) =
                    self.apart(Mode::default(), scope, (*symbol).into(), |this| this.send(&client, "", span, false));
                self.add_route(Trigger::Unreached, span, &symbol, body);
            }
            let size = self.count(&client, Slot::PoolSize);
            if !size.is_unset()
                && size.get() != Some(0)
                && self.found.pools.iter().all(|known| known.site.span != size.span().unwrap_or(span))
            {
                let (mut size, overflow) = (size, self.count(&client, Slot::PoolOverflow));
                if let (Setting::Written(_, origin), Some(added)) = (&mut size, overflow.origin()) {
                    origin.via.extend(&added.via);
                }
                let overflow = overflow.get().unwrap_or(0);
                let site = Site { span: size.span().unwrap_or(span), symbol };
                let database = (protocol == Some(Protocol::Database)).then_some(address);
                let name = self.label_of(kind).into();
                self.found.pools.push(Pool {
                    site,
                    name,
                    size: size.map(|size| size.saturating_add(overflow)),
                    database,
                });
            }
        }
        for (span, (_, (reason, advice))) in
            std::mem::take(&mut self.sweep.reaches).into_iter().filter(|(_, (reaches, _))| !reaches)
        {
            self.report_ineffective(span, reason.into(), advice.into());
        }
    }
}
