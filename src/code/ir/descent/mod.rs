//! What the parsers of Go, Java, C# and Kotlin share. They descend recursively.

mod recovery;

use std::ops::Range;

use super::mending::mend;
use super::parsing::{Parsed, seems_broken};
use super::tokens::{Class, Dialect, HOLE_END, HOLE_START, STRING_END, STRING_TEXT, Token, is_balanced, tokens};
use super::tree::{Growth, Tree};

/// Far past what lowering reads, which then says so. Only the memory for the stack sets this.
const DEEPEST: u32 = 20_000;
/// Trying one reading after another takes a few steps for each token, and in hostile source would take very many.
const STEPS_FOR_A_TOKEN: usize = 64;

/// The source doesn't go on as the rule expects.
pub struct Stuck;

pub type Outcome<T = ()> = Result<T, Stuck>;

pub struct Parser<'t> {
    tokens: Vec<Token<'t>>,
    at: usize,
    tree: Tree,
    depth: u32,
    steps_left: usize,
    /// Where each part that had to be left out got stuck, and all of that part.
    left_out: Vec<(Range<usize>, Range<usize>)>,
}

/// Where a node starts.
#[derive(Clone, Copy)]
pub struct Start {
    token: usize,
    growth: Growth,
}

/// Parses with `item` for each statement or declaration at the top. `is_complete` says that any error is the source's.
pub fn parse(
    text: &str,
    dialect: &'static Dialect,
    item: fn(&mut Parser) -> Outcome,
    is_complete: bool,
) -> Option<Parsed> {
    let run = |text: &str| {
        let tokens = tokens(text, dialect);
        let steps_left = STEPS_FOR_A_TOKEN * tokens.len();
        let mut parser = Parser { tokens, at: 0, tree: Tree::default(), depth: 0, steps_left, left_out: Vec::new() };
        let start = parser.start();
        parser.items(|parser| parser.class() == Class::End, item);
        parser.finish(start, "file");
        (parser.steps_left > 0).then_some((parser.tree, parser.left_out))
    };
    let (mut tree, mut left_out) = run(text)?;
    let Some((stuck, _)) = left_out.first().cloned() else {
        return Some(Parsed { tree, error: None, is_broken: false });
    };
    let first_failure = |text: &str| run(text).map_or(Some(0..0), |(_, left_out)| Some(left_out.first()?.0.clone()));
    let mut places = vec![stuck.clone()];
    // Leaving parts out is enough where the brackets pair. The reading that keeps more holds.
    if let Some((mended, place)) = mend(text, first_failure)
        && let Some(better) = run(&mended).filter(|(other, _)| other.size() > tree.size())
    {
        (tree, left_out) = better;
        places.push(place);
    }
    places.extend(left_out.into_iter().map(|(_, whole)| whole));
    let end = text.floor_char_boundary(text.trim_end().len().saturating_sub(1));
    let error = if stuck.start > end { end..text.len() } else { stuck };
    let is_broken = is_complete || !is_balanced(&tokens(text, dialect)) || seems_broken(text, &places);
    Some(Parsed { tree, error: Some(error), is_broken })
}

impl<'t> Parser<'t> {
    /// The token this far after the next one.
    pub fn ahead(&self, distance: usize) -> &Token<'t> {
        &self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    /// How far ahead the token is that follows the brackets which open at `distance`.
    pub fn past_brackets(&self, distance: usize) -> usize {
        self.ahead(distance).last as usize + 1 - self.at
    }

    /// Whether nothing stands between the token at `distance` and the one before it.
    pub fn is_joined(&self, distance: isize) -> bool {
        let index = self.at.saturating_add_signed(distance);
        let pair = self.tokens.get(index.saturating_sub(1)..=index);
        matches!(pair, Some([before, token]) if before.bytes().end == token.bytes().start)
    }

    pub fn peek(&self) -> &'t str {
        self.tokens[self.at].text
    }

    pub fn class(&self) -> Class {
        self.tokens[self.at].class
    }

    /// Goes past this many tokens, and keeps nothing of them.
    pub fn skip(&mut self, count: usize) {
        self.steps_left = self.steps_left.saturating_sub(1);
        let end = self.tokens.len() - 1;
        self.at = if self.steps_left == 0 { end } else { (self.at + count).min(end) };
    }

    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        if is_next {
            self.skip(1);
        }
        is_next
    }

    #[inline]
    pub fn expect(&mut self, text: &str) -> Outcome {
        if self.eat(text) { Ok(()) } else { Err(Stuck) }
    }

    pub fn start(&self) -> Start {
        Start { token: self.at, growth: self.tree.growth() }
    }

    fn bytes_since(&self, start: Start) -> Range<usize> {
        let first = self.tokens[start.token].bytes().start;
        first..self.tokens[self.at.saturating_sub(1)].bytes().end.max(first)
    }

    /// Makes a node of all that was parsed since `start`.
    pub fn finish(&mut self, start: Start, kind: &'static str) {
        self.tree.add(start.growth, kind, self.bytes_since(start), true);
    }

    /// A node of what `rule` parses.
    pub fn node(&mut self, kind: &'static str, rule: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let start = self.start();
        rule(self)?;
        self.finish(start, kind);
        Ok(())
    }

    /// A node of a keyword and what `rest` parses.
    pub fn led(&mut self, kind: &'static str, rest: fn(&mut Self) -> Outcome) -> Outcome {
        self.node(kind, |parser| {
            parser.skip(1);
            rest(parser)
        })
    }

    /// A node of the next token.
    pub fn leaf(&mut self, kind: &'static str) {
        let start = self.start();
        self.skip(1);
        self.finish(start, kind);
    }

    /// Keeps the next tokens as one keyword or symbol.
    pub fn keep(&mut self, count: usize, kind: &'static str) {
        let start = self.start();
        self.skip(count);
        self.tree.add(start.growth, kind, self.bytes_since(start), false);
    }

    /// Keeps the next token if it is this keyword or symbol.
    pub fn eat_and_keep(&mut self, text: &'static str) -> bool {
        let is_next = self.peek() == text;
        if is_next {
            self.keep(1, text);
        }
        is_next
    }

    /// Keeps the next tokens as the operator of the node that is being parsed.
    pub fn operator(&mut self, count: usize) {
        self.keep(count, "operator");
        self.label("operator");
    }

    /// Says what the latest node is to its parent.
    pub fn label(&mut self, field: &'static str) {
        self.tree.set_field(field);
    }

    pub fn field(&mut self, field: &'static str, rule: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        rule(self)?;
        self.label(field);
        Ok(())
    }

    pub fn latest_kind(&self) -> &'static str {
        self.tree.root().kind()
    }

    pub fn rename_latest(&mut self, kind: &'static str) {
        self.tree.set_kind(kind);
    }

    pub fn go_back(&mut self, to: Start) {
        self.at = to.token;
        self.tree.cut_back(to.growth);
    }

    /// Whether `rule` holds here. Nothing that it parses is kept.
    pub fn sees(&mut self, rule: impl FnOnce(&mut Self) -> Outcome<bool>) -> bool {
        let start = self.start();
        let holds = rule(self).unwrap_or(false);
        self.go_back(start);
        holds
    }

    /// Whether `rule` holds here. What it parses is kept only if so.
    pub fn tries(&mut self, rule: impl FnOnce(&mut Self) -> Outcome<bool>) -> bool {
        let start = self.start();
        let holds = rule(self).unwrap_or(false);
        if !holds {
            self.go_back(start);
        }
        holds
    }

    /// Parses with `rule`, and keeps no node of it.
    pub fn pass(&mut self, rule: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let growth = self.tree.growth();
        rule(self)?;
        self.tree.cut_back(growth);
        Ok(())
    }

    /// A string with holes, which `hole` parses the inside of.
    pub fn template(&mut self, hole: fn(&mut Self) -> Outcome) -> Outcome {
        self.node("template", |parser| {
            parser.skip(1);
            while !parser.eat(STRING_END) {
                match parser.peek() {
                    STRING_TEXT => parser.leaf("string_content"),
                    _ if parser.class() == Class::Word => parser.leaf("identifier"),
                    _ => parser.enclosed([HOLE_START, HOLE_END], hole)?,
                }
            }
            Ok(())
        })
    }

    /// Runs a rule that can lead back to itself.
    pub fn nested(&mut self, rule: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        const LEAST_STACK: usize = 256 << 10;
        const MORE_STACK: usize = 4 << 20;
        if self.depth == DEEPEST {
            self.steps_left = 0;
            return Err(Stuck);
        }
        self.depth += 1;
        let outcome = stacker::maybe_grow(LEAST_STACK, MORE_STACK, || rule(self));
        self.depth -= 1;
        outcome
    }

    /// One or more, with this between them.
    pub fn separated(&mut self, separator: &str, mut rule: impl FnMut(&mut Self) -> Outcome) -> Outcome {
        rule(self)?;
        while self.eat(separator) {
            rule(self)?;
        }
        Ok(())
    }

    /// A list in brackets, whose last item may have a separator after it too.
    pub fn listed(
        &mut self,
        [open, separator, close]: [&str; 3],
        mut rule: impl FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        self.enclosed([open, close], |parser| {
            while parser.peek() != close {
                rule(parser)?;
                if !parser.eat(separator) {
                    break;
                }
            }
            Ok(())
        })
    }
}
