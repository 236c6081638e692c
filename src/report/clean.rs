//! Makes text from the scanned repository safe to print. Every output passes through here.

use std::sync::{LazyLock, OnceLock};

use regex::bytes::Regex;

use crate::files::{Files, path};
use crate::model::{FileId, HOLE};

const MASK: &str = "***";

const SECRET_NAME: &str = r"(?:password|passwd|passphrase|pwd|secret|token|credentials?|authorization|salt|requirepass|[_.-]pass|(?:api|access|secret|private|account|auth|signing|master|license|encryption)[_-]?key|(?-i:_KEY))";
const QUOTED: &str = r#""(?:[^"\\]|\\.)+"|'[^']+'|`[^`]+`"#;
const NAME_SIGNS: &[&str] = &["pass", "pwd", "secret", "token", "credential", "auth", "salt", "key"];
const KEY_PREFIXES: &[&str] = &["k-", "k_", "ghp_", "gho_", "ghs_", "glpat-", "xox", "akia", "aiza", "eyj"];

/// One way in which secrets are written. The pattern's first group is the secret.
struct Form {
    /// Text with none of these can't match, which spares most runs from compiling the pattern.
    signs: &'static [&'static str],
    pattern: &'static str,
    compiled: OnceLock<Regex>,
}

const fn form(signs: &'static [&'static str], pattern: &'static str) -> Form {
    Form { signs, pattern, compiled: OnceLock::new() }
}

static FORMS: [Form; 12] = [
    form(&["@"], r#"://[^\s:/]*:([^\s"]+)@"#),
    form(&["@"], r#"://([^\s:/@"']{16,})@"#),
    form(&["@"], r#"(?:^|[\s"'=`])[\w.-]+:([^\s/"'`]+)@[\w(]"#),
    form(NAME_SIGNS, r#"<name>["'\]]*(?:\s*:\s*\w+\s+=|\s*(?::=|=>|:-|[=:]))\s*((?:bearer |basic )?<value>)"#),
    form(NAME_SIGNS, r#"<name>["'\])]*\s*(?:,|\|\||\?\?| or )\s*(?:default\s*=\s*)?(<quoted>)"#),
    form(&["value"], r#"<name>["']?,\s*"?value"?:\s*(<value>)"#),
    form(&["--", "header", "env"], r"(?:--[\w-]*|\w+header\s+[\w-]*|^\s*env\s+\w*)<name>\s+(<value>)"),
    form(
        &["-cli", "mongo", "curl"],
        r#"(?:-cli\b.*?[\s"']-a|mongo.*?[\s"']-p|curl\b.*?[\s"'](?:-u|--user))["']?[\s,]+(<value>)"#,
    ),
    form(&["mysql", "mariadb"], r#"(?:mysql|mariadb).*?[\s"'](?-i:-p)(<value>)"#),
    form(&["auth"], r"auth\s*[=(]+\s*(?:<quoted>|\w+)\s*,\s*(<quoted>)"),
    form(&["bearer", "basic"], r"(?-i)\b(?:Bearer|Basic) +([\w.~+/=-]{8,})"),
    form(KEY_PREFIXES, r"(?-i)\b((?:[sr]k[-_]|gsk_|gh[pos]_|glpat-|xox[a-z]-|AKIA|AIza|eyJ)[\w.-]{16,})"),
];

impl Form {
    /// Matching bytes, with ASCII classes, compiles many times faster than matching Unicode.
    fn regex(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let pattern = self.pattern.replace("<value>", r#"(?:<quoted>|[^\s"'`,;&]+)"#);
            let pattern = pattern.replace("<quoted>", QUOTED).replace("<name>", SECRET_NAME);
            Regex::new(&format!("(?i-u){pattern}")).expect("the pattern is valid")
        })
    }
}

/// Masks passwords and secret-looking values, and replaces what a terminal would obey.
pub fn clean(text: &str) -> String {
    Cleaner::of(text).text()
}

/// As [`clean`], for the value of a variable or flag. All of it is masked if the name speaks of a secret.
pub fn clean_value(name: &str, value: &str) -> String {
    static SECRET: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("(?i-u){SECRET_NAME}|pass$|auth$|key$")).expect("the pattern is valid"));
    if SECRET.is_match(format!("_{name}").as_bytes()) { MASK.into() } else { clean(value) }
}

pub struct Cleaner<'a> {
    text: &'a str,
    /// For each byte.
    hidden: Vec<bool>,
}

impl<'a> Cleaner<'a> {
    pub fn of(text: &'a str) -> Self {
        let (lower, mut hidden) = (text.to_ascii_lowercase(), vec![false; text.len()]);
        let forms = FORMS.iter().filter(|form| form.signs.iter().any(|sign| lower.contains(sign)));
        for value in forms.flat_map(|form| form.regex().captures_iter(text.as_bytes())).filter_map(|found| found.get(1))
        {
            let written = String::from_utf8_lossy(value.as_bytes());
            let quote = usize::from(written.starts_with(['"', '\'', '`']));
            if !is_reference(&written) {
                hidden[value.start() + quote..value.end() - quote].fill(true);
            }
        }
        Self { text, hidden }
    }

    /// In an environment file or a Secret, every value is hidden.
    pub fn of_line(files: &'a Files, file: FileId, number: usize) -> Self {
        let line = files.line(file, number).unwrap_or("");
        let mut cleaner = Self::of(line);
        if holds_only_secrets(files, file, number) && !line.trim().is_empty() {
            let name_end = line.find(['=', ':']).map_or(0, |separator| separator + 1);
            cleaner.hidden[line.len() - line[name_end..].trim_start().len()..].fill(true);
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
            let is_hidden = self.hidden[offset];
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
