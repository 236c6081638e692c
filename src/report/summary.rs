//! What closes a run: what was read, what was found, and what could not be resolved.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::coverage::Coverage;
use super::text::{self, counted};
use super::{Gap, Report};
use crate::gate::{LeftOut, Verdict};
use crate::model::{GapKind, ServiceKind, Severity};

const MOST_GAPS_OF_A_KIND: usize = 3;
const MOST_PROBLEMS: usize = 10;
const FINDINGS_ON_ONE_SCREEN: usize = 2;

#[derive(Default)]
pub struct Summary {
    coverage: Coverage,
    variants: usize,
    services: usize,
    /// Services whose code or configuration was read.
    understood: usize,
    calls: usize,
    left_out: Vec<LeftOut>,
}

impl Summary {
    pub(super) fn add(&mut self, verdict: &Verdict) {
        let services = verdict.outlines.iter().flat_map(|outline| &outline.variant.services);
        let own = services.filter(|service| service.kind != ServiceKind::External);
        let understood = own.clone().filter(|service| service.behaviour.is_some());
        let calls = verdict
            .outlines
            .iter()
            .flat_map(|outline| outline.edges.iter().map(|(from, to)| (outline.name(*from), outline.name(*to))));
        self.coverage.add(&verdict.system.ledger);
        self.variants += verdict.outlines.len();
        self.services += own.map(|service| &service.name).collect::<BTreeSet<_>>().len();
        self.understood += understood.map(|service| &service.name).collect::<BTreeSet<_>>().len();
        self.calls += calls.collect::<BTreeSet<_>>().len();
        self.left_out.push(verdict.left_out);
    }

    pub fn found_nothing_to_lint(&self) -> bool {
        self.services == 0
    }

    fn read(&self) -> String {
        format!(
            "Checked {}, {} ({} with code or proxy settings read) and {} between them.",
            counted(self.variants, "variant"),
            counted(self.services, "service"),
            self.understood,
            counted(self.calls, "call"),
        )
    }

    fn left_out(&self) -> Vec<String> {
        let sum = |part: fn(&LeftOut) -> usize| self.left_out.iter().map(part).sum::<usize>();
        let parts = [
            (sum(|left| left.suppressed), "suppressed"),
            (sum(|left| left.in_baseline), "in the baseline"),
            (sum(|left| left.unchanged), "there before this change"),
            (sum(|left| left.elsewhere), "in other files"),
        ];
        let parts: Vec<_> =
            parts.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!("{count} {why}")).collect();
        let gone = sum(|left| left.gone_from_baseline);
        let gone =
            (gone > 0).then(|| format!("Fixed since the baseline: {gone}. --write-baseline takes them out of it."));
        (!parts.is_empty()).then(|| format!("Not shown: {}.", parts.join(", "))).into_iter().chain(gone).collect()
    }
}

impl Report {
    /// `in_full` lists every gap, and not only the first few of each kind.
    pub fn closing_words(&self, in_full: bool) -> String {
        let mut lines = self.summary.coverage.lines(in_full);
        if self.summary.found_nothing_to_lint() {
            lines.push(
                "Nothing to lint: no Compose file, Kubernetes manifest, proxy configuration or code that is read."
                    .into(),
            );
        } else {
            lines.push(self.summary.read());
            lines.extend(self.tally());
            lines.extend(self.summary.left_out());
        }
        let mut kinds: BTreeMap<GapKind, Vec<&Gap>> = BTreeMap::new();
        self.gaps.iter().for_each(|gap| kinds.entry(gap.kind).or_default().push(gap));
        lines.extend(kinds.into_iter().flat_map(|(kind, gaps)| gap_lines(kind, gaps, in_full)));
        lines.extend(self.advice());
        text::joined(lines)
    }

    /// What was read and what was found, in a few sentences.
    pub fn scope(&self) -> Vec<String> {
        let read = self.summary.coverage.lines(false).into_iter().take(1);
        let found = self.tally().into_iter().take(1).map(|line| line.replace(':', "."));
        read.chain([self.summary.read()]).chain(found).collect()
    }

    /// The end of the run is what a terminal still shows.
    fn advice(&self) -> Vec<String> {
        if self.causes.len() <= FINDINGS_ON_ONE_SCREEN {
            return Vec::new();
        }
        let mut lines = vec![String::new(), "Fix first:".into()];
        for ((lead, more), number) in self.first_to_fix().iter().zip(1..) {
            let more = if *more > 0 { format!(", and {more} more like it") } else { String::new() };
            lines.push(format!("  {number}. {}", lead.message));
            lines.push(format!("     {} at {}{more}", lead.rule, lead.location.short()));
        }
        lines
    }

    fn tally(&self) -> Vec<String> {
        if self.findings.is_empty() {
            return vec!["No findings.".into()];
        }
        let leads: Vec<_> = self.causes().iter().map(|cause| cause.lead()).collect();
        let of_severity = |severity: Severity| {
            let count = leads.iter().filter(|finding| finding.severity == severity).count();
            (count > 0).then(|| counted(count, severity.name()))
        };
        let severities: Vec<_> =
            [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(of_severity).collect();
        let mut rules: IndexMap<&str, usize> = IndexMap::new();
        leads.iter().for_each(|finding| *rules.entry(finding.rule).or_default() += 1);
        let mut lines = vec![format!("Found {}:", severities.join(", "))];
        lines.extend(rules.iter().map(|(rule, count)| format!("{count:>5}  {rule}")));
        let fixable = leads.iter().filter(|finding| finding.fixable).count();
        lines.extend((fixable > 0).then(|| format!("--fix can fix {fixable}.")));
        lines
    }
}

fn gap_lines(kind: GapKind, mut gaps: Vec<&Gap>, in_full: bool) -> Vec<String> {
    let (heading, setting) = match kind {
        GapKind::Unreadable => ("Could not be read", None),
        GapKind::Limit => ("Limits that were met", None),
        GapKind::Variable => ("Unknown values", Some("[variables] or [services.NAME] environment")),
        GapKind::Source => ("Services with no source", Some("[services.NAME] source")),
        GapKind::Deployment => ("Deployments that are not read", None),
        GapKind::Language => ("Code that is not read", Some("[[calls]]")),
        GapKind::Syntax => ("Syntax that is not followed", None),
        GapKind::Model => ("Libraries with no model that fits", Some("models")),
        GapKind::Unreached => ("Not judged", None),
        GapKind::Target => ("Calls to an unknown target", Some("[services.NAME] environment or [[calls]]")),
    };
    // Every variant that lacks a variable or a source says so again.
    if matches!(kind, GapKind::Variable | GapKind::Deployment | GapKind::Source | GapKind::Language | GapKind::Model)
        && !in_full
    {
        let mut seen = BTreeSet::new();
        gaps.retain(|gap| seen.insert(&gap.message));
    }
    let most = if kind == GapKind::Unreadable { MOST_PROBLEMS } else { MOST_GAPS_OF_A_KIND };
    let shown = if in_full || gaps.len() <= most + 1 { gaps.len() } else { most };
    let setting = setting.map_or(String::new(), |setting| format!("; to settle them, set {setting} in stormlint.toml"));
    let mut lines = vec![format!("{heading} ({}){setting}:", gaps.len())];
    lines.extend(gaps[..shown].iter().map(|gap| format!("  {}:{}: {}", gap.at.file, gap.at.line, gap.message)));
    lines.extend((shown < gaps.len()).then(|| format!("  and {} more, which --verbose lists", gaps.len() - shown)));
    lines
}
