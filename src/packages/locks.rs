//! The lock files of npm, pnpm, Yarn, uv, Poetry, PDM and Pipenv.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::{Ecosystem, Packages};
use crate::files::path;
use crate::model::{FileId, Span};

pub(super) const NODE: &[&str] = &["npm-shrinkwrap.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock"];
pub(super) const PYTHON: &[&str] = &["uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"];

/// Versions, by a package's name and what it was chosen for: a folder below the lock file, or in Yarn a range.
#[derive(Default)]
pub(super) struct Lock(FxHashMap<(String, String), String>);

#[derive(Deserialize)]
struct Versioned {
    #[serde(default)]
    name: String,
    #[serde(default)]
    version: String,
}

impl Packages<'_> {
    pub(super) fn lock(&self, file: FileId) -> Option<&Lock> {
        self.locks.get(file, || {
            let text = self.files.try_text(file).map_err(String::from);
            text.and_then(|text| Lock::parse(path::file_name(self.files.path(file)), text)).unwrap_or_else(|why| {
                self.gaps.limit(Span::start_of(file), format!("{why}, so versions come from the manifest"));
                Lock::default()
            })
        })
    }
}

impl Lock {
    fn parse(name: &str, text: &str) -> Result<Self, String> {
        let mut lock = Self::default();
        let parsed = match name {
            "pnpm-lock.yaml" => lock.add_pnpm(text),
            "yarn.lock" => lock.add_yarn(text),
            "Pipfile.lock" => lock.add_pipenv(text),
            _ if name.ends_with(".json") => lock.add_npm(text),
            _ => lock.add_python(text),
        };
        parsed.map(|()| lock).ok_or_else(|| "is not a valid lock file".into())
    }

    fn add(&mut self, name: &str, chosen_for: &str, version: &str) {
        self.0.entry((name.into(), chosen_for.into())).or_insert_with(|| version.into());
    }

    fn get(&self, name: &str, chosen_for: &str) -> Option<&str> {
        self.0.get(&(name.into(), chosen_for.into())).map(String::as_str)
    }

    /// `folder` is that of the package which asks for `range`, relative to the lock file.
    pub fn node_version(&self, folder: &str, name: &str, range: &str) -> Option<&str> {
        let by_range = self.get(name, &format!("@{range}"));
        by_range.or_else(|| path::ancestors(folder).find_map(|above| self.get(name, above)))
    }

    pub fn python_version(&self, name: &str) -> Option<&str> {
        self.get(&Ecosystem::Python.canonical(name), "")
    }

    fn add_npm(&mut self, text: &str) -> Option<()> {
        #[derive(Deserialize)]
        struct File {
            #[serde(default)]
            packages: BTreeMap<String, Versioned>,
            /// The first format has only these.
            #[serde(default)]
            dependencies: BTreeMap<String, Versioned>,
        }
        let file: File = serde_json::from_str(text).ok()?;
        for (installed_at, package) in &file.packages {
            if let Some((folder, name)) = installed_at.rsplit_once("node_modules/") {
                self.add(name, folder.trim_end_matches('/'), &package.version);
            }
        }
        file.dependencies.iter().for_each(|(name, package)| self.add(name, "", &package.version));
        Some(())
    }

    fn add_pnpm(&mut self, text: &str) -> Option<()> {
        type Section = BTreeMap<String, serde_yaml::Value>;
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Importer {
            importers: BTreeMap<String, Importer>,
            dependencies: Section,
            optional_dependencies: Section,
            dev_dependencies: Section,
        }
        // These two sections are nearly all of the file, and say nothing about what the repository itself uses.
        let mut is_skipped = false;
        let needed = text.split_inclusive('\n').filter(|line| {
            if !line.starts_with(char::is_whitespace) {
                is_skipped = matches!(line.trim_end(), "packages:" | "snapshots:");
            }
            !is_skipped
        });
        for document in serde_yaml::Deserializer::from_str(&needed.collect::<String>()) {
            let top = Importer::deserialize(document).ok()?;
            let members = top.importers.iter().map(|(folder, importer)| (folder.as_str(), importer));
            for (folder, own) in members.chain([(".", &top)]) {
                for (name, locked) in
                    own.dependencies.iter().chain(&own.optional_dependencies).chain(&own.dev_dependencies)
                {
                    // Before version 6 of the format, the version stands alone.
                    if let Some(version) = locked.get("version").unwrap_or(locked).as_str() {
                        self.add(name, if folder == "." { "" } else { folder }, version);
                    }
                }
            }
        }
        Some(())
    }

    fn add_yarn(&mut self, text: &str) -> Option<()> {
        if text.lines().any(|line| line == "__metadata:") {
            let entries: BTreeMap<String, Versioned> = serde_yaml::from_str(text).ok()?;
            entries.iter().for_each(|(requests, package)| self.add_yarn_entry(requests, &package.version));
            return Some(());
        }
        // Yarn 1 has a format of its own: a line of requests, and then indented pairs of a key and a value.
        let mut requests = "";
        for line in text.lines() {
            if let Some(version) = line.strip_prefix("  version ") {
                self.add_yarn_entry(requests, version.trim_matches('"'));
            } else if !line.starts_with([' ', '#']) {
                requests = line.trim_end_matches(':');
            }
        }
        Some(())
    }

    fn add_yarn_entry(&mut self, requests: &str, version: &str) {
        for request in requests.split(", ").map(|request| request.trim_matches('"')) {
            // A scope's `@` comes first.
            if let Some((at, _)) = request.match_indices('@').find(|(at, _)| *at > 0) {
                self.add(&request[..at], &request[at..].replacen("@npm:", "@", 1), version);
            }
        }
    }

    fn add_python(&mut self, text: &str) -> Option<()> {
        #[derive(Deserialize)]
        struct File {
            #[serde(default)]
            package: Vec<Versioned>,
        }
        for package in toml::from_str::<File>(text).ok()?.package {
            self.add(&Ecosystem::Python.canonical(&package.name), "", &package.version);
        }
        Some(())
    }

    fn add_pipenv(&mut self, text: &str) -> Option<()> {
        #[derive(Deserialize)]
        struct File {
            #[serde(default)]
            default: BTreeMap<String, Versioned>,
        }
        for (name, package) in serde_json::from_str::<File>(text).ok()?.default {
            self.add(&Ecosystem::Python.canonical(&name), "", &package.version);
        }
        Some(())
    }
}
