//! nginx's rules for trying again, which ingress-nginx and Kong inherit.

use crate::model::{Filter, HOLE, Methods, Outcomes, Retry, Setting, Span};
use crate::proxy::values;

/// The retries under a list of conditions, or under the default `error timeout`. `None` when they are off.
pub fn retry(attempts: Setting<u32>, conditions: Option<(Vec<&str>, Span)>) -> Option<Retry> {
    let (words, on_span) = conditions.map_or((vec!["error", "timeout"], None), |(words, span)| (words, Some(span)));
    let outcomes = |word: &&str| match *word {
        "error" => Outcomes::REFUSED | Outcomes::RESET,
        "timeout" => Outcomes::HANG,
        other => values::statuses(other.strip_prefix("http_")),
    };
    let on = words.iter().map(outcomes).fold(Outcomes::NONE, |all, one| all | one);
    let methods = if words.contains(&"non_idempotent") { Methods::ALL } else { Methods::IDEMPOTENT };
    let is_off = words.contains(&"off") || words.iter().any(|word| word.contains(HOLE)) || attempts.get() == Some(1);
    (!is_off && !on.is_empty()).then(|| Retry { on_span, methods, ..Retry::new(attempts, Filter::on(on)) })
}
