//! The formats for people: `pretty` and `concise`.

use std::fmt;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents, ThemeStyles,
};

use super::excerpt::Excerpt;
use super::text::{self, paint};
use super::{Finding, MOST_EXCERPTS, Report};
use crate::model::Severity;

/// Fixed, so that the same files give the same bytes in any terminal.
const WIDTH: usize = 110;
const BOLD: &str = "1";

pub fn concise(report: &Report, colour: bool) -> String {
    text::joined(report.findings.iter().map(|finding| {
        let at = &finding.location;
        format!("{}:{}:{}: {} {}", at.file, at.line, at.column, tag(finding, colour), finding.message)
    }))
}

pub fn pretty(report: &Report, colour: bool) -> String {
    let styles = if colour { ThemeStyles::ansi() } else { ThemeStyles::none() };
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme { styles, ..GraphicalTheme::unicode() })
        .without_syntax_highlighting()
        .without_primary_span_start();
    report.findings.iter().map(|finding| diagnostic(finding, &handler, colour)).collect()
}

fn diagnostic(finding: &Finding, handler: &GraphicalReportHandler, colour: bool) -> String {
    let mut lines = vec![format!("{} {}", tag(finding, colour), paint(&finding.message, BOLD, colour))];
    let mut drawn = String::new();
    // Writing to a string can't fail, and the list below holds every place if drawing does.
    let is_drawn = handler.render_report(&mut drawn, &Excerpts(&finding.excerpts)).is_ok();
    // The heading is ours, so miette's own is dropped.
    lines.extend(drawn.lines().skip_while(|line| !line.contains('╭')).map(|line| line.trim_end().to_string()));
    if !is_drawn || finding.places.len() > MOST_EXCERPTS {
        lines.extend(text::place_list(&finding.places, |at| &at.file));
    }
    for (word, remark) in finding.remarks() {
        let (first, rest) = (format!("  {} ", paint(&format!("{word}:"), "36", colour)), " ".repeat(word.len() + 4));
        let options = textwrap::Options::new(WIDTH).initial_indent(&first).subsequent_indent(&rest).break_words(false);
        let options = options.word_separator(textwrap::WordSeparator::AsciiSpace);
        lines.push(textwrap::fill(&remark, options.word_splitter(textwrap::WordSplitter::NoHyphenation)));
    }
    text::joined(lines) + "\n"
}

fn tag(finding: &Finding, colour: bool) -> String {
    let style = match finding.severity {
        Severity::Error => "1;31",
        Severity::Warning => "1;33",
        Severity::Note => "1;36",
    };
    paint(&format!("{}[{}]:", finding.severity.name(), finding.rule), style, colour)
}

/// miette draws one source in offset order, so the excerpts are laid end to end, in call order, as if they were one.
struct Excerpts<'a>(&'a [Excerpt]);

impl Excerpts<'_> {
    fn with_offsets(&self) -> impl Iterator<Item = (usize, &Excerpt)> {
        self.0.iter().scan(0, |next, excerpt| Some((std::mem::replace(next, *next + excerpt.text.len() + 1), excerpt)))
    }
}

impl SourceCode for Excerpts<'_> {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let holds_span = |(start, excerpt): &(usize, &Excerpt)| {
            *start <= span.offset() && span.offset() + span.len() <= start + excerpt.text.len()
        };
        let (start, Excerpt { title, first_line, text, .. }) =
            self.with_offsets().find(holds_span).ok_or(MietteError::OutOfBounds)?;
        let (whole, lines) = ((start, text.len()).into(), text.lines().count());
        Ok(Box::new(MietteSpanContents::new_named(title.clone(), text.as_bytes(), whole, first_line - 1, 0, lines)))
    }
}

impl Diagnostic for Excerpts<'_> {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.with_offsets().flat_map(|(start, excerpt)| {
            excerpt.marks.iter().map(move |(mark, label)| {
                LabeledSpan::new((!label.is_empty()).then(|| label.clone()), start + mark.start, mark.len())
            })
        })))
    }
}

impl std::error::Error for Excerpts<'_> {}

impl fmt::Display for Excerpts<'_> {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

impl fmt::Debug for Excerpts<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_list().entries(self.0.iter().map(|excerpt| &excerpt.title)).finish()
    }
}
