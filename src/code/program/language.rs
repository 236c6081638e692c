//! What a language says about its files: how to lower them, and which of them a command runs.

use super::Program;
use super::modules::Modules;
use super::roles::Role;
use super::scan::Scan;
use crate::code::ir::Module;
use crate::code::models::Version;
use crate::model::{FileId, Unread};
use crate::packages::Ecosystem;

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

    fn ecosystem(&self) -> Ecosystem;

    fn lower(&self, file: FileId, path: &str, text: &str) -> Option<Module>;

    /// The files at which the service's command starts.
    fn entries(&self, scan: &Scan) -> Vec<FileId>;

    /// The files that `file` uses, found without parsing it.
    fn dependencies(&self, scan: &Scan, file: FileId) -> Vec<FileId>;

    /// Whether a program of its own starts at this file, whatever the command.
    fn starts_program(&self, _scan: &Scan, _file: FileId) -> bool {
        false
    }

    /// Why the running service doesn't load a file that no entry leads to, unless it may.
    fn why_left_out(&self, scan: &Scan, file: FileId) -> Option<Unread>;

    /// Whether a package that makes a command is made for a person at a terminal, where its manifest doesn't settle it.
    fn talks_to_terminal(&self, _scan: &Scan, _members: &[FileId]) -> bool {
        true
    }

    /// Whether a function of this file that nothing known calls may still run in the service.
    fn may_be_called(&self, _scan: &Scan, _file: FileId) -> bool {
        true
    }

    /// The members whose definitions can be reached only by their names, and not by a scan or by reflection.
    fn used_only_by_name(&self, _program: &Program, _: &Modules) -> Vec<FileId> {
        Vec::new()
    }

    /// The file that an import names; for a package, any of its files. `None` is a library.
    fn resolve(&self, scan: &Scan, from: FileId, specifier: &str) -> Option<FileId>;

    /// Files of one folder with the same key declare their names into one scope, and are loaded together.
    fn shared_scope<'p>(&self, _path: &'p str) -> Option<&'p str> {
        None
    }

    /// The version of a package that the service's lock file or manifest gives.
    fn version(&self, scan: &Scan, package: &str) -> Option<Version>;

    fn role(&self, _scan: &Scan, _entries: &[FileId]) -> Role {
        Role::Any
    }
}
