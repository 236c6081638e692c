//! What a Dockerfile puts in the image that it builds.

use parse_dockerfile::{Command, Flag, HealthcheckArguments, Instruction, Source, UnescapedString};

use super::dockerfile_text;
use crate::files::{Files, path};
use crate::model::{FileId, Gaps, Span, Text};
use crate::syntax::interpolate::Variables;
use crate::syntax::{Allowance, Document, shell};

/// How an image is built. Paths are relative to the scanned root.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Build {
    pub context: String,
    pub dockerfile: Option<FileId>,
    pub target: Option<String>,
    pub arguments: Variables,
    /// The Go package that it compiles, where no Dockerfile says.
    pub program: Option<String>,
}

impl Build {
    /// `dockerfile` is relative to the context.
    pub fn new(context: String, dockerfile: Option<&str>, files: &Files) -> Self {
        let names = dockerfile.map_or(vec!["Dockerfile", "dockerfile", "Containerfile"], |name| vec![name]);
        let dockerfile = names.iter().find_map(|name| files.find_from(&context, name));
        Self { context, dockerfile, ..Self::default() }
    }
}

/// A file or folder of the repository, and its absolute path in the container.
#[derive(Clone, Debug)]
pub struct Placement {
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, Default)]
pub struct Image {
    pub base: Option<String>,
    pub environment: Variables,
    pub entrypoint: Vec<Text>,
    pub command: Vec<Text>,
    pub health_check: Vec<Text>,
    pub working_folder: String,
    pub placements: Vec<Placement>,
    /// Every path of the repository that went into it, through any stage.
    pub inputs: Vec<String>,
    /// The packages that any stage gives to `go build`, as paths in the container.
    pub compiled: Vec<String>,
}

/// Stages that copy from each other could otherwise double the list each time.
const MAX_PLACEMENTS: usize = 1000;

/// `relative` as seen from a folder in the container.
pub fn container_path(folder: &str, relative: &str) -> String {
    let folder = if relative.starts_with('/') { "" } else { folder };
    format!("/{}", path::join(folder, relative.trim_start_matches('/')).unwrap_or_default())
}

pub fn read(build: &Build, files: &Files, gaps: &Gaps) -> Option<Image> {
    let file = build.dockerfile?;
    let text = &dockerfile_text::for_parser(files.read(file, gaps)?);
    let (globals, scope, stages) = Default::default();
    let mut reader = Reader { build, files, allowance: Allowance::new(gaps), file, globals, scope, stages };
    let report = |error: parse_dockerfile::Error| {
        let offset = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        gaps.broken(Span::new(file, offset..offset), format!("invalid Dockerfile: {error}"));
    };
    for instruction in parse_dockerfile::parse_iter(text).map_err(report).ok()? {
        let Ok(instruction) = instruction.map_err(report) else { break };
        reader.instruction(&instruction);
    }
    let target = build.target.as_ref().and_then(|target| reader.stage(target));
    let image = target.or(reader.stages.last().map(|stage| &stage.image)).cloned()?;
    let last = reader.stages.iter().rposition(|stage| Some(&stage.name) == build.target.as_ref());
    let stages = reader.stages.iter().take(last.map_or(usize::MAX, |last| last + 1));
    Some(Image { compiled: stages.flat_map(|stage| stage.image.compiled.clone()).collect(), ..image })
}

/// The folder that these words of a `go build` name.
pub fn go_package<'w>(words: &[&'w str]) -> Option<&'w str> {
    let is_package = |at: &usize| {
        (words[*at].starts_with('.') || words[*at].contains("cmd/") || words[*at].ends_with(".go"))
            && (*at == 0 || words[at - 1] != "-o")
    };
    let named = words[(0..words.len()).find(is_package)?];
    Some(if named.ends_with(".go") { path::parent(named) } else { named })
}

fn go_packages(script: &str, folder: &str) -> Vec<String> {
    let builds = script.split("go build ").skip(1).chain(script.split("go install ").skip(1));
    let package = |build: &str| {
        let words: Vec<&str> = build.split(['&', ';', '|']).next().unwrap_or(build).split_whitespace().collect();
        container_path(folder, go_package(&words).unwrap_or("."))
    };
    // `go install tool@version` builds someone else's program.
    builds.filter(|build| !build.split(['&', ';']).next().unwrap_or("").contains('@')).map(package).collect()
}

struct Stage {
    name: String,
    image: Image,
    sets_command: bool,
}

struct Reader<'a> {
    build: &'a Build,
    files: &'a Files,
    allowance: Allowance<'a>,
    file: FileId,
    /// The arguments before the first stage.
    globals: Variables,
    /// The arguments and environment of the current stage.
    scope: Variables,
    stages: Vec<Stage>,
}

impl Reader<'_> {
    fn instruction(&mut self, instruction: &Instruction) {
        match instruction {
            Instruction::From(from) => {
                let base = shell::expand(&self.text(&from.image), &self.globals, &self.allowance).value;
                let image = self.stage(&base).cloned().unwrap_or(Image { base: Some(base), ..Image::default() });
                self.scope = image.environment.clone();
                let name = from.as_.as_ref().map_or(self.stages.len().to_string(), |(_, name)| name.value.to_string());
                self.stages.push(Stage { name, image, sets_command: false });
            }
            Instruction::Arg(argument) => self.arguments(&argument.arguments),
            _ => {
                if let Some(mut stage) = self.stages.pop() {
                    self.amend(&mut stage, instruction);
                    self.stages.push(stage);
                }
            }
        }
    }

    fn amend(&mut self, stage: &mut Stage, instruction: &Instruction) {
        let image = &mut stage.image;
        match instruction {
            Instruction::Env(environment) => {
                let pairs = self.environment(&environment.arguments);
                self.scope.extend(pairs.clone());
                image.environment.extend(pairs);
            }
            Instruction::Workdir(folder) => {
                image.working_folder = container_path(&image.working_folder, &self.expand(&folder.arguments));
            }
            Instruction::Cmd(command) => (image.command, stage.sets_command) = (self.words(&command.arguments), true),
            Instruction::Entrypoint(entrypoint) => {
                image.entrypoint = self.words(&entrypoint.arguments);
                if !stage.sets_command {
                    image.command.clear();
                }
            }
            Instruction::Healthcheck(check) => {
                image.health_check = match &check.arguments {
                    HealthcheckArguments::Cmd { arguments, .. } => self.words(arguments),
                    _ => Vec::new(),
                };
            }
            Instruction::Run(run) => {
                let words = self.words(&run.arguments).into_iter().map(|word| self.filled(&word).value);
                image.compiled.extend(go_packages(&words.collect::<Vec<_>>().join(" "), &image.working_folder));
            }
            Instruction::Copy(copy) => self.copy(image, &copy.options, &copy.src, &copy.dest),
            Instruction::Add(add) => self.copy(image, &add.options, &add.src, &add.dest),
            _ => {}
        }
    }

    fn arguments(&mut self, written: &UnescapedString) {
        for word in self.written_words(written) {
            let (name, default) =
                self.pair(&word).map_or((word.value.clone(), None), |(name, value)| (name, Some(value)));
            let value = self.build.arguments.get(&name).cloned().or(default).or(self.globals.get(&name).cloned());
            let Some(value) = value else { continue };
            if self.stages.is_empty() {
                self.globals.insert(name.clone(), value.clone());
            }
            self.scope.insert(name, value);
        }
    }

    fn environment(&self, written: &UnescapedString) -> Vec<(String, Text)> {
        match written.value.split_once(char::is_whitespace) {
            Some((name, value)) if !name.contains('=') => {
                vec![(name.into(), self.filled(&Text::new(value.trim(), self.text(written).origin)))]
            }
            _ => self.written_words(written).iter().filter_map(|word| self.pair(word)).collect(),
        }
    }

    fn pair(&self, word: &Text) -> Option<(String, Text)> {
        let (name, value) = word.value.split_once('=')?;
        Some((name.into(), self.filled(&Text::new(value, word.origin.clone()))))
    }

    fn copy(&self, image: &mut Image, flags: &[Flag], sources: &[Source], destination: &UnescapedString) {
        let (span, destination) = (self.text(destination).origin.span, self.expand(destination));
        let to = container_path(&image.working_folder, &destination);
        let into_folder = destination.ends_with(['/', '.']) || sources.len() > 1 || to == image.working_folder;
        let stage = flags.iter().find(|flag| flag.name.value == "from").and_then(|flag| flag.value.as_ref());
        for source in sources {
            let Source::Path(source) = source else { continue };
            let source = self.expand(source);
            let placements = match stage.map(|name| self.stage(&self.expand(name))) {
                Some(Some(stage)) => {
                    image.inputs.extend(stage.inputs.iter().cloned());
                    self.carried_over(stage, &container_path("", &source))
                }
                Some(None) => Vec::new(),
                None => self.matches(&source).into_iter().map(|from| Placement { from, to: String::new() }).collect(),
            };
            for Placement { from, to: below } in placements {
                let keeps_name = below.is_empty() && into_folder && self.files.find_placed(&from).is_some();
                let to = container_path(&to, if keeps_name { path::file_name(&from) } else { &below });
                image.inputs.push(from.clone());
                image.placements.push(Placement { from, to });
            }
        }
        if image.placements.len() > MAX_PLACEMENTS {
            self.allowance
                .gaps
                .unreadable(span, format!("what is copied past the limit of {MAX_PLACEMENTS} paths is not read"));
            image.placements.truncate(MAX_PLACEMENTS);
        }
        image.inputs.sort();
        image.inputs.dedup();
    }

    /// What an earlier stage holds at `source`, with paths relative to it.
    fn carried_over(&self, stage: &Image, source: &str) -> Vec<Placement> {
        let carried = stage.placements.iter().filter_map(|placed| match path::strip(&placed.to[1..], &source[1..]) {
            Some(below) => Some(Placement { from: placed.from.clone(), to: below.into() }),
            None => {
                let from = path::join(&placed.from, path::strip(&source[1..], &placed.to[1..])?)?;
                self.exists(&from).then_some(Placement { from, to: String::new() })
            }
        });
        carried.collect()
    }

    /// The paths in the context that a `COPY` source names.
    fn matches(&self, source: &str) -> Vec<String> {
        let Some(pattern) = path::join(&self.build.context, source.trim_start_matches('/')) else { return Vec::new() };
        let Some((start, end)) = pattern.split_once('*') else {
            return self.exists(&pattern).then_some(pattern).into_iter().collect();
        };
        let folder = path::parent(start);
        if path::strip(&pattern, folder) == Some("*") {
            return vec![folder.into()];
        }
        let end = end.rsplit('*').next().unwrap_or(end);
        let found = self.files.placed_under(folder).map(|(_, file)| file);
        let found = found.filter(|file| file.starts_with(start) && file.ends_with(end) && path::parent(file) == folder);
        found.map(String::from).collect()
    }

    fn exists(&self, path: &str) -> bool {
        self.files.find_placed(path).is_some() || self.files.placed_under(path).next().is_some()
    }

    fn words(&self, command: &Command) -> Vec<Text> {
        match command {
            Command::Exec(words) => words.value.iter().map(|word| self.text(word)).collect(),
            Command::Shell(script) if !script.value.trim_matches(['"', ' ']).is_empty() => {
                let span = Span::new(self.file, script.span.clone());
                ["sh", "-c", script.value].map(|word| Text::new(word, span)).into()
            }
            _ => Vec::new(),
        }
    }

    fn written_words(&self, written: &UnescapedString) -> Vec<Text> {
        let source = self.files.text(self.file).get(written.span.clone()).unwrap_or("");
        let mut document = Document::new(Span::start_of(self.file));
        document.push_verbatim(source, Span::new(self.file, written.span.clone()));
        shell::commands(&document).concat()
    }

    fn stage(&self, name: &str) -> Option<&Image> {
        let named = self.stages.iter().rfind(|stage| stage.name.eq_ignore_ascii_case(name));
        named.or_else(|| self.stages.get(name.parse::<usize>().ok()?)).map(|stage| &stage.image)
    }

    fn text(&self, written: &UnescapedString) -> Text {
        Text::new(&*written.value, Span::new(self.file, written.span.clone()))
    }

    fn expand(&self, written: &UnescapedString) -> String {
        self.filled(&self.text(written)).value
    }

    fn filled(&self, word: &Text) -> Text {
        shell::expand(word, &self.scope, &self.allowance)
    }
}
