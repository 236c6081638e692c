//! The named functions that a model's `does` can refer to.

use super::{
    Arguments, Evaluator, Framework, Handle, Mark, Value, builtins, deadline, grpc, jobs, limiter, queues, responses,
    routes, send, wrap,
};
use crate::code::models::Slot;
use crate::model::{Outcomes, Span};

/// A call that a model has matched.
pub struct Invocation<'c, 'a> {
    /// The last part of the name that was called.
    pub name: &'c str,
    pub receiver: Value<'a>,
    /// Holds the receiver's settings, and those that the rule picked out of the arguments.
    pub subject: Handle<'a>,
    pub arguments: &'c Arguments<'a>,
    pub span: Span,
    /// Where the call expression began, before its receiver and arguments ran.
    pub mark: Mark,
}

pub type Action = for<'c, 'a> fn(&mut Evaluator<'a>, &Invocation<'c, 'a>) -> Value<'a>;

pub fn action(framework: &dyn Framework, name: &str) -> Option<Action> {
    let shared: Action = match name {
        "send" => send::send,
        "connect" => send::connect,
        "check_status" => send::check_status,
        "header" => send::header,
        "wrap" => wrap::wrap,
        "race" => wrap::race,
        "amend" => wrap::amend,
        "retry_job" => wrap::retry_job,
        "queue_again" => wrap::queue_again,
        "parallel" => wrap::parallel,
        "spawn" => wrap::spawn,
        "call" => wrap::call,
        "each" => wrap::each,
        "then" => wrap::then,
        "catch" => wrap::catch,
        "sleep" => deadline::sleep,
        "pace" => deadline::pace,
        "timer" => deadline::timer,
        "abort" => deadline::abort,
        "route" => routes::route,
        "serve_methods" => routes::serve_methods,
        "mount" => routes::mount,
        "job" => routes::job,
        "produce" => jobs::produce,
        "prepare_job" => jobs::prepare,
        "consume" => jobs::consume,
        "consume_each" => jobs::consume_each,
        "route_table" => routes::route_table,
        "on_error" => routes::on_error,
        "respond" => responses::respond,
        "fail_with" => responses::fail_with,
        "error" => responses::error,
        "limit" => limiter::limit,
        "limit_if_serving" => limiter::limit_if_serving,
        "clock" => limiter::clock,
        "grpc_stub" => grpc::stub,
        "enqueue" => queues::enqueue,
        "submit" => queues::submit,
        "copy" => |_, call| call.subject.value(),
        "part" => part,
        "test" => test,
        "provide" => provide,
        "throw" => throw,
        _ => return builtins::action(name).or_else(|| framework.action(name)),
    };
    Some(shared)
}

/// Runs a named function as part of a language's own.
pub fn shared_action<'a>(name: &str, evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    action(evaluator.host.framework, name).map_or(Value::UNKNOWN, |action| action(evaluator, call))
}

impl<'a> Invocation<'_, 'a> {
    pub fn get(&self, evaluator: &mut Evaluator<'a>, slot: Slot) -> Value<'a> {
        evaluator.setting_value(&self.subject, slot)
    }

    /// Returns a decorator that runs the named function again once it is given its function or class.
    pub fn defer(&self, action: &'static str) -> Value<'a> {
        self.subject
            .write()
            .library
            .iter_mut()
            .for_each(|library| (library.pending, library.name) = (Some(action), self.name.into()));
        self.subject.value()
    }
}

/// Makes the object the one that is injected, or imported, wherever its type is asked for.
fn provide<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    evaluator.share(&call.subject);
    evaluator.host.library_values.retain(|_, value| !value.object().is_some_and(Handle::is_library));
    call.subject.value()
}

/// A member about which only its methods are known, so that no test of it is decided.
fn part<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let owner = call.receiver.object().filter(|owner| owner.is_library()).unwrap_or(&call.subject).clone();
    Value::Part(owner, call.get(evaluator, Slot::Name).to_str().text.into())
}

fn throw<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let error = call.get(evaluator, Slot::Value);
    let failing = error.nothingness().no - Outcomes::OK;
    evaluator.throw_on(failing, error.likeliest().clone());
    Value::UNKNOWN
}

/// Whether the latest call ended with one of the outcomes in `on`.
fn test<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let outcomes = call.get(evaluator, Slot::On).as_str().and_then(|words| words.parse().ok());
    outcomes.map_or(Value::UNKNOWN, |outcomes| super::Truth::on(outcomes).value())
}
