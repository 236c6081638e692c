//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::Report;
use crate::model::Severity;

pub fn render(report: &Report) -> String {
    let issues = report.findings.iter().map(|finding| {
        json!({
            "description": finding.message,
            "content": {"body": finding.in_full()},
            "check_name": finding.rule,
            "fingerprint": finding.fingerprint,
            "severity": match finding.severity {
                Severity::Error => "critical",
                Severity::Warning => "major",
                Severity::Note => "info",
            },
            "location": {"path": finding.location.from_git_root, "lines": {"begin": finding.location.line}},
        })
    });
    format!("{:#}\n", issues.collect::<Value>())
}
