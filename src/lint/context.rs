//! What several rules need to know about one variant.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::Settings;
use crate::graph::{CallSite, Graph, Link};
use crate::model::{
    Behaviour, Body, Breaker, Confidence, Finding, Layer, Origin, Outcome, Outcomes, Place, Protocol, Retry, ServiceId,
    Span, Trigger,
};
use crate::trace::{FAULTS, Failing, Tracer};

/// A finding lists no more calls than this.
pub const MOST_CALLS_SHOWN: usize = 40;

pub struct Context<'g> {
    pub graph: &'g Graph,
    pub settings: &'g Settings,
    /// Every call, each after those that its handlers make.
    pub sites: Vec<CallSite<'g>>,
    /// Every layer that retries some failure of a call, in the order of `sites`.
    pub retrying: Vec<Retrying<'g>>,
}

/// A layer, a call under it, and the faults of that call which it retries.
pub struct Retrying<'g> {
    pub layer: &'g Layer,
    pub retry: &'g Retry,
    /// An index into [`Context::sites`].
    pub site: usize,
    pub faults: Outcomes,
}

impl<'g> Context<'g> {
    pub fn new(graph: &'g Graph, settings: &'g Settings) -> Self {
        let sites: Vec<_> = graph.callees_first().into_iter().flat_map(|id| graph.call_sites(id)).collect();
        let retrying = sites.iter().enumerate().flat_map(|(index, site)| retrying_at(graph, index, site)).collect();
        Self { graph, settings, sites, retrying }
    }

    /// `retrying`, grouped by the place where the layer is written.
    pub fn retrying_layers(&self) -> impl Iterator<Item = Vec<&Retrying<'g>>> {
        let mut groups: IndexMap<(Span, Option<&Origin>), Vec<&Retrying>> = IndexMap::new();
        for retrying in &self.retrying {
            groups.entry((retrying.layer.span, retrying.retry.backoff.origin())).or_default().push(retrying);
        }
        groups.into_values()
    }

    /// The services whose code or configuration was read.
    pub fn behaviours(&self) -> impl Iterator<Item = (ServiceId, &'g Behaviour)> {
        self.graph
            .variant
            .services
            .iter()
            .enumerate()
            .filter_map(|(id, service)| Some((id, service.behaviour.as_deref()?)))
    }

    /// Each breaker, once for each call that it guards.
    pub fn breakers(&self) -> impl Iterator<Item = (&CallSite<'g>, &'g Layer, &'g Breaker)> {
        self.sites.iter().flat_map(|site| {
            site.layers.iter().copied().filter_map(move |layer| Some((site, &**layer, layer.breaker.as_ref()?)))
        })
    }

    /// A warning that shows one place.
    pub fn site_finding(&self, service: ServiceId, location: Span, symbol: &str, label: &str) -> Finding {
        let mut finding = self.finding(service, location, symbol);
        finding.show(location, label);
        finding
    }

    pub fn caller(&self, site: &CallSite) -> ServiceId {
        self.graph.endpoint(site.endpoint).service
    }

    pub fn target(&self, site: &CallSite) -> Option<String> {
        site.link.target.map(|target| self.graph.name(target).to_string())
    }

    /// Whether these retries only bring a connection up, off the path of any request.
    pub fn only_connects(&self, uses: &[&Retrying]) -> bool {
        uses.iter().all(|retrying| {
            let site = &self.sites[retrying.site];
            let trigger = &self.graph.endpoint(site.endpoint).route.trigger;
            retrying.retry.reconnects
                || matches!(trigger, Trigger::Startup)
                || (site.link.call.connects && !matches!(trigger, Trigger::Request(_)))
        })
    }

    /// A warning about `service`, with nothing said yet.
    pub fn finding(&self, service: ServiceId, location: Span, symbol: &str) -> Finding {
        Finding { service: self.graph.name(service).to_string(), ..Finding::new(location, symbol) }
    }

    /// A warning about a retrying layer, which shows the layer and the calls under it.
    pub fn layer_finding(&self, uses: &[&Retrying], location: Span, label: String) -> Finding {
        let (layer, first) = (uses[0].layer, &self.sites[uses[0].site]);
        let mut finding = self.finding(self.caller(first), location, &layer.symbol);
        finding.target = uses.iter().find_map(|retrying| self.target(&self.sites[retrying.site]));
        if !layer.span.contains(location) {
            finding.show(layer.span, format!("{} retries here", layer.name));
        }
        finding.show(location, label);
        for retrying in uses.iter().take(MOST_CALLS_SHOWN) {
            finding.show(self.sites[retrying.site].link.call.span, "the call that is repeated");
        }
        finding.assume_all(&layer.assumptions);
        if uses.iter().all(|retrying| self.sites[retrying.site].link.call.protocol == Protocol::Opaque) {
            finding.assume("the retried code is not modelled, and is taken to call another service");
        }
        finding
    }
}

impl Finding {
    pub(super) fn show(&mut self, span: Span, label: impl Into<String>) {
        if self.places.iter().all(|place| place.span != span) {
            self.places.push(Place { span, label: label.into() });
        }
    }

    /// Shows the places that a value came through.
    pub(super) fn show_sources(&mut self, origin: Option<&Origin>, what: &str) {
        for span in origin.iter().flat_map(|origin| &origin.via) {
            self.show(*span, format!("{what} comes from here"));
        }
    }

    pub(super) fn assume(&mut self, assumption: impl Into<String>) {
        let assumption = assumption.into();
        self.confidence = self.confidence.min(Confidence::Medium);
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }

    pub(super) fn assume_all(&mut self, assumptions: &[String]) {
        assumptions.iter().for_each(|assumption| self.assume(assumption));
    }
}

/// Fails the call in every way, and sees which of its layers try again.
fn retrying_at<'g>(graph: &'g Graph, index: usize, site: &CallSite<'g>) -> Vec<Retrying<'g>> {
    let can_retry = |layer: &&'g std::sync::Arc<Layer>| {
        let retry = layer.retry.as_ref().filter(|retry| retry.attempts.get().is_none_or(|attempts| attempts > 1))?;
        Some(Retrying { layer, retry, site: index, faults: Outcomes::NONE })
    };
    let mut found: Vec<Retrying> = site.layers.iter().filter_map(can_retry).collect();
    let Some(enclosing) = site.enclosing.filter(|_| !found.is_empty()) else { return Vec::new() };
    let no_handlers = FxHashSet::default();
    let has_statuses = !site.link.call.protocol.is_datastore() && site.link.call.protocol != Protocol::Opaque;
    let mut tested = Vec::new();
    tests_in(enclosing, &mut tested);
    let mut played: Vec<Outcome> = Vec::new();
    for fault in FAULTS.into_iter().filter(|fault| has_statuses || Outcomes::NO_ANSWER.has(*fault)) {
        // Two statuses that nothing here tells apart come to the same.
        let is_status = |outcome: &Outcome| matches!(outcome, Outcome::Status(_));
        let is_alike =
            |known: &&Outcome| is_status(known) && tested.iter().all(|set| set.has(**known) == set.has(fault));
        if let Some(twin) = played.iter().find(is_alike).filter(|_| is_status(&fault)) {
            found
                .iter_mut()
                .filter(|retrying| retrying.faults.has(*twin))
                .for_each(|retrying| retrying.faults |= fault.into());
            continue;
        }
        played.push(fault);
        let mut tracer = Tracer::new(graph, Failing::Link(site.link.id), fault, &no_handlers);
        tracer.part(graph.endpoint(site.endpoint).service, enclosing);
        for retrying in &mut found {
            if tracer.retried.iter().any(|retried| std::ptr::eq(retried.layer, retrying.layer)) {
                retrying.faults |= fault.into();
            }
        }
    }
    found.retain(|retrying| !retrying.faults.is_empty());
    found
}

/// Each set of outcomes that something in `body` acts on.
fn tests_in(body: &Body<Link>, sets: &mut Vec<Outcomes>) {
    let mut add = |set: Outcomes| sets.extend((!sets.contains(&set)).then_some(set));
    match body {
        Body::When(on, _) => add(*on),
        Body::Try(_, handlers) => handlers.iter().for_each(|(filter, _)| add(filter.outcomes)),
        Body::Layer(layer, _) => layer.tested_outcomes().for_each(add),
        _ => {}
    }
    body.each_child(|child| tests_in(child, sets));
}
