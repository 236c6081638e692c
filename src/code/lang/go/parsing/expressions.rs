//! Expressions. A type may stand where one does, since only names tell `F[T]` from `items[i]`.

use super::name;
use super::statements::block;
use super::types::{kind, signature};
use crate::code::ir::descent::{Outcome, Parser};
use crate::code::ir::tokens::Class;

/// What a brace after a name starts.
#[derive(Clone, Copy, PartialEq)]
pub enum Braces {
    MayBeLiteral,
    /// In the head of an `if`, a `for` or a `switch`.
    StartBody,
}

pub fn expressions(parser: &mut Parser, braces: Braces) -> Outcome {
    parser.node("expression_list", |parser| parser.separated(",", |parser| expression(parser, braces)))
}

pub fn expression(parser: &mut Parser, braces: Braces) -> Outcome {
    binary(parser, braces, 0)
}

fn enclosed(parser: &mut Parser) -> Outcome {
    expression(parser, Braces::MayBeLiteral)
}

fn precedence(operator: &str) -> u8 {
    match operator {
        "||" => 1,
        "&&" => 2,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => 3,
        "+" | "-" | "|" | "^" => 4,
        "*" | "/" | "%" | "<<" | ">>" | "&" | "&^" => 5,
        _ => 0,
    }
}

fn binary(parser: &mut Parser, braces: Braces, above: u8) -> Outcome {
    let start = parser.start();
    parser.nested(|parser| unary(parser, braces))?;
    while let own = precedence(parser.peek())
        && own > above
    {
        parser.label("left");
        operator(parser);
        parser.field("right", |parser| binary(parser, braces, own))?;
        parser.finish(start, "binary_expression");
    }
    Ok(())
}

pub fn operator(parser: &mut Parser) {
    parser.keep(1, "operator");
    parser.label("operator");
}

fn unary(parser: &mut Parser, braces: Braces) -> Outcome {
    let is_channel = parser.peek() == "<-" && parser.ahead(1).text == "chan";
    if is_channel || !matches!(parser.peek(), "+" | "-" | "!" | "^" | "*" | "&" | "<-") {
        return primary(parser, braces);
    }
    parser.node("unary_expression", |parser| {
        operator(parser);
        parser.field("operand", |parser| parser.nested(|parser| unary(parser, braces)))
    })
}

pub fn quoted(parser: &mut Parser) {
    parser.leaf(match parser.peek().as_bytes()[0] {
        b'"' => "interpreted_string_literal",
        b'`' => "raw_string_literal",
        _ => "rune_literal",
    });
}

fn operand(parser: &mut Parser) -> Outcome {
    match (parser.class(), parser.peek()) {
        (Class::Number, digits) => parser.leaf(if digits.ends_with('i') { "imaginary_literal" } else { "number" }),
        (Class::Quoted, _) => quoted(parser),
        (_, "nil") => parser.leaf("nil"),
        (_, "true") => parser.leaf("true"),
        (_, "false") => parser.leaf("false"),
        (_, "iota") => parser.leaf("iota"),
        (_, "(") => parser.node("parenthesized_expression", |parser| {
            parser.skip(1);
            enclosed(parser)?;
            parser.expect(")")
        })?,
        (_, "func") => {
            let start = parser.start();
            parser.skip(1);
            signature(parser)?;
            let has_body = parser.peek() == "{";
            if has_body {
                parser.field("body", block)?;
            }
            parser.finish(start, if has_body { "func_literal" } else { "function_type" });
        }
        (_, "[" | "map" | "chan" | "<-" | "struct" | "interface") => kind(parser)?,
        _ => name(parser, "identifier")?,
    }
    Ok(())
}

fn primary(parser: &mut Parser, braces: Braces) -> Outcome {
    let start = parser.start();
    operand(parser)?;
    loop {
        let whole = match (parser.peek(), parser.latest_kind()) {
            // A switch's `.(type)` is its own.
            (".", _) if parser.ahead(2).text == "type" => return Ok(()),
            (".", _) => member(parser)?,
            ("[", _) => index(parser)?,
            ("(", written) if written.ends_with("_type") => {
                parser.label("type");
                parser.listed(["(", ",", ")"], |parser| parser.field("operand", enclosed))?;
                "type_conversion_expression"
            }
            ("(", _) => {
                parser.label("function");
                parser.field("arguments", arguments).and(Ok("call_expression"))?
            }
            ("{", "slice_type" | "array_type" | "map_type" | "struct_type") => composite(parser)?,
            ("{", _) if braces == Braces::StartBody => return Ok(()),
            ("{", "identifier" | "selector_expression") => composite(parser)?,
            ("{", "index_expression" | "type_instantiation_expression") => {
                parser.rename_latest("generic_type");
                composite(parser)?
            }
            _ => return Ok(()),
        };
        parser.finish(start, whole);
    }
}

fn member(parser: &mut Parser) -> Outcome<&'static str> {
    parser.label("operand");
    parser.skip(1);
    if parser.eat("(") {
        parser.field("type", kind)?;
        return parser.expect(")").and(Ok("type_assertion_expression"));
    }
    parser.field("field", |parser| name(parser, "field_identifier")).and(Ok("selector_expression"))
}

fn index(parser: &mut Parser) -> Outcome<&'static str> {
    parser.label("operand");
    parser.skip(1);
    if parser.peek() != ":" {
        parser.field("index", enclosed)?;
    }
    let mut whole = "index_expression";
    while let separator @ (":" | ",") = parser.peek() {
        parser.skip(1);
        whole = if separator == ":" { "slice_expression" } else { "type_instantiation_expression" };
        if !matches!(parser.peek(), ":" | "]") {
            parser.field("index", enclosed)?;
        }
    }
    parser.expect("]").and(Ok(whole))
}

fn arguments(parser: &mut Parser) -> Outcome {
    let argument = |parser: &mut Parser| {
        let start = parser.start();
        enclosed(parser)?;
        if parser.eat("...") {
            parser.finish(start, "variadic_argument");
        }
        Ok(())
    };
    parser.node("argument_list", |parser| parser.listed(["(", ",", ")"], argument))
}

fn composite(parser: &mut Parser) -> Outcome<&'static str> {
    parser.label("type");
    parser.field("body", literal_value).and(Ok("composite_literal"))
}

fn literal_value(parser: &mut Parser) -> Outcome {
    let part = |parser: &mut Parser| {
        parser.node("literal_element", |parser| match parser.peek() {
            "{" => parser.nested(literal_value),
            _ => enclosed(parser),
        })
    };
    let element = |parser: &mut Parser| {
        let start = parser.start();
        part(parser)?;
        if parser.eat(":") {
            parser.label("key");
            parser.field("value", part)?;
            parser.finish(start, "keyed_element");
        }
        Ok(())
    };
    parser.node("literal_value", |parser| parser.listed(["{", ",", "}"], element))
}
