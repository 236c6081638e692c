//! `stormlint variants`: the ways in which a repository can be deployed, and what each runs.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{Failure, TextOrJson};
use crate::analysis;
use crate::deploy::Deployment;
use crate::files::Files;
use crate::model::{Address, GapKind, Gaps, HOLE, Probe, Service, Text};
use crate::project::Project;
use crate::report::{clean, clean_value};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folders to read
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = TextOrJson::Text)]
    format: TextOrJson,
}

pub fn run(arguments: &Arguments) -> Result<String, Failure> {
    let (project, gaps) = (Project::open(&arguments.paths)?, Gaps::default());
    let deployments = analysis::deployments(&project, &gaps);
    Ok(match arguments.format {
        TextOrJson::Text => text(&deployments, &project.files),
        TextOrJson::Json => format!("{:#}\n", report(&deployments, &project.files, &gaps)),
    })
}

fn text(deployments: &[Deployment], files: &Files) -> String {
    let mut lines = Vec::new();
    for Deployment { variant, files: own, .. } in deployments {
        let count = variant.services.len();
        lines.push(format!("{} ({count} service{})", variant.name, if count == 1 { "" } else { "s" }));
        lines.extend(own.iter().map(|file| format!("  {}", files.path(*file))));
    }
    if lines.is_empty() {
        eprintln!("no deployment files or code were found");
    }
    lines.iter().map(|line| clean(line) + "\n").collect()
}

fn report(deployments: &[Deployment], files: &Files, gaps: &Gaps) -> Value {
    let variants = deployments.iter().map(|deployment| {
        json!({
            "name": deployment.variant.name,
            "files": deployment.files.iter().map(|file| files.path(*file)).collect::<Vec<_>>(),
            "services": deployment.variant.services.iter().map(service).collect::<Vec<_>>(),
        })
    });
    let problems = gaps.sorted().into_iter().filter(|gap| gap.kind == GapKind::Unreadable).map(
        |gap| json!({"file": files.path(gap.span.file), "line": files.position(gap.span).line, "message": clean(&gap.message)}),
    );
    json!({"version": 1, "variants": variants.collect::<Vec<_>>(), "problems": problems.collect::<Vec<_>>()})
}

fn service(service: &Service) -> Value {
    let environment = service.environment.values.iter();
    let environment = environment.map(|(name, value)| (name.clone(), shown(name, value).into()));
    let before = std::iter::once("").chain(service.command.iter().map(|word| word.value.as_str()));
    let command = before.zip(&service.command).map(|(before, word)| shown(flag_name(before), word));
    json!({
        "name": service.name,
        "kind": service.kind.name(),
        "namespace": service.namespace,
        "replicas": service.replicas.get(),
        "processes": service.processes.clone().or_default(1).get(),
        "max_connections": service.hosting.max_connections.get(),
        "source": service.source.as_ref().map(|source| if source.folder.is_empty() { "." } else { &source.folder }),
        "shared": service.source.iter().flat_map(|source| &source.shared).collect::<Vec<_>>(),
        "command": command.collect::<Vec<_>>(),
        "environment": environment.collect::<serde_json::Map<_, _>>(),
        "mounts": service.mounts.iter().map(|mount| &mount.path).collect::<Vec<_>>(),
        "probes": service.probes.iter().map(probe).collect::<Vec<_>>(),
    })
}

fn probe(probe: &Probe) -> Value {
    let contact = |Address { host, port, path, .. }: &Address| {
        let port = port.map_or(String::new(), |port| format!(":{port}"));
        format!("{}{port}{}", host.as_deref().unwrap_or("?"), path.replace(HOLE, "?"))
    };
    let contacts: Vec<String> = probe.contacts.iter().map(contact).collect();
    json!({"kind": format!("{:?}", probe.kind).to_lowercase(), "contacts": contacts})
}

/// What the word after this one is, if this is a flag that takes it. Redis's tools take a password after `-a`.
fn flag_name(word: &str) -> &str {
    match word {
        "-a" => "password",
        _ if word.starts_with('-') && !word.contains('=') => word,
        _ => "",
    }
}

/// A part that is not known shows as `?`.
fn shown(name: &str, text: &Text) -> String {
    clean_value(name, &text.value.replace(HOLE, "?"))
}
