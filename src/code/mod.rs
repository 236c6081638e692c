//! Reads source code into routes, calls and layers: one thin front end a language, and one evaluator for all.

mod dotnet;
mod eval;
mod ir;
mod javascript;
mod language;
mod library;
mod lowering;
mod program;
mod python;

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use rayon::prelude::*;

use crate::files::{Files, path};
use crate::model::{Behaviour, Environment, FileId, GapKind, Gaps, Service, ServiceKind, Source, Variant};
use language::{LANGUAGES, Language};
use library::Catalog;
use program::{Modules, Program, Scan};

/// Extensions of server languages that have no front end.
const UNREAD_LANGUAGES: &[(&str, &str)] = &[
    ("rb", "Ruby"),
    ("php", "PHP"),
    ("rs", "Rust"),
    ("cpp", "C++"),
    ("ex", "Elixir"),
    ("scala", "Scala"),
    ("swift", "Swift"),
    ("go", "Go"),
    ("java", "Java"),
    ("kt", "Kotlin"),
    ("cs", "C#"),
];

#[derive(Default)]
pub struct Options {
    /// Library models that the repository brings, in the format of `rules/libraries`.
    pub models: Vec<FileId>,
    /// Runs every file, not only those that can lead to a modelled library.
    pub unfiltered: bool,
}

/// The services that run one source, by command. Each is a variant's index and a service's.
type Runs = IndexMap<Vec<String>, Vec<(usize, usize)>>;

struct Reader<'a> {
    variants: &'a [Variant],
    options: &'a Options,
    modules: Modules<'a>,
    catalogs: Vec<OnceLock<Catalog>>,
}

pub fn read(variants: &mut [Variant], files: &Files, options: &Options, gaps: &Gaps) {
    let mut sources: IndexMap<&Source, Runs> = IndexMap::new();
    for (variant_index, variant) in variants.iter().enumerate() {
        for (index, service) in variant.services.iter().enumerate() {
            if let Some(source) = service.source.as_ref().filter(|_| service.kind == ServiceKind::Service) {
                let command = service.command.iter().map(|word| word.value.clone()).collect();
                sources.entry(source).or_default().entry(command).or_default().push((variant_index, index));
            }
        }
    }
    let catalogs = LANGUAGES.iter().map(|_| OnceLock::new()).collect();
    let reader = Reader { variants, options, modules: Modules::new(files, gaps), catalogs };
    let sources: Vec<_> = sources.into_iter().collect();
    let read: Vec<_> = sources.par_iter().flat_map(|(source, runs)| reader.read_source(source, runs)).collect();
    for ((variant, index), behaviour) in read {
        let service = &mut variants[variant].services[index];
        service.behaviour = Some(match service.behaviour.take() {
            Some(proxy) => Arc::new(behind_proxy(&proxy, &behaviour)),
            None => behaviour,
        });
    }
}

/// A container that runs a proxy in front of its own code.
fn behind_proxy(proxy: &Behaviour, code: &Behaviour) -> Behaviour {
    Behaviour {
        routes: [&proxy.routes[..], &code.routes].concat(),
        limiters: [&proxy.limiters[..], &code.limiters].concat(),
        ineffective: [&proxy.ineffective[..], &code.ineffective].concat(),
        ..code.clone()
    }
}

impl Reader<'_> {
    fn read_source(&self, source: &Source, runs: &Runs) -> Vec<((usize, usize), Arc<Behaviour>)> {
        let mut programs = Vec::new();
        for (command, services) in runs {
            match Scan::choose(self.modules.files, source, command) {
                Some((language, scan)) if self.is_main_language(language, &scan) => {
                    let first = services
                        .first()
                        .and_then(|(variant, index)| self.variants[*variant].services[*index].command.first());
                    programs.push((Program::new(language, scan, first.map(|word| word.origin.span)), services));
                }
                _ => services
                    .iter()
                    .for_each(|(variant, index)| self.report_unread(&self.variants[*variant].services[*index])),
            }
        }
        let claimed = programs.iter().flat_map(|(program, _)| program.members.iter().copied()).collect();
        let read_program = |(mut program, services): (Program, &Vec<(usize, usize)>)| {
            let catalog = self.catalog(program.language);
            program.adopt_strays(&claimed);
            program.find_relevant(catalog, self.options.unfiltered);
            program.relevant.par_iter().for_each(|file| {
                self.modules.get(program.language, *file);
            });
            let mut known: Vec<eval::Evaluated> = Vec::new();
            let mut behaviour_in = |environment: &Environment| {
                let reused = known.iter().position(|evaluated| evaluated.holds_in(environment)).unwrap_or_else(|| {
                    known.push(eval::evaluate(&program, &self.modules, catalog, environment));
                    known.len() - 1
                });
                known[reused].behaviour.clone()
            };
            let services = services.iter().filter(|_| !program.members.is_empty());
            services.map(|at| (*at, behaviour_in(&self.variants[at.0].services[at.1].environment))).collect::<Vec<_>>()
        };
        programs.into_par_iter().flat_map(read_program).collect()
    }

    /// A few scripts or a page's JavaScript don't make a service in another language a read one.
    fn is_main_language(&self, language: &dyn Language, scan: &Scan) -> bool {
        !language.entries(scan).is_empty()
            || self
                .unread_language(scan.source)
                .is_none_or(|(_, count)| count < scan.sources.len() && scan.has_manifest(language, &scan.source.folder))
    }

    fn unread_language(&self, source: &Source) -> Option<(&'static str, usize)> {
        let unread = UNREAD_LANGUAGES
            .iter()
            .filter(|(ending, _)| !LANGUAGES.iter().any(|read| read.extensions().contains(ending)));
        let count = |ending: &str| {
            self.modules.files.under(&source.folder).filter(|(_, file)| path::extension(file) == ending).count()
        };
        unread
            .map(|(ending, name)| (*name, count(ending)))
            .filter(|(_, count)| *count > 0)
            .max_by_key(|(_, count)| *count)
    }

    fn report_unread(&self, service: &Service) {
        if let (Some(span), Some((language, _))) =
            (service.span, service.source.as_ref().and_then(|source| self.unread_language(source)))
        {
            self.modules.gaps.add(
                GapKind::Language,
                span,
                format!("the {language} code of {} was not read", service.name),
            );
        }
    }

    fn catalog(&self, language: &dyn Language) -> &Catalog {
        let index = LANGUAGES.iter().position(|known| known.name() == language.name()).unwrap_or(0);
        self.catalogs[index]
            .get_or_init(|| Catalog::load(language, &self.options.models, self.modules.files, self.modules.gaps))
    }
}
