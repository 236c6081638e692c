//! From an address to the services behind it.

use rustc_hash::FxHashMap;

use super::Graph;
use super::routes::Routes;
use crate::model::{Address, Host, Service, ServiceId, ServiceKind, Variant};

/// Lookups by name.
pub(super) struct Targets {
    hosts: FxHashMap<String, Vec<usize>>,
    registered: FxHashMap<String, Vec<ServiceId>>,
    outside: FxHashMap<String, ServiceId>,
}

impl Targets {
    pub(super) fn of(variant: &Variant) -> Self {
        let mut targets =
            Self { hosts: FxHashMap::default(), registered: FxHashMap::default(), outside: FxHashMap::default() };
        for (index, host) in variant.hosts.iter().enumerate() {
            targets.hosts.entry(host.name.clone()).or_default().push(index);
        }
        for (id, service) in variant.services.iter().enumerate() {
            for name in service.behaviour.iter().flat_map(|behaviour| &behaviour.registers_as) {
                targets.registered.entry(name.to_ascii_lowercase()).or_default().push(id);
            }
        }
        targets
    }
}

impl Graph {
    /// The services that the repository deploys at `address`, and the port that they listen on.
    pub fn deployed_at(&self, caller: ServiceId, address: &Address) -> (Vec<ServiceId>, Option<u16>) {
        let registered = address.host.as_ref().and_then(|name| self.targets.registered.get(name));
        match (self.host(caller, address), registered) {
            (Some(host), _) if registered.is_none() || address.scheme.as_deref() != Some("lb") => {
                let mapped = host
                    .ports
                    .iter()
                    .find(|(written, _)| address.port.map_or(host.ports.len() == 1, |port| port == *written));
                (
                    host.services.clone(),
                    mapped.map(|(_, listening)| *listening).or(address.port).or(address.usual_port()),
                )
            }
            (_, registered) => (registered.cloned().unwrap_or_default(), None),
        }
    }

    /// As [`Self::deployed_at`], but a host outside the repository becomes a service too.
    pub(super) fn services_at(&mut self, caller: ServiceId, address: &Address) -> (Vec<ServiceId>, Option<u16>) {
        let deployed = self.deployed_at(caller, address);
        let (Some(name), true) = (&address.host, deployed.0.is_empty() && !address.is_local()) else { return deployed };
        let alias = self.host(caller, address).and_then(|host| host.alias_of.as_ref()).unwrap_or(name);
        let in_cluster = alias.ends_with(".svc") || alias.contains(".svc.cluster.");
        let name = if in_cluster { alias.split('.').next().unwrap_or(alias) } else { alias }.to_string();
        let id = *self.targets.outside.entry(name.clone()).or_insert(self.variant.services.len());
        if id == self.variant.services.len() {
            self.variant.services.push(Service { name, kind: ServiceKind::External, ..Service::default() });
            self.routes.push(Routes::default());
        }
        (vec![id], address.port)
    }

    fn host(&self, caller: ServiceId, address: &Address) -> Option<&Host> {
        let candidates = self.targets.hosts.get(address.host.as_ref()?)?;
        candidates.iter().map(|index| &self.variant.hosts[*index]).find(|host| self.variant.can_see(caller, host))
    }
}
