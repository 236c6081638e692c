//! Builds kustomizations, as `kustomize build` does.

mod build;
mod edit;
mod generators;
mod json_patch;
mod merge;
mod references;
mod replacements;
mod resource;
mod transformers;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use rayon::prelude::*;

use super::rendered::Rendered;
use super::{Inputs, NamedVariant};
use crate::files::{Files, is_test, path};
use crate::model::{FileId, Gaps};
use crate::syntax::yaml::{self, Node};

pub use transformers::FORMER_IMAGES;

const FILE_NAMES: &[&str] = &["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The repository's kustomizations, and the files that they name.
struct Library<'a> {
    files: &'a Files,
    gaps: &'a Gaps,
    kustomizations: BTreeMap<&'a str, Node>,
    documents: BTreeMap<FileId, OnceLock<Vec<Node>>>,
}

pub fn render(files: &Files, gaps: &Gaps, named: &[NamedVariant]) -> Rendered {
    let library = Library::read(files, gaps);
    let mut overlays: Vec<(String, &str)> = named
        .iter()
        .filter_map(|variant| {
            if let Inputs::Kustomize(folder) = &variant.inputs {
                Some((variant.name.clone(), folder.as_str()))
            } else {
                None
            }
        })
        .collect();
    for folder in library.roots() {
        if overlays.iter().all(|(_, named)| *named != folder) {
            overlays.push((if folder.is_empty() { "kustomize".into() } else { format!("kustomize:{folder}") }, folder));
        }
    }
    let variants = overlays.into_par_iter().filter_map(|(name, folder)| Some((name, build::build(&library, folder)?)));
    Rendered { variants: variants.collect(), claimed: library.documents.into_keys().collect() }
}

impl<'a> Library<'a> {
    fn read(files: &'a Files, gaps: &'a Gaps) -> Self {
        let mut library = Self { files, gaps, kustomizations: BTreeMap::new(), documents: BTreeMap::new() };
        for (file, name) in files.all().filter(|(_, name)| FILE_NAMES.contains(&path::file_name(name))) {
            library.documents.insert(file, OnceLock::new());
            let unreported = Gaps::default();
            let documents = yaml::read(file, files, if is_test(name) { &unreported } else { gaps });
            if let Some(kustomization) = documents.into_iter().next() {
                library.claim(path::parent(name), &kustomization);
                library.kustomizations.insert(path::parent(name), kustomization);
            }
        }
        library
    }

    /// Takes every file that `node` names.
    fn claim(&mut self, folder: &str, node: &Node) {
        if let Some(file) = node.str().and_then(|name| self.files.find_from(folder, name)) {
            self.documents.entry(file).or_default();
        }
        for inner in node.items().iter().chain(node.entries().iter().map(|(_, value)| value)) {
            self.claim(folder, inner);
        }
    }

    fn documents(&self, file: FileId) -> Vec<Node> {
        let read = || yaml::read(file, self.files, self.gaps);
        self.documents.get(&file).map_or_else(read, |cached| cached.get_or_init(read).clone())
    }

    fn included(&self, folder: &str) -> Vec<&'a str> {
        let entries =
            ["resources", "bases", "components"].into_iter().flat_map(|key| self.kustomizations[folder].items_at(key));
        entries
            .filter_map(|entry| Some(*self.kustomizations.get_key_value(path::join(folder, entry.str()?)?.as_str())?.0))
            .collect()
    }

    /// The kustomizations that no other includes, and those in a cycle, so that it is reported.
    fn roots(&self) -> Vec<&'a str> {
        let deployed = self.kustomizations.iter().filter(|(_, node)| !is_test(self.files.path(node.span.file)));
        let included: BTreeSet<&str> = deployed.clone().flat_map(|(folder, _)| self.included(folder)).collect();
        let mut roots: Vec<&str> =
            deployed.filter(|(_, node)| node.str_at("kind") != Some("Component")).map(|(folder, _)| *folder).collect();
        roots.retain(|folder| !included.contains(folder) || self.includes_itself(folder));
        roots
    }

    fn includes_itself(&self, folder: &str) -> bool {
        let (mut seen, mut waiting) = (BTreeSet::new(), self.included(folder));
        while let Some(next) = waiting.pop() {
            if seen.insert(next) {
                waiting.extend(self.included(next));
            }
        }
        seen.contains(folder)
    }
}
