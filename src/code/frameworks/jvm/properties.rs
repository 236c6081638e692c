//! A property's value in one deployment: the command, then the environment, then the files of the active profiles.

use crate::code::eval::{Evaluator, Given, Handle, Str, Value};
use crate::code::lang::jvm::property_files::{Properties, Property, PropertyFiles, canonical};
use crate::model::{HOLE, Span};

/// Placeholders that are filled in for one value, in all. They can form a cycle, or double at each step.
const MOST_PLACEHOLDERS: u32 = 256;

/// `None` until they have been worked out.
#[derive(Default)]
struct ActiveProfiles(Option<Vec<String>>);
better_any::tid!(ActiveProfiles);

/// The documents of the files that the deployment mounts. A later one wins, and all win over those in the jar.
#[derive(Default)]
struct Mounted(Vec<Properties>);
better_any::tid!(Mounted);

/// Reads the mounted files that Spring's or Quarkus's settings name.
pub fn read_mounted(evaluator: &mut Evaluator) {
    let keys = [
        "spring.config.location",
        "spring.config.additional-location",
        "spring.config.import",
        "quarkus.config.locations",
    ];
    let locations: Vec<String> = keys.into_iter().flat_map(|key| words(evaluator, key)).collect();
    for location in &locations {
        let path = location.trim_start_matches("optional:").trim_start_matches("file://").trim_start_matches("file:");
        let names = if path.ends_with('/') {
            &["application.yaml", "application.yml", "application.properties"][..]
        } else {
            &[""]
        };
        for path in names.iter().map(|name| format!("{path}{name}")).filter(|path| path.starts_with('/')) {
            let (Some(text), mut reader) = (evaluator.mounted(&path), PropertyFiles::default()) else { continue };
            let documents = reader.parse(&text, &path, None);
            reader.errors.iter().for_each(|(span, why)| evaluator.gaps().broken(*span, why));
            evaluator.state::<Mounted>().0.extend(documents);
        }
    }
}

fn from_mounted(evaluator: &mut Evaluator, key: &str) -> Option<Str> {
    let given = |document: &Properties| {
        let written = document.entries.get(key)?;
        Some((
            document.profile.clone(),
            Str { text: written.value.clone(), from: Some(written.span), ..Str::default() },
        ))
    };
    let all: Vec<_> = evaluator.state::<Mounted>().0.iter().filter_map(given).collect();
    let mut active =
        all.into_iter().filter(|(profile, _)| profile.as_ref().is_none_or(|name| is_active(evaluator, name)));
    active.next_back().map(|(_, text)| text)
}

/// Works out the active profiles. Until then, only documents with no profile apply.
pub fn activate_profiles(evaluator: &mut Evaluator) {
    let mut names = words(evaluator, "spring.profiles.active");
    names.extend(words(evaluator, "spring.profiles.include"));
    if names.is_empty() {
        names.push("default".into());
    }
    for group in names.clone() {
        names.extend(words(evaluator, &format!("spring.profiles.group.{group}")));
    }
    evaluator.state::<ActiveProfiles>().0 = Some(names);
}

/// Whether an expression such as `docker | k8s` or `!local` holds.
pub fn is_active(evaluator: &mut Evaluator, expression: &str) -> bool {
    let Some(active) = &evaluator.state::<ActiveProfiles>().0 else { return false };
    let holds = |term: &str| {
        let term = term.trim_matches([' ', '(', ')']);
        active.iter().any(|name| name == term.trim_start_matches('!')) != term.starts_with('!')
    };
    expression.split([',', '|']).any(|all| all.split('&').all(holds))
}

/// The documents that apply, the one that wins first.
fn documents<'a>(evaluator: &mut Evaluator<'a>) -> Vec<&'a Properties> {
    let all = super::project(evaluator).properties.documents.iter().rev();
    all.filter(|document| document.profile.as_ref().is_none_or(|profile| is_active(evaluator, profile))).collect()
}

fn variable(evaluator: &mut Evaluator, name: &str) -> Option<Str> {
    if let Value::Text(text) = evaluator.variable(name) { Some((*text).clone()) } else { None }
}

pub fn option_in(word: &str) -> Option<(String, String)> {
    let (name, value) = word.strip_prefix("--").or(word.strip_prefix("-D"))?.split_once('=')?;
    Some((canonical(name), value.into()))
}

fn from_command(evaluator: &mut Evaluator, key: &str) -> Option<Str> {
    let value_in = |word: &str| option_in(word).filter(|(name, _)| name == key).map(|(_, value)| value);
    evaluator.command_option(key).or_else(|| {
        ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_OPTS"].into_iter().find_map(|name| {
            let options = variable(evaluator, name)?;
            Some(Str { text: options.text.split_whitespace().find_map(value_in)?, ..options })
        })
    })
}

fn from_environment(evaluator: &mut Evaluator, key: &str) -> Option<Str> {
    let mut snake = String::new();
    for letter in key.chars() {
        if letter.is_uppercase() && snake.ends_with(char::is_lowercase) {
            snake.push('_');
        }
        snake.push(if letter.is_alphanumeric() { letter } else { '_' });
    }
    let names = [key.into(), canonical(key).replace('.', "_").to_uppercase(), snake.to_uppercase()];
    names.iter().find_map(|name| variable(evaluator, name))
}

fn unexpanded(evaluator: &mut Evaluator, key: &str) -> Option<Str> {
    let flat = canonical(key);
    from_command(evaluator, &flat)
        .or_else(|| from_environment(evaluator, key))
        .or_else(|| from_mounted(evaluator, &flat))
        .or_else(|| {
            let written = documents(evaluator).into_iter().find_map(|document| document.entries.get(&flat))?;
            Some(Str { text: written.value.clone(), from: Some(written.span), fresh: None, why: None })
        })
}

/// Fills in `${name:default}`. A name that nothing sets is a hole.
pub fn expand(evaluator: &mut Evaluator, text: &Str) -> Str {
    let mut budget = MOST_PLACEHOLDERS + 1;
    let mut expanded = expand_within(evaluator, text, &mut budget);
    if let Some(span) = text.from.filter(|_| budget == 0) {
        evaluator.gaps().limit(span, format!("this value takes more than {MOST_PLACEHOLDERS} placeholders to fill in"));
    }
    // Of the expression language, only a plain value in `#{…}` is read.
    if let Some(inner) = expanded.text.strip_prefix("#{").and_then(|rest| rest.strip_suffix('}')) {
        let is_plain = inner.parse::<f64>().is_ok()
            || (inner.starts_with('\'') && inner.matches('\'').count() == 2 && inner.ends_with('\''));
        expanded.text = if is_plain { inner.trim_matches('\'').into() } else { HOLE.into() };
    }
    expanded
}

fn expand_within(evaluator: &mut Evaluator, text: &Str, budget: &mut u32) -> Str {
    let (mut result, mut rest) = (Str::default(), text.text.as_str());
    while let Some((before, inside, after)) = placeholder(rest) {
        result.text += before;
        rest = after;
        *budget = budget.saturating_sub(1);
        let (name, default) = inside.split_once(':').map_or((inside, None), |(name, default)| (name, Some(default)));
        let default = default.map(|default| Str { text: default.into(), ..text.clone() });
        match unexpanded(evaluator, name.trim()).or(default).filter(|_| *budget > 0) {
            Some(value) => result.append(&expand_within(evaluator, &value, budget)),
            None => result.text.push(HOLE),
        }
    }
    result.text += rest;
    Str { from: result.from.or(text.from), ..result }
}

fn placeholder(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once("${")?;
    let mut depth = 1;
    let end = rest.find(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        depth == 0
    })?;
    Some((before, &rest[..end], &rest[end + 1..]))
}

/// Text, but for the words of a flag and for what is wholly unknown.
pub fn typed<'a>(text: Str) -> Value<'a> {
    match text.text.to_ascii_lowercase().parse() {
        Ok(flag) => Value::Bool(flag),
        Err(_) if text.text.chars().eq([HOLE]) => Value::UNKNOWN,
        Err(_) => Value::from_str(text),
    }
}

pub fn get<'a>(evaluator: &mut Evaluator<'a>, key: &str) -> Option<Given<'a>> {
    let written = unexpanded(evaluator, key)?;
    let span = written.from.or(evaluator.program.entries.first().map(|file| Span::start_of(*file)))?;
    Some((typed(expand(evaluator, &written)), span))
}

pub fn text(evaluator: &mut Evaluator, key: &str) -> Option<String> {
    get(evaluator, key).map(|(value, _)| value.to_str().text)
}

/// Where the flag is set to `wanted`, if it is.
pub fn flag(evaluator: &mut Evaluator, key: &str, wanted: bool) -> Option<Span> {
    get(evaluator, key).filter(|(value, _)| value.same(&Value::Bool(wanted))).map(|(_, span)| span)
}

/// The items of a list, whether it is indexed or joined by commas.
pub fn list<'a>(evaluator: &mut Evaluator<'a>, key: &str) -> Vec<Given<'a>> {
    match get(evaluator, key) {
        Some((value, span)) => {
            let whole = value.to_str();
            whole.text.split(',').map(|item| (typed(Str { text: item.trim().into(), ..whole.clone() }), span)).collect()
        }
        None => (0..).map_while(|index| get(evaluator, &format!("{key}.{index}"))).collect(),
    }
}

pub fn words(evaluator: &mut Evaluator, key: &str) -> Vec<String> {
    list(evaluator, key).iter().map(|(item, _)| item.to_str().text).filter(|word| !word.is_empty()).collect()
}

/// The entries of the files under `prefix`, each with the rest of its canonical key, in the order of their lines.
pub fn under<'a>(evaluator: &mut Evaluator<'a>, prefix: &str) -> Vec<(&'a str, &'a Property)> {
    let prefix = canonical(prefix) + ".";
    let mut found: Vec<(&str, &Property)> = Vec::new();
    for document in documents(evaluator) {
        let entries = document
            .entries
            .range(prefix.clone()..)
            .map_while(|(key, entry)| Some((key.strip_prefix(&prefix)?, entry)));
        found.extend(entries);
    }
    found.sort_by_key(|(key, _)| *key);
    found.dedup_by_key(|(key, _)| *key);
    found.sort_by_key(|(_, entry)| entry.span);
    found
}

/// Sets each option that the object's model lists from the property of that name, which starts with `prefix`.
pub fn bind<'a>(evaluator: &mut Evaluator<'a>, object: &Handle<'a>, prefix: &str) {
    let catalog = evaluator.catalog;
    for (slot, selector) in catalog.lineage(evaluator.kind_of(object)).flat_map(|kind| &kind.options) {
        for name in selector.paths.iter().map(|path| path.join(".")) {
            let key = format!("{prefix}{name}");
            let given =
                if slot.accumulates() { list(evaluator, &key) } else { get(evaluator, &key).into_iter().collect() };
            for (value, span) in given {
                let value = own_predicate(evaluator, &value, span).unwrap_or(value);
                evaluator.assign_option(object, &name, &value, span);
            }
        }
    }
}

/// Binds the object under each prefix that its type lists as `settings`, with each of `names` for `{name}`.
pub fn bind_settings<'a>(evaluator: &mut Evaluator<'a>, object: &Handle<'a>, names: &[String]) {
    let (named, common): (Vec<_>, Vec<_>) =
        evaluator.kind_of(object).settings.iter().partition(|prefix| prefix.contains("{name}"));
    for prefix in common {
        bind(evaluator, object, prefix);
    }
    for name in names {
        for prefix in &named {
            bind(evaluator, object, &prefix.replace("{name}", name));
        }
    }
}

/// A property may name one of the repository's classes, whose method then decides.
fn own_predicate<'a>(evaluator: &mut Evaluator<'a>, name: &Value<'a>, span: Span) -> Option<Value<'a>> {
    let class = super::names::declared(evaluator, name.as_str().filter(|name| name.contains('.'))?)?;
    class.object()?.get("test").or(class.object()?.get("apply"))?;
    let instance = evaluator.instance_of(&class, span);
    super::methods::as_function(evaluator, &instance)
}

/// Text with its placeholders filled in. Any other value is left as it is.
pub fn expanded<'a>(evaluator: &mut Evaluator<'a>, value: Value<'a>) -> Value<'a> {
    match &value {
        Value::Text(text) if text.text.contains("${") || text.text.starts_with("#{") => typed(expand(evaluator, text)),
        _ => value,
    }
}
