//! Lowers expressions.

use thin_vec::{ThinVec, thin_vec};

use super::Lower;
use super::declarations::type_argument;
use crate::code::ir::lowering::{Lowering, Lowers, children, unescaped};
use crate::code::ir::tree::Node;
use crate::code::ir::{Argument, Expr, Function, Kind, Operator, Passing, Stmt};

impl<'t> Lowers<'t> for Lower<'t> {
    fn base(&self) -> &Lowering<'t> {
        &self.base
    }

    fn expression(&mut self, node: Node<'t>) -> Expr {
        if !self.base.descend(node) {
            return self.base.unknown(node);
        }
        let lowered = self.lowered(node);
        self.base.ascend();
        lowered
    }
}

impl<'t> Lower<'t> {
    /// An unknown value whose parts still run.
    pub(super) fn parts_of(&mut self, node: Node<'t>) -> Expr {
        let parts = children(node).into_iter().map(|part| self.expression(part)).collect();
        self.base.at(node, Kind::Unknown(parts))
    }

    fn lowered(&mut self, node: Node<'t>) -> Expr {
        let (text, span) = (self.base.text(node), self.base.span(node));
        let quoted = || text.get(1..text.len().saturating_sub(1)).unwrap_or("");
        let kind = match node.kind() {
            "identifier" => return self.variable(node),
            "nil" => Kind::Null,
            "true" | "false" => Kind::Bool(text == "true"),
            "number" => return self.base.number(node),
            "interpreted_string_literal" => Kind::Text(unescaped(quoted())),
            "raw_string_literal" => Kind::Text(quoted().into()),
            "selector_expression" => {
                return self.field(node, "operand").member(self.base.field_text(node, "field"), span);
            }
            "index_expression" => Kind::Index(Box::new([self.field(node, "operand"), self.field(node, "index")])),
            "call_expression" => return self.call(node),
            "composite_literal" => return self.composite(node, node.child_by_field_name("type")),
            "func_literal" => return self.function(node, Function::new("", span, self.base.first_line(node))),
            "unary_expression" => return self.unary(node),
            "binary_expression" => match Operator::written(self.base.field_text(node, "operator")) {
                Some(operator) => return self.field(node, "left").binary(operator, self.field(node, "right")),
                None => return self.parts_of(node),
            },
            "type_conversion_expression" | "type_assertion_expression" | "type_instantiation_expression" => {
                return self.field(node, "operand");
            }
            "parenthesized_expression" | "literal_element" => match children(node).first() {
                Some(inner) => return self.expression(*inner),
                None => Kind::Missing,
            },
            "slice_expression" => return self.parts_of(node),
            // An enumeration is left unknown, so that a case which a flag or a setting picks is not taken for dead.
            "iota" | "rune_literal" | "imaginary_literal" => Kind::Unknown(ThinVec::new()),
            kind if kind.ends_with("_type") || kind == "type_identifier" => return self.type_of(node),
            _ => return self.base.not_lowered(node),
        };
        self.base.at(node, kind)
    }

    fn unary(&mut self, node: Node<'t>) -> Expr {
        let operand = self.field(node, "operand");
        match self.base.field_text(node, "operator") {
            "!" => operand.negated(),
            "&" => self.base.at(node, Kind::Reference(Box::new(operand))),
            "+" => operand,
            "*" => self.intrinsic(node, "pointee", vec![operand]),
            "<-" => self.intrinsic(node, "receive", vec![operand]),
            "-" => self.base.at(node, Kind::Number(0.0)).binary(Operator::Subtract, operand),
            _ => self.base.at(node, Kind::Unknown(thin_vec![operand])),
        }
    }

    fn call(&mut self, node: Node<'t>) -> Expr {
        let written = node.child_by_field_name("arguments").map_or(Vec::new(), children);
        let name = self.base.field_text(node, "function");
        match (name, &written[..]) {
            ("new", [value]) if self.is_value(*value) => return self.expression(*value),
            ("new", [kind]) => {
                let kind = self.type_of(*kind);
                return self.base.at(node, Kind::Reference(Box::new(self.intrinsic(node, "zero", vec![kind]))));
            }
            ("make", [kind, ..]) if kind.kind() == "slice_type" => return self.list(node, Vec::new()),
            ("make", [kind, ..]) if kind.kind() == "map_type" || self.base.text(*kind) == "http.Header" => {
                return self.base.at(node, Kind::Record(ThinVec::new()));
            }
            (_, [value]) if self.names_pointer_type(name) => return self.expression(*value),
            ("errors.As", [error, target]) => return self.error_as(node, *error, *target),
            _ => {}
        }
        let mut callee = self.field(node, "function");
        // A package may mix generated stubs, which aren't read, with code that is.
        if let Some((package, function)) = name.split_once('.')
            && super::stubs::may_be_generated(function)
            && self.local(package).is_none()
        {
            callee = self.intrinsic(node, "generated", vec![callee, self.base.at(node, Kind::Text(function.into()))]);
        }
        let argument = |one: Node<'t>| match one.named_child(0).filter(|_| one.kind() == "variadic_argument") {
            Some(spread) => self.expression(spread).passed(Passing::Spread),
            None => self.expression(one).passed(Passing::Position),
        };
        let mut arguments: Vec<Argument> = written.into_iter().map(argument).collect();
        arguments.extend(node.child_by_field_name("function").into_iter().flat_map(|one| self.type_arguments(one)));
        callee.call(arguments, self.base.span(node))
    }

    /// `(*T)(x)` converts, where `(*f)(x)` calls what a variable points to.
    fn names_pointer_type(&self, callee: &str) -> bool {
        let head =
            callee.strip_prefix("(*").and_then(|rest| rest.trim_start_matches('*').split(['.', '[', ')']).next());
        callee.ends_with(')') && head.is_some_and(|head| self.local(head).is_none_or(|local| local.is_type))
    }

    /// Whether the operand of `new` is a value, which it points to, rather than a type.
    fn is_value(&self, operand: Node<'t>) -> bool {
        let written = self.base.text(operand).trim_start_matches('*');
        let head = written.split(['.', '[']).next().unwrap_or(written);
        let is_name = written.chars().all(|letter| letter.is_alphanumeric() || "_.[], *".contains(letter));
        let is_variable = self.local(head).is_some_and(|local| !local.is_type);
        let is_literal = matches!(head, "true" | "false") || head.starts_with(|first: char| first.is_ascii_digit());
        is_variable
            || is_literal
            || operand.kind() == "binary_expression"
            || !(is_name || operand.kind().ends_with("_type"))
    }

    fn type_arguments(&mut self, node: Node<'t>) -> Vec<Argument> {
        let written = node.children_by_field_name("index").enumerate();
        written.map(|(position, kind)| self.type_of(kind).passed(Passing::Named(type_argument(position)))).collect()
    }

    /// The type that `errors.As` looks for is the declared type of its target.
    fn error_as(&mut self, node: Node<'t>, error: Node<'t>, target: Node<'t>) -> Expr {
        let variable = target.child_by_field_name("operand").unwrap_or(target);
        let declared = self.local(self.base.text(variable)).and_then(|local| local.declared);
        let (error, kind) =
            (self.expression(error), declared.map_or(self.base.unknown(node), |kind| self.type_of(kind)));
        let variable = self.expression(variable);
        let assign = self.base.at(node, Kind::Assign(Box::new([variable, error.clone()])));
        self.base.at(node, Kind::Block(thin_vec![Stmt::Expr(assign)], Box::new(error.binary(Operator::Is, kind))))
    }

    /// A struct is made by calling its type; slices and maps are lists and records.
    fn composite(&mut self, node: Node<'t>, kind: Option<Node<'t>>) -> Expr {
        let elements = children(node.child_by_field_name("body").unwrap_or(node));
        let inner = kind.and_then(|kind| kind.child_by_field_name("element").or(kind.child_by_field_name("value")));
        let has_text_keys = elements.iter().any(|element| self.base.field_text(*element, "key").starts_with('"'));
        let is_map = has_text_keys || kind.is_some_and(|kind| kind.kind() == "map_type");
        let items = elements.into_iter().map(|element| self.element(element, inner, is_map)).collect();
        match kind {
            _ if is_map => self.base.at(node, Kind::Record(items)),
            Some(kind) if inner.is_none() => {
                let made = if kind.kind() == "struct_type" { self.class("", kind, kind) } else { self.type_of(kind) };
                made.call(items.into(), self.base.span(node))
            }
            _ => self.base.at(node, Kind::List(items)),
        }
    }

    fn element(&mut self, element: Node<'t>, kind: Option<Node<'t>>, in_map: bool) -> Argument {
        let written = element.child_by_field_name("value").unwrap_or(element);
        let value = match written.named_child(0).filter(|inner| inner.kind() == "literal_value") {
            Some(literal) if self.base.descend(literal) => {
                let value = self.composite(literal, kind);
                self.base.ascend();
                let is_pointer = kind.is_some_and(|kind| kind.kind() == "pointer_type");
                if is_pointer { self.base.at(literal, Kind::Reference(Box::new(value))) } else { value }
            }
            _ => self.expression(written),
        };
        let key = self.base.field_text(element, "key");
        let is_known = !key.is_empty() && (!in_map || key.starts_with('"'));
        let passing = if is_known { Passing::Named(key.trim_matches('"').into()) } else { Passing::Position };
        let value = match element.child_by_field_name("key").filter(|_| in_map && !is_known) {
            Some(key) => self.expression(key).keyed(value),
            None => value,
        };
        Argument { passing, value, span: self.base.span(element) }
    }
}
