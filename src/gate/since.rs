//! The system as it was at an earlier revision.

use super::{Baseline, Policy, Verdict};
use crate::analysis::System;
use crate::graph::Graph;
use crate::model::Finding;
use crate::project::Project;
use crate::{progress, trace};

pub struct Earlier {
    pub baseline: Baseline,
    pub project: Project,
    system: System,
}

impl Earlier {
    pub fn at(revision: &str, today: &Project, policy: &Policy) -> Result<Self, String> {
        Self::of(progress::during("reading the earlier revision", || today.at_revision(revision))?, policy)
    }

    /// Today's policy judges both, so that a change of rules isn't taken for a change to the system.
    pub fn of(project: Project, policy: &Policy) -> Result<Self, String> {
        let Verdict { findings, system, outlines, .. } = policy.judge_other(&project);
        if let Some(file) = project.files.not_fetched() {
            return Err(format!(
                "this partial clone doesn't hold the earlier {file}, and stormlint fetches nothing; \
                 run `git diff` on that revision first, which does, or clone without --filter"
            ));
        }
        Ok(Self { baseline: Baseline::of(&findings, &outlines, &project.files), project, system })
    }

    /// What the request that starts a chain used to become, though that may have been no finding.
    pub fn attempts(&self, finding: &Finding) -> Option<u64> {
        let (chain, target) = (finding.chain.as_ref()?, finding.target.as_ref()?);
        let in_graph = |graph: &Graph| {
            let target = graph.named(target).next()?;
            let at_start = graph.endpoints().filter(|(_, endpoint)| graph.name(endpoint.service) == chain.from);
            let entries: Vec<_> =
                at_start.filter(|(_, endpoint)| endpoint.label() == chain.request).map(|(id, _)| id).collect();
            let relevant = trace::reaching(graph, target);
            trace::worst(graph, &entries, target, chain.fault, &relevant)?.1.load.along_chain().bounded()
        };
        let graphs = |name: &String| self.system.graphs(&self.project, |own| own == name);
        finding.variants.iter().flat_map(graphs).filter_map(|graph| in_graph(&graph)).max()
    }
}
