//! Reads source code into routes, calls and layers. `docs/architecture.md` says which part may use which.

mod driver;
mod eval;
mod frameworks;
mod ir;
mod lang;
mod models;
mod program;
mod wiring;

pub use driver::{Adaptations, Options, mistakes_in_built_in_models, model_reference, read};
pub use lang::dotnet::chains::call_chains;
pub use models::built_in as built_in_models;
