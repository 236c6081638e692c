//! Finds the changed line that a new or worse finding comes from.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::changes::{Changes, Hunk};
use super::harm::Rise;
use super::since::Earlier;
use super::{Baseline, Policy};
use crate::files::Files;
use crate::model::{Finding, Place, Span};
use crate::progress;
use crate::project::Project;

const MOST_NAMED_LINES: usize = 3;
/// The search judges the project again and again, within both of these.
const MOST_RUNS: usize = 12;
const MOST_BYTES_READ_AGAIN: usize = 32 << 20;
/// In a lock file, a package's name stands this near above its version.
const LINES_ABOVE_A_VERSION: usize = 2;

pub struct Cause {
    /// None if the search could not tell.
    lines: Vec<Line>,
    /// The files that hold the change, or may.
    pub suspects: BTreeSet<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Line {
    path: String,
    /// From 1.
    number: usize,
    /// What stood above it is gone.
    follows_removal: bool,
}

struct Search<'a> {
    changes: &'a Changes<'a>,
    all: &'a [Finding],
    today: &'a Project,
    policy: &'a Policy<'a>,
    runs_left: usize,
    causes: BTreeMap<usize, Cause>,
}

/// For those of `news` that have risen since `earlier`, by their index in `all`.
pub fn causes(
    news: &[(usize, Finding)],
    all: &[Finding],
    today: &Project,
    earlier: &Earlier,
    policy: &Policy,
) -> BTreeMap<usize, Cause> {
    let files = &today.files;
    let (changes, compared) = (Changes::between(&earlier.project.files, files), earlier.baseline.compare(all, files));
    let bytes: usize = files.opened().map(|file| files.text(file).len()).sum();
    let runs_left = MOST_RUNS.min(MOST_BYTES_READ_AGAIN / bytes.max(1));
    let mut search = Search { changes: &changes, all, today, policy, runs_left, causes: BTreeMap::new() };
    let mut unexplained = Vec::new();
    for (index, _) in news {
        let rises = compared.rises(*index, &all[*index]);
        let Some(rise) = Rise::worst(&rises) else { continue };
        match shown_changes(rise, &changes, files) {
            lines if lines.is_empty() => unexplained.push(*index),
            lines => {
                let suspects = lines.iter().map(|line| line.path.clone()).collect();
                search.causes.insert(*index, Cause { lines, suspects });
            }
        }
    }
    progress::during("finding the changed line", || search.halve(0..changes.hunks.len(), unexplained));
    search.causes
}

/// The changed lines that a finding shows, or that give a library the version which it names.
fn shown_changes(rise: &Rise, changes: &Changes, files: &Files) -> Vec<Line> {
    let (finding, mut lines) = (rise.now, BTreeSet::new());
    for span in finding.spans().chain(rise.new_write.map(|write| write.from.span)) {
        let (first, last) = (files.position(span).line, files.position(Span { start: span.end, ..span }).line);
        let mut in_file = changes.hunks.iter().filter(|hunk| hunk.path == files.path(span.file));
        lines.extend(in_file.find_map(|hunk| {
            hunk.fresh.iter().find(|index| (first..=last).contains(&(*index + 1))).map(|index| Line::of(hunk, *index))
        }));
    }
    let labels = finding.places.iter().map(|place| &place.label).chain([&finding.message]);
    let words: Vec<&str> = labels.flat_map(|label| label.split([' ', ',', ')', '('])).collect();
    let is_version = |word: &str| word.split('.').count() > 2 && word.starts_with(|first: char| first.is_ascii_digit());
    for pair in words.windows(2).filter(|pair| is_version(pair[1])).collect::<BTreeSet<_>>() {
        lines.extend(changes.hunks.iter().find_map(|hunk| locks(hunk, &pair[0].to_lowercase(), pair[1], files)));
    }
    lines.into_iter().collect()
}

fn locks(hunk: &Hunk, library: &str, version: &str, files: &Files) -> Option<Line> {
    let file = files.find_placed(hunk.path)?;
    let line = |index: usize| files.line(file, index + 1).unwrap_or("");
    let is_named = |index: usize| {
        (index.saturating_sub(LINES_ABOVE_A_VERSION)..=index).any(|near| line(near).to_lowercase().contains(library))
    };
    let index = hunk.fresh.iter().find(|index| line(**index).contains(version) && is_named(**index))?;
    Some(Line::of(hunk, *index))
}

impl Search<'_> {
    /// Each of `open` is absent with the hunks before `range` made, and there with those in it made too.
    fn halve(&mut self, range: Range<usize>, open: Vec<usize>) {
        if open.is_empty() {
            return;
        }
        let middle = range.start + range.len() / 2;
        let Some(halfway) = (range.len() > 1).then(|| self.judge_first(middle)).flatten() else {
            self.causes.extend(open.into_iter().map(|index| (index, Cause::among(&self.changes.hunks[range.clone()]))));
            return;
        };
        let compared = halfway.compare(self.all, &self.today.files);
        let (there, absent) = open.into_iter().partition(|index| compared.rises(*index, &self.all[*index]).is_empty());
        self.halve(range.start..middle, there);
        self.halve(middle..range.end, absent);
    }

    fn judge_first(&mut self, hunks: usize) -> Option<Baseline> {
        self.runs_left = self.runs_left.checked_sub(1)?;
        let project = Project::new(self.changes.first(hunks), self.today.scope.clone()).ok()?;
        let verdict = self.policy.judge_other(&project);
        Some(Baseline::of(&verdict.findings, &verdict.outlines, &project.files))
    }
}

impl Line {
    fn of(hunk: &Hunk, index: usize) -> Self {
        Self { path: hunk.path.into(), number: index + 1, follows_removal: hunk.new.is_empty() }
    }
}

impl Cause {
    fn among(hunks: &[Hunk]) -> Self {
        let lines = match hunks {
            [only] => vec![Line::of(only, only.fresh.first().copied().unwrap_or(only.new.start))],
            _ => Vec::new(),
        };
        Self { lines, suspects: hunks.iter().map(|hunk| hunk.path.into()).collect() }
    }

    /// Names the lines in the message, and shows those that the finding doesn't.
    pub fn tell(&self, finding: &mut Finding, files: &Files) {
        let mut names = Vec::new();
        for Line { path, number, follows_removal } in self.lines.iter().take(MOST_NAMED_LINES) {
            let Some(file) = files.find_placed(path) else {
                names.push(format!("{path}, deleted"));
                continue;
            };
            names.push(format!("{path}:{number}{}", if *follows_removal { ", removed" } else { "" }));
            let Some(span) = files.line_span(file, *number).filter(|_| !follows_removal) else { continue };
            let is_on_it = |shown: Span| shown.file == file && shown.start <= span.end && span.start <= shown.end;
            if !finding.spans().any(is_on_it) {
                finding.places.push(Place { span, label: "this line changed".into() });
            }
        }
        if !names.is_empty() {
            finding.message += &format!(" (changed: {})", names.join(", "));
        }
    }
}
