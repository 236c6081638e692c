//! Finds the mistakes in a model that its syntax allows: values of the wrong kind, and names of things that don't exist.

use std::collections::BTreeMap;
use std::ops::Range;

use toml::de::{DeTable, DeValue};

use super::format::{AnnotationRole, CallRule, Literal, Model, Type};
use super::kind::Kind;
use super::names::expand;
use super::{Selector, Slot, Vocabulary, qualified};

/// Receivers that are no model's types.
pub const GENERAL_RECEIVERS: [&str; 2] = ["any", "answer"];

pub struct Mistake {
    pub range: Range<usize>,
    pub message: String,
}

/// A model, with the name that others know it by and the text that it was read from.
pub struct Source<'t> {
    pub name: String,
    pub text: &'t str,
    pub model: Model,
}

struct Checker<'c> {
    source: &'c Source<'c>,
    /// All the models of its language, itself too.
    all: &'c [&'c Source<'c>],
    language: &'c Vocabulary,
    mistakes: Vec<Mistake>,
}

pub fn mistakes(source: &Source, all: &[&Source], language: &Vocabulary) -> Vec<Mistake> {
    let mut checker = Checker { source, all, language, mistakes: Vec::new() };
    checker.check_model(&source.model);
    checker.mistakes
}

/// Where the value at a path of keys and positions is written, else the nearest thing around it.
pub fn locate(text: &str, path: &[&str]) -> Range<usize> {
    let Ok(document) = DeTable::parse(text) else { return 0..0 };
    let root = DeValue::Table(document.into_inner());
    let (mut value, mut range) = (&root, 0..0);
    for step in path {
        let inner = match value {
            DeValue::Table(table) => table.iter().find(|(key, _)| key.get_ref() == step).map(|(_, inner)| inner),
            DeValue::Array(items) => step.parse().ok().and_then(|index: usize| items.get(index)),
            _ => None,
        };
        let Some(inner) = inner else { break };
        (value, range) = (inner.get_ref(), inner.span());
    }
    range
}

fn below<'p>(path: &[&'p str], key: &'p str) -> Vec<&'p str> {
    [path, &[key]].concat()
}

impl<'c> Checker<'c> {
    fn report(&mut self, path: &[&str], message: String) {
        self.mistakes.push(Mistake { range: locate(self.source.text, path), message });
    }

    fn check_model(&mut self, model: &Model) {
        if model.mentions.iter().any(String::is_empty) {
            self.report(&["mentions"], "a text in `mentions` is empty".into());
        }
        for (id, kind) in &model.types {
            self.check_type(&["types", id], kind);
        }
        for (table, rules) in [("call", &model.calls), ("subclass", &model.subclasses)] {
            for (index, rule) in rules.iter().enumerate() {
                self.check_rule(&[table, &index.to_string()], rule);
            }
        }
        for (index, rule) in model.annotations.iter().enumerate() {
            let path = ["annotation", &index.to_string()];
            self.check_names(&below(&path, "names"), &rule.names);
            self.check_reference(&below(&path, "makes"), rule.makes.as_deref());
            if matches!(rule.role, AnnotationRole::Client | AnnotationRole::Policy) && rule.makes.is_none() {
                self.report(&below(&path, "role"), "a `client` or `policy` annotation needs `makes`".into());
            }
        }
        for (index, store) in model.stores.iter().enumerate() {
            self.check_reference(&["store", &index.to_string(), "makes"], Some(&store.makes));
        }
        self.check_names(&["harmless"], &model.harmless);
        model.errors.keys().for_each(|names| self.check_names(&["errors", names], names));
        model.constants.keys().for_each(|names| self.check_names(&["constants", names], names));
    }

    fn check_type(&mut self, path: &[&str], kind: &Type) {
        self.check_names(&below(path, "names"), &kind.names);
        self.check_names(&below(path, "instances"), &kind.instances);
        self.check_reference(&below(path, "like"), kind.like.as_deref());
        if self.has_endless_lineage(kind) {
            self.report(&below(path, "like"), "`like` leads round in a circle".into());
        }
        if let Some(name) = &kind.errors
            && self.all.iter().all(|other| other.name != *name)
        {
            self.report(&below(path, "errors"), format!("there is no model `{name}`"));
        }
        if !kind.configuration.is_empty() && kind.configured_by.is_none() && kind.like.is_none() {
            self.report(&below(path, "configuration"), "`configuration` needs `configured_by`".into());
        }
        let holder = kind.configured_by.as_deref().filter(|name| name.contains('/') && !name.contains('.'));
        self.check_reference(&below(path, "configured_by"), holder);
        self.check_selectors(&below(path, "args"), &kind.args, true);
        for (key, named) in [
            ("options", &kind.options),
            ("env", &kind.env),
            ("query", &kind.query),
            ("configuration", &kind.configuration),
        ] {
            self.check_selectors(&below(path, key), named, false);
        }
        self.check_values(&below(path, "defaults"), &kind.defaults, false);
        self.check_values(&below(path, "nothing_is"), &kind.nothing_is, false);
        for (index, when) in kind.when.iter().enumerate() {
            let index = index.to_string();
            let path = [path, &["when", &index]].concat();
            self.check_values(&below(&path, "given"), &when.given, true);
            self.check_values(&below(&path, "defaults"), &when.defaults, false);
        }
    }

    fn check_rule(&mut self, path: &[&str], rule: &CallRule) {
        if rule.names.trim().is_empty() {
            self.report(path, "a rule needs `names`".into());
        }
        self.check_names(&below(path, "names"), &rule.names);
        self.check_reference(&below(path, "makes"), rule.makes.as_deref());
        self.check_reference(&below(path, "becomes"), rule.becomes.as_deref());
        self.check_reference(&below(path, "starts_from"), rule.starts_from.as_deref());
        self.check_selectors(&below(path, "args"), &rule.args, true);
        self.check_values(&below(path, "with"), &rule.with, false);
        self.check_values(&below(path, "implies"), &rule.implies, false);
        if let Some(name) = &rule.does
            && !(self.language.has_function)(name)
        {
            self.report(&below(path, "does"), format!("there is no function `{name}`"));
        }
    }

    fn check_names(&mut self, path: &[&str], names: &str) {
        let fault = |name: &String| match name.split_once('#') {
            _ if name.contains(['{', '}', ',']) => {
                Some(format!("`{name}` has a brace or a comma outside a whole `{{a,b}}`"))
            }
            Some((id, _)) if !GENERAL_RECEIVERS.contains(&id) => self.missing_type(id),
            _ => None,
        };
        if let Some(message) = expand(names).iter().find_map(fault) {
            self.report(path, message);
        }
    }

    fn check_reference(&mut self, path: &[&str], id: Option<&str>) {
        if let Some(message) = id.and_then(|id| self.missing_type(id)) {
            self.report(path, message);
        }
    }

    fn missing_type(&self, id: &str) -> Option<String> {
        if id == "settings" || self.find_type(&self.source.name, id).is_some() {
            return None;
        }
        Some(format!("there is no type `{id}`"))
    }

    /// The type that `id` stands for in the model `from`, with the name of the model that has it.
    fn find_type(&self, from: &str, id: &str) -> Option<(&'c str, &'c Type)> {
        let id = qualified(from, id);
        let (model, name) = id.split_once('/')?;
        let mut named = self.all.iter().filter(|source| source.name == model);
        named.find_map(|source| Some((source.name.as_str(), source.model.types.get(name)?)))
    }

    fn has_error_set(&self, id: &str) -> bool {
        let (model, set) = id.split_once('/').unwrap_or_default();
        self.all.iter().any(|source| source.name == model && source.model.error_sets.contains_key(set))
    }

    fn has_endless_lineage(&self, kind: &Type) -> bool {
        let types: usize = self.all.iter().map(|source| source.model.types.len()).sum();
        let first = kind.like.as_deref().and_then(|id| self.find_type(&self.source.name, id));
        let mut lineage = std::iter::successors(first, |(model, kind)| self.find_type(model, kind.like.as_deref()?));
        lineage.nth(types).is_some()
    }

    fn check_selectors(&mut self, path: &[&str], selectors: &BTreeMap<Slot, Selector>, has_positions: bool) {
        for (slot, selector) in selectors {
            let name = slot.name();
            if selector.has_time_unit && !matches!(slot.kind(), Kind::Seconds | Kind::Anything) {
                self.report(&below(path, &name), format!("`{name}` is no time, so it takes no unit"));
            }
            if !has_positions && selector.has_position() {
                self.report(&below(path, &name), "only `args` can pick by position".into());
            }
        }
    }

    fn check_values(&mut self, path: &[&str], values: &BTreeMap<Slot, Literal>, takes_any: bool) {
        for (slot, value) in values {
            let (name, kind) = (slot.name(), slot.kind());
            match value {
                Literal::Text(any) if takes_any && any.ends_with('*') => {}
                Literal::Text(ids) if kind == Kind::Types => {
                    for id in ids.split_whitespace().filter(|id| id.contains('/')) {
                        self.check_reference(&below(path, &name), Some(id));
                    }
                }
                Literal::Text(id) if matches!(slot, Slot::Errors | Slot::RetriedErrors) && !self.has_error_set(id) => {
                    self.report(&below(path, &name), format!("there is no error set `{id}`"));
                }
                _ if kind.admits(value) => {}
                _ => self.report(&below(path, &name), format!("`{name}` takes {}", kind.description())),
            }
        }
    }
}
