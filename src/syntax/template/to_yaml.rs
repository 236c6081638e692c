//! `toYaml`. It quotes as Go's library does, since `tpl` often reads the result, and marks each scalar with its line.

use super::marked::{Mark, Marked};
use super::value::{Data, Value, typed};

pub fn to_yaml(value: &Value) -> Marked {
    let mut out = Marked::default();
    write(&mut out, value, 0);
    let length = out.as_str().len();
    if out.as_str().ends_with('\n') { out.splice(std::iter::once(length - 1..length), "") } else { out }
}

/// Writes whole lines; the first is already indented.
fn write(out: &mut Marked, value: &Value, indent: usize) {
    let margin = |index: usize| " ".repeat(if index == 0 { 0 } else { indent });
    if !is_block(value) {
        out.push(&scalar(value, indent.max(2)), Mark::via(value.source()));
        return out.push_plain("\n");
    }
    for (index, item) in value.items().iter().enumerate() {
        out.push_plain(&format!("{}- ", margin(index)));
        write(out, item, indent + 2);
    }
    for (index, (key, item)) in value.entries().iter().enumerate() {
        out.push_plain(&format!("{}{}:", margin(index), one_line(key)));
        let inner = if is_block(item) && !item.is_map() { indent } else { indent + 2 };
        out.push_plain(&if is_block(item) { format!("\n{:inner$}", "") } else { " ".into() });
        write(out, item, inner);
    }
}

fn is_block(value: &Value) -> bool {
    matches!(value.data, Data::List(_) | Data::Map(_)) && value.is_true()
}

fn scalar(value: &Value, indent: usize) -> String {
    match &value.data {
        Data::Nil => "null".into(),
        Data::List(_) => "[]".into(),
        Data::Map(_) => "{}".into(),
        Data::Float(number) => number.to_string(),
        Data::Str(text) => literal_block(text.as_str(), indent).unwrap_or_else(|| one_line(text.as_str())),
        Data::Bool(_) | Data::Int(_) => value.text().into(),
    }
}

fn literal_block(text: &str, indent: usize) -> Option<String> {
    let is_special = |letter: char| letter.is_control() && letter != '\n';
    if !text.contains('\n') || text.contains(" \n") || text.ends_with(' ') || text.contains(is_special) {
        return None;
    }
    let (body, ending) = match text.strip_suffix('\n') {
        Some(body) => (body, if body.is_empty() || body.ends_with('\n') { "+" } else { "" }),
        None => (text, "-"),
    };
    let header = format!("|{}{ending}", if text.starts_with([' ', '\n']) { "2" } else { "" });
    let lines =
        body.split('\n').map(|line| if line.is_empty() { "\n".into() } else { format!("\n{:indent$}{line}", "") });
    Some(std::iter::once(header).chain(lines).collect())
}

fn one_line(text: &str) -> String {
    let is_date = text.len() == 10
        && text.split('-').map(|part| part.parse::<u16>().map(|_| part.len())).eq([Ok(4), Ok(2), Ok(2)]);
    if typed(text).is_some() || is_date || text.contains(char::is_control) {
        return serde_json::Value::from(text).to_string();
    }
    let needs_quotes = text.starts_with(|first| "#,[]{}&*!|>'\"%@` ".contains(first))
        || text.ends_with([' ', ':'])
        || matches!(text, "-" | "?")
        || ["- ", "? ", "---", "..."].iter().any(|start| text.starts_with(start))
        || text.contains(": ")
        || text.contains(" #");
    if needs_quotes { format!("'{}'", text.replace('\'', "''")) } else { text.into() }
}
