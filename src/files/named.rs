//! Reads and writes a file by its path on disk.

use std::io::Write;
use std::path::Path;

use encoding_rs::UTF_8;

/// A reader sees the old content or the new, never a part. The file keeps its permissions.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), String> {
    let write = || {
        let Ok(existing) = path.metadata() else { return std::fs::write(path, bytes) };
        if !existing.is_file() {
            return std::fs::write(path, bytes);
        }
        let path = path.canonicalize()?;
        let mut copy = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        copy.write_all(bytes)?;
        copy.as_file().set_permissions(existing.permissions())?;
        copy.as_file().sync_all()?;
        copy.persist(&path)?;
        Ok(())
    };
    write().map_err(|error| format!("can't write {}: {error}", path.display()))
}

/// The text of a file that is named on the command line or in the settings.
pub fn read_named(path: &Path) -> Result<std::sync::Arc<str>, String> {
    let bytes = std::fs::read(path).map_err(|error| format!("can't read {}: {error}", path.display()))?;
    Ok(UTF_8.decode(&bytes).0.into())
}
