//! Lowers Java expressions.

use thin_vec::{ThinVec, thin_vec};

use super::Lower;
use crate::code::ir::lowering::{Lowering, Lowers, children, unescaped};
use crate::code::ir::tree::Node;
use crate::code::ir::{Argument, Expr, Kind, Operator, Passing, Stmt};
use crate::code::lang::jvm::syntax;
use crate::model::Span;

impl<'t> Lowers<'t> for Lower<'t> {
    fn base(&self) -> &Lowering<'t> {
        &self.base
    }

    fn expression(&mut self, node: Node<'t>) -> Expr {
        if !self.base.descend(node) {
            return self.base.unknown(node);
        }
        let expr = self.expression_here(node);
        self.base.ascend();
        expr
    }
}

impl<'t> Lower<'t> {
    fn expression_here(&mut self, node: Node<'t>) -> Expr {
        let (span, text) = (self.base.span(node), self.base.text(node));
        let kind = match node.kind() {
            "identifier" => Kind::Name(text.into()),
            "underscore_pattern" => Kind::Missing,
            "written_type" => return self.kind(node),
            "class_literal" => return syntax::dotted(text.trim_end_matches(".class"), span),
            "this" => Kind::This,
            "super" => Kind::Super,
            "true" | "false" => Kind::Bool(text == "true"),
            "null_literal" => Kind::Null,
            "octal_integer_literal" => {
                u32::from_str_radix(text, 8).map_or(Kind::Unknown(ThinVec::new()), |number| Kind::Number(number.into()))
            }
            "number" => return self.base.number(node),
            "string_literal" => {
                let quotes = if text.starts_with("\"\"\"") { 3 } else { 1 };
                Kind::Text(unescaped(text.get(quotes..text.len().saturating_sub(quotes)).unwrap_or("")))
            }
            "parenthesized_expression" => {
                return self.last(node);
            }
            "array_creation_expression" if node.child_by_field_name("value").is_none() => {
                let sizes = children(node).into_iter().filter(|size| size.kind() == "dimensions_expr");
                Kind::Unknown(sizes.map(|size| self.last(size)).collect())
            }
            "cast_expression" => return syntax::cast(self.base.field_text(node, "type"), self.field(node, "value")),
            "array_creation_expression" => return self.field(node, "value"),
            "field_access" if text.ends_with(".this") => Kind::This,
            "field_access" if text.ends_with(".super") => return self.field(node, "object"),
            "field_access" => {
                Kind::Member(Box::new(self.field(node, "object")), self.base.field_text(node, "field").into())
            }
            "array_access" => Kind::Index(Box::new([self.field(node, "array"), self.field(node, "index")])),
            "array_initializer" => {
                Kind::List(syntax::positional(children(node).into_iter().map(|item| self.expression(item))).into())
            }
            "method_invocation" => return self.invocation(node),
            "object_creation_expression" => return self.creation(node),
            "annotation" => {
                let (name, attributes) = self.annotation(node);
                return name.call(attributes, span);
            }
            "lambda_expression" => return self.method(node, ""),
            "method_reference" => return self.method_reference(node),
            "switch_expression" => return self.switch(node),
            "ternary_expression" => Kind::Conditional(Box::new(
                ["condition", "consequence", "alternative"].map(|part| self.field(node, part)),
            )),
            "instanceof_expression" => return self.instance_test(node),
            "assignment_expression" | "binary_expression" | "unary_expression" | "update_expression" => {
                return self.operation(node);
            }
            _ => return self.base.not_lowered(node),
        };
        Expr { kind, span }
    }

    fn operation(&mut self, node: Node<'t>) -> Expr {
        let symbol = self.base.field_text(node, "operator");
        if node.kind() == "update_expression" {
            let text = self.base.text(node);
            let target = self.last(node);
            let symbol = if text.contains("++") { "++" } else { "--" };
            return syntax::increment(&mut self.base, node, target, symbol, text.ends_with(symbol));
        }
        if node.kind() == "unary_expression" {
            let operand = self.field(node, "operand");
            return match symbol {
                "!" => operand.negated(),
                "-" => self.base.at(node, Kind::Number(0.0)).binary(Operator::Subtract, operand),
                _ => self.base.at(node, Kind::Unknown(thin_vec![operand])),
            };
        }
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        match (node.kind(), Operator::written(symbol)) {
            ("assignment_expression", operator) => self.base.assignment(node, left, operator, right),
            (_, Some(operator)) => left.binary(operator, right),
            (_, None) => self.base.at(node, Kind::Unknown(thin_vec![left, right])),
        }
    }

    pub(super) fn arguments(&mut self, node: Node<'t>) -> Vec<Argument> {
        let argument = |given: Node<'t>| match given.kind() {
            "element_value_pair" => Argument {
                passing: Passing::Named(self.base.field_text(given, "key").into()),
                value: self.field(given, "value"),
                span: self.base.span(given),
            },
            _ => Argument { span: self.base.span(given), ..self.expression(given).passed(Passing::Position) },
        };
        node.child_by_field_name("arguments").map_or(Vec::new(), children).into_iter().map(argument).collect()
    }

    fn invocation(&mut self, node: Node<'t>) -> Expr {
        let (span, name) = (self.base.span(node), self.base.field_text(node, "name"));
        let callee = match node.child_by_field_name("object") {
            Some(object) => self.expression(object).member(name, span),
            None => syntax::named(name, span),
        };
        syntax::call(callee, self.arguments(node), span)
    }

    fn creation(&mut self, node: Node<'t>) -> Expr {
        let span = self.base.span(node);
        let Some(body) = children(node).pop().filter(|last| last.kind() == "class_body") else {
            return syntax::call(self.field(node, "type"), self.arguments(node), span);
        };
        let given = self.arguments(node).into_iter().map(|given| Stmt::Expr(given.value)).collect();
        self.anonymous(given, body, span)
    }

    /// The fields of an anonymous class become variables that its methods close over.
    pub(super) fn anonymous(&mut self, mut before: Vec<Stmt>, body: Node<'t>, span: Span) -> Expr {
        let mut methods = Vec::new();
        for member in children(body) {
            match member.kind() {
                "method_declaration" => methods.push(self.method(member, "")),
                "field_declaration" => before.extend(self.part(member, "declarator")),
                _ => before.extend(self.statements(vec![member])),
            }
        }
        let value = syntax::anonymous(methods, span);
        if before.is_empty() { value } else { syntax::block(before, value) }
    }

    fn method_reference(&mut self, node: Node<'t>) -> Expr {
        let Some(owner) = node.named_child(0) else { return self.base.unknown(node) };
        let method = self.base.text(node).rsplit("::").next().unwrap_or("").trim();
        let is_own = owner.kind() == "this" || self.classes.contains(&self.base.text(owner));
        let (owner, span) = (self.expression(owner), self.base.span(node));
        syntax::method_reference(&mut self.base, owner, method, is_own, span)
    }
}
