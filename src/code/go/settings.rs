//! Where a program's settings come from: variables, flags, struct tags and subcommands.

use super::text::parsed;
use super::values::forget;
use crate::code::eval::{Action, Arguments, Evaluator, Handle, Invocation, Str, Value};
use crate::code::ir::{Kind, Variable};
use crate::code::library::Slot;
use crate::model::Span;

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "lookup_env" => |evaluator, call| {
            let value = call.arguments.at(0).as_str().map_or(Value::Unknown, |name| evaluator.variable(name));
            let is_set = value.nothingness().negated().value();
            let text = value.map_cases(|value| if value.is_nothing() { Value::text("") } else { value.clone() });
            evaluator.list(vec![text, is_set], call.span)
        },
        "flag" => flag,
        "load_env" => load_env,
        "execute" => |evaluator, call| {
            let words = evaluator.program.scan.command.get(1..).unwrap_or(&[]);
            call.receiver.object().into_iter().for_each(|root| execute(evaluator, root, words, call.span));
            Value::Unknown
        },
        _ => return None,
    };
    Some(action)
}

/// A flag's value on the service's command line, else its default. It is stored through `value` if that is given.
fn flag<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let kind = match call.name.trim_end_matches('P').trim_end_matches("Var") {
        "String" => "string",
        "Bool" => "bool",
        other => other,
    };
    let (name, command) = (call.get(evaluator, Slot::Name).to_str().text, evaluator.program.scan.command);
    let written = command.iter().enumerate().find_map(|(index, word)| {
        match word.strip_prefix('-')?.trim_start_matches('-').strip_prefix(&name)? {
            "" if kind == "bool" => Some("true"),
            "" => command.get(index + 1).map(String::as_str),
            rest => rest.strip_prefix('='),
        }
    });
    let value = match written {
        Some(text) => {
            let text = Value::from_str(Str { text: text.into(), from: evaluator.command_span(), fresh: None });
            parsed(&text, kind).unwrap_or_default()
        }
        None => call.get(evaluator, Slot::Default),
    };
    if call.name.contains("Var") {
        evaluator.set_index(&call.arguments.at(0), &Value::number(0.0), value.clone(), call.span);
    }
    value
}

/// Fills the struct in `value` from the environment, as its tags say. In the mode `names`, a field needs no tag.
fn load_env<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let target = call.get(evaluator, Slot::Value);
    forget(evaluator, &target, call.span, 0);
    let by_name = call.get(evaluator, Slot::Mode).as_str() == Some("names");
    if let (Some(instance), Some(prefix)) = (target.object(), call.get(evaluator, Slot::Prefix).as_str()) {
        let prefix = if prefix.is_empty() { String::new() } else { format!("{}_", prefix.to_uppercase()) };
        fill(evaluator, instance, &prefix, by_name, 0);
    }
    Value::Unknown
}

fn fill<'a>(evaluator: &mut Evaluator<'a>, instance: &Handle<'a>, prefix: &str, by_name: bool, depth: u32) {
    let Some(class) = instance.class().filter(|_| depth < 4) else { return };
    for field in class.definition().into_iter().flat_map(|class| &class.fields) {
        let span = field.target.span;
        let options = tag(field, &["env", "envconfig"]).unwrap_or("");
        let option = |name: &str| options.split(',').find_map(|part| part.trim().strip_prefix(name));
        let written = options.split(',').next().filter(|name| !name.is_empty());
        let name = written.map(String::from).or(by_name.then(|| variable_name(field)));
        let declared = field.declared.as_ref().map(|kind| evaluator.quietly(class.clone(), |this| this.eval(kind)));
        if let Some(inner) = declared.as_ref().and_then(Value::object).filter(|inner| inner.definition().is_some()) {
            let own = tag(field, &["envPrefix", "env-prefix"]).or(option("prefix=")).map(String::from);
            let own = own.or(name.filter(|_| by_name && field.gathers.is_none()).map(|name| name + "_"));
            let nested = instance.get(field.name()).filter(|nested| nested.object().is_some());
            let nested = nested.unwrap_or_else(|| evaluator.instantiate(inner, Arguments::default(), span));
            forget(evaluator, &nested, span, 0);
            nested.object().into_iter().for_each(|nested| {
                fill(evaluator, nested, &format!("{prefix}{}", own.as_deref().unwrap_or("")), by_name, depth + 1)
            });
            instance.put(field.name(), nested, span);
            continue;
        }
        let Some(name) = name else { continue };
        let mut text = evaluator.variable(&format!("{prefix}{name}"));
        if text.is_nothing() && by_name && written.is_some() {
            text = evaluator.variable(&name);
        }
        if text.is_nothing() {
            let Some(default) = tag(field, &["envDefault", "env-default", "default"]).or(option("default=")) else {
                continue;
            };
            text = Value::from_str(Str { text: default.into(), from: Some(span), fresh: None });
        }
        let kind = Some(super::serving::declared_name(field)).filter(|kind| !kind.is_empty()).unwrap_or("string");
        instance.put(field.name(), parsed(&text, kind).unwrap_or_default(), span);
    }
}

fn tag<'v>(field: &'v Variable, keys: &[&str]) -> Option<&'v str> {
    let Kind::Text(tags) = &field.decorators.first()?.kind else { return None };
    let mut parts = tags.split('"');
    std::iter::from_fn(|| parts.next().zip(parts.next()))
        .find_map(|(key, value)| keys.contains(&key.trim().trim_end_matches(':')).then_some(value))
}

/// `MaxTries` is `MAXTRIES`, or with `split_words` `MAX_TRIES`.
fn variable_name(field: &Variable) -> String {
    let splits = tag(field, &["split_words"]) == Some("true");
    let letters: Vec<char> = field.name().chars().collect();
    let starts_word = |at: usize| {
        let is_lower = |at: usize| letters.get(at).is_some_and(|letter| letter.is_lowercase());
        splits && at > 0 && letters[at].is_uppercase() && (is_lower(at - 1) || is_lower(at + 1))
    };
    let spelt = letters
        .iter()
        .enumerate()
        .flat_map(|(at, letter)| starts_word(at).then_some('_').into_iter().chain(letter.to_uppercase()));
    spelt.collect()
}

/// Runs the subcommand, among those in `within`, that the command line names, after the set-up in `callback`.
fn execute<'a>(evaluator: &mut Evaluator<'a>, command: &Handle<'a>, words: &[String], span: Span) {
    let run = |evaluator: &mut Evaluator<'a>, slot| {
        if let Some((function, _)) = evaluator.written(command, slot) {
            evaluator.call(&function, Arguments::from_framework([command.value()], span), span);
        }
    };
    run(evaluator, Slot::Callback);
    let listed = evaluator.all_held(command, Slot::Within).into_iter().flat_map(|held| held.value.flattened());
    let chosen = listed.filter_map(|inner| {
        let name = evaluator.written(inner.object()?, Slot::Name)?.0.to_str().text;
        let position = words.iter().position(|word| Some(word.as_str()) == name.split(' ').next())?;
        Some((position, inner.object()?.clone()))
    });
    match chosen.min_by_key(|(position, _)| *position) {
        Some((position, inner)) => execute(evaluator, &inner, &words[position + 1..], span),
        None => run(evaluator, Slot::Fallback),
    }
}
