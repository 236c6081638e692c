use serde_json::{Value, json};

use crate::files::Files;
use crate::model::{Finding, Gap, GapKind, Span};

pub fn location(span: Span, files: &Files) -> Value {
    let position = files.position(span);
    json!({"file": files.path(span.file), "line": position.line, "column": position.column})
}

pub fn check(findings: &[Finding], gaps: &[Gap], files: &Files) -> String {
    let with = |span, key: &str, text: &str| {
        let mut place = location(span, files);
        place[key] = text.into();
        place
    };
    let finding = |finding: &Finding| {
        let related = finding.places.iter().filter(|place| place.span != finding.location);
        let related: Vec<_> = related.map(|place| with(place.span, "label", &place.label)).collect();
        json!({"rule": finding.rule, "severity": finding.severity.name(), "message": finding.message, "help": finding.help,
            "fingerprint": finding.fingerprint, "variants": finding.variants, "confidence": finding.confidence.name(),
            "assumptions": finding.assumptions, "location": location(finding.location, files), "related": related,
            "service": finding.service, "target": finding.target, "attempts": finding.attempts})
    };
    let problems = gaps.iter().filter(|gap| gap.kind == GapKind::Unreadable);
    let problems: Vec<_> = problems.map(|gap| with(gap.span, "message", &gap.message)).collect();
    let findings: Vec<_> = findings.iter().map(finding).collect();
    format!("{:#}\n", json!({"version": 1, "findings": findings, "problems": problems}))
}
