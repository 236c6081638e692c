//! Parses Go.

mod declarations;
mod expressions;
mod statements;
mod types;

use crate::code::ir::descent::{self, Outcome, Parser, Stuck};
use crate::code::ir::parsing::Parsed;
use crate::code::ir::tokens::{Class, Dialect, LineEnd, Token};

const GO: Dialect =
    Dialect { long_quote: ("`", false), symbol, line_end: LineEnd::Semicolon(ends_statement), own_token: None };

pub fn parse(text: &str) -> Option<Parsed> {
    descent::parse(text, &GO, declarations::at_top, true)
}

fn symbol(rest: &[u8]) -> usize {
    match rest {
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] | [b'&', b'^', b'=', ..] => 3,
        [b'<', b'-', ..] | [b'&', b'^', ..] => 2,
        [first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b'>'), second, ..] if first == second => 2,
        [first, b'=', ..] if b"+-*/%&|^<>=!:".contains(first) => 2,
        _ => 1,
    }
}

fn ends_statement(token: &Token) -> bool {
    match token.class {
        Class::Word => is_name(token) || matches!(token.text, "break" | "continue" | "fallthrough" | "return"),
        Class::Number | Class::Quoted => true,
        Class::Symbol | Class::End => matches!(token.text, ")" | "]" | "}" | "++" | "--"),
    }
}

fn is_name(token: &Token) -> bool {
    let starts_statement = matches!(
        token.text,
        "break" | "continue" | "defer" | "fallthrough" | "for" | "go" | "goto" | "if" | "return" | "select" | "switch"
    );
    let declares = matches!(token.text, "const" | "func" | "import" | "package" | "type" | "var");
    let is_part = matches!(token.text, "case" | "chan" | "default" | "else" | "interface" | "map" | "range" | "struct");
    token.class == Class::Word && !starts_statement && !declares && !is_part
}

fn name(parser: &mut Parser, kind: &'static str) -> Outcome {
    if !is_name(parser.ahead(0)) {
        return Err(Stuck);
    }
    parser.leaf(kind);
    Ok(())
}

fn own_name(parser: &mut Parser) -> Outcome {
    parser.field("name", |parser| name(parser, "identifier"))
}
