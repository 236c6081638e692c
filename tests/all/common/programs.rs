//! Programs with one route, in each language. `GET` stands for a call of `stock` that has a timeout.

use super::{Repo, field};

const COMPOSE: &str = "services:\n  api:\n    build: .\n  stock:\n    image: example/stock:1\n";

/// `top` stands before the route, and `handler` is its body.
pub fn python(top: &str, handler: &str) -> Repo {
    let handler: String = handler.lines().map(|line| format!("    {line}\n")).collect();
    let app = format!(
        "import contextlib, copy, dataclasses, math, time, flask, requests\napp = flask.Flask(__name__)\n{top}\n\
         @app.get('/level')\ndef level():\n{handler}"
    );
    Repo::with(&[
        ("compose.yaml", COMPOSE),
        ("Dockerfile", "FROM python:3.12\nCOPY . .\nCMD [\"flask\", \"run\"]\n"),
        ("requirements.txt", "flask==3.0.3\nrequests==2.32.3\n"),
        ("app.py", &app.replace("GET", "requests.get('http://stock/level', timeout=2)")),
    ])
}

pub fn javascript(top: &str, handler: &str) -> Repo {
    let server = format!(
        "const axios = require('axios');\nconst sleep = (ms) => new Promise((done) => setTimeout(done, ms));\n{top}\n\
         require('express')().get('/level', async () => {{\n{handler}\n}});"
    );
    Repo::with(&[
        ("compose.yaml", COMPOSE),
        ("Dockerfile", "FROM node:22\nCOPY . .\nCMD [\"node\", \"server.js\"]\n"),
        ("package.json", r#"{"name": "api", "dependencies": {"express": "4.19.2", "axios": "1.7.2"}}"#),
        ("server.js", &server.replace("GET", "axios.get('http://stock/level', { timeout: 2000 })")),
    ])
}

pub fn go(top: &str, handler: &str) -> Repo {
    let main = format!(
        "package main\nimport (\n\"net/http\"\n\"time\"\n)\nvar client = &http.Client{{Timeout: 2 * time.Second}}\n{top}\n\
         func level(w http.ResponseWriter, r *http.Request) {{\n{handler}\n}}\n\
         func main() {{ http.HandleFunc(\"/level\", level); http.ListenAndServe(\":80\", nil) }}\n"
    );
    Repo::with(&[
        ("compose.yaml", COMPOSE),
        ("Dockerfile", "FROM golang:1.22\nCOPY . .\nRUN go build -o /api .\nCMD [\"/api\"]\n"),
        ("go.mod", "module example.com/api\ngo 1.22\n"),
        ("main.go", &main.replace("GET", "client.Get(\"http://stock/level\")")),
    ])
}

impl Repo {
    /// What reaches `stock` under the fault, if that is known exactly.
    pub fn attempts(&self, fault: &str) -> Option<u64> {
        let trace = self.json(&["trace", "--from", "api", "--to", "stock", "--fault", fault]);
        trace["attempts"].as_u64().filter(|_| trace["exact"] == true)
    }

    pub fn reports(&self, rule: &str) -> bool {
        field(&self.findings(&[]), "rule").contains(&rule)
    }
}
