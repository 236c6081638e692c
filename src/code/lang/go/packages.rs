//! Modules, packages, `main` programs and versions, found without parsing.

use std::sync::{LazyLock, Mutex, OnceLock};

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::code::models::Version;
use crate::code::program::purpose;
use crate::code::program::scan::Scan;
use crate::files;
use crate::files::{Files, path};
use crate::model::{FileId, Unread};
use crate::packages::{Ecosystem, is_major_version, version_in};

/// A command that starts with one of these runs no Go program.
const OTHER_RUNTIMES: &[&str] = &["node", "npm", "yarn", "pnpm", "python", "python3", "nginx", "java", "dotnet"];

struct Index {
    /// Each module's path and folder.
    modules: Vec<(String, String)>,
    packages: Mutex<FxHashMap<String, Vec<FileId>>>,
    terminal_programs: OnceLock<Vec<String>>,
}

fn index<'s>(scan: &'s Scan) -> Option<&'s Index> {
    scan.memo(|| {
        let modules = scan.packages.all().filter(|package| package.ecosystem == Ecosystem::Go);
        let modules = modules.filter_map(|module| Some((module.manifest.name.clone()?, module.folder.to_string())));
        Index { modules: modules.collect(), packages: Mutex::default(), terminal_programs: OnceLock::new() }
    })
}

/// Whether the file goes into a Linux binary, and is no generated stub.
fn is_built(files: &Files, file: FileId) -> bool {
    let name = path::file_name(files.path(file));
    if !name.ends_with(".go") {
        return false;
    }
    if ["_test.go", "_windows.go", "_darwin.go"].iter().any(|ending| name.ends_with(ending)) {
        return false;
    }
    let left_out = ["ignore", "tools", "windows", "darwin", "mage", "wireinject", "integration", "e2e"];
    let mut header = files.text(file).lines().take_while(|line| !line.starts_with("package "));
    let is_left_out = |line: &str| line.strip_prefix("//go:build ").is_some_and(|tags| left_out.contains(&tags.trim()));
    !header.any(is_left_out) && !files.is_stub(file)
}

pub fn is_main(scan: &Scan, file: FileId) -> bool {
    scan.files.text(file).contains("\nfunc main()") && is_built(scan.files, file)
}

/// A `main` in a folder of tools or examples is a developer's, unless the command names it.
pub fn is_tool(scan: &Scan, main: FileId) -> bool {
    let relative = scan.relative(main);
    files::is_aside(path::parent(relative))
        || files::aside_kind_within(relative).is_some()
        || is_for_terminal(scan, main)
        || imports_test_code(scan, main)
}

fn imports_test_code(scan: &Scan, main: FileId) -> bool {
    let own_folder = path::parent(scan.files.path(main));
    let imported = dependencies(scan, main).into_iter().map(|file| scan.files.path(file));
    imported.filter(|other| path::parent(other) != own_folder).any(files::is_test)
}

/// The folders of the programs that people run by hand: those with subcommands that print and never listen, or that are
/// named as clients, and those that no recipe builds though it builds others.
fn terminal_programs(scan: &Scan) -> Vec<String> {
    const PARSERS: [&str; 4] = ["/spf13/cobra\"", "/urfave/cli", "/alecthomas/kong\"", "/kingpin"];
    const LEAST_PRINTING_FILES: usize = 3;
    let is_for_terminal = |folder: &&str| {
        let own = scan.files.under(folder).filter(|(file, _)| is_built(scan.files, *file));
        let texts: Vec<&str> = own.map(|(file, _)| scan.files.text(file)).collect();
        let with = |marks: &[&str]| texts.iter().filter(|text| marks.iter().any(|mark| text.contains(mark))).count();
        // One that is named as a client may still listen, for the answer to a login.
        let is_named_so = path::file_name(folder).ends_with("cli") || folder.ends_with("ctl");
        with(&PARSERS) > 0
            && (is_named_so
                || with(&["fmt.Print"]) >= LEAST_PRINTING_FILES
                    && with(&["ListenAndServe", ".Serve(", "net.Listen("]) == 0)
    };
    let mains = scan.sources.iter().filter(|file| is_main(scan, **file));
    let folders = mains.map(|main| path::parent(scan.files.path(*main))).filter(|folder| *folder != scan.source.folder);
    let folders: Vec<&str> = folders.collect();
    let unbuilt = if scan.has_other_start { left_unbuilt(scan.files, &folders) } else { Vec::new() };
    let (tools, others): (Vec<&str>, Vec<&str>) =
        folders.iter().partition(|folder| unbuilt.contains(folder) || is_for_terminal(folder));
    // A repository whose only program is a command has nothing else to be judged by.
    let is_beside_others = scan.has_other_start || !others.is_empty();
    tools.into_iter().filter(|_| is_beside_others).map(String::from).collect()
}

/// Those of `programs` that no recipe names, if some are named, and none by a pattern or a variable.
fn left_unbuilt<'f>(files: &Files, programs: &[&'f str]) -> Vec<&'f str> {
    const COMMANDS: &str = "cmd/";
    let is_recipe = |name: &str| {
        matches!(path::extension(name), "mk" | "sh" | "yml" | "yaml" | "toml" | "hcl" | "nix" | "bazel")
            || ["Makefile", "Dockerfile", "Containerfile", "justfile"].iter().any(|kind| name.contains(kind))
    };
    let recipes = files.all().filter(|(_, name)| is_recipe(path::file_name(name))).map(|(file, _)| files.text(file));
    let lines =
        recipes.filter(|text| text.contains(COMMANDS)).flat_map(str::lines).filter(|line| !line.contains("go run"));
    let named: Vec<&str> = lines.flat_map(|line| line.split(COMMANDS).skip(1)).collect();
    let is_named = |program: &&str| {
        program.split_once(COMMANDS).is_none_or(|(_, own)| named.iter().any(|rest| rest.starts_with(own)))
    };
    let (built, unbuilt): (Vec<&str>, Vec<&str>) = programs.iter().copied().partition(is_named);
    let is_by_name = named.iter().all(|rest| rest.starts_with(char::is_alphanumeric));
    if is_by_name && built.iter().any(|program| program.contains(COMMANDS)) { unbuilt } else { Vec::new() }
}

fn is_for_terminal(scan: &Scan, file: FileId) -> bool {
    let is_in = |folder: &String| path::strip(scan.files.path(file), folder).is_some();
    let among = |index: &Index| index.terminal_programs.get_or_init(|| terminal_programs(scan)).iter().any(is_in);
    scan.source.is_undeployed && index(scan).is_some_and(among)
}

/// A binary holds only what its `main` imports. Other modules can import the rest, unless it is internal.
pub fn why_left_out(scan: &Scan, file: FileId) -> Option<Unread> {
    if !is_built(scan.files, file) || !scan.entries.is_empty() && !scan.is_remainder {
        return Some(Unread::Unused);
    }
    let folder = path::parent(scan.files.path(file));
    let siblings = package(scan, folder);
    let name = path::file_name(folder);
    let supports_tests = ["test", "mock", "fake"]
        .iter()
        .any(|word| name.starts_with(word) || name.trim_end_matches('s').ends_with(word));
    if supports_tests || siblings.iter().any(|file| purpose::imports_test_framework(scan.files.text(*file))) {
        return Some(Unread::Test);
    }
    if is_for_terminal(scan, file) || siblings.iter().any(|file| is_main(scan, *file) && is_tool(scan, *file)) {
        return Some(Unread::Tool);
    }
    let is_internal = scan.relative(file).split('/').any(|name| name == "internal");
    (is_internal && scan.is_started()).then_some(Unread::Unused)
}

fn package(scan: &Scan, folder: &str) -> Vec<FileId> {
    let Some(cache) = index(scan).map(|index| &index.packages) else { return Vec::new() };
    if let Some(known) = cache.lock().ok().and_then(|cache| cache.get(folder).cloned()) {
        return known;
    }
    let own = scan.files.under(folder).filter(|(id, file)| path::parent(file) == folder && is_built(scan.files, *id));
    let found: Vec<FileId> = own.map(|(id, _)| id).collect();
    cache.lock().into_iter().for_each(|mut cache| drop(cache.insert(folder.into(), found.clone())));
    found
}

/// The first file of the package. Where several modules have one path, the importer's own wins.
pub fn resolve(scan: &Scan, from: FileId, specifier: &str) -> Option<FileId> {
    let importer = scan.files.path(from);
    let within = index(scan)?.modules.iter().filter_map(|(name, folder)| {
        let rest = specifier.strip_prefix(name.as_str()).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        let rank = (name.len(), path::strip(importer, folder).map(|_| folder.len()));
        Some((rank, folder, rest.trim_start_matches('/')))
    });
    let (_, folder, rest) = within.max_by_key(|(rank, ..)| *rank)?;
    package(scan, &path::join(folder, rest)?).first().copied()
}

pub fn dependencies(scan: &Scan, file: FileId) -> Vec<FileId> {
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"^\s*(?:import\s*\(?\s*)?(?:[\w.]+\s+)?"([^"]+)""#).expect("a valid pattern"));
    let is_declaration = |line: &str| ["func ", "type ", "var ", "const "].iter().any(|word| line.starts_with(word));
    let header = scan.files.text(file).lines().take_while(|line| !is_declaration(line));
    let imported = header.filter_map(|line| resolve(scan, file, IMPORT.captures(line)?.get(1)?.as_str()));
    // A package's first file stands for the rest, which keeps the number of links linear.
    let mut siblings = package(scan, path::parent(scan.files.path(file)));
    if siblings.first() != Some(&file) {
        siblings.truncate(1);
    }
    imported.chain(siblings).collect()
}

/// Of the `main`s that the image compiles, the one that the command names, else the one at the top, else those
/// named after the module, else all that aren't tools.
pub fn entries(scan: &Scan) -> Vec<FileId> {
    let runs_script = scan.command.iter().any(|word| path::extension(word) == "py" && scan.find(word).is_some());
    if runs_script || scan.command.first().is_some_and(|program| OTHER_RUNTIMES.contains(&path::file_name(program))) {
        return Vec::new();
    }
    let is_inside = |file: &FileId| scan.is_own(*file);
    let (inside, outside): (Vec<_>, Vec<_>) =
        scan.sources.iter().copied().filter(|file| is_main(scan, *file)).partition(is_inside);
    let mains = if inside.is_empty() { outside } else { inside };
    let folder = |file: &FileId| path::parent(scan.relative(*file));
    let is_compiled = |file: &&FileId| {
        let ending = format!("/{}", folder(file));
        scan.source.compiled.iter().any(|package| package.ends_with(&ending))
    };
    let compiled: Vec<FileId> = mains.iter().filter(is_compiled).copied().collect();
    // An image may build a helper beside the program at the top, whose path says nothing.
    let builds_nothing_else = !compiled.is_empty()
        && scan.source.compiled.iter().all(|package| compiled.iter().any(|file| package.ends_with(folder(file))));
    let module = scan.packages.around(&scan.source.folder, Ecosystem::Go);
    // `go build` names the program at the top after the module.
    let program = scan.command.first().map(|word| path::file_name(word));
    if module.is_some_and(|module| program == Some(&scan.packages.service_name(module.folder, Some(module))))
        && let Some(top) = mains.iter().find(|file| folder(file).is_empty())
    {
        return vec![*top];
    }
    let mains = if builds_nothing_else { compiled } else { mains };
    let is_named = |file: &FileId, word: &str| {
        let word = path::file_name(word.trim_end_matches("/main.go").trim_end_matches('/'));
        let name = folder(file).rsplit('/').find(|name| *name != "cmd").unwrap_or("");
        !name.is_empty() && (word == name || word.strip_suffix(name).is_some_and(|rest| rest.ends_with(['-', '_'])))
    };
    let named = |word: &String| mains.iter().filter(|file| is_named(file, word)).max_by_key(|file| folder(file).len());
    let at_top = || mains.iter().find(|file| matches!(folder(file), "" | "cmd"));
    // Beside a `main` at the top, later words are its subcommands.
    let words = if at_top().is_some() && scan.command.first().is_none_or(|word| word != "go") { 1 } else { usize::MAX };
    if let Some(main) = scan.command.iter().take(words).find_map(named).or_else(at_top) {
        return vec![*main];
    }
    let is_module = builds_nothing_else || module.is_some();
    let programs: Vec<FileId> = mains.into_iter().filter(|file| is_module && !is_tool(scan, *file)).collect();
    let product = module
        .filter(|_| !scan.source.is_undeployed)
        .map(|module| scan.packages.service_name(module.folder, Some(module)));
    let is_product =
        |file: &FileId| product.as_ref().is_some_and(|name| path::file_name(folder(file)).starts_with(name));
    if programs.iter().any(is_product) { programs.into_iter().filter(is_product).collect() } else { programs }
}

pub fn version(scan: &Scan, package: &str) -> Option<Version> {
    let folder = scan.entries.first().map_or(&*scan.source.folder, |entry| path::parent(scan.files.path(*entry)));
    let wanted = model_name(package);
    // Direct requirements come first. Another major version may be there only for a dependency's sake.
    let mut required = scan.packages.around(folder, Ecosystem::Go)?.manifest.dependencies.iter();
    version_in(&required.find(|module| model_name(&module.name) == wanted)?.requirement)
}

/// What models call a package: its import path without the host and the major version.
pub fn model_name(import: &str) -> String {
    let mut parts: Vec<&str> = import.split('/').filter(|part| !is_major_version(part)).collect();
    if parts.len() > 1 && parts[0].contains('.') {
        parts.remove(0);
    }
    parts.iter().map(|part| part.split('.').next().unwrap_or(part)).collect::<Vec<_>>().join("/")
}

/// The names that an imported package may have declared for itself, likeliest first.
pub fn likely_names(import: &str) -> Vec<String> {
    let (named, last) = (model_name(import), path::file_name(import));
    let stem = path::file_name(&named).trim_start_matches("go-").trim_end_matches("-go");
    let mut names = vec![stem.replace('-', ""), stem.replace('-', "_"), stem.rsplit('-').next().unwrap_or(stem).into()];
    if is_major_version(last) {
        names.extend([format!("{stem}{last}"), format!("{stem}pb"), last.into()]);
    }
    names
}
