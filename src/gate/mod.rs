//! Decides which findings a run reports: by the settings, by comments, and by what was known before.

mod asked;
mod baseline;
mod blame;
mod changes;
mod fix;
mod harm;
mod news;
mod since;
mod suppression;

pub use baseline::Baseline;
pub use fix::Fixed;
pub use news::Known;

use crate::analysis::System;
use crate::config::{Level, Settings};
use crate::files::path;
use crate::graph::{Graph, Outline};
use crate::lint::{Linter, RULES, Rule};
use crate::model::{Finding, Gap, Gaps};
use crate::progress;
use crate::project::Project;

/// How findings are made and weighed.
pub struct Policy<'a> {
    pub config: &'a Settings,
    pub rules: Vec<&'static Rule>,
    /// The command line chose the rules, so no repository's settings turn one off.
    are_selected: bool,
    pub variant: Option<&'a str>,
}

pub struct Verdict {
    pub system: System,
    /// Of the variants that were judged.
    pub outlines: Vec<Outline>,
    pub gaps: Vec<Gap>,
    pub findings: Vec<Finding>,
    pub left_out: LeftOut,
}

#[derive(Clone, Copy, Default)]
pub struct LeftOut {
    pub suppressed: usize,
    pub in_baseline: usize,
    /// Entries of the baseline that match nothing any more.
    pub gone_from_baseline: usize,
    pub unchanged: usize,
    /// They rest on none of the files that were given.
    pub elsewhere: usize,
}

impl Verdict {
    /// Links the variants that were judged again, for a command that needs more than their findings.
    pub fn graphs(&self, project: &Project) -> Vec<Graph> {
        self.system.graphs(project, |name| self.outlines.iter().any(|outline| outline.variant.name == name))
    }
}

impl<'a> Policy<'a> {
    /// `select` replaces the defaults and the settings; `ignore` wins over all.
    pub fn new(config: &'a Settings, select: &[String], ignore: &[String], variant: Option<&'a str>) -> Self {
        let is_named = |names: &[String], rule: &Rule| names.iter().any(|name| name == "all" || name == rule.name);
        let is_on = |rule: &&Rule| match select {
            [] => config.is_on_anywhere(rule),
            _ => is_named(select, rule),
        };
        let rules = RULES.iter().filter(is_on).filter(|rule| !is_named(ignore, rule)).collect();
        Self { config, rules, are_selected: !select.is_empty(), variant }
    }

    /// Every finding that neither a comment nor the settings turn off.
    pub fn judge(&self, project: &Project) -> Result<Verdict, String> {
        let gaps = Gaps::default();
        let system = System::read(project, &gaps);
        system.expect_variant(self.variant)?;
        Ok(self.judge_system(project, system, &gaps))
    }

    fn judge_system(&self, project: &Project, system: System, gaps: &Gaps) -> Verdict {
        let files = &project.files;
        let (outlines, mut findings) = progress::during("checking", || self.check(project, &system, gaps));
        let mut suppressed = suppression::apply(&mut findings, files, self);
        suppressed +=
            remove(&mut findings, |finding| self.config.ignores(finding.rule, files.path(finding.location.file)));
        findings.retain(|finding| self.runs_in(finding.rule, files.path(finding.location.file)));
        for finding in &mut findings {
            let level = self.config.level(finding.rule, files.path(finding.location.file));
            let Some(severity) = level.and_then(Level::severity) else { continue };
            finding.severity = severity;
            finding.in_variants.iter_mut().for_each(|finding| finding.severity = severity);
        }
        Verdict {
            system,
            outlines,
            gaps: gaps.sorted(),
            findings,
            left_out: LeftOut { suppressed, ..LeftOut::default() },
        }
    }

    /// A finding is judged by the thresholds of the repository that it is located in.
    fn check(&self, project: &Project, system: &System, gaps: &Gaps) -> (Vec<Outline>, Vec<Finding>) {
        let (files, folders) = (&project.files, self.config.judged_apart());
        let linter = |folder| Linter::new(&self.rules, self.config.for_rules(folder, &project.config, files), files);
        let linters: Vec<Linter> = folders.iter().map(|folder| linter(folder)).collect();
        let lint = |graph: &Graph| {
            let by_folder = || linters.iter().map(|linter| linter.in_variant(graph)).collect::<Vec<_>>();
            self.judges(&graph.variant.name).then(by_folder)
        };
        let visited = system.visit(project, gaps, lint).into_iter();
        let (outlines, mut found): (Vec<_>, Vec<_>) =
            visited.filter_map(|(outline, found)| Some((outline, found?))).unzip();
        let home = |finding: &Finding| {
            folders.iter().rposition(|folder| path::strip(files.path(finding.location.file), folder).is_some())
        };
        let (gaps, mut findings) = (gaps.sorted(), Vec::new());
        for (folder, linter) in linters.iter().enumerate() {
            let own = found.iter_mut().flat_map(|by_folder| std::mem::take(&mut by_folder[folder])).collect();
            findings.extend(linter.finish(own, &gaps, &outlines).into_iter().filter(|it| home(it) == Some(folder)));
        }
        findings.sort_by_key(|finding| (finding.location, finding.rule));
        (outlines, findings)
    }

    fn judges(&self, variant: &str) -> bool {
        self.variant.is_none_or(|asked| asked == variant)
    }

    fn runs_in(&self, rule: &str, file: &str) -> bool {
        self.are_selected || self.rules.iter().any(|running| running.name == rule && self.config.is_on(running, file))
    }

    /// The findings of a tree that is not the work tree, and may lack the chosen variant.
    fn judge_other(&self, project: &Project) -> Verdict {
        let gaps = Gaps::default();
        self.judge_system(project, System::read(project, &gaps), &gaps)
    }

    fn runs(&self, rule: &str) -> bool {
        self.rules.iter().any(|running| running.name == rule)
    }

    /// Whether a finding of this rule would have been made, if there were one.
    fn sees_all_of(&self, rule: &str) -> bool {
        self.variant.is_none() && self.runs(rule)
    }
}

/// Returns how many went.
fn remove(findings: &mut Vec<Finding>, mut goes: impl FnMut(&Finding) -> bool) -> usize {
    findings.extract_if(.., |finding| goes(finding)).count()
}
