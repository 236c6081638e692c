//! Where a Traefik container's settings come from: flags, variables, files and other containers' labels.

use super::settings::{Settings, key};
use crate::files::path;
use crate::model::{Mount, Service, Text};
use crate::proxy::container::Container;
use crate::proxy::variables::Style;
use crate::syntax::toml;

const STATIC_FILES: &[&str] = &["/etc/traefik/traefik.yml", "/etc/traefik/traefik.yaml", "/etc/traefik/traefik.toml"];

/// A file, flags and variables exclude each other, in that order.
pub fn static_settings(container: &Container) -> Settings {
    let mut settings = Settings::default();
    if let Some(file) = container.named_file(&["--configFile", "--configfile"], STATIC_FILES) {
        add_file(&mut settings, file, container);
    }
    if settings.span("providers").is_some() {
        return settings;
    }
    let words = &container.service.command;
    for (index, word) in words.iter().enumerate() {
        let Some(flag) = word.value.strip_prefix("--") else { continue };
        let next = words.get(index + 1).map(|next| next.value.as_str()).filter(|next| !next.starts_with('-'));
        let (name, value) = flag.split_once('=').unwrap_or((flag, next.unwrap_or("true")));
        settings.set(name, Text::new(value, word.origin.clone()));
    }
    if !words.iter().any(|word| word.value.starts_with("--")) {
        for (name, value) in &container.service.environment.values {
            name.strip_prefix("TRAEFIK_").inspect(|name| settings.set(&name.replace('_', "."), value.clone()));
        }
    }
    settings
}

pub fn add_dynamic_files(settings: &mut Settings, container: &Container) {
    let single = settings.str("providers.file.filename").and_then(|path| container.file(path));
    let in_folder = settings.str("providers.file.directory").map_or(Vec::new(), |folder| {
        container.matching(&format!("/{}/**/*.{{yml,yaml,toml}}", folder.trim_matches(['.', '/'])))
    });
    for file in single.into_iter().chain(in_folder) {
        add_file(settings, file, container);
    }
}

fn add_file(settings: &mut Settings, file: &Mount, container: &Container) {
    let tree = match path::extension(&file.path) {
        "toml" => toml::read_document(&container.open(file, Style::GoTemplate), container.gaps),
        _ => container.yaml(file, Style::GoTemplate),
    };
    tree.inspect(|tree| settings.add_tree("", tree));
}

/// A container with no Traefik label is left out: it may get a default router, but nobody meant it to be called.
pub fn add_labels(settings: &mut Settings, container: &Container) {
    let is_on = |provider: &&str| settings.span(provider).is_some() && !settings.is(provider, "false");
    let Some(provider) = ["providers.docker", "providers.swarm"].into_iter().find(is_on) else { return };
    let by_default = !settings.is(&format!("{provider}.exposedbydefault"), "false");
    for service in &container.variant.services {
        let (mut labels, mut first) = (Settings::default(), None);
        for (name, value) in
            service.labels.iter().filter_map(|(name, value)| Some((name.strip_prefix("traefik.")?, value)))
        {
            labels.set(name, value.clone());
            first.get_or_insert(value);
        }
        let is_enabled = if by_default { !labels.is("enable", "false") } else { labels.is("enable", "true") };
        if let Some(first) = first.filter(|_| is_enabled) {
            settings.extend(with_defaults(labels, service, first));
        }
    }
}

/// Points each service at its container, and each router at the container's service.
fn with_defaults(mut labels: Settings, container: &Service, first: &Text) -> Settings {
    let owned = |names: Vec<&str>| names.into_iter().map(String::from).collect::<Vec<_>>();
    let (mut services, mut routers) = (owned(labels.names("http.services")), owned(labels.names("http.routers")));
    if services.is_empty() {
        services.push(key(&container.name));
    }
    if routers.is_empty() && labels.span("tcp").is_none() && container.kind != crate::model::ServiceKind::Proxy {
        routers.push(key(&container.name));
        let rule = Text::new(format!("Host(`{}`)", container.name), first.origin.clone());
        labels.set(&format!("http.routers.{}.rule", routers[0]), rule);
    }
    for service in &services {
        let balancer = format!("http.services.{service}.loadbalancer");
        let port = labels.get(&format!("{balancer}.server.port"));
        let url = format!("http://{}:{}", container.name, port.map_or("", |port| &port.value));
        labels.set(&format!("{balancer}.servers.0.url"), Text::new(url, port.unwrap_or(first).origin.clone()));
    }
    for name in routers.iter().map(|router| format!("http.routers.{router}.service")) {
        if labels.get(&name).is_none() {
            labels.set(&name, Text::new(&services[0], first.origin.clone()));
        }
    }
    labels
}
