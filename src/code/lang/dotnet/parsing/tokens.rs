//! Strings and symbols.

use crate::code::ir::tokens::{Class, Dialect, LineEnd, Piece, Scanner, run_of};

pub const CSHARP: Dialect =
    Dialect { long_quote: ("\"\"\"", false), symbol, line_end: LineEnd::Nothing, own_token: Some(own_token) };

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
    match scanner.rest() {
        // A comment, or what a program of one file says to its launcher.
        [b'/', b'/', ..] | [b'#', b'!' | b':', ..] => scanner.skip_line(),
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
        [b'{', ..] if dollars > 0 => Piece::at_run(run_of(b'{', rest), dollars, Piece::Hole(dollars)),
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
