//! The environment's variables, and which of them an evaluation has read.

use super::{Evaluator, Str, Value};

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
