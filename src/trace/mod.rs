//! Fault in; attempts, outcome and time out. Every count and duration that stormlint prints comes from here.

mod layer;
mod load;
mod memory;
mod question;
mod run;
mod slowest;
mod step;

pub use layer::{QUICKEST_TRY, TRIES_RUN};
pub use load::{Count, Hop, Load};
pub use memory::Memory;
pub use question::{reaching, worst};
pub use run::{Failing, Flow, Traced, Tracer};
pub use slowest::{Clock, LONGEST_USEFUL_DEFAULT, Part, Slowest};
pub use step::Ending;

use crate::model::Outcome;

/// The faults that the rules try, the most telling first.
pub const FAULTS: [Outcome; 10] = [
    Outcome::Status(503),
    Outcome::Status(500),
    Outcome::Reset,
    Outcome::Hang,
    Outcome::Status(429),
    Outcome::Status(502),
    Outcome::Status(504),
    Outcome::Status(404),
    Outcome::Status(400),
    Outcome::Refused,
];

/// Sums of seconds carry rounding error, so times this close count as equal.
const TOLERANCE: f64 = 1e-10;

pub fn has_reached(time: crate::model::Seconds, limit: crate::model::Seconds) -> bool {
    time >= limit - TOLERANCE
}
