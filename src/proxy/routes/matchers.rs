//! Which requests a route takes.

use std::cmp::Reverse;

use crate::model::{HOLE, Matcher, Methods, PathPattern};
use crate::proxy::values;

pub fn prefix(path: &str) -> Matcher {
    if path.contains(HOLE) {
        regex(&format!("^{}", regex::escape(path)))
    } else {
        matcher(PathPattern::Prefix(path.into()))
    }
}

pub fn exact(path: &str) -> Matcher {
    matcher(PathPattern::Exact(path.into()))
}

/// A pattern that can't be compiled may match anything, so it hides no later route.
pub fn regex(pattern: &str) -> Matcher {
    match values::regex(pattern) {
        Some(regex) => Matcher { conditional: pattern.contains(HOLE), ..matcher(PathPattern::Regex(regex)) },
        None => maybe(),
    }
}

/// A pattern that has to match the whole path.
pub fn whole_regex(pattern: &str) -> Matcher {
    let pattern = pattern.trim_start_matches('^').trim_end_matches('$');
    if pattern.contains('|') && !pattern.contains('(') {
        regex(&format!("^({pattern})$"))
    } else {
        regex(&format!("^{pattern}$"))
    }
}

fn matcher(path: PathPattern) -> Matcher {
    Matcher::new(Methods::ALL, path)
}

/// Puts exact paths first, then patterns, then the longest prefixes, and of equal paths the one that asks for more.
pub fn precedence(matcher: &Matcher) -> impl Ord + use<> {
    let (kind, length) = match &matcher.path {
        PathPattern::Exact(_) => (0, 0),
        PathPattern::Regex(regex) => (1, regex.as_str().len()),
        PathPattern::Prefix(path) | PathPattern::Template(path) => (2, path.len()),
    };
    (kind, Reverse(length), matcher.methods == Methods::ALL, !matcher.conditional)
}

pub fn takes_any_path(matcher: &Matcher) -> bool {
    matches!(&matcher.path, PathPattern::Prefix(prefix) if prefix.len() < 2)
}

/// What both ask for. Of two paths, the second is taken to be the narrower.
pub fn both(outer: &Matcher, inner: &Matcher) -> Matcher {
    let path = if takes_any_path(inner) { &outer.path } else { &inner.path };
    Matcher {
        conditional: outer.conditional || inner.conditional,
        ..Matcher::new(outer.methods & inner.methods, path.clone())
    }
}

/// A condition that isn't modelled.
pub fn maybe() -> Matcher {
    Matcher { conditional: true, ..Matcher::any() }
}

pub fn of_methods(methods: Methods) -> Matcher {
    Matcher::new(methods, PathPattern::any())
}
