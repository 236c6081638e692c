//! Reads proxies, gateways and meshes into routes and layers.

mod addresses;
mod apache;
mod caddy;
mod cluster;
mod container;
mod dapr;
mod envoy;
mod gateway_api;
mod haproxy;
mod includes;
mod ingress;
mod istio;
mod kong;
mod linkerd;
mod loose;
mod nginx;
pub mod routes;
mod traefik;
mod unread;
mod values;
mod variables;

use std::sync::Arc;

pub use loose::read_loose;

use crate::deploy::{Deployment, images};
use crate::files::{Files, path};
use crate::model::{Behaviour, Gaps, Service, ServiceKind, Sidecar};

use container::Container;

/// A proxy that is configured by files.
struct Format {
    name: &'static str,
    /// The names that its images and programs go by.
    programs: &'static [&'static str],
    /// Folders in which a file can only be meant for it.
    homes: &'static [&'static str],
    /// Whether a file with this name and text is a configuration to start from.
    recognises: fn(&str, &str) -> bool,
    /// `None` when the repository doesn't hold its configuration.
    read: fn(&Container) -> Option<Behaviour>,
}

const FORMATS: &[&Format] = &[
    &nginx::FORMAT,
    &envoy::FORMAT,
    &haproxy::FORMAT,
    &caddy::FORMAT,
    &traefik::FORMAT,
    &kong::FORMAT,
    &apache::FORMAT,
];

/// Programs that run a service's own code, beside any proxy in its image.
const RUNTIMES: &str =
    "python python3 gunicorn uvicorn uwsgi node npm yarn pnpm bun java dotnet ruby php-fpm supervisord";

/// Gives each proxy its behaviour, and adds the variant's gateways and sidecar routes.
pub fn read(deployment: &mut Deployment, files: &Files, gaps: &Gaps) {
    for id in 0..deployment.variant.services.len() {
        let Some(format) = format_of(&deployment.variant.services[id]) else {
            read_sidecar(deployment, id, files, gaps);
            continue;
        };
        let behaviour = (format.read)(&Container::new(deployment, id, format, files, gaps));
        let service = &mut deployment.variant.services[id];
        let forwards = behaviour.as_ref().is_some_and(|it| it.routes.iter().any(|route| route.body.has_calls()));
        if !runs_own_code(service) {
            (service.kind, service.behaviour) = (ServiceKind::Proxy, behaviour.map(Arc::new));
        } else if forwards {
            service.behaviour = behaviour.map(Arc::new);
        }
    }
    let Deployment { variant, resources, .. } = deployment;
    let objects = cluster::Objects::new(resources);
    let cluster = objects.cluster();
    let linkerd = linkerd::read(cluster, variant);
    istio::read(cluster, variant, &linkerd, files, gaps);
    dapr::read(cluster, variant);
    gateway_api::read(cluster, variant);
    ingress::read(cluster, variant);
    traefik::read_undeployed(cluster, variant, gaps);
}

/// A proxy that runs beside a service's own container, in its pod.
fn read_sidecar(deployment: &mut Deployment, id: usize, files: &Files, gaps: &Gaps) {
    let own = &deployment.variant.services[id];
    let as_service = |Sidecar { image, command, environment }: Sidecar| {
        let (image, base_image, source) = (Some(image), None, None);
        let sidecar = Service { image, base_image, source, command, environment, ..own.clone() };
        Some((format_of(&sidecar)?, sidecar))
    };
    let Some((format, sidecar)) = own.sidecars.iter().cloned().find_map(as_service) else { return };
    let own = std::mem::replace(&mut deployment.variant.services[id], sidecar);
    let behaviour = (format.read)(&Container::new(deployment, id, format, files, gaps));
    let behaviour = behaviour.filter(|it| it.routes.iter().any(|route| route.body.has_calls())).map(Arc::new);
    deployment.variant.services[id] = Service { behaviour, ..own };
}

fn format_of(service: &Service) -> Option<&'static Format> {
    let is_named = |format: &&Format| format.programs.iter().any(|name| image_is(service, name) || runs(service, name));
    let is_configured = |format: &&Format| {
        service.mounts.iter().any(|mount| format.homes.iter().any(|home| mount.path.starts_with(home)))
    };
    FORMATS.iter().copied().find(is_named).or_else(|| FORMATS.iter().copied().find(is_configured))
}

/// PHP's images run it inside the web server.
fn runs_own_code(service: &Service) -> bool {
    let runs_code = !service.beside_proxy.is_empty() || RUNTIMES.split(' ').any(|runtime| runs(service, runtime));
    image_is(service, "php") || (service.source.is_some() && runs_code)
}

fn image_is(service: &Service, name: &str) -> bool {
    service.image.iter().chain(&service.base_image).any(|image| images::short_name(image) == name)
}

fn runs(service: &Service, program: &str) -> bool {
    service.command.first().is_some_and(|word| path::file_name(&word.value) == program)
}
