//! A service's source, before any of it is parsed.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use super::language::Language;
use super::purpose;
use crate::files;
use crate::files::{Files, path};
use crate::model::{FileId, Source};
use crate::packages::Packages;

#[derive(Clone)]
pub struct Scan<'a> {
    pub files: &'a Files,
    pub packages: &'a Packages<'a>,
    pub source: &'a Source,
    pub command: &'a [String],
    /// The files at which the command starts.
    pub entries: Vec<FileId>,
    /// Its files in one language, without tests and vendored code.
    pub sources: Vec<FileId>,
    /// Those that are named as tests or vendored code. Each counts only if it is imported.
    pub importable: Vec<FileId>,
    /// It is made for the files that no service runs.
    pub is_remainder: bool,
    /// The source runs as another program, or is only some files beside one.
    pub has_other_start: bool,
    /// The source's folder holds a package manifest of that language.
    pub has_manifest: bool,
    /// Room for what a language works out once about this source, such as its path aliases.
    memo: Arc<OnceLock<Box<dyn Any + Send + Sync>>>,
}

pub type InLanguage<'a> = (&'static dyn Language, Scan<'a>);

/// Nearly every set of Python dependencies has some of these.
const COMMON_PACKAGES: &[&str] =
    &["/urllib3/__init__.py", "/certifi/__init__.py", "/idna/__init__.py", "/six.py", "/typing_extensions.py"];

/// The folders below `folder` that `pip install --target` has filled, whatever their names.
pub fn install_folders<'a>(files: &'a Files, folder: &str) -> Vec<&'a str> {
    let holder = |(_, file): (FileId, &'a str)| COMMON_PACKAGES.iter().find_map(|ending| file.strip_suffix(ending));
    let mut holders: Vec<&str> = files.under(folder).filter_map(holder).filter(|holder| *holder != folder).collect();
    holders.sort_unstable();
    holders.chunk_by(|a, b| a == b).filter(|marks| marks.len() > 1).map(|marks| marks[0]).collect()
}

impl<'a> Scan<'a> {
    /// One for each language that the source has files in, with no command.
    pub fn of_each_language(
        languages: &[&'static dyn Language],
        packages: &'a Packages<'a>,
        source: &'a Source,
    ) -> Vec<InLanguage<'a>> {
        let scans = languages.iter().map(|language| (*language, Self::of_language(*language, packages, source)));
        scans.filter(|(_, scan)| !scan.sources.is_empty()).collect()
    }

    pub fn of_language(language: &dyn Language, packages: &'a Packages<'a>, source: &'a Source) -> Self {
        let files = packages.files;
        let shared_files = source.shared.iter().filter_map(|shared| Some((files.find(shared)?, shared.as_str())));
        let in_folder = |folder: &'a String| {
            files.under(folder).map(move |(id, file)| (id, path::strip(file, folder).unwrap_or(file)))
        };
        let all = std::iter::once(&source.folder).chain(&source.shared).flat_map(in_folder).chain(shared_files);
        let mut all: Vec<_> = all.filter(|(_, file)| language.extensions().contains(&path::extension(file))).collect();
        let installed = if all.is_empty() { Vec::new() } else { install_folders(files, &source.folder) };
        all.retain(|(id, _)| installed.iter().all(|folder| path::strip(files.path(*id), folder).is_none()));
        all.sort();
        all.dedup_by_key(|(id, _)| *id);
        let (sources, importable): (Vec<_>, Vec<_>) = all
            .into_iter()
            .partition(|(id, file)| files::foreign_kind(file).is_none() && !purpose::is_test(files, *id, file));
        let ids = |found: Vec<(FileId, &str)>| found.into_iter().map(|(id, _)| id).collect();
        Self {
            files,
            packages,
            source,
            command: &[],
            entries: Vec::new(),
            sources: ids(sources),
            importable: ids(importable),
            is_remainder: false,
            has_other_start: false,
            has_manifest: packages.at(&source.folder, language.ecosystem()).is_some(),
            memo: Arc::default(),
        }
    }

    /// Whether the file is in the source's own folder, and not in one that it shares with others.
    pub fn is_own(&self, file: FileId) -> bool {
        path::strip(self.files.path(file), &self.source.folder).is_some()
    }

    /// Whether it is known where the source starts, so that its other scripts are run by hand.
    pub fn is_started(&self) -> bool {
        !self.entries.is_empty() || self.has_other_start
    }

    /// The language that the command runs, else the one of the source's manifest, else the commonest.
    pub fn choose(scans: &[InLanguage<'a>], command: &'a [String]) -> Option<InLanguage<'a>> {
        let started = scans.iter().map(|(language, scan)| {
            // Where a command only picks the first file, what is known of the source holds under every command.
            let memo = if language.traits().imports_files { scan.memo.clone() } else { Arc::default() };
            let (sources, importable) = (scan.sources.clone(), scan.importable.clone());
            let mut started = Self { command, entries: Vec::new(), sources, importable, memo, ..*scan };
            started.entries = language.entries(&started);
            (*language, started)
        });
        started.max_by_key(|(_, scan)| (!scan.entries.is_empty(), scan.has_manifest, scan.sources.len()))
    }

    pub fn memo<T: Send + Sync + 'static>(&self, make: impl FnOnce() -> T) -> Option<&T> {
        self.memo.get_or_init(|| Box::new(make())).downcast_ref()
    }

    /// A file in the source's folder.
    pub fn find(&self, relative: &str) -> Option<FileId> {
        self.files.find(&path::join(&self.source.folder, relative)?)
    }

    /// A file's path within the source's folder.
    pub fn relative(&self, file: FileId) -> &'a str {
        let file = self.files.path(file);
        path::strip(file, &self.source.folder).unwrap_or(file)
    }
}
