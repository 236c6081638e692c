use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::Failure;
use crate::model::{Gaps, Method, Outcome};
use crate::project::Project;
use crate::trace::{self, Hop};
use crate::{analysis, report};

#[derive(Args)]
pub struct Arguments {
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    #[arg(long, value_parser = ["json"])]
    format: Option<String>,
    #[arg(long)]
    variant: Option<String>,
    #[arg(long)]
    from: String,
    #[arg(long)]
    to: String,
    #[arg(long)]
    fault: Outcome,
    #[arg(long)]
    method: Option<Method>,
    #[arg(long)]
    route: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<String, Failure> {
    let files = Project::open(&arguments.paths)?.files;
    let mut graphs = analysis::only(analysis::graphs(&files, &Gaps::default()), arguments.variant.as_deref())?;
    let mut answers = Vec::new();
    for graph in &mut graphs {
        let starts: Vec<_> = graph.named(&arguments.from).collect();
        let entries: Vec<_> = starts
            .iter()
            .flat_map(|start| graph.entries(*start, arguments.method, arguments.route.as_deref()))
            .collect();
        for target in graph.named(&arguments.to).filter(|_| !starts.is_empty()) {
            let relevant = trace::reaching(graph, target);
            let worst = trace::worst(graph, &entries, target, arguments.fault, &relevant);
            let load = worst.map(|(_, traced)| traced.load).unwrap_or_default();
            let layers = load.hops().filter_map(|(hop, _)| match hop {
                Hop::Layer { service, layer, tries } if hop.retries() => Some(json!({"service": graph.name(service),
                    "name": layer.name, "attempts": tries.bounded(), "location": report::json::location(layer.retry_span(), &files)})),
                _ => None,
            });
            let layers: Vec<_> = layers.collect();
            let answer =
                json!({"version": 1, "attempts": load.total.bounded(), "exact": !load.inexact, "layers": layers});
            answers.push((load.total, answer));
        }
    }
    let worst = answers.into_iter().max_by_key(|(total, _)| *total);
    let (_, answer) = worst.ok_or_else(|| format!("no variant holds both {} and {}", arguments.from, arguments.to))?;
    Ok(format!("{answer:#}\n"))
}
