//! The tree-sitter grammars, each with the valid syntax that it lacks and how that is spelt for it.

use std::sync::LazyLock;

use regex::Regex;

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

pub fn csharp() -> Grammar {
    Grammar { language: tree_sitter_c_sharp::LANGUAGE.into(), respell: str::to_string, is_complete: false }
}

pub fn go() -> Grammar {
    static LACKS: LazyLock<Vec<Respelling>> = LazyLock::new(|| {
        vec![
            // `new(value)`. Each of the grammar's forms of `new` and `make` starts with a type.
            (pattern(r"(?m)(?:^|[^\w.])(new)\((?:[^\[*\n]|\*\w+[.)]|\[\]\w+[{(]|$)"), as_name),
            (pattern(r"\b(new)\(\*?[\w.]+[^\w.)\[]"), as_name),
            // A method with type parameters.
            (pattern(r"(?m)^func \([^()]*\) \w+(\[[^()]*\])\("), blank),
        ]
    });
    Grammar { language: tree_sitter_go::LANGUAGE.into(), respell: |text| apply(text, &LACKS), is_complete: true }
}

pub fn java() -> Grammar {
    static LACKS: LazyLock<Vec<Respelling>> = LazyLock::new(|| {
        vec![
            // Modifiers in a pattern, and a record pattern with a qualified name.
            (pattern(r"(?:[(,]\s*|\bcase\s+|\binstanceof\s+)(final)\s"), blank),
            (pattern(r"\b(?:case|instanceof)\s+([A-Za-z][\w.]*\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))"), |text| {
                text.replace('.', "_")
            }),
            // Several patterns in one label become constants, which lowering reads as they are written.
            (pattern(r"\bcase\s+((?:[\w.]+ _,\s*)+[\w.]+ _)\s*(?:->|:|when\b)"), |text| {
                text.replace(" _", "__").replace('.', "_")
            }),
            // Statements before a constructor's `this(…)` or `super(…)`.
            (pattern(r"[;}]\s*(?://.*\s*)*\b(this|super)\s*\("), as_name),
            (pattern(r"(?m)^import (module) "), blank),
            (pattern(r"[\w>\]] ((?:@\w+ ?)+)\.\.\."), blank),
        ]
    });
    Grammar { language: tree_sitter_java::LANGUAGE.into(), respell: |text| apply(text, &LACKS), is_complete: false }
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
    Grammar {
        language: tree_sitter_kotlin_ng::LANGUAGE.into(),
        respell: |text| apply(text, &LACKS),
        is_complete: false,
    }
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
