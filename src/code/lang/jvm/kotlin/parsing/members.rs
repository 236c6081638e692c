//! Functions, constructors, properties and parameters.

use super::declarations::Place;
use super::expressions::{arguments, expression};
use super::statements::block;
use super::types::{declared_kind, modifiers, skip_annotations, skip_constraints, skip_receiver, skip_type_arguments};
use super::{name, own_name};
use crate::code::ir::descent::{Outcome, Parser};

/// From its keyword on. Gives its kind.
pub fn function(parser: &mut Parser) -> Outcome<&'static str> {
    parser.skip(1);
    skip_type_arguments(parser)?;
    skip_receiver(parser);
    let is_anonymous = parser.peek() == "(";
    if !is_anonymous {
        own_name(parser)?;
    }
    parameters(parser)?;
    declared_kind(parser)?;
    skip_constraints(parser)?;
    body(parser)?;
    Ok(if is_anonymous { "anonymous_function" } else { "function_declaration" })
}

/// A block, a value, or nothing.
fn body(parser: &mut Parser) -> Outcome {
    if parser.peek() == "{" { block(parser) } else { value(parser) }
}

fn value(parser: &mut Parser) -> Outcome {
    if parser.eat("=") { parser.field("value", expression) } else { Ok(()) }
}

pub fn constructor(parser: &mut Parser) -> Outcome {
    parser.skip(1);
    parameters(parser)?;
    if parser.eat(":") {
        parser.node("constructor_delegation_call", |parser| {
            if !parser.eat_and_keep("super") {
                parser.expect("this")?;
            }
            arguments(parser)
        })?;
    }
    body(parser)
}

pub fn parameters(parser: &mut Parser) -> Outcome {
    let parameter = |parser: &mut Parser| {
        modifiers(parser)?;
        let _ = parser.eat_and_keep("val") || parser.eat_and_keep("var");
        name(parser)?;
        declared_kind(parser)?;
        value(parser)
    };
    let list = |parser: &mut Parser| parser.listed(["(", ",", ")"], |parser| parser.node("parameter", parameter));
    parser.in_head(|parser| parser.node("parameters", list))
}

/// A name with its type, or several that take a value apart.
pub fn variables(parser: &mut Parser) -> Outcome {
    let brackets = match parser.peek() {
        "(" => ["(", ",", ")"],
        "[" => ["[", ",", "]"],
        _ => return variable(parser),
    };
    parser.node("multi_variable_declaration", |parser| parser.listed(brackets, variable))?;
    parser.pass(declared_kind)
}

pub fn variable(parser: &mut Parser) -> Outcome {
    skip_annotations(parser)?;
    parser.node("variable_declaration", |parser| name(parser).and_then(|()| declared_kind(parser)))
}

/// From its keyword on.
pub fn property(parser: &mut Parser, place: Place) -> Outcome {
    parser.skip(1);
    skip_type_arguments(parser)?;
    skip_receiver(parser);
    variables(parser)?;
    skip_constraints(parser)?;
    if parser.eat("by") { parser.field("delegate", expression) } else { value(parser) }?;
    while place != Place::Block && parser.sees(is_accessor) {
        parser.eat(";");
        accessor(parser)?;
    }
    Ok(())
}

fn is_accessor(parser: &mut Parser) -> Outcome<bool> {
    parser.eat(";");
    modifiers(parser)?;
    Ok(matches!(parser.peek(), "get" | "set" | "field"))
}

fn accessor(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    modifiers(parser)?;
    // An explicit backing field gives the property its value.
    if parser.eat("field") {
        parser.pass(declared_kind)?;
        return value(parser);
    }
    let declared = if parser.peek() == "get" { "getter" } else { "setter" };
    parser.skip(1);
    if parser.peek() == "(" {
        parser.pass(|parser| parameters(parser).and_then(|()| declared_kind(parser)))?;
        body(parser)?;
        parser.finish(start, declared);
    } else {
        parser.finish(start, "default_accessor");
    }
    Ok(())
}
