use std::collections::BTreeSet;

use super::context::Context;
use super::settings::{Objectives, Share};
use crate::graph::EndpointId;
use crate::model::{Finding, Outcome, ServiceId, Trigger, spoken};
use crate::trace::{Failing, Tracer, reaching};

/// One tier of a series, with how often it is up and why.
struct Factor {
    share: Share,
    label: String,
}

pub fn check(context: &Context) -> Vec<Finding> {
    let targets = context.settings.objectives.iter().filter_map(|(name, objectives)| Some((name, objectives.slo?)));
    let services = targets.flat_map(|(name, slo)| context.graph.named(name).map(move |service| (service, slo)));
    services.filter_map(|(service, slo)| unreachable(context, service, slo)).collect()
}

fn unreachable(context: &Context, service: ServiceId, slo: Share) -> Option<Finding> {
    let product = |factors: &[Factor]| factors.iter().map(|factor| factor.share.up).product::<f64>();
    let (request, factors) =
        series(context, service).into_iter().min_by(|a, b| product(&a.1).total_cmp(&product(&b.1)))?;
    let allowed = Some(product(&factors)).filter(|allowed| *allowed < slo.up - 1e-12)?;
    let (name, window) = (context.graph.name(service), context.settings.slo_window);
    let minutes = |up: f64| format!("{:.1} minutes", (1.0 - up) * window / 60.0);
    let period = if window >= 86_400.0 { format!("{} days", window / 86_400.0) } else { spoken(window) };
    let label = format!("{} leaves an error budget of {} in {period}", percent(slo.up), minutes(slo.up));
    let mut finding = context.site_finding(service, slo.span, name, &label);
    for (index, factor) in factors.iter().enumerate() {
        finding.show(factor.share.span, format!("{}{}", if index == 0 { "" } else { "× " }, factor.label));
    }
    finding.message = format!(
        "{name} aims at {}, but what {request} needs in series allows {}: {} down in {period}",
        percent(slo.up),
        percent(allowed),
        minutes(allowed)
    );
    finding.help = "put a fallback around a dependency, make one more available, or lower the target".into();
    Some(finding)
}

/// For each of the service's routes, the tiers that must all be up: the service, and its hard dependencies.
fn series(context: &Context, service: ServiceId) -> Vec<(String, Vec<Factor>)> {
    let graph = context.graph;
    let rated = context.settings.objectives.keys().flat_map(|name| graph.named(name));
    let rated: Vec<ServiceId> = rated.filter(|other| *other != service).collect();
    let routes = entries(context, service);
    let needed: Vec<BTreeSet<EndpointId>> = rated.iter().map(|other| failing_with(context, &routes, *other)).collect();
    let of_route = |route: &EndpointId| {
        let hard: Vec<ServiceId> =
            rated.iter().zip(&needed).filter(|(_, by)| by.contains(route)).map(|(other, _)| *other).collect();
        // A dependency that is rated only by its own target stands for all that is behind it.
        let stands_for = |front: ServiceId, behind: ServiceId| {
            front != behind
                && own_availability(context, front).is_none()
                && !failing_with(context, &entries(context, front), behind).is_empty()
        };
        let counted = hard.iter().filter(|behind| !hard.iter().any(|front| stands_for(*front, **behind)));
        let factors =
            counted.filter_map(|other| own_availability(context, *other).or_else(|| target_of(context, *other)));
        (graph.endpoint(*route).label(), own_availability(context, service).into_iter().chain(factors).collect())
    };
    let alone = ("a request".to_string(), own_availability(context, service).into_iter().collect());
    routes.iter().map(of_route).chain([alone]).collect()
}

/// Its requests and jobs; for code that wasn't read, the calls that its environment suggests.
fn entries(context: &Context, service: ServiceId) -> Vec<EndpointId> {
    let is_read = context.graph.service(service).behaviour.is_some();
    let own = context.graph.endpoints().filter(|(_, endpoint)| endpoint.service == service);
    let entries =
        own.filter(|(_, endpoint)| !is_read || matches!(endpoint.route.trigger, Trigger::Request(_) | Trigger::Job));
    entries.map(|(id, _)| id).collect()
}

/// The routes that fail while `dependency` is down. One with a fallback doesn't.
fn failing_with(context: &Context, routes: &[EndpointId], dependency: ServiceId) -> BTreeSet<EndpointId> {
    let relevant = reaching(context.graph, dependency);
    let mut tracer = Tracer::new(context.graph, Failing::Service(dependency), Outcome::Refused, &relevant);
    routes.iter().copied().filter(|route| relevant.contains(route) && !tracer.request(*route).answer.is_ok()).collect()
}

fn objectives<'c>(context: &'c Context, service: ServiceId) -> Option<&'c Objectives> {
    context.settings.objectives.get(context.graph.name(service))
}

fn target_of(context: &Context, service: ServiceId) -> Option<Factor> {
    let share = objectives(context, service)?.slo?;
    Some(Factor { share, label: format!("{} for {}, its own target", percent(share.up), context.graph.name(service)) })
}

fn own_availability(context: &Context, id: ServiceId) -> Option<Factor> {
    let (given, service) = (objectives(context, id)?, context.graph.service(id));
    let (share, reason) = match (given.availability, service.replicas.get().unwrap_or(1)) {
        (Some(share), _) => (share, String::new()),
        (None, ..=1) => (given.replica_availability?, String::new()),
        (None, replicas) if service.hosting.single_host || !service.hosting.spread => (
            given.replica_availability?,
            format!(": its {replicas} replicas can share a machine, so they count as one"),
        ),
        (None, replicas) => {
            let one = given.replica_availability?;
            let up = 1.0 - (1.0 - one.up).powf(replicas.into());
            (Share { up, ..one }, format!(": {replicas} replicas on different nodes"))
        }
    };
    Some(Factor { share, label: format!("{} for {}{reason}", percent(share.up), service.name) })
}

fn percent(share: f64) -> String {
    // Enough digits to show two past the last nine.
    let digits = (1.0 - ((1.0 - share) * 100.0).log10()).clamp(1.0, 6.0).ceil() as usize;
    format!("{}%", format!("{:.digits$}", share * 100.0).trim_end_matches('0').trim_end_matches('.'))
}
