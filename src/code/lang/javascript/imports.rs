//! Finds the files that a Node.js service loads.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde_json::Value as Json;

use super::memory::{OfFile, OfSource};
use super::{JavaScript, browser};
use crate::code::ir::Name;
use crate::code::program::language::Language;
use crate::code::program::scan::Scan;
use crate::code::program::{Program, function};
use crate::files::{is_node_runtime, path};
use crate::model::FileId;
use crate::packages::{Ecosystem, Package};

/// Folders that a compiler puts between a package and what it writes.
const OUTPUT_FOLDERS: &[&str] =
    &["dist", "build", "out", "lib", "esm", "cjs", "es", "commonjs", "types", "node", "src"];

pub(super) const REMIX: &[&str] = &["@remix-run/node", "@remix-run/serve", "@react-router/fs-routes"];

/// Whether the source's own package depends on one of these.
pub(super) fn uses(scan: &Scan, names: &[&str]) -> bool {
    own_package(scan).is_some_and(|package| names.iter().any(|name| package.manifest.dependency(name).is_some()))
}

fn own_package<'a>(scan: &Scan<'a>) -> Option<&'a Package<'a>> {
    scan.packages.at(&scan.source.folder, Ecosystem::Node)
}

/// The source file that a path means, with or without an extension.
pub(super) fn source_at(scan: &Scan, base: &str) -> Option<FileId> {
    let stem =
        [".js", ".mjs", ".cjs", ".jsx"].iter().find_map(|extension| base.strip_suffix(extension)).unwrap_or(base);
    let with_extension = |mut name: String| {
        let stem = name.len();
        JavaScript.extensions().iter().find_map(move |extension| {
            name.truncate(stem);
            name.extend([".", extension]);
            scan.files.find(&name)
        })
    };
    let exact = scan.files.find(base).filter(|_| JavaScript.extensions().contains(&path::extension(base)));
    let file = exact.or_else(|| with_extension(stem.into())).or_else(|| with_extension(path::join(base, "index")?))?;
    (!scan.files.is_stub(file) && !scan.files.path(file).ends_with(".min.js")).then_some(file)
}

/// The source of a file of the package in `folder`, which may be one that its build writes.
fn source_of_output(scan: &Scan, folder: &str, output: &str) -> Option<FileId> {
    let output = output.trim_start_matches("./");
    let output = [".d.ts", ".d.mts", ".d.cts"].iter().find_map(|ending| output.strip_suffix(ending)).unwrap_or(output);
    let as_written = || source_at(scan, &path::join(folder, output)?);
    let is_built = matches!(output.split('/').next(), Some("dist" | "build" | "out"));
    if !is_built && let Some(file) = as_written() {
        return Some(file);
    }
    let compiled = scan.packages.tsconfig(folder).and_then(|config| config.root_folder.clone());
    let usual = ["src", "", "lib", "source"].into_iter().filter_map(|root| path::join(folder, root));
    let roots: Vec<String> =
        compiled.filter(|root| path::strip(root, folder).is_some()).into_iter().chain(usual).collect();
    let tails = std::iter::successors(Some(output), |rest| {
        let (first, rest) = rest.split_once('/').unwrap_or((rest, "index"));
        OUTPUT_FOLDERS.contains(&first).then_some(rest)
    });
    let mut tails = tails.skip(usize::from(is_built));
    tails.find_map(|tail| roots.iter().find_map(|root| source_at(scan, &path::join(root, tail)?))).or_else(as_written)
}

/// Every path in a value of `exports`, `imports` or `bin`, under any condition.
fn targets(value: &Json) -> Vec<&str> {
    match value {
        Json::String(target) => vec![target],
        Json::Array(choices) => choices.iter().flat_map(targets).collect(),
        Json::Object(choices) => choices
            .iter()
            .filter(|(condition, _)| *condition != "browser")
            .flat_map(|(_, value)| targets(value))
            .collect(),
        _ => Vec::new(),
    }
}

/// What the `exports` or `imports` of a package give for `key`.
fn mapped(scan: &Scan, package: &Package, field: &str, key: &str) -> Option<FileId> {
    package.manifest.json[field].as_object()?.iter().find_map(|(pattern, value)| {
        let star = match pattern.split_once('*') {
            Some((start, end)) => key.strip_prefix(start)?.strip_suffix(end)?,
            None => (pattern == key).then_some("")?,
        };
        targets(value).iter().find_map(|target| source_of_output(scan, package.folder, &target.replace('*', star)))
    })
}

fn main_file(scan: &Scan, package: &Package) -> Option<FileId> {
    let json = &package.manifest.json;
    let named = ["source", "main", "module", "types"].into_iter().filter_map(|field| json[field].as_str());
    mapped(scan, package, "exports", ".")
        .or_else(|| named.chain(["index"]).find_map(|output| source_of_output(scan, package.folder, output)))
}

/// A file of another of the repository's packages.
fn in_workspace(scan: &Scan, specifier: &str) -> Option<FileId> {
    OfSource::of(scan).resolved((None, specifier.into()), || search_workspace(scan, specifier))
}

fn search_workspace(scan: &Scan, specifier: &str) -> Option<FileId> {
    let name_parts = if specifier.starts_with('@') { 2 } else { 1 };
    let end = specifier.match_indices('/').nth(name_parts - 1).map_or(specifier.len(), |(at, _)| at);
    let (name, inner) = specifier.split_at(end);
    let package = scan.packages.named(name, Ecosystem::Node)?;
    // A package that the service doesn't ask for may share its name with a library, as an example often does.
    let is_within = |folder: &String| path::strip(package.folder, folder).is_some();
    if name_parts == 1
        && (package.folder == scan.source.folder
            || !scan.source.shared.iter().chain([&scan.source.folder]).any(is_within))
    {
        return None;
    }
    if inner.is_empty() {
        return main_file(scan, package);
    }
    mapped(scan, package, "exports", &format!(".{inner}"))
        .or_else(|| source_of_output(scan, package.folder, &inner[1..]))
}

fn aliased(scan: &Scan, folder: &str, specifier: &str) -> Option<FileId> {
    let config = scan.packages.tsconfig(folder)?;
    let by_alias = config.aliases.iter().find_map(|(alias, target)| {
        let rest = specifier.strip_prefix(alias)?;
        source_at(scan, &path::join(target, rest)?)
    });
    by_alias.or_else(|| source_at(scan, &path::join(config.base_folder.as_ref()?, specifier)?))
}

pub fn resolve(scan: &Scan, from: FileId, specifier: &str) -> Option<FileId> {
    let folder = path::parent(scan.files.path(from));
    OfSource::of(scan).resolved((Some(folder.into()), specifier.into()), || search_from(scan, folder, specifier))
}

fn search_from(scan: &Scan, folder: &str, specifier: &str) -> Option<FileId> {
    if specifier.starts_with("./") || specifier.starts_with("../") || matches!(specifier, "." | "..") {
        let target = path::join(folder, specifier)?;
        return source_at(scan, &target).or_else(|| {
            let package = scan.packages.around(&target, Ecosystem::Node)?;
            let output = path::strip(&target, package.folder)?;
            let is_built = matches!(output.split('/').next(), Some("dist" | "build" | "out"));
            if is_built { source_of_output(scan, package.folder, output) } else { None }
        });
    }
    if specifier.starts_with('.') || specifier.starts_with("node:") {
        return None;
    }
    let package = scan.packages.around(folder, Ecosystem::Node);
    let home = package.map_or(&*scan.source.folder, |package| package.folder);
    if package.is_some_and(|package| package.manifest.dependency(specifier).is_some()) {
        return in_workspace(scan, specifier);
    }
    let by_convention = || {
        let rest = specifier.strip_prefix("@/").or(specifier.strip_prefix("~/"))?;
        source_at(scan, &path::join(home, &format!("src/{rest}"))?)
    };
    aliased(scan, folder, specifier)
        .or_else(|| mapped(scan, package?, "imports", specifier))
        .or_else(by_convention)
        .or_else(|| in_workspace(scan, specifier))
}

/// Whatever stands in quotes where a file imports.
pub(super) fn specifiers<'a>(scan: &Scan<'a>, file: FileId) -> impl Iterator<Item = &'a str> + use<'a> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)(?:from|import|require)\s*\(?\s*["'][\w@~#$:+./\[\]()-]+["']"#).expect("a valid pattern")
    });
    quoted_by(&IMPORT, scan.files.text(file), &OfFile::of(scan, file).specifiers)
}

fn taken_whole<'a>(scan: &Scan<'a>, file: FileId) -> impl Iterator<Item = &'a str> + use<'a> {
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)(?:\* as \w+ from |require\(|import\()\s*["'][\w@~#./-]+["']"#).expect("a valid pattern")
    });
    quoted_by(&WHOLE, scan.files.text(file), &OfFile::of(scan, file).taken_whole)
}

fn quoted_by<'a>(
    pattern: &Regex,
    text: &str,
    kept: &'a OnceLock<Vec<Name>>,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let read = || pattern.find_iter(text).filter_map(|found| found.as_str().split(['"', '\'']).nth(1)).map(Name::from);
    kept.get_or_init(|| read().collect()).iter().map(|specifier| &**specifier)
}

pub fn dependencies(scan: &Scan, file: FileId) -> Vec<FileId> {
    let found = specifiers(scan, file).filter_map(|specifier| resolve(scan, file, specifier));
    let is_next = uses(scan, &["next"]);
    found.filter(|file| !(is_next && browser::is_client_component(scan, *file))).collect()
}

/// The files of the repository's other packages, unless the program takes a whole module of that package as a value.
pub fn used_only_by_name(program: &Program) -> Vec<FileId> {
    let scan = &program.scan;
    let home = |file: FileId| scan.packages.folder_around(path::parent(scan.files.path(file)));
    let mut open = rustc_hash::FxHashSet::from_iter([None, Some(scan.source.folder.as_str())]);
    for file in program.members.iter().copied() {
        let text = scan.files.text(file);
        open.extend(taken_whole(scan, file).filter_map(|specifier| resolve(scan, file, specifier)).map(home));
        // What the service's own files pass on may be loaded whole, as a worker's activities are.
        if home(file) == Some(&scan.source.folder) && text.contains("export * ") {
            open.extend(dependencies(scan, file).into_iter().map(home));
        }
    }
    open.extend(program.entries.iter().map(|file| home(*file)));
    let is_closed = |file: &FileId| {
        !scan.is_own(*file) && !open.contains(&home(*file)) && !scan.files.text(*file).contains("export default")
    };
    program.swept.iter().copied().filter(is_closed).collect()
}

/// The path that a Next.js route file serves.
pub fn next_route(scan: &Scan, file: FileId) -> Option<String> {
    let relative = scan.relative(file).rsplit_once('.')?.0;
    let relative = relative.strip_prefix("src/").unwrap_or(relative);
    let in_app = relative.strip_prefix("app").and_then(|path| path.strip_suffix("/route"));
    let route =
        in_app.or(relative.strip_prefix("pages").filter(|path| path.starts_with("/api/")))?.trim_end_matches("/index");
    let segments = route.split('/').filter(|segment| !segment.starts_with('('));
    uses(scan, &["next"]).then(|| segments.map(|segment| segment.replace("[[", "[")).collect::<Vec<_>>().join("/"))
}

/// The path that a Remix route file serves, by the convention of flat routes.
pub fn remix_route(scan: &Scan, file: FileId) -> Option<String> {
    let name = scan.relative(file).strip_prefix("app/routes/")?.rsplit_once('.')?.0;
    if !uses(scan, REMIX) || name.ends_with(".server") || name.ends_with(".test") {
        return None;
    }
    // A dot in brackets is part of its segment.
    let name = name.trim_end_matches("/route").replace('.', "/").replace("[/]", ".");
    let segments = name.split('/').filter(|segment| !segment.starts_with(['_', '(']) && *segment != "index");
    let segment_of = |segment: &str| match segment.trim_end_matches(['_', '+']) {
        "$" => "*".to_string(),
        named => named.replace('$', ":").replace(['[', ']'], ""),
    };
    Some(segments.map(segment_of).collect::<Vec<_>>().join("/"))
}

pub fn entries(scan: &Scan) -> Vec<FileId> {
    if let Some((module, _)) = function::handler(scan.command) {
        return Vec::from_iter(source_of_output(scan, &scan.source.folder, module));
    }
    let mut entries = started_by(scan, scan.command.iter().map(String::as_str).collect());
    if let Some(package) = own_package(scan).filter(|_| scan.command.is_empty()) {
        let scripts = package.manifest.json["scripts"].as_object().into_iter().flatten();
        let starts = scripts.filter(|(name, _)| *name == "start" || name.starts_with("start:"));
        for command in starts.filter_map(|(_, script)| script.as_str()).flat_map(|script| script.split(['&', ';', '|']))
        {
            entries.extend(started_by(scan, command.split_whitespace().collect()));
        }
    }
    if uses(scan, &["next"]) {
        entries.extend(scan.sources.iter().copied().filter(|file| next_route(scan, *file).is_some()));
    }
    if uses(scan, REMIX) {
        let serves = |file: &FileId| ["loader", "action"].iter().any(|name| scan.files.text(*file).contains(name));
        entries.extend(scan.sources.iter().copied().filter(|file| remix_route(scan, *file).is_some()).filter(serves));
    }
    let mut seen = rustc_hash::FxHashSet::default();
    entries.retain(|file| seen.insert(*file));
    entries
}

fn started_by(scan: &Scan, command: Vec<&str>) -> Vec<FileId> {
    let named = |word: &str| {
        if word == "." || path::strip(word.trim_start_matches("./"), &scan.source.folder) == Some("") {
            return main_file(scan, own_package(scan)?);
        }
        // The container may have the package at any depth.
        let mut tails = std::iter::successors(Some(word), |rest| Some(rest.split_once('/')?.1));
        tails.find_map(|tail| source_of_output(scan, &scan.source.folder, tail))
    };
    let words = command.into_iter().skip_while(|word| !is_node_runtime(word)).skip(1);
    words.filter(|word| !word.starts_with('-') && !word.is_empty()).filter_map(named).collect()
}
