//! A linter for resilience configuration. See `docs/architecture.md` for a map of the code.

mod analysis;
mod cli;
mod code;
mod deploy;
mod files;
mod graph;
mod lint;
mod model;
mod project;
mod proxy;
mod report;
mod syntax;
mod trace;

pub use cli::run;
