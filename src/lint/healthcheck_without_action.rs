use super::context::Context;
use crate::model::{Finding, ProbeKind};

const HELP: &str =
    "have its dependants wait for `condition: service_healthy`, or exit when unhealthy so that `restart` applies";

pub fn check(context: &Context) -> Vec<Finding> {
    let found = context.graph.services().filter_map(|(id, service)| {
        let probe = service.probes.iter().find(|probe| probe.kind == ProbeKind::Unused)?;
        Some(Finding {
            message: format!("nothing acts on the health check of {}", service.name),
            help: HELP.into(),
            ..context.site_finding(id, probe.origin.span, &service.name, "`restart` ignores this")
        })
    });
    found.collect()
}
