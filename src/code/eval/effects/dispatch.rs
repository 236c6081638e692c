//! Applies library models to calls.

use super::settings::literal;
use super::{Arguments, Evaluator, Handle, Invocation, Mark, Value};
use crate::code::ir::Name;
use crate::code::models::{CallRule, Selector, Slot, Type, last_part};
use crate::model::{FileId, HOLE, Span};

/// A call of a library's function or method.
pub(super) struct Called<'c, 'a> {
    pub name: &'c str,
    pub receiver: Value<'a>,
    pub arguments: &'c Arguments<'a>,
    pub span: Span,
    pub mark: Mark,
}

/// What a function or a method belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Owner {
    /// The function's own name says so.
    Package,
    /// The type at this address, or one that it is like.
    Type(*const Type),
    Answer,
    Any,
}

impl<'a> Evaluator<'a> {
    fn rule_named(&mut self, name: &str) -> Option<&'a CallRule> {
        let catalog = self.catalog;
        catalog
            .rules(name)
            .find(|rule| self.in_versions(catalog.package(rule.model), rule.versions.as_ref().map(|range| &range.0)))
    }

    fn remembered_rule(
        &mut self,
        key: (Owner, Name),
        find: impl FnOnce(&mut Self) -> Option<&'a CallRule>,
    ) -> Option<&'a CallRule> {
        self.host.rules.get(&key).copied().unwrap_or_else(|| {
            let rule = find(self);
            self.host.rules.insert(key, rule);
            rule
        })
    }

    fn rule_for(&mut self, name: Name) -> Option<&'a CallRule> {
        self.remembered_rule((Owner::Package, name), |this| this.rule_named(&name))
    }

    fn method_rule(&mut self, kind: &'a Type, name: Name) -> Option<&'a CallRule> {
        self.remembered_rule((Owner::Type(kind), name), |this| {
            this.catalog.lineage(kind).find_map(|kind| this.rule_named(&format!("{}#{name}", kind.id)))
        })
    }

    fn rule_of_any(&mut self, name: Name) -> Option<&'a CallRule> {
        self.remembered_rule((Owner::Any, name), |this| this.rule_named(&format!("any#{name}")))
    }

    pub(super) fn call_library(&mut self, name: Name, arguments: Arguments<'a>, span: Span, mark: Mark) -> Value<'a> {
        let called = Called { name: &name, receiver: Value::Missing, arguments: &arguments, span, mark };
        if let Some(rule) = self.rule_for(name) {
            return self.apply(rule, called);
        }
        if let Some(package) = name.strip_suffix(HOLE) {
            let rule = self.rule_named(&format!("{package}{}", likeliest_verb(&arguments)));
            let sent = rule.and_then(|rule| self.send_with_any_method(rule, called));
            return sent.unwrap_or_else(|| self.call_unmodelled(&Value::Named(name), name, &arguments, span));
        }
        if let Some(kind) = self.catalog.constructor(&name) {
            self.note_modelled(&name);
            let object = self.new_object(kind, &called, kind.options_at.as_ref());
            self.read_arguments(&object, &kind.args, kind.options_at.as_ref(), &called);
            self.note_unread_arguments(&object, None, &called);
            return object.value();
        }
        let result = self.call_unmodelled(&Value::Named(name), name, &arguments, span);
        match &arguments.positional[..] {
            _ if !matches!(result, Value::Unknown(_)) => result,
            // A helper that takes only a function, such as a cache or an error catcher, mostly hands it back.
            [(function, _)] if self.is_callable(function) => {
                self.note_wrapped_unseen(function);
                function.clone()
            }
            [(function, _)] if self.takes_url(function) => function.clone(),
            _ => Value::Made(name),
        }
    }

    fn takes_url(&mut self, function: &Value<'a>) -> bool {
        let rule = match function {
            Value::Named(name) => self.rule_for(*name),
            Value::Part(client, method) => self.method_rule(self.kind_of(client), *method),
            _ => None,
        };
        rule.is_some_and(|rule| rule.does.is_some() && rule.args.contains_key(&Slot::Url))
    }

    pub(super) fn call_library_method(
        &mut self,
        object: &Handle<'a>,
        path: Name,
        arguments: &Arguments<'a>,
        span: Span,
        mark: Mark,
    ) -> Option<Value<'a>> {
        let kind = self.kind_of(object);
        let name = if path.starts_with(HOLE) { likeliest_verb(arguments).into() } else { path };
        let rule = self.method_rule(kind, name);
        let called = Called { name: &path, receiver: object.value(), arguments, span, mark };
        match (rule, path.rsplit_once('.')) {
            _ if name != path => self.send_with_any_method(rule?, called),
            (Some(rule), _) => Some(self.apply(rule, called)),
            (None, Some((record, "get"))) => {
                let stored = object.get(format!("{record}.{}", arguments.at(0).as_str()?));
                Some(stored.unwrap_or_default())
            }
            (None, _) => {
                if let Some(export) = self.export_of(object, &path) {
                    return Some(self.call(&export, arguments.clone(), span));
                }
                self.note_unread_method(object, &called);
                self.host.framework.given_to_unread_method(self, arguments, span);
                let is_fluent = self.catalog.lineage(kind).any(|kind| kind.fluent);
                (is_fluent && !asks_a_question(last_part(&path))).then(|| object.value())
            }
        }
    }

    /// Code that picks a client's function by the name of an HTTP method, where that isn't known.
    fn send_with_any_method(&mut self, rule: &'a CallRule, called: Called<'_, 'a>) -> Option<Value<'a>> {
        rule.args.get(&Slot::Url)?;
        let (subject, base) = self.read_call(rule, &called);
        self.set(&subject, Slot::Method, Value::UNKNOWN, Some(called.span));
        Some(self.act(rule, called, subject, base))
    }

    /// Calls the object itself: a client, a policy that decorates a function, or a function that it has decorated.
    pub(super) fn call_library_object(
        &mut self,
        object: &Handle<'a>,
        this: Option<&Value<'a>>,
        arguments: Arguments<'a>,
        span: Span,
        mark: Mark,
    ) -> Value<'a> {
        if let Some((function, _)) = self.written(object, Slot::Function) {
            if self.queues_when_called(object) {
                return Value::UNKNOWN;
            }
            return self.under_policy(object, self.mark(), span, &mut |evaluator| {
                let mut arguments = arguments.clone();
                evaluator.prepend_given(object, &mut arguments, span);
                let result = evaluator.call_on(&function, this, arguments, span, evaluator.mark());
                let is_job = evaluator.kind_of(object).layer == Some(crate::code::models::LayerWord::Job);
                if is_job && evaluator.traits.errors_are_values {
                    evaluator.raise_returned(result, span)
                } else {
                    result
                }
            });
        }
        if let Some(result) = self
            .call_library_method(object, "()".into(), &arguments, span, mark)
            .filter(|result| result.object() != Some(object))
        {
            return result;
        }
        let Some((function, _)) = arguments.positional.first().filter(|_| object.is_library()) else {
            return Value::UNKNOWN;
        };
        let pending =
            object.read().library.as_ref().and_then(|library| Some((library.pending?, library.original.clone())));
        let subject = self.copy_of(object, span);
        self.set(&subject, Slot::Function, function.clone(), Some(span));
        match pending {
            Some((pending, original)) => {
                self.set(&subject, Slot::Value, function.clone(), Some(span));
                let receiver = original.map_or(Value::Missing, Value::Object);
                let name = object.read().library.as_ref().map_or("".into(), |library| library.name);
                super::shared_action(
                    pending,
                    self,
                    &Invocation { name: &name, receiver, subject, arguments: &arguments, span, mark },
                )
            }
            None if self.is_wrapper(&object.value()) && self.is_callable(function) => {
                self.decorate_or_run(&subject, &arguments, span)
            }
            None => Value::UNKNOWN,
        }
    }

    /// Most policies decorate the function that they are given; one in the mode `runs` runs it.
    fn decorate_or_run(&mut self, decorated: &Handle<'a>, arguments: &Arguments<'a>, span: Span) -> Value<'a> {
        if self.setting_value(decorated, Slot::Mode).as_str() != Some("runs") {
            return decorated.value();
        }
        let rest = Arguments { positional: arguments.positional[1..].to_vec(), ..arguments.clone() };
        self.call(&decorated.value(), rest, span)
    }

    /// Arguments that the object itself passes first, as a partial function or a bound task does.
    pub(super) fn prepend_given(&mut self, object: &Handle<'a>, arguments: &mut Arguments<'a>, span: Span) {
        if let Some((given, _)) = self.written(object, Slot::Arguments) {
            let first = match given.as_str() {
                Some(types) => {
                    types.split_whitespace().map(|id| self.shared_instance(self.catalog.type_named(id))).collect()
                }
                None if matches!(given, Value::Bool(true)) => vec![object.value()],
                None => given.object().and_then(Handle::items).unwrap_or_default(),
            };
            arguments.positional.splice(0..0, first.into_iter().map(|value| (value, span)));
            let named =
                given.object().into_iter().flat_map(Handle::entries).map(|(name, value, span)| (name, (value, span)));
            arguments.named.splice(0..0, named);
        }
    }

    pub(super) fn answer_method(
        &mut self,
        receiver: &Value<'a>,
        name: Name,
        arguments: &Arguments<'a>,
        span: Span,
        mark: Mark,
    ) -> Option<Value<'a>> {
        match self.remembered_rule((Owner::Answer, name), |this| this.rule_named(&format!("answer#{name}"))) {
            Some(rule) => {
                Some(self.apply(rule, Called { name: &name, receiver: receiver.clone(), arguments, span, mark }))
            }
            None => Some(self.member(receiver, name, span)).filter(|member| !matches!(member, Value::Unknown(_))),
        }
    }

    pub(super) fn is_method_of_any(&mut self, name: Name) -> bool {
        self.rule_of_any(name).is_some()
    }

    /// A method that values of every kind have, such as a promise's `then`.
    pub(super) fn call_method_of_any(
        &mut self,
        receiver: &Value<'a>,
        name: Name,
        arguments: &Arguments<'a>,
        span: Span,
        mark: Mark,
    ) -> Option<Value<'a>> {
        let rule = self.rule_of_any(name)?;
        Some(self.apply(rule, Called { name: &name, receiver: receiver.clone(), arguments, span, mark }))
    }

    pub(super) fn library_member(&mut self, object: &Handle<'a>, path: Name) -> Value<'a> {
        let kind = self.kind_of(object);
        match (object.get(path), self.catalog.lineage(kind).find_map(|kind| kind.members.get(&*path))) {
            (Some(stored), _) => stored,
            (_, Some(slot @ (Slot::Path | Slot::Method))) if self.flag(object, Slot::Inbound) => {
                self.request_part(*slot)
            }
            (_, Some(Slot::Signal)) => object.value(),
            (_, Some(slot)) => self.held(object, *slot).map_or(Value::UNKNOWN, |held| held.value),
            (None, None) => {
                let known = self.own_status(object, &path).or_else(|| self.export_of(object, &path));
                known.unwrap_or_else(|| Value::Part(object.clone(), path))
            }
        }
    }

    /// What else a package exports, where the package is itself a client.
    fn export_of(&mut self, object: &Handle<'a>, path: &str) -> Option<Value<'a>> {
        let kind = self.kind_of(object);
        // A module that is a client too gets a place from its first call, but is written in no file.
        let is_module = object.made().is_none() || object.span() == Span::start_of(FileId(0));
        if kind.instances.is_empty() || !is_module {
            return None;
        }
        let name = format!("{}.{path}", self.catalog.package(kind.model));
        let is_export = self.catalog.knows(&name)
            || self.catalog.instance(&name).is_some_and(|other| other.id != kind.id)
            || self.catalog.caught_by(kind.model, &name).is_some();
        is_export.then(|| self.library_value(&name))
    }

    fn new_object(&mut self, kind: &'a Type, called: &Called<'_, 'a>, options_at: Option<&Selector>) -> Handle<'a> {
        let object = self.library_object(kind, called.name, Some(called.span), called.span);
        let insertion = self.insertion(called.arguments, options_at, called.span);
        object.write().library.iter_mut().for_each(|library| library.policy.1 = Some(insertion));
        if self.catalog.lineage(kind).any(|kind| kind.protocol.is_some() || kind.defaults.contains_key(&Slot::PoolSize))
            && !self.mode().replaying
        {
            self.note_client(&object);
        }
        self.note_made(&object);
        object
    }

    /// The object that a rule works on, and the one that it was called on.
    fn subject(&mut self, rule: &'a CallRule, called: &Called<'_, 'a>) -> (Handle<'a>, Option<Handle<'a>>) {
        let chosen =
            rule.on.as_ref().map(|on| self.selected(on, called).pop().map_or(Value::Missing, |(value, _)| value));
        let base = chosen.as_ref().unwrap_or(&called.receiver).object().filter(|object| object.is_library()).cloned();
        let base = match (&rule.makes, &rule.becomes) {
            // What it is given to work on was set up by code that wasn't followed.
            (None, Some(id)) if base.is_none() && chosen.as_ref().is_some_and(Value::is_opaque) => {
                self.foreign_instance(self.catalog.type_named(id), called.span).object().cloned()
            }
            (Some(_), Some(id)) => Some(self.turned_into(id, base.as_ref(), called)),
            _ => base,
        };
        let subject = match (&rule.makes, &rule.becomes, &base) {
            (Some(id), ..) => {
                let object = self.new_object(self.catalog.type_named(id), called, rule.options_at.as_ref());
                if let Some(base) = base.as_ref().filter(|_| rule.adds.is_none()) {
                    self.inherit(&object, base);
                }
                object
            }
            (_, Some(id), Some(base)) => self.turned_into(id, Some(base), called),
            (_, _, Some(base)) if rule.does.is_none() => base.clone(),
            (_, _, Some(base)) => self.copy_of(base, called.span),
            (_, id, None) => self.library_object(
                self.catalog.type_named(id.as_deref().unwrap_or("")),
                called.name,
                None,
                called.span,
            ),
        };
        (subject, base)
    }

    /// A copy of `base` that is of the type `id`; with no base, a new one.
    fn turned_into(&mut self, id: &str, base: Option<&Handle<'a>>, called: &Called<'_, 'a>) -> Handle<'a> {
        let kind = self.catalog.type_named(id);
        let Some(base) = base else { return self.new_object(kind, called, None) };
        let (object, was) = (self.copy_of(base, called.span), self.kind_of(base));
        if self.catalog.lineage(was).all(|known| known.id != kind.id) {
            object.write().library.iter_mut().for_each(|library| library.kind = kind);
            if self.catalog.lineage(kind).all(|known| known.id != was.id) {
                self.absorb(&object, base);
            }
        }
        object
    }

    fn inherit(&mut self, object: &Handle<'a>, base: &Handle<'a>) {
        let Some(parent) = base.read().library.clone() else { return };
        self.host
            .clients
            .used
            .extend(parent.made.filter(|_| object.read().library.as_ref().is_some_and(|own| own.made != parent.made)));
        let kind = self.kind_of(object);
        if self.catalog.lineage(kind).any(|kind| kind.id == parent.kind.id) {
            let mut object = object.write();
            let own = object.library.as_ref().map(|own| (own.made, own.policy));
            let (made, policy) = own.unwrap_or((parent.made, parent.policy));
            object.library = Some(Box::new(super::Library::with_origin(*parent, kind, made, policy)));
        } else if kind.layer == Some(crate::code::models::LayerWord::Job) && self.flag(base, Slot::Reconnects) {
            // A queue has the retries of the connection that it was given, and those are not its jobs'.
            let queue = self.copy_of(base, base.span());
            super::options::forget(&queue, Slot::Retries);
            super::options::forget(&queue, Slot::Reconnects);
            self.absorb(object, &queue);
        } else {
            self.absorb(object, base);
        }
    }

    fn apply(&mut self, rule: &'a CallRule, called: Called<'_, 'a>) -> Value<'a> {
        if rule.each.is_none() && rule.each_member.is_none() {
            return self.apply_once(rule, called);
        }
        for (parts, span) in self.items_for(rule, &called) {
            let (arguments, receiver) = (&Arguments::of(parts, span), called.receiver.clone());
            self.apply_once(rule, Called { arguments, receiver, span, mark: self.mark(), ..called });
        }
        if rule.makes.is_some() { self.subject(rule, &called).0.value() } else { Value::UNKNOWN }
    }

    /// The arguments of each use of a rule that holds for several items, and where that item is written.
    fn items_for(&mut self, rule: &'a CallRule, called: &Called<'_, 'a>) -> Vec<(Vec<Value<'a>>, Span)> {
        let [lists, tables] = [&rule.each, &rule.each_member].map(|at| at.as_ref().map(|at| self.selected(at, called)));
        let placed = |item: Value<'a>| (item.object().map_or(called.span, Handle::span), item);
        let items = lists.iter().flatten().flat_map(|(list, _)| list.flattened()).map(placed);
        let mut all: Vec<_> = items.map(|(span, item)| (vec![item], span)).collect();
        for (table, _) in tables.iter().flatten() {
            for (name, _, span) in table.object().map_or(Vec::new(), Handle::entries) {
                let member = self.member(table, name, span);
                all.extend(self.is_callable(&member).then(|| (vec![member, Value::text(name)], span)));
            }
        }
        all
    }

    fn apply_once(&mut self, rule: &'a CallRule, called: Called<'_, 'a>) -> Value<'a> {
        let (subject, base) = self.read_call(rule, &called);
        self.act(rule, called, subject, base)
    }

    /// The object that a rule works on, with the settings that the call gives it; and the one that it was called on.
    pub(super) fn read_call(
        &mut self,
        rule: &'a CallRule,
        called: &Called<'_, 'a>,
    ) -> (Handle<'a>, Option<Handle<'a>>) {
        rule.usage.note();
        self.note_retry_method(called.name, called.span, true);
        let (subject, base) = self.subject(rule, called);
        let span = called.span;
        if let Some(shared) = rule.starts_from.as_ref().and_then(|id| self.existing_shared(id)) {
            shared.object().into_iter().for_each(|shared| self.absorb(&subject, shared));
        }
        rule.implies.iter().for_each(|(slot, value)| self.set(&subject, *slot, literal(value), None));
        rule.with.iter().for_each(|(slot, value)| self.set(&subject, *slot, literal(value), Some(span)));
        for (given, span) in rule.absorbs.iter().flat_map(|absorbs| self.selected(absorbs, called)).collect::<Vec<_>>()
        {
            for other in given.flattened() {
                match other.object() {
                    Some(other) => self.absorb(&subject, other),
                    None if matches!(other, Value::Unknown(_)) => self.doubt_options(&subject, span),
                    None => {}
                }
            }
        }
        self.read_arguments(&subject, &rule.args, rule.options_at.as_ref(), called);
        self.note_unread_arguments(&subject, Some(rule), called);
        for (configure, _) in
            rule.configures.iter().flat_map(|configures| self.selected(configures, called)).collect::<Vec<_>>()
        {
            if self.is_callable(&configure) {
                let result = self.call(&configure, Arguments::from_framework([subject.value()], span), span);
                result.object().into_iter().for_each(|result| self.absorb(&subject, result));
            }
        }
        if let (Some(list), Some(base)) = (rule.adds, &base) {
            self.set(base, list, subject.value(), Some(span));
            self.note_effect_on(base);
        }
        (subject, base)
    }

    pub(super) fn act(
        &mut self,
        rule: &'a CallRule,
        called: Called<'_, 'a>,
        subject: Handle<'a>,
        base: Option<Handle<'a>>,
    ) -> Value<'a> {
        let receiver = base.map_or(called.receiver, Value::Object);
        match rule.does.as_deref().and_then(|name| super::action(self.host.framework, name)) {
            Some(action) => {
                let Called { name, arguments, span, mark, .. } = called;
                let value =
                    action(self, &Invocation { name: last_part(name), receiver, subject, arguments, span, mark });
                // A loop over items neither waits for what its function gives, nor makes a promise of it.
                if rule.does.as_deref() != Some("each") {
                    self.surface_as_library(name, mark);
                }
                value
            }
            None if rule.adds.is_some() => receiver,
            None => subject.value(),
        }
    }
}

/// Methods that send a body take one more argument.
fn likeliest_verb(arguments: &Arguments) -> &'static str {
    if arguments.positional.len() > 2 { "put" } else { "get" }
}

/// `isCanceled` and `has_next` give an answer, where a builder's other methods give the builder.
fn asks_a_question(method: &str) -> bool {
    let rest = ["is", "Is", "has", "Has"].iter().find_map(|start| method.strip_prefix(start));
    rest.is_some_and(|rest| rest.starts_with(|letter: char| letter == '_' || letter.is_uppercase()))
}
