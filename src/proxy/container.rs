//! What a proxy can see when it starts: its files, its command and the services around it.

use std::collections::BTreeMap;

use super::Format;
use super::variables::{self, Style};
use crate::deploy::Deployment;
use crate::files::{Files, path};
use crate::model::{Content, Gaps, Mount, Service, ServiceId, Span, Text, Variant};
use crate::syntax::yaml::{self, Node};
use crate::syntax::{Allowance, Document, shell};

/// Extensions that say a file is filled in before it is used.
const TEMPLATE_MARKS: &[&str] = &["template", "tmpl", "tpl", "dist"];

pub struct Container<'a> {
    pub variant: &'a Variant,
    pub resources: &'a [Node],
    pub id: ServiceId,
    pub service: &'a Service,
    pub files: &'a Files,
    pub gaps: &'a Gaps,
    pub allowance: Allowance<'a>,
    /// The file to start from, where no command or usual place decides it.
    pub given: Option<&'a Mount>,
    format: &'a Format,
    /// Values that its start scripts give to variables that the environment doesn't set.
    script_defaults: BTreeMap<String, Text>,
}

impl<'a> Container<'a> {
    pub fn new(
        deployment: &'a Deployment,
        id: ServiceId,
        format: &'a Format,
        files: &'a Files,
        gaps: &'a Gaps,
    ) -> Self {
        let Deployment { variant, resources, .. } = deployment;
        let service = &variant.services[id];
        let scripts = service.mounts.iter().filter(|mount| matches!(path::extension(&mount.path), "sh" | "envsh"));
        let script_defaults =
            scripts.flat_map(|script| variables::defaults(&Document::of_content(&script.content, files))).collect();
        let allowance = Allowance::new(gaps);
        Self { variant, resources, id, service, files, gaps, allowance, given: None, format, script_defaults }
    }

    pub fn starting_from_last_file(self) -> Self {
        Self { given: self.service.mounts.last(), ..self }
    }

    pub fn variable(&self, name: &str) -> Option<&Text> {
        self.service.environment.values.get(name).or(self.script_defaults.get(name))
    }

    /// Each value that the command gives to any of these options.
    pub fn options(&self, names: &[&str]) -> Vec<&'a str> {
        shell::option_values(&self.service.command, |word| &word.value, names).collect()
    }

    /// The file at this path, or the one that a start script would make it from.
    pub fn file(&self, wanted: &str) -> Option<&'a Mount> {
        let mounts = self.service.mounts.iter().rev();
        let has_name = |mount: &&Mount| untemplated(&mount.path) == untemplated(wanted);
        let same_folder = |mount: &&Mount| path::parent(&mount.path) == path::parent(wanted);
        let exact = mounts.clone().find(|mount| mount.path == wanted);
        exact.or_else(|| mounts.clone().filter(has_name).max_by_key(same_folder))
    }

    /// The files that a pattern names, in order; failing that, their like in a folder of the same name elsewhere.
    pub fn matching(&self, pattern: &str) -> Vec<&'a Mount> {
        let (folder, name) = (path::file_name(path::parent(pattern)), path::file_name(pattern));
        let found = glob(&self.service.mounts, pattern);
        if found.is_empty() && !folder.is_empty() {
            glob(&self.service.mounts, &format!("**/{folder}/{name}"))
        } else {
            found
        }
    }

    /// The file that `options` name, else the first of `usual` that is there, else one known by its content.
    pub fn main_file(&self, options: &[&str], usual: &[&str]) -> Option<Mount> {
        self.named_file(options, usual).cloned().or_else(|| self.recognised())
    }

    pub fn named_file(&self, options: &[&str], usual: &[&str]) -> Option<&'a Mount> {
        let mut paths = self.options(options).into_iter().chain(usual.iter().copied());
        self.given.or_else(|| paths.find_map(|path| self.file(path)))
    }

    /// The likeliest configuration among its files, else in its build folder.
    pub fn recognised(&self) -> Option<Mount> {
        let folder = self.service.source.iter().flat_map(|source| {
            let own = |(_, path): &(_, &str)| path::parent(path) == source.folder;
            self.files.under(&source.folder).filter(own)
        });
        let built = folder.map(|(file, path)| Mount { path: format!("/{path}"), content: Content::File(file) });
        let mounted = self.configurations(self.service.mounts.iter().cloned()).into_iter().next();
        // Of several files that nothing places in the container, any could be the wrong one.
        mounted.or_else(|| <[Mount; 1]>::try_from(self.configurations(built)).ok().map(|[only]| only))
    }

    /// Those that look like its configuration, the likeliest first.
    fn configurations(&self, mounts: impl Iterator<Item = Mount>) -> Vec<Mount> {
        let is_in_command = |name: &str| {
            self.service.command.iter().flat_map(|word| word.value.split([' ', '/', '\n'])).any(|word| word == name)
        };
        let recognised = mounts.filter(|mount| {
            may_configure(&mount.path) && (self.format.recognises)(path::file_name(&mount.path), self.text(mount))
        });
        let mut found: Vec<Mount> = recognised.collect();
        found.sort_by_key(|mount| (!is_in_command(path::file_name(&mount.path)), mount.path.len()));
        found
    }

    pub fn text<'m>(&'m self, mount: &'m Mount) -> &'m str {
        match &mount.content {
            Content::File(file) => self.files.text(*file),
            Content::Inline(text) => &text.value,
        }
    }

    /// A name as the file has it. With its variables filled in, it could differ from one variant to the next.
    pub fn as_written(&self, span: Span) -> &'a str {
        self.files.text(span.file).get(span.range()).unwrap_or("")
    }

    /// A file with its variables filled in.
    pub fn open(&self, mount: &Mount, style: Style) -> Document {
        if let Content::File(file) = mount.content {
            self.files.read(file, self.gaps);
        }
        variables::fill(
            &Document::of_content(&mount.content, self.files),
            style,
            |name| self.variable(name),
            &self.allowance,
        )
    }

    pub fn yaml(&self, mount: &Mount, style: Style) -> Option<Node> {
        yaml::read_document(&self.open(mount, style), self.gaps).into_iter().next()
    }
}

pub fn glob<'m>(mounts: &'m [Mount], pattern: &str) -> Vec<&'m Mount> {
    // Compiling the pattern is most of the cost.
    if mounts.is_empty() {
        return Vec::new();
    }
    let glob = globset::GlobBuilder::new(pattern).literal_separator(true).build();
    let Ok(matcher) = glob.map(|glob| glob.compile_matcher()) else { return Vec::new() };
    let by_path: BTreeMap<&str, &Mount> = mounts.iter().map(|mount| (&*mount.path, mount)).collect();
    by_path.into_values().filter(|mount| matcher.is_match(&mount.path)).collect()
}

/// Rules out, by its name alone, a file that no proxy is configured with.
pub fn may_configure(path: &str) -> bool {
    let mut parts = path::file_name(path).split('.');
    let first = parts.next().unwrap_or("").to_ascii_lowercase();
    let is_config =
        |part: &str| ["conf", "cfg", "yaml", "yml", "toml", "json"].contains(&part) || TEMPLATE_MARKS.contains(&part);
    let is_prose = matches!(path::extension(path), "md" | "txt" | "rst" | "bak" | "orig" | "sh");
    !is_prose && (first.starts_with("caddyfile") || path.ends_with(".caddyfile") || parts.any(is_config))
}

fn untemplated(path: &str) -> Vec<&str> {
    path::file_name(path).split('.').filter(|part| !TEMPLATE_MARKS.contains(part)).collect()
}
