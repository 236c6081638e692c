//! One front end for each language. It lowers text to the IR and finds a program's files, and never sees a value.

pub mod dotnet;
pub mod go;
pub mod javascript;
pub mod jvm;
pub mod python;

use crate::code::program::language::Language;

pub const LANGUAGES: &[&dyn Language] =
    &[&python::Python, &javascript::JavaScript, &dotnet::DotNet, &jvm::Jvm, &go::Go];
