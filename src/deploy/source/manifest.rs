//! What a package manifest says about its package's place in the repository.

use crate::files::{Files, path};
use crate::model::FileId;

/// The files that make a folder a package. Those that declare a name come first.
pub const NAMES: &[&str] = &[
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    ".csproj",
    "pyproject.toml",
    "requirements.txt",
    "setup.py",
    "Pipfile",
    "Cargo.toml",
    "composer.json",
    "Gemfile",
    "mix.exs",
    "package.json",
];

/// Marks of a .NET project that only starts, tests or measures the projects that it refers to.
const HARNESSES: &[&str] = &[
    "Aspire.AppHost.Sdk",
    "<IsAspireHost>true",
    "Include=\"xunit",
    "Include=\"NUnit",
    "Include=\"MSTest",
    "Include=\"BenchmarkDotNet",
];

#[derive(Default)]
pub struct Manifest {
    /// The name by which other packages depend on it.
    pub name: Option<String>,
    pub needs: Vec<String>,
    /// It gathers other packages.
    pub is_workspace: bool,
}

pub fn rank(file: &str) -> Option<usize> {
    let name = if path::extension(file) == "csproj" { ".csproj" } else { path::file_name(file) };
    NAMES.iter().position(|known| *known == name)
}

/// Whether `text` names a manifest. `requirements-prod.txt` and `requirements/` count too.
pub fn is_named_in(text: &str) -> bool {
    NAMES.iter().any(|name| text.contains(name.trim_end_matches(".txt")))
}

pub fn read(file: &str, text: &str) -> Manifest {
    match path::file_name(file) {
        "package.json" => node(text),
        "pyproject.toml" => python(text),
        "pom.xml" => maven(text),
        "go.mod" => Some(Manifest {
            name: text.lines().find_map(|line| line.strip_prefix("module ")).map(|name| name.trim().into()),
            needs: text.split_whitespace().filter(|word| word.contains('/')).map(String::from).collect(),
            is_workspace: false,
        }),
        "build.gradle" | "build.gradle.kts" => Some(Manifest {
            name: Some(path::file_name(path::parent(file)).into()).filter(|name: &String| !name.is_empty()),
            needs: (text
                .lines()
                .filter(|line| !["test", "compileOnly"].iter().any(|word| line.trim_start().starts_with(word))))
            .flat_map(|line| quoted_after(line, "project("))
            .filter_map(|path| path.rsplit(':').next())
            // A settings script may put the product's name in front of each folder's.
            .flat_map(|name| [name].into_iter().chain(name.split_once('-').map(|(_, rest)| rest)))
            .map(String::from)
            .collect(),
            is_workspace: false,
        }),
        name if name.ends_with(".csproj") && HARNESSES.iter().any(|mark| text.contains(mark)) => {
            Some(Manifest { is_workspace: true, ..Manifest::default() })
        }
        name => name.strip_suffix(".csproj").map(|name| {
            let references =
                quoted_after(text, "Reference Include=").filter_map(|path| path.rsplit(['/', '\\']).next());
            // A project's published name often has the organisation's in front.
            let unprefixed = |name: &str| Some(name.split_once('.')?.1.to_string()).filter(|rest| rest.contains('.'));
            let names = references.map(|name| name.trim_end_matches(".csproj"));
            let needs = names.flat_map(|name| unprefixed(name).into_iter().chain([name.into()])).collect();
            Manifest { name: Some(name.into()), needs, is_workspace: false }
        }),
    }
    .unwrap_or_default()
}

/// The scripts that a Gradle script takes in by `apply from`.
pub fn applied_scripts(file: FileId, files: &Files) -> impl Iterator<Item = FileId> {
    let names = quoted_after(files.text(file), "apply from");
    names.filter_map(move |name| files.find_from(path::parent(files.path(file)), name))
}

fn quoted_after<'a>(text: &'a str, start: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).filter_map(|rest| rest.split(['"', '\'']).nth(1))
}

fn node(text: &str) -> Option<Manifest> {
    let manifest: serde_json::Value = serde_json::from_str(text).ok()?;
    let sections = ["dependencies", "devDependencies"].into_iter().filter_map(|key| manifest.get(key)?.as_object());
    Some(Manifest {
        name: manifest.get("name").and_then(|name| name.as_str()).map(String::from),
        needs: sections.flat_map(|section| section.keys().cloned()).collect(),
        is_workspace: manifest.get("workspaces").is_some(),
    })
}

fn python(text: &str) -> Option<Manifest> {
    let manifest = toml::Value::Table(toml::from_str(text).ok()?);
    let at = |path: &str| path.split('.').try_fold(&manifest, |value, key| value.get(key));
    let listed = at("project.dependencies").and_then(|list| list.as_array()).into_iter().flatten();
    let listed = listed.filter_map(|need| need.as_str()?.split(['[', ' ', '=', '<', '>', '~', ';', '@']).next());
    let keyed =
        at("tool.poetry.dependencies").and_then(|table| table.as_table()).into_iter().flat_map(|table| table.keys());
    Some(Manifest {
        name: at("project.name").or(at("tool.poetry.name")).and_then(|name| name.as_str()).map(String::from),
        needs: listed.map(String::from).chain(keyed.cloned()).collect(),
        is_workspace: false,
    })
}

fn maven(text: &str) -> Option<Manifest> {
    let document = roxmltree::Document::parse(text).ok()?;
    let artifact = |node: roxmltree::Node| {
        node.children().find(|child| child.has_tag_name("artifactId"))?.text().map(|name| name.trim().to_string())
    };
    let project = document.root_element();
    let dependencies = project.children().filter(|child| child.has_tag_name("dependencies"));
    Some(Manifest {
        name: artifact(project),
        needs: dependencies.flat_map(|list| list.children()).filter_map(artifact).collect(),
        is_workspace: project.children().any(|child| child.has_tag_name("modules")),
    })
}
