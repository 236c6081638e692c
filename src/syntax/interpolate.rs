//! `$NAME` and `${NAME:-default}`, as Compose, Dockerfiles and shells write them.

use std::collections::BTreeMap;

use crate::model::{HOLE, Span, Text};

pub type Variables = BTreeMap<String, Text>;

const MAX_DEPTH: usize = 16;
/// Values that double on each line would otherwise fill the memory.
const MAX_LENGTH: usize = 1 << 16;

pub struct Expander<'a> {
    variables: &'a Variables,
    /// Asked about a variable that has neither a value nor a default.
    missing: &'a dyn Fn(&str) -> Option<Text>,
    /// Where the values that were put in are written.
    pub via: Vec<Span>,
}

/// Expands every variable in `text`. One that `missing` doesn't know either becomes a hole.
pub fn expand(text: &Text, variables: &Variables, missing: &dyn Fn(&str) -> Option<Text>) -> Text {
    let mut expander = Expander::new(variables, missing);
    let mut expanded = Text::new(expander.all(&text.value, 0), text.origin.clone());
    expanded.origin.via.extend(expander.via);
    expanded
}

impl<'a> Expander<'a> {
    pub fn new(variables: &'a Variables, missing: &'a dyn Fn(&str) -> Option<Text>) -> Self {
        Self { variables, missing, via: Vec::new() }
    }

    /// The value of the reference that follows a `$`, and the text after it.
    pub fn reference<'t>(&mut self, text: &'t str, depth: usize) -> (String, &'t str) {
        if let Some(rest) = text.strip_prefix('$') {
            return ("$".into(), rest);
        }
        if text.starts_with('{') {
            return match closing(text, '{', '}') {
                Some(end) if depth < MAX_DEPTH => (self.braced(&text[1..end], depth + 1), &text[end + 1..]),
                _ => (HOLE.into(), ""),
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
            if result.len() > MAX_LENGTH {
                return HOLE.into();
            }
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
        match self.variables.get(name).cloned().or_else(|| (self.missing)(name)) {
            Some(text) if text.value.len() <= MAX_LENGTH => {
                if !self.via.contains(&text.origin.span) {
                    self.via.push(text.origin.span);
                }
                text.value
            }
            _ => HOLE.into(),
        }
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
