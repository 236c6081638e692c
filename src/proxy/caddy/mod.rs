//! Caddy's Caddyfile.

mod matchers;
mod reverse_proxy;

use super::Format;
use super::container::Container;
use super::includes::{Includes, Syntax};
use super::routes::{self, Rewrite, VirtualHost};
use super::values;
use super::variables::Style;
use crate::files::path;
use crate::model::{Behaviour, Body, Gaps, HOLE, Limiter, Matcher, PathPattern, Route};
use crate::syntax::directives::{self, Directive};

pub(super) const FORMAT: Format = Format {
    name: "caddy",
    programs: &["caddy"],
    homes: &["/etc/caddy/"],
    recognises: |name, _| name.to_ascii_lowercase().contains("caddyfile"),
    read,
};

const SYNTAX: Syntax = Syntax { parse: directives::caddyfile, variables: Style::Caddy, keywords: &["import"] };

/// The directives that answer a request or lead to an answer, in the order that Caddy gives them.
const ORDER: &[&str] =
    &["redir", "handle", "handle_path", "route", "respond", "reverse_proxy", "php_fastcgi", "file_server"];

const MAX_IMPORTS: usize = 2000;
const MAX_IMPORT_DEPTH: usize = 8;
/// A snippet that passes its arguments on twice would double them at each import.
const MAX_WORD_BYTES: usize = 4096;
/// Nested blocks multiply the paths of their matchers.
const MAX_BRANCHING_DEPTH: usize = 3;
const MAX_PATHS: usize = 64;

/// What the blocks around a directive have decided.
#[derive(Clone)]
struct Place<'a> {
    container: &'a Container<'a>,
    site: &'a str,
    matcher: Matcher,
    rewrite: Rewrite,
    /// Where named matchers may be defined.
    blocks: Vec<&'a Directive>,
}

fn read(container: &Container) -> Option<Behaviour> {
    let main = container.main_file(&["--config", "-c"], &["/etc/caddy/Caddyfile"])?;
    let written = Includes::new(container, &SYNTAX, path::parent(&main.path)).read([&main])?;
    let top = written.children().iter().filter(|block| !block.name.starts_with('('));
    let mut sites = Snippets { file: &written, gaps: container.gaps, imports: 0 }.paste(top, 0);
    // A lone site needs no braces.
    if let Some(address) = sites.iter().position(|line| line.block.is_none() && line.name != "import") {
        sites[address].block = Some(sites.split_off(address + 1));
    }
    let hosts = sites.iter().map(|site| {
        let place = Place {
            container,
            site: container.as_written(site.span),
            matcher: Matcher::any(),
            rewrite: Rewrite::default(),
            blocks: Vec::new(),
        };
        let ports =
            std::iter::once(site.name.as_str()).chain(site.words()).map(|it| values::port(it.trim_end_matches(',')));
        VirtualHost { ports: ports.collect::<Option<_>>().unwrap_or_default(), routes: block_routes(site, place) }
    });
    let limiters = sites.iter().flat_map(|site| limiters(site, container.as_written(site.span))).collect();
    Some(Behaviour { routes: routes::merge(hosts.collect()), limiters, ..Behaviour::default() })
}

struct Snippets<'a> {
    file: &'a Directive,
    gaps: &'a Gaps,
    imports: usize,
}

impl Snippets<'_> {
    fn paste<'l>(&mut self, lines: impl Iterator<Item = &'l Directive>, depth: usize) -> Vec<Directive> {
        let mut expanded = Vec::new();
        for line in lines {
            match (line.name == "import").then(|| self.file.get(&format!("({})", line.arg(0)))).flatten() {
                Some(_) if depth == MAX_IMPORT_DEPTH || self.imports == MAX_IMPORTS => {
                    let message = format!("imports pass the limit of {MAX_IMPORT_DEPTH} deep or {MAX_IMPORTS} in all");
                    self.gaps.unreadable(line.span, message);
                }
                Some(snippet) => {
                    self.imports += 1;
                    expanded.extend(self.paste(with_arguments(snippet.clone(), line).children().iter(), depth + 1));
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

fn with_arguments(mut line: Directive, import: &Directive) -> Directive {
    for word in line.args.iter_mut().filter(|word| word.value.contains("{args")) {
        for (index, value) in import.words().skip(1).enumerate() {
            word.value =
                word.value.replace(&format!("{{args[{index}]}}"), value).replace(&format!("{{args.{index}}}"), value);
            if word.value.len() > MAX_WORD_BYTES {
                word.value = HOLE.into();
            }
        }
    }
    line.block = line.block.map(|block| block.into_iter().map(|child| with_arguments(child, import)).collect());
    line
}

fn block_routes<'a>(block: &'a Directive, mut place: Place<'a>) -> Vec<Route> {
    place.blocks.push(block);
    if let Some(uri) = block.all("uri").find(|uri| uri.arg(0) == "strip_prefix") {
        place.rewrite.strip += uri.arg(1).trim_end_matches('/');
    }
    let mut lines: Vec<&Directive> =
        block.children().iter().filter(|line| ORDER.contains(&line.name.as_str())).collect();
    if block.name != "route" {
        lines.sort_by_key(|line| {
            let rank = ORDER.iter().position(|name| *name == line.name.trim_end_matches("_path"));
            (rank, matchers::precedence(line))
        });
    }
    let mut found = Vec::new();
    for line in lines {
        let most = if place.blocks.len() > MAX_BRANCHING_DEPTH { 1 } else { MAX_PATHS };
        for matcher in
            routes::at_most(most, matchers::of(line, &place.blocks), "paths", line.span, place.container.gaps)
        {
            found.extend(line_routes(line, matcher, place.clone()));
        }
    }
    found
}

fn line_routes<'a>(line: &'a Directive, mut matcher: Matcher, mut place: Place<'a>) -> Vec<Route> {
    // Inside `handle_path`, matchers see the path with its start already cut off.
    if let PathPattern::Exact(path) | PathPattern::Prefix(path) = &mut matcher.path
        && !path.is_empty()
        && !path.starts_with(&place.rewrite.strip)
    {
        path.insert_str(0, &place.rewrite.strip);
    }
    place.matcher = routes::both(&place.matcher, &matcher);
    let symbol = format!("{} {}", place.site, place.container.as_written(line.span));
    let body = match line.name.as_str() {
        "handle" | "route" => return block_routes(line, place),
        "handle_path" => {
            place.rewrite.strip += line.arg(0).trim_end_matches(['*', '/']);
            return block_routes(line, place);
        }
        "reverse_proxy" | "php_fastcgi" => reverse_proxy::body(line, place.rewrite, &symbol),
        _ => Body::EMPTY,
    };
    vec![routes::route(place.matcher, line.span, &symbol, body)]
}

/// The `rate_limit` module counts in memory unless it is `distributed`.
fn limiters(site: &Directive, name: &str) -> Vec<Limiter> {
    let local =
        site.descendants().into_iter().filter(|line| line.name == "rate_limit" && line.get("distributed").is_none());
    let advice = "add `distributed`, with storage that the replicas share";
    local.map(|line| routes::limiter("Caddy rate_limit", line.span, &format!("{name} rate_limit"), advice)).collect()
}
