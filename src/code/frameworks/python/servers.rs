//! What the program that runs a Python service brings with it.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::code::eval::{Arguments, Evaluator, Handle};
use crate::code::ir::{Expr, Kind};
use crate::code::lang::python::imports;
use crate::code::models::last_part;
use crate::code::program::scan::Scan;
use crate::code::program::{Command, Program};
use crate::code::wiring::queries;
use crate::files::path;
use crate::model::{
    Address, Behaviour, Connection, ErrorType, Layer, LayerKind, Protocol, Seconds, Setting, Span, Trigger,
};

const GUNICORN_TIMEOUT: f64 = 30.0;

/// The worker count from gunicorn's config file, and the sync worker's limit on each request.
pub fn gunicorn(evaluator: &mut Evaluator, command: &Command, behaviour: &mut Behaviour) {
    let scan = &evaluator.program.scan;
    if !command.words.iter().any(|word| path::file_name(word) == "gunicorn") {
        return;
    }
    let extra = evaluator.variable("GUNICORN_CMD_ARGS").to_str().text;
    let words: Vec<String> = command.words.iter().cloned().chain(extra.split_whitespace().map(String::from)).collect();
    let flag = |names: &[&str]| flag(&words, names);
    let named = flag(&["-c", "--config"]);
    let by_name = named.and_then(|name| match name.strip_prefix("python:") {
        Some(module) => imports::resolve(scan, None, module),
        None => command.entries.iter().copied().find(|file| name.ends_with(scan.relative(*file))).or(scan.find(name)),
    });
    let usual = || command.entries.iter().copied().find(|file| scan.relative(*file).contains("gunicorn"));
    let config = by_name.or_else(usual).and_then(|file| evaluator.load(file));
    let written = |name: &str| config.as_ref().and_then(|config| config.entry(name));
    if let Some((workers, span)) = written("workers") {
        behaviour.processes = Setting::read(workers.as_number().exact().map(|count| count as u32), span);
    }
    let given = |names: &[&str], name: &str| {
        flag(names).map(String::from).or(written(name).map(|(value, _)| value.to_str().text))
    };
    let is_sync = given(&["-k", "--worker-class"], "worker_class").is_none_or(|class| class == "sync")
        && given(&["--threads"], "threads").is_none_or(|threads| threads == "1");
    let Some(place) = command.span.or(config.as_ref().map(Handle::span)).filter(|_| is_sync) else {
        return;
    };
    let timeout = match (flag(&["-t", "--timeout"]), written("timeout")) {
        (Some(seconds), _) => Setting::read(seconds.parse().ok(), place),
        (None, Some((seconds, span))) => Setting::read(seconds.as_number().exact(), span),
        (None, None) if named.is_some() && config.is_none() => Setting::Unknown(place.into()),
        (None, None) => Setting::Default(GUNICORN_TIMEOUT),
    };
    limit_each_request(behaviour, "gunicorn", timeout, place);
}

/// uWSGI kills a worker whose request outlasts `harakiri`. A flag wins over a variable, and that over the file.
pub fn uwsgi(evaluator: &mut Evaluator, command: &Command, behaviour: &mut Behaviour) {
    if !command.words.iter().any(|word| path::file_name(word) == "uwsgi") {
        return;
    }
    let variable = evaluator.variable("UWSGI_HARAKIRI").to_str();
    let in_command = flag(command.words, &["-t", "--harakiri"]).zip(command.span);
    let in_variable = variable.from.map(|span| (variable.text.as_str(), span));
    let given = in_command.or(in_variable).or_else(|| harakiri_in_file(&evaluator.program.scan, command));
    if let Some((seconds, span)) = given {
        limit_each_request(behaviour, "uWSGI", Setting::read(seconds.parse().ok(), span), span);
    }
}

/// The command gives the file's path in the image, so it counts only where one file in the source has its name.
fn harakiri_in_file<'a>(scan: &Scan<'a>, command: &Command) -> Option<(&'a str, Span)> {
    let name = path::file_name(command.words.iter().find(|word| word.ends_with(".ini"))?);
    let named: Vec<_> = scan.files.under(&scan.source.folder).filter(|(_, own)| path::file_name(own) == name).collect();
    let [(file, _)] = named[..] else { return None };
    let (mut start, mut found) = (0, None);
    for line in scan.files.text(file).split_inclusive('\n') {
        if let Some((key, value)) = line.split_once('=')
            && key.trim() == "harakiri"
        {
            let seconds = value.split_whitespace().next().unwrap_or("");
            found = Some((seconds, Span::new(file, start..start + line.trim_end().len())));
        }
        start += line.len();
    }
    found
}

fn limit_each_request(behaviour: &mut Behaviour, server: &'static str, timeout: Setting<Seconds>, place: Span) {
    if timeout.get() == Some(0.0) {
        return;
    }
    let raises = Some(ErrorType(0));
    let worker = Arc::new(Layer { timeout, raises, ..Layer::new(LayerKind::Worker, server, place, server) });
    let serving = behaviour
        .routes
        .iter_mut()
        .filter(|route| matches!(route.trigger, Trigger::Request(_)) && !route.body.is_empty());
    serving.for_each(|route| *route = Arc::new(route.with_body(route.body.clone().within(worker.clone()))));
}

/// The value of the first of these flags, written after a space or an `=`.
pub fn flag<'w>(words: &'w [String], names: &[&str]) -> Option<&'w str> {
    let mut parts = words.iter().flat_map(|word| word.splitn(2, '='));
    parts.find(|part| names.contains(part))?;
    parts.next()
}

/// The `arq` command makes a worker from the attributes of the class that it is given.
pub fn arq(evaluator: &mut Evaluator, program: &Program) {
    let commands =
        program.commands.iter().filter(|command| command.words.iter().any(|word| path::file_name(word) == "arq"));
    let mut names: Vec<&str> = commands.flat_map(|command| command.words).map(|word| last_part(word)).collect();
    if program.scan.source.is_undeployed {
        names.push("WorkerSettings");
    }
    if names.is_empty() {
        return;
    }
    for class in evaluator.classes() {
        if !class.definition().is_some_and(|definition| names.contains(&&*definition.name)) {
            continue;
        }
        let mut arguments = Arguments::default();
        for (name, ..) in class.entries() {
            arguments.named.extend(evaluator.member_with_place(&class, &name).map(|given| (name, given)));
        }
        let worker = evaluator.library_value("arq.Worker");
        evaluator.call(&worker, arguments, class.span());
    }
}

/// Locust's users call the host that it is started with.
pub fn locust(evaluator: &mut Evaluator, command: &Command, behaviour: &mut Behaviour) {
    let host = evaluator.variable("LOCUST_HOST").to_str();
    let is_import =
        |expr: &Expr| matches!(&expr.kind, Kind::Import(module) if module.split('.').next() == Some("locust"));
    if let Some(span) = host.from
        && queries::exprs_near(evaluator, &command.members, "locust").any(is_import)
    {
        behaviour.connections.push(Connection { address: Address::parse(&host.text), protocol: Protocol::Http, span });
    }
}

/// Runs each `module:factory` that a command names.
pub fn run_factories(evaluator: &mut Evaluator, program: &Program) {
    let words: BTreeSet<&String> = program.commands.iter().flat_map(|command| command.words).collect();
    for word in words {
        let Some((module, object)) = word.split_once(':') else { continue };
        if let Some(scope) = imports::resolve(&program.scan, None, module).and_then(|file| evaluator.load(file)) {
            let factory = evaluator.member(&scope.value(), object.split('(').next().unwrap_or(object), scope.span());
            evaluator.run_at_startup(&factory);
        }
    }
}
