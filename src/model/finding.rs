//! What a run has to say.

use std::sync::Mutex;

use super::{Edit, Outcome, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        ["note", "warning", "error"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    Low,
    Medium,
    High,
}

impl Confidence {
    pub fn name(self) -> &'static str {
        ["low", "medium", "high"][self as usize]
    }
}

/// A line that a finding rests on.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub span: Span,
    pub label: String,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub confidence: Confidence,
    pub message: String,
    pub help: String,
    pub location: Span,
    /// In call order, the location among them.
    pub places: Vec<Place>,
    pub service: String,
    pub target: Option<String>,
    pub attempts: Option<u64>,
    pub assumptions: Vec<String>,
    pub variants: Vec<String>,
    /// Findings of one rule with the same `cause` and `symbol` are one finding.
    pub cause: Span,
    /// Names the cause within its file, with no line numbers.
    pub symbol: String,
    /// `symbol` names the cause within its service, and other variants may write it again in files of their own.
    pub may_be_restated: bool,
    pub of_callee: Option<Callee>,
    pub fingerprint: String,
    pub fix: Option<Edit>,
    pub chain: Option<Chain>,
    /// The retrying layer that its advice would tune.
    pub layer: Option<Span>,
    /// What stands in the message for a target that has no name: its variable or its client.
    pub unknown_target: Option<String>,
    pub exposure: Exposure,
    pub trial: Option<Trial>,
    pub wider_fix: Option<WiderFix>,
    /// The writes that it is about, where one more is news.
    pub writes: Vec<Write>,
    /// What it is in each of its variants, the worst of which it shows.
    pub in_variants: Vec<Finding>,
}

/// How much real traffic a finding meets. The greater matters more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Exposure {
    /// Requests or jobs run it, and its host is no placeholder.
    pub is_live: bool,
    pub reach: Reach,
    pub host: HostKind,
    /// How many routes stand in line above it, each waiting for the next.
    pub depth: usize,
    /// How many calls it covers, each once for every route or job that makes it.
    pub calls: usize,
}

/// What runs a piece of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Startup,
    Unknown,
    Background,
    Requests,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HostKind {
    Placeholder,
    /// It is unknown, or a private name that nothing in the repository deploys.
    Unsure,
    Real,
}

/// A request, and a fault of one call, that bring a finding out. The numbers are those of its own variant's graph.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    pub endpoint: usize,
    pub link: usize,
    pub fault: Outcome,
}

/// An edit that would cover other findings too.
#[derive(Clone, Debug)]
pub struct WiderFix {
    pub at: Option<Span>,
    pub edit: String,
}

/// One use of a call that changes something.
#[derive(Clone, Debug)]
pub struct Write {
    /// The route or job that makes it.
    pub from: Place,
    /// Its method, target and path.
    pub request: String,
}

/// The request and the fault behind a finding's count, so that another revision can be asked the same.
#[derive(Clone, Debug)]
pub struct Chain {
    pub from: String,
    pub request: String,
    pub fault: Outcome,
    /// The tries of each retrying layer, outermost first.
    pub factors: Vec<u64>,
    /// The layer whose retries the advice keeps, and those that it turns off.
    pub kept: Option<Span>,
    pub stopped: Vec<Span>,
    /// Those of `stopped` that no call needs, each with how to turn it off.
    pub needless: Vec<(Span, String)>,
}

impl Finding {
    /// A warning with nothing said yet.
    pub fn new(location: Span, symbol: &str) -> Self {
        Self {
            rule: "",
            severity: Severity::Warning,
            confidence: Confidence::High,
            message: String::new(),
            help: String::new(),
            location,
            places: Vec::new(),
            service: String::new(),
            target: None,
            attempts: None,
            assumptions: Vec::new(),
            variants: Vec::new(),
            cause: location,
            symbol: symbol.to_string(),
            may_be_restated: false,
            of_callee: None,
            fingerprint: String::new(),
            fix: None,
            chain: None,
            layer: None,
            unknown_target: None,
            // What is about a deployment, and no call, meets all of its traffic.
            exposure: Exposure { is_live: true, reach: Reach::Requests, host: HostKind::Real, depth: 0, calls: 0 },
            trial: None,
            wider_fix: None,
            writes: Vec::new(),
            in_variants: Vec::new(),
        }
    }

    /// Its target, or what stands for one that is unknown.
    pub fn callee(&self) -> &str {
        self.target.as_deref().or(self.unknown_target.as_deref()).unwrap_or("another service")
    }

    /// Its location and its places.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.places.iter().map(|place| place.span).chain([self.location])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum GapKind {
    /// A file, or part of one, that could not be read. These are the `problems` of a report.
    Unreadable,
    /// Something that was understood only up to a limit on evaluation or tracing.
    Limit,
    /// A variable that the repository doesn't hold.
    Variable,
    /// A service whose source was not found.
    Source,
    /// A way to deploy that is recognised and not read: a remote chart or module, or a program that makes resources.
    Deployment,
    /// A service in a language that isn't read.
    Language,
    /// A library that may call other services or retry, and that has no model.
    Model,
    /// Code that was read, and that nothing was found to run.
    Unreached,
    /// A call whose target is unknown.
    Target,
    /// Syntax that is valid, or may be, and that was not lowered.
    Syntax,
}

/// Something that a run could not read or resolve.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    pub kind: GapKind,
    pub span: Span,
    pub message: String,
    /// It keeps a deployed file from being judged, which is a finding too.
    pub is_deployed: bool,
}

/// Collects gaps from any thread.
#[derive(Debug, Default)]
pub struct Gaps(Mutex<Vec<Gap>>);

impl Gaps {
    pub fn add(&self, kind: GapKind, span: Span, message: impl Into<String>) {
        self.push(Gap { kind, span, message: message.into(), is_deployed: false });
    }

    fn push(&self, gap: Gap) {
        self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).push(gap);
    }

    /// A deployment file, a proxy's configuration or a service's source that can't be parsed.
    pub fn broken(&self, span: Span, message: impl Into<String>) {
        self.push(Gap { kind: GapKind::Unreadable, span, message: message.into(), is_deployed: true });
    }

    /// Runs `work`, which reads `what`. A panic in it costs only that.
    pub fn contain_panic<T>(&self, span: Span, what: &str, work: impl FnOnce() -> T) -> Option<T> {
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
        if result.is_err() {
            self.broken(span, format!("{what} was not read: stormlint met a bug of its own; please report it"));
        }
        result.ok()
    }

    pub fn unreadable(&self, span: Span, message: impl Into<String>) {
        self.add(GapKind::Unreadable, span, message);
    }

    pub fn limit(&self, span: Span, message: impl Into<String>) {
        self.add(GapKind::Limit, span, message);
    }

    pub fn not_read(&self, span: Span, message: impl Into<String>) {
        self.add(GapKind::Deployment, span, message);
    }

    pub fn absorb(&self, other: &Self) {
        other.sorted().into_iter().for_each(|gap| self.push(gap));
    }

    /// Each gap once, in an order that no thread decides.
    pub fn extend(&self, other: &Self) {
        other.sorted().into_iter().for_each(|gap| self.add(gap.kind, gap.span, gap.message));
    }

    pub fn sorted(&self) -> Vec<Gap> {
        let mut gaps = self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).clone();
        gaps.sort();
        gaps.dedup_by(|a, b| {
            let is_same =
                (a.kind, a.span.file, a.span.start, &a.message) == (b.kind, b.span.file, b.span.start, &b.message);
            b.is_deployed |= is_same && a.is_deployed;
            is_same
        });
        gaps
    }
}

/// What the code that takes a call says about a finding that it could rule out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Callee {
    /// The variant has no such code, so another variant may know better.
    Unread,
    /// It is no finding, and only passes that on to the other variants.
    RulesOut,
}
