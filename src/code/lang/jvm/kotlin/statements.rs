//! Lowers Kotlin's control flow. Most of it can also give a value.

use super::{Lower, after};
use crate::code::ir::jumps::Enclosing;
use crate::code::ir::lowering::{Lowers, chained, child_of, children, has_token, if_chain};
use crate::code::ir::tree::Node;
use crate::code::ir::{Catch, Expr, Kind, Loop, Operator, Role, Stmt, Try};
use crate::code::lang::jvm::syntax;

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

    pub(super) fn is_control_flow(&self, node: Node<'t>) -> bool {
        matches!(
            node.kind(),
            "if_expression" | "when_expression" | "try_expression" | "return_expression" | "throw_expression"
        ) || self.jump_of(node).is_some()
    }

    /// The label of a `break` or a `continue`, and whether it is the former. The grammar takes them for names.
    fn jump_of(&self, node: Node<'t>) -> Option<(&'t str, bool)> {
        if !matches!(node.kind(), "identifier" | "labeled_expression") {
            return None;
        }
        let text = self.base.text(node);
        let (word, label) = text.split_once('@').unwrap_or((text, ""));
        matches!(word, "break" | "continue").then_some((label, word == "break"))
    }

    fn statement(&mut self, node: Node<'t>, result: Option<&Expr>) -> Vec<Stmt> {
        if let Some((label, breaks)) = self.jump_of(node) {
            return self.base.jump(node, label, breaks);
        }
        let statement = match node.kind() {
            "type_alias" => return Vec::new(),
            "property_declaration" => return self.local(node).into_iter().collect(),
            "function_declaration" => return self.named_function(node, Role::Plain).into_iter().collect(),
            "class_declaration" | "object_declaration" => return self.class(node, Vec::new()).into_iter().collect(),
            "for_statement" | "while_statement" | "do_while_statement" => {
                let label = child_of(node, "label").map_or("", |label| self.base.text(label).trim_end_matches('@'));
                self.base.open_target(label, Enclosing::Loop);
                let looping = self.looping(node);
                return self.base.close_target(node, vec![looping]);
            }
            "if_expression" => {
                let (then, otherwise) = (after(node, ")"), after(node, "else"));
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
        let delegate = child_of(node, "property_delegate").and_then(|delegate| delegate.named_child(0));
        let value = after(node, "=").or(delegate).map(|value| self.expression(value));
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
        let label = node.child_by_field_name("label");
        let value = children(node).pop().filter(|last| Some(*last) != label);
        let value = value.map_or(self.base.at(node, Kind::Missing), |value| self.expression(value));
        let label = label.map_or("", |label| self.base.text(label));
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
        let tests_last = node.kind() == "do_while_statement";
        let mut looping =
            Loop::new(self.base.first_line(node), self.body(after(node, if tests_last { "do" } else { ")" })));
        looping.tests_last = tests_last;
        looping.condition = node.child_by_field_name("condition").map(|condition| self.expression(condition));
        if let Some(target) = child_of(node, "variable_declaration").or(child_of(node, "multi_variable_declaration")) {
            looping.each = Some([self.target(target), self.part_of(node, after(node, "in"))]);
        }
        Stmt::Loop(Box::new(looping))
    }

    fn attempt(&mut self, node: Node<'t>, result: Option<&Expr>) -> Stmt {
        let mut attempt = Try { body: self.body_into(child_of(node, "block"), result), ..Try::default() };
        for clause in children(node) {
            match clause.kind() {
                "catch_block" => attempt.catches.push(Catch {
                    types: child_of(clause, "user_type").map(|kind| self.kind(kind)),
                    target: child_of(clause, "identifier").map(|name| self.base.name(name)),
                    body: self.body_into(child_of(clause, "block"), result),
                }),
                "finally_block" => attempt.finally = self.body(child_of(clause, "block")),
                _ => {}
            }
        }
        Stmt::Try(Box::new(attempt))
    }

    fn when(&mut self, node: Node<'t>, result: Option<&Expr>) -> Vec<Stmt> {
        let written = child_of(node, "when_subject");
        let bound = written.and_then(|written| child_of(written, "variable_declaration")).map(|name| self.target(name));
        let subject = written.map(|_| bound.unwrap_or(syntax::temporary("subject", self.base.span(node))));
        let value = self.part_of(node, written.and_then(|written| children(written).pop()));
        let start = subject.clone().map(|subject| subject.declared_as(value));
        let case = |entry: Node<'t>| {
            let mut tests: Vec<_> = entry.children_by_field_name("condition").filter(|test| test.is_named()).collect();
            let guard = tests.pop_if(|last| self.base.text_before(*last).trim_end().ends_with(" if"));
            let test =
                chained(tests.into_iter().map(|test| self.case_test(subject.as_ref(), test)).collect(), Operator::Or);
            let test =
                chained(test.into_iter().chain(guard.map(|guard| self.expression(guard))).collect(), Operator::And);
            (test, self.body_into(after(entry, "->"), result))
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
        if has_token(test, "in") || has_token(test, "is") { holds } else { holds.negated() }
    }
}
