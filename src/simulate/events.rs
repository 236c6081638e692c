//! Simulated time. Each request is a future, which is polled when something that it waits for is due.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use crate::model::{FOREVER, Seconds};
use crate::trace::has_reached;

pub const MOST_EVENTS: u64 = 3_000_000;

pub type Task<'a, T = ()> = Pin<Box<dyn Future<Output = T> + 'a>>;

#[derive(Default)]
pub struct Events<'a> {
    now: Cell<Seconds>,
    running: Cell<usize>,
    count: Cell<u64>,
    /// The time's bits (which sort as it does, for it is never negative), the order of asking, and the task.
    due: RefCell<BinaryHeap<Reverse<(u64, u64, usize)>>>,
    tasks: RefCell<Vec<Option<Task<'a>>>>,
}

impl<'a> Events<'a> {
    pub fn now(&self) -> Seconds {
        self.now.get()
    }

    fn wake(&self, task: usize, at: Seconds) {
        self.count.set(self.count.get() + 1);
        if at < FOREVER {
            self.due.borrow_mut().push(Reverse((at.max(self.now()).to_bits(), self.count.get(), task)));
        }
    }

    pub fn spawn(&self, work: impl Future<Output = ()> + 'a) {
        let mut tasks = self.tasks.borrow_mut();
        self.wake(tasks.len(), self.now());
        tasks.push(Some(Box::pin(work)));
    }

    /// Always yields, so that even a loop with no waits runs into [`MOST_EVENTS`].
    pub async fn sleep_until(&self, time: Seconds) {
        self.wake(self.running.get(), time);
        let mut yielded = false;
        poll_fn(|_| {
            if std::mem::replace(&mut yielded, true) && self.now() >= time { Poll::Ready(()) } else { Poll::Pending }
        })
        .await
    }

    /// Starts all of `works`, and collects results until one is `decisive` or the time is `limit`. The rest run on.
    pub async fn gather<T: 'a>(
        self: &Rc<Self>,
        works: Vec<Task<'a, T>>,
        limit: Seconds,
        decisive: fn(&T) -> bool,
    ) -> Vec<T> {
        let (results, waiter, count) = (Rc::new(RefCell::new(Vec::new())), self.running.get(), works.len());
        for work in works {
            let (events, results) = (self.clone(), results.clone());
            self.spawn(async move {
                let result = work.await;
                results.borrow_mut().push(result);
                events.wake(waiter, events.now());
            });
        }
        self.wake(waiter, limit);
        poll_fn(|_| {
            let done = results.borrow().len() == count || results.borrow().iter().any(decisive);
            if done || has_reached(self.now(), limit) { Poll::Ready(results.take()) } else { Poll::Pending }
        })
        .await
    }

    /// Runs until the time is `end`. Returns false if that takes too many events.
    pub fn run(&self, end: Seconds) -> bool {
        while self.count.get() < MOST_EVENTS {
            let next = self.due.borrow_mut().pop();
            let Some(Reverse((time, _, id))) = next.filter(|next| f64::from_bits(next.0.0) < end) else { break };
            let Some(mut task) = self.tasks.borrow_mut()[id].take() else { continue };
            self.now.set(f64::from_bits(time));
            self.running.set(id);
            if task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
                self.tasks.borrow_mut()[id] = Some(task);
            }
        }
        // Unfinished tasks hold on to `self`.
        self.tasks.take();
        self.count.get() < MOST_EVENTS
    }
}
