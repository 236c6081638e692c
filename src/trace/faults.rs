//! The faults that are worth trying.

use crate::model::{Outcome, Outcomes};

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

/// Those of [`FAULTS`] that tests for these sets of outcomes can tell apart, each with all that it stands for.
pub fn distinct_faults<'g>(tests: impl IntoIterator<Item = &'g Outcomes>) -> Vec<(Outcome, Outcomes)> {
    let mut tested = vec![Outcomes::REFUSED, Outcomes::RESET, Outcomes::HANG];
    tests.into_iter().for_each(|set| tested.extend((!tested.contains(set)).then_some(set)));
    let mut distinct: Vec<(Outcome, Outcomes)> = Vec::new();
    for fault in FAULTS {
        match distinct.iter_mut().find(|(first, _)| tested.iter().all(|set| set.has(*first) == set.has(fault))) {
            Some((_, alike)) => *alike |= fault.into(),
            None => distinct.push((fault, fault.into())),
        }
    }
    distinct
}
