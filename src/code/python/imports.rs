//! Finds Python modules by name, and a file's imports without parsing it.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::code::program::Scan;
use crate::files::path;
use crate::model::FileId;

/// Modules by dotted name, from each folder that may be on the import path.
struct Modules(FxHashMap<String, FileId>);

impl Modules {
    fn of(scan: &Scan) -> Self {
        let mut modules = FxHashMap::default();
        let mut add = |relative: &str, file: FileId| {
            let name = relative.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".");
            modules.entry(name).or_insert(file);
        };
        scan.sources.iter().for_each(|file| add(scan.relative(*file), *file));
        for file in &scan.sources {
            let full = scan.files.path(*file);
            // The folder above its outermost package, as for a `src` layout or a file that is copied in.
            let is_package = |folder: &&str| scan.files.find(&format!("{folder}/__init__.py")).is_some();
            let outermost = path::ancestors(path::parent(full)).take_while(is_package).last();
            let is_shared = path::strip(full, &scan.source.folder).is_none();
            let roots = [
                outermost.map(path::parent),
                is_shared.then(|| path::parent(full)),
                Some(path::parent(&scan.source.folder)),
            ];
            roots
                .into_iter()
                .flatten()
                .filter_map(|root| path::strip(full, root))
                .for_each(|relative| add(relative, *file));
            scan.relative(*file).strip_prefix("src/").into_iter().for_each(|relative| add(relative, *file));
        }
        Self(modules)
    }
}

fn by_name(scan: &Scan, name: &str) -> Option<FileId> {
    scan.memo(|| Modules::of(scan))?.0.get(name).copied()
}

fn at(scan: &Scan, folder: &str, dotted: &str) -> Option<FileId> {
    let base = path::join(folder, &dotted.replace('.', "/"))?;
    let found = scan
        .files
        .find(&format!("{base}.py"))
        .filter(|_| !dotted.is_empty())
        .or(scan.files.find(&path::join(&base, "__init__.py")?));
    found.filter(|file| scan.sources.binary_search(file).is_ok())
}

/// `.name` starts from the importing file's folder.
pub fn resolve(scan: &Scan, from: Option<FileId>, specifier: &str) -> Option<FileId> {
    let folder = from.map(|from| path::parent(scan.files.path(from)));
    let name = specifier.trim_start_matches('.');
    if name.len() == specifier.len() {
        // A script's own folder is on the import path, unless that folder is a package.
        let sibling = folder.filter(|folder| at(scan, folder, "").is_none()).and_then(|folder| at(scan, folder, name));
        return by_name(scan, name).or(sibling).filter(|file| Some(*file) != from);
    }
    let folder = path::ancestors(folder?).nth(specifier.len() - name.len() - 1)?;
    at(scan, folder, name)
}

pub fn dependencies(scan: &Scan, file: FileId) -> Vec<FileId> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m-u)^[ \t]*(?:from +([\w.]+) +import +(?:\(([\w\s,#]*)|([\w ,]*))|import +([\w., ]+))")
            .expect("a valid pattern")
    });
    static DOTTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)["']([a-z_]\w*(?:\.\w+)+)[:"']"#).expect("a valid pattern"));
    let text = scan.files.text(file);
    let mut names: Vec<String> = Vec::new();
    for found in IMPORT.captures_iter(text) {
        let listed = found.get(2).or(found.get(3)).or(found.get(4)).map_or("", |listed| listed.as_str());
        let listed = listed.split(',').filter_map(|item| item.split_whitespace().next());
        match found.get(1).map(|from| from.as_str()) {
            Some(from) => names.extend(
                listed
                    .map(|name| format!("{from}{}{name}", if from.ends_with('.') { "" } else { "." }))
                    .chain([from.into()]),
            ),
            None => names.extend(listed.map(String::from)),
        }
    }
    // Frameworks are given modules, and classes in them, as strings.
    for found in DOTTED.captures_iter(text) {
        names.extend([found[1].to_string(), found[1].rsplit_once('.').map_or("", |(module, _)| module).to_string()]);
    }
    let mut files: Vec<FileId> = names.iter().filter_map(|name| resolve(scan, Some(file), name)).collect();
    files.sort();
    files.dedup();
    files
}

/// The files that the command names: as a path, or as `module` or `module:object`.
pub fn entries(scan: &Scan) -> Vec<FileId> {
    let named = |word: &String| {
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
        .filter(|word| !matches!(word.as_str(), "worker" | "run" | "beat"))
        .filter_map(named)
        .collect();
    entries.extend(scan.command.first().filter(|word| word.ends_with(".py")).and_then(named));
    for (program, file) in [("gunicorn", "gunicorn.conf.py"), ("flask", "app.py"), ("locust", "locustfile.py")] {
        entries.extend(scan.find(file).filter(|_| runs(program)));
    }
    entries.sort();
    entries.dedup();
    entries
}
