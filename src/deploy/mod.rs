//! Reads deployment files into variants, and ties each image to its source.

mod across;
mod choices;
mod compose;
mod container;
mod dockerfile;
mod dockerfile_text;
mod gitops;
mod helm;
pub mod images;
mod kubernetes;
mod kustomize;
pub mod object;
mod rendered;
mod scripts;
mod source;

pub use source::dockerfile_suffix;

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

pub use choices::*;

use crate::files::{self, Files, path};
use crate::model::{FileId, Gaps, Host, Service, SidecarRoute, Text, Variant};
use crate::packages::Packages;
use crate::syntax::yaml::Node;
pub use container::{Action, Check, Container, GRPC_HEALTH_PATH};
pub use dockerfile::Build;
use source::Sources;

/// A variant, with the manifests that the proxy and mesh readers look through.
pub struct Deployment {
    pub variant: Variant,
    /// Every Kubernetes object of the variant, rendered and patched. Empty under Compose.
    pub resources: Vec<Node>,
    /// The files that define it.
    pub files: Vec<FileId>,
}

/// A variant as its own files give it, before its images are tied to their sources.
#[derive(Default)]
pub struct Plan {
    pub name: String,
    pub files: Vec<FileId>,
    pub services: Vec<(Service, Container)>,
    pub hosts: Vec<Host>,
    pub sidecars: Vec<SidecarRoute>,
    pub resources: Vec<Node>,
    /// It is a variant even with no services.
    pub is_cluster: bool,
}

/// `others` are the plans of cloud platforms.
pub fn read(packages: &Packages, gaps: &Gaps, choices: &Choices, others: Vec<Plan>) -> Vec<Deployment> {
    let files = packages.files;
    let charts = helm::Library::read(files);
    let overlays = kustomize::Library::read(files, &charts, gaps);
    let claimed: BTreeSet<FileId> = charts.claimed().chain(overlays.claimed()).collect();
    let unclaimed: Vec<FileId> = files.all().map(|(file, _)| file).filter(|file| !claimed.contains(file)).collect();
    let yaml: Vec<FileId> = unclaimed.into_par_iter().filter(|file| may_deploy(*file, files)).collect();
    let scripts = scripts::build_commands(files, gaps, choices);
    let mut plans = across::plans(compose::plans(&yaml, &scripts, files, gaps, choices), files, choices);
    let tools = gitops::Tools { files, choices, charts: &charts, overlays: &overlays };
    let sets = gitops::object_sets(&tools, kubernetes::manifests(&yaml, files, gaps), gaps);
    plans.extend(across::object_sets(sets, files, choices).into_iter().map(|set| kubernetes::plan(set, gaps)));
    plans.extend(others);
    plans.retain(|plan| !plan.services.is_empty() || plan.is_cluster || plan.resources.iter().any(has_routes));

    let sources = Sources::new(&plans, &scripts, packages, gaps);
    let mut deployments: Vec<_> = plans.into_par_iter().map(|plan| plan.finish(&sources, gaps, choices)).collect();
    deployments.extend(sources.undeployed(&deployments));
    make_names_unique(&mut deployments);
    deployments
}

impl Plan {
    fn finish(self, sources: &Sources, gaps: &Gaps, choices: &Choices) -> Deployment {
        let services = self.services.into_par_iter().map(|(mut service, container)| {
            let choice = choices.services.get(&service.name);
            sources.tie(&mut service, container, choice.and_then(|choice| choice.source.as_deref()), gaps);
            if let Some(replicas) = choice.and_then(|choice| choice.replicas.clone()) {
                service.replicas = replicas;
            }
            service
        });
        let variant = Variant {
            name: self.name,
            services: services.collect(),
            hosts: self.hosts,
            sidecars: self.sidecars,
            ..Variant::default()
        };
        Deployment { variant, resources: self.resources, files: self.files }
    }
}

/// YAML or JSON that is neither for tests nor for the repository's own tooling.
fn may_deploy(id: FileId, files: &Files) -> bool {
    let file = files.path(id);
    let is_tooling = |folder| matches!(folder, ".github" | ".gitlab" | ".circleci" | ".devcontainer");
    let folder = path::parent(file);
    let is_manifest_folder = |name| matches!(name, "k8s" | "kube" | "kubernetes" | "manifests" | "deploy");
    let is_dump = || {
        let start: String = files.beginning(id).split_whitespace().take(16).collect();
        start.contains(r#""items":["#)
            && [r#"{"apiVersion":"v1","#, r#""kind":"List""#].iter().any(|mark| start.contains(mark))
    };
    let extension = path::extension(file);
    matches!(extension, "yaml" | "yml" | "json")
        && !folder.split('/').any(is_tooling)
        && files::is_own(file)
        && (extension != "json" || folder.split('/').any(is_manifest_folder) || is_dump())
}

/// Whether a YAML file that no variant uses holds a Kubernetes workload all the same.
pub fn has_workload(text: &str) -> bool {
    let mut kinds = text.lines().filter_map(|line| line.strip_prefix("kind: "));
    kinds.any(|kind| matches!(kind.trim(), "Deployment" | "StatefulSet" | "DaemonSet" | "Job" | "CronJob" | "Pod"))
}

/// An Ingress or route is worth reading even where the workloads behind it are deployed from elsewhere.
fn has_routes(object: &Node) -> bool {
    ["spec.rules", "spec.routes", "spec.http"].iter().any(|path| object.at(path).is_some())
}

fn make_names_unique(deployments: &mut [Deployment]) {
    let mut uses = rustc_hash::FxHashMap::<String, u32>::default();
    for Deployment { variant, .. } in deployments {
        let count = uses.entry(variant.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            variant.name = format!("{}-{count}", variant.name);
        }
    }
}

/// The scalars of a mapping, by key.
fn texts(mapping: Option<&Node>) -> BTreeMap<String, Text> {
    let entries = mapping.map_or(&[][..], Node::entries).iter();
    entries.filter_map(|(key, value)| Some((key.str()?.into(), value.text()?))).collect()
}
