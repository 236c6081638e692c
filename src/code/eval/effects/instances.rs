//! The library objects that the code gets without making them: a module's default client, an injected type.

use rustc_hash::FxHashMap;

use super::settings::literal;
use super::{Evaluator, Handle, Value};
use crate::code::ir::Name;
use crate::code::models::Type;
use crate::model::{FileId, Span};

/// By the id of each one's type.
#[derive(Default)]
pub(super) struct Instances<'a> {
    shared: FxHashMap<&'a str, Value<'a>>,
    foreign: FxHashMap<&'a str, Value<'a>>,
}

impl<'a> Evaluator<'a> {
    /// What a name from outside the repository stands for.
    pub fn library_value(&mut self, name: impl Into<Name>) -> Value<'a> {
        let name = name.into();
        if let Some(known) = self.host.library_values.get(&name) {
            return known.clone();
        }
        let value = self.host.framework.library_value(self, &name).unwrap_or_else(|| {
            match (self.catalog.constant(&name), self.catalog.instance(&name)) {
                (Some(constant), _) => literal(constant),
                (_, Some(kind)) => self.shared_instance(kind),
                _ => Value::Named(name),
            }
        });
        self.host.library_values.insert(name, value.clone());
        value
    }

    /// The one object of a type that the whole program shares.
    pub fn shared_instance(&mut self, kind: &'a Type) -> Value<'a> {
        if let Some(shared) = self.existing_shared(&kind.id) {
            return shared;
        }
        let object = self.library_object(kind, &kind.id, None, Span::start_of(FileId(0)));
        object.write().lasting = true;
        self.share(&object);
        object.value()
    }

    /// The shared object of the type `id`, if anything has made or asked for one.
    pub fn existing_shared(&self, id: &str) -> Option<Value<'a>> {
        self.host.instances.shared.get(id).cloned()
    }

    /// Makes the object the shared one of its type.
    pub fn share(&mut self, object: &Handle<'a>) {
        let id = &self.kind_of(object).id;
        self.host.instances.shared.insert(id, object.value());
    }

    pub fn forget_shared(&mut self, id: &str) {
        self.host.instances.shared.remove(id);
    }

    /// An object of a declared type that code which wasn't read has made, unless a module provides one.
    pub(super) fn foreign_instance(&mut self, kind: &'a Type, span: Span) -> Value<'a> {
        let provided = if kind.instances.is_empty() { self.existing_shared(&kind.id) } else { None };
        if let Some(known) = provided.or_else(|| self.host.instances.foreign.get(&*kind.id).cloned()) {
            return known;
        }
        let object = self.library_object(kind, &kind.id, None, span);
        object.write().library.iter_mut().for_each(|library| library.foreign = !kind.sealed);
        self.host.instances.foreign.insert(&kind.id, object.value());
        object.value()
    }
}
