//! Expressions.

use super::declarations::{Holder, class_body, parameters};
use super::statements::{block, switch};
use super::types::{kind, pattern, sees_pattern, skip_annotations, skip_class, skip_dimensions, skip_final, skip_type};
use super::{is_name, is_primitive, name, own_name, types};
use crate::code::ir::descent::{Outcome, Parser, Start, Stuck};
use crate::code::ir::tokens::Class;

const COMPARISON: u8 = 7;

pub fn expression(parser: &mut Parser) -> Outcome {
    parser.nested(|parser| {
        if sees_lambda(parser) {
            return lambda(parser);
        }
        let start = parser.start();
        conditional(parser)?;
        if let (length, None) = operator_ahead(parser) {
            operate(parser, length);
            parser.field("right", expression)?;
            parser.finish(start, "assignment_expression");
        }
        Ok(())
    })
}

pub fn parenthesised(parser: &mut Parser) -> Outcome {
    parser.node("parenthesized_expression", |parser| {
        parser.expect("(")?;
        expression(parser)?;
        parser.expect(")")
    })
}

pub fn arguments(parser: &mut Parser) -> Outcome {
    parser.node("argument_list", |parser| parser.listed(["(", ",", ")"], expression))
}

pub fn initialiser(parser: &mut Parser) -> Outcome {
    if parser.peek() == "{" {
        parser.nested(|parser| initialiser_list(parser, initialiser))
    } else {
        expression(parser)
    }
}

pub fn initialiser_list(parser: &mut Parser, item: fn(&mut Parser) -> Outcome) -> Outcome {
    let or_lone_comma = |parser: &mut Parser| if parser.peek() == "," { Ok(()) } else { item(parser) };
    parser.node("array_initializer", |parser| parser.listed(["{", ",", "}"], or_lone_comma))
}

fn sees_lambda(parser: &Parser) -> bool {
    (parser.peek() == "(" || parser.class() == Class::Word) && parser.ahead(parser.past_brackets(0)).text == "->"
}

fn lambda(parser: &mut Parser) -> Outcome {
    parser.node("lambda_expression", |parser| {
        parser.field("parameters", if parser.peek() == "(" { parameters } else { name })?;
        parser.skip(1);
        parser.field("body", if parser.peek() == "{" { block } else { expression })
    })
}

/// An expression that is no lambda and no assignment.
pub fn conditional(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    binary(parser, 0)?;
    if parser.eat("?") {
        parser.label("condition");
        parser.field("consequence", expression)?;
        parser.expect(":")?;
        parser.field("alternative", |parser| parser.nested(if sees_lambda(parser) { lambda } else { conditional }))?;
        parser.finish(start, "ternary_expression");
    }
    Ok(())
}

/// How many tokens the next operator takes, and its precedence: none for an assignment, and 0 if there is no operator.
fn operator_ahead(parser: &Parser) -> (usize, Option<u8>) {
    let precedence = match parser.peek() {
        "||" => 1,
        "&&" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | "<=" | "instanceof" => COMPARISON,
        "<<" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" => return (1, None),
        ">" => {
            let angles = (0..3).take_while(|distance| parser.ahead(*distance).text == ">").count();
            let length = angles + usize::from(parser.ahead(angles).text == "=");
            return (length, if angles == 1 { Some(COMPARISON) } else { (length == angles).then_some(8) });
        }
        _ => 0,
    };
    (1, Some(precedence))
}

/// Takes the latest node as the left side of the operator that follows.
fn operate(parser: &mut Parser, length: usize) {
    parser.label("left");
    parser.keep(length, "operator");
    parser.label("operator");
}

fn binary(parser: &mut Parser, above: u8) -> Outcome {
    let start = parser.start();
    unary(parser)?;
    while let (length, Some(own)) = operator_ahead(parser)
        && own > above
    {
        let tests_type = parser.peek() == "instanceof";
        operate(parser, length);
        if tests_type {
            instance_test(parser)?;
        } else {
            parser.field("right", |parser| binary(parser, own))?;
        }
        parser.finish(start, if tests_type { "instanceof_expression" } else { "binary_expression" });
    }
    Ok(())
}

fn instance_test(parser: &mut Parser) -> Outcome {
    let has_components = |parser: &mut Parser| skip_type(parser).map(|()| parser.peek() == "(");
    if sees_pattern(parser) && parser.sees(has_components) {
        return parser.field("pattern", pattern);
    }
    skip_final(parser)?;
    parser.field("right", kind)?;
    if is_name(parser.ahead(0)) { own_name(parser) } else { Ok(()) }
}

fn unary(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    let whole = match parser.peek() {
        "++" | "--" => {
            parser.skip(1);
            parser.nested(unary).and(Ok("update_expression"))?
        }
        "+" | "-" | "!" | "~" => {
            parser.keep(1, "operator");
            parser.label("operator");
            parser.field("operand", |parser| parser.nested(unary)).and(Ok("unary_expression"))?
        }
        "(" if parser.sees(is_cast) => {
            parser.skip(1);
            parser.separated("&", |parser| parser.field("type", kind))?;
            parser.skip(1);
            parser.field("value", |parser| parser.nested(if sees_lambda(parser) { lambda } else { unary }))?;
            "cast_expression"
        }
        _ => return primary(parser),
    };
    parser.finish(start, whole);
    Ok(())
}

/// `(a) - b` subtracts, unless `a` is a primitive type.
fn is_cast(parser: &mut Parser) -> Outcome<bool> {
    parser.skip(1);
    let is_to_primitive = is_primitive(parser.peek());
    parser.separated("&", skip_type)?;
    parser.expect(")")?;
    Ok(match parser.class() {
        Class::Symbol => is_to_primitive || matches!(parser.peek(), "(" | "!" | "~"),
        _ => parser.peek() != "instanceof",
    })
}

fn primary(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    operand(parser, start)?;
    loop {
        let whole = match parser.peek() {
            "." => member(parser)?,
            "[" => {
                parser.label("array");
                parser.listed(["[", ",", "]"], |parser| parser.field("index", expression)).and(Ok("array_access"))?
            }
            "::" => {
                parser.skip(1);
                types::skip_type_arguments(parser)?;
                if !parser.eat("new") {
                    name(parser)?;
                }
                "method_reference"
            }
            "++" | "--" => {
                parser.skip(1);
                "update_expression"
            }
            _ => return Ok(()),
        };
        parser.finish(start, whole);
    }
}

fn operand(parser: &mut Parser, start: Start) -> Outcome {
    match (parser.class(), parser.peek()) {
        (Class::Number, digits) => {
            let is_octal =
                digits.len() > 1 && digits.starts_with('0') && digits.bytes().all(|digit| digit.is_ascii_digit());
            parser.leaf(if is_octal { "octal_integer_literal" } else { "number" });
        }
        (Class::Quoted, _) => parser.leaf("string_literal"),
        (_, "this") => parser.leaf("this"),
        (_, "super") => parser.leaf("super"),
        (_, "true") => parser.leaf("true"),
        (_, "false") => parser.leaf("false"),
        (_, "null") => parser.leaf("null_literal"),
        (_, "(") => parenthesised(parser)?,
        (_, "switch") => switch(parser)?,
        (_, "new") => creation(parser).map(|made| parser.finish(start, made))?,
        (Class::Word, _) if parser.ahead(1).text == "(" => {
            own_name(parser)?;
            parser.field("arguments", arguments)?;
            parser.finish(start, "method_invocation");
        }
        (Class::Word, _) if matches!(parser.ahead(1).text, "<" | "[" | ".") && parser.sees(is_type) => kind(parser)?,
        _ => name(parser)?,
    }
    Ok(())
}

/// Whether it is an array or a generic type, which only `.class` or `::` can follow.
fn is_type(parser: &mut Parser) -> Outcome<bool> {
    let names =
        (0..).take_while(|pair| is_name(parser.ahead(2 * pair)) && parser.ahead(2 * pair + 1).text == ".").count();
    if !matches!(parser.ahead(2 * names + 1).text, "<" | "[") {
        return Ok(false);
    }
    skip_type(parser)?;
    Ok(parser.peek() == "::" || (parser.peek() == "." && parser.ahead(1).text == "class"))
}

fn member(parser: &mut Parser) -> Outcome<&'static str> {
    parser.label("object");
    parser.skip(1);
    types::skip_type_arguments(parser)?;
    match (parser.peek(), parser.ahead(1).text) {
        ("class", _) => parser.expect("class").and(Ok("class_literal")),
        ("new", _) => creation(parser),
        _ if parser.class() != Class::Word => Err(Stuck),
        (_, "(") => {
            parser.leaf("identifier");
            parser.label("name");
            parser.field("arguments", arguments).and(Ok("method_invocation"))
        }
        _ => {
            parser.leaf("identifier");
            parser.label("field");
            Ok("field_access")
        }
    }
}

fn creation(parser: &mut Parser) -> Outcome<&'static str> {
    parser.skip(1);
    types::skip_type_arguments(parser)?;
    skip_annotations(parser)?;
    parser.field("type", |parser| parser.node("written_type", skip_class))?;
    if parser.peek() == "(" {
        parser.field("arguments", arguments)?;
        if parser.peek() == "{" {
            class_body(parser, Holder::Class)?;
        }
        return Ok("object_creation_expression");
    }
    skip_annotations(parser)?;
    while parser.peek() == "[" && parser.ahead(1).text != "]" {
        parser.node("dimensions_expr", |parser| parser.listed(["[", ",", "]"], expression))?;
    }
    skip_dimensions(parser)?;
    if parser.peek() == "{" {
        parser.field("value", initialiser)?;
    }
    Ok("array_creation_expression")
}
