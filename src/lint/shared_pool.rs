use std::collections::BTreeMap;

use super::context::Context;
use crate::graph::CallSite;
use crate::model::Finding;

pub fn check(context: &Context) -> Vec<Finding> {
    let mut pools: BTreeMap<_, BTreeMap<String, &CallSite>> = BTreeMap::new();
    for site in &context.sites {
        if let (Some(pool), Some(target)) = (site.link.call.pool, context.target(site)) {
            pools.entry((context.caller(site), pool)).or_default().entry(target).or_insert(site);
        }
    }
    pools
        .into_iter()
        .filter(|(_, targets)| targets.len() > 1)
        .map(|((service, pool), targets)| {
            let mut finding = context.site_finding(service, pool, context.graph.name(service), "the pool");
            for (target, site) in &targets {
                finding.show(site.link.call.span, format!("a call to {target} draws on it"));
            }
            finding.message = format!("{} calls {} dependencies through one pool", finding.service, targets.len());
            finding.help = "give each dependency its own pool".into();
            finding
        })
        .collect()
}
