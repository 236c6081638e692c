//! Phrases that rules and reports share.

use crate::model::{Backoff, Layer, Outcome, Outcomes, Setting, UNLIMITED, spoken};
use crate::trace::Count;

/// `a`, `a or b`, `a, b or c`.
fn any_of(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} or {last}", most.join(", ")),
    }
}

/// Completes "when it …".
pub fn fails_with(fault: Outcome) -> String {
    match fault {
        Outcome::Status(status) => format!("answers {status}"),
        Outcome::Reset => "drops the connection".into(),
        Outcome::Hang => "hangs".into(),
        Outcome::Refused | Outcome::Open => "can't be reached".into(),
    }
}

/// Completes "after …".
pub fn failures(faults: Outcomes) -> String {
    let statuses = (faults & Outcomes::ERROR_STATUSES).iter().map(|status| status.to_string()).collect::<Vec<_>>();
    let others = [(Outcomes::RESET, "a reset"), (Outcomes::HANG, "a timeout"), (Outcomes::REFUSED, "a refusal")];
    let others = others.iter().filter(|(kind, _)| faults.meets(*kind)).map(|(_, words)| words.to_string());
    let statuses = (!statuses.is_empty()).then(|| format!("a {}", statuses.join("/")));
    any_of(&statuses.into_iter().chain(others).collect::<Vec<_>>())
}

/// A layer's count and where it comes from: `3 attempts: the default of openai 3.76.1, written nowhere`.
pub fn attempts(layer: &Layer) -> String {
    let Some(retry) = &layer.retry else { return "1 attempt".into() };
    let count = match retry.attempts.get() {
        None => "an unknown number of attempts".into(),
        Some(UNLIMITED) => "unlimited attempts".into(),
        Some(count) => format!("{count} attempts"),
    };
    match (&retry.reason, &retry.attempts) {
        (Some(reason), _) => format!("{count}, {reason}"),
        (None, Setting::Default(_)) => format!("{count}: the default of {}, written nowhere", layer.name),
        (None, _) => format!("{count} by {}", layer.name),
    }
}

/// As [`attempts`], and how many `tries` there are if a chain cuts them short.
pub fn attempts_made(layer: &Layer, tries: Count) -> String {
    let made = if is_cut_short(layer, tries) { format!(", of which {tries} are made") } else { String::new() };
    attempts(layer) + &made
}

pub fn is_cut_short(layer: &Layer, tries: Count) -> bool {
    layer.retry.as_ref().and_then(|retry| retry.attempts.get()).is_some_and(|most| tries < Count::new(most.into()))
}

/// The first few waits of `attempts` tries: `0.5 s, 1 s, 2 s, …`.
pub fn waits(backoff: &Backoff, attempts: Option<u32>) -> String {
    let count = attempts.unwrap_or(UNLIMITED).saturating_sub(1).max(1);
    let mut shown: Vec<String> = (1..=count.min(3)).map(|tries| spoken(backoff.after(tries).longest)).collect();
    if shown.iter().all(|wait| *wait == shown[0]) {
        return shown.swap_remove(0);
    }
    shown.extend((count > 3).then(|| "…".into()));
    shown.join(", ")
}

pub fn target_or_unknown(target: &Option<String>) -> &str {
    target.as_deref().unwrap_or("the service it calls")
}
