//! The evidence on which a file is left out, where it is the same in every language.

use std::sync::LazyLock;

use regex::Regex;

use crate::files::{self, Files};
use crate::model::{FileId, Unread};

fn pattern(parts: &[&str]) -> Regex {
    Regex::new(&format!("(?m-u){}", parts.join("|"))).expect("a valid pattern")
}

/// What a file is by its path and its first comments. `relative` is its path below what is known to be deployed.
pub fn by_nature(files: &Files, file: FileId, relative: &str) -> Option<Unread> {
    if is_test(files, file, relative) {
        return Some(Unread::Test);
    }
    if let Some(kind) = files::foreign_kind(relative) {
        return Some(kind);
    }
    if files.is_generated(file) {
        return Some(Unread::Generated);
    }
    files.is_minified(file).then_some(Unread::Minified)
}

/// A name that products' files may have too counts only if the file holds tests, or nothing that others could use.
pub fn is_test(files: &Files, file: FileId, relative: &str) -> bool {
    static TESTS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"^\s*(?:async )?def test",
            r"^\s*(?:describe|it|test)[.(]",
            r"^\s*(?:@Test|\[Fact|\[Test)",
            "__main__",
        ])
    });
    static OFFERS: LazyLock<Regex> = LazyLock::new(|| pattern(&[r"\b(?:def|class|func|fun|exports?)\b"]));
    if files::is_test(relative) {
        return true;
    }
    let text = || files.text(file);
    files::may_be_test(relative)
        && (TESTS.is_match(text()) || imports_test_framework(text()) || !OFFERS.is_match(text()))
}

pub fn imports_test_framework(text: &str) -> bool {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"^(?:import|from) (?:pytest|unittest|django\.test)[ \r\n]",
            r#"(?:from |require\()["'](?:vitest|mocha|chai|supertest|nock|sinon|node:test|@jest/globals|@playwright/test)["']"#,
            r#"^(?:import |\t)"(?:testing|[\w./]+/(?:testify/\w+|gomock|gomega|ginkgo/v2))""#,
            r"^import (?:static )?org\.(?:junit|testng|mockito|hamcrest|assertj)\.",
            r"^using (?:Xunit|NUnit\.Framework|Moq|NSubstitute);",
        ])
    });
    IMPORT.is_match(text)
}

/// Whether the code listens, consumes or loops for ever, as no tool that people run by hand does.
pub fn stays_up(text: &str) -> bool {
    static WAITS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&[
            r"\.(?:listen|consume|subscribe|serve)\(|new Worker\(|Worker\.create\(|setInterval\(|SIGTERM|exports\.handler",
            r"uvicorn\.run\(|app\.run\(|run_app\(|_forever\(|start_consuming\(|wait_for_termination\(",
            r"WebApplication\.|Host\.Create|HostBuilder\(|: BackgroundService|IHostedService",
        ])
    });
    WAITS.is_match(text)
}

/// Whether a Dockerfile runs the script while it builds the image, and names it in no command for later.
pub fn runs_in_build(dockerfile: &str, script: &str) -> bool {
    if !dockerfile.contains(script) {
        return false;
    }
    let runs = |line: &&str| {
        let words: Vec<&str> = line.split([' ', '"', ',']).filter(|word| !word.is_empty()).collect();
        let is_interpreter = |word: &str| word.starts_with("python") || matches!(word, "node" | "tsx" | "bun");
        words.windows(2).any(|pair| is_interpreter(pair[0]) && pair[1].trim_start_matches("./") == script)
    };
    let mut running = dockerfile.lines().filter(runs).peekable();
    running.peek().is_some() && running.all(|line| line.starts_with("RUN "))
}
