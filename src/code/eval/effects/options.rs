//! Reads a library call's arguments and options into settings.

use std::collections::BTreeMap;

use super::dispatch::Called;
use super::{Evaluator, Handle, Shape, Value};
use crate::code::eval::machine::{Given, field_at};
use crate::code::models::{Only, Selector, Slot, last_part};
use crate::model::{Ineffective, Site, Span};

/// What an options record that can't be read is taken to set. Guessing at more would lose the address.
const DOUBTED: [Slot; 10] = [
    Slot::Timeout,
    Slot::Deadline,
    Slot::Signal,
    Slot::Headers,
    Slot::Method,
    Slot::Attempts,
    Slot::Retries,
    Slot::Store,
    Slot::Wait,
    Slot::PoolSize,
];
/// How many of those, from the first, a single call can set.
const OF_ONE_CALL: usize = 5;

impl<'a> Evaluator<'a> {
    pub(super) fn selected(&self, selector: &Selector, called: &Called<'_, 'a>) -> Vec<Given<'a>> {
        let receiver = (called.receiver.clone(), called.span);
        let pick = |path: &Vec<String>| match &path[..] {
            [only] if only == "called" => vec![(Value::text(last_part(called.name)), called.span)],
            _ => called.arguments.pick(path, &receiver),
        };
        selector.paths.iter().flat_map(pick).collect()
    }

    /// The methods that a selector names on the arguments, which are no fields of theirs.
    fn selected_methods(&mut self, selector: &Selector, called: &Called<'_, 'a>) -> Vec<Given<'a>> {
        let mut methods = Vec::new();
        for (name, holder) in selector.paths.iter().filter_map(|path| path.split_last()) {
            for (holder, span) in called.arguments.pick(holder, &(called.receiver.clone(), called.span)) {
                methods.extend(holder.object().map(|_| (self.member(&holder, name, span), span)));
            }
        }
        methods
    }

    pub(super) fn read_arguments(
        &mut self,
        subject: &Handle<'a>,
        args: &BTreeMap<Slot, Selector>,
        options_at: Option<&Selector>,
        called: &Called<'_, 'a>,
    ) {
        for (slot, selector) in args {
            let mut picked = self.selected(selector, called);
            if selector.only == Some(Only::Function) {
                picked.extend(self.selected_methods(selector, called));
            }
            if *slot == Slot::Arguments && selector.paths[0][0].ends_with("..") {
                let rest = self.rest_arguments(picked, called);
                self.set(subject, *slot, rest, Some(called.span));
            } else {
                self.set_picked(subject, *slot, selector, picked);
            }
        }
        if args.contains_key(&Slot::Arguments) && args[&Slot::Arguments].paths[0][0].ends_with("..") {
            return;
        }
        for (options, span) in options_at.iter().flat_map(|at| self.selected(at, called)).collect::<Vec<_>>() {
            self.take_options(subject, &options, span);
        }
        called.arguments.named.iter().for_each(|(name, (value, span))| self.take_option(subject, name, value, *span));
        if let Some(span) = called.arguments.open {
            // What is spread into one call of a client doesn't hold the client's own count.
            let of_one_call = called.receiver.object().is_some()
                && self.protocol_of(subject).is_some()
                && subject.read().library.as_ref().is_some_and(|own| own.original.is_some());
            let named = args.iter().filter(|(slot, selector)| {
                DOUBTED.contains(slot) && selector.paths.iter().all(|path| !path[0].starts_with(char::is_numeric))
            });
            named.for_each(|(slot, _)| self.doubt(subject, *slot, span));
            self.doubt_these(subject, &DOUBTED[..if of_one_call { OF_ONE_CALL } else { DOUBTED.len() }], span);
        }
    }

    /// Takes in a record of options, or a library's object that holds them.
    pub fn read_options(&mut self, subject: &Handle<'a>, options: &Value<'a>, span: Span) {
        self.take_options(subject, options, span);
        self.note_unread_options(subject, options);
    }

    fn take_options(&mut self, subject: &Handle<'a>, options: &Value<'a>, span: Span) {
        match options.object() {
            Some(other) if other.is_library() && !self.is_callable(options) => self.absorb(subject, other),
            Some(record) => {
                record
                    .entries()
                    .into_iter()
                    .for_each(|(name, value, span)| self.take_option(subject, &name, &value, span));
                if record.is_open() {
                    self.doubt_options(subject, span);
                }
            }
            None if options.likeliest().is_opaque() && !self.is_library_name(options) => {
                self.doubt_options(subject, span)
            }
            None => {}
        }
    }

    /// Such a function stands where options may, as a callback.
    fn is_library_name(&self, value: &Value<'a>) -> bool {
        matches!(value, Value::Named(_)) && self.is_library_function(value)
    }

    /// The arguments that are passed on to a wrapped function, named ones too.
    fn rest_arguments(&mut self, positional: Vec<Given<'a>>, called: &Called<'_, 'a>) -> Value<'a> {
        let rest = self.make(Shape::List(positional.into_iter().map(|(value, _)| value).collect()), called.span);
        called.arguments.named.iter().for_each(|(name, (value, span))| drop(rest.put(*name, value.clone(), *span)));
        rest.value()
    }

    pub(super) fn doubt_options(&mut self, subject: &Handle<'a>, span: Span) {
        self.doubt_these(subject, &DOUBTED, span);
    }

    fn doubt_these(&mut self, subject: &Handle<'a>, slots: &[Slot], span: Span) {
        let (catalog, kind) = (self.catalog, self.kind_of(subject));
        let options = slots.iter().filter(|slot| catalog.lineage(kind).any(|kind| kind.options.contains_key(slot)));
        options.for_each(|slot| self.doubt(subject, *slot, span));
    }

    fn doubt(&mut self, subject: &Handle<'a>, slot: Slot, span: Span) {
        let stored = if slot == Slot::Retries { Slot::Attempts } else { slot };
        if self.written(subject, stored).is_none() {
            self.set(subject, stored, Value::UNKNOWN, Some(span));
        }
    }

    /// Sets whatever the option or field `name` stands for on a library object.
    pub fn assign_option(&mut self, object: &Handle<'a>, name: &str, value: &Value<'a>, span: Span) {
        if object.is_library() {
            self.take_option(object, name, value, span);
            self.note_unread_field(object, name, (value.clone(), span));
        }
    }

    fn take_option(&mut self, object: &Handle<'a>, name: &str, value: &Value<'a>, span: Span) {
        let steps: Vec<&str> = name.split('.').collect();
        let (mut seen, mut taken): (Vec<Slot>, _) = (Vec::new(), false);
        let mut has_attempts = false;
        for kind in self.catalog.lineage(self.kind_of(object)) {
            for (slot, selector) in kind.options.iter().filter(|(slot, _)| !seen.contains(slot)) {
                let paths = selector
                    .paths
                    .iter()
                    .filter(|path| path.len() >= steps.len() && path.iter().zip(&steps).all(|(a, b)| a == b));
                let picked: Vec<_> =
                    paths.filter_map(|path| field_at((value.clone(), span), &path[steps.len()..])).collect();
                // Of a record that has both counts, that of attempts holds.
                if !(*slot == Slot::Retries && has_attempts) {
                    has_attempts |= *slot == Slot::Attempts && picked.iter().any(|(value, _)| !value.is_nothing());
                    taken |= !picked.is_empty();
                    self.set_picked(object, *slot, selector, picked);
                }
            }
            seen.extend(kind.options.keys());
            if let Some(ignored) = kind.ignores.get(name).filter(|_| !taken && !value.is_nothing())
                && !ignored.unless_mentioned.as_ref().is_some_and(|text| self.program_mentions(text))
                && !self.is_read_on_the_way(name, span)
            {
                self.report_ineffective(span, ignored.reason.clone(), ignored.advice.clone());
            }
        }
        if name.eq_ignore_ascii_case("headers.idempotency-key") {
            self.set(object, Slot::IdempotencyKey, value.clone(), Some(span));
        }
        if let Some(status) = self.written(object, Slot::Status).filter(|(_, at)| *at == span && steps.len() == 1)
            && self.flag(object, Slot::Inbound)
        {
            self.respond(&status.0, false, span);
        }
    }

    fn set_picked(&mut self, object: &Handle<'a>, slot: Slot, selector: &Selector, mut picked: Vec<Given<'a>>) {
        picked.retain(|(value, _)| match selector.only {
            Some(Only::Function) => {
                self.is_callable(value) || (slot == Slot::Function && matches!(value, Value::Part(..)))
            }
            Some(only) => value.as_number().timed == (only == Only::Duration),
            None => true,
        });
        if selector.appends {
            let segments = picked.into_iter().filter(|(value, _)| !matches!(value, Value::Bool(_)));
            let whole = self.written(object, slot).into_iter().chain(segments).reduce(|(path, _), (next, span)| {
                (Value::from_str(super::send::joined_path(path.to_str(), &next.to_str())), span)
            });
            picked = Vec::from_iter(whole);
        }
        if selector.takes_least {
            // The one that is set last holds, and an unknown one may be the least.
            let size = |value: &Value| match value.as_number().exact() {
                _ if value.is_nothing() || value.object().is_some() => f64::INFINITY,
                number => number.unwrap_or(0.0),
            };
            picked.sort_by(|(one, _), (other, _)| size(other).total_cmp(&size(one)));
        }
        if selector.is_whole && picked.iter().any(|(value, _)| !value.is_nothing()) {
            forget(object, slot);
        }
        for given in picked {
            match slot {
                // A field of a record that isn't known is no sign of that option.
                Slot::Unread if matches!(given.0, Value::Missing | Value::Null | Value::Unknown(None)) => {}
                Slot::Unread => {
                    let names: Vec<_> = selector.paths.iter().map(|path| path.join(".")).collect();
                    self.note_unread(object, &names.join("` or `"), given.1);
                }
                _ => self.set_selected(object, slot, selector, given),
            }
        }
    }

    pub fn report_ineffective(&mut self, span: Span, reason: String, advice: String) {
        let site = Site { span, symbol: self.symbol() };
        if self.host.found.ineffective.iter().all(|known| known.site.span != span) {
            self.host.found.ineffective.push(Ineffective { missed: None, site, reason, advice });
        }
    }
}

/// With the count of retries goes the rest of their policy.
pub(super) fn forget(object: &Handle, slot: Slot) {
    let Some(library) = &mut object.write().library else { return };
    library.held.retain(|held| held.slot != slot);
    if slot == Slot::Retries {
        library.held.retain(|held| !(Slot::Attempts..=Slot::RandomWait).contains(&held.slot));
        library.policy.0 = library.kind;
    }
}
