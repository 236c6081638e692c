//! The page of each rule, built in from `rules/<rule>.md`.

use include_dir::{Dir, include_dir};
use serde::Deserialize;

static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/rules");

#[derive(Deserialize)]
pub struct Page {
    pub summary: String,
    /// The usual one. A finding can have another.
    pub severity: String,
    /// Markdown, without the front matter.
    #[serde(skip)]
    pub body: String,
}

impl Page {
    pub fn of(rule: &str) -> Option<Self> {
        let text = PAGES.get_file(format!("{rule}.md"))?.contents_utf8()?.replace("\r\n", "\n");
        let (front_matter, body) = text.strip_prefix("---\n")?.split_once("\n---\n")?;
        Some(Self { body: body.trim_start().into(), ..serde_yaml::from_str(front_matter).ok()? })
    }
}
