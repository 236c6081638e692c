//! A linter for resilience configuration. See `docs/architecture.md` for a map of the code.

mod analysis;
mod cli;
mod code;
mod config;
mod deploy;
mod files;
mod gate;
mod graph;
mod lint;
mod model;
mod overview;
mod pages;
mod progress;
mod project;
mod proxy;
mod report;
mod review;
mod simulate;
mod syntax;
mod trace;

pub use cli::run;
