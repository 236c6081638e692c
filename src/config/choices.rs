//! What the settings tell the readers.

use std::collections::BTreeMap;

use super::values::Scalar;
use super::{At, Placed, Release, Variant};
use crate::deploy::{Choices, Inputs, NamedRelease, NamedVariant};
use crate::files::{Files, path};
use crate::model::{FileId, Gaps, Service, Setting, Text};

impl Placed<'_> {
    pub(super) fn add_choices(&self, choices: &mut Choices, files: &Files, gaps: &Gaps) {
        let one = |written: &At<String>| self.path(written, files, gaps);
        let all = |written: &[At<String>]| written.iter().filter_map(one).collect();
        let release = |Release { chart, values, name, namespace }: &Release| {
            Some(NamedRelease {
                chart: one(chart)?,
                values: all(values),
                name: name.clone(),
                namespace: namespace.clone(),
            })
        };
        choices.variants.extend(self.config.variants.iter().filter_map(|(name, variant)| {
            let inputs = match variant {
                Variant::Compose(paths) => Inputs::Compose(all(paths)),
                Variant::Helm(only) => Inputs::Helm(vec![release(only)?]),
                Variant::Releases(releases) => Inputs::Helm(releases.iter().filter_map(release).collect()),
                Variant::Helmfile { file, environment } => {
                    Inputs::Helmfile { file: one(file)?, environment: environment.clone() }
                }
                Variant::Terraform { module, var_files } => {
                    Inputs::Terraform { module: one(module)?, variables: all(var_files) }
                }
                Variant::Kustomize(folder) => Inputs::Kustomize(one(folder)?),
                Variant::Manifests(paths) => Inputs::Manifests(all(paths)),
            };
            Some(NamedVariant { name: name.clone(), inputs })
        }));
        for (name, service) in &self.config.services {
            let choice = choices.services.entry(name.clone()).or_default();
            let replicas = service.replicas.as_ref().map(|count| Setting::Written(**count, self.span(count).into()));
            choice.replicas = replicas.or(choice.replicas.take());
            choice.source = service.source.as_ref().and_then(one).or(choice.source.take());
        }
        choices.variables.push((self.config.folder.clone(), self.texts(&self.config.variables)));
    }

    pub(super) fn models(&self, files: &Files, gaps: &Gaps) -> Vec<FileId> {
        let paths = self.config.models.iter().filter_map(|written| self.path(written, files, gaps));
        let in_folder = |folder: &str| {
            let models = files.under(folder).filter(|(_, file)| path::extension(file) == "toml");
            models.map(|(model, _)| model).collect::<Vec<_>>()
        };
        paths.flat_map(|path| files.find(&path).map_or_else(|| in_folder(&path), |file| vec![file])).collect()
    }

    pub fn set_environment(&self, service: &mut Service) {
        if let Some(settings) = self.config.services.get(&service.name) {
            service.environment.values.extend(self.texts(&settings.environment));
        }
    }

    /// A misspelt name would otherwise just have no effect.
    pub fn report_unknown_services(&self, has_service: impl Fn(&str) -> bool, gaps: &Gaps) {
        let config = self.config;
        // What many repositories share names services that most runs don't see.
        if config.is_shared {
            return;
        }
        let tables = config.services.iter().map(|(name, table)| (name, self.span(table)));
        let ends = config.calls.iter().map(|call| &call.from).chain(config.clients.iter().map(|client| &client.to));
        for (name, span) in tables.chain(ends.map(|name| (&**name, self.span(name)))) {
            if !has_service(name) {
                gaps.unreadable(span, format!("there is no service `{name}`; `stormlint graph` lists them"));
            }
        }
    }

    fn texts(&self, values: &BTreeMap<String, At<Scalar>>) -> BTreeMap<String, Text> {
        values.iter().map(|(name, value)| (name.clone(), Text::new(value.text(), self.span(value)))).collect()
    }

    fn path(&self, written: &At<String>, files: &Files, gaps: &Gaps) -> Option<String> {
        let found =
            path::join(&self.config.folder, written).filter(|path| files.find(path).is_some() || files.is_folder(path));
        if found.is_none() {
            gaps.unreadable(self.span(written), format!("`{}` is not among the files that are read", **written));
        }
        found
    }
}
