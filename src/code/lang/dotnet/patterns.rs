//! Lowers patterns to the tests that they stand for.

use thin_vec::{ThinVec, thin_vec};

use super::Lower;
use crate::code::ir::LONGEST_NAME;
use crate::code::ir::lowering::{Lowers, chained, child_of, children, if_chain};
use crate::code::ir::tree::Node;
use crate::code::ir::{Expr, Kind, Operator};

impl<'t> Lower<'t> {
    /// Works `value` out once, however many times `test` uses it.
    pub(super) fn testing(&mut self, node: Node<'t>, value: Expr, test: impl FnOnce(&mut Self, &Expr) -> Expr) -> Expr {
        let subject = self.named(node, &format!("subject {}", node.end_byte()));
        let test = test(self, &subject);
        self.base.at(node, Kind::Block(thin_vec![subject.declared_as(value)], Box::new(test)))
    }

    pub(super) fn switch_expression(&mut self, node: Node<'t>) -> Expr {
        let (value, result) = (self.first(node), self.named(node, &format!("result {}", node.end_byte())));
        self.testing(node, value, |this, subject| {
            let arms = children(node).into_iter().filter(|child| child.kind() == "switch_expression_arm");
            let case = |arm: Node<'t>| {
                let mut parts = children(arm);
                let value = this.expression(parts.pop()?);
                Some((this.case_test(subject, &parts), vec![result.clone().declared_as(value)]))
            };
            let mut body = if_chain(arms.filter_map(case).collect());
            body.insert(0, result.clone().declared_as(this.base.unknown(node)));
            this.base.at(node, Kind::Block(body.into(), Box::new(result)))
        })
    }

    /// Any of the patterns, each with the `when` clause that follows it.
    pub(super) fn case_test(&mut self, subject: &Expr, label: &[Node<'t>]) -> Option<Expr> {
        let mut tests: Vec<Expr> = Vec::new();
        for part in label {
            let test = match tests.pop_if(|_| part.kind() == "when_clause") {
                Some(pattern) => pattern.binary(Operator::And, self.first(*part)),
                None => self.pattern(subject, *part),
            };
            tests.push(test);
        }
        chained(tests, Operator::Or)
    }

    pub(super) fn pattern(&mut self, subject: &Expr, node: Node<'t>) -> Expr {
        if !self.base.descend(node) {
            return self.base.unknown(node);
        }
        let parts = children(node);
        let test = match (node.kind(), &parts[..]) {
            _ if self.base.text(node) == "_" => self.base.at(node, Kind::Bool(true)),
            ("negated_pattern", [inner]) => self.pattern(subject, *inner).negated(),
            ("subpattern", [.., inner]) | ("positional_pattern_clause", [inner]) => self.pattern(subject, *inner),
            ("and_pattern", [left, right]) => {
                self.pattern(subject, *left).binary(Operator::And, self.pattern(subject, *right))
            }
            ("or_pattern", [left, right]) => {
                self.pattern(subject, *left).binary(Operator::Or, self.pattern(subject, *right))
            }
            ("relational_pattern", [limit]) => {
                let operator = Operator::written(self.base.field_text(node, "operator"));
                subject.clone().binary(operator.unwrap_or(Operator::Equal), self.expression(*limit))
            }
            ("list_pattern" | "positional_pattern_clause", _) => self.each_part(subject, node),
            ("slice_pattern", _) => self.base.at(node, Kind::Bool(true)),
            ("recursive_pattern", _) => self.shape_test(subject, node),
            ("var_pattern", [names]) => {
                let declared = self.target(*names).declared_as(subject.clone());
                self.base.at(node, Kind::Block(thin_vec![declared], Box::new(self.base.at(node, Kind::Bool(true)))))
            }
            _ if self.names_type(node) => subject.clone().binary(Operator::Is, self.plain_type(node)),
            _ => subject.clone().binary(Operator::Equal, self.expression(node)),
        };
        self.base.ascend();
        test
    }

    /// `(a, b)` or `[a, b]`. Whether a list is long enough is not known, nor where the items after `..` are.
    fn each_part(&mut self, subject: &Expr, node: Node<'t>) -> Expr {
        let (mut tests, mut is_placed) = (Vec::new(), true);
        for (position, part) in children(node).into_iter().enumerate() {
            is_placed &= part.kind() != "slice_pattern";
            let key = self
                .base
                .at(part, if is_placed { Kind::Number(position as f64) } else { Kind::Unknown(ThinVec::new()) });
            let item = self.base.at(part, Kind::Index(Box::new([subject.clone(), key])));
            tests.push(self.pattern(&item, part));
        }
        if node.kind() == "list_pattern" {
            tests.push(self.base.unknown(node));
        }
        chained(tests, Operator::And).unwrap_or(self.base.unknown(node))
    }

    /// Syntax can't tell a type from a constant. A constant mostly has its type's name in front.
    fn names_type(&self, node: Node) -> bool {
        self.base.text(node).ends_with("Exception") || matches!(node.kind(), "predefined_type" | "generic_name")
    }

    /// `Type { Member: pattern } name`, where any part may be left out.
    fn shape_test(&mut self, subject: &Expr, node: Node<'t>) -> Expr {
        let mut test = match node.child_by_field_name("type") {
            Some(kind) => subject.clone().binary(Operator::Is, self.plain_type(kind)),
            None => subject.clone().binary(Operator::NotEqual, self.base.at(node, Kind::Null)),
        };
        if let Some(parts) = child_of(node, "positional_pattern_clause") {
            test = test.binary(Operator::And, self.each_part(subject, parts));
        }
        let mut tests = vec![test];
        for field in child_of(node, "property_pattern_clause").map_or(Vec::new(), children) {
            if let [path, inner] = children(field)[..] {
                let span = self.base.span(path);
                if path.byte_range().len() > LONGEST_NAME {
                    tests.push(self.base.unknown(path));
                    continue;
                }
                let steps = self.base.text(path).split('.');
                let member = steps.fold(subject.clone(), |object, name| super::expressions::read(object, name, span));
                tests.push(self.pattern(&member, inner));
            }
        }
        let test = chained(tests, Operator::And).unwrap_or(self.base.unknown(node));
        match node.child_by_field_name("name") {
            Some(name) => self
                .base
                .at(node, Kind::Block(thin_vec![self.base.name(name).declared_as(subject.clone())], Box::new(test))),
            None => test,
        }
    }
}
