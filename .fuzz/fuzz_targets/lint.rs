//! Lints a small repository in which one file is the fuzzer's input. `FORMAT` chooses the file: see `docs/limits.md`.

#![no_main]

mod formats;

use std::sync::LazyLock;

use formats::{FORMATS, INPUT, Tree};
#[cfg(fuzzing)]
use stormlint::lint_in_memory;

#[cfg(not(fuzzing))]
fn lint_in_memory(_: &[(&str, &[u8])]) -> Result<String, String> {
    panic!("build this with `cargo fuzz`")
}

static TREE: LazyLock<Tree> = LazyLock::new(|| {
    let wanted = std::env::var("FORMAT").unwrap_or_default();
    let names: Vec<_> = FORMATS.iter().map(|(name, _)| name).collect();
    FORMATS.iter().find(|(name, _)| *name == wanted).unwrap_or_else(|| panic!("set FORMAT to one of {names:?}")).1
});

/// An input then always takes the same path, and no time goes on waking other threads.
fn keep_to_this_thread() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("there is no pool yet");
}

libfuzzer_sys::fuzz_target!(init: keep_to_this_thread(), |input: &[u8]| {
    let fill = |text: &str| text.split(INPUT).map(str::as_bytes).collect::<Vec<_>>().join(input);
    let contents: Vec<_> = TREE.iter().map(|(path, text)| (*path, fill(text))).collect();
    let tree: Vec<_> = contents.iter().map(|(path, bytes)| (*path, bytes.as_slice())).collect();
    let report = lint_in_memory(&tree).expect("a broken file never ends a run");
    assert!(!report.contains('\x1b'), "the report holds a terminal escape");
});
