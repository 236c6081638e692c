//! Python.

mod definitions;
mod expressions;
pub mod imports;
mod patterns;
mod role;
mod statements;

use crate::code::ir::lowering::Lowering;
use crate::code::ir::mending::is_nested_beyond_reason;
use crate::code::ir::{Module, Name, SyntaxError};
use crate::code::models::Version;
use crate::code::program::Program;
use crate::code::program::language::{Language, Traits};
use crate::code::program::modules::Modules;
use crate::code::program::purpose;
use crate::code::program::roles::Role;
use crate::code::program::scan::Scan;
use crate::model::{FileId, Unread};
use crate::packages::Ecosystem;

pub struct Python;

/// The front end's state.
struct Lower<'t> {
    base: Lowering<'t>,
    /// Names that the open function declares `global` or `nonlocal`.
    outer_names: Vec<&'t str>,
    /// The open method's first parameter.
    receiver: Option<&'t str>,
    /// The variables of the open comprehensions, each with the name that keeps it apart.
    item_variables: Vec<(&'t str, Name)>,
}

fn place(node: &impl ruff_text_size::Ranged) -> std::ops::Range<usize> {
    node.range().into()
}

impl Language for Python {
    fn name(&self) -> &'static str {
        "python"
    }

    fn traits(&self) -> Traits {
        Traits { explicit_receiver: true, imports_files: true, ..Traits::default() }
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["py"]
    }

    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::Python
    }

    fn lower(&self, file: FileId, _: &str, text: &str) -> Option<Module> {
        if is_nested_beyond_reason(text) {
            return None;
        }
        let parsed = ruff_python_parser::parse_unchecked_source(text, ruff_python_ast::PySourceType::Python);
        let mut lower = Lower {
            base: Lowering::new(file, text),
            outer_names: Vec::new(),
            receiver: None,
            item_variables: Vec::new(),
        };
        if let Some(first) = parsed.errors().first() {
            let (span, detail) = (lower.base.first_line(place(&first.location)), Some(first.error.to_string()));
            lower.base.module.syntax_error = Some(SyntaxError { span, detail, is_broken: true });
        }
        let parsed = parsed.into_syntax();
        let body = lower.block(&parsed.body);
        let module = lower.base.finish(body);
        if module.too_deep.is_some() {
            // Freeing a tree goes as deep as the tree does, which could overflow the stack.
            std::mem::forget(parsed);
        }
        Some(module)
    }

    fn entries(&self, scan: &Scan) -> Vec<FileId> {
        imports::entries(scan)
    }

    fn dependencies(&self, scan: &Scan, file: FileId) -> Vec<FileId> {
        imports::dependencies(scan, file)
    }

    fn why_left_out(&self, scan: &Scan, file: FileId) -> Option<Unread> {
        let text = scan.files.text(file);
        let is_script = scan.relative(file) == "setup.py" || text.starts_with("#!") || text.contains("__name__ ==");
        // A package's class may be loaded by name, and its file often ends with a demonstration.
        let is_plugin = || text.contains("\nclass ") && imports::resolve(scan, Some(file), ".").is_some();
        // So may a file that the image copies in by name, whatever its first line.
        let is_copied_in = || scan.source.shared.iter().any(|copied| copied == scan.files.path(file));
        let is_tool = is_script && scan.is_started() && !is_plugin() && !is_copied_in() && !purpose::stays_up(text);
        is_tool.then_some(Unread::Tool)
    }

    fn used_only_by_name(&self, program: &Program, modules: &Modules) -> Vec<FileId> {
        imports::used_only_by_name(program, modules)
    }

    fn resolve(&self, scan: &Scan, from: FileId, specifier: &str) -> Option<FileId> {
        imports::resolve(scan, Some(from), specifier)
    }

    fn version(&self, scan: &Scan, package: &str) -> Option<Version> {
        scan.packages.python_version(&scan.source.folder, package)
    }

    fn role(&self, scan: &Scan, entries: &[FileId]) -> Role {
        role::role(scan, entries)
    }
}
