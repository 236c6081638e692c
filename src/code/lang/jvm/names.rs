//! What each file declares and imports, found without parsing it.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::ir::NameHash;
use crate::code::program::words;
use crate::files::{Files, path};
use crate::model::FileId;

#[derive(Default)]
pub struct Names {
    /// The file of each top-level declaration, by qualified name.
    declared: FxHashMap<String, FileId>,
    /// The same by plain name, each with its package.
    by_plain_name: FxHashMap<NameHash, Vec<(String, FileId)>>,
    pub imports: FxHashMap<FileId, Arc<Imports>>,
    /// The names of Kotlin's extension functions.
    pub extensions: FxHashSet<String>,
}

#[derive(Default)]
pub struct Imports {
    pub by_name: FxHashMap<String, String>,
    /// The file's own package, then its wildcard imports.
    pub packages: Vec<String>,
}

/// What one file declares, imports and names.
struct Outline {
    imports: Arc<Imports>,
    /// Each with whether it is an extension.
    declared: Vec<(String, bool)>,
    words: Box<[NameHash]>,
    has_main: bool,
}

pub fn qualified(package: &str, name: &str) -> String {
    if package.is_empty() { name.into() } else { [package, ".", name].concat() }
}

fn outline(files: &Files, file: FileId) -> Option<&Outline> {
    static KOTLIN_DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m-u)^(?:[\w@]+ )*(?:class|interface|object|fun|val|var) (?:<[\w :,?]*> )?([\w<>?*, ]+\.)?(\w+)")
            .expect("a valid pattern")
    });
    files.outline(file, |text| {
        let declared = match path::file_name(files.path(file)).strip_suffix(".java") {
            Some(class) => vec![(class.into(), false)],
            None => KOTLIN_DECLARATION.captures_iter(text).map(|own| (own[2].into(), own.get(1).is_some())).collect(),
        };
        let words: FxHashSet<NameHash> = words::all(text).map(NameHash::of).collect();
        let has_main = ["void main(", "fun main("].iter().any(|main| text.contains(main));
        Outline { imports: Arc::new(Imports::read(text)), declared, words: words.into_iter().collect(), has_main }
    })
}

pub fn has_main(files: &Files, file: FileId) -> bool {
    outline(files, file).is_some_and(|own| own.has_main)
}

impl Names {
    pub fn read(files: &Files, sources: &[FileId]) -> Self {
        let mut names = Self::default();
        for (file, own) in sources.iter().filter_map(|file| Some((*file, outline(files, *file)?))) {
            for (name, is_extension) in &own.declared {
                names.declared.insert(qualified(&own.imports.packages[0], name), file);
                names.extensions.extend(is_extension.then(|| name.clone()));
            }
            names.imports.insert(file, own.imports.clone());
        }
        for (full, file) in &names.declared {
            let (package, name) = full.rsplit_once('.').unwrap_or(("", full));
            names.by_plain_name.entry(NameHash::of(name)).or_default().push((package.into(), *file));
        }
        names
    }

    /// The file that declares the start of a qualified name, and the rest of the name from that declaration on.
    pub fn locate<'n>(&self, name: &'n str) -> Option<(FileId, &'n str)> {
        let ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
        ends.rev().find_map(|end| {
            Some((*self.declared.get(&name[..end])?, &name[name[..end].rfind('.').map_or(0, |dot| dot + 1)..]))
        })
    }

    /// The files whose declarations `file` may name.
    pub fn used_by(&self, files: &Files, file: FileId) -> Vec<FileId> {
        let Some((imports, own)) = self.imports.get(&file).zip(outline(files, file)) else { return Vec::new() };
        let named = own.words.iter().filter_map(|word| self.by_plain_name.get(word)).flatten();
        let nearby = named.filter(|(package, _)| imports.packages.contains(package)).map(|(_, file)| file);
        let imported = imports.by_name.values().filter_map(|name| Some(self.locate(name)?.0));
        nearby.copied().chain(imported).filter(|used| *used != file).collect()
    }
}

impl Imports {
    fn read(text: &str) -> Self {
        let mut imports = Self { packages: vec![String::new()], ..Self::default() };
        for line in text.lines().filter(|line| line.starts_with("import ") || line.starts_with("package ")) {
            let line = line.split(['/', ';']).next().unwrap_or(line).replace('`', "");
            match line.split_whitespace().filter(|word| *word != "static").collect::<Vec<_>>()[..] {
                ["package", name] => imports.packages[0] = name.into(),
                [_, name] if name.ends_with(".*") => imports.packages.push(name.trim_end_matches(".*").into()),
                [_, name, "as", alias] => drop(imports.by_name.insert(alias.into(), name.into())),
                [_, name] => drop(imports.by_name.insert(name.rsplit('.').next().unwrap_or(name).into(), name.into())),
                _ => {}
            }
        }
        imports
    }
}
