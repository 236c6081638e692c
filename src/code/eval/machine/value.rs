//! What an expression can be.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::object::Handle;
use crate::code::ir::{Expr, Function, LONGEST_NAME, Name};
use crate::model::{Cause, HOLE, Method, Outcomes, Span, Why};

const LONGEST_TEXT: usize = 4096;
/// With more possible values than this, a value is unknown.
const MOST_CASES: usize = 8;
/// Functions and objects are kept apart for longer, since each may lead to other calls.
pub(super) const MOST_CHOICES: usize = 48;

#[derive(Clone)]
pub enum Value<'a> {
    /// The reason never changes a result.
    Unknown(Option<Why>),
    Missing,
    Null,
    Bool(bool),
    Number(Number),
    Text(Rc<Str>),
    /// A record, list, instance, class, module or library object.
    Object(Handle<'a>),
    Function(Rc<Closure<'a>>),
    /// Something callable, and the instance that it was read from.
    Bound(Rc<(Value<'a>, Value<'a>)>),
    /// A name from outside the repository, such as `requests.get`.
    Named(Name),
    /// What calling such a name gave, where no model says more.
    Made(Name),
    /// A path of members on a library object, such as `chat.completions`.
    Part(Handle<'a>, Name),
    /// An expression and its scope, until the variable that holds it is read.
    Lazy(&'a Expr, Handle<'a>),
    /// Each value that it may have, with the outcomes of the latest call under which it may.
    Cases(Rc<[(Outcomes, Value<'a>)]>),
    /// The latest call's answer, from a library with this family of errors.
    Answer(usize),
    /// Its status or error code.
    Status,
    /// The error that a library of this family raises for it.
    Failure(usize),
}

/// A range of numbers. An unknown number has NaN for its bounds.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub low: f64,
    pub high: f64,
    pub random: bool,
    /// It has been through a `min`.
    pub capped: bool,
    /// It is a duration in seconds, so no unit applies to it.
    pub timed: bool,
    /// Where its digits are written.
    pub from: Option<Span>,
    /// Why it is unknown, where that is known.
    pub cause: Option<Cause>,
}

#[derive(Clone, Debug, Default)]
pub struct Str {
    /// It may hold holes.
    pub text: String,
    pub from: Option<Span>,
    /// It holds a random id, made at this moment and place.
    pub fresh: Option<(u32, Span)>,
    /// The reason for its first hole.
    pub why: Option<Why>,
}

pub struct Closure<'a> {
    pub function: &'a Function,
    pub scope: Handle<'a>,
    /// The class that declares it.
    pub owner: Option<Handle<'a>>,
    /// The instance of the method that made it.
    pub this: Value<'a>,
    pub symbol: Rc<str>,
}

impl Closure<'_> {
    /// It is made inside another function, and takes any arguments.
    pub fn is_decorators_wrapper(&self) -> bool {
        self.scope.is_local() && self.function.parameters.iter().any(|own| own.gathers.is_some())
    }
}

/// The outcomes under which a condition may hold, and those under which it may not. Where both, it is unknown.
#[derive(Clone, Copy)]
pub struct Truth {
    pub yes: Outcomes,
    pub no: Outcomes,
}

impl Truth {
    pub const UNKNOWN: Self = Self { yes: Outcomes::ALL, no: Outcomes::ALL };

    pub fn on(yes: Outcomes) -> Self {
        Self { yes, no: !yes }
    }

    pub fn of(known: Option<bool>) -> Self {
        known.map_or(Self::UNKNOWN, |holds| Self::on(if holds { Outcomes::ALL } else { Outcomes::NONE }))
    }

    pub fn negated(self) -> Self {
        Self { yes: self.no, no: self.yes }
    }

    pub fn or(self, other: Self) -> Self {
        Self { yes: self.yes | other.yes, no: self.no & other.no }
    }

    pub fn value<'a>(self) -> Value<'a> {
        if self.yes == self.no {
            return Value::UNKNOWN;
        }
        Value::cases([(self.yes, Value::Bool(true)), (self.no, Value::Bool(false))])
    }
}

impl Number {
    pub const UNKNOWN: Self = Self::exactly(f64::NAN);

    pub const fn exactly(number: f64) -> Self {
        Self { low: number, high: number, random: false, capped: false, timed: false, from: None, cause: None }
    }

    pub(super) fn unknown(cause: Option<Cause>) -> Self {
        Self { cause, ..Self::UNKNOWN }
    }

    /// Whether nothing random goes into it, even if it is unknown.
    pub fn is_steady(self) -> bool {
        !self.random && (!self.low.is_nan() || self.cause.is_some_and(Cause::is_setting))
    }

    pub fn exact(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    /// `apply` must be monotonic in each operand.
    pub fn combine(self, other: Self, apply: impl Fn(f64, f64) -> f64) -> Self {
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        let known = !self.low.is_nan() && !other.low.is_nan();
        let results = corners.map(|(left, right)| if known { apply(left, right) } else { f64::NAN });
        Self {
            low: results.into_iter().fold(f64::NAN, f64::min),
            high: results.into_iter().fold(f64::NAN, f64::max),
            random: self.random || other.random,
            capped: self.capped || other.capped,
            timed: self.timed || other.timed,
            from: self.from.or(other.from),
            // Of two reasons, the one that says less about the number holds.
            cause: match (self.low.is_nan(), other.low.is_nan()) {
                (true, true) => self.cause.zip(other.cause).map(|(one, other)| one.max(other)),
                _ => self.cause.or(other.cause),
            },
        }
    }

    /// In seconds, if a bare number counts units of `unit` seconds.
    pub fn in_units(self, unit: f64) -> Self {
        // Dividing keeps 3e9 nanoseconds at exactly 3 seconds.
        let scaled = |number: f64, unit: f64| if unit < 1.0 { number / unit.recip().round() } else { number * unit };
        if self.timed { self } else { self.combine(Self::exactly(unit), scaled) }
    }
}

impl Default for Value<'_> {
    fn default() -> Self {
        Self::UNKNOWN
    }
}

impl<'a> Value<'a> {
    pub const UNKNOWN: Self = Self::Unknown(None);

    pub fn unknown(cause: Cause) -> Self {
        Self::Unknown(Some(cause.into()))
    }

    /// With this reason, if it is unknown and has none.
    pub fn or_because(self, cause: Cause) -> Self {
        if matches!(self, Self::Unknown(None)) { Self::unknown(cause) } else { self }
    }

    /// Why it, or a part of it, is unknown.
    pub fn why(&self) -> Option<Why> {
        match self {
            Self::Unknown(why) => *why,
            Self::Text(text) => text.why,
            Self::Number(number) => number.cause.map(Why::from),
            Self::Missing | Self::Null => Some(Cause::NoValue.into()),
            Self::Made(_) => Some(Cause::NoModel.into()),
            Self::Named(_) | Self::Part(..) => Some(Cause::Field.into()),
            Self::Cases(cases) => {
                let whys = cases.iter().filter_map(|(_, case)| case.why());
                whys.max_by_key(|why| why.cause).or(Some(Cause::SeveralValues.into()))
            }
            _ => None,
        }
    }

    pub fn number(number: f64) -> Self {
        Self::Number(Number::exactly(number))
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::from_str(Str { text: text.into(), ..Str::default() })
    }

    pub fn from_str(mut text: Str) -> Self {
        if text.text.len() > LONGEST_TEXT {
            text.text.truncate(text.text.floor_char_boundary(LONGEST_TEXT / 2));
            text.text.push(HOLE);
        }
        Self::Text(Rc::new(text))
    }

    pub fn cases(cases: impl IntoIterator<Item = (Outcomes, Self)>) -> Self {
        // There is mostly one value, which then needs no list.
        let (mut first, mut others) = (None::<(Outcomes, Self)>, Vec::new());
        for (outer, value) in cases {
            for (inner, value) in value.each_case().filter(|(inner, _)| outer.meets(*inner)) {
                let Some(first) = &mut first else {
                    first = Some((outer & inner, value.clone()));
                    continue;
                };
                match std::iter::once(first).chain(&mut others).find(|(_, known)| known.same(value)) {
                    Some((on, _)) => *on |= outer & inner,
                    None => others.push((outer & inner, value.clone())),
                }
            }
        }
        match first {
            Some((_, only)) if others.is_empty() => only,
            Some(first) => Self::several(std::iter::once(first).chain(others).collect()),
            None => Self::UNKNOWN,
        }
    }

    /// Past the limit, plain values become one unknown one, and those that may lead to calls are kept.
    fn several(mut cases: Vec<(Outcomes, Self)>) -> Self {
        let is_default =
            |value: &Self| matches!(value, Self::Number(_)) || value.as_str().is_some_and(|text| !text.is_empty());
        if let [(on, first), (other_on, second)] = &cases[..]
            && on == other_on
        {
            for (variable, default) in [(first, second), (second, first)] {
                if matches!(variable, Self::Unknown(Some(Why { cause: Cause::Undeployed, .. }))) && is_default(default)
                {
                    return default.clone();
                }
            }
        }
        if cases.len() > MOST_CASES {
            let leads_on = |value: &Self| match value {
                Self::Object(object) => object.is_library() || object.definition().is_some(),
                other => matches!(other, Self::Function(_) | Self::Bound(_)),
            };
            if let Some(start) = Self::common_address(&cases) {
                return start;
            }
            let plain =
                cases.extract_if(.., |(_, value)| !leads_on(value)).fold(Outcomes::NONE, |all, (on, _)| all | on);
            if cases.is_empty() || cases.len() > MOST_CHOICES {
                return Self::unknown(Cause::SeveralValues);
            }
            if !plain.is_empty() {
                cases.push((plain, Self::unknown(Cause::SeveralValues)));
            }
        }
        Self::Cases(cases.into())
    }

    /// What texts that all begin with one address or path share, as a URL with optional parts does, and then a hole.
    fn common_address(cases: &[(Outcomes, Self)]) -> Option<Self> {
        let Self::Text(first) = &cases.first()?.1 else { return None };
        let mut start = &first.text[..];
        for (_, case) in cases {
            let Self::Text(other) = case else { return None };
            let shared = start.chars().zip(other.text.chars()).take_while(|(one, other)| one == other);
            start = &start[..shared.map(|(letter, _)| letter.len_utf8()).sum()];
        }
        // A host or a segment that is cut short would read as another.
        let start = &start[..=start.rfind(['/', '?'])?];
        let why = first.why.filter(|_| start.contains(HOLE)).or(Some(Cause::SeveralValues.into()));
        (!start.ends_with("//"))
            .then(|| Self::from_str(Str { text: format!("{start}{HOLE}"), why, fresh: None, from: first.from }))
    }

    pub fn either(self, other: Self) -> Self {
        Self::cases([(Outcomes::ALL, self), (Outcomes::ALL, other)])
    }

    pub fn each_case(&self) -> impl Iterator<Item = (Outcomes, &Self)> {
        let several = if let Self::Cases(cases) = self { &cases[..] } else { &[] };
        several.iter().map(|(on, value)| (*on, value)).chain(several.is_empty().then_some((Outcomes::ALL, self)))
    }

    pub fn map_cases(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Cases(cases) => Self::cases(cases.iter().map(|(on, value)| (*on, change(value)))),
            single => change(single),
        }
    }

    /// Without the cases that can't arise under `live`.
    pub fn under(self, live: Outcomes) -> Self {
        match &self {
            Self::Cases(cases) if cases.iter().any(|(on, _)| !on.meets(live)) => {
                Self::cases(cases.iter().filter(|(on, _)| on.meets(live)).cloned())
            }
            _ => self,
        }
    }

    /// The case that says the most, for uses that need just one.
    #[inline]
    pub fn likeliest(&self) -> &Self {
        let worth = |value: &Self| match value {
            Self::Missing | Self::Null => 0,
            Self::Text(text) if text.text.is_empty() => 1,
            Self::Unknown(_) | Self::Made(_) => 2,
            // A developer's own machine is mostly a fallback for the address that is deployed.
            Self::Text(text) if text.text.starts_with(HOLE) || text.text.contains("localhost") => 3,
            _ => 4,
        };
        let Self::Cases(cases) = self else { return self };
        cases
            .iter()
            .map(|(_, value)| value)
            .reduce(|best, next| if worth(next) > worth(best) { next } else { best })
            .unwrap_or(self)
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Missing | Self::Null)
    }

    pub fn is_opaque(&self) -> bool {
        matches!(self, Self::Unknown(_) | Self::Made(_) | Self::Named(_) | Self::Part(..) | Self::Lazy(..))
    }

    pub fn object(&self) -> Option<&Handle<'a>> {
        match self.likeliest() {
            Self::Object(object) => Some(object),
            _ => None,
        }
    }

    /// The text, if it is wholly known.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) if !text.text.contains(HOLE) => Some(&text.text),
            _ => None,
        }
    }

    /// The text as a record's key. Names are never freed, so a long one counts as unknown.
    pub fn as_key(&self) -> Option<Name> {
        self.as_str().filter(|text| text.len() <= LONGEST_NAME).map(Name::from)
    }

    /// A number, also from text.
    pub fn as_number(&self) -> Number {
        match self {
            Self::Number(number) => *number,
            Self::Bool(flag) => Number::exactly(f64::from(*flag)),
            Self::Text(text) => {
                text.text.trim().parse().map_or(Number::unknown(text.why.map(|why| why.cause)), |number| Number {
                    from: text.from,
                    ..Number::exactly(number)
                })
            }
            Self::Cases(cases) => {
                let any = Number::unknown(Some(Cause::SeveralValues));
                Number {
                    from: None,
                    capped: false,
                    timed: false,
                    ..cases.iter().fold(any, |all, (_, case)| all.combine(case.as_number(), f64::max))
                }
            }
            other => Number::unknown(other.why().map(|why| why.cause)),
        }
    }

    /// As it would appear inside a string.
    pub fn to_str(&self) -> Str {
        let plain = |text: String| Str { text, ..Str::default() };
        match self.likeliest() {
            Self::Text(text) => (**text).clone(),
            Self::Number(number) if number.exact().is_some() => {
                Str { from: number.from, ..plain(number.low.to_string()) }
            }
            Self::Bool(flag) => plain(flag.to_string()),
            other => Str { why: other.why(), ..plain(HOLE.into()) },
        }
    }

    /// A library's member whose name isn't known.
    pub fn some_member(&self) -> Self {
        match self.likeliest() {
            Self::Object(object) if object.is_library() => Self::Part(object.clone(), HOLE.to_string().into()),
            Self::Named(package) => Self::Named(format!("{package}.{HOLE}").into()),
            _ => Self::UNKNOWN,
        }
    }

    /// A list's items, or the value alone.
    pub fn flattened(&self) -> Vec<Self> {
        self.object().and_then(Handle::items).unwrap_or_else(|| vec![self.clone()])
    }

    pub fn truth(&self) -> Truth {
        self.test(|value| match value {
            Self::Missing | Self::Null => Truth::of(Some(false)),
            Self::Bool(flag) => Truth::of(Some(*flag)),
            Self::Number(number) => Truth::of(number.exact().map(|number| number != 0.0)),
            Self::Text(text) => Truth::of(
                text.text
                    .chars()
                    .any(|letter| letter != HOLE)
                    .then_some(true)
                    .or(text.text.is_empty().then_some(false)),
            ),
            Self::Object(list) if let Some(left) = list.items_left() => left.truth(),
            // An empty collection may have been filled by code that wasn't followed.
            Self::Object(object) => Truth::of((!object.is_empty_collection()).then_some(true)),
            Self::Function(_) | Self::Bound(_) | Self::Answer(_) | Self::Failure(_) => Truth::of(Some(true)),
            Self::Status => Truth { yes: Outcomes::ALL, no: Outcomes::NO_ANSWER },
            _ => Truth::UNKNOWN,
        })
    }

    pub fn nothingness(&self) -> Truth {
        self.test(|value| match value {
            Self::Status => Truth::on(Outcomes::NO_ANSWER),
            Self::Text(text) if text.text.chars().eq([HOLE]) && text.from.is_none() && text.fresh.is_none() => {
                Truth::UNKNOWN
            }
            value => Truth::of((!value.is_opaque()).then(|| value.is_nothing())),
        })
    }

    /// Applies a test to each case, under that case's outcomes.
    pub fn test(&self, mut test: impl FnMut(&Self) -> Truth) -> Truth {
        let (mut yes, mut no, mut covered) = (Outcomes::NONE, Outcomes::NONE, Outcomes::NONE);
        for (on, value) in self.each_case() {
            let truth = test(value);
            (yes, no, covered) = (yes | (truth.yes & on), no | (truth.no & on), covered | on);
        }
        Truth { yes: yes | !covered, no: no | !covered }
    }

    pub fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => {
                (a.low.to_bits(), a.high.to_bits(), a.random) == (b.low.to_bits(), b.high.to_bits(), b.random)
            }
            (Self::Text(a), Self::Text(b)) => a.text == b.text && a.fresh == b.fresh,
            (Self::Object(a), Self::Object(b)) => a == b,
            (Self::Function(a), Self::Function(b)) => Rc::ptr_eq(a, b),
            (Self::Bound(a), Self::Bound(b)) => a.0.same(&b.0) && a.1.same(&b.1),
            (Self::Named(a), Self::Named(b)) | (Self::Made(a), Self::Made(b)) => a == b,
            (Self::Part(a, path_a), Self::Part(b, path_b)) => a == b && path_a == path_b,
            (Self::Lazy(a, scope_a), Self::Lazy(b, scope_b)) => std::ptr::eq(*a, *b) && scope_a == scope_b,
            (Self::Answer(a), Self::Answer(b)) | (Self::Failure(a), Self::Failure(b)) => a == b,
            (Self::Cases(a), Self::Cases(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0 && a.1.same(&b.1))
            }
            (Self::Unknown(_), Self::Unknown(_)) | (Self::Missing, Self::Missing) => true,
            (Self::Null, Self::Null) | (Self::Status, Self::Status) => true,
            _ => false,
        }
    }

    /// Hashes all that can make a function behave differently when it is given this value.
    pub fn fingerprint(&self, state: &mut impl Hasher) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Bool(flag) => flag.hash(state),
            Self::Number(number) => {
                (number.low.to_bits(), number.high.to_bits(), number.random, number.from).hash(state)
            }
            Self::Text(text) => (&text.text, text.fresh).hash(state),
            Self::Object(object) | Self::Lazy(_, object) => (object.born(), object.revision()).hash(state),
            Self::Function(closure) => (closure.function.span, closure.scope.born()).hash(state),
            Self::Bound(pair) => [&pair.0, &pair.1].into_iter().for_each(|part| part.fingerprint(state)),
            Self::Named(name) => name.hash(state),
            Self::Part(object, path) => (object.born(), path).hash(state),
            Self::Cases(cases) => cases.iter().for_each(|(on, value)| {
                on.hash(state);
                value.fingerprint(state);
            }),
            Self::Answer(family) | Self::Failure(family) => family.hash(state),
            Self::Unknown(_) | Self::Missing | Self::Null | Self::Status | Self::Made(_) => {}
        }
    }
}

impl Str {
    /// Whether it could be an address, a path or a method.
    pub fn may_direct_a_call(&self) -> bool {
        self.text.contains('/') || Method::ALL.iter().any(|method| method.name().eq_ignore_ascii_case(&self.text))
    }

    pub fn append(&mut self, next: &Self) {
        let repeats_hole = self.text.ends_with(HOLE) && next.text.starts_with(HOLE);
        self.text.push_str(if repeats_hole { &next.text[HOLE.len_utf8()..] } else { &next.text });
        self.from = self.from.or(next.from);
        self.fresh = self.fresh.or(next.fresh);
        self.why = self.why.or(next.why);
    }
}
