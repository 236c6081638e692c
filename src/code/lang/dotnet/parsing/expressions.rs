//! Operators, lambdas and arguments.

use super::members::parameter_list;
use super::operands::{initialiser, primary};
use super::patterns::{pattern, switch_arms};
use super::statements::{block, tries_declared_type};
use super::types::{attributes, kind, modifiers, own_kind, tested_kind};
use super::{is_connective, is_name, is_predefined, name, own_name, starts_expression};
use crate::code::ir::descent::{Outcome, Parser};
use crate::code::ir::tokens::{Class, STRING_START};

/// Precedences.
const ASSIGNMENT: u8 = 0;
pub const ANY_BINARY: u8 = 1;
const COALESCING: u8 = 2;
pub const COMPARISON: u8 = 9;
const SHIFT: u8 = 10;
const SWITCH: u8 = 13;
const RANGE: u8 = 14;

pub fn expression(parser: &mut Parser) -> Outcome {
    parser.nested(|parser| {
        let start = parser.start();
        if parser.tries(lambda_head) {
            return lambda(parser).map(|()| parser.finish(start, "lambda_expression"));
        }
        binary(parser, ANY_BINARY)?;
        if parser.eat("?") {
            parser.label("condition");
            parser.field("consequence", expression)?;
            parser.expect(":")?;
            parser.field("alternative", expression)?;
            parser.finish(start, "conditional_expression");
        } else if let Some((length, ASSIGNMENT)) = operator_ahead(parser) {
            parser.label("left");
            parser.operator(length);
            parser.field("right", initialiser)?;
            parser.finish(start, "assignment_expression");
        }
        Ok(())
    })
}

/// An expression in brackets, which leave no node.
pub fn parenthesised(parser: &mut Parser) -> Outcome {
    parser.enclosed(["(", ")"], expression)
}

/// What a lambda has before its parameters. Says whether those are next.
fn lambda_head(parser: &mut Parser) -> Outcome<bool> {
    let is_at_parameters = |parser: &Parser| {
        parser.ahead(parser.past_brackets(0)).text == "=>" && (parser.peek() == "(" || is_name(parser.ahead(0)))
    };
    if parser.peek() == "[" {
        // A collection would be parsed twice, and one inside it four times.
        let next = parser.ahead(parser.past_brackets(0));
        if next.class != Class::Word && !matches!(next.text, "(" | "[") {
            return Ok(false);
        }
        attributes(parser)?;
    }
    while matches!(parser.peek(), "async" | "static" | "ref" | "readonly") && parser.ahead(1).text != "=>" {
        parser.keep(1, "modifier");
    }
    if is_at_parameters(parser) {
        return Ok(true);
    }
    own_kind(parser)?;
    // Only the space tells `T? () => a` from `b ? () => a : c`.
    let is_choice = parser.latest_kind() == "nullable_type" && !parser.is_joined(-1);
    Ok(parser.peek() == "(" && is_at_parameters(parser) && !is_choice)
}

fn lambda(parser: &mut Parser) -> Outcome {
    match parser.peek() {
        "(" => parameter_list(parser, ["(", ",", ")"], true)?,
        _ => parser.field("parameters", name)?,
    }
    parser.skip(1);
    parser.field("body", if parser.peek() == "{" { block } else { expression })
}

/// How many tokens the next operator takes, and its precedence.
pub fn operator_ahead(parser: &Parser) -> Option<(usize, u8)> {
    let precedence = match parser.peek() {
        "=" | "+=" | "-=" | "*=" | "/=" | "%=" | "&=" | "|=" | "^=" | "<<=" | "??=" => ASSIGNMENT,
        "??" => COALESCING,
        "||" => 3,
        "&&" => 4,
        "|" => 5,
        "^" => 6,
        "&" => 7,
        "==" | "!=" => 8,
        "<" | "<=" | "is" | "as" => COMPARISON,
        "<<" => SHIFT,
        "+" | "-" => 11,
        "*" | "/" | "%" => 12,
        "switch" | "with" if parser.ahead(1).text == "{" => SWITCH,
        ".." => RANGE,
        ">" => {
            return Some(match [1, 2, 3].map(|distance| parser.ahead(distance).text) {
                [">", ">", "="] => (4, ASSIGNMENT),
                [">", ">", _] => (3, SHIFT),
                [">", "=", _] => (3, ASSIGNMENT),
                [">", ..] => (2, SHIFT),
                ["=", ..] => (2, COMPARISON),
                _ => (1, COMPARISON),
            });
        }
        _ => return None,
    };
    Some((1, precedence))
}

/// Operands with the operators between them that bind tighter than `above`.
pub fn binary(parser: &mut Parser, above: u8) -> Outcome {
    let start = parser.start();
    unary(parser)?;
    while let Some((length, own)) = operator_ahead(parser).filter(|(_, own)| *own > above) {
        let symbol = parser.peek();
        parser.label("left");
        parser.operator(length);
        let whole = match symbol {
            "is" => pattern(parser, COMPARISON).and(Ok("is_expression"))?,
            "as" => tested_kind(parser).and(Ok("as_expression"))?,
            "switch" => switch_arms(parser).and(Ok("switch_expression"))?,
            "with" => parser.listed(["{", ",", "}"], changed_member).and(Ok("with_expression"))?,
            ".." => range_end(parser).and(Ok("range_expression"))?,
            _ => {
                let above = own - u8::from(own == COALESCING);
                parser.field("right", |parser| parser.nested(|parser| binary(parser, above)))?;
                "binary_expression"
            }
        };
        parser.finish(start, whole);
    }
    Ok(())
}

fn changed_member(parser: &mut Parser) -> Outcome {
    parser.node("with_initializer", |parser| {
        name(parser)?;
        parser.expect("=")?;
        initialiser(parser)
    })
}

fn range_end(parser: &mut Parser) -> Outcome {
    if starts_expression(parser.ahead(0)) { parser.nested(unary) } else { Ok(()) }
}

fn unary(parser: &mut Parser) -> Outcome {
    let operand = |parser: &mut Parser| parser.nested(unary);
    match parser.peek() {
        "+" | "-" | "!" | "~" | "++" | "--" | "^" | "&" | "*" => parser.node("prefix_unary_expression", |parser| {
            parser.operator(1);
            operand(parser)
        }),
        ".." => parser.led("range_expression", range_end),
        "await" if starts_expression(parser.ahead(1)) => parser.led("await_expression", operand),
        "throw" => parser.led("throw_expression", expression),
        "ref" => parser.led("parenthesized_expression", expression),
        "(" if sees_cast(parser) => parser.node("cast_expression", |parser| {
            parser.enclosed(["(", ")"], kind)?;
            parser.field("value", operand)
        }),
        _ => primary(parser),
    }
}

/// `(a) - b` subtracts and `(a)[b]` takes an element, unless `a` can only be a type.
pub fn sees_cast(parser: &mut Parser) -> bool {
    let after = parser.past_brackets(0);
    let next = *parser.ahead(after);
    if !starts_expression(&next) || is_connective(parser, after) {
        return false;
    }
    let is_operand_next = match next.text {
        "!" => starts_expression(parser.ahead(after + 1)),
        "++" | "--" => is_name(parser.ahead(after + 1)),
        _ => next.class != Class::Symbol || matches!(next.text, "(" | "~" | STRING_START),
    };
    let ends_in_arguments = parser.ahead(after.saturating_sub(2)).text == ">";
    parser.sees(|parser| {
        parser.enclosed(["(", ")"], kind)?;
        Ok(is_operand_next || ends_in_arguments || parser.latest_kind().ends_with("_type"))
    })
}

pub fn arguments(parser: &mut Parser) -> Outcome {
    parser.node("argument_list", |parser| parser.listed(["(", ",", ")"], |parser| argument(parser, false)))
}

pub fn indices(parser: &mut Parser) -> Outcome {
    parser.node("argument_list", |parser| parser.listed(["[", ",", "]"], |parser| argument(parser, false)))
}

/// One with `out` may declare a variable, and so may any part of a tuple.
pub fn argument(parser: &mut Parser, is_in_tuple: bool) -> Outcome {
    parser.node("argument", |parser| {
        if parser.ahead(1).text == ":" {
            own_name(parser)?;
            parser.skip(1);
        }
        parser.eat("in");
        let may_declare = parser.eat_and_keep("out") || is_in_tuple;
        if may_declare && parser.tries(declaration) { Ok(()) } else { expression(parser) }
    })
}

fn declaration(parser: &mut Parser) -> Outcome<bool> {
    let start = parser.start();
    if parser.peek() == "scoped" {
        modifiers(parser);
    }
    // `(a * b, c)` multiplies.
    let may_be_product = !is_predefined(parser.peek());
    if !tries_declared_type(parser) || (may_be_product && parser.latest_kind() == "pointer_type") {
        return Ok(false);
    }
    own_name(parser)?;
    parser.finish(start, "declaration_expression");
    Ok(matches!(parser.peek(), "," | ")"))
}
