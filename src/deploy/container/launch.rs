//! Looks through shells, scripts and wrappers to the programs that a command runs.

use std::collections::BTreeMap;

use super::branches::Branches;
use super::disk::Disk;
use super::program;
use crate::deploy::dockerfile::container_path;
use crate::files::path;
use crate::model::{HOLE, Text};
use crate::syntax::interpolate::{Variables, is_name};
use crate::syntax::{Document, shell, yaml};

const MAX_SCRIPTS: usize = 32;
const MAX_COMMANDS: usize = 2000;
const MAX_WORDS: usize = 512;

const SHELLS: &[&str] = &["sh", "bash", "ash", "dash", "zsh"];

/// Programs that run the rest of their command line, with how many arguments they take first.
const WRAPPERS: &[(&str, usize)] = &[
    ("tini", 0),
    ("dumb-init", 0),
    ("env", 0),
    ("cross-env", 0),
    ("nohup", 0),
    ("npx", 0),
    ("ddtrace-run", 0),
    ("gosu", 1),
    ("su-exec", 1),
    ("timeout", 1),
    ("newrelic-admin", 1),
];

const SERVERS: &[&str] = &[
    "gunicorn",
    "uvicorn",
    "hypercorn",
    "daphne",
    "granian",
    "uwsgi",
    "celery",
    "node",
    "pm2",
    "pm2-runtime",
    "java",
    "dotnet",
    "nginx",
    "envoy",
    "haproxy",
    "supervisord",
    "locust",
];

const CHORES: &[&str] = &[
    ":", "[", "[[", "break", "cat", "continue", "local", "read", "chmod", "chown", "cp", "echo", "exit", "false",
    "for", "function", "grep", "kill", "ln", "mkdir", "mv", "printf", "return", "rm", "sed", "set", "shift", "sleep",
    "tail", "tee", "test", "touch", "trap", "true", "unset", "wait",
];

pub struct Launcher<'a> {
    pub disk: &'a Disk<'a>,
    /// The environment, and what scripts have set so far.
    pub variables: Variables,
    arrays: BTreeMap<String, Vec<Text>>,
    folder: String,
    /// Each program reached, and whether it took its shell's place.
    runs: Vec<(Vec<Text>, bool)>,
    scripts: usize,
}

impl<'a> Launcher<'a> {
    pub fn new(disk: &'a Disk<'a>, variables: Variables, folder: String) -> Self {
        Self { disk, variables, arrays: BTreeMap::new(), folder, runs: Vec::new(), scripts: 0 }
    }

    /// The program that stays running.
    pub fn main_command(&mut self, words: Vec<Text>) -> Vec<Text> {
        self.run(&words, false);

        let rank = |(words, replaces): &(Vec<Text>, bool)| {
            (words[0].known().is_some(), *replaces, SERVERS.contains(&program(words)))
        };
        self.runs.drain(..).max_by_key(rank).map_or(words, |(words, _)| words)
    }

    /// Every program that runs.
    pub fn commands(&mut self, words: &[Text]) -> Vec<Vec<Text>> {
        self.run(words, false);
        self.runs.drain(..).map(|(words, _)| words).collect()
    }

    pub fn open(&self, name: &str) -> Option<Document> {
        self.disk.open(&self.folder, name)
    }

    fn run(&mut self, words: &[Text], replaces: bool) {
        let words = &words[..words.len().min(MAX_WORDS)];
        let Some((first, arguments)) = words.split_first() else { return };
        if let Some((name, value)) = first.value.split_once('=').filter(|(name, _)| is_name(name)) {
            self.variables.insert(name.into(), Text::new(value, first.origin.clone()));
            return self.run(arguments, replaces);
        }
        let next = arguments.first().map_or("", |word| word.value.as_str());
        let followed = match program(words) {
            "exec" => return self.run(arguments, true),
            "export" | "readonly" | "local" if next.contains('=') => return self.run(arguments, replaces),
            "export" | "readonly" | "local" => true,
            "cd" => {
                self.folder = container_path(&self.folder, next);
                true
            }
            "." | "source" => self.script_file(arguments, false),
            "npm" | "yarn" | "pnpm" | "bun" if next != "exec" => self.package_script(arguments, replaces),
            name if CHORES.contains(&name) => true,
            name if SHELLS.contains(&name) => self.shell(arguments, replaces),
            _ => self.script_file(words, replaces),
        };
        if !followed {
            match wrapped(words) {
                Some(inner) => self.run(inner, replaces),
                None => self.runs.push((words.to_vec(), replaces)),
            }
        }
    }

    fn shell(&mut self, arguments: &[Text], replaces: bool) -> bool {
        let is_option = |word: &&Text| word.value.starts_with('-') || word.value == "pipefail";
        let (options, rest) = arguments.split_at(arguments.iter().take_while(is_option).count());
        let is_inline = options.iter().any(|word| !word.value.starts_with("--") && word.value.contains('c'));
        match rest.first() {
            Some(script) if is_inline => self.inline(script, rest.get(2..).unwrap_or(&[]), replaces),
            Some(name) => self.open(&name.value).is_some_and(|script| self.script(&script, &rest[1..], replaces)),
            None => false,
        }
    }

    fn script_file(&mut self, words: &[Text], replaces: bool) -> bool {
        let Some(script) = words.first().and_then(|name| self.open(&name.value)) else { return false };
        let first_line = script.text().lines().next().unwrap_or("");
        let names_shell =
            first_line.starts_with("#!") && first_line.split(['/', ' ']).any(|word| SHELLS.contains(&word));
        (names_shell || words[0].value.ends_with(".sh"))
            && !program(words).starts_with("wait-for")
            && self.script(&script, &words[1..], replaces)
    }

    fn package_script(&mut self, arguments: &[Text], replaces: bool) -> bool {
        let is_name = |word: &Text| !matches!(word.value.as_str(), "run" | "run-script" | "--silent" | "-s");
        let Some(position) = arguments.iter().position(is_name) else { return false };
        let Some(Ok(manifest)) = self.open("package.json").and_then(|file| yaml::parse(&file).pop()) else {
            return false;
        };
        let name = &arguments[position];
        let script = manifest.get("scripts").and_then(|scripts| scripts.get(&name.value)?.text());
        let implied = || (name.value == "start").then(|| Text::new("node server.js", name.origin.clone()));
        let Some(mut script) = script.or_else(implied) else { return false };
        script.value.push_str(" \"$@\"");
        let passed: Vec<Text> = arguments[position + 1..].iter().filter(|word| word.value != "--").cloned().collect();
        self.inline(&script, &passed, replaces)
    }

    fn inline(&mut self, script: &Text, arguments: &[Text], replaces: bool) -> bool {
        self.script(&Document::of_text(script, self.disk.files), arguments, replaces)
    }

    fn script(&mut self, script: &Document, arguments: &[Text], replaces: bool) -> bool {
        self.scripts += 1;
        if self.scripts > MAX_SCRIPTS {
            return false;
        }
        let (mut branches, mut arguments, first_run) = (Branches::default(), arguments, self.runs.len());
        for written in shell::commands(script).into_iter().take(MAX_COMMANDS) {
            let words = self.expand(&written, arguments);
            let Some(keywords) = branches.follow(&words) else { continue };
            for inner in written.iter().filter_map(shell::substitution) {
                self.inline(&inner, arguments, false);
            }
            let words = &words[keywords..];
            if self.assign_array(&written[written.len() - 1], arguments, branches.is_certain()) {
                continue;
            }
            // A value that is set only on some paths is not known afterwards.
            self.run(&if branches.is_certain() { words.to_vec() } else { self.blur(words) }, false);
            match program(words) {
                "shift" => arguments = arguments.get(1..).unwrap_or(&[]),
                "exec" if words.len() > 1 && branches.is_certain() => break,
                _ => {}
            }
        }
        if let Some((_, last_replaces)) = self.runs[first_run..].last_mut() {
            *last_replaces |= replaces;
        }
        true
    }

    /// Takes `NAME=(…)` and `NAME+=(…)`. What is added only on some paths is left out.
    fn assign_array(&mut self, word: &Text, arguments: &[Text], is_certain: bool) -> bool {
        let Some((target, items)) = word.value.strip_suffix(')').and_then(|rest| rest.split_once("=(")) else {
            return false;
        };
        let name = target.trim_end_matches('+');
        if is_name(name) && (is_certain || name == target) {
            let items = Document::of_text(&Text::new(items, word.origin.clone()), self.disk.files);
            let items = self.expand(&shell::commands(&items).concat(), arguments);
            let array = self.arrays.entry(name.into()).or_default();
            array.truncate(if name == target { 0 } else { MAX_WORDS });
            array.extend(items);
        }
        is_name(name)
    }

    fn blur(&self, words: &[Text]) -> Vec<Text> {
        let is_assignment = |word: &Text| word.value.split_once('=').is_some_and(|(name, _)| is_name(name));
        if !words.iter().all(|word| word.value == "export" || is_assignment(word)) {
            return words.to_vec();
        }
        let blurred =
            |word: &Text| Some(Text::new(format!("{}={HOLE}", word.value.split_once('=')?.0), word.origin.clone()));
        words.iter().filter_map(blurred).collect()
    }

    fn expand(&mut self, written: &[Text], arguments: &[Text]) -> Vec<Text> {
        let Some(first) = written.first() else { return Vec::new() };
        for index in 0..4 {
            let value = arguments.get(index).cloned().unwrap_or_else(|| Text::new("", first.origin.clone()));
            self.variables.insert((index + 1).to_string(), value);
        }
        let fields = written.iter().take(MAX_WORDS).flat_map(|word| match word.value.trim_matches('"') {
            "$@" | "${@}" | "$*" => arguments.to_vec(),
            other => {
                let array = other.strip_prefix("${").and_then(|rest| self.arrays.get(rest.strip_suffix("[@]}")?));
                array.cloned().unwrap_or_else(|| shell::fields(word, &self.variables))
            }
        });
        fields.take(MAX_WORDS).collect()
    }
}

/// The command that a wrapper runs.
fn wrapped(words: &[Text]) -> Option<&[Text]> {
    let (name, arguments) = (program(words), &words[1..]);
    let after = |position: Option<usize>| position.map(|position| &arguments[position..]);
    let next = arguments.first().map_or("", |word| word.value.as_str());
    let own_arguments = match name {
        "uv" | "poetry" | "pipenv" | "pdm" | "bundle" | "npm" | "pnpm" | "yarn" if matches!(next, "run" | "exec") => {
            if matches!(name, "npm" | "pnpm" | "yarn") && next == "run" {
                return None;
            }
            1
        }
        _ if name.starts_with("python") && next == "-m" => {
            return Some(&arguments[1..]).filter(|module| SERVERS.contains(&program(module)));
        }
        _ if name.starts_with("wait-for") || name == "dotenv" => {
            return after(arguments.iter().position(|word| word.value == "--").map(|position| position + 1));
        }
        "opentelemetry-instrument" | "dockerize" => {
            let is_program = |name: &str| SERVERS.contains(&name) || name.starts_with("python");
            return after(arguments.iter().position(|word| is_program(path::file_name(&word.value))));
        }
        "docker-entrypoint.sh" if !next.starts_with('-') => 0,
        _ => WRAPPERS.iter().find(|(wrapper, _)| *wrapper == name)?.1,
    };
    let mut operands = arguments.iter().enumerate().filter(|(_, word)| !word.value.starts_with('-'));
    after(operands.nth(own_arguments).map(|(position, _)| position))
}
