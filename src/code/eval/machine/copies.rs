//! Copies what a call made, so that each replay of the call has objects of its own.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::fields::Fields;
use super::{Closure, Handle, Host, Machine, Shape, Str, Value};

/// A call that makes more objects than this is run every time.
const MOST_COPIES: usize = 192;

pub(super) struct Copier<'a> {
    /// What was made up to this moment is not the call's own.
    began: u32,
    /// The flow that made the call's own objects. Another's were made once for everyone, as a singleton is.
    flow: u32,
    /// What stands for each object, by its moment of birth.
    in_place_of: FxHashMap<u32, Handle<'a>>,
}

impl<'a> Copier<'a> {
    pub fn new(began: u32, flow: u32, in_place_of: impl IntoIterator<Item = (u32, Handle<'a>)>) -> Self {
        Self { began, flow, in_place_of: in_place_of.into_iter().collect() }
    }
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// `None` if the value holds something that can't be copied.
    pub(super) fn copy(&mut self, value: &Value<'a>, copier: &mut Copier<'a>) -> Option<Value<'a>> {
        Some(match value {
            Value::Text(text) => match text.fresh {
                Some((at, span)) if at > copier.began => {
                    Value::from_str(Str { fresh: Some((self.tick(), span)), ..(**text).clone() })
                }
                _ => value.clone(),
            },
            Value::Object(object) => Value::Object(self.copy_object(object, copier)?),
            Value::Part(object, path) => Value::Part(self.copy_object(object, copier)?, *path),
            Value::Lazy(expr, scope) => Value::Lazy(expr, self.copy_object(scope, copier)?),
            Value::Bound(pair) => Value::Bound((self.copy(&pair.0, copier)?, self.copy(&pair.1, copier)?).into()),
            Value::Function(closure) => {
                let (scope, this) = (self.copy_object(&closure.scope, copier)?, self.copy(&closure.this, copier)?);
                if scope == closure.scope && this.same(&closure.this) {
                    return Some(value.clone());
                }
                let (owner, symbol) = (closure.owner.clone(), closure.symbol.clone());
                Value::Function(Rc::new(Closure { function: closure.function, scope, owner, this, symbol }))
            }
            Value::Cases(cases) => {
                let copies = cases.iter().map(|(on, case)| Some((*on, self.copy(case, copier)?)));
                Value::Cases(copies.collect::<Option<_>>()?)
            }
            other => other.clone(),
        })
    }

    fn copy_object(&mut self, object: &Handle<'a>, copier: &mut Copier<'a>) -> Option<Handle<'a>> {
        if let Some(known) = copier.in_place_of.get(&object.born()) {
            return Some(known.clone());
        }
        let is_kept = object.read().lasting && !self.flow.mode.starting;
        if object.born() <= copier.began || object.read().flow != copier.flow || is_kept {
            return Some(object.clone());
        }
        if copier.in_place_of.len() > MOST_COPIES {
            return None;
        }
        let copy = self.make(Shape::Record, object.span());
        copier.in_place_of.insert(object.born(), copy.clone());
        self.fill(&copy, object, copier)?;
        Some(copy)
    }

    /// A new object with a copy of this one's contents.
    pub(super) fn copy_contents(&mut self, object: &Handle<'a>, copier: &mut Copier<'a>) -> Option<Handle<'a>> {
        let copy = self.make(Shape::Record, object.span());
        self.fill(&copy, object, copier)?;
        Some(copy)
    }

    fn fill(&mut self, copy: &Handle<'a>, object: &Handle<'a>, copier: &mut Copier<'a>) -> Option<()> {
        let (shape, mut library) = (object.read().shape.clone(), object.read().library.clone());
        let shape = match shape {
            Shape::List(items) => Shape::List(items.iter().map(|item| self.copy(item, copier)).collect::<Option<_>>()?),
            Shape::Scope { parent: Some(parent) } => Shape::Scope { parent: Some(self.copy_object(&parent, copier)?) },
            Shape::Reference(holder, key) => Shape::Reference(self.copy_object(&holder, copier)?, key),
            Shape::Class { .. } | Shape::Module { .. } => return None,
            other => other,
        };
        copy.write().fields = Fields::with_room_for(object.read().fields.count());
        for (key, (value, span)) in object.read().fields.iter() {
            copy.put(key, self.copy(value, copier)?, *span);
        }
        if let Some(library) = &mut library {
            for held in &mut library.held {
                held.value = self.copy(&held.value, copier)?;
            }
            if let Some(original) = &mut library.original {
                *original = self.copy_object(original, copier)?;
            }
        }
        if object.has_pointer() {
            copy.note_pointer();
        }
        let mut filled = copy.write();
        (filled.shape, filled.library, filled.open) = (shape, library, object.read().open);
        Some(())
    }

    /// Gives an object the contents of another, as the assignments that led to them would.
    pub(super) fn refill(&mut self, object: &Handle<'a>, contents: &Handle<'a>) {
        if object.is_collection() {
            object
                .entries()
                .into_iter()
                .filter(|(key, ..)| !contents.has(key))
                .for_each(|(key, ..)| self.unset(object, key));
        }
        for (key, value, span) in contents.entries() {
            if !object.get(key).is_some_and(|known| known.same(&value)) {
                self.store(object, key, value, span);
            }
        }
        let (mut object, mut contents) = (object.write(), contents.write());
        (object.shape, object.library, object.open) = (contents.shape.clone(), contents.library.take(), contents.open);
    }
}
