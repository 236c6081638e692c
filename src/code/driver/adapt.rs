//! A costly program is evaluated once, in a blend of its environments. This carries the result over to each of them.
//!
//! Addresses, timeouts, counts and pool sizes follow each environment's own variables. Conditions follow the blend.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::plan::At;
use crate::code::eval::reuse::Read;
use crate::model::{
    Address, Behaviour, Body, Call, Connection, Environment, Layer, Pool, Route, Seconds, Setting, Span, Text, Variant,
};

/// Every number and address that any of them sets, and each other variable that most of them set.
pub fn blend(environments: &[&Environment]) -> Environment {
    let is_like_first = |other: &&Environment| {
        other.incomplete == environments[0].incomplete && other.written().eq(environments[0].written())
    };
    if environments.iter().all(is_like_first) {
        return environments[0].clone();
    }
    let mut given: BTreeMap<&String, Vec<&Text>> = BTreeMap::new();
    for (name, text) in environments.iter().flat_map(|environment| &environment.values) {
        given.entry(name).or_default().extend(Some(text).filter(|text| !text.value.is_empty()));
    }
    let values = given.into_iter().filter_map(|(name, texts)| {
        let commonest = texts.iter().rev().max_by_key(|text| {
            (text.known().is_some(), texts.iter().filter(|other| other.value == text.value).count())
        })?;
        let is_setting =
            number(&commonest.value).is_some_and(|number| number > 1.0) || host(name, &commonest.value).is_some();
        (is_setting || 2 * texts.len() >= environments.len()).then(|| (name.clone(), (*commonest).clone()))
    });
    Environment {
        values: values.collect(),
        is_undeployed: false,
        incomplete: environments.iter().all(|environment| environment.incomplete),
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok()
}

fn host(name: &str, value: &str) -> Option<String> {
    let is_named_so =
        ["HOST", "ADDR", "SERVER", "ENDPOINT"].iter().any(|word| name.to_ascii_uppercase().contains(word));
    let is_switch = ["true", "false", "yes", "no", "on", "off"].iter().any(|word| value.eq_ignore_ascii_case(word));
    Address::parse(value)
        .host
        .filter(|_| (is_named_so || value.contains("://")) && number(value).is_none() && !is_switch)
}

/// What a variable is in the blend, and what it is here.
struct Change {
    from: f64,
    to: Option<f64>,
    /// Where the new value is written, unless it is the code's default.
    span: Option<Span>,
}

/// What each service of each variant changes in a behaviour that it shares. The copies are made one variant at a time.
#[derive(Default)]
pub struct Adaptations(BTreeMap<At, Adaptation>);

impl Adaptations {
    pub(super) fn add(&mut self, at: At, adaptation: Adaptation) {
        self.0.insert(at, adaptation);
    }

    pub fn apply(&self, index: usize, variant: &mut Variant) {
        for ((_, service), adaptation) in self.0.range((index, 0)..(index + 1, 0)) {
            variant.services[*service].behaviour.iter_mut().for_each(|shared| *shared = adaptation.apply(shared));
        }
    }
}

#[derive(Default)]
pub struct Adaptation {
    /// Why the result may not be the service's own.
    pub approximation: Option<String>,
    hosts: BTreeMap<String, Option<String>>,
    /// By the place where the blend's value is written.
    numbers: BTreeMap<Span, Change>,
}

impl Adaptation {
    /// `is_deployed` says which hosts are services here.
    pub fn between(blend: &Environment, own: &Environment, read: &Read, is_deployed: impl Fn(&str) -> bool) -> Self {
        let mut differences = Self::default();
        for (name, before) in read.values.keys().filter_map(|name| blend.values.get_key_value(name)) {
            let given = own.values.get(name).filter(|text| !text.value.is_empty());
            let now = given.map(|text| text.value.as_str()).or(read.defaults.get(&before.place()).map(String::as_str));
            if let Some(from) = number(&before.value).filter(|from| Some(*from) != now.and_then(number)) {
                differences
                    .numbers
                    .insert(before.place(), Change { from, to: now.and_then(number), span: given.map(Text::place) });
            }
            let (before, now_host) = (host(name, &before.value), now.and_then(|now| host(name, now)));
            // A default that isn't known may well name the same service.
            if let Some(before) =
                before.filter(|before| Some(before) != now_host.as_ref() && (now.is_some() || !is_deployed(before)))
            {
                let moved = differences.hosts.entry(before).or_default();
                *moved = now_host.filter(|host| moved.is_none() || is_deployed(host)).or(moved.take());
            }
        }
        let kept = own.values.iter().filter_map(|(name, text)| host(name, &text.value));
        kept.for_each(|host| drop(differences.hosts.remove(&host)));
        differences
    }

    pub fn apply(&self, behaviour: &Arc<Behaviour>) -> Arc<Behaviour> {
        let changes_routes = !self.hosts.is_empty() || !self.numbers.is_empty();
        if !changes_routes && self.approximation.is_none() {
            return behaviour.clone();
        }
        let mut layers = FxHashMap::default();
        let differs = |step: &Body| match step {
            Body::Call(call) => self.address(&call.address).is_some(),
            Body::Layer(layer, _) => self.concerns(layer),
            _ => false,
        };
        let route = |route: &Arc<Route>| {
            if changes_routes && route.body.any(&differs) {
                Arc::new(route.with_body(self.body(&route.body, &mut layers)))
            } else {
                route.clone()
            }
        };
        let address = |old: &Address| self.address(old).unwrap_or(old.clone());
        let pool = |pool: &Pool| {
            let size = self.changed(&pool.size, |size, from, to| Some((f64::from(size) + to - from) as u32));
            Pool { database: pool.database.as_ref().map(address), size, ..pool.clone() }
        };
        Arc::new(Behaviour {
            routes: behaviour.routes.iter().map(route).collect(),
            connections: behaviour
                .connections
                .iter()
                .map(|made| Connection { address: address(&made.address), ..*made })
                .collect(),
            pools: behaviour.pools.iter().map(pool).collect(),
            processes: self.count(&behaviour.processes),
            approximation: self.approximation.clone().or(behaviour.approximation.clone()),
            ..(**behaviour).clone()
        })
    }

    fn body(&self, body: &Body, layers: &mut FxHashMap<*const Layer, Arc<Layer>>) -> Body {
        body.rebuild(&mut |step| match step {
            Body::Call(call) => Some(Body::Call(
                self.address(&call.address)
                    .map_or(call.clone(), |address| Arc::new(Call { address, ..(**call).clone() })),
            )),
            Body::Layer(layer, inner) if self.concerns(layer) => {
                let changed = layers.entry(Arc::as_ptr(layer)).or_insert_with(|| Arc::new(self.layer(layer))).clone();
                Some(self.body(inner, layers).within(changed))
            }
            _ => None,
        })
    }

    fn address(&self, address: &Address) -> Option<Address> {
        Some(Address { host: self.hosts.get(address.host.as_ref()?)?.clone(), ..address.clone() })
    }

    fn concerns(&self, layer: &Layer) -> bool {
        let of_retry = layer
            .retry
            .iter()
            .flat_map(|retry| [retry.attempts.origin(), retry.backoff.origin(), retry.give_up_after.origin()]);
        let origins = of_retry.chain([layer.timeout.origin(), layer.deadline.origin()]).flatten();
        origins.flat_map(|origin| &origin.via).any(|span| self.numbers.contains_key(span))
    }

    fn layer(&self, layer: &Layer) -> Layer {
        let mut layer =
            Layer { timeout: self.time(&layer.timeout), deadline: self.time(&layer.deadline), ..layer.clone() };
        if let Some(retry) = &mut layer.retry {
            (retry.attempts, retry.give_up_after) = (self.count(&retry.attempts), self.time(&retry.give_up_after));
            retry.backoff = self.changed(&retry.backoff, |_, _, _| None);
        }
        layer
    }

    fn time(&self, limit: &Setting<Seconds>) -> Setting<Seconds> {
        self.changed(limit, |seconds, from, to| {
            [1.0, 1e-3, 60.0]
                .into_iter()
                .find(|unit| (from * unit - seconds).abs() < 1e-9 && to > 0.0)
                .map(|unit| to * unit)
        })
    }

    fn count(&self, count: &Setting<u32>) -> Setting<u32> {
        self.changed(count, |count, from, to| {
            Some(f64::from(count) - from).filter(|extra| [0.0, 1.0].contains(extra)).map(|extra| (to + extra) as u32)
        })
    }

    /// A setting that isn't plainly its variable's value becomes unknown.
    fn changed<T: Clone>(&self, setting: &Setting<T>, change: impl Fn(T, f64, f64) -> Option<T>) -> Setting<T> {
        let Setting::Written(value, origin) = setting else { return setting.clone() };
        let (mut value, mut origin) = (Some(value.clone()), origin.clone());
        origin.via.retain_mut(|span| {
            let Some(Change { from, to, span: now }) = self.numbers.get(span) else { return true };
            value = value.take().zip(*to).and_then(|(value, to)| change(value, *from, to));
            now.inspect(|now| *span = *now).is_some()
        });
        Setting::read(value, origin)
    }
}
