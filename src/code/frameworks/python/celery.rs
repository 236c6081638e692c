//! Celery's tasks and settings.

use crate::code::eval::{Evaluator, Invocation, Value, shared_action};
use crate::code::models::Slot;
use crate::code::program::Program;

/// A task's options also come from its `base` class, and `max_retries=None` is no limit.
pub fn task<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let base = call.arguments.name("base").and_then(|(base, _)| base.object().cloned());
    let inherited = base
        .iter()
        .flat_map(|base| evaluator.own_classes(base).to_vec())
        .rev()
        .flat_map(|class| class.entries())
        .collect::<Vec<_>>();
    let own = call.arguments.named.iter().map(|(name, (value, span))| (*name, value.clone(), *span));
    let mut options: Vec<_> = inherited.into_iter().chain(own).collect();
    options.sort_by_key(|(name, ..)| matches!(&**name, "retry_kwargs" | "retry_backoff" | "soft_time_limit"));
    let is_on = |option: &str| options.iter().any(|(name, value, _)| name == option && !value.truth().yes.is_empty());
    let (wants_backoff, is_automatic) = (is_on("retry_backoff"), is_on("autoretry_for"));
    let backs_off = wants_backoff && is_automatic;
    for (name, value, span) in options {
        match (&*name, &value) {
            ("max_retries", Value::Null) => {
                evaluator.set(&call.subject, Slot::Attempts, Value::number(f64::INFINITY), Some(span))
            }
            ("retry_jitter", Value::Bool(true)) if !wants_backoff => {
                evaluator.report_ineffective(
                    span,
                    "`retry_jitter` does nothing without `retry_backoff`".into(),
                    format!("add `retry_backoff=True`{}", if is_automatic { "" } else { " and `autoretry_for`" }),
                );
            }
            // A task's own code may read the option.
            ("retry_backoff", _) if wants_backoff && !is_automatic && !evaluator.program_mentions(".retry_backoff") => {
                evaluator.report_ineffective(
                    span,
                    "`retry_backoff` acts only with `autoretry_for`, and not on `self.retry()`".into(),
                    "list the errors in `autoretry_for`, or give `self.retry` a `countdown`".into(),
                );
            }
            ("time_limit" | "soft_time_limit", Value::Null) => {}
            ("retry_backoff", _) if !backs_off => {}
            _ => evaluator.assign_option(&call.subject, &name, &value, span),
        }
    }
    if !backs_off {
        let is_stray = |span| call.arguments.name("retry_backoff").is_some_and(|(_, own)| *own == span);
        call.subject
            .write()
            .library
            .iter_mut()
            .for_each(|task| task.held.retain(|held| !held.span.is_some_and(is_stray)));
    }
    evaluator.set(&call.subject, Slot::Mode, Value::text(if backs_off { "backoff" } else { "fixed" }), None);
    if !backs_off {
        evaluator.set(
            &call.subject,
            Slot::Jitter,
            Value::Bool(false),
            evaluator.written(&call.subject, Slot::Jitter).map(|(_, span)| span),
        );
    }
    shared_action("job", evaluator, call)
}

/// The settings that the model reads, each with its name before Celery 4.
const SETTINGS: [(&str, &str); 3] = [
    ("broker_url", "BROKER_URL"),
    ("task_time_limit", "CELERYD_TASK_TIME_LIMIT"),
    ("task_soft_time_limit", "CELERYD_TASK_SOFT_TIME_LIMIT"),
];

/// `app.config_from_object(holder, namespace=…)` and `app.conf.update(…)`.
pub fn configure<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let given = call.arguments.at(0);
    let holder = match given.as_str() {
        Some(name) if name.starts_with("django.conf") => evaluator.library_value("django.conf.settings"),
        Some(name) => match name.split_once(':') {
            Some((module, member)) => {
                let module = evaluator.import(call.span.file, module.into());
                evaluator.member(&module, member, call.span)
            }
            None => evaluator.import(call.span.file, name.into()),
        },
        None => given,
    };
    let namespace = call.get(evaluator, Slot::Prefix).as_str().map(|namespace| format!("{namespace}_"));
    for (name, old) in SETTINGS {
        let spellings = match &namespace {
            Some(namespace) => [format!("{namespace}{name}").to_uppercase(), format!("{namespace}{name}")],
            None => [name.to_string(), old.to_string()],
        };
        let found = spellings.iter().find_map(|spelling| {
            let named = call.arguments.name(spelling).cloned();
            named.or_else(|| evaluator.member_with_place(holder.object()?, spelling))
        });
        if let Some((value, span)) = found.filter(|(value, _)| !value.is_nothing()) {
            evaluator.set_member(&call.receiver, format!("conf.{name}").into(), value, span);
        }
    }
    Value::UNKNOWN
}

/// Each flag of a worker, and the setting that it stands for.
const WORKER_FLAGS: [(&str, &str); 2] =
    [("--time-limit", "conf.task_time_limit"), ("--soft-time-limit", "conf.task_soft_time_limit")];

pub fn has_worker_flags(words: &[String]) -> bool {
    super::servers::flag(words, &WORKER_FLAGS.map(|(flag, _)| flag)).is_some()
}

/// A worker's flags win over the application's settings.
pub fn apply_worker_flags(evaluator: &mut Evaluator, program: &Program) {
    let ([command], Some(app)) = (&program.commands[..], evaluator.existing_shared("celery/app")) else { return };
    let Some(span) = command.span else { return };
    for (flag, name) in WORKER_FLAGS {
        if let Some(seconds) = super::servers::flag(command.words, &[flag]) {
            evaluator.set_member(&app, name.into(), Value::text(seconds), span);
        }
    }
}
