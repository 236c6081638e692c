//! The values that templates work on. Maps are shared and can be changed, as in Go.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::marked::Marked;
use crate::model::{HOLE, Span};
use crate::syntax::yaml;

#[derive(Clone, Default)]
pub struct Value {
    pub data: Data,
    /// Where it is written, or where the value that it was made from is.
    pub via: Option<Span>,
}

pub const NIL: &Value = &Value { data: Data::Nil, via: None };

#[derive(Clone, Default)]
pub enum Data {
    #[default]
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Rc<Marked>),
    List(Rc<List>),
    Map(Rc<Map>),
}

pub struct List(pub Vec<Value>);

pub struct Map {
    pub class: Class,
    pub entries: RefCell<BTreeMap<Rc<str>, Value>>,
}

/// Which methods a map has.
#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Plain,
    /// Each path's text, or its file's number until that is needed.
    Files,
    /// The keys are API versions.
    ApiVersions,
    /// It prints as its `Version`.
    Version,
}

impl Value {
    pub fn object<K: Into<Rc<str>>>(class: Class, entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        let entries = RefCell::new(entries.into_iter().map(|(key, value)| (key.into(), value)).collect());
        Data::Map(Rc::new(Map { class, entries })).into()
    }

    pub fn map<K: Into<Rc<str>>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::object(Class::Plain, entries)
    }

    pub fn empty_map() -> Self {
        Self::map::<&str>([])
    }

    pub fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Self {
        Data::List(Rc::new(List(items.into_iter().map(Into::into).collect()))).into()
    }

    /// Text that is only known once the chart is installed.
    pub fn unknown() -> Self {
        HOLE.to_string().into()
    }

    pub fn is_unknown(&self) -> bool {
        self.as_str().is_some_and(|text| text.contains(HOLE))
    }

    /// As Helm reads YAML: by the rules of YAML 1.1, and with every number a float.
    pub fn of_yaml(node: &yaml::Node) -> Self {
        let value = match &node.value {
            yaml::Value::Null => Self::default(),
            yaml::Value::Scalar { text, plain: true } if node.tag.as_deref() != Some("str") => {
                typed(text).map_or_else(|| Self::from(&**text), Self::from)
            }
            yaml::Value::Scalar { text, .. } => Self::from(&**text),
            yaml::Value::List(items) => Self::list(items.iter().map(Self::of_yaml)),
            yaml::Value::Map(entries) => {
                Self::map(entries.iter().map(|(key, value)| (key.str().unwrap_or(""), Self::of_yaml(value))))
            }
        };
        Self { via: node.via.or(Some(node.span)), ..value }
    }

    pub fn is_nil(&self) -> bool {
        matches!(self.data, Data::Nil)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.data, Data::Map(_))
    }

    pub fn is_true(&self) -> bool {
        match self.data {
            Data::Bool(value) => value,
            Data::Int(value) => value != 0,
            Data::Float(value) => value != 0.0,
            _ => self.len() > 0,
        }
    }

    pub(super) fn len(&self) -> usize {
        match &self.data {
            Data::Str(text) => text.as_str().len(),
            Data::List(list) => list.0.len(),
            Data::Map(map) => map.entries.borrow().len(),
            _ => 0,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Data::Str(text) = &self.data { Some(text.as_str()) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        match self.data {
            Data::Int(value) => Some(value as f64),
            Data::Float(value) => Some(value),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Value] {
        if let Data::List(list) = &self.data { &list.0 } else { &[] }
    }

    /// In key order, and safe to hold while the map changes.
    pub fn entries(&self) -> Vec<(Rc<str>, Value)> {
        let Data::Map(map) = &self.data else { return Vec::new() };
        map.entries.borrow().iter().map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    pub fn get(&self, key: &str) -> Option<Value> {
        if let Data::Map(map) = &self.data { map.entries.borrow().get(key).cloned() } else { None }
    }

    /// Follows keys joined by dots.
    pub fn at(&self, path: &str) -> Option<Value> {
        path.split('.').try_fold(self.clone(), |value, key| value.get(key))
    }

    pub fn set(&self, key: impl Into<Rc<str>>, value: Value) {
        if let Data::Map(map) = &self.data {
            map.entries.borrow_mut().insert(key.into(), value);
        }
    }

    pub fn remove(&self, key: &str) {
        if let Data::Map(map) = &self.data {
            map.entries.borrow_mut().remove(key);
        }
    }

    pub fn deep_copy(&self) -> Self {
        let copy = match &self.data {
            Data::List(list) => Self::list(list.0.iter().map(Self::deep_copy)),
            Data::Map(map) => Self::object(
                map.class,
                map.entries.borrow().iter().map(|(key, value)| (key.clone(), value.deep_copy())),
            ),
            _ => return self.clone(),
        };
        Self { via: self.via, ..copy }
    }

    /// The line of a values file that it rests on.
    pub(super) fn source(&self) -> Option<Span> {
        if let Data::Str(text) = &self.data { text.first_via().or(self.via) } else { self.via }
    }

    /// As Go's `%v` prints it.
    pub fn text(&self) -> Cow<'_, str> {
        Cow::Owned(match &self.data {
            Data::Str(text) => return Cow::Borrowed(text.as_str()),
            Data::Nil => "<nil>".into(),
            Data::Bool(value) => value.to_string(),
            Data::Int(value) => value.to_string(),
            Data::Float(value) => float_text(*value),
            Data::List(list) => format!("[{}]", list.0.iter().map(Self::text).collect::<Vec<_>>().join(" ")),
            Data::Map(map) if map.class == Class::Version => self.get("Version").unwrap_or_default().text().into(),
            Data::Map(_) => {
                let pairs: Vec<_> =
                    self.entries().iter().map(|(key, value)| format!("{key}:{}", value.text())).collect();
                format!("map[{}]", pairs.join(" "))
            }
        })
    }
}

/// What a plain YAML scalar stands for, if it isn't a string.
pub fn typed(text: &str) -> Option<Data> {
    match text {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "y" | "Y" | "on" | "On" | "ON" => Some(Data::Bool(true)),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "n" | "N" | "off" | "Off" | "OFF" => Some(Data::Bool(false)),
        "" | "~" | "null" | "Null" | "NULL" => Some(Data::Nil),
        _ if text.starts_with(|first: char| first.is_ascii_digit() || "+-.".contains(first)) => {
            let digits = text.replace('_', "");
            let number = parse_int(&digits).map(|value| value as f64).or_else(|| digits.parse().ok());
            number.filter(|number| number.is_finite()).map(Data::Float)
        }
        _ => None,
    }
}

/// A whole number, in the base that its prefix names.
pub fn parse_int(text: &str) -> Option<i64> {
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8)]
        .into_iter()
        .find_map(|(prefix, radix)| i64::from_str_radix(text.strip_prefix(prefix)?, radix).ok());
    prefixed.or_else(|| text.parse().ok())
}

fn float_text(value: f64) -> String {
    let scientific = format!("{value:e}");
    match scientific.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?))) {
        Some((digits, power)) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
        _ => value.to_string(),
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (&self.data, &other.data) {
            (Data::Nil, Data::Nil) => true,
            (Data::Bool(a), Data::Bool(b)) => a == b,
            (Data::Int(a), Data::Int(b)) => a == b,
            (Data::Float(a), Data::Float(b)) => a == b,
            (Data::Str(a), Data::Str(b)) => a.as_str() == b.as_str(),
            (Data::List(a), Data::List(b)) => a.0 == b.0,
            (Data::Map(a), Data::Map(b)) => a.entries == b.entries,
            _ => false,
        }
    }
}

macro_rules! value_from {
    ($($from:ty: $make:expr),*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self { data: $make(value), via: None }
            }
        }
    )*};
}

value_from! {
    Data: std::convert::identity,
    bool: Data::Bool,
    i64: Data::Int,
    f64: Data::Float,
    Marked: |text| Data::Str(Rc::new(text)),
    String: |text: String| Data::Str(Rc::new(text.into())),
    &str: |text: &str| Data::Str(Rc::new(text.to_owned().into()))
}

/// A loop can nest values deeper than any stack, so they are freed without recursion.
fn free(mut values: Vec<Value>) {
    while let Some(value) = values.pop() {
        match value.data {
            Data::List(list) => {
                values.extend(Rc::into_inner(list).into_iter().flat_map(|mut list| std::mem::take(&mut list.0)))
            }
            Data::Map(map) => {
                values.extend(Rc::into_inner(map).into_iter().flat_map(|map| map.entries.take().into_values()))
            }
            _ => {}
        }
    }
}

impl Drop for List {
    fn drop(&mut self) {
        free(std::mem::take(&mut self.0));
    }
}

impl Drop for Map {
    fn drop(&mut self) {
        free(self.entries.take().into_values().collect());
    }
}
