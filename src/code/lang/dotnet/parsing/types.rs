//! Types, attributes and modifiers.

use super::expressions::expression;
use super::{is_modifier, is_name, is_predefined, name, own_name, starts_expression};
use crate::code::ir::descent::{Outcome, Parser, Stuck};
use crate::code::ir::tokens::Class;

pub fn kind(parser: &mut Parser) -> Outcome {
    with_suffixes(parser, false)
}

pub fn own_kind(parser: &mut Parser) -> Outcome {
    parser.field("type", kind)
}

/// A type in a pattern or after `as`, where a `?` or a `*` may be an operator.
pub fn tested_kind(parser: &mut Parser) -> Outcome {
    with_suffixes(parser, true)
}

fn with_suffixes(parser: &mut Parser, is_tested: bool) -> Outcome {
    let start = parser.start();
    match parser.peek() {
        "(" => parser.node("tuple_type", |parser| parser.nested(tuple))?,
        "delegate" => parser.led("pointer_type", |parser| parser.nested(function_pointer))?,
        _ => qualified_name(parser)?,
    }
    loop {
        let (length, whole) = match parser.peek() {
            "?" if !is_tested || !starts_choice(parser) => (1, "nullable_type"),
            "*" if !is_tested => (1, "pointer_type"),
            "[" if is_rank(parser, 0) => (parser.past_brackets(0), "array_type"),
            _ => return Ok(()),
        };
        parser.label("type");
        parser.skip(length);
        parser.finish(start, whole);
    }
}

fn is_rank(parser: &Parser, distance: usize) -> bool {
    parser.ahead(distance).text == "[" && matches!(parser.ahead(distance + 1).text, "]" | ",")
}

/// Whether the next `?` is that of `a ? b : c`.
fn starts_choice(parser: &Parser) -> bool {
    match is_rank(parser, 1) {
        true => parser.ahead(parser.past_brackets(1)).text == ":",
        false => starts_expression(parser.ahead(1)),
    }
}

fn tuple(parser: &mut Parser) -> Outcome {
    let element = |parser: &mut Parser| {
        kind(parser)?;
        if is_name(parser.ahead(0)) { name(parser) } else { Ok(()) }
    };
    // Each of many brackets around an expression would look through all the others.
    let after = parser.ahead(parser.past_brackets(1));
    if parser.ahead(1).text == "(" && !is_name(after) && !matches!(after.text, "," | "?" | "[") {
        return Err(Stuck);
    }
    parser.enclosed(["(", ")"], |parser| {
        element(parser)?;
        parser.expect(",")?;
        parser.separated(",", element)
    })
}

fn function_pointer(parser: &mut Parser) -> Outcome {
    parser.expect("*")?;
    if (parser.eat("managed") || parser.eat("unmanaged")) && parser.peek() == "[" {
        parser.skip(parser.past_brackets(0));
    }
    parser.listed(["<", ",", ">"], |parser| {
        parameter_modifiers(parser);
        kind(parser)
    })
}

pub fn qualified_name(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    first_name(parser, simple_name)?;
    while parser.peek() == "." && is_name(parser.ahead(1)) {
        parser.label("expression");
        parser.skip(1);
        parser.field("name", simple_name)?;
        parser.finish(start, "member_access_expression");
    }
    Ok(())
}

/// The first part of a dotted name. `simple` reads one with its type arguments.
pub fn first_name(parser: &mut Parser, simple: fn(&mut Parser) -> Outcome) -> Outcome {
    if is_predefined(parser.peek()) {
        parser.leaf("predefined_type");
        return Ok(());
    }
    if parser.ahead(1).text != "::" {
        return simple(parser);
    }
    parser.node("alias_qualified_name", |parser| {
        name(parser)?;
        parser.skip(1);
        parser.field("name", simple)
    })
}

fn simple_name(parser: &mut Parser) -> Outcome {
    generic_name(parser, |_| true)
}

/// A name, and its type arguments if what follows them is allowed.
pub fn generic_name(parser: &mut Parser, may_follow: fn(&str) -> bool) -> Outcome {
    let start = parser.start();
    name(parser)?;
    if parser.peek() == "<" && parser.tries(|parser| type_arguments(parser).map(|()| may_follow(parser.peek()))) {
        parser.finish(start, "generic_name");
    }
    Ok(())
}

/// They are left out in `typeof(Dictionary<,>)`.
fn type_arguments(parser: &mut Parser) -> Outcome {
    let argument = |parser: &mut Parser| if parser.peek() == "," { Ok(()) } else { parser.nested(kind) };
    parser.node("type_argument_list", |parser| parser.listed(["<", ",", ">"], argument))
}

pub fn type_parameters(parser: &mut Parser) -> Outcome {
    let parameter = |parser: &mut Parser| {
        parser.pass(attributes)?;
        if matches!(parser.peek(), "in" | "out") {
            parser.skip(1);
        }
        name(parser)
    };
    match parser.peek() {
        "<" => parser.node("type_parameter_list", |parser| parser.listed(["<", ",", ">"], parameter)),
        _ => Ok(()),
    }
}

pub fn skip_constraints(parser: &mut Parser) -> Outcome {
    let constraint = |parser: &mut Parser| {
        match (parser.peek(), parser.ahead(1).text) {
            ("new", "(") | ("allows", "ref") => parser.skip(3),
            ("class", "?") => parser.skip(2),
            ("class" | "struct" | "default", _) => parser.skip(1),
            _ => parser.pass(kind)?,
        }
        Ok(())
    };
    while parser.eat("where") {
        parser.pass(name)?;
        parser.expect(":")?;
        parser.separated(",", constraint)?;
    }
    Ok(())
}

pub fn attributes(parser: &mut Parser) -> Outcome {
    while parser.peek() == "[" {
        attribute_list(parser)?;
    }
    Ok(())
}

pub fn attribute_list(parser: &mut Parser) -> Outcome {
    let argument = |parser: &mut Parser| {
        if matches!(parser.ahead(1).text, ":" | "=") {
            own_name(parser)?;
            parser.skip(1);
        }
        expression(parser)
    };
    parser.listed(["[", ",", "]"], |parser| {
        if parser.ahead(1).text == ":" {
            parser.skip(2);
        }
        parser.node("attribute", |parser| {
            parser.field("name", qualified_name)?;
            if parser.peek() != "(" {
                return Ok(());
            }
            parser.node("argument_list", |parser| {
                parser.listed(["(", ",", ")"], |parser| parser.node("argument", argument))
            })
        })
    })
}

/// Whether a word that may be a name is followed by a type or a keyword, and so is a modifier.
fn is_before_type(parser: &Parser) -> bool {
    let after_tuple = parser.ahead(parser.past_brackets(1));
    parser.ahead(1).class == Class::Word
        || (parser.ahead(1).text == "(" && (is_name(after_tuple) || matches!(after_tuple.text, "?" | "[")))
}

pub fn modifiers(parser: &mut Parser) {
    let is_soft = |word| matches!(word, "async" | "partial" | "required" | "file" | "scoped" | "closed" | "safe");
    while is_modifier(parser.peek()) || (is_soft(parser.peek()) && is_before_type(parser)) {
        parser.keep(1, "modifier");
    }
}

pub fn parameter_modifiers(parser: &mut Parser) {
    while matches!(parser.peek(), "this" | "ref" | "readonly" | "in" | "out" | "params")
        || (parser.peek() == "scoped" && is_before_type(parser))
    {
        parser.keep(1, "modifier");
    }
}
