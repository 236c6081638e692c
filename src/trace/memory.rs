//! What lasts from one request to the next: servers that a proxy has marked as failed, and what breakers have seen.

use std::collections::BTreeMap;

use crate::model::{FailureMemory, Outcome, Seconds, ServiceId, Span};

#[derive(Clone, Default)]
pub struct Memory {
    failures: Vec<(Span, u32, Seconds)>,
    breakers: BTreeMap<(Span, ServiceId), u32>,
}

impl Memory {
    /// The first of `servers` that is not left out at time `now`.
    pub fn next_server(&self, rules: &FailureMemory, servers: std::ops::Range<u32>, now: Seconds) -> Option<u32> {
        servers.into_iter().find(|server| {
            let recent = |(pool, failed, at): &&(Span, u32, Seconds)| {
                *pool == rules.pool && failed == server && now - at < rules.lasts
            };
            (self.failures.iter().filter(recent).count() as u32) < rules.max_fails
        })
    }

    pub fn breaker_failures(&self, breaker: Span, service: ServiceId) -> u32 {
        self.breakers.get(&(breaker, service)).copied().unwrap_or(0)
    }

    pub fn note_breaker(&mut self, breaker: Span, service: ServiceId) {
        *self.breakers.entry((breaker, service)).or_default() += 1;
    }

    /// Marks the server, if this end of a try counts against it.
    pub fn note(&mut self, rules: &FailureMemory, server: u32, outcome: Outcome, retried: bool, now: Seconds) {
        if !rules.counts.has(outcome) || (matches!(outcome, Outcome::Status(_)) && !retried) {
            return;
        }
        self.failures.retain(|(pool, _, at)| *pool != rules.pool || now - at < rules.lasts);
        self.failures.push((rules.pool, server, now));
    }
}
