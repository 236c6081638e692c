//! A tree of files with its settings.

use std::path::PathBuf;

use crate::config::{self, Config};
use crate::files::{Files, Scope, Storage};

pub struct Project {
    pub scope: Scope,
    pub files: Files,
    pub config: Config,
    /// Reads all the code, not only what a search of its text says can matter.
    pub unfiltered: bool,
}

impl Project {
    /// There are several only when the paths are files of different projects.
    pub fn open_all(paths: &[PathBuf]) -> Result<Vec<Self>, String> {
        let open = |scope: Scope| Self::new(scope.files(config::FILE_NAME), scope);
        Scope::of(paths, config::FILE_NAME)?.into_iter().map(open).collect()
    }

    pub fn open(paths: &[PathBuf]) -> Result<Self, String> {
        let [project] = Self::open_all(paths)?.try_into().map_err(|_| "the files belong to different projects")?;
        Ok(project)
    }

    pub fn new(files: Files, scope: Scope) -> Result<Self, String> {
        let config = Config::read(&files)?;
        let files = files.keeping(|file| file == config::FILE_NAME || !config.exclude.cover(file));
        Ok(Self { scope, files, config, unfiltered: false })
    }

    /// A revision with no usable settings gets today's, so that adding them isn't taken for a change to the system.
    pub fn at_revision(&self, revision: &str) -> Result<Self, String> {
        let mut files = self.files.at_revision(&self.scope.root, revision)?;
        if files.find(config::FILE_NAME).is_none() || Config::read(&files).is_err() {
            let today = self.files.find(config::FILE_NAME).map_or("", |file| self.files.text(file));
            files = files.with(config::FILE_NAME.into(), Storage::Memory(today.into()));
        }
        Self::new(files, self.scope.clone())
    }
}
