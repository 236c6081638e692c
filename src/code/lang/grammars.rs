//! The tree-sitter grammars, each with the valid syntax that it lacks and how that is spelt for it.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Language;

use crate::code::ir::mending::blank;
use crate::code::ir::parsing::{Grammar, as_name, pattern, respelt};

/// A pattern, and what its group becomes.
type Respelling = (Regex, fn(&str) -> String);

fn apply(text: &str, respellings: &[Respelling]) -> String {
    respellings.iter().fold(text.into(), |text, (pattern, change)| respelt(&text, pattern, change))
}

/// `start`, and then spaces up to the length of `text`.
fn padded(start: &str, text: &str) -> String {
    format!("{start}{}", blank(text).get(start.len()..).unwrap_or(""))
}

pub fn kotlin() -> Grammar {
    const SOFT_KEYWORDS: &str = "abstract|actual|annotation|companion|const|crossinline|data|enum|expect|external|final|\
        infix|inline|inner|internal|lateinit|noinline|open|operator|override|private|protected|public|sealed|suspend|\
        tailrec|value|vararg";
    static LACKS: LazyLock<Vec<Respelling>> = LazyLock::new(|| {
        vec![
            (
                pattern(&format!(r"\b({SOFT_KEYWORDS})(?:[.\[?!(),]|\+\+|--| ?[-+*/<>!&|]?=| [-+*/<>&|?]| \{{| ?\}})")),
                as_name,
            ),
            (pattern(r#"(\$\$+"""(?s:.)*?"""|\$\$+"(?:[^"\\\n]|\\.)*")"#), with_single_dollars),
            // A guard in a `when` becomes one more condition, and lowering sees the `if` before it.
            (pattern(r"(?m)^\s*(else if) [^\n{]*->"), blank),
            (pattern(r#"(?m)^\s*(?:!?i[sn] )?[\w.<>*?"]+( if) [^\n{]*->"#), |text| padded(",", text)),
            (pattern(r"(?m)^\s*(?:\w+ )*(context\([^()\n]*\))\s+(?:@|\w+ )"), blank),
            (pattern(r"@(all):"), |_| "get".into()),
            // An explicit backing field gives the property its value.
            (pattern(r"\bval \w+: [^=\n]+(\n\s*field(?:: [^=\n]+)?) ="), |text| " ".repeat(text.len())),
            (pattern(r"(?:= |\()(\[\])"), as_name),
            // A comma after the last type argument or index.
            (pattern(r"(,)\s*[>\]]"), blank),
            // The last member of a body that is closed on the same line.
            (pattern(r"\b(?:class|object|interface)\b[^{\n]*\{[^\n]*\b(?:fun|val|var)\b[^\n]*( )\}"), |_| ";".into()),
        ]
    });
    static LANGUAGE: LazyLock<Language> = LazyLock::new(|| tree_sitter_kotlin_ng::LANGUAGE.into());
    Grammar { language: &LANGUAGE, respell: |text| apply(text, &LACKS) }
}

/// `$$"…"` as a plain string, in which only the last `$` of a long enough run is left to start a hole.
fn with_single_dollars(string: &str) -> String {
    let quoted = string.trim_start_matches('$');
    let needed = string.len() - quoted.len();
    let mut plain = " ".repeat(needed);
    for piece in quoted.split_inclusive(|letter| letter != '$') {
        let rest = piece.trim_start_matches('$');
        let run = piece.len() - rest.len();
        let kept = usize::from(run >= needed);
        plain += &format!("{}{}{rest}", "_".repeat(run - kept), "$".repeat(kept));
    }
    plain
}
