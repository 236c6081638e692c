//! What the tests share: a repository in a temporary folder, and the binary run inside it.

// Each test binary uses a part of this module.
#![allow(dead_code)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Repo {
    pub root: PathBuf,
    _folder: TempDir,
}

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Repo {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let repo = Self { root: folder.path().join("repo"), _folder: folder };
        fs::create_dir(&repo.root).unwrap();
        files.iter().for_each(|(path, text)| repo.write(path, text));
        repo
    }

    /// A copy of a folder of this package, without its `expect.toml`.
    pub fn copy_of(folder: impl AsRef<Path>) -> Self {
        let (repo, folder) = (Self::with(&[]), package().join(folder));
        for file in files_in(&folder).iter().filter(|file| !file.ends_with("expect.toml")) {
            repo.write(file.strip_prefix(&folder).unwrap(), fs::read(file).unwrap());
        }
        repo
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no `{old}`");
        self.write(path, text.replacen(old, new, 1));
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stormlint"));
        command.args(arguments).current_dir(&self.root).env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn try_json(&self, arguments: &[&str]) -> Result<Value, String> {
        let run = self.run(&[arguments, &["--format", "json"]].concat());
        match run.status {
            0 | 1 => serde_json::from_str(&run.stdout).map_err(|_| format!("{} printed no JSON", arguments[0])),
            status => Err(format!("{} exited {status}: {}", arguments[0], run.stderr.trim())),
        }
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        self.try_json(arguments).unwrap()
    }

    /// The findings of `check` with these further arguments.
    pub fn findings(&self, arguments: &[&str]) -> Vec<Value> {
        rows(&self.json(&[&["check"], arguments].concat()), "findings").to_vec()
    }
}

pub fn package() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).into_iter().map(Result::unwrap);
    let mut files: Vec<_> =
        entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect();
    files.sort();
    files
}

pub fn rows<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

/// The arguments that ask for a `[[trace]]` row of a case.
pub fn trace_arguments(row: &Value) -> Vec<String> {
    let flag =
        |key| row.get(key).map(|value| format!("--{key}={}", value.as_str().map_or(value.to_string(), Into::into)));
    let flags = ["from", "to", "fault", "method", "route"].into_iter().filter_map(flag);
    std::iter::once("trace".into()).chain(flags).collect()
}

/// Runs `faults` on a copy of each case with its `expect.toml`, and fails with all that it finds.
/// `CASE=python/ cargo test` takes only the cases whose name holds that text.
pub fn check_each_case(faults: impl Fn(&Repo, &Value) -> Result<Vec<String>, String> + Sync) {
    let (testdata, wanted) = (package().join("testdata"), std::env::var("CASE").unwrap_or_default());
    let name =
        |file: &Path| file.parent().unwrap().strip_prefix(&testdata).unwrap().to_string_lossy().replace('\\', "/");
    let mut cases = files_in(&testdata);
    cases.retain(|file| file.ends_with("expect.toml") && name(file).contains(&wanted));
    assert!(!cases.is_empty(), "no case's name holds `{wanted}`");
    let failing = |file: &PathBuf| {
        let expect: Value = toml::from_str(&fs::read_to_string(file).unwrap()).unwrap();
        let faults = faults(&Repo::copy_of(file.parent().unwrap()), &expect).unwrap_or_else(|fault| vec![fault]);
        (!faults.is_empty()).then(|| format!("{}:\n  {}", name(file), faults.join("\n  ")))
    };
    let failed: Vec<String> = cases.par_iter().filter_map(failing).collect();
    assert!(failed.is_empty(), "{}\n{} of {} cases fail", failed.join("\n"), failed.len(), cases.len());
}
