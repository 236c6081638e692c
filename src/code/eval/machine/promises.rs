//! A call that is started in one place, and that fails or times out where its promise is waited for.

use super::{Arguments, Handle, Host, Machine, Mark, Value};
use crate::code::ir::walk::Walk;
use crate::code::ir::{Argument, Call, Expr, Function, Kind, Name, Passing, Variable};
use crate::hints::HINTS;
use crate::model::Outcomes;

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// Puts off the calls among the arguments that `callee` waits for.
    pub(super) fn hand_over(&mut self, call: &'a Call, callee: &Value<'a>, given: &mut Arguments<'a>, mark: Mark) {
        let Some(closure) = self.innermost_function(callee) else { return };
        let has_receiver = self.traits.explicit_receiver && matches!(callee, Value::Bound(_));
        let parameters = closure.function.parameters.iter().skip(usize::from(has_receiver));
        let written = call.arguments.iter().take_while(|written| matches!(written.passing, Passing::Position));
        let is_waited_for = |(written, parameter): &(&Argument, &Variable)| {
            matches!(written.value.kind, Kind::Call(_))
                && !self.handed_over.contains_key(&written.value.span)
                && waits_for(closure.function, parameter)
        };
        let promises: Vec<_> = written.zip(parameters).filter(is_waited_for).collect();
        if !promises.is_empty() {
            promises.into_iter().for_each(|(written, _)| drop(self.put_off(&written.value, mark)));
            // That took back the calls of the other arguments too.
            *given = self.arguments(&call.arguments);
        }
    }

    /// The calls among these arguments that have been put off.
    pub(super) fn promises_among(&self, written: &'a [Argument]) -> Vec<&'a Expr> {
        written.iter().map(|given| &given.value).filter(|given| self.is_put_off(given)).collect()
    }

    /// A promise that its function didn't wait for, since `began`, was still started.
    pub(super) fn start_unread(&mut self, promises: Vec<&'a Expr>, began: u32) {
        for promise in promises {
            if self.handed_over.get(&promise.span) < Some(&began) {
                let live = std::mem::replace(&mut self.flow.live, Outcomes::OK);
                self.spawn(|this| drop(this.eval(promise)));
                self.flow.live = live;
            }
        }
    }

    fn is_put_off(&self, written: &Expr) -> bool {
        self.handed_over.contains_key(&written.span) && matches!(written.kind, Kind::Call(_))
    }

    /// The value for `target`. A call is put off if its limit or its failure belongs to a later statement.
    pub(super) fn assigned_value(&mut self, target: &Expr, written: &'a Expr) -> Value<'a> {
        let (mark, sends) = (self.mark(), self.flow.sends);
        let value = self.eval(written);
        if self.flow.sends > sends && (self.is_limited_later(target, written) || self.is_collected_later(written.span))
        {
            return self.put_off(written, mark);
        }
        value
    }

    /// Whether `target` is a variable for a call that the running function goes on to race against a timer, or to abort.
    fn is_limited_later(&mut self, target: &Expr, value: &Expr) -> bool {
        let Some((name, function)) = target.name().zip(self.frame().function) else { return false };
        let own = || Walk::of_body(function).outside_functions().exprs();
        let awaits = |expr: &Expr| matches!(&expr.kind, Kind::Await(inner) if inner.name() == Some(name));
        let aborts = |expr: &Expr| {
            expr.span.start > value.span.end
                && matches!(&expr.kind, Kind::Call(call) if HINTS.wrappers.aborting.has(call.callee.last_name()))
        };
        let may_limit = |called: &Name| HINTS.wrappers.racing.has(called) || HINTS.wrappers.aborting.has(called);
        let is_limited = || {
            function.names_called().iter().any(may_limit)
                && !mentions(value, name)
                && (own().any(|expr| races(expr, name))
                    || (own().any(awaits) && Walk::of_body(function).exprs().any(aborts)))
        };
        matches!(value.kind, Kind::Call(_)) && *self.limited_later.entry(target.span).or_insert_with(is_limited)
    }

    /// Takes back what `call` did since `mark`. It is run again where its value is first read.
    pub(super) fn put_off(&mut self, call: &'a Expr, mark: Mark) -> Value<'a> {
        self.steps_since(mark);
        self.thrown_since(mark);
        self.flow.live = mark.live;
        self.handed_over.entry(call.span).or_default();
        Value::Lazy(call, self.scope())
    }

    /// The value of an argument. One that has been put off before is put off at once, or each level would double the work.
    pub(super) fn argument_value(&mut self, written: &'a Expr) -> Value<'a> {
        if self.is_put_off(written) { Value::Lazy(written, self.scope()) } else { self.eval(written) }
    }

    /// Runs such a call as its caller wrote it. `None` if `scope` is no running function's.
    pub(super) fn run_handed_over(&mut self, call: &'a Expr, scope: &Handle<'a>) -> Option<Value<'a>> {
        let caller = self.flow.frames.iter().rfind(|frame| frame.scope == *scope)?;
        let (symbol, this, owner, function) =
            (caller.symbol.clone(), caller.this.clone(), caller.owner.clone(), caller.function);
        let now = self.tick();
        self.handed_over.insert(call.span, now);
        // Its caller has to see that it ran, so no summary may stand for what lies between them.
        self.note_effect_on_made_at(scope.born());
        self.flow.earliest.awaited = self.flow.earliest.awaited.min(scope.born());
        self.push_frame(scope.clone(), symbol);
        let frame = self.frame();
        (frame.this, frame.owner, frame.function) = (this, owner, function);
        let value = self.eval(call);
        self.flow.frames.pop();
        Some(value)
    }
}

/// A loop that waits for one promise again sends nothing new, so a function with a loop doesn't count.
fn waits_for(function: &Function, parameter: &Variable) -> bool {
    let is_it = |expr: &Expr| expr.name() == Some(parameter.name());
    let waits = |expr: &Expr| match &expr.kind {
        Kind::Await(inner) => is_it(inner),
        Kind::Member(of, name) => is_it(of) && matches!(&**name, "then" | "catch" | "finally"),
        _ => races(expr, parameter.name()),
    };
    Walk::of_body(function).exprs().any(waits) && Walk::of_body(function).loops().next().is_none()
}

fn races(expr: &Expr, name: &str) -> bool {
    let Kind::Call(call) = &expr.kind else { return false };
    HINTS.wrappers.racing.has(call.callee.last_name()) && mentions(expr, name)
}

pub(super) fn mentions(expr: &Expr, name: &str) -> bool {
    Walk::of_expr(expr).exprs().any(|part| part.name() == Some(name))
}
