//! Runs statements.

use super::loop_shape::ends_function;
use super::recall::Kept;
use super::{Event, Host, Machine, Value, tree};
use crate::code::ir::{Expr, Kind, Stmt};
use crate::model::{Body, Outcomes};

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub fn run(&mut self, statements: &'a [Stmt]) {
        self.run_on(statements, &mut Kept::default());
    }

    /// Runs more of a block, whose earlier statements have `kept` these results.
    pub(super) fn run_on(&mut self, statements: &'a [Stmt], kept: &mut Kept<'a>) {
        for (index, statement) in statements.iter().enumerate() {
            if self.flow.fuel == 0 {
                return;
            }
            if self.flow.live.is_empty() {
                return self.note_skipped(&statements[index..]);
            }
            if index == 0 || matches!(statements[index - 1], Stmt::If(..)) {
                self.note_run(&statements[index..]);
            }
            self.flow.influences.value = None;
            self.run_recalling(statement, kept);
        }
    }

    pub(super) fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Expr(expr) => self.expression_statement(expr),
            Stmt::If(condition, then, otherwise) => self.run_if(condition, then, otherwise),
            Stmt::Loop(looping) => self.getting_past(|this| this.run_loop(looping)),
            Stmt::Try(attempt) => self.run_try(attempt),
            Stmt::With(resource, target, body) => self.run_with(resource, target.as_deref(), body),
            Stmt::Breakable(body) => self.getting_past(|this| this.run_breakable(body)),
            Stmt::Main(body) => {
                if self.is_entry_running() {
                    self.run(body);
                }
            }
            Stmt::Spawn(expr) => self.spawn(|this| drop(this.eval(expr))),
            Stmt::Discard(expr) => self.discard(expr),
            Stmt::Return(expr) => {
                let value = self.eval_unawaited(expr);
                H::observe(self, Event::Returned(&value, expr.span));
                self.note_returned_influence();
                self.return_with(value);
            }
            Stmt::Throw(expr) => {
                let error = match expr.kind {
                    Kind::Missing => self.frame().handling.clone(),
                    _ => self.eval(expr),
                };
                H::observe(self, Event::Threw(&error, expr.span));
                self.throw(&error);
            }
            Stmt::Break => self.leave_loop(true),
            Stmt::Continue => self.leave_loop(false),
        }
    }

    fn expression_statement(&mut self, expr: &'a Expr) {
        let starts_task = |this: &mut Self, callee: &'a Expr| {
            let Kind::Name(name) = callee.kind else { return false };
            matches!(this.lookup(name, callee.span), Value::Function(closure) if closure.function.is_async)
        };
        match &expr.kind {
            Kind::Call(call) if self.traits.eager_async && starts_task(self, &call.callee) => {
                self.spawn(|this| drop(this.eval(expr)))
            }
            Kind::Call(call) => {
                if self.has_promises() {
                    self.leave_unawaited(expr);
                }
                self.run_call(expr, call)
            }
            Kind::Await(inner) if let Kind::Call(call) = &inner.kind => self.run_call(expr, call),
            _ => drop(self.eval(expr)),
        }
    }

    fn run_if(&mut self, condition: &'a Expr, then: &'a [Stmt], otherwise: &'a [Stmt]) {
        let mut truth = self.tested(condition);
        if self.traits.errors_are_values {
            truth = self.or_missed(truth, then);
        }
        let filled = truth.yes.meets(self.flow.live).then(|| self.filled_by(condition, then)).flatten();
        if let Some(filled) = &filled {
            truth = self.unless_filled(filled, truth);
        }
        for (outcomes, body) in [(truth.yes, then), (truth.no, otherwise)] {
            if !outcomes.meets(self.flow.live) {
                self.note_skipped(body);
            }
        }
        let run = |body: &'a [Stmt]| {
            move |this: &mut Self| {
                this.run(body);
                Value::Missing
            }
        };
        let leaves = ends_function(then) || ends_function(otherwise);
        self.deciding(leaves, |this| this.branch(truth, run(then), run(otherwise)));
        if let Some(filled) = filled.filter(|_| !truth.yes.is_empty()) {
            self.note_filled(filled, condition.span);
        }
    }

    pub(super) fn return_with(&mut self, value: Value<'a>) {
        if !self.flow.live.is_empty() {
            self.recover_before_returning(&value);
            let live = std::mem::take(&mut self.flow.live);
            self.frame().returns.push((live, value));
            let label = self.frame().label;
            self.emit(Body::Leave(label));
        }
    }

    /// Runs work that nobody waits for: its time and its errors are its own.
    pub fn spawn(&mut self, work: impl FnOnce(&mut Self)) {
        let mark = self.mark();
        work(self);
        self.spawn_since(mark);
    }

    pub(in crate::code::eval) fn spawn_since(&mut self, mark: super::Mark) {
        let body = tree::sequence(self.steps_since(mark));
        self.thrown_since(mark);
        if body.has_calls() {
            self.emit(Body::Spawn(Box::new(body)));
        }
        // A timer is a wait only if it starts the next round of a function that was running when it was set.
        if self.flow.frames.iter().all(|frame| frame.last_self_call <= mark.self_calls) {
            self.flow.sleeps.truncate(mark.sleeps);
        }
        self.flow.live = if mark.live.is_empty() { Outcomes::NONE } else { mark.live };
    }
}
