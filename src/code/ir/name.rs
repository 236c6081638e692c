//! Each distinct name is stored once for the life of the process, so that names are compared by address.

use std::cell::Cell;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

const SHARDS: usize = 64;
const RECENT_NAMES: usize = 4096;

static ALL: [Mutex<FxHashMap<&str, Name>>; SHARDS] =
    [const { Mutex::new(FxHashMap::with_hasher(FxBuildHasher)) }; SHARDS];

thread_local! {
    /// Source repeats its names, so most are found here without a lock.
    static RECENT: [Cell<Option<Name>>; RECENT_NAMES] = const { [const { Cell::new(None) }; RECENT_NAMES] };
}

#[derive(Clone, Copy)]
pub struct Name(&'static Stored);

struct Stored {
    hash: NameHash,
    text: Box<str>,
}

/// A word's hash, for the indexes in which two words that share one only cost time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NameHash(u64);

impl NameHash {
    pub fn of(name: &str) -> Self {
        Self(FxBuildHasher.hash_one(name))
    }
}

impl Name {
    pub fn as_str(self) -> &'static str {
        &self.0.text
    }

    pub fn hashed(self) -> NameHash {
        self.0.hash
    }

    /// No other name has it, but it differs from run to run.
    pub fn address(self) -> usize {
        std::ptr::from_ref(self.0).addr()
    }

    fn stored(text: &str, hash: NameHash) -> Self {
        let mut shard = ALL[(hash.0 >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        shard.get(text).copied().unwrap_or_else(|| {
            let name = Self(Box::leak(Box::new(Stored { hash, text: text.into() })));
            shard.insert(name.as_str(), name);
            name
        })
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        let hash = NameHash::of(text);
        RECENT.with(|recent| {
            let place = &recent[hash.0 as usize % RECENT_NAMES];
            let known = place.get().filter(|known| known.hashed() == hash && known.as_str() == text);
            let name = known.unwrap_or_else(|| Self::stored(text, hash));
            place.set(Some(name));
            name
        })
    }
}

impl From<&String> for Name {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<&Name> for Name {
    fn from(name: &Name) -> Self {
        *name
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        name.as_str().into()
    }
}

impl std::ops::Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl Eq for Name {}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl PartialEq<str> for Name {
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

/// By the text, since an address differs from run to run.
impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hashed().hash(state);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(to)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(to)
    }
}
