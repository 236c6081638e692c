//! Strings and paths.

use rustc_hash::FxHashSet;

use super::super::budget::check_repeats;
use super::super::marked::Marked;
use super::collections::texts;
use super::{Answer, Args, Data, Engine, Value};
use crate::files::path;

/// What each part of a split string costs.
pub const PART_STEPS: usize = 4;

pub fn call(engine: &mut Engine, name: &str, args: Args) -> Answer {
    // Each part takes far more memory than its text, so parts are paid for before they are made.
    if matches!(name, "split" | "splitn" | "splitList") {
        engine.budget.spend(args.text(args.0.len().saturating_sub(1)).matches(&*args.text(0)).count() * PART_STEPS)?;
    }
    match reshape(name, args)? {
        None => rewrite(name, args),
        found => Ok(found),
    }
}

/// Functions that are applied to whole blocks of a manifest, and so keep each part's origin.
fn reshape(name: &str, args: Args) -> Answer {
    let subject = || match &args.last().data {
        Data::Str(text) => text.clone(),
        _ => Marked::from(args.text(args.0.len().saturating_sub(1)).into_owned()).into(),
    };
    let marked = match name {
        "indent" | "nindent" => {
            let subject = subject();
            check_repeats(subject.as_str().lines().count() + 1, args.count(0))?;
            let margin = " ".repeat(args.count(0));
            let starts = subject.as_str().match_indices('\n').map(|(at, _)| at + 1..at + 1);
            let first = if name == "nindent" { format!("\n{margin}") } else { margin.clone() };
            subject.splice(starts, &margin).splice(std::iter::once(0..0), &first)
        }
        "replace" => {
            let (subject, old, new) = (subject(), args.text(0), args.text(1));
            check_repeats(subject.as_str().matches(&*old).count(), new.len())?;
            subject.splice(subject.as_str().match_indices(&*old).map(|(at, _)| at..at + old.len()), &new)
        }
        "trim" | "trimAll" | "trimall" | "trimPrefix" | "trimSuffix" => {
            let (subject, cut) = (subject(), if name == "trim" { "".into() } else { args.text(0) });
            let text = subject.as_str();
            let letters: FxHashSet<char> = cut.chars().collect();
            let is_cut = |letter: char| if name == "trim" { letter.is_whitespace() } else { letters.contains(&letter) };
            let (rest, kept) = match name {
                "trimPrefix" => text.strip_prefix(&*cut).map_or((text, text), |rest| (rest, rest)),
                "trimSuffix" => (text, text.strip_suffix(&*cut).unwrap_or(text)),
                _ => (text.trim_start_matches(is_cut), text.trim_matches(is_cut)),
            };
            let start = text.len() - rest.len();
            subject.splice([0..start, start + kept.len()..text.len()], "")
        }
        _ => return Ok(None),
    };
    Ok(Some(marked.into()))
}

fn rewrite(name: &str, args: Args) -> Answer {
    let text = |index| args.text(index);
    let each = |change: fn(&str) -> String| {
        args.0.iter().filter(|value| !value.is_nil()).map(|value| change(&value.text())).collect::<Vec<_>>().join(" ")
    };
    let numbered = |parts: Vec<String>| {
        Value::map(parts.into_iter().enumerate().map(|(at, part)| (format!("_{at}"), part.into())))
    };
    Ok(Some(match name {
        "quote" => each(quote).into(),
        "squote" => each(|text| format!("'{text}'")).into(),
        "cat" => each(str::to_owned).into(),
        "toString" if args.get(0).as_str().is_some() => args.get(0).clone(),
        "toString" => args.get(0).text().into_owned().into(),
        "upper" => text(0).to_uppercase().into(),
        "lower" => text(0).to_lowercase().into(),
        "title" => capitalise(&text(0), |letter| !letter.is_alphanumeric() && letter != '_', str::to_uppercase).into(),
        "untitle" => capitalise(&text(0), char::is_whitespace, str::to_lowercase).into(),
        "camelcase" => capitalise(&text(0), is_separator, str::to_uppercase).replace(is_separator, "").into(),
        "snakecase" => separate_words(&text(0), '_').into(),
        "kebabcase" => separate_words(&text(0), '-').into(),
        "nospace" => text(0).replace(char::is_whitespace, "").into(),
        "contains" => text(1).contains(&*text(0)).into(),
        "hasPrefix" => text(1).starts_with(&*text(0)).into(),
        "hasSuffix" => text(1).ends_with(&*text(0)).into(),
        "trunc" if args.int(0) < 0 => {
            substring(&text(1), text(1).len().saturating_sub(args.int(0).unsigned_abs() as usize), usize::MAX).into()
        }
        "trunc" => substring(&text(1), 0, args.count(0)).into(),
        "substr" => substring(&text(2), args.count(0), usize::try_from(args.int(1)).unwrap_or(usize::MAX)).into(),
        "abbrev" if args.count(0) < 4 || text(1).len() <= args.count(0) => args.get(1).clone(),
        "abbrev" => format!("{}...", substring(&text(1), 0, args.count(0) - 3)).into(),
        "repeat" => {
            check_repeats(args.count(0), text(1).len())?;
            text(1).repeat(args.count(0)).into()
        }
        "join" => {
            check_repeats(args.get(1).items().len(), text(0).len())?;
            texts(args.get(1)).join(&text(0)).into()
        }
        "splitList" => Value::list(
            split(&text(1), &text(0), usize::MAX).into_iter().map(|part| Value { via: args.get(1).via, ..part.into() }),
        ),
        "split" => numbered(split(&text(1), &text(0), usize::MAX)),
        "splitn" => numbered(split(&text(2), &text(0), usize::try_from(args.int(1)).unwrap_or(usize::MAX))),
        "plural" => args.get(usize::from(args.int(2) != 1)).clone(),
        "base" => path::file_name(text(0).trim_end_matches('/')).into(),
        "dir" => clean_path(text(0).trim_end_matches(|letter| letter != '/')).into(),
        "clean" => clean_path(&text(0)).into(),
        "ext" => path::file_name(&text(0)).rsplit_once('.').map_or(String::new(), |(_, end)| format!(".{end}")).into(),
        "isAbs" => text(0).starts_with('/').into(),
        _ => return Ok(None),
    }))
}

pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn substring(text: &str, start: usize, end: usize) -> &str {
    text.get(text.floor_char_boundary(start)..text.floor_char_boundary(end)).unwrap_or("")
}

fn split(text: &str, separator: &str, limit: usize) -> Vec<String> {
    if separator.is_empty() {
        text.chars().map(String::from).collect()
    } else {
        text.splitn(limit, separator).map(String::from).collect()
    }
}

fn is_separator(letter: char) -> bool {
    matches!(letter, '_' | '-' | ' ')
}

/// Changes the first letter of each word.
fn capitalise(text: &str, ends_word: fn(char) -> bool, change: fn(&str) -> String) -> String {
    let words = text.split_inclusive(ends_word).map(|word| word.split_at(word.ceil_char_boundary(1)));
    words.map(|(first, rest)| change(first) + rest).collect()
}

fn separate_words(text: &str, separator: char) -> String {
    let letters: Vec<char> = text.chars().collect();
    let mut result = String::new();
    for (index, &letter) in letters.iter().enumerate() {
        let starts_word = |before: &char| {
            before.is_lowercase()
                || before.is_alphanumeric() && letters.get(index + 1).is_some_and(|next| next.is_lowercase())
        };
        if letter.is_uppercase() && letters[..index].last().is_some_and(starts_word) {
            result.push(separator);
        }
        result.push(if is_separator(letter) { separator } else { letter.to_ascii_lowercase() });
    }
    result
}

fn clean_path(text: &str) -> String {
    match path::join("", text.trim_start_matches('/')) {
        Some(clean) if text.starts_with('/') => format!("/{clean}"),
        Some(clean) if clean.is_empty() => ".".into(),
        clean => clean.unwrap_or_else(|| text.trim_end_matches('/').into()),
    }
}
