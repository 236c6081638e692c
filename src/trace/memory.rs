//! What lasts from one request to the next: servers that a proxy has marked as failed, and what breakers have seen.

use std::collections::{BTreeMap, VecDeque};

use crate::model::{FailureMemory, Outcome, Seconds, ServiceId, Span};

/// An answer that depends on memory can't be reused, so such answers cost paths rather than edges.
pub const MOST_MEMORY_USES: u32 = 20_000;

#[derive(Clone, Default)]
pub struct Memory {
    failures: Vec<(Span, u32, Seconds)>,
    /// The failures that each copy of a breaker has seen. The copy that had the latest request is last.
    breakers: BTreeMap<(Span, ServiceId), VecDeque<u32>>,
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

    /// What the copy that has this request has seen, where requests go to `copies` in turn.
    pub fn breaker_failures(&self, breaker: Span, service: ServiceId, copies: u32, is_new_request: bool) -> u32 {
        let Some(seen) = self.breakers.get(&(breaker, service)) else { return 0 };
        let next = seen.front().filter(|_| seen.len() >= copies as usize);
        (if is_new_request { next } else { seen.back() }).copied().unwrap_or(0)
    }

    pub fn note_breaker(&mut self, breaker: Span, service: ServiceId, copies: u32, is_new_request: bool) {
        let failures = self.breaker_failures(breaker, service, copies, is_new_request) + 1;
        let seen = self.breakers.entry((breaker, service)).or_default();
        if !is_new_request {
            seen.pop_back();
        } else if seen.len() >= copies as usize {
            seen.pop_front();
        }
        seen.push_back(failures);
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
