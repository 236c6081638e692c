//! FastAPI's dependencies.

use crate::code::eval::{Arguments, Evaluator, Value};
use crate::code::ir::{Kind, Variable};

const DEPENDS: &str = "Depends";

/// FastAPI calls what `Depends` names, and passes the result.
pub fn dependency<'a>(evaluator: &mut Evaluator<'a>, parameter: &'a Variable) -> Option<Value<'a>> {
    let span = parameter.target.span;
    let written = parameter.default.iter().chain(&parameter.decorators).find_map(|expr| match &expr.kind {
        Kind::Call(call) if call.callee.last_name() == DEPENDS => call.arguments.first(),
        _ => None,
    });
    let (provider, span) = match written {
        Some(given) => (evaluator.eval(&given.value), given.span),
        None => {
            let alias = evaluator.eval(parameter.declared.as_ref()?);
            alias.object().filter(|metadata| metadata.is_collection() && metadata.has(DEPENDS))?;
            (evaluator.member(&alias, DEPENDS, span), span)
        }
    };
    let value = evaluator.call(&provider, Arguments::from_framework([], span), span);
    (!value.is_opaque()).then_some(value)
}
