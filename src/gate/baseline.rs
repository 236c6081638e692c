//! Findings that are already known, described without line numbers.

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Policy;
use super::harm::{Harm, Rise, is_above, is_milder};
use crate::files::{self, Files, path};
use crate::graph::Outline;
use crate::lint::stable_hash;
use crate::model::Finding;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u32,
    findings: Vec<Entry>,
    /// Those that were judged, with findings or without.
    #[serde(default)]
    variants: BTreeSet<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Entry {
    file: String,
    rule: String,
    service: String,
    target: Option<String>,
    /// A hash of the function or route that holds the cause.
    site: String,
    /// A hash of the cause's letters and digits, which reformatting leaves alone.
    text: String,
    severity: String,
    attempts: Option<u64>,
    /// For a chain, the files that it runs through.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    through: BTreeSet<String>,
    /// With none, `severity` and `attempts` hold for every variant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    in_variants: Vec<Harm>,
}

pub struct Compared<'a> {
    /// For each finding, the entry that stands for it.
    entries: Vec<Option<&'a Entry>>,
    unmatched: Vec<&'a Entry>,
    variants: &'a BTreeSet<String>,
}

/// Ways to recognise a finding, the surest first. The last three follow code, folders and services that were moved or
/// renamed.
const LIKENESSES: [fn(&Entry) -> [&str; 5]; 6] = [
    |entry| [&entry.rule, &entry.file, &entry.site, entry.target_name(), &entry.text],
    |entry| [&entry.rule, &entry.file, &entry.site, entry.target_name(), ""],
    |entry| [&entry.rule, &entry.file, &entry.site, "", &entry.text],
    |entry| [&entry.rule, &entry.service, "", entry.target_name(), &entry.text],
    |entry| [&entry.rule, path::file_name(&entry.file), &entry.site, entry.target_name(), &entry.text],
    |entry| [&entry.rule, &entry.file, "", entry.target_name(), &entry.text],
];

impl Baseline {
    pub fn of(findings: &[Finding], outlines: &[Outline], files: &Files) -> Self {
        let mut findings: Vec<Entry> = findings.iter().map(|finding| Entry::of(finding, files)).collect();
        findings.sort();
        Self {
            version: VERSION,
            findings,
            variants: outlines.iter().map(|outline| outline.variant.name.clone()).collect(),
        }
    }

    pub fn read(path: &Path) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let text = files::read_named(path)?;
        let invalid = |error| format!("{} is not a baseline: {error}", path.display());
        match serde_json::from_str(&text).map_err(invalid)? {
            Versioned { version: VERSION } => serde_json::from_str(&text).map_err(invalid),
            Versioned { version } => {
                Err(format!("{} is of version {version}; this stormlint reads version {VERSION}", path.display()))
            }
        }
    }

    pub fn text(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }

    /// An entry stands for one finding, so a second of the same kind in the same place is new.
    pub fn compare(&self, findings: &[Finding], files: &Files) -> Compared<'_> {
        let current: Vec<Entry> = findings.iter().map(|finding| Entry::of(finding, files)).collect();
        // Findings that look alike are paired in the order in which entries are stored.
        let mut order: Vec<usize> = (0..current.len()).collect();
        order.sort_by_key(|index| &current[*index]);
        let (mut entries, mut unmatched) = (vec![None; current.len()], Vec::from_iter(&self.findings));
        for likeness in LIKENESSES {
            let mut alike: FxHashMap<_, VecDeque<&Entry>> = FxHashMap::default();
            unmatched.drain(..).for_each(|entry| alike.entry(likeness(entry)).or_default().push_back(entry));
            for index in &order {
                let like_it = || alike.get_mut(&likeness(&current[*index]))?.pop_front();
                entries[*index] = entries[*index].or_else(like_it);
            }
            unmatched.extend(alike.into_values().flatten());
            unmatched.sort();
        }
        for index in order.into_iter().filter(|index| entries[*index].is_none()).collect::<Vec<_>>() {
            let renamed = unmatched.iter().position(|known| known.is_under_placeholder(&current[index]));
            entries[index] = renamed.map(|at| unmatched.remove(at));
        }
        for (entry, now) in entries.iter_mut().zip(&current) {
            *entry = entry.or_else(|| unmatched.iter().copied().find(|gone| now.is_remainder_of(gone)));
        }
        Compared { entries, unmatched, variants: &self.variants }
    }
}

impl Compared<'_> {
    /// Where the finding with this index is new or worse. Nowhere, if the baseline covers it.
    pub fn rises<'f>(&self, index: usize, finding: &'f Finding) -> Vec<Rise<'f>> {
        let Some(entry) = self.entries[index] else { return vec![Rise::new(finding)] };
        if entry.in_variants.is_empty() || finding.in_variants.is_empty() {
            let is_worse = is_milder(&entry.severity, finding.severity) || is_above(finding.attempts, entry.attempts);
            return Vec::from_iter(is_worse.then(|| Rise { attempts_before: entry.attempts, ..Rise::new(finding) }));
        }
        finding.in_variants.iter().filter_map(|now| Rise::over(&entry.in_variants, now, self.variants)).collect()
    }

    pub fn gone(&self, policy: &Policy) -> usize {
        self.unmatched.iter().filter(|entry| policy.sees_all_of(&entry.rule)).count()
    }
}

impl Entry {
    fn of(finding: &Finding, files: &Files) -> Self {
        let hash = |text: &str| format!("{:016x}", stable_hash(text));
        let cause = files.text(finding.cause.file).get(finding.cause.range()).unwrap_or("");
        let places = finding.places.iter().filter(|_| finding.chain.is_some());
        Self {
            file: files.path(finding.cause.file).into(),
            rule: finding.rule.into(),
            service: finding.service.clone(),
            target: finding.target.clone(),
            site: hash(&finding.symbol),
            text: hash(&cause.chars().filter(|letter| letter.is_alphanumeric()).take(200).collect::<String>()),
            severity: finding.severity.name().into(),
            attempts: finding.attempts,
            through: places.map(|place| files.path(place.span.file).into()).collect(),
            in_variants: Harm::all_of(finding),
        }
    }

    fn target_name(&self) -> &str {
        self.target.as_deref().unwrap_or("")
    }

    /// Whether it is `now`, recorded while Helm's placeholder stood for the name of the release.
    fn is_under_placeholder(&self, now: &Self) -> bool {
        [self.service.as_str(), self.target_name()].iter().any(|name| name.starts_with("release-name"))
            && (&self.rule, &self.file, &self.text) == (&now.rule, &now.file, &now.text)
    }

    /// Taking the innermost layer out of a chain leaves a shorter one with another cause, which is no news.
    fn is_remainder_of(&self, gone: &Self) -> bool {
        !self.through.is_empty() && self.through.is_subset(&gone.through) && is_above(gone.attempts, self.attempts)
    }
}
