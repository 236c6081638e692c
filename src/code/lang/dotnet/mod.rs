//! C# on .NET.

pub mod chains;
mod creation;
mod definitions;
mod expressions;
mod parsing;
mod patterns;
pub mod projects;
mod queries;
mod statements;
pub mod types;

use crate::code::ir::lowering::Lowering;
use crate::code::ir::tree::Node;
use crate::code::ir::{Expr, Module};
use crate::code::models::Version;
use crate::code::program::language::{Language, Traits};
use crate::code::program::scan::Scan;
use crate::model::{FileId, Unread};
use crate::packages::Ecosystem;
use projects::Projects;
use rustc_hash::FxHashMap;

pub struct DotNet;

/// The function that a file's top-level statements become.
pub const TOP_LEVEL: &str = "Main";

/// The front end's state.
struct Lower<'t> {
    base: Lowering<'t>,
    /// What `using A = B;` names.
    aliases: FxHashMap<&'t str, Node<'t>>,
    /// The latest declared type of each variable and field, for a `new()` that is assigned to it.
    declared: FxHashMap<&'t str, Node<'t>>,
    /// The open function's result type.
    returns: Option<Node<'t>>,
    /// The type parameters of the open functions.
    generics: Vec<&'t str>,
    /// What stands before the `?.` that is being lowered.
    accessed: Option<Expr>,
}

impl Language for DotNet {
    fn name(&self) -> &'static str {
        "dotnet"
    }

    fn traits(&self) -> Traits {
        Traits { implicit_members: true, overloads: true, ..Traits::default() }
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["cs"]
    }

    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::DotNet
    }

    fn lower(&self, file: FileId, _: &str, text: &str) -> Option<Module> {
        let source = parsing::preprocessed(text);
        let text = &*source.text;
        let parsed = parsing::parse(text)?;
        let (aliases, declared, returns, generics, accessed) = Default::default();
        let mut lower =
            Lower { base: Lowering::of_parsed(file, text, &parsed), aliases, declared, returns, generics, accessed };
        for directive in &source.guessed_off {
            lower.base.leave_out_as("code under a symbol of the build", directive.clone());
        }
        let body = lower.file(parsed.tree.root(), text.len() - text.trim_start().len()..text.len());
        Some(lower.base.finish(body))
    }

    fn entries(&self, scan: &Scan) -> Vec<FileId> {
        Projects::of(scan).and_then(|projects| projects.entry).into_iter().collect()
    }

    fn dependencies(&self, scan: &Scan, file: FileId) -> Vec<FileId> {
        Projects::of(scan).map_or(Vec::new(), |projects| projects.used_by(scan, file))
    }

    fn why_left_out(&self, scan: &Scan, file: FileId) -> Option<Unread> {
        let is_own = Projects::of(scan).is_some_and(|projects| projects.is_own(scan, file));
        (!is_own).then_some(Unread::Unused)
    }

    /// A scheduler runs console programs too, and those log rather than print.
    fn talks_to_terminal(&self, scan: &Scan, members: &[FileId]) -> bool {
        let mut own =
            members.iter().filter(|file| Projects::of(scan).is_some_and(|projects| projects.is_own(scan, **file)));
        own.any(|file| scan.files.text(*file).contains("Console.Write"))
    }

    /// A project with no entry, such as a plug-in, runs only as much of the others as its own code calls.
    fn may_be_called(&self, scan: &Scan, file: FileId) -> bool {
        Projects::of(scan)
            .is_none_or(|projects| projects.entry.is_some() || scan.is_remainder || projects.is_own(scan, file))
    }

    fn resolve(&self, _: &Scan, _: FileId, _: &str) -> Option<FileId> {
        None
    }

    fn version(&self, scan: &Scan, package: &str) -> Option<Version> {
        Projects::of(scan)?.version(scan, package)
    }
}
