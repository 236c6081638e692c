//! Counts a retry's attempts and waits by running its rounds. Those in which nothing new can happen are skipped, by
//! setting its counters to what they would be.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHasher};

use super::counters::{Counters, Position};
use super::repeat::{Bound, Round};
use super::slept::{surest, total};
use super::{Host, Machine, Mark, Number, Sleep};
use crate::model::{Body, Outcomes, Span, UNLIMITED, Why};

/// Beyond this many rounds a counter's end is worked out from its pace.
const MOST_ROUNDS: u32 = 40;
/// How many limits of one loop are run up to. A test that doesn't end the loop takes one.
const MOST_JUMPS: u32 = 3;
/// A helper that takes more rounds than this is counted once for all the uses that start alike.
const FEW_ROUNDS: u32 = 4;

/// In a loop's tests, an unknown value that a number is tested for equality with. It is a limit if that number moves.
pub(super) const SOME_NUMBER: f64 = f64::NEG_INFINITY;

/// The two sides of each test of numbers that a round made.
type Tests = Vec<(f64, f64)>;

pub(super) struct NextRound<'r, 'a, H> {
    pub position: Position<'a>,
    /// Runs one more round under the given outcomes.
    pub run: &'r mut dyn FnMut(&mut Machine<'a, H>, Outcomes, &mut Position<'a>) -> Round,
}

#[derive(Clone, Default)]
pub(super) struct Counted {
    /// Outcomes that stop after this many attempts.
    pub stops: Vec<(Outcomes, u32)>,
    pub attempts: Option<u32>,
    /// What each round slept.
    pub sleeps: Vec<Vec<Sleep>>,
    pub last_round: Option<Body>,
    /// A number that it tests grows with each failure.
    pub has_counter: bool,
    /// Its latest round tested an unknown number for equality.
    pub tests_some_number: bool,
}

/// By all that a retry's first two rounds show.
pub(super) type EarlierCounts = FxHashMap<u64, Rc<EarlierCount>>;

pub(super) struct EarlierCount {
    counted: Counted,
    /// How each later round began in which some outcome stopped.
    endings: Vec<(Counters, Outcomes)>,
    has_ended: bool,
    unknown_compared: Option<Why>,
}

#[derive(Default)]
struct Counting {
    counted: Counted,
    alive: Outcomes,
    is_over: bool,
    attempts: u32,
    /// The rounds since the start, or since the latest jump.
    in_a_row: u32,
    jumps: u32,
    /// Those of the latest three rounds, the latest last.
    tests: [Tests; 3],
    /// As the latest round began.
    counters: Counters,
    endings: Vec<(Counters, Outcomes)>,
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn count_rounds(
        &mut self,
        (again, is_over): (Outcomes, bool),
        start: Mark,
        (span, bound): (Span, Bound),
        mut next: NextRound<'_, 'a, H>,
    ) -> Counted {
        let mut counting = Counting { alive: again, is_over, attempts: 1, in_a_row: 1, ..Counting::default() };
        counting.counted.sleeps.push(self.sleeps_since(start));
        if !counting.is_over && self.flow.fuel > 0 {
            self.count_round(&mut counting, start, &mut next);
        }
        let key = (!counting.is_over).then(|| self.key_of_count(&counting, (span, bound), &next.position));
        if let Some(earlier) = key.and_then(|key| self.earlier_counts.get(&key)).cloned() {
            return self.end_as(&earlier, counting.counted.last_round, start, &mut next);
        }
        counting.endings.clear();
        counting.counted.attempts = self.count_to_the_end(&mut counting, start, bound, &mut next);
        if let Some(key) = key.filter(|_| self.flow.fuel > 0 && (counting.in_a_row > FEW_ROUNDS || counting.jumps > 0))
        {
            let counted = Counted { last_round: None, ..counting.counted.clone() };
            let (endings, has_ended, unknown_compared) =
                (counting.endings, counting.is_over, self.flow.unknown_compared);
            self.earlier_counts.insert(key, Rc::new(EarlierCount { counted, endings, has_ended, unknown_compared }));
        }
        counting.counted
    }

    pub(super) fn sleeps_since(&mut self, start: Mark) -> Vec<Sleep> {
        surest(self.flow.sleeps.split_off(start.sleeps.min(self.flow.sleeps.len())))
    }

    /// The seconds that the code has slept since `start`, after the failure that sleeps the longest.
    pub fn slept_since(&mut self, start: Mark) -> Number {
        total(&self.sleeps_since(start))
    }

    fn count_to_the_end(
        &mut self,
        counting: &mut Counting,
        start: Mark,
        bound: Bound,
        next: &mut NextRound<'_, 'a, H>,
    ) -> Option<u32> {
        while !counting.is_over && self.flow.fuel > 0 {
            if !counting.has_settled() {
                self.count_round(counting, start, next);
                continue;
            }
            let [_, earlier, tests] = &counting.tests;
            let moves = |(now, before): (&(f64, f64), &(f64, f64))| {
                (now.0 - before.0).abs() > 0.0 || (now.1 - before.1).abs() > 0.0
            };
            counting.counted.has_counter |= tests.len() == earlier.len() && tests.iter().zip(earlier).any(moves);
            let projected = projected(bound, counting.attempts, tests, earlier);
            // Whether the test is strict, and whether it comes before the call, shows only when the limit is met.
            let limit = nearest_limit(tests, earlier).filter(|(left, _)| {
                let is_first = bound.count.is_none_or(|count| f64::from(counting.attempts) + left <= count);
                is_first && *left < f64::from(UNLIMITED / 4) && counting.jumps < MOST_JUMPS
            });
            let Some((left, index)) = limit else { return projected };
            let (skipped, (now, before)) = ((left - 2.0).max(0.0), (gap(&tests[index]), gap(&earlier[index])));
            let ahead = self.counters(&next.position, counting.alive).ahead(&counting.counters, skipped as u32);
            self.set_counters(&ahead, &mut next.position);
            (counting.attempts, counting.in_a_row) = (counting.attempts + skipped as u32, 0);
            counting.jumps += 1;
            self.count_round(counting, start, next);
            let expected = now + (now - before) * (skipped + 1.0);
            if skipped > 0.0 && !counting.tests[2].iter().any(|test| (gap(test) - expected).abs() < 1e-6) {
                return projected;
            }
        }
        (self.flow.fuel > 0).then_some(counting.attempts)
    }

    fn count_round(&mut self, counting: &mut Counting, start: Mark, next: &mut NextRound<'_, 'a, H>) {
        let alive = counting.alive;
        counting.counters = self.counters(&next.position, alive);
        self.flow.compared.clear();
        let round = (next.run)(self, alive, &mut next.position);
        // A loop that tests its count before it calls makes one more pass than it makes attempts.
        counting.attempts += u32::from(round.body.has_calls() || (alive.meets(round.again) && !round.last));
        counting.in_a_row += 1;
        counting.tests.rotate_left(1);
        counting.tests[2] = std::mem::take(&mut self.flow.compared);
        let (mut sleeps, counted) = (self.sleeps_since(start), &mut counting.counted);
        // A wait that only later rounds reach is for the failure, though another call has succeeded since.
        let is_for_retry = |sleep: &&mut Sleep| {
            sleep.on == Outcomes::OK && counted.sleeps[0].iter().all(|first| first.span != sleep.span)
        };
        sleeps.iter_mut().filter(is_for_retry).for_each(|sleep| sleep.on = alive);
        if counting.jumps == 0 {
            counted.sleeps.push(sleeps);
        }
        counted.tests_some_number = counting.tests[2].iter().any(|(_, other)| *other == SOME_NUMBER);
        let stopped = alive - round.again;
        if !stopped.is_empty() {
            counted.stops.push((stopped, counting.attempts));
        }
        if !stopped.is_empty() || round.last {
            counting.endings.push((counting.counters.clone(), alive));
        }
        counted.last_round = Some(round.body);
        counting.alive = alive & round.again;
        counting.is_over = round.last || counting.alive.is_empty();
    }

    fn key_of_count(&mut self, counting: &Counting, (span, bound): (Span, Bound), position: &Position<'a>) -> u64 {
        let mut key = FxHasher::default();
        (span, bound.count.map(f64::to_bits), bound.unknown, self.flow.mode).hash(&mut key);
        (counting.alive, counting.attempts, &counting.counted.stops).hash(&mut key);
        for (left, right) in &counting.tests[2] {
            (left.to_bits(), right.to_bits()).hash(&mut key);
        }
        for Sleep { on, seconds, span, .. } in counting.counted.sleeps.iter().flatten() {
            (on, span, seconds.low.to_bits(), seconds.high.to_bits(), seconds.is_steady(), seconds.capped)
                .hash(&mut key);
        }
        self.hash_numbers_in_reach(position, &mut key);
        key.finish()
    }

    /// Runs only the rounds that raised or returned in an earlier count, since what follows the retry needs those.
    fn end_as(
        &mut self,
        earlier: &EarlierCount,
        mut last_round: Option<Body>,
        start: Mark,
        next: &mut NextRound<'_, 'a, H>,
    ) -> Counted {
        let mut going_on = Outcomes::NONE;
        let mut run = |this: &mut Self, alive, next: &mut NextRound<'_, 'a, H>| {
            let round = (next.run)(this, alive, &mut next.position);
            last_round = Some(round.body);
            if round.last { Outcomes::NONE } else { alive & round.again }
        };
        for (counters, alive) in &earlier.endings {
            self.set_counters(counters, &mut next.position);
            going_on = run(self, *alive, next);
        }
        // A count that is kept out of reach has to be run up to.
        for _ in 0..MOST_ROUNDS {
            if !earlier.has_ended || going_on.is_empty() {
                break;
            }
            going_on = run(self, going_on, next);
        }
        self.sleeps_since(start);
        self.flow.unknown_compared = self.flow.unknown_compared.or(earlier.unknown_compared);
        Counted { last_round, ..earlier.counted.clone() }
    }
}

impl Counting {
    /// Whether more rounds would show nothing new, short of a far limit.
    fn has_settled(&mut self) -> bool {
        let [earliest, earlier, latest] = &self.tests;
        let rounds_left = if self.jumps == 0 { MOST_ROUNDS.saturating_sub(self.in_a_row) } else { FEW_ROUNDS };
        let sleeps = &mut self.counted.sleeps;
        self.in_a_row >= MOST_ROUNDS
            || (self.in_a_row >= FEW_ROUNDS
                && !nears_a_limit([earliest, earlier, latest], rounds_left)
                && (self.jumps > 0 || !still_growing(sleeps) || extend(sleeps)))
    }
}

fn gap((left, right): &(f64, f64)) -> f64 {
    right - left
}

/// Whether, by the latest three rounds, the two sides of any test may meet within `rounds_left`, or have just met.
fn nears_a_limit([earliest, earlier, latest]: [&[(f64, f64)]; 3], rounds_left: u32) -> bool {
    latest.iter().zip(earlier).enumerate().any(|(index, (now, before))| {
        let (now, before) = (gap(now), gap(before));
        let is_steady = earliest.get(index).is_some_and(|first| gap(first) - before == before - now);
        let is_far = is_steady && now / (before - now) > f64::from(rounds_left);
        now != before && (now.abs() < before.abs() || now * before <= 0.0) && !is_far
    })
}

/// Lists the later waits without running their rounds, if none has a ceiling and each grows by a fixed factor.
fn extend(sleeps: &mut Vec<Vec<Sleep>>) -> bool {
    let [.., first, second, third, last] = &sleeps[..] else { return false };
    if [first, second, third].iter().any(|round| round.len() != last.len()) {
        return false;
    }
    let factor_of = |index: usize| {
        let waits = [first, second, third, last].map(|round| round[index].seconds);
        let factor = waits[3].high / waits[2].high;
        let is_scaled = |pair: &[Number]| (pair[0].low * factor, pair[0].high * factor) == (pair[1].low, pair[1].high);
        if waits.iter().all(|wait| wait.high.is_nan() || wait.high == 0.0) {
            return Some(1.0);
        }
        (waits.windows(2).all(is_scaled) && (factor == 1.0 || !waits[3].capped)).then_some(factor)
    };
    let Some(factors) = (0..last.len()).map(factor_of).collect::<Option<Vec<f64>>>() else { return false };
    let longer = |(sleep, factor): (&Sleep, &f64)| Sleep {
        seconds: sleep.seconds.combine(Number::exactly(*factor), |wait, factor| wait * factor),
        ..*sleep
    };
    while sleeps.len() < MOST_ROUNDS as usize {
        sleeps.push(sleeps[sleeps.len() - 1].iter().zip(&factors).map(longer).collect());
    }
    true
}

fn still_growing(sleeps: &[Vec<Sleep>]) -> bool {
    matches!(sleeps, [.., before, last] if total(last).high > total(before).high)
}

/// The rounds until the two sides of some test meet at their pace, and the index of that test.
fn nearest_limit(tests: &[(f64, f64)], earlier: &[(f64, f64)]) -> Option<(f64, usize)> {
    let limits = tests.iter().zip(earlier).enumerate().filter_map(|(index, (now, before))| {
        let closing = gap(before) - gap(now);
        (gap(now) / closing >= 0.0 && closing != 0.0).then(|| ((gap(now) / closing).ceil(), index))
    });
    limits.min_by(|one, other| one.0.total_cmp(&other.0))
}

/// The attempts of a loop that was not run to its end.
fn projected(bound: Bound, rounds: u32, tests: &[(f64, f64)], earlier: &[(f64, f64)]) -> Option<u32> {
    let by_tests = nearest_limit(tests, earlier).map(|(left, _)| f64::from(rounds) + left);
    let may_meet = |((now, other), (before, _)): (&(f64, f64), &(f64, f64))| *other == SOME_NUMBER && now != before;
    match by_tests.into_iter().chain(bound.count).reduce(f64::min) {
        None if tests.iter().zip(earlier).any(may_meet) => None,
        Some(count) => Some(count.min(f64::from(UNLIMITED)) as u32),
        None => (!bound.unknown && !tests.iter().any(|(a, b)| (a + b).is_nan())).then_some(UNLIMITED),
    }
}
