//! From a project's files to the call graph of each variant.

use rayon::prelude::*;

use crate::deploy::Deployment;
use crate::graph::{self, Graph, Outline};
use crate::model::{Gaps, Ledger, Service, Variant};
use crate::packages::Packages;
use crate::project::Project;
use crate::{code, coverage, deploy, platform, progress, proxy};

/// The variants, with their code read. A graph is large and there may be hundreds, so each is linked on request.
pub struct System {
    variants: Vec<Variant>,
    adaptations: code::Adaptations,
    /// For each variant.
    unreadable: Vec<graph::Unreadable>,
    pub ledger: Ledger,
}

pub fn deployments(project: &Project, gaps: &Gaps) -> Vec<Deployment> {
    read_deployments(project, &Packages::new(&project.files, gaps), gaps)
}

fn read_deployments(project: &Project, packages: &Packages, gaps: &Gaps) -> Vec<Deployment> {
    let Project { files, config, scope, .. } = project;
    let choices = config.choices(files, scope, gaps);
    let mut deployments = progress::during("reading deployments", || {
        deploy::read(packages, gaps, &choices, platform::plans(packages, gaps, &choices))
    });
    deployments.iter_mut().for_each(|deployment| platform::read_cluster(deployment, files));
    for settings in config.placed(files) {
        let services = deployments.iter_mut().flat_map(|deployment| &mut deployment.variant.services);
        services.for_each(|service| settings.set_environment(service));
    }
    deployments
}

fn read(project: &Project, skips_evaluation: bool, gaps: &Gaps) -> System {
    let (files, settings) = (&project.files, project.config.placed(&project.files));
    let packages = Packages::new(files, gaps);
    let mut deployments = read_deployments(project, &packages, gaps);
    deployments.par_iter_mut().for_each(|deployment| proxy::read(deployment, files, gaps));
    proxy::read_loose(&mut deployments, files, gaps);
    let deployed = coverage::of_deployments(&deployments);
    let mut variants: Vec<_> = deployments.into_iter().map(|deployment| deployment.variant).collect();
    let models = project.config.models(files, &project.scope, gaps);
    let options = code::Options { models, unfiltered: project.unfiltered, skips_evaluation };
    let configure = |service: &mut Service| settings.iter().for_each(|settings| settings.set_environment(service));
    let (mut ledger, adaptations) =
        progress::during("reading code", || code::read(&mut variants, &packages, &options, configure, gaps));
    ledger.add(deployed);
    coverage::complete(&mut ledger, files, gaps);
    System { unreadable: graph::unreadable(&variants, &gaps.sorted(), files), variants, adaptations, ledger }
}

/// Which files would be read, found without evaluating any code.
pub fn ledger(project: &Project, gaps: &Gaps) -> Ledger {
    read(project, true, gaps).ledger
}

impl System {
    pub fn read(project: &Project, gaps: &Gaps) -> Self {
        read(project, false, gaps)
    }

    /// Fails if a variant is asked for that there isn't.
    pub fn expect_variant(&self, asked: Option<&str>) -> Result<(), String> {
        match asked.filter(|name| self.variants.iter().all(|variant| variant.name != *name)) {
            Some(name) => Err(format!("there is no variant `{name}`; `stormlint variants` lists them")),
            None => Ok(()),
        }
    }

    fn graph(&self, project: &Project, index: usize) -> Graph {
        let mut variant = self.variants[index].clone();
        self.adaptations.apply(index, &mut variant);
        project.config.placed(&project.files).iter().for_each(|settings| settings.declare(&mut variant));
        platform::surround_code(&mut variant, &project.files);
        Graph::build(variant, self.unreadable[index].clone())
    }

    /// The graphs of the variants with these names, all at once.
    pub fn graphs(&self, project: &Project, is_wanted: impl Fn(&str) -> bool + Sync) -> Vec<Graph> {
        let wanted = (0..self.variants.len()).into_par_iter().filter(|index| is_wanted(&self.variants[*index].name));
        progress::during("linking calls", || wanted.map(|index| self.graph(project, index)).collect())
    }

    /// The graph of the variant that is asked for, or of each, with what linking them all could not resolve.
    pub fn link(&self, project: &Project, asked: Option<&str>, gaps: &Gaps) -> Result<Vec<Graph>, String> {
        self.expect_variant(asked)?;
        let mut graphs = self.graphs(project, |_| true);
        graphs.iter().for_each(|graph| gaps.extend(&graph.gaps));
        report_unused(project, |name| graphs.iter().any(|graph| graph.named(name).next().is_some()), gaps);
        graphs.retain(|graph| asked.is_none_or(|name| graph.variant.name == name));
        Ok(graphs)
    }

    /// Gives `look` each variant's graph, and keeps only its outline.
    pub fn visit<T: Send>(
        &self,
        project: &Project,
        gaps: &Gaps,
        look: impl Fn(&Graph) -> T + Sync,
    ) -> Vec<(Outline, T)> {
        let visit = |(index, as_read): (usize, &Variant)| {
            let graph = self.graph(project, index);
            let seen = look(&graph);
            gaps.extend(&graph.gaps);
            (graph.into_outline(as_read), seen)
        };
        let visited: Vec<_> = self.variants.par_iter().with_max_len(1).enumerate().map(visit).collect();
        report_unused(project, |name| visited.iter().any(|(outline, _)| outline.has_service(name)), gaps);
        visited
    }
}

/// The names in the settings, and the links on disk, that lead nowhere.
fn report_unused(project: &Project, has_service: impl Fn(&str) -> bool, gaps: &Gaps) {
    let settings = project.config.placed(&project.files);
    settings.iter().for_each(|settings| settings.report_unknown_services(&has_service, gaps));
    project.files.report_links(gaps);
}
