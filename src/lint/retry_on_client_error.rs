use rustc_hash::FxHashSet;

use super::context::{Context, Retrying};
use super::wording;
use crate::model::{Finding, Layer, LayerKind, Outcome, Protocol};
use crate::trace::{Failing, Tracer};

/// Answers that the same request will get again.
const LASTING: [u16; 4] = [400, 404, 403, 422];

pub fn check(context: &Context) -> Vec<Finding> {
    context.retrying_layers().filter_map(|uses| pointless(context, uses)).collect()
}

fn retried_status(context: &Context, retrying: &Retrying) -> Option<u16> {
    let site = &context.sites[retrying.site];
    let enclosing = site.enclosing.filter(|_| site.link.call.protocol == Protocol::Http)?;
    let certain = retrying.retry.on.outcomes - retrying.retry.doubtful;
    let no_handlers = FxHashSet::default();
    LASTING.into_iter().filter(|status| certain.has(Outcome::Status(*status))).find(|status| {
        let fault = Outcome::Status(*status);
        let mut tracer = Tracer::new(context.graph, Failing::Link(site.link.id), fault, &no_handlers);
        tracer.part(context.caller(site), enclosing);
        tracer
            .retried
            .iter()
            .any(|retried| std::ptr::eq::<Layer>(retried.layer, retrying.layer) && retried.outcome == fault)
    })
}

fn pointless(context: &Context, mut uses: Vec<&Retrying>) -> Option<Finding> {
    uses.retain(|retrying| retrying.layer.kind != LayerKind::Job && retried_status(context, retrying).is_some());
    let first = uses.first().filter(|_| !context.only_connects(&uses))?;
    let status = retried_status(context, first)?;
    let location = first.retry.on_span.unwrap_or(first.layer.span);
    let mut finding = context.layer_finding(&uses, location, format!("this retries a {status}"));
    let target = wording::target_or_unknown(&finding.target);
    finding.message = format!("{} retries a {status} from {target}, which will answer the same again", finding.service);
    finding.help = "retry only connection failures, timeouts, 408, 429 and 5xx".into();
    Some(finding)
}
