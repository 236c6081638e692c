//! A file's header, and classes and objects.

use super::expressions::{arguments, delegate};
use super::members::{constructor, function, parameters, property};
use super::statements::{block, whole_statement};
use super::types::{annotation, kind, modifiers, skip_annotations, skip_constraints, skip_type_arguments};
use super::{goes_on_with, is_name, name, own_name};
use crate::code::ir::descent::{Outcome, Parser, Stuck};
use crate::code::ir::tokens::Class;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    File,
    Class,
    Block,
}

pub fn at_top(parser: &mut Parser) -> Outcome {
    let part = |parser: &mut Parser| match parser.class() {
        Class::Word => parser.expect(parser.peek()),
        _ => parser.expect("*"),
    };
    match (parser.peek(), parser.ahead(1).text) {
        ("@", "file") => parser.pass(|parser| annotation(parser, false)),
        ("package" | "import", _) => {
            parser.node(if parser.peek() == "import" { "import" } else { "package" }, |parser| {
                parser.skip(1);
                parser.separated(".", part)?;
                if parser.eat("as") { part(parser) } else { Ok(()) }
            })
        }
        _ if declaration(parser, Place::File)? => Ok(()),
        _ => whole_statement(parser),
    }
}

/// Parses one, if one is next.
pub fn declaration(parser: &mut Parser, place: Place) -> Outcome<bool> {
    let start = parser.start();
    let is_enum = modifiers(parser)?;
    let is_anonymous_function = |parser: &Parser| {
        parser.ahead(1).text == "(" && !matches!(parser.ahead(parser.past_brackets(1)).text, "." | "?")
    };
    let declared = match (parser.peek(), parser.ahead(1)) {
        ("class" | "interface", _) => class(parser, is_enum).and(Ok("class_declaration"))?,
        ("fun", next) if next.text == "interface" => {
            parser.skip(1);
            class(parser, false).and(Ok("class_declaration"))?
        }
        ("object", next) if place == Place::Class || is_name(next) => object(parser).and(Ok("object_declaration"))?,
        ("fun", _) if !is_anonymous_function(parser) => function(parser)?,
        ("val" | "var", _) => property(parser, place).and(Ok("property_declaration"))?,
        ("constructor", _) if place == Place::Class => constructor(parser).and(Ok("secondary_constructor"))?,
        ("init", _) if place == Place::Class => {
            parser.skip(1);
            block(parser).and(Ok("anonymous_initializer"))?
        }
        ("typealias", _) => {
            parser.skip(1);
            kind(parser)?;
            parser.expect("=")?;
            kind(parser).and(Ok("type_alias"))?
        }
        _ => {
            parser.go_back(start);
            return Ok(false);
        }
    };
    parser.finish(start, declared);
    Ok(true)
}

fn class(parser: &mut Parser, is_enum: bool) -> Outcome {
    parser.skip(1);
    own_name(parser)?;
    skip_type_arguments(parser)?;
    parser.tries(|parser| {
        parser.pass(|parser| modifiers(parser).map(drop))?;
        Ok(parser.eat("constructor"))
    });
    if parser.peek() == "(" {
        parameters(parser)?;
    }
    bases_and_body(parser, is_enum)
}

/// A companion and an expression need no name.
pub fn object(parser: &mut Parser) -> Outcome {
    parser.skip(1);
    if is_name(parser.ahead(0)) && !parser.ahead(0).starts_line {
        own_name(parser)?;
    }
    bases_and_body(parser, false)
}

fn bases_and_body(parser: &mut Parser, is_enum: bool) -> Outcome {
    if parser.eat(":") {
        parser.separated(",", base)?;
    }
    skip_constraints(parser)?;
    class_body(parser, is_enum)
}

fn base(parser: &mut Parser) -> Outcome {
    skip_annotations(parser)?;
    parser.node("base", |parser| {
        kind(parser)?;
        if goes_on_with(parser, "(") {
            parser.in_head(arguments)?;
        }
        if parser.eat("by") { parser.field("delegate", delegate) } else { Ok(()) }
    })
}

/// If there is one.
fn class_body(parser: &mut Parser, is_enum: bool) -> Outcome {
    if parser.peek() != "{" {
        return Ok(());
    }
    let entries = |parser: &mut Parser| while is_enum && parser.tries(enum_entry) && parser.eat(",") {};
    let member = |parser: &mut Parser| declaration(parser, Place::Class)?.then_some(()).ok_or(Stuck);
    parser.node("class_body", |parser| parser.braced_after(entries, member))
}

fn enum_entry(parser: &mut Parser) -> Outcome<bool> {
    parser.node("enum_entry", |parser| {
        modifiers(parser)?;
        name(parser)?;
        if parser.peek() == "(" {
            arguments(parser)?;
        }
        parser.nested(|parser| class_body(parser, false))
    })?;
    Ok(true)
}
