//! What the paths on the command line stand for.

use std::path::{Path, PathBuf};

use crate::files::Files;

pub struct Project {
    pub files: Files,
}

impl Project {
    pub fn open(paths: &[PathBuf]) -> Result<Self, String> {
        let absolute = |path: &PathBuf| path.canonicalize().map_err(|error| format!("{}: {error}", path.display()));
        let folders: Vec<PathBuf> = paths.iter().map(absolute).collect::<Result<_, _>>()?;
        let holds_all = |root: &&Path| folders.iter().all(|folder| folder.starts_with(root));
        let root = folders[0].ancestors().find(holds_all).ok_or("the paths have no folder in common")?;
        Ok(Self { files: Files::on_disk(root, &folders) })
    }
}
