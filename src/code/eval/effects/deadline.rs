//! Sleeps, timers, and the signals and contexts that carry one deadline to several calls.

use std::sync::Arc;

use super::{Arguments, Evaluator, Handle, Invocation, Number, Value};
use crate::code::eval::machine::MOST_SIGNALS;
use crate::code::models::{LayerWord, Slot};
use crate::model::{Call, Cause, Layer, LayerKind, Outcomes, Protocol, Setting, Span};

pub(super) fn sleep<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if let Some(wait) = evaluator.held(&call.subject, Slot::Wait) {
        evaluator.sleep(&wait.value, wait.scale, call.span);
    }
    Value::UNKNOWN
}

/// Waits for a limiter's turn. How long that takes depends on the other callers, so they don't come back together.
pub(super) fn pace<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    evaluator.sleep(&Value::unknown(Cause::Computed), 1.0, call.span);
    Value::UNKNOWN
}

/// `setTimeout(function, wait)`: a sleep if it resolves a promise, a deadline if it aborts, else work for later.
pub(super) fn timer<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let wait = evaluator.held(&call.subject, Slot::Wait).map_or(Number::exactly(0.0), |held| held.number());
    let function = evaluator.written(&call.subject, Slot::Function).map_or(call.arguments.at(0), |(given, _)| given);
    let (mark, sends) = (evaluator.mark(), evaluator.sends());
    let settled = evaluator.settled_by(|evaluator| {
        sleep(evaluator, call);
        let outer = evaluator.host.timer.replace((wait, call.span));
        let positional = call.arguments.positional.iter().skip(2).cloned().collect();
        let was_periodic = evaluator.set_periodic(call.name == "setInterval");
        evaluator.call(&function, Arguments { positional, ..Arguments::default() }, call.span);
        evaluator.set_periodic(was_periodic);
        evaluator.host.timer = outer;
    });
    if settled.resolved_with.is_none() {
        evaluator.spawn_since(mark);
        if settled.rejected_after.is_some() && evaluator.sends() == sends {
            evaluator.host.promise.rejected_after = settled.rejected_after;
            evaluator.note_effect_on_made_at(evaluator.host.promise.began);
        }
    }
    Value::UNKNOWN
}

/// Aborting from a timer gives the signal that timer's deadline.
pub(super) fn abort<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if let (Some(signal), Some((wait, span))) = (call.receiver.object(), evaluator.host.timer) {
        evaluator.set(signal, Slot::Deadline, Value::Number(wait), Some(span));
        evaluator.note_effect_on(signal);
    }
    Value::UNKNOWN
}

/// The promise that is being made.
#[derive(Default)]
pub struct Promise<'a> {
    began: u32,
    pub resolved_with: Option<Value<'a>>,
    /// The wait of a timer that does nothing but reject it.
    pub rejected_after: Option<(Number, Span)>,
}

impl<'a> Evaluator<'a> {
    /// Runs `work`, and gives what it made of a promise.
    pub fn settled_by(&mut self, work: impl FnOnce(&mut Self)) -> Promise<'a> {
        let own = Promise { began: self.tick(), ..Promise::default() };
        let outer = std::mem::replace(&mut self.host.promise, own);
        // A timer that has fired before the promise is made sets it no limit.
        let timer = self.host.timer.take();
        work(self);
        self.host.timer = timer;
        std::mem::replace(&mut self.host.promise, outer)
    }

    pub fn reject_promise(&mut self) {
        if self.host.timer.is_some() {
            self.host.promise.rejected_after = self.host.timer;
            self.note_effect_on_made_at(self.host.promise.began);
        }
    }

    pub fn resolve_promise(&mut self, value: Value<'a>) {
        let earlier = self.host.promise.resolved_with.take().map(|value| (Outcomes::ALL - self.live(), value));
        self.host.promise.resolved_with = Some(Value::cases(earlier.into_iter().chain([(self.live(), value)])));
        self.note_effect_on_made_at(self.host.promise.began);
    }

    /// A layer for each deadline that the client's signal carries.
    pub(super) fn signals(&mut self, client: &Handle<'a>, call: &mut Call) -> Vec<Arc<Layer>> {
        let (mut layers, mut is_known) = (Vec::new(), true);
        let mut own = self
            .limit(client, Slot::Deadline)
            .origin()
            .map(|origin| origin.span)
            .filter(|_| self.limit(client, Slot::Deadline).get().is_some());
        call.carries_context = self.flag(client, Slot::Inbound);
        let mut pending: Vec<_> = self.written(client, Slot::Signal).into_iter().collect();
        for _ in 0..MOST_SIGNALS {
            let Some((signal, span)) = pending.pop() else { break };
            match signal.object() {
                Some(several) if several.items().is_some() => {
                    pending.extend(signal.flattened().into_iter().map(|one| (one, span)))
                }
                Some(object) if object.is_library() => {
                    call.carries_context |= self.flag(object, Slot::Inbound);
                    is_known &= !object.is_foreign();
                    own = Some(object.span()).filter(|made| made.end > 0).or(own);
                    layers.extend(self.deadline_layer(object, call));
                    pending.extend(self.written(object, Slot::Signal));
                }
                _ if signal.is_nothing() => {}
                _ => {
                    is_known = false;
                    let unknown = Layer::new(LayerKind::Wrapper, "a signal", span, call.symbol.clone());
                    layers.push(Arc::new(Layer { deadline: Setting::Unknown(span.into()), ..unknown }));
                }
            }
        }
        if !pending.is_empty() {
            self.report_limit(call.span, MOST_SIGNALS, "derived contexts or signals");
            is_known = false;
        }
        call.drops_context = own.filter(|_| is_known && !call.carries_context && self.has_context());
        layers.reverse();
        layers
    }

    pub(super) fn deadline_layer(&mut self, signal: &Handle<'a>, call: &Call) -> Option<Arc<Layer>> {
        let known = signal.read().library.as_ref().and_then(|library| library.deadline.clone());
        let layer = known.or_else(|| {
            let mut layer = self.layer_of(signal, LayerWord::Wrapper, call.span);
            layer.deadline = std::mem::take(&mut layer.deadline).or(std::mem::take(&mut layer.timeout));
            layer.carried = true;
            (layer.entered, layer.retry, layer.sends_deadline) = (signal.born(), None, call.protocol == Protocol::Grpc);
            let layer = (!layer.deadline.is_unset()).then(|| Arc::new(layer))?;
            signal.write().library.iter_mut().for_each(|library| library.deadline = Some(layer.clone()));
            Some(layer)
        })?;
        self.carry_deadline(&layer);
        Some(layer)
    }
}
