//! What is worked out once about a file or a source, since each program that holds it asks again.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::ir::Name;
use crate::code::program::scan::Scan;
use crate::model::FileId;

/// By the importing folder, where that matters, and the specifier.
type Resolved = FxHashMap<(Option<Name>, Name), Option<FileId>>;

#[derive(Default)]
pub(super) struct OfFile {
    pub specifiers: OnceLock<Vec<Name>>,
    /// The specifiers of the modules that it takes whole, as a value.
    pub taken_whole: OnceLock<Vec<Name>>,
    pub uses_page: OnceLock<bool>,
    pub is_client_component: OnceLock<bool>,
}

#[derive(Default)]
pub(super) struct OfSource {
    /// The files that its pages load, and the top folders of those that the pages name.
    pub bundle: OnceLock<(FxHashSet<FileId>, FxHashSet<String>)>,
    resolved: Mutex<Resolved>,
}

impl OfFile {
    pub fn of<'a>(scan: &Scan<'a>, file: FileId) -> &'a Self {
        scan.files.outline(file, |_| Self::default()).expect("a file has one language")
    }
}

impl OfSource {
    pub fn of<'s>(scan: &'s Scan) -> &'s Self {
        scan.memo(Self::default).expect("a scan has one language")
    }

    pub fn resolved(&self, key: (Option<Name>, Name), find: impl FnOnce() -> Option<FileId>) -> Option<FileId> {
        let known = self.table().get(&key).copied();
        known.unwrap_or_else(|| {
            let found = find();
            self.table().insert(key, found);
            found
        })
    }

    fn table(&self) -> MutexGuard<'_, Resolved> {
        self.resolved.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
