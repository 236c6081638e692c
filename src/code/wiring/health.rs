//! Health checks: keeping them, and running one.

use crate::code::eval::{Arguments, Evaluator, Value};
use crate::model::Span;

#[derive(Default)]
struct Checks<'a>(Vec<Check<'a>>);
better_any::tid!(Checks<'a>);

#[derive(Clone)]
pub struct Check<'a> {
    /// What an endpoint picks it by: its name, or a record for a predicate to read.
    pub label: Value<'a>,
    /// A client, a function, a class or an instance; or the address for a client of `client_type`.
    pub subject: Value<'a>,
    pub client_type: Option<String>,
    pub span: Span,
}

pub fn add<'a>(evaluator: &mut Evaluator<'a>, check: Check<'a>) {
    evaluator.state::<Checks>().0.push(check);
    evaluator.note_effect();
}

pub fn all<'a>(evaluator: &mut Evaluator<'a>) -> Vec<Check<'a>> {
    evaluator.state::<Checks>().0.clone()
}

/// Calls the first of `methods` that the subject has, else sends through it if it is a client, else calls it.
pub fn run<'a>(evaluator: &mut Evaluator<'a>, subject: &Value<'a>, methods: &[&str], span: Span) {
    let arguments = Arguments::from_framework([], span);
    let object = subject.object().filter(|_| !evaluator.is_callable(subject));
    let Some(object) = object else {
        evaluator.call(subject, arguments, span);
        return;
    };
    if let Some(method) = methods.iter().find(|method| evaluator.has_member(object, (**method).into())) {
        let instance =
            if object.definition().is_some() { evaluator.instance_of(subject, span) } else { subject.clone() };
        evaluator.call_method(&instance, method, arguments, span);
    } else if object.is_library() {
        evaluator.send(object, "check", span, false);
    }
}
