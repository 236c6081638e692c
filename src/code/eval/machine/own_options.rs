//! Options that the repository's own helpers act on, before they hand the whole record to a library.

use super::flow::Frame;
use super::{Host, Machine};
use crate::code::ir::walk::Walk;
use crate::code::ir::{Expr, Kind, Passing};
use crate::model::Span;

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// Whether a running function reads the field `name` that is `written` there.
    pub(in crate::code::eval) fn is_read_on_the_way(&self, name: &str, written: Span) -> bool {
        self.flow.frames.iter().any(|frame| reads_field(frame, name, written))
    }
}

fn reads_field(frame: &Frame, name: &str, written: Span) -> bool {
    let Some(function) = frame.function else { return false };
    let holds_it = |variable: &Expr| {
        let record = variable.name().and_then(|variable| frame.scope.get(variable)).unwrap_or_default();
        record
            .each_case()
            .any(|(_, case)| case.object().and_then(|own| own.entry(name)).is_some_and(|(_, at)| at == written))
    };
    let names_it = |part: &Expr| matches!(&part.kind, Kind::Text(text) if **text == *name);
    let reads = |expr: &Expr| match &expr.kind {
        Kind::Member(of, field) => **field == *name && holds_it(of),
        Kind::Index(parts) => names_it(&parts[1]) && holds_it(&parts[0]),
        Kind::Call(call) if let Kind::Member(of, _) = &call.callee.kind => {
            call.arguments.first().is_some_and(|key| names_it(&key.value)) && holds_it(of)
        }
        Kind::Declare(parts) | Kind::Assign(parts) if let Kind::Record(taken) = &parts[0].kind => {
            taken.iter().any(|field| field.passing == Passing::Named(name.into())) && holds_it(&parts[1])
        }
        _ => false,
    };
    let is_after_write = |expr: &&Expr| !function.span.contains(written) || expr.span.start >= written.end;
    Walk::of_body(function).exprs().filter(is_after_write).any(reads)
}
