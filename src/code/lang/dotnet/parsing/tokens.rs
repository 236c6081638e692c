//! Directives, strings and symbols.

use std::borrow::Cow;

use crate::code::ir::mending::{blank, whole_lines};
use crate::code::ir::tokens::{Class, Dialect, Piece, Scanner, run_of};

pub const CSHARP: Dialect =
    Dialect { long_quote: ("\"\"\"", false), symbol, ends_statement: |_| false, own_token: Some(own_token) };

/// Directives that change nothing that runs.
const INERT_DIRECTIVES: &[&str] =
    &["pragma", "nullable", "region", "endregion", "define", "undef", "line", "warning", "error", "r ", "load"];

/// How far an `#if` has come. Only its first part that may be compiled is read.
#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Ahead,
    Here,
    Behind,
}

/// Blanks directives and the parts of an `#if` that aren't read, keeping every offset.
pub fn preprocessed<'t>(text: &'t str, false_conditions: &[&str]) -> Cow<'t, str> {
    let (mut kept, mut open, mut hidden, mut done) = (Cow::from(text), Vec::new(), 0, 0);
    while let Some(mark) = text[done..].find('#').map(|distance| done + distance) {
        let line = whole_lines(text, &(mark..mark));
        let start = if hidden > 0 { done } else { line.start };
        done = line.end;
        let directive = text[line].trim_start_matches('\u{feff}').trim().strip_prefix('#').map_or("", str::trim_start);
        let choice = match directive.strip_prefix("if") {
            Some(condition) if false_conditions.contains(&condition.trim()) => Some(Choice::Ahead),
            Some(_) => Some(Choice::Here),
            _ if directive.starts_with("el") || directive.starts_with("endif") => {
                let before = open.pop();
                hidden -= usize::from(before.is_some_and(|before| before != Choice::Here));
                let next = before.map(|before| if before == Choice::Ahead { Choice::Here } else { Choice::Behind });
                next.filter(|_| directive.starts_with("el"))
            }
            _ if hidden > 0 || INERT_DIRECTIVES.iter().any(|inert| directive.starts_with(inert)) => None,
            _ => continue,
        };
        open.extend(choice);
        hidden += usize::from(choice.is_some_and(|choice| choice != Choice::Here));
        kept.to_mut().replace_range(start..done, &blank(&text[start..done]));
    }
    if hidden > 0 {
        kept.to_mut().replace_range(done.., &blank(&text[done..]));
    }
    kept
}

/// Each `>` stands alone, since it may close type arguments.
fn symbol(rest: &[u8]) -> usize {
    match rest {
        [b'<', b'<', b'=', ..] | [b'?', b'?', b'=', ..] => 3,
        [b'-' | b'=', b'>', ..] => 2,
        [first, second, ..] if first == second && b"+-&|<:?.".contains(first) => 2,
        [first, b'=', ..] if b"+-*/%&|^<=!".contains(first) => 2,
        _ => 1,
    }
}

fn own_token(scanner: &mut Scanner) -> bool {
    let rest = scanner.rest();
    match rest {
        // A comment, or what a program of one file says to its launcher.
        [b'/', b'/', ..] | [b'#', b'!' | b':', ..] => {
            scanner.skip(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()))
        }
        [b'@', b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => return scanner.word_or_number('@'),
        [b'"' | b'$' | b'@', ..] => string(scanner),
        // A name may have an escape in it.
        _ => return scanner.word_or_number('\\'),
    }
    true
}

fn string(scanner: &mut Scanner) {
    let rest = scanner.rest();
    let prefix = rest.iter().take_while(|byte| b"$@".contains(byte)).count();
    let is_verbatim = rest[..prefix].contains(&b'@');
    let quotes = match run_of(b'"', &rest[prefix..]) {
        0 => return scanner.take(Class::Symbol, prefix),
        quotes @ 3.. if !is_verbatim => quotes,
        _ => 1,
    };
    // As many braces as this make a hole.
    let dollars = prefix - usize::from(is_verbatim);
    let is_plain = quotes == 1 && !is_verbatim;
    let piece = |rest: &[u8]| match rest {
        [] => Piece::Unclosed,
        [b'\n', ..] if is_plain => Piece::Unclosed,
        [b'\\', b'\\' | b'"', ..] if is_plain => Piece::Text(2),
        [b'"', b'"', ..] if is_verbatim => Piece::Text(2),
        [b'"', ..] => match if quotes == 1 { 1 } else { run_of(b'"', rest) } {
            run if run < quotes => Piece::Text(run),
            run if matches!(rest[run..], [b'u' | b'U', b'8', ..]) => Piece::End(run + "u8".len()),
            run => Piece::End(run),
        },
        [b'{', b'{', ..] if quotes == 1 => Piece::Text(2),
        [b'{', ..] if dollars > 0 => match run_of(b'{', rest) {
            run if run == dollars => Piece::Hole(run),
            run => Piece::Text(run.checked_sub(dollars).unwrap_or(run)),
        },
        _ => Piece::Text(1),
    };
    let hole_end = |rest: &[u8]| {
        let format = match rest {
            [b'}', ..] => 0,
            [b':', b':', ..] => return None,
            [b':', format @ ..] => 1 + format.iter().take_while(|byte| !b"}\n".contains(byte)).count(),
            _ => return None,
        };
        Some(format + rest[format..].iter().take(dollars).take_while(|byte| **byte == b'}').count())
    };
    scanner.string(prefix + quotes, piece, hole_end);
}
