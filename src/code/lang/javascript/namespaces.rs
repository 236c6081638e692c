//! Lowers a TypeScript namespace as its compiler does: a function that runs at once, and fills a record.

use oxc_ast::ast::{TSNamespaceDeclaration, TSNamespaceDeclarationBody as Body};

use thin_vec::ThinVec;

use super::{Lower, place};
use crate::code::ir::{Expr, Function, Kind, Name, Operator, Role, Stmt};

impl Lower<'_> {
    /// `body` has the statements before it, which may declare a namespace, class or function that it adds to.
    pub(super) fn namespace(&mut self, node: &TSNamespaceDeclaration, body: &mut Vec<Stmt>) {
        let (first, span) = (node.id.name.as_str(), self.base.span(place(&node.id)));
        let at = |kind| Expr { kind, span };
        let assign = |target, value| Stmt::Expr(at(Kind::Assign(Box::new([target, value]))));
        let mut record = at(Kind::Name(first.into()));
        if !body.iter().any(|earlier| declared_name(earlier).is_some_and(|name| **name == *first)) {
            body.push(record.clone().declared_as(at(Kind::Record(ThinVec::new()))));
        }
        let (mut rest, mut parts) = (&node.body, Vec::new());
        let block = loop {
            match rest {
                Body::TSModuleBlock(block) => break block,
                Body::TSNamespaceDeclaration(inner) => {
                    parts.push(inner.id.name.as_str());
                    rest = &inner.body;
                }
            }
        };
        if !self.base.has_room_for(parts.len(), place(&node.id)) {
            return;
        }
        for part in parts {
            record = record.member(part, span);
            let made = record.clone().binary(Operator::Coalesce, at(Kind::Record(ThinVec::new())));
            body.push(assign(record.clone(), made));
        }
        self.base.open_function();
        let mut inner = self.statements(&block.body);
        let names: Vec<Name> = inner.iter().filter_map(declared_name).cloned().collect();
        inner.extend(names.into_iter().map(|name| assign(record.clone().member(&name, span), at(Kind::Name(name)))));
        let function = Function { role: Role::Static, ..Function::new(first, self.base.span(place(node)), span) };
        body.push(Stmt::Expr(self.base.close_function(function, Some(inner)).call(Vec::new(), span)));
    }
}

fn declared_name(statement: &Stmt) -> Option<&Name> {
    let Stmt::Expr(Expr { kind: Kind::Declare(parts), .. }) = statement else { return None };
    if let Kind::Name(name) = &parts[0].kind { Some(name) } else { None }
}
