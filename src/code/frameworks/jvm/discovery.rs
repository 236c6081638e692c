//! The service registry, the config server and the identity provider.

use super::properties;
use crate::code::eval::{Evaluator, Given};
use crate::model::{Address, Connection, Protocol};

/// A jar talks to these just by being there.
pub fn connect(evaluator: &mut Evaluator) {
    let settings = [
        ("eureka", "eureka.client.service-url.defaultZone"),
        ("config", "spring.cloud.config.uri"),
        ("config", "spring.config.import"),
    ];
    let providers = properties::under(evaluator, "spring.security.oauth2.client.provider").into_iter();
    let providers = providers.filter(|(key, _)| key.ends_with("issueruri") || key.ends_with("tokenuri"));
    for (jar, key) in settings.into_iter().chain(providers.map(|(_, written)| ("oauth2", &*written.key))) {
        let Some((url, span)) =
            properties::get(evaluator, key).filter(|_| super::project(evaluator).build.jar(&[jar]).is_some())
        else {
            continue;
        };
        let url = url.to_str().text;
        let address = Address::parse(url.find("http").map_or("", |start| &url[start..]));
        if address.host.is_some() {
            evaluator.add_connection(Connection { address, protocol: Protocol::Opaque, span });
        }
    }
}

/// The servers that are listed for the service which a `stork://` address names.
pub fn listed_for<'a>(evaluator: &mut Evaluator<'a>, url: &str) -> Option<Given<'a>> {
    let service = url.strip_prefix("stork://")?;
    properties::get(evaluator, &format!("quarkus.stork.{service}.service-discovery.address-list"))
}
