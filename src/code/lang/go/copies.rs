//! A struct is copied wherever it is assigned or passed. That shows only in a variable whose fields are then set, so
//! only such a variable gets a copy.

use rustc_hash::FxHashMap;

use super::Lower;
use crate::code::ir::lowering::children;
use crate::code::ir::tree::Node;
use crate::code::ir::{Expr, Kind, Stmt};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    /// Its name stands after an `&`, if only in a string. It may be of any type.
    Addressed,
    FieldSet,
}

impl Change {
    /// The function that copies a variable whose type is not written as a pointer.
    fn copier(self) -> &'static str {
        if self == Self::FieldSet { "struct_copy" } else { "copy_unless_pointer" }
    }
}

impl<'t> Lower<'t> {
    /// The variables that the statements of a function may change, and how.
    pub(super) fn changed_variables(&self, body: Node<'t>) -> FxHashMap<&'t str, Change> {
        let name_at = |rest: &'t str| rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
        let addressed = self.base.text(body).split('&').skip(1).filter_map(name_at);
        let (mut names, mut pending) =
            (FxHashMap::from_iter(addressed.map(|name| (name, Change::Addressed))), vec![body]);
        while let Some(node) = pending.pop() {
            let targets = match node.kind() {
                "assignment_statement" => node.child_by_field_name("left").map_or(Vec::new(), children),
                "inc_statement" | "dec_statement" => children(node),
                "expression_statement" | "short_var_declaration" | "return_statement" => continue,
                _ => {
                    pending.extend(node.named_children());
                    continue;
                }
            };
            let fields = targets.into_iter().filter(|target| target.kind() == "selector_expression");
            names.extend(fields.filter_map(|field| Some((self.base.text(field).split('.').next()?, Change::FieldSet))));
        }
        names
    }

    /// `value`, as the variable `target` gets it from the expression `written`.
    pub(super) fn as_assigned(&self, target: Node<'t>, written: Node<'t>, value: Expr) -> Expr {
        let Some(change) = self.scopes.changed.get(self.base.text(target)) else { return value };
        let declared = self.local(self.base.text(written)).and_then(|local| local.declared);
        match (written.kind(), declared) {
            (_, Some(kind)) if kind.kind() == "pointer_type" => value,
            (_, Some(_)) => self.intrinsic(written, change.copier(), vec![value]),
            ("unary_expression", _) if self.base.field_text(written, "operator") == "*" => {
                self.intrinsic(written, "struct_copy", vec![value])
            }
            ("identifier" | "selector_expression" | "index_expression" | "call_expression", _) => {
                self.intrinsic(written, "copy_unless_pointer", vec![value])
            }
            _ => value,
        }
    }

    /// The statement with which a function starts, if it may change this receiver or parameter.
    pub(super) fn own_copy(&self, name: Node<'t>, kind: Node<'t>) -> Option<Stmt> {
        let change = self.scopes.changed.get(self.base.text(name)).filter(|_| kind.kind() != "pointer_type")?;
        let copy = self.intrinsic(name, change.copier(), vec![self.variable(name)]);
        Some(Stmt::Expr(self.base.at(name, Kind::Assign(Box::new([self.variable(name), copy])))))
    }

    /// The same for a method that hands its pointer on. Its caller may have taken that address without an `&`.
    pub(super) fn pointer_to_receiver(&self, method: Node<'t>) -> Option<Stmt> {
        let receiver = method.child_by_field_name("receiver")?.named_child(0)?;
        let name =
            receiver.child_by_field_name("name").filter(|_| self.base.field_text(receiver, "type").starts_with('*'))?;
        let (word, body) = (self.base.text(name), self.base.field_text(method, "body"));
        let is_in_name = |letter: char| letter.is_alphanumeric() || "_.".contains(letter);
        let stands_alone =
            |(at, _)| !body[..at].ends_with(is_in_name) && !body[at + word.len()..].starts_with(is_in_name);
        let pointer = || Stmt::Expr(self.base.at(name, Kind::Reference(Box::new(self.variable(name)))));
        body.match_indices(word).any(stands_alone).then(pointer)
    }
}
