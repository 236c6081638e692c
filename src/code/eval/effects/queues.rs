//! Work queues and thread pools that requests feed.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Evaluator, Handle, Invocation, Value, wrap};
use crate::code::models::Slot;
use crate::model::{Queue, Site, Span};

#[derive(Default)]
pub(super) struct Queues {
    /// Shared lists that requests add to unchecked. One is a queue only if something takes from its front.
    fed: Vec<Queue>,
    drained: FxHashSet<Span>,
    /// Each list, with a function that takes from its front.
    takers: FxHashSet<(Span, Arc<str>)>,
    /// The thread pool whose task is running.
    pub pool: Option<Span>,
}

/// Adds to a library's queue, which is bounded by a `capacity` above zero.
pub(super) fn enqueue<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let capacity = call.get(evaluator, Slot::Capacity);
    if let Some(queue) = call.receiver.object().filter(|_| capacity.is_nothing() || capacity.as_number().high <= 0.0) {
        evaluator.note_fed(queue, call.span);
        evaluator.host.queues.drained.insert(queue.span());
    }
    Value::UNKNOWN
}

/// Hands `function` to a thread pool.
pub(super) fn submit<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    enqueue(evaluator, call);
    let is_shared = call.receiver.object().is_some_and(|pool| pool.read().lasting);
    let pool = evaluator.written(&call.subject, Slot::PoolSize).map(|(_, span)| span).filter(|_| is_shared);
    let outer = std::mem::replace(&mut evaluator.host.queues.pool, pool);
    wrap::spawn(evaluator, call);
    evaluator.host.queues.pool = outer;
    Value::UNKNOWN
}

impl<'a> Evaluator<'a> {
    pub(super) fn note_fed(&mut self, queue: &Handle<'a>, span: Span) {
        if queue.read().lasting && self.is_serving() && !self.has_compared() {
            let site = Site { span: queue.span(), symbol: self.symbol() };
            self.host.queues.fed.push(Queue { site, fed_at: span });
        }
    }

    pub(super) fn note_drained(&mut self, queue: &Handle<'a>) {
        let taker = self.symbol();
        self.host.queues.drained.insert(queue.span());
        self.host.queues.takers.insert((queue.span(), taker));
    }

    pub(super) fn finish_queues(&mut self) {
        let Queues { mut fed, mut drained, takers, .. } = std::mem::take(&mut self.host.queues);
        // A function that adds at one end and takes from the other keeps a window, not a backlog.
        fed.retain(|queue| !takers.contains(&(queue.site.span, queue.site.symbol.clone())));
        self.host.found.unbounded_queues.extend(fed.into_iter().filter(|queue| drained.remove(&queue.site.span)));
    }
}
