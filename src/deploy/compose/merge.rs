//! Lays one Compose definition over another.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::syntax::yaml::{Node, Value};

/// The lists that replace an earlier one. All others add to it.
const REPLACED: &[&str] = &["command", "entrypoint", "test"];

pub fn merge(base: &Node, over: &Node) -> Node {
    merge_under("", Some(base), over)
}

fn merge_under(key: &str, base: Option<&Node>, over: &Node) -> Node {
    let Some(base) = base.filter(|_| over.tag.as_deref() != Some("override")) else { return over.clone() };
    let value = match (&base.value, &over.value) {
        (Value::Map(earlier), Value::Map(later)) => {
            let name = |entry: &(Node, Node)| entry.0.str().unwrap_or("").to_string();
            let mut entries: IndexMap<_, _> = earlier.iter().map(|entry| (name(entry), entry.clone())).collect();
            for entry in later.iter() {
                let key = name(entry);
                if is_reset(&entry.1) {
                    entries.shift_remove(&key);
                } else {
                    let merged = merge_under(&key, entries.get(&key).map(|earlier| &earlier.1), &entry.1);
                    entries.entry(key).or_insert_with(|| entry.clone()).1 = merged;
                }
            }
            Value::Map(Arc::new(entries.into_values().collect()))
        }
        (Value::List(earlier), Value::List(later)) if !REPLACED.contains(&key) => {
            Value::List(Arc::new(earlier.iter().chain(later.iter()).cloned().collect()))
        }
        (Value::Map(_), Value::Null) => return base.clone(),
        _ => return over.clone(),
    };
    Node { value, ..over.clone() }
}

pub fn is_reset(node: &Node) -> bool {
    node.tag.as_deref() == Some("reset")
}
