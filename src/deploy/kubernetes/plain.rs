//! Finds plain manifests, and parts those that define the same objects into variants.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Key, ObjectSet, flatten, key, openshift, workload};
use crate::deploy::{Choices, Inputs, object};
use crate::files::{Files, STANDARD_INPUT, path};
use crate::model::{FileId, Gaps};
use crate::syntax::Document;
use crate::syntax::yaml::{self, Node};

pub const STANDARD_INPUT_VARIANT: &str = "stdin";

/// Each file with its objects.
pub type Manifests = Vec<(FileId, Vec<Node>)>;

const MAX_VARIANTS: usize = 32;

/// Kinds that can be defined twice without making another way to deploy.
const INCIDENTAL: &[&str] = &[
    "Namespace",
    "ServiceAccount",
    "Role",
    "RoleBinding",
    "ClusterRole",
    "ClusterRoleBinding",
    "Secret",
    "StorageClass",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "NetworkPolicy",
    "CustomResourceDefinition",
];

const COMMON_KINDS: &[&str] = &[
    "ConfigMap",
    "CronJob",
    "DaemonSet",
    "Deployment",
    "DestinationRule",
    "Gateway",
    "HTTPRoute",
    "HorizontalPodAutoscaler",
    "Ingress",
    "Job",
    "Pod",
    "Secret",
    "Service",
    "StatefulSet",
    "VirtualService",
];

/// The kinds of files that configure a tool, and are never applied to a cluster.
const TOOL_KINDS: &[&str] = &["Kustomization", "Component", "Config", "Cluster"];

/// Objects that are applied together: a folder, or a file that clashes with another in its folder.
struct Unit<'a> {
    path: &'a str,
    objects: Vec<&'a Node>,
}

impl<'a> Unit<'a> {
    fn keys(&self) -> impl Iterator<Item = Key<'a>> {
        self.objects.iter().map(|object| key(object)).filter(|key| !INCIDENTAL.contains(&key.0))
    }

    fn workloads(&self) -> impl Iterator<Item = Key<'a>> {
        self.objects.iter().filter(|object| workload::template(object).is_some()).map(|object| key(object))
    }
}

pub fn manifests(yaml: &[FileId], files: &Files, gaps: &Gaps) -> Manifests {
    yaml.par_iter()
        .map(|file| (*file, objects(*file, files, gaps)))
        .filter(|(_, objects)| !objects.is_empty())
        .collect()
}

pub fn variants(mut manifests: Manifests, files: &Files, gaps: &Gaps, choices: &Choices) -> Vec<ObjectSet> {
    let (mut variants, mut taken) = (Vec::new(), Vec::new());
    if let Some(file) = files.find_placed(STANDARD_INPUT) {
        let objects = processed(yaml::read(file, files, gaps), gaps);
        if objects.is_empty() {
            gaps.broken(crate::model::Span::start_of(file), "standard input holds no Kubernetes object");
        }
        variants.push(ObjectSet::new(STANDARD_INPUT_VARIANT.into(), objects));
    }
    for variant in &choices.variants {
        let Inputs::Manifests(paths) = &variant.inputs else { continue };
        let is_plain = |file: &FileId| manifests.binary_search_by_key(file, |(file, _)| *file).is_ok();
        let in_folder = |folder| files.under(folder).map(|(file, _)| file).filter(is_plain);
        let named: Vec<FileId> =
            paths.iter().flat_map(|path| files.find(path).into_iter().chain(in_folder(path))).collect();
        variants.push(ObjectSet::new(
            variant.name.clone(),
            named.iter().flat_map(|file| objects(*file, files, gaps)).collect(),
        ));
        taken.extend(named);
    }
    manifests.retain(|(file, _)| !taken.contains(file));
    let manifests: Vec<_> = manifests.into_iter().map(|(file, objects)| (files.path(file), objects)).collect();
    variants.extend(alternatives(units(&manifests), gaps));
    variants
}

/// The objects in some documents, with those in lists and OpenShift Templates brought out.
fn processed(documents: Vec<Node>, gaps: &Gaps) -> Vec<Node> {
    let process = |object: Node| {
        if openshift::is_template(&object) { flatten(openshift::objects(&object, gaps)) } else { vec![object] }
    };
    flatten(documents).into_iter().flat_map(process).collect()
}

pub fn objects(file: FileId, files: &Files, gaps: &Gaps) -> Vec<Node> {
    let may_hold_one = |text: &str| ["apiVersion", "kind", "metadata"].iter().all(|word| text.contains(word));
    let text = files.read_if(file, gaps, may_hold_one);
    if !may_hold_one(text) {
        return Vec::new();
    }
    // `${{NAME}}` is a parameter of an OpenShift Template, and plain YAML.
    let has_action = text.match_indices("{{").any(|(at, _)| !text[..at].ends_with('$'));
    let is_templated = has_action || ["{%", "<%"].iter().any(|mark| text.contains(mark));
    if is_templated && files.path(file).split('/').any(|folder| folder == "templates") {
        return Vec::new();
    }
    let is_manifest =
        !is_templated && text.lines().any(|line| line.trim_start_matches(['"', '\'']).starts_with("apiVersion"));
    let document = Document::of_file(file, text);
    let documents = if is_manifest {
        yaml::read_document(&document, gaps)
    } else {
        yaml::parse(&document).into_iter().flatten().collect()
    };
    let mut objects = processed(documents, gaps);
    if is_manifest {
        objects.iter().for_each(|object| report_misspelt_kinds(object, gaps));
    }
    let is_for_tool =
        |object: &Node| TOOL_KINDS.contains(&key(object).0) && !object::group(object).ends_with("fluxcd.io");
    objects.retain(|object| !key(object).2.is_empty() && !is_for_tool(object));
    objects
}

/// A cluster refuses `kind: deployment`. Here it would pass for a kind that doesn't matter.
fn report_misspelt_kinds(object: &Node, gaps: &Gaps) {
    for kind in ["kind", "spec.scaleTargetRef.kind"].into_iter().filter_map(|path| object.at(path)) {
        let written = kind.str().unwrap_or("");
        let is_meant = |known: &&&str| known.eq_ignore_ascii_case(written.trim_end_matches(['.', ',', ';']));
        if let Some(meant) = COMMON_KINDS.iter().find(is_meant).filter(|meant| **meant != written) {
            gaps.broken(kind.span, format!("there is no kind `{written}`; write `{meant}`"));
        }
    }
}

fn units<'a>(manifests: &'a [(&'a str, Vec<Node>)]) -> Vec<Unit<'a>> {
    let files = manifests.iter().map(|(path, objects)| Unit { path, objects: objects.iter().collect() });
    let files: Vec<Unit> = files.filter(|file| !file.objects.is_empty()).collect();
    let mut definitions = FxHashMap::<_, FxHashSet<&str>>::default();
    for file in &files {
        for key in file.keys() {
            definitions.entry((path::parent(file.path), key)).or_default().insert(file.path);
        }
    }
    let mut units = BTreeMap::<&str, Vec<&Node>>::new();
    for file in files {
        let folder = path::parent(file.path);
        let clashes = file.keys().any(|key| definitions[&(folder, key)].len() > 1);
        units.entry(if clashes { file.path } else { folder }).or_default().extend(file.objects);
    }
    let mut units: Vec<Unit> = units.into_iter().map(|(path, objects)| Unit { path, objects }).collect();
    units.sort_by_cached_key(|unit| (std::cmp::Reverse(unit.workloads().count()), unit.path.len()));
    units
}

/// The first variant takes every unit that fits. Each further one lays some of the others over it.
fn alternatives(units: Vec<Unit>, gaps: &Gaps) -> Vec<ObjectSet> {
    let (base, mut left) = take_fitting(units, |_| true);
    let mut variants = vec![ObjectSet::new("kubernetes".into(), overlay(&[], &base))];
    while let Some(first) = left.first() {
        if variants.len() == MAX_VARIANTS {
            let message = format!("not read: plain manifests pass the limit of {MAX_VARIANTS} variants");
            gaps.unreadable(first.objects[0].span, message);
            break;
        }
        let lead = first.path;
        let is_akin =
            |other: &str| path::parent(other) == path::parent(lead) || path::file_name(other) == path::file_name(lead);
        let (chosen, rest) = take_fitting(left, is_akin);
        let name = lead.trim_end_matches(".yaml").trim_end_matches(".yml");
        variants.push(ObjectSet::new(
            format!("kubernetes:{}", if name.is_empty() { "." } else { name }),
            overlay(&chosen, &base),
        ));
        left = rest;
    }
    variants
}

fn take_fitting<'a>(units: Vec<Unit<'a>>, is_wanted: impl Fn(&str) -> bool) -> (Vec<Unit<'a>>, Vec<Unit<'a>>) {
    let mut taken = FxHashSet::default();
    units.into_iter().partition(|unit| {
        let fits = is_wanted(unit.path) && !unit.keys().any(|key| taken.contains(&key));
        taken.extend(unit.keys().filter(|_| fits));
        fits
    })
}

/// A unit whose workloads are mostly replaced keeps only what the new ones may refer to, not its scalers or policies.
fn overlay(chosen: &[Unit], base: &[Unit]) -> Vec<Node> {
    let own = || chosen.iter().flat_map(|unit| unit.objects.iter().copied());
    let replaced: FxHashSet<Key> = own().map(key).collect();
    let kept = base.iter().flat_map(|unit| {
        let is_replaced = unit.workloads().filter(|key| replaced.contains(key)).count() * 2 > unit.workloads().count();
        let replaced = &replaced;
        unit.objects.iter().copied().filter(move |object| {
            !replaced.contains(&key(object))
                && (!is_replaced || matches!(key(object).0, "Service" | "ConfigMap" | "Secret" | "Namespace"))
        })
    });
    kept.chain(own()).cloned().collect()
}
