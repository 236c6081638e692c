//! The environment's variables, and which of them an evaluation has read.

use std::collections::BTreeMap;

use super::{Arguments, Host, Machine, Str, Value};
use crate::code::eval::reuse::Read;
use crate::hints::HINTS;
use crate::model::{Cause, Environment};

pub(super) struct Variables<'a> {
    environment: &'a Environment,
    /// Those that the program sets for itself.
    assigned: BTreeMap<String, Value<'a>>,
    read: Read,
}

impl<'a> Variables<'a> {
    pub fn of(environment: &'a Environment) -> Self {
        Self {
            environment,
            assigned: BTreeMap::new(),
            read: Read { incomplete: environment.incomplete, ..Read::default() },
        }
    }

    pub fn read(self) -> Read {
        self.read
    }
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// The value of an environment variable in this variant; `Missing` if it is not set.
    pub fn variable(&mut self, name: &str) -> Value<'a> {
        let given = self.variables.environment.values.get(name);
        if !self.variables.read.values.contains_key(name) {
            self.variables.read.values.insert(name.into(), given.map(|text| text.value.clone()));
        }
        let (environment, assigned) = (self.variables.environment, self.variables.assigned.get(name));
        let or_given_unseen = |blank: Value<'a>| blank.either(Value::unknown(Cause::NoValue));
        match given {
            Some(text) => {
                let from = Some(text.place());
                let value = Value::from_str(Str { text: text.value.clone(), from, fresh: None, why: None });
                if text.value.is_empty() && HINTS.variables.is_secret(name) { or_given_unseen(value) } else { value }
            }
            None if environment.is_undeployed => {
                assigned.cloned().unwrap_or(Value::Missing.either(Value::unknown(Cause::Undeployed)))
            }
            None if environment.incomplete || (assigned.is_none() && HINTS.variables.is_secret(name)) => {
                or_given_unseen(Value::Missing)
            }
            None => assigned.cloned().unwrap_or(Value::Missing),
        }
    }

    pub(super) fn set_environment_variable(&mut self, name: &str, value: Value<'a>) {
        self.variables.assigned.insert(name.into(), value);
    }

    pub(in crate::code::eval) fn variable_or(&mut self, name: &Value<'a>, default: Value<'a>) -> Value<'a> {
        let value = name.as_str().map_or(Value::UNKNOWN, |name| self.variable(name));
        self.note_default(&value, &default);
        value.map_cases(|value| if matches!(value, Value::Missing) { default.clone() } else { value.clone() })
    }

    pub(super) fn environment_method(&mut self, name: &str, arguments: &Arguments<'a>) -> Value<'a> {
        let default = arguments.values().nth(1).cloned().unwrap_or(Value::Null);
        if let ("setdefault", Some(variable)) = (name, arguments.at(0).as_str()) {
            self.variables.assigned.entry(variable.into()).or_insert(default.clone());
        }
        if matches!(name, "get" | "pop" | "setdefault" | "getOrDefault") {
            self.variable_or(&arguments.at(0), default)
        } else {
            Value::UNKNOWN
        }
    }

    /// The names that this variant sets, for frameworks that take several spellings of one.
    pub fn variable_names(&mut self) -> Vec<&'a str> {
        let environment = self.variables.environment;
        self.variables.read.names.get_or_insert_with(|| environment.values.keys().cloned().collect());
        self.variables.environment.values.keys().map(String::as_str).collect()
    }

    /// Notes what the code would use if the variable that gave `value` were not set.
    pub fn note_default(&mut self, value: &Value<'a>, default: &Value<'a>) {
        if let Value::Text(given) = value
            && !default.is_opaque()
        {
            let default = if default.is_nothing() { String::new() } else { default.to_str().text };
            self.variables.read.defaults.extend(given.from.map(|from| (from, default)));
        }
    }
}
