//! C# on .NET.

mod clients;
mod configuration;
mod container;
mod creation;
mod definitions;
mod endpoints;
mod expressions;
mod extensions;
mod framework;
mod health;
mod hosting;
mod limiter;
mod names;
mod options;
mod patterns;
mod policies;
mod projects;
mod requests;
mod runtime;
mod statements;
mod stores;

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::eval::{Action, Arguments, Evaluator, Handle, Value};
use super::ir::{Expr, Module, Variable};
use super::language::{Language, Traits};
use super::library::Version;
use super::lowering::{self, Lowering};
use super::program::Program;
use super::scan::Scan;
use crate::model::{FileId, Span};
use projects::Projects;

pub struct DotNet;

/// The function that a file's top-level statements become.
const TOP_LEVEL: &str = "Main";

/// The front end's state.
struct Lower<'t> {
    base: Lowering<'t>,
    /// What `using A = B;` names.
    aliases: FxHashMap<&'t str, Node<'t>>,
    /// The latest declared type of each variable and field, for a `new()` that is assigned to it.
    declared: FxHashMap<&'t str, Node<'t>>,
    /// The open function's result type.
    returns: Option<Node<'t>>,
    /// The type parameters of the open functions.
    generics: Vec<&'t str>,
    /// What stands before the `?.` that is being lowered.
    accessed: Option<Expr>,
}

impl Language for DotNet {
    fn name(&self) -> &'static str {
        "dotnet"
    }

    fn traits(&self) -> Traits {
        Traits { implicit_members: true, overloads: true, ..Traits::default() }
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["cs"]
    }

    fn is_manifest(&self, file_name: &str) -> bool {
        file_name.ends_with(".csproj")
    }

    fn lower(&self, file: FileId, _: &str, text: &str) -> Option<Module> {
        let text = &*statements::without_debug_code(text);
        let tree = lowering::parse(&tree_sitter_c_sharp::LANGUAGE.into(), text)?;
        let (aliases, declared, returns, generics, accessed) = Default::default();
        let mut lower = Lower { base: Lowering::new(file, text), aliases, declared, returns, generics, accessed };
        let body = lower.file(tree.root_node());
        Some(lower.base.finish(body))
    }

    fn entries(&self, scan: &Scan) -> Vec<FileId> {
        Projects::of(scan).and_then(|projects| projects.entry).into_iter().collect()
    }

    fn dependencies(&self, scan: &Scan, file: FileId) -> Vec<FileId> {
        Projects::of(scan).map_or(Vec::new(), |projects| projects.used_by(scan, file))
    }

    fn may_be_loaded(&self, scan: &Scan, file: FileId) -> bool {
        Projects::of(scan).is_some_and(|projects| projects.is_own(scan, file))
    }

    /// A project with no entry, such as a plug-in, runs only as much of the others as its own code calls.
    fn may_be_called(&self, scan: &Scan, file: FileId) -> bool {
        Projects::of(scan).is_none_or(|projects| projects.entry.is_some() || projects.is_own(scan, file))
    }

    fn resolve(&self, _: &Scan, _: FileId, _: &str) -> Option<FileId> {
        None
    }

    fn version(&self, scan: &Scan, package: &str) -> Option<Version> {
        Projects::of(scan)?.version(scan, package)
    }

    fn action(&self, name: &str) -> Option<Action> {
        let tables = [
            clients::action,
            configuration::action,
            container::action,
            endpoints::action,
            health::action,
            limiter::action,
            hosting::action,
            policies::action,
            requests::action,
            runtime::action,
            stores::action,
        ];
        tables.into_iter().find_map(|table| table(name))
    }

    fn start(&self, evaluator: &mut Evaluator, _: &Program) {
        hosting::start(evaluator);
    }

    fn find<'a>(&self, evaluator: &mut Evaluator<'a>, name: &str, from: FileId) -> Option<Value<'a>> {
        stores::inherited_member(evaluator, name).or_else(|| names::declared_type(evaluator, name, from))
    }

    fn library_value<'a>(&self, evaluator: &mut Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        names::without_namespace(evaluator, name)
    }

    fn call_method<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        receiver: &Value<'a>,
        name: &str,
        arguments: &Arguments<'a>,
        span: Span,
    ) -> Option<Value<'a>> {
        if let Some(object) = receiver.object() {
            stores::configure_context(evaluator, object);
            if evaluator.has_member(object, name) {
                return None;
            }
        }
        requests::refit_call(evaluator, receiver, name, arguments, span)
            .or_else(|| extensions::call(evaluator, receiver, name, arguments, span))
    }

    fn supply<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        variable: &'a Variable,
        owner: Option<&Handle<'a>>,
    ) -> Option<Value<'a>> {
        match owner {
            Some(instance) => container::field(evaluator, variable, instance),
            None => Some(container::parameter(evaluator, variable)),
        }
    }
}
