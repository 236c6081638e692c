//! Lowers C# expressions.

use thin_vec::{ThinVec, thin_vec};

use super::Lower;
use crate::code::ir::lowering::{Lowering, Lowers, child_of, children, has_token, unescaped};
use crate::code::ir::tree::Node;
use crate::code::ir::{Argument, Call, Expr, Function, Kind, Operator, Passing, Stmt};
use crate::model::Span;

/// Library properties that do more than hold a value. Reading `X` calls `get_X`, as it does in the runtime.
const COMPUTED: &[&str] =
    &["Result", "Value", "CurrentValue", "Outcome", "Exception", "Uri", "AbsoluteUri", "None", "Now", "UtcNow"];

pub(super) fn read(object: Expr, name: &str, span: Span) -> Expr {
    match COMPUTED.contains(&name) {
        true => object.member(&format!("get_{name}"), span).call(Vec::new(), span),
        false => object.member(name, span),
    }
}

/// A part of a string, with its escapes read if that kind of string has them.
fn contents(string: &str, part: &str) -> Box<str> {
    let quoted = string.trim_start_matches('$');
    if quoted.starts_with('"') && !quoted.starts_with("\"\"\"") { unescaped(part) } else { part.into() }
}

impl<'t> Lowers<'t> for Lower<'t> {
    fn base(&self) -> &Lowering<'t> {
        &self.base
    }

    fn expression(&mut self, node: Node<'t>) -> Expr {
        self.expression_for(node, None)
    }
}

impl<'t> Lower<'t> {
    /// `wanted` is the type that a bare `new()` makes.
    pub(super) fn expression_for(&mut self, node: Node<'t>, wanted: Option<Node<'t>>) -> Expr {
        if !self.base.descend(node) {
            return self.base.unknown(node);
        }
        let expression = match node.kind() {
            "object_creation_expression" => self.creation(node, node.child_by_field_name("type").or(wanted)),
            _ => self.expression_at(node),
        };
        self.base.ascend();
        expression
    }

    /// A member's name, without type arguments.
    fn member_name(&self, node: Node<'t>) -> &'t str {
        self.base.field_text(node, "name").split('<').next().unwrap_or("")
    }

    fn expression_at(&mut self, node: Node<'t>) -> Expr {
        let span = self.base.span(node);
        let kind = match node.kind() {
            "identifier" if self.aliases.contains_key(self.base.text(node)) => return self.plain_type(node),
            "identifier" | "predefined_type" => return self.base.name(node),
            "generic_name" | "alias_qualified_name" => return self.plain_type(node),
            "number" => return self.base.number(node),
            "string_literal" => {
                let written = self.base.text(node);
                Kind::Text(contents(written, written.trim_start_matches(['@', '$']).trim_matches(['"', '\''])))
            }
            "template" => return self.interpolated(node),
            "parenthesized_expression" | "collection_element" => return self.first(node),
            "with_expression" => return self.changed_copy(node),
            "anonymous_object_creation_expression" => return self.anonymous(node),
            "query_expression" => return self.query(node),
            "declaration_expression" => return self.target(node),
            "nullable_type" | "array_type" | "tuple_type" | "pointer_type" => return self.plain_type(node),
            "range_expression" => Kind::Unknown(children(node).into_iter().map(|end| self.expression(end)).collect()),
            "sizeof_expression" | "stackalloc_expression" => Kind::Unknown(ThinVec::new()),
            "cast_expression" => return self.field(node, "value"),
            "as_expression" => return self.field(node, "left"),
            "typeof_expression" => {
                return children(node).pop().map_or(self.base.unknown(node), |kind| self.plain_type(kind));
            }
            "member_access_expression" => {
                return read(self.object_of(node), self.member_name(node), span);
            }
            "element_access_expression" => {
                let object = self.object_of(node);
                let keys = self.arguments(node.child_by_field_name("subscript").unwrap_or(node));
                return object.member("get_Item", span).call(keys, span);
            }
            "conditional_access_expression" => {
                self.accessed = Some(self.field(node, "condition"));
                return self.last(node);
            }
            "invocation_expression" => return self.call(node),
            "assignment_expression" => return self.assignment(node),
            "prefix_unary_expression" | "postfix_unary_expression" => return self.unary(node),
            "lambda_expression" => {
                return self.function(node, Function::new("", span, self.base.first_line(node)));
            }
            "is_expression" => {
                let (value, Some(pattern)) = (self.first(node), children(node).pop()) else {
                    return self.base.unknown(node);
                };
                return self.testing(node, value, |this, subject| this.pattern(subject, pattern));
            }
            "switch_expression" => return self.switch_expression(node),
            "initializer_expression" | "collection_expression" => return self.collection(node),
            "array_creation_expression" => {
                return child_of(node, "initializer_expression")
                    .map_or(self.base.unknown(node), |items| self.collection(items));
            }
            "boolean_literal" => Kind::Bool(self.base.text(node) == "true"),
            "null_literal" => Kind::Null,
            "default_expression" => Kind::Missing,
            "this" => Kind::This,
            "base" => Kind::Super,
            "await_expression" => Kind::Await(Box::new(self.first(node))),
            "throw_expression" => {
                Kind::Block(thin_vec![Stmt::Throw(self.first(node))], Box::new(self.base.unknown(node)))
            }
            "tuple_expression" => Kind::List(self.arguments(node).into()),
            "conditional_expression" => Kind::Conditional(Box::new(
                ["condition", "consequence", "alternative"].map(|part| self.field(node, part)),
            )),
            "binary_expression" => {
                let parts = [self.field(node, "left"), self.field(node, "right")];
                match Operator::written(self.base.field_text(node, "operator")) {
                    Some(operator) => Kind::Binary(operator, Box::new(parts)),
                    None => Kind::Unknown(parts.into()),
                }
            }
            _ => {
                self.base.leave_out(node);
                Kind::Unknown(children(node).into_iter().map(|child| self.expression(child)).collect())
            }
        };
        Expr { kind, span }
    }

    /// What a member or element is taken from.
    fn object_of(&mut self, node: Node<'t>) -> Expr {
        match node.child_by_field_name("expression") {
            Some(object) => self.expression(object),
            None => self.accessed.take().unwrap_or(self.base.unknown(node)),
        }
    }

    fn interpolated(&mut self, node: Node<'t>) -> Expr {
        let part = |part: Node<'t>| match part.kind() {
            "string_content" => self.base.at(part, Kind::Text(contents(self.base.text(node), self.base.text(part)))),
            _ => self.expression(part),
        };
        let parts = node.children().map(part).collect();
        self.base.template(node, parts)
    }

    fn unary(&mut self, node: Node<'t>) -> Expr {
        let Some(operand) = children(node).pop() else { return self.base.unknown(node) };
        let number = |this: &Self, number| this.base.at(node, Kind::Number(number));
        let is_postfix = node.kind() == "postfix_unary_expression";
        match self.base.field_text(node, "operator") {
            "+" => self.expression(operand),
            "!" if is_postfix => self.expression(operand),
            "!" => self.expression(operand).negated(),
            "-" => number(self, 0.0).binary(Operator::Subtract, self.expression(operand)),
            symbol @ ("++" | "--") => {
                let (target, step) = (self.target(operand), if symbol == "++" { 1.0 } else { -1.0 });
                let stepped = self.base.assignment(node, target, Some(Operator::Add), number(self, step));
                if is_postfix { stepped.binary(Operator::Subtract, number(self, step)) } else { stepped }
            }
            _ => Expr { kind: Kind::Unknown(thin_vec![self.expression(operand)]), span: self.base.span(node) },
        }
    }

    fn call(&mut self, node: Node<'t>) -> Expr {
        let Some(access) = node.child_by_field_name("function") else { return self.base.unknown(node) };
        let list = node.child_by_field_name("arguments");
        if self.base.text(access) == "nameof" {
            let name = list.map_or("", |list| self.base.text(list)).trim_matches(['(', ')']);
            return self.base.at(node, Kind::Text(crate::code::models::last_part(name).into()));
        }
        let name = access.child_by_field_name("name").unwrap_or(access);
        // In a chain over several lines, each call is on the line of its own name.
        let start = if self.base.text(node.start_byte()..name.start_byte()).contains('\n') { name } else { node };
        let span = Span { end: self.base.span(node).end, ..self.base.span(start) };
        let callee = match access.kind() {
            "member_access_expression" if self.member_name(access) == "Invoke" => self.object_of(access),
            "member_access_expression" => self.object_of(access).member(self.member_name(access), span),
            "generic_name" => self.first(access),
            _ => self.expression(access),
        };
        let types = child_of(name, "type_argument_list").map_or(Vec::new(), children);
        // Which options are asked for matters, so `IOptions<T>` is followed by `T`.
        let options = types.first().filter(|kind| self.base.text(**kind).starts_with("IOptions"));
        let inner = options.and_then(|kind| child_of(*kind, "type_argument_list")?.named_child(0));
        let types = types.into_iter().chain(inner).map(|kind| self.plain_type(kind)).collect();
        let arguments = list.map_or(Vec::new(), |list| self.arguments(list));
        Expr { kind: Kind::Call(Box::new(Call { callee, arguments: arguments.into(), types })), span }
    }

    pub(super) fn arguments(&mut self, list: Node<'t>) -> Vec<Argument> {
        let argument = |node: Node<'t>| {
            let name = node.child_by_field_name("name").map(|name| Passing::Named(self.base.text(name).into()));
            let written = children(node).pop()?;
            let value = match written {
                _ if has_token(node, "out") => self.output(written),
                _ if self.base.text(written).starts_with("ref ")
                    && let Some(count) = written.named_child(0).filter(|inner| self.may_be_count(*inner)) =>
                {
                    self.lent(count)
                }
                _ => self.expression(written),
            };
            Some(Argument { passing: name.unwrap_or(Passing::Position), value, span: self.base.span(node) })
        };
        children(list).into_iter().filter_map(argument).collect()
    }

    /// An `out` argument is unknown, unless the function that it is given to says more.
    fn output(&mut self, node: Node<'t>) -> Expr {
        let (target, unknown) = (self.target(node), self.base.unknown(node));
        let forget = match node.kind() {
            "declaration_expression" => target.clone().declared_as(unknown),
            _ => Stmt::Expr(self.base.assignment(node, target.clone(), None, unknown)),
        };
        self.base
            .at(node, Kind::Block(thin_vec![forget], Box::new(self.base.at(node, Kind::Reference(Box::new(target))))))
    }

    fn may_be_count(&self, variable: Node<'t>) -> bool {
        let declared = self.declared.get(self.base.text(variable)).map(|kind| self.base.text(*kind));
        variable.kind() == "identifier" && declared.is_none_or(|kind| matches!(kind, "var" | "int" | "long" | "uint"))
    }

    /// A count that a function may change is unknown from then on.
    fn lent(&mut self, node: Node<'t>) -> Expr {
        let (held, unknown) = (self.base.temporary("lent", node), self.base.unknown(node));
        let keep = held.clone().declared_as(self.base.name(node));
        let forget = Stmt::Expr(self.base.assignment(node, self.base.name(node), None, unknown));
        self.base.at(node, Kind::Block(thin_vec![keep, forget], Box::new(held)))
    }

    pub(super) fn target(&mut self, node: Node<'t>) -> Expr {
        match node.kind() {
            "identifier" => self.base.name(node),
            "declaration_expression" if let Some(names) = child_of(node, "parenthesized_variable_designation") => {
                self.target(names)
            }
            "declaration_expression" => self.named(node, self.member_name(node)),
            "conditional_access_expression" => {
                self.accessed = Some(self.field(node, "condition"));
                children(node).pop().map_or(self.base.unknown(node), |rest| self.target(rest))
            }
            "member_access_expression" => self.object_of(node).member(self.member_name(node), self.base.span(node)),
            "element_access_expression" => {
                let key = self.arguments(node.child_by_field_name("subscript").unwrap_or(node)).pop();
                let parts = [self.object_of(node), key.map_or(self.base.unknown(node), |key| key.value)];
                self.base.at(node, Kind::Index(Box::new(parts)))
            }
            "tuple_expression" | "parenthesized_variable_designation" if self.base.descend(node) => {
                let inner = |item: Node<'t>| {
                    if item.kind() == "argument" { children(item).pop().unwrap_or(item) } else { item }
                };
                let items =
                    children(node).into_iter().map(|item| self.target(inner(item)).passed(Passing::Position)).collect();
                self.base.ascend();
                self.base.at(node, Kind::List(items))
            }
            // A discard, or a place that only a pointer or a returned reference leads to.
            "discard"
            | "this"
            | "prefix_unary_expression"
            | "postfix_unary_expression"
            | "invocation_expression"
            | "parenthesized_expression" => self.base.unknown(node),
            _ => self.base.not_lowered(node),
        }
    }

    fn assignment(&mut self, node: Node<'t>) -> Expr {
        let (Some(left), Some(right)) = (node.child_by_field_name("left"), node.child_by_field_name("right")) else {
            return self.base.unknown(node);
        };
        let (span, symbol) = (self.base.span(node), self.base.field_text(node, "operator"));
        let wanted = self.declared.get(self.base.text(left).trim_start_matches("this.")).copied();
        let (target, value) = (self.target(left), self.expression_for(right, wanted));
        let is_headers = |object: &Expr| matches!(&object.kind, Kind::Member(_, name) if name.ends_with("Headers"));
        let call = |object: &Expr, name: &str, values: Vec<Expr>| {
            object
                .clone()
                .member(name, span)
                .call(values.into_iter().map(|value| value.passed(Passing::Position)).collect(), span)
        };
        match &target.kind {
            Kind::Member(source, event) if symbol == "+=" && event.starts_with("Received") => {
                call(source, "add_Received", vec![value])
            }
            Kind::Index(parts) if is_headers(&parts[0]) => call(&parts[0], "Add", vec![parts[1].clone(), value]),
            Kind::Member(headers, name) if is_headers(headers) && &**name == "RetryAfter" => {
                call(headers, "Add", vec![self.base.at(left, Kind::Text("Retry-After".into())), value])
            }
            Kind::List(_) if self.base.text(left).contains("var ") => {
                self.base.at(node, Kind::Declare(Box::new([target, value])))
            }
            _ => self.base.assignment(node, target, Operator::written(symbol), value),
        }
    }
}
