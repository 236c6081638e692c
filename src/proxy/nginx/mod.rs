//! nginx and OpenResty.

mod locations;
pub mod next_upstream;
mod pass;
mod scope;
mod targets;

use std::sync::LazyLock;

use regex::Regex;

use super::Format;
use super::container::Container;
use super::includes::{Includes, Syntax};
use super::routes::{self, VirtualHost};
use super::values;
use super::variables::Style;
use crate::files::path;
use crate::model::{Behaviour, Limiter, Matcher, Mount};
use crate::syntax::directives::{self, Directive};
use pass::Passes;
use scope::Scope;

pub(super) const FORMAT: Format = Format {
    name: "nginx",
    programs: &["nginx", "nginx-unprivileged", "nginx-debug", "openresty", "angie"],
    homes: &["/etc/nginx/", "/usr/local/openresty/nginx/conf/", "/usr/local/nginx/conf/", "/opt/bitnami/nginx/conf/"],
    recognises,
    read,
};

const SYNTAX: Syntax = Syntax { parse: directives::nginx, variables: Style::Shell, keywords: &["include"] };

/// What the stock `nginx.conf` of each common image includes inside `http`.
const SITE_FILES: &[&str] = &["conf.d/*.conf", "http.d/*.conf", "sites-enabled/*", "server_blocks/*.conf"];

fn recognises(_name: &str, text: &str) -> bool {
    static BLOCK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\s*(?:server|http|stream)\s*\{").expect("the pattern is valid"));
    ["_pass", "listen", "include"].iter().any(|word| text.contains(word)) && text.contains(';') && BLOCK.is_match(text)
}

fn read(container: &Container) -> Option<Behaviour> {
    let config = load(container)?;
    let http = config.get("http").unwrap_or(&config);
    let mut passes = Passes::new(container, http);
    let mut servers: Vec<&Directive> = http.all("server").collect();
    servers.sort_by_key(|server| server.all("listen").any(|listen| listen.has("default_server")));
    let mut hosts: Vec<VirtualHost> = Vec::new();
    for server in servers {
        let routes = locations::routes(&Scope::new(http).enter(server), &mut passes);
        hosts.push(VirtualHost { ports: ports(server), routes });
    }
    hosts.extend(config.all("stream").flat_map(|stream| streams(container, stream)));
    let (limiters, ineffective) = (limiters(http), passes.ineffective());
    Some(Behaviour { routes: routes::merge(hosts), limiters, ineffective, ..Behaviour::default() })
}

fn load(container: &Container) -> Option<Directive> {
    let main = container.named_file(&["-c"], &["/etc/nginx/nginx.conf"]);
    let folder = main.map_or("/etc/nginx", |main| path::parent(&main.path));
    let mut includes = Includes::new(container, &SYNTAX, folder);
    includes.generated = templates(container);
    let is_whole =
        |config: &Directive| config.get("http").or(config.get("stream")).is_some() || container.given.is_some();
    if let Some(config) = includes.read(main).filter(is_whole) {
        return Some(config);
    }
    let sites: Vec<Mount> =
        SITE_FILES.iter().flat_map(|sites| includes.matching(&format!("/etc/nginx/{sites}"))).collect();
    includes
        .read(&sites)
        .filter(|config| config.get("server").is_some())
        .or_else(|| includes.read(&container.recognised()))
}

/// The files that the official image makes from its templates folder.
fn templates(container: &Container) -> Vec<Mount> {
    let setting = |name: &str, default: &'static str| {
        let value = container.variable(&format!("NGINX_ENVSUBST_{name}")).map_or(default, |text| &text.value);
        value.trim_end_matches('/').to_string()
    };
    let (from, to) = (setting("TEMPLATE_DIR", "/etc/nginx/templates"), setting("OUTPUT_DIR", "/etc/nginx/conf.d"));
    let suffix = setting("TEMPLATE_SUFFIX", ".template");
    let output = |mount: &Mount| {
        let name = path::strip(&mount.path, &from)?.strip_suffix(&suffix)?;
        Some(Mount { path: format!("{to}/{name}"), content: mount.content.clone() })
    };
    container.service.mounts.iter().filter_map(output).collect()
}

fn ports(server: &Directive) -> Vec<u16> {
    let mut ports: Vec<u16> = server.all("listen").filter_map(|listen| values::port(listen.arg(0))).collect();
    ports.dedup();
    ports
}

fn streams(container: &Container, stream: &Directive) -> Vec<VirtualHost> {
    let passes = Passes::new(container, stream);
    let host = |server: &Directive| {
        let pass = server.get("proxy_pass")?;
        let symbol = format!("stream {}", pass.arg(0));
        let body = passes.stream(&Scope::new(stream).enter(server), pass, &symbol);
        Some(VirtualHost {
            ports: ports(server),
            routes: vec![routes::route(Matcher::any(), server.span, &symbol, body)],
        })
    };
    stream.all("server").filter_map(host).collect()
}

fn limiters(http: &Directive) -> Vec<Limiter> {
    let everything = http.descendants();
    let limiter = |zone: &Directive| {
        let kind = zone.name.strip_suffix("_zone").filter(|kind| matches!(*kind, "limit_req" | "limit_conn"))?;
        let name = zone.parameter("zone")?.value.split(':').next()?.to_string();
        let is_dry_run = http.get(&format!("{kind}_dry_run")).is_some_and(|dry_run| dry_run.has("on"));
        let applies = |limit: &&&Directive| {
            limit.name == kind && limit.words().any(|word| word.strip_prefix("zone=").unwrap_or(word) == name)
        };
        let uses: Vec<_> = everything.iter().filter(applies).map(|limit| limit.span).collect();
        let advice =
            "divide the limit by the number of replicas, or count in a shared store in front of them or behind them";
        let limiter = routes::limiter(&format!("nginx {kind}"), zone.span, &format!("{kind} {name}"), advice);
        (!uses.is_empty() && !is_dry_run && !zone.has("sync")).then_some(Limiter { uses, ..limiter })
    };
    http.children().iter().filter_map(limiter).collect()
}
