//! Builds bodies, leaving out what can make no difference.

use std::sync::Arc;

use crate::model::{Body, Label, Outcomes};

pub fn sequence(mut steps: Vec<Body>) -> Body {
    if steps.iter().all(|step| !matches!(step, Body::Sequence(_) | Body::Choice(_))) {
        return if steps.len() == 1 { steps.remove(0) } else { Body::Sequence(steps) };
    }
    let mut flat = Vec::with_capacity(steps.len());
    let mut steps = steps.into_iter();
    while let Some(step) = steps.next() {
        match step {
            Body::Sequence(inner) => flat.extend(inner),
            // What follows a choice belongs to the one branch that gets there, or the worst branch is misjudged.
            Body::Choice(mut branches) if branches.iter().filter(|branch| !exits(branch)).count() == 1 => {
                if let Some(open) = branches.iter_mut().find(|branch| !exits(branch)) {
                    *open = sequence(std::iter::once(std::mem::replace(open, Body::EMPTY)).chain(&mut steps).collect());
                }
                flat.push(Body::Choice(branches));
            }
            step => flat.push(step),
        }
    }
    if flat.len() == 1 { flat.remove(0) } else { Body::Sequence(flat) }
}

fn exits(body: &Body) -> bool {
    match body {
        Body::Raise(_) | Body::Leave(_) => true,
        Body::Sequence(steps) => steps.last().is_some_and(exits),
        Body::Choice(branches) => branches.iter().all(exits),
        _ => false,
    }
}

/// `then` under the outcomes in `on`, and `otherwise` under the rest of `live`.
pub fn when(on: Outcomes, live: Outcomes, then: Body, otherwise: Body) -> Body {
    match (on.meets(live), (live - on).is_empty()) {
        (false, _) => otherwise,
        (true, true) => then,
        _ if then.is_empty() && otherwise.is_empty() => then,
        _ => Body::When(on, Box::new([then, otherwise])),
    }
}

/// The worst of several ways is the same however they are grouped, and however often one is listed.
pub fn choice(branches: Vec<Body>) -> Body {
    if branches.iter().all(Body::is_empty) {
        return Body::EMPTY;
    }
    let mut distinct = Vec::with_capacity(branches.len());
    let mut add = |branch: Body| {
        if !distinct.iter().any(|known| is_copy(known, &branch)) {
            distinct.push(branch);
        }
    };
    for branch in branches {
        match branch {
            Body::Choice(inner) => inner.into_iter().for_each(&mut add),
            branch => add(branch),
        }
    }
    if distinct.len() == 1 { distinct.remove(0) } else { Body::Choice(distinct) }
}

/// Whether they are the same steps around the very same calls, as two replays of one summary are.
fn is_copy(one: &Body, other: &Body) -> bool {
    let all =
        |one: &[Body], other: &[Body]| one.len() == other.len() && one.iter().zip(other).all(|(a, b)| is_copy(a, b));
    match (one, other) {
        (Body::Call(a), Body::Call(b)) => Arc::ptr_eq(a, b),
        (Body::Sequence(a), Body::Sequence(b)) | (Body::Choice(a), Body::Choice(b)) => all(a, b),
        (Body::When(on, a), Body::When(other_on, b)) => on == other_on && all(&a[..], &b[..]),
        (Body::Try(a, handlers), Body::Try(b, others)) => {
            let handles_alike = |((on, a), (other_on, b)): (&(_, Body), &(_, Body))| on == other_on && is_copy(a, b);
            is_copy(a, b) && handlers.len() == others.len() && handlers.iter().zip(others).all(handles_alike)
        }
        (Body::Raise(a), Body::Raise(b)) => a == b,
        (Body::Block(label, a), Body::Block(other_label, b)) => label == other_label && is_copy(a, b),
        (Body::Leave(a), Body::Leave(b)) => a == b,
        (Body::Recover, Body::Recover) => true,
        (Body::WhileFailing(a), Body::WhileFailing(b)) => is_copy(a, b),
        (Body::Layer(layer, a), Body::Layer(other_layer, b)) => Arc::ptr_eq(layer, other_layer) && is_copy(a, b),
        _ => false,
    }
}

pub fn block(label: Label, steps: Vec<Body>) -> Body {
    let mut body = sequence(steps);
    let matters = |step: &Body| match step {
        Body::Call(_) | Body::Raise(_) | Body::Recover | Body::Respond(_) => true,
        Body::Leave(other) => *other != label,
        _ => false,
    };
    if !body.any(&matters) {
        return Body::EMPTY;
    }
    drop_last_leave(&mut body, label);
    drop_needless_leaves(&mut body, label);
    if body.any(&|step| matches!(step, Body::Leave(left) if *left == label)) {
        Body::Block(label, Box::new(body))
    } else {
        body
    }
}

fn drop_last_leave(body: &mut Body, label: Label) {
    match body {
        Body::Leave(left) if *left == label => *body = Body::EMPTY,
        Body::Sequence(steps) => {
            steps.last_mut().into_iter().for_each(|last| drop_last_leave(last, label));
            steps.pop_if(|last| last.is_empty());
        }
        Body::Choice(branches) => branches.iter_mut().for_each(|branch| drop_last_leave(branch, label)),
        _ => {}
    }
}

/// The same for the tests and handlers that end a block, as Go's `if err != nil { return err }` does. Not inside a
/// choice, where a branch that leaves ranks below one that passes a failure on.
fn drop_needless_leaves(body: &mut Body, label: Label) {
    match body {
        Body::Leave(left) if *left == label => *body = Body::EMPTY,
        Body::Sequence(steps) => {
            while let Some(last) = steps.last_mut() {
                drop_needless_leaves(last, label);
                if steps.pop_if(|last| last.is_empty()).is_none() {
                    break;
                }
            }
            if steps.len() == 1 {
                *body = steps.remove(0);
            }
        }
        Body::When(_, branches) => {
            branches.iter_mut().for_each(|branch| drop_needless_leaves(branch, label));
            if branches.iter().all(Body::is_empty) {
                *body = Body::EMPTY;
            }
        }
        Body::Try(inner, handlers) => {
            drop_needless_leaves(inner, label);
            handlers.iter_mut().for_each(|(_, handler)| drop_needless_leaves(handler, label));
        }
        _ => {}
    }
}

/// The decisions that `body` takes once its calls have all ended as the latest one did.
pub fn without_calls(body: &Body) -> Body {
    body.rebuild(&mut |step| match step {
        Body::Call(_) | Body::Spawn(_) | Body::WhileFailing(_) => Some(Body::EMPTY),
        Body::Layer(_, inner) => Some(without_calls(inner)),
        _ => None,
    })
}

pub fn size(body: &Body) -> u32 {
    let mut total = 1;
    body.each_child(|child| total += size(child));
    total
}
