//! Rewrites what Docker takes and the parser doesn't, and keeps every offset.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

static EMPTY_ENTRYPOINT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?im-u)^([ \t]*ENTRYPOINT[ \t]+)\[( *)\]"));
/// A `RUN` with its continued lines. The group is its script, after any flags.
static RUN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[ \t]*(?i-u:RUN)(?:[ \t]|\\\r?\n|--[^ \t\n]+)+((?:.*\\[ \t]*\r?\n)*.*\n)"));
static HERE_DOCUMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)(?:^|[ \t])[0-9]*<<-?[ \t]*["']?([A-Za-z0-9_.-]+)"#));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

pub fn for_parser(text: &str) -> String {
    without_here_documents(EMPTY_ENTRYPOINT.replace_all(text, "$1\"$2\"").into_owned())
}

/// The parser takes a here-document only as the first word of a `RUN`, and would read any other as instructions.
fn without_here_documents(mut text: String) -> String {
    let mut from = 0;
    // A shift in a script looks like a marker too, and must not cost a search of the whole file.
    let mut ahead: FxHashSet<String> = text.lines().map(|line| line.trim().into()).collect();
    while let Some(script) = RUN.captures_at(&text, from).and_then(|run| run.get(1)) {
        let (mut unread, mut end) = (script.end(), script.end());
        for marker in HERE_DOCUMENT.captures_iter(script.as_str()) {
            let Some(length) = ahead.get(&marker[1]).and_then(|last| length_through(&text[end..], last)) else {
                ahead.remove(&marker[1]);
                continue;
            };
            end += length;
            if marker.get_match().start() == 0 {
                unread = end;
            }
        }
        let blanks: String = text[unread..end].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        text.replace_range(unread..end, &blanks);
        from = end;
    }
    text
}

/// The length of a here-document with the line that ends it.
fn length_through(text: &str, delimiter: &str) -> Option<usize> {
    let mut length = 0;
    let is_last = |line: &str| {
        length += line.len();
        line.trim() == delimiter
    };
    text.split_inclusive('\n').any(is_last).then_some(length)
}
