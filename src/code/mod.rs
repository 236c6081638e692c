//! Reads source code into routes, calls and layers.

use crate::files::Files;
use crate::model::{FileId, Gaps, Variant};

#[derive(Default)]
pub struct Options {
    /// Library models that the repository brings, in the format of `rules/libraries`.
    pub models: Vec<FileId>,
}

pub fn read(_variants: &mut [Variant], _files: &Files, _options: &Options, _gaps: &Gaps) {}
