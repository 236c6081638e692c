//! `inspect` says what was seen, and why anything is unknown.

use crate::common::{Repo, rows};

const APP: &str = "import os, time, uuid
import requests
from acme_billing import Client
from flask import Flask

app = Flask(__name__)
billing = Client(timeout_ms=500)

@app.get('/orders')
def orders():
    for attempt in range(3):
        try:
            return requests.get(f\"{os.environ['STOCK_URL']}/levels\", timeout=2).json()
        except requests.ConnectionError:
            time.sleep(1)

def free_name():
    for attempt in range(5):
        name = uuid.uuid4().hex
        if not os.path.exists(name):
            return name
";

fn repo() -> Repo {
    Repo::with(&[
        ("api/app.py", APP),
        ("api/requirements.txt", "flask\nrequests==2.32.3\n"),
        ("api/tests/test_app.py", "import pytest\ndef test_nothing():\n    assert True\n"),
        ("compose.yaml", "services:\n  api: {build: ./api, command: flask run}\n"),
    ])
}

#[test]
fn it_lists_files_layers_and_calls_with_the_reason_for_each_unknown() {
    let seen = repo().json(&["inspect"]);
    let files: Vec<_> = rows(&seen, "files").iter().map(|file| format!("{} {}", file["file"], file["why"])).collect();
    assert_eq!(files, ["\"api/app.py\" null", "\"api/tests/test_app.py\" \"test\"", "\"compose.yaml\" null"]);
    let ([remote, local], [call]) = (rows(&seen, "layers"), rows(&seen, "calls")) else { panic!("{seen:#}") };
    assert_eq!((&remote["attempts"], &remote["calls"][0]), (&3.into(), &0.into()));
    assert_eq!((&local["location"]["line"], rows(local, "calls").len()), (&18.into(), 0));
    assert_eq!((&call["client"], &call["timeout"]), (&"requests 2.32.3".into(), &2.0.into()));
    assert_eq!(call["unknown"]["target"], "`os.environ['STOCK_URL']` has no value");
    assert_eq!(call["reached_from"][0], "GET /orders");
    let unmodelled = rows(&seen, "unresolved").iter().find(|gap| gap["kind"] == "no-model").cloned().unwrap();
    assert!(unmodelled["message"].as_str().unwrap().starts_with("acme_billing has no model"), "{unmodelled}");
}

#[test]
fn a_line_narrows_it() {
    let (repo, lines_of) =
        (repo(), |seen: &_, part| Vec::from_iter(rows(seen, part).iter().map(|row| row["location"]["line"].clone())));
    repo.write("stormlint.toml", "");
    let at_call = repo.json(&["inspect", "api/app.py:13"]);
    assert_eq!((lines_of(&at_call, "layers"), lines_of(&at_call, "calls")), (vec![11.into()], vec![13.into()]));
    let elsewhere = repo.json(&["inspect", "api/app.py:6"]);
    assert_eq!((rows(&elsewhere, "files").len(), rows(&elsewhere, "layers").len()), (1, 0));
}

#[test]
fn a_retry_helper_is_shown_wherever_it_is_given_work() {
    let code = "import time\nimport requests\n\n\
        def retrying(work):\n    def run():\n        for attempt in range(3):\n            try:\n                return work()\n\
        \x20           except OSError:\n                time.sleep(1)\n    return run\n\n\
        @retrying\ndef levels():\n    return requests.get('http://stock/levels', timeout=1)\n\n\
        @retrying\ndef prices():\n    return requests.get('http://stock/prices', timeout=1)\n";
    let seen = Repo::with(&[("requirements.txt", "requests\n"), ("app.py", code)]).json(&["inspect"]);
    let lines: Vec<_> = rows(&rows(&seen, "layers")[0], "related").iter().map(|place| place["line"].clone()).collect();
    assert!(lines.contains(&14.into()) && lines.contains(&18.into()), "{lines:?}");
}

#[test]
fn only_clients_are_named_as_lacking_a_model() {
    let code = "var search = new DigitalTwinsClient(address);\nvar headers = new BlobHttpHeaders();\n\
                var app = WebApplication.Create();\napp.Run();\n";
    let project = "<Project Sdk=\"Microsoft.NET.Sdk.Web\"></Project>";
    let seen = Repo::with(&[("Api.csproj", project), ("Program.cs", code)]).json(&["inspect"]);
    let unmodelled = rows(&seen, "unresolved").iter().filter(|gap| gap["kind"] == "no-model");
    let named: Vec<_> = unmodelled.filter_map(|gap| gap["message"].as_str()?.split(' ').next()).collect();
    assert_eq!(named, ["DigitalTwinsClient"]);
}
