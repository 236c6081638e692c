//! Statements.

use super::declarations::declaration;
use super::expressions::{Braces, expression, expressions, operator};
use super::types::kind;
use super::{is_name, name};
use crate::code::ir::descent::{Outcome, Parser, Start, Stuck};

pub fn block(parser: &mut Parser) -> Outcome {
    parser.node("block", |parser| {
        parser.expect("{")?;
        statements(parser, |parser| parser.peek() == "}");
        parser.close_items()
    })
}

fn is_at_end_of_list(parser: &Parser) -> bool {
    matches!(parser.peek(), "}" | "case" | "default")
}

fn statements(parser: &mut Parser, is_over: fn(&Parser) -> bool) {
    let start = parser.start();
    parser.items(is_over, |parser| statement(parser).and_then(|()| end_of_statement(parser)));
    parser.finish(start, "statement_list");
}

/// The semicolon after a statement may be left out before a closing brace.
fn end_of_statement(parser: &mut Parser) -> Outcome {
    if matches!(parser.peek(), "}" | "") { Ok(()) } else { parser.expect(";") }
}

fn statement(parser: &mut Parser) -> Outcome {
    let label = |parser: &mut Parser| if is_name(parser.ahead(0)) { name(parser, "label_name") } else { Ok(()) };
    let call = |parser: &mut Parser| expression(parser, Braces::MayBeLiteral);
    parser.nested(|parser| match parser.peek() {
        "var" | "const" | "type" => declaration(parser),
        "{" => block(parser),
        "if" => parser.led("if_statement", conditional),
        "for" => parser.led("for_statement", looping),
        "switch" => switch(parser),
        "select" => parser.led("select_statement", |parser| cases(parser, "communication_case", communication)),
        "go" => parser.led("go_statement", call),
        "defer" => parser.led("defer_statement", call),
        "break" => parser.led("break_statement", label),
        "continue" => parser.led("continue_statement", label),
        "goto" => parser.led("goto_statement", label),
        "fallthrough" => parser.led("fallthrough_statement", |_| Ok(())),
        "return" => parser.led("return_statement", |parser| match parser.peek() {
            ";" | "}" => Ok(()),
            _ => expressions(parser, Braces::MayBeLiteral),
        }),
        _ if parser.ahead(1).text == ":" => parser.node("labeled_statement", |parser| {
            parser.field("label", |parser| name(parser, "label_name"))?;
            parser.skip(1);
            if parser.peek() == ";" || is_at_end_of_list(parser) { Ok(()) } else { statement(parser) }
        }),
        _ => simple(parser, Braces::MayBeLiteral),
    })
}

fn is_assignment(symbol: &str) -> bool {
    symbol.ends_with('=') && !matches!(symbol, "==" | "!=" | "<=" | ">=")
}

fn simple(parser: &mut Parser, braces: Braces) -> Outcome {
    let start = parser.start();
    expression(parser, braces)?;
    rest_of_simple(parser, start, braces)
}

/// What follows a statement's first expression.
fn rest_of_simple(parser: &mut Parser, start: Start, braces: Braces) -> Outcome {
    let whole = match parser.peek() {
        "++" => parser.expect("++").and(Ok("inc_statement"))?,
        "--" => parser.expect("--").and(Ok("dec_statement"))?,
        "<-" => {
            parser.skip(1);
            expression(parser, braces).and(Ok("send_statement"))?
        }
        symbol if symbol == "," || is_assignment(symbol) => assignment(parser, start, braces)?,
        _ => "expression_statement",
    };
    parser.finish(start, whole);
    Ok(())
}

fn assignment(parser: &mut Parser, start: Start, braces: Braces) -> Outcome<&'static str> {
    while parser.eat(",") {
        expression(parser, braces)?;
    }
    parser.finish(start, "expression_list");
    parser.label("left");
    let declares = parser.peek() == ":=";
    match parser.peek() {
        ":=" => parser.keep(1, ":="),
        symbol if is_assignment(symbol) => operator(parser),
        _ => return Err(Stuck),
    }
    if braces == Braces::StartBody && parser.eat("range") {
        return parser.field("right", |parser| expression(parser, braces)).and(Ok("range_clause"));
    }
    parser.field("right", |parser| expressions(parser, braces))?;
    Ok(if declares { "short_var_declaration" } else { "assignment_statement" })
}

/// An expression if nothing that makes a statement of it follows. Says whether it is one.
fn head(parser: &mut Parser) -> Outcome<bool> {
    let start = parser.start();
    expression(parser, Braces::StartBody)?;
    let is_expression = matches!(parser.peek(), "{" | ".");
    if !is_expression {
        rest_of_simple(parser, start, Braces::StartBody)?;
    }
    Ok(is_expression)
}

fn conditional(parser: &mut Parser) -> Outcome {
    parser.eat(";");
    if !head(parser)? {
        parser.label("initializer");
        parser.expect(";")?;
        expression(parser, Braces::StartBody)?;
    }
    parser.label("condition");
    parser.field("consequence", block)?;
    if !parser.eat("else") {
        return Ok(());
    }
    if matches!(parser.peek(), "if" | "{") { parser.field("alternative", statement) } else { Err(Stuck) }
}

fn looping(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    match parser.peek() {
        "{" => {}
        "range" => parser
            .led("range_clause", |parser| parser.field("right", |parser| expression(parser, Braces::StartBody)))?,
        ";" => clauses(parser, start)?,
        _ if head(parser)? || parser.latest_kind() == "range_clause" => {}
        _ => {
            parser.label("initializer");
            clauses(parser, start)?;
        }
    }
    parser.field("body", block)
}

/// The `; condition; update` of a loop.
fn clauses(parser: &mut Parser, start: Start) -> Outcome {
    parser.expect(";")?;
    if parser.peek() != ";" {
        parser.field("condition", |parser| expression(parser, Braces::StartBody))?;
    }
    parser.expect(";")?;
    if parser.peek() != "{" {
        parser.field("update", |parser| simple(parser, Braces::StartBody))?;
    }
    parser.finish(start, "for_clause");
    Ok(())
}

fn switch(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    parser.skip(1);
    parser.eat(";");
    if parser.peek() != "{" && !subject(parser)? {
        parser.label("initializer");
        parser.expect(";")?;
        if parser.peek() != "{" && !subject(parser)? {
            return Err(Stuck);
        }
    }
    let is_by_type = parser.eat(".");
    if is_by_type {
        ["(", "type", ")"].into_iter().try_for_each(|token| parser.expect(token))?;
        cases(parser, "type_case", |parser| parser.separated(",", |parser| parser.field("type", kind)))?;
    } else {
        cases(parser, "expression_case", |parser| {
            parser.field("value", |parser| expressions(parser, Braces::MayBeLiteral))
        })?;
    }
    parser.finish(start, if is_by_type { "type_switch_statement" } else { "expression_switch_statement" });
    Ok(())
}

/// What a switch is on. If it turns out to be the statement before that, the answer is no.
fn subject(parser: &mut Parser) -> Outcome<bool> {
    let mut end = 0;
    while !matches!(parser.ahead(end).text, ";" | "" | "{" | ".") || is_inside_subject(parser, end) {
        end = parser.past_brackets(end);
    }
    if parser.ahead(end).text == "." && parser.ahead(1).text == ":=" {
        parser.field("alias", |parser| parser.node("expression_list", |parser| name(parser, "identifier")))?;
        parser.skip(1);
    }
    let is_subject = head(parser)?;
    if is_subject {
        parser.label("value");
    }
    Ok(is_subject)
}

/// Whether this dot is a member's rather than that of `.(type)`, or this brace a literal's rather than the body's.
fn is_inside_subject(parser: &Parser, at: usize) -> bool {
    match parser.ahead(at).text {
        "." => parser.ahead(at + 2).text != "type",
        "{" => matches!(parser.ahead(parser.past_brackets(at)).text, "." | "(" | "[" | "{"),
        _ => false,
    }
}

fn cases(parser: &mut Parser, kind: &'static str, test: fn(&mut Parser) -> Outcome) -> Outcome {
    parser.expect("{")?;
    while !parser.eat("}") {
        let (start, is_default) = (parser.start(), parser.eat("default"));
        if !is_default {
            parser.expect("case")?;
            test(parser)?;
        }
        parser.expect(":")?;
        statements(parser, is_at_end_of_list);
        parser.finish(start, if is_default { "default_case" } else { kind });
    }
    Ok(())
}

fn communication(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    expression(parser, Braces::MayBeLiteral)?;
    if parser.peek() == ":" {
        parser.label("right");
        parser.finish(start, "receive_statement");
    } else {
        rest_of_simple(parser, start, Braces::MayBeLiteral)?;
    }
    parser.label("communication");
    Ok(())
}
