//! Finds what a name stands for: an import, a class of the same package, or a library's.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::project::Project;
use crate::code::eval::{Evaluator, Handle, Value};
use crate::files::{Files, path};
use crate::model::{FileId, Span};

#[derive(Default)]
pub struct Names {
    /// The file of each top-level declaration, by qualified name.
    declared: FxHashMap<String, FileId>,
    imports: FxHashMap<FileId, Imports>,
    /// The names of Kotlin's extension functions.
    pub extensions: FxHashSet<String>,
}

#[derive(Default)]
struct Imports {
    by_name: FxHashMap<String, String>,
    /// The file's own package, then its wildcard imports.
    packages: Vec<String>,
}

fn qualified(package: &str, name: &str) -> String {
    if package.is_empty() { name.into() } else { format!("{package}.{name}") }
}

impl Names {
    pub fn read(files: &Files, sources: &[FileId]) -> Self {
        static KOTLIN_DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(
                r"(?m-u)^(?:[\w@]+ )*(?:class|interface|object|fun|val|var) (?:<[\w :,?]*> )?([\w<>?*, ]+\.)?(\w+)",
            )
            .expect("a valid pattern")
        });
        let mut names = Self::default();
        for file in sources {
            let (text, name) = (files.text(*file), path::file_name(files.path(*file)));
            let imports = Imports::read(text);
            match name.strip_suffix(".java") {
                Some(class) => drop(names.declared.insert(qualified(&imports.packages[0], class), *file)),
                None => {
                    for found in KOTLIN_DECLARATION.captures_iter(text) {
                        names.declared.insert(qualified(&imports.packages[0], &found[2]), *file);
                        names.extensions.extend(found.get(1).map(|_| found[2].to_string()));
                    }
                }
            }
            names.imports.insert(*file, imports);
        }
        names
    }

    /// The file that declares the start of a qualified name, and the rest of the name from that declaration on.
    fn locate<'n>(&self, name: &'n str) -> Option<(FileId, &'n str)> {
        let ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
        ends.rev().find_map(|end| {
            Some((*self.declared.get(&name[..end])?, &name[name[..end].rfind('.').map_or(0, |dot| dot + 1)..]))
        })
    }

    /// The files whose declarations `file` may name.
    pub fn used_by(&self, file: FileId, text: &str) -> Vec<FileId> {
        let Some(imports) = self.imports.get(&file) else { return Vec::new() };
        let words: FxHashSet<&str> = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
        let nearby = words.iter().flat_map(|word| {
            imports.packages.iter().filter_map(|package| self.declared.get(&qualified(package, word)))
        });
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

/// The repository's own declaration with this qualified name.
pub fn declared<'a>(evaluator: &mut Evaluator<'a>, name: &str) -> Option<Value<'a>> {
    let (file, rest) = Project::running(evaluator).names.locate(name)?;
    let module = evaluator.load(file)?;
    Some(rest.split('.').fold(module.value(), |outer, part| evaluator.member(&outer, part, module.span())))
}

/// A name that no scope of its file has.
pub fn free<'a>(evaluator: &mut Evaluator<'a>, name: &str, span: Span) -> Option<Value<'a>> {
    let imports = Project::running(evaluator).names.imports.get(&span.file).filter(|_| !name.contains('.'))?;
    if let Some(full) = imports.by_name.get(name) {
        return Some(declared(evaluator, full).unwrap_or_else(|| evaluator.library_value(full)));
    }
    let imported = imports.packages.iter().find_map(|package| {
        let full = qualified(package, name);
        let own = declared(evaluator, &full).filter(|value| !value.is_opaque() && !value.is_nothing());
        own.or_else(|| {
            (!package.is_empty() && evaluator.catalog.knows_start(&full)).then(|| evaluator.library_value(&full))
        })
    });
    imported.or_else(|| outer_field(evaluator, name, span))
}

/// An inner class reads the fields of the instance around it.
fn outer_field<'a>(evaluator: &mut Evaluator<'a>, name: &str, span: Span) -> Option<Value<'a>> {
    let declares =
        |scope: &Handle| scope.definition().is_some_and(|class| class.fields.iter().any(|field| field.name() == name));
    let class = std::iter::successors(Some(evaluator.scope()), Handle::parent).find(declares)?;
    let instance = evaluator.instance_of(&class.value(), span);
    Some(evaluator.member(&instance, name, span))
}
