//! Questions about how the code is written, answered from the IR, in which comments don't exist and strings aren't names.

use rustc_hash::FxHashMap;

use crate::code::eval::Evaluator;
use crate::code::ir::walk::{Node, Walk};
use crate::code::ir::{Argument, Call, Expr, Kind, Passing, Stmt};
use crate::model::{FileId, Span};

/// The calls of the files that have been asked about, in order of their places, the outermost of each place first.
#[derive(Default)]
struct Places<'a>(FxHashMap<FileId, Box<[(Span, &'a Call)]>>);
better_any::tid!(Places<'a>);

pub fn walk_file<'a>(evaluator: &Evaluator<'a>, file: FileId) -> Walk<'a> {
    evaluator.module(file).map_or(Walk::default(), Walk::of_module)
}

/// The expressions of those `files` that may hold `word`. Looking for it first only spares parsing the others.
pub fn exprs_near<'a, 'q>(
    evaluator: &'q Evaluator<'a>,
    files: &'q [FileId],
    word: &'q str,
) -> impl Iterator<Item = &'a Expr> + use<'a, 'q> {
    let holding = files.iter().filter(move |file| evaluator.program.scan.files.text(**file).contains(word));
    holding.flat_map(move |file| walk_file(evaluator, *file).exprs())
}

/// The expression's own name, and those of its named arguments.
pub fn names_in(expr: &Expr) -> impl Iterator<Item = &str> {
    let arguments = as_call(expr).into_iter().flat_map(|call| &call.arguments);
    let named =
        arguments.filter_map(|given| if let Passing::Named(name) = &given.passing { Some(&**name) } else { None });
    named.chain([expr.last_name()])
}

pub fn as_call(expr: &Expr) -> Option<&Call> {
    if let Kind::Call(call) = &expr.kind { Some(call) } else { None }
}

pub fn as_text(expr: &Expr) -> Option<&str> {
    if let Kind::Text(text) = &expr.kind { Some(text) } else { None }
}

/// Whether a name in these files holds `part`.
pub fn has_name(evaluator: &Evaluator, files: &[FileId], part: &str) -> bool {
    exprs_near(evaluator, files, part).flat_map(names_in).any(|name| name.contains(part))
}

/// Whether a literal in these files holds `key` and is no sentence, as one that names a header or a property is not.
pub fn has_key(evaluator: &Evaluator, files: &[FileId], key: &str) -> bool {
    exprs_near(evaluator, files, key).filter_map(as_text).any(|text| text.contains(key) && !text.contains(' '))
}

/// The calls of a function or method of this name, and the uses of an annotation of it.
pub fn calls_of<'a>(evaluator: &Evaluator<'a>, files: &[FileId], name: &str) -> Vec<(&'a Call, Span)> {
    let calls = exprs_near(evaluator, files, name).filter_map(|expr| Some((as_call(expr)?, expr.span)));
    calls.filter(|(call, _)| call.callee.last_name() == name).collect()
}

pub fn uses_variable(walk: Walk, name: &str) -> bool {
    walk.exprs().any(|expr| expr.name() == Some(name))
}

/// Whether the earlier call is on one side of an `if`, and the later on the other.
pub fn are_alternatives(evaluator: &Evaluator, earlier: Span, later: Span) -> bool {
    let holds = |side: &[Stmt], call: Span| Walk::of_block(side).exprs().any(|expr| expr.span.contains(call));
    let parts_them = |node: Node| matches!(node, Node::Stmt(Stmt::If(_, then, otherwise)) if holds(otherwise, later) && holds(then, earlier));
    earlier.file == later.file && walk_file(evaluator, later.file).any(parts_them)
}

/// The outermost call that is written at exactly this place.
pub fn call_at<'a>(evaluator: &mut Evaluator<'a>, span: Span) -> Option<&'a Call> {
    let calls = calls_in(evaluator, span.file);
    calls.get(calls.partition_point(|(at, _)| *at < span)).filter(|(at, _)| *at == span).map(|(_, call)| *call)
}

pub fn argument_at<'a>(evaluator: &mut Evaluator<'a>, span: Span) -> Option<&'a Argument> {
    let calls = calls_in(evaluator, span.file);
    let begun = &calls[..calls.partition_point(|(at, _)| at.start <= span.start)];
    begun.iter().rev().flat_map(|(_, call)| &call.arguments).find(|given| given.span == span)
}

fn calls_in<'e, 'a>(evaluator: &'e mut Evaluator<'a>, file: FileId) -> &'e [(Span, &'a Call)] {
    if !evaluator.state::<Places>().0.contains_key(&file) {
        let mut calls: Box<[_]> =
            walk_file(evaluator, file).exprs().filter_map(|expr| Some((expr.span, as_call(expr)?))).collect();
        calls.sort_by_key(|(at, _)| *at);
        evaluator.state::<Places>().0.insert(file, calls);
    }
    &evaluator.state::<Places>().0[&file]
}

/// Whether the callee is a bare name or a member of `this`.
pub fn is_on_self(callee: &Expr) -> bool {
    match &callee.kind {
        Kind::Member(receiver, _) => matches!(receiver.kind, Kind::This),
        other => matches!(other, Kind::Name(_)),
    }
}
