//! Lowers Kotlin's control flow. Most of it can also give a value.

use super::Lower;
use crate::code::ir::jumps::Enclosing;
use crate::code::ir::lowering::{Lowers, chained, child_of, children, has_token, if_chain};
use crate::code::ir::tree::Node;
use crate::code::ir::{Catch, Expr, Kind, Loop, Operator, Role, Stmt, Try};
use crate::code::lang::jvm::syntax;

pub(super) fn is_control_flow(node: Node) -> bool {
    matches!(node.kind(), "if_expression" | "when_expression" | "try_expression" | "throw_expression")
        || matches!(node.kind(), "return_expression" | "break_expression" | "continue_expression")
}

impl<'t> Lower<'t> {
    /// A block, or one statement in its place.
    pub(super) fn body(&mut self, node: Option<Node<'t>>) -> Vec<Stmt> {
        self.body_into(node, None)
    }

    /// As `body`, and gives the value of the last statement to `result`.
    pub(super) fn body_into(&mut self, node: Option<Node<'t>>, result: Option<&Expr>) -> Vec<Stmt> {
        let Some(node) = node.filter(|node| self.base.descend(*node)) else { return Vec::new() };
        let mut nodes = if matches!(node.kind(), "block" | "lambda_literal") { children(node) } else { vec![node] };
        nodes.retain(|node| node.kind() != "lambda_parameters");
        let last = nodes.pop();
        let mut body: Vec<Stmt> = nodes.into_iter().flat_map(|node| self.statement(node, None)).collect();
        body.extend(last.into_iter().flat_map(|node| self.statement(node, result)));
        self.base.ascend();
        body
    }

    fn statement(&mut self, node: Node<'t>, result: Option<&Expr>) -> Vec<Stmt> {
        let statement = match node.kind() {
            "break_expression" => return self.base.jump(node, self.base.field_text(node, "label"), true),
            "continue_expression" => return self.base.jump(node, self.base.field_text(node, "label"), false),
            "type_alias" => return Vec::new(),
            "property_declaration" => return self.local(node).into_iter().collect(),
            "function_declaration" => return self.named_function(node, Role::Plain).into_iter().collect(),
            "class_declaration" | "object_declaration" => return self.class(node).into_iter().collect(),
            "for_statement" | "while_statement" | "do_while_statement" => {
                let label = child_of(node, "label").map_or("", |label| self.base.text(label));
                self.base.open_target(label, Enclosing::Loop);
                let looping = self.looping(node);
                return self.base.close_target(node, vec![looping]);
            }
            "if_expression" => {
                let (then, otherwise) =
                    (node.child_by_field_name("consequence"), node.child_by_field_name("alternative"));
                Stmt::If(
                    self.field(node, "condition"),
                    self.body_into(then, result).into(),
                    self.body_into(otherwise, result).into(),
                )
            }
            "when_expression" => return self.when(node, result),
            "try_expression" => self.attempt(node, result),
            "throw_expression" => Stmt::Throw(self.last(node)),
            "return_expression" => return self.leave(node),
            _ => match (self.expression(node), result) {
                (value, Some(result)) => result.clone().declared_as(value),
                (value, None) => Stmt::Expr(value),
            },
        };
        vec![statement]
    }

    pub(super) fn local(&mut self, node: Node<'t>) -> Option<Stmt> {
        let target =
            self.target(child_of(node, "variable_declaration").or(child_of(node, "multi_variable_declaration"))?);
        let value = node
            .child_by_field_name("value")
            .or(node.child_by_field_name("delegate"))
            .map(|value| self.expression(value));
        Some(target.declared_as(value.unwrap_or(self.base.at(node, Kind::Null))))
    }

    pub(super) fn target(&self, node: Node<'t>) -> Expr {
        let name = |one: Node<'t>| self.base.name(child_of(one, "identifier").unwrap_or(one));
        match node.kind() {
            "multi_variable_declaration" => {
                self.base.at(node, Kind::List(syntax::positional(children(node).into_iter().map(name)).into()))
            }
            _ => name(node),
        }
    }

    fn leave(&mut self, node: Node<'t>) -> Vec<Stmt> {
        let (label, value) = (self.base.field_text(node, "label"), node.child_by_field_name("value"));
        let value = value.map_or(self.base.at(node, Kind::Missing), |value| self.expression(value));
        let Some(inlined) = self.inlined.iter().rfind(|inlined| inlined.label == label) else {
            return vec![Stmt::Return(value)];
        };
        let keep = match inlined.result.clone() {
            Some(result) => result.declared_as(value),
            None => Stmt::Expr(value),
        };
        [keep].into_iter().chain(self.base.jump(node, label, !inlined.is_loop)).collect()
    }

    fn looping(&mut self, node: Node<'t>) -> Stmt {
        let mut looping = Loop::new(self.base.first_line(node), self.body(node.child_by_field_name("body")));
        looping.tests_last = node.kind() == "do_while_statement";
        looping.condition = node.child_by_field_name("condition").map(|condition| self.expression(condition));
        if let Some(target) = child_of(node, "variable_declaration").or(child_of(node, "multi_variable_declaration")) {
            looping.each = Some([self.target(target), self.field(node, "value")]);
        }
        Stmt::Loop(Box::new(looping))
    }

    fn attempt(&mut self, node: Node<'t>, result: Option<&Expr>) -> Stmt {
        let mut attempt = Try { body: self.body_into(child_of(node, "block"), result), ..Try::default() };
        for clause in children(node) {
            let caught = child_of(clause, "variable_declaration");
            match clause.kind() {
                "catch_block" => attempt.catches.push(Catch {
                    types: caught.and_then(|caught| child_of(caught, "named_type")).map(|kind| self.kind(kind)),
                    target: caught.map(|caught| self.target(caught)),
                    body: self.body_into(child_of(clause, "block"), result),
                }),
                "finally_block" => attempt.finally = self.body(child_of(clause, "block")),
                _ => {}
            }
        }
        Stmt::Try(Box::new(attempt))
    }

    fn when(&mut self, node: Node<'t>, result: Option<&Expr>) -> Vec<Stmt> {
        let written = node.child_by_field_name("subject");
        let bound = child_of(node, "variable_declaration").map(|name| self.target(name));
        let subject = written.map(|_| bound.unwrap_or(syntax::temporary("subject", self.base.span(node))));
        let value = self.part_of(node, written);
        let start = subject.clone().map(|subject| subject.declared_as(value));
        let case = |entry: Node<'t>| {
            let (tests, guard) = (entry.children_by_field_name("condition"), entry.child_by_field_name("guard"));
            let test = chained(tests.map(|test| self.case_test(subject.as_ref(), test)).collect(), Operator::Or);
            let test =
                chained(test.into_iter().chain(guard.map(|guard| self.expression(guard))).collect(), Operator::And);
            (test, self.body_into(entry.child_by_field_name("body"), result))
        };
        let cases = children(node).into_iter().filter(|entry| entry.kind() == "when_entry").map(case).collect();
        start.into_iter().chain(if_chain(cases)).collect()
    }

    fn case_test(&mut self, subject: Option<&Expr>, test: Node<'t>) -> Expr {
        let Some(subject) = subject.cloned() else { return self.expression(test) };
        let holds = match test.kind() {
            "range_test" => subject.binary(Operator::In, self.last(test)),
            "type_test" => subject.binary(Operator::Is, self.last(test)),
            _ => return subject.binary(Operator::Equal, self.expression(test)),
        };
        if has_token(test, "!") { holds.negated() } else { holds }
    }
}
