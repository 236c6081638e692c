//! Overloads with as many parameters share one entry of their class, so they are read from its definition.

use std::rc::Rc;

use crate::code::eval::{Called, Closure, Handle, Value};
use crate::code::ir::Function;
use crate::code::wiring::annotations::Annotations;
use crate::code::wiring::implementations;

fn closure<'a>(class: &Handle<'a>, function: &'a Function) -> Option<Rc<Closure<'a>>> {
    let symbol = [&class.definition()?.name, ".", &function.name].concat().into();
    Some(Rc::new(Closure {
        function,
        scope: class.parent()?,
        owner: Some(class.clone()),
        this: Value::UNKNOWN,
        symbol,
    }))
}

/// A class's own methods.
pub fn methods_of<'a>(class: &Handle<'a>) -> Vec<Rc<Closure<'a>>> {
    implementations::declared_methods(class).filter_map(|function| closure(class, function)).collect()
}

pub fn abstract_methods_of<'a>(class: &Handle<'a>) -> Vec<Rc<Closure<'a>>> {
    let without_body = implementations::declared_methods(class).filter(|function| function.body.is_none());
    without_body.filter_map(|function| closure(class, function)).collect()
}

/// Those that have an annotation other than `@Override`, which few do.
pub fn annotated_methods_of<'a>(class: &Handle<'a>) -> Vec<Rc<Closure<'a>>> {
    let is_annotated =
        |function: &&Function| Annotations::new(&function.decorators, None).0.iter().any(|own| own.name != "Override");
    let annotated = implementations::declared_methods(class).filter(is_annotated);
    annotated.filter_map(|function| closure(class, function)).collect()
}

/// The methods of its class with its name and as many parameters, itself among them.
pub fn rivals<'a>(method: &Closure<'a>) -> impl Iterator<Item = &'a Function> {
    let (found, all) = (method.function, method.owner.iter().flat_map(implementations::declared_methods));
    all.filter(move |other| other.parameters.len() == found.parameters.len() && other.name == found.name)
}

/// Another overload, if the arguments fit it better. A method that calls its own name means the other one.
pub fn better<'a>(called: &Called<'_, 'a>) -> Option<Rc<Closure<'a>>> {
    let (found, class) = (called.closure.function, called.closure.owner.as_ref()?);
    if found.name.is_empty() || called.arguments.supplied {
        return None;
    }
    let fit = |function: &Function| {
        let given = function.parameters.iter().zip(&called.arguments.positional);
        let fitting = given.filter(|(parameter, (value, _))| {
            parameter.declared.as_ref().is_some_and(|kind| fits(kind.last_name(), value))
        });
        (!function.span.contains(called.span), fitting.count())
    };
    closure(class, rivals(called.closure).max_by_key(|other| fit(other)).filter(|best| fit(best) > fit(found))?)
}

fn fits(kind: &str, value: &Value) -> bool {
    match value.likeliest() {
        Value::Text(_) => kind == "String",
        Value::Number(number) if number.timed => kind == "Duration",
        Value::Number(_) => matches!(kind.to_ascii_lowercase().as_str(), "int" | "integer" | "long" | "double"),
        Value::Bool(_) => kind.eq_ignore_ascii_case("boolean"),
        Value::Object(object) => {
            object.class().and_then(|class| class.definition()).is_some_and(|class| *class.name == *kind)
        }
        _ => false,
    }
}
