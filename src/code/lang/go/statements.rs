//! Lowers plain statements and conditions.

use thin_vec::thin_vec;

use super::Lower;
use crate::code::ir::jumps::GotoPart;
use crate::code::ir::lowering::{Lowers, children, has_token};
use crate::code::ir::tree::Node;
use crate::code::ir::{Expr, Kind, Operator, Stmt};

impl<'t> Lower<'t> {
    /// The statements of a block or a case, in the open scope.
    pub(super) fn statements(&mut self, node: Node<'t>) -> Vec<Stmt> {
        self.sequence(&listed(node))
    }

    pub(super) fn sequence(&mut self, nodes: &[Node<'t>]) -> Vec<Stmt> {
        let mut body = Vec::new();
        if !self.base.descend(nodes) {
            return body;
        }
        match self.base.goto_part(nodes) {
            Some(GotoPart { range, label, kind }) => {
                body.extend(self.sequence(&nodes[..range.start]));
                self.base.open_target(&label, kind);
                let inner = self.sequence(&nodes[range.clone()]);
                body.extend(self.base.close_target(&nodes[range.clone()], inner));
                body.extend(self.sequence(&nodes[range.end..]));
            }
            None => nodes.iter().for_each(|node| self.statement(*node, &mut body)),
        }
        self.base.ascend();
        body
    }

    pub(super) fn block(&mut self, node: Node<'t>) -> Vec<Stmt> {
        self.in_block(false, |this| this.statements(node))
    }

    pub(super) fn statement(&mut self, node: Node<'t>, body: &mut Vec<Stmt>) {
        let first = children(node).first().copied();
        match (node.kind(), first) {
            ("expression_statement", Some(inner)) => {
                body.push(Stmt::Expr(self.expression(inner)));
                body.extend(self.ends_program(node).then(|| Stmt::Expr(self.intrinsic(node, "exit", Vec::new()))));
            }
            ("short_var_declaration" | "assignment_statement" | "receive_statement", _) => {
                body.push(self.assignment(node))
            }
            ("inc_statement" | "dec_statement", Some(inner)) => {
                let operator = if node.kind() == "inc_statement" { Operator::Add } else { Operator::Subtract };
                let (target, one) = (self.target(inner), self.base.at(node, Kind::Number(1.0)));
                body.push(Stmt::Expr(self.assign(node, target, Some(operator), one)));
            }
            ("var_declaration" | "const_declaration" | "type_declaration", _) => self.declaration(node, body),
            ("send_statement", _) => body.push(Stmt::Expr(self.parts_of(node))),
            ("return_statement", _) => {
                let values = match first {
                    Some(listed) => children(listed).into_iter().map(|value| self.expression(value)).collect(),
                    None => self.scopes.results.clone(),
                };
                body.push(Stmt::Return(self.tuple(node, values)));
            }
            ("go_statement", Some(call)) => body.push(Stmt::Spawn(self.expression(call))),
            ("defer_statement", Some(call)) => body.push(match call.child_by_field_name("function") {
                // Run here, it would clear what the function still needs. It is read on its own instead.
                Some(function) if function.kind() == "func_literal" => Stmt::Expr(self.expression(function)),
                _ => Stmt::Spawn(self.expression(call)),
            }),
            ("if_statement", _) => self.in_block(false, |this| this.conditional(node, body)),
            ("block", _) => body.extend(self.block(node)),
            ("labeled_statement", _) => body.extend(self.sequence(children(node).get(1..).unwrap_or(&[]))),
            _ => self.control(node, body),
        }
    }

    /// `panic`, `os.Exit`, and any logger's `Fatal` or `Panic`.
    fn ends_program(&self, statement: Node<'t>) -> bool {
        let first = statement.named_child(0).filter(|_| statement.kind() == "expression_statement");
        let inner = |node: &Node<'t>| node.child_by_field_name("function").or(node.child_by_field_name("operand"));
        std::iter::successors(first, inner).any(|node| {
            let method = self.base.field_text(node, "field").trim_end_matches("ln").trim_end_matches(['f', 'w']);
            matches!(self.base.text(node), "panic" | "os.Exit") || matches!(method, "Fatal" | "Panic")
        })
    }

    pub(super) fn ends_in_jump(&self, block: Node<'t>) -> bool {
        listed(block).last().is_some_and(|last| {
            matches!(last.kind(), "return_statement" | "continue_statement" | "break_statement" | "goto_statement")
                || self.ends_program(*last)
        })
    }

    pub(super) fn initialiser(&mut self, node: Node<'t>, body: &mut Vec<Stmt>) {
        node.child_by_field_name("initializer").into_iter().for_each(|first| self.statement(first, body));
    }

    fn conditional(&mut self, node: Node<'t>, body: &mut Vec<Stmt>) {
        self.initialiser(node, body);
        let (Some(test), Some(then)) = (node.child_by_field_name("condition"), node.child_by_field_name("consequence"))
        else {
            return;
        };
        let checked = self.checked_error(test).filter(|_| self.ends_in_jump(then));
        let is_whole_test = self.base.field_text(test, "operator") == "!=";
        let condition = match checked.filter(|_| is_whole_test) {
            Some(error) => {
                let error = self.expression(error);
                self.intrinsic(test, "failed", vec![error])
            }
            None => self.expression(test),
        };
        // An error that isn't known is one inside the branch, and nil after it.
        let variable = checked.filter(|error| error.kind() == "identifier").map(|error| self.variable(error));
        let narrowed = |this: &Self, how| {
            let variable = variable.clone()?;
            let value = this.intrinsic(test, how, vec![variable.clone()]);
            Some(Stmt::Expr(this.base.at(test, Kind::Assign(Box::new([variable, value])))))
        };
        let (not_nil, nil) = (narrowed(self, "not_nil"), narrowed(self, "else_nil").filter(|_| is_whole_test));
        let then = not_nil.into_iter().chain(self.block(then)).collect();
        let otherwise = self.sequence(node.child_by_field_name("alternative").as_slice());
        body.push(Stmt::If(condition, then, otherwise.into()));
        body.extend(nil.filter(|_| node.child_by_field_name("alternative").is_none()));
    }

    /// The `err` of `err != nil`, and of `err != nil && …`.
    fn checked_error(&self, mut test: Node<'t>) -> Option<Node<'t>> {
        while self.base.field_text(test, "operator") == "&&" {
            test = test.child_by_field_name("left")?;
        }
        let name = self.base.text(test).strip_suffix(" != nil")?.to_ascii_lowercase();
        test.child_by_field_name("left")
            .filter(|_| !name.contains(' ') && (name.starts_with("err") || name.ends_with("err")))
    }

    fn assignment(&mut self, node: Node<'t>) -> Stmt {
        let left = node.child_by_field_name("left").map_or(Vec::new(), children);
        let right = node.child_by_field_name("right");
        let right =
            right.map_or(Vec::new(), |one| if one.kind() == "expression_list" { children(one) } else { vec![one] });
        let value = match (left.len(), &right[..]) {
            (2, [only]) if only.kind() != "call_expression" => self.value_and_flag(*only),
            (1, [only]) => {
                let value = self.expression(*only);
                self.as_assigned(left[0], *only, value)
            }
            _ => {
                let values = right.iter().map(|value| self.expression(*value)).collect();
                self.tuple(node, values)
            }
        };
        if has_token(node, ":=") {
            let targets = left.iter().map(|name| self.declare(*name, None)).collect();
            return self.tuple(node, targets).declared_as(value);
        }
        let targets = left.iter().map(|target| self.target(*target)).collect();
        let (operator, value) = match self.base.field_text(node, "operator") {
            "=" | "" => (None, value),
            symbol => match Operator::written(symbol) {
                None => (None, self.base.at(node, Kind::Unknown(thin_vec![value]))),
                known => (known, value),
            },
        };
        Stmt::Expr(self.assign(node, self.tuple(node, targets), operator, value))
    }

    /// The right side of `value, ok := …`.
    fn value_and_flag(&mut self, node: Node<'t>) -> Expr {
        let value = self.expression(node);
        let is_error = |operand: Node| {
            let name = self.base.text(operand);
            let declared = self.local(name).and_then(|local| local.declared);
            operand.kind() == "identifier"
                && (name.starts_with("err") || declared.is_some_and(|kind| self.base.text(kind) == "error"))
        };
        let flag = match (node.child_by_field_name("operand"), node.child_by_field_name("type")) {
            (Some(operand), Some(kind)) if is_error(operand) => value.clone().binary(Operator::Is, self.type_of(kind)),
            (Some(_), None) if node.kind() == "index_expression" => return self.intrinsic(node, "found", vec![value]),
            _ => self.base.unknown(node),
        };
        self.list(node, vec![value, flag])
    }

    fn target(&mut self, node: Node<'t>) -> Expr {
        match self.base.field_text(node, "operator") {
            "*" => {
                let parts = [self.field(node, "operand"), self.base.at(node, Kind::Number(0.0))];
                self.base.at(node, Kind::Index(Box::new(parts)))
            }
            _ if self.base.text(node) == "_" => self.base.at(node, Kind::Missing),
            _ => self.expression(node),
        }
    }

    /// Notes the fields and package variables that are assigned, which other functions may read.
    fn assign(&mut self, node: Node<'t>, target: Expr, operator: Option<Operator>, value: Expr) -> Expr {
        let each = match &target.kind {
            Kind::List(several) => several.iter().map(|one| &one.value).collect(),
            _ => vec![&target],
        };
        for one in each {
            if one.name().is_none_or(|name| !name.contains('\'') && self.local(name).is_none()) {
                self.base.assignment(node, one.clone(), None, self.base.unknown(node));
            }
        }
        let value = match operator {
            Some(operator) => target.clone().binary(operator, value),
            None => value,
        };
        self.base.at(node, Kind::Assign(Box::new([target, value])))
    }
}

pub(super) fn listed(block: Node<'_>) -> Vec<Node<'_>> {
    children(block).into_iter().find(|child| child.kind() == "statement_list").map_or(Vec::new(), children)
}
