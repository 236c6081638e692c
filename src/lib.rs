//! A linter for resilience configuration. See `docs/architecture.md` for a map of the code.

mod cli;
mod deploy;
mod files;
mod model;
mod proxy;
mod syntax;

pub use cli::run;
