//! `print` and `printf`.

use super::super::budget::check_size;
use super::strings::quote;
use super::{Answer, Args, Data, Engine, Value, type_name};

pub fn call(_: &mut Engine, name: &str, args: Args) -> Answer {
    Ok(Some(match name {
        "print" if args.0.len() == 1 && args.get(0).as_str().is_some() => args.get(0).clone(),
        "print" => print(args.0).into(),
        "println" => (args.0.iter().map(Value::text).collect::<Vec<_>>().join(" ") + "\n").into(),
        "printf" => printf(&args.text(0), args.from(1))?.into(),
        _ => return Ok(None),
    }))
}

/// A space goes between two values when neither is a string.
fn print(values: &[Value]) -> String {
    let mut result = String::new();
    for (index, value) in values.iter().enumerate() {
        if index > 0 && value.as_str().is_none() && values[index - 1].as_str().is_none() {
            result.push(' ');
        }
        result.push_str(&value.text());
    }
    result
}

fn printf(mut format: &str, values: &[Value]) -> Result<String, String> {
    let (mut result, mut next, mut reordered) = (String::new(), 0, false);
    while let Some((before, after)) = format.split_once('%') {
        result.push_str(before);
        let (mut flags, rest) =
            after.split_at(after.find(|letter| !"+-# .*[]0123456789".contains(letter)).unwrap_or(after.len()));
        let mut letters = rest.chars();
        let verb = letters.next().unwrap_or('%');
        format = letters.as_str();
        if let Some((plain, position)) = flags.strip_suffix(']').and_then(|flags| flags.split_once('[')) {
            (flags, next, reordered) = (plain, position.parse().unwrap_or(1_usize).saturating_sub(1), true);
        }
        // Each star takes a width or a precision from the values.
        let mut flags = flags.to_string();
        while let Some(size) = values.get(next).filter(|_| flags.contains('*')) {
            (flags, next) = (flags.replacen('*', &size.text(), 1), next + 1);
        }
        match values.get(next) {
            _ if verb == '%' => result.push('%'),
            Some(value) => {
                result.push_str(&padded(value, verb, &flags)?);
                next += 1;
            }
            None => result.push_str(&format!("%!{verb}(MISSING)")),
        }
        check_size(result.len())?;
    }
    result.push_str(format);
    if next < values.len() && !reordered {
        result.push_str(&format!("%!(EXTRA {})", values[next..].iter().map(with_type).collect::<Vec<_>>().join(", ")));
    }
    Ok(result)
}

fn padded(value: &Value, verb: char, flags: &str) -> Result<String, String> {
    let (width, precision) =
        flags.split_once('.').map_or((flags, None), |(width, digits)| (width, Some(digits.parse().unwrap_or(0))));
    let digits = width.trim_start_matches(['+', '-', '#', ' ']);
    let text = convert(value, verb, precision).unwrap_or_else(|| format!("%!{verb}({})", with_type(value)));
    let missing = digits.parse().unwrap_or(0_usize).saturating_sub(text.chars().count());
    check_size(missing)?;
    Ok(if width.contains('-') {
        text + &" ".repeat(missing)
    } else {
        (if digits.starts_with('0') { "0" } else { " " }).repeat(missing) + &text
    })
}

/// `None` where Go would print a complaint in place of the value.
fn convert(value: &Value, verb: char, precision: Option<u8>) -> Option<String> {
    let precision = precision.map(usize::from);
    Some(match (verb, &value.data) {
        ('s', Data::Str(text)) => text.as_str().chars().take(precision.unwrap_or(usize::MAX)).collect(),
        ('v', _)
        | ('s', Data::List(_) | Data::Map(_))
        | ('d', Data::Int(_))
        | ('t', Data::Bool(_))
        | ('g', Data::Float(_)) => value.text().into(),
        ('q', Data::Str(text)) => quote(text.as_str()),
        ('q', Data::List(list)) => {
            format!("[{}]", list.0.iter().map(|item| quote(&item.text())).collect::<Vec<_>>().join(" "))
        }
        ('f', Data::Float(number)) => format!("{number:.*}", precision.unwrap_or(6)),
        ('x', Data::Int(number)) => format!("{number:x}"),
        ('o', Data::Int(number)) => format!("{number:o}"),
        ('T', _) => type_name(value).into(),
        _ if value.is_unknown() => value.text().into(),
        _ => return None,
    })
}

fn with_type(value: &Value) -> String {
    if value.is_nil() { value.text().into() } else { format!("{}={}", type_name(value), value.text()) }
}
