//! Joins what a deployment file says about a container with what its image brings.

mod absent;
mod branches;
mod capacity;
mod contacts;
mod disk;
mod functions;
mod launch;
mod programs;

use super::dockerfile::{Build, Image, Placement};
use super::images;
use crate::files::{Files, is_code, path};
use crate::model::{Address, FUNCTION_RUNTIME, Gaps, Origin, Probe, ProbeKind, Service, ServiceKind, Step, Text};
pub use absent::Absent;
pub use contacts::GRPC_HEALTH_PATH;
use disk::Disk;
use launch::Launcher;

/// The parts of a service that can't be settled without its image.
#[derive(Clone, Debug, Default)]
pub struct Container {
    pub build: Option<Build>,
    /// The folder of its code, where a platform takes that as it is and builds no image.
    pub folder: Option<String>,
    /// Its code is known not to be in the repository.
    pub is_elsewhere: bool,
    /// It runs to an end.
    pub is_job: bool,
    /// The names that its image had before an overlay changed it.
    pub former_images: Vec<String>,
    pub entrypoint: Option<Vec<Text>>,
    pub command: Option<Vec<Text>>,
    pub working_folder: Option<String>,
    pub binds: Vec<Placement>,
    pub absent: Vec<Absent>,
    pub checks: Vec<Check>,
    /// What the image's own `HEALTHCHECK` counts as, where it applies.
    pub image_check: Option<ProbeKind>,
}

#[derive(Clone, Debug)]
pub struct Check {
    pub kind: ProbeKind,
    pub origin: Origin,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub enum Action {
    Run(Vec<Text>),
    Contact(Vec<Address>),
}

impl Check {
    pub fn of_command(kind: ProbeKind, words: Vec<Text>) -> Option<Self> {
        let is_script = words.get(1).is_some_and(|flag| flag.value == "-c");
        let origin = words.get(if is_script { 2 } else { 0 })?.origin.clone();
        Some(Self { kind, origin, action: Action::Run(words) })
    }
}

impl Container {
    pub fn fill(self, service: &mut Service, image: &Image, files: &Files, gaps: &Gaps) {
        service.base_image = image.base.clone();
        let program = service.base_image.iter().chain(&service.image).find(|image| images::kind(image).is_some());
        let program = program.cloned().unwrap_or_default();
        // An image that isn't known may be a fork, or a company's own build, of the store that the service is named for.
        let by_name = images::kind(&service.name).filter(|kind| *kind == ServiceKind::Database && image.base.is_none());
        service.kind = images::kind(&program).or(by_name).unwrap_or_default();
        self.absent.iter().for_each(|absent| absent.report(service, gaps));
        for (name, value) in &image.environment {
            service.environment.values.entry(name.clone()).or_insert_with(|| value.clone());
        }

        let mut disk = Disk {
            files,
            placements: image.placements.iter().chain(&self.binds).collect(),
            mounts: std::mem::take(&mut service.mounts),
            source: service.source.as_ref().map(|source| source.folder.clone()),
        };
        disk.list_configuration(service.kind != ServiceKind::Service);
        let folder = self.working_folder.as_ref().unwrap_or(&image.working_folder);
        let launcher = || Launcher::new(&disk, gaps, service.environment.values.clone(), folder.clone());

        let mut start = launcher();
        let command = start.main_command(self.start_words(image));
        if matches!(self::program(&command), "nginx" | "envoy" | "haproxy" | "caddy") {
            let runs_code =
                |words: &Vec<Text>| words.iter().any(|word| is_code(&word.value) && start.open(&word.value).is_some());
            service.beside_proxy =
                launcher().commands(&self.start_words(image)).into_iter().filter(runs_code).flatten().collect();
        }
        if self.is_job {
            let commands = launcher().commands(&self.start_words(image));
            let stops_at_failure =
                self.start_words(image).iter().any(|word| word.value.contains("set -e") || word.value.contains("&&"));
            let last = commands.len().saturating_sub(1);
            let steps = commands.into_iter().enumerate().filter(|(_, words)| self::program(words) == "curl");
            service.steps =
                steps.map(|(index, words)| Step { words, is_decisive: index == last || stops_at_failure }).collect();
        }
        let (processes, reason) = capacity::processes(&command, &start);
        service.hosting.max_connections = capacity::max_connections(&program, &command, &start);

        let inherited = self.image_check.and_then(|kind| Check::of_command(kind, image.health_check.clone()));
        let probes = self.checks.iter().cloned().chain(inherited).map(|Check { kind, origin, action }| {
            let contacts = match action {
                Action::Contact(contacts) => contacts,
                Action::Run(words) => contacts::of_command(words, launcher()),
            };
            Probe { kind, origin, contacts }
        });
        service.probes = probes.collect();
        (service.command, service.processes, service.mounts) = (command, processes, disk.mounts);
        service.scale_reason = service.scale_reason.take().or(reason);
    }

    /// Setting the entrypoint also drops the image's command.
    fn start_words(&self, image: &Image) -> Vec<Text> {
        let inherited = if self.entrypoint.is_some() { &Vec::new() } else { &image.command };
        let entrypoint = self.entrypoint.as_ref().unwrap_or(&image.entrypoint);
        let mut words = [entrypoint.as_slice(), self.command.as_ref().unwrap_or(inherited)].concat();
        // Node's images run `node` when they are given only a script or flags.
        let is_bare = words.first().is_some_and(|word| word.value.starts_with('-') || word.value.ends_with("js"));
        if is_bare && image.base.as_deref().is_some_and(|base| images::short_name(base).starts_with("node")) {
            words.insert(0, Text::new("node", words[0].origin.clone()));
        }
        // Lambda's images are given only a handler.
        if words.len() == 1
            && image.base.as_deref().is_some_and(|base| base.contains("/lambda/") || base.contains("aws-lambda-"))
        {
            words.insert(0, Text::new(FUNCTION_RUNTIME, words[0].origin.clone()));
        }
        words
    }
}

/// The name of the program that `words` runs.
fn program(words: &[Text]) -> &str {
    words.first().map_or("", |word| path::file_name(&word.value))
}

/// The last value given to one of these flags, as `--flag value`, `--flag=value` or `-fvalue`.
fn flag(words: &[Text], names: &[&str]) -> Option<Text> {
    words.iter().enumerate().rev().find_map(|(index, word)| {
        names.iter().find_map(|name| match word.value.strip_prefix(name)? {
            "" => words.get(index + 1).cloned(),
            rest => {
                let value = rest.strip_prefix('=').or((name.len() == 2).then_some(rest))?;
                Some(Text::new(value, word.origin.clone()))
            }
        })
    })
}
