//! The methods of text, lists and records that values pass through.

use super::text::{formatted, to_number};
use super::{Arguments, Event, Handle, Host, Machine, Shape, Str, Truth, Value};
use crate::code::ir::Operator;
use crate::model::{HOLE, Span};

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn text_method(
        &mut self,
        receiver: &Value<'a>,
        name: &str,
        arguments: &Arguments<'a>,
        span: Span,
    ) -> Option<Value<'a>> {
        let (text, first) = (receiver.to_str(), arguments.at(0));
        let changed = |new: String| Value::from_str(Str { text: new, ..text.clone() });
        let part = first.as_str();
        let known =
            |holds: bool| Truth::of(holds.then_some(true).or((!text.text.contains(HOLE)).then_some(false))).value();
        Some(match (name.to_ascii_lowercase().as_str(), part) {
            ("tostring" | "string" | "encode" | "decode" | "total_seconds" | "tofixed" | "get_secret_value", _) => {
                receiver.clone()
            }
            ("toint" | "tolong" | "todouble", _) => to_number(receiver),
            ("strip" | "trim" | "rstrip" | "trimend" | "removesuffix", _) => {
                changed(text.text.trim().trim_end_matches(part.unwrap_or("/")).into())
            }
            ("lstrip" | "trimstart" | "removeprefix", Some(part)) => changed(text.text.trim_start_matches(part).into()),
            ("lower" | "tolowercase" | "tolower" | "lowercase", _) => changed(text.text.to_lowercase()),
            ("upper" | "touppercase" | "toupper" | "uppercase", _) => changed(text.text.to_uppercase()),
            ("replace" | "replaceall", Some(old)) if !old.is_empty() => {
                changed(text.text.replace(old, &arguments.at(1).to_str().text))
            }
            ("replace" | "replaceall", None) => receiver.clone(),
            ("format" | "formatted", _) => formatted(receiver, &arguments.values().cloned().collect::<Vec<_>>()),
            ("concat", _) => self.binary(Operator::Add, receiver, &first, span),
            ("equals" | "equalsignorecase", _) => self.binary(Operator::Equal, receiver, &first, span),
            ("isempty" | "isblank", _) => receiver.truth().negated().value(),
            ("startswith", Some(part)) => {
                H::observe(self, Event::TestedEqual(receiver, &first));
                known(text.text.starts_with(part))
            }
            ("endswith", Some(part)) => known(text.text.ends_with(part)),
            ("includes" | "contains", Some(part)) => known(text.text.contains(part)),
            ("split", Some(separator))
                if !separator.is_empty() && (receiver.as_str().is_some() || H::is_request_path(self, &text)) =>
            {
                self.list(text.text.split(separator).map(|piece| changed(piece.into())).collect(), span)
            }
            ("join", _) => Value::from_str(first.object()?.items()?.iter().enumerate().fold(
                Str::default(),
                |mut whole, (index, item)| {
                    whole.text.push_str(if index == 0 { "" } else { &text.text });
                    whole.append(&item.to_str());
                    whole
                },
            )),
            _ => return None,
        })
    }

    pub(in crate::code::eval) fn collection_method(
        &mut self,
        object: &Handle<'a>,
        name: &str,
        arguments: &Arguments<'a>,
        span: Span,
    ) -> Option<Value<'a>> {
        if !object.is_collection() {
            return None;
        }
        let (first, second) = (arguments.at(0), arguments.at(1));
        let is_list = matches!(object.read().shape, Shape::List(_));
        Some(match (name.to_ascii_lowercase().as_str(), is_list) {
            ("includes" | "contains" | "has" | "containskey", _) => {
                first.test(|item| self.contains(&object.value(), item)).value()
            }
            ("get" | "pop" | "getordefault" | "getvalueordefault", false) => {
                let default = if matches!(second, Value::Missing) { Value::Null } else { second };
                self.record_value(object, &first)
                    .map_cases(|value| if matches!(value, Value::Missing) { default.clone() } else { value.clone() })
            }
            ("setdefault" | "putifabsent", false) if first.as_str().is_some_and(|key| object.get(key).is_some()) => {
                self.record_value(object, &first)
            }
            ("set" | "put" | "setdefault" | "putifabsent" | "append" | "add", false)
                if arguments.positional.len() == 2 =>
            {
                self.set_index(&object.value(), &first, second.clone(), span);
                second
            }
            ("update" | "putall", false) => {
                for (other, _) in &arguments.positional {
                    if other.object().map_or(other.is_opaque(), Handle::is_open) {
                        self.leave_open(object);
                    }
                    other
                        .object()
                        .into_iter()
                        .flat_map(Handle::entries)
                        .for_each(|(key, value, span)| self.store(object, key, value, span));
                }
                if arguments.open.is_some() {
                    self.leave_open(object);
                }
                arguments.named.iter().for_each(|(key, (value, span))| self.store(object, *key, value.clone(), *span));
                Value::Missing
            }
            ("values" | "items" | "entries", false) => {
                let entries = self.working_entries(&object.value());
                let entry = |(key, value)| if name == "values" { value } else { self.list(vec![key, value], span) };
                let items = entries?.into_iter().map(entry).collect();
                let list = self.list(items, span);
                list.object()?.open_if(true);
                list
            }
            ("copy" | "clone" | "slice" | "tolist" | "toarray", _) => self.shallow_copy(&object.value(), span),
            ("append" | "push" | "add" | "extend", true) => {
                self.grow(
                    object,
                    arguments
                        .values()
                        .flat_map(|item| if name == "extend" { item.flattened() } else { vec![item.clone()] })
                        .collect(),
                    span,
                );
                Value::UNKNOWN
            }
            ("shift" | "popleft" | "pop" | "splice", true) => {
                H::observe(self, Event::Drained(object));
                Value::UNKNOWN
            }
            ("join", true) => return self.text_method(&first, "join", &Arguments::of([object.value()], span), span),
            _ => return None,
        })
    }

    /// Start-up code builds lists that matter, such as routes. What a request adds is not known.
    fn grow(&mut self, list: &Handle<'a>, added: Vec<Value<'a>>, span: Span) {
        H::observe(self, Event::Grew(list, span));
        self.leave_open(list);
        if !self.flow.mode.starting && self.is_shared(list) {
            return;
        }
        // A summary repeats assignments, but not this.
        if self.flow.mode.starting && list.born() <= self.log.horizon {
            self.note_effect_on(list);
        }
        self.shared_writes += u32::from(self.is_shared(list));
        if let Shape::List(items) = &mut list.write().shape {
            items.extend(added);
            self.cut_items(items, span);
        }
    }

    /// `a + b` and `a | b`, for lists, records and library policies.
    pub(super) fn join_objects(
        &mut self,
        operator: Operator,
        left: &Value<'a>,
        right: &Value<'a>,
        span: Span,
    ) -> Value<'a> {
        if let Some(joined) = H::join_library_objects(self, operator, left, right, span) {
            return joined;
        }
        match (left.object(), right.object()) {
            (Some(one), _) | (_, Some(one)) if one.is_library() || one.definition().is_some() => one.value(),
            (Some(a), Some(b)) if a.items().is_some() && b.items().is_some() => {
                self.spend((a.size() + b.size()) as u32, span);
                self.list([left.flattened(), right.flattened()].concat(), span)
            }
            (Some(one), _) | (_, Some(one)) if one.is_collection() && one.items().is_none() => {
                let merged = self.make(Shape::Record, span);
                self.collection_method(&merged, "update", &Arguments::of([left.clone(), right.clone()], span), span);
                merged.value()
            }
            _ => Value::UNKNOWN,
        }
    }
}
