//! Values that remember where they came from.

/// Stands in a string for a part that can't be worked out.
pub const HOLE: char = '\u{FFFC}';

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A byte range in a file's decoded text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: std::ops::Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn start_of(file: FileId) -> Self {
        Self::new(file, 0..0)
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

/// Where a value is written, and the other places that decided it: a constant, a variable, a values file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub span: Span,
    pub via: Vec<Span>,
}

impl From<Span> for Origin {
    fn from(span: Span) -> Self {
        Self { span, via: Vec::new() }
    }
}

/// A string from a deployment file. It may hold [`HOLE`]s.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Text {
    pub value: String,
    pub origin: Origin,
}

impl Text {
    pub fn new(value: impl Into<String>, origin: impl Into<Origin>) -> Self {
        Self { value: value.into(), origin: origin.into() }
    }

    /// Where it was last decided.
    pub fn place(&self) -> Span {
        self.origin.via.last().copied().unwrap_or(self.origin.span)
    }

    /// The text, if all of it is known.
    pub fn known(&self) -> Option<&str> {
        (!self.value.contains(HOLE)).then_some(self.value.as_str())
    }

    /// A written setting if the text can be read, else an unknown one.
    pub fn setting<T>(&self, read: impl FnOnce(&str) -> Option<T>) -> Setting<T> {
        Setting::read(self.known().and_then(read), self.origin.clone())
    }
}

/// Unknown is not unset: no rule may fire because of an `Unknown`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Setting<T> {
    /// Nothing is written and nothing applies.
    #[default]
    Unset,
    /// Nothing is written, and the library or proxy picks this.
    Default(T),
    Written(T, Origin),
    /// Something is written that can't be worked out.
    Unknown(Origin),
}

impl<T> Setting<T> {
    pub fn read(value: Option<T>, origin: impl Into<Origin>) -> Self {
        match value {
            Some(value) => Self::Written(value, origin.into()),
            None => Self::Unknown(origin.into()),
        }
    }

    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Default(value) | Self::Written(value, _) => Some(value),
            Self::Unset | Self::Unknown(_) => None,
        }
    }

    pub fn get(&self) -> Option<T>
    where
        T: Copy,
    {
        self.value().copied()
    }

    pub fn origin(&self) -> Option<&Origin> {
        match self {
            Self::Written(_, origin) | Self::Unknown(origin) => Some(origin),
            Self::Unset | Self::Default(_) => None,
        }
    }

    pub fn span(&self) -> Option<Span> {
        self.origin().map(|origin| origin.span)
    }

    pub fn is_unset(&self) -> bool {
        matches!(self, Self::Unset)
    }

    pub fn is_default(&self) -> bool {
        matches!(self, Self::Default(_))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown(_))
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_unset() { other } else { self }
    }

    pub fn or_default(self, value: T) -> Self {
        self.or(Self::Default(value))
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Setting<U> {
        match self {
            Self::Unset => Setting::Unset,
            Self::Default(value) => Setting::Default(change(value)),
            Self::Written(value, origin) => Setting::Written(change(value), origin),
            Self::Unknown(origin) => Setting::Unknown(origin),
        }
    }
}

/// A change to a file that `--fix` may make.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub span: Span,
    pub replacement: String,
}
