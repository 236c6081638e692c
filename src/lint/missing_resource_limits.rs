use super::context::Context;
use crate::model::{Finding, Service};

pub fn check(context: &Context) -> Vec<Finding> {
    let services = &context.graph.variant.services;
    let is_container = |service: &Service| service.hosting.single_host || service.namespace.is_some();
    let shares_host = |service: &Service| {
        service.namespace.is_some() || services.iter().filter(|other| other.hosting.single_host).count() > 1
    };
    let unlimited = services
        .iter()
        .enumerate()
        .filter(|(_, service)| is_container(service) && shares_host(service) && !service.hosting.memory_limited);
    unlimited
        .filter_map(|(id, service)| {
            Some(Finding {
                message: format!("{} can take all of its host's memory", service.name),
                help: "set a memory limit".into(),
                ..context.site_finding(id, service.span?, &service.name, "no memory limit")
            })
        })
        .collect()
}
