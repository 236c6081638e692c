//! Parses with tree-sitter, so that an error costs as little of its file as it can.
//!
//! An error is either broken source, or valid syntax that the grammar lacks. The parser is given a changed copy of the
//! text in which no offset moves, and lowering reads every name and literal from the text as it is written.

use std::cell::OnceCell;
use std::ops::{ControlFlow, Range};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

use super::mending::{mend, open_brackets, whole_lines};
use super::tree;

/// An error over more lines than this is worth parsing again for.
const SMALL_ERROR_LINES: usize = 2;
/// With more lines than this in one error, the file can't be judged, whatever the cause.
const LARGE_ERROR_LINES: usize = 10;

pub struct Grammar {
    pub language: &'static Language,
    /// Rewrites valid syntax that the grammar lacks into syntax of the same length that it has.
    pub respell: fn(&str) -> String,
}

pub struct Parsed {
    pub tree: tree::Tree,
    /// The first place that was left out.
    pub error: Option<Range<usize>>,
    /// The source is at fault, or much of it is lost.
    pub is_broken: bool,
}

impl Grammar {
    pub fn parse(&self, text: &str) -> Option<Parsed> {
        let (tree, _) = self.run(text, false);
        if let Some(tree) = tree.filter(|tree| !tree.root_node().has_error()) {
            return Some(Parsed { tree: self.copied(&tree), error: None, is_broken: false });
        }
        let mut text = (self.respell)(&text.replace('\0', " "));
        let mut tree = self.run(&text, false).0?;
        let mut errors = errors_in(&tree);
        let Some(first) = errors.first().cloned() else {
            return Some(Parsed { tree: self.copied(&tree), error: None, is_broken: false });
        };
        let mut error = first.clone();
        let mut is_broken = (open_brackets(&text) != 0 && open_bracket_tokens(&tree) != 0)
            || errors.iter().any(|error| is_never_valid(&text[whole_lines(&text, error)]));
        if most_lines(&text, &errors) > SMALL_ERROR_LINES
            && let Some((mended, place)) = mend(&text, |text| self.run(text, true).1)
            && let Some(better) = self.run(&mended, false).0
        {
            is_broken |= is_never_valid(&text[whole_lines(&text, &place)]);
            error = if errors.len() > 1 && first.end <= place.start { first } else { place };
            (errors, tree, text) = (errors_in(&better), better, mended);
        }
        is_broken |= most_lines(&text, &errors) > LARGE_ERROR_LINES;
        Some(Parsed { tree: self.copied(&tree), error: Some(error), is_broken })
    }

    /// The same tree without its comments.
    fn copied(&self, parsed: &Tree) -> tree::Tree {
        let kinds: Vec<OnceCell<&str>> = vec![OnceCell::new(); self.language.node_kind_count()];
        let (mut tree, mut cursor, mut open) = (tree::Tree::default(), parsed.walk(), Vec::new());
        loop {
            open.push(tree.growth());
            if cursor.goto_first_child() {
                continue;
            }
            while let Some(since) = open.pop() {
                let node = cursor.node();
                if node.is_extra() && !node.is_error() {
                    tree.cut_back(since);
                } else {
                    let name = || self.language.node_kind_for_id(node.kind_id()).unwrap_or("");
                    let kind =
                        kinds.get(usize::from(node.kind_id())).map_or(tree::Tree::ERROR, |kind| kind.get_or_init(name));
                    tree.add(since, kind, node.byte_range(), node.is_named());
                    tree.set_field(
                        cursor.field_id().and_then(|id| self.language.field_name_for_id(id.get())).unwrap_or(""),
                    );
                    if node.has_error() {
                        tree.set_has_error();
                    }
                }
                if cursor.goto_next_sibling() {
                    break;
                }
                if !cursor.goto_parent() {
                    return tree;
                }
            }
        }
    }

    /// The tree, and a stretch of the text in which the first error was met.
    fn run(&self, text: &str, stops_at_error: bool) -> (Option<Tree>, Option<Range<usize>>) {
        let mut parser = Parser::new();
        if parser.set_language(self.language).is_err() {
            return (None, None);
        }
        // Error recovery can take quadratic time. The parser reports every hundred operations, so this is a budget by size.
        let (mut reports_left, mut sound, mut failure) = (1000 + text.len() / 4, 0, None);
        let mut report = |state: &ParseState| {
            reports_left -= 1;
            if !state.has_error() {
                sound = state.current_byte_offset();
            } else if failure.is_none() {
                failure = Some(sound..state.current_byte_offset().max(sound));
            }
            let stops = reports_left == 0 || (stops_at_error && failure.is_some());
            if stops { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut report);
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or(&[]);
        let tree = parser.parse_with_options(&mut read, None, Some(options));
        if failure.is_none() && tree.as_ref().is_none_or(|tree| tree.root_node().has_error()) {
            failure = Some(sound..text.len());
        }
        (tree, failure)
    }
}

/// The outermost nodes that are errors or are missing, in order.
fn errors_in(tree: &Tree) -> Vec<Range<usize>> {
    let (mut errors, mut pending) = (Vec::new(), vec![tree.root_node()]);
    while let Some(node) = pending.pop() {
        let inner: Vec<Node> = node.children(&mut node.walk()).filter(Node::has_error).collect();
        if node.is_error() || (node.has_error() && inner.is_empty()) {
            // A token that is missing and hidden leaves its whole parent marked.
            errors.push(if node.is_error() { node.byte_range() } else { node.start_byte()..node.start_byte() });
        } else {
            pending.extend(inner.into_iter().rev());
        }
    }
    errors
}

fn most_lines(text: &str, errors: &[Range<usize>]) -> usize {
    errors.iter().map(|error| text.get(error.clone()).map_or(0, |lost| lost.lines().count())).max().unwrap_or(0)
}

/// After an error, the parser may take a string's text for tokens.
fn open_bracket_tokens(tree: &Tree) -> isize {
    let (mut open, mut cursor) = (0, tree.walk());
    loop {
        let node = cursor.node();
        if !node.is_named() && !node.is_missing() && node.child_count() == 0 {
            open += open_brackets(node.kind());
        }
        if cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return open;
            }
        }
    }
}

/// Whether the source is at fault or much of it is lost, given the places that could not be parsed.
pub(super) fn seems_broken(text: &str, places: &[Range<usize>]) -> bool {
    most_lines(text, places) > LARGE_ERROR_LINES
        || places.iter().any(|place| is_never_valid(&text[whole_lines(text, place)]))
}

/// What no version of any of the languages allows: a mark of a merge, an operator with no operand, an open string.
fn is_never_valid(lines: &str) -> bool {
    static MERGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(?:<{7} |>{7} |={7}\r?$)"));
    static CLOSED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|//.*|/\*.*|^\s*\*.*"#));
    static WRONG: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?: [=+*/-]|&&|\|\||\w\.) *[;),]|= +=[^>]|\( *,|""#));
    let is_wrong = |line: &str| WRONG.is_match(&CLOSED.replace_all(line, "x"));
    let is_short = lines.lines().count() <= SMALL_ERROR_LINES + 1 && !lines.contains("\"\"\"");
    MERGE.is_match(lines) || (is_short && lines.lines().any(is_wrong))
}

pub fn pattern(written: &str) -> Regex {
    Regex::new(written).expect("a valid pattern")
}

/// Puts what `change` makes of the first group of each match in its place. It must keep the length.
pub fn respelt(text: &str, pattern: &Regex, change: impl Fn(&str) -> String) -> String {
    let replace = |found: &Captures| {
        let (whole, mut written) = (found.get_match(), found[0].to_string());
        if let Some(part) = found.iter().skip(1).flatten().next() {
            written.replace_range(part.start() - whole.start()..part.end() - whole.start(), &change(part.as_str()));
        }
        written
    };
    pattern.replace_all(text, replace).into_owned()
}

/// A name of the same length, which is no keyword.
pub fn as_name(text: &str) -> String {
    "z".repeat(text.len())
}
