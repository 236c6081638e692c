//! A library object's settings: what is written, what the environment gives, and what the model's defaults are.

use super::{Evaluator, Given, Handle, Held, Library, Number, Shape, Str, Value};
use crate::code::eval::machine::MOST_SETTINGS;
use crate::code::models::{Conditional, Literal, NOT_MODELLED, Selector, Slot, Type, Version};
use crate::model::{FOREVER, Outcomes, Seconds, Setting, Span, UNLIMITED};

pub(super) fn literal<'a>(literal: &Literal) -> Value<'a> {
    match literal {
        Literal::Bool(flag) => Value::Bool(*flag),
        Literal::Number(number) => Value::number(*number),
        Literal::Text(text) => Value::text(text),
    }
}

impl<'a> Evaluator<'a> {
    pub fn library_object(&mut self, kind: &'a Type, name: &str, made: Option<Span>, span: Span) -> Handle<'a> {
        kind.usage.note();
        let object = self.make(Shape::Record, span);
        let (original, pending, deadline, held) = Default::default();
        let library = Library {
            kind,
            name: name.into(),
            made,
            foreign: false,
            policy: (kind, None),
            original,
            pending,
            deadline,
            held,
        };
        object.write().library = Some(Box::new(library));
        object
    }

    pub fn copy_of(&mut self, object: &Handle<'a>, span: Span) -> Handle<'a> {
        let copy = self.make(Shape::Record, span);
        let library = object.read().library.clone().map(|library| Library {
            original: Some(object.clone()),
            deadline: None,
            ..*library
        });
        copy.write().library = library.map(Box::new);
        copy
    }

    pub fn kind_of(&self, object: &Handle<'a>) -> &'a Type {
        object.read().library.as_ref().map_or_else(|| self.catalog.type_named(""), |library| library.kind)
    }

    /// A new object of the model's type `id`, made because of what is written at `span`.
    pub fn object_of_type(&mut self, id: &str, span: Span) -> Handle<'a> {
        self.library_object(self.catalog.type_named(id), id, Some(span), span)
    }

    /// Whether the object is of the model's type `id`, or of one that is like it.
    pub fn is_a(&self, object: &Handle<'a>, id: &str) -> bool {
        self.catalog.lineage(self.kind_of(object)).any(|kind| kind.id == id)
    }

    /// Whether the value is such an object.
    pub fn is_of(&self, value: &Value<'a>, id: &str) -> bool {
        value.object().is_some_and(|object| self.is_a(object, id))
    }

    /// The setting that is in force.
    pub fn held(&mut self, object: &Handle<'a>, slot: Slot) -> Option<Held<'a>> {
        let of_slot =
            |library: &Library<'a>| library.held.iter().rfind(|held| held.slot == slot && held.span.is_some()).cloned();
        let written = object.read().library.as_deref().and_then(of_slot);
        match written {
            Some(held) => Some(Held { value: self.forced_value(object, slot).unwrap_or(held.value), ..held }),
            None => self.unwritten(object, slot),
        }
    }

    /// What another setting makes of this one, whatever is written for it.
    fn forced_value(&mut self, object: &Handle<'a>, slot: Slot) -> Option<Value<'a>> {
        let kind = self.kind_of(object);
        let package = self.catalog.package_of(kind);
        let mut conditional = self.catalog.lineage(kind).flat_map(|kind| &kind.when);
        let when = conditional
            .find(|when| when.forced && when.defaults.contains_key(&slot) && self.applies(when, object, package))?;
        Some(literal(&when.defaults[&slot]))
    }

    pub fn setting_value(&mut self, object: &Handle<'a>, slot: Slot) -> Value<'a> {
        self.held(object, slot).map_or(Value::Missing, |held| held.value)
    }

    pub fn flag(&mut self, object: &Handle<'a>, slot: Slot) -> bool {
        self.setting_value(object, slot).truth().no.is_empty()
    }

    /// Every written value of a setting, else its default.
    pub fn all_held(&mut self, object: &Handle<'a>, slot: Slot) -> Vec<Held<'a>> {
        let mut written = Vec::new();
        if let Some(library) = &object.read().library {
            written.extend(library.held.iter().filter(|held| held.slot == slot && held.span.is_some()).cloned());
        }
        if written.is_empty() { Vec::from_iter(self.unwritten(object, slot)) } else { written }
    }

    /// What holds for a setting that the code doesn't write.
    fn unwritten(&mut self, object: &Handle<'a>, slot: Slot) -> Option<Held<'a>> {
        let (kind, foreign, implied) = object.read().library.as_ref().map(|library| {
            (library.kind, library.foreign, library.held.iter().rfind(|held| held.slot == slot).cloned())
        })?;
        let may_be_set = || match slot {
            Slot::Attempts | Slot::Wait => self.can_retry(kind),
            _ => matches!(slot, Slot::Timeout | Slot::BaseUrl | Slot::Host | Slot::Headers),
        };
        if foreign && may_be_set() {
            return Some(Held { slot, value: Value::UNKNOWN, span: Some(object.span()), scale: 1.0 });
        }
        if implied.is_none() && !kind.provides.may_have(slot) {
            return None;
        }
        let outside = (self.overridden(object, kind, slot))
            .or_else(|| self.in_query(object, kind, slot))
            .or_else(|| self.in_environment(object, kind, slot))
            .or_else(|| self.in_configuration(object, kind, slot));
        let held = outside.or(implied).or_else(|| self.default_of(object, kind, slot))?;
        if held.value.as_str() == Some(NOT_MODELLED) {
            return Some(Held { value: Value::UNKNOWN, span: object.made().or(Some(object.span())), ..held });
        }
        Some(held)
    }

    /// A wrapper that only limits time has no count for unseen code to set.
    fn can_retry(&self, kind: &'a Type) -> bool {
        let has_count = |kind: &Type| {
            let is_count = |slot: &Slot| matches!(slot, Slot::Attempts | Slot::Retries);
            kind.options.keys().chain(kind.args.keys()).chain(kind.defaults.keys()).any(is_count)
        };
        let mut lineage = self.catalog.lineage(kind);
        lineage.any(|kind| kind.protocol.is_some() || kind.advice.stop_retrying.is_some() || has_count(kind))
    }

    fn overridden(&mut self, object: &Handle<'a>, kind: &'a Type, slot: Slot) -> Option<Held<'a>> {
        let name = self.catalog.lineage(kind).find_map(|kind| kind.overrides.get(&slot))?;
        let (value, span) = self.member_with_place(&object.first_of_copies(), name)?;
        Some(Held { slot, value, span: Some(span), scale: 1.0 })
    }

    fn in_query(&mut self, object: &Handle<'a>, kind: &'a Type, slot: Slot) -> Option<Held<'a>> {
        let selector = self.catalog.lineage(kind).find_map(|kind| kind.query.get(&slot))?;
        let parameters = self.parameters(object);
        let is_named = |name: &str| selector.paths.iter().any(|path| path[0].eq_ignore_ascii_case(name));
        let unknown = || {
            let (text, span) = self.written(object, Slot::Parameters)?;
            text.as_str().is_none().then_some((Value::UNKNOWN, span))
        };
        let found = parameters.into_iter().rfind(|(name, ..)| is_named(name)).map(|(_, value, span)| (value, span));
        found.or_else(unknown).map(|(value, span)| Held { slot, value, span: Some(span), scale: selector.scale })
    }

    /// The `name=value` pairs in a client's address and in its `parameters`.
    pub(super) fn parameters(&mut self, client: &Handle<'a>) -> Vec<(String, Value<'a>, Span)> {
        let mut found = Vec::new();
        for held in [Slot::BaseUrl, Slot::Host, Slot::Parameters].map(|slot| self.held(client, slot)).iter().flatten() {
            let (Some(span), text) = (held.span, held.value.to_str()) else { continue };
            // What comes before the query may be a password.
            let is_url = held.slot != Slot::Parameters && text.text.contains("://");
            let pairs = if is_url { text.text.rsplit_once('?').map_or("", |(_, query)| query) } else { &text.text };
            let pairs = pairs.replace("%20", " ").replace("%3D", "=").replace("%3d", "=");
            for pair in pairs.split(['&', ';', ' ', '\'']) {
                let mut parts = pair.rsplit('=');
                let (Some(value), Some(name)) = (parts.next(), parts.next()) else { continue };
                let value = match value.to_ascii_lowercase().parse() {
                    Ok(flag) => Value::Bool(flag),
                    Err(_) => Value::from_str(Str { text: value.into(), ..text.clone() }),
                };
                found.push((name.trim_start_matches("-c").trim_start_matches('-').into(), value, span));
            }
        }
        found
    }

    fn in_environment(&mut self, object: &Handle<'a>, kind: &'a Type, slot: Slot) -> Option<Held<'a>> {
        let selector = self.catalog.lineage(kind).find_map(|kind| kind.env.get(&slot))?;
        selector.paths.iter().find_map(|path| {
            let name = match path[0].strip_suffix('*') {
                Some(start) => format!("{start}{}", self.setting_value(object, Slot::Service).as_str()?.to_uppercase()),
                None => path[0].clone(),
            };
            // A file that the repository lacks could set it, but that is too rare to doubt every default for.
            let value = Some(self.variable(&name))
                .filter(|value| value.truth().yes == Outcomes::ALL && !matches!(value, Value::Cases(_)))?;
            Some(Held { slot, span: value.to_str().from.or(Some(object.span())), value, scale: selector.scale })
        })
    }

    pub(super) fn default_of(&mut self, object: &Handle<'a>, kind: &'a Type, slot: Slot) -> Option<Held<'a>> {
        let package = self.catalog.package_of(kind);
        let found = self.catalog.lineage(kind).find_map(|kind| {
            let mut conditional =
                kind.when.iter().filter(|when| when.defaults.contains_key(&slot) && !asks_for_itself(when, slot));
            let applies = conditional.find(|when| self.applies(when, object, package));
            applies.map_or(&kind.defaults, |when| &when.defaults).get(&slot)
        });
        found.map(|value| Held { slot, value: literal(value), span: None, scale: 1.0 })
    }

    pub(super) fn applies(&mut self, when: &'a Conditional, object: &Handle<'a>, package: &'a str) -> bool {
        self.in_versions(when.package.as_deref().unwrap_or(package), when.versions.as_ref().map(|range| &range.0))
            && when.given.iter().all(|(slot, wanted)| match wanted {
                Literal::Text(any) if any == "*" => self.written(object, *slot).is_some(),
                Literal::Text(pattern) if let Some(start) = pattern.strip_suffix('*') => {
                    self.setting_value(object, *slot).to_str().text.starts_with(start)
                }
                wanted => {
                    let (wanted, value) = (literal(wanted), self.setting_value(object, *slot));
                    wanted.same(&value) || value.flattened().iter().any(|item| wanted.same(item))
                }
            })
    }

    /// With no version in the repository, the newest is assumed.
    pub(super) fn in_versions(&mut self, package: &'a str, range: Option<&semver::VersionReq>) -> bool {
        range.is_none_or(|range| range.matches(&self.version(package).unwrap_or(Version::new(u64::MAX, 0, 0))))
    }

    /// Writes a setting. With no `span` it counts as a default.
    pub fn set(&mut self, object: &Handle<'a>, slot: Slot, value: Value<'a>, span: Option<Span>) {
        self.hold(object, Held { slot, value, span, scale: 1.0 });
    }

    /// Puts `new` in the place of one of a setting's values.
    pub fn replace(&mut self, object: &Handle<'a>, slot: Slot, old: &Value<'a>, new: Value<'a>) {
        let mut object = object.write();
        let held = object.library.iter_mut().flat_map(|library| &mut library.held);
        held.filter(|held| held.slot == slot && held.value.same(old)).for_each(|held| held.value = new.clone());
    }

    pub(super) fn set_selected(
        &mut self,
        object: &Handle<'a>,
        slot: Slot,
        selector: &Selector,
        (value, span): Given<'a>,
    ) {
        let mut lineage = self.catalog.lineage(self.kind_of(object));
        let value = match value {
            Value::Null => lineage.find_map(|kind| kind.nothing_is.get(&slot)).map_or(Value::Null, literal),
            value => value,
        };
        let value =
            if selector.inverted && !matches!(value, Value::Missing) { value.truth().negated().value() } else { value };
        let value = match value
            .as_number()
            .exact()
            .filter(|_| self.catalog.lineage(self.kind_of(object)).any(|kind| kind.zero_is_default))
        {
            Some(0.0) => return,
            Some(..0.0) => Value::number(0.0),
            _ => value,
        };
        self.hold(object, Held { slot, value, span: Some(span), scale: selector.scale });
    }

    pub fn hold(&mut self, object: &Handle<'a>, mut held: Held<'a>) {
        let given = held.value.likeliest().clone();
        let is_plain_record = given.object().is_some_and(|record| record.is_collection() && record.items().is_none());
        match (held.slot, &given) {
            (_, Value::Missing) => return,
            (Slot::Path | Slot::Url, _) if self.is_callable(&given) => return,
            (Slot::Path, Value::Object(router)) if router.is_library() => return,
            (Slot::Function | Slot::Fallback | Slot::Callback | Slot::Watcher, _)
                if !self.is_callable(&given) && !self.is_library_function(&given) =>
            {
                return;
            }
            (slot, Value::Object(other))
                if other.is_library() && !slot.holds_objects() && !self.is_callable(&given) =>
            {
                return self.absorb(object, other);
            }
            (slot, _) if is_plain_record && !slot.holds_objects() && slot != Slot::Headers => return,
            (Slot::Timeout | Slot::Deadline, Value::Object(pair)) => {
                held.value = pair.items().and_then(|mut both| both.pop()).unwrap_or_default()
            }
            (Slot::Timeout | Slot::Deadline | Slot::Jitter | Slot::Methods | Slot::Value | Slot::Default, _) => {}
            (_, Value::Null) => return,
            (Slot::Attempts, Value::Number(count)) if count.high < 0.0 => held.value = Value::number(FOREVER),
            (Slot::Retries, _) => {
                let attempts = held.value.as_number().combine(Number::exactly(1.0), |retries, first| {
                    if retries < 0.0 { FOREVER } else { retries + first }
                });
                (held.slot, held.value) = (Slot::Attempts, Value::Number(attempts));
            }
            _ => {}
        }
        if let (Slot::Attempts, Some(span)) = (held.slot, held.span) {
            self.note_may_retry(object, span);
        }
        if self.repeats_set_up(object, &held) {
            return;
        }
        let place = held.span.unwrap_or(object.span());
        if let Some(library) = &mut object.write().library {
            library.held.retain(|known| {
                known.slot != held.slot || known.span.is_some() != held.span.is_some() || held.slot.accumulates()
            });
            if library.held.len() < MOST_SETTINGS {
                library.held.push(held);
            } else {
                self.report_limit(place, MOST_SETTINGS, "settings of one object");
            }
        }
    }

    /// Code that nothing known calls often leads to the set-up that start-up ran. It is another way in, not a second layer.
    fn repeats_set_up(&self, object: &Handle<'a>, new: &Held<'a>) -> bool {
        if !matches!(new.slot, Slot::Around | Slot::Within) || self.mode().starting {
            return false;
        }
        let made = |value: &Value<'a>| match value {
            Value::Function(closure) => Some((closure.function.span, closure.scope.clone())),
            other => other.object().map(|object| (object.span(), object.clone())),
        };
        let Some((place, _)) = made(&new.value) else { return false };
        let is_earlier_twin = |known: &Held<'a>| {
            (known.slot, known.span) == (new.slot, new.span)
                && made(&known.value).is_some_and(|(at, home)| at == place && self.is_older_than_entry(&home))
        };
        object.read().library.iter().flat_map(|library| &library.held).any(is_earlier_twin)
    }

    /// Takes in all of another object's settings, its defaults too.
    pub fn absorb(&mut self, object: &Handle<'a>, other: &Handle<'a>) {
        let Some(source) = other.read().library.clone().filter(|_| object != other) else { return };
        let declared = self
            .catalog
            .lineage(source.kind)
            .flat_map(|kind| kind.defaults.keys().chain(kind.when.iter().flat_map(|when| when.defaults.keys())));
        let mut slots: Vec<Slot> = declared.copied().chain(source.held.iter().map(|held| held.slot)).collect();
        let may_retry = source.foreign && (self.protocol_of(other).is_none() || slots.contains(&Slot::On));
        slots.extend(source.foreign.then_some(Slot::Timeout));
        slots.extend(may_retry.then_some([Slot::Attempts, Slot::Wait]).into_iter().flatten());
        slots.sort();
        slots.dedup();
        let sets_policy = slots.contains(&Slot::Attempts) && source.policy.0.advice.stop_retrying.is_some();
        for held in slots.into_iter().flat_map(|slot| self.all_held(other, slot)).collect::<Vec<_>>() {
            self.hold(object, held);
        }
        if let Some(library) = object.write().library.as_mut().filter(|_| sets_policy) {
            library.policy = source.policy;
        }
    }

    /// A time limit. `None`, `false` and zero turn it off.
    pub fn limit(&mut self, object: &Handle<'a>, slot: Slot) -> Setting<Seconds> {
        let Some(held) = self.held(object, slot) else { return Setting::Unset };
        let seconds = match (&held.value, held.number().exact()) {
            (Value::Null | Value::Bool(false), _) | (_, Some(..=0.0)) => Some(FOREVER),
            // A limit that some path takes away is none on that path.
            (Value::Cases(cases), _) if is_sometimes_off(cases) => Some(FOREVER),
            (Value::Text(text), None) => crate::syntax::duration::parse(&text.text, held.scale),
            (_, seconds) => seconds,
        };
        held.setting(seconds)
    }

    pub fn count(&mut self, object: &Handle<'a>, slot: Slot) -> Setting<u32> {
        let Some(held) = self.held(object, slot) else { return Setting::Unset };
        held.setting(held.value.as_number().exact().map(|count| count.clamp(0.0, f64::from(UNLIMITED)) as u32))
    }
}

fn is_sometimes_off(cases: &[(Outcomes, Value)]) -> bool {
    let values = || cases.iter().map(|(_, value)| value);
    values().any(|value| matches!(value, Value::Null))
        && values().all(|value| matches!(value, Value::Null | Value::Number(_)))
}

/// A default can't rest on its own value.
fn asks_for_itself(when: &Conditional, slot: Slot) -> bool {
    when.given.get(&slot).is_some_and(|wanted| !matches!(wanted, Literal::Text(any) if any == "*"))
}
