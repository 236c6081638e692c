//! What a file's name says about it, such as that it gives no findings and no edges.

use super::path;

const TEST_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "__tests__",
    "__mocks__",
    "__fixtures__",
    "testdata",
    "fixtures",
    "e2e",
    "cypress",
    "playwright",
    "integrationTest",
    "androidTest",
    "testFixtures",
    "testsuite",
    "test-suite",
    "TestSuite",
];

const FOREIGN_FOLDERS: &[&str] =
    &["vendor", "vendored", "third_party", "third-party", "bower_components", "wwwroot", "generated", "__generated__"];

const GENERATED_ENDINGS: &[&str] = &[
    ".min.js",
    ".bundle.js",
    ".d.ts",
    ".pb.go",
    ".pb.gw.go",
    "_pb2.py",
    "_pb2_grpc.py",
    "_pb.js",
    "_pb.ts",
    ".g.cs",
    ".Designer.cs",
];

/// Test code, or a deployment made for tests.
pub fn is_test(file: &str) -> bool {
    let in_test_folder = path::parent(file).split('/').any(|folder| {
        TEST_FOLDERS.contains(&folder)
            || ["_tests", "-tests", "_e2e", "-e2e", "integration-test", "integration_test", "integrated-test"]
                .iter()
                .any(|ending| folder.ends_with(ending))
            || folder.ends_with("Tests")
            || folder.ends_with(".Test")
            || folder == "UITest"
    });
    let name = path::file_name(file);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let last_word = stem.rsplit(['.', '_', '-']).next().unwrap_or(stem);
    in_test_folder
        || matches!(last_word, "test" | "tests" | "conftest" | "stories" | "e2e")
        || (last_word == "spec" && matches!(path::extension(name), "js" | "ts" | "jsx" | "tsx" | "mjs" | "rb"))
        || stem.starts_with("test_")
        || stem.ends_with("Tests")
        || stem.ends_with("Test")
}

/// Vendored, generated or minified code.
pub fn is_foreign(file: &str) -> bool {
    path::parent(file).split('/').any(|folder| FOREIGN_FOLDERS.contains(&folder))
        || GENERATED_ENDINGS.iter().any(|ending| file.ends_with(ending))
}

/// Neither of those.
pub fn is_own(file: &str) -> bool {
    !is_test(file) && !is_foreign(file)
}

/// A program that runs the JavaScript or TypeScript file that it is given.
pub fn is_node_runtime(program: &str) -> bool {
    matches!(path::file_name(program), "node" | "tsx" | "ts-node" | "bun" | "nodemon" | "pm2-runtime")
}
