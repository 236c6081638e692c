//! Statements, and the control flow that can also give a value.

use super::declarations::{Place, declaration};
use super::expressions::{expression, parenthesised};
use super::members::{variable, variables};
use super::operands::lambda_parameters;
use super::types::{kind, skip_annotations};
use super::{label, sees_label};
use crate::code::ir::descent::{Outcome, Parser, Stuck};

pub fn block(parser: &mut Parser) -> Outcome {
    parser.node("block", |parser| parser.braced(whole_statement))
}

/// One that its line, a semicolon or a bracket ends.
pub fn whole_statement(parser: &mut Parser) -> Outcome {
    statement(parser)?;
    if parser.ahead(0).starts_line || matches!(parser.peek(), ";" | "}" | ")" | "") { Ok(()) } else { Err(Stuck) }
}

fn statement(parser: &mut Parser) -> Outcome {
    if declaration(parser, Place::Block)? {
        return Ok(());
    }
    skip_annotations(parser)?;
    let start = parser.start();
    if sees_label(parser) && matches!(parser.ahead(2).text, "for" | "while" | "do") {
        label(parser)?;
    }
    let whole = if parser.eat("for") {
        parser.enclosed(["(", ")"], |parser| {
            skip_annotations(parser)?;
            variables(parser)?;
            parser.expect("in")?;
            parser.field("value", expression)
        })?;
        body(parser, "body").and(Ok("for_statement"))?
    } else if parser.eat("while") {
        parser.field("condition", parenthesised)?;
        body(parser, "body").and(Ok("while_statement"))?
    } else if parser.eat("do") {
        if parser.peek() != "while" {
            body(parser, "body")?;
        }
        parser.expect("while")?;
        parser.field("condition", parenthesised).and(Ok("do_while_statement"))?
    } else {
        return expression(parser);
    };
    parser.finish(start, whole);
    Ok(())
}

/// A block, a statement or nothing. Braces are a lambda's only if they have its arrow.
fn body(parser: &mut Parser, field: &'static str) -> Outcome {
    let is_lambda = |parser: &mut Parser| parser.expect("{").and_then(|()| lambda_parameters(parser));
    match parser.peek() {
        ";" | "else" => Ok(()),
        "{" if !parser.sees(is_lambda) => parser.field(field, block),
        _ => parser.field(field, |parser| parser.nested(statement)),
    }
}

pub fn choice(parser: &mut Parser) -> Outcome {
    parser.field("condition", parenthesised)?;
    body(parser, "consequence")?;
    // The `else` may start the next entry of a `when`.
    let is_own_else = |parser: &mut Parser| {
        parser.eat(";");
        parser.expect("else")?;
        let is_guard = parser.peek() == "if"
            && (parser.ahead(1).text != "(" || parser.ahead(parser.past_brackets(1)).text == "->");
        Ok(parser.peek() != "->" && !is_guard)
    };
    if parser.tries(is_own_else) { body(parser, "alternative") } else { Ok(()) }
}

pub fn attempt(parser: &mut Parser) -> Outcome {
    block(parser)?;
    while (parser.peek(), parser.ahead(1).text) == ("catch", "(") {
        parser.led("catch_block", |parser| parser.listed(["(", ",", ")"], variable).and_then(|()| block(parser)))?;
    }
    if parser.peek() == "finally" { parser.led("finally_block", block) } else { Ok(()) }
}

pub fn when(parser: &mut Parser) -> Outcome {
    if parser.eat("(") {
        skip_annotations(parser)?;
        if parser.eat("val") {
            variable(parser)?;
            parser.expect("=")?;
        }
        parser.field("subject", expression)?;
        parser.expect(")")?;
    }
    parser.braced(|parser| parser.node("when_entry", entry))
}

fn entry(parser: &mut Parser) -> Outcome {
    if !parser.eat("else") {
        parser.field("condition", test)?;
        while parser.eat(",") && parser.peek() != "->" {
            parser.field("condition", test)?;
        }
    }
    if parser.eat("if") {
        parser.field("guard", expression)?;
    }
    parser.expect("->")?;
    body(parser, "body")
}

fn test(parser: &mut Parser) -> Outcome {
    let (whole, tested): (_, fn(&mut Parser) -> Outcome) = match (parser.peek(), parser.ahead(1).text) {
        ("in", _) | ("!", "in") => ("range_test", expression),
        ("is", _) | ("!", "is") => ("type_test", kind),
        _ => return expression(parser),
    };
    parser.node(whole, |parser| {
        parser.eat_and_keep("!");
        parser.skip(1);
        tested(parser)
    })
}
