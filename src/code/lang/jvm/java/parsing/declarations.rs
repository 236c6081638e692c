//! Classes and their members.

use super::expressions::{arguments, initialiser};
use super::statements::{block, statements};
use super::types::{
    attribute_value, kind, modifiers, skip_annotations, skip_dimensions, skip_type, skip_type_arguments,
};
use super::{is_name, own_name, skip_name};
use crate::code::ir::descent::{Outcome, Parser, Start};

/// What a list of members is in.
#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    /// A compact source file has members and no class.
    File,
    Class,
    Interface,
    Annotation,
}

/// The package and the imports are read before parsing, and so leave no node.
pub fn at_top(parser: &mut Parser) -> Outcome {
    let is_header = parser.sees(|parser| {
        skip_annotations(parser)?;
        parser.eat("open");
        Ok(matches!(parser.peek(), "package" | "import" | "module") && parser.ahead(2).text != "(")
    });
    if !is_header {
        return member(parser, Holder::File);
    }
    skip_annotations(parser)?;
    parser.eat("open");
    parser.skip(1);
    if parser.peek() == "static" || (parser.peek() == "module" && is_name(parser.ahead(1))) {
        parser.skip(1);
    }
    parser.separated(".", |parser| if parser.eat("*") { Ok(()) } else { skip_name(parser) })?;
    if parser.peek() == "{" {
        parser.skip(parser.past_brackets(0));
        return Ok(());
    }
    parser.expect(";")
}

/// The kind of the class whose keyword is next.
pub fn class_kind(parser: &Parser) -> Option<&'static str> {
    Some(match parser.peek() {
        "class" => "class_declaration",
        "interface" => "interface_declaration",
        "enum" => "enum_declaration",
        "@" => "annotation_type_declaration",
        "record" if is_name(parser.ahead(1)) && matches!(parser.ahead(2).text, "(" | "<") => "record_declaration",
        _ => return None,
    })
}

/// From its keyword on. `start` is before its modifiers.
pub fn class(parser: &mut Parser, start: Start, declared: &'static str) -> Outcome {
    parser.eat("@");
    parser.skip(1);
    own_name(parser)?;
    skip_type_arguments(parser)?;
    if declared == "record_declaration" {
        parser.field("parameters", parameters)?;
    }
    while parser.eat("extends") || parser.eat("implements") {
        parser.node("bases", |parser| parser.separated(",", kind))?;
    }
    if parser.eat("permits") {
        parser.separated(",", skip_type)?;
    }
    parser.field("body", |parser| match declared {
        "enum_declaration" => parser.node("class_body", enum_body),
        "interface_declaration" => class_body(parser, Holder::Interface),
        "annotation_type_declaration" => class_body(parser, Holder::Annotation),
        _ => class_body(parser, Holder::Class),
    })?;
    parser.finish(start, declared);
    Ok(())
}

pub fn class_body(parser: &mut Parser, holder: Holder) -> Outcome {
    parser.node("class_body", |parser| parser.expect("{").and_then(|()| members(parser, holder)))
}

fn members(parser: &mut Parser, holder: Holder) -> Outcome {
    parser.items(|parser| parser.peek() == "}", |parser| parser.nested(|parser| member(parser, holder)));
    parser.close_items()
}

fn enum_body(parser: &mut Parser) -> Outcome {
    let constant = |parser: &mut Parser| {
        modifiers(parser)?;
        own_name(parser)?;
        if parser.peek() == "(" {
            parser.field("arguments", arguments)?;
        }
        if parser.peek() == "{" { parser.field("body", |parser| class_body(parser, Holder::Class)) } else { Ok(()) }
    };
    parser.expect("{")?;
    while !matches!(parser.peek(), ";" | "}") {
        if !parser.eat(",") {
            parser.node("enum_constant", constant)?;
        }
    }
    members(parser, Holder::Class)
}

fn member(parser: &mut Parser, holder: Holder) -> Outcome {
    match (parser.peek(), parser.ahead(1).text) {
        ("{", _) => return block(parser),
        ("static", "{") => {
            return parser.node("static_initializer", |parser| parser.expect("static").and_then(|()| block(parser)));
        }
        _ => {}
    }
    let start = parser.start();
    modifiers(parser)?;
    if let Some(declared) = class_kind(parser) {
        return class(parser, start, declared);
    }
    skip_type_arguments(parser)?;
    let declared = match parser.ahead(1).text {
        "{" => {
            own_name(parser)?;
            parser.field("body", block).and(Ok("compact_constructor_declaration"))?
        }
        "(" if is_name(parser.ahead(0)) => {
            method_head(parser)?;
            parser.field("body", |parser| parser.node("constructor_body", statements))?;
            "constructor_declaration"
        }
        _ => typed_member(parser, holder)?,
    };
    parser.finish(start, declared);
    Ok(())
}

fn typed_member(parser: &mut Parser, holder: Holder) -> Outcome<&'static str> {
    skip_annotations(parser)?;
    parser.field("type", kind)?;
    if parser.ahead(1).text != "(" {
        variables(parser)?;
        return parser.expect(";").and(Ok(match holder {
            Holder::File => "local_variable_declaration",
            Holder::Class => "field_declaration",
            Holder::Interface | Holder::Annotation => "constant_declaration",
        }));
    }
    method_head(parser)?;
    if parser.eat("default") {
        attribute_value(parser)?;
    }
    if !parser.eat(";") {
        parser.field("body", block)?;
    }
    Ok(if holder == Holder::Annotation { "annotation_type_element_declaration" } else { "method_declaration" })
}

fn method_head(parser: &mut Parser) -> Outcome {
    own_name(parser)?;
    parser.field("parameters", parameters)?;
    skip_dimensions(parser)?;
    if parser.eat("throws") { parser.separated(",", skip_type) } else { Ok(()) }
}

/// The names after a type, each with its value.
pub fn variables(parser: &mut Parser) -> Outcome {
    let declarator = |parser: &mut Parser| {
        own_name(parser)?;
        skip_dimensions(parser)?;
        if parser.eat("=") { parser.field("value", initialiser) } else { Ok(()) }
    };
    parser.separated(",", |parser| parser.field("declarator", |parser| parser.node("variable_declarator", declarator)))
}

/// A lambda's too, which may be bare names.
pub fn parameters(parser: &mut Parser) -> Outcome {
    parser.node("formal_parameters", |parser| parser.listed(["(", ",", ")"], parameter))
}

fn parameter(parser: &mut Parser) -> Outcome {
    if matches!(parser.ahead(1).text, "," | ")") {
        return super::name(parser);
    }
    let start = parser.start();
    modifiers(parser)?;
    parser.field("type", kind)?;
    skip_annotations(parser)?;
    let declared = match (parser.peek(), parser.ahead(1).text) {
        ("...", _) => {
            parser.skip(1);
            own_name(parser).and(Ok("spread_parameter"))?
        }
        ("this", _) | (_, ".") => {
            parser.separated(".", |parser| if parser.eat("this") { Ok(()) } else { skip_name(parser) })?;
            "receiver_parameter"
        }
        _ => own_name(parser).and_then(|()| skip_dimensions(parser)).and(Ok("formal_parameter"))?,
    };
    parser.finish(start, declared);
    Ok(())
}
