//! Lowers Java.

mod classes;
mod expressions;
mod parsing;
mod patterns;
mod statements;

use crate::code::ir::Module;
use crate::code::ir::lowering::Lowering;
use crate::model::FileId;

struct Lower<'t> {
    base: Lowering<'t>,
    /// The classes that enclose what is being lowered.
    classes: Vec<&'t str>,
    /// The variable that takes what the open switch yields.
    yields_to: Option<crate::code::ir::Expr>,
}

pub fn lower(file: FileId, text: &str) -> Option<Module> {
    let parsed = parsing::parse(text)?;
    let mut lower = Lower { base: Lowering::of_parsed(file, text, &parsed), classes: Vec::new(), yields_to: None };
    let body = lower.block(parsed.tree.root());
    Some(lower.base.finish(body))
}
