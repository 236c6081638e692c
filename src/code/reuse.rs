//! When one evaluation of a program also holds for another environment.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::{Address, Behaviour, Body, Call, Connection, Environment, Pool, Route};

/// In a large program, a variable is taken to decide a setting only if its name has one of these.
const SETTING_WORDS: &[&str] =
    &["TIMEOUT", "RETR", "ATTEMPT", "TRIES", "BACKOFF", "JITTER", "POOL", "OVERFLOW", "STORAGE_UR"];
const ADDRESS_WORDS: &[&str] = &["HOST", "URL", "URI", "ADDR", "ENDPOINT", "DSN", "SERVER"];

/// The variables that an evaluation read.
#[derive(Default)]
pub struct Read {
    pub values: BTreeMap<String, Option<String>>,
    pub incomplete: bool,
    /// Every variable's name, if the program looked through them.
    pub names: Option<Vec<String>>,
}

/// Each host of one environment, and the one that stands in its place in another.
pub type Moves = BTreeMap<String, Option<String>>;

impl Read {
    pub fn holds_in(&self, environment: &Environment) -> bool {
        let is_unset = |value: &Option<String>| value.is_none() && environment.incomplete == self.incomplete;
        let same = |(name, value): (&String, &Option<String>)| match environment.values.get(name) {
            Some(given) => value.as_ref() == Some(&given.value),
            None => is_unset(value),
        };
        self.values.iter().all(same)
            && self.names.as_ref().is_none_or(|names| names.iter().eq(environment.values.keys()))
    }

    /// For a large program: the hosts that moved, if no setting differs. `is_deployed` says which hosts are services.
    pub fn roughly_holds_in(&self, environment: &Environment, is_deployed: impl Fn(&str) -> bool) -> Option<Moves> {
        let mut moves = Moves::new();
        for (name, before) in &self.values {
            let (before, now) = (before.as_deref(), environment.values.get(name).map(|text| text.value.as_str()));
            let has = |words: &[&str]| words.iter().any(|word| name.to_ascii_uppercase().contains(word));
            let [before, now] = [before, now].map(|value| value.filter(|value| !value.is_empty()));
            if before == now {
                continue;
            }
            if has(SETTING_WORDS) {
                return None;
            }
            let host = |value: Option<&str>| Address::parse(value?).host.filter(|_| has(ADDRESS_WORDS));
            match (host(before), host(now)) {
                (None, Some(now)) if is_deployed(&now) => return None,
                // Left unset, it has its default, which may well name the same service.
                (Some(before), None) if is_deployed(&before) => {}
                (Some(before), now) if Some(&before) != now.as_ref() => drop(moves.entry(before).or_insert(now)),
                _ => {}
            }
        }
        Some(moves)
    }
}

pub fn moved(behaviour: &Arc<Behaviour>, moves: &Moves) -> Arc<Behaviour> {
    let new_address =
        |address: &Address| Some(Address { host: moves.get(address.host.as_ref()?)?.clone(), ..address.clone() });
    let is_moved = |step: &Body| matches!(step, Body::Call(call) if new_address(&call.address).is_some());
    let route = |route: &Arc<Route>| {
        if !route.body.any(&is_moved) {
            return route.clone();
        }
        let body = route.body.rebuild(&mut |step| match step {
            Body::Call(call) => Some(Body::Call(
                new_address(&call.address)
                    .map_or(call.clone(), |address| Arc::new(Call { address, ..(**call).clone() })),
            )),
            _ => None,
        });
        Arc::new(route.with_body(body))
    };
    let address = |old: &Address| new_address(old).unwrap_or(old.clone());
    if moves.is_empty() {
        return behaviour.clone();
    }
    Arc::new(Behaviour {
        routes: behaviour.routes.iter().map(route).collect(),
        connections: behaviour
            .connections
            .iter()
            .map(|made| Connection { address: address(&made.address), ..*made })
            .collect(),
        pools: behaviour
            .pools
            .iter()
            .map(|pool| Pool { database: pool.database.as_ref().map(address), ..pool.clone() })
            .collect(),
        ..(**behaviour).clone()
    })
}
