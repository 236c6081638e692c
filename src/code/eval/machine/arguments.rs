//! The arguments of a call, and picking settings out of them.

use std::borrow::Cow;

use super::{Host, Machine, Shape, Value};
use crate::code::ir::Name;
use crate::code::ir::{Argument, Passing};
use crate::code::models::Slot;
use crate::model::Span;

/// A value, and where it is written.
pub type Given<'a> = (Value<'a>, Span);

#[derive(Clone, Default)]
pub struct Arguments<'a> {
    pub positional: Vec<Given<'a>>,
    pub named: Vec<(Name, Given<'a>)>,
    pub types: Vec<Value<'a>>,
    /// Something unknown was spread in here, so any argument may have been given.
    pub open: Option<Span>,
    /// A framework makes the call, and supplies what it can for each parameter.
    pub supplied: bool,
}

impl<'a> Arguments<'a> {
    pub fn of(values: impl IntoIterator<Item = Value<'a>>, span: Span) -> Self {
        Self { positional: values.into_iter().map(|value| (value, span)).collect(), ..Self::default() }
    }

    /// These values first, and whatever the framework supplies for the other parameters.
    pub fn from_framework(values: impl IntoIterator<Item = Value<'a>>, span: Span) -> Self {
        Self { open: Some(span), supplied: true, ..Self::of(values, span) }
    }

    pub fn at(&self, position: usize) -> Value<'a> {
        self.positional.get(position).map_or(Value::Missing, |(value, _)| value.clone())
    }

    pub fn name(&self, name: &str) -> Option<&Given<'a>> {
        self.named.iter().rev().find(|(key, _)| key == name).map(|(_, given)| given)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value<'a>> {
        self.positional.iter().chain(self.named.iter().map(|(_, given)| given)).map(|(value, _)| value)
    }

    /// What one path of a selector picks.
    pub fn pick(&self, path: &[String], receiver: &Given<'a>) -> Vec<Given<'a>> {
        let Some((first, fields)) = path.split_first() else { return Vec::new() };
        let starts: Vec<Given> = match (first.as_str(), first.trim_end_matches('.').parse::<usize>()) {
            ("*", _) => self.positional.clone(),
            ("last", _) => self.positional.last().cloned().into_iter().collect(),
            ("self", _) => vec![receiver.clone()],
            ("type", _) => self.types.iter().map(|kind| (kind.clone(), receiver.1)).collect(),
            (_, Ok(from)) if first.ends_with("..") => self.positional.iter().skip(from).cloned().collect(),
            (_, Ok(position)) => self.positional.get(position).cloned().into_iter().collect(),
            (name, _) => self.name(name).cloned().into_iter().collect(),
        };
        starts.into_iter().filter_map(|start| field_at(start, fields)).collect()
    }
}

/// Follows `fields` down through records, lists and a library object's settings. Anything may be in one that isn't known.
pub fn field_at<'a>(start: Given<'a>, fields: &[String]) -> Option<Given<'a>> {
    let Some((field, rest)) = fields.split_first() else { return Some(start) };
    let (value, span) = start;
    let Value::Object(object) = value.likeliest() else {
        return value.likeliest().is_opaque().then_some((Value::UNKNOWN, span));
    };
    let dotted = if rest.is_empty() { Cow::from(field) } else { fields.join(".").into() };
    let items = object.items().unwrap_or_default();
    let mut pairs =
        items.iter().map(Value::flattened).filter(|pair| pair.len() == 2 && pair[0].as_str() == Some(&dotted));
    if let Some(found) = object.entry(&*dotted).or(pairs.next().map(|pair| (pair[1].clone(), span))) {
        return Some(found);
    }
    let item = || Some((items.get(field.parse::<usize>().ok()?)?.clone(), span));
    let setting = || object.read().library.as_ref()?.written(Slot::named(field)?);
    let inner = object.entry(field).or_else(item).or_else(setting);
    field_at(inner.or_else(|| object.is_open().then_some((Value::UNKNOWN, span)))?, rest)
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn arguments(&mut self, written: &'a [Argument]) -> Arguments<'a> {
        let mut arguments = Arguments::default();
        arguments.positional.reserve_exact(written.iter().filter(|given| given.passing == Passing::Position).count());
        for Argument { passing, value, span } in written {
            let value = self.argument_value(value);
            let spread = matches!(passing, Passing::Spread | Passing::SpreadNamed).then(|| value.object()).flatten();
            let collection = spread.filter(|object| {
                matches!(object.read().shape, Shape::Record | Shape::List(_) | Shape::Instance { .. })
            });
            match (passing, collection) {
                (Passing::Position, _) => arguments.positional.push((value, *span)),
                (Passing::Named(name), _) => arguments.named.push((*name, (value, *span))),
                (_, Some(object)) => {
                    self.spend(object.size() as u32, *span);
                    arguments.positional.extend(object.items().into_iter().flatten().map(|item| (item, *span)));
                    arguments.named.extend(object.entries().into_iter().map(|(key, value, span)| (key, (value, span))));
                    arguments.open = arguments.open.or(object.is_open().then_some(*span));
                }
                (_, None) if value.is_nothing() || matches!(value, Value::Bool(_)) => {}
                (_, None) => arguments.open = Some(*span),
            }
        }
        arguments
    }
}
