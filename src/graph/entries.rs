//! The requests that can arrive from outside: at a proxy, from a probe, or as `trace` asks.

use std::collections::BTreeSet;

use super::routes::Arrival;
use super::samples::{Sample, Sampler};
use super::{EndpointId, Graph, Routing};
use crate::model::{Method, Methods, ServiceId, ServiceKind, grpc_path};

impl Graph {
    /// Sends each proxy a request for every route of its own and of the services behind it.
    pub(super) fn add_proxy_entries(&mut self) {
        let called: BTreeSet<ServiceId> = self.edges.iter().map(|(_, target)| *target).collect();
        let mut sampler = Sampler::default();
        for proxy in 0..self.routes.len() {
            if self.routes[proxy].all.iter().any(|(route, _)| route.forwards) {
                // Only its known callers can make an inner proxy carry a POST.
                let is_beside_code =
                    !self.service(proxy).sidecars.is_empty() && self.service(proxy).kind != ServiceKind::Proxy;
                let open = (self.service(proxy).exposed || !called.contains(&proxy)) && !is_beside_code;
                for &Sample { port, ref path, method, .. } in &*sampler.samples(self, proxy) {
                    if open || method.is_idempotent() {
                        self.handlers(proxy, Arrival { method: Some(method), path, port, past_proxy: false });
                    }
                }
            }
        }
    }

    pub(super) fn add_probes(&mut self) {
        for service in 0..self.routes.len() {
            for (index, probe) in self.service(service).probes.clone().iter().enumerate() {
                for own in probe.contacts.iter().filter(|address| address.is_local()) {
                    let grpc = own.path.strip_prefix("/grpc.").and_then(|call| call.split_once('/'));
                    let path = grpc.map_or(own.path.clone(), |(service, method)| grpc_path(service, method));
                    let method = grpc.is_none().then_some(Method::Get);
                    let arrival =
                        Arrival { method, path: &path, port: own.port.or(own.usual_port()), past_proxy: false };
                    if let (handlers, Routing::Known) = self.handlers(service, arrival) {
                        self.probed.entry((service, index)).or_default().extend(handlers);
                    }
                }
            }
        }
    }

    /// The endpoints at which such a request enters `service`. What isn't given can be anything.
    pub fn entries(&mut self, service: ServiceId, method: Option<Method>, path: Option<&str>) -> Vec<EndpointId> {
        if method.is_none() && path.is_none() {
            return self.endpoints().filter(|(_, endpoint)| endpoint.service == service).map(|(id, _)| id).collect();
        }
        let paths = match path {
            Some(path) => BTreeSet::from([path.split('?').next().unwrap_or(path).to_string()]),
            None => Sampler::default().samples(self, service).iter().map(|sample| sample.path.clone()).collect(),
        };
        let mut entries = BTreeSet::new();
        for port in self.routes[service].ports() {
            for path in &paths {
                for method in method.map_or(Methods::ALL, Methods::from).iter().map(Some) {
                    entries.extend(self.handlers(service, Arrival { method, path, port, past_proxy: false }).0);
                }
            }
        }
        self.link_pending();
        entries.into_iter().collect()
    }
}
