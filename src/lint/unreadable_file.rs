use crate::files::{Files, path};
use crate::graph::Outline;
use crate::model::{Finding, Gap};

pub const NAME: &str = "unreadable-file";

/// One finding for each file. It needs no variant, since the file may be what defines one.
pub fn check(gaps: &[Gap], outlines: &[Outline], files: &Files) -> Vec<Finding> {
    let deployed: Vec<&Gap> = gaps.iter().filter(|gap| gap.is_deployed).collect();
    deployed.chunk_by(|a, b| a.span.file == b.span.file).map(|in_file| describe(in_file, outlines, files)).collect()
}

fn describe(gaps: &[&Gap], outlines: &[Outline], files: &Files) -> Finding {
    let first = gaps[0];
    let name = path::file_name(files.path(first.span.file));
    let mut finding = Finding { rule: NAME, ..Finding::new(first.span, "") };
    for outline in outlines {
        let Some((_, holders)) = outline.unreadable.iter().find(|(span, _)| *span == first.span) else { continue };
        finding.variants.push(outline.variant.name.clone());
        if let Some(holder) = holders.first()
            && finding.service.is_empty()
        {
            finding.service = outline.name(*holder).into();
        }
    }
    if finding.service.is_empty() {
        finding.service = name.into();
    }
    finding.message = format!("{name} can't be judged in full: {}", first.message);
    finding.show(first.span, "this can't be read");
    for gap in &gaps[1..] {
        finding.show(gap.span, &gap.message);
    }
    finding.help = "correct the file, or put it under `exclude` in stormlint.toml if it is not deployed".into();
    finding
}
