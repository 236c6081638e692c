//! The methods that take over when an annotated one fails.

use std::rc::Rc;

use crate::code::eval::{Closure, Evaluator, Value};
use crate::code::ir::Expr;
use crate::code::wiring::annotations::{Annotation, Annotations};

/// Those for the narrower errors come first.
pub fn fallbacks<'a>(
    evaluator: &mut Evaluator<'a>,
    method: &Closure<'a>,
    annotation: &Annotation<'a>,
    id: &str,
) -> Vec<Value<'a>> {
    let name = annotation.text(evaluator, &["fallbackMethod", "recover", "defaultFallback"]);
    let is_chosen = |other: &Rc<Closure<'a>>| match &name {
        Some(name) => *other.function.name == **name,
        None => id == "spring-retry/retryable" && Annotations::of_method(other).has(&["Recover"]),
    };
    let classes = method.owner.as_ref().map(|class| evaluator.own_classes(class)).unwrap_or_default();
    let mut found: Vec<_> = classes.iter().flat_map(super::overloads::methods_of).filter(is_chosen).collect();
    found.sort_by_cached_key(
        |method| matches!(error_parameter(evaluator, method), Some((_, Value::Named(name))) if !name.contains('.')),
    );
    if found.is_empty() && (name.is_some() || id == "microprofile/fallback") {
        vec![Value::UNKNOWN]
    } else {
        found.into_iter().map(Value::Function).collect()
    }
}

/// Where a fallback takes the error, and of what type.
pub fn error_parameter<'a>(evaluator: &mut Evaluator<'a>, method: &Closure<'a>) -> Option<(usize, Value<'a>)> {
    let is_error = |kind: &&Expr| {
        ["Exception", "Throwable", "Error", "NotPermitted"].iter().any(|ending| kind.last_name().contains(ending))
    };
    let mut parameters = method.function.parameters.iter().enumerate();
    let (position, kind) =
        parameters.find_map(|(position, parameter)| Some((position, parameter.declared.as_ref().filter(is_error)?)))?;
    Some((position, evaluator.for_values_only(method.owner.clone()?, |evaluator| evaluator.eval(kind))))
}
