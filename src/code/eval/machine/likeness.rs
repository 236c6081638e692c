//! Whether a shared field still holds what some code saw there.

use super::{Handle, Shape, Value};

/// How far into two objects their contents are compared.
const DEEPEST: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Likeness {
    Exact,
    /// The same possible values, under whatever outcomes. Objects that one place fills alike count as one, as the entry
    /// of a cache does that each request makes anew.
    Rough,
}

impl Likeness {
    pub fn holds<'a>(self, one: Option<&Value<'a>>, other: Option<&Value<'a>>) -> bool {
        let Some((one, other)) = one.zip(other) else { return one.is_none() && other.is_none() };
        one.same(other) || (self == Self::Rough && are_alike(one, other, DEEPEST))
    }
}

fn are_alike<'a>(one: &Value<'a>, other: &Value<'a>, depth: u32) -> bool {
    let are_twins = |one: &Value<'a>, other: &Value<'a>| match (one, other) {
        (Value::Object(one), Value::Object(other)) if one != other => {
            one.span() == other.span()
                && one.revision() == other.revision()
                && (depth == 0 || have_like_contents(one, other, depth - 1))
        }
        _ => one.same(other),
    };
    let is_among = |few: &Value<'a>, all: &Value<'a>| {
        few.each_case().all(|(_, case)| all.each_case().any(|(_, known)| are_twins(case, known)))
    };
    is_among(one, other) && is_among(other, one)
}

/// An instance's fields are set as they are first read, so one that only one of them has is no difference.
fn have_like_contents<'a>(one: &Handle<'a>, other: &Handle<'a>, depth: u32) -> bool {
    let (one, other) = (one.read(), other.read());
    let fields = one.fields.iter().filter_map(|(key, (value, _))| Some((value, &other.fields.get(*key)?.0)));
    let settings = one.library.iter().zip(&other.library).flat_map(|(one, other)| one.held.iter().zip(&other.held));
    let items = match (&one.shape, &other.shape) {
        (Shape::List(one), Shape::List(other)) => Some(one.iter().zip(other)),
        _ => None,
    };
    let mut pairs =
        fields.chain(settings.map(|(one, other)| (&one.value, &other.value))).chain(items.into_iter().flatten());
    pairs.all(|(one, other)| are_alike(one, other, depth))
}
