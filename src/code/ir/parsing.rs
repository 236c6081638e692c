//! What a parser gives, and whether an error in it is broken source or may be valid syntax that the parser lacks.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::mending::whole_lines;
use super::tree::Tree;

/// An error over more lines than this may hold a string of several lines, and so isn't judged line by line.
const SMALL_ERROR_LINES: usize = 3;
/// With more lines than this in one error, the file can't be judged, whatever the cause.
const LARGE_ERROR_LINES: usize = 10;
/// The errors of one long line would each have all of it searched.
const MOST_JUDGED: usize = 100;

pub struct Parsed {
    pub tree: Tree,
    /// The first place that was left out.
    pub error: Option<Range<usize>>,
    /// The source is at fault, or much of it is lost.
    pub is_broken: bool,
}

/// Whether the source is at fault or much of it is lost, given the places that could not be parsed.
pub(super) fn seems_broken(text: &str, places: &[Range<usize>]) -> bool {
    let is_large =
        |place: &Range<usize>| text.get(place.clone()).is_some_and(|lost| lost.lines().count() > LARGE_ERROR_LINES);
    let is_invalid = |place: &Range<usize>| is_never_valid(&text[whole_lines(text, place)]);
    places.iter().any(is_large) || places.iter().take(MOST_JUDGED).any(is_invalid)
}

/// What no version of any of the languages allows: a mark of a merge, an operator with no operand, an open string.
fn is_never_valid(lines: &str) -> bool {
    static MERGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(?:<{7} |>{7} |={7}\r?$)"));
    static CLOSED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|//.*|/\*.*|^\s*\*.*"#));
    static WRONG: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?: [=+*/-]|&&|\|\||\w\.) *[;),]|= +=[^>]|\( *,|""#));
    let is_wrong = |line: &str| WRONG.is_match(&CLOSED.replace_all(line, "x"));
    let is_short = lines.lines().count() <= SMALL_ERROR_LINES && !lines.contains("\"\"\"");
    MERGE.is_match(lines) || (is_short && lines.lines().any(is_wrong))
}

fn pattern(written: &str) -> Regex {
    Regex::new(written).expect("a valid pattern")
}
