//! Finds the build of an image that no build file names, by what the image and its service are called.

use std::collections::{BTreeMap, BTreeSet};

use super::context::holds_code;
use super::{Sources, service_key};
use crate::deploy::dockerfile::Build;
use crate::deploy::images;
use crate::files::{self, path};
use crate::model::{FileId, Service};
use crate::packages::{Ecosystem, Packages};

/// Docker refuses a longer one.
const LONGEST_IMAGE_NAME: usize = 255;

/// What an image may be named after. Each key is a plain name.
#[derive(Default)]
pub(super) struct Namesakes<'a> {
    /// The folders that hold a Dockerfile or a package, by their own names and their packages'.
    pub folders: BTreeMap<String, Vec<&'a str>>,
    /// `Dockerfile.NAME` and `NAME.Dockerfile`, under the name of the package around them followed by that name.
    dockerfiles: BTreeMap<String, FileId>,
    /// The folders of Go programs, under their own name, and under their module's followed by it.
    pub go_programs: BTreeMap<String, &'a str>,
}

impl<'a> Namesakes<'a> {
    pub fn new(packages: &Packages<'a>) -> Self {
        let (mut namesakes, files) = (Self::default(), packages.files);
        let mut folders: BTreeSet<&str> = packages.folders().collect();
        let product = |folder: &str| {
            let package = packages.main(packages.folder_around(folder)?)?;
            Some(plain(path::file_name(&packages.service_name(package.folder, Some(package)))))
                .filter(|_| package.manifest.name.is_some())
        };
        for (file, name) in files.all() {
            let folder = path::parent(name);
            match dockerfile_suffix(name) {
                Some(_) if !files::is_own(name) => {}
                Some("") => drop(folders.insert(folder)),
                Some(suffix) => drop(
                    namesakes.dockerfiles.entry(product(folder).unwrap_or_default() + &plain(suffix)).or_insert(file),
                ),
                None if is_go_program(name, file, packages) => {
                    let own = plain(path::file_name(folder));
                    namesakes.go_programs.entry(product(folder).unwrap_or_default() + &own).or_insert(folder);
                    namesakes.go_programs.entry(own).or_insert(folder);
                }
                None => {}
            }
        }
        for folder in folders {
            let declared = packages.in_folder(folder).iter().filter(|package| package.manifest.name.is_some());
            let declared = declared.map(|package| plain(&packages.service_name(folder, Some(package))));
            for name in declared.chain([plain(own_name(folder))]).collect::<BTreeSet<_>>() {
                namesakes.folders.entry(name).or_default().push(folder);
            }
        }
        namesakes
    }
}

/// What a Dockerfile's name has beside that word.
pub fn dockerfile_suffix(file: &str) -> Option<&str> {
    let name = path::file_name(file);
    if name.ends_with(".dockerignore") || files::language_of(name).is_some() {
        return None;
    }
    let after = name.strip_prefix("Dockerfile").or(name.strip_prefix("Containerfile"));
    after.or(name.strip_suffix(".Dockerfile")).or(name.strip_suffix(".dockerfile"))
}

fn is_go_program(name: &str, file: FileId, packages: &Packages) -> bool {
    let is_in_cmd = path::file_name(path::parent(path::parent(name))) == "cmd";
    is_in_cmd && name.ends_with(".go") && files::is_own(name) && packages.files.text(file).contains("\nfunc main()")
}

impl Sources<'_> {
    pub(super) fn build_by_name(&self, service: &Service, image: &str) -> Option<Build> {
        let (short, own) = (images::short_name(image), plain(&service.name));
        let as_service = |name: &str| self.builds.get(&service_key(name)).cloned();
        let by_name = |name: &str| as_service(name).or_else(|| self.named_folder(name));
        let is_namesake =
            |part: &&str| plain(part).contains(&own) || short.ends_with(part) && own.contains(&plain(part));
        // A service that only shares a word with the image says less than a folder with a Dockerfile does.
        let by_part =
            |part: &str| self.named_folder(part).filter(|build| build.dockerfile.is_some()).or_else(|| by_name(part));
        let whole = by_name(&short);
        if whole.as_ref().is_some_and(|build| build.dockerfile.is_some()) {
            return whole;
        }
        let mut parts = parts(&short).into_iter();
        let is_anothers = self.beside_builds.contains(&(service.name.clone(), images::repository(image)));
        (self.namesakes.dockerfiles.get(&plain(&short)).map(|file| self.guessed_build(*file)))
            .or(whole)
            .or_else(|| as_service(&service.name).filter(|_| !is_anothers))
            .or_else(|| self.go_program(&short))
            .or_else(|| self.named_folder(&service.name))
            .or_else(|| parts.clone().filter(is_namesake).find_map(by_part))
            .or_else(|| self.only_build.clone())
            .or_else(|| {
                parts.find_map(|part| self.go_program(part).filter(|_| is_namesake(&part) && self.is_own_image(image)))
            })
            .or_else(|| self.root_build(image))
    }

    fn go_program(&self, name: &str) -> Option<Build> {
        let folder = self.namesakes.go_programs.get(&plain(name))?;
        let module = self.packages.around(folder, Ecosystem::Go)?;
        let program = Some(format!("/{}", path::strip(folder, module.folder)?));
        Some(Build { context: module.folder.into(), program, ..Build::default() })
    }

    /// Whether the image's owner is that of one of the repository's Go modules.
    fn is_own_image(&self, image: &str) -> bool {
        let repository = images::repository(image);
        let owner = format!("/{}/", path::file_name(path::parent(&repository)));
        self.packages
            .all()
            .any(|package| package.manifest.name.as_ref().is_some_and(|name| name.to_lowercase().contains(&owner)))
    }

    /// An image that is named after the repository, as its own manifest or Dockerfile writes that name.
    fn root_build(&self, image: &str) -> Option<Build> {
        let repository = images::repository(image);
        let mut parts = repository.rsplit('/');
        let (name, owner) = (parts.next()?, parts.next()?);
        let build = Build::new(String::new(), None, self.files);
        let own = self.packages.in_folder("").iter().map(|package| package.file).chain(build.dockerfile);
        let page = format!("github.com/{owner}/{name}");
        let names_it = |file: FileId| {
            let text = self.files.text(file).to_ascii_lowercase();
            text.split(&page).skip(1).any(|rest| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '-'))
        };
        // Where another image has the root package's name, that page is a dependency's.
        let is_taken = self.is_root_deployed
            && !self
                .packages
                .in_folder("")
                .iter()
                .any(|root| plain(name).contains(&plain(&self.packages.service_name("", Some(root)))));
        (build.dockerfile.is_some() && !is_taken && own.into_iter().any(names_it)).then_some(build)
    }

    pub(super) fn named_folder(&self, name: &str) -> Option<Build> {
        let name = plain(name);
        let folders = self.namesakes.folders.get(&name).filter(|_| !name.is_empty())?;
        let build_in = |folder: &&str| {
            let own = Build::new(folder.to_string(), None, self.files);
            match own.dockerfile {
                Some(file) => Some(self.guessed_build(file)),
                // A library that is named after a product is most often its client.
                None => (!self.packages.is_library(folder) || self.may_be_started(folder)).then_some(own),
            }
        };
        let rank = |build: &Build| {
            let has_no_code = !holds_code(self.files, &build.context);
            (files::is_aside(&build.context), build.dockerfile.is_none(), has_no_code, build.context.len())
        };
        folders.iter().filter_map(build_in).min_by_key(rank)
    }

    /// An all-in-one build depends on programs.
    fn may_be_started(&self, folder: &str) -> bool {
        self.packages
            .main(folder)
            .is_some_and(|own| own.ecosystem != Ecosystem::Node || !own.manifest.json["scripts"]["start"].is_null())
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

/// A folder called `src` goes by the name of the one above.
pub(super) fn own_name(folder: &str) -> &str {
    path::file_name(folder.strip_suffix("/src").unwrap_or(folder))
}

/// A name without its letter case and punctuation.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
