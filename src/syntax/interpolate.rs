//! `$NAME` and `${NAME:-default}`, as Compose, Dockerfiles and shells write them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::Allowance;
use crate::model::{HOLE, Origin, Text};

pub type Variables = BTreeMap<String, Text>;

const MAX_DEPTH: usize = 16;

pub struct Expander<'a> {
    variables: &'a Variables,
    /// Asked about a variable that has neither a value nor a default.
    missing: &'a dyn Fn(&str) -> Option<Text>,
    allowance: &'a Allowance<'a>,
    /// That of the text, and of each value that was put in.
    pub origin: Origin,
}

/// Expands every variable in `text`. One that `missing` doesn't know either becomes a hole.
pub fn expand(
    text: &Text,
    variables: &Variables,
    missing: &dyn Fn(&str) -> Option<Text>,
    allowance: &Allowance,
) -> Text {
    let mut expander = Expander::new(text, variables, missing, allowance);
    Text::new(expander.all(&text.value, 0), expander.origin)
}

impl<'a> Expander<'a> {
    pub fn new(
        text: &Text,
        variables: &'a Variables,
        missing: &'a dyn Fn(&str) -> Option<Text>,
        allowance: &'a Allowance<'a>,
    ) -> Self {
        Self { variables, missing, allowance, origin: text.origin.clone() }
    }

    /// The value of the reference that follows a `$`, and the text after it.
    pub fn reference<'t>(&mut self, text: &'t str, depth: usize) -> (String, &'t str) {
        if let Some(rest) = text.strip_prefix('$') {
            return ("$".into(), rest);
        }
        if text.starts_with('{') {
            return match closing(text, '{', '}') {
                Some(end) if depth < MAX_DEPTH => (self.braced(&text[1..end], depth + 1), &text[end + 1..]),
                Some(end) => {
                    let message = format!("variables nest past the limit of {MAX_DEPTH} deep");
                    self.allowance.gaps.unreadable(self.origin.span, message);
                    (HOLE.into(), &text[end + 1..])
                }
                None => (HOLE.into(), ""),
            };
        }
        match split_name(text) {
            ("", _) => ("$".into(), text),
            (name, rest) => (self.value(name), rest),
        }
    }

    fn all(&mut self, mut text: &str, depth: usize) -> String {
        let mut result = String::new();
        while let Some((before, after)) = text.split_once('$') {
            let (value, rest) = self.reference(after, depth);
            result.extend([before, &value]);
            text = rest;
        }
        result + text
    }

    fn braced(&mut self, inside: &str, depth: usize) -> String {
        let (name, rest) = split_name(inside);
        let operation = rest.strip_prefix(':').unwrap_or(rest);
        let empty_is_unset = operation.len() < rest.len();
        let is_set = self.variables.get(name).is_some_and(|text| !(empty_is_unset && text.value.is_empty()));
        match (operation.chars().next(), is_set) {
            (Some('-' | '='), false) | (Some('+'), true) => self.all(&operation[1..], depth),
            (Some('+'), false) => String::new(),
            (None | Some('-' | '=' | '?'), _) => self.value(name),
            _ => HOLE.into(),
        }
    }

    fn value(&mut self, name: &str) -> String {
        let found = self.variables.get(name).map(Cow::Borrowed).or_else(|| (self.missing)(name).map(Cow::Owned));
        let Some(text) = found else { return HOLE.into() };
        if !self.origin.via.contains(&text.origin.span) {
            self.origin.via.push(text.origin.span);
        }
        self.allowance.take(&text.value, self.origin.span)
    }
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && split_name(text).1.is_empty()
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(text.len()))
}

/// The offset of the bracket that closes the first one in `text`.
pub fn closing(text: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 0;
    text.char_indices().find_map(|(offset, letter)| {
        depth += i32::from(letter == open) - i32::from(letter == close);
        (letter == close && depth == 0).then_some(offset)
    })
}
