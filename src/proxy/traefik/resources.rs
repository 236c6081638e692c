//! Traefik's Kubernetes resources, and the Ingresses of its class, as settings.

use std::collections::BTreeMap;

use super::Reader;
use super::settings::{Settings, key};
use crate::model::{Behaviour, Gaps, Span, Text, Variant};
use crate::proxy::cluster::{self, Cluster, Name};
use crate::proxy::ingress::{self, Controller};
use crate::proxy::routes::Upstream;
use crate::syntax::yaml::Node;

const GROUP: &str = "traefik.";

pub fn add_all(settings: &mut Settings, cluster: Cluster) {
    add_shared(settings, cluster);
    entries(cluster).for_each(|object| add_routers(settings, object, cluster));
}

/// Where the repository doesn't deploy Traefik, each IngressRoute and Ingress is a proxy of its own.
pub fn read_undeployed(cluster: Cluster, variant: &mut Variant, gaps: &Gaps) {
    if variant.services.iter().any(|service| crate::proxy::image_is(service, "traefik")) {
        return;
    }
    let mut shared = Settings::default();
    add_shared(&mut shared, cluster);
    for object in entries(cluster) {
        let mut settings = shared.clone();
        add_routers(&mut settings, object, cluster);
        if let Some(behaviour) = (Reader { settings, container: None, gaps, uses: BTreeMap::new() }).behaviour() {
            // A middleware that this object leaves unused may serve another.
            let behaviour = Behaviour { ineffective: Vec::new(), ..behaviour };
            cluster::add_gateway(variant, "ingress", Name::of(object), cluster::span(object), behaviour);
        }
    }
}

fn entries(cluster: Cluster<'_>) -> impl Iterator<Item = &Node> {
    let ingresses =
        cluster.all("", "Ingress").filter(move |it| ingress::controller(it, cluster) == Controller::Traefik);
    cluster.all(GROUP, "IngressRoute").chain(ingresses)
}

/// The name that Traefik gives an object. A reference to another provider's is already in that form.
fn qualified(name: Name) -> String {
    if name.name.contains('@') { key(name.name) } else { key(&format!("{}-{}", name.namespace, name.name)) }
}

fn add_shared(settings: &mut Settings, cluster: Cluster) {
    for (kind, section) in [("Middleware", "middlewares"), ("ServersTransport", "serverstransports")] {
        for (object, spec) in cluster.all(GROUP, kind).filter_map(|object| Some((object, object.get("spec")?))) {
            let prefix = format!("http.{section}.{}", qualified(Name::of(object)));
            match spec.at("chain.middlewares") {
                Some(chain) => {
                    settings.set(&format!("{prefix}.chain.middlewares"), references(chain, Name::of(object)))
                }
                None => settings.add_tree(&prefix, spec),
            }
        }
    }
}

fn references(list: &Node, from: Name) -> Text {
    let names: Vec<String> = list.items().iter().map(|reference| qualified(from.referred(reference))).collect();
    Text::new(names.join(","), list.origin())
}

/// A router, and the service that goes by the same name.
struct Router {
    rule: Text,
    priority: Option<Text>,
    middlewares: Option<Text>,
    transport: Option<Text>,
    servers: Vec<Upstream>,
    /// The service that it names, for where that leads to no server.
    named: Option<Text>,
}

fn add_routers(settings: &mut Settings, object: &Node, cluster: Cluster) {
    let own = object.items_at("spec.routes").iter().filter_map(|route| of_route(route, Name::of(object), cluster));
    let of_ingress = ingress::paths(object).into_iter().map(|path| of_path(path, object, cluster));
    for (index, router) in own.chain(of_ingress).enumerate() {
        let name = format!("{}-{index}", qualified(Name::of(object)));
        let service =
            if router.servers.is_empty() { router.named } else { Some(Text::new(&name, router.rule.origin.clone())) };
        let parts = [
            ("rule", Some(router.rule)),
            ("priority", router.priority),
            ("middlewares", router.middlewares),
            ("service", service),
        ];
        for (part, value) in parts.into_iter().filter_map(|(part, value)| Some((part, value?))) {
            settings.set(&format!("http.routers.{name}.{part}"), value);
        }
        let balancer = format!("http.services.{name}.loadbalancer");
        router.transport.inspect(|transport| settings.set(&format!("{balancer}.serverstransport"), transport.clone()));
        for (index, Upstream { address, span }) in router.servers.into_iter().enumerate() {
            let port = address.port.map_or(String::new(), |port| port.to_string());
            let url = format!("http://{}:{port}", address.host.unwrap_or_default());
            settings.set(&format!("{balancer}.servers.{index}.url"), Text::new(url, span));
        }
    }
}

fn of_route(route: &Node, owner: Name, cluster: Cluster) -> Option<Router> {
    // A TraefikService stands for the Services that it weighs or mirrors.
    let services = route.items_at("services").iter().flat_map(|service| match service.str_at("kind") {
        Some("TraefikService") => {
            cluster.get(GROUP, "TraefikService", owner.referred(service)).map_or(Vec::new(), |made| {
                made.items_at("spec.weighted.services").iter().chain(made.at("spec.mirroring")).collect()
            })
        }
        _ => vec![service],
    });
    let services: Vec<&Node> = services.collect();
    let transport = services.iter().find_map(|service| service.get("serversTransport"));
    let name_span = |service: &Node| -> Span { service.get("name").unwrap_or(service).span };
    Some(Router {
        rule: route.get("match")?.text()?,
        priority: route.get("priority").and_then(Node::text),
        middlewares: route.get("middlewares").map(|list| references(list, owner)),
        transport: transport.and_then(|it| Some(Text::new(qualified(Name { name: it.str()?, ..owner }), it.origin()))),
        servers: services.iter().map(|it| owner.referred(it).upstream(it.str_at("port"), name_span(it))).collect(),
        named: route.items_at("services").iter().find_map(|service| service.get("name")?.text()),
    })
}

fn of_path(path: ingress::Path, ingress: &Node, cluster: Cluster) -> Router {
    let annotation = |object, key: &str| {
        cluster::annotation(object, &format!("traefik.ingress.kubernetes.io/{key}")).and_then(Node::text)
    };
    let service =
        path.backend.address.host.as_deref().and_then(|host| cluster.get("", "Service", Name::of_host(host)?));
    let test = if path.is_exact { "Path" } else { "PathPrefix" };
    Router {
        rule: Text::new(format!("Host(`{}`) && {test}(`{}`)", path.host, path.path), path.span),
        priority: annotation(ingress, "router.priority"),
        middlewares: annotation(ingress, "router.middlewares"),
        transport: service.and_then(|service| annotation(service, "service.serverstransport")),
        servers: vec![path.backend],
        named: None,
    }
}
