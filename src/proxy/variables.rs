//! Fills environment variables into a proxy's configuration.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{HOLE, Text};
use crate::syntax::{Allowance, Document};

#[derive(Clone, Copy)]
pub enum Style {
    /// `$NAME`, `${NAME}` and `${NAME:-default}`, as envsubst, HAProxy and Apache read them.
    Shell,
    /// `{$NAME}`, `{$NAME:default}` and `{env.NAME}`.
    Caddy,
    /// `{{ env "NAME" }}`, and decK's `${{ env "NAME" }}`.
    GoTemplate,
}

static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"\$\{(?<name>[A-Za-z_]\w*)(?::?[-=](?<default>[^}\n]*))?\}|\$(?<bare>[A-Za-z_][A-Za-z0-9_]*)",
        r"\{(?:\$|env\.)(?<name>\w+)(?::(?<default>[^}\n]*))?\}",
        r#"\$?\{\{-? *env +["`](?<name>\w+)["`] *(?:\| *default +"(?<default>[^"\n]*)" *)?-?\}\}"#,
    ]
    .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
});

/// A variable with no value becomes a hole, unless its lower case shows it to be the proxy's own, like `$host`.
pub fn fill<'a>(
    source: &Document,
    style: Style,
    value_of: impl Fn(&str) -> Option<&'a Text>,
    allowance: &Allowance,
) -> Document {
    let (mut filled, mut copied) = (Document::new(source.span(0..0)), 0);
    for found in PATTERNS[style as usize].captures_iter(source.text()) {
        let whole = found.get_match().range();
        let name = found.name("name").or(found.name("bare")).map_or("", |name| name.as_str());
        let (value, via) = match (value_of(name), found.name("default")) {
            (Some(text), _) => (allowance.take(&text.value, source.span(whole.clone())), Some(text.origin.span)),
            (None, Some(default)) => (default.as_str().into(), None),
            (None, None) if matches!(style, Style::Shell) && name.contains(char::is_lowercase) => continue,
            (None, None) => (HOLE.into(), None),
        };
        filled.push_from(source, copied..whole.start);
        filled.push(&value, source.span(whole.clone()), via);
        copied = whole.end;
    }
    filled.push_from(source, copied..source.text().len());
    filled
}

/// The `${NAME:-default}` values in a shell script.
pub fn defaults(script: &Document) -> Vec<(String, Text)> {
    let found = PATTERNS[Style::Shell as usize].captures_iter(script.text());
    let with_default = found.filter_map(|found| Some((found.name("name")?, found.name("default")?)));
    with_default
        .filter(|(_, default)| !default.as_str().contains('$'))
        .map(|(name, default)| {
            (
                name.as_str().into(),
                Text::new(default.as_str().trim_matches(['"', '\'']), script.origin(default.range())),
            )
        })
        .collect()
}
