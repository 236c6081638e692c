//! The Docker commands in Makefiles, scripts and CI files: the only record of `-f` and `-t`.

use std::sync::LazyLock;

use rayon::prelude::*;
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use crate::files::{self, Files, path};
use crate::model::{FileId, HOLE};

pub struct Line {
    /// The folder of the script.
    pub folder: String,
    pub in_ci: bool,
    pub words: Vec<String>,
}

impl Line {
    /// The values given to any of these flags.
    pub fn values<'a>(&'a self, flags: &'a [&str]) -> impl Iterator<Item = &'a str> {
        self.words.iter().enumerate().filter_map(|(index, word)| match word.split_once('=') {
            Some((flag, value)) => flags.contains(&flag).then_some(value),
            None => self.words.get(index + 1).filter(|_| flags.contains(&word.as_str())).map(String::as_str),
        })
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    /// What a path can mean. A script runs from its own folder or one above, and often starts paths with a variable.
    pub fn paths<'a>(&'a self, written: &'a str) -> impl Iterator<Item = String> {
        let relative = written.strip_prefix(HOLE).and_then(|rest| rest.strip_prefix('/')).unwrap_or(written);
        path::ancestors(&self.folder).filter_map(move |folder| path::join(folder, relative))
    }
}

const MAX_LINE_BYTES: usize = 4096;

static ASSIGNMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:export +)?([A-Za-z0-9_]+) *[:?]?= *(.*)").expect("the pattern is valid"));
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$\{\{[^}]*\}\}|\$[({]([^)}]*)[)}]|\$([A-Za-z0-9_]+)").expect("the pattern is valid")
});

pub fn docker_commands(files: &Files) -> Vec<Line> {
    let scripts: Vec<FileId> = files.all().filter(|(_, file)| is_script(file)).map(|(file, _)| file).collect();
    scripts.into_par_iter().flat_map_iter(|file| lines(files.path(file), files.text(file))).collect()
}

fn is_ci(file: &str) -> bool {
    file.starts_with(".github/workflows/") || matches!(file, ".gitlab-ci.yml" | ".circleci/config.yml" | "Jenkinsfile")
}

fn is_script(file: &str) -> bool {
    let is_named = matches!(path::file_name(file), "Makefile" | "makefile" | "justfile" | "Justfile" | "Taskfile.yml");
    let is_script = is_named || file == "package.json" || matches!(path::extension(file), "sh" | "mk" | "ps1");
    (is_script || is_ci(file)) && !files::is_test(file) && !files::is_foreign(file)
}

fn lines(file: &str, text: &str) -> Vec<Line> {
    let is_relevant =
        |text: &str| ["docker", "compose", "podman", "COMPOSE_FILE"].iter().any(|word| text.contains(word));
    if !is_relevant(text) {
        return Vec::new();
    }
    let joined = text.replace("\\\r\n", " ").replace("\\\n", " ");
    let mut variables = FxHashMap::<&str, String>::default();
    let mut lines = Vec::new();
    for line in joined.lines().map(str::trim).filter(|line| !line.starts_with('#') && line.len() < MAX_LINE_BYTES) {
        let assignment = line.contains('=').then(|| ASSIGNMENT.captures(line)).flatten();
        if let Some((_, [name, value])) = assignment.map(|found| found.extract()) {
            let value = expand(value.trim_matches(['"', '\'']), &variables);
            variables.insert(name, if value.len() < MAX_LINE_BYTES { value } else { HOLE.into() });
            // Other variables hold parts of commands, which count where they are used.
            if name != "COMPOSE_FILE" && !line.contains(" docker") {
                continue;
            }
        }
        for command in expand(line, &variables).split([';', '&', '|']).filter(|command| is_relevant(command)) {
            let words = command.split_whitespace().map(|word| word.replace(['"', '\''], ""));
            let words = words.map(|word| word.trim_start_matches('@').trim_end_matches(',').to_string()).collect();
            lines.push(Line { folder: path::parent(file).into(), in_ci: is_ci(file), words });
        }
    }
    lines
}

fn expand(text: &str, variables: &FxHashMap<&str, String>) -> String {
    if !text.contains('$') {
        return text.into();
    }
    let value = |found: &Captures| {
        let name = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
        variables.get(name).cloned().unwrap_or(HOLE.into())
    };
    REFERENCE.replace_all(text, value).into_owned()
}
