//! The numbers that repeated code carries from one round to the next.

use std::hash::Hash;

use rustc_hash::FxHasher;

use super::{Arguments, Handle, Host, Machine, Number, Value};
use crate::code::ir::Name;
use crate::model::Outcomes;

/// How deep in objects, and how far into one, a setting of a retry is looked for.
const DEEPEST_SETTING: u32 = 2;
const MOST_FIELDS: usize = 48;

/// What a round is given beside its variables.
#[derive(Default)]
pub(super) struct Position<'a> {
    /// A loop's passes after the first.
    pub passes: u32,
    /// What a function calls itself with.
    pub arguments: Arguments<'a>,
}

#[derive(Clone, PartialEq)]
enum Place {
    Argument(usize),
    /// A field of one of the [`Machine::holders_of_counters`].
    Field(usize, Name),
}

#[derive(Clone, Default)]
pub(super) struct Counters {
    passes: u32,
    numbers: Vec<(Place, Number)>,
}

impl Counters {
    /// As they will be `rounds` later, if each goes on as it has since a round `before`.
    pub fn ahead(mut self, before: &Self, rounds: u32) -> Self {
        self.passes += (self.passes - before.passes) * rounds;
        self.numbers.retain_mut(|(place, number)| {
            let Some((_, earlier)) = before.numbers.iter().find(|(known, _)| known == place) else { return false };
            let step = number.low - earlier.low;
            *number = number.combine(Number::exactly(step * f64::from(rounds)), |now, more| now + more);
            step != 0.0
        });
        self
    }
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    fn holders_of_counters(&mut self) -> Vec<Handle<'a>> {
        let scopes = std::iter::successors(Some(self.scope()), Handle::parent).take_while(Handle::is_local);
        self.frame().this.object().cloned().into_iter().chain(scopes).collect()
    }

    pub(super) fn counters(&mut self, position: &Position<'a>, alive: Outcomes) -> Counters {
        let number = |value: &Value<'a>| match value {
            Value::Number(_) | Value::Cases(_) => match value.clone().under(alive) {
                Value::Number(number) => number.exact().map(|_| number),
                _ => None,
            },
            _ => None,
        };
        let arguments = position.arguments.values().enumerate();
        let mut numbers: Vec<_> =
            arguments.filter_map(|(index, value)| Some((Place::Argument(index), number(value)?))).collect();
        for (index, holder) in self.holders_of_counters().iter().enumerate() {
            for (name, (value, _)) in holder.read().fields.iter() {
                numbers.extend(number(value).map(|number| (Place::Field(index, *name), number)));
            }
        }
        Counters { passes: position.passes, numbers }
    }

    pub(super) fn set_counters(&mut self, counters: &Counters, position: &mut Position<'a>) {
        position.passes = counters.passes;
        let holders = self.holders_of_counters();
        for (place, number) in &counters.numbers {
            let value = Value::Number(*number);
            match place {
                Place::Argument(index) => {
                    let Arguments { positional, named, .. } = &mut position.arguments;
                    let mut given = positional.iter_mut().chain(named.iter_mut().map(|(_, given)| given));
                    if let Some((old, _)) = given.nth(*index).filter(|(old, _)| !old.same(&value)) {
                        *old = value;
                    }
                }
                Place::Field(index, name) => {
                    let Some(holder) = holders.get(*index) else { continue };
                    if let Some((_, span)) = holder.entry(name).filter(|(old, _)| !old.same(&value)) {
                        self.store(holder, *name, value, span);
                    }
                }
            }
        }
    }

    /// The limits and ceilings that only later rounds may use are among these.
    pub(super) fn hash_numbers_in_reach(&mut self, position: &Position<'a>, state: &mut FxHasher) {
        let holders = self.holders_of_counters();
        holders.iter().for_each(|holder| hash_numbers(&holder.value(), DEEPEST_SETTING + 1, state));
        position.arguments.values().for_each(|value| hash_numbers(value, DEEPEST_SETTING, state));
    }
}

fn hash_numbers(value: &Value, depth: u32, state: &mut FxHasher) {
    match value {
        Value::Number(number) if !number.low.is_nan() => (number.low.to_bits(), number.high.to_bits()).hash(state),
        Value::Cases(cases) => cases.iter().for_each(|(_, case)| hash_numbers(case, depth, state)),
        Value::Object(object) if depth > 0 && object.definition().is_none() && object.file().is_none() => {
            let most = if depth > DEEPEST_SETTING { usize::MAX } else { MOST_FIELDS };
            object.read().fields.values().take(most).for_each(|(field, _)| hash_numbers(field, depth - 1, state));
            object.items().iter().flatten().take(most).for_each(|item| hash_numbers(item, depth - 1, state));
        }
        _ => {}
    }
}
