//! What retry libraries and breakers do that a model can't say.

use rustc_hash::FxHashSet;

use crate::code::eval::{Action, Arguments, Evaluator, Handle, Invocation, Number, Shape, Value, shared_action};
use crate::code::models::Slot;
use crate::code::wiring::queries;
use crate::model::{Outcomes, Seconds, Span};

/// A breaker that needs more calls than this to open is taken to be unknown.
const MOST_CALLS: u32 = 200;

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "retry" => retry,
        "poll" => poll,
        "consume_unless_set" => consume_unless_set,
        "breaker" => breaker,
        // Read by a loop of the repository's own, a policy's waits are only known to be random or not.
        "next_wait" => |evaluator, call| {
            let random = call.get(evaluator, Slot::Jitter).truth().no.is_empty();
            Value::Number(Number { random, ..Number::UNKNOWN })
        },
        _ => return None,
    };
    Some(action)
}

/// The nearest deadline that a context carries. Its length is `None` where it isn't known.
pub fn deadline_of<'a>(evaluator: &mut Evaluator<'a>, context: &Value<'a>) -> Option<(Option<Seconds>, Span)> {
    let (mut context, mut seen) = (context.object()?.clone(), FxHashSet::default());
    while seen.insert(context.born()) {
        let limit = evaluator.limit(&context, Slot::Deadline).or(evaluator.limit(&context, Slot::Timeout));
        if let Some(span) = limit.span() {
            return Some((limit.get(), span));
        }
        match evaluator.written(&context, Slot::Signal)? {
            (outer, span) if outer.is_opaque() => return Some((None, span)),
            (outer, _) => context = outer.object()?.clone(),
        }
    }
    None
}

/// Zero attempts mean no limit, the context's deadline ends the retries, and the mode picks the kind of wait.
fn retry<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let policy = &call.subject;
    if let Some((attempts, span)) = evaluator.written(policy, Slot::Attempts)
        && attempts.as_number().exact() == Some(0.0)
    {
        evaluator.set(policy, Slot::Attempts, Value::number(f64::INFINITY), Some(span));
    }
    if evaluator.count(policy, Slot::Attempts).get() == Some(crate::model::UNLIMITED)
        && let Some((seconds, span)) =
            deadline_of(evaluator, &policy.value()).filter(|_| evaluator.written(policy, Slot::GiveUpAfter).is_none())
    {
        evaluator.set(policy, Slot::GiveUpAfter, seconds.map_or(Value::UNKNOWN, Value::number), Some(span));
    }
    if let Some((kind, span)) = evaluator.written(policy, Slot::Mode) {
        let (zero, one) = (Value::number(0.0), Value::number(1.0));
        let changes = match kind.as_str() {
            Some("doubling") => vec![(Slot::RandomWait, zero)],
            Some("fixed") => vec![(Slot::RandomWait, zero), (Slot::Factor, one)],
            Some("random") => vec![(Slot::Wait, zero)],
            Some("full jitter") => vec![(Slot::RandomWait, zero), (Slot::Jitter, Value::Bool(true))],
            Some(_) => Vec::new(),
            None => vec![(Slot::RandomWait, zero), (Slot::Factor, one)],
        };
        changes.into_iter().for_each(|(slot, value)| evaluator.set(policy, slot, value, Some(span)));
        if kind.as_str().is_none() {
            evaluator.assign_option(policy, "Delay", &kind, span);
        }
    }
    shared_action("wrap", evaluator, call)
}

/// Code with the name in `default` sets a job's count in a way that isn't read.
fn consume_unless_set<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if let Some(option) = call.get(evaluator, Slot::Default).as_str()
        && queries::has_name(evaluator, &evaluator.program.relevant, option)
    {
        evaluator.set(&call.subject, Slot::Attempts, Value::UNKNOWN, Some(call.span));
    }
    shared_action("consume", evaluator, call);
    Value::UNKNOWN
}

/// Kubernetes's loops. In the mode `condition` the function asks for another try by returning `false, nil`.
fn poll<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (policy, span) = (&call.subject, call.span);
    end_at_cap(evaluator, policy);
    if call.get(evaluator, Slot::Mode).as_str() != Some("condition") {
        return shared_action("wrap", evaluator, call);
    }
    let (function, context) = (call.get(evaluator, Slot::Function), call.get(evaluator, Slot::Signal));
    if let Some((seconds, at)) = deadline_of(evaluator, &context)
        && evaluator.written(policy, Slot::GiveUpAfter).is_none()
    {
        evaluator.set(policy, Slot::GiveUpAfter, seconds.map_or(Value::UNKNOWN, Value::number), Some(at));
    }
    let mark = evaluator.mark();
    evaluator.under_policy(policy, mark, span, &mut |this| {
        let results = this.call(&function, Arguments::of([context.clone()], span), span).flattened();
        let [done, error] = &results[..] else { return Value::Missing };
        let (done, is_nil) = (done.truth(), error.nothingness());
        let again = super::errors::named(this, "Retryable", None);
        this.throw_on(((done.no - done.yes) & is_nil.yes) - Outcomes::OK, again);
        this.throw_on(is_nil.no - is_nil.yes - Outcomes::OK, error.likeliest().clone());
        Value::Missing
    });
    evaluator.as_results(mark, Value::Missing, span)
}

/// A `wait.Backoff` takes no more steps once its next wait would pass its `Cap`.
fn end_at_cap<'a>(evaluator: &mut Evaluator<'a>, policy: &Handle<'a>) {
    let [first, factor, cap] = [Slot::Wait, Slot::Factor, Slot::MaxWait]
        .map(|slot| evaluator.held(policy, slot).and_then(|held| held.number().exact()));
    if let (Some(first), Some(factor), Some(cap)) = (first, factor, cap)
        && factor > 1.0
        && let Some(tries) = (1..=64).find(|tries| first * factor.powi(*tries) > cap)
    {
        evaluator.set(policy, Slot::MostAttempts, Value::number(tries.into()), None);
    }
}

/// Asks gobreaker's `ReadyToTrip`, which is in `value`, how many failures and what share of them open it.
fn breaker<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let breaker = &call.subject;
    let Some((test, span)) = evaluator.written(breaker, Slot::Value).filter(|(test, _)| !test.is_nothing()) else {
        return breaker.value();
    };
    let mut first = |counts: &dyn Fn(u32) -> [u32; 3], most: u32| {
        let answers = (1..=most).map(|n| (n, trips(evaluator, &test, counts(n), span)));
        answers.take_while(|(_, trips)| trips.is_some()).find(|(_, trips)| *trips == Some(true)).map(|(n, _)| n)
    };
    let calls = first(&|n| [n, n, n], MOST_CALLS);
    // A share gives the same answer at ten times the traffic, which a count of failures doesn't.
    let percent =
        first(&|n| [1000, n * 10, 1], 100).filter(|n| Some(*n) == first(&|n| [10_000, n * 100, 1], 100) && *n > 1);
    evaluator.set(
        breaker,
        Slot::MinCalls,
        calls.map_or(Value::UNKNOWN, |calls| Value::number(calls.into())),
        Some(span),
    );
    if let Some(percent) = percent {
        evaluator.set(breaker, Slot::FailureRatio, Value::number(f64::from(percent) / 100.0), Some(span));
    }
    breaker.value()
}

fn trips<'a>(
    evaluator: &mut Evaluator<'a>,
    test: &Value<'a>,
    [calls, failed, in_a_row]: [u32; 3],
    span: Span,
) -> Option<bool> {
    let counts = evaluator.make(Shape::Record, span);
    let fields = [
        ("Requests", calls),
        ("TotalFailures", failed),
        ("TotalSuccesses", calls - failed),
        ("ConsecutiveFailures", in_a_row),
        ("ConsecutiveSuccesses", 0),
        ("TotalExclusions", 0),
    ];
    fields.into_iter().for_each(|(name, count)| drop(counts.put(name, Value::number(count.into()), span)));
    let scope = evaluator.scope();
    let truth =
        evaluator.for_values_only(scope, |this| this.call(test, Arguments::of([counts.value()], span), span)).truth();
    let (yes, no) = (truth.yes.meets(Outcomes::OK), truth.no.meets(Outcomes::OK));
    (yes != no).then_some(yes)
}
