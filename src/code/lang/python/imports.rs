//! Finds Python modules by name, and a file's imports without parsing it.

use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::ir::NameHash;
use crate::code::program;
use crate::code::program::scan::Scan;
use crate::code::program::{Program, function, words};
use crate::files::{self, path};
use crate::model::FileId;

struct Modules {
    /// By dotted name, from each folder that may be on the import path.
    named: FxHashMap<String, FileId>,
    /// The folders whose `__init__.py` is among the sources.
    packages: FxHashSet<String>,
}

impl Modules {
    fn of(scan: &Scan) -> Self {
        let mut modules = FxHashMap::default();
        let mut add = |relative: &str, file: FileId| {
            let name = relative.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".");
            modules.entry(name).or_insert(file);
        };
        scan.sources.iter().for_each(|file| add(scan.relative(*file), *file));
        let is_importable = |file: &&FileId| !scan.files.path(**file).contains("_pb2");
        for file in scan.sources.iter().chain(scan.importable.iter().filter(is_importable)) {
            let full = scan.files.path(*file);
            // The folder above its outermost package, as for a `src` layout or a file that is copied in.
            let is_package = |folder: &&str| !folder.is_empty() && package_file(scan, folder).is_some();
            let outermost = path::ancestors(path::parent(full)).take_while(is_package).last();
            // A folder with no `__init__.py` inside a package is a part of that package, and no root.
            let is_in_source =
                |folder: &&str| path::strip(folder, &scan.source.folder).is_some_and(|rest| !rest.is_empty());
            let above = outermost.map(path::parent).filter(|root| {
                path::file_name(root) == "src"
                    || !path::ancestors(root).take_while(is_in_source).any(|folder| is_package(&folder))
            });
            let is_source = scan.sources.binary_search(file).is_ok();
            let is_shared = path::strip(full, &scan.source.folder).is_none();
            let roots = [
                Some(scan.source.folder.as_str()),
                above,
                is_shared.then(|| path::parent(full)),
                Some(path::parent(&scan.source.folder)),
            ];
            roots
                .into_iter()
                .flatten()
                .filter_map(|root| path::strip(full, root))
                // A vendored copy of a library doesn't take that library's name.
                .filter(|relative| is_source || !files::is_own(relative) || files::may_be_test(relative))
                .for_each(|relative| add(relative, *file));
            scan.relative(*file).strip_prefix("src/").into_iter().for_each(|relative| add(relative, *file));
        }
        let paths = scan.sources.iter().map(|file| scan.files.path(*file));
        let packages =
            paths.filter(|file| path::file_name(file) == "__init__.py").map(|file| path::parent(file).into());
        Self { named: modules, packages: packages.collect() }
    }
}

fn by_name(scan: &Scan, name: &str) -> Option<FileId> {
    scan.memo(|| Modules::of(scan))?.named.get(name).copied()
}

fn is_package(scan: &Scan, folder: &str) -> bool {
    scan.memo(|| Modules::of(scan)).is_some_and(|modules| modules.packages.contains(folder))
}

fn package_file(scan: &Scan, folder: &str) -> Option<FileId> {
    scan.files.find(&[folder, if folder.is_empty() { "" } else { "/" }, "__init__.py"].concat())
}

fn at(scan: &Scan, folder: &str, dotted: &str) -> Option<FileId> {
    let base = path::join(folder, &dotted.replace('.', "/"))?;
    let module = (!dotted.is_empty()).then(|| scan.files.find(&format!("{base}.py"))).flatten();
    let is_importable = |file: &FileId| scan.importable.binary_search(file).is_ok() && !base.contains("_pb2");
    module
        .or_else(|| package_file(scan, &base))
        .filter(|file| scan.sources.binary_search(file).is_ok() || is_importable(file))
}

/// `.name` starts from the importing file's folder.
pub fn resolve(scan: &Scan, from: Option<FileId>, specifier: &str) -> Option<FileId> {
    let folder = from.map(|from| path::parent(scan.files.path(from)));
    let name = specifier.trim_start_matches('.');
    if name.len() == specifier.len() {
        // A script's own folder is on the import path, unless that folder is a package.
        let sibling = || at(scan, folder.filter(|folder| !is_package(scan, folder))?, name);
        return by_name(scan, name).or_else(sibling).filter(|file| Some(*file) != from);
    }
    let folder = path::ancestors(folder?).nth(specifier.len() - name.len() - 1)?;
    at(scan, folder, name)
}

pub fn dependencies(scan: &Scan, file: FileId) -> Vec<FileId> {
    // Frameworks are given modules, and classes in them, as strings.
    static DOTTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)["'][a-z_]\w*(?:\.\w+)+[:"']"#).expect("a valid pattern"));
    let text = scan.files.text(file);
    let mut files = Vec::new();
    let mut add = |name: &str| files.extend(resolve(scan, Some(file), name));
    for (from, listed) in import_statements(text) {
        let dot = if from.is_empty() || from.ends_with('.') { "" } else { "." };
        listed
            .split(',')
            .filter_map(|item| item.split_whitespace().next())
            .for_each(|name| add(&[from, dot, name].concat()));
        if !from.is_empty() {
            add(from);
        }
    }
    for name in DOTTED.find_iter(text).map(|quoted| &text[quoted.start() + 1..quoted.end() - 1]) {
        let named = [name, name.rsplit_once('.').map_or("", |(module, _)| module)];
        let found = named.into_iter().filter_map(|name| resolve(scan, Some(file), name));
        files.extend(found.filter(|found| !files::is_in_test_folder(scan.relative(*found))));
    }
    files.sort();
    files.dedup();
    files
}

/// The modules that an entry leads to, and that are only ever named after `from`.
pub fn used_only_by_name(program: &Program, modules: &program::modules::Modules) -> Vec<FileId> {
    let scan = &program.scan;
    let stem = |file: FileId| path::file_name(scan.files.path(file)).trim_end_matches(".py");
    let is_imported = |file: &FileId| {
        program.commands.iter().any(|command| command.steps_to.get(file).is_some_and(|steps| *steps > 0))
    };
    let mut closed: Vec<FileId> = program.swept.iter().copied().filter(is_imported).collect();
    closed.retain(|file| {
        !program.entries.contains(file) && stem(*file) != "__init__" && !scan.files.text(*file).contains("globals()")
    });
    let mut mentions: FxHashMap<NameHash, usize> = closed.iter().map(|file| (NameHash::of(stem(*file)), 0)).collect();
    modules.add_mentions(&program.members, &mut mentions);
    for text in program.members.iter().map(|file| scan.files.text(*file)) {
        let starts_line =
            |at: &usize| text[..*at].trim_end_matches([' ', '\t']).bytes().last().is_none_or(|end| end == b'\n');
        let lines =
            memmem::find_iter(text.as_bytes(), "from ").filter(starts_line).filter_map(|at| text[at..].lines().next());
        for word in lines.filter_map(|line| line.split_once(" import ")).flat_map(|(module, _)| words::all(module)) {
            mentions.entry(NameHash::of(word)).and_modify(|count| *count = count.saturating_sub(1));
        }
    }
    closed.retain(|file| mentions[&NameHash::of(stem(*file))] == 0);
    closed
}

/// Each statement's module after `from`, if it has one, and the list after `import`.
fn import_statements(text: &str) -> impl Iterator<Item = (&str, &str)> {
    const LONGEST_FROM: usize = 1000;
    memchr::memmem::find_iter(text.as_bytes(), "import ").filter_map(|at| {
        let before =
            text[text.floor_char_boundary(at.saturating_sub(LONGEST_FROM))..at].rsplit('\n').next()?.trim_ascii();
        let from = if before.is_empty() { "" } else { before.strip_prefix("from ")?.trim_ascii() };
        let listed = text[at + "import ".len()..].trim_start_matches(' ');
        let (listed, marks) = listed.strip_prefix('(').map_or((listed, "_., "), |inside| (inside, "_,# \t\r\n"));
        let end = listed.find(|letter: char| !letter.is_ascii_alphanumeric() && !marks.contains(letter));
        Some((from, &listed[..end.unwrap_or(listed.len())]))
    })
}

/// The files that the command names: as a path, or as `module` or `module:object`.
pub fn entries(scan: &Scan) -> Vec<FileId> {
    if let Some((module, _)) = function::handler(scan.command) {
        return Vec::from_iter(by_name(scan, &module.trim_start_matches("./").replace('/', ".")));
    }
    let named = |word: &str| {
        let word = word.rsplit('=').next().unwrap_or(word);
        if word.ends_with(".py") {
            let ends_with = |file: &&FileId| {
                word.ends_with(scan.relative(**file)) || scan.relative(**file).ends_with(word.trim_start_matches("./"))
            };
            return scan.find(word).or(scan
                .sources
                .iter()
                .filter(ends_with)
                .min_by_key(|file| scan.relative(**file).len().abs_diff(word.len()))
                .copied());
        }
        let module = word.split(':').next()?;
        let is_celery = scan.command.iter().any(|word| word.ends_with("celery"));
        let inner = if is_celery { "celery" } else { "__main__" };
        let object = module.rsplit_once('.').filter(|_| is_celery).and_then(|(module, _)| by_name(scan, module));
        by_name(scan, &format!("{module}.{inner}")).or(by_name(scan, module)).or(object)
    };
    let runs = |program: &str| scan.command.iter().any(|word| path::file_name(word) == program);
    let mut entries: Vec<FileId> = scan
        .command
        .iter()
        .skip(1)
        .map(String::as_str)
        .filter(|word| !matches!(*word, "worker" | "run" | "beat"))
        .chain(runs("uwsgi").then(|| uwsgi_applications(scan)).into_iter().flatten())
        .filter_map(named)
        .collect();
    entries.extend(scan.command.first().filter(|word| word.ends_with(".py")).and_then(|word| named(word)));
    for (program, file) in [("gunicorn", "gunicorn.conf.py"), ("flask", "app.py"), ("locust", "locustfile.py")] {
        entries.extend(scan.find(file).filter(|_| runs(program)));
    }
    entries.sort();
    entries.dedup();
    entries
}

/// What the `.ini` files in uWSGI's command tell it to load.
fn uwsgi_applications<'a>(scan: &Scan<'a>) -> Vec<&'a str> {
    let named = scan.command.iter().filter(|word| word.ends_with(".ini")).filter_map(|word| {
        let word = word.rsplit('=').next()?;
        std::iter::successors(Some(word), |rest| Some(rest.split_once('/')?.1)).find_map(|tail| scan.find(tail))
    });
    let options = named.flat_map(|file| scan.files.text(file).lines()).filter_map(|line| line.split_once('='));
    let loaded = options.filter(|(name, _)| matches!(name.trim(), "module" | "wsgi" | "wsgi-file" | "file"));
    loaded.map(|(_, value)| value.trim()).collect()
}
