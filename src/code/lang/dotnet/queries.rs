//! Lowers a LINQ query to the loops that it stands for.

use thin_vec::ThinVec;

use super::Lower;
use crate::code::ir::lowering::{Lowers, children};
use crate::code::ir::tree::Node;
use crate::code::ir::{Expr, Kind, Loop, Stmt};

impl<'t> Lower<'t> {
    pub(super) fn query(&mut self, node: Node<'t>) -> Expr {
        let clauses = children(node);
        if !self.base.has_room_for(clauses.len(), node) {
            return self.base.unknown(node);
        }
        let body = clauses.into_iter().rfold(Vec::new(), |rest, clause| self.clause(clause, rest));
        self.base.at(node, Kind::Block(body.into(), Box::new(self.base.unknown(node))))
    }

    /// A clause, with the later ones that run for each item that it lets through.
    fn clause(&mut self, clause: Node<'t>, rest: Vec<Stmt>) -> Vec<Stmt> {
        let (name, kind) = (clause.child_by_field_name("name"), clause.child_by_field_name("type"));
        let is_value = |part: &Node| Some(*part) != name && Some(*part) != kind;
        let parts = children(clause).into_iter().filter(is_value);
        let mut values = parts.map(|part| self.expression(part)).collect::<Vec<_>>().into_iter();
        let Some(first) = values.next() else { return rest };
        let rest: Vec<Stmt> = values.map(Stmt::Expr).chain(rest).collect();
        match (clause.kind(), name.map(|name| self.base.name(name))) {
            ("where_clause", _) => vec![Stmt::If(first, rest.into(), ThinVec::new())],
            ("let_clause", Some(name)) => [name.declared_as(first)].into_iter().chain(rest).collect(),
            (_, Some(name)) => {
                vec![Stmt::Loop(Box::new(Loop {
                    each: Some([name, first]),
                    ..Loop::new(self.base.first_line(clause), rest)
                }))]
            }
            _ => [Stmt::Expr(first)].into_iter().chain(rest).collect(),
        }
    }
}
