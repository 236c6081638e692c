//! Works out which failures a policy acts on.

use super::{Arguments, Evaluator, Handle, Held, Thrown, Truth, Value};
use crate::code::models::Slot;
use crate::model::{Filter, Layer, LayerKind, Outcomes};

impl<'a> Evaluator<'a> {
    /// Says which of `failures` the layer's retry and breaker act on. A client sees them whether or not they are raised.
    pub(super) fn add_conditions(
        &mut self,
        layer: &mut Layer,
        policy: &Handle<'a>,
        failures: &[Thrown<'a>],
        sees_all: bool,
    ) {
        if layer.retry.is_none() && layer.breaker.is_none() {
            return;
        }
        let (filter, doubtful) = self.conditions(policy, layer.kind, failures);
        let filter = if sees_all { Filter::on(filter.outcomes) } else { filter };
        if let Some(retry) = &mut layer.retry {
            (retry.on, retry.doubtful) = (filter, doubtful);
            let written = [Slot::On, Slot::AlsoOn, Slot::OnError].map(|slot| self.all_held(policy, slot));
            retry.on_span = written.iter().flatten().find_map(|held| held.span);
        }
        if let Some(breaker) = &mut layer.breaker {
            breaker.on = filter;
        }
    }

    /// Those of `failures` that the policy takes, and the outcomes among them that are in doubt.
    pub(super) fn conditions(
        &mut self,
        policy: &Handle<'a>,
        kind: LayerKind,
        failures: &[Thrown<'a>],
    ) -> (Filter, Outcomes) {
        let [on, also, except] = [Slot::On, Slot::AlsoOn, Slot::Except].map(|slot| self.all_held(policy, slot));
        let (mut filter, mut doubtful) = (Filter::default(), Outcomes::NONE);
        for failure in failures {
            let wanted = if on.is_empty() && kind != LayerKind::Job {
                Truth::of(Some(true))
            } else {
                self.any_holds(&on, failure).or(self.any_holds(&also, failure))
            };
            let excepted = self.any_holds(&except, failure).or(self.watcher_raises(policy, failure));
            let wanted = self.overruled(policy, failure, wanted);
            let taken = failure.on & wanted.yes & excepted.no;
            doubtful |= taken & (wanted.no | excepted.yes);
            filter.add_raised(taken, failure.kind);
        }
        (filter, doubtful)
    }

    pub(super) fn any_holds(&mut self, conditions: &[Held<'a>], failure: &Thrown<'a>) -> Truth {
        conditions
            .iter()
            .fold(Truth::of(Some(false)), |truth, held| truth.or(self.condition_holds(&held.value, failure)))
    }

    fn watcher_raises(&mut self, policy: &Handle<'a>, failure: &Thrown<'a>) -> Truth {
        let Some((watcher, span)) = self.written(policy, Slot::Watcher) else { return Truth::of(Some(false)) };
        self.as_if_call_ended_with(failure.on, |this| {
            let (mark, mut raised) = (this.mark(), Outcomes::NONE);
            this.call(&watcher, Arguments::from_framework([failure.error.clone()], span), span);
            let returned = this.live();
            this.catch_since(mark, None, Value::Null, |this, _| {
                raised = this.live();
                Value::Null
            });
            Truth { yes: raised, no: returned | !raised }
        })
    }

    fn overruled(&mut self, policy: &Handle<'a>, failure: &Thrown<'a>, usual: Truth) -> Truth {
        let Some((judge, _)) = self.written(policy, Slot::Overrule) else { return usual };
        let family = if let Value::Failure(family) = failure.error { family } else { usize::MAX };
        let verdict = self.answer_of(&judge, failure.error.clone(), failure.on, family);
        verdict.test(|verdict| if verdict.is_nothing() { usual } else { verdict.truth() })
    }

    pub fn condition_holds(&mut self, condition: &Value<'a>, failure: &Thrown<'a>) -> Truth {
        let family = if let Value::Failure(family) = failure.error { family } else { usize::MAX };
        let one = |this: &mut Self, condition: &Value<'a>| match condition {
            _ if this.is_callable(condition) => this.ask(condition, failure.error.clone(), failure.on, family),
            Value::Bool(flag) => Truth::of(Some(*flag)),
            // A record holds where all its conditions do.
            Value::Object(all) if all.is_collection() && all.items().is_none() => {
                let misses = all.entries().into_iter().map(|(_, one, _)| this.condition_holds(&one, failure).negated());
                misses.fold(Truth::of(Some(false)), Truth::or).negated()
            }
            Value::Text(words) if words.text.parse::<Outcomes>().is_ok() => {
                Truth::on(words.text.parse().unwrap_or_default())
            }
            Value::Object(range) if matches!(range.read().shape, super::Shape::Range { .. }) => {
                this.contains(condition, &Value::Status)
            }
            // A pair of statuses in a list is a range.
            Value::Object(pair)
                if let Some([low, high]) = pair.items().as_deref()
                    && let (Some(low), Some(high)) = (low.as_status(), high.as_status()) =>
            {
                Truth::on(Outcomes::statuses(low.max(400)..=high))
            }
            Value::Named(name) if this.catalog.caught_by(family, name).is_some() => {
                this.is_instance(&failure.error, condition)
            }
            // A model names the class of an error that only the repository's own code raises.
            Value::Text(name) if family != usize::MAX && name.from.is_none() && name.text.contains('.') => {
                let caught = name.text.split(' ').filter_map(|name| this.catalog.caught_by(family, name));
                Truth::on(caught.fold(Outcomes::NONE, |all, one| all | one))
            }
            _ => match this.outcomes_named(condition) {
                Some(outcomes) => Truth::on(outcomes),
                None if condition.as_str().is_some() => {
                    this.is_instance(&failure.error, &Value::Named(condition.to_str().text.into()))
                }
                None => this.is_instance(&failure.error, condition),
            },
        };
        condition.flattened().iter().fold(Truth::of(Some(false)), |truth, condition| truth.or(one(self, condition)))
    }

    /// Calls a predicate for `outcomes`. Where it takes several arguments, their names say which is which.
    pub(super) fn ask(
        &mut self,
        predicate: &Value<'a>,
        subject: Value<'a>,
        outcomes: Outcomes,
        family: usize,
    ) -> Truth {
        self.answer_of(predicate, subject, outcomes, family).truth()
    }

    fn answer_of(&mut self, predicate: &Value<'a>, subject: Value<'a>, outcomes: Outcomes, family: usize) -> Value<'a> {
        let Some(closure) = self.innermost_function(predicate) else { return Value::UNKNOWN };
        let (function, span) = (closure.function, closure.function.head);
        let skipped = usize::from(matches!(predicate, Value::Bound(_)) && self.traits.explicit_receiver);
        let parameters = function.parameters.get(skipped..).unwrap_or(&[]);
        let answered =
            |value| Value::cases([(Outcomes::ERROR_STATUSES, value), (!Outcomes::ERROR_STATUSES, Value::Null)]);
        let given = parameters.iter().map(|parameter| match parameter.name() {
            _ if parameters.len() == 1 => subject.clone(),
            "r" | "res" | "resp" | "response" => answered(Value::Answer(family)),
            "e" | "ex" | "err" | "error" | "exc" | "exception"
                if self.traits.errors_are_values && family != usize::MAX =>
            {
                Value::cases([(Outcomes::ERROR_STATUSES, Value::Null), (!Outcomes::ERROR_STATUSES, subject.clone())])
            }
            "e" | "ex" | "err" | "error" | "exc" | "exception" => subject.clone(),
            _ => Value::UNKNOWN,
        });
        let arguments = Arguments::of(given.collect::<Vec<_>>(), span);
        let answers = self.answers_of(predicate, std::iter::once(arguments), outcomes, span);
        let result = answers.first().cloned().unwrap_or_default();
        result.map_cases(|result| result.flattened().into_iter().next().unwrap_or_default())
    }
}
