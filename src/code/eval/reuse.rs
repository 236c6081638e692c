//! When one evaluation of a program also holds for another environment.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::model::{Content, Environment, Mount, Span, Text};

/// All that a program can see of the service that runs it.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub environment: &'a Environment,
    pub mounts: &'a [Mount],
    /// The settings that its command gives, by name.
    pub options: &'a BTreeMap<String, Text>,
}

/// A file that the program looks for in its container.
pub enum Wanted {
    Path(String),
    Ending(String),
}

pub type MountRead = (Wanted, Option<Content>);

impl Wanted {
    pub fn among<'m>(&self, mounts: &'m [Mount]) -> Option<&'m Content> {
        let is_meant = |mount: &&Mount| match self {
            Self::Path(path) => mount.path == *path,
            Self::Ending(ending) => mount.path.ends_with(ending),
        };
        mounts.iter().rfind(is_meant).map(|mount| &mount.content)
    }
}

/// The variables and mounted files that an evaluation read.
#[derive(Default)]
pub struct Read {
    pub values: BTreeMap<String, Option<String>>,
    pub incomplete: bool,
    /// The options that were looked for in the command, each with its value.
    pub options: BTreeMap<String, Option<String>>,
    pub mounts: Vec<MountRead>,
    /// Every variable's name, if the program looked through them.
    pub names: Option<Vec<String>>,
    /// What the code falls back on for the variable that is set at each place.
    pub defaults: BTreeMap<Span, String>,
}

impl Read {
    pub fn holds_in(&self, surroundings @ Surroundings { environment, .. }: Surroundings) -> bool {
        self.holds_but_for_variables(surroundings)
            && self.differing_in(environment).is_empty()
            && self.names.as_ref().is_none_or(|names| names.iter().eq(environment.values.keys()))
    }

    pub fn holds_but_for_variables(&self, Surroundings { mounts, options, .. }: Surroundings) -> bool {
        self.mounts.iter().all(|(wanted, found)| wanted.among(mounts) == found.as_ref())
            && self.options.iter().all(|(name, value)| options.get(name).map(|text| &text.value) == value.as_ref())
    }

    /// The first of each set of surroundings that are alike in the variables and options that were read.
    pub fn one_of_each<'s>(&self, all: &[Surroundings<'s>]) -> Vec<Surroundings<'s>> {
        let mut seen = FxHashSet::default();
        let is_new = |Surroundings { environment, options, .. }: &Surroundings<'s>| {
            let variables = self.values.keys().map(|name| environment.values.get(name));
            let given = variables.chain(self.options.keys().map(|name| options.get(name)));
            seen.insert((Vec::from_iter(given.map(|text| Some(&text?.value))), environment.incomplete))
        };
        all.iter().copied().filter(is_new).collect()
    }

    /// The variables that were read and that have another value in `environment`.
    pub fn differing_in(&self, environment: &Environment) -> Vec<&str> {
        let differs = |(name, value): &(&String, &Option<String>)| match environment.values.get(*name) {
            Some(given) => value.as_ref() != Some(&given.value),
            None => value.is_some() || environment.incomplete != self.incomplete,
        };
        self.values.iter().filter(differs).map(|(name, _)| name.as_str()).collect()
    }
}
