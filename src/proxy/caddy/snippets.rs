//! Snippets, and the `import` lines that use them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::proxy::includes::Pasted;
use crate::syntax::Allowance;
use crate::syntax::directives::Directive;

static ARGUMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{args(?:\[([0-9]+)\]|\.([0-9]+))\}").expect("the pattern is valid"));

/// A file's own lines, with each snippet in the places that import it.
pub fn paste(file: &Directive, allowance: &Allowance) -> Vec<Directive> {
    let own = file.children().iter().filter(|block| !block.name.starts_with('('));
    Snippets { file, allowance, pasted: Pasted::default() }.paste(own, 0)
}

struct Snippets<'a> {
    file: &'a Directive,
    allowance: &'a Allowance<'a>,
    pasted: Pasted,
}

impl Snippets<'_> {
    fn paste<'l>(&mut self, lines: impl Iterator<Item = &'l Directive>, depth: usize) -> Vec<Directive> {
        let mut expanded = Vec::new();
        for line in lines {
            match (line.name == "import").then(|| self.file.get(&format!("({})", line.arg(0)))).flatten() {
                Some(snippet) if !self.pasted.admit(size(snippet), depth, line.span, self.allowance.gaps) => {}
                Some(snippet) => {
                    let filled = with_arguments(snippet.clone(), line, self.allowance);
                    expanded.extend(self.paste(filled.children().iter(), depth + 1));
                }
                None => {
                    let block = line.block.as_ref().map(|block| self.paste(block.iter(), depth));
                    expanded.push(Directive {
                        name: line.name.clone(),
                        args: line.args.clone(),
                        span: line.span,
                        block,
                    });
                }
            }
        }
        expanded
    }
}

fn size(line: &Directive) -> usize {
    let words: usize = line.words().chain([line.name.as_str()]).map(|word| word.len() + 1).sum();
    words + line.children().iter().map(size).sum::<usize>()
}

fn with_arguments(mut line: Directive, import: &Directive, allowance: &Allowance) -> Directive {
    let argument = |found: &Captures| {
        let (written, [index]) = found.extract();
        let given = index.parse().ok().and_then(|index: usize| import.words().skip(1).nth(index));
        given.map_or(written.into(), |value| allowance.take(value, import.span))
    };
    for word in &mut line.args {
        word.value = ARGUMENT.replace_all(&word.value, argument).into();
    }
    let filled = |child| with_arguments(child, import, allowance);
    line.block = line.block.map(|block| block.into_iter().map(filled).collect());
    line
}
