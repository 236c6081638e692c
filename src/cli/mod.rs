//! The command line. Each command is one file, thin over the library.

mod check;
mod graph;
mod trace;
mod variants;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Why a run could not be done, as a sentence for its user.
pub type Failure = String;

const MAIN_STACK_BYTES: usize = 256 << 20;
const WORKER_STACK_BYTES: usize = 64 << 20;
const MOST_WORKERS: usize = 8;

#[derive(Parser)]
#[command(name = "stormlint", version, about, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    check: check::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Lint a repository (the default command)
    Check(check::Arguments),
    /// Print the call graph
    Graph(graph::Arguments),
    /// Count the requests that reach a failing service
    Trace(trace::Arguments),
    /// List the ways in which a repository can be deployed
    Variants(variants::Arguments),
}

/// Runs stormlint with these command-line arguments, the program's name first.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments = Arguments::parse_from(arguments);
    let command = arguments.command.unwrap_or(Command::Check(arguments.check));
    with_deep_stacks(move || command.run()).unwrap_or_else(|failure| {
        eprintln!("error: {failure}");
        ExitCode::from(2)
    })
}

impl Command {
    fn run(self) -> Result<ExitCode, Failure> {
        let text = match self {
            Self::Check(arguments) => return check::run(&arguments),
            Self::Graph(arguments) => graph::run(&arguments)?,
            Self::Variants(arguments) => variants::run(&arguments)?,
            Self::Trace(arguments) => trace::run(&arguments)?,
        };
        print(&text).map(|()| ExitCode::SUCCESS)
    }
}

/// Syntax trees and call chains are followed by recursion, which outgrows a default stack.
fn with_deep_stacks(work: impl FnOnce() -> Result<ExitCode, Failure> + Send + 'static) -> Result<ExitCode, Failure> {
    let workers = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_WORKERS));
    // This fails only if the calling program has set up a pool already, and then that one is used.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(workers).stack_size(WORKER_STACK_BYTES).build_global();
    let thread = std::thread::Builder::new().stack_size(MAIN_STACK_BYTES).spawn(work);
    let thread = thread.map_err(|error| format!("can't start a thread: {error}"))?;
    thread.join().unwrap_or_else(|_| Err("stormlint stopped on a bug of its own; please report it".into()))
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(text: &str) -> Result<(), Failure> {
    let mut out = std::io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("can't write the output: {error}")),
        _ => Ok(()),
    }
}
