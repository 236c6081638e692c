//! LINQ queries.

use super::expressions::expression;
use super::types::own_kind;
use super::{name, own_name};
use crate::code::ir::descent::{Outcome, Parser, Stuck};

pub fn sees_query(parser: &mut Parser) -> bool {
    parser.sees(|parser| {
        parser.skip(1);
        variable(parser).and(Ok(true))
    })
}

/// Up to and with its `in`.
fn variable(parser: &mut Parser) -> Outcome {
    if parser.ahead(1).text != "in" {
        own_kind(parser)?;
    }
    own_name(parser)?;
    parser.expect("in")
}

pub fn query(parser: &mut Parser) -> Outcome {
    parser.node("query_expression", |parser| {
        loop {
            let is_last = matches!(parser.peek(), "select" | "group");
            clause(parser)?;
            if parser.eat("into") {
                parser.pass(name)?;
            } else if is_last {
                return Ok(());
            }
        }
    })
}

fn clause(parser: &mut Parser) -> Outcome {
    match parser.peek() {
        "from" => parser.led("from_clause", source),
        "join" => parser.led("join_clause", |parser| {
            source(parser)?;
            parser.enclosed(["on", "equals"], expression)?;
            expression(parser)?;
            if parser.eat("into") { parser.pass(name) } else { Ok(()) }
        }),
        "let" => parser.led("let_clause", |parser| {
            own_name(parser)?;
            parser.expect("=")?;
            expression(parser)
        }),
        "where" => parser.led("where_clause", expression),
        "orderby" => parser.led("order_by_clause", |parser| parser.separated(",", ordering)),
        "select" => parser.led("select_clause", expression),
        "group" => parser.led("group_clause", |parser| parser.separated("by", expression)),
        _ => Err(Stuck),
    }
}

fn source(parser: &mut Parser) -> Outcome {
    variable(parser)?;
    expression(parser)
}

fn ordering(parser: &mut Parser) -> Outcome {
    expression(parser)?;
    if matches!(parser.peek(), "ascending" | "descending") {
        parser.skip(1);
    }
    Ok(())
}
