//! Tells a server's files from a browser's, and from scripts that people run by hand.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::imports::{self, specifiers, uses};
use super::memory::{OfFile, OfSource};
use crate::code::program::purpose;
use crate::code::program::scan::Scan;
use crate::files::{self, path};
use crate::model::{FileId, Unread};
use crate::packages::Ecosystem;

/// A server hands out what is in these as it is.
const SERVED_FOLDERS: &[&str] = &["static", "public", "assets", "www", "browser"];
/// These hold a page's parts, in a package that has pages.
const PAGE_FOLDERS: &[&str] = &["components", "hooks", "views"];
const BROWSER_PACKAGES: &[&str] =
    &["react", "react-native", "vue", "svelte", "@angular/core", "solid-js", "preact", "vite", "electron", "next"];
const SERVER_PACKAGES: &[&str] = &["express", "fastify", "koa", "hono", "@nestjs/core", "@nestjs/common", "@hapi/hapi"];
/// No browser can load these.
const SERVER_MODULES: &[&str] =
    &["fs", "fs/promises", "http", "https", "net", "os", "child_process", "server-only", "next/server", "next/headers"];

fn has_directive(text: &str, directive: &str) -> bool {
    files::after_header(text).strip_prefix(['"', '\'']).is_some_and(|rest| rest.starts_with(directive))
}

pub fn is_client_component(scan: &Scan, file: FileId) -> bool {
    let text = scan.files.text(file);
    let read = || has_directive(text, "use client") || text.contains("useEffect(") || text.contains("useSWR");
    *OfFile::of(scan, file).is_client_component.get_or_init(read)
}

fn needs_server(scan: &Scan, file: FileId) -> bool {
    let text = scan.files.text(file);
    let is_servers =
        |name: &str| name.starts_with("node:") || SERVER_MODULES.contains(&name) || SERVER_PACKAGES.contains(&name);
    scan.files.path(file).contains(".server.")
        || has_directive(text, "use server")
        || specifiers(scan, file).any(is_servers)
}

pub fn looks_like_browser_code(scan: &Scan, file: FileId) -> bool {
    static BROWSER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(concat!(
            r"(?-u)[\s(!=]window\.[a-z]\w+[.(\s]|document\.(?:createElement|querySelector|getElement|body|add)",
            r"|localStorage|HTML\w*Element|(?:Clipboard|Drag|Mouse|Keyboard)Event|clipboardData|FileReader",
        ))
        .expect("a valid pattern")
    });
    matches!(path::extension(scan.files.path(file)), "jsx" | "tsx")
        || *OfFile::of(scan, file).uses_page.get_or_init(|| BROWSER.is_match(scan.files.text(file)))
            && !needs_server(scan, file)
}

/// The files that the package's HTML pages load, and those of them that the pages name.
fn bundled(scan: &Scan) -> (FxHashSet<FileId>, Vec<FileId>) {
    static SCRIPT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"<script[^>]* src=["']/?([^"']+)"#).expect("a valid pattern"));
    let mut pending = Vec::new();
    for (page, name) in scan.files.under(&scan.source.folder).filter(|(_, name)| path::file_name(name) == "index.html")
    {
        let scripts = SCRIPT.captures_iter(scan.files.text(page));
        pending
            .extend(scripts.filter_map(|found| imports::source_at(scan, &path::join(path::parent(name), &found[1])?)));
    }
    let (mut found, named) = (FxHashSet::default(), pending.clone());
    while let Some(file) = pending.pop() {
        if found.insert(file) {
            pending.extend(imports::dependencies(scan, file));
        }
    }
    (found, named)
}

/// A page loads it, or it lies among the files that a page loads, in a folder where no server starts.
fn is_in_bundle(scan: &Scan, file: FileId) -> bool {
    let top = |file: FileId| Some(scan.relative(file).split_once('/')?.0.to_string());
    let find = || {
        let (files, named) = bundled(scan);
        (files, named.into_iter().filter_map(top).collect::<FxHashSet<String>>())
    };
    let (files, folders) = OfSource::of(scan).bundle.get_or_init(find);
    let is_pages_folder = |folder: String| {
        folders.contains(&folder) && scan.entries.iter().all(|entry| top(*entry).as_ref() != Some(&folder))
    };
    files.contains(&file) || scan.is_started() && top(file).is_some_and(is_pages_folder) && !needs_server(scan, file)
}

/// For a file that no entry leads to.
pub fn why_left_out(scan: &Scan, file: FileId) -> Option<Unread> {
    let (relative, text) = (scan.relative(file), scan.files.text(file));
    if relative.contains(".config.") && !relative.contains('/') || path::file_name(relative).starts_with('.') {
        return Some(Unread::Tool);
    }
    if is_for_browser(scan, file) {
        return Some(Unread::Browser);
    }
    // Nothing can load a file for what it exports if it exports nothing.
    let is_script = text.starts_with("#!") || !text.contains("export");
    (is_script && scan.is_started() && !purpose::stays_up(text)).then_some(Unread::Tool)
}

fn is_for_browser(scan: &Scan, file: FileId) -> bool {
    let is_in = |names: &[&str]| path::parent(scan.relative(file)).split('/').any(|folder| names.contains(&folder));
    if has_directive(scan.files.text(file), "use server") {
        return false;
    }
    if is_in(SERVED_FOLDERS) || looks_like_browser_code(scan, file) {
        return true;
    }
    // Beside a program in another language, JavaScript is most often its pages'.
    let is_node_package = scan.packages.main(&scan.source.folder).is_some_and(|own| own.ecosystem == Ecosystem::Node);
    let is_guest = !is_node_package && scan.is_remainder;
    let has_pages = uses(scan, BROWSER_PACKAGES) || !is_node_package;
    // A command that only runs a bundler on its settings starts no server.
    let starts_nothing = scan.entries.iter().all(|entry| path::file_name(scan.files.path(*entry)).contains(".config."));
    // Under a folder that is mounted whole, the file's own package says what it is.
    let own = scan.packages.around(path::parent(scan.files.path(file)), Ecosystem::Node);
    let needs = |names: &[&str]| {
        uses(scan, names)
            || !is_node_package
                && own.is_some_and(|own| names.iter().any(|name| own.manifest.dependency(name).is_some()))
    };
    let only_for_development =
        |name: &&str| own.and_then(|own| own.manifest.dependency(name)).is_some_and(|used| used.is_for_development);
    let serves = SERVER_PACKAGES.iter().any(|name| needs(&[name]) && !only_for_development(name));
    let is_web_page = needs(BROWSER_PACKAGES) && !serves && starts_nothing;
    let is_suggested = is_guest || is_web_page || needs(&["next"]) || has_pages && is_in(PAGE_FOLDERS);
    is_in_bundle(scan, file) || is_suggested && !needs_server(scan, file)
}
