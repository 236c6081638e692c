//! Types, annotations and patterns. A type is one node, since lowering reads only its text.

use super::expressions::{conditional, initialiser_list};
use super::{is_modifier, is_name, name, own_name, skip_name};
use crate::code::ir::descent::{Outcome, Parser};

pub fn kind(parser: &mut Parser) -> Outcome {
    parser.node("written_type", skip_type)
}

pub fn skip_type(parser: &mut Parser) -> Outcome {
    skip_class(parser)?;
    skip_dimensions(parser)
}

/// A type that is no array.
pub fn skip_class(parser: &mut Parser) -> Outcome {
    loop {
        skip_annotations(parser)?;
        skip_name(parser)?;
        skip_type_arguments(parser)?;
        if parser.peek() != "." || !(is_name(parser.ahead(1)) || parser.ahead(1).text == "@") {
            return Ok(());
        }
        parser.skip(1);
    }
}

pub fn skip_dimensions(parser: &mut Parser) -> Outcome {
    let is_next = |parser: &mut Parser| {
        skip_annotations(parser)?;
        Ok(parser.peek() == "[" && parser.ahead(1).text == "]")
    };
    while matches!(parser.peek(), "[" | "@") && parser.sees(is_next) {
        skip_annotations(parser)?;
        parser.skip(2);
    }
    Ok(())
}

/// Type parameters too.
pub fn skip_type_arguments(parser: &mut Parser) -> Outcome {
    if parser.peek() != "<" {
        return Ok(());
    }
    let argument = |parser: &mut Parser| {
        skip_annotations(parser)?;
        if !parser.eat("?") {
            parser.nested(skip_type)?;
        }
        if parser.eat("extends") || parser.eat("super") {
            parser.separated("&", |parser| parser.nested(skip_type))?;
        }
        Ok(())
    };
    parser.listed(["<", ",", ">"], argument)
}

pub fn skip_annotations(parser: &mut Parser) -> Outcome {
    while parser.eat("@") {
        parser.separated(".", skip_name)?;
        if parser.peek() == "(" {
            parser.skip(parser.past_brackets(0));
        }
    }
    Ok(())
}

/// With the annotations around it.
pub fn skip_final(parser: &mut Parser) -> Outcome {
    skip_annotations(parser)?;
    parser.eat("final");
    skip_annotations(parser)
}

/// How many tokens the modifier at the start takes, if there is one.
fn modifier_length(parser: &Parser) -> Option<usize> {
    match (parser.peek(), parser.ahead(1).text) {
        ("synchronized", "(") | ("default", ":" | "->") => None,
        ("non", "-") if parser.ahead(2).text == "sealed" => Some(3),
        ("sealed", next) if is_modifier(next) || matches!(next, "class" | "interface" | "@") => Some(1),
        (word, _) => is_modifier(word).then_some(1),
    }
}

/// Says whether there are any.
pub fn modifiers(parser: &mut Parser) -> Outcome<bool> {
    let (start, mut has_any) = (parser.start(), false);
    loop {
        match modifier_length(parser) {
            Some(_) if parser.peek() == "static" => parser.keep(1, "static"),
            Some(length) => parser.skip(length),
            None if parser.peek() == "@" && parser.ahead(1).text != "interface" => annotation(parser)?,
            None => break,
        }
        has_any = true;
    }
    if has_any {
        parser.finish(start, "modifiers");
    }
    Ok(has_any)
}

fn annotation(parser: &mut Parser) -> Outcome {
    let attribute = |parser: &mut Parser| match parser.ahead(1).text {
        "=" => parser.node("element_value_pair", |parser| {
            parser.field("key", name)?;
            parser.skip(1);
            parser.field("value", attribute_value)
        }),
        _ => attribute_value(parser),
    };
    parser.node("annotation", |parser| {
        parser.skip(1);
        parser.field("name", |parser| parser.node("identifier", |parser| parser.separated(".", skip_name)))?;
        if parser.peek() == "(" {
            parser.node("annotation_argument_list", |parser| parser.listed(["(", ",", ")"], attribute))?;
            parser.label("arguments");
        }
        Ok(())
    })
}

pub fn attribute_value(parser: &mut Parser) -> Outcome {
    parser.nested(|parser| match parser.peek() {
        "@" => annotation(parser),
        "{" => initialiser_list(parser, attribute_value),
        _ => conditional(parser),
    })
}

/// Whether a type and a name, or a record's components, come next.
pub fn sees_pattern(parser: &mut Parser) -> bool {
    parser.sees(|parser| {
        skip_final(parser)?;
        skip_type(parser)?;
        Ok(parser.peek() == "(" || is_name(parser.ahead(0)))
    })
}

pub fn pattern(parser: &mut Parser) -> Outcome {
    if parser.peek() == "_" {
        return name(parser);
    }
    skip_final(parser)?;
    let start = parser.start();
    kind(parser)?;
    if parser.peek() == "(" {
        let component = |parser: &mut Parser| parser.nested(pattern);
        parser.node("record_pattern_body", |parser| parser.listed(["(", ",", ")"], component))?;
        parser.finish(start, "record_pattern");
    } else {
        own_name(parser)?;
        parser.finish(start, "type_pattern");
    }
    Ok(())
}
