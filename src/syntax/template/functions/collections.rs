//! Lists and maps.

use super::super::budget::{Budget, check_depth};
use super::{Answer, Args, Data, Engine, Value, kind};

/// Functions that never look inside the items.
pub fn shallow(engine: &mut Engine, name: &str, args: Args) -> Answer {
    let (first, items) = (args.get(0), args.get(0).items());
    Ok(Some(match name {
        "list" | "tuple" => Value::list(args.0.iter().cloned()),
        "dict" => {
            args.0.iter().step_by(2).try_for_each(|key| engine.budget.spend_on_all(key))?;
            Value::map(args.0.chunks(2).map(|pair| (pair[0].text(), pair.get(1).cloned().unwrap_or_else(|| "".into()))))
        }
        "index" => args.from(1).iter().try_fold(first.clone(), |value, key| index(&value, key))?,
        "get" => first.get(args.key(1)).unwrap_or_else(|| "".into()),
        "hasKey" => first.get(args.key(1)).is_some().into(),
        "set" => {
            engine.budget.spend_on_top(args.get(1))?;
            first.set(args.key(1), args.get(2).clone());
            first.clone()
        }
        "unset" => {
            first.remove(args.key(1));
            first.clone()
        }
        "dig" => {
            let [keys @ .., fallback, map] = args.0 else { return Err("`dig` needs three arguments".into()) };
            keys.iter().try_fold(map.clone(), |value, key| value.get(key.as_str()?)).unwrap_or_else(|| fallback.clone())
        }
        "len" => (first.len() as i64).into(),
        "first" => items.first().cloned().unwrap_or_default(),
        "last" => items.last().cloned().unwrap_or_default(),
        "merge" | "mergeOverwrite" => {
            let target = if first.is_map() { first.clone() } else { Value::empty_map() };
            for source in args.from(1) {
                merge(&target, source, name == "mergeOverwrite", &mut engine.budget, 0)?;
            }
            target
        }
        _ => {
            let Some(value) = rearrange(name, args) else { return Ok(None) };
            args.0.iter().chain([&value]).try_for_each(|value| engine.budget.spend_on_top(value))?;
            value
        }
    }))
}

fn rearrange(name: &str, args: Args) -> Option<Value> {
    let (first, items) = (args.get(0), args.get(0).items().iter().cloned());
    let is_listed = |key: &str| args.from(1).iter().any(|listed| listed.as_str() == Some(key));
    Some(match name {
        "append" | "push" => Value::list(items.chain([args.get(1).clone()])),
        "prepend" => Value::list(std::iter::once(args.get(1).clone()).chain(items)),
        "rest" => Value::list(items.skip(1)),
        "initial" => Value::list(items.take(first.len().saturating_sub(1))),
        "reverse" => Value::list(items.rev()),
        "compact" => Value::list(items.filter(Value::is_true)),
        "slice" => {
            Value::list(items.take(if args.0.len() > 2 { args.count(2) } else { usize::MAX }).skip(args.count(1)))
        }
        "chunk" => {
            Value::list(args.get(1).items().chunks(args.count(0).max(1)).map(|chunk| Value::list(chunk.to_vec())))
        }
        "values" => Value::list(first.entries().into_iter().map(|(_, value)| value)),
        "pluck" => Value::list(args.from(1).iter().filter_map(|map| map.get(args.key(0)))),
        "pick" => Value::map(first.entries().into_iter().filter(|(key, _)| is_listed(key))),
        "omit" => Value::map(first.entries().into_iter().filter(|(key, _)| !is_listed(key))),
        _ => return None,
    })
}

/// Functions whose work grows with all that their arguments hold.
pub fn deep(engine: &mut Engine, name: &str, args: Args) -> Answer {
    let (first, items) = (args.get(0), args.get(0).items());
    Ok(Some(match name {
        "deepCopy" => first.deep_copy(),
        "deepEqual" => (first == args.get(1)).into(),
        "has" => args.get(1).items().contains(first).into(),
        "concat" => Value::list(args.0.iter().flat_map(Value::items).cloned()),
        "keys" => Value::list(args.0.iter().flat_map(Value::entries).map(|(key, _)| Value::from(&*key))),
        "without" => Value::list(items.iter().filter(|item| !args.from(1).contains(item)).cloned()),
        "uniq" => {
            engine.budget.spend(items.len().saturating_mul(items.len()) / 16)?;
            Value::list(
                items
                    .iter()
                    .enumerate()
                    .filter(|(index, item)| !items[..*index].contains(item))
                    .map(|(_, item)| item.clone()),
            )
        }
        "toStrings" => Value::list(texts(first)),
        "sortAlpha" => {
            let mut sorted = texts(first);
            sorted.sort();
            Value::list(sorted)
        }
        _ => return Ok(None),
    }))
}

/// A list's items as strings; any other value counts as a list of one.
pub fn texts(value: &Value) -> Vec<String> {
    let items = if matches!(value.data, Data::List(_)) { value.items() } else { std::slice::from_ref(value) };
    items.iter().filter(|item| !item.is_nil()).map(|item| item.text().into()).collect()
}

fn index(value: &Value, key: &Value) -> Result<Value, String> {
    match (&value.data, &key.data) {
        (Data::List(list), Data::Int(at)) => usize::try_from(*at)
            .ok()
            .and_then(|at| list.0.get(at))
            .cloned()
            .ok_or_else(|| format!("a list has no item {at}")),
        (Data::Map(_) | Data::Nil, _) => Ok(key.as_str().and_then(|key| value.get(key)).unwrap_or_default()),
        _ => Err(format!("a {} can't be indexed by a {}", kind(value), kind(key))),
    }
}

/// Without `overwrite`, only what is absent or empty in the target is filled in.
fn merge(target: &Value, source: &Value, overwrite: bool, budget: &mut Budget, depth: usize) -> Result<(), String> {
    check_depth(depth)?;
    budget.spend_on_top(source)?;
    for (key, value) in source.entries() {
        match target.get(&key) {
            Some(old) if old.is_map() && value.is_map() && old.is_true() => {
                merge(&old, &value, overwrite, budget, depth + 1)?
            }
            Some(old) if !overwrite && old.is_true() => {}
            _ if !overwrite && value.is_nil() => {}
            _ => target.set(key, value),
        }
    }
    Ok(())
}
