use super::context::Context;
use crate::model::{Finding, Outcome};
use crate::trace::{Failing, Tracer};
use rustc_hash::FxHashSet;

pub fn check(context: &Context) -> Vec<Finding> {
    let no_handlers = FxHashSet::default();
    context
        .breakers()
        .filter_map(|(site, layer, breaker)| {
            let route = &context.graph.endpoint(site.endpoint).route;
            let mut tracer = Tracer::new(context.graph, Failing::Link(site.link.id), Outcome::Open, &no_handlers);
            if route.forwards || layer.raises.is_none() || !tracer.request(site.endpoint).raised {
                return None;
            }
            let mut finding = context.site_finding(context.caller(site), breaker.span, &layer.symbol, "the breaker");
            finding.show(site.link.call.span, "nothing catches its refusal of this call");
            finding.target = context.target(site);
            finding.message = format!("{} has no fallback for an open breaker", finding.service);
            finding.help = "catch the breaker's error, and answer with a cached or reduced result".into();
            Some(finding)
        })
        .collect()
}
