//! JUnit XML. Each finding is a failed test, but a note is a skipped one.

use super::{Finding, Report, text};
use crate::model::Severity;

pub fn render(report: &Report) -> String {
    let mut cases: Vec<String> = report.findings.iter().map(case).collect();
    let skipped = report.findings.iter().filter(|finding| finding.severity == Severity::Note).count();
    let failures = cases.len() - skipped;
    // Some CI servers refuse a report with no tests.
    if cases.is_empty() {
        cases.push(r#"    <testcase classname="stormlint" name="no findings"/>"#.into());
    }
    let counts = format!(r#"name="stormlint" tests="{}" failures="{failures}" errors="0""#, cases.len());
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts} skipped=\"{skipped}\">\n{}  </testsuite>\n</testsuites>\n",
        text::joined(cases)
    )
}

fn case(finding: &Finding) -> String {
    let (rule, at, severity) = (finding.rule, &finding.location, finding.severity);
    let [file, message, details] = [&at.file, &finding.message, &finding.in_full()].map(|text| escaped(text));
    let result = match severity {
        Severity::Note => format!(r#"<skipped message="{message}">{details}</skipped>"#),
        _ => format!(r#"<failure type="{}" message="{message}">{details}</failure>"#, severity.name()),
    };
    let name = format!("{file}:{}:{} ({})", at.line, at.column, finding.fingerprint);
    format!(r#"    <testcase classname="{rule}" name="{name}" file="{file}">{result}</testcase>"#)
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
