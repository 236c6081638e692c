//! The calls of a service whose code was not read, as its environment, its command and its URLs suggest them.

use std::sync::Arc;

use super::Graph;
use crate::model::{
    Address, Body, Call, HOLE, Layer, LayerKind, Protocol, Route, ServiceId, ServiceKind, Setting, Text, Trigger,
};

const ADDRESS_WORDS: &[&str] = &[
    "HOST", "ADDR", "URL", "URI", "ENDPOINT", "SERVER", "SERVICE", "BROKER", "DSN", "CONNECT", "BACKEND", "UPSTREAM",
    "NODES",
];

/// Variables that say where a service is found, not whom it calls.
const OWN_ADDRESS_WORDS: &[&str] = &[
    "PUBLIC",
    "ORIGIN",
    "REDIRECT",
    "ADVERTISE",
    "CORS",
    "LISTEN",
    "EXTERNAL",
    "CALLBACK",
    "DOMAIN",
    "ALLOWED",
    "NO_PROXY",
    "ROOT_URL",
    "SITE_URL",
    "SERVICE_NAME",
];

impl Graph {
    pub(super) fn suggested_route(&self, caller: ServiceId) -> Option<Route> {
        let service = self.service(caller);
        let variables = service.environment.values.iter().map(|(name, text)| (name.to_ascii_uppercase(), text));
        let words = service.command.iter().chain(&service.mentioned).map(|word| (String::new(), word));
        let calls: Vec<Body> = variables
            .chain(words)
            .filter(|(name, text)| {
                names_its_host(name, text) || !OWN_ADDRESS_WORDS.iter().any(|word| name.contains(word))
            })
            .filter_map(|(name, text)| self.suggested_call(caller, &name, text))
            .collect();
        (!calls.is_empty()).then_some(Route {
            trigger: Trigger::Unreached,
            span: service.span?,
            symbol: service.name.as_str().into(),
            body: Body::Choice(calls),
            forwards: false,
            stops_with_caller: false,
        })
    }

    fn suggested_call(&self, caller: ServiceId, variable: &str, text: &Text) -> Option<Body> {
        let flag_value = text.value.strip_prefix('-').and_then(|flag| flag.split_once('='));
        let address = Address::parse(flag_value.map_or(&text.value, |(_, value)| value));
        let named_like_address = ADDRESS_WORDS.iter().any(|word| variable.contains(word));
        let (deployed, _) = self.deployed_at(caller, &address);
        let is_address = match deployed[..] {
            [] => named_like_address && address.scheme.is_some() && address.host.is_some() && !address.is_local(),
            _ => named_like_address || address.scheme.is_some() || address.port.is_some(),
        };
        if !is_address || deployed.contains(&caller) {
            return None;
        }
        let (span, symbol): (_, Arc<str>) = (text.origin.span, variable.into());
        let protocol = match deployed.first().map(|target| self.service(*target).kind) {
            Some(ServiceKind::Database) => Protocol::Database,
            Some(ServiceKind::Cache) => Protocol::Cache,
            Some(ServiceKind::Broker) => Protocol::Broker,
            _ => Protocol::Http,
        };
        // A store often shares an environment file with the application, and calls nothing that is named there.
        if matches!(self.service(caller).kind, ServiceKind::Database | ServiceKind::Cache)
            && !deployed.iter().any(|callee| self.may_be_peer(caller, *callee, variable))
        {
            return None;
        }
        let address = Address { path: HOLE.into(), ..address };
        let call = Call { protocol, ..Call::new(span, symbol.clone(), "code that was not read", address) };
        let client = Layer {
            timeout: Setting::Unknown(text.origin.clone()),
            ..Layer::new(LayerKind::Client, call.library.clone(), span, symbol)
        };
        Some(Body::Call(Arc::new(call)).within(client))
    }

    /// Whether a store's address in `variable` is meant for `store`: the callee itself isn't given the same one.
    fn may_be_peer(&self, store: ServiceId, callee: ServiceId, variable: &str) -> bool {
        let written = |service| {
            let mut values = self.service(service).environment.values.iter();
            values.find(|(name, _)| name.eq_ignore_ascii_case(variable)).map(|(_, text)| text.origin.span)
        };
        let is_store =
            matches!(self.service(callee).kind, ServiceKind::Database | ServiceKind::Cache | ServiceKind::Broker);
        is_store && (written(store).is_none() || written(store) != written(callee))
    }
}

/// `BILLING_PUBLIC_URL=http://billing` is where billing is found, whoever is given it.
fn names_its_host(variable: &str, text: &Text) -> bool {
    let host = Address::parse(&text.value).host.map(|host| host.to_ascii_uppercase().replace('-', "_") + "_");
    host.is_some_and(|host| variable.starts_with(&host))
}
