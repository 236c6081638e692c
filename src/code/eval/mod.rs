//! One bounded abstract interpreter for every language.
//!
//! `machine` runs the IR, and reaches libraries only through its `Host` trait. `effects` is that host: it applies the
//! library models, and gathers what the program does. Frameworks get only what this file exports.

mod effects;
mod machine;
pub mod reuse;

use std::sync::Arc;

pub use effects::{
    Action, Evaluator, Framework, Handler, Invocation, action, method_in, names_key, names_request_id, shared_action,
};
pub use machine::{
    Arguments, Called, Closure, Given, Handle, MOST_SIGNALS, Mark, Number, Shape, Str, Thrown, Truth, Value,
};

use crate::code::models::Catalog;
use crate::code::program::modules::Modules;
use crate::code::program::{Program, roles};
use crate::model::Behaviour;
use reuse::{Read, Surroundings};

/// What a program does under each of its commands, and the variables that decided it.
pub struct Evaluated {
    pub behaviours: Vec<Arc<Behaviour>>,
    pub read: Read,
    pub steps: u64,
}

/// `None` if it takes more than `budget` steps.
pub fn evaluate(
    program: &Program,
    framework: &'static dyn Framework,
    modules: &Modules,
    catalog: &Catalog,
    surroundings: Surroundings,
    budget: u64,
) -> Option<Evaluated> {
    let host = effects::Effects::new(framework, surroundings);
    let mut evaluator = Evaluator::new(host, program, modules, catalog, surroundings.environment, budget);
    let whole = evaluator.run_program();
    let commands: Vec<_> = program.commands.iter().chain(&program.workers_beside).collect();
    let behaviours = program.commands.iter().map(|command| {
        let mut own = roles::share(&whole, command, &commands);
        framework.finish(&mut evaluator, command, &mut own);
        Arc::new(own)
    });
    let (behaviours, is_whole) = (behaviours.collect(), !evaluator.is_over_budget());
    let (mounts, steps) = (std::mem::take(&mut evaluator.host.mounts_read), evaluator.steps());
    let options = std::mem::take(&mut evaluator.host.options_read);
    let read = Read { mounts, options, ..evaluator.finish() };
    is_whole.then_some(Evaluated { behaviours, read, steps })
}
