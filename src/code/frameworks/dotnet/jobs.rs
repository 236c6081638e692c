//! Hangfire's jobs, each of which is written as a lambda that calls one method.

use super::{names, services};
use crate::code::eval::{Action, Evaluator, Handle, Invocation, Value, shared_action};
use crate::code::ir::walk::Walk;
use crate::code::models::Slot;
use crate::code::wiring::annotations::Annotations;
use crate::code::wiring::queries;
use crate::model::Span;

pub fn action(name: &str) -> Option<Action> {
    (name == "expression_job").then_some(expression_job)
}

/// The lambda takes an instance of the type argument. An attribute on its method wins over the global filter.
fn expression_job<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (job, span) = (&call.subject, call.span);
    let Some(lambda) = evaluator.innermost_function(&job.value()) else { return Value::UNKNOWN };
    if is_for_another_host(evaluator, span) {
        return Value::UNKNOWN;
    }
    if let Some(filter) = evaluator.existing_shared("hangfire/filter").as_ref().and_then(Value::object) {
        evaluator.absorb(job, filter);
    }
    let instance = call.arguments.types.first().map(|kind| services::resolve(evaluator, kind, None, span));
    let called = Walk::of_body(lambda.function).exprs().find_map(queries::as_call);
    let name = called.map_or("", |called| called.callee.last_name());
    let classes = match &call.arguments.types[..] {
        [kind] => [instance.as_ref().and_then(Value::object).and_then(Handle::class), kind.object().cloned()]
            .into_iter()
            .flatten()
            .collect(),
        _ => evaluator.classes(),
    };
    let attribute = classes.iter().find_map(|class| {
        let (method, _) = names::methods_of(evaluator, class).into_iter().find(|(method, _)| *method.name == *name)?;
        let holders = [Annotations::new(&method.decorators, Some(class)), Annotations::of_class(class)];
        holders.iter().find_map(|holder| holder.find(&["AutomaticRetry"]).cloned())
    });
    if let Some(attribute) = attribute {
        attribute.configure(evaluator, job);
    }
    let given = evaluator.list(Vec::from_iter(instance), span);
    evaluator.set(job, Slot::Arguments, given, Some(span));
    shared_action("job", evaluator, call);
    Value::UNKNOWN
}

/// Whether the program starts a Hangfire server, once that has been looked up.
#[derive(Default)]
struct RunsJobs(Option<bool>);
better_any::tid!(RunsJobs);

/// A job in a shared project runs in the host that starts a server, and not in each one that has the project.
fn is_for_another_host(evaluator: &mut Evaluator, job: Span) -> bool {
    let program = evaluator.program;
    if program.scan.is_own(job.file) {
        return false;
    }
    let known = evaluator.state::<RunsJobs>().0;
    let runs_jobs = known.unwrap_or_else(|| {
        ["HangfireServer", "BackgroundJobServer"]
            .iter()
            .any(|name| queries::has_name(evaluator, &program.members, name))
    });
    evaluator.state::<RunsJobs>().0 = Some(runs_jobs);
    !runs_jobs
}
