//! Proxy configurations that no deployment uses, read as services of their own.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::container::{Container, may_configure};
use super::{FORMATS, Format};
use crate::deploy::Deployment;
use crate::files::{self, Files, path};
use crate::model::{Content, FileId, Gaps, Mount, Service, ServiceKind, Span, Variant};

/// Adds one variant that holds them all. Nothing says what their host names lead to, so those stay outside hosts.
pub fn read_loose(deployments: &mut Vec<Deployment>, files: &Files, gaps: &Gaps) {
    let deployed = || deployments.iter().flat_map(|deployment| &deployment.variant.services);
    let mut used: BTreeSet<FileId> = deployed().flat_map(files_used).collect();
    let mut names: BTreeSet<String> = deployed().map(|service| service.name.clone()).collect();
    let mut loose = Deployment {
        variant: Variant { name: "standalone".into(), ..Variant::default() },
        resources: Vec::new(),
        files: Vec::new(),
    };
    for (file, format) in candidates(files) {
        if used.contains(&file) {
            continue;
        }
        let name = if names.contains(format.name) { files.path(file) } else { format.name };
        loose.variant.services.push(service(name, file, files));
        let id = loose.variant.services.len() - 1;
        let behaviour = (format.read)(&Container::new(&loose, id, format, files, gaps).starting_from_last_file());
        match behaviour.filter(|behaviour| behaviour.routes.iter().any(|route| route.body.has_calls())) {
            Some(behaviour) => {
                used.extend(behaviour.routes.iter().map(|route| route.span.file));
                names.insert(name.into());
                loose.files.push(file);
                loose.variant.services[id].behaviour = Some(Arc::new(behaviour));
            }
            None => drop(loose.variant.services.pop()),
        }
    }
    if !loose.variant.services.is_empty() {
        deployments.push(loose);
    }
}

fn files_used(service: &Service) -> Vec<FileId> {
    let Some(behaviour) = &service.behaviour else { return Vec::new() };
    let mounted = service.mounts.iter().filter_map(|mount| match mount.content {
        Content::File(file) => Some(file),
        Content::Inline(_) => None,
    });
    mounted.chain(behaviour.routes.iter().map(|route| route.span.file)).collect()
}

/// Shallow files come first, since they are the ones that include others.
fn candidates(files: &Files) -> Vec<(FileId, &'static Format)> {
    let is_worth_opening = |path: &str| {
        let lower = path.to_ascii_lowercase();
        let is_data = matches!(path::extension(path), "yaml" | "yml" | "json" | "toml");
        let is_named = FORMATS.iter().any(|format| lower.contains(format.name));
        may_configure(path) && (is_named || !is_data) && files::is_own(path)
    };
    let format_of = |(file, path): (FileId, &str)| {
        let text = files.text(file);
        // Manifests and charts' values that hold a configuration, and other tools' templates, can't be read on their own.
        let is_wrapped = ["apiVersion:", "{{", "{%", "<%"].iter().any(|mark| text.contains(mark));
        let is_wrapped = is_wrapped
            || (path::file_name(path).starts_with("values")
                && path::ancestors(path).any(|folder| files.find_from(folder, "Chart.yaml").is_some()));
        let format = FORMATS.iter().find(|format| !is_wrapped && (format.recognises)(path::file_name(path), text))?;
        Some((file, *format))
    };
    let mut found: Vec<_> = files.all().filter(|(_, path)| is_worth_opening(path)).filter_map(format_of).collect();
    found.sort_by_key(|(file, format)| {
        let path = files.path(*file);
        (path.matches('/').count(), !path::file_name(path).starts_with(&format!("{}.", format.name)))
    });
    found
}

/// Its files are its configuration's neighbours, which it may include, and lastly the configuration itself.
fn service(name: &str, main: FileId, files: &Files) -> Service {
    let neighbours =
        files.under(path::parent(files.path(main))).filter(|(file, path)| *file != main && may_configure(path));
    let mount = |(file, path): (FileId, &str)| Mount { path: format!("/{path}"), content: Content::File(file) };
    Service {
        name: name.into(),
        kind: ServiceKind::Proxy,
        span: Some(Span::start_of(main)),
        exposed: true,
        mounts: neighbours.chain([(main, files.path(main))]).map(mount).collect(),
        ..Service::default()
    }
}
