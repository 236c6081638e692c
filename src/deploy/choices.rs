//! What a user can say about deployments that the files leave open. Paths are relative to the scanned root.

use std::collections::BTreeMap;

use crate::model::{Setting, Text};

#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// Values for Compose variables. Like a shell's, they win over `.env`.
    pub variables: BTreeMap<String, Text>,
    /// Each replaces the variants that would be guessed from its files.
    pub variants: Vec<NamedVariant>,
    pub services: BTreeMap<String, ServiceChoice>,
}

#[derive(Clone, Debug)]
pub struct NamedVariant {
    pub name: String,
    pub inputs: Inputs,
}

#[derive(Clone, Debug)]
pub enum Inputs {
    /// In the order of `-f`.
    Compose(Vec<String>),
    Helm {
        chart: String,
        values: Vec<String>,
    },
    /// The overlay's folder.
    Kustomize(String),
    /// Files and folders.
    Manifests(Vec<String>),
}

#[derive(Clone, Debug, Default)]
pub struct ServiceChoice {
    pub source: Option<String>,
    pub replicas: Option<Setting<u32>>,
}
