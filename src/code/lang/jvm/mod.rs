//! Java and Kotlin, and the frameworks that wire their services together.

mod java;
mod kotlin;
pub mod names;
pub mod project;
pub mod property_files;
pub mod syntax;

use crate::code::ir::Module;
use crate::code::models::Version;
use crate::code::program::language::{Language, Traits};
use crate::code::program::scan::Scan;
use crate::model::{FileId, Unread};
use crate::packages::Ecosystem;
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

    fn ecosystem(&self) -> Ecosystem {
        Ecosystem::Jvm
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
            [project.sources.clone(), project.names.used_by(scan.files, file)].concat()
        } else {
            project.names.used_by(scan.files, file)
        }
    }

    fn why_left_out(&self, scan: &Scan, file: FileId) -> Option<Unread> {
        Project::of(scan).why_left_out(scan, file)
    }

    fn resolve(&self, _: &Scan, _: FileId, _: &str) -> Option<FileId> {
        None
    }

    fn version(&self, scan: &Scan, package: &str) -> Option<Version> {
        Project::of(scan).build.version(package)
    }
}
