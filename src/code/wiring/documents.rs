//! Files of settings, in YAML or JSON, as the records that a program gets from them.

use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;

use crate::code::eval::{Evaluator, Number, Shape, Str, Value};
use crate::model::{GapKind, Span, Text};
use crate::syntax::yaml::{self, Node};
use crate::syntax::{Allowance, Document, interpolate};

/// A template has the service's variables filled in, as a start script would do.
pub fn read_yaml<'a>(evaluator: &mut Evaluator<'a>, document: &Document, is_template: bool) -> Value<'a> {
    match yaml::parse(document).into_iter().next() {
        Some(Ok(node)) => value(evaluator, &node, is_template),
        Some(Err(error)) => unread(evaluator, error.span, &error.message),
        None => Value::UNKNOWN,
    }
}

/// Comments, bare keys and trailing commas are allowed.
pub fn read_json<'a>(evaluator: &mut Evaluator<'a>, document: &Document) -> Value<'a> {
    match jsonc_parser::parse_to_ast(document.text(), &Default::default(), &Default::default()) {
        Ok(parsed) => parsed.value.map_or(Value::UNKNOWN, |root| json_value(evaluator, &root, document)),
        Err(error) => {
            let place = document.span(error.range().start..error.range().end);
            unread(evaluator, place, &format!("invalid JSON: {}", error.kind()))
        }
    }
}

/// The program's own parser may take more than this one does, so it is no finding.
fn unread<'a>(evaluator: &Evaluator<'a>, place: Span, why: &str) -> Value<'a> {
    evaluator.gaps().add(GapKind::Syntax, place, format!("the settings in this file are unknown: {why}"));
    Value::UNKNOWN
}

fn json_value<'a>(evaluator: &mut Evaluator<'a>, json: &Json, document: &Document) -> Value<'a> {
    let place = |json: &Json| document.span(json.range().start..json.range().end);
    let text = |text: &str| Value::from_str(Str { text: text.into(), from: Some(place(json)), ..Str::default() });
    match json {
        Json::StringLit(written) => text(&written.value),
        Json::NumberLit(written) => Value::Number(text(written.value).as_number()),
        Json::BooleanLit(flag) => Value::Bool(flag.value),
        Json::Object(object) => {
            let record = evaluator.make(Shape::Record, place(json));
            for field in &object.properties {
                record.put(field.name.as_str(), json_value(evaluator, &field.value, document), place(&field.value));
            }
            record.value()
        }
        Json::Array(_) | Json::NullKeyword(_) => Value::UNKNOWN,
    }
}

fn value<'a>(evaluator: &mut Evaluator<'a>, node: &Node, is_template: bool) -> Value<'a> {
    match &node.value {
        yaml::Value::Map(entries) => {
            let record = evaluator.make(Shape::Record, node.span).value();
            for (key, inner) in entries.iter() {
                let inner_value = value(evaluator, inner, is_template);
                evaluator.set_member(&record, key.str().unwrap_or("").to_owned().into(), inner_value, inner.span);
            }
            record
        }
        yaml::Value::Scalar { text, plain } => {
            let text = if is_template { filled(evaluator, Text::new(&**text, node.span)) } else { text.to_string() };
            match (text.parse::<f64>(), text.parse::<bool>()) {
                (Ok(number), _) if *plain => Value::Number(Number { from: Some(node.span), ..Number::exactly(number) }),
                (_, Ok(flag)) if *plain => Value::Bool(flag),
                _ => Value::from_str(Str { text, from: Some(node.span), ..Str::default() }),
            }
        }
        yaml::Value::List(_) | yaml::Value::Null => Value::UNKNOWN,
    }
}

fn filled(evaluator: &mut Evaluator, text: Text) -> String {
    let names = text
        .value
        .split(['$', '{'])
        .skip(1)
        .filter_map(|rest| rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next());
    let given = names.filter_map(|name| {
        let value = evaluator.variable(name);
        (!value.is_nothing()).then(|| (name.to_owned(), Text::new(value.to_str().text, text.origin.clone())))
    });
    let variables = given.collect();
    interpolate::expand(&text, &variables, &|_| None, &Allowance::new(evaluator.gaps())).value
}
