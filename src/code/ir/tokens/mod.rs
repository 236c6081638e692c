//! Splits Go, Java, C# or Kotlin into words, literals and symbols.

mod brackets;
mod strings;

use std::ops::Range;

use memchr::memmem;

pub use brackets::is_balanced;
use brackets::{note_lines, pair_brackets};
pub use strings::{HOLE_END, HOLE_START, Piece, STRING_END, STRING_START, STRING_TEXT, run_of};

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
    /// With [`LineEnd::Noted`], whether it is first on its line. In round or square brackets none is.
    pub starts_line: bool,
    start: u32,
    end: u32,
    /// For an opening bracket or a [`STRING_START`], the index of the one that closes it; else its own.
    pub last: u32,
}

pub struct Dialect {
    /// What opens and closes a text of several lines, and whether a backslash escapes in it.
    pub long_quote: (&'static str, bool),
    /// The length of the symbol at the start of these bytes.
    pub symbol: fn(&[u8]) -> usize,
    pub line_end: LineEnd,
    /// Reads what the language writes in a way of its own, and says whether that was next.
    pub own_token: Option<fn(&mut Scanner) -> bool>,
}

/// What the end of a line means.
#[derive(Clone, Copy)]
pub enum LineEnd {
    Nothing,
    /// A semicolon, after the tokens for which this holds.
    Semicolon(fn(&Token) -> bool),
    /// That depends on the syntax around it: see [`Token::starts_line`].
    Noted,
}

pub struct Scanner<'t> {
    text: &'t str,
    dialect: &'static Dialect,
    at: usize,
    all: Vec<Token<'t>>,
    open_strings: u32,
    /// How many more strings that aren't closed may be read again, as code, from their second line.
    retreats_left: u32,
}

impl Token<'_> {
    pub fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The last token is the end. What no language allows, such as a quote that isn't closed, is a symbol that none has.
pub fn tokens<'t>(text: &'t str, dialect: &'static Dialect) -> Vec<Token<'t>> {
    const BYTES_FOR_A_TOKEN: usize = 5;
    const MOST_RETREATS: u32 = 16;
    let all = Vec::with_capacity(text.len() / BYTES_FOR_A_TOKEN);
    let mut scanner = Scanner { text, dialect, at: 0, all, open_strings: 0, retreats_left: MOST_RETREATS };
    while scanner.at < text.len() {
        scanner.step();
    }
    scanner.end_line();
    scanner.take(Class::End, 0);
    pair_brackets(&mut scanner.all);
    if let LineEnd::Noted = dialect.line_end {
        note_lines(text, &mut scanner.all);
    }
    scanner.all
}

impl<'t> Scanner<'t> {
    pub fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub fn skip(&mut self, length: usize) {
        self.at += length;
    }

    pub fn skip_line(&mut self) {
        self.skip(memchr::memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len()));
    }

    #[inline]
    pub fn take(&mut self, class: Class, length: usize) {
        self.push(&self.text[self.at..self.at + length], class, self.at..self.at + length);
        self.at += length;
    }

    #[inline]
    fn push(&mut self, text: &'t str, class: Class, bytes: Range<usize>) {
        let (start, end, last) = (bytes.start as u32, bytes.end as u32, self.all.len() as u32);
        self.all.push(Token { text, class, starts_line: false, start, end, last });
    }

    fn end_line(&mut self) {
        if let LineEnd::Semicolon(is_after) = self.dialect.line_end
            && let Some(last) = self.all.last().filter(|last| is_after(last))
        {
            self.push(";", Class::Symbol, last.bytes().end..last.bytes().end);
        }
    }

    /// Goes past spaces, a comment or a token.
    #[inline(always)]
    fn step(&mut self) {
        let rest = self.rest();
        if rest[0] <= b' ' {
            if rest[0] == b'\n' {
                self.end_line();
            }
            self.at += 1 + rest[1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        } else if self.dialect.own_token.is_some_and(|read| read(self)) {
        } else if let Some(length) = comment(rest) {
            if rest[..length].contains(&b'\n') {
                self.end_line();
            }
            self.at += length;
        } else {
            let (class, length) = token(rest, self.dialect);
            self.take(class, length);
        }
    }

    /// Reads a word, or a number that may have members, as `1.seconds` has. `mark` may be in a word too.
    pub fn word_or_number(&mut self, mark: char) -> bool {
        let is_space = |letter: char| letter.is_whitespace() || letter == '\u{feff}';
        let is_in_word = |letter: char| match letter.is_ascii() {
            true => is_plain_letter(letter as u8) || letter == mark,
            false => !is_space(letter),
        };
        let rest = self.rest();
        if let [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] = rest {
            self.take(Class::Number, number(rest, false));
            return true;
        }
        let plain = rest.iter().take_while(|byte| is_plain_letter(**byte)).count();
        match self.text[self.at + plain..].char_indices().find(|(_, letter)| !is_in_word(*letter)) {
            Some((0, letter)) if plain == 0 && is_space(letter) => self.skip(letter.len_utf8()),
            Some((0, _)) if plain == 0 => return false,
            end => self.take(Class::Word, end.map_or(rest.len(), |(length, _)| plain + length)),
        }
        true
    }
}

#[inline(always)]
fn comment(rest: &[u8]) -> Option<usize> {
    match rest {
        [b'/', b'/', ..] => Some(memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
        [b'/', b'*', inside @ ..] => memmem::find(inside, b"*/").map(|length| length + "/**/".len()),
        _ => None,
    }
}

/// A table, since most of a file is words.
fn is_plain_letter(byte: u8) -> bool {
    static PLAIN: [bool; 256] = {
        let (mut plain, mut byte) = ([false; 256], 0u8);
        while byte.is_ascii() {
            plain[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        plain
    };
    PLAIN[usize::from(byte)]
}

fn is_in_word(byte: u8) -> bool {
    is_plain_letter(byte) || matches!(byte, b'$' | 0x80..)
}

fn number(rest: &[u8], may_end_in_point: bool) -> usize {
    let exponent = if rest.get(1).is_some_and(|mark| b"xX".contains(mark)) { b"pP" } else { b"eE" };
    let goes_on = |at: &usize| match rest[*at] {
        b'.' => may_end_in_point || rest.get(at + 1).is_some_and(u8::is_ascii_digit),
        b'+' | b'-' => exponent.contains(&rest[at - 1]),
        byte => byte.is_ascii() && is_in_word(byte),
    };
    1 + (1..rest.len()).take_while(goes_on).count()
}

#[inline(always)]
fn token(rest: &[u8], dialect: &Dialect) -> (Class, usize) {
    let (long_quote, has_escapes) = dialect.long_quote;
    match rest {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Class::Number, number(rest, true)),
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
