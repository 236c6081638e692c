//! Operands, and the members, elements and calls that follow them.

use super::expressions::{argument, arguments, expression, indices, parenthesised};
use super::members::parameters;
use super::own_name;
use super::patterns::designation;
use super::queries::{query, sees_query};
use super::statements::block;
use super::types::{first_name, generic_name, kind, modifiers, own_kind};
use crate::code::ir::descent::{Outcome, Parser, Start};
use crate::code::ir::tokens::{Class, HOLE_END, STRING_START};

pub fn primary(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    operand(parser)?;
    suffixes(parser, start)?;
    while parser.peek() == "?" && (parser.ahead(1).text == "." || sees_conditional_element(parser)) {
        parser.label("condition");
        parser.skip(1);
        // What follows has no object of its own.
        let rest = parser.start();
        let first = if parser.peek() == "." { member(parser) } else { element(parser) }?;
        parser.finish(rest, first);
        suffixes(parser, rest)?;
        parser.finish(start, "conditional_access_expression");
    }
    Ok(())
}

/// `a?[b]`, and not `a ? [b] : c`. Where a colon follows, the spaces decide.
fn sees_conditional_element(parser: &Parser) -> bool {
    let after = parser.past_brackets(1);
    match (parser.ahead(1).text, parser.ahead(after).text) {
        ("[", ":") => parser.is_joined(0) && parser.is_joined(1) && !parser.is_joined(after as isize),
        ("[", _) => parser.is_joined(0) || parser.is_joined(1),
        _ => false,
    }
}

fn suffixes(parser: &mut Parser, start: Start) -> Outcome {
    loop {
        let whole = match parser.peek() {
            "." | "->" => {
                parser.label("expression");
                member(parser)?
            }
            "[" => {
                parser.label("expression");
                element(parser)?
            }
            "(" => {
                parser.label("function");
                parser.field("arguments", arguments).and(Ok("invocation_expression"))?
            }
            "++" | "--" | "!" => {
                parser.operator(1);
                "postfix_unary_expression"
            }
            _ => return Ok(()),
        };
        parser.finish(start, whole);
    }
}

fn member(parser: &mut Parser) -> Outcome<&'static str> {
    parser.skip(1);
    parser.field("name", used_name).and(Ok("member_access_expression"))
}

fn element(parser: &mut Parser) -> Outcome<&'static str> {
    parser.field("subscript", indices).and(Ok("element_access_expression"))
}

/// What follows the `>` tells type arguments from comparisons.
fn used_name(parser: &mut Parser) -> Outcome {
    generic_name(parser, |next| {
        matches!(next, "(" | ")" | "[" | "]" | "}" | ":" | ";" | "," | "." | "?" | "??" | HOLE_END)
            || matches!(next, "==" | "!=" | "|" | "^" | "&" | "&&" | "||" | "is" | "as")
    })
}

fn operand(parser: &mut Parser) -> Outcome {
    let in_brackets = |parser: &mut Parser| parser.enclosed(["(", ")"], kind);
    let literal = match (parser.peek(), parser.ahead(1).text) {
        _ if parser.class() == Class::Number => "number",
        _ if parser.class() == Class::Quoted => "string_literal",
        ("true" | "false", _) => "boolean_literal",
        ("null", _) => "null_literal",
        ("this", _) => "this",
        ("base", _) => "base",
        ("default", "(") => return parser.led("default_expression", in_brackets),
        ("default", _) => "default_expression",
        (STRING_START, _) => return parser.template(hole),
        ("(", _) => return tuple_or_parenthesised(parser),
        ("[", _) => return parser.node("collection_expression", |parser| parser.listed(["[", ",", "]"], item)),
        ("new", _) => return creation(parser),
        ("stackalloc", _) => return creation(parser).map(|()| parser.rename_latest("stackalloc_expression")),
        ("typeof", _) => return parser.led("typeof_expression", in_brackets),
        ("sizeof", _) => return parser.led("sizeof_expression", in_brackets),
        ("checked" | "unchecked" | "unsafe", _) => return parser.led("parenthesized_expression", parenthesised),
        ("delegate" | "static", _) | ("async", "delegate" | "static") => return anonymous_method(parser),
        ("var", "(") => return parser.led("declaration_expression", designation),
        ("from", _) if sees_query(parser) => return query(parser),
        _ => return first_name(parser, used_name),
    };
    parser.leaf(literal);
    Ok(())
}

/// A value, and the width that it is padded to.
fn hole(parser: &mut Parser) -> Outcome {
    expression(parser)?;
    if parser.eat(",") { parser.pass(expression) } else { Ok(()) }
}

pub fn tuple_or_parenthesised(parser: &mut Parser) -> Outcome {
    let (start, end) = (parser.start(), parser.past_brackets(0));
    let mut parts = std::iter::successors(Some(1), |distance| Some(parser.past_brackets(*distance)));
    let has_comma = parts.find(|distance| *distance >= end || parser.ahead(*distance).text == ",") < Some(end);
    if !has_comma {
        return parser.node("parenthesized_expression", parenthesised);
    }
    let mut count = 0;
    parser.listed(["(", ",", ")"], |parser| {
        count += 1;
        argument(parser, true)
    })?;
    // The comma may be one between type arguments.
    if count == 1 {
        parser.rename_latest("parenthesized_expression");
    }
    parser.finish(start, if count == 1 { "parenthesized_expression" } else { "tuple_expression" });
    Ok(())
}

fn item(parser: &mut Parser) -> Outcome {
    parser.node("collection_element", |parser| {
        parser.eat("..");
        expression(parser)
    })
}

fn anonymous_method(parser: &mut Parser) -> Outcome {
    parser.node("lambda_expression", |parser| {
        modifiers(parser);
        parser.expect("delegate")?;
        if parser.peek() == "(" {
            parameters(parser)?;
        }
        parser.field("body", block)
    })
}

/// An expression, or items in braces.
pub fn initialiser(parser: &mut Parser) -> Outcome {
    if parser.peek() != "{" {
        return expression(parser);
    }
    parser.node("initializer_expression", |parser| parser.listed(["{", ",", "}"], |parser| parser.nested(initialiser)))
}

fn creation(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    parser.skip(1);
    if parser.peek() == "{" {
        parser.listed(["{", ",", "}"], anonymous_member)?;
        parser.finish(start, "anonymous_object_creation_expression");
        return Ok(());
    }
    let has_type = match parser.peek() {
        "[" => false,
        "(" => parser.tries(|parser| {
            own_kind(parser)?;
            Ok(parser.latest_kind() == "array_type" || matches!(parser.peek(), "[" | "("))
        }),
        _ => own_kind(parser).and(Ok(true))?,
    };
    let is_array = parser.peek() == "[" || (has_type && parser.latest_kind() == "array_type");
    if is_array {
        skip_sizes(parser)?;
    } else if parser.peek() != "{" {
        arguments(parser)?;
    }
    if parser.peek() == "{" {
        initialiser(parser)?;
    }
    parser.finish(start, if is_array { "array_creation_expression" } else { "object_creation_expression" });
    Ok(())
}

fn skip_sizes(parser: &mut Parser) -> Outcome {
    let size = |parser: &mut Parser| if parser.peek() == "," { Ok(()) } else { parser.pass(expression) };
    while parser.peek() == "[" {
        parser.listed(["[", ",", "]"], size)?;
        if (parser.peek(), parser.ahead(1).text) == ("?", "[") {
            parser.skip(1);
        }
    }
    Ok(())
}

fn anonymous_member(parser: &mut Parser) -> Outcome {
    parser.node("anonymous_member", |parser| {
        if parser.ahead(1).text == "=" {
            own_name(parser)?;
            parser.skip(1);
        }
        parser.field("value", expression)
    })
}
