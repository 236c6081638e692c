//! Settings pass from `http` to `server` to `location`, each on its own.

use crate::files::path;
use crate::model::Setting;
use crate::proxy::container::Container;
use crate::syntax::directives::Directive;

/// Files that images and certificate tools bring. They set no timeout or retry.
const STOCK_FILES: &[&str] = &["mime", "_params", "fastcgi", "ssl", "tls", "resolver"];

/// The blocks around a place, outermost first.
#[derive(Clone)]
pub struct Scope<'a>(Vec<&'a Directive>);

impl<'a> Scope<'a> {
    pub fn new(block: &'a Directive) -> Self {
        Self(vec![block])
    }

    pub fn enter(&self, block: &'a Directive) -> Self {
        Self(self.0.iter().copied().chain([block]).collect())
    }

    pub fn block(&self) -> &'a Directive {
        self.0[self.0.len() - 1]
    }

    /// `http` or `stream`.
    pub fn top(&self) -> &'a Directive {
        self.0[0]
    }

    /// The scope of the `server` that it lies in.
    pub fn server(&self) -> Self {
        Self(self.0.iter().copied().take(2).collect())
    }

    pub fn get(&self, name: &str) -> Option<&'a Directive> {
        self.0.iter().rev().find_map(|block| block.get(name))
    }

    /// All directives of this name, from the innermost block that has any.
    pub fn all(&self, name: &str) -> Vec<&'a Directive> {
        let block = self.0.iter().rev().find(|block| block.get(name).is_some());
        block.map_or(Vec::new(), |block| block.all(name).collect())
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(|directive| directive.has("on"))
    }

    /// Unknown if a file that the repository doesn't hold could decide it.
    pub fn setting<T>(&self, name: &str, read: impl FnOnce(&str) -> Option<T>) -> Setting<T> {
        let is_stock =
            |include: &&Directive| STOCK_FILES.iter().any(|word| path::file_name(include.arg(0)).contains(word));
        let decides =
            |block: &&'a Directive| block.get(name).or(block.all("include").find(|include| !is_stock(include)));
        match self.0.iter().rev().find_map(decides) {
            Some(directive) if directive.name == name => directive.setting(read),
            Some(include) => Setting::Unknown(include.span.into()),
            None => Setting::Unset,
        }
    }

    /// Names the place, such as `example.com location /api/`.
    pub fn symbol(&self, container: &Container) -> String {
        let words = self.0.iter().flat_map(|block| match block.name.as_str() {
            "server" => block
                .get("server_name")
                .into_iter()
                .filter_map(|name| Some(container.as_written(name.args.first()?.origin.span)))
                .collect(),
            "location" | "if" => std::iter::once(block.name.as_str()).chain(block.words()).collect(),
            _ => Vec::new(),
        });
        words.collect::<Vec<_>>().join(" ")
    }
}
