//! Lowers Kotlin expressions.

use thin_vec::thin_vec;

use super::Lower;
use super::statements::is_control_flow;
use crate::code::ir::lowering::{Lowering, Lowers, child_of, children, has_token, unescaped};
use crate::code::ir::tree::Node;
use crate::code::ir::{Argument, Expr, Function, Kind, Operator, Passing, Role, Stmt, Variable};
use crate::code::lang::jvm::syntax;

/// Functions that need no import, and so can't be told from a receiver's members by the file's own text.
const ALWAYS_IN_SCOPE: &[&str] = &["listOf", "setOf", "mapOf", "arrayOf", "minOf", "maxOf", "println", "error"];

/// Functions of Ktor's client whose lambda has a receiver, which is lowered as its parameter.
const KTOR_BUILDERS: &[&str] = &["HttpClient", "install", "defaultRequest", "timeout", "retry"];

fn is_raw(string: &str) -> bool {
    string.trim_start_matches('$').starts_with("\"\"\"")
}

/// A part of a string, with its escapes read unless the string is raw.
fn contents(string: &str, part: &str) -> Box<str> {
    if is_raw(string) { part.into() } else { unescaped(part) }
}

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
            _ if is_control_flow(node) => {
                let result = syntax::temporary("result", span);
                let blank = result.clone().declared_as(self.base.unknown(node));
                return syntax::block([vec![blank], self.body_into(Some(node), Some(&result))].concat(), result);
            }
            "identifier" => return self.identifier(node),
            "named_type" | "function_type" => return self.kind(node),
            "this_expression" => {
                return self.receiver.clone().filter(|_| text == "this").unwrap_or(Expr { kind: Kind::This, span });
            }
            "super_expression" => Kind::Super,
            "number_literal" => return self.base.number(node),
            "string_literal" => {
                let quoted = text.trim_start_matches('$');
                let quotes = if is_raw(text) { 3 } else { 1 };
                Kind::Text(contents(text, &quoted[quotes..quoted.len() - quotes]))
            }
            "template" => return self.template(node),
            "parenthesized_expression" => return self.last(node),
            "as_expression" => return syntax::cast(self.base.field_text(node, "right"), self.field(node, "left")),
            "collection_literal" => {
                Kind::List(syntax::positional(children(node).into_iter().map(|item| self.expression(item))).into())
            }
            "index_expression" => {
                Kind::Index(Box::new([0, 1].map(|at| self.part_of(node, children(node).get(at).copied()))))
            }
            "navigation_expression" => return self.navigation(node),
            "callable_reference" => return syntax::dotted(text.trim_start_matches(':'), span),
            "call_expression" => return self.call(node),
            "lambda_literal" => return self.lambda(node),
            "anonymous_function" => return self.function(node, "", Role::Plain),
            "object_literal" => return self.anonymous(node),
            "assignment" => return self.assignment(node),
            "unary_expression" => return self.unary(node),
            "infix_expression" => return self.infix(node),
            "binary_expression" | "is_expression" | "in_expression" => return self.binary(node),
            _ => return self.base.not_lowered(node),
        };
        Expr { kind, span }
    }

    /// An object with no name, or an enum's entry. Its properties become variables that its methods close over.
    pub(super) fn anonymous(&mut self, node: Node<'t>) -> Expr {
        let (mut before, mut methods) = (Vec::new(), Vec::new());
        for base in node.children().filter(|child| child.kind() == "base") {
            before.extend(self.arguments(base).into_iter().map(|given| Stmt::Expr(given.value)));
        }
        for member in super::classes::members_of(node) {
            match member.kind() {
                "function_declaration" => methods.push(self.function(member, "", Role::Plain)),
                "property_declaration" => before.extend(
                    self.property(member)
                        .and_then(|property| Some(property.target.declared_as(property.default?.lazy()))),
                ),
                "anonymous_initializer" => before.extend(self.body(child_of(member, "block"))),
                _ => before.extend(self.body(Some(member))),
            }
        }
        let value = syntax::anonymous(methods, self.base.span(node));
        if before.is_empty() { value } else { syntax::block(before, value) }
    }

    fn identifier(&self, node: Node<'t>) -> Expr {
        let name = self.base.text(node);
        let is_member =
            name.starts_with(char::is_lowercase) && !self.declared.contains(name) && !ALWAYS_IN_SCOPE.contains(&name);
        match (name, &self.receiver) {
            ("true" | "false", _) => self.base.at(node, Kind::Bool(name == "true")),
            ("null", _) => self.base.at(node, Kind::Null),
            (_, Some(receiver)) if is_member => receiver.clone().member(name, self.base.span(node)),
            _ => self.base.name(node),
        }
    }

    /// Each hole has a text before and after it, which may be empty.
    fn template(&mut self, node: Node<'t>) -> Expr {
        let (mut parts, mut literal) = (Vec::new(), Box::default());
        for part in node.children() {
            if part.kind() == "string_content" {
                literal = contents(self.base.text(node), self.base.text(part));
            } else {
                parts.extend([self.base.at(node, Kind::Text(std::mem::take(&mut literal))), self.expression(part)]);
            }
        }
        parts.push(self.base.at(node, Kind::Text(literal)));
        self.base.template(node, parts)
    }

    fn navigation(&mut self, node: Node<'t>) -> Expr {
        let [object, .., member] = children(node)[..] else { return self.base.unknown(node) };
        let (span, name, owner) = (self.base.span(node), self.base.text(member), self.expression(object));
        match name {
            "class" | "java" => owner,
            "milliseconds" | "seconds" | "minutes" if object.kind() == "number_literal" => {
                syntax::duration(&owner, &name.to_uppercase()).unwrap_or(owner)
            }
            _ if has_token(node, "::") => {
                syntax::method_reference(&mut self.base, owner, name, object.kind() == "this_expression", span)
            }
            _ => owner.member(name, span),
        }
    }

    pub(super) fn arguments(&mut self, node: Node<'t>) -> Vec<Argument> {
        let argument = |given: Node<'t>| {
            let passing = match given.child_by_field_name("name") {
                Some(name) => Passing::Named(self.base.text(name).into()),
                None if has_token(given, "*") => Passing::Spread,
                None => Passing::Position,
            };
            Argument { passing, value: self.last(given), span: self.base.span(given) }
        };
        child_of(node, "value_arguments").map_or(Vec::new(), children).into_iter().map(argument).collect()
    }

    fn call(&mut self, node: Node<'t>) -> Expr {
        let Some(callee) = node.named_child(0) else { return self.base.unknown(node) };
        let (mut arguments, lambda) = (self.arguments(node), node.child_by_field_name("lambda"));
        if let Some(inlined) = self.inline(node, callee, &arguments, lambda) {
            return inlined;
        }
        let name = self.base.text(callee).rsplit('.').next().unwrap_or("");
        let is_request = callee.kind() == "navigation_expression"
            && matches!(name, "get" | "post" | "put" | "patch" | "delete" | "request");
        let takes_receiver = lambda.is_some()
            && (KTOR_BUILDERS.contains(&name) || is_request)
            && self.base.text_before(node).contains("import io.ktor.client");
        let callee = self.expression(callee);
        if let Some(lambda) = lambda {
            let outer = self.receiver.clone();
            if takes_receiver {
                self.receiver = self.lambda_parameters(lambda).into_iter().next();
            }
            arguments.push(self.lambda(lambda).passed(Passing::Position));
            self.receiver = outer;
        }
        syntax::call(callee, arguments, self.base.span(node))
    }

    pub(super) fn lambda_parameters(&self, node: Node<'t>) -> Vec<Expr> {
        match child_of(node, "lambda_parameters") {
            Some(listed) => children(listed).into_iter().map(|parameter| self.target(parameter)).collect(),
            None => vec![syntax::named("it", self.base.span(node))],
        }
    }

    fn lambda(&mut self, node: Node<'t>) -> Expr {
        let span = self.base.span(node);
        let parameters = self.lambda_parameters(node).into_iter().map(Variable::new).collect();
        let (result, outer) = (syntax::temporary("result", span), std::mem::take(&mut self.inlined));
        self.base.open_function();
        let mut body = vec![result.clone().declared_as(self.base.at(node, Kind::Missing))];
        body.extend(self.body_into(Some(node), Some(&result)));
        body.push(Stmt::Return(result));
        self.inlined = outer;
        self.base
            .close_function(Function { parameters, ..Function::new("", span, self.base.first_line(node)) }, Some(body))
    }

    /// Assigning to a Java object's property calls its setter.
    fn assignment(&mut self, node: Node<'t>) -> Expr {
        let (target, value) = (self.field(node, "left"), self.field(node, "right"));
        let setter = match &target.kind {
            Kind::Member(object, name) if object.name().is_some() && name.is_ascii() && !name.is_empty() => {
                Some((**object).clone().member(&format!("set{}{}", name[..1].to_uppercase(), &name[1..]), target.span))
            }
            _ => None,
        };
        let assigned =
            self.base.assignment(node, target, Operator::written(self.base.field_text(node, "operator")), value);
        match setter {
            Some(setter) => setter.call(syntax::positional([assigned]), self.base.span(node)),
            None => assigned,
        }
    }

    fn unary(&mut self, node: Node<'t>) -> Expr {
        let (operand, symbol) = (self.last(node), self.base.field_text(node, "operator"));
        match symbol {
            "!" => operand.negated(),
            "-" => self.base.at(node, Kind::Number(0.0)).binary(Operator::Subtract, operand),
            "++" | "--" => {
                let postfix = self.base.text(node).ends_with(symbol);
                syntax::increment(&mut self.base, node, operand, symbol, postfix)
            }
            _ => operand,
        }
    }

    fn binary(&mut self, node: Node<'t>) -> Expr {
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        let symbol = self.base.field_text(node, "operator");
        let test = |holds: Expr| if symbol.starts_with('!') { holds.negated() } else { holds };
        match (node.kind(), Operator::written(symbol)) {
            ("is_expression", _) => test(left.binary(Operator::Is, right)),
            ("in_expression", _) => test(left.binary(Operator::In, right)),
            (_, Some(operator)) => left.binary(operator, right),
            (_, None) => self.base.at(node, Kind::Unknown(thin_vec![left, right])),
        }
    }

    fn infix(&mut self, node: Node<'t>) -> Expr {
        let (span, word) = (self.base.span(node), self.base.field_text(node, "operator"));
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        let range = |from: Expr, to: Expr| {
            syntax::library("kotlin.ranges.until", span).call(syntax::positional([from, to]), span)
        };
        let next = |end: Expr| end.binary(Operator::Add, Expr { kind: Kind::Number(1.0), span });
        match word {
            ".." => range(left, next(right)),
            "until" | "..<" => range(left, right),
            "downTo" => range(right, next(left)),
            "shl" => left.binary(Operator::ShiftLeft, right),
            "to" => Expr { kind: Kind::List(syntax::positional([left, right]).into()), span },
            _ => left.member(word, span).call(syntax::positional([right]), span),
        }
    }
}
