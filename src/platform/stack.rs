//! The resources that are deployed together, whatever language defines them.
//!
//! What the platform computes for a resource, such as its ARN or its address, is a host name that stands for it. So
//! it survives being put into strings and variables, and code that calls it reaches the resource.

use std::collections::BTreeSet;

use super::catalogue::{Field, Role, Type};
use crate::files::Files;
use crate::model::{FileId, HOLE, Seconds, Setting, Span};
use crate::syntax::yaml::{self, Node, edit};
use crate::syntax::{Document, duration};

const TOKEN_ENDING: &str = ".resource.invalid";

/// The tag of a mapping that may have more keys than it shows.
pub const OPEN: &str = "open";

pub struct Resource {
    pub kind: &'static Type,
    /// Its Terraform label or logical ID.
    pub label: String,
    pub span: Span,
    /// What its paths are relative to.
    pub folder: String,
    pub body: Node,
}

pub struct Stack<'a> {
    pub name: String,
    pub files: &'a Files,
    pub sources: BTreeSet<FileId>,
    pub resources: Vec<Resource>,
}

pub fn token(resource: usize) -> String {
    format!("r{resource}{TOKEN_ENDING}")
}

/// The resources that a text stands for, or mentions.
pub fn tokens_in(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(TOKEN_ENDING).filter_map(|(end, _)| text[..end].rsplit_once('r')?.1.parse().ok())
}

impl Type {
    /// The value of an attribute that the platform computes.
    pub fn given(&self, attribute: &str, resource: usize, body: &Node) -> Option<String> {
        let name = body.str_at("name").map_or(HOLE.into(), String::from);
        Some(self.gives.get(attribute)?.replace("{}", &token(resource)).replace("{name}", &name))
    }
}

impl Resource {
    /// Whether it is what its type's role says, and is not turned off.
    fn counts(&self) -> bool {
        self.body.is_map()
            && self.kind.only.iter().all(|(attribute, starts)| {
                let written = self.body.str_at(attribute).unwrap_or("");
                starts.iter().any(|start| written.starts_with(start) && start.is_empty() == written.is_empty())
            })
    }
}

impl<'a> Stack<'a> {
    pub fn new(name: String, files: &'a Files) -> Self {
        Self { name, files, sources: BTreeSet::new(), resources: Vec::new() }
    }

    pub fn add(&mut self, resource: Resource) -> usize {
        self.sources.insert(resource.span.file);
        self.resources.push(resource);
        self.resources.len() - 1
    }

    pub fn of_role(&self, role: Role) -> impl Iterator<Item = usize> {
        let is_on = |id: &usize| self.own(*id, Field::Enabled).iter().all(|switch| switch.str() != Some("false"));
        (0..self.resources.len())
            .filter(move |id| self.resources[*id].kind.role == role && self.resources[*id].counts())
            .filter(is_on)
    }

    pub fn own(&self, id: usize, field: Field) -> Vec<Node> {
        self.within(id, &self.resources[id].body, field)
    }

    /// A field of one part of a resource, such as a container.
    pub fn within(&self, id: usize, part: &Node, field: Field) -> Vec<Node> {
        let paths = self.resources[id].kind.fields.get(&field).map_or("", |paths| paths.trim_end_matches(" ms"));
        let found = paths.split('|').filter(|path| !path.is_empty()).flat_map(|path| {
            steps(path)
                .fold(vec![part.clone()], |nodes, step| nodes.iter().flat_map(|node| self.step(node, step)).collect())
        });
        found.collect()
    }

    fn step(&self, node: &Node, step: &str) -> Vec<Node> {
        let spread = |node: &Node| if node.is_list() { node.items().to_vec() } else { vec![node.clone()] };
        let of_item = |item: Node| match step.split_once('=') {
            // What is inside an unknown value is unknown too.
            _ if item.is_unknown() => vec![item],
            Some((key, value)) => Vec::from_iter((item.str_at(key) == Some(value)).then_some(item)),
            None => item.get(step).map_or(Vec::new(), spread),
        };
        self.decoded(node).into_iter().flat_map(of_item).collect()
    }

    /// What a string of JSON holds, or else the node itself.
    pub fn decoded(&self, node: &Node) -> Vec<Node> {
        let Some(text) = node.text().filter(|text| text.value.trim_start().starts_with(['{', '['])) else {
            return vec![node.clone()];
        };
        match yaml::parse(&Document::of_text(&text, self.files)).pop() {
            Some(Ok(list)) if list.is_list() => list.items().to_vec(),
            Some(Ok(one)) => vec![one],
            _ => vec![edit::unknown(node.span)],
        }
    }

    pub fn first(&self, id: usize, field: Field) -> Option<Node> {
        self.own(id, field).into_iter().next()
    }

    pub fn seconds(&self, id: usize, field: Field) -> Setting<Seconds> {
        let unit = if self.resources[id].kind.fields.get(&field).is_some_and(|path| path.ends_with(" ms")) {
            1e-3
        } else {
            1.0
        };
        let seconds = self.setting(id, field, |text| duration::parse(text, unit));
        if seconds.get() == Some(0.0) { Setting::Unset } else { seconds }
    }

    pub fn count(&self, id: usize, field: Field) -> Setting<u32> {
        match self.first(id, field) {
            // Terraform writes "no limit" so.
            Some(none) if none.str() == Some("-1") => Setting::Unset,
            _ => self.setting(id, field, |text| text.parse().ok()),
        }
    }

    fn setting<T>(&self, id: usize, field: Field, read: impl FnOnce(&str) -> Option<T>) -> Setting<T> {
        self.first(id, field).map_or(Setting::Unset, |node| Setting::read(node.known().and_then(read), node.origin()))
    }

    /// The name written for it, if that is known.
    pub fn name(&self, id: usize) -> String {
        let written = self.first(id, Field::Name);
        let known =
            written.as_ref().and_then(Node::known).filter(|name| !name.is_empty() && tokens_in(name).next().is_none());
        known.unwrap_or(&self.resources[id].label).into()
    }

    /// The resources that a field mentions; with none, those of these roles whose name it ends with.
    pub fn referred(&self, id: usize, field: Field, by_name: &[Role]) -> Vec<usize> {
        let of_node = |node: &Node| {
            let text = node.str().unwrap_or("");
            let mentioned: Vec<usize> =
                tokens_in(text).filter(|other| self.resources.get(*other).is_some_and(Resource::counts)).collect();
            if !mentioned.is_empty() {
                return mentioned;
            }
            // A function's or a task's name may be followed by a version.
            let words: Vec<&str> = text.trim_end_matches("/invocations").rsplit(['/', ':']).take(2).collect();
            let named = |word: &&str| {
                let is_named =
                    |other: &usize| self.first(*other, Field::Name).is_some_and(|name| name.str() == Some(word));
                by_name.iter().flat_map(|role| self.of_role(*role)).find(is_named)
            };
            Vec::from_iter(words.iter().filter(|word| word.contains(char::is_alphabetic)).find_map(named))
        };
        self.own(id, field).iter().flat_map(of_node).collect()
    }

    /// Follows `field` from resource to resource, and gives all that it passes.
    pub fn reached(&self, id: usize, field: Field, by_name: &[Role]) -> Vec<usize> {
        let (mut all, mut latest) = (Vec::new(), vec![id]);
        while !latest.is_empty() {
            let goes_on = |other: &&usize| {
                **other == id
                    || !matches!(self.resources[**other].kind.role, Role::Queue | Role::Route if field == Field::To)
            };
            let next: BTreeSet<usize> =
                latest.iter().filter(goes_on).flat_map(|other| self.referred(*other, field, by_name)).collect();
            latest = next.into_iter().filter(|other| !all.contains(other)).collect();
            all.extend(&latest);
        }
        all
    }
}

/// Splits at the dots that are outside brackets.
fn steps(path: &str) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    let ends_step = move |letter| {
        is_inside = (is_inside || letter == '[') && letter != ']';
        letter == '.' && !is_inside
    };
    path.split(ends_step).map(|step| step.trim_matches(['[', ']']))
}
