//! Splits Go or Java into words, literals and symbols.

use std::ops::Range;

use memchr::memmem;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Word,
    Number,
    /// In any quotes.
    Quoted,
    Symbol,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub text: &'t str,
    pub class: Class,
    start: u32,
    end: u32,
    /// For an opening bracket, the index of the one that closes it; else its own.
    pub last: u32,
}

pub struct Dialect {
    /// What opens and closes a text of several lines, and whether a backslash escapes in it.
    pub long_quote: (&'static str, bool),
    /// The length of the symbol at the start of these bytes.
    pub symbol: fn(&[u8]) -> usize,
    /// Whether a line that ends in this token ends a statement.
    pub ends_statement: fn(&Token) -> bool,
}

impl Token<'_> {
    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The last token is the end. What no language allows, such as a quote that isn't closed, is a symbol that none has.
pub fn tokens<'t>(text: &'t str, dialect: &Dialect) -> Vec<Token<'t>> {
    const BYTES_FOR_A_TOKEN: usize = 5;
    let (bytes, mut at) = (text.as_bytes(), 0);
    let mut all: Vec<Token> = Vec::with_capacity(text.len() / BYTES_FOR_A_TOKEN);
    let end_line = |all: &mut Vec<Token>| {
        if let Some(&Token { end, .. }) = all.last().filter(|last| (dialect.ends_statement)(last)) {
            all.push(Token { text: ";", class: Class::Symbol, start: end, end, last: 0 });
        }
    };
    while let rest @ [first, ..] = &bytes[at..] {
        if *first <= b' ' {
            if *first == b'\n' {
                end_line(&mut all);
            }
            at += 1;
        } else if let Some(length) = comment(rest) {
            if rest[..length].contains(&b'\n') {
                end_line(&mut all);
            }
            at += length;
        } else {
            let (class, length) = token(rest, dialect);
            all.push(Token {
                text: &text[at..at + length],
                class,
                start: at as u32,
                end: (at + length) as u32,
                last: 0,
            });
            at += length;
        }
    }
    end_line(&mut all);
    all.push(Token { text: "", class: Class::End, start: at as u32, end: at as u32, last: 0 });
    pair_brackets(&mut all);
    all
}

fn comment(rest: &[u8]) -> Option<usize> {
    match rest {
        [b'/', b'/', ..] => Some(memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
        [b'/', b'*', inside @ ..] => memmem::find(inside, b"*/").map(|length| length + "/**/".len()),
        _ => None,
    }
}

fn token(rest: &[u8], dialect: &Dialect) -> (Class, usize) {
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
    let (long_quote, has_escapes) = dialect.long_quote;
    match rest {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let exponent = if rest.get(1).is_some_and(|mark| b"xX".contains(mark)) { b"pP" } else { b"eE" };
            let goes_on = |pair: &&[u8]| {
                is_in_word(pair[1]) || pair[1] == b'.' || (b"+-".contains(&pair[1]) && exponent.contains(&pair[0]))
            };
            (Class::Number, 1 + rest.windows(2).take_while(goes_on).count())
        }
        [first, ..] if is_in_word(*first) => (Class::Word, rest.iter().take_while(|byte| is_in_word(**byte)).count()),
        [b'"' | b'`', ..] if rest.starts_with(long_quote.as_bytes()) => {
            quoted(rest, long_quote.len(), has_escapes, true)
        }
        [b'"' | b'\'', ..] => quoted(rest, 1, true, false),
        // Nothing after a comment that isn't closed can be trusted.
        [b'/', b'*', ..] => (Class::Symbol, rest.len()),
        _ => (Class::Symbol, (dialect.symbol)(rest)),
    }
}

fn quoted(rest: &[u8], quote: usize, has_escapes: bool, spans_lines: bool) -> (Class, usize) {
    let mut at = quote;
    while let Some(byte) = rest.get(at).filter(|byte| spans_lines || **byte != b'\n') {
        if *byte == rest[0] && rest[at..].starts_with(&rest[..quote]) {
            return (Class::Quoted, at + quote);
        }
        at += if *byte == b'\\' && has_escapes { 2 } else { 1 };
    }
    (Class::Symbol, at.min(rest.len()))
}

/// A bracket that is never closed counts as closed at once.
fn pair_brackets(tokens: &mut [Token]) {
    let mut open: [Vec<usize>; 3] = Default::default();
    for index in 0..tokens.len() {
        tokens[index].last = index as u32;
        let closed = match tokens[index].text.as_bytes() {
            [bracket @ (b'(' | b'[' | b'{')] => {
                open[usize::from(*bracket != b'(') + usize::from(*bracket == b'{')].push(index);
                None
            }
            b")" => open[0].pop(),
            b"]" => open[1].pop(),
            b"}" => open[2].pop(),
            _ => None,
        };
        closed.into_iter().for_each(|opening| tokens[opening].last = index as u32);
    }
}

pub fn is_balanced(tokens: &[Token]) -> bool {
    let count = |brackets: [&str; 3]| tokens.iter().filter(|token| brackets.contains(&token.text)).count();
    count(["(", "[", "{"]) == count([")", "]", "}"])
}
