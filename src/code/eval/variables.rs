//! The environment's variables, and which of them an evaluation has read.

use super::{Arguments, Evaluator, Str, Value};

impl<'a> Evaluator<'a> {
    /// The value of an environment variable in this variant; `Missing` if it is not set.
    pub fn variable(&mut self, name: &str) -> Value<'a> {
        let given = self.environment.values.get(name);
        self.variables_read.insert(name.to_string(), given.map(|text| text.value.clone()));
        match given {
            Some(text) => {
                let from = Some(text.place());
                Value::from_str(Str { text: text.value.clone(), from, fresh: None })
            }
            None if self.environment.incomplete => Value::Missing.either(Value::Unknown),
            None => self.shelf.get(&format!("env {name}")).cloned().unwrap_or(Value::Missing),
        }
    }

    pub(super) fn variable_or(&mut self, name: &Value<'a>, default: Value<'a>) -> Value<'a> {
        let value = name.as_str().map_or(Value::Unknown, |name| self.variable(name));
        self.note_default(&value, &default);
        value.map_cases(|value| if matches!(value, Value::Missing) { default.clone() } else { value.clone() })
    }

    pub(super) fn environment_method(&mut self, name: &str, arguments: &Arguments<'a>) -> Value<'a> {
        let default = arguments.values().nth(1).cloned().unwrap_or(Value::Null);
        if let ("setdefault", Some(variable)) = (name, arguments.at(0).as_str()) {
            self.shelf.entry(format!("env {variable}")).or_insert(default.clone());
        }
        if matches!(name, "get" | "pop" | "setdefault" | "getOrDefault") {
            self.variable_or(&arguments.at(0), default)
        } else {
            Value::Unknown
        }
    }

    /// The names that this variant sets, for frameworks that take several spellings of one.
    pub fn variable_names(&mut self) -> Vec<&'a str> {
        self.names_listed = true;
        self.environment.values.keys().map(String::as_str).collect()
    }

    /// Notes what the code would use if the variable that gave `value` were not set.
    pub fn note_default(&mut self, value: &Value<'a>, default: &Value<'a>) {
        if let (Value::Text(given), true) = (value, self.program.is_large && !default.is_opaque()) {
            let default = if default.is_nothing() { String::new() } else { default.to_str().text };
            self.defaults.extend(given.from.map(|from| (from, default)));
        }
    }
}
