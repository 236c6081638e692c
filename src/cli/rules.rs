//! `stormlint rules` and `stormlint explain`

use clap::builder::PossibleValuesParser;

use super::Failure;
use crate::lint::RULES;
use crate::pages::Page;
use crate::report;

pub fn names(others: &[&'static str]) -> PossibleValuesParser {
    PossibleValuesParser::new(RULES.iter().map(|rule| rule.name).chain(others.iter().copied()))
}

pub fn list() -> String {
    let rows = RULES.iter().map(|rule| {
        let (severity, summary) = Page::of(rule.name).map(|page| (page.severity, page.summary)).unwrap_or_default();
        vec![rule.name.into(), if rule.on_by_default { severity } else { "off".into() }, summary]
    });
    report::joined(report::columns(&rows.collect::<Vec<_>>()))
}

pub fn explain(rule: &str) -> Result<String, Failure> {
    Page::of(rule).map(|page| page.body).ok_or_else(|| format!("{rule} has no page"))
}
