//! Types and signatures.

use super::expressions::{Braces, expression, quoted};
use super::{is_name, name, own_name};
use crate::code::ir::descent::{Outcome, Parser};
use crate::code::ir::tokens::Class;

pub fn kind(parser: &mut Parser) -> Outcome {
    parser.nested(|parser| {
        let start = parser.start();
        let written = match parser.peek() {
            "*" | "(" => {
                let is_pointer = parser.peek() == "*";
                parser.skip(1);
                kind(parser)?;
                if is_pointer { "pointer_type" } else { parser.expect(")").and(Ok("parenthesized_type"))? }
            }
            "[" => sequence(parser)?,
            "map" => {
                parser.skip(1);
                parser.listed(["[", ",", "]"], kind)?;
                parser.field("value", kind).and(Ok("map_type"))?
            }
            "chan" | "<-" => {
                parser.eat("<-");
                parser.expect("chan")?;
                parser.eat("<-");
                parser.field("value", kind).and(Ok("channel_type"))?
            }
            "func" => {
                parser.skip(1);
                signature(parser).and(Ok("function_type"))?
            }
            "struct" => {
                parser.skip(1);
                let declared = |parser: &mut Parser| parser.node("field_declaration", field);
                parser.node("field_declaration_list", |parser| parser.listed(["{", ";", "}"], declared))?;
                "struct_type"
            }
            "interface" => {
                parser.skip(1);
                parser.listed(["{", ";", "}"], requirement).and(Ok("interface_type"))?
            }
            _ => return named(parser),
        };
        parser.finish(start, written);
        Ok(())
    })
}

fn sequence(parser: &mut Parser) -> Outcome<&'static str> {
    parser.skip(1);
    let is_slice = parser.peek() == "]";
    if !is_slice && !parser.eat("...") {
        expression(parser, Braces::MayBeLiteral)?;
    }
    parser.expect("]")?;
    parser.field("element", kind)?;
    Ok(if is_slice { "slice_type" } else { "array_type" })
}

fn named(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    name(parser, "type_identifier")?;
    if parser.eat(".") {
        parser.label("package");
        own_name(parser)?;
        parser.finish(start, "qualified_type");
    }
    if parser.peek() == "[" {
        parser.listed(["[", ",", "]"], kind)?;
        parser.finish(start, "generic_type");
    }
    Ok(())
}

pub fn union(parser: &mut Parser) -> Outcome {
    let term = |parser: &mut Parser| match parser.peek() {
        "~" => parser.node("negated_type", |parser| parser.expect("~").and_then(|()| kind(parser))),
        _ => kind(parser),
    };
    parser.node("type_elem", |parser| parser.separated("|", term))
}

fn requirement(parser: &mut Parser) -> Outcome {
    if is_name(parser.ahead(0)) && parser.ahead(1).text == "(" {
        return parser.node("method_elem", |parser| own_name(parser).and_then(|()| signature(parser)));
    }
    union(parser)
}

fn field(parser: &mut Parser) -> Outcome {
    let after = parser.ahead(if parser.ahead(1).text == "[" { parser.past_brackets(1) } else { 1 });
    let is_embedded = after.class == Class::Quoted || matches!(after.text, "." | ";" | "}");
    if !parser.eat("*") && !is_embedded {
        parser.separated(",", own_name)?;
    }
    parser.field("type", kind)?;
    if parser.class() == Class::Quoted {
        quoted(parser);
        parser.label("tag");
    }
    Ok(())
}

pub fn signature(parser: &mut Parser) -> Outcome {
    parser.field("parameters", parameters)?;
    match parser.peek() {
        "(" => parser.field("result", parameters),
        "*" | "[" | "<-" | "map" | "chan" | "func" | "struct" | "interface" => parser.field("result", kind),
        _ if is_name(parser.ahead(0)) => parser.field("result", kind),
        _ => Ok(()),
    }
}

/// Either all have names or none has, which shows at the first word that no comma follows.
pub fn parameters(parser: &mut Parser) -> Outcome {
    let mut last = 1;
    while is_name(parser.ahead(last)) && parser.ahead(last + 1).text == "," {
        last += 2;
    }
    let after = if parser.ahead(last + 1).text == "[" { parser.past_brackets(last + 1) } else { last + 1 };
    let have_names = is_name(parser.ahead(last)) && !matches!(parser.ahead(after).text, "." | "," | ")");
    let declared = |parser: &mut Parser| {
        let start = parser.start();
        if have_names {
            parser.separated(",", own_name)?;
        }
        let gathers = parser.eat("...");
        parser.field("type", kind)?;
        parser.finish(start, if gathers { "variadic_parameter_declaration" } else { "parameter_declaration" });
        Ok(())
    };
    parser.node("parameter_list", |parser| parser.listed(["(", ",", ")"], declared))
}
