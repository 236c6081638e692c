//! Strings, comments, quoted names and symbols.

use crate::code::ir::tokens::{Class, Dialect, LineEnd, Piece, Scanner, run_of};

pub const KOTLIN: Dialect =
    Dialect { long_quote: ("\"\"\"", false), symbol, line_end: LineEnd::Noted, own_token: Some(own_token) };

/// Each `>` and each `?` stands alone, since it may end a type.
fn symbol(rest: &[u8]) -> usize {
    match rest {
        [b'=' | b'!', b'=', b'=', ..] | [b'.', b'.', b'<', ..] => 3,
        [b'-', b'>', ..] | [b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'=' | b'!', b'=', ..] => 2,
        [first, second, ..] if first == second && b"+-&|:.!".contains(first) => 2,
        _ => 1,
    }
}

fn own_token(scanner: &mut Scanner) -> bool {
    let rest = scanner.rest();
    match rest {
        [b'/', b'/', ..] | [b'#', b'!', ..] => scanner.skip_line(),
        [b'/', b'*', ..] => match nested_comment(rest) {
            Some(length) => scanner.skip(length),
            None => scanner.take(Class::Symbol, rest.len()),
        },
        [b'`', inside @ ..] => match memchr::memchr2(b'`', b'\n', inside).filter(|end| inside[*end] == b'`') {
            Some(length) => scanner.take(Class::Word, length + "``".len()),
            None => return false,
        },
        [b'"' | b'$', ..] if rest.get(run_of(b'$', rest)) == Some(&b'"') => string(scanner),
        _ => return scanner.word_or_number('$'),
    }
    true
}

fn nested_comment(rest: &[u8]) -> Option<usize> {
    let (mut at, mut open) = ("/*".len(), 1);
    while open > 0 {
        at += memchr::memchr2(b'*', b'/', &rest[at..])?;
        match rest[at..] {
            [b'/', b'*', ..] => (at, open) = (at + 2, open + 1),
            [b'*', b'/', ..] => (at, open) = (at + 2, open - 1),
            _ => at += 1,
        }
    }
    Some(at)
}

fn string(scanner: &mut Scanner) {
    let prefix = run_of(b'$', scanner.rest());
    // In `$$"…"` it takes as many dollars to start a hole.
    let dollars = prefix.max(1);
    let is_raw = scanner.rest()[prefix..].starts_with(b"\"\"\"");
    let quotes = if is_raw { 3 } else { 1 };
    let piece = |rest: &[u8]| match rest {
        [] => Piece::Unclosed,
        [b'\n', ..] if !is_raw => Piece::Unclosed,
        [b'\\', b'\\' | b'"' | b'$', ..] if !is_raw => Piece::Text(2),
        [b'"', ..] if !is_raw => Piece::End(1),
        [b'"', ..] => Piece::at_run(run_of(b'"', rest), quotes, Piece::End(quotes)),
        [b'$', ..] => {
            let run = run_of(b'$', rest);
            let hole = match &rest[run..] {
                [b'{', ..] => Piece::Hole(run + 1),
                name @ [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'`' | 0x80.., ..] if run == dollars => {
                    named_hole(run, name)
                }
                _ => Piece::Text(run),
            };
            Piece::at_run(run, dollars, hole)
        }
        _ => Piece::Text(1),
    };
    scanner.string(prefix + quotes, piece, |rest| rest.starts_with(b"}").then_some(1));
}

fn named_hole(dollars: usize, rest: &[u8]) -> Piece {
    let end = rest.iter().skip(1).position(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_');
    let word = str::from_utf8(&rest[..end.map_or(rest.len(), |end| end + 1)]).unwrap_or("");
    let length = match word.starts_with('`') {
        true if rest.get(word.len()) == Some(&b'`') => word.len() + 1,
        _ => word.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(word.len()),
    };
    if length == 0 { Piece::Text(dollars) } else { Piece::Name(dollars, length) }
}
