//! How many addresses a proxy finds behind its upstreams' names.

use std::net::Ipv4Addr;

use super::container::Container;
use super::routes::Upstream;
use crate::model::{Servers, Span};

#[derive(Default)]
pub struct Addresses {
    pub count: u32,
    /// A name that the repository doesn't decide may have more than one.
    pub may_be_more: bool,
    /// The service whose replicas add to the count, and where they are set.
    pub replicated: Option<(String, Option<Span>)>,
}

impl Addresses {
    pub fn of(upstreams: &[Upstream], container: &Container) -> Self {
        let Container { variant, id, .. } = container;
        let mut addresses = Self::default();
        for Upstream { address, .. } in upstreams {
            let name = address.host.as_deref().unwrap_or("");
            let mut count = 0u32;
            match variant.resolve(*id, name).filter(|host| !host.services.is_empty()) {
                Some(host) if host.address_per_replica => {
                    for service in host.services.iter().map(|service| &variant.services[*service]) {
                        let replicas = service.replicas.get().unwrap_or(1);
                        count = count.saturating_add(replicas);
                        addresses.may_be_more |= service.replicas.is_unknown() || service.scale_reason.is_some();
                        if replicas > 1 {
                            addresses.replicated = Some((service.name.clone(), service.replicas.span()));
                        }
                    }
                }
                Some(_) => {}
                None => addresses.may_be_more |= !address.is_local() && name.parse::<Ipv4Addr>().is_err(),
            }
            addresses.count = addresses.count.saturating_add(count.max(1));
        }
        addresses
    }
}

/// Set when a retry has another server to move on to.
pub fn several(count: u32) -> Option<Servers> {
    (count > 1).then_some(Servers { count, span: None, memory: None })
}
