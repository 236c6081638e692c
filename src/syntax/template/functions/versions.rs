//! `semver` and `semverCompare`, which accept looser versions and constraints than Cargo does.

use semver::{Prerelease, Version};

use super::super::value::Class;
use super::{Answer, Args, Engine, Value};

pub fn call(_: &mut Engine, name: &str, args: Args) -> Answer {
    Ok(Some(match name {
        "semverCompare" => satisfies(&parse(&args.text(1))?.0, &args.text(0))?.into(),
        "semver" => {
            let (version, _) = parse(&args.text(0))?;
            let numbers = [("Major", version.major), ("Minor", version.minor), ("Patch", version.patch)];
            let texts = [
                ("Version", version.to_string().into()),
                ("Prerelease", version.pre.as_str().into()),
                ("Original", args.get(0).clone()),
            ];
            Value::object(
                Class::Version,
                numbers.map(|(key, number)| (key, (number as i64).into())).into_iter().chain(texts),
            )
        }
        _ => return Ok(None),
    }))
}

/// The version, and how many of its three numbers are written.
pub fn parse(text: &str) -> Result<(Version, usize), String> {
    let invalid = || format!("`{text}` is not a version");
    let bare = text.trim_start_matches('v').split('+').next().unwrap_or("");
    let (numbers, pre) = bare.split_once('-').unwrap_or((bare, ""));
    let written = numbers.split('.').take_while(|part| !matches!(*part, "x" | "X" | "*"));
    let numbers: Vec<u64> = written.map(str::parse).collect::<Result<_, _>>().map_err(|_| invalid())?;
    let number = |index: usize| numbers.get(index).copied().unwrap_or(0);
    let pre = Prerelease::new(pre).map_err(|_| invalid())?;
    Ok((Version { pre, ..Version::new(number(0), number(1), number(2)) }, numbers.len().min(3)))
}

fn satisfies(version: &Version, constraint: &str) -> Result<bool, String> {
    for alternative in constraint.split("||") {
        let alternative =
            alternative.split_once(" - ").map_or(alternative.into(), |(low, high)| format!(">={low} <={high}"));
        let (mut holds, mut allows_prerelease, mut operator) = (true, false, String::new());
        for word in alternative.split([' ', ',']) {
            let bound = word.trim_start_matches(['=', '!', '<', '>', '~', '^']);
            operator.push_str(&word[..word.len() - bound.len()]);
            if !bound.is_empty() {
                let (bound, written) = parse(bound)?;
                allows_prerelease |= !bound.pre.is_empty();
                holds &= compare(version, &std::mem::take(&mut operator), &bound, written);
            }
        }
        if holds && (allows_prerelease || version.pre.is_empty()) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn compare(version: &Version, operator: &str, bound: &Version, written: usize) -> bool {
    let numbers = |version: &Version| [version.major, version.minor, version.patch];
    let shares = |count: usize| numbers(version)[..count] == numbers(bound)[..count];
    let equal = if written == 3 { version == bound } else { shares(written) };
    match operator {
        "!=" => !equal,
        ">" => version > bound && !equal,
        "<" => version < bound,
        ">=" | "=>" => version >= bound,
        "<=" | "=<" => version <= bound || equal,
        "~" | "~>" => version >= bound && shares(written.min(2)),
        "^" => {
            version >= bound
                && shares(written.min(numbers(bound).iter().position(|number| *number > 0).map_or(3, |at| at + 1)))
        }
        _ => equal,
    }
}
