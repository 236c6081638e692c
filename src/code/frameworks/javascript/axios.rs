//! What is added to an axios client: interceptors and plugins.

use crate::code::eval::{Arguments, Evaluator, Handle, Invocation, Number, Shape, Value, names_key, shared_action};
use crate::code::models::Slot;
use crate::model::{Outcomes, Span};

/// An interceptor that still sends again after this many rounds keeps its count somewhere that isn't followed.
const MOST_ROUNDS: u32 = 20;
/// The field that marks the request with which an interceptor is tried out.
const TRIAL: &str = "a trial request";

/// The outcomes after which that request was sent again.
#[derive(Default)]
struct SentAgain(Outcomes);
better_any::tid!(SentAgain);

pub fn send<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if call.arguments.at(0).object().is_some_and(|config| config.get(TRIAL).is_some()) {
        let live = evaluator.live();
        evaluator.state::<SentAgain>().0 |= live;
        evaluator.note_effect();
        return Value::UNKNOWN;
    }
    shared_action("send", evaluator, call)
}

/// A plugin that is given no client is added to the module's own.
pub fn on_default_axios<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if call.arguments.positional.is_empty()
        && let Some(axios) = evaluator.library_value("axios").object()
    {
        evaluator.set(axios, Slot::Within, call.subject.value(), Some(call.span));
        evaluator.note_effect();
    }
    Value::UNKNOWN
}

/// Gives the client what the interceptor sets on a request: its address, its timeout, or a key.
pub fn request_interceptor<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (Some(client), span) = (call.receiver.object(), call.span) else { return Value::UNKNOWN };
    let request = trial_request(evaluator, "post", span);
    let makes_new_key = |evaluator: &mut Evaluator<'a>| {
        let arguments = Arguments::of([request.value()], span);
        evaluator.as_if_call_ended_with(Outcomes::ALL, |this| this.call(&call.arguments.at(0), arguments, span));
        let headers = request.get("headers")?.object()?.clone();
        let (name, key, _) = headers.entries().into_iter().find(|(name, ..)| names_key(name))?;
        headers.put(name, Value::text("an earlier key"), span);
        Some(key.each_case().any(|(_, key)| key.to_str().fresh.is_some()))
    };
    // Interceptors run again for each retry, so a new key only counts if a second run leaves it alone.
    match (makes_new_key(evaluator), makes_new_key(evaluator)) {
        (Some(true), Some(false)) => evaluator.set(client, Slot::MakesKey, Value::Bool(true), Some(span)),
        (Some(false), _) => evaluator.set(client, Slot::IdempotencyKey, Value::UNKNOWN, Some(span)),
        _ => {}
    }
    for name in ["baseURL", "timeout", "signal"] {
        if let Some((value, at)) = request.entry(name) {
            evaluator.assign_option(client, name, &value, at);
        }
    }
    evaluator.note_effect();
    Value::UNKNOWN
}

/// An interceptor that sends a failed request again is a retry. Its count comes from running it until it stops.
pub fn response_interceptor<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (Some(client), span) = (call.receiver.object(), call.span) else { return Value::UNKNOWN };
    let interceptor = Interceptor { function: call.arguments.at(1), client, span };
    // Sending again with a new token is no retry of a fault.
    let faults = Outcomes::FAILURES - "401 403".parse().unwrap_or_default();
    let first_round = |evaluator: &mut Evaluator<'a>, method| {
        let request = trial_request(evaluator, method, span);
        interceptor.resends(evaluator, &request, faults)
    };
    let (sure, possible, _) = first_round(evaluator, "get");
    if possible.is_empty() {
        return Value::UNKNOWN;
    }
    let policy = evaluator.object_of_type("axios/interceptor", span);
    evaluator.note_policy(&policy);
    let words = |set: Outcomes| Value::text(set.iter().map(|one| one.to_string()).collect::<Vec<_>>().join(" "));
    let counted = sure.iter().next().map(|one| interceptor.attempts_and_waits(evaluator, one.into()));
    let (attempts, waits) = counted.unwrap_or_default();
    // A record holds where all its conditions do, which leaves these outcomes in doubt.
    let doubtful = evaluator.make(Shape::Record, span);
    doubtful.put("outcomes", words(possible - sure), span);
    doubtful.put("condition", Value::UNKNOWN, span);
    let methods =
        if first_round(evaluator, "post").0.is_empty() { Value::text("idempotent") } else { Value::Bool(true) };
    let settings = [
        (Slot::On, words(sure)),
        (Slot::AlsoOn, doubtful.value()),
        (Slot::Attempts, attempts),
        (Slot::Wait, waits),
        (Slot::Methods, methods),
        (Slot::AnyMethod, Value::text("")),
    ];
    settings.into_iter().for_each(|(slot, value)| evaluator.set(&policy, slot, value, Some(span)));
    evaluator.set(client, Slot::Around, policy.value(), Some(span));
    evaluator.note_effect();
    Value::UNKNOWN
}

fn trial_request<'a>(evaluator: &mut Evaluator<'a>, method: &str, span: Span) -> Handle<'a> {
    let request = evaluator.make(Shape::Record, span);
    request.put(TRIAL, Value::Bool(true), span);
    request.put("method", Value::text(method), span);
    // An empty record would be taken for a cache, which may hold anything.
    let headers = evaluator.make(Shape::Record, span);
    headers.put("Accept", Value::UNKNOWN, span);
    request.put("headers", headers.value(), span);
    for name in ["url", "data", "params"] {
        request.put(name, Value::UNKNOWN, span);
    }
    request
}

struct Interceptor<'c, 'a> {
    function: Value<'a>,
    client: &'c Handle<'a>,
    span: Span,
}

impl<'a> Interceptor<'_, 'a> {
    /// Of `outcomes`, those after which it is sure to send the request again, those after which it may, and its wait.
    fn resends(
        &self,
        evaluator: &mut Evaluator<'a>,
        request: &Handle<'a>,
        outcomes: Outcomes,
    ) -> (Outcomes, Outcomes, Number) {
        let span = self.span;
        let failure = Value::Failure(evaluator.catalog.error_family(evaluator.kind_of(self.client)));
        let error = evaluator.make(Shape::Record, span);
        error.open_if(true);
        error.put("config", request.value(), span);
        for name in ["response", "status", "code", "isAxiosError"] {
            error.put(name, evaluator.member(&failure, name, span), span);
        }
        let (raised, wait) = evaluator.as_if_call_ended_with(outcomes, |this| {
            let (mark, mut raised) = (this.mark(), Outcomes::NONE);
            this.call(&self.function, Arguments::of([error.value()], span), span);
            this.catch_since(mark, None, Value::Null, |this, _| {
                raised = this.live();
                Value::Null
            });
            (raised, this.slept_since(mark))
        });
        let again = std::mem::take(&mut evaluator.state::<SentAgain>().0) & outcomes;
        (again - raised, again, wait)
    }

    fn attempts_and_waits(&self, evaluator: &mut Evaluator<'a>, outcome: Outcomes) -> (Value<'a>, Value<'a>) {
        let (request, mut waits) = (trial_request(evaluator, "get", self.span), Vec::new());
        let mut attempts = Value::UNKNOWN;
        for attempt in 1..=MOST_ROUNDS {
            let (sure, possible, wait) = self.resends(evaluator, &request, outcome);
            if possible.is_empty() {
                attempts = Value::number(f64::from(attempt));
            }
            if sure.is_empty() {
                break;
            }
            waits.push(Value::Number(Number { timed: true, ..wait }));
        }
        (attempts, evaluator.list(waits, self.span))
    }
}
