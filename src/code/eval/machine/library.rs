//! What an object holds when a library made it. The machine only carries this; `effects` gives it meaning.

use std::sync::Arc;

use super::{Given, Handle, Host, Machine, Number, Value};
use crate::code::ir::Name;
use crate::code::models::{Slot, Type};
use crate::model::{Layer, Origin, Setting, Span};

#[derive(Clone)]
pub struct Library<'a> {
    pub kind: &'a Type,
    /// The name that made it.
    pub name: Name,
    /// Its construction. `None` for a module's own instance, and for one that came from code that wasn't read.
    pub made: Option<Span>,
    /// It was set up by code that wasn't read, so nothing can be said about its defaults.
    pub foreign: bool,
    /// The type that its retry settings came from, and where an option can be added to that.
    pub policy: (&'a Type, Option<Insertion>),
    /// For the copy that one call works on, the object that the call was made on.
    pub original: Option<Handle<'a>>,
    /// The named function to run once it is given a function, as a decorator is.
    pub pending: Option<&'static str>,
    /// For a signal, the layer that all the calls which carry it share.
    pub deadline: Option<Arc<Layer>>,
    pub held: Vec<Held<'a>>,
}

#[derive(Clone)]
pub struct Held<'a> {
    pub slot: Slot,
    pub value: Value<'a>,
    /// Where it is written; `None` for a default.
    pub span: Option<Span>,
    /// The unit of a bare number.
    pub scale: f64,
}

impl<'a> Library<'a> {
    pub fn written(&self, slot: Slot) -> Option<Given<'a>> {
        let held = self.held.iter().rfind(|held| held.slot == slot && held.span.is_some())?;
        Some((held.value.clone(), held.span?))
    }

    /// The same settings in a new object.
    pub fn with_origin(self, kind: &'a Type, made: Option<Span>, policy: (&'a Type, Option<Insertion>)) -> Self {
        Self { kind, made, policy, original: None, pending: None, deadline: None, ..self }
    }
}

impl Held<'_> {
    pub fn origin(&self) -> Option<Origin> {
        let span = self.span?;
        Some(Origin {
            span,
            via: self.value.as_number().from.filter(|from| !span.contains(*from)).into_iter().collect(),
        })
    }

    pub fn setting<T>(&self, value: Option<T>) -> Setting<T> {
        match self.origin() {
            Some(origin) => Setting::read(value, origin),
            None => value.map_or(Setting::Unset, Setting::Default),
        }
    }

    pub fn number(&self) -> Number {
        self.value.as_number().in_units(self.scale)
    }
}

/// Where an option can be added to a call.
#[derive(Clone, Copy)]
pub struct Insertion {
    pub call: Span,
    /// After the last argument, or inside the brackets if there is none; `None` if that place is unsure.
    pub after_arguments: Option<u32>,
    pub is_first: bool,
    /// Just inside the options record, if it is written in the call.
    pub in_record: Option<u32>,
    /// An options record would be the next argument.
    pub record_is_next: bool,
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub fn written(&self, object: &Handle<'a>, slot: Slot) -> Option<Given<'a>> {
        object.read().library.as_ref()?.written(slot)
    }
}
