//! Parses a configuration and pastes in the files that it includes.

use super::container::{self, Container};
use super::variables::Style;
use crate::files::path;
use crate::model::Mount;
use crate::syntax::Document;
use crate::syntax::directives::Directive;
use crate::syntax::yaml::SyntaxError;

const MAX_DEPTH: usize = 8;
const MAX_FILES: usize = 2000;

pub struct Includes<'a> {
    container: &'a Container<'a>,
    syntax: &'a Syntax,
    /// Where relative paths start.
    folder: String,
    opened: usize,
    /// Files that are made at start-up, by the path that they get.
    pub generated: Vec<Mount>,
}

pub struct Syntax {
    pub parse: fn(&Document) -> Result<Vec<Directive>, SyntaxError>,
    pub variables: Style,
    /// The directives that include a file.
    pub keywords: &'static [&'static str],
}

impl<'a> Includes<'a> {
    pub fn new(container: &'a Container<'a>, syntax: &'a Syntax, folder: &str) -> Self {
        Self { container, syntax, folder: folder.trim_start_matches('/').into(), opened: 0, generated: Vec::new() }
    }

    /// The files as one block; `None` if none could be read. An include of a file that isn't there is left in place.
    pub fn read<'m>(&mut self, mounts: impl IntoIterator<Item = &'m Mount>) -> Option<Directive> {
        let directives: Vec<Directive> = mounts.into_iter().filter_map(|mount| self.file(mount, 0)).flatten().collect();
        Some(Directive::block_of("", directives.first()?.span, directives))
    }

    pub fn matching(&self, pattern: &str) -> Vec<Mount> {
        let generated = container::glob(&self.generated, pattern);
        let kept =
            self.container.matching(pattern).into_iter().filter(|old| generated.iter().all(|new| new.path != old.path));
        kept.chain(generated.iter().copied()).cloned().collect()
    }

    fn file(&mut self, mount: &Mount, depth: usize) -> Option<Vec<Directive>> {
        self.opened += 1;
        let parsed = (self.syntax.parse)(&self.container.open(mount, self.syntax.variables));
        let directives = parsed.map_err(|error| self.container.gaps.unreadable(error.span, error.message)).ok()?;
        Some(self.expand(directives, depth))
    }

    fn expand(&mut self, directives: Vec<Directive>, depth: usize) -> Vec<Directive> {
        let mut expanded = Vec::new();
        for mut directive in directives {
            directive.block = directive.block.take().map(|block| self.expand(block, depth));
            let is_include = self.syntax.keywords.contains(&directive.name.as_str());
            match is_include.then(|| self.include(&directive, depth)).flatten() {
                Some(pasted) => expanded.extend(pasted),
                None => expanded.push(directive),
            }
        }
        expanded
    }

    fn include(&mut self, include: &Directive, depth: usize) -> Option<Vec<Directive>> {
        if depth == MAX_DEPTH || self.opened > MAX_FILES {
            let message =
                format!("includes go round in a circle, or pass the limit of {MAX_DEPTH} deep or {MAX_FILES} files");
            self.container.gaps.unreadable(include.span, message);
            return None;
        }
        let written = include.arg(0);
        let wanted =
            if written.starts_with('/') { written.into() } else { format!("/{}", path::join(&self.folder, written)?) };
        if !wanted.contains(['*', '?', '[']) {
            return self.file(self.container.file(&wanted)?, depth + 1);
        }
        let mounts = self.matching(&wanted);
        Some(mounts.iter().filter_map(|mount| self.file(mount, depth + 1)).flatten().collect())
    }
}
