//! The faults that are worth trying.

use crate::graph::Link;
use crate::model::{Body, Outcome, Outcomes};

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

/// Those of [`FAULTS`] that `bodies` can tell apart, each with all that it stands for.
pub fn distinct_faults<'g>(bodies: impl IntoIterator<Item = &'g Body<Link>>) -> Vec<(Outcome, Outcomes)> {
    let mut tested = vec![Outcomes::REFUSED, Outcomes::RESET, Outcomes::HANG];
    bodies.into_iter().for_each(|body| tests_in(body, &mut tested));
    let mut distinct: Vec<(Outcome, Outcomes)> = Vec::new();
    for fault in FAULTS {
        match distinct.iter_mut().find(|(first, _)| tested.iter().all(|set| set.has(*first) == set.has(fault))) {
            Some((_, alike)) => *alike |= fault.into(),
            None => distinct.push((fault, fault.into())),
        }
    }
    distinct
}

/// Each set of outcomes that something in `body` acts on.
fn tests_in(body: &Body<Link>, sets: &mut Vec<Outcomes>) {
    let mut add = |set: Outcomes| sets.extend((!sets.contains(&set)).then_some(set));
    match body {
        Body::When(on, _) => add(*on),
        Body::Try(_, handlers) => handlers.iter().for_each(|(filter, _)| add(filter.outcomes)),
        Body::Layer(layer, _) => layer.tested_outcomes().for_each(add),
        _ => {}
    }
    body.each_child(|child| tests_in(child, sets));
}
