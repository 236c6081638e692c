//! Makes references follow the objects that a build renamed. Host names in strings don't follow.

use super::edit;
use super::resource::Resource;
use crate::syntax::yaml::Node;

/// The kind referred to, and where in a container.
const IN_CONTAINERS: &[(&str, &str)] = &[
    ("ConfigMap", "env/valueFrom/configMapKeyRef/name"),
    ("ConfigMap", "envFrom/configMapRef/name"),
    ("Secret", "env/valueFrom/secretKeyRef/name"),
    ("Secret", "envFrom/secretRef/name"),
];

const IN_PODS: &[(&str, &str)] = &[
    ("ConfigMap", "volumes/configMap/name"),
    ("ConfigMap", "volumes/projected/sources/configMap/name"),
    ("Secret", "volumes/secret/secretName"),
    ("Secret", "volumes/projected/sources/secret/name"),
];

const IN_INGRESSES: &[&str] = &[
    "spec/rules/http/paths/backend/service/name",
    "spec/rules/http/paths/backend/serviceName",
    "spec/defaultBackend/service/name",
    "spec/backend/serviceName",
];

pub fn follow_renames(resources: &mut [Resource], configurations: &[Node]) {
    let renamed: Vec<Resource> = resources.iter().filter(|resource| resource.was_renamed()).cloned().collect();
    if renamed.is_empty() {
        return;
    }
    for resource in resources {
        let referrer = resource.clone();
        for (kind, path) in fields(&referrer, configurations) {
            edit::visit_field(&mut resource.node, &path, false, &mut |field| {
                if let Some(target) = field.str().and_then(|name| meant(&renamed, &referrer, kind, name)) {
                    edit::rewrite(field, target.name());
                }
            });
        }
    }
}

/// A base that is included twice gives two candidates; the one that came the referrer's way is meant.
fn meant<'r>(renamed: &'r [Resource], referrer: &Resource, kind: &str, name: &str) -> Option<&'r Resource> {
    let candidates = renamed
        .iter()
        .filter(|other| other.kind() == kind && other.namespace() == referrer.namespace() && other.was_named(name));
    candidates.max_by_key(|other| {
        other.affixes.iter().rev().zip(referrer.affixes.iter().rev()).take_while(|(a, b)| a == b).count()
    })
}

fn fields<'r>(referrer: &'r Resource, configurations: &'r [Node]) -> Vec<(&'r str, String)> {
    let mut fields = match referrer.kind() {
        "Pod" => in_pod("spec"),
        "Deployment" | "DaemonSet" | "ReplicaSet" | "ReplicationController" | "Job" => in_pod("spec/template/spec"),
        "StatefulSet" => [in_pod("spec/template/spec"), vec![("Service", "spec/serviceName".into())]].concat(),
        "CronJob" => in_pod("spec/jobTemplate/spec/template/spec"),
        "Ingress" => IN_INGRESSES.iter().map(|path| ("Service", path.to_string())).collect(),
        "HorizontalPodAutoscaler" => vec![(
            referrer.node.str_at("spec.scaleTargetRef.kind").unwrap_or("Deployment"),
            "spec/scaleTargetRef/name".into(),
        )],
        _ => Vec::new(),
    };
    for reference in configurations.iter().flat_map(|configuration| configuration.items_at("nameReference")) {
        let own = reference.items_at("fieldSpecs").iter().filter(|field| referrer.matches(field));
        fields
            .extend(own.filter_map(|field| Some((reference.str_at("kind")?, field.str_at("path")?.replace("[]", "")))));
    }
    fields
}

fn in_pod(pod: &str) -> Vec<(&'static str, String)> {
    let containers = IN_CONTAINERS
        .iter()
        .flat_map(|(kind, path)| ["containers", "initContainers"].map(|list| (*kind, format!("{pod}/{list}/{path}"))));
    containers.chain(IN_PODS.iter().map(|(kind, path)| (*kind, format!("{pod}/{path}")))).collect()
}
