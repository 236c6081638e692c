//! The repository's code packages, and which depend on which.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::manifest::{self, Manifest};
use crate::files::{Files, is_own, path};
use crate::model::FileId;

const CODE_EXTENSIONS: &[&str] =
    &["py", "js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "go", "java", "kt", "cs", "rb", "php", "rs", "ex"];
const ASIDE_FOLDERS: &[&str] =
    &["example", "examples", "sample", "samples", "doc", "docs", "templates", "benchmarks", "tools", "scripts", "hack"];

pub struct Package {
    pub file: FileId,
    pub manifest: Manifest,
    /// The folders of the repository's packages that it depends on.
    needs: Vec<String>,
}

pub struct Packages<'a> {
    pub files: &'a Files,
    pub by_folder: BTreeMap<&'a str, Package>,
    /// The packages that another depends on.
    libraries: BTreeSet<String>,
}

impl<'a> Packages<'a> {
    pub fn new(files: &'a Files) -> Self {
        let found = files.all().filter_map(|(file, name)| Some((path::parent(name), manifest::rank(name)?, file)));
        let mut found: Vec<_> =
            found.filter(|(.., file)| is_own(files.path(*file)) && !is_plain_module(*file, files)).collect();
        found.sort();
        found.dedup_by_key(|(folder, ..)| *folder);
        let read = |file| Package {
            file,
            manifest: manifest::read(files.path(file), &with_applied_scripts(file, files)),
            needs: Vec::new(),
        };
        let mut by_folder: BTreeMap<_, _> =
            found.into_par_iter().map(|(folder, _, file)| (folder, read(file))).collect();
        let key = |package: &Package, name: &str| (path::extension(files.path(package.file)), name.to_string());
        let named = by_folder
            .iter()
            .filter_map(|(folder, package)| Some((key(package, package.manifest.name.as_ref()?), *folder)));
        let named: BTreeMap<_, _> = named.collect();
        let mut libraries = BTreeSet::new();
        for (folder, package) in &mut by_folder {
            let needs = package.manifest.needs.iter().filter_map(|name| named.get(&key(package, name)));
            package.needs = needs.filter(|need| *need != folder).map(|need| need.to_string()).collect();
            libraries.extend(package.needs.iter().filter(|_| !is_aside(folder)).cloned());
        }
        // One that has an image of its own is a program, though an all-in-one build may depend on it.
        let has = |folder: &str, name| files.find_from(folder, name).is_some();
        let is_web_program = |folder: &str| {
            has(folder, "Program.cs")
                && by_folder.get(folder).is_some_and(|own| files.text(own.file).contains("Sdk.Web"))
        };
        libraries.retain(|folder| {
            !has(folder, "Dockerfile") && !has(folder, "src/main/docker/Dockerfile") && !is_web_program(folder)
        });
        Self { files, by_folder, libraries }
    }

    pub fn folders(&self) -> impl Iterator<Item = &'a str> {
        self.by_folder.keys().copied()
    }

    pub fn is_at(&self, folder: &str) -> bool {
        self.by_folder.contains_key(folder)
    }

    pub fn is_workspace(&self, folder: &str) -> bool {
        let has = |name| self.files.find_from(folder, name);
        let settings = has("settings.gradle").or(has("settings.gradle.kts"));
        self.by_folder.get(folder).is_some_and(|package| package.manifest.is_workspace)
            || has("pnpm-workspace.yaml").is_some_and(|file| self.files.text(file).contains("packages:"))
            || settings.is_some_and(|file| self.files.text(file).contains("include"))
    }

    /// A package that is neither a library nor a workspace's root.
    pub fn is_program(&self, folder: &str) -> bool {
        self.is_at(folder) && !self.libraries.contains(folder) && !self.is_workspace(folder)
    }

    /// The folders of the packages that the one in `folder` depends on, directly or not.
    pub fn needed_by(&self, folder: &str) -> BTreeSet<String> {
        let (mut needed, mut waiting) = (BTreeSet::new(), vec![folder]);
        while let Some(folder) = waiting.pop() {
            let needs = self.by_folder.get(folder).into_iter().flat_map(|package| &package.needs);
            waiting.extend(needs.filter(|need| needed.insert((*need).clone())).map(String::as_str));
        }
        needed
    }
}

/// Examples, documentation and hidden tooling, which are not the product.
pub fn is_aside(folder: &str) -> bool {
    folder.split('/').any(|name| ASIDE_FOLDERS.contains(&name) || name.starts_with('.'))
}

/// Whether `path` is a file of code, or a folder with one.
pub fn holds_code(files: &Files, path: &str) -> bool {
    is_code(path) && files.find(path).is_some() || files.under(path).any(|(_, file)| is_code(file))
}

/// A manifest's text, with that of the Gradle scripts that it applies.
fn with_applied_scripts(file: FileId, files: &Files) -> String {
    let applied = manifest::applied_scripts(file, files).map(|script| files.text(script));
    [files.text(file)].into_iter().chain(applied).collect::<Vec<_>>().join("\n")
}

fn is_plain_module(file: FileId, files: &Files) -> bool {
    path::file_name(files.path(file)) == "setup.py" && !files.text(file).contains("setuptools")
}

pub fn is_code(file: &str) -> bool {
    CODE_EXTENSIONS.contains(&path::extension(file)) && !file.contains(".config.") && is_own(file)
}
