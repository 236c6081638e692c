//! Lowers Python expressions.

use ruff_python_ast as ast;
use ruff_python_ast::{BoolOp, CmpOp, Expr as Py, InterpolatedStringElement as Piece, UnaryOp};

use thin_vec::{ThinVec, thin_vec};

use super::{Lower, place};
use crate::code::ir::lowering::chained;
use crate::code::ir::{Argument, Expr, Function, Kind, Loop, Name, Operator, Passing, Stmt};

impl<'t> Lower<'t> {
    pub(super) fn expression(&mut self, node: &'t Py) -> Expr {
        if !self.base.descend(place(node)) {
            return self.base.unknown(place(node));
        }
        let expression = self.expression_at(node);
        self.base.ascend();
        expression
    }

    fn boxed(&mut self, node: &'t Py) -> Box<Expr> {
        Box::new(self.expression(node))
    }

    pub(super) fn optional(&mut self, node: Option<&'t Py>, holder: std::ops::Range<usize>) -> Expr {
        node.map_or(self.base.at(holder, Kind::Missing), |node| self.expression(node))
    }

    fn expression_at(&mut self, node: &'t Py) -> Expr {
        let span = self.base.span(place(node));
        if matches!(node, Py::Yield(_) | Py::YieldFrom(_)) {
            self.base.note_yield();
        }
        let kind = match node {
            Py::Name(name) => Kind::Name(self.variable(&name.id)),
            Py::NumberLiteral(_) => return self.base.number(place(node)),
            Py::StringLiteral(text) => Kind::Text(text.value.to_str().into()),
            Py::FString(text) => return self.formatted(text),
            Py::BooleanLiteral(flag) => Kind::Bool(flag.value),
            Py::NoneLiteral(_) => Kind::Null,
            Py::Call(call) => return self.call(call),
            Py::Named(named) => return self.assignment(place(node), &named.target, None, &named.value),
            Py::Lambda(lambda) => {
                let function = Function::new("", span, self.base.first_line(place(node)));
                return self.function(function, lambda.parameters.as_deref(), |this| {
                    vec![Stmt::Return(this.expression(&lambda.body))]
                });
            }
            Py::Compare(comparison) => return self.comparison(comparison),
            Py::Attribute(attribute) => Kind::Member(self.boxed(&attribute.value), attribute.attr.as_str().into()),
            Py::Subscript(item)
                if let Some(listed) = item.slice.as_tuple_expr()
                    && self.base.text(place(&*item.value)).ends_with("Annotated") =>
            {
                self.metadata(&listed.elts)
            }
            Py::Subscript(item) => Kind::Index(Box::new([self.expression(&item.value), self.expression(&item.slice)])),
            Py::Await(inner) => Kind::Await(self.boxed(&inner.value)),
            Py::Yield(inner) => Kind::Yield(Box::new(self.optional(inner.value.as_deref(), place(node)))),
            Py::YieldFrom(inner) => Kind::Unknown(thin_vec![self.expression(&inner.value)]),
            Py::UnaryOp(unary) => match unary.op {
                UnaryOp::Not => Kind::Not(self.boxed(&unary.operand)),
                UnaryOp::USub => Kind::Binary(
                    Operator::Subtract,
                    Box::new([Expr { kind: Kind::Number(0.0), span }, self.expression(&unary.operand)]),
                ),
                _ => Kind::Unknown(thin_vec![self.expression(&unary.operand)]),
            },
            Py::BinOp(binary) => {
                let parts = [self.expression(&binary.left), self.expression(&binary.right)];
                match Operator::written(binary.op.as_str()) {
                    Some(operator) => Kind::Binary(operator, Box::new(parts)),
                    None => Kind::Unknown(parts.into()),
                }
            }
            Py::BoolOp(chain) => {
                let operator = if chain.op == BoolOp::And { Operator::And } else { Operator::Or };
                let parts = chain.values.iter().map(|part| self.expression(part));
                chained(parts.collect(), operator).map_or(Kind::Missing, |whole| whole.kind)
            }
            Py::If(choice) => Kind::Conditional(Box::new(
                [&choice.test, &choice.body, &choice.orelse].map(|part| self.expression(part)),
            )),
            Py::List(ast::ExprList { elts, .. })
            | Py::Tuple(ast::ExprTuple { elts, .. })
            | Py::Set(ast::ExprSet { elts, .. }) => Kind::List(elts.iter().map(|item| self.positional(item)).collect()),
            Py::Dict(record) => Kind::Record(record.items.iter().map(|item| self.record_field(item)).collect()),
            Py::ListComp(ast::ExprListComp { elt, generators, .. })
            | Py::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Py::Generator(ast::ExprGenerator { elt, generators, .. }) => self.comprehension(None, elt, generators),
            Py::DictComp(pairs) => self.comprehension(pairs.key.as_deref(), &pairs.value, &pairs.generators),
            Py::Starred(spread) => Kind::Unknown(thin_vec![self.expression(&spread.value)]),
            Py::Slice(slice) => {
                let bounds = [&slice.lower, &slice.upper, &slice.step].into_iter().flatten();
                Kind::Unknown(bounds.map(|bound| self.expression(bound)).collect())
            }
            Py::TString(text) => {
                let holes = text.value.elements().filter_map(Piece::as_interpolation);
                Kind::Unknown(holes.map(|hole| self.expression(&hole.expression)).collect())
            }
            Py::BytesLiteral(_) | Py::EllipsisLiteral(_) => Kind::Unknown(ThinVec::new()),
            Py::IpyEscapeCommand(_) => {
                self.base.leave_out_as("notebook command", place(node));
                Kind::Unknown(ThinVec::new())
            }
        };
        Expr { kind, span }
    }

    fn formatted(&mut self, text: &'t ast::ExprFString) -> Expr {
        let mut parts = Vec::new();
        for part in &text.value {
            match part {
                ast::FStringPart::Literal(plain) => {
                    parts.push(self.base.at(place(plain), Kind::Text(plain.value.clone())))
                }
                ast::FStringPart::FString(inner) => parts.extend(inner.elements.iter().map(|piece| match piece {
                    Piece::Literal(plain) => self.base.at(place(plain), Kind::Text(plain.value.clone())),
                    Piece::Interpolation(hole) => self.expression(&hole.expression),
                })),
            }
        }
        self.base.template(place(text), parts)
    }

    fn call(&mut self, call: &'t ast::ExprCall) -> Expr {
        let (span, arguments, callee) =
            (self.base.span(place(call)), self.arguments(&call.arguments), self.expression(&call.func));
        match &callee.kind {
            Kind::Name(name) if &**name == "super" => Expr { kind: Kind::Super, span },
            Kind::Member(object, name) if matches!(object.kind, Kind::Super) && &**name == "__init__" => {
                (**object).clone().call(arguments, span)
            }
            _ => callee.call(arguments, span),
        }
    }

    fn arguments(&mut self, written: &'t ast::Arguments) -> Vec<Argument> {
        let mut arguments = Vec::with_capacity(written.len());
        arguments.extend(written.args.iter().map(|argument| self.positional(argument)));
        arguments.extend(written.keywords.iter().map(|keyword| Argument {
            passing: keyword.arg.as_ref().map_or(Passing::SpreadNamed, |name| Passing::Named(name.as_str().into())),
            value: self.expression(&keyword.value),
            span: self.base.span(place(keyword)),
        }));
        arguments
    }

    fn positional(&mut self, node: &'t Py) -> Argument {
        match node {
            Py::Starred(spread) => self.expression(&spread.value).passed(Passing::Spread),
            _ => self.expression(node).passed(Passing::Position),
        }
    }

    fn record_field(&mut self, item: &'t ast::DictItem) -> Argument {
        let passing = match &item.key {
            None => Passing::SpreadNamed,
            Some(Py::StringLiteral(key)) => Passing::Named(key.value.to_str().into()),
            Some(_) => Passing::Position,
        };
        let mut value = self.expression(&item.value);
        if let Some(key) = item.key.as_ref().filter(|_| passing == Passing::Position) {
            value = self.expression(key).keyed(value);
        }
        Argument { passing, value, span: self.base.span(place(item)) }
    }

    pub(super) fn assignment(
        &mut self,
        whole: std::ops::Range<usize>,
        target: &'t Py,
        operator: Option<Operator>,
        value: &'t Py,
    ) -> Expr {
        let value = self.expression(value);
        self.assigned(whole, target, operator, value)
    }

    /// A name belongs to the running function unless it is declared `global` or `nonlocal`.
    pub(super) fn assigned(
        &mut self,
        whole: std::ops::Range<usize>,
        target: &'t Py,
        operator: Option<Operator>,
        value: Expr,
    ) -> Expr {
        let target = self.expression(target);
        let is_outer = match &target.kind {
            Kind::Name(name) => self.outer_names.contains(&&**name),
            Kind::Member(object, _) => object.name().is_some_and(|name| Some(name) == self.receiver),
            _ => false,
        };
        if is_outer {
            return self.base.assignment(whole, target, operator, value);
        }
        let value = match operator {
            Some(operator) => target.clone().binary(operator, value),
            None => value,
        };
        self.base.at(whole, Kind::Declare(Box::new([target, value])))
    }

    fn comparison(&mut self, comparison: &'t ast::ExprCompare) -> Expr {
        let (mut left, mut tests) = (self.expression(&comparison.left), Vec::new());
        for (symbol, right) in comparison.ops.iter().zip(&comparison.comparators) {
            let right = self.expression(right);
            let next = if comparison.ops.len() > 1 { right.clone() } else { self.base.unknown(place(comparison)) };
            let left = std::mem::replace(&mut left, next);
            tests.push(match symbol {
                CmpOp::NotIn => left.binary(Operator::In, right).negated(),
                CmpOp::Is => left.binary(Operator::Equal, right),
                other => left.binary(Operator::written(other.as_str()).unwrap_or(Operator::NotEqual), right),
            });
        }
        chained(tests, Operator::And).unwrap_or(left)
    }

    fn comprehension(&mut self, key: Option<&'t Py>, item: &'t Py, clauses: &'t [ast::Comprehension]) -> Kind {
        if !self.base.has_room_for(clauses.iter().map(|clause| 1 + clause.ifs.len()).sum(), place(item)) {
            return Kind::Unknown(ThinVec::new());
        }
        let outer_variables = self.item_variables.len();
        let mut heads = Vec::new();
        for clause in clauses {
            let over = self.expression(&clause.iter);
            self.hide_names_of(&clause.target);
            let tests: Vec<_> = clause.ifs.iter().map(|test| self.expression(test)).collect();
            heads.push((self.base.span(place(clause)), [self.expression(&clause.target), over], tests));
        }
        let mut body: Vec<_> = key.into_iter().chain([item]).map(|part| Stmt::Expr(self.expression(part))).collect();
        self.item_variables.truncate(outer_variables);
        for (span, each, tests) in heads.into_iter().rev() {
            body = tests.into_iter().rfold(body, |body, test| vec![Stmt::If(test, body.into(), ThinVec::new())]);
            body = vec![Stmt::Loop(Box::new(Loop { each: Some(each), ..Loop::new(span, body) }))];
        }
        Kind::Block(body.into(), Box::new(self.base.unknown(place(item))))
    }

    /// A comprehension's variables are its own, and leave the function's as they were.
    fn hide_names_of(&mut self, target: &'t Py) {
        match target {
            Py::Name(name) => self.item_variables.push((&name.id, format!("{}'{}", name.id, place(name).start).into())),
            Py::Tuple(ast::ExprTuple { elts, .. }) | Py::List(ast::ExprList { elts, .. }) => {
                elts.iter().filter(|part| part.is_name_expr()).for_each(|part| self.hide_names_of(part))
            }
            _ => {}
        }
    }

    fn variable(&self, written: &str) -> Name {
        self.item_variables.iter().rfind(|(name, _)| *name == written).map_or_else(|| written.into(), |(_, own)| *own)
    }
}
