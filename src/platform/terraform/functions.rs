//! Terraform's functions. One that isn't here gives an unknown.

use hcl_edit::expr::FuncCall;

use super::expressions::{Place, equal, index, is_open, number, pairs, put};
use super::references::Evaluator;
use super::templates::{ENCODED, json};
use crate::files::path;
use crate::model::{HOLE, Span};
use crate::platform::stack::OPEN;
use crate::syntax::Document;
use crate::syntax::yaml::{self, Node, Value, edit};

/// Terraform's own limit on `range`.
const MAX_RANGE: usize = 1_024;
const MAX_TEXT_BYTES: usize = 1 << 20;

impl Evaluator<'_, '_> {
    pub fn call(&mut self, call: &FuncCall, place: &Place, span: Span) -> Option<Node> {
        let name = call.name.name.as_str();
        match name {
            "try" => return call.args.iter().find_map(|choice| self.evaluate(choice, place)),
            "can" => {
                let value = self.evaluate(call.args.get(0)?, place);
                return Some(if value.as_ref().is_some_and(Node::is_unknown) {
                    edit::unknown(span)
                } else {
                    edit::plain(value.is_some(), span)
                });
            }
            _ => {}
        }
        let mut arguments =
            call.args.iter().map(|argument| self.evaluate(argument, place)).collect::<Option<Vec<_>>>()?;
        if let Some(last) = arguments.pop_if(|last| call.args.expand_final() && last.is_list()) {
            arguments.extend_from_slice(last.items());
        }
        let result = match (name, &arguments[..]) {
            ("lookup", [table, key, default @ ..]) => return index(table, key).or(default.first().cloned()),
            ("file" | "templatefile" | "jsondecode" | "yamldecode", [first, rest @ ..]) => {
                self.read(name, first, rest.first(), place)
            }
            _ => collections(name, &arguments, span).or_else(|| scalars(name, &arguments, span)),
        };
        let result = result.filter(|result| edit::size(result).is_ok_and(|size| self.spend(size / 8, span).is_some()));
        Some(result.unwrap_or_else(|| edit::unknown(span)))
    }

    fn read(&mut self, name: &str, first: &Node, variables: Option<&Node>, place: &Place) -> Option<Node> {
        let files = self.stack.files;
        if name.ends_with("decode") {
            let Some(text) = first.text() else { return Some(Node { tag: None, ..first.clone() }) };
            self.spend(text.value.len() / 4, first.span)?;
            return yaml::parse(&Document::of_text(&text, files)).pop()?.ok();
        }
        let file = files.find_from(self.root(), first.known()?)?;
        match variables {
            Some(variables) => self.template_file(file, variables, place),
            None => Some(edit::string(files.try_text(file).ok()?, Span::new(file, 0..files.text(file).len()))),
        }
    }
}

fn collections(name: &str, arguments: &[Node], span: Span) -> Option<Node> {
    let first = arguments.first()?;
    let is_partial = arguments.iter().any(|argument| argument.is_unknown() || is_open(argument));
    let marked = |node: Node| Node { tag: is_partial.then(|| OPEN.into()), ..node };
    let list = |items: Vec<Node>| marked(edit::list(items, span));
    let whole = || pairs(first).filter(|_| !is_open(first));
    Some(match (name, arguments) {
        ("tolist" | "tomap" | "tonumber" | "tobool" | "nonsensitive" | "abspath" | "pathexpand", [only]) => {
            only.clone()
        }
        ("jsonencode", [only]) if only.is_list() || only.is_map() => {
            Node { tag: only.tag.clone().or(Some(ENCODED.into())), ..only.clone() }
        }
        ("jsonencode", [only]) => edit::string(&json(only), span),
        ("merge", _) => {
            let mut all = marked(edit::map([], span));
            arguments.iter().flat_map(Node::entries).for_each(|(key, value)| put(&mut all, key, value.clone()));
            all
        }
        // An unknown list stays as one unknown item, so that those beside it still count.
        ("concat", _) => list(
            arguments
                .iter()
                .flat_map(|part| if part.is_list() { part.items() } else { std::slice::from_ref(part) })
                .cloned()
                .collect(),
        ),
        ("flatten", [only]) if only.is_list() => list(flattened(only)),
        ("compact", [only]) if only.is_list() => {
            list(only.items().iter().filter(|item| item.str().is_some_and(|text| !text.is_empty())).cloned().collect())
        }
        ("toset" | "distinct", [only]) if only.is_list() => {
            let mut seen = std::collections::BTreeSet::new();
            list(only.items().iter().filter(|item| seen.insert(json(item))).cloned().collect())
        }
        ("keys", _) => list(pairs(first)?.into_iter().map(|(key, _)| key).collect()),
        ("values", _) => list(pairs(first)?.into_iter().map(|(_, value)| value).collect()),
        ("zipmap", [keys, values]) if keys.is_list() => {
            let mut all = marked(edit::map([], span));
            keys.items().iter().zip(values.items()).for_each(|(key, value)| put(&mut all, key, value.clone()));
            all
        }
        ("length", [text]) if text.known().is_some() => edit::plain(text.str()?.chars().count(), span),
        ("length", _) => edit::plain(whole()?.len(), span),
        ("element", [items, at]) => {
            items.items().get((number(at)? as usize).checked_rem(items.items().len())?)?.clone()
        }
        ("one", [items]) if items.is_list() => items.items().first().cloned().unwrap_or(Node::new(Value::Null, span)),
        ("contains", [_, wanted]) => {
            let matches: Option<Vec<bool>> = whole()?.iter().map(|(_, item)| equal(item, wanted)).collect();
            edit::plain(matches?.contains(&true), span)
        }
        ("coalesce", _) => arguments.iter().find(|choice| !edit::is_null(choice) && choice.str() != Some(""))?.clone(),
        ("coalescelist", _) => arguments.iter().find(|choice| !choice.is_list() || !choice.items().is_empty())?.clone(),
        ("range", [start @ .., end]) if start.len() < 2 => {
            let start = start.first().map_or(Some(0.0), number)? as i64;
            let numbers = Some(start..number(end)? as i64).filter(|all| all.clone().nth(MAX_RANGE).is_none())?;
            list(numbers.map(|number| edit::plain(number, span)).collect())
        }
        _ => return None,
    })
}

fn flattened(node: &Node) -> Vec<Node> {
    if node.is_list() { node.items().iter().flat_map(flattened).collect() } else { vec![node.clone()] }
}

fn scalars(name: &str, arguments: &[Node], span: Span) -> Option<Node> {
    let text = |index: usize| arguments.get(index)?.str();
    let known = |index: usize| arguments.get(index)?.known();
    let numbers = || arguments.iter().map(number).collect::<Option<Vec<f64>>>();
    let string = |text: &str| edit::string(text, span);
    let fits = |count: usize, each: &str| (count.saturating_mul(each.len()) <= MAX_TEXT_BYTES).then_some(());
    let result = match name {
        "tostring" => string(text(0)?),
        "lower" => string(&text(0)?.to_lowercase()),
        "upper" => string(&text(0)?.to_uppercase()),
        "trimspace" | "chomp" => string(text(0)?.trim()),
        "trimprefix" => string(text(0)?.strip_prefix(known(1)?).or(text(0))?),
        "trimsuffix" => string(text(0)?.strip_suffix(known(1)?).or(text(0))?),
        "basename" => string(path::file_name(text(0)?)),
        "dirname" => string(path::parent(text(0)?)),
        "startswith" => edit::plain(known(0)?.starts_with(known(1)?), span),
        "endswith" => edit::plain(known(0)?.ends_with(known(1)?), span),
        "replace" => {
            let pattern =
                known(1).filter(|pattern| pattern.len() < 2 || !pattern.starts_with('/') || !pattern.ends_with('/'))?;
            fits(text(0)?.matches(pattern).count(), text(2)?)?;
            string(&text(0)?.replace(pattern, text(2)?))
        }
        "substr" => {
            let (start, length) = (known(1)?.parse().ok()?, known(2)?.parse().unwrap_or(usize::MAX));
            string(&known(0)?.chars().skip(start).take(length).collect::<String>())
        }
        "split" => edit::list(known(1)?.split(known(0)?).map(string), span),
        "join" => {
            let parts: Vec<&str> =
                arguments.get(1).filter(|list| list.is_list())?.items().iter().map(Node::str).collect::<Option<_>>()?;
            fits(parts.len(), text(0)?)?;
            fits(parts.iter().map(|part| part.len()).sum(), " ")?;
            string(&parts.join(text(0)?))
        }
        "format" => string(&format(known(0)?, &arguments[1..])),
        "min" => edit::plain(numbers()?.into_iter().reduce(f64::min)?, span),
        "max" => edit::plain(numbers()?.into_iter().reduce(f64::max)?, span),
        "ceil" => edit::plain(numbers()?.first()?.ceil(), span),
        "floor" => edit::plain(numbers()?.first()?.floor(), span),
        _ => return None,
    };
    Some(Node { via: arguments.iter().find_map(|argument| argument.via), ..result })
}

/// Only the verbs without a width or a position.
fn format(pattern: &str, arguments: &[Node]) -> String {
    let (mut arguments, mut letters, mut text) = (arguments.iter(), pattern.chars(), String::new());
    while let Some(letter) = letters.next() {
        match (letter == '%').then(|| letters.next()) {
            None | Some(Some('%')) => text.push(letter),
            Some(Some('s' | 'd' | 'v' | 't')) => {
                text += &arguments.next().and_then(Node::str).map_or(HOLE.into(), String::from)
            }
            _ => return text + &HOLE.to_string(),
        }
    }
    text
}
