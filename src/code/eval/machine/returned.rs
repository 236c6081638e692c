//! A client that comes out of a cache or a container is unknown, but the function that returns it declares its type.

use rustc_hash::FxHashMap;

use super::{Closure, Host, Machine, Value};
use crate::code::ir::{Expr, Kind, Name};
use crate::model::Span;

/// For each function that has returned an unknown, the type of client that it declares as its first result.
pub(super) type DeclaredClients = FxHashMap<Span, Option<Name>>;

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// What a function returned, with a client that unseen code made in place of an unknown one.
    pub(super) fn as_declared(&mut self, closure: &Closure<'a>, returned: Value<'a>) -> Value<'a> {
        let Some(declared) = &closure.function.returns else { return returned };
        let has_several = matches!(&declared.kind, Kind::List(results) if results.len() > 1);
        let results = returned.object().filter(|_| has_several);
        let first = results.and_then(|results| results.items()?.into_iter().next());
        if !is_unknown(first.as_ref().unwrap_or(&returned)) {
            return returned;
        }
        let Some(kind) = self.declared_client(closure, first_result(declared)) else { return returned };
        let client = H::outside_instance(self, &kind, closure.function.head);
        match results.and_then(|results| results.items()) {
            Some(all) => {
                self.list([client].into_iter().chain(all.into_iter().skip(1)).collect(), closure.function.head)
            }
            None if has_several => returned,
            None => client,
        }
    }

    fn declared_client(&mut self, closure: &Closure<'a>, declared: &'a Expr) -> Option<Name> {
        let function = closure.function.span;
        if let Some(known) = self.declared_clients.get(&function) {
            return *known;
        }
        // Looking a type up may load its file, so its name is asked about first.
        let may_be_client = self.catalog.may_name_client(declared.last_name());
        let kind = may_be_client.then(|| self.for_values_only(closure.scope.clone(), |this| this.eval(declared)));
        let client = match kind {
            Some(Value::Named(name)) if self.catalog.is_client(&name) => Some(name),
            _ => None,
        };
        self.declared_clients.insert(function, client);
        client
    }
}

fn is_unknown(value: &Value) -> bool {
    let is_opaque = |case: &Value| matches!(case, Value::Unknown(_) | Value::Made(_) | Value::Named(_));
    value.each_case().any(|(_, case)| is_opaque(case))
        && value.each_case().all(|(_, case)| is_opaque(case) || case.is_nothing())
}

/// The type of a function's first result, once it is waited for.
fn first_result(declared: &Expr) -> &Expr {
    match &declared.kind {
        Kind::List(results) if !results.is_empty() => &results[0].value,
        Kind::Index(parts) if parts[0].last_name().ends_with("Task") => &parts[1],
        _ => declared,
    }
}
