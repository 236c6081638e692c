use super::context::Context;
use crate::model::Finding;

pub fn check(context: &Context) -> Vec<Finding> {
    context
        .graph
        .services()
        .filter_map(|(id, service)| {
            let replicas = service.replicas.get().filter(|replicas| *replicas > 1)?;
            let hosting = &service.hosting;
            let (risk, help) = if hosting.single_host || !hosting.spread {
                ("sit on one machine", "spread them over machines")
            } else if !hosting.disruption_budget {
                ("be evicted at once", "add a PodDisruptionBudget")
            } else {
                return None;
            };
            Some(Finding {
                message: format!("all {replicas} replicas of {} can {risk}", service.name),
                help: help.into(),
                ..context.site_finding(
                    id,
                    service.replicas.span().or(service.span)?,
                    &service.name,
                    "these can fail together",
                )
            })
        })
        .collect()
}
