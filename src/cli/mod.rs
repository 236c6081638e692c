//! The command line. Each command is one file, thin over the library.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "stormlint", version, about)]
struct Arguments {}

/// Runs stormlint with these command-line arguments, the program's name first.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let _arguments = Arguments::parse_from(arguments);
    ExitCode::SUCCESS
}
