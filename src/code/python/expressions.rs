//! Lowers Python expressions.

use tree_sitter::Node;

use super::Lower;
use crate::code::ir::{Argument, Expr, Function, Kind, Loop, Operator, Passing, Stmt};
use crate::code::lowering::{children, unescaped};

impl<'t> Lower<'t> {
    pub(super) fn expression(&mut self, node: Node<'t>) -> Expr {
        if node.is_error() || !self.base.descend() {
            return self.base.unknown(node);
        }
        let expression = self.expression_at(node);
        self.base.ascend();
        expression
    }

    pub(super) fn field(&mut self, node: Node<'t>, field: &str) -> Expr {
        node.child_by_field_name(field).map_or(self.base.unknown(node), |child| self.expression(child))
    }

    fn first(&mut self, node: Node<'t>) -> Expr {
        children(node).first().map_or(self.base.at(node, Kind::Missing), |child| self.expression(*child))
    }

    fn expression_at(&mut self, node: Node<'t>) -> Expr {
        let span = self.base.span(node);
        let kind = match node.kind() {
            "identifier" => return self.base.name(node),
            "integer" | "float" => return self.base.number(node),
            "string" | "concatenated_string" => return self.string(node),
            "parenthesized_expression" | "type" => return self.first(node),
            "call" => return self.call(node),
            "assignment" | "augmented_assignment" | "named_expression" => return self.assignment(node),
            "lambda" => return self.function(node, Function::new("", span, self.base.first_line(node))),
            "comparison_operator" => return self.comparison(node),
            "attribute" => return self.field(node, "object").member(self.base.field_text(node, "attribute"), span),
            "not_operator" => return self.field(node, "argument").negated(),
            "true" | "false" => Kind::Bool(node.kind() == "true"),
            "none" => Kind::Null,
            "await" => Kind::Await(Box::new(self.first(node))),
            "yield" => Kind::Yield(Box::new(self.first(node))),
            "subscript" => Kind::Index(Box::new([self.field(node, "value"), self.field(node, "subscript")])),
            "unary_operator" => Kind::Binary(
                Operator::Subtract,
                Box::new([self.base.at(node, Kind::Number(0.0)), self.field(node, "argument")]),
            ),
            "binary_operator" | "boolean_operator" => {
                let parts = [self.field(node, "left"), self.field(node, "right")];
                match Operator::written(self.base.field_text(node, "operator")) {
                    Some(operator) => Kind::Binary(operator, Box::new(parts)),
                    None => Kind::Unknown(parts.into()),
                }
            }
            "conditional_expression" => match children(node)[..] {
                [then, condition, otherwise] => {
                    Kind::Conditional(Box::new([condition, then, otherwise].map(|part| self.expression(part))))
                }
                _ => Kind::Unknown(Vec::new()),
            },
            "list" | "tuple" | "set" | "expression_list" | "pattern_list" | "tuple_pattern" | "list_pattern" => {
                Kind::List(self.arguments(node))
            }
            "dictionary" => Kind::Record(self.arguments(node)),
            "list_comprehension" | "set_comprehension" | "dictionary_comprehension" | "generator_expression" => {
                self.comprehension(node)
            }
            _ => Kind::Unknown(children(node).into_iter().map(|child| self.expression(child)).collect()),
        };
        Expr { kind, span }
    }

    fn string(&mut self, node: Node<'t>) -> Expr {
        let strings = if node.kind() == "string" { vec![node] } else { children(node) };
        let parts = strings.into_iter().flat_map(children).filter_map(|part| match part.kind() {
            "string_content" => Some(self.base.at(part, Kind::Text(unescaped(self.base.text(part))))),
            "interpolation" => Some(self.field(part, "expression")),
            _ => None,
        });
        let parts = parts.collect();
        self.base.template(node, parts)
    }

    fn call(&mut self, node: Node<'t>) -> Expr {
        let span = self.base.span(node);
        let arguments = match node.child_by_field_name("arguments") {
            Some(list) if list.kind() == "argument_list" => self.arguments(list),
            generator => {
                generator.map(|generator| self.expression(generator).passed(Passing::Position)).into_iter().collect()
            }
        };
        let callee = self.field(node, "function");
        match &callee.kind {
            Kind::Name(name) if &**name == "super" => Expr { kind: Kind::Super, span },
            Kind::Member(object, name) if matches!(object.kind, Kind::Super) && &**name == "__init__" => {
                (**object).clone().call(arguments, span)
            }
            _ => callee.call(arguments, span),
        }
    }

    fn arguments(&mut self, list: Node<'t>) -> Vec<Argument> {
        let argument = |node: Node<'t>| {
            let (passing, value) = match node.kind() {
                "keyword_argument" => {
                    (Passing::Named(self.base.field_text(node, "name").into()), self.field(node, "value"))
                }
                "list_splat" | "list_splat_pattern" => (Passing::Spread, self.first(node)),
                "dictionary_splat" => (Passing::SpreadNamed, self.first(node)),
                "pair" => match self.field(node, "key").kind {
                    Kind::Text(key) => (Passing::Named(key), self.field(node, "value")),
                    _ => (Passing::Position, self.field(node, "value")),
                },
                _ => (Passing::Position, self.expression(node)),
            };
            Argument { passing, value, span: self.base.span(node) }
        };
        children(list).into_iter().map(argument).collect()
    }

    fn assignment(&mut self, node: Node<'t>) -> Expr {
        let (left, right) = if node.kind() == "named_expression" { ("name", "value") } else { ("left", "right") };
        if node.child_by_field_name(right).is_none() {
            return self.base.unknown(node);
        }
        let (target, value) = (self.field(node, left), self.field(node, right));
        let operator = Operator::written(self.base.field_text(node, "operator"));
        let is_outer = match &target.kind {
            Kind::Name(name) => self.outer_names.contains(&&**name),
            Kind::Member(object, _) => object.name().is_some_and(|name| Some(name) == self.receiver),
            _ => false,
        };
        if is_outer {
            return self.base.assignment(node, target, operator, value);
        }
        let value = match operator {
            Some(operator) => target.clone().binary(operator, value),
            None => value,
        };
        self.base.at(node, Kind::Declare(Box::new([target, value])))
    }

    fn comparison(&mut self, node: Node<'t>) -> Expr {
        let operands: Vec<Expr> = children(node).into_iter().take(8).map(|operand| self.expression(operand)).collect();
        let symbols: Vec<&str> =
            node.children_by_field_name("operators", &mut node.walk()).map(|symbol| symbol.kind()).collect();
        let tests = operands.windows(2).zip(symbols).map(|(pair, symbol)| {
            let test = |operator| pair[0].clone().binary(operator, pair[1].clone());
            match symbol {
                "not in" => test(Operator::In).negated(),
                "is" => test(Operator::Equal),
                "is not" => test(Operator::NotEqual),
                symbol => test(Operator::written(symbol).unwrap_or(Operator::NotEqual)),
            }
        });
        tests.reduce(|all, test| all.binary(Operator::And, test)).unwrap_or(self.base.unknown(node))
    }

    fn comprehension(&mut self, node: Node<'t>) -> Kind {
        let mut body = vec![Stmt::Expr(self.field(node, "body"))];
        for clause in children(node).into_iter().skip(1).take(8).rev() {
            body = vec![match clause.kind() {
                "for_in_clause" => {
                    // A comprehension is for each item even where it counts.
                    let over =
                        Expr { span: self.base.span(clause), kind: Kind::Unknown(vec![self.field(clause, "right")]) };
                    Stmt::Loop(Box::new(Loop {
                        each: Some([self.field(clause, "left"), over]),
                        ..Loop::new(self.base.span(clause), body)
                    }))
                }
                _ => Stmt::If(self.first(clause), body, Vec::new()),
            }];
        }
        Kind::Block(body, Box::new(self.base.unknown(node)))
    }
}
