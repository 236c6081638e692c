//! Puts layers around code: retry libraries, timeouts, breakers, promises and tasks.

use super::{Arguments, Evaluator, Handle, Held, Invocation, Mark, Thrown, Value, tree};
use crate::code::eval::machine::{Surfaces, truth_in};
use crate::code::ir::{Operator, Stmt};
use crate::code::models::{LayerWord, Slot};
use crate::model::{Body, Cause, Filter, Layer, Outcomes, Span};

/// What a job raises to have itself run again.
const RETRY_REQUEST: &str = "RetryRequestException";

/// Runs `function` under the policy. With no function, the policy covers what the receiver and the arguments started.
pub(super) fn wrap<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let mark = evaluator.mark();
    let Some((function, _)) = evaluator.written(&call.subject, Slot::Function) else {
        let value = Some(call.get(evaluator, Slot::Value)).filter(|value| !matches!(value, Value::Missing));
        return evaluator.enclose(&call.subject, call.mark, value.unwrap_or_default(), call.span);
    };
    let value = evaluator.under_policy(&call.subject, mark, call.span, &mut |this| {
        let mut arguments = Arguments::default();
        this.prepend_given(&call.subject, &mut arguments, call.span);
        (arguments.open, arguments.supplied) =
            (arguments.positional.is_empty().then_some(call.span), arguments.positional.is_empty());
        let result = this.call(&function, arguments, call.span);
        if this.traits.errors_are_values { this.raise_returned(result, call.span) } else { result }
    });
    evaluator.as_results(mark, value, call.span)
}

/// Puts the policy around the latest call, which an earlier statement started.
pub(super) fn amend<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let layer = evaluator.layer_of(&call.subject, LayerWord::Client, call.span);
    evaluator.wrap_latest_call(&layer.into());
    call.receiver.clone()
}

/// A job asks to be run again, with the count and wait that this call gives.
pub(super) fn retry_job<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let request = Value::Named(RETRY_REQUEST.into());
    if let Some(job) = evaluator.host.wrappers.last().cloned() {
        evaluator.absorb(&job, &call.subject);
        evaluator.set(&job, Slot::AlsoOn, request.clone(), Some(call.span));
        evaluator.note_use(&job, call.span);
        evaluator.note_effect();
    }
    let layer = Layer { span: call.span, ..evaluator.layer_of(&call.subject, LayerWord::Job, call.span) };
    if evaluator.host.wrappers.is_empty() && layer.retry.is_some() {
        evaluator.note_retry(&layer.into(), "no failure of a known call leads here");
    }
    evaluator.throw(&request);
    Value::UNKNOWN
}

/// Queues a job. Where that job is the running one, it is a retry by hand.
pub(super) fn queue_again<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some((function, _)) = evaluator.written(&call.subject, Slot::Function) else { return Value::UNKNOWN };
    if !evaluator.innermost_function(&function).is_some_and(|closure| evaluator.is_running(closure.function)) {
        return Value::UNKNOWN;
    }
    let mut arguments = call.arguments.clone();
    if call.name != "delay" {
        let (listed, named) = (call.get(evaluator, Slot::Value), call.get(evaluator, Slot::Default));
        arguments = Arguments::of(listed.object().and_then(Handle::items).unwrap_or_default(), call.span);
        arguments.named.extend(
            named.object().into_iter().flat_map(Handle::entries).map(|(name, value, span)| (name, (value, span))),
        );
    }
    if let Some((wait, _)) = call.arguments.name("countdown") {
        evaluator.sleep(wait, 1.0, call.span);
    }
    evaluator.prepend_given(&call.subject, &mut arguments, call.span);
    evaluator.call(&function, arguments, call.span);
    Value::UNKNOWN
}

/// What the arguments started runs side by side.
pub(super) fn parallel<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let results: Vec<Value> = call.arguments.positional.iter().flat_map(|(value, _)| value.flattened()).collect();
    // Promises that were kept in variables are the latest things started.
    evaluator.run_side_by_side(call.mark, results.len());
    if call.get(evaluator, Slot::Raises).truth().yes.is_empty()
        && evaluator.written(&call.subject, Slot::Raises).is_some()
    {
        return evaluator.catch_since(call.mark, None, Value::UNKNOWN, |_, _| Value::UNKNOWN);
    }
    evaluator.list(results, call.span)
}

pub(super) fn spawn<'a>(evaluator: &mut Evaluator<'a>, invocation: &Invocation<'_, 'a>) -> Value<'a> {
    call(evaluator, invocation);
    if !evaluator.is_collected(invocation.span) {
        evaluator.spawn_since(invocation.mark);
    } else if let Some(wrapper) = evaluator.catalog.conventions.task_error.as_deref() {
        evaluator.catch_since(invocation.mark, None, Value::UNKNOWN, |this, _| {
            this.throw(&Value::Made(wrapper.into()));
            Value::UNKNOWN
        });
    }
    Value::UNKNOWN
}

/// Calls `function` with `arguments`.
pub(super) fn call<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some((function, _)) = evaluator.written(&call.subject, Slot::Function) else { return Value::UNKNOWN };
    let mut arguments = Arguments::default();
    evaluator.prepend_given(&call.subject, &mut arguments, call.span);
    evaluator.call(&function, arguments, call.span)
}

/// Calls `function` once, for some item of the receiver.
pub(super) fn each<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some((function, _)) = evaluator.written(&call.subject, Slot::Function) else { return Value::UNKNOWN };
    let list = evaluator.written(&call.subject, Slot::Value).map_or(call.receiver.clone(), |(list, _)| list);
    let mut items = list.object().and_then(Handle::items).unwrap_or_default();
    if items.is_empty() {
        items.push(Value::UNKNOWN);
    }
    evaluator.for_each_item(&items, call.span, |this, item| {
        this.call(&function, Arguments::from_framework([item.clone()], call.span), call.span);
    });
    Value::UNKNOWN
}

/// `promise.then(function, fallback)`.
pub(super) fn then<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let value = match evaluator.written(&call.subject, Slot::Function) {
        Some((function, _)) => evaluator.call(&function, Arguments::of([call.receiver.clone()], call.span), call.span),
        None => call.receiver.clone(),
    };
    evaluator.fall_back(&call.subject, call.mark, value, call.span)
}

/// `promise.catch(fallback)`. With no function that can be read, the error is just swallowed.
pub(super) fn catch<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if evaluator.written(&call.subject, Slot::Fallback).is_none() {
        return evaluator.catch_since(call.mark, None, call.receiver.clone(), |_, _| Value::UNKNOWN);
    }
    evaluator.fall_back(&call.subject, call.mark, call.receiver.clone(), call.span)
}

impl<'a> Evaluator<'a> {
    /// A `with` block, or a loop over a policy's attempts.
    pub(super) fn run_under(&mut self, resource: &Value<'a>, body: &'a [Stmt]) -> bool {
        let Some(policy) = resource.object().filter(|_| self.is_wrapper(resource)) else { return false };
        self.under_policy(policy, self.mark(), policy.span(), &mut |this| {
            this.run(body);
            Value::Missing
        });
        true
    }

    /// `a + b`, `a | b` and `a & b`, which libraries use to join policies or to add a random wait to one.
    pub(super) fn join_policies(
        &mut self,
        operator: Operator,
        left: &Value<'a>,
        right: &Value<'a>,
        span: Span,
    ) -> Option<Value<'a>> {
        // A model's constant gives a library's set of methods as one text.
        let is_methods = |value: &Value| value.as_str().and_then(|words| words.strip_prefix("GET ")).is_some();
        if operator == Operator::Join && (is_methods(left) || is_methods(right)) {
            return Some(self.list([left.flattened(), right.flattened()].concat(), span));
        }
        let policy = left.object().or(right.object()).filter(|policy| policy.is_library())?;
        let joined = self.copy_of(policy, span);
        match (left.object(), right.object()) {
            (Some(_), Some(other)) if other.is_library() => self.absorb(&joined, other),
            _ if left.as_number().random => self.set(&joined, Slot::RandomWait, left.clone(), Some(span)),
            _ if right.as_number().random => self.set(&joined, Slot::RandomWait, right.clone(), Some(span)),
            _ => return None,
        }
        // Settings hold side by side, which is what `|` means for limits and conditions, and `&` for an exception to them.
        match (operator, self.written(&joined, Slot::Except).is_some()) {
            (Operator::Meet, false) => self.note_unread(&joined, "&", span),
            (Operator::Join, true) => self.note_unread(&joined, "|", span),
            _ => {}
        }
        Some(joined.value())
    }

    /// Runs `work` under a policy. If nothing in it is a known call, a retry is taken to be about an unmodelled one.
    pub fn under_policy(
        &mut self,
        policy: &Handle<'a>,
        mark: Mark,
        span: Span,
        work: &mut dyn FnMut(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        let policy = self.copy_of(policy, span);
        self.host.wrappers.push(policy.clone());
        let value = self.keeping_failure(|this| {
            let (mark, entered, sends) = (mark.with_live(this.live()), this.tick(), this.sends());
            let plain = this.on_trial(|this| {
                let value = work(this);
                (sends != this.sends() || !this.is_worth_guessing_for(&policy)).then_some(value)
            });
            let value = plain.unwrap_or_else(|| this.with_unknown_calls_failing(mark, work));
            this.apply_policy(&policy, (mark, entered), value, span)
        });
        self.host.wrappers.pop();
        value
    }

    fn is_worth_guessing_for(&mut self, policy: &Handle<'a>) -> bool {
        let retries = self.count(policy, Slot::Attempts).get().is_none_or(|attempts| attempts > 1)
            && self.held(policy, Slot::Attempts).is_some();
        let is_job = self.kind_of(policy).layer == Some(LayerWord::Job);
        retries && !is_job && !self.mode().quiet && !self.is_guessing()
    }

    /// Puts a policy around what was emitted since `mark`.
    pub fn enclose(&mut self, policy: &Handle<'a>, mark: Mark, value: Value<'a>, span: Span) -> Value<'a> {
        let entered = self.tick();
        self.apply_policy(policy, (mark, entered), value, span)
    }

    fn apply_policy(
        &mut self,
        policy: &Handle<'a>,
        (mark, entered): (Mark, u32),
        mut value: Value<'a>,
        span: Span,
    ) -> Value<'a> {
        let doubtful = self.take_maybe_returned();
        self.note_use(policy, span);
        if !self.has_called_since(mark) || self.ends_before_failures(policy, mark) {
            return value;
        }
        let stack =
            [self.stack(policy, Slot::Around, ""), vec![policy.clone()], self.stack(policy, Slot::Within, "")].concat();
        for policy in stack.iter().rev() {
            self.add_layer(policy, (mark, entered), (&value, doubtful), span);
            if self.flag(policy, Slot::Swallows) {
                value = self.swallow(policy, mark, value);
            }
            value = self.fall_back(policy, mark, value, span);
        }
        value
    }

    /// Whether the policy's function only makes a generator, or a coroutine that the policy doesn't know to await.
    fn ends_before_failures(&mut self, policy: &Handle<'a>, mark: Mark) -> bool {
        let Some(function) = self.innermost_function(&policy.value()).map(|own| own.function) else { return false };
        let is_decorated_as_blocking = !self.has_promises() && !function.is_async && !function.name.is_empty();
        let ends_before = self.kind_of(policy).layer != Some(LayerWord::Job)
            && match self.lateness_since(mark) {
                Some(Surfaces::WhenIterated) => true,
                Some(Surfaces::WhenAwaited) => is_decorated_as_blocking,
                _ => false,
            };
        if let Some((_, count)) = self.written(policy, Slot::Attempts) {
            let reason =
                "its function only makes a generator or a coroutine, which fails after these retries have ended";
            self.note_reach(
                (count, 1),
                !ends_before,
                (reason, "retry the code that iterates or awaits it, or the call inside it"),
            );
        }
        ends_before
    }

    fn add_layer(
        &mut self,
        policy: &Handle<'a>,
        (mark, entered): (Mark, u32),
        (value, doubtful): (&Value<'a>, Outcomes),
        span: Span,
    ) {
        let mut layer = self.layer_of(policy, LayerWord::Wrapper, span);
        let exhausted = self.exhausted_error(policy);
        let is_idle = layer.retry.is_none() && layer.breaker.is_none() && exhausted.is_none();
        if is_idle && layer.timeout.is_unset() && layer.deadline.is_unset() && layer.guesses.is_empty() {
            return;
        }
        let (body, mut thrown) = (tree::sequence(self.steps_since(mark)), self.thrown_since(mark));
        let error = Value::Failure(self.catalog.error_family(self.kind_of(policy)));
        let kind = self.error_type(&error);
        (layer.entered, layer.raises) = (entered, Some(kind));
        let own = |on| Thrown::new(on, error.clone(), kind);
        thrown.extend((!layer.timeout.is_unset()).then(|| own(Outcomes::HANG)));
        self.add_conditions(&mut layer, policy, &thrown, false);
        layer.retry.iter_mut().for_each(|retry| retry.doubtful |= doubtful & retry.on.outcomes);
        thrown.extend((!layer.deadline.is_unset()).then(|| own(Outcomes::HANG)));
        thrown.extend(layer.breaker.is_some().then(|| own(Outcomes::OPEN)));
        for test in self.all_held(policy, Slot::OnResult) {
            let Some(retry) = &mut layer.retry else { break };
            let asked = match test.value.as_str().and_then(|words| words.parse().ok()) {
                Some(statuses) if matches!(value.likeliest(), Value::Answer(_)) => super::Truth::on(statuses),
                _ if matches!(test.value, Value::Bool(true)) => truth_in(self.catalog, value).negated(),
                _ => self.ask(&test.value, value.clone(), self.live(), usize::MAX),
            };
            retry.on = retry.on.or(Filter::returned((asked.yes - asked.no - Outcomes::OK) & self.live()));
        }
        let retried = layer.retry.as_ref().map(|retry| retry.on).filter(|on| !on.outcomes.is_empty());
        if let Some(filter) = layer.retry.as_ref().and_then(|retry| retry.on_span) {
            let reaches = retried.is_some() || !self.names_only_client_errors(policy, &thrown);
            let reason = "the client never raises these errors here, so nothing is retried";
            self.note_reach(
                (filter, 0),
                reaches,
                (reason, "name the client's own errors, and have it raise for a status"),
            );
        }
        // With a single attempt, the first failure is the last one.
        let spent = match &layer.retry {
            None if exhausted.is_some() => Some(self.conditions(policy, layer.kind, &thrown).0),
            _ => retried,
        };
        let mut body = body.within(layer);
        if let (Some(on), Some(error)) = (spent.filter(|on| !on.outcomes.is_empty()), exhausted) {
            let kind = self.error_type(&error);
            thrown.iter_mut().for_each(|failure| {
                failure.on = failure.on.iter().filter(|outcome| !on.takes(*outcome, Some(failure.kind))).collect()
            });
            thrown.push(Thrown::new(on.outcomes, error, kind));
            body = Body::Try(Box::new(body), vec![(on, Body::Raise(kind))]);
        }
        self.emit_enclosed(mark, body, thrown);
    }

    /// What the policy raises in place of the last error. An option that only turns that on leaves the type to the model.
    fn exhausted_error(&mut self, policy: &Handle<'a>) -> Option<Value<'a>> {
        let held = match self.held(policy, Slot::Exhausted)? {
            Held { value: Value::Bool(true), .. } => self.default_of(policy, self.kind_of(policy), Slot::Exhausted)?,
            held => held,
        };
        let is_off = self.held(policy, Slot::Enabled).is_some_and(|held| held.value.truth().yes.is_empty());
        held.value.as_str().filter(|_| !is_off).map(|name| Value::Made(name.into()))
    }

    /// Drops the errors since `mark` that the policy is for.
    fn swallow(&mut self, policy: &Handle<'a>, mark: Mark, value: Value<'a>) -> Value<'a> {
        let types: Vec<Value> = self.all_held(policy, Slot::On).iter().flat_map(|on| on.value.flattened()).collect();
        let types = (!types.is_empty()).then(|| self.list(types, policy.span()));
        self.catch_since(mark, types.as_ref(), value, |_, _| Value::Null)
    }

    /// Whether a retry's filter was plainly written for the failures of a call, so that nothing else would raise it.
    fn names_only_client_errors(&mut self, policy: &Handle<'a>, thrown: &[Thrown<'a>]) -> bool {
        let named: Vec<Value> =
            self.all_held(policy, Slot::On).iter().flat_map(|held| held.value.flattened()).collect();
        let is_for = |family: usize, kind: &Value| match kind {
            Value::Named(name) => {
                matches!(&**name, "ConnectionError" | "TimeoutError") || self.catalog.caught_by(family, name).is_some()
            }
            other => matches!(other, Value::Bool(false)),
        };
        let is_clients = |thrown: &Thrown| matches!(thrown.error, Value::Failure(family) if named.iter().all(|kind| is_for(family, kind)));
        let is_asked_for = [Slot::OnResult, Slot::AlsoOn].into_iter().any(|slot| self.written(policy, slot).is_some());
        !thrown.is_empty() && thrown.iter().all(is_clients) && !is_asked_for
    }

    /// Hands what was raised since `mark` to the object's fallback, if it has one.
    fn fall_back(&mut self, policy: &Handle<'a>, mark: Mark, value: Value<'a>, span: Span) -> Value<'a> {
        let Some((fallback, _)) = self.written(policy, Slot::Fallback) else { return value };
        let types = self.setting_value(policy, Slot::FallbackOn).as_str().map(|name| Value::Named(name.into()));
        self.catch_since(mark, types.as_ref(), value, |this, error| {
            this.call(&fallback, Arguments::from_framework([error], span), span)
        })
    }
}

/// Waits for the first of several promises or tasks. One that is no call's answer is nearly always a timer.
pub(super) fn race<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let racers: Vec<_> = call.arguments.values().flat_map(Value::flattened).collect();
    let deadline = |racer: &Value<'a>| evaluator.written(racer.object()?, Slot::Deadline);
    let timer = racers.iter().find_map(deadline);
    let work = racers.iter().find(|racer| deadline(racer).is_none()).cloned().unwrap_or_default();
    let is_answer = |racer: &Value| {
        matches!(racer.likeliest(), Value::Answer(_)) || racer.why().is_some_and(|why| why.cause == Cause::Answer)
    };
    if racers.len() > 1 && racers.iter().all(is_answer) {
        return work;
    }
    if let Some((wait, span)) = timer {
        evaluator.set(&call.subject, Slot::Deadline, wait, Some(span));
    }
    evaluator.enclose(&call.subject, call.mark, work, call.span)
}
