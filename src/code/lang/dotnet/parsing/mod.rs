//! Parses C#.

mod declarations;
mod directives;
mod expressions;
mod members;
mod operands;
mod patterns;
mod queries;
mod statements;
mod tokens;
mod types;

use crate::code::ir::descent::{self, Outcome, Parser, Stuck};
use crate::code::ir::parsing::Parsed;
use crate::code::ir::tokens::{Class, STRING_START, Token};
pub use directives::preprocessed;

/// Takes what [`preprocessed`] gives. The language gains syntax each year, so an error need not be the source's.
pub fn parse(text: &str) -> Option<Parsed> {
    descent::parse(text, &tokens::CSHARP, declarations::at_top, false)
}

fn is_predefined(word: &str) -> bool {
    matches!(word, "bool" | "byte" | "sbyte" | "char" | "short" | "ushort" | "int" | "uint" | "long" | "ulong")
        || matches!(word, "nint" | "nuint" | "float" | "double" | "decimal" | "string" | "object" | "void")
}

fn is_modifier(word: &str) -> bool {
    matches!(word, "public" | "protected" | "private" | "internal" | "abstract" | "virtual" | "override" | "sealed")
        || matches!(word, "static" | "const" | "readonly" | "volatile" | "extern" | "unsafe" | "fixed" | "new" | "ref")
}

fn starts_operand(word: &str) -> bool {
    matches!(word, "this" | "base" | "null" | "true" | "false" | "default" | "new" | "typeof" | "sizeof" | "throw")
        || matches!(word, "checked" | "unchecked" | "delegate" | "stackalloc" | "ref" | "static" | "unsafe")
}

/// A predefined type counts as a name.
fn is_name(token: &Token) -> bool {
    let is_keyword = |word: &str| {
        is_modifier(word)
            || starts_operand(word)
            || matches!(word, "if" | "else" | "for" | "foreach" | "while" | "do" | "switch" | "case" | "lock" | "using")
            || matches!(word, "try" | "catch" | "finally" | "return" | "break" | "continue" | "goto")
            || matches!(word, "class" | "struct" | "interface" | "enum" | "namespace" | "event" | "operator")
            || matches!(word, "implicit" | "explicit" | "is" | "as" | "in" | "out" | "params")
    };
    token.class == Class::Word && !(token.text.as_bytes()[0].is_ascii_lowercase() && is_keyword(token.text))
}

fn starts_expression(token: &Token) -> bool {
    match token.class {
        Class::Word => is_name(token) || starts_operand(token.text),
        Class::Number | Class::Quoted => true,
        Class::Symbol | Class::End => {
            matches!(
                token.text,
                "(" | "[" | "!" | "~" | "+" | "-" | "++" | "--" | "^" | "&" | "*" | ".." | STRING_START
            )
        }
    }
}

/// Whether the word at `distance` goes on with a pattern or a query, though elsewhere it may be a name.
fn is_connective(parser: &Parser, distance: usize) -> bool {
    let next = parser.ahead(distance + 1);
    let is_joined = |further: usize| parser.is_joined((distance + further) as isize);
    // Only the spaces tell `select -a` from `from - a`.
    let is_operand_next = || match next.text {
        "[" | "!" => !is_joined(1),
        "+" | "-" | "++" | "--" | "^" | "&" | "*" | ".." => !is_joined(1) && is_joined(2),
        _ => starts_expression(next),
    };
    match parser.ahead(distance).text {
        "and" | "or" => starts_expression(next) || matches!(next.text, "{" | "<" | "<=" | ">"),
        "when" | "from" | "let" | "where" | "join" | "on" | "equals" | "into" | "orderby" | "select" | "group"
        | "by" => is_operand_next(),
        "with" => next.text == "{",
        "ascending" | "descending" => next.text == "," || next.class == Class::Word,
        _ => false,
    }
}

fn name(parser: &mut Parser) -> Outcome {
    if !is_name(parser.ahead(0)) {
        return Err(Stuck);
    }
    parser.leaf("identifier");
    Ok(())
}

fn own_name(parser: &mut Parser) -> Outcome {
    parser.field("name", name)
}
