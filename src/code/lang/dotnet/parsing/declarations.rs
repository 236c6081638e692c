//! Namespaces, `using` directives and the declarations of types.

use super::expressions::{arguments, expression};
use super::members::{member, parameters, signature};
use super::statements::statement;
use super::types::{attribute_list, attributes, kind, modifiers, qualified_name, skip_constraints, type_parameters};
use super::{is_name, name, own_name};
use crate::code::ir::descent::{Outcome, Parser, Start};

pub fn at_top(parser: &mut Parser) -> Outcome {
    in_namespace(parser, |parser| parser.node("global_statement", statement))
}

/// What a namespace may hold, or else what `other` parses.
fn in_namespace(parser: &mut Parser, other: fn(&mut Parser) -> Outcome) -> Outcome {
    match (parser.peek(), parser.ahead(1).text) {
        ("using", _) | ("global", "using") if parser.tries(using) => Ok(()),
        ("extern", "alias") => {
            parser.skip(3);
            parser.expect(";")
        }
        ("[", "assembly" | "module") if parser.ahead(2).text == ":" => parser.pass(attribute_list),
        ("namespace", _) => parser.led("namespace_declaration", |parser| {
            parser.pass(qualified_name)?;
            if parser.eat(";") { Ok(()) } else { parser.braced(|parser| in_namespace(parser, member)) }
        }),
        _ => {
            let start = parser.start();
            if attributes(parser).is_ok() {
                modifiers(parser);
                if let Some(declared) = type_kind(parser) {
                    return type_declaration(parser, start, declared);
                }
            }
            parser.go_back(start);
            other(parser)
        }
    }
}

fn using(parser: &mut Parser) -> Outcome<bool> {
    parser.node("using_directive", |parser| {
        parser.eat("global");
        parser.skip(1);
        while parser.eat_and_keep("static") || parser.eat("unsafe") {}
        if parser.ahead(1).text == "=" {
            own_name(parser)?;
            parser.skip(1);
        }
        kind(parser)?;
        parser.expect(";")
    })?;
    Ok(true)
}

/// The kind of the type whose keyword is next.
pub fn type_kind(parser: &Parser) -> Option<&'static str> {
    let next = parser.ahead(1);
    let is_head = || is_name(next) && matches!(parser.ahead(2).text, "(" | "<" | "{" | ":" | ";");
    Some(match parser.peek() {
        "class" | "struct" | "interface" => "class_declaration",
        "record" if matches!(next.text, "class" | "struct") || is_head() => "class_declaration",
        "enum" => "enum_declaration",
        "delegate" if next.text != "*" => "delegate_declaration",
        "union" if is_head() => "union_declaration",
        _ => return None,
    })
}

/// From its keyword on. `start` is before its attributes.
pub fn type_declaration(parser: &mut Parser, start: Start, declared: &'static str) -> Outcome {
    parser.skip(if matches!(parser.ahead(1).text, "class" | "struct") { 2 } else { 1 });
    if declared == "delegate_declaration" {
        modifiers(parser);
        kind(parser)?;
        signature(parser)?;
    } else {
        own_name(parser)?;
        type_parameters(parser)?;
        if parser.peek() == "(" {
            parameters(parser)?;
        }
        if parser.peek() == ":" {
            parser.led("base_list", |parser| parser.separated(",", base))?;
        }
        skip_constraints(parser)?;
    }
    match declared {
        _ if parser.eat(";") => {}
        "enum_declaration" => parser.pass(|parser| parser.listed(["{", ",", "}"], enum_member))?,
        _ => class_body(parser)?,
    }
    parser.finish(start, declared);
    Ok(())
}

fn base(parser: &mut Parser) -> Outcome {
    kind(parser)?;
    if parser.peek() == "(" { parser.in_head(arguments) } else { Ok(()) }
}

pub fn class_body(parser: &mut Parser) -> Outcome {
    parser.field("body", |parser| parser.node("declaration_list", |parser| parser.braced(member)))
}

fn enum_member(parser: &mut Parser) -> Outcome {
    attributes(parser)?;
    name(parser)?;
    if parser.eat("=") { expression(parser) } else { Ok(()) }
}
