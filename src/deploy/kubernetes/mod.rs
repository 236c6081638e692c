//! Kubernetes objects, wherever they came from, as services and the names that reach them.

mod dumps;
mod environment;
mod network;
mod openshift;
mod plain;
mod workload;

use rustc_hash::{FxHashMap, FxHashSet};

pub use plain::{Manifests, STANDARD_INPUT_VARIANT, manifests, objects as objects_in, variants as plain_variants};

use super::{Plan, object};
use crate::model::Gaps;
use crate::syntax::Allowance;
use crate::syntax::yaml::{Node, Value};

/// The objects of one variant.
pub struct ObjectSet {
    pub name: String,
    pub objects: Vec<Node>,
    /// It is all that a cluster runs, and a variant even if none of that can be read.
    pub is_cluster: bool,
}

impl ObjectSet {
    pub fn new(name: String, objects: Vec<Node>) -> Self {
        Self { name, objects, is_cluster: false }
    }
}

pub fn workloads(objects: &[Node]) -> impl Iterator<Item = Key<'_>> {
    objects.iter().filter(|object| workload::template(object).is_some()).map(key)
}

pub(super) fn plan(ObjectSet { name, objects, is_cluster }: ObjectSet, gaps: &Gaps) -> Plan {
    let resources = dumps::without_dependants(flatten(objects));
    let cluster = Cluster::new(&resources, gaps);
    let workloads: Vec<_> = cluster.objects.iter().filter_map(|object| workload::find(object, &cluster)).collect();
    let mut services: Vec<_> = workloads.iter().map(|workload| workload.service(&cluster)).collect();
    let hosts = network::connect(&cluster, &workloads, &mut services);
    let mut files: Vec<_> = resources.iter().map(|object| object.span.file).collect();
    files.sort();
    files.dedup();
    Plan { name, files, services, hosts, resources, is_cluster, sidecars: Vec::new() }
}

/// Plain manifests that run nothing, such as mesh policies, are applied beside each chart and overlay.
pub fn join(mut plain: Vec<ObjectSet>, mut rendered: Vec<ObjectSet>) -> Vec<ObjectSet> {
    if let [ObjectSet { objects: loose, .. }] = plain.as_slice()
        && !rendered.is_empty()
        && workloads(loose).next().is_none()
    {
        for ObjectSet { objects, .. } in &mut rendered {
            let keys: FxHashSet<Key> = objects.iter().map(key).collect();
            let added: Vec<Node> = loose.iter().filter(|object| !keys.contains(&key(object))).cloned().collect();
            objects.extend(added);
        }
        plain.clear();
    }
    plain.extend(rendered);
    plain
}

/// An object's kind, namespace and name.
pub type Key<'a> = (&'a str, &'a str, &'a str);

fn key(object: &Node) -> Key<'_> {
    (object::kind(object), object::namespace(object), object::name(object))
}

/// The objects in some documents, with those in lists brought out.
pub fn flatten(documents: Vec<Node>) -> Vec<Node> {
    let objects = documents.into_iter().flat_map(|document| match document.str_at("kind") {
        Some(kind) if object::is_list(&document) => {
            flatten(document.items_at("items").iter().map(|item| with_kind(item, kind)).collect())
        }
        Some(_) => vec![document],
        None => Vec::new(),
    });
    objects.collect()
}

/// The items of a typed list, such as a `DeploymentList`, need not repeat their kind.
fn with_kind(item: &Node, list_kind: &str) -> Node {
    if item.get("kind").is_some() {
        return item.clone();
    }
    let scalar = |text: &str| Node::new(Value::Scalar { text: text.into(), plain: true }, item.span);
    let kind = (scalar("kind"), scalar(list_kind.trim_end_matches("List")));
    Node::new(Value::Map(item.entries().iter().cloned().chain([kind]).collect::<Vec<_>>().into()), item.span)
}

struct Cluster<'a> {
    /// Of two with one key, only the later, as when they are applied in order.
    objects: Vec<&'a Node>,
    by_kind: FxHashMap<&'a str, Vec<&'a Node>>,
    by_key: FxHashMap<Key<'a>, &'a Node>,
    /// Each autoscaler and Rollout, under the key of the workload that it controls.
    controllers: FxHashMap<Key<'a>, &'a Node>,
    allowance: Allowance<'a>,
}

impl<'a> Cluster<'a> {
    fn new(resources: &'a [Node], gaps: &'a Gaps) -> Self {
        let by_key: FxHashMap<_, _> = resources.iter().map(|object| (key(object), object)).collect();
        let objects: Vec<_> = resources.iter().filter(|object| std::ptr::eq(by_key[&key(object)], *object)).collect();
        let controllers = objects.iter().filter_map(|object| {
            let (kind, namespace, _) = key(object);
            let target = match kind {
                "HorizontalPodAutoscaler" | "ScaledObject" => object.at("spec.scaleTargetRef")?,
                "Rollout" => object.at("spec.workloadRef")?,
                _ => return None,
            };
            Some(((target.str_at("kind").unwrap_or("Deployment"), namespace, target.str_at("name")?), *object))
        });
        let mut by_kind: FxHashMap<_, Vec<_>> = FxHashMap::default();
        objects.iter().for_each(|object| by_kind.entry(object::kind(object)).or_default().push(*object));
        Self { controllers: controllers.collect(), objects, by_kind, by_key, allowance: Allowance::new(gaps) }
    }

    fn get(&self, kind: &str, namespace: &str, name: Option<&str>) -> Option<&'a Node> {
        self.by_key.get(&(kind, namespace, name?)).copied()
    }

    fn of_kind(&self, kind: &str) -> impl Iterator<Item = &'a Node> {
        self.by_kind.get(kind).into_iter().flatten().copied()
    }
}
