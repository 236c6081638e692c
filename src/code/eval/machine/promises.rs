//! A call that is started in one place, and that fails or times out where its promise is waited for.

use super::{Arguments, Handle, Host, Machine, Mark, Value};
use crate::code::ir::walk::Walk;
use crate::code::ir::{Call, Expr, Function, Kind, Passing, Variable};

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// Puts off the first call among the arguments, if `callee` waits for it.
    pub(super) fn hand_over(&mut self, call: &'a Call, callee: &Value<'a>, given: &mut Arguments<'a>, mark: Mark) {
        let Some(closure) = self.innermost_function(callee) else { return };
        let has_receiver = self.traits.explicit_receiver && matches!(callee, Value::Bound(_));
        let parameters = closure.function.parameters.iter().skip(usize::from(has_receiver));
        let written = call.arguments.iter().take_while(|written| matches!(written.passing, Passing::Position));
        let is_work = |expr: &Expr| {
            Walk::of_expr(expr).outside_functions().exprs().any(|part| matches!(part.kind, Kind::Call(_)))
        };
        let mut all = written.zip(parameters).enumerate().filter(|(_, (written, _))| is_work(&written.value));
        let Some((position, (written, parameter))) = all.next() else { return };
        if matches!(written.value.kind, Kind::Call(_)) && waits_for(closure.function, parameter) {
            given.positional[position].0 = self.put_off(&written.value, mark);
        }
    }

    /// Whether `target` is a variable for a call that the running function goes on to race against a timer.
    pub(super) fn is_raced_later(&mut self, target: &Expr, value: &Expr) -> bool {
        let Some((name, function)) = target.name().zip(self.frame().function) else { return false };
        matches!(value.kind, Kind::Call(_))
            && !mentions(value, name)
            && Walk::of_body(function).outside_functions().exprs().any(|expr| races(expr, name))
    }

    /// Takes back what `call` did since `mark`. It is run again where its value is first read.
    pub(super) fn put_off(&mut self, call: &'a Expr, mark: Mark) -> Value<'a> {
        self.steps_since(mark);
        self.thrown_since(mark);
        self.flow.live = mark.live;
        self.handed_over.insert(call.span);
        Value::Lazy(call, self.scope())
    }

    /// The value of an argument. One that has been put off before is put off at once, or each level would double the work.
    pub(super) fn argument_value(&mut self, written: &'a Expr) -> Value<'a> {
        let is_put_off = self.handed_over.contains(&written.span) && matches!(written.kind, Kind::Call(_));
        if is_put_off { Value::Lazy(written, self.scope()) } else { self.eval(written) }
    }

    /// Runs such a call as its caller wrote it. `None` if `scope` is no running function's.
    pub(super) fn run_handed_over(&mut self, call: &'a Expr, scope: &Handle<'a>) -> Option<Value<'a>> {
        let caller = self.flow.frames.iter().rfind(|frame| frame.scope == *scope)?;
        let (symbol, this, owner, function) =
            (caller.symbol.clone(), caller.this.clone(), caller.owner.clone(), caller.function);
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
    matches!(call.callee.last_name(), "race" | "wait_for" | "WhenAny") && mentions(expr, name)
}

fn mentions(expr: &Expr, name: &str) -> bool {
    Walk::of_expr(expr).exprs().any(|part| part.name() == Some(name))
}
