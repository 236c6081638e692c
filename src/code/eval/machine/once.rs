//! `if (!config) config = load()` runs once, though what it assigns may be unknown, and so may still look blank.

use super::{Handle, Host, Machine, Truth, Value};
use crate::code::ir::walk::Walk;
use crate::code::ir::{Expr, Kind, Name, Operator, Stmt};
use crate::model::Span;

/// A lasting variable or field that a branch fills where it finds it blank.
pub(super) struct Filled<'a> {
    holder: Handle<'a>,
    name: Name,
    /// Its key in [`Machine::filled`].
    key: Name,
    sends_before: u32,
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn filled_by(&mut self, condition: &'a Expr, then: &'a [Stmt]) -> Option<Filled<'a>> {
        let tested = tested_for_blank(condition)?;
        let (holder, name) = match &tested.kind {
            Kind::Name(name) => match self.scope_holding(*name) {
                Some(scope) if scope.is_local() => return None,
                scope => (self.implicit_owner(*name).and_then(|owner| owner.object().cloned()).or(scope)?, *name),
            },
            Kind::Member(of, name) => (self.plain_object(of)?, *name),
            _ => return None,
        };
        let assigns = |expr: &Expr| matches!(&expr.kind, Kind::Assign(parts) if Walk::of_expr(&parts[0]).exprs().any(|part| name == part.last_name()));
        let is_filled = holder.read().lasting && Walk::of_block(then).outside_functions().exprs().any(assigns);
        is_filled.then(|| Filled {
            key: format!("{} {name}", holder.born()).into(),
            holder,
            name,
            sends_before: self.flow.sends,
        })
    }

    /// The object that `this` or a variable holds, found without running anything.
    fn plain_object(&mut self, written: &Expr) -> Option<Handle<'a>> {
        let value = match written.kind {
            Kind::This => self.frame().this.clone(),
            Kind::Name(name) => self.scope_holding(name)?.get(name)?,
            _ => return None,
        };
        if let Value::Object(object) = value { Some(object) } else { None }
    }

    /// Takes the doubt out of `is_blank` if the branch has run, and nothing has been assigned since.
    pub(super) fn unless_filled(&mut self, filled: &Filled<'a>, is_blank: Truth) -> Truth {
        let record = self.filled.clone();
        self.note_read(&record, filled.key);
        let is_done =
            record.get(filled.key).zip(filled.holder.get(filled.name)).is_some_and(|(left, now)| left.same(&now));
        if is_done { Truth { yes: is_blank.yes - is_blank.no, ..is_blank } } else { is_blank }
    }

    /// A branch that makes a call may well have left a blank, and is run again.
    pub(super) fn note_filled(&mut self, filled: Filled<'a>, span: Span) {
        let is_local_work = self.flow.sends == filled.sends_before && !self.flow.mode.quiet;
        if let Some(value) = filled.holder.get(filled.name).filter(|_| is_local_work && !self.flow.live.is_empty()) {
            self.store(&self.filled.clone(), filled.key, value, span);
        }
    }
}

fn tested_for_blank(condition: &Expr) -> Option<&Expr> {
    match &condition.kind {
        Kind::Not(tested) => Some(tested),
        Kind::Binary(Operator::Equal, parts) if matches!(parts[1].kind, Kind::Null | Kind::Missing) => Some(&parts[0]),
        _ => None,
    }
}
