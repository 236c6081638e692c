use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Failure;
use crate::analysis;
use crate::model::Gaps;
use crate::project::Project;

#[derive(Args)]
pub struct Arguments {
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    #[arg(long, value_parser = ["json"])]
    format: Option<String>,
    #[arg(long)]
    variant: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<String, Failure> {
    let files = Project::open(&arguments.paths)?.files;
    let graphs = analysis::only(analysis::graphs(&files, &Gaps::default()), arguments.variant.as_deref())?;
    let services: BTreeMap<_, _> = graphs
        .iter()
        .flat_map(|graph| &graph.variant.services)
        .map(|service| {
            (
                &service.name,
                json!({"name": service.name, "kind": service.kind.name(), "replicas": service.replicas.get()}),
            )
        })
        .collect();
    let calls: BTreeSet<_> = graphs
        .iter()
        .flat_map(|graph| graph.edges.iter().map(|(from, to)| (graph.name(*from), graph.name(*to))))
        .collect();
    let calls: Vec<_> = calls.iter().map(|(from, to)| json!({"from": from, "to": to})).collect();
    Ok(format!("{:#}\n", json!({"version": 1, "services": services.values().collect::<Vec<_>>(), "calls": calls})))
}
