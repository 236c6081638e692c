//! Reads the built-in models and the repository's own, and says what is wrong with them.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use include_dir::{Dir, File, include_dir};

use super::check::{self, Mistake, Source};
use super::{Catalog, Model, Vocabulary};
use crate::files::{Files, path};
use crate::model::{FileId, GapKind, Gaps, Span};

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/rules/libraries");

const FORMAT: u32 = 1;

impl Catalog {
    /// The repository's own models come first, so that they win. One with a mistake is left out.
    pub fn load(language: &Vocabulary, own: &[FileId], files: &Files, gaps: &Gaps) -> Self {
        let built_in: Vec<Source> = files_of(language.name).filter_map(|file| parse_built_in(file).ok()).collect();
        let own: Vec<_> =
            own.iter().filter_map(|file| Some((*file, read_own(*file, language.name, files, gaps)?))).collect();
        let all: Vec<&Source> = own.iter().map(|(_, source)| source).chain(&built_in).collect();
        let mistakes: Vec<_> = own.iter().map(|(_, source)| check::mistakes(source, &all, language)).collect();

        let (mut catalog, mut reads_every_file) = (Self::default(), false);
        for ((file, source), mistakes) in own.into_iter().zip(mistakes) {
            if !mistakes.is_empty() {
                mistakes.into_iter().for_each(|mistake| report(file, mistake, gaps));
                continue;
            }
            if source.model.mentions.is_empty() {
                let message = format!("the model of {} has no `mentions`, so every file is run", source.model.package);
                gaps.add(GapKind::Model, Span::new(file, check::locate(source.text, &["package"])), message);
                reads_every_file = true;
            }
            catalog.own.push(file);
            catalog.add(&source.name, source.model);
        }
        built_in.into_iter().for_each(|source| catalog.add(&source.name, source.model));
        catalog.link_types();
        if !reads_every_file {
            let mentions = catalog.models.iter().flat_map(|(_, model)| &model.mentions);
            // One statement of Python can import several modules.
            let listed = mentions.clone().filter_map(|mention| Some(format!(", {}", mention.strip_prefix("import ")?)));
            let mentions = mentions.cloned().chain(listed);
            catalog.mentions = AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(mentions).ok();
        }
        catalog
    }
}

fn report(file: FileId, mistake: Mistake, gaps: &Gaps) {
    gaps.unreadable(Span::new(file, mistake.range), format!("invalid library model: {}", mistake.message));
}

/// `None` for one that can't be read, or that is for another language.
fn read_own<'f>(file: FileId, language: &str, files: &'f Files, gaps: &Gaps) -> Option<Source<'f>> {
    let text = files.try_text(file).inspect_err(|why| gaps.unreadable(Span::start_of(file), *why)).ok()?;
    let source = parse(format!("own-{}", stem(files.path(file))), text).map_err(|why| report(file, why, gaps)).ok()?;
    let known: Vec<&str> = languages().collect();
    match source.model.language.as_deref() {
        Some(own) if own == language => return Some(source),
        Some(own) if known.contains(&own) => {}
        _ => {
            let message = format!("`language` must be one of {}", known.join(", "));
            report(file, Mistake { range: check::locate(text, &["language"]), message }, gaps);
        }
    }
    None
}

fn parse(name: String, text: &str) -> Result<Source<'_>, Mistake> {
    let model: Model = toml::from_str(text)
        .map_err(|error| Mistake { range: error.span().unwrap_or(0..0), message: error.message().to_string() })?;
    if model.format.is_some_and(|format| format > FORMAT) {
        let message = format!("this release reads format {FORMAT}");
        return Err(Mistake { range: check::locate(text, &["format"]), message });
    }
    Ok(Source { name, text, model })
}

fn parse_built_in(file: &'static File) -> Result<Source<'static>, Mistake> {
    parse(stem(file.path().to_str().unwrap_or("")).into(), file.contents_utf8().unwrap_or(""))
}

fn languages() -> impl Iterator<Item = &'static str> {
    BUILT_IN.dirs().filter_map(|folder| folder.path().to_str())
}

fn files_of(language: &str) -> impl Iterator<Item = &'static File<'static>> + use<> {
    BUILT_IN.get_dir(language).into_iter().flat_map(Dir::files)
}

/// Every built-in model, with its language's folder.
pub fn built_in() -> impl Iterator<Item = (&'static str, Model)> {
    languages().flat_map(|language| {
        files_of(language).filter_map(move |file| Some((language, parse_built_in(file).ok()?.model)))
    })
}

/// Each mistake in one language's built-in models, as a line that starts with its place.
pub fn built_in_mistakes(language: &Vocabulary) -> Vec<String> {
    let sources: Vec<_> = files_of(language.name).map(|file| (file, parse_built_in(file))).collect();
    let all: Vec<&Source> = sources.iter().filter_map(|(_, source)| source.as_ref().ok()).collect();
    let mut lines = Vec::new();
    for (file, source) in &sources {
        let describe = |mistake: &Mistake| {
            let line = file.contents()[..mistake.range.start].split(|byte| *byte == b'\n').count();
            format!("rules/libraries/{}:{line}: {}", file.path().display(), mistake.message)
        };
        match source {
            Ok(source) => lines.extend(check::mistakes(source, &all, language).iter().map(describe)),
            Err(mistake) => lines.push(describe(mistake)),
        }
    }
    lines
}

fn stem(file: &str) -> &str {
    path::file_name(file).trim_end_matches(".toml")
}
