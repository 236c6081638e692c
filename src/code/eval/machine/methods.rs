//! The methods of text that values pass through.

use super::text::{formatted, to_number};
use super::{Arguments, Event, Host, Machine, Str, Truth, Value};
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
            ("partition", Some(separator))
                if let Some((start, end)) =
                    text.text.split_once(separator).filter(|(start, _)| !start.contains(HOLE)) =>
            {
                self.list([start, separator, end].map(|piece| changed(piece.into())).into(), span)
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
}
