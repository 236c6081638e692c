//! How many worker processes a command starts, and how many connections a database accepts.

use std::sync::LazyLock;

use regex::Regex;

use super::launch::Launcher;
use super::{flag, program};
use crate::deploy::images;
use crate::files::path;
use crate::model::{Setting, Text};
use crate::syntax::{Document, shell};

static INSTANCES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[^/#\n]*\binstances["']?\s*:\s*["']?([^,"'}\s]+)"#).expect("the pattern is valid")
});
static UWSGI_PROCESSES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(?:processes|workers) *= *(\S+)").expect("the pattern is valid"));
static MAX_CONNECTIONS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[ \t]*(?:--|-c *)?max[_-]connections[ \t]*[= ][ \t]*['"]?([^\s'"\#]+)"#)
        .expect("the pattern is valid")
});

/// The count, and the reason for it where it stands for "more than one".
pub fn processes(command: &[Text], launcher: &Launcher) -> (Setting<u32>, Option<String>) {
    let variable = |name: &str| launcher.variables.get(name).filter(|text| !text.value.is_empty()).cloned();
    let has = |word: &str| command.iter().any(|own| own.value == word);
    let per_processor = |text: &Text| (Setting::Written(2, text.origin.clone()), Some("one for each CPU".into()));
    let workers = |words: &[Text]| flag(words, &["-w", "--workers"]);
    let written = match program(command) {
        "gunicorn" => {
            let extra = variable("GUNICORN_CMD_ARGS").map_or(Vec::new(), |arguments| shell::split(&arguments));
            let fallback = || variable("WEB_CONCURRENCY").filter(|_| !gunicorn_file_sets_workers(command, launcher));
            workers(command).or(workers(&extra)).or_else(fallback)
        }
        "uvicorn" if has("--reload") => None,
        "uvicorn" => workers(command).or(variable("UVICORN_WORKERS")).or(variable("WEB_CONCURRENCY")),
        "fastapi" if has("run") => workers(command).or(variable("WEB_CONCURRENCY")),
        "hypercorn" | "granian" => workers(command),
        "uwsgi" => flag(command, &["-p", "--processes", "--workers"]).or(variable("UWSGI_PROCESSES")).or_else(|| {
            let name = command.iter().find(|word| word.value.ends_with(".ini"))?;
            captured(&UWSGI_PROCESSES, &launcher.open(&name.value)?).last()
        }),
        "celery" if has("worker") => {
            if flag(command, &["-P", "--pool"]).is_some_and(|pool| pool.value != "prefork") {
                return (Setting::Default(1), None);
            }
            let most = |range: Text| Text::new(range.value.split(',').next().unwrap_or(""), range.origin.clone());
            match flag(command, &["--autoscale"]).map(most).or(flag(command, &["-c", "--concurrency"])) {
                None => return per_processor(&command[0]),
                count => count,
            }
        }
        "pm2" | "pm2-runtime" | "pm2-docker" => {
            match flag(command, &["-i", "--instances"]).or_else(|| ecosystem_instances(command, launcher)) {
                Some(count) if matches!(count.value.as_str(), "max" | "0") || count.value.starts_with('-') => {
                    return per_processor(&count);
                }
                count => count,
            }
        }
        _ => None,
    };
    (written.map_or(Setting::Unset, |count| count.setting(|count| count.parse().ok())), None)
}

/// Such a file wins over `WEB_CONCURRENCY`, and is read as code.
fn gunicorn_file_sets_workers(command: &[Text], launcher: &Launcher) -> bool {
    let name = flag(command, &["-c", "--config"]).map_or("gunicorn.conf.py".into(), |name| name.value);
    launcher.open(&name).is_some_and(|file| file.text().lines().any(|line| line.starts_with("workers")))
}

fn ecosystem_instances(command: &[Text], launcher: &Launcher) -> Option<Text> {
    let is_ecosystem =
        |name: &str| name.contains(".config.") || matches!(path::extension(name), "json" | "yml" | "yaml");
    let name = command.iter().map(|word| word.value.as_str()).find(|name| is_ecosystem(name));
    let has_script = command.iter().any(|word| word.value.ends_with("js"));
    let file = launcher.open(name.or((!has_script).then_some("ecosystem.config.js"))?)?;
    captured(&INSTANCES, &file).next()
}

pub fn max_connections(image: &str, command: &[Text], launcher: &Launcher) -> Setting<u32> {
    let Some(limit) = images::connection_limit(image) else { return Setting::Unset };
    let files = launcher.disk.files;
    let extra = launcher.variables.iter().filter(|(name, _)| name.ends_with("_EXTRA_FLAGS"));
    let words: Vec<Text> = extra.flat_map(|(_, flags)| shell::split(flags)).chain(command.iter().cloned()).collect();
    let in_word = |word: &Text| captured(&MAX_CONNECTIONS, &Document::of_text(word, files)).last();
    let configuration =
        launcher.disk.mounts.iter().filter(|mount| matches!(path::extension(&mount.path), "conf" | "cnf"));
    let written = (words.iter().rev().find_map(in_word))
        .or_else(|| flag(&words, &["--max-connections", "--max_connections", "-N"]))
        .or_else(|| limit.variables.iter().find_map(|name| launcher.variables.get(name).cloned()))
        .or_else(|| {
            let in_file = |content| captured(&MAX_CONNECTIONS, &Document::of_content(content, files)).last();
            configuration.rev().find_map(|mount| in_file(&mount.content))
        });
    written.map_or(Setting::Default(limit.default), |count| count.setting(|count| count.parse().ok()))
}

fn captured(pattern: &Regex, document: &Document) -> impl Iterator<Item = Text> {
    let values = pattern.captures_iter(document.text()).filter_map(|found| found.get(1));
    values.map(|value| Text::new(value.as_str(), document.origin(value.range())))
}
