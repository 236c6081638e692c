//! How each format groups its words into directives and blocks.

use super::Directive;
use super::tokens::{Dialect, Token, Tokens};
use crate::model::{HOLE, Span, Text};
use crate::syntax::Document;
use crate::syntax::yaml::SyntaxError;

const MAX_DEPTH: usize = 32;

const HAPROXY_SECTIONS: &str = "global defaults frontend backend listen resolvers peers userlist mailers cache program \
                                ring http-errors fcgi-app log-forward log-profile crt-store traces acme";

type Parsed = Result<Vec<Directive>, SyntaxError>;

pub fn nginx(document: &Document) -> Parsed {
    braced(document, Dialect::Nginx)
}

/// A block with nothing before its brace has an empty name.
pub fn caddyfile(document: &Document) -> Parsed {
    braced(document, Dialect::Caddy)
}

/// Each section is a block.
pub fn haproxy(document: &Document) -> Parsed {
    let mut sections: Vec<Directive> = Vec::new();
    for line in lines(document)? {
        if HAPROXY_SECTIONS.split(' ').any(|section| section == line.name) {
            sections.push(line);
        } else if let Some(section) = sections.last_mut() {
            section.block.get_or_insert_default().push(line);
        }
    }
    Ok(sections)
}

/// Names come out in lower case, and sections without their angle brackets.
pub fn apache(document: &Document) -> Parsed {
    let mut tree = Tree::default();
    for mut line in lines(document)? {
        line.name.make_ascii_lowercase();
        if line.name.starts_with("</") {
            tree.close(line.span)?;
        } else if line.name.starts_with('<') {
            line.name = line.name.trim_matches(['<', '>']).into();
            line.args.pop_if(|last| last.value == ">");
            if let Some(last) = line.args.last_mut() {
                last.value = last.value.trim_end_matches('>').into();
            }
            tree.open(line)?;
        } else {
            tree.add(line);
        }
    }
    tree.finish()
}

fn lines(document: &Document) -> Parsed {
    braced(document, Dialect::Lines)
}

fn braced(document: &Document, dialect: Dialect) -> Parsed {
    let (mut tokens, mut tree, mut words) = (Tokens::new(document, dialect), Tree::default(), Vec::<Text>::new());
    loop {
        match tokens.next()? {
            // A variable that stands for whole directives, and whose value isn't known.
            Some(Token::Word(word))
                if dialect == Dialect::Nginx && words.is_empty() && word.value.trim_matches(HOLE).is_empty() =>
            {
                if word.value.is_empty() {
                    words.push(word);
                }
            }
            Some(Token::Word(word)) => words.push(word),
            Some(Token::Open(span)) => {
                let head = directive(&mut words).unwrap_or(Directive::block_of("", span, Vec::new()));
                if head.name.ends_with("_by_lua_block") {
                    tokens.skip_code();
                }
                tree.open(head)?;
            }
            end => {
                if let Some(last) = directive(&mut words) {
                    if dialect == Dialect::Nginx && !matches!(end, Some(Token::End)) {
                        return Err(error(last.span, "this directive doesn't end with `;`"));
                    }
                    tree.add(last);
                }
                match end {
                    Some(Token::Close(span)) => tree.close(span)?,
                    None => return tree.finish(),
                    _ => {}
                }
            }
        }
    }
}

fn directive(words: &mut Vec<Text>) -> Option<Directive> {
    let (first, last) = (words.first()?.origin.span, words.last()?.origin.span);
    let span = if last.file == first.file { Span { end: last.end.max(first.end), ..first } } else { first };
    let mut words = words.drain(..);
    Some(Directive { name: words.next()?.value, args: words.collect(), span, block: None })
}

fn error(span: Span, message: &str) -> SyntaxError {
    SyntaxError { span, message: message.into() }
}

#[derive(Default)]
struct Tree {
    top: Vec<Directive>,
    open: Vec<Directive>,
}

impl Tree {
    fn add(&mut self, directive: Directive) {
        self.open.last_mut().map_or(&mut self.top, |parent| parent.block.get_or_insert_default()).push(directive);
    }

    fn open(&mut self, head: Directive) -> Result<(), SyntaxError> {
        if self.open.len() == MAX_DEPTH {
            return Err(error(head.span, &format!("blocks nest past the limit of {MAX_DEPTH}")));
        }
        self.open.push(Directive { block: Some(Vec::new()), ..head });
        Ok(())
    }

    fn close(&mut self, span: Span) -> Result<(), SyntaxError> {
        let block = self.open.pop().ok_or_else(|| error(span, "this closes a block that was never opened"))?;
        self.add(block);
        Ok(())
    }

    fn finish(self) -> Parsed {
        self.open.last().map_or(Ok(self.top), |block| Err(error(block.span, "this block is never closed")))
    }
}
