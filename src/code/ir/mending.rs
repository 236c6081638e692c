//! Changes broken source as little as it takes for a parser to read the rest. No offset moves.

use std::ops::Range;

/// How much text may be parsed again to mend one file.
const MENDING_BYTES: usize = 4 << 20;
const MOST_MENDS: usize = 16;
const LONGEST_STATEMENT_LINES: usize = 30;

/// Gives the new text, and the first change. `first_failure` says where a parser stops in a text.
pub fn mend(broken: &str, first_failure: impl Fn(&str) -> Option<Range<usize>>) -> Option<(String, Range<usize>)> {
    let (mut text, mut first, mut bytes_left) = (broken.to_string(), None, MENDING_BYTES);
    for _ in 0..MOST_MENDS {
        let Some(failure) = first_failure(&text) else { break };
        let mut best: Option<(usize, String, Range<usize>)> = None;
        for (place, replacement) in mends(&text, &failure) {
            let Some(left) = bytes_left.checked_sub(text.len()) else { break };
            bytes_left = left;
            let mut mended = text.clone();
            mended.replace_range(place.clone(), &replacement);
            let reached = first_failure(&mended).map_or(usize::MAX, |next| next.start);
            if reached > best.as_ref().map_or(failure.end, |(furthest, ..)| *furthest) {
                best = Some((reached, mended, place));
            }
            if reached == usize::MAX {
                break;
            }
        }
        let Some((_, mended, place)) = best else { break };
        first.get_or_insert(place.start.min(broken.len())..place.end.min(broken.len()));
        text = mended;
    }
    Some((text, first?))
}

/// Changes that may cure a failure, those that lose least first: a brace that closes, then a statement left out.
fn mends(text: &str, failure: &Range<usize>) -> Vec<(Range<usize>, String)> {
    let near = whole_lines(text, failure);
    let start = text[..near.start].rmatch_indices('\n').nth(2).map_or(0, |(at, _)| at + 1);
    let starts: Vec<usize> = std::iter::once(start)
        .chain(text[start..near.end].match_indices('\n').map(|(at, _)| start + at + 1))
        .take(LONGEST_STATEMENT_LINES)
        .collect();
    let mut mends = Vec::new();
    let open_braces = text.matches('{').count().saturating_sub(text.matches('}').count());
    if (1..LONGEST_STATEMENT_LINES).contains(&open_braces) {
        mends.push((text.len()..text.len(), "\n}".repeat(open_braces)));
        let is_free = |at: &&usize| text[**at..].starts_with([' ', '\t']) || text[**at..].starts_with("\n");
        mends.extend(starts.iter().rev().filter(is_free).map(|at| (*at..at + 1, "}".into())));
    }
    let mut left_out = Vec::new();
    for start in starts {
        let (mut end, mut open) = (start, 0);
        for (index, line) in text[start..].split_inclusive('\n').take(LONGEST_STATEMENT_LINES).enumerate() {
            (end, open) = (end + line.len(), open + open_brackets(line));
            if (index == 0 || open == 0) && !line.trim().is_empty() {
                left_out.push(start..end);
            }
            if open <= 0 {
                break;
            }
        }
    }
    left_out.sort_by_key(Range::len);
    left_out.push(unindented_part(text, near));
    mends.extend(left_out.into_iter().map(|place| (place.clone(), blank(&text[place]))));
    mends
}

/// The top-level statement around some lines, going by its indentation.
fn unindented_part(text: &str, lines: Range<usize>) -> Range<usize> {
    let starts_statement = |at: &usize| text[*at..].starts_with(|first: char| first.is_alphabetic() || first == '@');
    let before = text[..lines.start].rmatch_indices('\n').map(|(at, _)| at + 1).find(starts_statement);
    let after = text[lines.end..].match_indices('\n').map(|(at, _)| lines.end + at + 1).find(starts_statement);
    before.unwrap_or(0)..after.unwrap_or(text.len())
}

pub fn whole_lines(text: &str, place: &Range<usize>) -> Range<usize> {
    let (start, end) = (text.floor_char_boundary(place.start), text.floor_char_boundary(place.end));
    text[..start].rfind('\n').map_or(0, |at| at + 1)..text[end..].find('\n').map_or(text.len(), |at| end + at)
}

/// Those in strings and comments count too.
fn open_brackets(text: &str) -> isize {
    text.bytes().map(|byte| isize::from(b"([{".contains(&byte)) - isize::from(b")]}".contains(&byte))).sum()
}

/// Spaces in place of all but the ends of lines.
pub fn blank(text: &str) -> String {
    text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect()
}

/// A parser takes memory for each open bracket, and no real source comes near this many.
pub fn is_nested_beyond_reason(text: &str) -> bool {
    const DEEPEST: u32 = 10_000;
    let mut depths = text.bytes().scan(0u32, |depth, byte| {
        *depth = (*depth + u32::from(b"([{".contains(&byte))).saturating_sub(u32::from(b")]}".contains(&byte)));
        Some(*depth)
    });
    memchr::memchr3_iter(b'(', b'[', b'{', text.as_bytes()).nth(DEEPEST as usize).is_some()
        && depths.any(|depth| depth > DEEPEST)
}
