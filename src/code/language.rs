//! What a language brings to the shared evaluator.

use super::eval::{Action, Arguments, Called, Evaluator, Handle, Handler, Value};
use super::ir::{Module, Variable};
use super::library::Version;
use super::program::{Command, Program};
use super::roles::Role;
use super::scan::Scan;
use crate::model::{Behaviour, FileId, Span};

/// How a language differs in ways that the evaluator has to know.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// A method takes its instance as its first parameter.
    pub explicit_receiver: bool,
    /// A bare name may be a member of the running method's instance or class.
    pub implicit_members: bool,
    /// Methods of one name are told apart by their number of parameters.
    pub overloads: bool,
    /// A failure is returned as the last result rather than raised.
    pub errors_are_values: bool,
    /// Calling an async function starts it, whether or not it is awaited.
    pub eager_async: bool,
    /// Files name the files that they use, and a command only picks the first.
    pub imports_files: bool,
}

pub trait Language: Sync {
    /// Its folder in `rules/libraries`.
    fn name(&self) -> &'static str;

    fn traits(&self) -> Traits;

    fn extensions(&self) -> &'static [&'static str];

    /// Whether a file of this name is one of its package manifests.
    fn is_manifest(&self, file_name: &str) -> bool;

    fn lower(&self, file: FileId, path: &str, text: &str) -> Option<Module>;

    /// The files at which the service's command starts.
    fn entries(&self, scan: &Scan) -> Vec<FileId>;

    /// The files that `file` uses, found without parsing it.
    fn dependencies(&self, scan: &Scan, file: FileId) -> Vec<FileId>;

    /// Whether a file that no entry leads to may still be loaded by the running service.
    fn may_be_loaded(&self, scan: &Scan, file: FileId) -> bool;

    /// Whether a function of this file that nothing known calls may still run in the service.
    fn may_be_called(&self, _scan: &Scan, _file: FileId) -> bool {
        true
    }

    /// The file that an import names; for a package, any of its files. `None` is a library.
    fn resolve(&self, scan: &Scan, from: FileId, specifier: &str) -> Option<FileId>;

    /// Files with the same key declare their names into one scope, and are loaded together.
    fn shared_scope(&self, _path: &str) -> Option<String> {
        None
    }

    /// The version of a package that the service's lock file or manifest gives.
    fn version(&self, scan: &Scan, package: &str) -> Option<Version>;

    /// The named functions, beyond the shared ones, that its models may give as `does`.
    fn action(&self, _name: &str) -> Option<Action> {
        None
    }

    /// Runs after the program's files are loaded, and before its routes and jobs are read.
    fn start(&self, _evaluator: &mut Evaluator, _program: &Program) {}

    fn role(&self, _scan: &Scan, _entries: &[FileId]) -> Role {
        Role::Any
    }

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

pub const LANGUAGES: &[&dyn Language] =
    &[&super::python::Python, &super::javascript::JavaScript, &super::dotnet::DotNet, &super::jvm::Jvm, &super::go::Go];
