//! Text to parse, with a way back to the files that it came from.

use std::ops::Range;

use similar::Algorithm;

use crate::files::Files;
use crate::model::{Content, FileId, Origin, Span, Text};

/// Enough lines to tell which of two places holds a text.
const SAMPLE_LINES: usize = 50;
/// Aligning costs up to the square of the lines. A longer text that a template changed is located as a whole.
const MOST_ALIGNED_LINES: usize = 10_000;

#[derive(Clone, Copy, Debug)]
struct Piece {
    offset: usize,
    span: Span,
    /// The piece is the span's own text, so offsets inside it carry over.
    verbatim: bool,
    via: Option<Span>,
    included_at: Option<Span>,
}

/// A file, a string inside a manifest, or the output of a template.
#[derive(Clone, Debug)]
pub struct Document {
    text: String,
    pieces: Vec<Piece>,
    home: Span,
}

impl Document {
    /// An empty document, to be filled piece by piece.
    pub fn new(home: Span) -> Self {
        Self { text: String::new(), pieces: Vec::new(), home }
    }

    pub fn of_file(file: FileId, text: &str) -> Self {
        let mut document = Self::new(Span::start_of(file));
        document.push_verbatim(text, Span::new(file, 0..text.len()));
        document
    }

    /// A YAML string has lost its indentation, so each of its lines is looked for in the source.
    pub fn of_text(text: &Text, files: &Files) -> Self {
        let Origin { span, via } = &text.origin;
        let written = |span: &Span| files.text(span.file).get(span.range()).unwrap_or("");
        let lines_in = |span: &&Span| {
            text.value.lines().take(SAMPLE_LINES).filter(|line| written(span).contains(line.trim())).count()
        };
        // A template may have taken the whole text from a values file, or from a file beside it.
        let span = via.iter().take(1).chain([span]).max_by_key(lines_in).unwrap_or(span);
        let (source, mut document) = (written(span), Self::new(*span));
        let lines: Vec<&str> = text.value.split_inclusive('\n').collect();
        let places = found_in_order(&lines, source).or_else(|| aligned(&lines, source));
        for (index, line) in lines.iter().enumerate() {
            let Some(place) = places.as_ref().map(|places| places[index].clone()) else {
                document.push(line, *span, via.first().copied());
                continue;
            };
            let start = span.start as usize;
            let at = Span::new(span.file, start + place.start..start + place.end);
            if source[place] == *line.trim_end() {
                document.push_verbatim(line, at);
            } else {
                document.push(line, at, via.first().copied());
            }
        }
        document
    }

    pub fn of_content(content: &Content, files: &Files) -> Self {
        match content {
            Content::File(file) => Self::of_file(*file, files.text(*file)),
            Content::Inline(text) => Self::of_text(text, files),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn push_verbatim(&mut self, text: &str, span: Span) {
        self.append(text, span, true, None);
    }

    /// Adds text that `span` produced, such as a variable's value. `via` is where that value is written.
    pub fn push(&mut self, text: &str, span: Span, via: Option<Span>) {
        self.append(text, span, false, via);
    }

    /// Says that the latest piece comes from a named template, and which line brought it in.
    pub fn set_included_at(&mut self, span: Option<Span>) {
        if let Some(piece) = self.pieces.last_mut() {
            piece.included_at = span;
        }
    }

    pub fn included_at(&self, offset: usize) -> Option<Span> {
        self.pieces.get(self.piece_index(offset))?.included_at
    }

    /// Adds part of another document, keeping its origins.
    pub fn push_from(&mut self, other: &Document, range: Range<usize>) {
        let first = other.piece_index(range.start);
        for (index, piece) in other.pieces.iter().enumerate().skip(first) {
            let start = piece.offset.max(range.start);
            let end = other.pieces.get(index + 1).map_or(other.text.len(), |next| next.offset).min(range.end);
            if start >= end {
                break;
            }
            self.append(&other.text[start..end], other.span(start..end), piece.verbatim, piece.via);
        }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        let Some(first) = self.pieces.get(self.piece_index(range.start)) else { return self.home };
        let last = &self.pieces[self.piece_index(range.end.saturating_sub(1).max(range.start))];
        let within =
            |piece: &Piece, offset: usize| (piece.span.start + (offset - piece.offset) as u32).min(piece.span.end);
        let start = if first.verbatim { within(first, range.start) } else { first.span.start };
        let end = if last.verbatim { within(last, range.end.max(range.start)) } else { last.span.end };
        let in_order = last.span.file == first.span.file && end >= start;
        Span { file: first.span.file, start, end: if in_order { end } else { first.span.end } }
    }

    /// The first value that was put into this range, if any was.
    pub fn via(&self, range: Range<usize>) -> Option<Span> {
        let pieces = self.pieces.iter().skip(self.piece_index(range.start));
        pieces.take_while(|piece| piece.offset < range.end).find_map(|piece| piece.via)
    }

    pub fn origin(&self, range: Range<usize>) -> Origin {
        Origin { span: self.span(range.clone()), via: self.via(range).into_iter().collect() }
    }

    fn append(&mut self, text: &str, span: Span, verbatim: bool, via: Option<Span>) {
        if !text.is_empty() {
            self.pieces.push(Piece { offset: self.text.len(), span, verbatim, via, included_at: None });
            self.text.push_str(text);
        }
    }

    fn piece_index(&self, offset: usize) -> usize {
        self.pieces.partition_point(|piece| piece.offset <= offset).saturating_sub(1)
    }
}

/// The place of each line, if `source` has them all as they are.
fn found_in_order(lines: &[&str], source: &str) -> Option<Vec<Range<usize>>> {
    let mut searched = 0;
    let find = |line: &&str| {
        let start = searched + source[searched..].find(line.trim_end())?;
        searched = start + line.trim_end().len();
        Some(start..searched)
    };
    lines.iter().map(find).collect()
}

/// For each line that a template wrote, the line of `source` that is the same, or that stands in its place.
fn aligned(lines: &[&str], source: &str) -> Option<Vec<Range<usize>>> {
    let written: Vec<&str> = source.lines().map(str::trim).collect();
    if written.is_empty() || written.len() + lines.len() > MOST_ALIGNED_LINES {
        return None;
    }
    let rendered: Vec<&str> = lines.iter().map(|line| line.trim()).collect();
    let mut places = vec![0..0; lines.len()];
    for operation in similar::capture_diff_slices(Algorithm::Myers, &written, &rendered) {
        let old = operation.old_range();
        for (step, index) in operation.new_range().enumerate() {
            let line = written[(old.start + step).min(old.end.saturating_sub(1)).min(written.len() - 1)];
            let start = line.as_ptr().addr() - source.as_ptr().addr();
            let (end, whole) = (start + line.len(), lines[index].trim_end());
            places[index] = if source[..end].ends_with(whole) { end - whole.len()..end } else { start..end };
        }
    }
    Some(places)
}
