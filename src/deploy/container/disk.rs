//! Which files of the repository a container holds, and where.

use std::collections::BTreeMap;

use crate::deploy::dockerfile::{Placement, container_path};
use crate::files::{Files, path};
use crate::model::{Content, Mount};
use crate::syntax::Document;

pub struct Disk<'a> {
    pub files: &'a Files,
    /// The later hides the earlier.
    pub placements: Vec<&'a Placement>,
    pub mounts: Vec<Mount>,
    pub source: Option<String>,
}

impl Disk<'_> {
    /// Adds to `mounts` each placed file, and the files of placed folders other than a program's own code.
    pub fn list_configuration(&mut self, is_ready_made: bool) {
        let mut mounts = BTreeMap::new();
        for Placement { from, to } in &self.placements {
            mounts.extend(self.files.find_placed(from).map(|file| (to.clone(), Content::File(file))));
            let is_configuration = to.split('/').any(|folder| folder == "etc" || folder.starts_with("conf"));
            if is_ready_made || is_configuration {
                mounts.extend(self.files.placed_under(from).filter_map(|(file, name)| {
                    Some((container_path(to, path::strip(name, from)?), Content::File(file)))
                }));
            }
        }
        mounts.extend(self.mounts.drain(..).map(|mount| (mount.path, mount.content)));
        self.mounts = mounts.into_iter().map(|(path, content)| Mount { path, content }).collect();
    }

    /// The file that a command running in `folder` means by `name`.
    pub fn open(&self, folder: &str, name: &str) -> Option<Document> {
        let on_path = ["/usr/local/bin", "/usr/bin", "/bin"].into_iter().filter(|_| !name.contains('/'));
        let placed = std::iter::once(folder).chain(on_path).find_map(|folder| self.at(&container_path(folder, name)));
        Some(Document::of_content(&placed.or_else(|| self.in_source(name))?, self.files))
    }

    fn at(&self, absolute: &str) -> Option<Content> {
        let mounted = self.mounts.iter().find(|mount| mount.path == absolute).map(|mount| mount.content.clone());
        mounted.or_else(|| {
            self.placements.iter().rev().find_map(|placed| {
                let below = path::strip(absolute, placed.to.trim_end_matches('/'))?.trim_start_matches('/');
                self.files.find_placed(&path::join(&placed.from, below)?).map(Content::File)
            })
        })
    }

    /// With no Dockerfile to follow, the longest ending of the path that the source folder holds.
    fn in_source(&self, name: &str) -> Option<Content> {
        let source = self.source.as_ref().filter(|_| name.contains('.'))?;
        let endings = name.match_indices('/').map(|(offset, _)| &name[offset + 1..]);
        let mut endings = std::iter::once(name).chain(endings.filter(|_| name.starts_with('/')));
        endings.find_map(|ending| self.files.find_from(source, ending)).map(Content::File)
    }
}
