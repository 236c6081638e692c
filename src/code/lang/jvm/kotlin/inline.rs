//! Writes out the standard library's inline functions, since a `return` in their lambdas leaves the caller.

use thin_vec::{ThinVec, thin_vec};

use super::{Inlined, Lower};
use crate::code::ir::jumps::Enclosing;
use crate::code::ir::lowering::{Lowers, child_of, children};
use crate::code::ir::tree::Node;
use crate::code::ir::{Argument, Catch, Expr, Kind, Loop, Operator, Passing, Stmt, Try};
use crate::code::lang::jvm::syntax;
use crate::code::lang::jvm::syntax::{block, temporary};

impl<'t> Lower<'t> {
    pub(super) fn inline(
        &mut self,
        node: Node<'t>,
        callee: Node<'t>,
        arguments: &[Argument],
        lambda: Option<Node<'t>>,
    ) -> Option<Expr> {
        let (object, name) = match children(callee)[..] {
            [object, name] if callee.kind() == "navigation_expression" => (Some(object), self.base.text(name)),
            _ => (None, self.base.text(callee)),
        };
        // `name@{ … }` gives the lambda a label of its own.
        let own = child_of(node, "label");
        let label = own.map_or(name, |own| self.base.text(own));
        let span = self.base.span(node);
        let (subject, result) = (temporary("subject", span), temporary("result", span));
        let field = |name: &str| subject.clone().member(name, span);
        let unless_failed = |then, otherwise| vec![Stmt::If(field("isSuccess"), then, otherwise)];
        let keep = |value: Expr| vec![result.clone().declared_as(value)];
        let (steps, gives) = match (name, lambda) {
            ("let" | "use", Some(lambda)) => (self.in_place(label, lambda, &subject, Some(&result)), &result),
            ("also", Some(lambda)) => (self.in_place(label, lambda, &subject, None), &subject),
            ("apply", Some(lambda)) => (self.on_receiver(label, lambda, &subject, None), &subject),
            ("run" | "with", Some(lambda)) if object.is_some() || name == "with" => {
                (self.on_receiver(label, lambda, &subject, Some(&result)), &result)
            }
            ("run" | "lazy" | "synchronized" | "runBlocking" | "coroutineScope" | "withContext", Some(lambda))
                if object.is_none() =>
            {
                (self.plain(label, lambda, Some(&result)), &result)
            }
            ("repeat" | "forEach", Some(lambda)) => (self.each(label, node, lambda, &subject), &result),
            ("runCatching", Some(lambda)) => (self.catching(lambda, &result), &result),
            ("onSuccess", Some(lambda)) => {
                (unless_failed(self.in_place(label, lambda, &field("value"), None).into(), ThinVec::new()), &subject)
            }
            ("onFailure", Some(lambda)) => {
                (unless_failed(ThinVec::new(), self.in_place(label, lambda, &field("error"), None).into()), &subject)
            }
            ("getOrElse", Some(lambda)) if arguments.is_empty() => (
                unless_failed(
                    keep(field("value")).into(),
                    self.in_place(label, lambda, &field("error"), Some(&result)).into(),
                ),
                &result,
            ),
            ("getOrThrow", None) => {
                (unless_failed(keep(field("value")).into(), thin_vec![Stmt::Throw(field("error"))]), &result)
            }
            ("getOrNull", None) if arguments.is_empty() => (keep(field("value")), &result),
            ("exceptionOrNull", None) => (keep(field("error")), &result),
            _ => return None,
        };
        let given = object.map(|object| self.expression(object)).or(arguments.first().map(|first| first.value.clone()));
        let start = subject.clone().declared_as(given.unwrap_or(self.base.unknown(node)));
        Some(block([vec![start], keep(self.base.unknown(node)), steps].concat(), gives.clone()))
    }

    fn plain(&mut self, label: &'t str, lambda: Node<'t>, result: Option<&Expr>) -> Vec<Stmt> {
        // A block that nothing leaves would only stand in the way of a `break`.
        let is_left = self.base.text(lambda).contains(&format!("return@{label}"));
        if is_left {
            self.base.open_target(label, Enclosing::Block);
        }
        self.inlined.push(Inlined { label, is_loop: false, result: result.cloned() });
        let body = self.body_into(Some(lambda), result);
        self.inlined.pop();
        if is_left { self.base.close_target(lambda, body) } else { body }
    }

    fn in_place(&mut self, label: &'t str, lambda: Node<'t>, given: &Expr, result: Option<&Expr>) -> Vec<Stmt> {
        let parameter = self.lambda_parameters(lambda).into_iter().next();
        parameter
            .map(|name| name.declared_as(given.clone()))
            .into_iter()
            .chain(self.plain(label, lambda, result))
            .collect()
    }

    fn on_receiver(&mut self, label: &'t str, lambda: Node<'t>, receiver: &Expr, result: Option<&Expr>) -> Vec<Stmt> {
        let outer = self.receiver.replace(receiver.clone());
        let body = self.plain(label, lambda, result);
        self.receiver = outer;
        body
    }

    fn each(&mut self, label: &'t str, node: Node<'t>, lambda: Node<'t>, over: &Expr) -> Vec<Stmt> {
        self.inlined.push(Inlined { label, is_loop: true, result: None });
        self.base.open_target(label, Enclosing::Loop);
        let mut looping = Loop::new(self.base.first_line(node), self.body(Some(lambda)));
        self.inlined.pop();
        let over = match self.base.text(node).starts_with("repeat") {
            true => {
                syntax::library("kotlin.ranges.until", over.span).call(syntax::positional([over.clone()]), over.span)
            }
            false => over.clone(),
        };
        looping.each = self.lambda_parameters(lambda).into_iter().next().map(|item| [item, over]);
        self.base.close_target(node, vec![Stmt::Loop(Box::new(looping))])
    }

    /// A `Result` is a record of the value and the error.
    fn catching(&mut self, lambda: Node<'t>, result: &Expr) -> Vec<Stmt> {
        let (span, null) = (self.base.span(lambda), self.base.at(lambda, Kind::Null));
        let (value, error) = (temporary("value", span), temporary("error", span));
        let body = self.plain("runCatching", lambda, Some(&value));
        let catches = vec![Catch { types: None, target: Some(error.clone()), body: Vec::new() }];
        let fields = [
            ("isSuccess", error.clone().binary(Operator::Equal, null.clone())),
            ("isFailure", error.clone().binary(Operator::NotEqual, null.clone())),
            ("value", value.clone()),
            ("error", error.clone()),
        ];
        let record = Kind::Record(fields.map(|(name, value)| value.passed(Passing::Named(name.into()))).into());
        vec![
            value.declared_as(null.clone()),
            error.declared_as(null),
            Stmt::Try(Box::new(Try { body, catches, ..Try::default() })),
            result.clone().declared_as(Expr { kind: record, span }),
        ]
    }
}
