//! The rules, one to a file. They read the graph and its traces, and no syntax of any kind.

mod backoff_without_jitter;
mod breaker_misconfigured;
mod breaker_without_fallback;
mod context;
mod correlated_replicas;
mod deadline_not_propagated;
mod evidence;
mod excessive_timeout;
mod exposure;
mod generated;
mod healthcheck_without_action;
mod hidden_retry;
mod in_memory_rate_limit;
mod ineffective_setting;
mod liveness_checks_dependency;
mod merge;
mod missing_datastore_timeout;
mod missing_resource_limits;
mod missing_retry_after;
mod missing_retry_budget;
mod missing_timeout;
mod non_idempotent_retry;
mod pool_oversubscribed;
mod redelivered;
mod retry_amplification;
mod retry_on_client_error;
mod retry_through_open_breaker;
mod retry_without_backoff;
mod retrying;
mod settings;
mod shared_pool;
mod slo_unreachable;
mod timeout_inversion;
mod unbounded_queue;
mod unbounded_retry;
mod uncapped_backoff;
mod unreadable_file;
mod wider_fix;

use crate::files::Files;
use crate::graph::{Graph, Outline};
use crate::model::{Finding, Gap, Severity};
use context::Context;
pub use merge::{finish, harm, stable_hash};
pub use settings::{Objectives, Settings, Share};

pub const UNUSED_SUPPRESSION: &str = "unused-suppression";

#[derive(Clone, Copy)]
pub struct Rule {
    pub name: &'static str,
    /// Rules that only give advice are off unless they are selected.
    pub on_by_default: bool,
    check: fn(&Context) -> Vec<Finding>,
}

const fn rule(name: &'static str, check: fn(&Context) -> Vec<Finding>) -> Rule {
    Rule { name, on_by_default: true, check }
}

const fn advice(name: &'static str, check: fn(&Context) -> Vec<Finding>) -> Rule {
    Rule { name, on_by_default: false, check }
}

pub const RULES: &[Rule] = &[
    rule("retry-amplification", retry_amplification::check),
    rule("hidden-retry", hidden_retry::check),
    rule("missing-timeout", missing_timeout::check),
    rule("timeout-inversion", timeout_inversion::check),
    rule("backoff-without-jitter", backoff_without_jitter::check),
    rule("retry-without-backoff", retry_without_backoff::check),
    rule("liveness-checks-dependency", liveness_checks_dependency::check),
    rule("non-idempotent-retry", non_idempotent_retry::check),
    rule("in-memory-rate-limit", in_memory_rate_limit::check),
    rule("ineffective-setting", ineffective_setting::check),
    // Its findings come from the gaps, and need no variant.
    rule(unreadable_file::NAME, |_| Vec::new()),
    rule("unbounded-retry", unbounded_retry::check),
    rule("uncapped-backoff", uncapped_backoff::check),
    rule("retry-on-client-error", retry_on_client_error::check),
    rule("deadline-not-propagated", deadline_not_propagated::check),
    rule("breaker-misconfigured", breaker_misconfigured::check),
    rule("retry-through-open-breaker", retry_through_open_breaker::check),
    rule("pool-oversubscribed", pool_oversubscribed::check),
    rule("slo-unreachable", slo_unreachable::check),
    advice("missing-retry-budget", missing_retry_budget::check),
    advice("missing-datastore-timeout", missing_datastore_timeout::check),
    advice("healthcheck-without-action", healthcheck_without_action::check),
    advice("missing-retry-after", missing_retry_after::check),
    advice("unbounded-queue", unbounded_queue::check),
    advice("missing-resource-limits", missing_resource_limits::check),
    advice("correlated-replicas", correlated_replicas::check),
    advice("excessive-timeout", excessive_timeout::check),
    advice("breaker-without-fallback", breaker_without_fallback::check),
    advice("shared-pool", shared_pool::check),
    // Its findings come from the comments, once every other rule has run.
    rule(UNUSED_SUPPRESSION, |_| Vec::new()),
];

/// Judges each variant alone, and reports each cause once.
pub struct Linter<'a> {
    rules: &'a [&'a Rule],
    settings: Settings,
    files: &'a Files,
    answers: retrying::Answers,
}

impl<'a> Linter<'a> {
    pub fn new(rules: &'a [&'a Rule], settings: Settings, files: &'a Files) -> Self {
        Self { rules, settings, files, answers: retrying::Answers::default() }
    }

    pub fn in_variant(&self, graph: &Graph) -> Vec<Finding> {
        let files = self.files;
        self.answers.forget_dropped_layers();
        let context = Context::new(graph, &self.settings, files, &self.answers);
        let named = |rule: &&Rule| {
            let (found, Rule { name, on_by_default, .. }) = ((rule.check)(&context), **rule);
            found.into_iter().map(move |finding| Finding {
                rule: name,
                severity: if on_by_default { finding.severity } else { Severity::Note },
                variants: vec![graph.variant.name.clone()],
                ..finding
            })
        };
        let mut found: Vec<Finding> = self.rules.iter().flat_map(named).collect();
        retry_amplification::overrule(&mut found);
        let found = found.into_iter().filter_map(|finding| generated::at_own_code(finding, files));
        merge::same_causes(found.map(|finding| merge::at_real_files(finding, files)))
    }

    /// Joins what was found in the variants.
    pub fn finish(&self, found: Vec<Finding>, gaps: &[Gap], outlines: &[Outline]) -> Vec<Finding> {
        let files = self.files;
        let mut found = merge::restatements(merge::across_variants(found.into_iter()));
        if self.rules.iter().any(|rule| rule.name == unreadable_file::NAME) {
            let unreadable = unreadable_file::check(gaps, outlines, files).into_iter();
            found.extend(merge::same_causes(unreadable.map(|finding| merge::at_real_files(finding, files))));
        }
        merge::finish(found, files)
    }
}
