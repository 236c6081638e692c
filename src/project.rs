//! A tree of files with its settings.

use std::path::{Path, PathBuf};

use crate::config::{self, Config, Settings};
use crate::files::{self, Files, Scope, Storage, path};
use crate::graph::Outline;
use crate::model::{Content, Service};

pub struct Project {
    pub scope: Scope,
    pub files: Files,
    pub config: Settings,
    /// Reads all the code, not only what a search of its text says can matter.
    pub unfiltered: bool,
    /// How many files the settings exclude.
    pub excluded: usize,
}

/// What many repositories share. Only the command line can name files outside the scanned folders.
#[derive(clap::Args, Default)]
pub struct Shared {
    /// Settings for all the scanned folders, under each one's own stormlint.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A file or folder of library models; can be repeated
    #[arg(long, value_name = "PATH")]
    models: Vec<PathBuf>,
}

impl Shared {
    fn add_to(&self, scope: &mut Scope) -> Result<(), String> {
        let mut models = self.models.clone();
        if let Some(file) = &self.config {
            let (written, folder) = (Config::models_in(&files::read_named(file)?), file.parent().unwrap_or(file));
            models.extend(written.iter().map(|name| folder.join(name)));
            scope.shared_settings = scope.add_named(file)?.pop();
        }
        for path in &models {
            let names = scope.add_named(path)?;
            scope.shared_models.extend(names);
        }
        Ok(())
    }
}

impl Project {
    /// There are several only when the paths are files of different projects.
    pub fn open_all(paths: &[PathBuf], shared: &Shared) -> Result<Vec<Self>, String> {
        let (piped, paths): (Vec<PathBuf>, Vec<PathBuf>) =
            paths.iter().cloned().partition(|path| path == Path::new("-"));
        let mut scopes = Scope::of(&paths, config::FILE_NAME)?;
        match &mut scopes[..] {
            _ if piped.is_empty() => {}
            [scope] if !scope.is_narrowed() => scope.add_standard_input()?,
            _ => return Err("`-` goes with folders, not with files".into()),
        }
        scopes.into_iter().map(|scope| Self::on_disk(scope, shared)).collect()
    }

    /// The projects around the paths that a commit changes.
    pub fn open_changed(paths: &[PathBuf], shared: &Shared) -> Result<Vec<Self>, String> {
        Scope::of_changes(paths, config::FILE_NAME)?.into_iter().map(|scope| Self::on_disk(scope, shared)).collect()
    }

    fn on_disk(mut scope: Scope, shared: &Shared) -> Result<Self, String> {
        shared.add_to(&mut scope)?;
        Self::new(scope.files(config::FILE_NAME), scope)
    }

    pub fn open(paths: &[PathBuf], shared: &Shared) -> Result<Self, String> {
        let [project] =
            Self::open_all(paths, shared)?.try_into().map_err(|_| "the files belong to different projects")?;
        Ok(project)
    }

    pub fn new(files: Files, scope: Scope) -> Result<Self, String> {
        let config = Settings::read(&files, &scope)?;
        let present = files.all().count();
        let files = files.keeping(|file| !config.excludes(file) || scope.shared_models.iter().any(|name| name == file));
        let excluded = present - files.all().count();
        Ok(Self { excluded, scope, files: files.unpacking(), config, unfiltered: false })
    }

    /// A revision with no usable settings gets today's, so that adding them isn't taken for a change to the system.
    pub fn at_revision(&self, revision: &str) -> Result<Self, String> {
        let mut files = self.files.at_revision(&self.scope, config::FILE_NAME, revision)?;
        for name in self.scope.settings_files(config::FILE_NAME) {
            let (then, today) = (files.find(&name), self.files.find(&name).map(|file| self.files.text(file)));
            if then.map_or(today.is_some(), |file| Config::read(file, &files).is_err()) {
                files = files.with(name, Storage::Memory(today.unwrap_or("").into()));
            }
        }
        Self::new(files, self.scope.clone())
    }

    /// Among several scanned folders, those that give no service its code, its configuration or a setting.
    pub fn idle_folders(&self, outlines: &[Outline]) -> Vec<String> {
        if self.scope.folders.len() < 2 {
            return Vec::new();
        }
        let layers = outlines.iter().flat_map(|outline| &outline.variant.sidecars).flat_map(|route| &route.layers);
        let services = outlines.iter().flat_map(|outline| &outline.variant.services);
        let used = services.flat_map(|service| self.paths_of(service));
        let used: Vec<&str> = used.chain(layers.map(|layer| self.files.path(layer.span.file))).collect();
        self.scope.folder_names().filter(|folder| used.iter().all(|name| path::strip(name, folder).is_none())).collect()
    }

    fn paths_of<'a>(&'a self, service: &'a Service) -> impl Iterator<Item = &'a str> {
        let routes = service.behaviour.iter().flat_map(|behaviour| &behaviour.routes).map(|route| route.span);
        let origins = service.environment.values.values().map(|text| &text.origin).chain(service.replicas.origin());
        let settings = origins.flat_map(|origin| origin.via.iter().copied().chain([origin.span]));
        let mounted = service.mounts.iter().map(|mount| match &mount.content {
            Content::File(file) => *file,
            Content::Inline(text) => text.origin.span.file,
        });
        let files = routes.chain(settings).chain(service.span).map(|span| span.file).chain(mounted);
        files.map(|file| self.files.path(file)).chain(service.source.iter().map(|source| source.folder.as_str()))
    }
}
