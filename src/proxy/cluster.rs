//! A variant's Kubernetes objects, and the gateways that they stand for.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::routes::Upstream;
use crate::deploy::object;
pub use crate::deploy::object::{annotation, label};
use crate::model::{Address, Behaviour, Hosting, Service, ServiceId, ServiceKind, Span, Trigger, Variant};
use crate::syntax::yaml::Node;

/// The objects by kind, each with its name. Every workload looks some up.
pub struct Objects<'a>(FxHashMap<&'a str, Vec<(Name<'a>, &'a Node)>>);

impl<'a> Objects<'a> {
    pub fn new(objects: &'a [Node]) -> Self {
        let mut by_kind: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for object in objects {
            by_kind.entry(object::kind(object)).or_default().push((Name::of(object), object));
        }
        Self(by_kind)
    }

    pub fn cluster(&self) -> Cluster<'_> {
        Cluster(self)
    }
}

#[derive(Clone, Copy)]
pub struct Cluster<'a>(&'a Objects<'a>);

impl<'a> Cluster<'a> {
    fn of_kind(self, kind: &str) -> std::slice::Iter<'a, (Name<'a>, &'a Node)> {
        self.0.0.get(kind).map_or(&[][..], Vec::as_slice).iter()
    }

    /// The objects of a kind whose `apiVersion` contains `group`.
    pub fn all(self, group: &str, kind: &str) -> impl DoubleEndedIterator<Item = &'a Node> + Clone {
        self.of_kind(kind).map(|(_, object)| *object).filter(move |object| is_in_group(object, group))
    }

    pub fn get(self, group: &str, kind: &str, wanted: Name) -> Option<&'a Node> {
        self.of_kind(kind).rfind(|(name, object)| *name == wanted && is_in_group(object, group)).map(|found| found.1)
    }

    /// Each definition of a namespace.
    pub fn namespaces(self, name: &str) -> impl Iterator<Item = &'a Node> + Clone {
        self.all("", "Namespace").filter(move |namespace| Name::of(namespace).name == name)
    }

    /// The Service's ports for which `test` holds of the protocol that they declare, or that their names start with.
    pub fn ports(self, service: Name, test: impl Fn(&str) -> bool) -> Vec<u16> {
        let ports = self.get("", "Service", service).map_or(&[][..], |service| service.items_at("spec.ports"));
        let declares = |port: &&Node| {
            let written = port.str_at("appProtocol").or(port.str_at("name")).unwrap_or("");
            test(&written.split('-').next().unwrap_or("").to_ascii_lowercase())
        };
        ports.iter().filter(declares).filter_map(|port| port.str_at("port")?.parse().ok()).collect()
    }

    /// Whether the Service calls its ports gRPC ones.
    pub fn is_grpc(self, service: Name) -> bool {
        let ports = self.get("", "Service", service).map_or(&[][..], |service| service.items_at("spec.ports"));
        let is_grpc =
            |port: &Node| port.str_at("appProtocol").or(port.str_at("name")).is_some_and(|it| it.starts_with("grpc"));
        !ports.is_empty() && ports.iter().all(is_grpc)
    }
}

fn is_in_group(object: &Node, group: &str) -> bool {
    object.str_at("apiVersion").unwrap_or("").contains(group)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
}

impl<'a> Name<'a> {
    pub fn of(object: &'a Node) -> Self {
        Self { namespace: object::namespace(object), name: object::name(object) }
    }

    /// The object that a reference in this one names.
    pub fn referred(self, reference: &'a Node) -> Self {
        Self {
            namespace: reference.str_at("namespace").unwrap_or(self.namespace),
            name: reference.str_at("name").unwrap_or(""),
        }
    }

    /// The Service that a full host name stands for.
    pub fn of_host(host: &'a str) -> Option<Self> {
        let (name, namespace) = host.strip_suffix(".svc.cluster.local")?.split_once('.')?;
        Some(Self { namespace, name })
    }

    /// As a Service, its full host name.
    pub fn host(self) -> String {
        format!("{}.{}.svc.cluster.local", self.name, self.namespace).to_lowercase()
    }

    pub fn upstream(self, port: Option<&str>, span: Span) -> Upstream {
        Upstream { address: Address::host(&self.host(), port.and_then(|port| port.parse().ok())), span }
    }
}

/// Where an object's name is written.
pub fn span(object: &Node) -> Span {
    object.at("metadata.name").unwrap_or(object).span
}

/// The workloads behind a host name.
pub fn behind(variant: &Variant, host: &str) -> Vec<ServiceId> {
    variant.hosts.iter().find(|known| known.name == host).map_or(Vec::new(), |known| known.services.clone())
}

/// Whether a pod has every label in the map.
pub fn has_labels(service: &Service, wanted: Option<&Node>) -> bool {
    let has = |(name, value): &(Node, Node)| {
        name.str().and_then(|name| service.labels.get(name)).map(|it| &*it.value) == value.str()
    };
    wanted.map_or(&[][..], Node::entries).iter().all(has)
}

/// Adds a proxy that the repository configures but doesn't deploy. `kind` sets its name apart from a workload's.
pub fn add_gateway(variant: &mut Variant, kind: &str, name: Name, span: Span, behaviour: Behaviour) -> ServiceId {
    let is_free = |wanted: &String| variant.services.iter().all(|service| service.name != *wanted);
    let free = [name.name.to_string(), format!("{kind}/{}", name.name)].into_iter().find(is_free);
    variant.services.push(Service {
        name: free.unwrap_or_else(|| format!("{kind}/{}/{}", name.namespace, name.name)),
        kind: ServiceKind::Proxy,
        span: Some(span),
        namespace: Some(name.namespace.into()),
        exposed: true,
        hosting: Hosting::managed(),
        behaviour: Some(Arc::new(behaviour)),
        ..Service::default()
    });
    variant.services.len() - 1
}

/// Adds to the routes of a controller that the repository deploys.
pub fn add_to_controller(controller: &mut Service, added: Behaviour) {
    // A controller answers its own probes on a port that takes none of these routes.
    let takes_traffic = |contact: &Address| !contact.is_local() || matches!(contact.port, Some(80 | 443));
    controller.probes.iter_mut().for_each(|probe| probe.contacts.retain(takes_traffic));
    (controller.kind, controller.exposed) = (ServiceKind::Proxy, true);
    let behaviour = Arc::make_mut(controller.behaviour.get_or_insert_default());
    let groups_taken = behaviour.routes.len();
    for mut route in added.routes {
        if let Trigger::Request(matcher) = &mut Arc::make_mut(&mut route).trigger {
            matcher.group += groups_taken;
        }
        behaviour.routes.push(route);
    }
    behaviour.limiters.extend(added.limiters);
    behaviour.ineffective.extend(added.ineffective);
}
