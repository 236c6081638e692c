//! For languages whose functions return several results, the last of them an error.

use std::sync::Arc;

use super::loop_shape::ends_function;
use super::{Host, Machine, Shape, Truth, Value};
use crate::code::ir::Name;
use crate::code::ir::{Function, Kind, Stmt};
use crate::model::{Call, Outcomes, Protocol, Span};

/// One of the `count` results in `value`. A model may give just the first, and an unmodelled function just its error.
pub(super) fn result_at<'a>(value: &Value<'a>, position: usize, count: usize) -> Value<'a> {
    value.map_cases(|value| match value {
        _ if count == 1 => value.clone(),
        Value::Object(list)
            if let Shape::List(results) = &list.read().shape
                && results.len() == count =>
        {
            results[position].clone()
        }
        Value::Failure(_) | Value::Null if position + 1 == count => value.clone(),
        Value::Failure(_) | Value::Null => Value::UNKNOWN,
        _ if position == 0 => value.clone(),
        _ => Value::UNKNOWN,
    })
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// What a function's returns come to: one list of results, each of which has its own cases.
    pub(super) fn joined_results(
        &mut self,
        function: &Function,
        returns: Vec<(Outcomes, Value<'a>)>,
        made_calls: bool,
    ) -> Value<'a> {
        let Some(Kind::List(types)) = function.returns.as_ref().map(|types| &types.kind) else {
            return Value::cases(returns);
        };
        let (count, can_fail) = (types.len(), types.last().is_some_and(|last| last.value.name() == Some("error")));
        let error_of = |value: &Value<'a>| result_at(value, count - 1, count);
        let only_fails = |value: &Value<'a>| can_fail && error_of(value).nothingness().yes.is_empty();
        let succeeds = returns.iter().any(|(on, value)| on.meets(Outcomes::OK) && !only_fails(value));
        let mut columns: Vec<Value> = (0..count - usize::from(can_fail))
            .map(|position| {
                // What is returned beside an error is a placeholder.
                let meant = returns.iter().filter(|(_, value)| !succeeds || !only_fails(value));
                let cases = meant.map(|(on, value)| (*on, result_at(value, position, count)));
                let value = Value::cases(cases);
                // A call into unmodelled code that was taken to give an error gave a flag.
                let is_flag = types[position].value.name() == Some("bool");
                if is_flag && value.each_case().any(|(_, case)| matches!(case, Value::Failure(_))) {
                    Value::UNKNOWN
                } else {
                    value
                }
            })
            .collect();
        if can_fail {
            let errors = returns.iter().flat_map(|(on, value)| {
                let error = error_of(value);
                error.each_case().map(|(inner, error)| (*on & inner, error.clone())).collect::<Vec<_>>()
            });
            let errors: Vec<_> = errors.collect();
            // A failure that is got over takes the same way out as a success, so no later check is about it.
            let fine =
                errors.iter().filter(|(on, error)| on.meets(Outcomes::OK) && (error.is_nothing() || error.is_opaque()));
            let got_over = fine.fold(Outcomes::NONE, |all, (on, _)| all | *on) & Outcomes::NO_ANSWER;
            let errors = errors.into_iter().map(|(on, error)| match error {
                // Where the calls succeed, the function is taken to: rejected input is no failure of theirs.
                _ if !made_calls || !succeeds || error.is_nothing() => (on, error),
                _ if !error.is_opaque() && on.meets(Outcomes::OK) => (on - Outcomes::OK - got_over, error),
                _ if !error.is_opaque() => (on, error),
                _ if on.meets(Outcomes::OK) => (on, Value::Null),
                _ => (on, H::some_error(self)),
            });
            let errors: Vec<_> = errors.collect();
            columns.push(few_errors(errors));
        }
        if count == 1 { columns.remove(0) } else { self.list(columns, function.head) }
    }

    /// A cache that lacks a key gives an error too, so what follows that test may run with no fault at all.
    pub(super) fn or_missed(&mut self, truth: Truth, then: &[Stmt]) -> Truth {
        let (yes, no) = (truth.yes & self.flow.live, truth.no & self.flow.live);
        let is_for_hit = yes == Outcomes::OK && no.meets(Outcomes::FAILURES);
        let is_for_miss = no == Outcomes::OK && yes.meets(Outcomes::FAILURES) && !ends_function(then);
        let is_lookup = |call: &Arc<Call>| call.protocol == Protocol::Cache && call.only_reads;
        if !(is_for_hit || is_for_miss) || !self.flow.latest_call.as_ref().is_some_and(is_lookup) {
            return truth;
        }
        let calls_itself = |function: &Function| function.names_called().contains(&function.name);
        let may_retry = self.is_in_repeated_loop() || self.running_function().is_some_and(calls_itself);
        if may_retry { truth } else { Truth { yes: truth.yes | Outcomes::OK, no: truth.no | Outcomes::OK } }
    }

    /// Ends the program. Where that is certain, a setting was misread or is missing, and the rest is still read.
    pub fn halt(&mut self) {
        if self.flow.open_branches > 0 || self.flow.live != Outcomes::OK {
            self.throw(&Value::UNKNOWN);
        }
    }

    /// A member of one of the instance's embedded fields.
    pub(super) fn promoted_member(
        &mut self,
        instance: &super::Handle<'a>,
        name: Name,
        span: Span,
    ) -> Option<Value<'a>> {
        if !self.traits.errors_are_values {
            return None;
        }
        let fields = &instance.class()?.definition()?.fields;
        // An embedded pointer may lead back to the instance.
        if self.nesting >= super::limits::DEEPEST {
            return None;
        }
        self.nesting += 100;
        let found = fields.iter().filter(|field| field.gathers.is_some()).find_map(|field| {
            let inner = self.class_member(instance, field.key(), span)?.object()?.clone();
            self.own_member(&inner, name, span)
                .or_else(|| inner.is_library().then(|| H::library_member(self, &inner, name)))
        });
        self.nesting -= 100;
        found
    }
}

/// The errors as one value. If there are too many to keep apart, the first stands for those that the code made itself.
fn few_errors<'a>(errors: Vec<(Outcomes, Value<'a>)>) -> Value<'a> {
    let first = errors.iter().map(|(_, error)| error).find(|error| matches!(error, Value::Object(_))).cloned();
    match (Value::cases(errors.clone()), first) {
        (Value::Unknown(_), Some(first)) => Value::cases(
            errors
                .into_iter()
                .map(|(on, error)| (on, if matches!(error, Value::Object(_)) { first.clone() } else { error })),
        ),
        (value, _) => value,
    }
}
