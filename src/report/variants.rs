//! The answer of `stormlint variants`: the ways in which a repository can be deployed, and what each runs.

use serde_json::{Value, json};

use super::clean::{clean, clean_value};
use super::text::{counted, joined};
use crate::deploy::Deployment;
use crate::files::Files;
use crate::model::{Address, GapKind, Gaps, HOLE, Probe, Service, Text};

pub fn text(deployments: &[Deployment], files: &Files) -> String {
    let mut lines = Vec::new();
    for Deployment { variant, files: own, .. } in deployments {
        lines.push(format!("{} ({})", variant.name, counted(variant.services.len(), "service")));
        lines.extend(own.iter().map(|file| format!("  {}", files.path(*file))));
    }
    joined(lines.iter().map(|line| clean(line)))
}

pub fn json(deployments: &[Deployment], files: &Files, gaps: &Gaps) -> String {
    let variants = deployments.iter().map(|deployment| {
        json!({
            "name": clean(&deployment.variant.name),
            "files": deployment.files.iter().map(|file| clean(files.path(*file))).collect::<Vec<_>>(),
            "services": deployment.variant.services.iter().map(service).collect::<Vec<_>>(),
        })
    });
    let problems = gaps.sorted().into_iter().filter(|gap| gap.kind == GapKind::Unreadable).map(|gap| {
        let (file, line) = (clean(files.path(gap.span.file)), files.position(gap.span).line);
        json!({"file": file, "line": line, "message": clean(&gap.message)})
    });
    let report =
        json!({"version": 1, "variants": variants.collect::<Value>(), "problems": problems.collect::<Value>()});
    format!("{report:#}\n")
}

fn service(service: &Service) -> Value {
    let environment = service.environment.values.iter();
    let environment = environment.map(|(name, value)| (name.clone(), shown(name, value).into()));
    let before = std::iter::once("").chain(service.command.iter().map(|word| word.value.as_str()));
    let command = before.zip(&service.command).map(|(before, word)| shown(flag_name(before), word));
    json!({
        "name": clean(&service.name),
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
        clean(&format!("{}{port}{}", host.as_deref().unwrap_or("?"), path.replace(HOLE, "?")))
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
