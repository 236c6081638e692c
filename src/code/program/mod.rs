//! Which files a service runs, and which of them matter.

pub mod coverage;
pub mod dead;
pub mod function;
pub mod language;
pub mod modules;
pub mod purpose;
pub mod remainder;
pub mod roles;
pub mod scan;
pub mod unread;
pub mod words;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::{self, path};
use crate::hints::HINTS;
use crate::model::{FileId, Span, Unread};
use crate::packages::Package;
use language::Language;
use roles::Role;
use scan::Scan;

/// One way to start a source.
#[derive(Clone)]
pub struct Command<'a> {
    pub words: &'a [String],
    pub span: Option<Span>,
    pub role: Role,
    pub entries: Vec<FileId>,
    /// The files that the entries lead to, each with the fewest imports that it takes.
    pub steps_to: FxHashMap<FileId, u32>,
    pub members: Vec<FileId>,
    /// Those that run it. Only the commands of one variant share out a source's routes.
    pub variants: FxHashSet<usize>,
}

/// The files that each file of one source uses.
pub type Dependencies = FxHashMap<FileId, Vec<FileId>>;

/// The code of one service, or of several that are read together.
#[derive(Clone)]
pub struct Program<'a> {
    pub language: &'static dyn Language,
    pub scan: Scan<'a>,
    pub commands: Vec<Command<'a>>,
    /// The commands that start workers from the same source, and so take its jobs.
    pub workers_beside: Vec<Command<'a>>,
    pub entries: Vec<FileId>,
    /// Every file that it may load.
    pub members: Vec<FileId>,
    /// The members that use a modelled library, or lead to a file that does. Only these are run unasked.
    pub relevant: Vec<FileId>,
    /// The relevant files whose functions are read even if nothing known calls them.
    pub swept: Vec<FileId>,
    /// The members that another program sweeps. Here only the functions that running code names are.
    pub left_to_others: FxHashSet<FileId>,
    /// The definitions in the swept files that nothing names, in order.
    pub dead: Vec<Span>,
    /// For a remainder, the members that no other program has.
    pub answers_for: Option<FxHashSet<FileId>>,
}

impl<'a> Program<'a> {
    /// A program of the files that the entries lead to.
    pub fn new(language: &'static dyn Language, scan: Scan<'a>, span: Option<Span>, known: &mut Dependencies) -> Self {
        let entries = scan.entries.clone();
        let command = Command {
            words: scan.command,
            span,
            role: language.role(&scan, &entries),
            entries: entries.clone(),
            steps_to: FxHashMap::default(),
            members: Vec::new(),
            variants: FxHashSet::default(),
        };
        let (members, relevant, swept) = Default::default();
        let mut program = Self {
            language,
            scan,
            commands: vec![command],
            workers_beside: Vec::new(),
            entries: entries.clone(),
            members,
            relevant,
            swept,
            left_to_others: FxHashSet::default(),
            dead: Vec::new(),
            answers_for: None,
        };
        program.commands[0].steps_to = program.include(entries, known, |_| true);
        program
    }

    /// Whether any of its files has this text outside its comment lines.
    pub fn mentions(&self, text: &str) -> bool {
        let has = |source: &str| source.contains(text);
        let mut sources = self.members.iter().map(|file| self.scan.files.text(*file));
        sources.any(|source| has(source) && words::code_lines(source).any(has))
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.scan.files.text(span.file).get(span.range()).unwrap_or("")
    }

    /// Takes in another way to start the same source.
    pub fn merge(&mut self, other: &Self) {
        self.commands.extend_from_slice(&other.commands);
        self.left_to_others.extend(&other.left_to_others);
        self.workers_beside.clear();
        for (own, added) in [(&mut self.entries, &other.entries), (&mut self.members, &other.members)] {
            own.extend(added);
            own.sort();
            own.dedup();
        }
    }

    /// Adds the files that no program of this source leads to, but that this one may load by other means.
    pub fn adopt_strays(&mut self, claimed: &FxHashSet<FileId>, known: &mut Dependencies) {
        let scan = &self.scan;
        // Functions often share a folder, and each runs only what its handler imports.
        if function::handler(scan.command).is_some() && self.language.traits().imports_files {
            return self.adopt(Vec::new(), known);
        }
        let is_within = |file: FileId, folder: &String| path::strip(scan.files.path(file), folder).is_some();
        let is_own = |file: FileId| {
            let name = scan.files.path(file);
            if !is_within(file, &scan.source.folder) {
                return !self.language.traits().imports_files || scan.source.shared.iter().any(|copied| copied == name);
            }
            let home = |file| scan.packages.around(path::parent(scan.files.path(file)), self.language.ecosystem());
            let is_in_own_package = !scan.has_manifest || home(file).is_none_or(|own| own.folder == scan.source.folder);
            is_in_own_package && self.is_in_image(file)
        };
        let unclaimed =
            scan.sources.par_iter().copied().filter(|file| self.entries.is_empty() || !claimed.contains(file));
        let strays = unclaimed.filter(|file| is_own(*file) && self.why_left_out(*file).is_none()).collect();
        self.adopt(strays, known);
    }

    /// Whether the image holds the file, as far as its Dockerfile tells.
    fn is_in_image(&self, file: FileId) -> bool {
        let (files, source) = (self.scan.files, self.scan.source);
        let is_within = |file: FileId, folder: &String| path::strip(files.path(file), folder).is_some();
        let is_copied = |file: FileId| source.copied.iter().any(|folder| is_within(file, folder));
        // A build may bring in more than the copied paths, as an entry outside them shows.
        let holds_all =
            source.copied.is_empty() || self.entries.is_empty() || !self.entries.iter().all(|file| is_copied(*file));
        holds_all || is_copied(file) || !is_within(file, &source.folder)
    }

    /// Why a file that no entry leads to is not loaded by other means, unless it may be.
    fn why_left_out(&self, file: FileId) -> Option<Unread> {
        let (scan, relative) = (&self.scan, self.scan.relative(file));
        if scan.files.is_generated(file) {
            return Some(Unread::Generated);
        }
        if scan.find("Dockerfile").is_some_and(|build| purpose::runs_in_build(scan.files.text(build), relative)) {
            return Some(Unread::Tool);
        }
        // `tools/` with an `__init__.py` is a part of the product, wherever it stands.
        let inner = relative.strip_prefix("tools/").filter(|_| scan.find("tools/__init__.py").is_some());
        match self.language.why_left_out(scan, file) {
            Some(Unread::Browser) => Some(Unread::Browser),
            by_language => files::aside_kind_within(inner.unwrap_or(relative))
                .or(by_language)
                .or_else(|| purpose::imports_test_framework(scan.files.text(file)).then_some(Unread::Test)),
        }
    }

    /// A package that no deployment runs, and most of whose own files make assertions, though they lie with main code.
    pub fn is_test_harness(&self) -> bool {
        let (files, source) = (self.scan.files, self.scan.source);
        let own = self.members.iter().filter(|file| self.scan.is_own(**file));
        let asserts = |file: &&FileId| purpose::imports_test_framework(files.text(**file));
        source.is_undeployed && 2 * own.clone().filter(asserts).count() > own.count()
    }

    /// A package that no deployment runs, that makes a command, and that asks a person or has no code that stays up.
    pub fn is_hand_run(&self) -> bool {
        let scan = &self.scan;
        let package = scan.packages.at(&scan.source.folder, self.language.ecosystem());
        let asks_questions =
            |package: &Package| package.manifest.dependencies.iter().any(|used| HINTS.tools.prompts.has(&used.name));
        // A library that it shares with a server says nothing of what it does itself.
        let stays_up = |file: &FileId| scan.is_own(*file) && purpose::stays_up(scan.files.text(*file));
        scan.source.is_undeployed
            && package.is_some_and(|package| package.manifest.is_command)
            && self.language.talks_to_terminal(scan, &self.members)
            && (package.is_some_and(asks_questions) || !self.members.iter().any(stays_up))
    }

    /// The files whose top level runs though nothing may import them. Code that nothing deploys loads another
    /// program's files only as it uses them.
    pub fn run_unasked(&self) -> impl Iterator<Item = FileId> {
        let loads_on_use = self.language.traits().imports_files;
        self.entries
            .iter()
            .chain(self.relevant.iter().filter(move |file| !loads_on_use || self.is_own(**file)))
            .copied()
    }

    /// Whether a member is more than another program's file that code which nothing deploys may use.
    pub fn is_own(&self, file: FileId) -> bool {
        !self.scan.source.is_undeployed || (self.answers_for(file) && !self.left_to_others.contains(&file))
    }

    /// Whether the code at `span` is read even if nothing known calls it.
    pub fn is_swept(&self, span: Span) -> bool {
        let before = &self.dead[..self.dead.partition_point(|dead| (dead.file, dead.start) <= (span.file, span.start))];
        self.swept.binary_search(&span.file).is_ok() && !before.last().is_some_and(|dead| dead.contains(span))
    }

    /// Whether a member's own functions are this program's to judge.
    pub fn answers_for(&self, file: FileId) -> bool {
        self.answers_for.as_ref().is_none_or(|own| own.contains(&file))
    }

    fn adopt(&mut self, strays: Vec<FileId>, known: &mut Dependencies) {
        // A stray that imports from the tests is more likely to be one than to be deployed.
        let (files, folder) = (self.scan.files, &self.scan.source.folder);
        let is_outside_tests =
            |file: FileId| !files::is_in_test_folder(path::strip(files.path(file), folder).unwrap_or(files.path(file)));
        self.include(strays, known, is_outside_tests);
        self.commands[0].members.clone_from(&self.members);
    }

    fn include(
        &mut self,
        mut pending: Vec<FileId>,
        known: &mut Dependencies,
        admits: impl Fn(FileId) -> bool,
    ) -> FxHashMap<FileId, u32> {
        let (mut added, mut steps) = (FxHashMap::default(), 0);
        let mut members: FxHashSet<FileId> = self.members.drain(..).collect();
        while !pending.is_empty() {
            // An import that only some of a file's functions make may name what this image leaves out.
            let may_load =
                |file: FileId| admits(file) && (!self.language.traits().imports_files || self.is_in_image(file));
            pending.retain(|file| !members.contains(file) && may_load(*file) && members.insert(*file));
            added.extend(pending.iter().map(|file| (*file, steps)));
            steps += 1;
            let new = pending.par_iter().filter(|file| !known.contains_key(file));
            let found: Vec<_> = new.map(|file| (*file, self.language.dependencies(&self.scan, *file))).collect();
            known.extend(found);
            pending = pending.iter().flat_map(|file| &known[file]).copied().collect();
        }
        self.members.extend(members);
        self.members.sort();
        added
    }

    /// Takes the files that name a modelled library, then the files that use those, until nothing new turns up.
    pub fn find_relevant(&mut self, names_library: impl Fn(FileId) -> bool + Sync, known: &Dependencies) {
        let mut users: FxHashMap<FileId, Vec<FileId>> = FxHashMap::default();
        for (user, used) in self.members.iter().flat_map(|file| known[file].iter().map(move |used| (file, used))) {
            users.entry(*used).or_default().push(*user);
        }
        let matters = |file: &FileId| {
            let loaded_together = self.language.shared_scope(self.scan.files.path(*file)).is_some();
            loaded_together || names_library(*file)
        };
        let mut pending: Vec<FileId> = self.members.par_iter().copied().filter(matters).collect();
        let mut relevant = FxHashSet::default();
        while let Some(file) = pending.pop() {
            if relevant.insert(file) {
                pending.extend(users.get(&file).into_iter().flatten());
            }
        }
        // Generated code runs only when it is called.
        let is_run = |file: &FileId| relevant.contains(file) && !self.scan.files.is_generated(*file);
        self.relevant = self.members.par_iter().copied().filter(is_run).collect();
        let is_swept = |file: &FileId| self.answers_for(*file) && self.language.may_be_called(&self.scan, *file);
        self.swept = self.relevant.par_iter().copied().filter(is_swept).collect();
    }
}
