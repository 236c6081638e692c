//! Java and Kotlin, and the frameworks that wire their services together.

mod annotations;
mod aspects;
mod balancing;
mod beans;
mod binding;
mod build_files;
mod clients;
mod declared;
mod endpoints;
mod fallbacks;
mod feign;
mod gateway;
mod gateway_builders;
mod guards;
mod health;
mod ineffective;
mod java;
mod kotlin;
mod methods;
mod names;
mod overloads;
mod project;
mod properties;
mod property_files;
mod reactor;
mod stores;
mod syntax;
mod zuul;

use super::eval::{Action, Arguments, Called, Evaluator, Handle, Invocation, Value};
use super::ir::{Module, Variable};
use super::language::{Language, Traits};
use super::library::Version;
use super::program::Program;
use super::scan::Scan;
use crate::model::{FileId, Span};
use project::Project;

pub struct Jvm;

impl Language for Jvm {
    fn name(&self) -> &'static str {
        "jvm"
    }

    fn traits(&self) -> Traits {
        Traits { implicit_members: true, overloads: true, ..Traits::default() }
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["java", "kt"]
    }

    fn is_manifest(&self, file_name: &str) -> bool {
        matches!(file_name, "pom.xml" | "build.gradle" | "build.gradle.kts")
    }

    fn lower(&self, file: FileId, path: &str, text: &str) -> Option<Module> {
        if path.ends_with(".kt") { kotlin::lower(file, text) } else { java::lower(file, text) }
    }

    fn entries(&self, scan: &Scan) -> Vec<FileId> {
        Project::of(scan).entries.clone()
    }

    /// A framework scans for its components, so the entry leads to every file.
    fn dependencies(&self, scan: &Scan, file: FileId) -> Vec<FileId> {
        let project = Project::of(scan);
        if project.entries.first() == Some(&file) {
            [project.sources.clone(), project.names.used_by(file, scan.files.text(file))].concat()
        } else {
            project.names.used_by(file, scan.files.text(file))
        }
    }

    fn may_be_loaded(&self, scan: &Scan, file: FileId) -> bool {
        Project::of(scan).sources.binary_search(&file).is_ok()
    }

    fn resolve(&self, _: &Scan, _: FileId, _: &str) -> Option<FileId> {
        None
    }

    fn version(&self, scan: &Scan, package: &str) -> Option<Version> {
        Project::of(scan).build.version(package)
    }

    fn action(&self, name: &str) -> Option<Action> {
        let tables = [
            aspects::action,
            clients::action,
            declared::action,
            endpoints::action,
            gateway_builders::action,
            guards::action,
            feign::action,
            health::action,
            methods::action,
            reactor::action,
            stores::action,
        ];
        tables.into_iter().find_map(|table| table(name))
    }

    fn start(&self, evaluator: &mut Evaluator, program: &Program) {
        Project::running(evaluator)
            .properties
            .errors
            .iter()
            .for_each(|(span, why)| evaluator.gaps().unreadable(*span, why));
        properties::activate_profiles(evaluator);
        let name = properties::text(evaluator, "spring.application.name");
        evaluator.found.registers_as.extend(name);
        let classes = beans::all_classes(evaluator, program);
        beans::start(evaluator, &classes);
        stores::start(evaluator, &classes);
        endpoints::start(evaluator, &classes);
        ineffective::report_unused(evaluator, &classes);
        ineffective::report_moved_keys(evaluator);
        gateway::start(evaluator);
        zuul::start(evaluator);
    }

    fn library_value<'a>(&self, evaluator: &mut Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        names::declared(evaluator, name).filter(|_| name.contains('.'))
    }

    fn find<'a>(&self, evaluator: &mut Evaluator<'a>, name: &str, from: FileId) -> Option<Value<'a>> {
        names::free(evaluator, name, Span::start_of(from))
    }

    fn supply<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        variable: &'a Variable,
        owner: Option<&Handle<'a>>,
    ) -> Option<Value<'a>> {
        beans::supply(evaluator, variable, owner)
    }

    fn intercept<'a>(&self, evaluator: &mut Evaluator<'a>, called: &Called<'_, 'a>) -> Option<Value<'a>> {
        aspects::intercept(evaluator, called)
    }

    fn call_method<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        receiver: &Value<'a>,
        name: &str,
        arguments: &Arguments<'a>,
        span: Span,
    ) -> Option<Value<'a>> {
        methods::call(evaluator, receiver, name, arguments, span)
    }

    fn returned<'a>(&self, evaluator: &mut Evaluator<'a>, value: &Value<'a>, _: Span) {
        reactor::raise_returned(evaluator, value);
    }
}

/// Calls what a model lists under `name`.
fn call_model<'a>(evaluator: &mut Evaluator<'a>, name: &str, values: Vec<Value<'a>>, span: Span) -> Value<'a> {
    evaluator.call(&Value::Named(name.into()), Arguments::of(values, span), span)
}

/// The last argument that can be called.
fn last_function<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Option<Value<'a>> {
    call.arguments.positional.iter().rev().find_map(|(value, _)| methods::as_function(evaluator, value))
}

/// The package that the file around `span` declares.
fn package_at<'a>(evaluator: &Evaluator<'a>, span: Span) -> &'a str {
    let mut lines = evaluator.program.scan.files.text(span.file).lines();
    lines.find_map(|line| line.strip_prefix("package ")).unwrap_or("").trim().trim_end_matches(';')
}
