//! Paths inside the scanned tree: relative, with `/`, and `""` for the root.

/// Paths are short, so a plain search beats setting up a fast one.
fn last(byte: u8, path: &str) -> Option<usize> {
    path.bytes().rposition(|other| other == byte)
}

pub fn parent(path: &str) -> &str {
    &path[..last(b'/', path).unwrap_or(0)]
}

pub fn file_name(path: &str) -> &str {
    last(b'/', path).map_or(path, |at| &path[at + 1..])
}

pub fn extension(path: &str) -> &str {
    let name = file_name(path);
    last(b'.', name).map_or("", |at| &name[at + 1..])
}

/// `relative` as seen from `folder`; `None` if it is absolute or leaves the tree.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') {
        return None;
    }
    let mut joined = String::with_capacity(folder.len() + relative.len() + 1);
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if joined.is_empty() => return None,
            ".." => joined.truncate(parent(&joined).len()),
            name if joined.is_empty() => joined.push_str(name),
            name => joined.extend(["/", name]),
        }
    }
    Some(joined)
}

/// `path` relative to `folder`, if it is that folder or inside it.
pub fn strip<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// `folder` and each folder above it, up to the root.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent(folder)))
}
