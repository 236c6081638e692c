//! Patterns, and the arms of a switch expression. A bare type or constant is its own pattern.

use super::expressions::{ANY_BINARY, COMPARISON, binary, expression, operator_ahead, sees_cast};
use super::types::{qualified_name, tested_kind};
use super::{is_connective, is_name, own_name, starts_expression};
use crate::code::ir::descent::{Outcome, Parser, Start};

pub fn switch_arms(parser: &mut Parser) -> Outcome {
    let arm = |parser: &mut Parser| {
        whole_pattern(parser)?;
        if parser.peek() == "when" {
            // The arm's arrow would make a lambda of a whole expression.
            parser.led("when_clause", |parser| parser.nested(|parser| binary(parser, ANY_BINARY)))?;
        }
        parser.expect("=>")?;
        expression(parser)
    };
    parser.listed(["{", ",", "}"], |parser| parser.node("switch_expression_arm", arm))
}

/// One that no operator follows.
pub fn whole_pattern(parser: &mut Parser) -> Outcome {
    pattern(parser, ANY_BINARY)
}

/// Its constants have only operators that bind tighter than `above`.
pub fn pattern(parser: &mut Parser, above: u8) -> Outcome {
    joined(parser, ["or", "or_pattern"], |parser| {
        joined(parser, ["and", "and_pattern"], |parser| single(parser, above))
    })
}

fn joined(parser: &mut Parser, [word, whole]: [&'static str; 2], part: impl Fn(&mut Parser) -> Outcome) -> Outcome {
    let start = parser.start();
    part(parser)?;
    while parser.eat(word) {
        part(parser)?;
        parser.finish(start, whole);
    }
    Ok(())
}

fn single(parser: &mut Parser, above: u8) -> Outcome {
    let start = parser.start();
    let is_operator_next = |parser: &Parser| operator_ahead(parser).is_some_and(|(_, own)| own > above);
    let is_constant_in_brackets = |parser: &mut Parser| {
        parser.skip(parser.past_brackets(0));
        Ok(is_operator_next(parser))
    };
    let is_type = |parser: &mut Parser| {
        tested_kind(parser)?;
        Ok(!is_operator_next(parser) && !matches!(parser.peek(), "!" | "["))
    };
    parser.nested(|parser| match (parser.peek(), *parser.ahead(1)) {
        ("not", next) if starts_expression(&next) || matches!(next.text, "{" | "<" | "<=" | ">") => {
            parser.node("negated_pattern", |parser| parser.expect("not").and_then(|()| single(parser, above)))
        }
        ("<" | "<=" | ">", next) => {
            parser.operator(if next.text == "=" { 2 } else { 1 });
            binary(parser, COMPARISON).map(|()| parser.finish(start, "relational_pattern"))
        }
        ("var", next) if next.text == "(" || is_name(&next) => parser.led("var_pattern", designation),
        ("[", _) => parser.node("list_pattern", |parser| {
            parser.listed(["[", ",", "]"], list_item)?;
            if sees_designation(parser) { parser.pass(designation) } else { Ok(()) }
        }),
        ("nameof", next) if next.text == "(" => binary(parser, above),
        ("(", _) if sees_cast(parser) || parser.sees(is_constant_in_brackets) => binary(parser, above),
        ("(", _) if parser.ahead(parser.past_brackets(0)).text != "[" => shape(parser, start, false),
        ("{", _) => shape(parser, start, false),
        _ if parser.tries(is_type) => shape(parser, start, true),
        _ => binary(parser, above),
    })
}

fn list_item(parser: &mut Parser) -> Outcome {
    if parser.peek() != ".." {
        return whole_pattern(parser);
    }
    parser
        .led("slice_pattern", |parser| if matches!(parser.peek(), "," | "]") { Ok(()) } else { whole_pattern(parser) })
}

/// What follows the type of `Type (a, b) { Member: c } name`, where any part may be left out.
fn shape(parser: &mut Parser, start: Start, has_type: bool) -> Outcome {
    let has_parts = matches!(parser.peek(), "(" | "{");
    if has_type && !has_parts && !sees_designation(parser) {
        return Ok(());
    }
    if has_type {
        parser.label("type");
    }
    if parser.peek() == "(" {
        parser.node("positional_pattern_clause", |parser| parser.listed(["(", ",", ")"], part))?;
        if !has_type && parser.peek() != "{" && !sees_designation(parser) {
            return Ok(());
        }
    }
    if parser.peek() == "{" {
        parser.node("property_pattern_clause", |parser| parser.listed(["{", ",", "}"], part))?;
    }
    if sees_designation(parser) {
        designation(parser)?;
    }
    parser.finish(start, "recursive_pattern");
    Ok(())
}

fn part(parser: &mut Parser) -> Outcome {
    parser.node("subpattern", |parser| {
        parser.tries(|parser| qualified_name(parser).map(|()| parser.eat(":")));
        whole_pattern(parser)
    })
}

fn sees_designation(parser: &Parser) -> bool {
    is_name(parser.ahead(0)) && !is_connective(parser, 0)
}

/// The variable that a pattern declares, or several in brackets.
pub fn designation(parser: &mut Parser) -> Outcome {
    match parser.peek() {
        "_" => parser.node("discard", |parser| parser.expect("_")),
        "(" => parser.node("parenthesized_variable_designation", |parser| {
            parser.listed(["(", ",", ")"], |parser| parser.nested(designation))
        }),
        _ => own_name(parser),
    }
}
