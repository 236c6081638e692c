//! What every Kubernetes object has.

use crate::syntax::yaml::Node;

pub fn kind(object: &Node) -> &str {
    object.str_at("kind").unwrap_or("")
}

pub fn name(object: &Node) -> &str {
    object.str_at("metadata.name").unwrap_or("")
}

pub fn namespace(object: &Node) -> &str {
    object.str_at("metadata.namespace").filter(|name| !name.is_empty()).unwrap_or("default")
}

pub fn annotation<'a>(object: &'a Node, key: &str) -> Option<&'a Node> {
    object.at("metadata.annotations")?.get(key)
}

pub fn label<'a>(object: &'a Node, key: &str) -> Option<&'a Node> {
    object.at("metadata.labels")?.get(key)
}

/// It stands for its `items`, as a `List` or a `DeploymentList` does.
pub fn is_list(object: &Node) -> bool {
    kind(object).ends_with("List") && object.get("items").is_some()
}
