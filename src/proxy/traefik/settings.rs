//! Traefik takes one tree of settings from files, flags, labels and resources. Here they all become dotted keys.

use std::collections::BTreeMap;

use crate::model::{Setting, Span, Text};
use crate::proxy::values;
use crate::syntax::yaml::{Node, Value};

/// Every setting that is read lies well above this depth. What is deeper only has to exist.
const DEEPEST_KEY: usize = 16;

/// Keys are in lower case, and an item of a list has its index for a key.
#[derive(Clone, Default)]
pub struct Settings(BTreeMap<String, Text>);

/// A name as part of a key, without the provider that a reference may add: `retry@file` is `retry`.
pub fn key(name: &str) -> String {
    name.split('@').next().unwrap_or(name).to_lowercase().replace('.', "_")
}

impl Settings {
    pub fn set(&mut self, key: &str, value: Text) {
        self.0.insert(key.to_lowercase().replace('[', ".").replace(']', ""), value);
    }

    pub fn add_tree(&mut self, prefix: &str, node: &Node) {
        let below = |name: &str| if prefix.is_empty() { key(name) } else { format!("{prefix}.{}", key(name)) };
        let may_descend = prefix.matches('.').count() < DEEPEST_KEY;
        match &node.value {
            Value::Map(entries) if may_descend && !entries.is_empty() => {
                entries.iter().for_each(|(name, value)| self.add_tree(&below(name.str().unwrap_or("")), value));
            }
            Value::List(items) if may_descend => {
                items.iter().enumerate().for_each(|(index, item)| self.add_tree(&below(&format!("{index:03}")), item));
            }
            _ => self.set(prefix, Text::new(node.str().unwrap_or(""), node.origin())),
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn get(&self, key: &str) -> Option<&Text> {
        self.0.get(key)
    }

    pub fn str(&self, key: &str) -> Option<&str> {
        self.get(key).map(|text| text.value.as_str())
    }

    pub fn is(&self, key: &str, value: &str) -> bool {
        self.str(key).is_some_and(|written| written.eq_ignore_ascii_case(value))
    }

    pub fn setting<T>(&self, key: &str, read: impl FnOnce(&str) -> Option<T>) -> Setting<T> {
        self.get(key).map_or(Setting::Unset, |text| text.setting(read))
    }

    /// The settings below `prefix`, with it cut off.
    pub fn under(&self, prefix: &str) -> Self {
        Self(self.below(prefix).map(|(rest, text)| (rest.to_string(), text.clone())).collect())
    }

    /// The names one step below `prefix`.
    pub fn names(&self, prefix: &str) -> Vec<&str> {
        let mut names: Vec<&str> = self.below(prefix).filter_map(|(rest, _)| rest.split('.').next()).collect();
        names.dedup();
        names
    }

    /// The value at `key`, and all values below it.
    pub fn values(&self, key: &str) -> impl Iterator<Item = &Text> + use<'_> {
        self.get(key).into_iter().chain(self.below(key).map(|(_, text)| text))
    }

    /// A list, written with items or with commas.
    pub fn list(&self, key: &str) -> Vec<&str> {
        self.values(key).flat_map(|text| values::list(&text.value)).collect()
    }

    /// The first place where anything at or below `key` is written.
    pub fn span(&self, key: &str) -> Option<Span> {
        self.values(key).map(|text| text.origin.span).min()
    }

    fn below(&self, prefix: &str) -> impl Iterator<Item = (&str, &Text)> + use<'_> {
        let start = format!("{prefix}.");
        self.0.range(start.clone()..).map_while(move |(key, text)| Some((key.strip_prefix(&start)?, text)))
    }
}
