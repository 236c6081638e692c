//! Asks a policy's callback something, such as a wait or whether to retry. Every call through the client asks again.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::circumstances::Asked;
use super::shared::Reads;
use super::{Arguments, Host, Machine, Value};
use crate::model::{Outcomes, Span};

/// The latest answers under each key, with what they read.
pub(super) type Answers<'a> = FxHashMap<((u128, u64), Outcomes), (Rc<Reads<'a>>, Rc<[Value<'a>]>)>;

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// What `callback` gives for each of the `questions`, as if the latest call had ended with one of `outcomes`.
    /// The first question stands for them all.
    pub fn answers_of(
        &mut self,
        callback: &Value<'a>,
        questions: impl Iterator<Item = Arguments<'a>>,
        outcomes: Outcomes,
        span: Span,
    ) -> Rc<[Value<'a>]> {
        let mut questions = questions.peekable();
        let Some((closure, first)) = self.innermost_function(callback).zip(questions.peek()) else {
            return Rc::default();
        };
        let key = self.call_key((&closure, callback, first));
        let whole = key.whole_in(key.circumstances, Asked::ALL);
        if let Some((reads, answers)) = whole.and_then(|whole| self.answers.get(&(whole, outcomes)))
            && reads.hold(self.shared_writes, &[], self.likeness())
        {
            return answers.clone();
        }
        let began = self.tick();
        let (answers, mut reads) = self.as_if_call_ended_with(outcomes, |this| {
            this.log.horizon = began;
            let answers: Rc<[Value]> = questions.map(|given| this.call(callback, given, span)).collect();
            (answers, std::mem::take(&mut this.log.reads))
        });
        reads.retain(|read| read.object().is_none_or(|object| object.born() < began && !key.reached.contains(object)));
        if let Some(whole) = whole {
            self.answers.insert((whole, outcomes), (Reads::new(reads.into_iter()), answers.clone()));
        }
        answers
    }
}
