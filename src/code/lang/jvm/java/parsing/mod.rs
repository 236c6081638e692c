//! Parses Java.

mod declarations;
mod expressions;
mod statements;
mod types;

use crate::code::ir::descent::{self, Outcome, Parser, Stuck};
use crate::code::ir::parsing::Parsed;
use crate::code::ir::tokens::{Class, Dialect, LineEnd, Token};

const JAVA: Dialect = Dialect { long_quote: ("\"\"\"", true), symbol, line_end: LineEnd::Nothing, own_token: None };

/// The language gains syntax twice a year, so an error need not be the source's.
pub fn parse(text: &str) -> Option<Parsed> {
    descent::parse(text, &JAVA, declarations::at_top, false)
}

/// Each `>` stands alone, since it may close type arguments.
fn symbol(rest: &[u8]) -> usize {
    match rest {
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] => 3,
        [b'-', b'>', ..] => 2,
        [first @ (b'+' | b'-' | b'&' | b'|' | b'<' | b':'), second, ..] if first == second => 2,
        [first, b'=', ..] if b"+-*/%&|^<=!".contains(first) => 2,
        _ => 1,
    }
}

fn is_primitive(word: &str) -> bool {
    matches!(word, "boolean" | "byte" | "char" | "short" | "int" | "long" | "float" | "double" | "void")
}

fn is_modifier(word: &str) -> bool {
    matches!(word, "public" | "protected" | "private" | "abstract" | "static" | "final" | "strictfp")
        || matches!(word, "default" | "synchronized" | "native" | "transient" | "volatile")
}

/// A primitive type counts as a name.
fn is_name(token: &Token) -> bool {
    let word = token.text;
    let is_keyword = is_modifier(word)
        || matches!(word, "if" | "else" | "for" | "while" | "do" | "switch" | "case" | "try" | "catch" | "finally")
        || matches!(word, "return" | "throw" | "break" | "continue" | "assert" | "new" | "instanceof" | "throws")
        || matches!(word, "class" | "interface" | "enum" | "extends" | "implements" | "import" | "package")
        || matches!(word, "this" | "super" | "null" | "true" | "false");
    token.class == Class::Word && !is_keyword
}

fn skip_name(parser: &mut Parser) -> Outcome {
    if !is_name(parser.ahead(0)) {
        return Err(Stuck);
    }
    parser.skip(1);
    Ok(())
}

fn name(parser: &mut Parser) -> Outcome {
    let kind = if parser.peek() == "_" { "underscore_pattern" } else { "identifier" };
    parser.node(kind, skip_name)
}

fn own_name(parser: &mut Parser) -> Outcome {
    parser.field("name", name)
}
