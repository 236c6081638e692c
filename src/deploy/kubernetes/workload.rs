//! Objects that run pods.

use super::{Cluster, environment, key};
use crate::deploy::container::{Action, Check, Container, GRPC_HEALTH_PATH};
use crate::deploy::kustomize::FORMER_IMAGES;
use crate::deploy::{images, object, texts};
use crate::hints::HINTS;
use crate::model::{Address, Hosting, ProbeKind, Service, ServiceKind, Setting, Sidecar};
use crate::syntax::yaml::Node;

const KEDA_DEFAULT_MAXIMUM: u32 = 100;
const PROBES: [(&str, ProbeKind); 3] = [
    ("livenessProbe", ProbeKind::Liveness),
    ("readinessProbe", ProbeKind::Readiness),
    ("startupProbe", ProbeKind::Readiness),
];

pub struct Workload<'a> {
    pub object: &'a Node,
    template: &'a Node,
    pod: &'a Node,
    main: &'a Node,
}

pub const KINDS: &[&str] = &[
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "ReplicaSet",
    "ReplicationController",
    "Job",
    "CronJob",
    "Rollout",
    "DeploymentConfig",
];

/// The pod template in an object, if it is of a kind that has one.
pub fn template(object: &Node) -> Option<&Node> {
    match key(object).0 {
        "Pod" => Some(object),
        "CronJob" => object.at("spec.jobTemplate.spec.template"),
        kind if KINDS.contains(&kind) || object::is_knative(object) => object.at("spec.template"),
        _ => None,
    }
}

pub fn find<'a>(object: &'a Node, cluster: &Cluster<'a>) -> Option<Workload<'a>> {
    let (_, namespace, name) = key(object);
    let is_taken_over = cluster.controllers.get(&key(object)).is_some_and(|other| key(other).0 == "Rollout");
    let referred = || template(cluster.get("Deployment", namespace, object.str_at("spec.workloadRef.name"))?);
    let template = template(object).or_else(referred).filter(|_| !name.is_empty() && !is_taken_over)?;
    let pod = template.get("spec")?;
    let chosen = object::annotation(template, "kubectl.kubernetes.io/default-container");
    let main = pod.items_at("containers").iter().min_by_key(|container| {
        let own_name = container.str_at("name");
        let image = container.str_at("image").unwrap_or("");
        let is_ready_made =
            images::kind(image).is_some() || HINTS.hosts.telemetry.has_word_of(&images::short_name(image));
        (own_name != chosen.and_then(Node::str), own_name != Some(name), is_ready_made)
    })?;
    Some(Workload { object, template, pod, main })
}

impl Workload<'_> {
    pub fn service(&self, cluster: &Cluster) -> (Service, Container) {
        let (kind, namespace, name) = key(self.object);
        let environment = environment::read(self.main, namespace, cluster);
        let mounts =
            self.containers().flat_map(|container| environment::mounts(container, self.pod, namespace, cluster));
        let words = |items: &[Node]| {
            let written = items.iter().filter_map(Node::text);
            let words = written.map(|word| environment::expand(word, &environment.values, &cluster.allowance));
            (!items.is_empty()).then(|| words.collect())
        };
        let checks = self.containers().flat_map(|container| {
            PROBES.iter().filter_map(move |(key, kind)| {
                let probe = container.get(key)?;
                match words(probe.items_at("exec.command")) {
                    Some(command) => Check::of_command(*kind, command),
                    None if self.probes_own_exporter(container, probe) => None,
                    None => self.network_check(probe, *kind),
                }
            })
        });
        let container = Container {
            entrypoint: words(self.main.items_at("command")),
            command: words(self.main.items_at("args")),
            working_folder: self.main.str_at("workingDir").map(String::from),
            former_images: self.main.items_at(FORMER_IMAGES).iter().filter_map(Node::str).map(String::from).collect(),
            checks: checks.collect(),
            is_job: matches!(kind, "Job" | "CronJob"),
            absent: environment::absent_mounts(self.main, self.pod, namespace, cluster),
            ..Container::default()
        };
        let sidecars =
            self.containers().filter(|container| !std::ptr::eq(*container, self.main)).filter_map(|container| {
                let image =
                    container.str_at("image").filter(|image| images::kind(image) == Some(ServiceKind::Proxy))?;
                let command =
                    ["command", "args"].iter().flat_map(|key| container.items_at(key)).filter_map(Node::text).collect();
                Some(Sidecar {
                    image: image.into(),
                    command,
                    environment: environment::read(container, namespace, cluster),
                })
            });
        let service = Service {
            name: name.into(),
            span: self.object.at("metadata.name").map(|name| name.span),
            image: self.main.str_at("image").map(String::from),
            namespace: Some(namespace.into()),
            labels: texts(self.template.at("metadata.labels")),
            annotations: texts(self.template.at("metadata.annotations")),
            replicas: self.replicas(cluster),
            scale_reason: (kind == "DaemonSet").then(|| "one on each node".into()),
            sidecars: sidecars.collect(),
            exposed: object::is_knative(self.object) || self.ports().any(|port| port.get("hostPort").is_some()),
            mounts: mounts.collect(),
            hosting: Hosting {
                spread: kind == "DaemonSet" || self.is_spread(),
                memory_limited: self.is_memory_limited(cluster),
                ports: self
                    .main
                    .items_at("ports")
                    .iter()
                    .filter_map(|port| self.port(port.get("containerPort")?))
                    .collect(),
                workload_kind: Some(kind.into()),
                ..Hosting::default()
            },
            environment,
            ..Service::default()
        };
        (service, container)
    }

    /// By its own limit, its pod's, or the default of its namespace.
    fn is_memory_limited(&self, cluster: &Cluster) -> bool {
        let ranges = cluster.of_kind("LimitRange").filter(|range| key(range).1 == key(self.object).1);
        let mut defaults = ranges.flat_map(|range| range.items_at("spec.limits"));
        [self.main, self.pod].iter().any(|owner| owner.at("resources.limits.memory").is_some())
            || defaults.any(|limit| limit.at("default.memory").or(limit.at("max.memory")).is_some())
    }

    /// The number of a port that is given by number or by name.
    pub fn port(&self, written: &Node) -> Option<u16> {
        let named =
            || self.ports().find(|port| port.str_at("name") == written.str())?.str_at("containerPort")?.parse().ok();
        written.str()?.parse().ok().or_else(named)
    }

    /// The containers that keep running.
    fn containers(&self) -> impl Iterator<Item = &Node> {
        let sidecars = self.pod.items_at("initContainers").iter();
        let sidecars = sidecars.filter(|container| container.str_at("restartPolicy") == Some("Always"));
        self.pod.items_at("containers").iter().chain(sidecars)
    }

    fn ports(&self) -> impl Iterator<Item = &Node> {
        self.containers().flat_map(|container| container.items_at("ports"))
    }

    fn replicas(&self, cluster: &Cluster) -> Setting<u32> {
        let count = |object: &Node, path| object.setting(path, |count| count.parse().ok());
        let many = |object: &Node, count| Setting::Written(count, object.get("kind").unwrap_or(object).origin());
        match (key(self.object).0, cluster.controllers.get(&key(self.object))) {
            ("DaemonSet", _) => many(self.object, 2),
            ("Job", _) => count(self.object, "spec.parallelism"),
            (_, Some(scaler)) if key(scaler).0 == "ScaledObject" => {
                count(scaler, "spec.maxReplicaCount").or(many(scaler, KEDA_DEFAULT_MAXIMUM))
            }
            (_, Some(scaler)) => count(scaler, "spec.maxReplicas"),
            _ => count(self.object, "spec.replicas"),
        }
        .or_default(1)
    }

    fn is_spread(&self) -> bool {
        let apart = self.pod.items_at("affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution");
        let is_binding = |rule: &Node| rule.str_at("whenUnsatisfiable") != Some("ScheduleAnyway");
        !apart.is_empty() || self.pod.items_at("topologySpreadConstraints").iter().any(is_binding)
    }

    /// Whether a container that is neither the service nor a proxy answers the probe, on a port of its own.
    fn probes_own_exporter(&self, container: &Node, probe: &Node) -> bool {
        let port = probe.get("httpGet").and_then(|request| self.port(request.get("port")?));
        let is_probed =
            |own: &Node| port.is_some() && own.str_at("containerPort").and_then(|own| own.parse().ok()) == port;
        !std::ptr::eq(container, self.main)
            && container.str_at("image").and_then(images::kind) != Some(ServiceKind::Proxy)
            && container.items_at("ports").iter().any(is_probed)
    }

    fn network_check(&self, probe: &Node, kind: ProbeKind) -> Option<Check> {
        let (form, handler) =
            ["httpGet", "grpc", "tcpSocket"].into_iter().find_map(|form| Some((form, probe.get(form)?)))?;
        let port = handler.get("port").and_then(|port| self.port(port));
        let server = Address::host(handler.str_at("host").unwrap_or("localhost"), port);
        let path = handler.str_at("path").unwrap_or("").split('?').next().unwrap_or("").trim_start_matches('/');
        let contact = match form {
            "httpGet" => Some(Address { scheme: Some("http".into()), path: format!("/{path}"), ..server }),
            "grpc" => Some(Address { scheme: Some("grpc".into()), path: GRPC_HEALTH_PATH.into(), ..server }),
            _ => Some(server).filter(|server| !server.is_local()),
        };
        let origin = handler.get("path").unwrap_or(handler).origin();
        Some(Check { kind, origin, action: Action::Contact(contact.into_iter().collect()) })
    }
}
