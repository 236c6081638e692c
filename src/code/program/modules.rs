//! Parsed files, shared by all services. Each is lowered once, when it is first asked for.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::language::Language;
use super::words;
use crate::code::ir::lowering::DEEPEST;
use crate::code::ir::{Module, NameHash, SyntaxError};
use crate::code::models::Catalog;
use crate::files::Files;
use crate::model::{FileId, GapKind, Gaps, Span};

/// How many places of one file are listed.
const MOST_NOT_LOWERED: usize = 20;

type WordCounts = Box<[(NameHash, usize)]>;

pub struct Modules<'a> {
    pub files: &'a Files,
    pub gaps: &'a Gaps,
    lowered: Vec<OnceLock<Option<Module>>>,
    mentions: Vec<OnceLock<bool>>,
    words: Vec<OnceLock<WordCounts>>,
}

impl<'a> Modules<'a> {
    pub fn new(files: &'a Files, gaps: &'a Gaps) -> Self {
        fn for_each<T>(files: &Files) -> Vec<OnceLock<T>> {
            files.all().map(|_| OnceLock::new()).collect()
        }
        Self { files, gaps, lowered: for_each(files), mentions: for_each(files), words: for_each(files) }
    }

    /// Whether the file's text names a library that `catalog`, which is its language's, has a model of.
    pub fn mentions(&self, catalog: &Catalog, file: FileId) -> bool {
        *self.mentions[file.0 as usize].get_or_init(|| catalog.is_mentioned_in(self.files.text(file)))
    }

    /// Adds to each word's count how often it stands in these files.
    pub fn add_mentions(&self, files: &[FileId], mentions: &mut FxHashMap<NameHash, usize>) {
        let in_files: Vec<_> = files.par_iter().map(|file| self.word_counts(*file)).collect();
        for (word, times) in in_files.into_iter().flatten() {
            if let Some(count) = mentions.get_mut(word) {
                *count += times;
            }
        }
    }

    /// How often each word stands in the file, outside its comment lines.
    fn word_counts(&self, file: FileId) -> &[(NameHash, usize)] {
        self.words[file.0 as usize].get_or_init(|| {
            const BYTES_FOR_A_NEW_WORD: usize = 32;
            let expected = self.files.text(file).len() / BYTES_FOR_A_NEW_WORD;
            let mut counts = FxHashMap::with_capacity_and_hasher(expected, Default::default());
            words::of_code(self.files.text(file)).for_each(|word| *counts.entry(NameHash::of(word)).or_default() += 1);
            counts.into_iter().collect()
        })
    }

    pub fn get(&self, language: &dyn Language, file: FileId) -> Option<&Module> {
        self.lowered[file.0 as usize].get_or_init(|| self.lower(language, file)).as_ref()
    }

    fn lower(&self, language: &dyn Language, file: FileId) -> Option<Module> {
        let text = self.files.read(file, self.gaps).filter(|_| !self.files.is_stub(file))?;
        if self.files.is_minified(file) {
            self.gaps.add(GapKind::Language, Span::start_of(file), "its long lines are taken for minified code");
            return None;
        }
        let lower = || language.lower(file, self.files.path(file), text);
        let Some(module) = self.gaps.contain_panic(Span::start_of(file), "this file", lower)? else {
            self.gaps.broken(Span::start_of(file), "has too many syntax errors or open brackets to be parsed");
            return None;
        };
        if let Some(error) = &module.syntax_error {
            self.report(error, text);
        }
        for (kind, span) in module.not_lowered.iter().take(MOST_NOT_LOWERED) {
            self.gaps.add(GapKind::Syntax, *span, format!("syntax of the kind `{kind}` is not followed"));
        }
        if let Some(span) = module.too_deep {
            self.gaps.limit(span, format!("syntax that is nested past the limit of {DEEPEST} levels is not read"));
        }
        Some(module.compacted())
    }

    fn report(&self, error: &SyntaxError, text: &str) {
        let is_template = [("{%", "%}"), ("<%", "%>"), ("{{cookiecutter.", "}}"), ("{{ cookiecutter.", "}}")]
            .iter()
            .any(|(open, close)| {
                text.lines().any(|line| {
                    line.split_once(open).is_some_and(|(code, rest)| {
                        rest.contains(close) && (open.contains("cookiecutter") || code.trim().is_empty())
                    })
                })
            });
        if is_template {
            self.gaps.add(
                GapKind::Syntax,
                error.span,
                "this is a template of source, and is read only where it parses",
            );
        } else if error.is_broken {
            let detail = error.detail.as_ref().map_or(String::new(), |detail| format!(" ({detail})"));
            self.gaps.broken(error.span, format!("invalid syntax{detail}; the file is read only where it parses"));
        } else {
            self.gaps.add(GapKind::Syntax, error.span, "this is invalid, or newer than the parser; the rest is read");
        }
    }
}
