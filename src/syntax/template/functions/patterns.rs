//! Regular expressions.

use regex::{NoExpand, Regex, RegexBuilder};

use super::super::budget::{Budget, check_repeats};
use super::strings::PART_STEPS;
use super::{Answer, Args, Engine, Value};

/// The steps that it costs to compile a pattern into so many bytes.
const COSTS: [(usize, usize); 2] = [(128 << 10, 5_000), (10 << 20, 250_000)];

pub fn call(engine: &mut Engine, name: &str, args: Args) -> Answer {
    if !name.starts_with("regex") {
        return Ok(None);
    }
    let (pattern, text) = (args.text(0), args.text(1));
    if name == "regexQuoteMeta" {
        return Ok(Some(regex::escape(&pattern).into()));
    }
    if !engine.regexes.contains_key(&*pattern) {
        let regex = compile(&pattern, &mut engine.budget)?;
        engine.regexes.insert(pattern.to_string(), regex);
    }
    let regex = &engine.regexes[&*pattern];
    let limit = usize::try_from(args.int(2)).unwrap_or(usize::MAX);
    if matches!(name, "regexFindAll" | "regexSplit") {
        regex.find_iter(&text).take(limit).try_for_each(|_| engine.budget.spend(PART_STEPS))?;
    }
    if name.starts_with("regexReplace") {
        let with = args.text(2);
        check_repeats(regex.find_iter(&text).count(), with.len())?;
        check_repeats(with.matches('$').count(), text.len())?;
    }
    Ok(Some(match name {
        "regexMatch" => regex.is_match(&text).into(),
        "regexFind" => regex.find(&text).map_or("", |found| found.as_str()).into(),
        "regexFindAll" => Value::list(regex.find_iter(&text).take(limit).map(|found| found.as_str())),
        "regexSplit" => Value::list(regex.splitn(&text, limit)),
        "regexReplaceAll" => regex.replace_all(&text, &*args.text(2)).into_owned().into(),
        "regexReplaceAllLiteral" => regex.replace_all(&text, NoExpand(&args.text(2))).into_owned().into(),
        _ => return Ok(None),
    }))
}

fn compile(pattern: &str, budget: &mut Budget) -> Result<Regex, String> {
    let written = from_go(pattern);
    for (bytes, steps) in COSTS {
        budget.spend(steps)?;
        if let Ok(regex) = RegexBuilder::new(&written).size_limit(bytes).build() {
            return Ok(regex);
        }
    }
    Err(format!("the pattern `{pattern}` can't be read"))
}

/// In Go the classes `\d` and `\w` hold only ASCII, and a brace that starts no count is a letter.
fn from_go(pattern: &str) -> String {
    let (mut result, mut letters) = (String::new(), pattern.chars().peekable());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => match letters.next() {
                Some('d') => result.push_str("[0-9]"),
                Some('w') => result.push_str("[0-9A-Za-z_]"),
                Some(angle @ ('<' | '>')) => result.push(angle),
                next => result.extend(std::iter::once(letter).chain(next)),
            },
            '{' if !letters.peek().is_some_and(char::is_ascii_digit) && !result.ends_with("\\p") => {
                result.push_str("\\{")
            }
            _ => result.push(letter),
        }
    }
    result
}
