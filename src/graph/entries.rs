//! The requests that can arrive from outside: at a proxy, from a probe, or as `trace` asks.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::link::rewritten;
use super::routes::Arrival;
use super::{EndpointId, Graph};
use crate::model::{Body, Method, Methods, Request, ServiceId, Trigger, grpc_path};

const MOST_SAMPLES: usize = 4096;
const MANY_ROUTES: usize = 300;

type Samples = BTreeSet<(Option<u16>, String, Method)>;

impl Graph {
    /// Sends each proxy a request for every route of its own and of the services behind it.
    pub(super) fn add_proxy_entries(&mut self) {
        let called: BTreeSet<ServiceId> = self.edges.iter().map(|(_, target)| *target).collect();
        let mut known = FxHashMap::default();
        for proxy in 0..self.routes.len() {
            if self.routes[proxy].all.iter().any(|(route, _)| route.forwards) {
                // Only its known callers can make an inner proxy carry a POST.
                let open = self.service(proxy).exposed || !called.contains(&proxy);
                for &(port, ref path, method) in &*self.samples(proxy, &mut known) {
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
                    let arrival = Arrival { method, path: &path, port: own.port, past_proxy: false };
                    if let (handlers, false) = self.handlers(service, arrival) {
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
            None => self.samples(service, &mut FxHashMap::default()).iter().map(|(_, path, _)| path.clone()).collect(),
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

    fn samples(&self, service: ServiceId, known: &mut FxHashMap<ServiceId, Rc<Samples>>) -> Rc<Samples> {
        if let Some(samples) = known.get(&service) {
            return samples.clone();
        }
        known.insert(service, Rc::default());
        let mut samples = Samples::new();
        let mut plain_areas = BTreeSet::new();
        for (route, _) in &self.routes[service].all {
            let Trigger::Request(matcher) = &route.trigger else { continue };
            // Of a large service's routes that call no other service, a read and a write in each area stand for all.
            let is_plain =
                || !route.body.any(&|step| matches!(step, Body::Call(call) if !call.protocol.is_datastore()));
            let area = || {
                (
                    matcher.path.sample().split('/').nth(1).map(String::from),
                    matcher.methods & Methods::IDEMPOTENT == Methods::NONE,
                )
            };
            if self.routes[service].all.len() > MANY_ROUTES && is_plain() && !plain_areas.insert(area()) {
                continue;
            }
            let kinds = [matcher.methods & Methods::IDEMPOTENT, matcher.methods - Methods::IDEMPOTENT];
            let methods = kinds.iter().filter_map(|methods| methods.iter().next());
            samples.extend(methods.map(|method| (matcher.port, matcher.path.sample(), method)));
            route.body.each_call(&mut |call| {
                let Request::Forwarded { strip, add } = &call.request else { return };
                for target in self.deployed_at(service, &call.address).0 {
                    for (_, path, method) in
                        self.samples(target, known).iter().filter(|(.., method)| matcher.methods.has(*method))
                    {
                        let outer = rewritten(path, add, strip);
                        if samples.len() < MOST_SAMPLES && matcher.path.matches(&outer) {
                            samples.insert((matcher.port, outer, *method));
                        }
                    }
                }
            });
        }
        let samples = Rc::new(samples);
        known.insert(service, samples.clone());
        samples
    }
}
