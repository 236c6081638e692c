//! What libraries add to the running flow: calls, sleeps, and layers around what was emitted.

use std::sync::Arc;

use super::{Frame, Handle, Host, Machine, Mark, Sleep, Thrown, Value, tree};
use crate::model::{Body, Layer, Outcomes, Protocol, Span};

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// Emits a call that can end with `possible`, and raises for those of them in `raised`.
    pub fn make_call(&mut self, body: Body, possible: Outcomes, raised: Outcomes, family: usize) {
        let place = self.frame().scope.span();
        self.spend(20, place);
        if self.only_led_up_to(self.flow.sends) {
            self.flow.doubtful = Outcomes::NONE;
        }
        self.flow.sends += 1;
        self.flow.influences.value = None;
        body.each_call(&mut |call| {
            if call.protocol != Protocol::Opaque {
                self.flow.latest_call = Some(call.clone());
            }
        });
        self.keeping_failure(|this| {
            let mark = this.mark();
            this.emit(body);
            this.flow.live = possible | Outcomes::OK;
            // A proxy on the way may turn any failure into a status, which the client raises or not as usual.
            this.throw_on(raised, Value::Failure(family));
            let whole = tree::sequence(this.steps_since(mark));
            this.emit(whole);
        });
    }

    /// Sleeps for `wait`, whose bare numbers count units of `unit` seconds.
    pub(in crate::code::eval) fn sleep(&mut self, wait: &Value<'a>, unit: f64, span: Span) {
        // A wait inside a helper is the helper's caller's choice, so it is shown there.
        let only_waits = |[caller, callee]: &&[Frame<'a>; 2]| {
            let is_called_back = callee.scope.parent().is_some_and(|outer| outer.is_local() && outer != caller.scope)
                && callee.function.is_some_and(|function| function.name.is_empty());
            callee.called_at.is_some() && callee.is_brief() && callee.first_send == self.flow.sends && !is_called_back
        };
        let helpers = self.flow.frames.array_windows().rev().take_while(only_waits);
        let span = helpers.last().and_then(|[_, callee]| callee.called_at).unwrap_or(span);
        let mut counted = Outcomes::NONE;
        let vaguest = wait.why().map(|why| why.cause);
        for (on, case) in wait.waits_to_judge() {
            let mut seconds = case.as_number().in_units(unit);
            if seconds.high.is_nan() {
                seconds.cause = seconds.cause.map(|own| vaguest.map_or(own, |cause| cause.max(own)));
            }
            // Which of several known waits holds isn't known, so none is said to grow without end.
            let is_beside = |(when, other): (Outcomes, &Value<'a>)| {
                when.meets(on) && !other.same(case) && other.as_number().high > 0.0
            };
            seconds.capped |= wait.each_case().any(is_beside);
            let on = on - counted;
            counted |= on;
            self.flow.sleeps.push(Sleep::new(on & self.flow.live, seconds, span));
        }
    }

    /// Puts a layer around each call of the latest step that has any.
    pub(in crate::code::eval) fn wrap_latest_call(&mut self, layer: &Arc<Layer>) {
        if let Some(step) = self.flow.steps.iter_mut().rfind(|step| step.has_calls()) {
            *step = step.rebuild(&mut |inner| match inner {
                Body::Call(_) => Some(inner.clone().within(layer.clone())),
                // A request that may be of several kinds is given its setting once for each.
                Body::Layer(known, _) if known.span == layer.span => Some(inner.clone()),
                _ => None,
            });
        }
    }

    /// Puts `call` and its client's layer in the place of the latest call that is written at the same place.
    pub(in crate::code::eval) fn replace_call(&mut self, call: crate::model::Call, layer: Arc<Layer>) {
        self.note_effect();
        let is_old = |body: &Body| matches!(body, Body::Call(old) if old.span == call.span);
        let Some(step) = self.flow.steps.iter_mut().rfind(|step| step.any(&is_old)) else { return };
        *step = step.rebuild(&mut |inner| {
            let Body::Layer(_, sent) = inner else { return None };
            let Body::Call(old) = &**sent else { return None };
            let call = crate::model::Call { symbol: old.symbol.clone(), ..call.clone() };
            is_old(sent).then(|| Body::Call(call.into()).within(layer.clone()))
        });
    }

    /// Makes the steps since `mark` parallel; if there are none, the latest `count` that make calls.
    pub(in crate::code::eval) fn run_side_by_side(&mut self, mark: Mark, count: usize) {
        let steps = &mut self.flow.steps;
        let mut started = steps.iter().enumerate().rev().filter(|(_, step)| step.has_calls()).map(|(index, _)| index);
        let first = match started.nth(count.max(1) - 1) {
            _ if steps.len() > mark.steps => mark.steps,
            Some(first) if self.flow.open_branches == 0 => first,
            _ => steps.len(),
        };
        let floor = self.flow.frames.last().map_or(0, |frame| frame.first_step);
        let branches = steps.split_off(first.max(floor).min(steps.len()));
        self.emit(if branches.len() > 1 { Body::Parallel(branches) } else { tree::sequence(branches) });
    }

    pub fn has_called_since(&self, mark: Mark) -> bool {
        self.flow.steps.iter().skip(mark.steps).any(Body::has_calls)
    }

    /// Emits a body that was taken back to `mark` and put under a policy, with the errors that still leave it.
    pub(in crate::code::eval) fn emit_enclosed(&mut self, mark: Mark, body: Body, thrown: Vec<Thrown<'a>>) {
        self.flow.sleeps.truncate(mark.sleeps);
        self.flow.thrown.extend(thrown.into_iter().filter(|failure| !failure.on.is_empty()));
        self.emit(body);
    }

    /// The outcomes under which the function that a policy has just run may or may not have returned an error.
    pub(in crate::code::eval) fn take_maybe_returned(&mut self) -> Outcomes {
        std::mem::replace(&mut self.flow.maybe_returned, Outcomes::NONE)
    }

    /// For a place in a generated client, the call of that client by the repository's own code, and its function.
    pub(in crate::code::eval) fn outside_generated_code(&self, span: Span) -> Option<(Span, Arc<str>)> {
        let files = self.program.scan.files;
        if !files.is_generated(span.file) {
            return None;
        }
        let mut calls = self.flow.frames.windows(2).rev().filter_map(|pair| Some((pair[1].called_at?, &pair[0])));
        calls.find(|(at, _)| !files.is_generated(at.file)).map(|(at, caller)| (at, (*caller.symbol).into()))
    }

    /// Whether one running function holds both places.
    pub(in crate::code::eval) fn are_in_one_function(&self, one: Span, other: Span) -> bool {
        let mut running = self.flow.frames.iter().filter_map(|frame| frame.function);
        running.any(|function| function.span.contains(one) && function.span.contains(other))
    }

    /// The nearest call from another file than that of `span`, and the function that makes it. One that only runs a
    /// lambda of that file, as a retry helper does, chooses nothing.
    pub(in crate::code::eval) fn caller_in_another_file(&mut self, span: Span) -> Option<(Span, Arc<str>)> {
        self.flow.helper_sends = (self.flow.helper_sends.0 + 1, span.file);
        let is_made_here = |scope: Handle<'a>| scope.is_local() && self.is_own(&scope);
        let is_called_back = |callee: &Frame<'a>| callee.scope.parent().is_some_and(is_made_here);
        let pairs = self.flow.frames.windows(2).rev().filter(|pair| !is_called_back(&pair[1]));
        let mut calls = pairs.filter_map(|pair| Some((pair[1].called_at?, &pair[0])));
        let (called_at, caller) = calls.find(|(at, caller)| at.file != span.file && caller.function.is_some())?;
        Some((called_at, (*caller.symbol).into()))
    }
}
