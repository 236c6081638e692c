//! Loads Compose files, with all that they include and extend, into one set of services.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::merge::{is_reset, merge};
use super::normalise::{self, one_or_many};
use crate::files::{Files, path};
use crate::model::{Address, FileId, GapKind, Gaps, Span, Text};
use crate::syntax::interpolate::{self, Variables};
use crate::syntax::yaml::{self, Node};
use crate::syntax::{Document, dotenv};

const MAX_DEPTH: usize = 16;
const EXAMPLE_ENDINGS: &[&str] = &[".example", ".sample", ".template", ".dist", ".default", ".defaults"];

pub struct Loader<'a> {
    pub files: &'a Files,
    pub gaps: &'a Gaps,
    /// Every file that is a Compose file by its name or its looks.
    pub documents: BTreeMap<FileId, Node>,
    chosen: &'a Variables,
}

#[derive(Default)]
pub struct Project {
    pub files: Vec<FileId>,
    pub services: IndexMap<String, Definition>,
    pub configs: BTreeMap<String, Node>,
    pub has_overlay_network: bool,
}

pub struct Definition {
    pub name: Span,
    pub node: Node,
    pub scope: Arc<Scope>,
}

/// The variables that a project's files can use.
pub struct Scope {
    pub variables: Variables,
    /// From `.env.example`, where there is no `.env`.
    examples: Variables,
}

impl Scope {
    /// A value for a variable that nothing sets; if there is none, that is recorded.
    pub fn missing(&self, name: &str, span: Span, gaps: &Gaps) -> Option<Text> {
        let example = if name == "PWD" { Some(Text::new(".", span)) } else { self.examples.get(name).cloned() };
        if example.is_none() {
            gaps.add(GapKind::Variable, span, format!("the repository gives no value for {name}"));
        }
        example
    }

    fn interpolate(&self, node: &Node, gaps: &Gaps) -> Node {
        normalise::interpolate(node, &|text| {
            interpolate::expand(text, &self.variables, &|name| self.missing(name, text.origin.span, gaps))
        })
    }
}

impl<'a> Loader<'a> {
    pub fn new(yaml: &[FileId], files: &'a Files, gaps: &'a Gaps, chosen: &'a Variables) -> Self {
        let documents = yaml.par_iter().filter_map(|file| Some((*file, recognise(*file, files, gaps)?))).collect();
        Self { files, gaps, documents, chosen }
    }

    /// `selection` is in the order of `-f`.
    pub fn load(&self, selection: &[FileId]) -> Project {
        let mut project = Project::default();
        if let Some(first) = selection.first() {
            let folder = path::parent(self.files.path(*first));
            let scope = self.scope(folder, &[], self.chosen);
            selection.iter().for_each(|file| self.add(&mut project, *file, folder, &scope, 0));
        }
        project
    }

    /// The variables in an environment file, if the repository holds it.
    pub fn env_file(&self, file: &str, outer: &Variables) -> Option<Variables> {
        let file = self.files.find(file)?;
        Some(dotenv::parse(file, self.files.read(file, self.gaps)?, outer))
    }

    /// What the template of a missing environment file suggests, apart from values for a developer's machine.
    pub fn example(&self, file: &str, outer: &Variables) -> Variables {
        let undotted =
            path::join(path::parent(file), path::file_name(file).trim_start_matches('.')).unwrap_or_default();
        let mut names = [file, &undotted]
            .into_iter()
            .flat_map(|name| EXAMPLE_ENDINGS.iter().map(move |end| format!("{name}{end}")));
        let mut variables = names.find_map(|name| self.env_file(&name, outer)).unwrap_or_default();
        variables.retain(|_, text| !text.value.is_empty() && !Address::parse(&text.value).is_local());
        variables
    }

    fn scope(&self, folder: &str, env_files: &[String], outer: &Variables) -> Arc<Scope> {
        let default = [path::join(folder, ".env").unwrap_or_default()];
        let mut scope = Scope { variables: Variables::new(), examples: Variables::new() };
        for file in if env_files.is_empty() { &default } else { env_files } {
            match self.env_file(file, outer) {
                Some(variables) => scope.variables.extend(variables),
                None => scope.examples.extend(self.example(file, outer)),
            }
        }
        scope.variables.extend(outer.clone());
        Arc::new(scope)
    }

    fn document(&self, file: FileId) -> Option<Node> {
        self.documents.get(&file).cloned().or_else(|| yaml::read(file, self.files, self.gaps).into_iter().next())
    }

    fn add(&self, project: &mut Project, file: FileId, folder: &str, scope: &Arc<Scope>, depth: usize) {
        let Some(document) = self.document(file).filter(|_| !project.files.contains(&file)) else { return };
        project.files.push(file);
        for include in document.items_at("include") {
            if depth == MAX_DEPTH {
                self.gaps.unreadable(include.span, format!("includes nest past the limit of {MAX_DEPTH}"));
                break;
            }
            self.include(project, &scope.interpolate(include, self.gaps), folder, scope, depth + 1);
        }
        let entries = |key| document.get(key).map_or(&[][..], Node::entries);
        project.has_overlay_network |=
            entries("networks").iter().any(|(_, node)| node.str_at("driver") == Some("overlay"));
        for (name, config) in entries("configs") {
            let config = normalise::config(&scope.interpolate(config, self.gaps), folder);
            project.configs.insert(name.str().unwrap_or("").into(), config);
        }
        for (key, written) in entries("services") {
            let name = key.str().unwrap_or("");
            if is_reset(written) {
                project.services.shift_remove(name);
                continue;
            }
            let node = self.extended(written, &document, folder, scope, 0);
            match project.services.get_mut(name) {
                Some(earlier) => earlier.node = merge(&earlier.node, &node),
                None => drop(
                    project.services.insert(name.into(), Definition { name: key.span, node, scope: scope.clone() }),
                ),
            }
        }
    }

    fn include(&self, project: &mut Project, include: &Node, folder: &str, outer: &Scope, depth: usize) {
        let paths = one_or_many(include.get("path").unwrap_or(include));
        let included: Vec<FileId> = paths.iter().filter_map(|written| self.find(written, folder)).collect();
        let Some(first) = included.first() else { return };
        let in_tree = |written: &Node| path::join(folder, written.str()?);
        let home = include.get("project_directory").and_then(in_tree);
        let home = home.as_deref().unwrap_or(path::parent(self.files.path(*first)));
        let env_files: Vec<String> =
            include.get("env_file").map_or(&[][..], one_or_many).iter().filter_map(in_tree).collect();
        let scope = self.scope(home, &env_files, &outer.variables);
        included.iter().for_each(|file| self.add(project, *file, home, &scope, depth));
    }

    /// A service of `document`, laid over the one that it extends.
    fn extended(&self, written: &Node, document: &Node, folder: &str, scope: &Scope, depth: usize) -> Node {
        let own = normalise::service(&scope.interpolate(written, self.gaps), folder);
        let Some(extends) = own.get("extends") else { return own };
        if depth == MAX_DEPTH {
            self.gaps.unreadable(
                extends.span,
                format!("`extends` goes round in a circle, or past the limit of {MAX_DEPTH} steps"),
            );
            return own;
        }
        let (other, folder) = match extends.get("file").map(|file| self.find(file, folder)) {
            Some(Some(file)) => (self.document(file), path::parent(self.files.path(file))),
            Some(None) => return own,
            None => (Some(document.clone()), folder),
        };
        let name = extends.str().or(extends.str_at("service")).unwrap_or("");
        let base = other.as_ref().and_then(|other| Some((other.get("services")?.get(name)?, other)));
        let Some((base, other)) = base else {
            self.gaps.unreadable(extends.span, format!("`extends` names the service {name}, which is not there"));
            return own;
        };
        merge(&self.extended(base, other, folder, scope, depth + 1), &own)
    }

    fn find(&self, written: &Node, folder: &str) -> Option<FileId> {
        let found = written.str().and_then(|name| self.files.find(&path::join(folder, name)?));
        if found.is_none() {
            self.gaps.unreadable(written.span, "this Compose file is not in the repository");
        }
        found
    }
}

/// The document, if this is a Compose file. Only a file that is named as one is reported when it can't be read.
fn recognise(file: FileId, files: &Files, gaps: &Gaps) -> Option<Node> {
    let name = path::file_name(files.path(file));
    let is_named =
        ["compose.", "compose-", "docker-compose", "docker-stack"].iter().any(|start| name.starts_with(start));
    let text = if is_named { files.read(file, gaps)? } else { files.text(file) };
    if is_named && !(text.contains("{{") && text.lines().any(|line| line.trim_start().starts_with(['{', '%']))) {
        let document = yaml::read(file, files, gaps).into_iter().next()?;
        let is_first_version = document
            .entries()
            .iter()
            .any(|(key, node)| runs_something(node) && !key.str().is_some_and(|key| key.starts_with("x-")));
        if is_first_version && document.get("services").is_none() {
            gaps.unreadable(document.span, "has no `services`; the first Compose file format is not read");
        }
        return Some(document);
    }
    if name.starts_with('.')
        || name.starts_with("values")
        || !(text.starts_with("services:") || text.contains("\nservices:"))
    {
        return None;
    }
    let document = yaml::parse(&Document::of_file(file, text)).into_iter().next()?.ok()?;
    let known = ["version", "name", "services", "networks", "volumes", "configs", "secrets", "include", "models"];
    let is_known = |key: &Node| key.str().is_some_and(|key| known.contains(&key) || key.starts_with("x-"));
    let has_container = document.get("services")?.entries().iter().any(|(_, service)| runs_something(service));
    (has_container && document.entries().iter().all(|(key, _)| is_known(key))).then_some(document)
}

/// A service with neither an image nor a build only amends another.
pub fn runs_something(service: &Node) -> bool {
    service.str_at("image").is_some() || service.get("build").is_some_and(|build| !is_reset(build))
}
