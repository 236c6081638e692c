//! An object on its way through a build, and the ways to pick one.

use regex::Regex;

use super::edit;
use crate::deploy::object;
use crate::syntax::yaml::Node;

#[derive(Clone)]
pub struct Resource {
    pub node: Node,
    /// The names and namespaces that it has had. Patches and references may use any of them.
    former: Vec<(String, String)>,
    /// The prefixes and suffixes that it was given, innermost first.
    pub affixes: Vec<String>,
}

impl Resource {
    pub fn new(node: Node) -> Self {
        Self { node, former: Vec::new(), affixes: Vec::new() }
    }

    pub fn kind(&self) -> &str {
        object::kind(&self.node)
    }

    pub fn name(&self) -> &str {
        object::name(&self.node)
    }

    pub fn namespace(&self) -> &str {
        object::namespace(&self.node)
    }

    pub fn group_and_version(&self) -> (&str, &str) {
        let written = self.node.str_at("apiVersion").unwrap_or("");
        written.split_once('/').unwrap_or(("", written))
    }

    /// Call this before a change that may rename or move it.
    pub fn remember_name(&mut self) {
        let current = (self.name().to_owned(), self.namespace().to_owned());
        if self.former.last() != Some(&current) {
            self.former.push(current);
        }
    }

    pub fn rename(&mut self, name: &str) {
        self.remember_name();
        edit::visit_field(&mut self.node, "metadata/name", false, &mut |node| edit::rewrite(node, name));
    }

    fn identities(&self) -> impl Iterator<Item = (&str, &str)> {
        self.former
            .iter()
            .map(|(name, namespace)| (name.as_str(), namespace.as_str()))
            .chain([(self.name(), self.namespace())])
    }

    pub fn was_named(&self, name: &str) -> bool {
        self.identities().any(|(known, _)| known == name)
    }

    pub fn was_renamed(&self) -> bool {
        self.identities().any(|(known, _)| known != self.name())
    }

    /// Whether `other`, a patch or a generated object, stands for this one.
    pub fn is_meant_by(&self, other: &Resource) -> bool {
        self.kind() == other.kind() && self.identities().any(|identity| identity == (other.name(), other.namespace()))
    }

    /// Whether a patch's `target` or a replacement's `select` picks it.
    pub fn matches(&self, selector: &Node) -> bool {
        let holds = |key: &str, value: &str| selector.str_at(key).is_none_or(|pattern| matches_whole(pattern, value));
        let labelled =
            |key: &str, path: &str| selector.str_at(key).is_none_or(|wanted| has_labels(self.node.at(path), wanted));
        let (group, version) = self.group_and_version();
        holds("kind", self.kind())
            && holds("group", group)
            && holds("version", version)
            && self.identities().any(|(name, _)| holds("name", name))
            && self.identities().any(|(_, namespace)| holds("namespace", namespace))
            && labelled("labelSelector", "metadata.labels")
            && labelled("annotationSelector", "metadata.annotations")
    }
}

fn matches_whole(pattern: &str, text: &str) -> bool {
    let is_literal = !pattern.contains(['*', '+', '?', '|', '(', '[', '^', '$', '\\']);
    pattern.is_empty()
        || pattern == text
        || !is_literal && Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|regex| regex.is_match(text))
}

/// A selector such as `app=web,tier in (a,b),!canary`.
fn has_labels(labels: Option<&Node>, selector: &str) -> bool {
    let value = |key: &str| labels.and_then(|labels| labels.get(key.trim())?.str());
    let mut in_set = false;
    let ends_term = |letter| {
        in_set = (in_set || letter == '(') && letter != ')';
        letter == ',' && !in_set
    };
    selector.split(ends_term).map(str::trim).filter(|term| !term.is_empty()).all(|term| {
        let operators = [(" notin ", false), (" in ", true), ("!=", false), ("==", true), ("=", true)];
        match operators.into_iter().find_map(|(operator, wanted)| Some((term.split_once(operator)?, wanted))) {
            Some(((key, set), wanted)) => {
                set.split(',').any(|item| Some(item.trim_matches(['(', ')', ' '])) == value(key)) == wanted
            }
            None => term.strip_prefix('!').map_or(value(term).is_some(), |key| value(key).is_none()),
        }
    })
}
