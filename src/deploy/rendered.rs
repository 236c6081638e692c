//! What Helm and Kustomize both come to.

use crate::model::FileId;
use crate::syntax::yaml::Node;

#[derive(Default)]
pub struct Rendered {
    /// Each variant's name and Kubernetes objects.
    pub variants: Vec<(String, Vec<Node>)>,
    /// Files that must not be read as plain manifests.
    pub claimed: Vec<FileId>,
}
