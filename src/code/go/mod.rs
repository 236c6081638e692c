//! Go.

mod clients;
mod consumers;
mod control;
mod declarations;
mod errors;
mod expressions;
mod goroutines;
mod grpc;
mod middleware;
mod packages;
mod policies;
mod scopes;
mod serving;
mod settings;
mod statements;
mod text;
mod values;

use super::eval::{Action, Arguments, Called, Evaluator, Handle, Handler, Value};
use super::ir::{Module, Variable};
use super::language::{Language, Traits};
use super::library::Version;
use super::lowering::{self, Lowering};
use super::program::Program;
use super::scan::Scan;
use crate::files::path;
use crate::model::{FileId, Span};

pub struct Go;

/// The front end's state.
struct Lower<'t> {
    base: Lowering<'t>,
    source: &'t str,
    scopes: scopes::Scopes<'t>,
}

impl Language for Go {
    fn name(&self) -> &'static str {
        "go"
    }

    fn traits(&self) -> Traits {
        Traits { explicit_receiver: true, errors_are_values: true, imports_files: true, ..Traits::default() }
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["go"]
    }

    fn is_manifest(&self, file_name: &str) -> bool {
        file_name == "go.mod"
    }

    fn lower(&self, file: FileId, _: &str, text: &str) -> Option<Module> {
        let tree = lowering::parse(&tree_sitter_go::LANGUAGE.into(), text)?;
        let mut lower = Lower { base: Lowering::new(file, text), source: text, scopes: Default::default() };
        let body = lower.file(tree.root_node());
        Some(lower.base.finish(body))
    }

    fn entries(&self, scan: &Scan) -> Vec<FileId> {
        packages::entries(scan)
    }

    fn dependencies(&self, scan: &Scan, file: FileId) -> Vec<FileId> {
        packages::dependencies(scan, file)
    }

    /// A binary holds only what its `main` imports.
    fn may_be_loaded(&self, scan: &Scan, file: FileId) -> bool {
        scan.entries.is_empty() && packages::is_built(scan.files, file)
    }

    fn resolve(&self, scan: &Scan, from: FileId, specifier: &str) -> Option<FileId> {
        packages::resolve(scan, from, specifier)
    }

    fn shared_scope(&self, file: &str) -> Option<String> {
        Some(path::parent(file).into())
    }

    fn version(&self, scan: &Scan, package: &str) -> Option<Version> {
        packages::version(scan, package)
    }

    fn action(&self, name: &str) -> Option<Action> {
        let groups = [
            values::action,
            goroutines::action,
            errors::action,
            text::action,
            clients::action,
            serving::action,
            grpc::action,
            policies::action,
            settings::action,
        ];
        groups.into_iter().find_map(|group| group(name))
    }

    fn start(&self, evaluator: &mut Evaluator, program: &Program) {
        for file in &program.entries {
            let package = evaluator.module_value(*file);
            let main = evaluator.member(&package, "main", Span::start_of(*file));
            evaluator.run_at_startup(&main);
        }
    }

    fn library_value<'a>(&self, evaluator: &mut Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        let (host, _) = name.split_once('/')?;
        host.contains('.').then(|| evaluator.library_value(&packages::model_name(name)))
    }

    fn supply<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        variable: &'a Variable,
        owner: Option<&Handle<'a>>,
    ) -> Option<Value<'a>> {
        owner.is_none_or(|owner| owner.read().open).then(|| values::only_implementation(evaluator, variable))?
    }

    fn factory<'a>(&self, evaluator: &mut Evaluator<'a>, class: &Handle<'a>) -> Option<Value<'a>> {
        values::constructor(evaluator, class)
    }

    fn unmodelled<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        name: &str,
        arguments: &Arguments<'a>,
        span: Span,
    ) -> Option<Value<'a>> {
        grpc::generated(evaluator, name, arguments, span)
            .or_else(|| serving::handler_among(evaluator, arguments))
            .or_else(|| values::passed_to_unread_code(evaluator, name, arguments, span))
            .or_else(|| (evaluator.is_guessing() && !errors::may_give_error(evaluator, span)).then_some(Value::Unknown))
    }

    /// A method that calls itself on one of its receiver's fields hands the work on, and is no retry.
    fn intercept<'a>(&self, evaluator: &mut Evaluator<'a>, called: &Called<'_, 'a>) -> Option<Value<'a>> {
        let (function, span) = (called.closure.function, called.span);
        let is_within = function.span.contains(span) && called.closure.owner.is_some();
        let written = is_within.then(|| evaluator.program.text(span))?;
        written.split_once(&format!(".{}(", function.name))?.0.contains('.').then_some(Value::Unknown)
    }

    fn begin_request<'a>(&self, evaluator: &mut Evaluator<'a>, middleware: &[(&Handler<'a>, &Value<'a>)]) {
        middleware::begin_request(evaluator, middleware);
    }

    fn handled<'a>(&self, evaluator: &mut Evaluator<'a>, handler: &Handler<'a>, result: &Value<'a>) {
        errors::answer_with(evaluator, handler, result);
    }
}
