//! JSON patches (RFC 6902).

use super::edit;
use crate::syntax::yaml::{Node, Value};

pub fn apply(object: &mut Node, operation: &Node) -> Result<(), String> {
    let (name, path) = (operation.str_at("op").unwrap_or(""), operation.str_at("path").unwrap_or(""));
    let value = operation.entry("value").map(|(_, value)| value.clone());
    let from = operation.str_at("from").unwrap_or("");
    // Kustomize keeps notes of its own there, so the map always exists.
    edit::visit_field(object, "metadata/annotations", true, &mut |_| {});
    let done = match name {
        "add" => value.and_then(|value| add(object, path, value)),
        "remove" => remove(object, path).map(drop),
        // Kustomize lets `replace` set a key that is absent.
        "replace" => value.and_then(|value| match find(object, path) {
            Some(old) => {
                *old = value;
                Some(())
            }
            None => add(object, path, value),
        }),
        "move" => remove(object, from).and_then(|value| add(object, path, value)),
        "copy" => find(object, from).cloned().and_then(|value| add(object, path, value)),
        "test" => find(object, path).filter(|found| found.str() == value.as_ref().and_then(Node::str)).map(drop),
        _ => return Err(format!("`{name}` is not an operation of a JSON patch")),
    };
    done.ok_or_else(|| format!("`{name}` doesn't apply at {path}"))?;
    edit::check_size(object)
}

fn unescape(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

fn find<'n>(object: &'n mut Node, path: &str) -> Option<&'n mut Node> {
    path.split('/').skip(1).try_fold(object, |node, step| match node.value {
        Value::List(_) => {
            let index = position(node, step)?;
            edit::items_mut(node)?.get_mut(index)
        }
        _ => edit::child_mut(node, &unescape(step)),
    })
}

/// A negative index counts from the end.
fn position(list: &Node, step: &str) -> Option<usize> {
    let index: isize = step.parse().ok()?;
    usize::try_from(index).ok().or_else(|| list.items().len().checked_add_signed(index))
}

fn add(object: &mut Node, path: &str, value: Node) -> Option<()> {
    let (parent, step) = path.rsplit_once('/')?;
    let parent = find(object, parent)?;
    match parent.value {
        Value::List(_) => {
            let length = parent.items().len();
            let index = if step == "-" { length } else { position(parent, step).filter(|index| *index <= length)? };
            edit::items_mut(parent)?.insert(index, value);
        }
        Value::Scalar { .. } => return None,
        _ => edit::set(parent, &unescape(step), value),
    }
    Some(())
}

fn remove(object: &mut Node, path: &str) -> Option<Node> {
    let (parent, step) = path.rsplit_once('/')?;
    let parent = find(object, parent)?;
    match position(parent, step).filter(|index| *index < parent.items().len()) {
        Some(index) => Some(edit::items_mut(parent)?.remove(index)),
        None => edit::remove(parent, &unescape(step)),
    }
}
