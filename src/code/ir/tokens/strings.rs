//! Strings that may have holes, with code in them.

use super::{Class, Scanner};

/// The tokens of a string with holes, apart from what is in those. No source has these texts.
pub const STRING_START: &str = "<string>";
pub const STRING_TEXT: &str = "<text>";
pub const STRING_END: &str = "</string>";
pub const HOLE_START: &str = "<hole>";
pub const HOLE_END: &str = "</hole>";

/// What comes next in a string, with its length.
pub enum Piece {
    Text(usize),
    /// What opens a hole.
    Hole(usize),
    /// A mark, and a name that is a hole by itself.
    Name(usize, usize),
    End(usize),
    Unclosed,
}

impl Piece {
    /// At a run of marks, of which the last `needed` make `marked` and any others are text.
    pub fn at_run(run: usize, needed: usize, marked: Self) -> Self {
        if run == needed { marked } else { Self::Text(run.checked_sub(needed).unwrap_or(run)) }
    }
}

impl Scanner<'_> {
    fn take_as(&mut self, text: &'static str, length: usize) {
        self.push(text, Class::Symbol, self.at..self.at + length);
        self.at += length;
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
                Piece::Name(mark, length) => {
                    self.skip(mark);
                    self.take(Class::Word, length);
                }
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
