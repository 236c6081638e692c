//! Looks up qualified names against patterns such as `requests.{get,post}` and `client#**.create`.

use rustc_hash::FxHashMap;

/// `*` is any text within one part of a name, and `**` any text at all. An exact name wins over a pattern,
/// and among patterns the one that was added first.
pub struct NameIndex<T> {
    exact: FxHashMap<String, Vec<T>>,
    /// By the text before the first separator, or under `""` if that holds a wildcard.
    patterns: FxHashMap<String, Vec<(String, T)>>,
}

impl<T> Default for NameIndex<T> {
    fn default() -> Self {
        Self { exact: FxHashMap::default(), patterns: FxHashMap::default() }
    }
}

impl<T: Copy> NameIndex<T> {
    pub fn add(&mut self, pattern: String, item: T) {
        if !pattern.contains('*') {
            return self.exact.entry(pattern).or_default().push(item);
        }
        let head = Some(head(&pattern)).filter(|head| !head.contains('*')).unwrap_or("");
        self.patterns.entry(head.to_string()).or_default().push((pattern, item));
    }

    pub fn exact_names(&self) -> impl Iterator<Item = &String> {
        self.exact.keys()
    }

    pub fn find<'s>(&'s self, name: &'s str) -> impl Iterator<Item = T> + 's {
        let patterns = [head(name), ""].into_iter().filter_map(|head| self.patterns.get(head)).flatten();
        let matching = patterns.filter(move |(pattern, _)| matches(pattern.as_bytes(), name.as_bytes()));
        self.exact.get(name).into_iter().flatten().copied().chain(matching.map(|(_, item)| *item))
    }
}

fn is_separator(byte: u8) -> bool {
    matches!(byte, b'.' | b'#')
}

fn head(name: &str) -> &str {
    &name[..name.bytes().position(is_separator).unwrap_or(name.len())]
}

pub fn matches(pattern: &[u8], name: &[u8]) -> bool {
    match pattern {
        [] => name.is_empty(),
        [b'*', b'*', rest @ ..] => (0..=name.len()).any(|skip| matches(rest, &name[skip..])),
        [b'*', rest @ ..] => {
            let part = name.iter().copied().position(is_separator).unwrap_or(name.len());
            (0..=part).any(|skip| matches(rest, &name[skip..]))
        }
        [first, rest @ ..] => name.first() == Some(first) && matches(rest, &name[1..]),
    }
}

/// The names in a list that is separated by spaces, with each `{a,b}` written out.
pub fn expand(names: &str) -> Vec<String> {
    fn choices(name: &str) -> Vec<String> {
        let Some((before, (inside, after))) = name.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
        else {
            return vec![name.to_string()];
        };
        inside.split(',').flat_map(|choice| choices(&format!("{before}{choice}{after}"))).collect()
    }
    names.split_whitespace().flat_map(choices).collect()
}

pub fn last_part(name: &str) -> &str {
    &name[name.bytes().rposition(is_separator).map_or(0, |at| at + 1)..]
}

/// `acme_billing` of `acme_billing.Client`, `@acme/billing` of `@acme/billing.connect`, `com.acme` of `com.acme.Client`.
pub fn package_of(name: &str) -> &str {
    let start = name.rfind('/').unwrap_or(0);
    let mut dots = name[start..].match_indices('.').map(|(at, _)| start + at);
    let is_reversed_domain =
        ["com.", "org.", "io.", "net.", "dev.", "co.", "software."].iter().any(|top| name.starts_with(top));
    let end = dots.find(|at| !is_reversed_domain || name[at + 1..].starts_with(char::is_uppercase));
    &name[..end.unwrap_or(name.len())]
}
