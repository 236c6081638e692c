//! Findings as the review shows them.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Excerpt, Report, text};

/// Among findings of one severity, what spreads a failure comes before what only makes it worse. Other rules follow.
const MOST_HARMFUL: [&str; 8] = [
    "retry-amplification",
    "unbounded-retry",
    "non-idempotent-retry",
    "liveness-checks-dependency",
    "timeout-inversion",
    "missing-timeout",
    "pool-oversubscribed",
    "retry-without-backoff",
];

#[derive(Serialize)]
pub struct Reviewed {
    pub rule: &'static str,
    pub severity: &'static str,
    pub message: String,
    /// `file:line`
    pub place: String,
    pub source: String,
    pub remarks: Vec<String>,
}

impl Report {
    /// By severity, then by the harm of the rule, then by the load that each brings.
    pub fn by_harm(mut self) -> Vec<Reviewed> {
        let harm = |rule| MOST_HARMFUL.iter().rev().position(|harmful| *harmful == rule);
        self.findings.sort_by_key(|finding| Reverse((finding.severity, harm(finding.rule), finding.attempts)));
        let reviewed = self.findings.iter().map(|finding| Reviewed {
            rule: finding.rule,
            severity: finding.severity.name(),
            message: finding.message.clone(),
            place: format!("{}:{}", finding.location.file, finding.location.line),
            source: finding.excerpts.iter().map(source).collect(),
            remarks: finding.remarks().iter().map(|(word, text)| format!("{word}: {text}")).collect(),
        });
        reviewed.collect()
    }
}

/// Its lines, each with its labels below it.
fn source(excerpt: &Excerpt) -> String {
    let (mut lines, mut start) = (vec![excerpt.title.clone()], 0);
    for (line, number) in excerpt.text.split_inclusive('\n').zip(excerpt.first_line..) {
        lines.push(format!("{number:>5} │ {}", line.trim_end()));
        let here = excerpt.marks.iter().filter(|(mark, _)| (start..start + line.len()).contains(&mark.start));
        for (mark, label) in here.filter(|(_, label)| !label.is_empty()) {
            let column = line.get(..mark.start - start).map_or(0, |before| before.chars().count());
            lines.push(format!("      │ {}└ {label}", " ".repeat(column)));
        }
        start += line.len();
    }
    text::joined(lines)
}
