//! Splits Go, Java or C# into words, literals and symbols.

use std::ops::Range;

use memchr::memmem;

/// The tokens of a string with holes, apart from what is in those. No source has these texts.
pub const STRING_START: &str = "<string>";
pub const STRING_TEXT: &str = "<text>";
pub const STRING_END: &str = "</string>";
pub const HOLE_START: &str = "<hole>";
pub const HOLE_END: &str = "</hole>";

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
    /// For an opening bracket or a [`STRING_START`], the index of the one that closes it; else its own.
    pub last: u32,
}

pub struct Dialect {
    /// What opens and closes a text of several lines, and whether a backslash escapes in it.
    pub long_quote: (&'static str, bool),
    /// The length of the symbol at the start of these bytes.
    pub symbol: fn(&[u8]) -> usize,
    /// Whether a line that ends in this token ends a statement.
    pub ends_statement: fn(&Token) -> bool,
    /// Reads what the language writes in a way of its own, and says whether that was next.
    pub own_token: Option<fn(&mut Scanner) -> bool>,
}

/// What comes next in a string, with its length.
pub enum Piece {
    Text(usize),
    /// What opens a hole.
    Hole(usize),
    End(usize),
    Unclosed,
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
    scanner.all
}

impl<'t> Scanner<'t> {
    pub fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub fn skip(&mut self, length: usize) {
        self.at += length;
    }

    pub fn take(&mut self, class: Class, length: usize) {
        self.push(&self.text[self.at..self.at + length], class, self.at..self.at + length);
        self.at += length;
    }

    fn take_as(&mut self, text: &'static str, length: usize) {
        self.push(text, Class::Symbol, self.at..self.at + length);
        self.at += length;
    }

    fn push(&mut self, text: &'t str, class: Class, bytes: Range<usize>) {
        let (start, end, last) = (bytes.start as u32, bytes.end as u32, self.all.len() as u32);
        self.all.push(Token { text, class, start, end, last });
    }

    fn end_line(&mut self) {
        if let Some(last) = self.all.last().filter(|last| (self.dialect.ends_statement)(last)) {
            self.push(";", Class::Symbol, last.bytes().end..last.bytes().end);
        }
    }

    /// Goes past a space, a comment or a token.
    #[inline(always)]
    fn step(&mut self) {
        let rest = self.rest();
        if rest[0] <= b' ' {
            if rest[0] == b'\n' {
                self.end_line();
            }
            self.at += 1;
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
            true => letter.is_ascii_alphanumeric() || letter == '_' || letter == mark,
            false => !is_space(letter),
        };
        let rest = &self.text[self.at..];
        match rest.as_bytes() {
            digits @ ([b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) => self.take(Class::Number, number(digits, false)),
            _ => match rest.char_indices().find(|(_, letter)| !is_in_word(*letter)) {
                Some((0, letter)) if is_space(letter) => self.skip(letter.len_utf8()),
                Some((0, _)) => return false,
                end => self.take(Class::Word, end.map_or(rest.len(), |(length, _)| length)),
            },
        }
        true
    }

    /// Reads a string, which is one token unless it has holes. `hole_end` gives the length of what ends a hole, if that is
    /// next.
    pub fn string(
        &mut self,
        opening: usize,
        piece: impl Fn(&[u8]) -> Piece,
        hole_end: impl Fn(&[u8]) -> Option<usize>,
    ) {
        const DEEPEST: u32 = 64;
        let (start, first) = (self.at, self.all.len());
        self.take_as(STRING_START, opening);
        self.open_strings += 1;
        let has_holes = if self.open_strings > DEEPEST { None } else { self.contents(piece, hole_end) };
        self.open_strings -= 1;
        if has_holes == Some(true) {
            self.all[first].last = self.all.len() as u32 - 1;
            return;
        }
        let mut length = self.at - start;
        if has_holes.is_none()
            && self.retreats_left > 0
            && let Some(line) = memchr::memchr(b'\n', &self.text.as_bytes()[start..self.at])
        {
            (length, self.retreats_left) = (line, self.retreats_left - 1);
        }
        self.all.truncate(first);
        self.at = start;
        self.take(if has_holes.is_some() { Class::Quoted } else { Class::Symbol }, length);
    }

    /// Says whether there are holes, unless the string isn't closed.
    fn contents(&mut self, piece: impl Fn(&[u8]) -> Piece, hole_end: impl Fn(&[u8]) -> Option<usize>) -> Option<bool> {
        let mut has_holes = false;
        loop {
            let start = self.at;
            let next = loop {
                match piece(self.rest()) {
                    Piece::Text(length) => self.skip(length),
                    other => break other,
                }
            };
            if start < self.at {
                self.push(STRING_TEXT, Class::Symbol, start..self.at);
            }
            match next {
                Piece::Hole(length) => self.hole(length, &hole_end)?,
                Piece::End(length) => {
                    self.take_as(STRING_END, length);
                    return Some(has_holes);
                }
                Piece::Text(_) | Piece::Unclosed => return None,
            }
            has_holes = true;
        }
    }

    fn hole(&mut self, opening: usize, end: impl Fn(&[u8]) -> Option<usize>) -> Option<()> {
        self.take_as(HOLE_START, opening);
        let mut open_brackets = 0u32;
        loop {
            if open_brackets == 0
                && let Some(length) = end(self.rest())
            {
                self.take_as(HOLE_END, length);
                return Some(());
            }
            match self.rest().first()? {
                b'(' | b'[' | b'{' => open_brackets += 1,
                b')' | b']' | b'}' => open_brackets = open_brackets.checked_sub(1)?,
                _ => {}
            }
            self.step();
        }
    }
}

/// How many of the first bytes are this one.
pub fn run_of(byte: u8, rest: &[u8]) -> usize {
    rest.iter().take_while(|next| **next == byte).count()
}

fn comment(rest: &[u8]) -> Option<usize> {
    match rest {
        [b'/', b'/', ..] => Some(memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
        [b'/', b'*', inside @ ..] => memmem::find(inside, b"*/").map(|length| length + "/**/".len()),
        _ => None,
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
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

/// A bracket that is never closed counts as closed at once.
fn pair_brackets(tokens: &mut [Token]) {
    let mut open: [Vec<usize>; 3] = Default::default();
    for index in 0..tokens.len() {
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
