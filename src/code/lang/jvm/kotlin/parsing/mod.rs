//! Parses Kotlin.

mod declarations;
mod expressions;
mod members;
mod operands;
mod statements;
mod tokens;
mod types;

use crate::code::ir::descent::{self, Outcome, Parser, Stuck};
use crate::code::ir::parsing::Parsed;
use crate::code::ir::tokens::{Class, Token};

/// The language gains syntax twice a year, so an error need not be the source's.
pub fn parse(text: &str) -> Option<Parsed> {
    descent::parse(text, &tokens::KOTLIN, declarations::at_top, false)
}

fn starts_operand(word: &str) -> bool {
    matches!(word, "this" | "super" | "null" | "true" | "false" | "object" | "fun" | "if" | "when" | "try")
        || matches!(word, "return" | "throw" | "break" | "continue")
}

fn is_name(token: &Token) -> bool {
    let is_keyword = starts_operand(token.text)
        || matches!(token.text, "class" | "interface" | "val" | "var" | "typealias" | "package")
        || matches!(token.text, "else" | "for" | "while" | "do" | "as" | "in" | "is");
    token.class == Class::Word && !is_keyword
}

/// Whether this is next, and on the line of what came before.
fn goes_on_with(parser: &Parser, text: &str) -> bool {
    parser.peek() == text && !parser.ahead(0).starts_line
}

/// `name@`.
fn sees_label(parser: &Parser) -> bool {
    parser.ahead(1).text == "@" && parser.is_joined(1) && is_name(parser.ahead(0))
}

fn label(parser: &mut Parser) -> Outcome {
    parser.leaf("label");
    parser.expect("@")
}

fn name(parser: &mut Parser) -> Outcome {
    if is_name(parser.ahead(0)) { parser.led("identifier", |_| Ok(())) } else { Err(Stuck) }
}

fn own_name(parser: &mut Parser) -> Outcome {
    parser.field("name", name)
}
