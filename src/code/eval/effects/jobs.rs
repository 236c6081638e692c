//! A queue's producers and consumers, which meet by name.
//!
//! A job's retries are often set where it is queued, and take effect where it runs. So a consumer is read once for
//! each producer that has settings of its own, and by itself only if it meets none.

use rustc_hash::FxHashSet;

use super::{Evaluator, Handle, Handler, Held, Invocation, Value};
use crate::code::models::Slot;
use crate::model::{HOLE, Span};

/// One end of a queue.
#[derive(Clone)]
struct End<'a> {
    name: Option<String>,
    /// The job's function, where this end names it.
    function: Option<Span>,
    settings: Handle<'a>,
    span: Span,
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Call(Span),
    /// One call in a decorator registers each function that it is put on, by the variables of its wrapper.
    Wrapped(Span, u32),
    /// Producers whose settings are written in the same places, or nowhere, queue the same job.
    Settings(Vec<Span>),
}

#[derive(Default)]
pub(super) struct Jobs<'a> {
    producers: Vec<End<'a>>,
    consumers: Vec<End<'a>>,
    /// Queues and jobs that were only made, whose options hold where no producer is seen.
    declared: Vec<End<'a>>,
    /// Each end that was seen: its name, its function, and what else tells it from the others.
    seen: FxHashSet<(Option<String>, Option<Span>, Identity)>,
    /// The consumers before this one have been read, with a producer or without.
    settled: usize,
}

impl End<'_> {
    fn meets(&self, other: &Self) -> bool {
        (self.name.is_some() && self.name == other.name) || (self.function.is_some() && self.function == other.function)
    }
}

pub(super) fn produce<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (producer, is_job) = (evaluator.end_of_queue(call), evaluator.is_wrapper(&call.subject.value()));
    let result = if is_job { Value::UNKNOWN } else { call.subject.value() };
    let own = written_settings(&call.subject).into_iter();
    let places = own.filter(|held| !matches!(held.slot, Slot::Name | Slot::Function)).filter_map(|held| held.span);
    if !evaluator
        .is_new_end(&producer, if is_job { Identity::Settings(places.collect()) } else { Identity::Call(call.span) })
    {
        return result;
    }
    if !is_job {
        evaluator.host.jobs.declared.push(producer);
        return result;
    }
    let consumers = evaluator.host.jobs.consumers.iter().filter(|consumer| consumer.meets(&producer));
    let mut consumers: Vec<End> = consumers.cloned().collect();
    if consumers.is_empty() && producer.function.is_some() {
        consumers.push(producer.clone());
    }
    consumers.iter().for_each(|consumer| evaluator.add_job(consumer, Some(&producer)));
    evaluator.host.jobs.producers.push(producer);
    result
}

/// A job that is made with a count of its own, which holds even if nothing is seen to queue it.
pub(super) fn prepare<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let job = evaluator.end_of_queue(call);
    if evaluator.has_own_count(&job) && evaluator.is_new_end(&job, Identity::Call(call.span)) {
        evaluator.host.jobs.declared.push(job);
    }
    call.subject.value()
}

pub(super) fn consume<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some((function, _)) = evaluator.written(&call.subject, Slot::Function) else { return call.defer("consume") };
    evaluator.add_consumer(call);
    if evaluator.queues_when_called(&call.subject) { call.subject.value() } else { function }
}

/// Each function in the list `value` is a consumer. One that is a job already keeps its own settings.
pub(super) fn consume_each<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let listed = [Slot::Value, Slot::Default].map(|slot| call.get(evaluator, slot).flattened()).concat();
    for function in listed {
        let subject = evaluator.copy_of(&call.subject, call.span);
        match function.object() {
            Some(job) if evaluator.kind_of(job).id == evaluator.kind_of(&subject).id => {
                all_settings(job).into_iter().for_each(|held| evaluator.hold(&subject, held));
            }
            _ => evaluator.set(&subject, Slot::Function, function, Some(call.span)),
        }
        evaluator.add_consumer(&Invocation { subject, receiver: Value::Missing, ..*call });
    }
    Value::UNKNOWN
}

fn all_settings<'a>(object: &Handle<'a>) -> Vec<Held<'a>> {
    object.read().library.as_ref().map_or(Vec::new(), |library| library.held.clone())
}

fn written_settings<'a>(object: &Handle<'a>) -> Vec<Held<'a>> {
    all_settings(object).into_iter().filter(|held| held.span.is_some()).collect()
}

impl<'a> Evaluator<'a> {
    fn end_of_queue(&mut self, call: &Invocation<'_, 'a>) -> End<'a> {
        let closure = self.innermost_function(&call.subject.value());
        let given = self.setting_value(&call.subject, Slot::Name);
        // A constant from a package that isn't read is the same name wherever it is used.
        let constant = if let Value::Named(constant) = &given { Some(constant.to_string()) } else { None };
        let name = match constant.unwrap_or_else(|| given.to_str().text) {
            own if own.is_empty() => closure.as_ref().map(|closure| closure.function.name.to_string()),
            // Two names of which nothing is known are not taken to be one.
            unknown if unknown.chars().all(|letter| letter == HOLE) => None,
            name => Some(name),
        };
        let function = closure.map(|closure| closure.function.span);
        End { name, function, settings: call.subject.clone(), span: call.span }
    }

    fn has_own_count(&self, job: &End<'a>) -> bool {
        let is_written = |slot| self.written(&job.settings, slot).is_some();
        self.is_wrapper(&job.settings.value()) && (is_written(Slot::Attempts) || is_written(Slot::Retries))
    }

    fn add_consumer(&mut self, call: &Invocation<'_, 'a>) {
        let consumer = self.end_of_queue(call);
        let wrapper = self.innermost_function(&call.subject.value()).filter(|_| self.mode().starting);
        let identity = wrapper.map_or(Identity::Call(call.span), |own| Identity::Wrapped(call.span, own.scope.born()));
        if !self.is_new_end(&consumer, identity) {
            return;
        }
        if self.held(&call.subject, Slot::Name).is_none() {
            return self.add_job(&consumer, None);
        }
        let producers = self.host.jobs.producers.iter().filter(|producer| producer.meets(&consumer));
        for producer in producers.cloned().collect::<Vec<_>>() {
            self.add_job(&consumer, Some(&producer));
        }
        self.host.jobs.consumers.push(consumer);
    }

    /// Whether a call of the decorated function only puts it in the queue.
    pub(super) fn queues_when_called(&self, job: &Handle<'a>) -> bool {
        self.written(job, Slot::Mode).is_some_and(|(mode, _)| mode.as_str() == Some("queues"))
    }

    fn is_new_end(&mut self, end: &End<'a>, identity: Identity) -> bool {
        self.note_effect();
        !self.mode().replaying && self.host.jobs.seen.insert((end.name.clone(), end.function, identity))
    }

    /// Registers the consumers that met no producer, and says whether any was left to look at.
    pub(super) fn add_unmet_consumers(&mut self) -> bool {
        let jobs = &mut self.host.jobs;
        let unsettled = jobs.consumers[jobs.settled..].to_vec();
        jobs.settled = jobs.consumers.len();
        for consumer in &unsettled {
            let jobs = &self.host.jobs;
            if !jobs.producers.iter().any(|producer| producer.meets(consumer)) {
                let mut queues = jobs.declared.iter().filter(|queue| queue.meets(consumer));
                let has_settings = |queue: &&End<'a>| {
                    self.written(&queue.settings, Slot::Default).is_some() || self.has_own_count(queue)
                };
                let queue = queues.find(has_settings).cloned();
                self.add_job(consumer, queue.as_ref());
            }
        }
        !unsettled.is_empty()
    }

    /// The consumer's settings are the weakest, then the queue's `default` options, then the producer's own.
    fn add_job(&mut self, consumer: &End<'a>, producer: Option<&End<'a>>) {
        let Some((function, at)) = self.written(&consumer.settings, Slot::Function) else { return };
        let queued = producer.filter(|producer| self.is_wrapper(&producer.settings.value()));
        let origin = queued.unwrap_or(consumer);
        let job = self.copy_of(&origin.settings, origin.span);
        job.write().library.iter_mut().for_each(|library| (library.held, library.pending) = (Vec::new(), None));
        all_settings(&consumer.settings).into_iter().for_each(|held| self.hold(&job, held));
        if let Some((options, span)) = producer.and_then(|producer| self.written(&producer.settings, Slot::Default)) {
            self.read_options(&job, &options, span);
        }
        if let Some(queued) = queued.filter(|queued| queued.settings != consumer.settings) {
            for held in all_settings(&queued.settings) {
                // Options that a helper only passes on mostly leave the queue's own as they are.
                let is_doubt = matches!(held.value, Value::Unknown(None)) && self.written(&job, held.slot).is_some();
                match held.span.filter(|_| is_doubt) {
                    Some(span) => self.note_unread(&job, "an option that can't be worked out", span),
                    None => self.hold(&job, held),
                }
            }
        }
        self.set(&job, Slot::Function, function, Some(at));
        if self.queues_when_called(&job) {
            self.set(&job, Slot::Mode, Value::Bool(false), Some(at));
        }
        let (path, passes) = Default::default();
        self.add_handler(Handler {
            router: None,
            methods: None,
            path,
            functions: vec![job.value()],
            passes,
            span: origin.span,
        });
    }
}
