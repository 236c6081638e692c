//! Imports, variables, types and functions.

use super::expressions::{Braces, expressions};
use super::statements::block;
use super::types::{kind, parameters, signature, union};
use super::{is_name, own_name};
use crate::code::ir::descent::{Outcome, Parser, Stuck};
use crate::code::ir::tokens::Class;

pub fn at_top(parser: &mut Parser) -> Outcome {
    match parser.peek() {
        "package" => {
            parser.skip(1);
            parser.node("package_clause", own_name)
        }
        "import" => group(parser, "import_declaration", |parser| parser.node("import_spec", import)),
        "func" if parser.ahead(1).text == "(" => parser.node("method_declaration", function),
        "func" => parser.node("function_declaration", function),
        _ => declaration(parser),
    }
}

pub fn declaration(parser: &mut Parser) -> Outcome {
    match parser.peek() {
        "var" => group(parser, "var_declaration", |parser| parser.node("var_spec", variables)),
        "const" => group(parser, "const_declaration", |parser| parser.node("const_spec", variables)),
        "type" => group(parser, "type_declaration", named_type),
        _ => Err(Stuck),
    }
}

/// A keyword, then one thing that it declares or several in brackets.
fn group(parser: &mut Parser, kind: &'static str, spec: fn(&mut Parser) -> Outcome) -> Outcome {
    parser.node(kind, |parser| {
        parser.skip(1);
        if parser.peek() == "(" { parser.listed(["(", ";", ")"], spec) } else { spec(parser) }
    })
}

fn import(parser: &mut Parser) -> Outcome {
    if parser.peek() == "." || is_name(parser.ahead(0)) {
        parser.leaf("package_identifier");
        parser.label("name");
    }
    if parser.class() != Class::Quoted {
        return Err(Stuck);
    }
    parser.leaf("interpreted_string_literal");
    parser.label("path");
    Ok(())
}

fn variables(parser: &mut Parser) -> Outcome {
    parser.separated(",", own_name)?;
    if !matches!(parser.peek(), "=" | ";" | ")" | "}") {
        parser.field("type", kind)?;
    }
    if parser.eat("=") { parser.field("value", |parser| expressions(parser, Braces::MayBeLiteral)) } else { Ok(()) }
}

fn named_type(parser: &mut Parser) -> Outcome {
    let start = parser.start();
    own_name(parser)?;
    // `[N]T` and `[N*2]T` are arrays.
    let after_name = parser.ahead(2);
    let is_constraint = after_name.class == Class::Word
        || matches!(after_name.text, "," | "[" | "~")
        || parser.ahead(parser.past_brackets(0).saturating_sub(2)).text == ",";
    if is_name(parser.ahead(1)) && is_constraint {
        type_parameters(parser)?;
    }
    let is_alias = parser.eat("=");
    parser.field("type", kind)?;
    parser.finish(start, if is_alias { "type_alias" } else { "type_spec" });
    Ok(())
}

fn type_parameters(parser: &mut Parser) -> Outcome {
    if parser.peek() != "[" {
        return Ok(());
    }
    let declared = |parser: &mut Parser| {
        parser.node("type_parameter_declaration", |parser| {
            parser.separated(",", own_name)?;
            union(parser)
        })
    };
    parser.node("type_parameter_list", |parser| parser.listed(["[", ",", "]"], declared))?;
    parser.label("type_parameters");
    Ok(())
}

fn function(parser: &mut Parser) -> Outcome {
    parser.skip(1);
    if parser.peek() == "(" {
        parser.field("receiver", parameters)?;
    }
    own_name(parser)?;
    type_parameters(parser)?;
    signature(parser)?;
    if parser.peek() == "{" { parser.field("body", block) } else { Ok(()) }
}
