//! How many workers `cluster.fork()` starts.

use rustc_hash::FxHashMap;

use crate::code::eval::{Evaluator, Invocation, Value};
use crate::code::ir::walk::Walk;
use crate::code::ir::{Kind, Loop, Operator};
use crate::code::wiring::queries;
use crate::model::{Setting, Span};

/// The count of each call; `None` where it is in a loop whose count isn't known.
#[derive(Default)]
struct Forks(FxHashMap<Span, Option<u32>>);
better_any::tid!(Forks);

pub fn fork<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some(count) = workers(evaluator, call.span) else { return Value::UNKNOWN };
    let forks = &mut evaluator.state::<Forks>().0;
    forks.entry(call.span).or_insert(count);
    let total = forks.values().try_fold(0, |total: u32, count| Some(total.saturating_add((*count)?)));
    let first = forks.keys().copied().min().unwrap_or(call.span);
    evaluator.set_processes(Setting::read(total, first));
    Value::UNKNOWN
}

/// How often the call at `span` runs. `None` if it only replaces a worker, as a listener for `exit` does.
fn workers(evaluator: &mut Evaluator, span: Span) -> Option<Option<u32>> {
    let helper = evaluator.symbol();
    let forks = |walk: Walk| {
        walk.exprs().any(|expr| {
            expr.span == span
                || (!helper.is_empty()
                    && queries::as_call(expr).is_some_and(|call| call.callee.name() == Some(&*helper)))
        })
    };
    let mut loops = queries::walk_file(evaluator, span.file).loops();
    if let Some(looping) = loops.find(|looping| forks(Walk::of_block(&looping.body).outside_functions())) {
        return Some(passes(evaluator, looping));
    }
    let mut calls = queries::walk_file(evaluator, span.file).exprs().filter_map(queries::as_call);
    let is_for_each_item = calls.any(|call| {
        matches!(call.callee.last_name(), "forEach" | "map" | "from")
            && call.arguments.iter().any(|given| forks(Walk::of_expr(&given.value)))
    });
    if is_for_each_item {
        return Some(None);
    }
    if evaluator.has_no_caller() { None } else { Some(Some(1)) }
}

/// The passes of a counting loop that is in its first one.
fn passes<'a>(evaluator: &mut Evaluator<'a>, looping: &'a Loop) -> Option<u32> {
    let Kind::Binary(operator @ (Operator::Less | Operator::LessOrEqual), sides) = &looping.condition.as_ref()?.kind
    else {
        return None;
    };
    let scope = evaluator.scope();
    let [counter, end] =
        evaluator.for_values_only(scope, |this| sides.each_ref().map(|side| this.eval(side).as_number().exact()));
    Some((end? - counter?) as u32 + u32::from(*operator == Operator::LessOrEqual))
}
