//! Virtual hosts.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::model::{Route, Trigger};

const HTTP_PORT: u16 = 80;

/// Routes that requests choose between by port or by host name.
#[derive(Default)]
pub struct VirtualHost {
    /// Empty when they aren't known.
    pub ports: Vec<u16>,
    pub routes: Vec<Route>,
}

/// One list of routes, in which no virtual host hides a later one.
pub fn merge(mut hosts: Vec<VirtualHost>) -> Vec<Arc<Route>> {
    let forwards = |host: &VirtualHost| host.routes.iter().any(|route| route.body.has_calls());
    if hosts.iter().any(forwards) {
        let taken: Vec<u16> = hosts.iter().filter(|host| forwards(host)).flat_map(|host| host.ports.clone()).collect();
        // One that answers by itself on a port of its own is mostly there for probes. On port 80 it mostly redirects.
        let is_apart =
            |host: &VirtualHost| matches!(host.ports[..], [port] if port != HTTP_PORT && !taken.contains(&port));
        hosts.retain(|host| forwards(host) || is_apart(host));
    }
    let ports: Vec<Option<u16>> =
        hosts.iter().map(|host| host.ports.first().copied().filter(|_| host.ports.len() == 1)).collect();
    let mut routes = Vec::new();
    for (index, host) in hosts.into_iter().enumerate() {
        let port = ports[index];
        for mut route in host.routes {
            if let Trigger::Request(matcher) = &mut route.trigger {
                matcher.port = port;
                matcher.group = index;
            }
            routes.push(Arc::new(route));
        }
    }
    routes
}

/// As [`merge`], for routes that each name their own host.
pub fn by_host(routes: impl IntoIterator<Item = (String, Route)>) -> Vec<Arc<Route>> {
    let mut hosts: IndexMap<String, VirtualHost> = IndexMap::new();
    for (host, route) in routes {
        hosts.entry(host).or_default().routes.push(route);
    }
    merge(hosts.into_values().collect())
}
