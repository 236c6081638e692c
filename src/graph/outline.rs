//! What is kept of a variant's graph once it has been judged.

use std::collections::BTreeSet;

use super::{Graph, Unreadable};
use crate::model::{ServiceId, Variant};

/// A graph's services and edges, without its routes' links.
pub struct Outline {
    pub variant: Variant,
    pub edges: BTreeSet<(ServiceId, ServiceId)>,
    pub unreadable: Unreadable,
}

impl Graph {
    /// Each service gets back the behaviour that it has in `as_read`, which variants share.
    pub fn into_outline(self, as_read: &Variant) -> Outline {
        let Self { mut variant, edges, unreadable, .. } = self;
        for (service, original) in variant.services.iter_mut().zip(&as_read.services) {
            service.behaviour = original.behaviour.clone().or(service.behaviour.take());
        }
        Outline { variant, edges, unreadable }
    }
}

impl Outline {
    pub fn name(&self, service: ServiceId) -> &str {
        &self.variant.services[service].name
    }

    pub fn has_service(&self, name: &str) -> bool {
        self.variant.services.iter().any(|service| service.name == name)
    }
}
