//! Which programs are shells, servers, chores, or wrappers around another.

use super::program;
use crate::files::path;
use crate::model::Text;

pub const SHELLS: &[&str] = &["sh", "bash", "ash", "dash", "zsh"];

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

pub const SERVERS: &[&str] = &[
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

pub const CHORES: &[&str] = &[
    ":", "[", "[[", "break", "cat", "continue", "local", "read", "chmod", "chown", "cp", "echo", "exit", "false",
    "for", "function", "grep", "kill", "ln", "mkdir", "mv", "printf", "return", "rm", "sed", "set", "shift", "sleep",
    "tail", "tee", "test", "touch", "trap", "true", "unset", "wait",
];

/// The command that a wrapper runs.
pub fn wrapped(words: &[Text]) -> Option<&[Text]> {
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
