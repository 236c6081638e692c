//! What the tests share: a repository in a temporary folder, and the binary run inside it.

pub mod programs;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

/// The file of a case that lists all of its findings.
pub const PINNED: &str = "expect.findings";

pub struct Repo {
    pub root: PathBuf,
    /// The folder that it is a copy of.
    pub original: PathBuf,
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
        let repo = Self { root: folder.path().join("repo"), original: PathBuf::new(), _folder: folder };
        fs::create_dir(&repo.root).unwrap();
        files.iter().for_each(|(path, text)| repo.write(path, text));
        repo
    }

    /// A copy of a folder of this package, without a case's answers.
    pub fn copy_of(folder: impl AsRef<Path>) -> Self {
        let folder = package().join(folder);
        let repo = Self { original: folder.clone(), ..Self::with(&[]) };
        for file in files_in(&folder).iter().filter(|file| !file.ends_with("expect.toml") && !file.ends_with(PINNED)) {
            repo.write(file.strip_prefix(&folder).unwrap(), fs::read(file).unwrap());
        }
        repo
    }

    /// The same files, with commands run in one of their folders.
    pub fn inside(self, folder: &str) -> Self {
        Self { root: self.root.join(folder), ..self }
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

    /// What a command answers to the question in a `[[trace]]` row.
    pub fn asked(&self, command: &[&str], row: &Value) -> Result<Value, String> {
        let flag =
            |key| row.get(key).map(|value| format!("--{key}={}", value.as_str().map_or(value.to_string(), Into::into)));
        let flags: Vec<_> = ["from", "to", "fault", "method", "route"].into_iter().filter_map(flag).collect();
        self.try_json(&command.iter().copied().chain(flags.iter().map(String::as_str)).collect::<Vec<_>>())
    }

    /// The attempts that `trace` gives for a `[[trace]]` row of a case.
    pub fn traced(&self, row: &Value) -> Result<Value, String> {
        let answer = self.asked(&["trace"], row)?;
        Ok(if answer["attempts"].is_null() { "unbounded".into() } else { answer["attempts"].clone() })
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
        let expect = crate::expect::parse(&fs::read_to_string(file).unwrap());
        let faults = expect.and_then(|expect| faults(&Repo::copy_of(file.parent().unwrap()), &expect));
        let faults = faults.unwrap_or_else(|fault| vec![fault]);
        (!faults.is_empty()).then(|| format!("{}:\n  {}", name(file), faults.join("\n  ")))
    };
    let failed: Vec<String> = cases.par_iter().filter_map(failing).collect();
    assert!(failed.is_empty(), "{}\n{} of {} cases fail", failed.join("\n"), failed.len(), cases.len());
}

/// Envoy tries three times through one nginx, which tries once: correct as it stands.
pub fn stack() -> Repo {
    Repo::with(&[("compose.yaml", COMPOSE), ("edge/envoy.yaml", ENVOY), ("inner/nginx.conf", NGINX)])
}

/// Makes the nginx of [`stack`] try three times too.
pub fn add_retries(repo: &Repo) {
    repo.replace("inner/nginx.conf", "proxy_next_upstream off;", "proxy_next_upstream error http_503;");
}

pub fn amplified_stack() -> Repo {
    let repo = stack();
    add_retries(&repo);
    repo
}

pub fn field<'a>(findings: &'a [Value], key: &str) -> Vec<&'a str> {
    findings.iter().map(|finding| finding[key].as_str().unwrap()).collect()
}

const COMPOSE: &str = r#"services:
  edge:
    image: envoyproxy/envoy:v1.34.0
    ports: ["8080:8080"]
    volumes: ["./edge/envoy.yaml:/etc/envoy/envoy.yaml:ro"]
  inner:
    image: nginx:1.22
    volumes: ["./inner/nginx.conf:/etc/nginx/nginx.conf:ro"]
  payments:
    image: example/payments:1.4
    deploy:
      replicas: 3
"#;

const ENVOY: &str = r#"static_resources:
  listeners:
    - address: {socket_address: {address: 0.0.0.0, port_value: 8080}}
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                route_config:
                  virtual_hosts:
                    - name: all
                      domains: ["*"]
                      routes:
                        - match:
                            prefix: /
                            headers: [{name: ":method", string_match: {exact: GET}}]
                          route:
                            cluster: inner
                            timeout: 50s
                            retry_policy:
                              retry_on: 5xx
                              num_retries: 2
  clusters:
    - name: inner
      type: STRICT_DNS
      load_assignment:
        endpoints:
          - lb_endpoints:
              - endpoint: {address: {socket_address: {address: inner, port_value: 80}}}
"#;

const NGINX: &str = "events {}
http {
  upstream payments {
    server payments:9000 max_fails=0;
  }
  server {
    listen 80;
    location /orders {
      proxy_pass http://payments;
      proxy_next_upstream off;
      proxy_read_timeout 1s;
    }
  }
}
";
