//! What names suggest, from the words in `rules/heuristics.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::model::{HOLE, HostKind};

pub static HINTS: LazyLock<Hints> =
    LazyLock::new(|| toml::from_str(include_str!("../rules/heuristics.toml")).expect("every test loads this file"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hints {
    pub reading: Reading,
    pub waiting: Waiting,
    pub sleeping: Sleeping,
    pub logging: Logging,
    pub wrappers: Wrappers,
    pub network: Network,
    pub limiter: Limiter,
    pub hosts: Hosts,
    pub options: Options,
    pub tools: Tools,
    pub variables: Variables,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variables {
    secrets: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tools {
    pub prompts: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hosts {
    placeholder_words: Words,
    placeholder_endings: Words,
    private_endings: Words,
    pub telemetry: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Options {
    bearing: Words,
    observers: Words,
    other_timeouts: Words,
    plain: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    segments: Words,
    bare_segments: Words,
    model_hosts: Words,
    model_segments: Words,
    pub choosing_fields: Words,
    pub shaping_fields: Words,
    pub writing_queries: Words,
    verbs: Words,
    last_words: Words,
    other_words: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waiting {
    segments: Words,
    first_words: Words,
    last_words: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sleeping {
    words: Words,
    first_words: Words,
    pub attempts: Words,
    pub timers: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Logging {
    pub levels: Words,
    pub loggers: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wrappers {
    pub running: Words,
    pub scopes: Words,
    pub decorating: Words,
    pub checking: Words,
    pub wrapping: Words,
    pub racing: Words,
    pub aborting: Words,
    pub collecting: Words,
    pub gathering: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Network {
    pub options: Words,
    pub names: Words,
    types: Words,
    makers: Words,
    pub telemetry: Words,
    pub takes_address: Words,
    pub addresses: Words,
    pub connecting: Words,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limiter {
    pub containers: Words,
    pub adding: Words,
    pub storing: Words,
    pub emptying: Words,
    pub refusals: Words,
}

#[derive(Deserialize)]
pub struct Words(Vec<String>);

impl Words {
    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|known| known.eq_ignore_ascii_case(word))
    }

    /// Whether the name, or a whole word of it, is one of these.
    pub fn has_word_of(&self, name: &str) -> bool {
        self.has(name) || words(name).any(|word| self.has(word))
    }

    pub fn has_first_word_of(&self, name: &str) -> bool {
        words(name).next().is_some_and(|first| self.has(first))
    }

    pub fn has_start_of(&self, name: &str) -> bool {
        self.0.iter().any(|known| name.get(..known.len()).is_some_and(|start| start.eq_ignore_ascii_case(known)))
    }

    pub fn has_part_of(&self, name: &str) -> bool {
        let name = name.to_ascii_lowercase();
        self.0.iter().any(|known| name.contains(known))
    }
}

/// `fetchAnd_charge` is `fetch`, `And` and `charge`.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|letter: char| !letter.is_ascii_alphabetic());
        let bytes = rest.as_bytes();
        let starts_word = |at: &usize| {
            let ends_capitals = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            !bytes[*at].is_ascii_alphabetic()
                || bytes[*at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || ends_capitals)
        };
        let (word, after) = rest.split_at((1..bytes.len()).find(starts_word).unwrap_or(bytes.len()));
        rest = after;
        Some(word).filter(|word| !word.is_empty())
    })
}

fn own_name(symbol: &str) -> &str {
    symbol.rsplit('.').next().unwrap_or(symbol)
}

impl Reading {
    /// Whether a POST to this path only reads, as its last whole segment tells.
    pub fn is_path(&self, path: &str) -> bool {
        // `models/x:predict` and `conversations.list` end in a verb of their own.
        let mut segments = path.rsplit(['/', ':', '.']).filter(|segment| !segment.is_empty());
        let last = segments.next().unwrap_or("").trim_start_matches('_');
        let names_no_thing = |before: &str| {
            before == "api" || before.starts_with(HOLE) || before.trim_start_matches('v').starts_with(char::is_numeric)
        };
        self.segments.has(last) || self.bare_segments.has(last) && segments.next().is_none_or(names_no_thing)
    }

    /// Whether a POST to this address asks a provider's model.
    pub fn asks_model(&self, host: &str, last_segment: &str) -> bool {
        self.model_hosts.has(host) && self.model_segments.has(last_segment)
    }

    /// Whether a path's last segment, such as `searchUsers` or `user-search`, is named for work that only reads.
    pub fn is_segment(&self, segment: &str) -> bool {
        self.is_name(segment) || words(segment).last().is_some_and(|last| self.last_words.has(last))
    }

    /// Whether a function is named for work that only reads.
    pub fn is_name(&self, symbol: &str) -> bool {
        let name = own_name(symbol);
        self.verbs.has_first_word_of(name) && !self.other_words.has_word_of(name)
    }
}

impl Network {
    /// Whether a qualified name holds that of a class such as `SearchClient` or `KustoClientFactory`.
    pub fn is_client_type(&self, name: &str) -> bool {
        let is_client = |class: &str| {
            words(class).filter(|word| !self.makers.has(word)).last().is_some_and(|last| self.types.has(last))
        };
        name.split('.').find(|part| part.starts_with(char::is_uppercase)).is_some_and(is_client)
    }
}

impl Hosts {
    /// For a host that the repository doesn't deploy.
    pub fn kind_of(&self, host: &str) -> HostKind {
        let (name, ending) = host.rsplit_once('.').unwrap_or((host, ""));
        if self.placeholder_words.has_word_of(name) || self.placeholder_endings.has(ending) {
            HostKind::Placeholder
        } else if ending.is_empty() || self.private_endings.has(ending) {
            HostKind::Unsure
        } else {
            HostKind::Real
        }
    }
}

impl Options {
    pub fn bears_on_calls(&self, name: &str) -> bool {
        self.bearing.has_word_of(name)
    }

    /// Whether it is named as a listener, or as a limit on something other than the wait for an answer.
    pub fn is_harmless(&self, name: &str) -> bool {
        self.observers.has_first_word_of(name)
            || words(name).any(|word| word.eq_ignore_ascii_case("timeout")) && self.other_timeouts.has_word_of(name)
    }

    /// Whether it is named for who calls or what is sent.
    pub fn is_plain(&self, name: &str) -> bool {
        self.plain.has_word_of(name)
    }
}

impl Variables {
    pub fn is_secret(&self, name: &str) -> bool {
        words(name).last().is_some_and(|last| self.secrets.has(last))
    }
}

impl Waiting {
    pub fn is_path(&self, path: &str) -> bool {
        words(path).last().is_some_and(|last| self.segments.has(last))
    }

    pub fn is_name(&self, symbol: &str) -> bool {
        let name = own_name(symbol);
        self.first_words.has_first_word_of(name) || words(name).last().is_some_and(|last| self.last_words.has(last))
    }
}

impl Sleeping {
    pub fn is_name(&self, name: &str) -> bool {
        self.words.has_word_of(name)
    }

    pub fn may_be_name(&self, name: &str) -> bool {
        self.is_name(name) || self.first_words.has_first_word_of(name)
    }
}
