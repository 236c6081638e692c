//! Sessions and adapters whose methods the repository overrides, mostly to give every request a timeout.

use crate::code::eval::{Arguments, Evaluator, Handle, Invocation, Value, shared_action};
use crate::code::models::Slot;
use crate::model::{Outcomes, Span};

/// The timeout that an adapter's own `send` passed on to the library's.
#[derive(Default)]
struct PassedOn<'a>(Option<(Value<'a>, Span)>);
better_any::tid!(PassedOn<'a>);

/// `get` and its like go through `request`, and that through the adapter's `send`.
pub fn send<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if call.name != "request"
        && call.receiver.object().is_some_and(|session| evaluator.has_member(session, "request".into()))
    {
        let mut arguments = call.arguments.clone();
        let method = evaluator.written(&call.subject, Slot::Method);
        arguments.positional.insert(0, method.unwrap_or((Value::text(call.name.to_ascii_uppercase()), call.span)));
        return evaluator.call_method(&call.receiver, "request", arguments, call.span);
    }
    let url = evaluator.url_of(&call.subject).0.text;
    for mounted in evaluator.stack(&call.subject, Slot::Within, &url) {
        let adapter = evaluator.setting_value(&mounted, Slot::Value);
        if let Some(adapter) = adapter.object().filter(|adapter| evaluator.has_member(adapter, "send".into())) {
            take_timeout_from(evaluator, adapter, &call.subject, call.span);
        }
    }
    shared_action("send", evaluator, call)
}

fn take_timeout_from<'a>(evaluator: &mut Evaluator<'a>, adapter: &Handle<'a>, request: &Handle<'a>, span: Span) {
    let given = evaluator.written(request, Slot::Timeout).unwrap_or((Value::Null, span));
    let mut arguments = Arguments::of([Value::UNKNOWN], span);
    arguments.named.push(("timeout".into(), given.clone()));
    evaluator.as_if_call_ended_with(Outcomes::OK, |this| this.call_method(&adapter.value(), "send", arguments, span));
    let (timeout, at) = evaluator.state::<PassedOn>().0.take().unwrap_or((Value::UNKNOWN, span));
    if !timeout.same(&given.0) {
        evaluator.assign_option(request, "timeout", &timeout, at);
    }
}

pub fn pass_on<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let timeout = call.arguments.name("timeout").or(call.arguments.positional.get(2)).cloned();
    evaluator.state::<PassedOn>().0 = timeout.or(Some((Value::Null, call.span)));
    evaluator.note_effect();
    Value::UNKNOWN
}
