//! Changes to the tree, made in memory.

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

use super::{Files, Storage, text_of};
use crate::model::{Edit, FileId};

impl Files {
    /// A tree with the same paths and ids, and these edits made. They are in order, and don't overlap.
    pub fn edited(&self, edits: &[&Edit]) -> std::io::Result<Self> {
        let mut contents: Vec<_> = self.all().map(|(file, _)| self.entry(file)).chain(self.ignored()).collect();
        for edits in edits.chunk_by(|a, b| a.span.file == b.span.file) {
            let file = edits[0].span.file;
            contents[file.0 as usize].1 = Storage::Memory(splice(&self.bytes(file)?, self.text(file), edits)?);
        }
        let ignored = contents.split_off(self.listed);
        Ok(Self::new(self.name.clone(), contents).and_ignored(ignored))
    }

    pub fn bytes(&self, file: FileId) -> std::io::Result<Vec<u8>> {
        match &self.files[file.0 as usize].storage {
            Storage::Disk(path) => std::fs::read(path),
            Storage::Memory(bytes) => Ok(bytes.clone()),
        }
    }
}

/// Edits count bytes of the decoded text. All else in the file, its mark and any invalid bytes too, is copied.
fn splice(bytes: &[u8], text: &str, edits: &[&Edit]) -> std::io::Result<Vec<u8>> {
    if text_of(bytes) != text {
        return Err(std::io::Error::other("a file changed while it was being read"));
    }
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let encode = |text: &str| -> Vec<u8> {
        let unit = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
        if encoding == UTF_8 { text.into() } else { text.encode_utf16().flat_map(unit).collect() }
    };
    let offset = |decoded: u32| {
        let before = &text[..text.floor_char_boundary(decoded as usize)];
        mark + if encoding == UTF_8 { utf8_offset(&bytes[mark..], before.len()) } else { encode(before).len() }
    };
    let written = UTF_8.decode(bytes).0;
    let line_ending = ["\r\n", "\n", "\r"].into_iter().find(|ending| written.contains(ending)).unwrap_or("\n");
    let (mut spliced, mut copied) = (Vec::new(), 0);
    for edit in edits {
        spliced.extend(&bytes[copied..offset(edit.span.start)]);
        spliced.extend(encode(&edit.replacement.replace("\r\n", "\n").replace('\n', line_ending)));
        copied = offset(edit.span.end);
    }
    spliced.extend(&bytes[copied..]);
    Ok(spliced)
}

/// Each invalid sequence was decoded as one replacement character.
fn utf8_offset(bytes: &[u8], mut decoded: usize) -> usize {
    let mut offset = 0;
    for chunk in bytes.utf8_chunks() {
        if decoded <= chunk.valid().len() {
            break;
        }
        decoded = decoded.saturating_sub(chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8());
        offset += chunk.valid().len() + chunk.invalid().len();
    }
    offset + decoded
}
