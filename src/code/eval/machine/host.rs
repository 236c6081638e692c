//! All that the machine asks of libraries and frameworks, and all that it tells them.

use std::sync::Arc;

use super::{Arguments, Called, Handle, Machine, Mark, Value};
use crate::code::ir::Name;
use crate::code::ir::{Operator, Stmt, Variable};
use crate::model::{Body, FileId, Layer, Span, Trigger};

/// Something that the running code did, for the detectors that watch it.
pub enum Event<'e, 'a> {
    /// A class has its members, and its decorators have yet to run.
    Defined(&'e Handle<'a>),
    Grew(&'e Handle<'a>, Span),
    /// An item was taken out of the list.
    Drained(&'e Handle<'a>),
    TestedEqual(&'e Value<'a>, &'e Value<'a>),
    Returned(&'e Value<'a>, Span),
    Imported(&'e str),
    Threw(&'e Value<'a>, Span),
    /// A field that was assigned on a library's object here was read back.
    ReadBack(Span),
    /// A loop that tries again was found. The text says why it is no layer of a route, if it isn't.
    Repeats(&'e Arc<Layer>, &'static str),
}

/// A method call whose receiver is known.
#[derive(Clone, Copy)]
pub struct MethodCall<'c, 'a> {
    pub receiver: &'c Value<'a>,
    pub name: Name,
    pub arguments: &'c Arguments<'a>,
    pub span: Span,
    /// Where the call expression began, before its receiver and arguments ran.
    pub mark: Mark,
}

pub trait Host<'a>: Sized {
    /// What a name from outside the repository stands for.
    fn outside_value(machine: &mut Machine<'a, Self>, name: Name) -> Value<'a>;

    /// A name that is in scope in `from` with no import.
    fn find(machine: &mut Machine<'a, Self>, name: Name, from: FileId) -> Option<Value<'a>>;

    /// An object of a library's type that code which wasn't read has made.
    fn outside_instance(machine: &mut Machine<'a, Self>, kind: &str, span: Span) -> Value<'a>;

    /// Stands for an error that is known to be there, and about which nothing more is known.
    fn some_error(machine: &mut Machine<'a, Self>) -> Value<'a>;

    fn call_outside(
        machine: &mut Machine<'a, Self>,
        name: Name,
        given: Arguments<'a>,
        span: Span,
        mark: Mark,
    ) -> Value<'a>;

    /// Calls an object that the repository's own code gives no way to call.
    fn call_object(
        machine: &mut Machine<'a, Self>,
        object: &Handle<'a>,
        this: Option<&Value<'a>>,
        given: Arguments<'a>,
        span: Span,
        mark: Mark,
    ) -> Value<'a>;

    /// A method that a framework adds to a type, which wins over the type's own.
    fn call_added_method(machine: &mut Machine<'a, Self>, call: MethodCall<'_, 'a>) -> Option<Value<'a>>;

    /// A method of a library's object, of an answer or of an error.
    fn call_library_method(machine: &mut Machine<'a, Self>, call: MethodCall<'_, 'a>) -> Option<Value<'a>>;

    /// Whether values of every kind have this method, as with a promise's `then`.
    fn is_method_of_any(machine: &mut Machine<'a, Self>, name: Name) -> bool;

    fn call_method_of_any(machine: &mut Machine<'a, Self>, call: MethodCall<'_, 'a>) -> Option<Value<'a>>;

    /// A call of something about which nothing is known. `name` may be empty.
    fn call_unknown(
        machine: &mut Machine<'a, Self>,
        callee: &Value<'a>,
        name: Name,
        given: &Arguments<'a>,
        span: Span,
    ) -> Value<'a>;

    /// Runs a call of the repository's own function where a framework stands in front of it.
    fn intercept(machine: &mut Machine<'a, Self>, called: &Called<'_, 'a>) -> Option<Value<'a>>;

    /// What a framework passes for a parameter, or with `owner` puts in a field.
    fn supply(machine: &mut Machine<'a, Self>, variable: &'a Variable, owner: Option<&Handle<'a>>)
    -> Option<Value<'a>>;

    /// The plain function that makes a class's instances.
    fn factory(machine: &mut Machine<'a, Self>, class: &Handle<'a>) -> Option<Value<'a>>;

    fn library_member(machine: &mut Machine<'a, Self>, object: &Handle<'a>, path: Name) -> Value<'a>;

    fn set_library_member(
        machine: &mut Machine<'a, Self>,
        object: &Handle<'a>,
        name: &str,
        value: &Value<'a>,
        span: Span,
    );

    /// `a + b` and `a | b`, where one side is a library's object.
    fn join_library_objects(
        machine: &mut Machine<'a, Self>,
        operator: Operator,
        left: &Value<'a>,
        right: &Value<'a>,
        span: Span,
    ) -> Option<Value<'a>>;

    /// If `resource` is a policy, runs the statements under it and says so.
    fn run_under_policy(machine: &mut Machine<'a, Self>, resource: &Value<'a>, body: &'a [Stmt]) -> bool;

    /// Whether the text is the path of the request that is being read.
    fn is_request_path(machine: &Machine<'a, Self>, text: &super::Str) -> bool;

    /// Takes the body of code that ran for no request: a file's top level, or what the sweep read.
    fn add_route(machine: &mut Machine<'a, Self>, trigger: Trigger, span: Span, symbol: &str, body: Body);

    fn observe(machine: &mut Machine<'a, Self>, event: Event<'_, 'a>);
}
