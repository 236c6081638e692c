//! The command line. Each command is one file, thin over the library.

mod variants;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(name = "stormlint", version, about)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the ways in which the repository can be deployed
    Variants(variants::Arguments),
}

/// Runs stormlint with these command-line arguments, the program's name first.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    match Arguments::parse_from(arguments).command {
        Command::Variants(arguments) => variants::run(&arguments),
    }
}
