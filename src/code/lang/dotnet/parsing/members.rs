//! The members of a type, and parameters.

use super::declarations::{class_body, type_declaration, type_kind};
use super::expressions::{arguments, expression, indices};
use super::operands::initialiser;
use super::statements::block;
use super::types::{
    attributes, generic_name, modifiers, own_kind, parameter_modifiers, skip_constraints, type_parameters,
};
use super::{is_name, own_name};
use crate::code::ir::descent::{Outcome, Parser, Start, Stuck};

pub fn member(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    attributes(parser)?;
    modifiers(parser);
    if let Some(declared) = type_kind(parser) {
        return type_declaration(parser, start, declared);
    }
    let declared = match (parser.peek(), parser.ahead(1).text) {
        ("extension", "(" | "<") => {
            parser.skip(1);
            type_parameters(parser)?;
            parser.enclosed(["(", ")"], |parser| parser.field("receiver", |parser| parameter(parser, false)))?;
            skip_constraints(parser)?;
            class_body(parser).and(Ok("extension_declaration"))?
        }
        ("~", _) => {
            parser.skip(1);
            function(parser).and(Ok("destructor_declaration"))?
        }
        ("implicit" | "explicit", _) => {
            parser.skip(1);
            skip_interface(parser);
            parser.expect("operator")?;
            parser.eat("checked");
            own_kind(parser)?;
            parameters(parser)?;
            body(parser).and(Ok("conversion_operator_declaration"))?
        }
        ("event", _) => {
            parser.skip(1);
            typed_member(parser).and(Ok("event_declaration"))?
        }
        (_, "(") if is_name(parser.ahead(0)) => constructor(parser).and(Ok("constructor_declaration"))?,
        _ => typed_member(parser)?,
    };
    parser.finish(start, declared);
    Ok(())
}

fn constructor(parser: &mut Parser) -> Outcome {
    signature(parser)?;
    if parser.peek() == ":" {
        parser.led("constructor_initializer", |parser| {
            if !parser.eat_and_keep("this") {
                parser.expect("base")?;
            }
            arguments(parser)
        })?;
    }
    body(parser)
}

/// The interface in front of a member's name.
fn skip_interface(parser: &mut Parser) {
    let part = |parser: &mut Parser| {
        parser.pass(|parser| generic_name(parser, |_| true))?;
        Ok(parser.eat(".") || parser.eat("::"))
    };
    while matches!(parser.ahead(1).text, "." | "<" | "::") && parser.tries(part) {}
}

fn typed_member(parser: &mut Parser) -> Outcome<&'static str> {
    let start = parser.start();
    own_kind(parser)?;
    skip_interface(parser);
    match (parser.peek(), parser.ahead(1).text) {
        ("operator", _) => {
            const LONGEST_SYMBOL: usize = ">>>=".len();
            parser.skip(1);
            parser.eat("checked");
            parser.skip((1..=LONGEST_SYMBOL).find(|length| parser.ahead(*length).text == "(").ok_or(Stuck)?);
            parameters(parser)?;
            body(parser).and(Ok("operator_declaration"))
        }
        ("this", _) => {
            parser.skip(1);
            parameter_list(parser, ["[", ",", "]"], false)?;
            accessors(parser).and(Ok("indexer_declaration"))
        }
        (_, "(" | "<") => function(parser).and(Ok("method_declaration")),
        (_, "{" | "=>") => {
            own_name(parser)?;
            accessors(parser)?;
            if parser.peek() == "=" {
                initial_value(parser)?;
                parser.expect(";")?;
            }
            Ok("property_declaration")
        }
        _ => {
            variables(parser, start)?;
            parser.expect(";").and(Ok("field_declaration"))
        }
    }
}

fn accessors(parser: &mut Parser) -> Outcome {
    let accessor = |parser: &mut Parser| {
        attributes(parser)?;
        modifiers(parser);
        if !parser.eat_and_keep("get") {
            own_name(parser)?;
        }
        body(parser)
    };
    if parser.peek() == "=>" {
        return body(parser);
    }
    parser.node("accessor_list", |parser| parser.braced(|parser| parser.node("accessor_declaration", accessor)))?;
    parser.label("accessors");
    Ok(())
}

/// From its name on.
pub fn function(parser: &mut Parser) -> Outcome {
    signature(parser)?;
    body(parser)
}

pub fn signature(parser: &mut Parser) -> Outcome {
    own_name(parser)?;
    type_parameters(parser)?;
    parameters(parser)?;
    skip_constraints(parser)
}

fn body(parser: &mut Parser) -> Outcome {
    if parser.peek() == "{" {
        return parser.field("body", block);
    }
    if parser.eat("=>") {
        parser.field("body", expression)?;
    }
    parser.expect(";")
}

fn initial_value(parser: &mut Parser) -> Outcome {
    if parser.eat("=") { parser.field("value", initialiser) } else { Ok(()) }
}

/// The names after a type, each with its value. `start` is before the type.
pub fn variables(parser: &mut Parser, start: Start) -> Outcome {
    let declarator = |parser: &mut Parser| {
        own_name(parser)?;
        if parser.peek() == "[" {
            parser.pass(indices)?;
        }
        initial_value(parser)
    };
    parser.separated(",", |parser| parser.node("variable_declarator", declarator))?;
    parser.finish(start, "variable_declaration");
    Ok(())
}

pub fn parameters(parser: &mut Parser) -> Outcome {
    parser.in_head(|parser| parameter_list(parser, ["(", ",", ")"], false))
}

pub fn parameter_list(parser: &mut Parser, brackets: [&str; 3], is_of_lambda: bool) -> Outcome {
    parser.node("parameter_list", |parser| parser.listed(brackets, |parser| parameter(parser, is_of_lambda)))?;
    parser.label("parameters");
    Ok(())
}

/// A lambda's may have no type. An extension's receiver and a union's case may have no name.
fn parameter(parser: &mut Parser, is_of_lambda: bool) -> Outcome {
    parser.node("parameter", |parser| {
        attributes(parser)?;
        parameter_modifiers(parser);
        if !(is_of_lambda && matches!(parser.ahead(1).text, "," | ")")) {
            own_kind(parser)?;
        }
        if !matches!(parser.peek(), "," | ")") {
            own_name(parser)?;
        }
        initial_value(parser)
    })
}
