//! Reads an earlier revision, and the index. Only git's plumbing is used, which runs no hook or filter and changes nothing.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::{Files, MAX_FILE_BYTES, Storage};

/// Nothing reads these, and they can be most of a repository's bytes.
const MEDIA: &[&str] =
    &["png", "jpg", "jpeg", "gif", "webp", "ico", "svg", "mp4", "pdf", "woff", "woff2", "ttf", "zip"];

pub fn git_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

impl Files {
    /// The files below `root` at the commit where the current branch left `revision`. `self` is the work tree.
    pub fn at_revision(&self, root: &Path, revision: &str) -> Result<Self, String> {
        let listing = output(root, &["ls-tree", "-r", "-z", "--long", &branch_point(root, revision)?])?;
        let (mut blobs, mut contents) = (Vec::new(), Vec::new());
        for (about, path) in listing.split('\0').filter_map(|entry| entry.split_once('\t')) {
            // What the walk leaves out now, such as an ignored file, is left out then too.
            let is_wanted = self.find(path).is_some() || root.join(path).symlink_metadata().is_err();
            let is_read = |size: &str| {
                size.parse().is_ok_and(|size: u64| size <= MAX_FILE_BYTES)
                    && !MEDIA.contains(&super::path::extension(path))
            };
            match about.split_whitespace().collect::<Vec<_>>()[..] {
                [_, "commit", ..] => contents.extend(self.under(path).map(|(file, _)| self.entry(file))),
                ["100644" | "100755", _, id, size] if is_wanted && is_read(size) => blobs.push((id, path.to_string())),
                ["100644" | "100755", ..] if is_wanted => contents.push((path.into(), Storage::Memory(Vec::new()))),
                _ => {}
            }
        }
        let (ids, paths): (Vec<_>, Vec<_>) = blobs.into_iter().unzip();
        let bytes = read_blobs(root, &ids).map_err(|error| format!("can't read the files of {revision}: {error}"))?;
        contents.extend(paths.into_iter().zip(bytes.into_iter().map(Storage::Memory)));
        Ok(Self::new(self.name.clone(), contents).and_ignored(self.ignored()))
    }
}

/// The paths below `folder` that git tracks. None if it isn't in a repository, or git can't be asked.
pub(super) fn tracked(folder: &Path) -> Vec<String> {
    // A repository's settings can name a program that git runs whenever it reads the index.
    let listing = git_root(folder).and_then(|_| output(folder, &["-c", "core.fsmonitor=", "ls-files", "-z"]).ok());
    listing.unwrap_or_default().split_terminator('\0').map(String::from).collect()
}

/// A shallow clone may not hold the branch point, and then the revision itself has to do.
fn branch_point(root: &Path, revision: &str) -> Result<String, String> {
    output(root, &["rev-parse", "--git-dir"])?;
    let commit = output(root, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
        .map_err(|_| format!("git knows no commit `{revision}`; in a shallow clone, fetch it first"))?;
    let point = output(root, &["merge-base", commit.trim(), "HEAD"]).unwrap_or(commit);
    Ok(point.trim().into())
}

fn git(root: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new("git");
    // A hook inherits GIT_DIR, under which git would take `root` for the top of the work tree.
    command
        .arg("-C")
        .arg(root)
        .args(arguments)
        .env_remove("GIT_DIR")
        .env_remove("GIT_INDEX_FILE")
        .env("GIT_NO_LAZY_FETCH", "1");
    command
}

fn output(root: &Path, arguments: &[&str]) -> Result<String, String> {
    let done = git(root, arguments).output().map_err(|error| format!("--since needs git: {error}"))?;
    if !done.status.success() {
        return Err(format!("git: {}", String::from_utf8_lossy(&done.stderr).trim()));
    }
    Ok(String::from_utf8_lossy(&done.stdout).into_owned())
}

fn read_blobs(root: &Path, ids: &[&str]) -> std::io::Result<Vec<Vec<u8>>> {
    let mut command = git(root, &["cat-file", "--batch=%(objectsize)"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut requests, answers) = child.stdin.take().zip(child.stdout.take()).ok_or(std::io::ErrorKind::BrokenPipe)?;
    let blobs = std::thread::scope(|scope| {
        // Git answers while it is still being asked, so asking on this thread would fill both pipes.
        scope.spawn(move || ids.iter().try_for_each(|id| writeln!(requests, "{id}")));
        let mut answers = BufReader::new(answers);
        ids.iter().map(|_| read_blob(&mut answers)).collect()
    });
    child.wait()?;
    blobs
}

fn read_blob(answers: &mut BufReader<impl Read>) -> std::io::Result<Vec<u8>> {
    let mut header = String::new();
    answers.read_line(&mut header)?;
    let size: usize = header.trim().parse().map_err(|_| std::io::Error::other(header.trim()))?;
    let mut bytes = vec![0; size + 1];
    answers.read_exact(&mut bytes)?;
    bytes.pop();
    Ok(bytes)
}
