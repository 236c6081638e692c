//! One cause gives one finding, with a fingerprint that survives moved lines.

use std::collections::{BTreeMap, BTreeSet};

use crate::files::Files;
use crate::model::{Confidence, Finding, Severity, Span};

/// Keeps the worst of the findings that share a cause.
pub fn same_causes(findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut merged: BTreeMap<(&str, Span, String), Finding> = BTreeMap::new();
    for mut finding in findings {
        if finding.confidence == Confidence::Low {
            finding.severity = Severity::Note;
        }
        let key = (finding.rule, finding.cause, finding.symbol.clone());
        let Some(kept) = merged.get_mut(&key) else {
            merged.insert(key, finding);
            continue;
        };
        let harm =
            |finding: &Finding| (finding.severity, finding.attempts, finding.confidence, finding.target.is_some());
        let mut variants = std::mem::take(&mut kept.variants);
        variants.append(&mut finding.variants);
        variants.dedup();
        if harm(&finding) > harm(kept) {
            *kept = finding;
        }
        kept.variants = variants;
    }
    merged.into_values().collect()
}

/// A route that alternative manifests each write again is one finding, which shows every copy.
pub fn restatements(findings: Vec<Finding>) -> Vec<Finding> {
    let (mut kept, mut firsts) = (Vec::<Finding>::new(), BTreeMap::new());
    for finding in findings {
        let key = finding.may_be_restated.then(|| (finding.rule, finding.symbol.clone(), finding.message.clone()));
        let first = key.map(|key| *firsts.entry(key).or_insert(kept.len())).and_then(|first| kept.get_mut(first));
        match first.filter(|first| finding.variants.iter().all(|variant| !first.variants.contains(variant))) {
            Some(first) => {
                first.show(finding.location, "the same route, in another variant");
                first.variants.extend(finding.variants);
            }
            None => kept.push(finding),
        }
    }
    kept
}

/// Gives fingerprints, and puts the findings in file order.
pub fn finish(mut findings: Vec<Finding>, files: &Files) -> Vec<Finding> {
    // One setting that several clients share is one finding.
    let mut said = BTreeSet::new();
    findings.retain(|finding| said.insert((finding.rule, finding.location, finding.message.clone())));
    let mut seen: BTreeMap<String, u32> = BTreeMap::new();
    for finding in &mut findings {
        let name = format!("{}\n{}\n{}", finding.rule, files.path(finding.cause.file), finding.symbol);
        let nth = seen.entry(name.clone()).or_default();
        *nth += 1;
        finding.fingerprint = format!("{:016x}", stable_hash(&format!("{name}\n{nth}")));
    }
    findings.sort_by_key(|finding| (finding.location, finding.rule));
    findings
}

/// FNV-1a. Stored baselines depend on it, so it can't be a hasher that may change between releases.
pub fn stable_hash(text: &str) -> u64 {
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}
