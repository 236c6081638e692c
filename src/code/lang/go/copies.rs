//! A struct is copied wherever it is assigned or passed. That shows only in a variable whose fields are then set, so
//! only such a variable gets a copy.

use rustc_hash::FxHashSet;

use super::Lower;
use crate::code::ir::lowering::children;
use crate::code::ir::tree::Node;
use crate::code::ir::{Expr, Kind, Stmt};

impl<'t> Lower<'t> {
    /// The variables whose fields the statements of a function set, or whose address they hand on.
    pub(super) fn changed_variables(&self, body: Node<'t>) -> FxHashSet<&'t str> {
        let name_at = |rest: &'t str| rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next();
        let addressed = self.base.text(body).split('&').skip(1).filter_map(name_at);
        let (mut names, mut pending) = (FxHashSet::from_iter(addressed.filter(|name| !name.is_empty())), vec![body]);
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
            names.extend(fields.filter_map(|field| self.base.text(field).split('.').next()));
        }
        names
    }

    /// `value`, as the variable `target` gets it from the expression `written`.
    pub(super) fn as_assigned(&self, target: Node<'t>, written: Node<'t>, value: Expr) -> Expr {
        if !self.scopes.changed.contains(self.base.text(target)) {
            return value;
        }
        let declared = self.local(self.base.text(written)).and_then(|local| local.declared);
        match (written.kind(), declared) {
            (_, Some(kind)) if kind.kind() == "pointer_type" => value,
            (_, Some(_)) => self.intrinsic(written, "struct_copy", vec![value]),
            ("unary_expression", _) if self.base.field_text(written, "operator") == "*" => {
                self.intrinsic(written, "struct_copy", vec![value])
            }
            ("identifier" | "selector_expression" | "index_expression" | "call_expression", _) => {
                self.intrinsic(written, "copy_unless_pointer", vec![value])
            }
            _ => value,
        }
    }

    /// The statement with which a function starts, if it sets fields of this receiver or parameter.
    pub(super) fn own_copy(&self, name: Node<'t>, kind: Node<'t>) -> Option<Stmt> {
        (kind.kind() != "pointer_type" && self.scopes.changed.contains(self.base.text(name))).then(|| {
            let copy = self.intrinsic(name, "struct_copy", vec![self.variable(name)]);
            Stmt::Expr(self.base.at(name, Kind::Assign(Box::new([self.variable(name), copy]))))
        })
    }
}
