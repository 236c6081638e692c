//! What a file's path suggests about it. Code that a program imports is read whatever its path.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::path;
use crate::model::Unread;

/// How much a folder's name says.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// It holds wherever the folder is.
    Anywhere,
    /// Products have such folders too, so it holds only beside a manifest or above one.
    Outside,
}

const FOLDERS: &[(Unread, Reach, &[&str])] = &[
    (
        Unread::Test,
        Reach::Anywhere,
        &["test", "tests", "__tests__", "__test__", "__mocks__", "__fixtures__", "testdata"],
    ),
    (
        Unread::Test,
        Reach::Anywhere,
        &["fixtures", "e2e", "cypress", "playwright", "testsuite", "test-suite", "TestSuite"],
    ),
    (Unread::Test, Reach::Anywhere, &["integrationTest", "androidTest", "testFixtures", "UITest"]),
    (Unread::Vendored, Reach::Anywhere, &["vendor", "vendored", "third_party", "third-party", "bower_components"]),
    (Unread::Browser, Reach::Anywhere, &["wwwroot"]),
    (Unread::Generated, Reach::Anywhere, &["generated", "__generated__"]),
    (Unread::Generated, Reach::Outside, &["dist", "build", "target", "obj"]),
    (Unread::Example, Reach::Anywhere, &["example", "examples", "samples"]),
    (Unread::Example, Reach::Outside, &["sample", "doc", "docs", "templates"]),
    (
        Unread::Tool,
        Reach::Anywhere,
        &["scripts", "migrations", "alembic", "benchmarks", "bench", "buildSrc", "build-logic"],
    ),
    (Unread::Tool, Reach::Outside, &["script", "tool", "tools", "hack"]),
];

const TEST_FOLDER_ENDINGS: &[&str] =
    &["_tests", "-tests", "_e2e", "-e2e", "integration-test", "integration_test", "integrated-test", "Tests", ".Test"];

/// Harnesses that score a model, and what sets up a developer's machine.
const TOOL_FOLDER_ENDINGS: &[&str] = &["_eval", "-eval", "_evals", "-evals", "dev-env", "devtools", "dev-tools"];

/// Each language's name, whether stormlint reads it, and its files' extensions.
const LANGUAGES: &[(&str, bool, &[&str])] = &[
    ("Python", true, &["py"]),
    ("JavaScript", true, &["js", "jsx", "mjs", "cjs"]),
    ("TypeScript", true, &["ts", "tsx", "mts", "cts"]),
    ("Go", true, &["go"]),
    ("Java", true, &["java"]),
    ("Kotlin", true, &["kt"]),
    ("C#", true, &["cs"]),
    ("Ruby", false, &["rb"]),
    ("PHP", false, &["php"]),
    ("Rust", false, &["rs"]),
    ("C++", false, &["cpp", "cc"]),
    ("Elixir", false, &["ex"]),
    ("Erlang", false, &["erl"]),
    ("Scala", false, &["scala"]),
    ("Groovy", false, &["groovy"]),
    ("Clojure", false, &["clj"]),
    ("F#", false, &["fs"]),
    ("Swift", false, &["swift"]),
    ("Dart", false, &["dart"]),
];

/// The language of a source file, and whether it has a front end.
pub fn language_of(file: &str) -> Option<(&'static str, bool)> {
    let extension = path::extension(file);
    LANGUAGES
        .iter()
        .find(|(.., extensions)| extensions.contains(&extension))
        .map(|(name, is_read, _)| (*name, *is_read))
}

fn meaning(folder_name: &str) -> Option<(Unread, Reach)> {
    if TEST_FOLDER_ENDINGS.iter().any(|ending| folder_name.ends_with(ending)) {
        return Some((Unread::Test, Reach::Anywhere));
    }
    let is_hidden = folder_name.starts_with('.') && folder_name != ".server";
    let is_tool_project =
        folder_name.contains('.') && folder_name.split('.').any(|part| matches!(part, "Tool" | "Tools"));
    if is_hidden || is_tool_project || TOOL_FOLDER_ENDINGS.iter().any(|ending| folder_name.ends_with(ending)) {
        return Some((Unread::Tool, Reach::Outside));
    }
    static BY_NAME: LazyLock<FxHashMap<&str, (Unread, Reach)>> = LazyLock::new(|| {
        FOLDERS.iter().flat_map(|(why, reach, names)| names.iter().map(|name| (*name, (*why, *reach)))).collect()
    });
    BY_NAME.get(folder_name).copied()
}

/// Below this, folders are a JVM package's name, and every file is shipped.
fn above_jvm_sources(file: &str) -> Option<&str> {
    let is_sources = |rest: &str| ["java/", "kotlin/", "groovy/", "scala/"].iter().any(|name| rest.starts_with(name));
    static MAIN: LazyLock<Finder> = LazyLock::new(|| Finder::new("src/main/"));
    MAIN.find_iter(file.as_bytes()).find(|at| is_sources(&file[at + MAIN.needle().len()..])).map(|at| &file[..at])
}

fn folder_names(file: &str) -> impl Iterator<Item = &str> {
    above_jvm_sources(file).unwrap_or(path::parent(file)).split('/')
}

pub fn is_in_test_folder(file: &str) -> bool {
    folder_names(file).any(|name| meaning(name) == Some((Unread::Test, Reach::Anywhere)))
}

/// Test code, or a deployment made for tests.
pub fn is_test(file: &str) -> bool {
    is_in_test_folder(file) || is_named_as_test(file)
}

/// Only by a name that a test runner of its language looks for, and that no product file has by chance.
fn is_named_as_test(file: &str) -> bool {
    let name = path::file_name(file);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let after = |marks: &[char]| stem.rsplit(marks).next().unwrap_or(stem);
    let ends_in_test = matches!(after(&['.', '_', '-']), "test" | "tests" | "e2e");
    match (language_of(file).map(|(language, _)| language), path::extension(file)) {
        (Some("Go"), _) => stem.ends_with("_test"),
        (Some("Python"), _) => matches!(stem, "conftest" | "tests" | "test"),
        (Some("JavaScript" | "TypeScript"), _) => {
            let has_mark =
                stem.contains('.') && (ends_in_test || matches!(after(&['.', '-']), "spec" | "stories" | "cy"));
            has_mark || stem == "test"
        }
        (Some("Java" | "Kotlin" | "C#"), _) => false,
        (None, "yaml" | "yml") if !stem.contains("compose") && !stem.contains("values") => {
            matches!(after(&['.']), "test" | "tests" | "e2e") || stem.starts_with("test_")
        }
        _ => ends_in_test || stem.starts_with("test_") || stem.ends_with("_spec"),
    }
}

/// Whether its name is one that tests have, though a product's file may have it too, as `ab_test.py` does.
pub fn may_be_test(file: &str) -> bool {
    let name = path::file_name(file);
    let stem = name.split('.').next().unwrap_or(name);
    let is_marked = |word: Option<&str>| matches!(word, Some("test" | "tests" | "spec" | "e2e"));
    let words = || stem.split(['_', '-']);
    let is_named = is_marked(words().next())
        || is_marked(words().next_back())
        || stem.ends_with("Test")
        || stem.ends_with("Tests");
    is_named && above_jvm_sources(file).is_none()
}

/// What a file is by its path, if not the repository's own.
pub fn foreign_kind(file: &str) -> Option<Unread> {
    let meanings = folder_names(file).filter_map(meaning).filter(|(_, reach)| *reach == Reach::Anywhere);
    let kinds: Vec<Unread> = meanings.map(|(why, _)| why).collect();
    if kinds.contains(&Unread::Vendored) {
        return Some(Unread::Vendored);
    }
    if file.ends_with(".min.js") || file.ends_with(".bundle.js") {
        return Some(Unread::Minified);
    }
    if super::generated::is_named_as_generated(file) {
        return Some(Unread::Generated);
    }
    [Unread::Generated, Unread::Browser].into_iter().find(|why| kinds.contains(why))
}

/// Neither a test, nor vendored, generated or minified.
pub fn is_own(file: &str) -> bool {
    !is_test(file) && foreign_kind(file).is_none()
}

/// Whether a package or a program in this folder is an example, documentation or tooling.
pub fn is_aside(folder: &str) -> bool {
    aside_kind(folder).is_some()
}

pub fn aside_kind(folder: &str) -> Option<Unread> {
    let mut kinds = folder.split('/').filter_map(meaning).map(|(why, _)| why);
    kinds.find(|why| matches!(why, Unread::Example | Unread::Tool))
}

/// What the folders between a package and one of its files say of a file that nothing imports.
pub fn aside_kind_within(relative: &str) -> Option<Unread> {
    folder_names(relative).enumerate().find_map(|(depth, name)| match meaning(name)? {
        (why, Reach::Anywhere) => Some(why),
        (why, Reach::Outside) => (depth == 0 || name.starts_with('.')).then_some(why),
    })
}

/// A source file of the repository's own, in any language.
pub fn is_code(file: &str) -> bool {
    language_of(file).is_some() && !file.contains(".config.") && is_own(file)
}

/// A program that runs the JavaScript or TypeScript file that it is given.
pub fn is_node_runtime(program: &str) -> bool {
    const RUNTIMES: &[&str] =
        &["node", "tsx", "ts-node", "ts-node-dev", "tsnd", "babel-node", "bun", "deno", "nodemon", "pm2-runtime"];
    RUNTIMES.contains(&path::file_name(program))
}
