//! What `--fix` would change, as a unified diff.

use similar::{ChangeTag, TextDiff};

use super::clean::{Cleaner, clean};
use crate::files::Files;
use crate::model::FileId;

pub fn diff(before: &Files, after: &Files, file: FileId, prefix: &str) -> String {
    let path = clean(&format!("{prefix}{}", before.path(file)));
    let mut out = format!("--- a/{path}\n+++ b/{path}\n");
    let lines = [before, after].map(|files| files.text(file).split_inclusive('\n').collect::<Vec<_>>());
    let changes = TextDiff::from_slices(&lines[0], &lines[1]);
    for hunk in changes.unified_diff().iter_hunks() {
        out += &format!("{}\n", hunk.header());
        for change in hunk.iter_changes() {
            let (files, index) = match change.tag() {
                ChangeTag::Insert => (after, change.new_index()),
                ChangeTag::Delete | ChangeTag::Equal => (before, change.old_index()),
            };
            let ending = ["\r\n", "\n"].into_iter().find(|ending| change.value().ends_with(ending));
            let line = Cleaner::of_line(files, file, index.unwrap_or(0) + 1).text();
            out += &format!("{}{line}{}", change.tag(), ending.unwrap_or("\n\\ No newline at end of file\n"));
        }
    }
    out
}
