//! The values that a `proxy_pass` with variables can take, following `set` and `map`.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::FxHashSet;

use super::scope::Scope;
use crate::model::{HOLE, Text};
use crate::proxy::container::Container;
use crate::syntax::Allowance;
use crate::syntax::directives::Directive;

const MAX_TARGETS: usize = 1_000;
const MAX_VARIABLES: usize = 32;

static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$(?:\{([^}]*)\}|([A-Za-z0-9_]*))").expect("the pattern is valid"));

pub fn of(written: &Text, scope: &Scope, container: &Container) -> Vec<Text> {
    let (mut found, span) = (vec![written.clone()], written.origin.span);
    let is_filled = |found: &[Text]| found.iter().all(|target| !target.value.contains('$'));
    for _ in 0..MAX_VARIABLES {
        if is_filled(&found) {
            break;
        }
        let mut seen = FxHashSet::default();
        let filled = found.iter().flat_map(|target| fill_first_variable(target, scope, &container.allowance));
        found = filled.filter(|target| seen.insert(target.value.clone())).take(MAX_TARGETS + 1).collect();
        if found.len() > MAX_TARGETS {
            container.gaps.unreadable(span, format!("targets past the limit of {MAX_TARGETS} are not read"));
            found.pop();
        }
    }
    if !is_filled(&found) {
        let message = format!("variables go round in a circle, or pass the limit of {MAX_VARIABLES} in one target");
        container.gaps.unreadable(span, message);
        found.iter_mut().for_each(|target| target.value = VARIABLE.replace_all(&target.value, HOLE.to_string()).into());
    }
    found
}

fn fill_first_variable(target: &Text, scope: &Scope, allowance: &Allowance) -> Vec<Text> {
    let Some((reference, [name])) = VARIABLE.captures(&target.value).map(|found| found.extract()) else {
        return vec![target.clone()];
    };
    let built_in = match name {
        "scheme" => "http".into(),
        "request_uri" | "uri" | "is_args" | "args" => String::new(),
        _ => HOLE.to_string(),
    };
    let mut values: Vec<Text> = Vec::new();
    for written in written_values(scope, &format!("${name}")) {
        // In `set $url $url/more`, the variable still has the value that was set before.
        let earlier = values.last().map_or(&built_in, |earlier| &earlier.value);
        let value = VARIABLE.replace_all(&written.value, |found: &Captures| match found.extract() {
            (_, [inner]) if inner == name => allowance.take(earlier, written.origin.span),
            (other, _) => other.into(),
        });
        values.push(Text::new(value, written.origin.clone()));
    }
    if values.is_empty() {
        values.push(Text::new(built_in, target.origin.clone()));
    }
    values.into_iter().map(|value| Text::new(target.value.replacen(reference, &value.value, 1), value.origin)).collect()
}

fn written_values<'a>(scope: &Scope<'a>, variable: &str) -> Vec<&'a Text> {
    let set_in = |directives: Vec<&'a Directive>| -> Vec<&'a Text> {
        let sets = directives.into_iter().filter(|set| set.name == "set" && set.arg(0) == variable);
        sets.filter_map(|set| set.args.get(1)).collect()
    };
    let maps = scope.top().all("map").filter(|map| map.arg(1) == variable);
    let mapped = maps.flat_map(Directive::children).filter_map(|entry| entry.args.first());
    let server = scope.server().block().children().iter().filter(|child| child.name != "location");
    let sources = [
        set_in(scope.block().descendants()),
        set_in(server.flat_map(|child| std::iter::once(child).chain(child.children())).collect()),
        mapped.filter(|value| !value.value.is_empty()).collect(),
    ];
    sources.into_iter().find(|values| !values.is_empty()).unwrap_or_default()
}
