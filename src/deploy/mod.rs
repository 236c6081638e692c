//! Reads deployment files into variants, and ties each image to its source.

use crate::files::Files;
use crate::model::{Gaps, Variant};
use crate::syntax::yaml::Node;

/// A variant, with the manifests that the proxy and mesh readers look through.
pub struct Deployment {
    pub variant: Variant,
    /// Every Kubernetes object of the variant, rendered and patched. Empty under Compose.
    pub resources: Vec<Node>,
}

pub fn read(_files: &Files, _gaps: &Gaps) -> Vec<Deployment> {
    Vec::new()
}
