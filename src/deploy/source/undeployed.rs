//! The programs that no deployment runs, as a variant of their own.

use std::collections::BTreeSet;

use super::packages::{Packages, is_aside, is_code};
use crate::deploy::Deployment;
use crate::files::{self, path};
use crate::model::{FileId, Host, Service, Setting, Source, Span, Variant};

impl Packages<'_> {
    pub fn undeployed(&self, deployments: &[Deployment]) -> Option<Deployment> {
        let deployed = || deployments.iter().flat_map(|deployment| &deployment.variant.services);
        let sources = || deployed().filter_map(|service| service.source.as_ref());
        let covered: BTreeSet<&str> =
            sources().flat_map(|source| source.shared.iter().chain([&source.folder])).map(String::as_str).collect();
        let around: BTreeSet<&str> = sources().flat_map(|source| path::ancestors(&source.folder)).collect();
        let started: BTreeSet<&str> = deployed().filter_map(started_directly).collect();
        // A task runner or a supervisor at a workspace's root starts members that its command doesn't show.
        let covers = |above: &str, folder: &str| {
            let is_member = above != folder && self.is_node(folder) && self.is_node(above) && self.is_workspace(above);
            covered.contains(above) && (!is_member || started.contains(above))
        };
        let is_free =
            |folder: &&str| !around.contains(folder) && !path::ancestors(folder).any(|above| covers(above, folder));
        let folders =
            self.folders().filter(|folder| self.is_program(folder)).chain(self.by_folder.is_empty().then_some(""));
        let folders = folders.filter(|folder| is_free(folder) && !is_aside(folder));
        let programs = folders.filter_map(|folder| Some((folder, self.first_code(folder)?)));

        let mut taken: BTreeSet<String> = deployed().map(|service| service.name.clone()).collect();
        let mut variant = Variant { name: "source".into(), ..Variant::default() };
        let mut files = Vec::new();
        for (folder, code) in programs {
            let file = self.by_folder.get(folder).map_or(code, |package| package.file);
            let name = self.name(folder);
            if deployed().next().is_none() {
                variant.hosts.push(Host {
                    name: name.to_lowercase(),
                    services: vec![variant.services.len()],
                    ..Host::default()
                });
            }
            let choices = [name.clone(), format!("package/{name}"), format!("package/{folder}")];
            files.push(file);
            variant.services.push(Service {
                name: choices.into_iter().find(|name| taken.insert(name.clone())).unwrap_or(name),
                span: Some(Span::start_of(file)),
                replicas: Setting::Default(1),
                source: Some(Source {
                    folder: folder.into(),
                    shared: self.needed_by(folder).into_iter().collect(),
                    compiled: Vec::new(),
                }),
                ..Service::default()
            });
        }
        (!files.is_empty()).then(|| Deployment { variant, resources: Vec::new(), files })
    }

    fn is_node(&self, folder: &str) -> bool {
        self.by_folder.get(folder).is_some_and(|package| self.files.path(package.file).ends_with("package.json"))
    }

    /// The first file of code that belongs to `folder` rather than to a package inside it.
    fn first_code(&self, folder: &str) -> Option<FileId> {
        let is_owned =
            |file: &str| path::ancestors(path::parent(file)).find(|above| self.is_at(above)).unwrap_or("") == folder;
        self.files.under(folder).find(|(_, name)| is_code(name) && is_owned(name)).map(|(file, _)| file)
    }

    fn name(&self, folder: &str) -> String {
        let declared = self.by_folder.get(folder).and_then(|package| package.manifest.name.as_deref());
        let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
        let name = declared.unwrap_or(folder).rsplit('/').find(|part| !is_version(part));
        name.filter(|name| !name.is_empty()).unwrap_or(&self.files.name).into()
    }
}

/// A service's folder, if its command runs a JavaScript file.
fn started_directly(service: &Service) -> Option<&str> {
    let runs_node = service.command.iter().any(|word| files::is_node_runtime(&word.value));
    service.source.as_ref().filter(|_| runs_node).map(|source| source.folder.as_str())
}
