use super::context::Context;
use super::retrying::Retrying;
use super::wording;
use crate::graph::{CallSite, Graph, Link};
use crate::model::{Finding, IdempotencyKey, LayerKind, Outcomes, Protocol, Request, Severity, Trigger};

pub fn check(context: &Context) -> Vec<Finding> {
    // The outermost unsafe layer comes first at each site, and speaks for the call.
    let at_sites = context.retrying.chunk_by(|a, b| a.site == b.site);
    at_sites.filter_map(|layers| layers.iter().find_map(|retrying| repeated_write(context, retrying))).collect()
}

fn repeated_write(context: &Context, retrying: &Retrying) -> Option<Finding> {
    let (site, layer, retry) = (&context.sites[retrying.site], retrying.layer, retrying.retry);
    let (link, call) = (site.link, &site.link.call);
    let method = link.method.filter(|method| !method.is_idempotent() && call.protocol == Protocol::Http)?;
    let faults: Outcomes = retrying.faults.iter().filter(|fault| fault.may_have_acted()).collect();
    let fresh_key = match call.key {
        IdempotencyKey::Absent => None,
        IdempotencyKey::Made { at, span } if at > layer.entered => Some(span),
        _ => return None,
    };
    let forwarded = matches!(call.request, Request::Forwarded { .. });
    if faults.is_empty() || call.only_reads || (forwarded && !can_carry_write(context.graph, site)) {
        return None;
    }
    if is_declared_safe(context, site, 0) {
        return None;
    }
    let by_proxy = matches!(layer.kind, LayerKind::Proxy | LayerKind::Mesh);
    let setting = if by_proxy { retry.on_span.unwrap_or(layer.retry_span()) } else { layer.retry_span() };
    let written_in_proxy = by_proxy && (forwarded || retry.on_span.or(retry.attempts.span()).is_some());
    let asked = call.asked_at.as_ref().map_or((call.span, &call.symbol), |(span, symbol)| (*span, symbol));
    let (location, symbol) = if written_in_proxy { (setting, &layer.symbol) } else { asked };
    let mut finding = context.finding(context.caller(site), location, symbol);
    finding.severity = Severity::Error;
    finding.target = context.target(site);
    finding.attempts = retry.attempts.get().filter(|attempts| *attempts != crate::model::UNLIMITED).map(u64::from);
    if asked.0 != call.span {
        finding.show(asked.0, format!("this asks for a {method}"));
    }
    finding.show(setting, wording::attempts(layer));
    finding.show(layer.retry_span(), if retry.attempts.span().is_some() { "the count" } else { "what is retried" });
    if layer.span.file != setting.file {
        finding.show(layer.span, format!("{} applies it here", layer.name));
    }
    if let Some(made) = fresh_key.filter(|made| *made != call.span) {
        finding.show(made, "the key is made anew on each attempt");
    }
    let key = if fresh_key.is_some() { "with a new idempotency key each time" } else { "with no idempotency key" };
    finding.show(call.span, format!("the {method}, {key}"));
    finding.message = format!(
        "a {method} to {} is sent again after {}, {key}",
        wording::target_or_unknown(&finding.target),
        wording::failures(faults)
    );
    finding.help = match (fresh_key, &layer.advice.spare_writes) {
        (Some(_), _) => "make the key once, outside what is retried, and pass it in".into(),
        (None, Some(clause)) if by_proxy => clause.clone(),
        (None, Some(clause)) => format!("send an Idempotency-Key that is made once, or {clause}"),
        (None, None) => "send an Idempotency-Key that is made once, or retry only when nothing was sent".into(),
    };
    finding.assume_all(&layer.assumptions);
    if (faults - retry.doubtful).is_empty() {
        finding.assume("a condition on the retry can't be worked out, and is taken to allow it");
    }
    Some(finding)
}

/// Whether the settings name the path that is called, or every route at which the write can end.
fn is_declared_safe(context: &Context, site: &CallSite, depth: u32) -> bool {
    let (graph, settings, link) = (context.graph, context.settings, site.link);
    let Some(target) = context.target(site).filter(|_| !settings.safe_routes.is_empty()) else { return false };
    let (_, path) = graph.endpoint(site.endpoint).sends(&link.call);
    let ends_safely = |handler: &crate::graph::EndpointId| match &*graph.endpoint(*handler).route {
        route if route.forwards => {
            depth < 4 && graph.call_sites(*handler).iter().all(|site| is_declared_safe(context, site, depth + 1))
        }
        route => matches!(&route.trigger, Trigger::Request(own) if settings.is_safe(&target, &own.path.sample())),
    };
    settings.is_safe(&target, &path) || !link.handlers.is_empty() && link.handlers.iter().all(ends_safely)
}

/// Whether a write that a proxy passes on has a handler to reach, and comes with no key that is known.
fn can_carry_write(graph: &Graph, site: &CallSite) -> bool {
    fn arrives(graph: &Graph, link: &Link, depth: u32) -> bool {
        let goes_on = |handler: &crate::graph::EndpointId| {
            let sites = graph.call_sites(*handler);
            !graph.endpoint(*handler).route.forwards || sites.iter().any(|site| arrives(graph, site.link, depth + 1))
        };
        !link.unrouted && (link.handlers.is_empty() || depth > 4 || link.handlers.iter().any(goes_on))
    }
    let reads = graph.endpoint(site.endpoint).request.as_ref().is_some_and(|(_, path)| crate::model::only_reads(path));
    !reads && arrives(graph, site.link, 0)
}
