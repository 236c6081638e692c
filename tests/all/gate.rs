//! Adopting stormlint: baselines, `--since`, changed files and `--fix`.

use std::process::Command;
use std::sync::Mutex;

use crate::common::{self, Repo, add_retries, amplified_stack, field, rows, stack};
use serde_json::Value;

pub const BOTH_WAYS: [[&str; 2]; 2] = [["--baseline", "known.json"], ["--since", "HEAD"]];

pub fn git(repo: &Repo, arguments: &str) -> String {
    let mut command = Command::new("git");
    command
        .current_dir(&repo.root)
        .args(["-c", "user.name=t", "-c", "user.email=t@example.com"])
        .args(arguments.split(' '));
    // The tests may themselves run inside a hook, or under settings that sign commits.
    command.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env("GIT_CONFIG_GLOBAL", repo.root.join("none"));
    let done = command.output().unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap()
}

pub fn commit(repo: &Repo) {
    git(repo, "add -A");
    git(repo, "commit -q -m change");
}

pub fn adopt(repo: Repo) -> Repo {
    assert_eq!(repo.run(&["--write-baseline", "known.json"]).status, 0);
    git(&repo, "init -q -b main");
    commit(&repo);
    repo
}

pub fn assert_no_news(repo: &Repo) {
    for way in BOTH_WAYS {
        assert_eq!(repo.findings(&way), [] as [Value; 0], "{way:?}");
    }
}

#[test]
fn reformatting_is_no_news_and_a_new_layer_is() {
    let repo = stack();
    repo.replace("inner/nginx.conf", "timeout 1s", "timeout 55s");
    let repo = adopt(repo);
    assert_eq!(field(&repo.findings(&[]), "rule"), ["timeout-inversion"]);
    for file in ["compose.yaml", "edge/envoy.yaml", "inner/nginx.conf"] {
        repo.write(
            file,
            repo.read(file).replace('\n', "\r\n\r\n").replace(": ", ":  ").replace(" {\r", "\r\n{\r").replace('"', "'"),
        );
    }
    assert_eq!(field(&repo.findings(&["--strict"]), "rule"), ["timeout-inversion"]);
    assert_no_news(&repo);
    add_retries(&repo);
    let [listed, since] = BOTH_WAYS.map(|way| repo.findings(&way));
    assert_eq!(field(&listed, "rule"), ["retry-amplification"]);
    assert_eq!(field(&listed, "fingerprint"), field(&since, "fingerprint"));
    assert!(field(&since, "message")[0].starts_with("attempts at payments rise from 3 to 9: "), "{since:?}");
}

#[test]
fn reformatted_code_is_no_news_and_a_retry_decorator_is() {
    let repo = Repo::copy_of("examples/shop");
    let decorator = "@retry(stop=stop_after_attempt(3), wait=wait_fixed(1), retry=OVERLOADED)\n";
    repo.replace("api/summary.py", decorator, "");
    repo.replace("api/clients.py", "OpenAI(timeout=20)", "OpenAI(timeout=2)");
    repo.replace("gateway/nginx.conf", "error timeout http_500", "off");
    let repo = adopt(repo);
    let known = repo.findings(&[]).len();
    for file in ["api/clients.py", "api/main.py", "api/summary.py", "orders/server.js"] {
        repo.write(file, repo.read(file).replace('\n', "\n\n").replace('(', "(\n    ").replace('"', "'"));
    }
    assert!(known > 3 && repo.findings(&["--strict"]).len() == known);
    assert_no_news(&repo);
    repo.replace("api/summary.py", "def ", &(decorator.replace("wait_fixed(1)", "wait_random(0, 1)") + "def "));
    repo.replace("api/summary.py", "wait_fixed", "wait_random");
    for way in BOTH_WAYS {
        let findings = repo.findings(&[&way[..], &["api/summary.py"]].concat());
        assert_eq!(field(&findings, "rule"), ["retry-amplification"], "{way:?}");
        assert_eq!(findings[0]["attempts"], 9);
    }
}

#[test]
fn a_chain_that_gets_worse_is_new_and_one_that_gets_better_is_not() {
    let repo = adopt(amplified_stack());
    repo.replace("compose.yaml", "replicas: 3", "replicas: 4");
    for way in BOTH_WAYS {
        assert!(field(&repo.findings(&way), "message")[0].starts_with("attempts at payments rise from 9 to 12: "));
    }
    repo.replace("compose.yaml", "replicas: 4", "replicas: 2");
    assert_no_news(&repo);
    repo.replace("compose.yaml", "replicas: 2", "replicas: 1");
    // With one server left, nginx's retries do nothing, which is a finding of its own.
    let run = repo.run(&[&BOTH_WAYS[0][..], &["--ignore", "ineffective-setting"]].concat());
    assert!(run.status == 0 && run.stderr.contains("Fixed since the baseline: 1"), "{}", run.stderr);
}

#[test]
fn removing_the_innermost_layer_is_no_news() {
    let repo = amplified_stack();
    repo.write("stormlint.toml", "[[clients]]\nname = 'app'\nto = 'edge'\nattempts = 2");
    let repo = adopt(repo);
    repo.replace("inner/nginx.conf", "error http_503", "off");
    assert_eq!(repo.findings(&[])[0]["attempts"], 6);
    assert_no_news(&repo);
}

#[test]
fn a_moved_file_is_no_news() {
    let repo = adopt(amplified_stack());
    git(&repo, "mv inner/nginx.conf inner/main.conf");
    repo.replace("compose.yaml", "inner/nginx.conf", "inner/main.conf");
    assert_eq!(repo.findings(&[]).len(), 1);
    assert_no_news(&repo);
}

#[test]
fn a_call_whose_function_and_service_are_both_renamed_is_no_news() {
    let repo = adopt(Repo::with(&[
        ("compose.yaml", "services:\n  shop:\n    build: .\n"),
        ("requirements.txt", "requests\n"),
        ("app.py", "import requests\n\ndef levels():\n    return requests.get('https://stock.example.net/levels')\n"),
    ]));
    repo.replace("compose.yaml", "shop", "store");
    repo.replace("app.py", "def levels", "def stock_levels");
    assert_eq!(repo.findings(&[]).len(), 1);
    assert_no_news(&repo);
}

#[test]
fn the_settings_can_name_the_baseline_and_a_bad_one_is_an_error() {
    let repo = adopt(amplified_stack());
    repo.write("stormlint.toml", "baseline = 'known.json'");
    assert_eq!(repo.run(&[]).status, 0);
    for text in ["{\"version\": 2}", "<<<<<<< HEAD"] {
        repo.write("known.json", text);
        assert_eq!(repo.run(&[]).status, 2);
    }
    assert_eq!(repo.run(&["--baseline", "missing.json"]).status, 2);
}

#[test]
fn since_starts_at_the_branch_point_and_leaves_the_work_tree_alone() {
    let (outer, system) = (Repo::with(&[]), amplified_stack());
    std::fs::rename(&system.root, outer.root.join("shop")).unwrap();
    let repo = adopt(outer);
    git(&repo, "branch feature");
    repo.replace("shop/compose.yaml", "replicas: 3", "replicas: 1");
    commit(&repo);
    git(&repo, "checkout -q feature");
    repo.write("shop/notes.txt", "not committed");
    assert!(repo.findings(&["shop", "--since", "main"]).is_empty());
    assert_eq!(git(&repo, "status --porcelain"), "?? shop/notes.txt\n");
    assert_eq!(repo.run(&["--since", "nowhere"]).status, 2);
    assert_eq!(stack().run(&["--since", "HEAD"]).status, 2);
}

#[test]
fn files_report_the_chains_that_touch_them_once() {
    let repo = amplified_stack();
    repo.write("notes.txt", "");
    assert_eq!(repo.findings(&["inner/nginx.conf", "edge/envoy.yaml"]).len(), 1);
    assert_eq!(repo.findings(&["compose.yaml"]).len(), 1);
    assert!(repo.findings(&["notes.txt"]).is_empty());
}

#[test]
fn files_of_two_projects_are_each_judged_by_their_own_settings() {
    let repo = Repo::with(&[(".git/HEAD", "")]);
    for (folder, level) in [("a", "note"), ("b", "warning")] {
        std::fs::rename(&amplified_stack().root, repo.root.join(folder)).unwrap();
        repo.write(format!("{folder}/stormlint.toml"), format!("rules.retry-amplification = '{level}'"));
    }
    let findings = repo.findings(&["a/inner/nginx.conf", "b/inner/nginx.conf"]);
    assert_eq!(field(&findings, "severity"), ["note", "warning"]);
    assert_eq!(findings[1]["location"]["file"], "b/edge/envoy.yaml");
}

#[test]
fn fixing_every_case_removes_the_findings_and_changes_no_count() {
    let fixed_files = Mutex::new(Vec::new());
    common::check_each_case(|repo, expect| {
        let before = repo.try_json(&["check"])?;
        let fixable =
            |report: &Value| rows(report, "findings").iter().filter(|finding| finding["fixable"] == true).count();
        if fixable(&before) == 0 {
            return Ok(Vec::new());
        }
        let counts = || rows(expect, "trace").iter().map(|row| repo.traced(row)).collect::<Result<Vec<_>, _>>();
        let (counted, edges) = (counts()?, repo.try_json(&["graph"])?);
        let diff = repo.run(&["--diff"]).stdout;
        fixed_files.lock().unwrap().extend(diff.lines().filter(|line| line.starts_with("+++ ")).map(String::from));
        repo.try_json(&["check", "--fix"])?;
        let after = repo.try_json(&["check"])?;
        let left = rows(&before, "findings").len() - fixable(&before);
        let checks = [
            (fixable(&after) == 0 && rows(&after, "findings").len() <= left, "findings are left or added"),
            (rows(&after, "problems").len() == rows(&before, "problems").len(), "a file no longer parses"),
            (counts()? == counted && repo.try_json(&["graph"])? == edges, "a count changed"),
            (repo.run(&["--diff"]).stdout.is_empty(), "a second run would change more"),
        ];
        Ok(checks.iter().filter(|(holds, _)| !holds).map(|(_, fault)| fault.to_string()).collect())
    });
    let fixed_files = fixed_files.into_inner().unwrap();
    let fixes = |extension| fixed_files.iter().any(|file| file.ends_with(extension));
    assert!(std::env::var("CASE").is_ok() || [".py", ".js", ".ts"].into_iter().all(fixes), "{fixed_files:?}");
}

#[test]
fn a_fix_writes_each_library_s_own_option() {
    let get = "() => fetch('http://a.example/x')";
    let fixes = [
        (
            "app.py",
            "import requests, stamina\n@stamina.retry(on=Exception)\ndef f():\n    requests.get('http://a.example/x')\nf()\n".into(),
            "retry(on=Exception, attempts=10)",
        ),
        ("app.py", "import urllib3\nurllib3.PoolManager().request('GET', 'http://a.example/x')\n".into(), "PoolManager(retries=3)"),
        (
            "app.py",
            "import urllib3\nr = urllib3.Retry(\n    backoff_factor=1,  # slow\n)\nurllib3.PoolManager(retries=r).request('GET', 'http://a.example/x')\n".into(),
            "backoff_factor=1, total=10,  # slow",
        ),
        ("app.mjs", format!("import pRetry from 'p-retry';\nawait pRetry({get});\n"), "{ retries: 10, randomize: true })"),
        (
            "app.mjs",
            format!("import {{ backOff }} from 'exponential-backoff';\nawait backOff({get}, {{ maxDelay: 900 }});\n"),
            "{ jitter: \"full\", numOfAttempts: 10, maxDelay: 900 })",
        ),
        (
            "app.mjs",
            "import axios from 'axios';\nimport axiosRetry from 'axios-retry';\naxiosRetry(axios);\nawait axios.get('http://a.example/x');\n".into(),
            "axiosRetry(axios, { retries: 3 })",
        ),
    ];
    for (file, source, fixed) in fixes {
        let manifest = if file == "app.py" { ("requirements.txt", "") } else { ("package.json", r#"{"name": "app"}"#) };
        let repo = Repo::with(&[manifest, (file, &source)]);
        let graph = repo.json(&["graph"]);
        let left = repo.findings(&["--fix", "--strict", "--select", "hidden-retry,backoff-without-jitter"]);
        assert!(
            !field(&left, "rule").contains(&"hidden-retry") && repo.read(file).contains(fixed),
            "{}",
            repo.read(file)
        );
        assert_eq!((repo.json(&["graph"]), repo.run(&["--diff"]).stdout), (graph, String::new()));
    }
}

pub const CLIENT: &str = "# café\nfrom openai import OpenAI\n\nclient = OpenAI(timeout=5)\nclient.chat.completions.create(model='m', messages=[])\n";

pub fn hidden_retry(source: impl AsRef<[u8]>) -> Repo {
    let repo = Repo::with(&[("requirements.txt", "openai==1.99.0\n")]);
    repo.write("app.py", source);
    repo
}

#[test]
fn a_fix_keeps_every_other_byte() {
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.chars().map(|letter| letter as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let repo = hidden_retry(encode(CLIENT));
        for _ in 0..2 {
            assert!(repo.findings(&["--fix", "--select", "hidden-retry"]).is_empty());
            let fixed = std::fs::read(repo.root.join("app.py")).unwrap();
            assert_eq!(fixed, encode(&CLIENT.replace("timeout=5", "timeout=5, max_retries=2")));
        }
    }
}

#[test]
fn the_diff_changes_nothing_and_applies_as_a_patch() {
    let (patched, fixed) = (adopt(hidden_retry(CLIENT.trim_end())), hidden_retry(CLIENT.trim_end()));
    let run = patched.run(&["--diff"]);
    assert_eq!((run.status, patched.read("app.py").as_str()), (1, CLIENT.trim_end()));
    patched.write("fix.patch", run.stdout);
    git(&patched, "apply fix.patch");
    fixed.run(&["--fix"]);
    assert_eq!(patched.read("app.py"), fixed.read("app.py"));
    assert_eq!(patched.run(&["--diff"]).status, 0);
}

#[cfg(unix)]
#[test]
fn a_fixed_script_stays_executable() {
    use std::os::unix::fs::PermissionsExt;
    let repo = hidden_retry(CLIENT);
    let script = repo.root.join("app.py");
    std::fs::set_permissions(&script, PermissionsExt::from_mode(0o750)).unwrap();
    repo.run(&["--fix"]);
    assert!(repo.read("app.py").contains("max_retries"));
    assert_eq!(script.metadata().unwrap().permissions().mode() & 0o777, 0o750);
}
