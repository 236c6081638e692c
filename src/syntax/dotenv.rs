//! `.env` files, as Compose reads them.

use super::Allowance;
use super::interpolate::{Variables, expand};
use crate::model::{FileId, Gaps, Span, Text};

/// The variables that a file sets. Its values can use `outer`, which wins, and the lines above them.
pub fn parse(file: FileId, text: &str, outer: &Variables, gaps: &Gaps) -> Variables {
    let (mut own, mut visible) = (Variables::new(), outer.clone());
    let (mut offset, allowance) = (0, Allowance::new(gaps));
    while offset < text.len() {
        let line = text[offset..].split_inclusive('\n').next().unwrap_or("");
        let Some((name, value_at)) = assignment(line) else {
            offset += line.len();
            continue;
        };
        let start = offset + value_at;
        let (value, length, is_literal) = value(&text[start..]);
        let written = Text::new(value, Span::new(file, start..start + length));
        let value = if is_literal { written } else { expand(&written, &visible, &|_| None, &allowance) };
        if !outer.contains_key(name) {
            visible.insert(name.into(), value.clone());
        }
        own.insert(name.into(), value);
        offset = text[start + length..].find('\n').map_or(text.len(), |end| start + length + end + 1);
    }
    own
}

/// The name that a line sets, and where its value starts.
fn assignment(line: &str) -> Option<(&str, usize)> {
    if line.starts_with('#') {
        return None;
    }
    let (name, value) = line.split_once(['=', ':'])?;
    let name = name.trim().trim_start_matches("export ").trim_start();
    let is_name = !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "_.-".contains(letter));
    let unpadded = value.trim_start_matches([' ', '\t']);
    // After a space, `#` starts a comment even where the value would be.
    is_name.then(|| (name, line.len() - if unpadded.starts_with('#') { value.len() } else { unpadded.len() }))
}

/// The value that `text` starts with, its written length, and whether variables stay as they are in it.
fn value(text: &str) -> (String, usize, bool) {
    if let Some(quote) = text.chars().next().filter(|letter| matches!(letter, '"' | '\'')) {
        let mut ends = text.match_indices(quote).skip(1).map(|(end, _)| end);
        if let Some(end) = ends.find(|end| !text[..*end].ends_with('\\') || text[..*end].ends_with("\\\\")) {
            let inside = text[1..end].replace("\r\n", "\n").replace(&format!("\\{quote}"), &quote.to_string());
            let value = if quote == '"' { inside.replace("\\n", "\n").replace("\\$", "$$") } else { inside };
            return (value, end + 1, quote == '\'');
        }
    }
    let line = text.lines().next().unwrap_or("");
    let value = line.split(" #").next().unwrap_or(line).trim_end();
    (value.into(), value.len(), false)
}
