//! Go.

mod consumers;
mod control;
mod copies;
mod declarations;
mod expressions;
pub mod packages;
mod parsing;
mod scopes;
mod statements;
pub mod stubs;

use crate::code::ir::Module;
use crate::code::ir::lowering::Lowering;
use crate::code::models::Version;
use crate::code::program::Program;
use crate::code::program::language::{Language, Traits};
use crate::code::program::modules::Modules;
use crate::code::program::scan::Scan;
use crate::files::path;
use crate::model::{FileId, Unread};
use crate::packages::Ecosystem;

pub struct Go;

/// The front end's state.
struct Lower<'t> {
    base: Lowering<'t>,
    source: &'t str,
    scopes: scopes::Scopes<'t>,
}

impl Language for Go {
    fn name(&self) -> &'static str {
        "go"
    }

    fn traits(&self) -> Traits {
        Traits { explicit_receiver: true, errors_are_values: true, imports_files: true, ..Traits::default() }
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["go"]
    }

    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::Go
    }

    fn lower(&self, file: FileId, _: &str, text: &str) -> Option<Module> {
        let parsed = parsing::parse(text)?;
        let base = Lowering::of_parsed(file, text, &parsed);
        let mut lower = Lower { base, source: text, scopes: Default::default() };
        let body = lower.file(parsed.tree.root());
        Some(lower.base.finish(body))
    }

    fn entries(&self, scan: &Scan) -> Vec<FileId> {
        packages::entries(scan)
    }

    fn dependencies(&self, scan: &Scan, file: FileId) -> Vec<FileId> {
        packages::dependencies(scan, file)
    }

    fn starts_program(&self, scan: &Scan, file: FileId) -> bool {
        packages::is_main(scan, file) && !packages::is_tool(scan, file)
    }

    fn why_left_out(&self, scan: &Scan, file: FileId) -> Option<Unread> {
        packages::why_left_out(scan, file)
    }

    /// A `main` package is one program's alone, so all of it is that program's code.
    fn used_only_by_name(&self, program: &Program, _: &Modules) -> Vec<FileId> {
        let folder = |file: &FileId| path::parent(program.scan.files.path(*file));
        let is_imported = |file: &FileId| program.entries.iter().all(|entry| folder(entry) != folder(file));
        program.members.iter().copied().filter(is_imported).collect()
    }

    fn resolve(&self, scan: &Scan, from: FileId, specifier: &str) -> Option<FileId> {
        packages::resolve(scan, from, specifier)
    }

    fn shared_scope<'p>(&self, file: &'p str) -> Option<&'p str> {
        Some(path::parent(file))
    }

    fn version(&self, scan: &Scan, package: &str) -> Option<Version> {
        packages::version(scan, package)
    }
}
