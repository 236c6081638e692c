//! Answers the machine's questions from the library models and the language's frameworks.

use super::{Effects, Evaluator};
use crate::code::eval::machine::{Arguments, Called, Event, Handle, Host, Mark, MethodCall, Str, Value};
use crate::code::ir::Name;
use crate::code::ir::{Operator, Stmt, Variable};
use crate::model::{Body, FileId, Span, Trigger};

impl<'a> Host<'a> for Effects<'a> {
    fn outside_value(this: &mut Evaluator<'a>, name: Name) -> Value<'a> {
        this.library_value(name)
    }

    fn find(this: &mut Evaluator<'a>, name: Name, from: FileId) -> Option<Value<'a>> {
        this.host.framework.find(this, &name, from)
    }

    fn outside_instance(this: &mut Evaluator<'a>, kind: &str, span: Span) -> Value<'a> {
        this.catalog.constructor(kind).map_or(Value::UNKNOWN, |kind| this.foreign_instance(kind, span))
    }

    fn some_error(this: &mut Evaluator<'a>) -> Value<'a> {
        this.shared_instance(this.catalog.type_named("settings"))
    }

    fn call_outside(this: &mut Evaluator<'a>, name: Name, given: Arguments<'a>, span: Span, mark: Mark) -> Value<'a> {
        this.call_library(name, given, span, mark)
    }

    fn call_object(
        this: &mut Evaluator<'a>,
        object: &Handle<'a>,
        receiver: Option<&Value<'a>>,
        given: Arguments<'a>,
        span: Span,
        mark: Mark,
    ) -> Value<'a> {
        this.call_library_object(object, receiver, given, span, mark)
    }

    fn call_added_method(this: &mut Evaluator<'a>, call: MethodCall<'_, 'a>) -> Option<Value<'a>> {
        this.host.framework.call_method(this, call.receiver, &call.name, call.arguments, call.span)
    }

    fn call_library_method(this: &mut Evaluator<'a>, call: MethodCall<'_, 'a>) -> Option<Value<'a>> {
        let MethodCall { receiver, name, arguments, span, mark } = call;
        match receiver {
            Value::Object(object) => this.call_library_method(object, name, arguments, span, mark),
            _ => this.answer_method(receiver, name, arguments, span, mark),
        }
    }

    fn is_method_of_any(this: &mut Evaluator<'a>, name: Name) -> bool {
        this.is_method_of_any(name)
    }

    fn call_method_of_any(this: &mut Evaluator<'a>, call: MethodCall<'_, 'a>) -> Option<Value<'a>> {
        this.call_method_of_any(call.receiver, call.name, call.arguments, call.span, call.mark)
    }

    fn call_unknown(
        this: &mut Evaluator<'a>,
        callee: &Value<'a>,
        name: Name,
        given: &Arguments<'a>,
        span: Span,
    ) -> Value<'a> {
        this.call_unmodelled(callee, name, given, span)
    }

    fn intercept(this: &mut Evaluator<'a>, called: &Called<'_, 'a>) -> Option<Value<'a>> {
        this.host.framework.intercept(this, called)
    }

    fn supply(this: &mut Evaluator<'a>, variable: &'a Variable, owner: Option<&Handle<'a>>) -> Option<Value<'a>> {
        this.host.framework.supply(this, variable, owner)
    }

    fn factory(this: &mut Evaluator<'a>, class: &Handle<'a>) -> Option<Value<'a>> {
        this.host.framework.factory(this, class)
    }

    fn library_member(this: &mut Evaluator<'a>, object: &Handle<'a>, path: Name) -> Value<'a> {
        this.library_member(object, path)
    }

    fn set_library_member(this: &mut Evaluator<'a>, object: &Handle<'a>, name: &str, value: &Value<'a>, span: Span) {
        this.assign_option(object, name, value, span);
    }

    fn join_library_objects(
        this: &mut Evaluator<'a>,
        operator: Operator,
        left: &Value<'a>,
        right: &Value<'a>,
        span: Span,
    ) -> Option<Value<'a>> {
        this.join_policies(operator, left, right, span)
    }

    fn run_under_policy(this: &mut Evaluator<'a>, resource: &Value<'a>, body: &'a [Stmt]) -> bool {
        this.run_under(resource, body)
    }

    fn is_request_path(this: &Evaluator<'a>, text: &Str) -> bool {
        this.is_request_part(text)
    }

    fn add_route(this: &mut Evaluator<'a>, trigger: Trigger, span: Span, symbol: &str, body: Body) {
        this.add_route(trigger, span, symbol, body);
    }

    fn observe(this: &mut Evaluator<'a>, event: Event<'_, 'a>) {
        match event {
            Event::Defined(class) => this.apply_subclass_rule(class),
            Event::Grew(list, span) => this.note_fed(list, span),
            Event::Drained(list) => this.note_drained(list),
            Event::TestedEqual(left, right) => {
                this.note_request_test(left, right);
                this.note_status_test(left, right);
            }
            Event::Returned(value, span) => this.host.framework.returned(this, value, span),
            Event::Imported(specifier) => this.note_import(specifier),
            Event::Threw(error, span) => this.note_thrown(error, span),
            Event::ReadBack(assigned) => this.host.clients.read_back.extend([assigned]),
            Event::Repeats(layer, why_idle) => this.note_retry(layer, why_idle),
        }
    }
}
