//! Dependency injection: what provides each service, which of several is meant, and making each one once.
//!
//! A provider is a class, a factory or a ready instance. Each framework decides what a service's key is.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::eval::{Evaluator, Handle, Shape, Value};
use crate::model::Span;

#[derive(Default)]
struct Container<'a> {
    /// The latest provider of each key. Being a record, it follows the branches that fill it.
    latest: Option<Handle<'a>>,
    /// Every provider of each key, where several stand side by side.
    rivals: FxHashMap<String, Vec<Value<'a>>>,
    /// By the place of each provider. `None` while it is being made.
    built: FxHashMap<Span, Option<Value<'a>>>,
    /// The keys of the classes that each request gets its own instance of.
    short_lived: FxHashSet<String>,
    /// The objects from which something is being built afresh.
    under_way: FxHashSet<u32>,
}
better_any::tid!(Container<'a>);

/// Makes `provider` the only one for `key`.
pub fn register<'a>(evaluator: &mut Evaluator<'a>, key: String, provider: Value<'a>, span: Span) {
    let known = evaluator.state::<Container>().latest.clone();
    let latest = known.unwrap_or_else(|| evaluator.make(Shape::Record, span));
    evaluator.state::<Container>().latest = Some(latest.clone());
    evaluator.store(&latest, key.into(), provider, span);
    evaluator.note_effect();
}

pub fn registered<'a>(evaluator: &mut Evaluator<'a>, key: &str) -> Option<Value<'a>> {
    evaluator.state::<Container>().latest.as_ref()?.get(key)
}

/// Adds a provider beside the others for `key`.
pub fn add_rival<'a>(evaluator: &mut Evaluator<'a>, key: String, provider: Value<'a>) {
    evaluator.state::<Container>().rivals.entry(key).or_default().push(provider);
    evaluator.note_effect();
}

pub fn rivals<'a>(evaluator: &mut Evaluator<'a>, key: &str) -> Vec<Value<'a>> {
    evaluator.state::<Container>().rivals.get(key).cloned().unwrap_or_default()
}

/// What the provider that is written at `place` gives. To the code that makes it, it is unknown.
pub fn build_once<'a>(
    evaluator: &mut Evaluator<'a>,
    place: Span,
    make: impl FnOnce(&mut Evaluator<'a>) -> Value<'a>,
) -> Value<'a> {
    if let Some(known) = evaluator.state::<Container>().built.get(&place) {
        return known.clone().unwrap_or_default();
    }
    evaluator.state::<Container>().built.insert(place, None);
    let made = make(evaluator);
    evaluator.state::<Container>().built.insert(place, Some(made.clone()));
    made
}

pub fn is_being_built(evaluator: &mut Evaluator, place: Span) -> bool {
    matches!(evaluator.state::<Container>().built.get(&place), Some(None))
}

/// Builds something afresh from `source`. If that asks for the same thing again, the inner one is unknown.
pub fn unless_under_way<'a>(
    evaluator: &mut Evaluator<'a>,
    source: &Handle<'a>,
    build: impl FnOnce(&mut Evaluator<'a>) -> Value<'a>,
) -> Value<'a> {
    if !evaluator.state::<Container>().under_way.insert(source.born()) {
        return Value::UNKNOWN;
    }
    let built = build(evaluator);
    evaluator.state::<Container>().under_way.remove(&source.born());
    built
}

/// Each request gets its own instance of the class with this key.
pub fn note_short_lived(evaluator: &mut Evaluator, key: String) {
    evaluator.state::<Container>().short_lived.insert(key);
}

pub fn is_short_lived(evaluator: &mut Evaluator, key: &str) -> bool {
    evaluator.state::<Container>().short_lived.contains(key)
}

/// One of several providers of a type.
#[derive(Clone)]
pub struct Candidate<T> {
    pub provider: T,
    pub names: Rc<[String]>,
    pub is_primary: bool,
    /// It has the marker that the field or parameter has, such as `@LoadBalanced`.
    pub has_marker: bool,
}

/// The field or parameter that is to be filled.
pub struct Wanted<'w> {
    pub qualifier: Option<String>,
    pub name: &'w str,
    pub has_marker: bool,
    pub span: Span,
}

/// The best candidate: by qualifier, then marker, then being primary, then the variable's own name.
/// The flag says whether it is the only one or any of those singled it out.
pub fn choose<T>(
    candidates: Vec<Candidate<T>>,
    wanted: &Wanted,
    same_name: fn(&str, &str) -> bool,
) -> Option<(T, bool)> {
    let is_alone = candidates.len() == 1;
    let ranked = candidates.into_iter().map(|candidate| {
        let is_named = |name: &str| candidate.names.iter().any(|own| same_name(own, name));
        let rank = [
            wanted.qualifier.as_deref().is_some_and(is_named),
            wanted.has_marker && candidate.has_marker,
            candidate.is_primary,
            is_named(wanted.name),
        ];
        (rank, candidate.provider)
    });
    let (rank, provider) = ranked.max_by_key(|(rank, _)| *rank)?;
    Some((provider, is_alone || rank.contains(&true)))
}
