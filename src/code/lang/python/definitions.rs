//! Lowers Python's functions and classes.

use ruff_python_ast as ast;
use ruff_python_ast::{Expr as Py, Stmt as Statement};

use super::{Lower, place};
use crate::code::ir::{Argument, Class, Expr, Function, Kind, Passing, Role, SETTER, Stmt, Variable};

impl<'t> Lower<'t> {
    pub(super) fn function_definition(&mut self, written: &'t ast::StmtFunctionDef) -> Option<Stmt> {
        let head = self.base.span(place(&written.name));
        let span = self.base.span(place(&written.name).start..place(written).end);
        let mut function = Function { is_async: written.is_async, ..Function::new(&written.name, span, head) };
        for decorator in written.decorator_list.iter().map(|decorator| &decorator.expression) {
            match self.base.text(place(decorator)).rsplit('.').next() {
                Some("overload") => return None,
                Some("setter") => function.name = format!("{}{SETTER}", written.name).into(),
                Some("deleter") => function.name = format!("{} deleter", written.name).into(),
                Some("property" | "cached_property") => function.role = Role::Getter,
                Some("staticmethod") => function.role = Role::Static,
                Some("classmethod") => function.role = Role::OnClass,
                _ => function.decorators.push(self.expression(decorator)),
            }
        }
        if &*function.name == "__init__" {
            function.role = Role::Constructor;
        }
        let name = Expr { kind: Kind::Name(function.name), span: head };
        function.returns = self.annotated(name.clone(), written.returns.as_deref()).declared;
        Some(name.declared_as(self.function(function, Some(&written.parameters), |this| this.block(&written.body))))
    }

    pub(super) fn function(
        &mut self,
        mut function: Function,
        parameters: Option<&'t ast::Parameters>,
        body: impl FnOnce(&mut Self) -> Vec<Stmt>,
    ) -> Expr {
        let listed = parameters.into_iter().flat_map(|all| all.iter().map(move |one| (all, one)));
        function.parameters = listed.map(|(all, parameter)| self.parameter(all, parameter)).collect();
        let first = ["self", "cls"]
            .into_iter()
            .find(|name| function.parameters.first().is_some_and(|first| first.name() == *name));
        let outer = (std::mem::take(&mut self.outer_names), self.receiver);
        self.receiver = first.or(self.receiver);
        self.base.open_function();
        let body = body(self);
        (self.outer_names, self.receiver) = outer;
        let is_abstract = match &body[..] {
            [Stmt::Throw(error)] => self.base.text(error.span.range()).starts_with("NotImplementedError"),
            [] | [Stmt::Expr(Expr { kind: Kind::Unknown(_), .. })] => {
                first.is_some() && !self.base.text(function.span.range()).contains("yield")
            }
            _ => false,
        };
        let has_body = function.role == Role::Constructor || !is_abstract;
        self.base.close_function(function, has_body.then_some(body))
    }

    fn parameter(&mut self, all: &ast::Parameters, parameter: ast::AnyParameterRef<'t>) -> Variable {
        let is_last = all.kwarg.as_ref().is_some_and(|last| last.name == *parameter.name());
        let gathers = parameter.is_variadic().then_some(if is_last { Passing::SpreadNamed } else { Passing::Spread });
        let default = parameter.default().map(|value| self.expression(value));
        Variable { gathers, default, ..self.annotated(self.base.name(place(parameter.name())), parameter.annotation()) }
    }

    /// A variable with its annotation. What `Annotated` adds to the type becomes its decorators.
    fn annotated(&mut self, target: Expr, mut annotation: Option<&'t Py>) -> Variable {
        let mut variable = Variable::new(target);
        while let Some(kind) = annotation.take() {
            match kind {
                Py::BinOp(union) => annotation = Some(&union.left),
                Py::Subscript(generic)
                    if matches!(self.base.text(place(&*generic.value)), "Optional" | "Annotated") =>
                {
                    let inner = generic
                        .slice
                        .as_tuple_expr()
                        .map_or(std::slice::from_ref(&*generic.slice), |listed| &listed.elts);
                    variable.decorators.extend(inner.iter().skip(1).map(|extra| self.expression(extra)));
                    annotation = inner.first();
                }
                Py::Name(_) | Py::Attribute(_) if self.base.text(place(kind)).contains(char::is_uppercase) => {
                    variable.declared = Some(self.expression(kind))
                }
                _ => {}
            }
        }
        variable
    }

    /// An alias of `Annotated[…]`, as a record of what each call in it is given, under that call's name.
    pub(super) fn metadata(&mut self, listed: &'t [Py]) -> Kind {
        let field = |extra: &'t Py| {
            let Kind::Call(mut call) = self.expression(extra).kind else { return None };
            let given = call.arguments.drain(..).next()?;
            Some(Argument {
                passing: Passing::Named(call.callee.last_name().into()),
                value: given.value.lazy(),
                span: given.span,
            })
        };
        Kind::Record(listed.iter().filter_map(field).collect())
    }

    pub(super) fn class(&mut self, written: &'t ast::StmtClassDef) -> Stmt {
        let decorators =
            written.decorator_list.iter().map(|decorator| self.expression(&decorator.expression)).collect();
        let bases = written.bases().iter().map(|base| self.expression(base)).collect();
        let (mut body, mut fields) = (Vec::new(), Vec::new());
        if self.base.descend(place(written)) {
            written.body.iter().for_each(|member| self.class_member(member, &mut body, &mut fields));
            self.base.ascend();
        }
        let name = place(&written.name);
        let class = Class {
            name: written.name.as_str().into(),
            head: self.base.span(name.clone()),
            bases,
            decorators,
            body,
            fields,
            components: Vec::new(),
        };
        self.base.name(name.clone()).declared_as(self.base.at(name, Kind::Class(Box::new(class))))
    }

    fn class_member(&mut self, member: &'t Statement, body: &mut Vec<Stmt>, fields: &mut Vec<Variable>) {
        let Statement::AnnAssign(field) = member else { return self.statement(member, body) };
        let (target, default) =
            (self.expression(&field.target), field.value.as_deref().map(|value| self.expression(value)));
        body.extend(default.clone().map(|default| target.clone().declared_as(default.lazy())));
        fields.push(Variable { default, ..self.annotated(target, Some(&field.annotation)) });
    }
}
