//! NestJS's `ConfigService`: what the loaded factories give, the validated environment, and the variables.

use rustc_hash::FxHashSet;

use super::schemas;
use super::settings_trees::{at_path, holding};
use crate::code::eval::{Arguments, Evaluator, Invocation, Value, shared_action};
use crate::code::ir::Kind;
use crate::code::models::Slot;
use crate::code::wiring::settings::or_else;
use crate::code::wiring::{container, queries};
use crate::model::Span;

const PACKAGE: &str = "@nestjs/config";
/// What `registerAs` gives: a `function` that makes the settings under a `name`.
pub const NAMESPACE: &str = "nestjs/namespace";

#[derive(Default)]
struct Sources<'a> {
    factories: Vec<Value<'a>>,
    validated: Option<Value<'a>>,
    /// The calls that add sources: all that are written, and those that have run.
    written: Option<Vec<Span>>,
    run: FxHashSet<Span>,
}
better_any::tid!(Sources<'a>);

/// `ConfigModule.forRoot(options)` and `ConfigModule.forFeature(factory)`.
pub fn add_sources<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let given = call.arguments.at(0);
    let mut factories = vec![given.clone()];
    if call.name == "forRoot" {
        factories = evaluator.member(&given, "load", call.span).flattened();
        evaluator.state::<Sources>().validated = validated(evaluator, &given, call.span);
    }
    let sources = evaluator.state::<Sources>();
    sources.factories.extend(factories.into_iter().filter(|factory| !factory.is_nothing()));
    sources.run.insert(call.span);
    evaluator.note_effect();
    Value::UNKNOWN
}

/// What validation makes of the environment. Its defaults become variables too.
fn validated<'a>(evaluator: &mut Evaluator<'a>, options: &Value<'a>, span: Span) -> Option<Value<'a>> {
    let environment = schemas::environment(evaluator);
    let result = match ["validate", "validationSchema"].map(|name| evaluator.member(options, name, span)) {
        [function, _] if !function.is_nothing() => {
            evaluator.call(&function, Arguments::of([environment.clone()], span), span)
        }
        [_, schema] => schemas::parsed(evaluator, &schema, &environment, span),
    };
    for (name, value, at) in result.object()?.entries() {
        if matches!(value, Value::Text(_) | Value::Number(_)) {
            evaluator.set_member(&environment, name, value, at);
        }
    }
    Some(result)
}

/// What a factory gives. It runs once, when it is first needed.
pub fn made_by<'a>(evaluator: &mut Evaluator<'a>, factory: &Value<'a>) -> Value<'a> {
    let Some(closure) = evaluator.innermost_function(factory) else { return Value::UNKNOWN };
    let (span, function) = (closure.function.span, Value::Function(closure));
    container::build_once(evaluator, span, |evaluator| {
        evaluator.as_startup(span, "configuration", |this| this.call(&function, Arguments::default(), span))
    })
}

pub fn get<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let key = call.get(evaluator, Slot::Name);
    let Some(key) = key.as_str() else { return Value::UNKNOWN };
    let loaded = |evaluator: &mut Evaluator<'a>| in_factories(evaluator, key, call.span);
    let given = |evaluator: &mut Evaluator<'a>| {
        let validated = evaluator.state::<Sources>().validated.as_ref().and_then(|record| record.object()?.get(key));
        or_else(&validated.filter(|value| !value.is_opaque()).unwrap_or(Value::Missing), || evaluator.variable(key))
    };
    let value = if evaluator.version(PACKAGE).is_some_and(|version| version.major < 4) {
        or_else(&given(evaluator), || loaded(evaluator))
    } else {
        or_else(&loaded(evaluator), || given(evaluator))
    };
    // `{ infer: true }` is an option, and no default.
    let has_default = !call.arguments.at(1).object().is_some_and(|options| options.has("infer"));
    let default = if has_default { shared_action("env", evaluator, call) } else { Value::Missing };
    // The module also reads `.env` files, which may give what nothing else does.
    or_else(&or_else(&value, || default.clone()), || Value::UNKNOWN)
}

/// A later factory wins. One that isn't known may have any key but a variable's name.
fn in_factories<'a>(evaluator: &mut Evaluator<'a>, key: &str, span: Span) -> Value<'a> {
    let is_variable = !key.contains(char::is_lowercase);
    let mut found = if is_variable || has_all_sources(evaluator) { Value::Missing } else { Value::UNKNOWN };
    for factory in evaluator.state::<Sources>().factories.clone() {
        let namespace = factory.object().filter(|_| evaluator.is_of(&factory, NAMESPACE)).cloned();
        let name = namespace.map(|namespace| evaluator.setting_value(&namespace, Slot::Name).to_str().text);
        if name.as_ref().is_some_and(|name| key.split('.').next() != Some(name)) {
            continue;
        }
        let made = made_by(evaluator, &factory);
        let tree = name.map_or(made.clone(), |name| holding(evaluator, &name, made, span));
        let value = at_path(evaluator, &tree, key, span);
        let is_listed = tree.object().is_some_and(|tree| tree.has(key));
        if is_listed || !is_variable {
            found = or_else(&value, || found.clone());
        }
    }
    found
}

fn has_all_sources(evaluator: &mut Evaluator) -> bool {
    if evaluator.state::<Sources>().written.is_none() {
        let exprs = queries::exprs_near(evaluator, &evaluator.program.members, PACKAGE);
        let adding = exprs.filter(|expr| {
            matches!(queries::as_call(expr).map(|call| &call.callee.kind), Some(Kind::Member(of, name))
                if of.last_name().ends_with("ConfigModule") && matches!(&**name, "forRoot" | "forFeature"))
        });
        let written = adding.map(|expr| expr.span).collect();
        evaluator.state::<Sources>().written = Some(written);
    }
    let Sources { written, run, .. } = evaluator.state::<Sources>();
    !run.is_empty() && written.iter().flatten().all(|span| run.contains(span))
}
