//! From files to the call graph of each variant.

use rayon::prelude::*;

use crate::files::Files;
use crate::graph::Graph;
use crate::model::Gaps;
use crate::{code, deploy, proxy};

pub fn graphs(files: &Files, gaps: &Gaps) -> Vec<Graph> {
    let mut deployments = deploy::read(files, gaps, &deploy::Choices::default());
    deployments.par_iter_mut().for_each(|deployment| proxy::read(deployment, files, gaps));
    proxy::read_loose(&mut deployments, files, gaps);
    let mut variants: Vec<_> = deployments.into_iter().map(|deployment| deployment.variant).collect();
    code::read(&mut variants, files, &code::Options::default(), gaps);
    variants.into_par_iter().map(Graph::build).collect()
}

/// The graph of the variant with this name, or all of them.
pub fn only(mut graphs: Vec<Graph>, variant: Option<&str>) -> Result<Vec<Graph>, String> {
    let Some(variant) = variant else { return Ok(graphs) };
    let names: Vec<_> = graphs.iter().map(|graph| graph.variant.name.clone()).collect();
    graphs.retain(|graph| graph.variant.name == variant);
    if graphs.is_empty() {
        Err(format!("there is no variant `{variant}`; there are: {}", names.join(", ")))
    } else {
        Ok(graphs)
    }
}
