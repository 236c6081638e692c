//! The system as it was at an earlier revision.

use super::{Baseline, Policy};
use crate::graph::Graph;
use crate::model::{Finding, Gaps};
use crate::project::Project;
use crate::{analysis, progress, trace};

pub struct Earlier {
    pub(super) baseline: Baseline,
    graphs: Vec<Graph>,
}

impl Earlier {
    /// Today's policy judges both, so that a change of rules isn't taken for a change to the system.
    pub fn at(revision: &str, today: &Project, policy: &Policy) -> Result<Self, String> {
        let project = progress::during("reading the earlier revision", || today.at_revision(revision))?;
        let mut graphs = analysis::graphs(&project, &Gaps::default());
        graphs.retain(|graph| policy.variant.is_none_or(|name| graph.variant.name == name));
        let verdict = policy.judge_graphs(&project, graphs, Vec::new());
        Ok(Self { baseline: Baseline::of(&verdict.findings, &project.files), graphs: verdict.graphs })
    }

    /// What the request that starts a chain used to become, though that may have been no finding.
    pub(super) fn attempts(&self, finding: &Finding) -> Option<u64> {
        let (chain, target) = (finding.chain.as_ref()?, finding.target.as_ref()?);
        let in_graph = |graph: &Graph| {
            let target = graph.named(target).next()?;
            let at_start = graph.endpoints().filter(|(_, endpoint)| graph.name(endpoint.service) == chain.from);
            let entries: Vec<_> =
                at_start.filter(|(_, endpoint)| endpoint.label() == chain.request).map(|(id, _)| id).collect();
            let relevant = trace::reaching(graph, target);
            trace::worst(graph, &entries, target, chain.fault, &relevant)?.1.load.along_chain().bounded()
        };
        self.graphs.iter().filter(|graph| finding.variants.contains(&graph.variant.name)).filter_map(in_graph).max()
    }
}
