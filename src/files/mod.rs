//! The scanned tree: its paths, its decoded text and its line numbers. Nothing else reads the disk.

mod archives;
mod classify;
mod edit;
mod generated;
mod git;
mod given;
mod links;
mod named;
pub mod path;
mod revision;
mod scope;
mod walk;

use std::any::Any;
use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

pub use archives::is_packed;
pub use classify::*;
pub use generated::after_header;
pub use git::{blob_id, git_root, last_change};
pub use given::STANDARD_INPUT;
pub use named::{read_named, write_atomically};
pub use scope::{Scope, common_folder};

use crate::model::{FileId, Gaps, Span};

/// Files over this size are reported and not read.
pub const MAX_FILE_BYTES: u64 = 4 << 20;
/// How much of a file over that size is looked at, to tell what it is.
const SAMPLE_BYTES: u64 = 64 << 10;
/// How much of a file that is known only by its content is looked at, before all of it is read.
const BEGINNING_BYTES: u64 = 2 << 10;

#[derive(Clone)]
pub enum Storage {
    Disk(PathBuf),
    Memory(Vec<u8>),
    /// Standard input, which has a size limit of its own.
    Piped(Arc<[u8]>),
    /// Another name for the file at this path, which is no link.
    Link(String),
    Unreadable(Obstacle),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    TooLarge,
    NotFetched,
    Dangling,
    Outside,
    FolderOutside,
    TooManyLinks,
    NoArchive,
    LargeArchive,
    TooManyArchives,
}

impl Obstacle {
    fn describe(self) -> String {
        match self {
            Self::TooLarge => format!("is over the size limit of {} MiB", MAX_FILE_BYTES >> 20),
            Self::NotFetched => "is not in this partial clone".into(),
            Self::Dangling => "is a link to nothing".into(),
            Self::Outside => "is a link that leaves the scanned folders, and is not followed".into(),
            Self::FolderOutside => "is a link to a folder outside the scanned ones, and is not followed".into(),
            Self::TooManyLinks => format!("is a link past the limit of {} linked paths", links::MOST_LINKED_PATHS),
            Self::NoArchive => "is not a packed chart".into(),
            Self::LargeArchive => format!(
                "unpacks past the limit of {} MiB or {} files, or nests too deep",
                archives::MOST_UNPACKED_BYTES >> 20,
                archives::MOST_MEMBERS
            ),
            Self::TooManyArchives => format!("is past the limit of {} archives", archives::MOST_ARCHIVES),
        }
    }
}

struct File {
    path: String,
    storage: Storage,
    text: OnceLock<Result<Arc<str>, String>>,
    line_starts: OnceLock<Vec<u32>>,
    is_generated: OnceLock<bool>,
    outline: OnceLock<Box<dyn Any + Send + Sync>>,
}

/// Files in path order. Each is read when it is first asked for.
pub struct Files {
    /// The scanned root's own name.
    pub name: String,
    /// Those that are listed, and then those that git ignores, each part in path order.
    files: Vec<File>,
    listed: usize,
    /// Those that are listed.
    by_path: OnceLock<FxHashMap<Box<str>, FileId>>,
}

/// Counts from 1; the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Files {
    pub fn new(name: String, contents: impl IntoIterator<Item = (String, Storage)>) -> Self {
        let files = in_order(contents);
        Self { name, listed: files.len(), files, by_path: OnceLock::new() }
    }

    /// Adds files that only [`Self::find_placed`] and [`Self::placed_under`] give.
    fn and_ignored(mut self, contents: impl IntoIterator<Item = (String, Storage)>) -> Self {
        let ignored = in_order(contents.into_iter().filter(|(path, _)| self.search(0..self.listed, path).is_none()));
        self.files.extend(ignored);
        self
    }

    fn ignored(&self) -> impl Iterator<Item = (String, Storage)> {
        (self.listed..self.files.len()).map(|index| self.entry(FileId(index as u32)))
    }

    /// This changes the ids, so it comes before any are handed out.
    pub fn keeping(mut self, keep: impl Fn(&str) -> bool) -> Self {
        let stays = |file: &File| keep(&file.path) && !matches!(&file.storage, Storage::Link(target) if !keep(target));
        let mut ignored = self.files.split_off(self.listed);
        ignored.retain(stays);
        self.files.retain(stays);
        (self.listed, self.by_path) = (self.files.len(), OnceLock::new());
        self.files.extend(ignored);
        self
    }

    /// Adds or replaces a file. This changes the ids too.
    pub fn with(self, path: String, storage: Storage) -> Self {
        let mut others = self.files.into_iter().map(|file| (file.path, file.storage));
        Self::new(self.name, std::iter::once((path, storage)).chain(others.by_ref().take(self.listed)))
            .and_ignored(others)
    }

    fn entry(&self, file: FileId) -> (String, Storage) {
        (self.path(file).into(), self.storage(file).clone())
    }

    fn storage(&self, file: FileId) -> &Storage {
        &self.files[file.0 as usize].storage
    }

    /// Whether the run has wanted the file's text, even in vain.
    pub fn was_asked_for(&self, file: FileId) -> bool {
        self.files[file.0 as usize].text.get().is_some()
    }

    /// The files whose text has been asked for so far.
    pub fn opened(&self) -> impl Iterator<Item = FileId> {
        (0..self.files.len() as u32)
            .map(FileId)
            .filter(|file| matches!(self.files[file.0 as usize].text.get(), Some(Ok(_))))
    }

    pub fn all(&self) -> impl Iterator<Item = (FileId, &str)> {
        self.under("")
    }

    /// Every file in `folder` or below it.
    pub fn under(&self, folder: &str) -> impl Iterator<Item = (FileId, &str)> + use<'_> {
        self.part_under(0..self.listed, folder)
    }

    /// What a deployment gets when it mounts or copies `folder`: ignored files too.
    pub fn placed_under(&self, folder: &str) -> impl Iterator<Item = (FileId, &str)> + use<'_> {
        self.under(folder).chain(self.part_under(self.listed..self.files.len(), folder))
    }

    fn part_under(&self, part: Range<usize>, folder: &str) -> impl Iterator<Item = (FileId, &str)> + use<'_> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let first = part.start + self.files[part.clone()].partition_point(|file| file.path < prefix);
        let count = self.files[first..part.end].partition_point(|file| file.path.starts_with(&prefix));
        (first..first + count).map(|index| (FileId(index as u32), self.files[index].path.as_str()))
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.by_path.get_or_init(|| self.all().map(|(file, path)| (path.into(), file)).collect()).get(path).copied()
    }

    /// The file that `relative` names from `folder`.
    pub fn find_from(&self, folder: &str, relative: &str) -> Option<FileId> {
        self.find(&path::join(folder, relative)?)
    }

    /// A file that a deployment mounts or copies, which counts even if git ignores it.
    pub fn find_placed(&self, path: &str) -> Option<FileId> {
        self.find(path).or_else(|| self.search(self.listed..self.files.len(), path))
    }

    fn search(&self, part: Range<usize>, path: &str) -> Option<FileId> {
        let index = self.files[part.clone()].binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        Some(FileId((part.start + index) as u32))
    }

    pub fn is_folder(&self, folder: &str) -> bool {
        self.under(folder).next().is_some()
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].path
    }

    /// The file's text, or why there is none.
    pub fn try_text(&self, file: FileId) -> Result<&Arc<str>, &str> {
        let read = || match self.real(file) {
            real if real != file => self.try_text(real).cloned().map_err(String::from),
            _ => decode(self.storage(file)),
        };
        self.files[file.0 as usize].text.get_or_init(read).as_ref().map_err(String::as_str)
    }

    /// The text of a file that the run needs; a failure is recorded.
    pub fn read(&self, file: FileId, gaps: &Gaps) -> Option<&Arc<str>> {
        self.try_text(file).inspect_err(|why| gaps.broken(Span::start_of(file), *why)).ok()
    }

    /// The file's text, or nothing if it can't be read.
    pub fn text(&self, file: FileId) -> &str {
        self.try_text(file).map_or("", |text| text)
    }

    /// What the file's language reads from its text before parsing it. It is kept, for the other programs that have the file.
    pub fn outline<T: Send + Sync + 'static>(&self, file: FileId, read: impl FnOnce(&str) -> T) -> Option<&T> {
        self.files[file.0 as usize].outline.get_or_init(|| Box::new(read(self.text(file)))).downcast_ref()
    }

    /// As [`Self::text`], for a file that is known only by its content. If it can't be read whole but its start
    /// `is_needed`, the failure is recorded.
    pub fn read_if(&self, file: FileId, gaps: &Gaps, is_needed: impl Fn(&str) -> bool) -> &str {
        if self.try_text(file).is_err() && is_needed(&text_of(&sample(self.storage(self.real(file)), SAMPLE_BYTES))) {
            self.read(file, gaps);
        }
        self.text(file)
    }

    /// The first lines of a file, which tell what it is at little cost.
    pub fn beginning(&self, file: FileId) -> String {
        text_of(&sample(self.storage(self.real(file)), BEGINNING_BYTES)).into_owned()
    }

    pub fn position(&self, span: Span) -> Position {
        let text = self.text(span.file);
        let starts = self.line_starts(span.file);
        let line = starts.partition_point(|start| *start <= span.start);
        let before = &text[starts[line - 1] as usize..text.floor_char_boundary(span.start as usize)];
        Position { line, column: before.chars().count() + 1 }
    }

    /// The line with this number, without its ending.
    pub fn line(&self, file: FileId, number: usize) -> Option<&str> {
        let start = *self.line_starts(file).get(number.checked_sub(1)?)?;
        self.text(file)[start as usize..].lines().next()
    }

    /// That line, without its indentation.
    pub fn line_span(&self, file: FileId, number: usize) -> Option<Span> {
        let (line, start) = (self.line(file, number)?, self.line_starts(file)[number - 1] as usize);
        Some(Span::new(file, start + line.len() - line.trim_start().len()..start + line.len()))
    }

    fn line_starts(&self, file: FileId) -> &[u32] {
        self.files[file.0 as usize].line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text(file).as_bytes());
            std::iter::once(0).chain(breaks.map(|offset| offset as u32 + 1)).collect()
        })
    }
}

fn in_order(contents: impl IntoIterator<Item = (String, Storage)>) -> Vec<File> {
    let unread = |(path, storage)| File {
        path,
        storage,
        text: OnceLock::new(),
        line_starts: OnceLock::new(),
        is_generated: OnceLock::new(),
        outline: OnceLock::new(),
    };
    let mut files: Vec<File> = contents.into_iter().map(unread).collect();
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|a, b| a.path == b.path);
    files
}

fn decode(storage: &Storage) -> Result<Arc<str>, String> {
    let unreadable = |error: std::io::Error| format!("can't be read: {}", error.kind());
    let bytes = match storage {
        Storage::Disk(path) => {
            let file = std::fs::File::open(path).map_err(unreadable)?;
            let length = file.metadata().map_err(unreadable)?.len();
            if length > MAX_FILE_BYTES {
                return Err(Obstacle::TooLarge.describe());
            }
            let mut bytes = Vec::with_capacity(length as usize);
            file.take(length).read_to_end(&mut bytes).map_err(unreadable)?;
            Cow::Owned(bytes)
        }
        Storage::Memory(bytes) if bytes.len() as u64 <= MAX_FILE_BYTES => Cow::Borrowed(&bytes[..]),
        Storage::Piped(bytes) => Cow::Borrowed(&bytes[..]),
        Storage::Memory(_) => return Err(Obstacle::TooLarge.describe()),
        Storage::Link(_) => return Err(Obstacle::Dangling.describe()),
        Storage::Unreadable(obstacle) => return Err(obstacle.describe()),
    };
    let text = text_of(&bytes);
    if is_binary(&text) { Err("is not text".into()) } else { Ok(text.into()) }
}

/// Source may hold a raw NUL in a string. A binary file has many, or bytes that are no UTF-8 beside them.
fn is_binary(text: &str) -> bool {
    let nuls = memchr::memchr_iter(0, text.as_bytes()).count();
    nuls > 0 && (nuls * 20 > text.len() || text.contains(char::REPLACEMENT_CHARACTER))
}

fn sample(storage: &Storage, length: u64) -> Cow<'_, [u8]> {
    match storage {
        Storage::Memory(bytes) => bytes[..bytes.len().min(length as usize)].into(),
        Storage::Piped(bytes) => bytes[..bytes.len().min(length as usize)].into(),
        Storage::Link(_) | Storage::Unreadable(_) => Cow::default(),
        Storage::Disk(path) => {
            let mut bytes = Vec::new();
            // What can't be opened has no start.
            std::fs::File::open(path).and_then(|file| file.take(length).read_to_end(&mut bytes)).ok();
            bytes.into()
        }
    }
}

/// Where lines end in CR alone, each becomes LF, which moves no offset.
fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\n') { text } else { text.replace('\r', "\n").into() }
}
