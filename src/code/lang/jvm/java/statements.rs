//! Lowers Java statements.

use super::Lower;
use crate::code::ir::jumps::Enclosing;
use crate::code::ir::lowering::{Lowers, children, falling_through, if_chain};
use crate::code::ir::tree::Node;
use crate::code::ir::{Catch, Expr, Kind, Loop, Stmt, Try};
use crate::code::lang::jvm::syntax;
use crate::code::lang::jvm::syntax::CONSTRUCTOR;

/// The label of each switch, which `yield` leaves.
const YIELD: &str = "yield";

impl<'t> Lower<'t> {
    pub(super) fn block(&mut self, node: Node<'t>) -> Vec<Stmt> {
        self.statements(children(node))
    }

    pub(super) fn statements(&mut self, nodes: Vec<Node<'t>>) -> Vec<Stmt> {
        let mut body = Vec::new();
        if self.base.descend(&nodes[..]) {
            nodes.into_iter().for_each(|node| self.statement(node, &mut body));
            self.base.ascend();
        }
        body
    }

    pub(super) fn part(&mut self, node: Node<'t>, field: &str) -> Vec<Stmt> {
        self.statements(node.children_by_field_name(field).collect())
    }

    fn statement(&mut self, node: Node<'t>, body: &mut Vec<Stmt>) {
        let statement = match node.kind() {
            "block" | "synchronized_statement" => return body.extend(self.block(node)),
            "labeled_statement" => {
                self.base.open_target(self.label_of(node), Enclosing::Block);
                let inner = self.statements(children(node).into_iter().skip(1).collect());
                return body.extend(self.base.close_target(node, inner));
            }
            "expression_statement" => Stmt::Expr(self.first(node)),
            "local_variable_declaration" => return body.extend(self.part(node, "declarator")),
            "variable_declarator" | "resource" if node.child_by_field_name("name").is_some() => {
                let value = node.child_by_field_name("value").map(|value| self.expression(value));
                self.field(node, "name").declared_as(value.unwrap_or(self.base.at(node, Kind::Null)))
            }
            "return_statement" => Stmt::Return(self.first(node)),
            "throw_statement" => Stmt::Throw(self.first(node)),
            kind @ ("break_statement" | "continue_statement") => {
                return body.extend(self.base.jump(node, self.label_of(node), kind == "break_statement"));
            }
            "yield_statement" => {
                let value = self.first(node);
                return body.extend(self.yielded(value));
            }
            "if_statement" => Stmt::If(
                self.field(node, "condition"),
                self.part(node, "consequence").into(),
                self.part(node, "alternative").into(),
            ),
            "for_statement" | "enhanced_for_statement" | "while_statement" | "do_statement" => {
                body.extend(self.part(node, "init"));
                let labelled = node.parent().filter(|parent| parent.kind() == "labeled_statement");
                self.base.open_target(labelled.map_or("", |parent| self.label_of(parent)), Enclosing::Loop);
                let looping = self.looping(node);
                return body.extend(self.base.close_target(node, vec![looping]));
            }
            "try_statement" => self.attempt(node),
            "explicit_constructor_invocation" => {
                let is_super = self.base.field_text(node, "constructor") == "super";
                let callee = self.base.at(node, if is_super { Kind::Super } else { Kind::Name(CONSTRUCTOR.into()) });
                Stmt::Expr(callee.call(self.arguments(node), self.base.span(node)))
            }
            "class_declaration"
            | "interface_declaration"
            | "record_declaration"
            | "enum_declaration"
            | "annotation_type_declaration" => {
                return body.extend(self.class(node));
            }
            "resource" => Stmt::Expr(self.first(node)),
            // A compact source file has methods and no class.
            "method_declaration" => {
                self.field(node, "name").declared_as(self.method(node, self.base.field_text(node, "name")))
            }
            // The JVM skips assertions unless it is told otherwise.
            "assert_statement" => return,
            _ => Stmt::Expr(self.expression(node)),
        };
        body.push(statement);
    }

    fn label_of(&self, node: Node<'t>) -> &'t str {
        children(node).first().map_or("", |label| self.base.text(*label))
    }

    fn looping(&mut self, node: Node<'t>) -> Stmt {
        let mut looping = Loop::new(self.base.first_line(node), self.part(node, "body"));
        looping.condition = node.child_by_field_name("condition").map(|condition| self.expression(condition));
        looping.step = self.part(node, "update");
        looping.tests_last = node.kind() == "do_statement";
        if node.kind() == "enhanced_for_statement" {
            looping.each = Some([self.field(node, "name"), self.field(node, "value")]);
        }
        Stmt::Loop(Box::new(looping))
    }

    fn attempt(&mut self, node: Node<'t>) -> Stmt {
        let mut attempt = Try::default();
        for clause in children(node) {
            match clause.kind() {
                "catch_clause" => attempt.catches.extend(self.catch(clause)),
                "finally_clause" => attempt.finally = self.block(clause),
                _ => attempt.body.extend(self.block(clause)),
            }
        }
        Stmt::Try(Box::new(attempt))
    }

    fn catch(&mut self, clause: Node<'t>) -> Option<Catch> {
        let parameter = *children(clause).first()?;
        let listed = children(parameter).into_iter().find(|child| child.kind() == "catch_type")?;
        let types = syntax::positional(children(listed).into_iter().map(|kind| self.kind(kind)));
        let types = Some(self.base.at(listed, Kind::List(types.into())));
        Some(Catch { types, target: Some(self.field(parameter, "name")), body: self.part(clause, "body") })
    }

    pub(super) fn switch(&mut self, node: Node<'t>) -> Expr {
        let span = self.base.span(node);
        let (subject, result) = (syntax::temporary("subject", span), syntax::temporary("result", span));
        let start = subject.clone().declared_as(self.field(node, "condition"));
        let outer = self.yields_to.replace(result.clone());
        let (mut cases, mut labels, mut falls) = (Vec::new(), Vec::new(), false);
        self.base.open_target(YIELD, Enclosing::Switch);
        for case in node.child_by_field_name("body").map_or(Vec::new(), children) {
            let (own, rest): (Vec<_>, Vec<_>) =
                children(case).into_iter().partition(|child| child.kind() == "switch_label");
            labels.extend(own);
            falls |= case.kind() != "switch_rule";
            let body = match rest[..] {
                [] => continue,
                [only] if case.kind() == "switch_rule" && only.kind() == "expression_statement" => {
                    let value = only.named_child(0).map_or(self.base.unknown(only), |value| self.expression(value));
                    self.yielded(value)
                }
                _ => self.statements(rest),
            };
            cases.push((self.case_test(&subject, std::mem::take(&mut labels)), body));
        }
        self.yields_to = outer;
        let blank = result.clone().declared_as(self.base.unknown(node));
        let cases = self.base.close_target(node, if_chain(if falls { falling_through(cases) } else { cases }));
        syntax::block([start, blank].into_iter().chain(cases).collect(), result)
    }

    fn yielded(&mut self, value: Expr) -> Vec<Stmt> {
        let Some(result) = self.yields_to.clone() else { return Vec::new() };
        let leave = self.base.jump(value.span.range(), YIELD, true);
        [result.declared_as(value)].into_iter().chain(leave).collect()
    }
}
