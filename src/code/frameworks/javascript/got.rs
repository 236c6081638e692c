//! got's `calculateDelay`, which gives the waits and, before version 15, alone decides whether to retry.

use crate::code::eval::{Arguments, Evaluator, Invocation, Number, Shape, Value, shared_action};
use crate::code::models::Slot;
use crate::model::{Backoff, FOREVER, Outcomes, Span};

pub fn send<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if let Some((function, span)) = evaluator.written(&call.subject, Slot::Value) {
        read_delays(evaluator, call, &function, span);
    }
    shared_action("send", evaluator, call)
}

fn read_delays<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>, function: &Value<'a>, span: Span) {
    let mut delays = |computed: fn(u32) -> Number| -> Vec<Number> {
        (1..=Backoff::LISTED).map(|attempt| delay(evaluator, function, attempt, computed(attempt), span)).collect()
    };
    // `computedValue` is zero where got's own rules say to stop.
    let against_rules = delays(|_| Number::exactly(0.0));
    let usual = delays(|attempt| {
        let low = 1000.0 * 2f64.powi(attempt as i32 - 1);
        Number { high: low + 100.0, random: true, ..Number::exactly(low) }
    });
    let stop = usual.iter().position(|delay| delay.exact() == Some(0.0));
    let waits = usual[..stop.unwrap_or(usual.len())].iter().map(|wait| Value::Number(wait.in_units(0.001))).collect();
    let mut settings = vec![
        (Slot::Wait, evaluator.list(waits, span)),
        (Slot::Factor, Value::number(1.0)),
        (Slot::RandomWait, Value::number(0.0)),
    ];
    let own_count = stop.map_or(FOREVER, |stop| stop as f64 + 1.0);
    let decides = call.get(evaluator, Slot::Mode).as_str() == Some("the delay decides");
    if decides && against_rules[0].low > 0.0 {
        settings.extend([(Slot::On, Value::Bool(true)), (Slot::Methods, Value::Bool(true))]);
        let is_known = usual[..stop.unwrap_or(usual.len())].iter().all(|delay| delay.low > 0.0);
        settings.push((Slot::Attempts, if is_known { Value::number(own_count) } else { Value::UNKNOWN }));
    } else if decides && against_rules[0].exact() != Some(0.0) {
        settings.push((Slot::Attempts, Value::UNKNOWN));
    } else if own_count < call.get(evaluator, Slot::Attempts).as_number().low {
        settings.push((Slot::Attempts, Value::number(own_count)));
    }
    settings.into_iter().for_each(|(slot, value)| evaluator.set(&call.subject, slot, value, Some(span)));
}

fn delay<'a>(
    evaluator: &mut Evaluator<'a>,
    function: &Value<'a>,
    attempt: u32,
    computed: Number,
    span: Span,
) -> Number {
    let given = evaluator.make(Shape::Record, span);
    given.open_if(true);
    given.put("attemptCount", Value::number(f64::from(attempt)), span);
    given.put("computedValue", Value::Number(computed), span);
    let arguments = Arguments::of([given.value()], span);
    match evaluator.as_if_call_ended_with(Outcomes::FAILURES, |this| this.call(function, arguments, span)) {
        Value::Number(delay) => delay,
        _ => Number::UNKNOWN,
    }
}
