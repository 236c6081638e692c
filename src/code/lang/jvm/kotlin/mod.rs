//! Lowers Kotlin.

mod classes;
mod expressions;
mod inline;
mod statements;

use std::borrow::Cow;
use std::sync::LazyLock;

use crate::code::ir::lowering::{Lowering, child_of, children};
use crate::code::ir::mending::blank;
use crate::code::ir::parsing::{pattern, respelt};
use crate::code::ir::tree::Node;
use crate::code::ir::{Expr, Module};
use crate::code::lang::grammars;
use crate::model::FileId;
use regex::{Captures, Regex};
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
    let parsed = grammars::kotlin().parse(&without_delegate_names(&without_type_arguments(text)))?;
    let (base, tree) = (Lowering::of_parsed(file, text, &parsed), &parsed.tree);
    let declared = declared_names(&base, tree.root());
    let mut lower = Lower { base, declared, receiver: None, inlined: Vec::new() };
    let body = lower.top_level(tree.root());
    Some(lower.base.finish(body))
}

/// The grammar reads `f<T>(x)` as two comparisons, so a call's type arguments are blanked out first.
fn without_type_arguments(text: &str) -> Cow<'_, str> {
    static BEFORE_CALL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)\b<[A-Z][\w.,?*<> ]{0,200}>( ?[({])").expect("a valid pattern"));
    BEFORE_CALL.replace_all(text, |found: &Captures| {
        if found[0].matches('<').count() != found[0].matches('>').count() {
            return found[0].to_string();
        }
        " ".repeat(found[0].len() - found[1].len()) + &found[1]
    })
}

/// The grammar reads the body of `class A : B by b { … }` as a lambda that is passed to `b`.
fn without_delegate_names(text: &str) -> String {
    static BEFORE_BODY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m-u)(?:\b(?:class|object) [\w (),.:<>?]*|^ *\) ?: [\w (),.<>?]*|^ +[A-Z][\w.<>]*)( by [\w.]+) \{")
    });
    if text.contains(" by ") { respelt(text, &BEFORE_BODY, blank) } else { text.into() }
}

fn declared_names<'t>(base: &Lowering<'t>, root: Node<'t>) -> FxHashSet<&'t str> {
    let (mut names, mut pending) = (FxHashSet::from_iter(["it"]), vec![root]);
    while let Some(node) = pending.pop() {
        match node.kind() {
            "variable_declaration" | "parameter" | "class_parameter" | "function_declaration" | "catch_block" => {
                names.extend(child_of(node, "identifier").map(|name| base.text(name)))
            }
            "import" => names.extend(base.text(node).trim().rsplit(['.', ' ']).next()),
            _ => {}
        }
        pending.extend(children(node));
    }
    names
}

/// The first named child after this token.
fn after<'t>(node: Node<'t>, token: &str) -> Option<Node<'t>> {
    let mut rest = node.children().skip_while(|child| child.kind() != token).skip(1);
    rest.find(|child| child.is_named())
}
