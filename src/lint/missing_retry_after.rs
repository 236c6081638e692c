use super::context::Context;
use crate::model::Finding;

pub fn check(context: &Context) -> Vec<Finding> {
    context
        .behaviours()
        .flat_map(|(service, behaviour)| {
            behaviour.bare_throttles.iter().map(move |site| Finding {
                message: format!("{} answers 429 without saying when to come back", context.graph.name(service)),
                help: "send a `Retry-After` header".into(),
                ..context.site_finding(service, site.span, &site.symbol, "no `Retry-After`")
            })
        })
        .collect()
}
