//! The projects that a service is built from, and what their files declare, found without parsing them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::models::Version;
use crate::code::program::scan::Scan;
use crate::code::program::words;
use crate::files;
use crate::files::path;
use crate::model::FileId;

type Index = FxHashMap<String, Vec<FileId>>;

const FOUND_BY_BASE: &[&str] = &[
    "Controller",
    "ControllerBase",
    "IRequestHandler",
    "IConsumer",
    "IJob",
    "ConsumerDefinition",
    "Endpoint",
    "EndpointWithoutRequest",
];

#[derive(Default)]
pub struct Projects {
    /// The service's own project file, then those that it refers to.
    manifests: Vec<FileId>,
    /// The folder of the service's own project.
    pub folder: String,
    pub entry: Option<FileId>,
    /// It is built on ASP.NET Core.
    pub is_server: bool,
    sources: Vec<FileId>,
    pub types: Index,
    pub extension_methods: Index,
    /// The files whose types derive from each type.
    pub derived: Index,
    pub namespaces: FxHashSet<String>,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static TYPE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^[^/\n\x22]*?(?-u:\b)(?:class|interface|struct|record)(?: class| struct)? +([A-Za-z_][A-Za-z0-9_]*)")
});
static TYPE_WORD: LazyLock<Regex> = LazyLock::new(|| pattern("class |interface |struct |record "));
static FIRST_IS_THIS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)this\s+\w"));
static EXTENSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)(\w+)\s*(?:<[\w, ]*>)?\s*\(\s*this\s+\w"));
static EXTENSION_BLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\bextension *[<(]"));
static METHOD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)(?:public|internal) [\w<>\[\]?, ]+ (\w+)(?:<[\w, ]*>)?\("));
static NAMESPACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)namespace +([\w.]+)"));
static STARTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?-u)static +(?:async +)?[\w<>.]+ +Main *\(|\.Create(?:Default|Application|Slim)?Builder\(args")
});

/// What one file declares and names.
#[derive(Default)]
struct Outline {
    types: Vec<String>,
    bases: Vec<String>,
    extension_methods: Vec<String>,
    namespaces: Vec<String>,
    /// Those that start with a capital.
    words: Vec<Box<str>>,
}

impl Outline {
    fn of<'a>(scan: &Scan<'a>, file: FileId) -> Option<&'a Self> {
        scan.files.outline(file, Self::read)
    }

    fn read(text: &str) -> Self {
        let mut outline = Self::default();
        let lines = TYPE_WORD.find_iter(text).map(|found| text[..found.start()].rfind('\n').map_or(0, |at| at + 1));
        for start in lines.collect::<BTreeSet<usize>>() {
            let line = text[start..].lines().next().unwrap_or("");
            let Some(name) = TYPE.captures(line).and_then(|found| found.get(1)) else { continue };
            outline.types.push(name.as_str().into());
            let head = text[start + name.end()..].split(['{', ';']).next().unwrap_or("");
            let bases = head.split_once(':').map_or("", |(_, bases)| bases);
            let named = bases.split(',').filter_map(|base| words::all(base.split(['<', '(']).next()?).last());
            outline.bases.extend(named.map(String::from));
        }
        if FIRST_IS_THIS.is_match(text) {
            outline.extension_methods.extend(EXTENSION.captures_iter(text).map(|found| found[1].into()));
        }
        if let Some(block) = EXTENSION_BLOCK.find(text) {
            outline.extension_methods.extend(METHOD.captures_iter(&text[block.end()..]).map(|found| found[1].into()));
        }
        outline.namespaces.extend(NAMESPACE.captures_iter(text).map(|found| found[1].into()));
        let words: FxHashSet<&str> = words::all(text).filter(|word| word.starts_with(char::is_uppercase)).collect();
        Self { words: words.into_iter().map(Box::from).collect(), ..outline }
    }
}

impl Projects {
    pub fn of<'s>(scan: &'s Scan) -> Option<&'s Self> {
        scan.memo(|| Self::read(scan))
    }

    fn read(scan: &Scan) -> Self {
        let all: Vec<FileId> =
            scan.files.all().filter(|(_, file)| path::extension(file) == "csproj").map(|(id, _)| id).collect();
        let manifests =
            own_manifest(scan, &all).map_or(Vec::new(), |own| scan.packages.with_referenced_projects(own, &all));
        let folder_of = |file: &FileId| path::parent(scan.files.path(*file));
        let folder = manifests.first().map_or(&*scan.source.folder, folder_of);
        let project_folders: FxHashSet<&str> = all.iter().map(folder_of).collect();
        let compiled = |project: &str, file: &str| {
            let relative = path::strip(file, project).unwrap_or(file);
            let nearest = path::ancestors(path::parent(file)).find(|folder| project_folders.contains(folder));
            path::extension(file) == "cs"
                && (manifests.is_empty() || nearest == Some(project))
                && !["obj/", "bin/"].iter().any(|output| relative.starts_with(output))
                && !files::is_test(relative)
                && files::foreign_kind(relative).is_none()
        };
        let mut sources = Vec::new();
        for project in manifests.iter().skip(1).map(folder_of).chain([folder]) {
            sources.extend(scan.files.under(project).filter(|(_, file)| compiled(project, file)).map(|(id, _)| id));
        }
        sources.sort();
        sources.dedup();
        let is_server =
            manifests.first().is_none_or(|own| scan.packages.dotnet_project(*own).is_some_and(|own| own.is_web()));
        let mut projects = Self { is_server, manifests, folder: folder.into(), sources, ..Self::default() };
        let outlines: Vec<_> = projects.sources.par_iter().map(|file| (*file, Outline::of(scan, *file))).collect();
        for (file, outline) in outlines {
            outline.into_iter().for_each(|outline| projects.index(file, outline));
        }
        let own = || projects.sources.iter().copied().filter(|file| projects.is_own(scan, *file));
        let by_name = own().find(|file| path::strip(scan.files.path(*file), folder) == Some("Program.cs"));
        // A console project somewhere inside a Node package is one of that package's tools.
        let is_tool = !is_server
            && folder != scan.source.folder
            && scan.command.is_empty()
            && scan.find("package.json").is_some();
        let entry = by_name.or_else(|| own().find(|file| STARTS.is_match(scan.files.text(*file))));
        projects.entry = entry.filter(|_| !is_tool);
        projects
    }

    fn index(&mut self, file: FileId, outline: &Outline) {
        let add = |index: &mut Index, names: &[String]| {
            for name in names {
                let files = index.entry(name.clone()).or_default();
                files.extend((files.last() != Some(&file)).then_some(file));
            }
        };
        add(&mut self.types, &outline.types);
        add(&mut self.derived, &outline.bases);
        add(&mut self.extension_methods, &outline.extension_methods);
        self.namespaces.extend(outline.namespaces.iter().cloned());
    }

    pub fn is_own(&self, scan: &Scan, file: FileId) -> bool {
        self.sources.binary_search(&file).is_ok() && path::strip(scan.files.path(file), &self.folder).is_some()
    }

    /// The files that declare a name which `file` mentions, or that implement an interface which it does.
    pub fn used_by(&self, scan: &Scan, file: FileId) -> Vec<FileId> {
        let mentioned = || Outline::of(scan, file).into_iter().flat_map(|own| &own.words).map(|word| &**word);
        let is_interface = |word: &str| word.starts_with('I') && self.types.contains_key(word);
        let mut used: Vec<FileId> = Vec::new();
        for word in mentioned() {
            let implementing = if is_interface(word) { self.derived.get(word) } else { None };
            used.extend(
                [self.types.get(word), self.extension_methods.get(word), implementing].into_iter().flatten().flatten(),
            );
        }
        if Some(file) == self.entry {
            // The framework finds these by itself, in every project.
            used.extend(FOUND_BY_BASE.iter().filter_map(|base| self.derived.get(*base)).flatten());
        }
        if mentioned().any(|word| word == "UseWolverine") {
            let handlers =
                self.types.iter().filter(|(name, _)| name.ends_with("Handler") || name.ends_with("Consumer"));
            used.extend(handlers.flat_map(|(_, files)| files));
        }
        used.sort();
        used.dedup();
        used
    }

    pub fn version(&self, scan: &Scan, package: &str) -> Option<Version> {
        scan.packages.dotnet_version(&self.manifests, &scan.source.folder, package)
    }
}

/// The project that the command runs, else the outermost one in the source's folder.
fn own_manifest(scan: &Scan, all: &[FileId]) -> Option<FileId> {
    let is_run = |manifest: FileId| {
        let run = || scan.command.iter().map(|word| path::file_name(word).trim_end_matches(".dll"));
        scan.packages.published_names(manifest).any(|name| run().any(|word| word == name))
    };
    let inside = all.iter().copied().filter(|file| scan.is_own(*file));
    inside.min_by_key(|file| {
        (!is_run(*file), files::is_test(scan.relative(*file)), scan.relative(*file).matches('/').count())
    })
}
