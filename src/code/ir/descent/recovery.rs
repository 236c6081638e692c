//! Brackets and lists of statements, where a parser gets past an error.

use super::{Outcome, Parser};
use crate::code::ir::tokens::Class;

impl Parser<'_> {
    /// What `rule` parses, between these two.
    pub fn enclosed(&mut self, [open, close]: [&str; 2], rule: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let is_unclosed = self.is_unclosed();
        self.expect(open)?;
        rule(self)?;
        // A bracket that nothing closes ends here, since a whole class may be in it.
        if is_unclosed && self.peek() != close { self.assume_bracket() } else { self.expect(close) }
    }

    /// Whether a bracket that nothing closes is next.
    fn is_unclosed(&self) -> bool {
        self.past_brackets(0) == 1 && matches!(self.peek(), "(" | "[" | "{")
    }

    fn assume_bracket(&mut self) -> Outcome {
        self.left_out.push((self.ahead(0).bytes(), self.ahead(0).bytes()));
        Ok(())
    }

    /// Statements or declarations in braces.
    pub fn braced(&mut self, item: impl FnMut(&mut Self) -> Outcome) -> Outcome {
        self.braced_after(|_| {}, item)
    }

    /// As [`Self::braced`], with what `head` parses before the first item.
    pub fn braced_after(
        &mut self,
        head: impl FnOnce(&mut Self),
        mut item: impl FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        let is_unclosed = self.is_unclosed();
        let is_cut_off = |parser: &Self| is_unclosed && parser.peek() == ")";
        self.expect("{")?;
        head(self);
        self.items(|parser| parser.peek() == "}" || is_cut_off(parser), |parser| parser.nested(&mut item));
        if is_cut_off(self) { self.assume_bracket() } else { self.close_items() }
    }

    /// Round brackets in the head of a declaration. If `rule` can't parse them, they are left out and the body is kept.
    pub fn in_head(&mut self, rule: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let (start, is_bracket) = (self.start(), self.peek() == "(");
        let outcome = rule(self);
        if outcome.is_ok() || !is_bracket {
            return outcome;
        }
        let stuck = self.ahead(0).bytes();
        self.go_back(start);
        while self.peek() == "(" {
            self.skip(self.past_brackets(0));
        }
        self.left_out.push((stuck, self.bytes_since(start)));
        Ok(())
    }

    /// The brace after [`Self::items`]. If the file ends first, they are kept.
    pub fn close_items(&mut self) -> Outcome {
        if self.class() == Class::End { self.assume_bracket() } else { self.expect("}") }
    }

    /// Statements or declarations. One that can't be parsed is left out, and costs nothing else.
    pub fn items(&mut self, is_over: impl Fn(&Self) -> bool, mut item: impl FnMut(&mut Self) -> Outcome) {
        while !is_over(self) && self.class() != Class::End {
            let start = self.start();
            if self.eat(";") || item(self).is_ok() {
                continue;
            }
            let (reached, stuck) = (self.at, self.tokens[self.at].bytes());
            self.go_back(start);
            loop {
                let was_last = matches!(self.peek(), ";" | "{");
                self.skip(self.past_brackets(0));
                let is_on_later_line = self.ahead(0).starts_line && self.at >= reached;
                if was_last || is_on_later_line || matches!(self.peek(), "}" | "") {
                    break;
                }
            }
            self.left_out.push((stuck, self.bytes_since(start)));
        }
    }
}
