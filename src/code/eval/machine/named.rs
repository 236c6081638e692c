//! What a name suggests. Each call asks, and splitting a name into words would cost more than the rest of the call.

use super::{Host, Machine};
use crate::code::ir::Name;
use crate::code::models::{last_part, package_of};
use crate::hints::HINTS;

#[derive(Clone, Copy)]
pub struct Suggestions {
    pub sleeps: bool,
    /// It sleeps if it is called after a failure.
    pub may_sleep: bool,
    /// It belongs to a package that reaches no other service.
    pub is_local: bool,
    pub takes_address: bool,
    pub is_container: bool,
    pub is_log_level: bool,
    /// An error of this name turns a request away for its rate.
    pub is_refusal: bool,
    pub is_telemetry: bool,
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(in crate::code::eval) fn suggested_by(&mut self, name: Name) -> Suggestions {
        let local_packages = &self.catalog.conventions.local_packages;
        *self.suggestions.entry(name).or_insert_with(|| {
            let last = last_part(&name);
            let is_within = |package: &String| {
                last == package
                    || name.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            };
            Suggestions {
                sleeps: HINTS.sleeping.is_name(&name),
                may_sleep: HINTS.sleeping.may_be_name(&name),
                is_local: local_packages.iter().any(is_within),
                takes_address: HINTS.network.takes_address.has_part_of(last),
                is_container: HINTS.limiter.containers.has_word_of(last),
                is_log_level: HINTS.logging.levels.has_start_of(last),
                is_refusal: HINTS.limiter.refusals.has_part_of(&name),
                is_telemetry: HINTS.network.telemetry.has_part_of(package_of(&name)),
            }
        })
    }
}
