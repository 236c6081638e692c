use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use crate::advice::{Adviser, Plan, Step};
use crate::graph::{CallSite, Endpoint, EndpointId, Routing};
use crate::hints::HINTS;
use crate::model::{
    Chain, Finding, Layer, LayerKind, Outcome, Outcomes, Protocol, Retry, ServiceId, Severity, Span, Trigger,
};
use crate::trace::{Count, Failing, Hop, Load, Tracer, distinct_faults};
use crate::wording;

/// A retrying layer and what it calls.
type Stretch = (Span, Option<ServiceId>);

pub(super) struct Multiplied {
    pub finding: Finding,
    /// Some layer on the way has a breaker or a written budget.
    pub is_guarded: bool,
}

pub fn check(context: &Context) -> Vec<Finding> {
    // Advice takes many traces, so only the worst chain of each cause gets it.
    let mut findings = super::merge::same_causes(chains(context).into_iter().map(|chain| chain.finding));
    let site_of = |finding: &Finding| {
        context.sites.iter().position(|site| Some(site.link.id) == finding.trial.map(|trial| trial.link))
    };
    findings.sort_by_cached_key(|finding| (Reverse(super::merge::harm(finding)), site_of(finding)));
    // A library's own shared client is one layer, though it goes by the name of each function that uses it.
    let mut chains = FxHashSet::default();
    findings.retain(|finding| chains.insert((finding.location, finding.cause, finding.target.clone())));
    findings.sort_by_cached_key(site_of);
    let ends = |finding: &Finding| context.graph.leading_to(site_of(finding).map(|site| context.sites[site].endpoint));
    let relevant: Vec<_> = findings.iter().map(ends).collect();
    let mut plans = Vec::new();
    for (finding, relevant) in findings.iter_mut().zip(&relevant) {
        let plan = advise(context, finding, relevant, &plans);
        plans.extend(plan);
    }
    findings
}

/// A layer that one finding turns off isn't tuned by another.
pub fn overrule(findings: &mut [Finding]) {
    let chains = findings.iter().filter_map(|finding| finding.chain.as_ref());
    let needless: FxHashMap<Span, String> = chains.flat_map(|chain| chain.needless.clone()).collect();
    for finding in findings {
        if let Some(edit) = finding.layer.and_then(|layer| needless.get(&layer)) {
            finding.help = format!("these retries multiply with others, so {edit}; if they stay, {}", finding.help);
            finding.fix = None;
        }
    }
}

pub(super) fn chains(context: &Context) -> Vec<Multiplied> {
    let mut upper_parts = FxHashSet::default();
    let mut findings = Vec::new();
    let retried_calls =
        context.sites.iter().filter(|site| !site.link.handlers.is_empty() && site.retries().next().is_some());
    let under_retries = context.graph.reached_from(retried_calls.flat_map(|site| site.link.handlers.iter().copied()));
    for at_site in context.retrying.chunk_by(|a, b| a.site == b.site) {
        let site = &context.sites[at_site[0].site];
        let can_be_too_many =
            at_site.len() > 1 || under_retries.contains(&site.endpoint) || context.settings.max_attempts.is_some();
        let is_new = || at_site.iter().any(|retrying| !upper_parts.contains(&(retrying.layer.span, site.link.target)));
        if can_be_too_many && is_new() && !site.link.call.seems_local {
            let faults = at_site.iter().fold(Outcomes::NONE, |faults, retrying| faults | retrying.faults);
            findings.extend(worst_chain(context, site, faults - Outcomes::REFUSED, &mut upper_parts));
        }
    }
    findings.into_iter().filter(|(stretch, _)| !upper_parts.contains(stretch)).map(|(_, finding)| finding).collect()
}

fn worst_chain(
    context: &Context,
    site: &CallSite,
    faults: Outcomes,
    upper_parts: &mut FxHashSet<Stretch>,
) -> Option<(Stretch, Multiplied)> {
    let graph = context.graph;
    let relevant = graph.leading_to([site.endpoint]);
    let mut entries: Vec<EndpointId> = relevant.iter().copied().collect();
    entries.sort_by_key(|entry| (!graph.endpoint(*entry).serves_requests(), *entry));
    let mut worst: Option<(Load, EndpointId, Outcome)> = None;
    let (mut endings, mut above) = (Vec::new(), Vec::new());
    let distinct = distinct_faults(entries.iter().flat_map(|entry| graph.endpoint(*entry).tested_outcomes()));
    for (fault, _) in distinct.into_iter().filter(|(fault, _)| faults.has(*fault)) {
        let mut tracer = Tracer::new(graph, Failing::Link(site.link.id), fault, &relevant);
        tracer.unknown_counts_retry = true;
        // Faults that the call's own route turns into the same thing are the same to all above it.
        let own = tracer.request(site.endpoint);
        let remembered = tracer.remembered();
        let ending = (
            own.load.along_chain(),
            own.load.multiplying_layers(),
            own.load.is_inexact(),
            own.answer,
            own.seconds,
            remembered,
        );
        let is_new = remembered || !endings.contains(&ending);
        endings.push(ending);
        for entry in entries.iter().filter(|_| is_new) {
            let load = tracer.request(*entry).load;
            let harm = |load: &Load| (load.along_chain(), !load.is_inexact());
            let is_too_many = load.multiplying_layers() >= 2 || is_over_budget(context, load.along_chain());
            if is_too_many && worst.as_ref().is_none_or(|(known, ..)| harm(&load) > harm(known)) {
                worst = Some((load, *entry, fault));
            }
        }
        let multiplying = tracer.retried.iter().filter(|retried| retried.multiplied);
        above.extend(multiplying.map(|retried| (retried.layer.span, retried.link.and_then(|link| link.target))));
    }
    // A policy that is used twice in one chain is both an upper part and its end, and must not hide itself.
    let mut spans: Vec<Span> =
        worst.iter().flat_map(|(load, ..)| load.retrying()).map(|(_, layer, _)| layer.span).collect();
    let repeated = spans.pop().filter(|last| spans.contains(last)).map(|last| (last, site.link.target));
    upper_parts.extend(above.into_iter().filter(|part| Some(*part) != repeated));
    let (load, entry, fault) = worst?;
    let (stretch, mut finding) = describe(context, site, &load, graph.endpoint(entry), fault)?;
    finding.trial = Some(site.trial(entry, fault));
    let guards = |layer: &Layer| {
        let budget = layer.retry.as_ref().and_then(|retry| retry.budget.as_ref());
        layer.breaker.is_some() || budget.is_some_and(|budget| budget.span.is_some())
    };
    let is_guarded = load.hops().any(|(hop, _)| matches!(hop, Hop::Layer { layer, .. } if guards(layer)));
    Some((stretch, Multiplied { finding, is_guarded: is_guarded || load.multiplying_layers() < 2 }))
}

fn is_over_budget(context: &Context, attempts: Count) -> bool {
    context.settings.max_attempts.is_some_and(|most| attempts > Count::new(most))
}

fn describe(
    context: &Context,
    site: &CallSite,
    load: &Load,
    entry: &Endpoint,
    fault: Outcome,
) -> Option<(Stretch, Finding)> {
    let layers: Vec<_> = load.retrying().collect();
    let (&(_, outermost, _), &(service, innermost, _)) = (layers.first()?, layers.last()?);
    let target = context.target(site);
    let symbol = format!("{} -> {}", innermost.symbol, target.as_deref().unwrap_or(""));
    let mut finding = context.finding(service, outermost.retry_place(), &symbol);
    let attempts = load.along_chain();
    finding.cause = innermost.span;
    let is_counted =
        |(_, layer, _): &(_, &Layer, _)| layer.retry.as_ref().is_some_and(|retry| !retry.attempts.is_unknown());
    let is_known = layers.iter().all(is_counted);
    if is_known {
        finding.attempts = attempts.bounded();
    } else {
        finding.assume("a count of attempts can't be worked out, and is taken to be more than one");
    }
    if site.link.call.protocol == Protocol::Opaque {
        finding.assume("the retried code is not modelled, and is taken to call another service");
    }
    finding.severity = match entry.route.trigger {
        Trigger::Startup if site.link.call.connects || site.link.call.protocol.is_datastore() => Severity::Note,
        _ if is_over_budget(context, attempts) => Severity::Error,
        _ if context.settings.max_attempts.is_some() => Severity::Note,
        _ if attempts >= Count::new(context.settings.error_attempts) => Severity::Error,
        _ => Severity::Warning,
    };
    finding.unknown_target = target.is_none().then(|| context.callee(site));
    finding.target = target;
    finding.exposure = context.exposure(entry, site);
    finding.message = format!(
        "one {} becomes {}{} to {} when it {}",
        wording::request(entry),
        if is_known || attempts.bounded().is_none() { "" } else { "at least " },
        wording::requests(attempts, fault),
        finding.callee(),
        wording::fails_with(fault)
    );
    if let Some(most) = context.settings.max_attempts.filter(|_| is_over_budget(context, attempts)) {
        finding.message += &format!(", and max-attempts is {most}");
    }
    finding.chain = Some(Chain {
        from: context.graph.name(entry.service).into(),
        request: entry.label(),
        fault,
        factors: layers.iter().filter_map(|(.., tries)| tries.bounded()).collect(),
        kept: None,
        stopped: Vec::new(),
        needless: Vec::new(),
    });
    finding.help = match layers[..] {
        [(_, only, _)] => format!("lower the count of {}, or raise max-attempts", only.name),
        _ if layers.iter().any(|(_, layer, _)| layer.kind == LayerKind::Transport) => {
            "the transport's own resend has no switch, so allow for it in the count above it".into()
        }
        _ => "each of these layers waits for something to be ready, so lower their counts".into(),
    };
    show_chain(context, &mut finding, load);
    if let Some(limit) = load.limit_met {
        finding.assume(limit.to_string());
    }
    Some(((innermost.span, site.link.target), finding))
}

fn show_chain(context: &Context, finding: &mut Finding, load: &Load) {
    let hops: Vec<(Hop, Count)> = load.hops().collect();
    let mut sign = "";
    let ends_in_store = matches!(hops.last(), Some((Hop::Call { link, .. }, _)) if link.call.protocol.is_datastore());
    doubt_polls(finding, hops.iter().map(|(hop, _)| hop), ends_in_store);
    for (index, (hop, reached)) in hops.iter().enumerate() {
        match *hop {
            Hop::Layer { layer, tries, .. } if hop.retries() => {
                let Some(retry) = &layer.retry else { continue };
                let mut label = format!("{sign}{}", wording::attempts_made(layer, tries));
                let below = hops.get(index + 1).map_or(Count::ONE, |(_, below)| *below);
                if !wording::is_cut_short(layer, tries) && tries.times(below) > *reached {
                    label += ", though later ones get less far";
                }
                finding.show(layer.retry_place(), label);
                finding.show_sources(retry.attempts.origin(), "the count");
                if let Some(span) = retry.servers.as_ref().and_then(|servers| servers.span) {
                    finding.show(span, "the servers that it moves through");
                }
                if layer.retry_place().file != layer.span.file {
                    finding.show(layer.span, format!("{} applies it here", layer.name));
                }
                finding.rests_on(layer);
                if !retry.doubtful.is_empty() {
                    finding.assume(format!(
                        "a condition of {} can't be worked out, and is taken to allow the retry",
                        layer.name
                    ));
                }
                sign = "× ";
            }
            Hop::Layer { layer, .. } => finding.assume_all(&layer.guesses),
            Hop::Call { service, link } => {
                finding.assume_all(&link.call.guesses);
                let target = wording::callee(context.graph, link, context.files);
                finding.show(link.call.span, format!("{} calls {target}", context.graph.name(service)));
                if link.routing == Routing::Guessed && index + 1 < hops.len() {
                    finding.assume(format!(
                        "the path of the call to {target} is partly unknown; its worst route is taken"
                    ));
                }
            }
        }
    }
}

fn advise<'g>(
    context: &Context<'g>,
    finding: &mut Finding,
    relevant: &'g FxHashSet<EndpointId>,
    earlier: &[Plan],
) -> Option<Plan<'g>> {
    let (trial, chain, graph) = (finding.trial?, finding.chain.as_mut()?, context.graph);
    let (entry, failing) = (EndpointId::new(trial.endpoint), Failing::Link(trial.link));
    let adviser = Adviser { graph, entry, failing, relevant, prefer: context.settings.prefer };
    let plan = adviser.plan(&adviser.trace(trial.fault, Vec::new()), earlier)?;
    chain.kept = Some(plan.kept.layer.span);
    if plan.stopped.is_empty() {
        return None;
    }
    chain.stopped = plan.stopped_spans();
    let needless = plan
        .stopped
        .iter()
        .filter(|step| chain.stopped.contains(&step.layer.span) && relying_on(context, step, |_| true) == 0);
    chain.needless = needless.map(|step| (step.layer.span, step.how_to_stop(0))).collect();
    finding.help = plan.in_words(graph, |step| relying_on(context, step, |it| it.applied_to == step.layer.applied_to));
    if plan.attempts.is_some_and(|left| is_over_budget(context, Count::new(left))) {
        finding.help += "; lower that count too";
    }
    Some(plan)
}

/// How many other calls have no retry but that of the step's layer. A proxy's route is as narrow as an edit gets.
fn relying_on(context: &Context, step: &Step, is_edited: impl Fn(&Layer) -> bool) -> usize {
    let alone = context.retrying.chunk_by(|a, b| a.site == b.site).filter_map(|at_site| match at_site {
        [only] if only.layer.span == step.layer.span && !only.layer.kind.is_proxy() && is_edited(only.layer) => {
            Some(&context.sites[only.site].link.call).filter(|call| !call.seems_local).map(|call| call.span)
        }
        _ => None,
    });
    alone.filter(|call| *call != step.link.call.span).collect::<FxHashSet<_>>().len()
}

/// Without two layers that are surely retries, nothing may multiply.
fn doubt_polls<'h, 'g: 'h>(finding: &mut Finding, hops: impl Iterator<Item = &'h Hop<'g>>, ends_in_store: bool) {
    let doubt_of = |hop: &Hop| {
        let Hop::Layer { layer, .. } = hop else { return None };
        let only_waits = layer.kind == LayerKind::Loop && HINTS.waiting.is_name(&layer.symbol);
        let is_doubtful = |retry: &Retry| retry.doubtful.has(Outcome::Reset);
        let may_meet_conflicts =
            ends_in_store && layer.kind == LayerKind::Loop && layer.retry.as_ref().is_some_and(is_doubtful);
        let by_name = only_waits.then_some("its name suggests that it waits for something to come up");
        layer
            .may_be_no_retry
            .or(by_name)
            .or(may_meet_conflicts.then_some("a store's call may be retried only after a conflict"))
    };
    let doubts: Vec<_> = hops.filter(|hop| hop.retries()).map(doubt_of).collect();
    if doubts.iter().filter(|doubt| doubt.is_none()).count() < 2 {
        doubts.into_iter().flatten().for_each(|reason| finding.doubt(reason));
    }
}
