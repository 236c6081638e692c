//! Go's variables belong to blocks and the IR's to functions, so those of inner blocks get names of their own.

use rustc_hash::FxHashMap;

use super::Lower;
use crate::code::ir::tree::Node;
use crate::code::ir::{Expr, Kind, Name, Passing};

pub(super) struct Local<'t> {
    written: &'t str,
    lowered: Name,
    pub declared: Option<Node<'t>>,
    pub is_variadic: bool,
    pub is_type: bool,
    /// Its name where it is declared.
    pub name: Node<'t>,
}

#[derive(Default)]
pub(super) struct Scopes<'t> {
    locals: Vec<Local<'t>>,
    /// Where each open block's locals start, and whether it is a function's outermost block.
    blocks: Vec<(usize, bool)>,
    /// The open function's named results.
    pub results: Vec<Expr>,
    /// The variables that it may change.
    pub changed: FxHashMap<&'t str, super::copies::Change>,
}

impl<'t> Lower<'t> {
    pub(super) fn in_block<T>(&mut self, is_function: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.scopes.locals.len();
        self.scopes.blocks.push((start, is_function));
        let result = work(self);
        self.scopes.blocks.pop();
        self.scopes.locals.truncate(start);
        result
    }

    pub(super) fn at_package_level(&self) -> bool {
        self.scopes.blocks.is_empty()
    }

    pub(super) fn local(&self, name: &str) -> Option<&Local<'t>> {
        self.scopes.locals.iter().rfind(|local| local.written == name)
    }

    pub(super) fn variable(&self, node: Node<'t>) -> Expr {
        let written = self.base.text(node);
        self.base.at(node, Kind::Name(self.local(written).map_or(written.into(), |local| local.lowered)))
    }

    /// Brings a name into the open block, unless that has it already, and returns it as a target.
    pub(super) fn declare(&mut self, node: Node<'t>, declared: Option<Node<'t>>) -> Expr {
        let written = self.base.text(node);
        if written == "_" {
            return self.base.at(node, Kind::Missing);
        }
        if let Some(&(start, is_function)) = self.scopes.blocks.last()
            && self.scopes.locals[start..].iter().all(|local| local.written != written)
        {
            let lowered = if is_function { written.into() } else { format!("{written}'{}", node.start_byte()).into() };
            let holder = node.parent().map_or("", |parent| parent.kind());
            let (is_variadic, is_type) = (holder == "variadic_parameter_declaration", holder.starts_with("type_"));
            self.scopes.locals.push(Local { written, lowered, declared, is_variadic, is_type, name: node });
        }
        self.variable(node)
    }

    /// A call of one of the `go.` functions that the standard library's model defines.
    pub(super) fn intrinsic(&self, node: Node<'t>, name: &str, arguments: Vec<Expr>) -> Expr {
        let arguments = arguments.into_iter().map(|argument| argument.passed(Passing::Position)).collect();
        self.base.at(node, Kind::Name(format!("go.{name}").into())).call(arguments, self.base.span(node))
    }

    pub(super) fn list(&self, node: Node<'t>, items: Vec<Expr>) -> Expr {
        self.base.at(node, Kind::List(items.into_iter().map(|item| item.passed(Passing::Position)).collect()))
    }

    /// The one item, or a list of several.
    pub(super) fn tuple(&self, node: Node<'t>, mut items: Vec<Expr>) -> Expr {
        match items.len() {
            0 => self.base.at(node, Kind::Missing),
            1 => items.remove(0),
            _ => self.list(node, items),
        }
    }
}

pub(super) fn fields<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(field).collect()
}
