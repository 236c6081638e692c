//! Types, annotations and modifiers. A type is one node, since lowering reads only its text.

use super::expressions::arguments;
use super::{goes_on_with, is_name, name};
use crate::code::ir::descent::{Outcome, Parser};
use crate::code::ir::tokens::Class;

pub fn kind(parser: &mut Parser) -> Outcome {
    skip_type_annotations(parser)?;
    let (start, mut is_function) = (parser.start(), false);
    parser.pass(|parser| parser.nested(|parser| written_type(parser).map(|found| is_function = found)))?;
    parser.finish(start, if is_function { "function_type" } else { "named_type" });
    Ok(())
}

/// The type after a colon, if one is next.
pub fn declared_kind(parser: &mut Parser) -> Outcome {
    if parser.eat(":") { parser.field("type", kind) } else { Ok(()) }
}

/// Says whether it is the type of a function, or in brackets.
fn written_type(parser: &mut Parser) -> Outcome<bool> {
    while (parser.peek() == "suspend"
        && (parser.ahead(1).text == "(" || is_name(parser.ahead(1)))
        && parser.eat("suspend"))
        || parser.tries(context)
    {
        skip_type_annotations(parser)?;
    }
    let is_bracketed = parser.peek() == "(";
    if is_bracketed {
        parameter_types(parser)?;
        if parser.eat("->") {
            return kind(parser).and(Ok(true));
        }
    } else {
        dotted_name(parser)?;
    }
    skip_question_marks(parser);
    if (parser.peek(), parser.ahead(1).text) == (".", "(") && parser.ahead(parser.past_brackets(1)).text == "->" {
        parser.skip(1);
        return kind(parser).and(Ok(true));
    }
    if parser.eat("&") {
        kind(parser)?;
    }
    Ok(is_bracketed)
}

fn parameter_types(parser: &mut Parser) -> Outcome {
    parser.listed(["(", ",", ")"], |parser| {
        if parser.ahead(1).text == ":" {
            parser.skip(2);
        }
        kind(parser)
    })
}

/// `context(a: A)`.
fn context(parser: &mut Parser) -> Outcome<bool> {
    parser.expect("context")?;
    parser.pass(parameter_types).and(Ok(true))
}

fn dotted_name(parser: &mut Parser) -> Outcome {
    loop {
        name(parser)?;
        if parser.peek() == "<" {
            parser.tries(|parser| skip_type_arguments(parser).and(Ok(true)));
        }
        if parser.peek() != "." || !is_name(parser.ahead(1)) {
            return Ok(());
        }
        parser.skip(1);
    }
}

/// Not that of a `?:`.
pub fn skip_question_marks(parser: &mut Parser) {
    while parser.peek() == "?" && parser.ahead(1).text != ":" {
        parser.skip(1);
    }
}

/// Type parameters too.
pub fn skip_type_arguments(parser: &mut Parser) -> Outcome {
    let argument = |parser: &mut Parser| {
        skip_type_annotations(parser)?;
        while matches!(parser.peek(), "in" | "out" | "reified") && !matches!(parser.ahead(1).text, "," | ">" | ".") {
            parser.skip(1);
        }
        if !parser.eat("*") {
            kind(parser)?;
        }
        declared_kind(parser)
    };
    if parser.peek() == "<" { parser.pass(|parser| parser.listed(["<", ",", ">"], argument)) } else { Ok(()) }
}

pub fn skip_constraints(parser: &mut Parser) -> Outcome {
    let constraint = |parser: &mut Parser| {
        skip_annotations(parser)?;
        name(parser)?;
        declared_kind(parser)
    };
    if parser.peek() == "where" && (parser.ahead(2).text == ":" || parser.ahead(1).text == "@") {
        parser.skip(1);
        parser.pass(|parser| parser.separated(",", constraint))?;
    }
    Ok(())
}

/// The type in front of the name of an extension.
pub fn skip_receiver(parser: &mut Parser) {
    let part = |parser: &mut Parser| {
        skip_type_annotations(parser)?;
        parser.pass(if parser.peek() == "(" { parameter_types } else { name })?;
        skip_type_arguments(parser)?;
        skip_question_marks(parser);
        Ok(!parser.ahead(0).starts_line && parser.eat("."))
    };
    while parser.tries(part) {}
}

pub fn skip_annotations(parser: &mut Parser) -> Outcome {
    while parser.peek() == "@" {
        parser.pass(|parser| annotation(parser, false))?;
    }
    Ok(())
}

fn skip_type_annotations(parser: &mut Parser) -> Outcome {
    while parser.peek() == "@" {
        parser.pass(|parser| annotation(parser, true))?;
    }
    Ok(())
}

/// On a type, brackets after a space belong to the type.
pub fn annotation(parser: &mut Parser, is_on_type: bool) -> Outcome {
    let written = |parser: &mut Parser| {
        parser.node("named_type", |parser| parser.pass(dotted_name))?;
        let has_arguments = goes_on_with(parser, "(") && (!is_on_type || parser.is_joined(0));
        if has_arguments { arguments(parser) } else { Ok(()) }
    };
    parser.nested(|parser| {
        let start = parser.start();
        let has_target = parser.ahead(2).text == ":";
        parser.skip(if has_target { 3 } else { 1 });
        if !parser.eat("[") {
            return written(parser).map(|()| parser.finish(start, "annotation"));
        }
        while !parser.eat("]") {
            parser.node("annotation", written)?;
        }
        Ok(())
    })
}

fn is_modifier(word: &str) -> bool {
    matches!(word, "public" | "protected" | "private" | "internal" | "abstract" | "final" | "open" | "override")
        || matches!(word, "enum" | "sealed" | "annotation" | "data" | "inner" | "value" | "companion" | "lateinit")
        || matches!(word, "tailrec" | "operator" | "infix" | "inline" | "external" | "suspend" | "const")
        || matches!(word, "vararg" | "noinline" | "crossinline" | "expect" | "actual")
}

/// Says whether `enum` is among them. Any of the words may be a name too, but then no word follows it.
pub fn modifiers(parser: &mut Parser) -> Outcome<bool> {
    let (start, mut has_any, mut is_enum) = (parser.start(), false, false);
    loop {
        let next = parser.ahead(1);
        match parser.peek() {
            "@" => annotation(parser, false)?,
            word if is_modifier(word) && (next.class == Class::Word || next.text == "@") => {
                is_enum |= word == "enum";
                parser.leaf("modifier");
            }
            "context" if parser.tries(context) => {}
            _ => break,
        }
        has_any = true;
    }
    if has_any {
        parser.finish(start, "modifiers");
    }
    Ok(is_enum)
}
