//! Findings as the review shows them.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Excerpt, Report, text};

#[derive(Serialize)]
pub struct Reviewed {
    pub rule: &'static str,
    pub severity: &'static str,
    pub message: String,
    pub source: String,
    pub remarks: Vec<String>,
}

impl Report {
    /// By severity, then by the load that each brings.
    pub fn by_harm(mut self) -> Vec<Reviewed> {
        self.findings.sort_by_key(|finding| Reverse((finding.severity, finding.attempts)));
        let source = |excerpt: &Excerpt| {
            let lines = excerpt
                .text
                .lines()
                .zip(excerpt.first_line..)
                .map(|(line, number)| format!("{number:>5} │ {}", line.trim_end()));
            format!("{}\n{}", excerpt.title, text::joined(lines))
        };
        let reviewed = self.findings.iter().map(|finding| Reviewed {
            rule: finding.rule,
            severity: finding.severity.name(),
            message: finding.message.clone(),
            source: finding.excerpts.iter().map(source).collect(),
            remarks: finding.remarks().iter().map(|(word, text)| format!("{word}: {text}")).collect(),
        });
        reviewed.collect()
    }
}
