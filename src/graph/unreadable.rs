//! Which services a file that can't be read concerns.

use crate::files::{Files, path};
use crate::model::{Content, FileId, Gap, Service, ServiceId, Span, Variant};

/// Where deployed files can't be read, each with the services of one variant that hold the file.
pub type Unreadable = Vec<(Span, Vec<ServiceId>)>;

/// For each variant. A file that no service of any variant holds concerns them all.
pub fn unreadable(variants: &[Variant], gaps: &[Gap], files: &Files) -> Vec<Unreadable> {
    let mut all = vec![Unreadable::new(); variants.len()];
    for gap in gaps.iter().filter(|gap| gap.is_deployed) {
        let (file, path) = (gap.span.file, files.path(gap.span.file));
        let holders = |variant: &Variant| -> Vec<ServiceId> {
            (0..variant.services.len()).filter(|id| holds(&variant.services[*id], file, path)).collect()
        };
        let holders: Vec<_> = variants.iter().map(holders).collect();
        let is_held = holders.iter().any(|holders| !holders.is_empty());
        for (unreadable, holders) in all.iter_mut().zip(holders) {
            if !is_held || !holders.is_empty() {
                unreadable.push((gap.span, holders));
            }
        }
    }
    all
}

/// Whether a file is mounted into the service, or is part of its source. A manifest beside the code is neither.
fn holds(service: &Service, file: FileId, path: &str) -> bool {
    if service.mounts.iter().any(|mount| matches!(mount.content, Content::File(mounted) if mounted == file)) {
        return true;
    }
    let Some(source) = &service.source else { return false };
    let is_inside = |folder: &String| folder == path || path::strip(path, folder).is_some();
    !matches!(path::extension(path), "yaml" | "yml" | "tpl")
        && [&source.folder].into_iter().chain(&source.shared).any(is_inside)
}
