//! Shell text as simple commands and words. Nothing is run.

use super::interpolate::{Expander, Variables, closing};
use super::{Allowance, Document};
use crate::model::{HOLE, Text};

/// Each simple command's words as written, without comments and redirections. A `case` pattern ends in `)`,
/// and the head of a function is its name and `()`.
pub fn commands(document: &Document) -> Vec<Vec<Text>> {
    let text = document.text();
    let (mut commands, mut words) = (Vec::new(), Vec::new());
    let (mut offset, mut here_end, mut subshells, mut patterns_end) = (0, None, 0, 0);
    while let Some(letter) = text[offset..].chars().next() {
        let rest = &text[offset..];
        let redirection = rest.strip_prefix(|letter: char| letter.is_ascii_digit() || letter == '&').unwrap_or(rest);
        offset += if letter == '#' {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(length) = continuation(rest) {
            length
        } else if redirection.starts_with(['<', '>']) && !rest.starts_with("&&") {
            let target = redirection.trim_start_matches(['<', '>', '&', '-', ' ']);
            let length = word_length(target);
            if redirection.starts_with("<<") && !redirection.starts_with("<<<") {
                here_end = Some(target[..length].trim_matches(['"', '\'']));
            }
            rest.len() - target.len() + length
        } else if let Some(length) = function_head(rest, &words) {
            let name = words.pop();
            words.clear();
            commands.push(name.into_iter().chain([Text::new("()", document.origin(offset..offset + 1))]).collect());
            length
        } else if "\n;&|()".contains(letter) {
            if letter == ')' && subshells == 0 {
                words.push(Text::new(")", document.origin(offset..offset + 1)));
            }
            subshells = (subshells + i32::from(letter == '(') - i32::from(letter == ')')).max(0);
            if letter == '|' && offset >= patterns_end {
                patterns_end = offset + patterns_length(rest);
            }
            if letter != '|' || !text[patterns_end..].starts_with(')') {
                commands.extend((!words.is_empty()).then(|| std::mem::take(&mut words)));
            }
            here_end.take_if(|_| letter == '\n').map_or(1, |end| here_document_length(rest, end))
        } else if letter.is_whitespace() {
            letter.len_utf8()
        } else {
            let length = word_length(rest);
            words.push(Text::new(&rest[..length], document.origin(offset..offset + length)));
            length
        };
    }
    commands.extend((!words.is_empty()).then_some(words));
    commands
}

/// The words of `text` where no shell runs: quotes count, but operators and variables don't.
pub fn split(text: &Text) -> Vec<Text> {
    let words = shlex::split(&text.value).unwrap_or_else(|| vec![HOLE.into()]);
    words.into_iter().map(|word| Text::new(word, text.origin.clone())).collect()
}

/// Each value that `words` give to any of these options, as `--name value` or `--name=value`.
pub fn option_values<'w, W>(words: &'w [W], text: fn(&W) -> &str, names: &[&str]) -> impl Iterator<Item = &'w str> {
    words.iter().enumerate().filter_map(move |(index, word)| match text(word).split_once('=') {
        Some((name, value)) => names.contains(&name).then_some(value),
        None => words.get(index + 1).filter(|_| names.contains(&text(word))).map(text),
    })
}

/// A written word with its quotes removed and its variables put in. A command's output is a hole.
pub fn expand(word: &Text, variables: &Variables, allowance: &Allowance) -> Text {
    let mut expander = Expander::new(word, variables, &|_| None, allowance);
    let (mut value, mut rest, mut quote) = (String::new(), word.value.as_str(), None);
    while let Some(letter) = rest.chars().next() {
        rest = &rest[letter.len_utf8()..];
        match letter {
            '"' | '\'' if quote.is_none() => quote = Some(letter),
            _ if quote == Some(letter) => quote = None,
            _ if quote == Some('\'') => value.push(letter),
            '\\' if quote.is_none() || rest.starts_with(['"', '$', '\\', '`', '\n', '\r']) => {
                let mut letters = rest.strip_prefix('\r').unwrap_or(rest).chars();
                value.extend(letters.next().filter(|escaped| *escaped != '\n'));
                rest = letters.as_str();
            }
            '`' | '$' if letter == '`' || rest.starts_with('(') => {
                let end = if letter == '`' { rest.find('`') } else { closing(rest, '(', ')') };
                rest = end.map_or("", |end| &rest[end + 1..]);
                value.push(HOLE);
            }
            '$' => {
                let (found, after) = expander.reference(rest, 0);
                value.push_str(found.trim_matches('"'));
                rest = after;
            }
            _ => value.push(letter),
        }
    }
    Text::new(value, expander.origin)
}

/// As [`expand`], but a variable outside quotes can give several words, or none.
pub fn fields(word: &Text, variables: &Variables, allowance: &Allowance) -> Vec<Text> {
    let expanded = expand(word, variables, allowance);
    if !word.value.starts_with('$') || word.value.contains(['"', '\'']) {
        return vec![expanded];
    }
    expanded.value.split_whitespace().map(|field| Text::new(field, expanded.origin.clone())).collect()
}

/// The script inside a word's first `$(…)`.
pub fn substitution(word: &Text) -> Option<Text> {
    let rest = &word.value[word.value.find("$(")? + 1..];
    Some(Text::new(&rest[1..closing(rest, '(', ')')?], word.origin.clone()))
}

/// If `words` and the start of `text` are `name()` or `function name`, how much of `text` that takes.
fn function_head(text: &str, words: &[Text]) -> Option<usize> {
    let has_keyword = matches!(words, [keyword, _] if keyword.value == "function");
    match text.strip_prefix("()") {
        Some(_) => (has_keyword || words.len() == 1).then_some(2),
        None => (has_keyword && text.starts_with(['{', '\n'])).then_some(0),
    }
}

fn continuation(text: &str) -> Option<usize> {
    ["\\\n", "\\\r\n"].iter().find(|ending| text.starts_with(**ending)).map(|ending| ending.len())
}

/// How much of `text` could be the patterns of a `case`, as in `web|api)`.
fn patterns_length(text: &str) -> usize {
    text.find(|letter: char| !letter.is_alphanumeric() && !"-_*|\"'".contains(letter)).unwrap_or(text.len())
}

fn here_document_length(text: &str, end: &str) -> usize {
    let body: usize = text.split_inclusive('\n').take_while(|line| line.trim() != end).map(str::len).sum();
    text[body..].find('\n').map_or(text.len(), |length| (body + length).max(1))
}

fn word_length(text: &str) -> usize {
    let (mut offset, mut quote) = (0, None);
    while let Some(letter) = text[offset..].chars().next() {
        let rest = &text[offset + letter.len_utf8()..];
        let ends = letter.is_whitespace() || ";&|()<>".contains(letter) || continuation(&text[offset..]).is_some();
        match letter {
            _ if quote == Some(letter) => quote = None,
            _ if quote == Some('\'') => {}
            _ if quote.is_none() && ends => return offset,
            '"' | '\'' | '`' if quote.is_none() => quote = Some(letter),
            '\\' => offset += rest.chars().next().map_or(0, char::len_utf8),
            '$' | '=' if rest.starts_with('(') && (letter == '$' || quote.is_none()) => {
                offset += closing(rest, '(', ')').map_or(rest.len(), |end| end + 1)
            }
            '$' if rest.starts_with('{') => offset += closing(rest, '{', '}').map_or(rest.len(), |end| end + 1),
            _ => {}
        }
        offset += letter.len_utf8();
    }
    offset
}
