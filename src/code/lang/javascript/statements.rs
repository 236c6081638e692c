//! Lowers JavaScript and TypeScript statements.

use oxc_ast::ast::{self, Declaration, ExportDefaultDeclarationKind, ForStatementInit, ForStatementLeft, Statement};

use thin_vec::ThinVec;

use super::{Lower, place, scopes};
use crate::code::ir::jumps::Enclosing;
use crate::code::ir::lowering::{falling_through, if_chain};
use crate::code::ir::{Catch, Expr, Kind, Loop, Operator, Passing, Role, Stmt, Try};

fn is_hoisted(node: &&Statement) -> bool {
    match node {
        Statement::FunctionDeclaration(_) | Statement::ImportDeclaration(_) => true,
        Statement::ExportDeclaration(export) => matches!(export.declaration, Declaration::FunctionDeclaration(_)),
        Statement::ExportDefaultDeclaration(export) => {
            matches!(&export.declaration, ExportDefaultDeclarationKind::FunctionDeclaration(own) if own.id.is_some())
        }
        _ => false,
    }
}

/// `require.main === module`, alone or as one of several conditions.
fn asks_if_main(condition: &Expr) -> bool {
    let is_main =
        |side: &Expr| matches!(&side.kind, Kind::Member(of, name) if of.name() == Some("require") && &**name == "main");
    match &condition.kind {
        Kind::Binary(Operator::Equal, sides) => sides.iter().any(is_main),
        Kind::Binary(Operator::And | Operator::Or, sides) => sides.iter().any(asks_if_main),
        _ => false,
    }
}

impl Lower<'_> {
    /// Those of a function or a file.
    pub(super) fn statements(&mut self, nodes: &[Statement]) -> Vec<Stmt> {
        self.seeing(&scopes::of_statements(nodes, false), None, |this| this.sequence(nodes))
    }

    fn braced(&mut self, block: &ast::BlockStatement) -> Vec<Stmt> {
        self.seeing(&scopes::of_statements(&block.body, true), Some(block.span.start), |this| {
            this.sequence(&block.body)
        })
    }

    fn sequence(&mut self, nodes: &[Statement]) -> Vec<Stmt> {
        let mut body = Vec::with_capacity(nodes.len());
        if self.base.descend(nodes.first().map_or(0..0, place)) {
            for node in nodes.iter().filter(is_hoisted).chain(nodes.iter().filter(|node| !is_hoisted(node))) {
                self.statement(node, "", &mut body);
            }
            self.base.ascend();
        }
        body
    }

    fn block(&mut self, node: &Statement) -> Vec<Stmt> {
        match node {
            Statement::BlockStatement(block) => self.braced(block),
            single => self.sequence(std::slice::from_ref(single)),
        }
    }

    fn statement(&mut self, node: &Statement, label: &str, body: &mut Vec<Stmt>) {
        let at = place(node);
        let name =
            |label: &Option<ast::LabelIdentifier>| label.as_ref().map_or("", |label| self.base.text(place(label)));
        match node {
            Statement::ExpressionStatement(node) => body.push(Stmt::Expr(self.expression(&node.expression))),
            Statement::ReturnStatement(node) => body.push(Stmt::Return(self.or_missing(node.argument.as_ref(), at))),
            Statement::ThrowStatement(node) => body.push(Stmt::Throw(self.expression(&node.argument))),
            Statement::BreakStatement(node) => body.extend(self.base.jump(at, name(&node.label), true)),
            Statement::ContinueStatement(node) => body.extend(self.base.jump(at, name(&node.label), false)),
            Statement::IfStatement(node) => {
                let (condition, then) = (self.expression(&node.test), self.block(&node.consequent));
                let otherwise = node.alternate.as_ref().map_or(Vec::new(), |other| self.block(other));
                let is_main = asks_if_main(&condition);
                if is_main {
                    // The file may be imported as well as run.
                    body.extend(otherwise.into_iter().chain([Stmt::Main(then.into())]));
                } else {
                    body.push(Stmt::If(condition, then.into(), otherwise.into()));
                }
            }
            Statement::ForStatement(_)
            | Statement::ForInStatement(_)
            | Statement::ForOfStatement(_)
            | Statement::WhileStatement(_)
            | Statement::DoWhileStatement(_) => {
                self.base.open_target(label, Enclosing::Loop);
                let looping = self.looping(node, body);
                body.extend(self.base.close_target(at, vec![Stmt::Loop(Box::new(looping))]));
            }
            Statement::TryStatement(node) => body.push(self.attempt(node)),
            Statement::SwitchStatement(node) => self.switch(node, body),
            Statement::LabeledStatement(node) if self.base.descend(at.clone()) => {
                let (label, mut inner) = (node.label.name.as_str(), Vec::new());
                self.base.open_target(label, Enclosing::Block);
                self.statement(&node.body, label, &mut inner);
                body.extend(self.base.close_target(at, inner));
                self.base.ascend();
            }
            Statement::WithStatement(node) => {
                body.push(Stmt::Expr(self.expression(&node.object)));
                body.extend(self.block(&node.body));
            }
            Statement::BlockStatement(block) => body.extend(self.braced(block)),
            _ if let Some(declaration) = node.as_declaration() => self.declaration(declaration, body),
            _ if let Some(declaration) = node.as_module_declaration() => self.import_or_export(declaration, body),
            _ => {}
        }
    }

    pub(super) fn declaration(&mut self, node: &Declaration, body: &mut Vec<Stmt>) {
        match node {
            _ if node.declare() => {}
            Declaration::VariableDeclaration(variables) => self.variables(variables, body),
            Declaration::FunctionDeclaration(own) if let (Some(name), Some(_)) = (&own.id, &own.body) => {
                body.push(self.identifier(&name.name, place(name)).declared_as(self.function(own)));
            }
            Declaration::ClassDeclaration(own) if let Some(name) = &own.id => {
                body.push(self.identifier(&name.name, place(name)).declared_as(self.class(own)));
            }
            Declaration::TSEnumDeclaration(own) => {
                body.push(self.base.name(place(&own.id)).declared_as(self.enumeration(&own.body)));
            }
            Declaration::TSNamespaceDeclaration(namespace) => self.namespace(namespace, body),
            Declaration::TSImportEqualsDeclaration(alias) => body.push(self.import_alias(alias)),
            _ => {}
        }
    }

    fn variables(&mut self, node: &ast::VariableDeclaration, body: &mut Vec<Stmt>) {
        for one in &node.declarations {
            let (mut value, target) = (self.or_missing(one.init.as_ref(), place(one)), self.pattern(&one.id));
            match (&mut value.kind, target.name()) {
                (Kind::Function(function), Some(name)) => (function.name, function.role) = (name.into(), Role::Static),
                (Kind::Import(_), Some(_)) => value = value.lazy(),
                _ => {}
            }
            body.push(target.declared_as(value));
        }
    }

    /// What runs once before the loop is added to `before`.
    fn looping(&mut self, node: &Statement, before: &mut Vec<Stmt>) -> Loop {
        let head = self.base.first_line(place(node));
        let (condition, each, body) = match node {
            Statement::ForStatement(own) => (own.test.as_ref(), None, &own.body),
            Statement::WhileStatement(own) => (Some(&own.test), None, &own.body),
            Statement::DoWhileStatement(own) => (Some(&own.test), None, &own.body),
            Statement::ForInStatement(own) => (None, Some((&own.left, &own.right)), &own.body),
            Statement::ForOfStatement(own) => (None, Some((&own.left, &own.right)), &own.body),
            _ => return Loop::new(head, Vec::new()),
        };
        let (start, step) = if let Statement::ForStatement(own) = node {
            (own.init.as_ref(), own.update.as_ref())
        } else {
            (None, None)
        };
        let names = match (start, each) {
            (Some(ForStatementInit::VariableDeclaration(own)), _)
            | (_, Some((ForStatementLeft::VariableDeclaration(own), _))) => scopes::of_variables(own, true),
            _ => Vec::new(),
        };
        let over = each.map(|(_, over)| self.expression(over));
        self.seeing(&names, Some(head.start), |this| {
            let mut looping = Loop::new(head, this.block(body));
            looping.condition = condition.map(|condition| this.expression(condition));
            looping.tests_last = matches!(node, Statement::DoWhileStatement(_));
            looping.each = each.zip(over).map(|((item, _), over)| [this.loop_variable(item), over]);
            match start {
                Some(ForStatementInit::VariableDeclaration(variables)) => this.variables(variables, before),
                Some(start) => before.push(Stmt::Expr(this.expression(start.to_expression()))),
                None => {}
            }
            looping.step.extend(step.map(|step| Stmt::Expr(this.expression(step))));
            looping
        })
    }

    fn loop_variable(&mut self, node: &ForStatementLeft) -> Expr {
        match node {
            ForStatementLeft::VariableDeclaration(own) => match own.declarations.first() {
                Some(first) => self.pattern(&first.id),
                None => self.base.unknown(place(node)),
            },
            target => self.target(target.to_assignment_target()),
        }
    }

    fn attempt(&mut self, node: &ast::TryStatement) -> Stmt {
        let mut attempt = Try { body: self.braced(&node.block), ..Try::default() };
        if let Some(handler) = &node.handler {
            let caught = handler.param.as_ref().map(|target| &target.pattern);
            attempt.catches.push(self.seeing(
                &caught.map_or(Vec::new(), scopes::bound_by),
                Some(handler.span.start),
                |this| Catch {
                    types: None,
                    target: caught.map(|target| this.pattern(target)),
                    body: this.braced(&handler.body),
                },
            ));
        }
        attempt.finally = node.finalizer.as_ref().map_or(Vec::new(), |block| self.braced(block));
        Stmt::Try(Box::new(attempt))
    }

    fn switch(&mut self, node: &ast::SwitchStatement, body: &mut Vec<Stmt>) {
        let subject = self.base.temporary("subject", place(node));
        body.push(subject.clone().declared_as(self.expression(&node.discriminant)));
        let (mut cases, mut values, mut is_default) = (Vec::new(), ThinVec::new(), false);
        self.base.open_target("", Enclosing::Switch);
        for case in &node.cases {
            is_default |= case.test.is_none();
            values.extend(case.test.as_ref().map(|value| self.expression(value).passed(Passing::Position)));
            let own = self.sequence(&case.consequent);
            if !own.is_empty() {
                let listed = self.base.at(place(case), Kind::List(std::mem::take(&mut values)));
                let test = subject.clone().binary(Operator::In, listed);
                cases.push(((!std::mem::take(&mut is_default)).then_some(test), own));
            }
        }
        body.extend(self.base.close_target(place(node), if_chain(falling_through(cases))));
    }
}
