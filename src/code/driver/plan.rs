//! Decides which files each service runs, before any is parsed.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::lang::LANGUAGES;
use crate::code::program::coverage::Coverage;
use crate::code::program::remainder::Remainder;
use crate::code::program::roles::Role;
use crate::code::program::scan::Scan;
use crate::code::program::{Dependencies, Program, unread};
use crate::files::path;
use crate::model::{FileId, Service, ServiceKind, Source, Span, Text, Variant};
use crate::packages::Packages;

const BYTES_OF_A_HUGE_PROGRAM: usize = 4 << 20;

/// A variant's index, and that of a service in it.
pub type At = (usize, usize);

/// The services that run one source, by command, with where the first of them writes that command.
type Runs = IndexMap<Vec<String>, (Option<Span>, Vec<At>)>;

#[derive(Clone)]
pub struct Planned<'a> {
    pub program: Program<'a>,
    pub dependencies: Dependencies,
    /// Those of each of the program's commands.
    pub services: Vec<Vec<At>>,
}

/// The command that runs its code, which is not the first where the container starts a proxy too.
pub fn own_command(service: &Service) -> &[Text] {
    if service.beside_proxy.is_empty() { &service.command } else { &service.beside_proxy }
}

pub fn sources(variants: &[Variant]) -> Vec<(Source, Runs)> {
    let mut sources: IndexMap<&Source, Runs> = IndexMap::new();
    for (variant_index, variant) in variants.iter().enumerate() {
        for (index, service) in variant.services.iter().enumerate() {
            if let Some(source) = service.source.as_ref().filter(|_| service.kind == ServiceKind::Service) {
                let command = own_command(service).iter().map(|word| word.value.clone()).collect();
                let span = service.command.first().map(|word| word.origin.span);
                let (_, services) = sources.entry(source).or_default().entry(command).or_insert((span, Vec::new()));
                services.push((variant_index, index));
            }
        }
    }
    sources.into_iter().map(|(source, runs)| (source.clone(), runs)).collect()
}

/// Whether anything but command-line tools is in the tree.
pub fn has_services(sources: &[(Source, Runs)], packages: &Packages) -> bool {
    let is_command = |source: &Source| packages.main(&source.folder).is_some_and(|own| own.manifest.is_command);
    sources.iter().any(|(source, _)| !source.is_undeployed || !is_command(source))
}

pub fn of_source<'a>(source: &'a Source, runs: &'a Runs, packages: &'a Packages<'a>) -> Vec<Planned<'a>> {
    // Where files name the files that they use, the answer is the same under every command.
    let (mut programs, mut shared) = (Vec::<Planned>::new(), Dependencies::default());
    let scans = Scan::of_each_language(LANGUAGES, packages, source);
    for (command, (span, services)) in runs {
        let Some((language, scan)) = Scan::choose(&scans, command) else { continue };
        // Commands that differ only in their options start one program, which reads those as it does its variables.
        let is_same = |known: &&mut Planned| {
            let Program { language: own, scan: earlier, .. } = &known.program;
            !language.traits().imports_files
                && own.name() == language.name()
                && earlier.entries == scan.entries
                && operands(earlier.command).eq(operands(command))
        };
        if let Some(same) = programs.iter_mut().find(is_same) {
            same.services[0].extend(services);
        } else if is_main_language(&scan) && !runs_inline_script(command) {
            let mut dependencies = Dependencies::default();
            let known = if language.traits().imports_files { &mut shared } else { &mut dependencies };
            let program = Program::new(language, scan, *span, known);
            programs.push(Planned { program, dependencies, services: vec![services.clone()] });
        }
    }
    mark_chores(&mut programs);
    let claimed = programs.iter().flat_map(|planned| planned.program.members.iter().copied()).collect();
    for Planned { program, dependencies, .. } in &mut programs {
        let is_shared = program.language.traits().imports_files;
        program.adopt_strays(&claimed, if is_shared { &mut shared } else { dependencies });
    }
    programs.retain(|planned| !planned.program.members.is_empty());
    for planned in programs.iter_mut().filter(|planned| planned.program.language.traits().imports_files) {
        planned.dependencies.clone_from(&shared);
    }
    programs
}

fn operands(command: &[String]) -> impl Iterator<Item = &String> {
    command.iter().filter(|word| !word.starts_with('-'))
}

/// The programs that can be read as one: those of one source whose commands only pick the first file, and if it is
/// huge, whatever each image copies. In other languages, images that build the same program run it as one.
pub fn groups(programs: Vec<Planned>) -> Vec<Vec<Planned>> {
    let mut groups: IndexMap<_, Vec<Planned>> = IndexMap::new();
    for planned in programs {
        let Program { language, scan, commands, members, .. } = &planned.program;
        let is_built = !language.traits().imports_files;
        let is_huge =
            || members.iter().map(|file| scan.files.text(*file).len()).sum::<usize>() > BYTES_OF_A_HUGE_PROGRAM;
        let any_image = (!is_built && !scan.source.is_undeployed && is_huge())
            .then(|| Source { copied: Vec::new(), ..scan.source.clone() });
        let is_apart = scan.source.is_undeployed || (!is_built && any_image.is_none());
        let source = (is_apart.then(|| std::ptr::from_ref(scan.source)), any_image);
        let built = is_built.then(|| (&scan.source.folder, scan.entries.clone(), members.clone(), commands[0].role));
        let group = groups.entry((language.name(), source, built)).or_default();
        match group.first_mut().filter(|_| is_built) {
            Some(same) => same.services[0].extend(planned.services.concat()),
            None => group.push(planned),
        }
    }
    for Planned { program, services, .. } in groups.values_mut().flatten() {
        program.commands[0].variants = services[0].iter().map(|(variant, _)| *variant).collect();
    }
    groups.into_values().collect()
}

/// Gives each file that several groups have to one of them to sweep: the one whose own folder it is in, else the widest.
pub fn share_sweeps(groups: &mut [Vec<Planned>]) {
    let mut sweepers = FxHashMap::default();
    for (index, group) in groups.iter().enumerate() {
        for Program { scan, members, .. } in group.iter().map(|planned| &planned.program) {
            for file in members.iter().filter(|file| group[0].program.answers_for(**file)) {
                let home = path::strip(scan.files.path(*file), &scan.source.folder).map(|_| scan.source.folder.len());
                let claim = (!scan.is_remainder, home, !scan.source.is_undeployed, members.len(), Reverse(index));
                sweepers.entry(*file).and_modify(|best| *best = claim.max(*best)).or_insert(claim);
            }
        }
    }
    let entries = |group: &Vec<Planned>| {
        let deployed = group.iter().filter(|own| !own.program.scan.source.is_undeployed);
        deployed.flat_map(|own| own.program.entries.clone()).collect()
    };
    let entries: Vec<FxHashSet<FileId>> = groups.iter().map(entries).collect();
    for (index, group) in groups.iter_mut().enumerate() {
        // Another image of the same program has another environment, and so isn't covered by the first.
        let is_another = |other: &usize| *other != index && entries[*other].is_disjoint(&entries[index]);
        let others: FxHashSet<usize> = (0..entries.len()).filter(is_another).collect();
        for Planned { program, .. } in group {
            let is_others = |file: &FileId| sweepers.get(file).is_some_and(|(.., sweeper)| others.contains(&sweeper.0));
            program.left_to_others = program.members.iter().copied().filter(is_others).collect();
        }
    }
}

/// A subcommand is looked up when the binary runs, so only its name says that it leaves most of the code alone.
fn mark_chores(programs: &mut [Planned]) {
    const CHORES: &[&str] = &["migrate", "migration", "migrations", "seed"];
    let is_chore = |program: &Program| program.scan.command.iter().skip(1).any(|word| CHORES.contains(&word.as_str()));
    let in_full: Vec<_> =
        programs.iter().filter(|own| !is_chore(&own.program)).map(|own| own.program.entries.clone()).collect();
    for Planned { program, .. } in programs {
        let is_one_binary = !program.entries.is_empty() && in_full.contains(&program.entries);
        if is_one_binary && is_chore(program) && program.commands[0].role == Role::Any {
            program.commands[0].role = Role::Chore;
        }
    }
}

/// Makes a service of each remainder that has code to read, in the variant of the code that nothing deploys.
pub fn of_remainders<'a>(
    remainders: &'a [Remainder],
    packages: &'a Packages<'a>,
    variants: &mut Vec<Variant>,
    coverage: &mut Coverage,
) -> Vec<Planned<'a>> {
    let mut taken: BTreeSet<String> =
        variants.iter().flat_map(|variant| &variant.services).map(|own| own.name.clone()).collect();
    let mut all = Vec::new();
    for remainder in remainders {
        let Some((program, dependencies)) = remainder.program(packages, coverage) else { continue };
        let service = remainder.service(packages, |name| taken.contains(name));
        taken.insert(service.name.clone());
        let planned = Planned { program, dependencies, services: vec![vec![add_undeployed(service, variants)]] };
        planned.note_in(coverage, variants);
        all.push(planned);
    }
    all
}

fn add_undeployed(service: Service, variants: &mut Vec<Variant>) -> At {
    let index = variants.iter().position(Variant::is_undeployed).unwrap_or(variants.len());
    if index == variants.len() {
        let is_taken = variants.iter().any(|variant| variant.name == Variant::UNDEPLOYED);
        let name = format!("{}{}", Variant::UNDEPLOYED, if is_taken { "-2" } else { "" });
        variants.push(Variant { name, ..Variant::default() });
    }
    variants[index].services.push(service);
    (index, variants[index].services.len() - 1)
}

impl Planned<'_> {
    pub fn note_in(&self, coverage: &mut Coverage, variants: &[Variant]) {
        for (command, services) in self.program.commands.iter().zip(&self.services) {
            let names = services.iter().map(|(variant, index)| variants[*variant].services[*index].name.clone());
            coverage.add(&self.program, command, &names.collect());
        }
    }
}

/// Such a container only borrows the image, and runs none of its code.
fn runs_inline_script(command: &[String]) -> bool {
    matches!(command, [_, flag, script, ..] if matches!(flag.as_str(), "-c" | "-e") && script.contains('\n'))
}

/// A few scripts or a page's JavaScript don't make a service in another language a read one.
fn is_main_language(scan: &Scan) -> bool {
    !scan.entries.is_empty()
        || unread::language(scan.files, scan.source)
            .is_none_or(|(_, files)| files.len() < scan.sources.len() && scan.has_manifest)
}
