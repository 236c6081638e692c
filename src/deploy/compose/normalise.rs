//! Gives a service one spelling, so that definitions can be merged: variables are put in, lists of pairs become
//! mappings, and each path becomes `/` and its place in the scanned tree.

use std::sync::Arc;

use crate::files::path;
use crate::model::{HOLE, Text};
use crate::syntax::yaml::{Node, Value};

pub fn interpolate(node: &Node, expand: &dyn Fn(&Text) -> Text) -> Node {
    match &node.value {
        Value::Scalar { text, .. } if text.contains('$') => {
            let expanded = expand(&Text::new(&**text, node.span));
            Node { via: expanded.origin.via.first().copied(), ..scalar(&expanded.value, node) }
        }
        Value::List(items) => list(items.iter().map(|item| interpolate(item, expand)), node),
        Value::Map(entries) => map(entries.iter().map(|(key, value)| (key.clone(), interpolate(value, expand))), node),
        _ => node.clone(),
    }
}

/// `folder` is what its paths are relative to.
pub fn service(service: &Node, folder: &str) -> Node {
    with_values(service, |key, value| match key {
        "environment" | "labels" | "annotations" | "depends_on" | "networks" => pairs(value),
        "deploy" => with_values(value, |key, value| if key == "labels" { pairs(value) } else { value.clone() }),
        "build" => build(value, folder),
        "env_file" => list(one_or_many(value).iter().map(|entry| env_file(entry, folder)), value),
        "volumes" => map(value.items().iter().filter_map(|entry| volume(entry, folder)), value),
        _ => value.clone(),
    })
}

pub fn config(config: &Node, folder: &str) -> Node {
    with_values(config, |key, value| if key == "file" { rooted(value, folder) } else { value.clone() })
}

/// The place in the scanned tree that a normalised path names.
pub fn tree_path(node: &Node) -> Option<&str> {
    node.str()?.strip_prefix('/')
}

pub fn one_or_many(node: &Node) -> &[Node] {
    match &node.value {
        Value::List(items) => items,
        Value::Null => &[],
        _ => std::slice::from_ref(node),
    }
}

pub fn map(entries: impl IntoIterator<Item = (Node, Node)>, like: &Node) -> Node {
    Node { value: Value::Map(Arc::new(entries.into_iter().collect())), ..like.clone() }
}

fn list(items: impl Iterator<Item = Node>, like: &Node) -> Node {
    Node { value: Value::List(Arc::new(items.collect())), ..like.clone() }
}

fn scalar(text: &str, like: &Node) -> Node {
    Node { value: Value::Scalar { text: text.into(), plain: false }, ..like.clone() }
}

fn with_values(node: &Node, change: impl Fn(&str, &Node) -> Node) -> Node {
    map(node.entries().iter().map(|(key, value)| (key.clone(), change(key.str().unwrap_or(""), value))), node)
}

fn pairs(node: &Node) -> Node {
    let Value::List(items) = &node.value else { return node.clone() };
    let pair = |item: &Node| {
        Some(match item.str()?.split_once('=') {
            Some((name, value)) => (scalar(name, item), scalar(value, item)),
            None => (item.clone(), Node::new(Value::Null, item.span)),
        })
    };
    map(items.iter().filter_map(pair), node)
}

fn build(build: &Node, folder: &str) -> Node {
    if build.str().is_some() {
        return map([(scalar("context", build), rooted(build, folder))], build);
    }
    let build = with_values(build, |key, value| match key {
        "context" => rooted(value, folder),
        "args" => pairs(value),
        _ => value.clone(),
    });
    // The default has a key of its own, so that it doesn't replace an earlier file's context.
    let default = (scalar("default_context", &build), rooted(&scalar(".", &build), folder));
    map(build.entries().iter().cloned().chain([default]), &build)
}

fn env_file(entry: &Node, folder: &str) -> Node {
    let optional = entry.str_at("required") == Some("false");
    Node { tag: optional.then(|| "optional".into()), ..rooted(entry.get("path").unwrap_or(entry), folder) }
}

/// The path in the container, and what is there.
fn volume(entry: &Node, folder: &str) -> Option<(Node, Node)> {
    let (source, target, is_bind) = match entry.str() {
        Some(short) => {
            let (source, rest) = short.split_once(':')?;
            (source, rest.split(':').next()?, source.starts_with(['.', HOLE]))
        }
        None => (entry.str_at("source")?, entry.str_at("target")?, entry.str_at("type") == Some("bind")),
    };
    let source = if is_bind { rooted(&scalar(source, entry), folder) } else { Node::new(Value::Null, entry.span) };
    Some((scalar(target.trim_end_matches('/'), entry), source))
}

fn rooted(written: &Node, folder: &str) -> Node {
    let inside = written.str().filter(|text| !text.contains("://")).and_then(|text| path::join(folder, text));
    scalar(&inside.map_or(HOLE.into(), |path| format!("/{path}")), written)
}
