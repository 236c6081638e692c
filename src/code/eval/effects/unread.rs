//! Finds the options that a client or a policy is given, and that its model doesn't read.

use super::dispatch::Called;
use super::{Evaluator, Given, Handle, Value};
use crate::code::models::{CallRule, LayerWord, Scrutiny, Selector, Slot};
use crate::model::{HOLE, Layer, Protocol, Span};

/// Naming more of one object's options would say nothing new.
const MOST_NAMED: usize = 4;

/// Settings that change a count, and that are taken at their default where their value is unknown.
const DECIDING: [(Slot, &str); 9] = [
    (Slot::Methods, "which methods are retried"),
    (Slot::ConnectRetries, "the count for refused connections"),
    (Slot::ReadRetries, "the count for lost answers"),
    (Slot::StatusRetries, "the count for error statuses"),
    (Slot::MostAttempts, "the cap on attempts"),
    (Slot::Enabled, "whether the retries are on"),
    (Slot::GiveUpAfter, "how long the retries go on"),
    (Slot::RaisesRetried, "whether the last status is raised"),
    (Slot::Swallows, "whether the last error is raised"),
];

/// What is left of the path that a selector picks, and the setting that it gives.
type Path<'a> = (Slot, &'a [String]);

#[derive(Clone, Copy)]
struct Check<'c, 'a> {
    object: &'c Handle<'a>,
    rule: Option<&'a CallRule>,
    scrutiny: Scrutiny,
}

fn paths<'a>(selectors: impl IntoIterator<Item = (&'a Slot, &'a Selector)>) -> impl Iterator<Item = Path<'a>> {
    selectors.into_iter().flat_map(|(slot, selector)| selector.paths.iter().map(|path| (*slot, &path[..])))
}

fn as_record<'v, 'a>(value: &'v Value<'a>) -> Option<&'v Handle<'a>> {
    value.object().filter(|record| record.is_collection() && record.items().is_none())
}

impl<'a> Evaluator<'a> {
    pub fn note_unread(&mut self, object: &Handle<'a>, option: &str, span: Span) {
        let named = self.all_held(object, Slot::Unread);
        if named.len() < MOST_NAMED && named.iter().all(|held| held.value.as_str() != Some(option)) {
            self.set(object, Slot::Unread, Value::text(option), Some(span));
        }
    }

    /// With no rule, the call is the type's constructor.
    pub(super) fn note_unread_arguments(
        &mut self,
        object: &Handle<'a>,
        rule: Option<&'a CallRule>,
        called: &Called<'_, 'a>,
    ) {
        let (kind, given) = (self.kind_of(object), called.arguments);
        let (args, options_at) = rule.map_or((&kind.args, &kind.options_at), |rule| (&rule.args, &rule.options_at));
        let only_sets = rule.is_none_or(|rule| rule.does.is_none());
        let passes_on = args.get(&Slot::Arguments).is_some_and(|rest| rest.paths[0][0].ends_with(".."));
        let scrutiny = match rule {
            _ if passes_on || given.values().next().is_none() => return,
            Some(rule) if kind.id.is_empty() && only_sets => Scrutiny::of_rule(rule),
            _ => self.catalog.scrutiny(kind),
        };
        if scrutiny == Scrutiny::None {
            return;
        }
        let check = Check { object, rule, scrutiny };
        // What a call of a client is given is mostly what it sends.
        let of_request =
            match (rule, self.protocol_of(object)) {
                (Some(rule), _) if rule.payload => Scrutiny::None,
                (Some(rule), Some(protocol)) if !only_sets && rule.makes.is_none() => {
                    if protocol == Protocol::Database { Scrutiny::None } else { Scrutiny::Hinted }
                }
                _ => scrutiny,
            };
        let mut known: Vec<Path> = self.option_paths(object).chain(paths(args)).collect();
        let mut whole = rule.into_iter().flat_map(|rule| [&rule.on, &rule.absorbs, &rule.configures]).flatten();
        known.extend(whole.clone().chain(options_at).flat_map(|at| &at.paths).map(|path| (Slot::Value, &path[..1])));
        for (name, (value, span)) in &given.named {
            self.check_option(Check { scrutiny: of_request, ..check }, &known, ("", name), (value.clone(), *span));
        }
        let records = options_at.iter().flat_map(|at| self.selected(at, called)).collect::<Vec<_>>();
        known.extend(paths(args).filter(|(_, path)| path.len() > 1).map(|(slot, path)| (slot, &path[1..])));
        records.iter().for_each(|(record, _)| self.check_record(check, &known, "", record));

        let is_picked_by = |step: &str, position: usize| {
            step.parse() == Ok(position) || (step == "last" && position + 1 == given.positional.len())
        };
        for (position, (value, _)) in given.positional.iter().enumerate() {
            let fields = paths(args).filter(|(_, path)| path.len() > 1 && is_picked_by(&path[0], position));
            let fields: Vec<Path> = fields.map(|(slot, path)| (slot, &path[1..])).collect();
            if !fields.is_empty() && records.iter().all(|(record, _)| !record.same(value)) {
                self.check_record(Check { scrutiny: of_request, ..check }, &fields, "", value);
            }
        }
        let sets_retries = args.keys().any(|slot| slot.is_of_retries()) && self.protocol_of(object).is_none();
        if only_sets && sets_retries && options_at.is_none() && whole.next().is_none() {
            self.note_unread_positions(object, args.values(), called);
        }
    }

    /// A policy's positional arguments past the last one that its model picks.
    fn note_unread_positions(
        &mut self,
        policy: &Handle<'a>,
        selectors: impl Iterator<Item = &'a Selector>,
        called: &Called<'_, 'a>,
    ) {
        let position = |path: &Vec<String>| match path[0].as_str() {
            step if step == "*" || step == "last" || step.ends_with("..") => Some(usize::MAX),
            step => step.parse().ok(),
        };
        let Some(last) = selectors.flat_map(|selector| &selector.paths).filter_map(position).max() else { return };
        let mut rest = called.arguments.positional.iter().enumerate().skip(last.saturating_add(1));
        if let Some((position, (_, span))) = rest.find(|(_, (value, _))| !value.is_nothing()) {
            let name = crate::code::models::last_part(called.name);
            self.note_unread(policy, &format!("{name}(…), argument {}", position + 1), *span);
        }
    }

    /// A method that no rule names. On a policy's builder, each one that is given something sets an option.
    pub(super) fn note_unread_method(&mut self, object: &Handle<'a>, called: &Called<'_, 'a>) {
        let (catalog, kind) = (self.catalog, self.kind_of(object));
        let is_policy = catalog.lineage(kind).any(|kind| kind.fluent)
            && catalog.lineage(kind).find_map(|kind| kind.layer) == Some(LayerWord::Wrapper);
        let is_set_up = is_policy && called.arguments.values().next().is_some();
        let scrutiny = if is_set_up { Scrutiny::Every } else { catalog.scrutiny(kind).min(Scrutiny::Hinted) };
        if object.class().is_none() && catalog.may_matter(kind, None, called.name, scrutiny) {
            self.note_unread(object, called.name, called.span);
        }
    }

    /// An option that is assigned. An instance of the repository's own class may have any fields.
    pub(super) fn note_unread_field(&mut self, object: &Handle<'a>, name: &str, given: Given<'a>) {
        let scrutiny = self.catalog.scrutiny(self.kind_of(object)).min(Scrutiny::Hinted);
        if scrutiny != Scrutiny::None && object.class().is_none() && object.definition().is_none() {
            let known: Vec<Path> = self.option_paths(object).collect();
            self.check_option(Check { object, rule: None, scrutiny }, &known, ("", name), given);
        }
    }

    pub(super) fn note_unread_options(&mut self, object: &Handle<'a>, options: &Value<'a>) {
        let check = Check { object, rule: None, scrutiny: self.catalog.scrutiny(self.kind_of(object)) };
        let known: Vec<Path> = self.option_paths(object).collect();
        self.check_record(check, &known, "", options);
    }

    fn option_paths(&self, object: &Handle<'a>) -> impl Iterator<Item = Path<'a>> + use<'a> {
        paths(self.catalog.lineage(self.kind_of(object)).flat_map(|kind| &kind.options))
    }

    fn check_record(&mut self, check: Check<'_, 'a>, known: &[Path<'a>], within: &str, record: &Value<'a>) {
        for (name, value, span) in as_record(record).into_iter().flat_map(Handle::entries) {
            self.check_option(check, known, (within, &name), (value, span));
        }
    }

    fn check_option(
        &mut self,
        check: Check<'_, 'a>,
        known: &[Path<'a>],
        (within, name): (&str, &str),
        (value, span): Given<'a>,
    ) {
        if check.scrutiny == Scrutiny::None || value.is_nothing() {
            return;
        }
        let steps: Vec<&str> = name.split('.').collect();
        let is_below = |path: &[String]| path.len() >= steps.len() && path.iter().zip(&steps).all(|(a, b)| a == b);
        let mut below: Vec<Path> =
            known.iter().filter(|(_, path)| is_below(path)).map(|(slot, path)| (*slot, &path[steps.len()..])).collect();
        if below.is_empty() {
            let (kind, option) = (self.kind_of(check.object), format!("{within}{name}"));
            let is_ignored = self.catalog.lineage(kind).any(|kind| kind.ignores.contains_key(&option));
            if !is_ignored && !name.contains(HOLE) && self.catalog.may_matter(kind, check.rule, &option, check.scrutiny)
            {
                self.note_unread(check.object, &option, span);
            }
            return;
        }
        below.retain(|(_, rest)| !rest.is_empty());
        if !below.is_empty() {
            self.check_record(check, &below, &format!("{within}{name}."), &value);
        }
    }

    /// Gives the layer a guess for each option of `policy` that isn't read, or whose value isn't known.
    pub(super) fn name_unread(&mut self, layer: &mut Layer, policy: &Handle<'a>) {
        for held in self.all_held(policy, Slot::Unread) {
            layer.note_unread(&held.value.to_str().text);
        }
        let kind = self.kind_of(policy);
        if self.catalog.lineage(kind).any(|kind| !kind.query.is_empty()) {
            for (name, ..) in self.parameters(policy) {
                let mut read = paths(self.catalog.lineage(kind).flat_map(|kind| &kind.query));
                if read.all(|(_, path)| !path[0].eq_ignore_ascii_case(&name))
                    && self.catalog.may_matter(kind, None, &name, Scrutiny::Hinted)
                {
                    layer.note_unread(&name);
                }
            }
        }
        layer.assumptions.extend(self.setting_value(policy, Slot::Assumes).as_str().map(String::from));
        let is_unknown = |value: &Value<'a>| {
            value.is_opaque() && super::method_in(value).is_none()
                || matches!(value, Value::Cases(_))
                || value.object().is_some_and(|list| list.is_open())
        };
        let deciding = DECIDING.iter().filter(|_| layer.retry.is_some());
        for (slot, what) in deciding.chain(&[(Slot::ChecksStatus, "which statuses are raised")]).collect::<Vec<_>>() {
            if self.written(policy, *slot).is_some_and(|(value, _)| is_unknown(&value)) {
                layer.guess(format!("{what} can't be worked out for {}", layer.name));
            }
        }
    }
}
