//! JavaScript and TypeScript, as Node.js runs them.

mod browser;
mod definitions;
mod expressions;
pub mod imports;
mod memory;
mod modules;
mod namespaces;
mod parsing;
mod patterns;
mod scopes;
mod statements;

use std::ops::Range;

use oxc_span::GetSpan;

use thin_vec::ThinVec;

use crate::code::ir::lowering::Lowering;
use crate::code::ir::{EXPORTS, Expr, Kind, Module, SyntaxError};
use crate::code::models::Version;
use crate::code::program::Program;
use crate::code::program::language::{Language, Traits};
use crate::code::program::modules::Modules;
use crate::code::program::scan::Scan;
use crate::files::path;
use crate::model::{FileId, Span, Unread};
use crate::packages::Ecosystem;
use parsing::Failure;

pub struct JavaScript;

/// The front end's state.
struct Lower<'t> {
    base: Lowering<'t>,
    /// The file exports as CommonJS does.
    sets_exports: bool,
    scopes: scopes::Scopes,
}

fn place(node: &impl GetSpan) -> Range<usize> {
    node.span().start as usize..node.span().end as usize
}

impl Language for JavaScript {
    fn name(&self) -> &'static str {
        "javascript"
    }

    fn traits(&self) -> Traits {
        Traits { eager_async: true, imports_files: true, ..Traits::default() }
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["ts", "js", "tsx", "jsx", "mjs", "cjs", "mts", "cts"]
    }

    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::Node
    }

    fn lower(&self, file: FileId, file_path: &str, text: &str) -> Option<Module> {
        parsing::with_program(text, path::extension(file_path), |program, error| {
            let mut lower = Lower { base: Lowering::new(file, text), sets_exports: false, scopes: Default::default() };
            lower.base.module.syntax_error = error.map(|Failure { place, detail, is_broken }| SyntaxError {
                span: lower.base.first_line(place),
                detail: Some(detail),
                is_broken,
            });
            let mut body = lower.statements(&program.body);
            if lower.sets_exports {
                let at = |kind| Expr { kind, span: Span::start_of(file) };
                body.insert(0, at(Kind::Name(EXPORTS.into())).declared_as(at(Kind::Record(ThinVec::new()))));
            }
            lower.base.finish(body)
        })
    }

    fn entries(&self, scan: &Scan) -> Vec<FileId> {
        imports::entries(scan)
    }

    fn dependencies(&self, scan: &Scan, file: FileId) -> Vec<FileId> {
        imports::dependencies(scan, file)
    }

    fn why_left_out(&self, scan: &Scan, file: FileId) -> Option<Unread> {
        browser::why_left_out(scan, file)
    }

    fn may_be_called(&self, scan: &Scan, file: FileId) -> bool {
        !browser::looks_like_browser_code(scan, file)
    }

    fn used_only_by_name(&self, program: &Program, _: &Modules) -> Vec<FileId> {
        imports::used_only_by_name(program)
    }

    fn resolve(&self, scan: &Scan, from: FileId, specifier: &str) -> Option<FileId> {
        imports::resolve(scan, from, specifier)
    }

    fn version(&self, scan: &Scan, package: &str) -> Option<Version> {
        scan.packages.node_version(&scan.source.folder, package)
    }
}
