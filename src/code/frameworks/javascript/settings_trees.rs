//! Settings in nested records, as configuration libraries keep them.

use crate::code::eval::{Evaluator, Handle, Shape, Value};
use crate::code::wiring::settings::or_else;
use crate::model::Span;

/// A record may hold itself, or another one many times over.
const MOST_RECORDS: u32 = 2000;

fn record_in<'v, 'a>(value: &'v Value<'a>) -> Option<&'v Handle<'a>> {
    let Value::Object(object) = value else { return None };
    (object.is_collection() && object.items().is_none()).then_some(object)
}

/// The value under a dotted key.
pub fn at_path<'a>(evaluator: &mut Evaluator<'a>, tree: &Value<'a>, path: &str, span: Span) -> Value<'a> {
    path.split('.').fold(tree.clone(), |inner, key| evaluator.member(&inner, key, span))
}

/// A tree that holds only this value.
pub fn holding<'a>(evaluator: &mut Evaluator<'a>, path: &str, value: Value<'a>, span: Span) -> Value<'a> {
    path.rsplit('.').fold(value, |inner, key| {
        let record = evaluator.make(Shape::Record, span);
        record.put(key, inner, span);
        record.value()
    })
}

/// `under`, with each setting that `over` has in the place of its own.
pub fn merged<'a>(evaluator: &mut Evaluator<'a>, under: &Value<'a>, over: &Value<'a>) -> Value<'a> {
    merged_within(evaluator, under, over, &mut (0..MOST_RECORDS))
}

fn merged_within<'a>(
    evaluator: &mut Evaluator<'a>,
    under: &Value<'a>,
    over: &Value<'a>,
    room: &mut std::ops::Range<u32>,
) -> Value<'a> {
    let Some(upper) = record_in(over) else { return or_else(over, || under.clone()) };
    if room.next().is_none() {
        return Value::UNKNOWN;
    }
    let (result, lower) = (evaluator.make(Shape::Record, upper.span()), record_in(under));
    result.open_if(upper.is_open() || lower.map_or(!under.is_nothing(), Handle::is_open));
    for (key, value, span) in lower.into_iter().flat_map(Handle::entries) {
        result.put(key, if upper.is_open() { Value::UNKNOWN } else { value }, span);
    }
    for (key, value, span) in upper.entries() {
        let below = evaluator.member(under, key, span);
        result.put(key, merged_within(evaluator, &below, &value, room), span);
    }
    result.value()
}

/// What a leaf becomes, or `None` for a record that is only a branch.
pub type Leaf<'l, 'a> = &'l dyn Fn(&mut Evaluator<'a>, &Value<'a>) -> Option<Value<'a>>;

/// A tree of the same shape. What is neither a leaf nor a record is unknown.
pub fn with_leaves<'a>(evaluator: &mut Evaluator<'a>, tree: &Value<'a>, leaf: Leaf<'_, 'a>) -> Value<'a> {
    with_leaves_within(evaluator, tree, leaf, &mut (0..MOST_RECORDS))
}

fn with_leaves_within<'a>(
    evaluator: &mut Evaluator<'a>,
    tree: &Value<'a>,
    leaf: Leaf<'_, 'a>,
    room: &mut std::ops::Range<u32>,
) -> Value<'a> {
    if let Some(value) = leaf(evaluator, tree) {
        return value;
    }
    let Some(branch) = record_in(tree).filter(|_| room.next().is_some()) else { return Value::UNKNOWN };
    let result = evaluator.make(Shape::Record, branch.span());
    result.open_if(branch.is_open());
    for (key, inner, span) in branch.entries() {
        result.put(key, with_leaves_within(evaluator, &inner, leaf, room), span);
    }
    result.value()
}

pub fn is_branch(value: &Value) -> bool {
    record_in(value).is_some()
}
