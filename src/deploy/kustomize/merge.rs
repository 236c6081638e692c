//! Strategic merge patches.

use std::sync::Arc;

use super::edit;
use crate::syntax::yaml::{Node, Value};

/// The lists of Kubernetes' own kinds that merge, and the keys that may identify their items.
const MERGE_KEYS: &[(&str, &[&str])] = &[
    ("containers", &["name"]),
    ("initContainers", &["name"]),
    ("env", &["name"]),
    ("volumes", &["name"]),
    ("imagePullSecrets", &["name"]),
    ("volumeMounts", &["mountPath"]),
    ("ports", &["containerPort", "port"]),
    ("hostAliases", &["ip"]),
    ("topologySpreadConstraints", &["topologyKey"]),
];

const DIRECTIVE: &str = "$patch";

pub fn deletes(patch: &Node) -> bool {
    patch.str_at(DIRECTIVE) == Some("delete")
}

/// Without a schema, as in a custom resource, every list is replaced.
pub fn merge(target: &mut Node, patch: &Node, has_schema: bool) {
    if !matches!(patch.value, Value::Map(_)) {
        return *target = patch.clone();
    }
    if !matches!(target.value, Value::Map(_)) || patch.str_at(DIRECTIVE) == Some("replace") {
        *target = edit::map([], patch.span);
    }
    for (key, value) in patch.entries() {
        let Some(key) = key.str().filter(|key| !key.starts_with('$')) else { continue };
        if edit::is_null(value) || deletes(value) {
            edit::remove(target, key);
            continue;
        }
        let mut merged = target.get(key).cloned().unwrap_or_else(|| Node::new(Value::Null, value.span));
        match (MERGE_KEYS.iter().find(|(list, _)| has_schema && *list == key), &value.value) {
            (Some((_, keys)), Value::List(items)) => {
                merged.value = Value::List(Arc::new(merge_items(merged.items(), items, keys)))
            }
            _ => merge(&mut merged, value, has_schema),
        }
        edit::set(target, key, merged);
    }
}

/// The patch's items come first, then those that it doesn't mention.
fn merge_items(old: &[Node], patches: &[Node], keys: &[&str]) -> Vec<Node> {
    let is_marker = |item: &Node| item.entries().len() == 1 && item.get(DIRECTIVE).is_some();
    let old =
        if patches.iter().any(|item| is_marker(item) && item.str_at(DIRECTIVE) != Some("merge")) { &[] } else { old };
    let same = |a: &Node, b: &Node| keys.iter().any(|key| a.str_at(key).is_some() && a.str_at(key) == b.str_at(key));
    let patched = patches.iter().filter(|patch| !is_marker(patch) && !deletes(patch)).map(|patch| {
        let mut item =
            old.iter().find(|item| same(item, patch)).cloned().unwrap_or_else(|| Node::new(Value::Null, patch.span));
        merge(&mut item, patch, true);
        item
    });
    patched.chain(old.iter().filter(|item| !patches.iter().any(|patch| same(item, patch))).cloned()).collect()
}
