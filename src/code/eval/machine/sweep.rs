//! Reads the functions that nothing known calls, and the statements that a condition skipped.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::loop_shape::{each_loop, never_goes_round};
use super::{Arguments, Closure, Footprint, Handle, Host, Machine, Mode, Value};
use crate::code::ir::{Expr, Function, Kind, Name, Role, Stmt};
use crate::model::{Body, GapKind, Outcomes, Route, Span, Trigger};

#[derive(Clone, Copy)]
enum Code<'a> {
    Statements(&'a [Stmt]),
    /// One side of a conditional, or what follows an "and".
    Side(&'a Expr),
}

/// Code that a condition skipped, with the place to run it in.
#[derive(Clone)]
pub struct Skipped<'a> {
    code: Code<'a>,
    scope: Handle<'a>,
    this: Value<'a>,
    symbol: Rc<str>,
    at_start: bool,
}

/// Code that nothing known runs.
#[derive(Clone)]
pub enum Swept<'a> {
    /// A function, and what its decorators made of it.
    Function(Rc<Closure<'a>>, Value<'a>),
    Skipped(Skipped<'a>),
}

/// Lists of statements, by the address of the first. Every branch asks, so neighbours share a word of bits.
#[derive(Default)]
struct Blocks(FxHashMap<usize, u64>);

impl Blocks {
    fn place(statements: &[Stmt]) -> (usize, u64) {
        let index = statements.as_ptr().addr() / size_of::<Stmt>();
        (index / 64, 1 << (index % 64))
    }

    fn contains(&self, statements: &[Stmt]) -> bool {
        let (word, bit) = Self::place(statements);
        self.0.get(&word).is_some_and(|bits| bits & bit != 0)
    }

    /// Returns whether it is new.
    fn insert(&mut self, statements: &[Stmt]) -> bool {
        let (word, bit) = Self::place(statements);
        let bits = self.0.entry(word).or_default();
        std::mem::replace(bits, *bits | bit) & bit == 0
    }
}

/// A function, and what its decorators made of it.
type Defined<'a> = Rc<(Rc<Closure<'a>>, Value<'a>)>;

#[derive(Default)]
pub(super) struct Sweep<'a> {
    /// In the order of their definitions.
    defined: VecDeque<Defined<'a>>,
    /// Those inside other functions. They come last, since a wrapper knows less than the method that it wraps.
    nested: VecDeque<Defined<'a>>,
    /// The queued functions that call each name. They go before a function of that name, and mostly reach it.
    callers: FxHashMap<Name, Vec<Defined<'a>>>,
    /// The functions that wait for their callers, and all that have done so.
    waiting: Vec<Defined<'a>>,
    taken: FxHashSet<Span>,
    /// By name, the functions that another program sweeps. This one does too, once code that it runs names them.
    left_to_others: FxHashMap<Name, Vec<Defined<'a>>>,
    named: FxHashSet<Name>,
    seen: FxHashSet<Span>,
    /// Each function that has run, with the start of the latest entry that ran it.
    reached: FxHashMap<Span, u32>,
    skipped: VecDeque<Skipped<'a>>,
    /// The functions that start-up code calls behind a switch that is off.
    for_start: FxHashSet<Span>,
    /// What is being swept is such code.
    at_start: bool,
    /// A function that nothing known calls is running.
    pub has_no_caller: bool,
    run: Blocks,
    queued: Blocks,
    /// Each side that has been met, and whether it has run.
    sides: FxHashMap<Span, bool>,
    /// Every function that has been defined, and every loop that has run.
    functions: Vec<&'a Function>,
    pub loops_run: FxHashSet<Span>,
}

impl<'a> Sweep<'a> {
    fn queue(&mut self, defined: Defined<'a>) {
        if defined.0.scope.is_local() {
            return self.nested.push_back(defined);
        }
        // An override that calls the method of its base does so on an instance of its own.
        let has_base =
            defined.0.owner.as_ref().and_then(Handle::definition).is_some_and(|class| !class.bases.is_empty());
        let own = has_base.then_some(defined.0.function.name);
        for name in defined.0.function.names_called().iter().filter(|name| Some(**name) != own) {
            self.callers.entry(*name).or_default().push(defined.clone());
        }
        self.defined.push_back(defined);
    }

    fn next_unreached(&mut self) -> Option<Defined<'a>> {
        loop {
            let next = match self.waiting.last().map(|defined| defined.0.function) {
                None => self.defined.pop_front().or_else(|| self.nested.pop_front())?,
                Some(function) if self.reached.contains_key(&function.span) => {
                    self.waiting.pop();
                    continue;
                }
                Some(function) => match self.callers.get_mut(&function.name).and_then(Vec::pop) {
                    Some(caller) => caller,
                    None => return self.waiting.pop(),
                },
            };
            if self.taken.insert(next.0.function.span) {
                self.waiting.push(next);
            }
        }
    }

    fn note_names_in(&mut self, function: &Function) {
        for name in function.names_called() {
            if self.named.insert(*name) {
                self.left_to_others.remove(name).into_iter().flatten().for_each(|defined| self.queue(defined));
            }
        }
    }

    fn has_run(&self, skipped: &Skipped) -> bool {
        match skipped.code {
            Code::Statements(statements) => self.run.contains(statements),
            Code::Side(side) => self.sides.get(&side.span) == Some(&true),
        }
    }

    fn trigger(&self) -> Trigger {
        if self.at_start { Trigger::Startup } else { Trigger::Unreached }
    }
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(in crate::code::eval) fn next_function_to_sweep(&mut self) -> Option<Swept<'a>> {
        // Skipped start-up code goes first, to show which functions belong to it.
        while let Some(skipped) = self.sweep.skipped.pop_front_if(|skipped| skipped.at_start) {
            if !self.sweep.has_run(&skipped) {
                return Some(Swept::Skipped(skipped));
            }
        }
        self.sweep.next_unreached().map(|defined| Swept::Function(defined.0.clone(), defined.1.clone()))
    }

    pub(in crate::code::eval) fn next_skipped_code(&mut self) -> Option<Swept<'a>> {
        loop {
            let skipped = self.sweep.skipped.pop_front()?;
            if !self.sweep.has_run(&skipped) {
                return Some(Swept::Skipped(skipped));
            }
        }
    }

    pub(in crate::code::eval) fn sweep(&mut self, swept: &Swept<'a>) -> Route {
        match swept {
            Swept::Function(closure, value) => {
                self.sweep.at_start = self.sweep.for_start.contains(&closure.function.span);
                self.sweep.has_no_caller = true;
                let route = self.sweep_function(closure, value);
                self.sweep.has_no_caller = false;
                route
            }
            Swept::Skipped(skipped) => self.sweep_skipped(skipped.clone()),
        }
    }

    fn sweep_skipped(&mut self, Skipped { code, scope, this, symbol, at_start }: Skipped<'a>) -> Route {
        self.sweep.at_start = at_start;
        let (span, mode) = (scope.span(), Mode { switched_off: true, ..Mode::default() });
        let ((), body) = self.in_own_flow(mode, scope, symbol.clone(), |machine| {
            machine.frame().this = this;
            let mut arm = machine.arm(machine.flow.live, |machine| {
                match code {
                    Code::Statements(statements) => machine.run(statements),
                    Code::Side(side) => drop(machine.eval(side)),
                }
                Value::Missing
            });
            machine.emit(std::mem::replace(&mut arm.body, Body::EMPTY));
        });
        Route::of_code(self.sweep.trigger(), span, &symbol, body)
    }

    fn sweep_function(&mut self, closure: &Rc<Closure<'a>>, value: &Value<'a>) -> Route {
        let span = closure.function.head;
        let ((), body) = self.in_own_flow(Mode::default(), closure.scope.clone(), closure.symbol.clone(), |this| {
            let arguments = Arguments::from_framework([], span);
            match &closure.owner {
                Some(class) if closure.function.role == Role::Constructor => this.instantiate(class, arguments, span),
                Some(class) if closure.function.role == Role::OnClass => {
                    this.call(&this.bound(value.clone(), class.value()), arguments, span)
                }
                _ => {
                    let callee =
                        if closure.function.name.is_empty() { value.clone() } else { this.method_of(closure, value) };
                    this.call(&callee, arguments, span)
                }
            };
            // A decorator's wrapper may lose the function in a way that isn't followed.
            if this.is_wrapped(closure, value) && !this.sweep.reached.contains_key(&closure.function.span) {
                let bare = this.method_of(closure, &Value::Function(closure.clone()));
                this.flow.live = Outcomes::ALL;
                this.call(&bare, Arguments::from_framework([], span), span);
            }
        });
        Route::of_code(self.sweep.trigger(), span, &closure.symbol, body)
    }

    /// A decorator of the repository's own may hide that a function is a method.
    fn method_of(&mut self, closure: &Closure<'a>, decorated: &Value<'a>) -> Value<'a> {
        match closure.owner.as_ref().filter(|_| closure.this.is_opaque() && closure.function.role != Role::Static) {
            Some(class) => {
                let instance = self.instance_of(&class.value(), class.span());
                self.bound(decorated.clone(), instance)
            }
            None => decorated.clone(),
        }
    }

    /// Queues a function for the sweep. Returns whether this is its first definition.
    pub(super) fn note_defined(&mut self, closure: &Rc<Closure<'a>>, decorated: &Value<'a>) -> bool {
        let is_first = self.sweep.seen.insert(closure.function.span);
        if is_first {
            self.sweep.functions.push(closure.function);
        }
        if is_first && closure.function.body.is_some() && self.is_swept(closure.function.span) {
            let (function, defined) = (closure.function, Rc::new((closure.clone(), decorated.clone())));
            let name = function.name;
            let is_left = self.program.left_to_others.contains(&function.span.file)
                && !closure.scope.is_local()
                && !function.name.is_empty()
                && !self.may_be_injected(closure)
                && !self.sweep.named.contains(&name);
            if is_left {
                self.sweep.left_to_others.entry(name).or_default().push(defined);
            } else {
                self.sweep.queue(defined);
            }
        }
        is_first
    }

    /// A container constructs a decorated class, though no code calls it.
    fn may_be_injected(&self, closure: &Closure<'a>) -> bool {
        let class = closure.owner.as_ref().and_then(Handle::definition);
        closure.function.role == Role::Constructor
            && class.is_some_and(|class| !class.decorators.is_empty())
            && !self.program.scan.source.is_undeployed
    }

    /// Whether a later entry than the sweep of this function turned out to call it.
    pub(in crate::code::eval) fn has_found_caller(&self, swept: &Swept<'a>, footprint: &Footprint<'a>) -> bool {
        let Swept::Function(closure, decorated) = swept else { return false };
        // A wrapper that its decorator made, and didn't choose, is no caller of it.
        !self.is_wrapped(closure, decorated) && self.sweep.reached.get(&closure.function.span) > Some(&footprint.began)
    }

    /// Whether a decorator of the repository's own put another function in its place.
    fn is_wrapped(&self, closure: &Closure<'a>, decorated: &Value<'a>) -> bool {
        self.innermost_function(decorated).is_some_and(|outer| outer.function.span != closure.function.span)
    }

    /// Says which loops that look like retries were never run, as in a function that no service can reach.
    pub(in crate::code::eval) fn report_loops_not_run(&self) {
        let own = self.sweep.functions.iter().filter(|function| self.program.answers_for(function.span.file));
        for body in own.filter_map(|function| function.body.as_deref()) {
            each_loop(body, &mut |looping| {
                let may_retry = looping.has_way_out()
                    && looping.is_counted()
                    && (looping.catches_errors() || looping.each.is_none());
                if may_retry && !self.sweep.loops_run.contains(&looping.span) {
                    self.gaps().add(
                        GapKind::Unreached,
                        looping.span,
                        "a loop that may retry is in code that was not run",
                    );
                }
            });
        }
    }

    fn is_swept(&self, span: Span) -> bool {
        self.program.is_swept(span)
    }

    pub(super) fn note_reached(&mut self, function: &Function) {
        let mode = self.flow.mode;
        let mut is_first = false;
        // A closure that switched-off code made has no other caller, and a sweep would only know less of its arguments.
        let is_made_here = |scope: Handle| scope.is_local() && scope.born() > self.entry_began;
        let is_own_closure =
            || self.flow.frames.last().and_then(|frame| frame.scope.parent()).is_some_and(is_made_here);
        if !mode.quiet && !mode.sure_calls_only && (!mode.switched_off || is_own_closure()) {
            is_first = self.sweep.reached.insert(function.span, self.entry_began).is_none();
        } else if mode.switched_off && self.sweep.at_start {
            self.sweep.for_start.insert(function.span);
        }
        // With no environment of its own, a program would find nothing there that the other doesn't.
        let may_differ = !self.program.left_to_others.is_empty() && !self.program.scan.source.is_undeployed;
        if (is_first || mode.switched_off) && may_differ {
            self.sweep.note_names_in(function);
        }
    }

    pub(super) fn note_run(&mut self, statements: &[Stmt]) {
        if !self.flow.mode.quiet && !self.flow.mode.sure_calls_only && !statements.is_empty() {
            self.sweep.run.insert(statements);
        }
    }

    /// Code behind a switch that is off still counts for the graph, and for what is wrong within it.
    pub(super) fn note_skipped(&mut self, statements: &'a [Stmt]) {
        self.frame().skips += u32::from(!statements.is_empty() && !never_goes_round(statements));
        if !statements.is_empty() && self.may_sweep_skipped() && self.sweep.queued.insert(statements) {
            self.queue_skipped(Code::Statements(statements));
        }
    }

    /// The same for a side that is a call, which runs under `entered`.
    pub(super) fn note_side(&mut self, side: &'a Expr, entered: Outcomes) {
        if !matches!(side.kind, Kind::Call(_) | Kind::Await(_)) || self.flow.mode.quiet {
            return;
        }
        if entered.meets(self.flow.live) {
            self.sweep.sides.insert(side.span, true);
        } else if !self.sweep.sides.contains_key(&side.span) && self.may_sweep_skipped() {
            self.sweep.sides.insert(side.span, false);
            self.queue_skipped(Code::Side(side));
        }
    }

    fn may_sweep_skipped(&mut self) -> bool {
        let (scope, mode) = (self.scope(), self.flow.mode);
        // No setting turns on what a request's own method turned off.
        self.flow.method_tested <= self.frame().label.0
            && !mode.quiet
            && !mode.replaying
            && self.flow.fuel > 0
            && self.is_swept(scope.span())
    }

    fn queue_skipped(&mut self, code: Code<'a>) {
        let (scope, mode) = (self.scope(), self.flow.mode);
        let (this, symbol) = (self.frame().this.clone(), self.frame().symbol.clone());
        let at_start = mode.starting || (mode.switched_off && self.sweep.at_start);
        let skipped = Skipped { code, scope, this, symbol, at_start };
        if at_start { self.sweep.skipped.push_front(skipped) } else { self.sweep.skipped.push_back(skipped) }
    }
}
