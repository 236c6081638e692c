//! Arithmetic and comparisons.

use std::cmp::Ordering;

use super::super::value::parse_int;
use super::{Answer, Args, Data, Engine, Value, kind};

pub fn call(engine: &mut Engine, name: &str, args: Args) -> Answer {
    let (first, second) = (args.get(0), args.get(1));
    let mut count = |start: i64, end: i64, step: i64| {
        let length = if (end > start) == (step > 0) && step != 0 {
            end.abs_diff(start).div_ceil(step.unsigned_abs())
        } else {
            0
        };
        engine.budget.spend(length as usize)?;
        Ok::<_, String>((0..length as i64).map(move |index| start.wrapping_add(index.wrapping_mul(step))))
    };
    Ok(Some(match name {
        "eq" => args.from(1).iter().any(|other| equal(first, other)).into(),
        "ne" => (!equal(first, second)).into(),
        "lt" => order(first, second)?.is_lt().into(),
        "le" => order(first, second)?.is_le().into(),
        "gt" => order(first, second)?.is_gt().into(),
        "ge" => order(first, second)?.is_ge().into(),
        "until" => Value::list(count(0, args.int(0), args.int(0).signum())?),
        "untilStep" => Value::list(count(args.int(0), args.int(1), args.int(2))?),
        "seq" => {
            let (start, end) = (if args.0.len() > 1 { args.int(0) } else { 1 }, to_int(args.last()));
            let direction = if end < start { -1 } else { 1 };
            let numbers =
                count(start, end.saturating_add(direction), if args.0.len() > 2 { args.int(1) } else { direction })?;
            numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(" ").into()
        }
        _ => match arithmetic(name, args) {
            Ok(None) => return Ok(None),
            _ if args.0.iter().any(Value::is_unknown) => Value::unknown(),
            answer => return answer,
        },
    }))
}

fn arithmetic(name: &str, args: Args) -> Answer {
    let ints = |combine: fn(i64, i64) -> i64| args.0.iter().map(to_int).reduce(combine).unwrap_or(0).into();
    let floats =
        |combine: fn(f64, f64) -> f64| args.0.iter().map(to_float).reduce(combine).map_or(0.0, as_decimal).into();
    let float = to_float(args.get(0));
    Ok(Some(match name {
        "int" | "int64" => args.int(0).into(),
        "atoi" => args.key(0).parse().unwrap_or(0_i64).into(),
        "toDecimal" => i64::from_str_radix(&args.text(0), 8).unwrap_or(0).into(),
        "float64" => float.into(),
        "add" => ints(i64::wrapping_add),
        "add1" => args.int(0).wrapping_add(1).into(),
        "sub" => ints(i64::wrapping_sub),
        "mul" => ints(i64::wrapping_mul),
        "div" => args.int(0).checked_div(args.int(1)).ok_or("division by zero")?.into(),
        "mod" => args.int(0).checked_rem(args.int(1)).ok_or("division by zero")?.into(),
        "max" | "biggest" => ints(i64::max),
        "min" => ints(i64::min),
        "addf" => floats(|a, b| a + b),
        "add1f" => (float + 1.0).into(),
        "subf" => floats(|a, b| a - b),
        "mulf" => floats(|a, b| a * b),
        "divf" => floats(|a, b| a / b),
        "maxf" => floats(f64::max),
        "minf" => floats(f64::min),
        "floor" => float.floor().into(),
        "ceil" => float.ceil().into(),
        "round" => {
            let scale = 10_f64.powf(to_float(args.get(1)));
            ((float * scale).round() / scale).into()
        }
        _ => return Ok(None),
    }))
}

/// Sprig computes in decimal, so 0.1 + 0.2 is 0.3.
fn as_decimal(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

pub fn to_int(value: &Value) -> i64 {
    match &value.data {
        Data::Int(number) => *number,
        Data::Str(text) => parse_int(text.as_str().strip_suffix(".0").unwrap_or(text.as_str())).unwrap_or(0),
        _ => to_float(value) as i64,
    }
}

fn to_float(value: &Value) -> f64 {
    match &value.data {
        Data::Bool(value) => f64::from(*value),
        Data::Str(text) => text.as_str().parse().unwrap_or(0.0),
        _ => value.number().unwrap_or(0.0),
    }
}

fn equal(a: &Value, b: &Value) -> bool {
    a == b || a.number().is_some() && a.number() == b.number()
}

fn order(a: &Value, b: &Value) -> Result<Ordering, String> {
    let numbers = a.number().zip(b.number()).map(|(a, b)| a.total_cmp(&b));
    let strings = || a.as_str().zip(b.as_str()).map(|(a, b)| a.cmp(b));
    numbers.or_else(strings).ok_or_else(|| format!("a {} can't be compared with a {}", kind(a), kind(b)))
}
