//! Statements and switches.

use super::declarations::{class, class_kind, variables};
use super::expressions::{arguments, conditional, expression, parenthesised};
use super::types::{kind, modifiers, pattern, sees_pattern, skip_dimensions, skip_final, skip_type};
use super::{is_name, name, own_name};
use crate::code::ir::descent::{Outcome, Parser};

pub fn block(parser: &mut Parser) -> Outcome {
    parser.node("block", statements)
}

/// With the braces around them.
pub fn statements(parser: &mut Parser) -> Outcome {
    parser.expect("{")?;
    parser.items(|parser| parser.peek() == "}", statement);
    parser.close_items()
}

/// An expression, if there is one, and the semicolon.
fn operand(parser: &mut Parser) -> Outcome {
    if parser.peek() != ";" {
        expression(parser)?;
    }
    parser.expect(";")
}

fn statement(parser: &mut Parser) -> Outcome {
    parser.nested(|parser| match (parser.peek(), parser.ahead(1).text) {
        ("{", _) => block(parser),
        (";", _) => parser.node("block", |parser| parser.expect(";")),
        ("if", _) => parser.led("if_statement", |parser| {
            parser.field("condition", parenthesised)?;
            parser.field("consequence", statement)?;
            if parser.eat("else") { parser.field("alternative", statement) } else { Ok(()) }
        }),
        ("while", _) => parser.led("while_statement", |parser| {
            parser.field("condition", parenthesised)?;
            parser.field("body", statement)
        }),
        ("do", _) => parser.led("do_statement", |parser| {
            parser.field("body", statement)?;
            parser.expect("while")?;
            parser.field("condition", parenthesised)?;
            parser.expect(";")
        }),
        ("for", _) => looping(parser),
        ("try", _) => parser.led("try_statement", attempt),
        ("switch", _) => switch(parser),
        ("synchronized", "(") => {
            parser.led("synchronized_statement", |parser| parenthesised(parser).and_then(|()| block(parser)))
        }
        ("return", _) => parser.led("return_statement", operand),
        ("throw", _) => parser.led("throw_statement", operand),
        ("break", _) => parser.led("break_statement", operand),
        ("continue", _) => parser.led("continue_statement", operand),
        ("yield", next) if !next.ends_with('=') && !matches!(next, "." | "[") => parser.led("yield_statement", operand),
        ("assert", _) => parser.led("assert_statement", |parser| {
            parser.separated(":", expression)?;
            parser.expect(";")
        }),
        ("this" | "super", "(") => parser.node("explicit_constructor_invocation", |parser| {
            parser.keep(1, "constructor");
            parser.label("constructor");
            parser.field("arguments", arguments)?;
            parser.expect(";")
        }),
        (_, ":") if is_name(parser.ahead(0)) => parser.node("labeled_statement", |parser| {
            name(parser)?;
            parser.skip(1);
            statement(parser)
        }),
        _ => declaration_or_expression(parser),
    })
}

fn sees_variable(parser: &mut Parser) -> bool {
    parser.sees(|parser| {
        skip_final(parser)?;
        skip_type(parser)?;
        Ok(is_name(parser.ahead(0)))
    })
}

fn declaration_or_expression(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    let has_modifiers = modifiers(parser)?;
    if let Some(declared) = class_kind(parser) {
        return class(parser, start, declared);
    }
    let declares = has_modifiers || sees_variable(parser);
    if declares {
        skip_type(parser)?;
        variables(parser)?;
    } else {
        expression(parser)?;
    }
    parser.expect(";")?;
    parser.finish(start, if declares { "local_variable_declaration" } else { "expression_statement" });
    Ok(())
}

/// A variable's modifiers and type, and then its name.
fn variable(parser: &mut Parser) -> Outcome {
    skip_final(parser)?;
    skip_type(parser)?;
    own_name(parser)?;
    skip_dimensions(parser)
}

fn looping(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    parser.skip(1);
    parser.expect("(")?;
    let is_for_each = parser.sees(|parser| variable(parser).map(|()| parser.peek() == ":"));
    if is_for_each {
        variable(parser)?;
        parser.skip(1);
        parser.field("value", expression)?;
    } else {
        let each = |parser: &mut Parser, field, end| match parser.peek() == end {
            true => Ok(()),
            false => parser.separated(",", |parser| parser.field(field, expression)),
        };
        if sees_variable(parser) {
            parser.field("init", declaration_or_expression)?;
        } else {
            each(parser, "init", ";")?;
            parser.expect(";")?;
        }
        each(parser, "condition", ";")?;
        parser.expect(";")?;
        each(parser, "update", ")")?;
    }
    parser.expect(")")?;
    parser.field("body", statement)?;
    parser.finish(start, if is_for_each { "enhanced_for_statement" } else { "for_statement" });
    Ok(())
}

fn attempt(parser: &mut Parser) -> Outcome {
    let resource = |parser: &mut Parser| {
        parser.node("resource", |parser| {
            if sees_variable(parser) {
                variable(parser)?;
                parser.expect("=")?;
            }
            parser.field("value", expression)
        })
    };
    if parser.peek() == "(" {
        parser.node("resource_specification", |parser| parser.listed(["(", ";", ")"], resource))?;
    }
    block(parser)?;
    while parser.peek() == "catch" {
        parser.led("catch_clause", |parser| {
            parser.expect("(")?;
            parser.node("catch_formal_parameter", |parser| {
                skip_final(parser)?;
                parser.node("catch_type", |parser| parser.separated("|", kind))?;
                own_name(parser)
            })?;
            parser.expect(")")?;
            parser.field("body", block)
        })?;
    }
    if parser.peek() == "finally" { parser.led("finally_clause", block) } else { Ok(()) }
}

pub fn switch(parser: &mut Parser) -> Outcome {
    parser.led("switch_expression", |parser| {
        parser.field("condition", parenthesised)?;
        parser.node("switch_block", |parser| {
            parser.expect("{")?;
            while !parser.eat("}") {
                case(parser)?;
            }
            Ok(())
        })?;
        parser.label("body");
        Ok(())
    })
}

fn case(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    parser.node("switch_label", label)?;
    let is_rule = parser.eat("->");
    if !is_rule {
        parser.expect(":")?;
        parser.items(|parser| matches!(parser.peek(), "}" | "case" | "default"), statement);
    } else if matches!(parser.peek(), "{" | "throw") {
        statement(parser)?;
    } else {
        parser.node("expression_statement", operand)?;
    }
    parser.finish(start, if is_rule { "switch_rule" } else { "switch_block_statement_group" });
    Ok(())
}

fn label(parser: &mut Parser) -> Outcome {
    if parser.eat("default") {
        return Ok(());
    }
    parser.expect("case")?;
    parser.separated(",", |parser| match parser.peek() {
        "default" => parser.expect("default"),
        _ if sees_pattern(parser) => parser.node("pattern", pattern),
        _ => conditional(parser),
    })?;
    if parser.peek() == "when" { parser.led("guard", conditional) } else { Ok(()) }
}
