//! Everything mutable: records, lists, instances, classes and scopes are all objects with named fields.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::hash::{Hash, Hasher};
use std::rc::{Rc, Weak};

use rustc_hash::FxHasher;

use super::Library;
use super::fields::Fields;
use super::value::Value;
use crate::code::ir::Class;
use crate::code::ir::Name;
use crate::model::{FileId, HOLE, Span};

#[derive(Clone)]
pub enum Shape<'a> {
    Record,
    List(Vec<Value<'a>>),
    /// The variables of a function, a class body or a package.
    Scope {
        parent: Option<Handle<'a>>,
    },
    /// The variables of a file.
    Module {
        file: FileId,
        parent: Option<Handle<'a>>,
    },
    Class {
        definition: &'a Class,
        bases: Vec<Value<'a>>,
        scope: Handle<'a>,
    },
    Instance {
        class: Handle<'a>,
    },
    /// Points at a field of another object.
    Reference(Handle<'a>, Name),
    /// The numbers from `start`, for a `for` loop; `count` is `None` when it is unknown.
    Range {
        start: f64,
        step: f64,
        count: Option<f64>,
        from: Option<Span>,
    },
}

pub struct Object<'a> {
    pub shape: Shape<'a>,
    /// Each value, and where it was set.
    pub fields: Fields<'a>,
    pub library: Option<Box<Library<'a>>>,
    /// It may have fields or items that aren't known.
    pub(super) open: bool,
    /// Some code has gone by its not being open. Until then, opening it outdates nothing.
    taken_as_whole: Cell<bool>,
    /// Where a struct is a value, its address has been taken, so an assignment may not be a copy.
    has_pointer: Cell<bool>,
    pub span: Span,
    /// The moment of evaluation at which it was made. No two objects share one.
    pub born: u32,
    /// It was made before any request, so every request shares it.
    pub lasting: bool,
    /// The moment at which the flow that made it began.
    pub flow: u32,
    /// How often it has been changed.
    pub changes: u32,
    /// The latest [`Object::digest`], after the count of changes at which it was taken.
    digest: Cell<(u32, u64)>,
}

/// Stands for the contents of a collection, or the settings of a library's object.
pub type Revision = (u64, bool);

impl Object<'_> {
    /// Stands for a record's fields. Objects that one place makes count as one, and plain data under an unknown key,
    /// which no read can give, as nothing. So a cache that each request fills alike comes to the same.
    fn digest(&self) -> u64 {
        let of_field = |(key, (value, _)): (&Name, &(Value, Span))| {
            let mut state = FxHasher::default();
            let is_data = |case: &Value| match case {
                Value::Object(object) => !object.is_library() && object.class().is_none(),
                other => !matches!(other, Value::Function(_) | Value::Bound(_) | Value::Part(..) | Value::Named(_)),
            };
            let told = value.each_case().filter(|(_, case)| !key.starts_with(HOLE) || !is_data(case));
            let digests = told.map(|(on, case)| {
                (key, on).hash(&mut state);
                match case {
                    Value::Object(object) | Value::Part(object, _) | Value::Lazy(_, object) => {
                        object.span().hash(&mut state)
                    }
                    Value::Function(closure) => closure.function.span.hash(&mut state),
                    Value::Bound(_) => {}
                    plain => plain.fingerprint(&mut state),
                }
                state.finish()
            });
            digests.last().unwrap_or(0)
        };
        if self.digest.get().0 != self.changes {
            self.digest.set((self.changes, self.fields.iter().map(of_field).fold(0, u64::wrapping_add)));
        }
        self.digest.get().1
    }
}

#[derive(Clone)]
pub struct Handle<'a>(Rc<RefCell<Object<'a>>>);

impl PartialEq for Handle<'_> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<'a> Handle<'a> {
    /// The field in which a list that is being used up counts its items.
    pub(super) const ITEMS_LEFT: &'static str = "items left";

    pub fn new(shape: Shape<'a>, span: Span, born: u32, lasting: bool) -> Self {
        let fields = Fields::default();
        Self(Rc::new(RefCell::new(Object {
            shape,
            fields,
            library: None,
            open: false,
            taken_as_whole: Cell::new(false),
            has_pointer: Cell::new(false),
            span,
            born,
            lasting,
            flow: 0,
            changes: 0,
            digest: Cell::default(),
        })))
    }

    pub fn read(&self) -> Ref<'_, Object<'a>> {
        self.0.borrow()
    }

    /// This counts as a change, which keeps calls that are given the object from being reused.
    pub fn write(&self) -> RefMut<'_, Object<'a>> {
        let mut object = self.0.borrow_mut();
        object.changes += 1;
        object
    }

    pub fn value(&self) -> Value<'a> {
        Value::Object(self.clone())
    }

    pub(super) fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub fn born(&self) -> u32 {
        self.read().born
    }

    pub fn span(&self) -> Span {
        self.read().span
    }

    /// The fields of other objects are read one by one, and so are no part of this.
    pub fn revision(&self) -> Revision {
        let object = self.read();
        let was_opened = object.open && object.taken_as_whole.get();
        match (&object.library, &object.shape) {
            (Some(library), _) => (library.held.len() as u64, false),
            (_, Shape::List(items)) => (items.len() as u64, was_opened),
            (_, Shape::Record) => (object.digest(), was_opened),
            _ => (0, false),
        }
    }

    /// Whether it may have fields or items that aren't known. Ask last, since code that is told no has to run again
    /// if that changes.
    pub fn is_open(&self) -> bool {
        let object = self.read();
        object.taken_as_whole.update(|taken| taken || !object.open);
        object.open
    }

    /// The same, or it is a collection that requests share and that starts empty, as a cache does.
    pub(super) fn may_hold_more(&self) -> bool {
        (self.read().lasting && self.is_empty_collection()) || self.is_open()
    }

    pub fn has_pointer(&self) -> bool {
        self.read().has_pointer.get()
    }

    pub(super) fn note_pointer(&self) {
        self.read().has_pointer.set(true);
    }

    pub(super) fn items_left(&self) -> Option<Value<'a>> {
        let object = self.read();
        (matches!(object.shape, Shape::List(_)) && object.fields.count() > 0).then(|| self.get(Self::ITEMS_LEFT))?
    }

    pub fn open_if(&self, has_unknown_parts: bool) {
        self.write().open |= has_unknown_parts;
    }

    /// Takes back a write to a field, and returns what was written.
    pub(super) fn restore(&self, key: Name, before: Option<(Value<'a>, Span)>) -> Option<(Value<'a>, Span)> {
        match before {
            Some(given) => self.write().fields.insert(key, given),
            None => self.write().fields.swap_remove(key),
        }
    }

    pub fn get(&self, key: impl Into<Name>) -> Option<Value<'a>> {
        self.read().fields.get(key.into()).map(|(value, _)| value.clone())
    }

    pub fn has(&self, key: impl Into<Name>) -> bool {
        self.read().fields.get(key.into()).is_some()
    }

    /// The nearest scope from this one outwards that has the variable, and its value there.
    pub(super) fn find_variable(&self, name: Name) -> Option<(Self, (Value<'a>, Span))> {
        let object = self.read();
        match (object.fields.get(name), &object.shape) {
            (Some(given), _) => Some((self.clone(), given.clone())),
            (None, Shape::Scope { parent } | Shape::Module { parent, .. }) => parent.as_ref()?.find_variable(name),
            (None, Shape::Class { scope, .. }) => scope.find_variable(name),
            (None, _) => None,
        }
    }

    pub fn entry(&self, key: impl Into<Name>) -> Option<(Value<'a>, Span)> {
        self.read().fields.get(key.into()).cloned()
    }

    pub fn entries(&self) -> Vec<(Name, Value<'a>, Span)> {
        self.read().fields.iter().map(|(key, (value, span))| (*key, value.clone(), *span)).collect()
    }

    /// Sets a field whatever branch is running. Assignments in the code go through `Machine::store`.
    pub fn put(&self, key: impl Into<Name>, value: Value<'a>, span: Span) -> Option<(Value<'a>, Span)> {
        self.write().fields.insert(key.into(), (value, span))
    }

    pub fn items(&self) -> Option<Vec<Value<'a>>> {
        match &self.read().shape {
            Shape::List(items) => Some(items.clone()),
            _ => None,
        }
    }

    /// How many items and fields it has.
    pub fn size(&self) -> usize {
        let object = self.read();
        object.fields.count() + if let Shape::List(items) = &object.shape { items.len() } else { 0 }
    }

    /// The object and the field that a reference points at.
    pub fn pointed(&self) -> Option<(Self, Name)> {
        match &self.read().shape {
            Shape::Reference(holder, key) => Some((holder.clone(), *key)),
            _ => None,
        }
    }

    pub fn parent(&self) -> Option<Self> {
        match &self.read().shape {
            Shape::Scope { parent } | Shape::Module { parent, .. } => parent.clone(),
            Shape::Class { scope, .. } => Some(scope.clone()),
            _ => None,
        }
    }

    pub fn class(&self) -> Option<Self> {
        match &self.read().shape {
            Shape::Instance { class } => Some(class.clone()),
            _ => None,
        }
    }

    pub fn definition(&self) -> Option<&'a Class> {
        match &self.read().shape {
            Shape::Class { definition, .. } => Some(definition),
            _ => None,
        }
    }

    pub fn bases(&self) -> Vec<Value<'a>> {
        match &self.read().shape {
            Shape::Class { bases, .. } => bases.clone(),
            _ => Vec::new(),
        }
    }

    pub fn file(&self) -> Option<FileId> {
        match &self.read().shape {
            Shape::Module { file, .. } => Some(*file),
            _ => None,
        }
    }

    /// Whether it is a library's object that unseen code made, and may have configured.
    pub fn is_foreign(&self) -> bool {
        self.read().library.as_ref().is_some_and(|library| library.foreign)
    }

    /// Whether it holds a function's variables.
    pub fn is_local(&self) -> bool {
        matches!(self.read().shape, Shape::Scope { parent: Some(_) })
    }

    /// Where a library's object was constructed, if the code that was read did that.
    pub fn made(&self) -> Option<Span> {
        self.read().library.as_ref()?.made
    }

    pub fn is_library(&self) -> bool {
        self.read().library.is_some()
    }

    /// The library object that this one was copied from, or itself.
    pub fn first_of_copies(&self) -> Self {
        let copies = std::iter::successors(Some(self.clone()), |copy| copy.read().library.as_ref()?.original.clone());
        copies.last().unwrap_or(self.clone())
    }

    pub fn is_collection(&self) -> bool {
        matches!(self.read().shape, Shape::Record | Shape::List(_)) && !self.is_library()
    }

    pub fn is_empty_collection(&self) -> bool {
        self.is_collection() && self.size() == 0
    }
}

/// The scopes that closures hold on to. A scope and a closure in it point at each other, and so are never freed alone.
#[derive(Default)]
pub(super) struct Captured<'a>(Vec<Weak<RefCell<Object<'a>>>>);

impl<'a> Captured<'a> {
    pub fn add(&mut self, scope: &Handle<'a>) {
        while self.0.pop_if(|latest| latest.strong_count() == 0).is_some() {}
        if self.0.last().is_none_or(|latest| latest.as_ptr() != Rc::as_ptr(&scope.0)) {
            self.0.push(Rc::downgrade(&scope.0));
        }
    }

    pub fn alive(&self) -> impl Iterator<Item = Handle<'a>> {
        self.0.iter().filter_map(Weak::upgrade).map(Handle)
    }
}
