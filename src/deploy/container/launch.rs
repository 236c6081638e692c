//! Looks through shells, scripts and wrappers to the programs that a command runs.

use std::collections::BTreeMap;

use super::branches::Branches;
use super::disk::Disk;
use super::functions::{Command, Functions};
use super::program;
use super::programs::{CHORES, SERVERS, SHELLS, wrapped};
use crate::deploy::dockerfile::container_path;
use crate::model::{Gaps, HOLE, Span, Text};
use crate::syntax::interpolate::{Variables, is_name};
use crate::syntax::{Allowance, Document, shell, yaml};

/// How deep scripts, functions and substitutions may run each other.
const MAX_DEPTH: usize = 16;
const MAX_COMMANDS: usize = 10_000;
const MAX_WORDS: usize = 1_000;

pub struct Launcher<'a> {
    pub disk: &'a Disk<'a>,
    allowance: Allowance<'a>,
    /// The environment, and what scripts have set so far.
    pub variables: Variables,
    arrays: BTreeMap<String, Vec<Text>>,
    functions: Functions,
    folder: String,
    runs: Vec<Run>,
    /// The scripts and functions that are being followed, by where each starts.
    open: Vec<Span>,
    commands_followed: usize,
    /// The current command is in a function that is called only on some paths.
    is_doubtful: bool,
}

/// A program that was reached.
struct Run {
    words: Vec<Text>,
    /// It took its shell's place.
    replaces: bool,
    /// It ran in `$(…)`, for its output.
    is_aside: bool,
}

impl<'a> Launcher<'a> {
    pub fn new(disk: &'a Disk<'a>, gaps: &'a Gaps, variables: Variables, folder: String) -> Self {
        let (arrays, functions, runs, open) = Default::default();
        let allowance = Allowance::new(gaps);
        Self {
            disk,
            allowance,
            variables,
            arrays,
            functions,
            folder,
            runs,
            open,
            commands_followed: 0,
            is_doubtful: false,
        }
    }

    /// The program that stays running.
    pub fn main_command(&mut self, words: Vec<Text>) -> Vec<Text> {
        self.run(&self.bounded(words.clone()), false);
        let rank = |run: &Run| (run.words[0].known().is_some(), run.replaces, SERVERS.contains(&program(&run.words)));
        self.runs.drain(..).filter(|run| !run.is_aside).max_by_key(rank).map_or(words, |run| run.words)
    }

    /// Every program that runs.
    pub fn commands(&mut self, words: &[Text]) -> Vec<Vec<Text>> {
        self.run(&self.bounded(words.to_vec()), false);
        self.runs.drain(..).map(|run| run.words).collect()
    }

    pub fn open(&self, name: &str) -> Option<Document> {
        self.disk.open(&self.folder, name)
    }

    fn run(&mut self, words: &[Text], replaces: bool) {
        let Some((first, arguments)) = words.split_first() else { return };
        if let Some((name, value)) = first.value.split_once('=').filter(|(name, _)| is_name(name)) {
            self.variables.insert(name.into(), Text::new(value, first.origin.clone()));
            return self.run(arguments, replaces);
        }
        if let Some(body) = self.functions.get(&first.value).filter(|_| !replaces)
            && self.follow(&body, arguments)
        {
            return;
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
                None => self.runs.push(Run { words: words.to_vec(), replaces, is_aside: false }),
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
        let first_run = self.runs.len();
        let followed = self.follow(&shell::commands(script), arguments);
        if let Some(last) = self.runs[first_run..].iter_mut().rfind(|run| !run.is_aside) {
            last.replaces |= replaces;
        }
        followed
    }

    /// False if these commands were not followed.
    fn follow(&mut self, commands: &[Command], arguments: &[Text]) -> bool {
        let Some(start) = commands.first().map(|words| words[0].origin.span) else { return true };
        // A script may run itself again, as another user. Three rounds find all that more would.
        if self.open.iter().filter(|open| **open == start).count() > 2 {
            return true;
        }
        if self.open.len() == MAX_DEPTH {
            self.allowance
                .gaps
                .unreadable(start, format!("not read: scripts run each other past the limit of {MAX_DEPTH} deep"));
            return false;
        }
        self.open.push(start);
        self.follow_each(commands, arguments);
        self.open.pop();
        true
    }

    fn follow_each(&mut self, mut commands: &[Command], mut arguments: &[Text]) {
        let (mut branches, was_doubtful) = (Branches::default(), self.is_doubtful);
        while let Some(written) = commands.first().filter(|written| self.may_follow(written)) {
            if let Some(length) = self.functions.define(commands) {
                commands = &commands[length..];
                continue;
            }
            commands = &commands[1..];
            let words = self.expand(written, arguments);
            let Some(keywords) = branches.follow(&words) else { continue };
            self.is_doubtful = was_doubtful || !branches.is_certain();
            self.substitute(written, arguments);
            let words = &words[keywords..];
            if self.assign_array(&written[written.len() - 1], arguments) {
                continue;
            }
            // A value that is set only on some paths is not known afterwards.
            self.run(&if self.is_doubtful { self.blur(words) } else { words.to_vec() }, false);
            match program(words) {
                "shift" => arguments = arguments.get(1..).unwrap_or(&[]),
                "exec" if words.len() > 1 && branches.is_certain() => break,
                _ => {}
            }
        }
        self.is_doubtful = was_doubtful;
    }

    fn may_follow(&mut self, command: &Command) -> bool {
        self.commands_followed += 1;
        if self.commands_followed == MAX_COMMANDS + 1 {
            let message = format!("not read: start scripts pass the limit of {MAX_COMMANDS} commands");
            self.allowance.gaps.unreadable(command[0].origin.span, message);
        }
        self.commands_followed <= MAX_COMMANDS
    }

    fn substitute(&mut self, written: &[Text], arguments: &[Text]) {
        let first_run = self.runs.len();
        for inner in written.iter().filter_map(shell::substitution) {
            self.inline(&inner, arguments, false);
        }
        self.runs[first_run..].iter_mut().for_each(|run| run.is_aside = true);
    }

    /// Takes `NAME=(…)` and `NAME+=(…)`. What is added only on some paths is left out.
    fn assign_array(&mut self, word: &Text, arguments: &[Text]) -> bool {
        let Some((target, items)) = word.value.strip_suffix(')').and_then(|rest| rest.split_once("=(")) else {
            return false;
        };
        let name = target.trim_end_matches('+');
        if is_name(name) && (!self.is_doubtful || name == target) {
            let items = Document::of_text(&Text::new(items, word.origin.clone()), self.disk.files);
            let items = self.expand(&shell::commands(&items).concat(), arguments);
            let earlier = self.arrays.remove(name).filter(|_| name != target).unwrap_or_default();
            self.arrays.insert(name.into(), self.bounded(earlier.into_iter().chain(items)));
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
        // A shell has `$1` to `$9`.
        for index in 0..9 {
            let value = arguments.get(index).cloned().unwrap_or_else(|| Text::new("", first.origin.clone()));
            self.variables.insert((index + 1).to_string(), value);
        }
        let copy = |word: &Text| Text::new(self.allowance.take(&word.value, first.origin.span), word.origin.clone());
        self.bounded(written.iter().flat_map(|word| {
            let list = match word.value.trim_matches('"') {
                "$@" | "${@}" | "$*" => Some(arguments),
                other => {
                    other.strip_prefix("${").and_then(|rest| Some(&self.arrays.get(rest.strip_suffix("[@]}")?)?[..]))
                }
            };
            list.map_or_else(
                || shell::fields(word, &self.variables, &self.allowance),
                |list| list.iter().map(copy).collect(),
            )
        }))
    }

    fn bounded(&self, words: impl IntoIterator<Item = Text>) -> Vec<Text> {
        let mut words = words.into_iter();
        let kept = words.by_ref().take(MAX_WORDS).collect();
        if let Some(next) = words.next() {
            let message = format!("a command's words past the limit of {MAX_WORDS} are not read");
            self.allowance.gaps.unreadable(next.origin.span, message);
        }
        kept
    }
}
