//! Lowers Python statements.

use ruff_python_ast as ast;
use ruff_python_ast::{Expr as Py, Stmt as Statement};

use thin_vec::{ThinVec, thin_vec};

use super::{Lower, place};
use crate::code::ir::lowering::if_chain;
use crate::code::ir::{Catch, Expr, Kind, Loop, Operator, Stmt, Try};

impl<'t> Lower<'t> {
    pub(super) fn block(&mut self, statements: &'t [Statement]) -> Vec<Stmt> {
        let mut body = Vec::with_capacity(statements.len());
        if self.base.descend(statements.first().map_or(0..0, place)) {
            statements.iter().for_each(|statement| self.statement(statement, &mut body));
            self.base.ascend();
        }
        body
    }

    pub(super) fn statement(&mut self, node: &'t Statement, body: &mut Vec<Stmt>) {
        let whole = place(node);
        let statement = match node {
            Statement::Expr(line) if line.value.is_string_literal_expr() => return,
            Statement::Expr(line) => Stmt::Expr(self.expression(&line.value)),
            Statement::Assign(line) if self.base.has_room_for(line.targets.len(), place(node)) => {
                let value = self.expression(&line.value);
                Stmt::Expr(
                    line.targets.iter().fold(value, |value, target| self.assigned(whole.clone(), target, None, value)),
                )
            }
            Statement::AugAssign(line) => {
                Stmt::Expr(self.assignment(whole, &line.target, Operator::written(line.op.as_str()), &line.value))
            }
            Statement::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                Stmt::Expr(self.assignment(whole, target, None, value))
            }
            Statement::Return(line) => Stmt::Return(self.optional(line.value.as_deref(), whole)),
            Statement::Raise(line) => Stmt::Throw(self.optional(line.exc.as_deref(), whole)),
            Statement::Break(_) => Stmt::Break,
            Statement::Continue(_) => Stmt::Continue,
            Statement::If(choice) => return body.extend(self.conditional(choice)),
            Statement::Match(choice) => return body.extend(self.matching(choice)),
            Statement::For(each) => {
                let each_of = Some([self.expression(&each.target), self.expression(&each.iter)]);
                Stmt::Loop(Box::new(Loop { each: each_of, ..self.looping(node, &each.body, &each.orelse) }))
            }
            Statement::While(until) => {
                let condition = Some(self.expression(&until.test));
                Stmt::Loop(Box::new(Loop { condition, ..self.looping(node, &until.body, &until.orelse) }))
            }
            Statement::Try(attempt) => self.attempt(attempt),
            Statement::With(with) if self.base.has_room_for(with.items.len(), place(node)) => {
                return body.extend(self.with(with));
            }
            Statement::Import(import) => return body.extend(import.names.iter().map(|item| self.import(None, item))),
            Statement::ImportFrom(import) => return self.import_from(import, body),
            Statement::Global(ast::StmtGlobal { names, .. }) | Statement::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                return self.outer_names.extend(names.iter().map(ast::Identifier::as_str));
            }
            Statement::FunctionDef(function) => return body.extend(self.function_definition(function)),
            Statement::ClassDef(class) => self.class(class),
            Statement::Assert(line) => self.assertion(line),
            Statement::Delete(line) => {
                let parts = line.targets.iter().map(|target| self.expression(target).deleted()).collect();
                Stmt::Expr(self.base.at(whole, Kind::Unknown(parts)))
            }
            // The first two are too deep, which is recorded.
            Statement::Assign(_) | Statement::With(_) => return,
            Statement::AnnAssign(_) | Statement::TypeAlias(_) | Statement::Pass(_) => return,
            Statement::IpyEscapeCommand(_) => return self.base.leave_out_as("notebook command", whole),
        };
        body.push(statement);
    }

    fn conditional(&mut self, choice: &'t ast::StmtIf) -> Vec<Stmt> {
        if self.base.text(place(&*choice.test)).starts_with("__name__ ==") {
            return vec![Stmt::Main(self.block(&choice.body).into())];
        }
        let others = choice.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let clauses = std::iter::once((Some(&*choice.test), &choice.body[..])).chain(others);
        if_chain(clauses.map(|(test, body)| (test.map(|test| self.expression(test)), self.block(body))).collect())
    }

    /// Only a check of an answer's status is taken to fail. Any other states what its author knows to be true.
    fn assertion(&mut self, line: &'t ast::StmtAssert) -> Stmt {
        let (test, written) = (self.expression(&line.test), self.base.text(place(&*line.test)));
        if !written.contains(".status") && !written.ends_with(".ok") && !written.ends_with(".is_success") {
            return Stmt::Expr(test);
        }
        let error = self.base.at(place(line), Kind::Name("AssertionError".into())).call(Vec::new(), test.span);
        Stmt::If(test, ThinVec::new(), thin_vec![Stmt::Throw(error)])
    }

    fn looping(&mut self, node: &'t Statement, body: &'t [Statement], otherwise: &'t [Statement]) -> Loop {
        Loop { otherwise: self.block(otherwise), ..Loop::new(self.base.first_line(place(node)), self.block(body)) }
    }

    fn attempt(&mut self, attempt: &'t ast::StmtTry) -> Stmt {
        let body = self.block(&attempt.body);
        let catches = attempt.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(handler)| Catch {
            types: handler.type_.as_deref().map(|types| self.expression(types)),
            target: handler.name.as_ref().map(|name| self.base.name(place(name))),
            body: self.block(&handler.body),
        });
        let catches = catches.collect();
        Stmt::Try(Box::new(Try {
            body,
            catches,
            otherwise: self.block(&attempt.orelse),
            finally: self.block(&attempt.finalbody),
        }))
    }

    fn with(&mut self, with: &'t ast::StmtWith) -> Vec<Stmt> {
        let body = self.block(&with.body);
        with.items.iter().rfold(body, |body, item| {
            let suppresses = matches!(&item.context_expr, Py::Call(call) if self.base.text(place(&*call.func)).ends_with("suppress"));
            match self.expression(&item.context_expr) {
                Expr { kind: Kind::Call(call), span } if suppresses => {
                    let catch = Catch { types: Some(Expr { kind: Kind::List(call.arguments), span }), target: None, body: Vec::new() };
                    vec![Stmt::Try(Box::new(Try { body, catches: vec![catch], ..Try::default() }))]
                }
                resource => vec![Stmt::With(resource, item.optional_vars.as_deref().map(|target| Box::new(self.expression(target))), body.into())],
            }
        })
    }

    fn import_from(&mut self, import: &'t ast::StmtImportFrom, body: &mut Vec<Stmt>) {
        let from = ".".repeat(import.level as usize) + import.module.as_ref().map_or("", ast::Identifier::as_str);
        for item in &import.names {
            match item.name.as_str() {
                "*" => self.base.module.wildcards.push(from.as_str().into()),
                _ => body.push(self.import(Some(&from), item)),
            }
        }
    }

    fn import(&self, from: Option<&str>, item: &ast::Alias) -> Stmt {
        let (name, alias, span) =
            (item.name.as_str(), item.asname.as_ref().map(ast::Identifier::as_str), self.base.span(place(item)));
        let top = name.split('.').next().unwrap_or(name);
        let import = |module: &str| Expr { kind: Kind::Import(module.into()), span };
        let value = match from {
            // With no `__init__.py` the dots alone name no file, so the name is tried as a module first.
            Some(from) if from.ends_with('.') => {
                import(&format!("{from}{name}")).binary(Operator::Coalesce, import(from).member(name, span))
            }
            Some(from) => import(from).member(name, span),
            None => import(if alias.is_some() { name } else { top }),
        };
        Expr { kind: Kind::Name(alias.unwrap_or(top).into()), span }.declared_as(value.lazy())
    }
}
