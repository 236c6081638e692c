//! Lists a tree on disk.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::scope::relative;
use super::{Files, Storage};

/// Installed packages and tool state, which are never the repository's own.
const SKIPPED_FOLDERS: &[&str] =
    &[".git", "node_modules", ".venv", "venv", "site-packages", "__pycache__", ".tox", ".next", ".terraform"];

impl Files {
    /// The regular files in `folders`, named relative to `root`. Links are not followed, so nothing outside is read.
    pub fn on_disk(root: &Path, folders: &[PathBuf]) -> Self {
        let name = root.file_name().map_or("root".into(), |name| name.to_string_lossy().into_owned());
        Self::new(name, folders.iter().flat_map(|folder| list(root, folder)))
    }
}

fn list(root: &Path, folder: &Path) -> Vec<(String, Storage)> {
    // Only the tree's own ignore files count, so that the result is the same on every machine.
    let mut builder = ignore::WalkBuilder::new(folder);
    builder.standard_filters(false).git_ignore(true).require_git(false);
    let mut matchers = builder.build_matchers();
    let entries = WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|entry| {
        let is_folder = entry.file_type().is_dir();
        let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        !(is_folder && SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name)
            || matchers.iter_mut().any(|matcher| matcher.matched(relative, is_folder).is_ignore()))
    });
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    files.map(|entry| (relative(entry.path(), root), Storage::Disk(entry.into_path()))).collect()
}
