//! What the frameworks of one language do that no model can say.

use super::{Action, Arguments, Called, Evaluator, Handle, Handler, Value};
use crate::code::ir::Variable;
use crate::code::program::{Command, Program};
use crate::model::{Behaviour, FileId, Span};

pub trait Framework: Sync {
    /// The setting that a word of the command gives, if any: its name and its value.
    fn option_in(&self, _word: &str) -> Option<(String, String)> {
        None
    }

    /// Whether the code runs differently for these words, so that the command needs an evaluation of its own.
    fn reads_command(&self, _words: &[String]) -> bool {
        false
    }

    /// The argument that cancels a call, in a language where every client takes one alike.
    fn signal_in<'a>(&self, _: &mut Evaluator<'a>, _: &Arguments<'a>) -> Option<Value<'a>> {
        None
    }

    /// The named functions, beyond the shared ones, that its models may give as `does`.
    fn action(&self, _name: &str) -> Option<Action> {
        None
    }

    /// Runs after the program's files are loaded, and before its routes and jobs are read.
    fn start(&self, _evaluator: &mut Evaluator, _program: &Program) {}

    /// Adds what the server that one command starts brings with it.
    fn finish(&self, _evaluator: &mut Evaluator, _command: &Command, _behaviour: &mut Behaviour) {}

    /// The value of a name from outside the repository, where it isn't a plain library name.
    fn library_value<'a>(&self, _evaluator: &mut Evaluator<'a>, _name: &str) -> Option<Value<'a>> {
        None
    }

    /// A name that is in scope in `from` with no import, such as a type in another file of the project.
    fn find<'a>(&self, _evaluator: &mut Evaluator<'a>, _name: &str, _from: FileId) -> Option<Value<'a>> {
        None
    }

    /// Whether the last part of a library's qualified name stands for it in `file`.
    fn is_imported(&self, _evaluator: &Evaluator, _qualified: &str, _file: FileId) -> bool {
        false
    }

    /// An annotation's attribute with its references to settings filled in.
    fn fill_placeholders<'a>(&self, _evaluator: &mut Evaluator<'a>, value: Value<'a>) -> Value<'a> {
        value
    }

    /// Runs a method that the receiver's class doesn't declare, such as an extension method.
    fn call_method<'a>(
        &self,
        _evaluator: &mut Evaluator<'a>,
        _receiver: &Value<'a>,
        _name: &str,
        _arguments: &Arguments<'a>,
        _span: Span,
    ) -> Option<Value<'a>> {
        None
    }

    /// What a framework passes for a parameter, or with `owner` puts in a field. It wins over a default.
    fn supply<'a>(
        &self,
        _evaluator: &mut Evaluator<'a>,
        _variable: &'a Variable,
        _owner: Option<&Handle<'a>>,
    ) -> Option<Value<'a>> {
        None
    }

    /// The plain function that makes a class's instances, where the language has no constructors.
    fn factory<'a>(&self, _evaluator: &mut Evaluator<'a>, _class: &Handle<'a>) -> Option<Value<'a>> {
        None
    }

    /// The result of a call that no model explains, where the language's habits say what it is.
    fn unmodelled<'a>(
        &self,
        _evaluator: &mut Evaluator<'a>,
        _name: &str,
        _arguments: &Arguments<'a>,
        _span: Span,
    ) -> Option<Value<'a>> {
        None
    }

    /// A modelled object's method that no rule explains is given these arguments, and may fill them.
    fn given_to_unread_method<'a>(&self, _evaluator: &mut Evaluator<'a>, _arguments: &Arguments<'a>, _span: Span) {}

    /// Runs a call of the repository's own function where a framework stands in front of it, as a proxy does.
    fn intercept<'a>(&self, _evaluator: &mut Evaluator<'a>, _called: &Called<'_, 'a>) -> Option<Value<'a>> {
        None
    }

    /// Runs before each route is read, with the middleware in front of it.
    fn begin_request<'a>(&self, _evaluator: &mut Evaluator<'a>, _middleware: &[(&Handler<'a>, &Value<'a>)]) {}

    /// Sees what a handler returned to its framework.
    fn handled<'a>(&self, _evaluator: &mut Evaluator<'a>, _handler: &Handler<'a>, _result: &Value<'a>) {}

    /// Sees each value that a function returns.
    fn returned<'a>(&self, _evaluator: &mut Evaluator<'a>, _value: &Value<'a>, _span: Span) {}
}
