//! Keeps bodies small. A large one reaches the same few calls by many ways, and the first say all that matters.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::tree;
use crate::model::{Body, Call, Label, LayerKind, Outcomes, Protocol, Span};

/// How often one call to a service is kept in one function. One call is kept for each datastore client.
const MOST_REPEATS: u32 = 2;

/// A body of fewer steps than this is kept whole.
const LARGE_BODY: u32 = 64;

/// Leaves out the repeats, and the tests that only they could satisfy. The calls that stand for them say so.
pub(super) fn without_repeats(body: Body, entered: Outcomes) -> Body {
    if tree::size(&body) < LARGE_BODY {
        return body;
    }
    let mut repeats =
        Repeats { seen: FxHashMap::default(), dropped: FxHashSet::default(), live: entered, left: Vec::new() };
    let body = repeats.body(body);
    standing_for_more(body, |call| repeats.dropped.contains(&stands_for(call)))
}

/// Marks these calls as made more often than the body shows.
pub(super) fn standing_for_more(body: Body, is_repeated: impl Fn(&Call) -> bool) -> Body {
    let needs_mark = |call: &Call| !call.stands_for_more && is_repeated(call);
    if !body.any(&|step| matches!(step, Body::Call(call) if needs_mark(call))) {
        return body;
    }
    body.rebuild(&mut |step| match step {
        Body::Call(call) if needs_mark(call) => {
            Some(Body::Call(Call { stands_for_more: true, ..(**call).clone() }.into()))
        }
        Body::Call(_) => Some(step.clone()),
        _ => None,
    })
}

fn stands_for(call: &Call) -> Span {
    if call.protocol.is_datastore() { call.client.unwrap_or(call.span) } else { call.span }
}

struct Repeats {
    seen: FxHashMap<u64, u32>,
    dropped: FxHashSet<Span>,
    /// What the latest outcome can be here.
    live: Outcomes,
    /// The open blocks, and the outcomes with which each has been left.
    left: Vec<(Label, Outcomes)>,
}

impl Repeats {
    fn body(&mut self, body: Body) -> Body {
        match body {
            Body::Call(_) | Body::Layer(..) => self.call(body),
            Body::Sequence(steps) => tree::sequence(self.steps(steps)),
            Body::Choice(branches) => {
                let (before, mut after) = (self.live, Outcomes::NONE);
                let mut branches: Vec<Body> =
                    branches.into_iter().map(|branch| self.side(branch, before, &mut after)).collect();
                self.live = after;
                branches.dedup_by(|a, b| a.is_empty() && b.is_empty());
                tree::choice(branches)
            }
            Body::When(on, branches) => {
                let (before, mut after, [then, otherwise]) = (self.live, Outcomes::NONE, *branches);
                let (then, otherwise) =
                    (self.side(then, before & on, &mut after), self.side(otherwise, before - on, &mut after));
                self.live = after;
                tree::when(on, before, then, otherwise)
            }
            Body::Try(inner, handlers) => {
                let inner = self.body(*inner);
                let may_raise = inner.any(&|step| matches!(step, Body::Raise(_) | Body::Layer(..)));
                let mut after = self.live;
                let kept = handlers.into_iter().filter(|(_, handler)| may_raise || handler.any(&calls_service));
                let handlers: Vec<_> =
                    kept.map(|(filter, handler)| (filter, self.side(handler, filter.outcomes, &mut after))).collect();
                self.live = after;
                if handlers.is_empty() { inner } else { Body::Try(Box::new(inner), handlers) }
            }
            Body::Block(label, inner) => {
                self.left.push((label, Outcomes::NONE));
                let inner = self.body(*inner);
                self.live |= self.left.pop().map_or(Outcomes::NONE, |(_, left)| left);
                tree::block(label, vec![inner])
            }
            Body::WhileFailing(inner) => {
                let (before, mut after) = (self.live, self.live);
                let inner = self.side(*inner, Outcomes::OK, &mut after);
                self.live = before | (after - Outcomes::OK);
                if inner.has_calls() { Body::WhileFailing(Box::new(inner)) } else { Body::EMPTY }
            }
            Body::Parallel(_) => {
                self.live = Outcomes::ALL;
                body
            }
            Body::Raise(_) => {
                self.live = Outcomes::NONE;
                body
            }
            Body::Leave(label) => {
                let live = std::mem::take(&mut self.live);
                self.left
                    .iter_mut()
                    .rfind(|(known, _)| *known == label)
                    .into_iter()
                    .for_each(|(_, left)| *left |= live);
                body
            }
            Body::Spawn(inner) => {
                let (before, mut after) = (self.live, Outcomes::NONE);
                let inner = self.side(*inner, Outcomes::OK, &mut after);
                self.live = before;
                if inner.has_calls() { Body::Spawn(Box::new(inner)) } else { Body::EMPTY }
            }
            Body::Recover => {
                self.live = Outcomes::OK;
                body
            }
            Body::Respond(_) => body,
        }
    }

    fn steps(&mut self, steps: Vec<Body>) -> Vec<Body> {
        steps.into_iter().map(|step| self.body(step)).filter(|step| !step.is_empty()).collect()
    }

    /// One of several ways on.
    fn side(&mut self, body: Body, entered: Outcomes, after: &mut Outcomes) -> Body {
        if entered.is_empty() {
            return Body::EMPTY;
        }
        self.live = entered;
        let body = self.body(body);
        *after |= self.live;
        body
    }

    fn call(&mut self, body: Body) -> Body {
        let is_plain = !body.any(&|step| {
            calls_service(step) || matches!(step, Body::Layer(layer, _) if layer.kind != LayerKind::Client)
        });
        let mut state = FxHasher::default();
        identify(&body, is_plain, &mut state);
        let seen = self.seen.entry(state.finish()).or_default();
        *seen += 1;
        if *seen > if is_plain { 1 } else { MOST_REPEATS } {
            body.each_call(&mut |call| self.dropped.extend([stands_for(call)]));
            self.live = Outcomes::OK;
            return Body::EMPTY;
        }
        self.live = if is_plain { Outcomes::OK | Outcomes::NO_ANSWER } else { Outcomes::ALL };
        // A `return` under a policy leaves from inside it.
        self.note_ways_out(&body);
        body
    }

    fn note_ways_out(&mut self, body: &Body) {
        if let Body::Leave(label) = body {
            self.left.iter_mut().filter(|(open, _)| open == label).for_each(|(_, left)| *left = Outcomes::ALL);
        }
        body.each_child(|child| self.note_ways_out(child));
    }
}

fn calls_service(step: &Body) -> bool {
    matches!(step, Body::Call(call) if !call.protocol.is_datastore())
}

fn identify(body: &Body, by_client: bool, state: &mut FxHasher) {
    match body {
        Body::Call(call) if by_client => call.client.hash(state),
        // Nothing but its library tells one guessed call from another.
        Body::Call(call) if call.protocol == Protocol::Opaque => {
            (&call.library, call.seems_local, call.connects).hash(state)
        }
        Body::Call(call) => (call.span, call.client, &call.address, &call.asked_at).hash(state),
        Body::Layer(layer, _) if !by_client => (layer.span, layer.timeout.get().map(f64::to_bits)).hash(state),
        _ => {}
    }
    body.each_child(|child| identify(child, by_client, state));
}
