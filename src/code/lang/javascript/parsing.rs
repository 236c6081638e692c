//! Parses with oxc, which gives no tree for a broken file until that is mended.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::SourceType;

use crate::code::ir::mending::{is_nested_beyond_reason, mend};

/// The first place that could not be parsed.
pub struct Failure {
    pub place: Range<usize>,
    pub detail: String,
    pub is_broken: bool,
}

/// `None` if too little of the text can be parsed.
pub fn with_program<T>(text: &str, extension: &str, read: impl FnOnce(&Program, Option<Failure>) -> T) -> Option<T> {
    if is_nested_beyond_reason(text) {
        return None;
    }
    let dialects: &[SourceType] = match extension {
        "ts" | "mts" | "cts" => &[SourceType::ts()],
        "tsx" => &[SourceType::tsx()],
        // JavaScript that a build step strips of its types parses as TypeScript.
        _ => &[SourceType::unambiguous().with_jsx(true), SourceType::tsx()],
    };
    let stack = most_stack(text);
    stacker::maybe_grow(stack, stack, || {
        let allocator = Allocator::default();
        let parsed = parse(&allocator, text, dialects);
        let Some(failure) = failure_of(&parsed) else { return Some(read(&parsed.program, None)) };
        let first_failure = |text: &str| Some(failure_of(&parse(&Allocator::default(), text, dialects))?.place);
        let (mended, _) = mend(text, first_failure)?;
        let parsed = parse(&allocator, &mended, dialects);
        (!parsed.panicked).then(|| read(&parsed.program, Some(failure)))
    })
}

/// In the dialect that gets furthest.
fn parse<'a>(allocator: &'a Allocator, text: &'a str, dialects: &[SourceType]) -> ParserReturn<'a> {
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(allocator, text, dialects[0]).with_options(options).parse();
    let Some(failure) = failure_of(&parsed).filter(|_| dialects.len() > 1) else { return parsed };
    let other = parse(allocator, text, &dialects[1..]);
    if failure_of(&other).is_none_or(|later| later.place.start > failure.place.start) { other } else { parsed }
}

/// An error that the parser gets past, such as a modifier in the wrong place, costs nothing.
fn failure_of(parsed: &ParserReturn) -> Option<Failure> {
    if !parsed.panicked {
        return None;
    }
    let (error, text) = (parsed.diagnostics.last(), parsed.program.source_text);
    let offsets = error.into_iter().flat_map(|error| error.labels.iter().map(|label| label.offset() as usize));
    let start = text.floor_char_boundary(offsets.max().unwrap_or(0).min(text.trim_end().len().saturating_sub(1)));
    let detail = error.map_or(String::new(), |error| error.message.to_string());
    Some(Failure { place: start..text.ceil_char_boundary(start + 1), detail, is_broken: !parsed.is_flow_language })
}

/// The parser recurses without a limit, at most once for each operator, bracket and keyword.
fn most_stack(text: &str) -> usize {
    const BYTES_FOR_A_LEVEL: usize = 1 << 10;
    const BYTES_BESIDES: usize = 16 << 20;
    let may_nest = |pair: &&[u8]| {
        matches!(pair[1], b'(' | b'[' | b'{' | b'<' | b'=' | b'?' | b':' | b'!' | b'~' | b'+' | b'-' | b'*' | b'@')
            || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_whitespace())
    };
    let levels = if text.len() < 16 << 10 { text.len() } else { text.as_bytes().windows(2).filter(may_nest).count() };
    BYTES_BESIDES + levels * BYTES_FOR_A_LEVEL
}
