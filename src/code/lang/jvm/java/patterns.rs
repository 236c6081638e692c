//! Lowers the labels of a switch, and patterns, to the tests that they stand for.

use super::Lower;
use crate::code::ir::lowering::{Lowers, chained, child_of, children};
use crate::code::ir::tree::Node;
use crate::code::ir::{Expr, Kind, Operator};
use crate::code::lang::jvm::syntax;

impl<'t> Lower<'t> {
    /// `None` for the default case.
    pub(super) fn case_test(&mut self, subject: &Expr, labels: Vec<Node<'t>>) -> Option<Expr> {
        if labels.iter().any(|label| self.base.text(*label).ends_with("default")) {
            return None;
        }
        let (mut values, mut tests, mut guard) = (Vec::new(), Vec::new(), None);
        for part in labels.into_iter().flat_map(children) {
            match part.kind() {
                "guard" => guard = Some(self.first(part)),
                "pattern" => tests.push(self.pattern(subject, part.named_child(0).unwrap_or(part))),
                _ => values.push(self.expression(part)),
            }
        }
        if !values.is_empty() {
            let listed = Expr { kind: Kind::List(syntax::positional(values).into()), span: subject.span };
            tests.push(subject.clone().binary(Operator::In, listed));
        }
        chained(chained(tests, Operator::Or).into_iter().chain(guard).collect(), Operator::And)
    }

    pub(super) fn instance_test(&mut self, node: Node<'t>) -> Expr {
        let left = self.field(node, "left");
        if let Some(pattern) = node.child_by_field_name("pattern") {
            let subject = self.base.temporary("subject", node);
            return syntax::block(vec![subject.clone().declared_as(left)], self.pattern(&subject, pattern));
        }
        let right = self.field(node, "right");
        match node.child_by_field_name("name").map(|name| self.base.name(name)) {
            Some(name) => syntax::block(vec![name.clone().declared_as(left)], name.binary(Operator::Is, right)),
            None => left.binary(Operator::Is, right),
        }
    }

    fn pattern(&mut self, subject: &Expr, node: Node<'t>) -> Expr {
        let Some(kind) = node.named_child(0) else { return self.base.not_lowered(node) };
        let test = subject.clone().binary(Operator::Is, self.kind(kind));
        syntax::block(vec![self.bound_by(node).declared_as(subject.clone())], test)
    }

    /// The names that a pattern gives values, as a target.
    fn bound_by(&mut self, node: Node<'t>) -> Expr {
        let Some(components) = child_of(node, "record_pattern_body") else {
            return self.base.name(children(node).pop().unwrap_or(node));
        };
        if !self.base.descend(node) {
            return self.base.unknown(node);
        }
        let targets = syntax::positional(children(components).into_iter().map(|component| self.bound_by(component)));
        self.base.ascend();
        self.base.at(node, Kind::List(targets.into()))
    }
}
