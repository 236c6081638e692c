//! Lowers Kotlin.

mod classes;
mod expressions;
mod inline;
mod parsing;
mod statements;

use crate::code::ir::lowering::{Lowering, child_of};
use crate::code::ir::tree::Tree;
use crate::code::ir::{Expr, Module};
use crate::model::FileId;
use rustc_hash::FxHashSet;

struct Lower<'t> {
    base: Lowering<'t>,
    /// Every name that the file declares or imports. In `apply`, any other is a member of the receiver.
    declared: FxHashSet<&'t str>,
    /// The receiver of the enclosing `apply`, `run` or `with`.
    receiver: Option<Expr>,
    /// The lambdas that are being written in place, innermost last.
    inlined: Vec<Inlined<'t>>,
}

struct Inlined<'t> {
    label: &'t str,
    is_loop: bool,
    /// The variable that takes its value.
    result: Option<Expr>,
}

pub fn lower(file: FileId, text: &str) -> Option<Module> {
    let parsed = parsing::parse(text)?;
    let (base, tree) = (Lowering::of_parsed(file, text, &parsed), &parsed.tree);
    let declared = declared_names(&base, tree);
    let mut lower = Lower { base, declared, receiver: None, inlined: Vec::new() };
    let body = lower.top_level(tree.root());
    Some(lower.base.finish(body))
}

fn declared_names<'t>(base: &Lowering<'t>, tree: &Tree) -> FxHashSet<&'t str> {
    let names = tree.nodes().filter_map(|node| match node.kind() {
        "variable_declaration" | "parameter" | "function_declaration" => Some(base.text(child_of(node, "identifier")?)),
        "import" => base.text(node).rsplit(['.', ' ']).next(),
        _ => None,
    });
    names.chain(["it"]).collect()
}
