//! Evaluates each program in each environment that runs it, and gives every service its share.

mod adapt;
mod catalogs;
mod plan;
mod runs;

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::code::lang::LANGUAGES;
use crate::code::models::Catalog;
use crate::code::program::coverage::Coverage;
use crate::code::program::modules::Modules;
use crate::code::program::remainder::Remainder;
use crate::code::program::unread;
use crate::model::{Behaviour, FileId, Gaps, Ledger, Service, Variant};
use crate::packages::Packages;
pub use adapt::Adaptations;
pub use catalogs::{mistakes_in_built_in_models, model_reference};
use plan::Planned;
use runs::Share;

#[derive(Default)]
pub struct Options {
    /// Library models that the repository brings, in the format of `rules/libraries`.
    pub models: Vec<FileId>,
    /// Runs every file, not only those that can lead to a modelled library.
    pub unfiltered: bool,
    /// Only finds out which files would be read.
    pub skips_evaluation: bool,
}

struct Reader<'a> {
    variants: &'a [Variant],
    options: &'a Options,
    modules: Modules<'a>,
    catalogs: Vec<OnceLock<Catalog>>,
}

/// Code that no service runs becomes services of its own, each of which is given to `configure`.
pub fn read(
    variants: &mut Vec<Variant>,
    packages: &Packages,
    options: &Options,
    configure: impl Fn(&mut Service),
    gaps: &Gaps,
) -> (Ledger, Adaptations) {
    let (files, sources) = (packages.files, plan::sources(variants));
    let mut coverage = Coverage::default();
    coverage.has_services = plan::has_services(&sources, packages);
    let mut programs: Vec<Planned> =
        sources.par_iter().flat_map(|(source, runs)| plan::of_source(source, runs, packages)).collect();
    programs.retain(|planned| !(coverage.has_services && planned.program.is_hand_run()));
    programs.retain(|planned| !planned.program.is_test_harness());
    programs.iter().for_each(|planned| planned.note_in(&mut coverage, variants));
    let remainders = Remainder::find_all(LANGUAGES, packages, &mut coverage);
    programs.extend(plan::of_remainders(&remainders, packages, variants, &mut coverage));
    variants
        .iter_mut()
        .filter(|variant| variant.is_undeployed())
        .flat_map(|variant| &mut variant.services)
        .for_each(configure);
    if options.skips_evaluation {
        return (coverage.into_ledger(LANGUAGES, packages, variants), Adaptations::default());
    }

    let catalogs = LANGUAGES.iter().map(|_| OnceLock::new()).collect();
    let reader = Reader { variants, options, modules: Modules::new(files, gaps), catalogs };
    let read_group = |group: Vec<Planned>| {
        gaps.contain_panic(group[0].place(), "the program that starts here", || reader.read_together(group))
            .unwrap_or_default()
    };
    let mut groups = plan::groups(programs);
    plan::share_sweeps(&mut groups);
    let read: Vec<_> = groups.into_par_iter().with_max_len(1).flat_map(read_group).collect();
    let models = reader.matched_models();
    let mut adaptations = Adaptations::default();
    for Share { at, behaviour, adaptation } in read {
        let own = &mut variants[at.0].services[at.1].behaviour;
        *own = Some(match own.take() {
            Some(proxy) => Arc::new(behind_proxy(&proxy, &adaptation.apply(&behaviour))),
            None => {
                adaptations.add(at, adaptation);
                behaviour
            }
        });
    }
    unread::note(variants, files, gaps);
    (Ledger { models, ..coverage.into_ledger(LANGUAGES, packages, variants) }, adaptations)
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
