//! A string whose parts remember where they came from.

use std::ops::Range;

use crate::model::Span;
use crate::syntax::Document;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mark {
    /// The template text or action that wrote it; `None` until one has.
    pub span: Option<Span>,
    /// It is the span's own text.
    pub verbatim: bool,
    pub via: Option<Span>,
    pub included_at: Option<Span>,
}

impl Mark {
    pub fn via(via: Option<Span>) -> Self {
        Self { via, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Marked {
    text: String,
    /// Where each part starts. Empty for a plain string.
    marks: Vec<(usize, Mark)>,
}

impl From<String> for Marked {
    fn from(text: String) -> Self {
        Self { text, marks: Vec::new() }
    }
}

impl Marked {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_plain(&self) -> bool {
        self.marks.is_empty()
    }

    pub fn part_count(&self) -> usize {
        self.marks.len()
    }

    pub fn first_via(&self) -> Option<Span> {
        self.marks.iter().find_map(|(_, mark)| mark.via)
    }

    pub fn via_at(&self, offset: usize) -> Option<Span> {
        self.marks[..self.marks.partition_point(|(start, _)| *start <= offset)].last()?.1.via
    }

    pub fn push(&mut self, text: &str, mark: Mark) {
        if !text.is_empty() && (mark.verbatim || self.marks.last().is_none_or(|(_, last)| *last != mark)) {
            self.marks.push((self.text.len(), mark));
        }
        self.text.push_str(text);
    }

    pub fn push_plain(&mut self, text: &str) {
        self.push(text, Mark::default());
    }

    /// Adds a range of `other`, with each of its marks as `change` leaves it.
    pub fn push_from(&mut self, other: &Self, range: Range<usize>, change: impl Fn(Mark) -> Mark) {
        other.each_part(range, |text, mark| self.push(text, change(mark)));
    }

    /// A copy with each of `cuts`, which are in order, replaced by `with`.
    pub fn splice(&self, cuts: impl IntoIterator<Item = Range<usize>>, with: &str) -> Self {
        let (mut result, mut kept) = (Self::default(), 0);
        for cut in cuts {
            result.push_from(self, kept..cut.start, |mark| mark);
            // What is put in belongs to the part before it.
            if result.text.is_empty() {
                result.push_plain(with)
            } else {
                result.text.push_str(with)
            }
            kept = cut.end;
        }
        result.push_from(self, kept..self.text.len(), |mark| mark);
        if self.is_plain() { result.text.into() } else { result }
    }

    pub fn to_document(&self, home: Span) -> Document {
        let mut document = Document::new(home);
        self.each_part(0..self.text.len(), |text, mark| {
            match mark.span {
                Some(span) if mark.verbatim => document.push_verbatim(text, span),
                span => document.push(text, span.unwrap_or(home), mark.via),
            }
            document.set_included_at(mark.included_at);
        });
        document
    }

    fn each_part(&self, range: Range<usize>, mut visit: impl FnMut(&str, Mark)) {
        let marks = if self.is_plain() { &[(0, Mark::default())][..] } else { &self.marks };
        let first = marks.partition_point(|(offset, _)| *offset <= range.start).saturating_sub(1);
        for (index, &(offset, mut mark)) in marks.iter().enumerate().skip(first) {
            let start = offset.max(range.start);
            let end = marks.get(index + 1).map_or(self.text.len(), |next| next.0).min(range.end);
            if start >= end {
                break;
            }
            if let Some(span) = mark.span.as_mut().filter(|_| mark.verbatim) {
                span.start = (span.start + (start - offset) as u32).min(span.end);
            }
            visit(&self.text[start..end], mark);
        }
    }
}
