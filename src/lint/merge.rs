//! One cause gives one finding, with a fingerprint that survives moved lines.

use std::collections::BTreeMap;

use crate::files::Files;
use crate::model::{Callee, Confidence, Exposure, Finding, Severity, Span};

type Cause = (&'static str, Span, String);

fn cause(finding: &Finding) -> Cause {
    (finding.rule, finding.cause, finding.symbol.clone())
}

/// Its message, where all unknown targets are alike. Which findings are one decides their fingerprints.
fn claim(finding: &Finding) -> String {
    finding.unknown_target.as_ref().map_or(finding.message.clone(), |name| finding.message.replace(name, ""))
}

fn is_ruled_out(finding: &Finding) -> bool {
    finding.of_callee == Some(Callee::RulesOut)
}

pub fn harm(finding: &Finding) -> impl Ord + use<> {
    (!is_ruled_out(finding), finding.severity, finding.attempts, finding.confidence, finding.target.is_some())
}

/// A file that is read under several names gives one finding, at the file that a person edits.
pub fn at_real_files(mut finding: Finding, files: &Files) -> Finding {
    let places = finding.places.iter_mut().chain(finding.writes.iter_mut().map(|write| &mut write.from));
    let spans = places.map(|place| &mut place.span).chain(finding.fix.iter_mut().map(|edit| &mut edit.span));
    spans.chain([&mut finding.location, &mut finding.cause]).for_each(|span| span.file = files.real(span.file));
    finding
}

/// Keeps the worst of one variant's findings that share a cause.
pub fn same_causes(findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut merged: BTreeMap<Cause, Finding> = BTreeMap::new();
    for mut finding in findings {
        if finding.confidence == Confidence::Low {
            finding.severity = Severity::Note;
        }
        let Some(kept) = merged.get_mut(&cause(&finding)) else {
            merged.insert(cause(&finding), finding);
            continue;
        };
        let mut writes = std::mem::take(&mut kept.writes);
        writes.append(&mut finding.writes);
        // A chain that starts somewhere else is another chain, whose callers say nothing of this one's.
        let is_here = finding.location == kept.location;
        let calls = kept.exposure.calls + finding.exposure.calls;
        let exposure = Exposure { calls, ..kept.exposure.max(finding.exposure) };
        let is_alike = is_here && harm(&finding) == harm(kept) && finding.service == kept.service;
        let tells_it_better = is_alike && finding.chain.is_some() && finding.exposure.reach > kept.exposure.reach;
        if harm(&finding) > harm(kept) || tells_it_better {
            *kept = finding;
        }
        kept.writes = writes;
        if is_here {
            kept.exposure = exposure;
        }
    }
    merged.into_values().collect()
}

/// Shows each cause as it is in its worst variant.
pub fn across_variants(findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut groups: BTreeMap<Cause, Vec<Finding>> = BTreeMap::new();
    findings.for_each(|finding| groups.entry(cause(&finding)).or_default().push(finding));
    let merge = |mut in_variants: Vec<Finding>| {
        if in_variants.iter().any(is_ruled_out) {
            in_variants.retain(|finding| finding.of_callee.is_none());
        }
        let worst = in_variants.iter().rev().max_by_key(|finding| harm(finding))?.clone();
        let mut variants: Vec<String> = in_variants.iter().flat_map(|finding| finding.variants.clone()).collect();
        variants.dedup();
        let exposure = in_variants.iter().map(|finding| finding.exposure).max()?;
        Some(Finding { variants, in_variants, exposure, ..worst })
    };
    with_known_targets(groups.into_values().filter_map(merge).collect())
}

/// A chain whose target one variant leaves unknown is the same chain as in the variants that name it.
fn with_known_targets(findings: Vec<Finding>) -> Vec<Finding> {
    let (unknown, mut kept): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|finding| finding.chain.is_some() && finding.target.is_none());
    for finding in unknown {
        let is_same = |named: &&mut Finding| {
            (named.rule, named.cause, named.location) == (finding.rule, finding.cause, finding.location)
                && named.target.is_some()
                && (named.severity, named.attempts) == (finding.severity, finding.attempts)
                && finding.variants.iter().all(|variant| !named.variants.contains(variant))
        };
        match kept.iter_mut().find(is_same) {
            // Its forms stay out, or a baseline that has both findings would take them for a rise of the named one.
            Some(named) => named.variants.extend(finding.variants),
            None => kept.push(finding),
        }
    }
    kept.sort_by_cached_key(cause);
    kept
}

/// A route that alternative manifests each write again is one finding, which shows every copy.
pub fn restatements(findings: Vec<Finding>) -> Vec<Finding> {
    let (mut kept, mut firsts) = (Vec::<Finding>::new(), BTreeMap::new());
    for finding in findings {
        let key = finding.may_be_restated.then(|| (finding.rule, finding.symbol.clone(), claim(&finding)));
        let first = key.map(|key| *firsts.entry(key).or_insert(kept.len())).and_then(|first| kept.get_mut(first));
        match first.filter(|first| finding.variants.iter().all(|variant| !first.variants.contains(variant))) {
            Some(first) => {
                first.show(finding.location, "the same route, in another variant");
                first.variants.extend(finding.variants);
                first.in_variants.extend(finding.in_variants);
            }
            None => kept.push(finding),
        }
    }
    kept
}

/// Gives fingerprints, and puts the findings in file order.
pub fn finish(found: Vec<Finding>, files: &Files) -> Vec<Finding> {
    // One setting that several clients share is one finding.
    let (mut findings, mut said) = (Vec::<Finding>::new(), BTreeMap::new());
    for finding in found {
        let claim = claim(&finding);
        // A client lacks its timeout in one place, whichever service uses it.
        let claim = if finding.rule == "missing-timeout" { claim.replacen(&finding.service, "", 1) } else { claim };
        let first = *said.entry((finding.rule, finding.location, claim)).or_insert(findings.len());
        match findings.get_mut(first) {
            Some(first) => first.in_variants.extend(finding.in_variants),
            None => findings.push(finding),
        }
    }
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
