use rustc_hash::FxHashSet;

use super::context::Context;
use crate::model::{Finding, Layer, LayerKind, Outcome};
use crate::trace::{Failing, Tracer};

pub fn check(context: &Context) -> Vec<Finding> {
    let no_handlers = FxHashSet::default();
    let found = context.breakers().filter_map(|(site, _, breaker)| {
        let mut tracer = Tracer::new(context.graph, Failing::Link(site.link.id), Outcome::Open, &no_handlers);
        tracer.part(context.caller(site), site.enclosing?);
        // A job that runs again later is the right answer to an open breaker.
        let layer = site.layers.iter().filter(|layer| layer.kind != LayerKind::Job).find(|layer| {
            layer.retry.as_ref().is_some_and(|retry| !retry.doubtful.has(Outcome::Open))
                && tracer
                    .retried
                    .iter()
                    .any(|retried| retried.outcome == Outcome::Open && std::ptr::eq::<Layer>(retried.layer, &****layer))
        })?;
        let mut finding =
            context.site_finding(context.caller(site), layer.span, &layer.symbol, "this retries the breaker's refusal");
        finding.show(breaker.span, "the breaker");
        finding.target = context.target(site);
        finding.message = format!("{} retries while its breaker is open", finding.service);
        finding.help = "leave the open breaker's error out of what is retried".into();
        Some(finding)
    });
    found.collect()
}
