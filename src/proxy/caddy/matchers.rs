//! The matcher that may follow a directive's name: `*`, a path or `@name`.

use std::cmp::Reverse;

use crate::model::Matcher;
use crate::proxy::{routes, values};
use crate::syntax::directives::Directive;

pub fn token(line: &Directive) -> Option<&str> {
    // The first argument of `redir` is its target unless another follows.
    let is_target = line.name == "redir" && line.args.get(1).is_none_or(|next| !next.value.contains(['/', '{']));
    Some(line.arg(0)).filter(|word| word.starts_with(['/', '@', '*']) && !is_target)
}

/// Longer paths come first, and a directive with no matcher last.
pub fn precedence(line: &Directive) -> impl Ord + use<> {
    let token = token(line).filter(|token| *token != "*");
    let path = token.filter(|token| token.starts_with('/')).unwrap_or("");
    // A named matcher asks for more than the path that matches everything.
    (token.is_none(), path == "/*", Reverse(path.trim_end_matches('*').len()), path.ends_with('*'))
}

/// The requests that a directive takes, as alternatives.
pub fn of(line: &Directive, blocks: &[&Directive]) -> Vec<Matcher> {
    match token(line) {
        None => vec![Matcher::any()],
        Some(name) if name.starts_with('@') => {
            blocks.iter().rev().find_map(|block| block.get(name)).map_or(vec![routes::maybe()], definition)
        }
        Some(written) => vec![path(written)],
    }
}

/// A set of conditions, on one line or in a block.
pub fn definition(set: &Directive) -> Vec<Matcher> {
    let inline = set.args.split_first().map(|(kind, arguments)| (kind.value.as_str(), arguments));
    let conditions = inline.into_iter().chain(set.children().iter().map(|line| (line.name.as_str(), &line.args[..])));
    let (mut common, mut paths) = (Matcher::any(), Vec::new());
    for (kind, arguments) in conditions {
        let words = arguments.iter().map(|argument| argument.value.as_str());
        match kind {
            "method" => common.methods = values::methods(words),
            "path" => paths.extend(words.map(path)),
            "path_regexp" => paths.extend(arguments.last().map(|pattern| routes::regex(&pattern.value))),
            _ => common.conditional = true,
        }
    }
    if paths.is_empty() { vec![common] } else { paths.iter().map(|path| routes::both(&common, path)).collect() }
}

fn path(written: &str) -> Matcher {
    match written.split_once('*') {
        Some((start, "")) => routes::prefix(start),
        None if !written.contains(crate::model::HOLE) => routes::exact(written),
        _ => routes::whole_regex(&regex::escape(written).replace(r"\*", ".*")),
    }
}
