//! The code that no service runs. Unless there is evidence for leaving it out, it is read as its package's own.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::coverage::Coverage;
use super::language::Language;
use super::scan::{Scan, install_folders};
use super::{Dependencies, Program, purpose};
use crate::files::{self, path};
use crate::model::{Behaviour, FileId, Service, Source, Span, Unread};
use crate::packages::Packages;

/// One package's files in one language that no service runs.
pub struct Remainder {
    language: &'static dyn Language,
    source: Source,
    files: Vec<FileId>,
}

impl Remainder {
    /// A package comes before those that it depends on, so that it gets the code of theirs that it uses.
    pub fn find_all(languages: &[&'static dyn Language], packages: &Packages, coverage: &mut Coverage) -> Vec<Self> {
        let files = packages.files;
        let unread: Vec<(FileId, &str)> = files.all().filter(|(file, _)| !coverage.is_read(*file)).collect();
        let installed = install_folders(files, "");
        let sort = |(file, name): (FileId, &str)| {
            let language = languages.iter().position(|known| known.extensions().contains(&path::extension(name)))?;
            let is_installed = installed.iter().any(|folder| path::strip(name, folder).is_some());
            Some((
                file,
                language,
                if is_installed { Some(Unread::Vendored) } else { purpose::by_nature(files, file, name) },
            ))
        };
        let sorted: Vec<_> = unread.into_par_iter().filter_map(sort).collect();
        let mut groups: BTreeMap<(&str, usize), Vec<FileId>> = BTreeMap::new();
        for (file, language, nature) in sorted {
            let folder = path::parent(files.path(file));
            let package = packages.around(folder, languages[language].ecosystem());
            let home = package.map(|package| package.folder).or(packages.folder_around(folder)).unwrap_or("");
            match nature.or(package.and_then(|package| package.manifest.left_out)).or(files::aside_kind(home)) {
                Some(why) => coverage.leave_out(file, why),
                None => groups.entry((home, language)).or_default().push(file),
            }
        }
        let remainder = |((folder, language), files): ((&str, usize), _)| {
            let shared = packages.needed_by(folder).into_iter().map(String::from).collect();
            let source = Source { folder: folder.into(), shared, is_undeployed: true, ..Source::default() };
            Self { language: languages[language], source, files }
        };
        let mut all: Vec<Self> = groups.into_iter().map(remainder).collect();
        all.sort_by_key(|remainder| Reverse(remainder.source.shared.len()));
        all
    }

    /// The program of those of its files that still aren't read. The rest get their reasons.
    pub fn program<'a>(
        &'a self,
        packages: &'a Packages<'a>,
        coverage: &mut Coverage,
    ) -> Option<(Program<'a>, Dependencies)> {
        let left: Vec<FileId> = self.files.iter().copied().filter(|file| !coverage.is_read(*file)).collect();
        if left.is_empty() {
            return None;
        }
        let mut scan = Scan::of_language(self.language, packages, &self.source);
        scan.is_remainder = true;
        scan.has_other_start =
            coverage.has_services && (!scan.has_manifest || coverage.has_program(&scan, self.language));
        let mains = left.iter().copied().filter(|file| self.language.starts_program(&scan, *file));
        let mut entries: Vec<FileId> = self.language.entries(&scan).into_iter().chain(mains).collect();
        entries.retain(|file| left.binary_search(file).is_ok());
        entries.sort();
        entries.dedup();
        scan.entries = entries;

        let mut known = Dependencies::default();
        let mut program = Program::new(self.language, scan, None, &mut known);
        let reasons: Vec<Option<Unread>> = left.par_iter().map(|file| program.why_left_out(*file)).collect();
        let mut strays = Vec::new();
        for (file, why) in left.iter().zip(reasons) {
            match why {
                Some(why) => coverage.leave_out(*file, why),
                None => strays.push(*file),
            }
        }
        program.adopt(strays, &mut known);
        let is_tool = coverage.has_services && program.is_hand_run();
        if is_tool || program.is_test_harness() {
            left.iter().for_each(|file| coverage.leave_out(*file, if is_tool { Unread::Tool } else { Unread::Test }));
            return None;
        }
        let own: FxHashSet<FileId> = program.members.iter().copied().filter(|file| !coverage.is_read(*file)).collect();
        program.answers_for = Some(own);
        (!program.members.is_empty()).then_some((program, known))
    }

    pub fn service(&self, packages: &Packages, is_taken: impl Fn(&str) -> bool) -> Service {
        let package = packages.at(&self.source.folder, self.language.ecosystem());
        let name = packages.service_name(&self.source.folder, package);
        let span = Span::start_of(package.map_or(self.files[0], |package| package.file));
        Service::undeployed(&name, span, self.source.clone(), is_taken)
    }
}

/// Keeps what starts in `files`. The rest is already some service's.
pub fn only_within(whole: &Behaviour, files: &FxHashSet<FileId>) -> Arc<Behaviour> {
    let mut own = whole.clone();
    own.routes.retain(|route| files.contains(&route.span.file));
    own.connections.retain(|made| files.contains(&made.span.file));
    own.limiters.retain(|limiter| files.contains(&limiter.site.span.file));
    own.ineffective.retain(|setting| files.contains(&setting.site.span.file));
    own.pools.retain(|pool| files.contains(&pool.site.span.file));
    Arc::new(own)
}
