//! Statements.

use super::expressions::{expression, parenthesised};
use super::members::{function, variables};
use super::operands::tuple_or_parenthesised;
use super::patterns::whole_pattern;
use super::types::{attributes, modifiers, own_kind};
use super::{is_name, name, own_name};
use crate::code::ir::descent::{Outcome, Parser};

pub fn block(parser: &mut Parser) -> Outcome {
    parser.node("block", |parser| parser.braced(statement))
}

/// An expression, if there is one, and the semicolon.
fn operand(parser: &mut Parser) -> Outcome {
    if parser.peek() != ";" {
        expression(parser)?;
    }
    parser.expect(";")
}

fn condition(parser: &mut Parser) -> Outcome {
    parser.field("condition", parenthesised)
}

fn inner(parser: &mut Parser, field: &'static str) -> Outcome {
    parser.field(field, |parser| parser.nested(statement))
}

pub fn statement(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    if matches!(parser.ahead(1).text, "using" | "foreach") {
        parser.eat("await");
    }
    let (whole, rest): (_, fn(&mut Parser) -> Outcome) = match (parser.peek(), parser.ahead(1).text) {
        ("{", _) => return block(parser),
        (";", _) => ("block", |_| Ok(())),
        ("if", _) => ("if_statement", |parser| {
            condition(parser)?;
            inner(parser, "consequence")?;
            if parser.eat("else") { inner(parser, "alternative") } else { Ok(()) }
        }),
        ("while", _) => ("while_statement", |parser| condition(parser).and_then(|()| inner(parser, "body"))),
        ("do", _) => ("do_statement", |parser| {
            inner(parser, "body")?;
            parser.enclosed(["while", ";"], condition)
        }),
        ("for", _) => ("for_statement", counted_loop),
        ("foreach", _) => ("foreach_statement", each_loop),
        ("try", _) => ("try_statement", attempt),
        ("switch", _) => ("switch_statement", switch),
        ("using" | "lock" | "fixed", "(") => ("holding_statement", |parser| {
            parser.enclosed(["(", ")"], variables_or_expressions)?;
            inner(parser, "body")
        }),
        ("checked" | "unchecked" | "unsafe", "{") => ("block", block),
        ("using", _) => ("local_declaration_statement", |parser| {
            let start = parser.start();
            modifiers(parser);
            own_kind(parser)?;
            variables(parser, start)?;
            parser.expect(";")
        }),
        ("return", _) => ("return_statement", operand),
        ("throw", _) => ("throw_statement", operand),
        ("break", _) => ("break_statement", operand),
        ("continue", _) => ("continue_statement", operand),
        ("goto", _) => ("goto_statement", |parser| {
            let _ = parser.eat_and_keep("case") || parser.eat_and_keep("default");
            operand(parser)
        }),
        ("yield", "return" | "break") => ("yield_statement", |parser| {
            let _ = parser.eat_and_keep("break") || parser.eat("return");
            operand(parser)
        }),
        (_, ":") if is_name(parser.ahead(0)) => {
            return parser.node("labeled_statement", |parser| {
                name(parser)?;
                parser.skip(1);
                inner(parser, "body")
            });
        }
        _ => return declaration_or_expression(parser),
    };
    parser.skip(1);
    rest(parser)?;
    parser.finish(start, whole);
    Ok(())
}

/// Takes a type, if a name follows it.
pub fn tries_declared_type(parser: &mut Parser) -> bool {
    parser.peek() != "await" && parser.tries(|parser| own_kind(parser).map(|()| is_name(parser.ahead(0))))
}

fn declaration_or_expression(parser: &mut Parser) -> Outcome {
    let (start, mut type_start) = (parser.start(), parser.start());
    let head = |parser: &mut Parser| {
        attributes(parser)?;
        modifiers(parser);
        type_start = parser.start();
        Ok(tries_declared_type(parser))
    };
    if parser.peek() == "new" || !parser.tries(head) {
        return parser.node("expression_statement", |parser| expression(parser).and_then(|()| parser.expect(";")));
    }
    if matches!(parser.ahead(1).text, "(" | "<") {
        function(parser)?;
        parser.finish(start, "local_function_statement");
    } else {
        variables(parser, type_start)?;
        parser.expect(";")?;
        parser.finish(start, "local_declaration_statement");
    }
    Ok(())
}

fn variables_or_expressions(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    // `a ? b : c` starts as `A? b` does.
    let declares = |parser: &mut Parser| {
        modifiers(parser);
        Ok(tries_declared_type(parser) && matches!(parser.ahead(1).text, "=" | "," | ";"))
    };
    if parser.tries(declares) { variables(parser, start) } else { parser.separated(",", expression) }
}

fn counted_loop(parser: &mut Parser) -> Outcome {
    parser.expect("(")?;
    for (field, end) in [("initializer", ";"), ("condition", ";"), ("update", ")")] {
        match field {
            _ if parser.peek() == end => {}
            "condition" => parser.field(field, expression)?,
            _ => parser.field(field, |parser| parser.node("block", variables_or_expressions))?,
        }
        parser.expect(end)?;
    }
    inner(parser, "body")
}

fn each_loop(parser: &mut Parser) -> Outcome {
    parser.enclosed(["(", ")"], |parser| {
        modifiers(parser);
        tries_declared_type(parser);
        parser.field("left", expression)?;
        parser.expect("in")?;
        parser.field("right", expression)
    })?;
    inner(parser, "body")
}

fn attempt(parser: &mut Parser) -> Outcome {
    parser.field("body", block)?;
    while parser.peek() == "catch" {
        parser.led("catch_clause", |parser| {
            if parser.eat("(") {
                own_kind(parser)?;
                if parser.peek() != ")" {
                    own_name(parser)?;
                }
                parser.expect(")")?;
            }
            if parser.eat("when") {
                condition(parser)?;
            }
            parser.field("body", block)
        })?;
    }
    if parser.peek() == "finally" { parser.led("finally_clause", block) } else { Ok(()) }
}

fn switch(parser: &mut Parser) -> Outcome {
    let is_label =
        |parser: &Parser| parser.peek() == "case" || (parser.peek(), parser.ahead(1).text) == ("default", ":");
    let section = |parser: &mut Parser| {
        if !parser.eat_and_keep("default") {
            parser.expect("case")?;
            whole_pattern(parser)?;
            if parser.peek() == "when" {
                parser.led("when_clause", expression)?;
            }
        }
        parser.expect(":")?;
        parser.items(|parser| parser.peek() == "}" || is_label(parser), |parser| parser.nested(statement));
        Ok(())
    };
    parser.field("value", tuple_or_parenthesised)?;
    parser.node("switch_body", |parser| parser.braced(|parser| parser.node("switch_section", section)))?;
    parser.label("body");
    Ok(())
}
