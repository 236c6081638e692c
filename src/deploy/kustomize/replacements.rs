//! `replacements`, and the older `vars`: copying a field of one object into others.

use super::edit;
use super::resource::Resource;
use crate::model::Span;
use crate::syntax::Allowance;
use crate::syntax::yaml::Node;

const DEFAULT_FIELD: &str = "metadata.name";

pub fn replace(replacement: &Node, resources: &mut [Resource]) -> Result<(), String> {
    let value = source_value(replacement, resources).ok_or("the source of a replacement is not found")?;
    for target in replacement.items_at("targets") {
        let is_picked = |resource: &Resource| {
            target.get("select").is_some_and(|select| resource.matches(select))
                && !target.items_at("reject").iter().any(|reject| resource.matches(reject))
        };
        let written: Vec<&str> = target.items_at("fieldPaths").iter().filter_map(Node::str).collect();
        let create = target.str_at("options.create") == Some("true");
        for resource in resources.iter_mut().filter(|resource| is_picked(resource)) {
            resource.remember_name();
            for path in if written.is_empty() { &[DEFAULT_FIELD][..] } else { &written } {
                edit::visit(&mut resource.node, &steps(path), create, &mut |field| *field = put(field, &value, target));
                edit::check_size(&resource.node)?;
            }
        }
    }
    Ok(())
}

fn source_value(replacement: &Node, resources: &[Resource]) -> Option<Node> {
    let Some(source) = replacement.get("source") else { return replacement.get("sourceValue").cloned() };
    let mut value = field(resources.iter().find(|resource| resource.matches(source))?, source.str_at("fieldPath"))?;
    if let Some((delimiter, index)) = part(source) {
        let text = value.str()?.split(delimiter).nth(usize::try_from(index).ok()?)?.to_owned();
        edit::rewrite(&mut value, &text);
    }
    Some(value)
}

/// Which part of a delimited string is meant.
fn part(entry: &Node) -> Option<(&str, isize)> {
    Some((
        entry.str_at("options.delimiter")?,
        entry.str_at("options.index").and_then(|index| index.parse().ok()).unwrap_or(0),
    ))
}

fn put(old: &Node, value: &Node, target: &Node) -> Node {
    let (Some((delimiter, index)), Some(text)) = (part(target), value.str()) else { return value.clone() };
    let mut parts: Vec<&str> = old.str().unwrap_or("").split(delimiter).collect();
    match usize::try_from(index) {
        Ok(index) if index < parts.len() => parts[index] = text,
        Ok(_) => parts.push(text),
        Err(_) => parts.insert(0, text),
    }
    Node { via: Some(value.span), ..edit::string(&parts.join(delimiter), old.span) }
}

fn field(resource: &Resource, path: Option<&str>) -> Option<Node> {
    let mut found = None;
    edit::visit(&mut resource.node.clone(), &steps(path.unwrap_or(DEFAULT_FIELD)), false, &mut |node| {
        found = Some(node.clone())
    });
    found
}

/// Splits at the dots that are outside brackets, and before a bracket.
fn steps(path: &str) -> Vec<&str> {
    let mut rest = path.trim_start_matches('.');
    let next = || {
        let end = if rest.starts_with('[') { rest.find(']').map(|at| at + 1) } else { rest.find(['.', '[']) };
        let (step, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after.trim_start_matches('.');
        let index = step.trim_matches(['[', ']']);
        (!step.is_empty()).then_some(if index.parse::<usize>().is_ok() { index } else { step })
    };
    std::iter::from_fn(next).collect()
}

pub fn expand_variables(resources: &mut [Resource], variables: &[Node], allowance: &Allowance) {
    let value = |variable: &Node| {
        let source =
            resources.iter().find(|resource| variable.get("objref").is_some_and(|object| resource.matches(object)))?;
        let path = variable.str_at("fieldref.fieldpath").or(variable.str_at("fieldref.fieldPath"));
        Some((variable.str_at("name")?.to_owned(), field(source, path)?.str()?.to_owned()))
    };
    let values: Vec<(String, String)> = variables.iter().filter_map(value).collect();
    let expand = |after: &str, span: Span| {
        let known = after
            .split_once(')')
            .and_then(|(name, rest)| Some((values.iter().find(|(known, _)| known == name)?, rest)));
        known.map_or_else(|| format!("$({after}"), |((_, value), rest)| allowance.take(value, span) + rest)
    };
    for resource in resources.iter_mut().filter(|resource| !values.is_empty() && resource.kind() != "ConfigMap") {
        edit::visit_all(&mut resource.node, &mut |node| {
            if let Some((before, rest)) = node.str().and_then(|text| text.split_once("$(")) {
                let text =
                    before.to_owned() + &rest.split("$(").map(|after| expand(after, node.span)).collect::<String>();
                edit::rewrite(node, &text);
            }
        });
    }
}
