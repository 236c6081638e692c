//! The settings that a model can give a library object.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    // The request.
    /// The address of one request. One with no server is joined to `base_url`.
    Url,
    /// The address of the client's server.
    BaseUrl,
    /// The server's name, which wins over `base_url`.
    Host,
    /// The port that goes with `host`.
    Port,
    /// The request's method, or those that a route takes.
    Method,
    /// A record of headers, which may carry an idempotency key.
    Headers,
    /// The request's body, which may carry an idempotency key.
    Body,
    /// The key that makes a write safe to repeat.
    IdempotencyKey,
    /// The value of a request-id header, which is a key where the handler that gets it acts on it.
    RequestId,
    /// The client makes a key for each call, and keeps it over its own retries.
    MakesKey,
    /// A POST through it only reads.
    OnlyReads,
    /// The gRPC service, or an SDK's sub-service.
    Service,
    /// A gRPC service config, as JSON text or a record.
    ServiceConfig,
    /// A word that picks among `when` defaults, or among a named function's habits.
    Mode,
    /// The outcomes for which it raises or returns an error.
    Raises,
    /// `false` stops it raising for a status; a function says which statuses pass.
    ChecksStatus,
    /// A function that gets the error and the answer.
    Callback,
    /// Its calls reach no other service, as with a database in a file or a cache in memory.
    InProcess,
    /// Text with `name=value` pairs that the type's `query` reads, as it does those in the address.
    Parameters,
    /// A record of options for the client's `plugin` policy, or a policy that takes its place.
    PluginOptions,
    /// The error set, as `model/set`, that says what it raises.
    Errors,
    /// The same, for a call whose method it retries.
    RetriedErrors,
    /// An option that bears on attempts, waits or timeouts, and that the model can't work out. It is named.
    Unread,
    /// What a count through it takes for granted, as a sentence with no full stop.
    Assumes,

    // Time.
    /// The time limit for each try. `false` or zero is none.
    Timeout,
    /// The time limit for all tries and waits.
    Deadline,
    /// A signal, context or token, which may carry a deadline.
    Signal,
    /// The signal is the running handler's own.
    Inbound,
    /// The client's timeout covers this layer's retries too.
    TimeoutSpansRetries,
    /// A timeout leaves the work running.
    Abandons,

    // Retries.
    /// The number of tries, with the first. A negative one is no limit.
    Attempts,
    /// The number of tries after the first. A negative one is no limit.
    Retries,
    /// A cap on `attempts`, whatever is written.
    MostAttempts,
    /// Fewer retries for a refused connection.
    ConnectRetries,
    /// Fewer retries for a reset or a hang.
    ReadRetries,
    /// Fewer retries for an error status.
    StatusRetries,
    /// No new try starts after this long.
    GiveUpAfter,
    /// `false` turns the layer's retries off.
    Enabled,
    /// What is retried. A written one replaces the default. With none, a job retries nothing and other layers everything.
    On,
    /// What is retried beside `on`.
    AlsoOn,
    /// What is never retried.
    Except,
    /// A function of the error whose `true` or `false` wins over `on`, which decides where it returns nothing.
    Overrule,
    /// A function of the error that ends the retries if it raises.
    Watcher,
    /// Error types that a client's policy retries, where the client raises them.
    OnError,
    /// A client's policy retries a status only if the client has `raised` it, or only if it has `returned` it.
    Sees,
    /// Another try is sent whenever this long passes with no answer, and the earlier ones go on.
    HedgeAfter,
    /// A function of the result that asks for another try; with `true`, a result that tests as false does.
    OnResult,
    /// The methods that are retried.
    Methods,
    /// Outcomes that are retried whatever the method.
    AnyMethod,
    /// A retried status is raised once the attempts run out.
    RaisesRetried,
    /// `raises_retried` also holds for a method that is not retried.
    RaisesForAnyMethod,
    /// The error type that replaces the last error once the attempts run out; `false` for none.
    Exhausted,
    /// An error that it retries is dropped once the attempts run out.
    Swallows,
    /// The retries only keep a connection up.
    Reconnects,
    /// The share of retries that its budget allows.
    BudgetRatio,
    /// The retries that its budget allows beyond that share.
    BudgetReserve,

    // Waits: min(`wait` × `factor`^(n-1) + `increment` × (n-1), `max_wait`), and then the jitter.
    /// The first wait, or as `"1 4 9"` the seconds of each. Code may also give a list of times, or a function of the attempt's number.
    Wait,
    /// What each wait is multiplied by to give the next.
    Factor,
    /// What is added to each wait to give the next.
    Increment,
    /// The shortest wait.
    MinWait,
    /// The longest wait, before jitter.
    MaxWait,
    /// The first retry leaves at once.
    FirstIsFree,
    /// Turns `spread` on or off; a number is the fraction by which a wait varies either way.
    Jitter,
    /// The least and the most by which jitter scales a wait, as `"0.5 1"`.
    Spread,
    /// Up to this much is added at random.
    RandomWait,

    // Breakers.
    /// The calls that a breaker sees before it can open. A layer with this is a breaker.
    MinCalls,
    /// The share of failures that opens a breaker.
    FailureRatio,
    /// A breaker opens only above that share, and not at it.
    StrictlyAbove,
    /// How long a breaker stays open.
    OpenFor,
    /// The function that answers in place of a failure.
    Fallback,
    /// The one error type that the fallback is for, if it isn't for all.
    FallbackOn,

    // What it wraps.
    /// The function that is wrapped, served or queued.
    Function,
    /// What `function` is passed first: the code's values, objects of the listed types, or with `true` the object itself.
    Arguments,
    /// Layers outside the client's own retries, outermost first.
    Around,
    /// Layers inside the client's own retries.
    Within,
    /// A layer applies only to URLs that start with this; a router's routes start with it.
    Prefix,

    // Serving.
    /// A route's path.
    Path,
    /// The status of an answer or an error.
    Status,
    /// Where a limiter keeps its counts.
    Store,
    /// A limiter's refusal has a `Retry-After` header.
    SendsRetryAfter,
    /// The connections or threads in a pool.
    PoolSize,
    /// The connections that a pool may open beyond `pool_size`.
    PoolOverflow,
    /// The most items that a queue in memory holds.
    Capacity,

    // Operands of the named functions.
    /// The name that a named function works on: a variable's, a header's, a queue's.
    Name,
    /// The value that a named function works on.
    Value,
    /// What a named function falls back on.
    Default,
}

impl Slot {
    pub fn named(name: &str) -> Option<Self> {
        Self::deserialize(serde::de::value::StrDeserializer::<serde::de::value::Error>::new(name)).ok()
    }

    /// As a model writes it.
    pub(super) fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or("").into()
    }

    /// Setting it again adds to it.
    pub fn accumulates(self) -> bool {
        use Slot::*;
        matches!(self, On | OnResult | OnError | AlsoOn | Except | Around | Within | Headers | PluginOptions | Unread)
    }

    /// It says how often something is tried, or how long apart.
    pub fn is_of_retries(self) -> bool {
        matches!(self, Self::Attempts | Self::Retries | Self::GiveUpAfter | Self::Wait | Self::Factor)
    }

    /// A library object given for it is kept whole, rather than taken apart into its settings.
    pub fn holds_objects(self) -> bool {
        use Slot::*;
        matches!(
            self,
            Signal
                | Around
                | Within
                | Function
                | Fallback
                | Arguments
                | Store
                | Value
                | Default
                | Callback
                | Body
                | ServiceConfig
                | PluginOptions
        )
    }
}

/// A set that is quick to ask. Past 128 settings two would share a bit, which would only cost time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slots(u128);

impl Slots {
    pub fn may_have(self, slot: Slot) -> bool {
        self.0 & 1u128.rotate_left(slot as u32) != 0
    }
}

impl FromIterator<Slot> for Slots {
    fn from_iter<I: IntoIterator<Item = Slot>>(slots: I) -> Self {
        Self(slots.into_iter().fold(0, |all, slot| all | 1u128.rotate_left(slot as u32)))
    }
}
