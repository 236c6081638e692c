//! The edges of what is read: ignored files, start scripts, odd spellings, and what is said at each limit.

mod common;

use std::process::Command;

use common::{Repo, field, rows};
use serde_json::{Value, json};

fn amplifies(repo: &Repo) -> bool {
    field(&repo.findings(&[]), "rule").contains(&"retry-amplification")
}

fn git(repo: &Repo, arguments: &[&str]) {
    let mut command = Command::new("git");
    command.args(arguments).current_dir(&repo.root).env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
    assert!(command.output().unwrap().status.success());
}

#[test]
fn an_ignored_file_is_read_if_git_tracks_it() {
    let repo = common::amplified_stack();
    repo.write(".gitignore", "compose.yaml\nedge/\n");
    git(&repo, &["init"]);
    assert!(!amplifies(&repo));
    git(&repo, &["add", "--force", "compose.yaml", "edge"]);
    assert!(amplifies(&repo));
}

#[test]
fn an_ignored_file_is_read_if_a_deployment_mounts_or_copies_it() {
    let mount = r#"volumes: ["./inner/nginx.conf:/etc/nginx/nginx.conf:ro"]"#;
    for placed in [mount, r#"volumes: ["./inner:/etc/nginx"]"#, "build: inner"] {
        let repo = common::amplified_stack();
        repo.write(".gitignore", "*.conf\n");
        if placed.starts_with("build") {
            repo.write("inner/Dockerfile", "FROM nginx:1.22\nCOPY nginx.conf /etc/nginx/\n");
        }
        repo.replace("compose.yaml", mount, placed);
        assert!(amplifies(&repo), "{placed}");
    }
}

#[test]
fn a_developers_own_ignored_files_change_nothing() {
    let repo = common::amplified_stack();
    repo.replace("compose.yaml", "replicas: 3", "replicas: ${COPIES:-3}");
    let before = repo.findings(&[]);
    repo.write(".gitignore", ".env\ncompose.override.yaml\n");
    repo.write(".env", "COPIES=1\n");
    repo.write("compose.override.yaml", "services: {payments: {deploy: {replicas: 1}}}\n");
    assert_eq!(repo.findings(&[]), before);
}

fn assert_reported(repo: &Repo, file: &str, words: &str) {
    let report = repo.json(&["check"]);
    let says = |problem: &Value| problem["file"] == file && problem["message"].as_str().unwrap().contains(words);
    assert!(rows(&report, "problems").iter().any(says), "no `{words}` about {file} in {}", report["problems"]);
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

fn proxy(image: &str, path: &str, text: &str) -> Repo {
    let compose = format!("services:\n  gateway: {{image: {image}, volumes: ['./proxy.conf:{path}']}}\n");
    Repo::with(&[("compose.yaml", &compose), ("proxy.conf", text)])
}

fn started_by(script: &str) -> Repo {
    let dockerfile = "FROM alpine\nCOPY start.sh /\nCMD [\"/start.sh\", \"web\"]\n";
    Repo::with(&[("compose.yaml", "services: {api: {build: .}}"), ("Dockerfile", dockerfile), ("start.sh", script)])
}

fn command(script: &str) -> Value {
    let variants = started_by(script).json(&["variants"]);
    assert_eq!(variants["problems"], json!([]));
    variants["variants"][0]["services"][0]["command"].clone()
}

#[test]
fn a_scripts_functions_run_when_they_are_called() {
    let polling =
        "flag() {\n  wget -qO- \"$1\" | cut -d: -f2\n}\nk6 run load.js &\nwhile true; do n=$(flag vus); done\n";
    assert_eq!(command(polling), json!(["k6", "run", "load.js"]));
    let choosing = "function web { exec gunicorn -w \"$1\" app; }\nworker() { exec celery worker; }\n\
                    main()\n{\n  case \"$1\" in\n    web) web 4 ;;\n    *) worker ;;\n  esac\n}\nmain \"$@\"\n";
    assert_eq!(command(choosing), json!(["gunicorn", "-w", "4", "app"]));
    let doubtful = "N=2\nmore() { N=8; }\nif nproc; then more; fi\nexec gunicorn -w $N app\n";
    assert_eq!(command(doubtful), json!(["gunicorn", "-w", "?", "app"]));
    let again = "if [ \"$(id -u)\" = 0 ]; then exec gosu app /start.sh; fi\nexec node app.js\n";
    assert_eq!(command(again), json!(["node", "app.js"]));
}

#[test]
fn limits_on_scripts_are_reported() {
    let chain = lines(20, |n| format!("f{n}() {{ f{}; }}", n + 1));
    assert_reported(&started_by(&(chain + "f0\n")), "start.sh", "limit of 16 deep");
    let doubling = lines(14, |n| format!("f{n}() {{ f{0}; f{0}; }}", n + 1));
    assert_reported(&started_by(&(doubling + "f0\n")), "start.sh", "limit of 10000 commands");
}

#[test]
fn limits_on_compose_and_dockerfiles_are_reported() {
    let repo = Repo::with(&[("compose.yaml", "include: [part0.yaml]\nservices: {api: {build: .}}\n")]);
    (0..20).for_each(|n| repo.write(format!("part{n}.yaml"), format!("include: [part{}.yaml]\n", n + 1)));
    let stage = |n| format!("FROM alpine\nCOPY --from={n} / /a\nCOPY --from={n} / /b");
    repo.write("Dockerfile", format!("FROM alpine\nCOPY compose.yaml /\n{}", lines(12, stage)));
    assert_reported(&repo, "part15.yaml", "limit of 16");
    assert_reported(&repo, "Dockerfile", "limit of 1000 paths");
}

#[test]
fn limits_on_yaml_are_reported() {
    let aliases = lines(30, |n| format!("x-{0}: &a{0} [*a{n}, *a{n}]", n + 1));
    for (text, words) in [
        (format!("x-0: &a0 a\n{aliases}services: {{}}\n"), "limit of 2000000 nodes"),
        (format!("services: {}", "[".repeat(300)), "invalid YAML"),
        (format!("services: {{}}\n{}", "\n".repeat(4 << 20)), "limit of 4 MiB"),
    ] {
        assert_reported(&Repo::with(&[("compose.yaml", &text)]), "compose.yaml", words);
    }
}

#[test]
fn limits_on_proxy_files_are_reported() {
    let nginx = |text: &str| proxy("nginx", "/etc/nginx/nginx.conf", text);
    assert_reported(&nginx(&"http {".repeat(40)), "proxy.conf", "limit of 32");
    assert_reported(&nginx("http { include nginx.conf; }"), "proxy.conf", "limit of 8 deep");
    let map = lines(20, |n| format!("{n} h{n};"));
    let mapped = format!("http {{ map $host $a {{ {map} }} server {{ location / {{ proxy_pass http://$a$a; }} }} }}");
    assert_reported(&nginx(&mapped), "proxy.conf", "targets past the limit of 256");
    let caddy = |text: &str| proxy("caddy", "/etc/caddy/Caddyfile", text);
    let twice = "(a) {\nimport a {args[0]}{args[0]}\nimport a b\n}\n:80 {\nimport a b\n}\n";
    assert_reported(&caddy(twice), "proxy.conf", "limit of 8 deep");
    let paths = lines(70, |n| format!("/{n}")).replace('\n', " ");
    let matched = format!(":80 {{\n@many path {paths}\nreverse_proxy @many api:80\n}}\n");
    assert_reported(&caddy(&matched), "proxy.conf", "paths past the limit of 64");
    let labels = "traefik.http.routers.api.rule: PathPrefix(`/`), traefik.http.routers.api.middlewares: a, \
                  traefik.http.middlewares.a.chain.middlewares: a";
    let compose = format!(
        "services:\n  edge: {{image: traefik, command: --providers.docker}}\n  api: {{image: api, labels: {{{labels}}}}}\n"
    );
    assert_reported(&Repo::with(&[("compose.yaml", &compose)]), "compose.yaml", "limit of 4 deep");
}

#[test]
fn a_named_variant_reports_a_path_that_is_not_there() {
    for inputs in [
        r#"compose = ["compose.yaml", "gone"]"#,
        r#"manifests = ["gone"]"#,
        r#"kustomize = "gone""#,
        r#"helm = { chart = "gone" }"#,
    ] {
        let repo = common::stack();
        repo.write("stormlint.toml", format!("[variants.prod]\n{inputs}\n"));
        assert_reported(&repo, "stormlint.toml", "`gone`");
    }
}

#[test]
fn a_misspelt_kind_is_reported() {
    let repo = Repo::with(&[("k8s/api.yaml", "apiVersion: apps/v1\nkind: deployment\nmetadata: {name: api}\n")]);
    assert_reported(&repo, "k8s/api.yaml", "write `Deployment`");
}

#[test]
fn lines_may_end_in_a_carriage_return_alone() {
    let repo = common::amplified_stack();
    repo.replace("compose.yaml", "replicas: 3", "replicas: ${COPIES:-1}");
    repo.write(".env", "# copies\nCOPIES=3\n");
    let before = repo.findings(&[]);
    for file in [".env", "compose.yaml", "inner/nginx.conf"] {
        repo.write(file, repo.read(file).replace('\n', "\r"));
    }
    assert!(amplifies(&repo));
    assert_eq!(repo.findings(&[]), before);
}
