//! Programs with one route, in each language. `GET` stands for a call of `stock` that has a timeout.

use super::{Repo, field};

const COMPOSE: &str = "services:\n  api:\n    build: .\n  stock:\n    image: example/stock:1\n";

/// `top` stands before the route, and `handler` is its body.
pub fn python(top: &str, handler: &str) -> Repo {
    let handler: String = handler.lines().map(|line| format!("    {line}\n")).collect();
    let kind = if handler.contains("await ") { "async def" } else { "def" };
    let app = format!(
        "import asyncio, contextlib, copy, dataclasses, math, time, flask, requests\napp = flask.Flask(__name__)\n{top}\n\
         @app.get('/level')\n{kind} level():\n{handler}"
    );
    Repo::with(&[
        ("compose.yaml", COMPOSE),
        ("Dockerfile", "FROM python:3.12\nCOPY . .\nCMD [\"flask\", \"run\"]\n"),
        ("requirements.txt", "flask==3.0.3\nrequests==2.32.3\ntenacity==9.0.0\n"),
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
        "package main\nimport (\n\"net/http\"\n\"time\"\n)\n{top}\nvar client = &http.Client{{Timeout: 2 * time.Second}}\n\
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

pub fn java(top: &str, handler: &str) -> Repo {
    let app = format!(
        "import java.io.*;\nimport java.net.*;\nimport java.net.http.*;\nimport java.util.concurrent.*;\npublic class App {{\n{top}\n\
         static void level() throws Exception {{\n{handler}\n}}\npublic static void main(String[] words) throws Exception {{\n\
         com.sun.net.httpserver.HttpServer.create(new InetSocketAddress(80), 0).createContext(\"/level\", asked -> level());\n}}\n}}"
    );
    // The JDK's client sends a GET again by itself.
    let call = "HttpClient.newHttpClient().send(HttpRequest.newBuilder(URI.create(\"http://stock/level\"))\
                .timeout(java.time.Duration.ofSeconds(2)).POST(HttpRequest.BodyPublishers.noBody()).build(), null)";
    Repo::with(&[
        ("compose.yaml", COMPOSE),
        ("Dockerfile", "FROM eclipse-temurin:21\nCOPY . .\nCMD [\"java\", \"-jar\", \"app.jar\"]\n"),
        ("pom.xml", "<project><artifactId>api</artifactId></project>"),
        ("src/main/java/App.java", &app.replace("GET", call)),
    ])
}

/// `handler` may begin with local functions.
pub fn csharp(handler: &str) -> Repo {
    let program = format!(
        "var client = new HttpClient {{ Timeout = TimeSpan.FromSeconds(2) }};\nvar app = WebApplication.CreateBuilder(args).Build();\n\
         app.MapGet(\"/level\", async () => {{\n{handler}\n}});\napp.Run();\n"
    );
    let project = r#"<Project Sdk="Microsoft.NET.Sdk.Web"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup></Project>"#;
    Repo::with(&[
        ("compose.yaml", COMPOSE),
        ("Dockerfile", "FROM mcr.microsoft.com/dotnet/aspnet:8.0\nCOPY . .\nCMD [\"dotnet\", \"api.dll\"]\n"),
        ("api.csproj", project),
        ("Program.cs", &program.replace("GET", "client.PostAsync(\"http://stock/level\", new StringContent(\"\"))")),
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
