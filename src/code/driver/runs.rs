//! Evaluates the programs of one source under each command and environment that runs them.
//!
//! Each gets an evaluation of its own, unless another read only variables that have the same values. Where that would
//! take too many steps, all share one, and each service whose answer may differ for it says so.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::Reader;
use super::adapt::{self, Adaptation};
use super::plan::{self, At, Planned};
use crate::code::eval::reuse::{Read, Surroundings};
use crate::code::eval::{self, Evaluated};
use crate::code::frameworks;
use crate::code::program::roles::Role;
use crate::code::program::{Command, Program, dead, remainder};
use crate::model::{Behaviour, Environment, Span, Text};

/// The steps that the evaluations of one source may take together, and the least that each of them is allowed.
const STEPS_FOR_ALL: u64 = 3_000_000;
const STEPS_FOR_EACH: u64 = 250_000;
/// With very many evaluations even that least is too much, since the result of each is kept.
const MOST_STEPS_FOR_ALL: u64 = 8_000_000;
/// What few programs take more than, and the same where each call's error is tested. They only decide which evaluation
/// is tried first.
const STEPS_FOR_AN_EXPRESSION: u64 = 7;
const STEPS_WHERE_ERRORS_ARE_VALUES: u64 = 20;
const MOST_BLENDS: usize = 2;
const MOST_NAMES_SAID: usize = 3;

/// A service, after the index of its command.
type Run = (usize, At);
type Options = BTreeMap<String, Text>;
type Behaviours = Vec<Share>;

/// What one service does.
pub(super) struct Share {
    pub at: At,
    pub behaviour: Arc<Behaviour>,
    pub adaptation: Adaptation,
}

impl Reader<'_> {
    pub(super) fn read_together(&self, mut programs: Vec<Planned>) -> Behaviours {
        let runs: usize = programs.iter().map(|planned| self.distinct_environments(planned)).sum();
        let share_of = |steps: u64| steps / runs as u64;
        let budget = if runs == 1 {
            u64::MAX
        } else {
            STEPS_FOR_EACH.clamp(share_of(STEPS_FOR_ALL), share_of(MOST_STEPS_FOR_ALL))
        };
        let commands = programs.iter().flat_map(|planned| &planned.program.commands);
        let workers: Vec<_> = commands.filter(|command| command.role == Role::Worker).cloned().collect();
        for planned in programs.iter_mut().filter(|planned| planned.program.commands[0].role == Role::Server) {
            planned.program.workers_beside.clone_from(&workers);
        }
        let mut all = merged(&programs);
        let overlap = Overlap::of(&all.program);
        let worth_reading_apart = if overlap == Overlap::Most { STEPS_FOR_EACH.min(budget) } else { budget };
        let tests_errors = all.program.language.traits().errors_are_values;
        let steps_for_each = if tests_errors { STEPS_WHERE_ERRORS_ARE_VALUES } else { STEPS_FOR_AN_EXPRESSION };
        let is_likely_costly = steps_for_each * self.prepare(&mut all) > worth_reading_apart;
        // An evaluation that is given up is wasted, so where that is likely the shared one goes first.
        let shared = if is_likely_costly { self.evaluate_blended(&all, &all.runs()) } else { None };
        let each = match shared.as_ref().map(|(_, evaluated)| evaluated) {
            Some(evaluated) if evaluated.steps > budget => None,
            known if overlap == Overlap::Whole => self.read_each(&all, budget, known),
            Some(evaluated) if evaluated.steps > worth_reading_apart => {
                let message =
                    "this program takes too many steps to be read for each command, so it is read once for all";
                self.modules.gaps.limit(all.place(), message);
                self.read_each(&all, budget, Some(evaluated))
            }
            known => self.read_each_program(programs, budget, known.map(|evaluated| (&all.program, evaluated))),
        };
        each.unwrap_or_else(|| self.read_blended(&all, shared))
    }

    /// Services whose commands or mounted files tell the program something else get a blend of their own.
    fn read_blended(&self, all: &Planned, mut first: Option<(Environment, Evaluated)>) -> Behaviours {
        let (mut left, mut behaviours) = (all.runs(), Vec::new());
        for blends in 1..=MOST_BLENDS {
            let Some(shared) = first.take().or_else(|| self.evaluate_blended(all, &left)) else { break };
            let is_covered = |(_, at): &mut Run| blends == MOST_BLENDS || self.reads_alike(all, &shared.1.read, *at);
            let covered = left.extract_if(.., is_covered).collect();
            behaviours.extend(self.adapt(all, covered, shared));
        }
        behaviours
    }

    fn reads_alike(&self, planned: &Planned, read: &Read, at: At) -> bool {
        read.holds_but_for_variables(self.surroundings(at, &self.options_of(planned, at)))
    }

    /// `shared` is an evaluation of them all together, which was given the first one's command.
    fn read_each_program(
        &self,
        mut programs: Vec<Planned>,
        budget: u64,
        shared: Option<(&Program, &Evaluated)>,
    ) -> Option<Behaviours> {
        // The widest is the likeliest to be too costly, and then the others need not be tried.
        programs.sort_by_key(|planned| std::cmp::Reverse(planned.program.members.len()));
        let (widest, others) = programs.split_first_mut()?;
        let read = |planned: &mut Planned| {
            self.prepare(planned);
            let own = &planned.program;
            let is_own = |all: &Program| {
                all.scan.command == own.scan.command && all.members == own.members && start_alike(&all.commands)
            };
            self.read_each(planned, budget, shared.filter(|(all, _)| is_own(all)).map(|(_, evaluated)| evaluated))
        };
        let first = read(widest)?;
        let rest: Vec<_> = others.par_iter_mut().map(read).collect::<Option<_>>()?;
        Some(first.into_iter().chain(rest.into_iter().flatten()).collect())
    }

    fn distinct_environments(&self, planned: &Planned) -> usize {
        let values = |at: &At| Vec::from_iter(self.environment(*at).written());
        planned.services.iter().flatten().map(values).collect::<rustc_hash::FxHashSet<_>>().len()
    }

    fn environment(&self, (variant, index): At) -> &Environment {
        &self.variants[variant].services[index].environment
    }

    fn surroundings<'s>(&'s self, at @ (variant, index): At, options: &'s Options) -> Surroundings<'s> {
        Surroundings {
            environment: self.environment(at),
            mounts: &self.variants[variant].services[index].mounts,
            options,
        }
    }

    fn options_of(&self, planned: &Planned, (variant, index): At) -> Options {
        let (framework, service) = (frameworks::of(planned.program.language), &self.variants[variant].services[index]);
        let option = |word: &Text| {
            let (name, value) = framework.option_in(&word.value)?;
            Some((name, Text::new(value, service.command.first().unwrap_or(word).origin.span)))
        };
        plan::own_command(service).iter().rev().filter_map(option).collect()
    }

    /// Finds and parses the files that matter, and returns how many expressions they have.
    fn prepare(&self, Planned { program, dependencies, .. }: &mut Planned) -> u64 {
        let catalog = self.catalog(program.language);
        program.find_relevant(|file| self.options.unfiltered || self.modules.mentions(catalog, file), dependencies);
        let modules = program.relevant.par_iter().filter_map(|file| self.modules.get(program.language, *file));
        let size = modules.map(|module| u64::from(module.size)).sum();
        program.dead = dead::find(program, &self.modules);
        size
    }

    fn evaluate(
        &self,
        Planned { program, .. }: &Planned,
        surroundings: Surroundings,
        budget: u64,
    ) -> Option<Evaluated> {
        let (framework, catalog) = (frameworks::of(program.language), self.catalog(program.language));
        let mut evaluated = eval::evaluate(program, framework, &self.modules, catalog, surroundings, budget)?;
        if let Some(own) = &program.answers_for {
            for behaviour in &mut evaluated.behaviours {
                *behaviour = remainder::only_within(behaviour, own);
            }
        }
        Some(evaluated)
    }

    /// `None` if one evaluation takes more than `budget` steps.
    fn read_each(&self, planned: &Planned, budget: u64, earlier: Option<&Evaluated>) -> Option<Behaviours> {
        let runs = planned.runs();
        let options: Vec<_> = runs.iter().map(|(_, at)| self.options_of(planned, *at)).collect();
        let all: Vec<_> = runs.iter().zip(&options).map(|((_, at), options)| self.surroundings(*at, options)).collect();
        let (mut known, mut left) = (Vec::<Evaluated>::new(), all.clone());
        loop {
            left.retain(|own| !known.iter().chain(earlier).any(|known| known.read.holds_in(*own)));
            let Some(first) = left.first() else { break };
            // One evaluation shows what the program reads. Those that differ in that can then run side by side.
            let next = known.last().or(earlier).map_or_else(|| vec![*first], |known| known.read.one_of_each(&left));
            let evaluated = next.into_par_iter().with_max_len(1).map(|own| self.evaluate(planned, own, budget));
            known.extend(evaluated.collect::<Vec<_>>().into_iter().collect::<Option<Vec<_>>>()?);
        }
        let share = |((command, at), own): (Run, Surroundings)| {
            let evaluated = known.iter().chain(earlier).find(|known| known.read.holds_in(own))?;
            Some(Share { at, behaviour: evaluated.behaviours[command].clone(), adaptation: Adaptation::default() })
        };
        runs.into_iter().zip(all).map(share).collect()
    }

    fn evaluate_blended(&self, planned: &Planned, runs: &[Run]) -> Option<(Environment, Evaluated)> {
        let (_, first) = *runs.first()?;
        let options = self.options_of(planned, first);
        let blend = adapt::blend(&runs.iter().map(|(_, at)| self.environment(*at)).collect::<Vec<_>>());
        let surroundings = Surroundings { environment: &blend, ..self.surroundings(first, &options) };
        let evaluated = self.evaluate(planned, surroundings, u64::MAX)?;
        Some((blend, evaluated))
    }

    fn adapt(&self, planned: &Planned, runs: Vec<Run>, (blend, evaluated): (Environment, Evaluated)) -> Behaviours {
        let Evaluated { behaviours, read, .. } = evaluated;
        let adapted = |(command, at): Run| {
            let (own, is_deployed) =
                (self.environment(at), |host: &str| self.variants[at.0].resolve(at.1, host).is_some());
            let mut adaptation = Adaptation::between(&blend, own, &read, is_deployed);
            let mut differing = read.differing_in(own);
            if !self.reads_alike(planned, &read, at) {
                differing.insert(0, "options or mounted files");
            }
            let more = if differing.len() > MOST_NAMES_SAID { " and others" } else { "" };
            let names = differing[..differing.len().min(MOST_NAMES_SAID)].join(", ");
            adaptation.approximation = (!differing.is_empty()).then(|| {
                format!("its code was read once for all variants, and may do otherwise with its own {names}{more}")
            });
            Share { at, behaviour: behaviours[command].clone(), adaptation }
        };
        let adapted: Behaviours = runs.into_par_iter().map(adapted).collect();
        let is_approximate =
            |share: &Share| share.adaptation.approximation.is_some() || share.behaviour.approximation.is_some();
        if planned.services.len() > 1 || adapted.iter().any(is_approximate) {
            let message =
                "this program takes too many steps to be read for each command and variant, so it is read once for all";
            self.modules.gaps.limit(planned.place(), message);
        }
        adapted
    }
}

/// How much work reading each command apart would repeat.
#[derive(Clone, Copy, PartialEq)]
enum Overlap {
    /// They start the same files in the same role.
    Whole,
    /// At most one of them is a server, though several may start it.
    Most,
    Some,
}

impl Overlap {
    fn of(Program { commands, language, .. }: &Program) -> Self {
        let servers = commands.iter().filter(|own| matches!(own.role, Role::Server | Role::Any));
        match &commands[..] {
            [_] => Self::Whole,
            _ if commands.iter().any(|own| frameworks::of(*language).reads_command(own.words)) => Self::Some,
            _ if start_alike(commands) => Self::Whole,
            _ if start_alike(servers) => Self::Most,
            _ => Self::Some,
        }
    }
}

fn start_alike<'c, 'p: 'c>(commands: impl IntoIterator<Item = &'c Command<'p>>) -> bool {
    let mut starts = commands.into_iter().map(|command| (&command.entries, command.role));
    starts.next().is_none_or(|first| starts.all(|other| other == first))
}

/// One program with the commands of all.
fn merged<'p>(programs: &[Planned<'p>]) -> Planned<'p> {
    let mut in_order: Vec<_> = programs.iter().collect();
    in_order.sort_by_key(|planned| planned.services[0][0]);
    let mut all = in_order[0].clone();
    for next in &in_order[1..] {
        all.program.merge(&next.program);
        all.services.extend_from_slice(&next.services);
        for (file, used) in &next.dependencies {
            all.dependencies.entry(*file).or_insert_with(|| used.clone());
        }
    }
    all
}

impl Planned<'_> {
    fn runs(&self) -> Vec<Run> {
        self.services.iter().enumerate().flat_map(|(command, all)| all.iter().map(move |at| (command, *at))).collect()
    }

    pub(super) fn place(&self) -> Span {
        Span::start_of(*self.program.entries.first().unwrap_or(&self.program.members[0]))
    }
}
