//! Lists a tree on disk.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::scope::relative;
use super::{Files, Storage, git};

/// Installed packages and tool state, which are never the repository's own.
const SKIPPED_FOLDERS: &[&str] =
    &[".git", "node_modules", ".venv", "venv", "site-packages", "__pycache__", ".tox", ".next", ".terraform"];

impl Files {
    /// The regular files in `folders`, named relative to `root`. Links are not followed, so nothing outside is read.
    pub fn on_disk(root: &Path, folders: &[PathBuf]) -> Self {
        let name = root.file_name().map_or("root".into(), |name| name.to_string_lossy().into_owned());
        let (listed, ignored): (Vec<_>, Vec<_>) = folders.iter().map(|folder| list(folder)).unzip();
        let stored = |path: PathBuf| (relative(&path, root), Storage::Disk(path));
        Self::new(name, listed.into_iter().flatten().map(stored)).and_ignored(ignored.into_iter().flatten().map(stored))
    }
}

/// The files that count, and those among their neighbours that git ignores.
fn list(folder: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
    // Only the tree's own ignore files count, so that the result is the same on every machine.
    let mut builder = ignore::WalkBuilder::new(folder);
    builder.standard_filters(false).git_ignore(true).require_git(false);
    let mut matchers = builder.build_matchers();
    let tracked = LazyCell::new(|| git::tracked(folder).into_iter().collect::<BTreeSet<_>>());
    let mut ignored = Vec::new();
    let entries = WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|entry| {
        let is_folder = entry.file_type().is_dir();
        if is_folder && SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name) {
            return false;
        }
        let inside = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        let is_ignored = matchers.iter_mut().any(|matcher| matcher.matched(inside, is_folder).is_ignore())
            && !is_tracked(&tracked, relative(entry.path(), folder));
        if is_ignored && entry.file_type().is_file() {
            ignored.push(entry.path().to_path_buf());
        }
        !is_ignored
    });
    let listed = entries.flatten().filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path).collect();
    (listed, ignored)
}

/// Git goes on tracking a file that `.gitignore` matches. A folder is tracked if a file in it is.
fn is_tracked(tracked: &BTreeSet<String>, path: String) -> bool {
    let inside = format!("{path}/");
    tracked.contains(&path) || tracked.range(inside.clone()..).next().is_some_and(|file| file.starts_with(&inside))
}
