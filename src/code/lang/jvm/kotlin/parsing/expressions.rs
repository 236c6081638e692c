//! Operators, calls and arguments. Most of them go on with an expression only from the same line.

use super::operands::{lambda, operand};
use super::types::{kind, skip_annotations, skip_question_marks, skip_type_arguments};
use super::{goes_on_with, is_name, label, own_name, sees_label};
use crate::code::ir::descent::{Outcome, Parser, Stuck};
use crate::code::ir::tokens::Class;

/// What a brace after an operand opens.
#[derive(Clone, Copy, PartialEq)]
enum Brace {
    Lambda,
    ClassBody,
}

pub fn expression(parser: &mut Parser) -> Outcome {
    binary(parser, 0, Brace::Lambda)
}

/// What a class delegates an interface to.
pub fn delegate(parser: &mut Parser) -> Outcome {
    binary(parser, 0, Brace::ClassBody)
}

/// An expression in brackets, which leave no node.
pub fn parenthesised(parser: &mut Parser) -> Outcome {
    parser.enclosed(["(", ")"], expression)
}

/// How many tokens the next operator takes, its precedence, and the kind of its node.
fn operator_ahead(parser: &Parser, brace: Brace) -> Option<(usize, u8, &'static str)> {
    const PLAIN: &str = "binary_expression";
    Some(match (parser.peek(), parser.ahead(1).text) {
        ("||", _) => (1, 2, PLAIN),
        ("&&", _) => (1, 3, PLAIN),
        ("?", ":") => (2, 7, PLAIN),
        ("as", next) => (1 + usize::from(next == "?"), 12, "as_expression"),
        _ if parser.ahead(0).starts_line => return None,
        ("=" | "+=" | "-=" | "*=" | "/=" | "%=", _) => (1, 1, "assignment"),
        ("==" | "!=" | "===" | "!==", _) => (1, 4, PLAIN),
        (">", "=") => (2, 5, PLAIN),
        ("<" | "<=" | ">", _) => (1, 5, PLAIN),
        ("in", _) => (1, 6, "in_expression"),
        ("!", "in") => (2, 6, "in_expression"),
        ("is", _) => (1, 6, "is_expression"),
        ("!", "is") => (2, 6, "is_expression"),
        (".." | "..<", _) => (1, 9, "infix_expression"),
        ("+" | "-", _) => (1, 10, PLAIN),
        ("*" | "/" | "%", _) => (1, 11, PLAIN),
        ("where", _) if brace == Brace::ClassBody => return None,
        _ if is_name(parser.ahead(0)) => (1, 8, "infix_expression"),
        _ => return None,
    })
}

fn binary(parser: &mut Parser, above: u8, brace: Brace) -> Outcome {
    parser.nested(|parser| {
        let start = parser.start();
        prefixed(parser, brace)?;
        while let Some((length, own, whole)) = operator_ahead(parser, brace).filter(|(_, own, _)| *own > above) {
            parser.label("left");
            parser.operator(length);
            let takes_type = matches!(whole, "as_expression" | "is_expression");
            parser.field("right", |parser| if takes_type { kind(parser) } else { binary(parser, own, brace) })?;
            parser.finish(start, whole);
        }
        Ok(())
    })
}

fn prefixed(parser: &mut Parser, brace: Brace) -> Outcome {
    skip_annotations(parser)?;
    while sees_label(parser) {
        parser.skip(2);
    }
    if !matches!(parser.peek(), "+" | "-" | "!" | "!!" | "++" | "--") {
        return suffixed(parser, brace);
    }
    parser.node("unary_expression", |parser| {
        parser.operator(1);
        parser.nested(|parser| prefixed(parser, brace))
    })
}

fn suffixed(parser: &mut Parser, brace: Brace) -> Outcome {
    let start = parser.start();
    operand(parser)?;
    loop {
        let whole = match (parser.peek(), parser.ahead(1).text) {
            (".", _) | ("?", ".") => member(parser)?,
            _ if parser.ahead(0).starts_line => return Ok(()),
            ("::", _) | ("?", "::") => member(parser)?,
            ("<", _) if parser.tries(type_arguments) => continue,
            ("[", _) => parser.listed(["[", ",", "]"], expression).and(Ok("index_expression"))?,
            ("++" | "--" | "!!", _) => {
                parser.operator(1);
                "unary_expression"
            }
            ("(", _) => {
                arguments(parser)?;
                // Only here may the lambda be on the next line.
                if brace == Brace::Lambda && (parser.peek() == "{" || sees_lambda(parser)) {
                    trailing_lambda(parser)?;
                }
                "call_expression"
            }
            _ if brace == Brace::Lambda && sees_lambda(parser) => trailing_lambda(parser).and(Ok("call_expression"))?,
            _ => return Ok(()),
        };
        parser.finish(start, whole);
    }
}

/// What follows the `>` tells them from comparisons.
fn type_arguments(parser: &mut Parser) -> Outcome<bool> {
    skip_type_arguments(parser)?;
    let ends = parser.ahead(0).starts_line || matches!(parser.peek(), ")" | "," | "}" | ";" | "");
    Ok(ends || matches!(parser.peek(), "(" | "{" | "::" | "." | "?") || sees_label(parser))
}

fn member(parser: &mut Parser) -> Outcome<&'static str> {
    skip_question_marks(parser);
    if !parser.eat_and_keep("::") {
        parser.skip(1);
    }
    match parser.class() {
        Class::Word if is_name(parser.ahead(0)) || parser.peek() == "class" => parser.leaf("identifier"),
        _ if parser.peek() == "(" => parenthesised(parser)?,
        _ => return Err(Stuck),
    }
    Ok("navigation_expression")
}

fn sees_lambda(parser: &mut Parser) -> bool {
    let is_next = |parser: &mut Parser| {
        skip_annotations(parser)?;
        Ok(parser.ahead(if sees_label(parser) { 2 } else { 0 }).text == "{")
    };
    goes_on_with(parser, "{")
        || (!parser.ahead(0).starts_line && (parser.peek() == "@" || sees_label(parser)) && parser.sees(is_next))
}

fn trailing_lambda(parser: &mut Parser) -> Outcome {
    skip_annotations(parser)?;
    if sees_label(parser) {
        label(parser)?;
    }
    parser.field("lambda", lambda)
}

pub fn arguments(parser: &mut Parser) -> Outcome {
    let argument = |parser: &mut Parser| {
        if parser.ahead(1).text == "=" {
            own_name(parser)?;
            parser.skip(1);
        }
        parser.eat_and_keep("*");
        expression(parser)
    };
    parser.node("value_arguments", |parser| parser.listed(["(", ",", ")"], |parser| parser.node("argument", argument)))
}
