//! Literals, lambdas, jumps and the other operands.

use super::declarations::object;
use super::expressions::{expression, parenthesised};
use super::members::{function, variables};
use super::statements::{attempt, choice, when, whole_statement};
use super::types::skip_type_arguments;
use super::{is_name, name, starts_operand};
use crate::code::ir::descent::{Outcome, Parser};
use crate::code::ir::tokens::{Class, STRING_START};

pub fn operand(parser: &mut Parser) -> Outcome {
    let literal = match parser.peek() {
        _ if parser.class() == Class::Number => "number_literal",
        _ if parser.class() == Class::Quoted => "string_literal",
        "true" | "false" | "null" => "identifier",
        STRING_START => return parser.template(expression),
        "(" => return parser.node("parenthesized_expression", parenthesised),
        "[" => return parser.node("collection_literal", |parser| parser.listed(["[", ",", "]"], expression)),
        "{" => return lambda(parser),
        "::" => return parser.led("callable_reference", name),
        "this" => return parser.led("this_expression", target),
        "super" => return parser.led("super_expression", |parser| skip_type_arguments(parser).and(target(parser))),
        "object" => return parser.node("object_literal", object),
        "if" => return parser.led("if_expression", choice),
        "when" => return parser.led("when_expression", when),
        "try" => return parser.led("try_expression", attempt),
        "throw" => return parser.led("throw_expression", expression),
        "return" => return parser.led("return_expression", returned),
        "break" => return parser.led("break_expression", target),
        "continue" => return parser.led("continue_expression", target),
        "fun" | "suspend" if parser.peek() == "fun" || parser.ahead(1).text == "fun" => {
            parser.eat("suspend");
            return parser.node("anonymous_function", |parser| function(parser).map(drop));
        }
        _ => return name(parser),
    };
    parser.leaf(literal);
    Ok(())
}

/// The `@name` after a keyword, if there is one.
fn target(parser: &mut Parser) -> Outcome {
    if parser.is_joined(0) && parser.eat("@") { parser.field("label", name) } else { Ok(()) }
}

fn returned(parser: &mut Parser) -> Outcome {
    target(parser)?;
    let next = parser.ahead(0);
    let starts_value = match next.class {
        Class::Word => is_name(next) || starts_operand(next.text),
        Class::Number | Class::Quoted => true,
        Class::Symbol | Class::End => {
            matches!(next.text, "(" | "[" | "{" | "::" | "@" | "+" | "-" | "!" | "!!" | "++" | "--" | STRING_START)
        }
    };
    if starts_value && !next.starts_line { parser.field("value", expression) } else { Ok(()) }
}

pub fn lambda(parser: &mut Parser) -> Outcome {
    let head = |parser: &mut Parser| _ = parser.tries(lambda_parameters);
    parser.node("lambda_literal", |parser| parser.braced_after(head, whole_statement))
}

/// With their arrow. Says whether that is there.
pub fn lambda_parameters(parser: &mut Parser) -> Outcome<bool> {
    if parser.peek() != "->" {
        parser.node("lambda_parameters", |parser| {
            variables(parser)?;
            while parser.eat(",") && parser.peek() != "->" {
                variables(parser)?;
            }
            Ok(())
        })?;
    }
    Ok(parser.eat("->"))
}
