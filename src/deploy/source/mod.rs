//! Ties each service to the code that it runs.

mod builds;
mod context;
mod manifest;
mod packages;
mod undeployed;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::container::Container;
use super::dockerfile::{self, Build, Image};
use super::scripts::Line;
use super::{Deployment, Plan, images};
use crate::files::{self, Files, path};
use crate::model::{GapKind, Gaps, HOLE, Service, ServiceKind, Source};
pub use manifest::applied_scripts;
use packages::Packages;

/// Docker refuses a longer one.
const LONGEST_IMAGE_NAME: usize = 255;

pub struct Sources<'a> {
    files: &'a Files,
    packages: Packages<'a>,
    /// How each image that a build file names is built, by its repository and by its short name.
    builds: BTreeMap<String, Build>,
    /// The folders that hold a Dockerfile or a package, by their plain names.
    folders: BTreeMap<String, Vec<&'a str>>,
    /// The build of the only image that can be the repository's own.
    only_build: Option<Build>,
    /// Many services and variants share a build.
    images: Mutex<FxHashMap<Build, Arc<Image>>>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(plans: &[Plan], scripts: &[Line], files: &'a Files, gaps: &Gaps) -> Self {
        let packages = Packages::new(files);
        let services = || plans.iter().flat_map(|plan| &plan.services);
        let in_compose =
            services().filter_map(|(service, container)| service.image.clone().zip(container.build.clone()));
        let by_service =
            services().filter_map(|(service, container)| Some((service_key(&service.name), container.build.clone()?)));
        let mut builds = BTreeMap::new();
        for (image, build) in in_compose.chain(builds::declared(scripts, files, gaps)) {
            builds.entry(images::repository(&image)).or_insert_with(|| build.clone());
            builds.entry(short_key(&image)).or_insert(build);
        }
        for (name, mut build) in by_service {
            // Another deployment of the same service doesn't run the stage made for development.
            build.target.take_if(|target| ["dev", "local", "debug"].iter().any(|start| target.starts_with(start)));
            builds.entry(name).or_insert(build);
        }

        let is_dockerfile =
            |file: &&str| matches!(path::file_name(file), "Dockerfile" | "Containerfile") && files::is_own(file);
        let dockerfiles: Vec<&str> =
            files.all().map(|(_, file)| file).filter(is_dockerfile).map(path::parent).collect();
        let mut folders = BTreeMap::<_, Vec<_>>::new();
        for folder in dockerfiles.iter().copied().chain(packages.folders()).collect::<BTreeSet<_>>() {
            folders.entry(plain(own_name(folder))).or_default().push(folder);
        }
        let own_images = services().filter_map(|(service, _)| service.image.as_deref());
        let own_images: BTreeSet<_> =
            own_images.filter(|image| !images::is_well_known(image)).map(images::repository).collect();
        let candidates = if dockerfiles.is_empty() { packages.folders().collect() } else { dockerfiles };
        let is_only = own_images.len() == 1
            && candidates.len() == 1
            && services().all(|(_, container)| container.build.is_none());
        let only_build = is_only.then(|| context::guessed_build(candidates[0], &packages, files));
        Self { files, packages, builds, folders, only_build, images: Mutex::default() }
    }

    /// Sets the service's source, and gives what its image holds. `chosen` is a folder that the user named.
    pub fn tie(&self, service: &mut Service, container: &Container, chosen: Option<&str>, gaps: &Gaps) -> Arc<Image> {
        let chosen_build = chosen.map(|folder| Build::new(folder.into(), None, self.files));
        let build = container
            .build
            .clone()
            .or(chosen_build)
            .or_else(|| self.former_build(container))
            .or_else(|| self.build_of(service));
        let build = build.filter(|build| self.files.is_folder(&build.context));
        let image = build.as_ref().map(|build| self.image(build, gaps)).unwrap_or_default();
        let folder = chosen.map(String::from).or_else(|| match &build {
            Some(build) => Some(self.code_folder(build, &image, &service.name)),
            None => self.bound_folder(service, container),
        });
        let is_own = container.build.is_some() || !service.image.as_deref().is_some_and(images::is_well_known);
        if let (None, true, Some(span)) = (&folder, is_own, service.span) {
            gaps.add(GapKind::Source, span, format!("no source was found for {}", service.name));
        }
        let is_ready_made =
            image.base.as_deref().and_then(images::kind).is_some_and(|kind| kind != ServiceKind::Service);
        service.source = folder.map(|folder| {
            let bound =
                container.binds.iter().map(|bind| &bind.from).filter(|from| packages::holds_code(self.files, from));
            let inputs = image.inputs.iter().chain(bound).filter(|_| !is_ready_made);
            // Mounted code is compiled where the container runs.
            let in_place =
                container.working_folder.iter().filter(|_| image.compiled.is_empty() && !container.binds.is_empty());
            let is_go = image.base.as_deref().or(service.image.as_deref()).is_some_and(|base| base.contains("golang"));
            let compiled = image.compiled.iter().chain(in_place.filter(|_| is_go)).cloned().collect();
            Source { shared: self.shared(&folder, inputs), folder, compiled }
        });
        image
    }

    /// The code that no deployment runs, as a variant of its own.
    pub fn undeployed(&self, deployments: &[Deployment]) -> Option<Deployment> {
        self.packages.undeployed(deployments)
    }

    /// An overlay's new name for an image is often one that no build file knows.
    fn former_build(&self, container: &Container) -> Option<Build> {
        let declared = |image: &String| self.builds.get(&images::repository(image)).cloned();
        let by_folder =
            |image: &String| self.named_folder(&images::short_name(image)).filter(|_| !images::is_well_known(image));
        container.former_images.iter().find_map(|image| declared(image).or_else(|| by_folder(image)))
    }

    fn image(&self, build: &Build, gaps: &Gaps) -> Arc<Image> {
        let images = || self.images.lock().unwrap_or_else(PoisonError::into_inner);
        let known = images().get(build).cloned();
        known.unwrap_or_else(|| {
            let image = Arc::new(dockerfile::read(build, self.files, gaps).unwrap_or_default());
            images().insert(build.clone(), image.clone());
            image
        })
    }

    fn build_of(&self, service: &Service) -> Option<Build> {
        let image = service.image.as_deref().unwrap_or("");
        let declared = self.builds.get(&images::repository(image)).filter(|_| !image.is_empty());
        if images::is_well_known(image) {
            return declared.cloned();
        }
        let short = images::short_name(image);
        let declared = declared.or_else(|| self.builds.get(&short_key(image)).filter(|_| !short.contains(HOLE)));

        let by_name = |name: &str| self.builds.get(&service_key(name)).cloned().or_else(|| self.named_folder(name));
        let (own, suffix) = (plain(&service.name), |part: &str| short.ends_with(part));
        let is_namesake = |part: &&str| plain(part).contains(&own) || suffix(part) && own.contains(&plain(part));
        let parts = parts(&short).into_iter().filter(is_namesake);
        (declared.cloned())
            .or_else(|| [short.as_str(), &service.name].into_iter().chain(parts).find_map(by_name))
            .or_else(|| self.only_build.clone())
            .or_else(|| self.root_build(image))
    }

    /// An image that is named after the repository, as its own manifest or Dockerfile writes that name.
    fn root_build(&self, image: &str) -> Option<Build> {
        let repository = images::repository(image).to_ascii_lowercase();
        let mut parts = repository.rsplit('/');
        let (name, owner) = (parts.next()?, parts.next()?);
        let build = Build::new(String::new(), None, self.files);
        let own =
            manifest::NAMES.iter().chain(&["Dockerfile", "Containerfile"]).filter_map(|file| self.files.find(file));
        let page = format!("github.com/{owner}/{name}");
        let names_it = |text: String| {
            text.split(&page).skip(1).any(|rest| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '-'))
        };
        (build.dockerfile.is_some() && own.map(|file| self.files.text(file).to_ascii_lowercase()).any(names_it))
            .then_some(build)
    }

    fn named_folder(&self, name: &str) -> Option<Build> {
        let folders = self.folders.get(&plain(name)).filter(|_| !plain(name).is_empty())?;
        let builds = folders.iter().map(|folder| context::guessed_build(folder, &self.packages, self.files));
        builds.min_by_key(|build| (packages::is_aside(&build.context), build.dockerfile.is_none(), build.context.len()))
    }

    /// Code that is mounted into an image which only runs it.
    fn bound_folder(&self, service: &Service, container: &Container) -> Option<String> {
        let binds = container.binds.iter().filter(|bind| packages::holds_code(self.files, &bind.from));
        let bind = binds.min_by_key(|bind| {
            (container.working_folder.as_ref() != Some(&bind.to), !self.packages.is_at(&bind.from))
        })?;
        let below = container.working_folder.as_ref().and_then(|folder| path::strip(folder, &bind.to));
        let working =
            below.and_then(|below| path::join(&bind.from, below)).filter(|folder| self.packages.is_at(folder));
        let folder = if self.files.find(&bind.from).is_some() { path::parent(&bind.from) } else { &bind.from };
        service.image.as_deref().and_then(images::kind).is_none().then(|| working.unwrap_or(folder.into()))
    }

    /// What goes into the image from outside `folder`, with the repository's packages that it depends on.
    fn shared<'b>(&self, folder: &str, inputs: impl Iterator<Item = &'b String>) -> Vec<String> {
        let all: BTreeSet<String> = inputs.cloned().chain(self.packages.needed_by(folder)).collect();
        let is_apart = |input: &&String| path::strip(input, folder).is_none() && path::strip(folder, input).is_none();
        let apart: BTreeSet<&str> = all.iter().filter(is_apart).map(String::as_str).collect();
        let is_outermost = |input: &&str| !path::ancestors(input).skip(1).any(|above| apart.contains(above));
        apart.iter().copied().filter(is_outermost).map(String::from).collect()
    }
}

/// Each run of words in a name, the longest first: `shop-cart-native` holds `shop-cart`.
fn parts(name: &str) -> Vec<&str> {
    if name.len() > LONGEST_IMAGE_NAME {
        return Vec::new();
    }
    let breaks = || name.match_indices(['-', '_', '.']).map(|(offset, _)| offset);
    let starts = breaks().map(|offset| offset + 1).chain([0]);
    let mut parts: Vec<&str> =
        starts.flat_map(|start| breaks().chain([name.len()]).filter_map(move |end| name.get(start..end))).collect();
    parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
    parts
}

fn short_key(image: &str) -> String {
    format!("image {}", images::short_name(image))
}

fn service_key(name: &str) -> String {
    format!("service {}", plain(name))
}

/// A folder called `src` goes by the name of the one above.
fn own_name(folder: &str) -> &str {
    path::file_name(folder.strip_suffix("/src").unwrap_or(folder))
}

/// A name without its letter case and punctuation.
fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
