//! An object's fields, in the order in which they were first set.

use std::hash::{Hash, Hasher};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::arguments::Given;
use crate::code::ir::Name;

/// Most objects are a function's few variables, for which a search beats building a table.
const FEW: usize = 16;

/// A name's own hash lies with its text, which a lookup has no other reason to fetch.
#[derive(PartialEq, Eq)]
pub struct ByAddress(Name);

impl Hash for ByAddress {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.address().hash(state);
    }
}

pub enum Fields<'a> {
    Few(Vec<(Name, Given<'a>)>),
    Many(Box<IndexMap<ByAddress, Given<'a>, FxBuildHasher>>),
}

impl Default for Fields<'_> {
    fn default() -> Self {
        Self::Few(Vec::new())
    }
}

fn position(few: &[(Name, Given)], key: Name) -> Option<usize> {
    few.iter().position(|(known, _)| *known == key)
}

impl<'a> Fields<'a> {
    pub fn with_room_for(count: usize) -> Self {
        if count > FEW {
            Self::Many(Box::new(IndexMap::with_capacity_and_hasher(count, FxBuildHasher)))
        } else {
            Self::Few(Vec::with_capacity(count))
        }
    }

    pub fn get(&self, key: Name) -> Option<&Given<'a>> {
        match self {
            Self::Few(few) => position(few, key).map(|at| &few[at].1),
            Self::Many(many) => many.get(&ByAddress(key)),
        }
    }

    pub fn insert(&mut self, key: Name, given: Given<'a>) -> Option<Given<'a>> {
        let few = match self {
            Self::Few(few) => few,
            Self::Many(many) => return many.insert(ByAddress(key), given),
        };
        if let Some(at) = position(few, key) {
            return Some(std::mem::replace(&mut few[at].1, given));
        }
        if few.len() < FEW {
            few.push((key, given));
        } else {
            let all = few.drain(..).chain([(key, given)]).map(|(key, given)| (ByAddress(key), given));
            *self = Self::Many(Box::new(all.collect()));
        }
        None
    }

    pub fn swap_remove(&mut self, key: Name) -> Option<Given<'a>> {
        match self {
            Self::Few(few) => position(few, key).map(|at| few.swap_remove(at).1),
            Self::Many(many) => many.swap_remove(&ByAddress(key)),
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Few(few) => few.len(),
            Self::Many(many) => many.len(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Given<'a>)> {
        let (few, many) = match self {
            Self::Few(few) => (&few[..], None),
            Self::Many(many) => (&[][..], Some(many.iter())),
        };
        few.iter()
            .map(|(key, given)| (key, given))
            .chain(many.into_iter().flatten().map(|(key, given)| (&key.0, given)))
    }

    pub fn values(&self) -> impl Iterator<Item = &Given<'a>> {
        self.iter().map(|(_, given)| given)
    }
}
