//! Configuration made of directives and blocks: nginx, Caddyfile, HAProxy and Apache.

mod dialects;
mod tokens;

pub use dialects::{apache, caddyfile, haproxy, nginx};

use crate::model::{Origin, Setting, Span, Text};

#[derive(Clone, Debug)]
pub struct Directive {
    pub name: String,
    pub args: Vec<Text>,
    /// From its name to its last argument.
    pub span: Span,
    pub block: Option<Vec<Directive>>,
}

impl Directive {
    /// The argument at `index`, or nothing.
    pub fn arg(&self, index: usize) -> &str {
        self.args.get(index).map_or("", |arg| &arg.value)
    }

    pub fn words(&self) -> impl Iterator<Item = &str> + Clone {
        self.args.iter().map(|arg| arg.value.as_str())
    }

    pub fn has(&self, word: &str) -> bool {
        self.words().any(|given| given == word)
    }

    /// The value of an argument of the form `key=value`.
    pub fn parameter(&self, key: &str) -> Option<Text> {
        self.args.iter().find_map(|arg| {
            let (name, value) = arg.value.split_once('=')?;
            name.eq_ignore_ascii_case(key).then(|| Text::new(value, arg.origin.clone()))
        })
    }

    pub fn children(&self) -> &[Directive] {
        self.block.as_deref().unwrap_or_default()
    }

    pub fn all<'a>(&'a self, name: &str) -> impl DoubleEndedIterator<Item = &'a Directive> {
        self.children().iter().filter(move |child| child.name == name)
    }

    /// The last child with this name.
    pub fn get(&self, name: &str) -> Option<&Directive> {
        self.all(name).next_back()
    }

    /// Every directive inside it, at any depth, in the order written.
    pub fn descendants(&self) -> Vec<&Directive> {
        self.children().iter().flat_map(|child| std::iter::once(child).chain(child.descendants())).collect()
    }

    /// Its last argument as a setting, placed at the whole directive.
    pub fn setting<T>(&self, read: impl FnOnce(&str) -> Option<T>) -> Setting<T> {
        let last = self.args.last();
        let via = last.map(|arg| arg.origin.via.clone()).unwrap_or_default();
        Setting::read(last.and_then(Text::known).and_then(read), Origin { span: self.span, via })
    }

    /// The setting that the child with this name makes.
    pub fn child_setting<T>(&self, name: &str, read: impl FnOnce(&str) -> Option<T>) -> Setting<T> {
        self.get(name).map_or(Setting::Unset, |child| child.setting(read))
    }

    pub fn block_of(name: &str, span: Span, children: Vec<Directive>) -> Self {
        Self { name: name.into(), args: Vec::new(), span, block: Some(children) }
    }
}
