//! Works out which Compose files go together.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::normalise::one_or_many;
use super::project::Loader;
use super::recognise::runs_something;
use crate::deploy::scripts::Line;
use crate::deploy::{Choices, Inputs};
use crate::files::path;
use crate::model::FileId;
use crate::syntax::interpolate::Variables;
use crate::syntax::yaml::Node;

const DEFAULTS: &[&str] = &["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];
const OVERRIDES: &[&str] =
    &["compose.override.yml", "compose.override.yaml", "docker-compose.override.yml", "docker-compose.override.yaml"];
const BASE_LABELS: &[&str] = &["base", "common"];
const TEST_WORDS: &[&str] = &["test", "tests", "testing", "e2e", "ci"];

pub struct Selection {
    pub name: String,
    /// In the order of `-f`.
    pub files: Vec<FileId>,
    pub is_stack: bool,
}

pub fn select(loader: &Loader, scripts: &[Line], choices: &Choices) -> Vec<Selection> {
    let files = loader.files;
    let named = choices.variants.iter().filter_map(|variant| match &variant.inputs {
        Inputs::Compose(paths) => Some((&variant.name, paths.iter().filter_map(|file| files.find(file)).collect())),
        _ => None,
    });
    let named: Vec<(&String, Vec<FileId>)> = named.collect();
    let (recorded, stacks) = recorded(loader, scripts);
    let parts = parts(loader);
    let mut folders = BTreeMap::<&str, Vec<FileId>>::new();
    for file in loader.documents.keys().filter(|file| !parts.contains(file) && !is_for_tests(files.path(**file))) {
        folders.entry(path::parent(files.path(*file))).or_default().push(*file);
    }
    let guessed = folders.iter().flat_map(|(folder, found)| in_folder(loader, folder, found, &recorded));
    let mut seen = BTreeSet::new();
    let is_chosen =
        |selection: &Vec<FileId>| named.iter().any(|(_, own)| selection.iter().all(|file| own.contains(file)));
    let guessed =
        guessed.chain(recorded.clone()).filter(|selection| !is_chosen(selection) && seen.insert(selection.clone()));
    let selection = |name: String, selected: Vec<FileId>| {
        let is_stack = selected.iter().any(|file| stacks.contains(file) || is_named_stack(files.path(*file)));
        Selection { name, files: selected, is_stack }
    };
    let mut selections: Vec<_> = guessed.map(|selected| selection(name(loader, &selected), selected)).collect();
    selections.sort_by_key(|selection| (selection.name.contains('/'), selection.name.clone()));
    selections.splice(0..0, named.into_iter().map(|(name, selected)| selection(name.clone(), selected)));
    selections
}

fn in_folder(loader: &Loader, folder: &str, found: &[FileId], recorded: &[Vec<FileId>]) -> Vec<Vec<FileId>> {
    let find = |name: &str| loader.files.find_from(folder, name).filter(|file| found.contains(file));
    let first_of = |names: &[&str]| names.iter().find_map(|name| find(name));
    let (default, automatic) = (first_of(DEFAULTS), first_of(OVERRIDES));
    let is_base = |file: &FileId| BASE_LABELS.contains(&label(loader.files.path(*file)).as_str());
    let base = default.or(found.iter().copied().find(is_base));
    let environment = loader.env_file(&path::join(folder, ".env").unwrap_or_default(), &Variables::new());
    let listed = environment.and_then(|variables| variables.get("COMPOSE_FILE").cloned());
    let anywhere = |name: &str| loader.files.find_from(folder, name);
    let listed: Option<Vec<FileId>> = listed.and_then(|list| list.value.split([':', ';']).map(anywhere).collect());
    let plain = listed.unwrap_or_else(|| base.into_iter().chain(automatic).collect());

    let is_placed = |file: &FileId| plain.contains(file) || recorded.iter().any(|selection| selection.contains(file));
    let siblings = found.iter().filter(|file| !is_placed(file)).map(|file| match base {
        Some(base) if base != *file && !stands_alone(loader, *file, base) => vec![base, *file],
        _ => vec![*file],
    });
    siblings.chain((!plain.is_empty()).then(|| plain.clone())).collect()
}

/// A file stands alone if it defines most of the base's services again, and in full.
fn stands_alone(loader: &Loader, file: FileId, base: FileId) -> bool {
    let services = |file| loader.documents[&file].entries_at("services");
    let own = |name: &str| loader.documents[&file].get("services")?.get(name);
    let needs_base = |service: &Node| {
        let needs = service.get("depends_on");
        let names =
            needs.into_iter().flat_map(|needs| needs.entries().iter().map(|(name, _)| name).chain(needs.items()));
        names.filter_map(Node::str).any(|name| own(name).is_none())
    };
    let is_whole =
        |service: &Node| (runs_something(service) || service.get("extends").is_some()) && !needs_base(service);
    let has_environment = |service: &Node| service.get("environment").or(service.get("env_file")).is_some();
    let again = services(base).iter().filter_map(|(name, earlier)| Some((earlier, own(name.str()?)?)));
    let in_full = again.filter(|(earlier, later)| has_environment(later) || !has_environment(earlier)).count();
    loader.documents[&file].get("include").is_some()
        || services(file).iter().all(|(_, service)| is_whole(service))
            && (in_full * 2 > services(base).len() || is_named_stack(loader.files.path(file)))
}

/// The sets of files that scripts use together, and the files that they deploy to Swarm.
fn recorded(loader: &Loader, scripts: &[Line]) -> (Vec<Vec<FileId>>, BTreeSet<FileId>) {
    let (mut selections, mut stacks) = (Vec::new(), BTreeSet::new());
    for line in scripts {
        let is_stack = line.has("stack") && line.has("deploy");
        let flags: &[&str] = if is_stack { &["-c", "--compose-file"] } else { &["-f", "--file", "COMPOSE_FILE"] };
        let find = |name| line.paths(name).find_map(|file| loader.files.find(&file));
        let is_usable = |file: &FileId| !is_for_tests(loader.files.path(*file));
        let names = line.values(flags).flat_map(|names| names.split(':'));
        let found: Option<IndexSet<FileId>> = names.map(|name| find(name).filter(is_usable)).collect();
        let selection: Vec<_> =
            found.into_iter().flatten().filter(|file| loader.documents.contains_key(file)).collect();
        if is_stack {
            stacks.extend(selection.last().copied());
        }
        // A variable that wasn't worked out may have held the base file.
        let is_whole =
            selection.first().and_then(|first| loader.documents[first].get("services")).is_none_or(|services| {
                services
                    .entries()
                    .iter()
                    .all(|(_, service)| runs_something(service) || service.get("extends").is_some())
            });
        if selection.len() > 1 && is_whole && !line.in_ci && !selections.contains(&selection) {
            selections.push(selection);
        }
    }
    (selections, stacks)
}

/// The files that are there to be included or extended.
fn parts(loader: &Loader) -> BTreeSet<FileId> {
    let mut parts = BTreeSet::new();
    for (file, document) in &loader.documents {
        let folder = path::parent(loader.files.path(*file));
        let find = |written: &Node| loader.files.find_from(folder, written.str()?);
        let included =
            document.items_at("include").iter().flat_map(|entry| one_or_many(entry.get("path").unwrap_or(entry)));
        let services = document.entries_at("services");
        let extended = services.iter().filter_map(|(_, service)| service.at("extends.file"));
        for part in included.chain(extended).filter_map(find).filter(|part| part != file) {
            let part_path = loader.files.path(part);
            let is_default = DEFAULTS.contains(&path::file_name(part_path));
            let is_own_default = is_default && path::strip(folder, path::parent(part_path)).is_some();
            if !is_own_default {
                parts.insert(part);
                let beside = OVERRIDES.iter().filter_map(|name| loader.files.find_from(path::parent(part_path), name));
                parts.extend(beside.filter(|_| is_default));
            }
        }
    }
    parts
}

fn name(loader: &Loader, selection: &[FileId]) -> String {
    let labels = selection.iter().map(|file| label(loader.files.path(*file)));
    let labels: Vec<String> = labels.filter(|label| !label.is_empty() && label != "override").collect();
    let name = if labels.is_empty() { "compose".into() } else { format!("compose:{}", labels.join("+")) };
    match path::parent(loader.files.path(selection[0])) {
        "" => name,
        folder => format!("{folder}/{name}"),
    }
}

/// What sets a file's name apart: `prod` for `docker-compose.prod.yml`.
fn label(file: &str) -> String {
    let name = path::file_name(file);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let label = stem.replace("docker-", "").replace("podman-", "").replace("compose", "");
    label.trim_matches(['.', '-', '_']).into()
}

fn is_named_stack(file: &str) -> bool {
    label(file).split(['.', '-', '_']).any(|word| matches!(word, "stack" | "swarm"))
}

fn is_for_tests(file: &str) -> bool {
    label(file).split(['.', '-', '_']).any(|word| TEST_WORDS.contains(&word))
}
