//! Makes text from the scanned repository safe to print. Every output passes through here.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::files::{Files, path};
use crate::model::{FileId, HOLE};

pub const MASK: &str = "***";

const SECRET_NAME: &str = r"(?:password|passwd|passphrase|pwd|secret|token|credentials?|authorization|salt|requirepass|[_.-]pass|(?:api|access|secret|private|account|auth|signing|master|license|encryption)[_-]?key|(?-i:_KEY))";
const QUOTED: &str = r#""(?:[^"\\]|\\.)+"|'[^']+'|`[^`]+`"#;
const BARE: &str = r#"[^\s"'`,;&]+"#;

/// The first group of each is the secret.
static SECRETS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let patterns = [
        r#"://[^\s:/]*:([^\s"]+)@"#.into(),
        r#"://([^\s:/@"']{16,})@"#.into(),
        r#"(?:^|[\s"'=`])[\w.-]+:([^\s/"'`]+)@[\w(]"#.into(),
        format!(
            r#"{SECRET_NAME}["'\]]*(?:\s*:\s*\w+\s+=|\s*(?::=|=>|:-|[=:]))\s*((?:bearer |basic )?(?:{QUOTED}|{BARE}))"#
        ),
        format!(r#"{SECRET_NAME}["'\])]*\s*(?:,|\|\||\?\?| or )\s*(?:default\s*=\s*)?({QUOTED})"#),
        format!(r#"{SECRET_NAME}["']?,\s*"?value"?:\s*({QUOTED}|{BARE})"#),
        format!(r#"(?:--[\w-]*|\w+header\s+[\w-]*|^\s*env\s+\w*){SECRET_NAME}\s+({QUOTED}|{BARE})"#),
        format!(
            r#"(?:(?:redis|valkey)-cli\b.*?-a|mongo\w*\b.*?[\s"']-p|curl\b.*?[\s"'](?:-u|--user))["']?[\s,]+({QUOTED}|{BARE})"#
        ),
        format!(r#"(?:mysql|mariadb).*?[\s"'](?-i:-p)({QUOTED}|{BARE})"#),
        format!(r#"auth\s*[=(]+\s*(?:{QUOTED}|\w+)\s*,\s*({QUOTED})"#),
        r"\b(?-i:Bearer|Basic) +([\w.~+/=-]{8,})".into(),
        r"(?-i)\b((?:[sr]k[-_]|gsk_|gh[pousr]_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w.-]{16,})".into(),
    ];
    // ASCII classes compile many times faster, and names of secrets are ASCII.
    let compile = |pattern: String| {
        let pattern = pattern.replace(r"\w", "[0-9a-z_]").replace(r"\b", r"(?-u:\b)");
        Regex::new(&format!("(?i){pattern}")).expect("the pattern is valid")
    };
    patterns.into_iter().map(compile).collect()
});

/// Masks passwords and secret-looking values, and replaces what a terminal would obey.
pub fn clean(text: &str) -> String {
    Cleaner::of(text).text()
}

pub struct Cleaner<'a> {
    text: &'a str,
    hidden: Vec<Range<usize>>,
}

impl<'a> Cleaner<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut hidden = Vec::new();
        if may_hold_secret(text) {
            let found = SECRETS.iter().flat_map(|pattern| pattern.captures_iter(text)).filter_map(|found| found.get(1));
            hidden
                .extend(found.filter(|value| !is_reference(value.as_str())).map(|value| unquoted(text, value.range())));
        }
        Self { text, hidden }
    }

    /// In an environment file or a Secret, every value is hidden.
    pub fn of_line(files: &'a Files, file: FileId, number: usize) -> Self {
        let line = files.line(file, number).unwrap_or("");
        let mut cleaner = Self::of(line);
        if holds_only_secrets(files, file, number) && !line.trim().is_empty() {
            let name_end = line.find(['=', ':']).map_or(0, |separator| separator + 1);
            cleaner.hidden.push(line.len() - line[name_end..].trim_start().len()..line.len());
        }
        cleaner
    }

    pub fn text(&self) -> String {
        self.up_to(self.text.len())
    }

    /// The clean form of the text before `end`.
    pub fn up_to(&self, end: usize) -> String {
        let (mut shown, mut was_hidden) = (String::new(), false);
        for (offset, letter) in self.text.char_indices().take_while(|(offset, _)| *offset < end) {
            let is_hidden = self.hidden.iter().any(|range| range.contains(&offset));
            match (is_hidden, was_hidden) {
                (true, true) => {}
                (true, false) => shown.push_str(MASK),
                (false, _) => shown.push(harmless(letter)),
            }
            was_hidden = is_hidden;
        }
        shown
    }
}

/// Most text has none of these, and then the patterns needn't be compiled.
fn may_hold_secret(text: &str) -> bool {
    const SIGNS: &[&str] = &[
        "@",
        "pass",
        "pwd",
        "secret",
        "token",
        "credential",
        "auth",
        "salt",
        "key",
        "-cli",
        "curl",
        "mongo",
        "mysql",
        "mariadb",
        "bearer",
        "basic",
    ];
    let text = text.to_ascii_lowercase().replace("proxy_pass", "");
    let mut words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-.".contains(letter));
    SIGNS.iter().any(|sign| text.contains(sign)) || words.any(|word| word.len() >= 19)
}

/// Code that fetches a secret gives none away.
fn is_reference(value: &str) -> bool {
    let is_name = |name: &str| name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.".contains(letter));
    let variable = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    variable.is_some_and(is_name)
        || value.ends_with(['(', '[']) && is_name(&value[..value.len() - 1])
        || ["process.env.", "os.environ", "self.", "this.", "settings.", "config."]
            .iter()
            .any(|from| value.starts_with(from))
}

fn unquoted(text: &str, value: Range<usize>) -> Range<usize> {
    if text[value.clone()].starts_with(['"', '\'', '`']) { value.start + 1..value.end - 1 } else { value }
}

fn holds_only_secrets(files: &Files, file: FileId, number: usize) -> bool {
    let name = path::file_name(files.path(file));
    if !matches!(path::extension(name), "yaml" | "yml" | "json" | "tpl") {
        let is_code = matches!(path::extension(name), "js" | "mjs" | "cjs" | "ts" | "py" | "go");
        return !is_code
            && name.split(['.', '-', '_']).any(|word| matches!(word, "env" | "envrc" | "secret" | "secrets"));
    }
    let in_document = |number| files.line(file, number).filter(|line| !line.starts_with("---"));
    let mut document = (1..number).rev().map_while(in_document).chain((number..).map_while(in_document));
    document.any(|line| {
        let mut words = line.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        matches!((words.next(), words.next()), (Some("kind"), Some("Secret")) | (Some("secretGenerator"), _))
    })
}

/// Control characters can redraw a terminal or start a CI command, and direction marks can reorder a line.
fn harmless(letter: char) -> char {
    match letter {
        HOLE => '…',
        '\t' => letter,
        '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}' => char::REPLACEMENT_CHARACTER,
        _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
        _ => letter,
    }
}
