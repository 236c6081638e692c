use super::context::Context;
use super::retrying::Retrying;
use crate::model::{Finding, LayerKind, Method, Outcome, Protocol, Severity};
use crate::trace::Tracer;

/// Answers that the same request will get again.
const LASTING: [u16; 4] = [400, 404, 403, 422];

pub fn check(context: &Context) -> Vec<Finding> {
    context.retrying_layers().filter_map(|uses| pointless(context, uses)).collect()
}

fn retried_status(context: &Context, retrying: &Retrying) -> Option<Outcome> {
    let site = &context.sites[retrying.site];
    if site.link.call.protocol != Protocol::Http {
        return None;
    }
    let certain = retrying.retry.on.outcomes - retrying.retry.doubtful;
    LASTING.into_iter().map(Outcome::Status).filter(|fault| certain.has(*fault)).find(|fault| {
        let mut tracer = Tracer::of_call(context.graph, site.link, *fault);
        tracer.around(site);
        tracer.retried_by(retrying.layer).any(|seen| seen == *fault)
    })
}

fn pointless(context: &Context, mut uses: Vec<&Retrying>) -> Option<Finding> {
    uses.retain(|retrying| !retrying.layer.of_platform && retried_status(context, retrying).is_some());
    // Whatever a service answers while it comes up is worth waiting out.
    let is_at_start = context.only_connects(&uses);
    let only_asks = |retrying: &&Retrying| {
        let link = context.sites[retrying.site].link;
        retrying.retry.reconnects || link.call.connects || link.method == Some(Method::Get)
    };
    let first = uses.first().filter(|_| !(is_at_start && uses.iter().all(only_asks)))?;
    let status = retried_status(context, first)?;
    let location = first.retry.on_span.unwrap_or(first.layer.span);
    let mut finding = context.layer_finding(&uses, location, format!("this retries a {status}"));
    finding.trial.iter_mut().for_each(|trial| trial.fault = status);
    let target = finding.callee();
    finding.message = format!(
        "{} retries a {status} from {target}, though the same request will get the same answer",
        finding.service
    );
    // A queue that runs a job again after any error does so unasked.
    if is_at_start || first.layer.kind == LayerKind::Job && first.retry.on_span.is_none() {
        finding.severity = Severity::Note;
    }
    finding.help = "retry only connection failures, timeouts, 408, 429 and 5xx".into();
    Some(finding)
}
