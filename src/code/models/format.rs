//! The format of a library model. Its doc comments, and those of the settings, become `docs/model-reference.md`.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::selector::Selector;
use super::slot::{Slot, Slots};
use crate::model::{LayerKind, Outcomes, Protocol};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The format's version; 1 if it is left out.
    pub format: Option<u32>,
    /// `python`, `javascript`, `go`, `jvm` or `dotnet`. Built-in models take it from their folder.
    pub language: Option<String>,
    /// The name that lock files know it by.
    pub package: String,
    /// What it is, in a few words, for the table of libraries.
    pub about: String,
    /// The releases that its facts were read or counted on.
    pub checked: String,
    /// The files or pages in which they were read.
    pub source: String,
    /// Texts of which a file that uses it holds at least one. With none, a repository's own model has every file read.
    #[serde(default)]
    pub mentions: Vec<String>,
    /// Options and builder methods that change no attempts, waits or timeouts. Any other that the model doesn't read makes
    /// a trace inexact, and is named. With `*` among them, only those are named that sound as if they bear on retries.
    #[serde(default)]
    pub harmless: String,
    /// The oldest release for which its `advice` is offered. An older one gets general words.
    pub advice_since: Option<Parsed<semver::Version>>,
    /// The outcomes for which its answer tests as false.
    pub false_answers: Option<Parsed<Outcomes>>,
    /// The kinds of object that it makes, each under its name.
    #[serde(default)]
    pub types: BTreeMap<String, Type>,
    /// What its functions and methods do. An exact name wins over a pattern, and an earlier rule over a later one.
    #[serde(default, rename = "call")]
    pub calls: Vec<CallRule>,
    /// What it means for the repository's class to derive from one of the library's.
    #[serde(default, rename = "subclass")]
    pub subclasses: Vec<CallRule>,
    /// What its annotations or attributes mean.
    #[serde(default, rename = "annotation")]
    pub annotations: Vec<AnnotationRule>,
    /// The clients that a framework sets up unasked, in the order in which it prefers them.
    #[serde(default, rename = "store")]
    pub stores: Vec<StoreRule>,
    /// Each error type that it raises, with the outcomes that it stands for.
    #[serde(default)]
    pub errors: BTreeMap<String, Parsed<Outcomes>>,
    /// Named changes to `errors`, which the settings `errors` and `retried_errors` choose.
    #[serde(default)]
    pub error_sets: BTreeMap<String, BTreeMap<String, Parsed<Outcomes>>>,
    /// Library names that are plain values, such as a unit of time.
    #[serde(default)]
    pub constants: BTreeMap<String, Literal>,
    /// How the language's code looks at answers and errors. One built-in model of each language has it.
    pub conventions: Option<Conventions>,
}

/// A kind of object that the library makes: a client, a policy, a router.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Type {
    /// The names that make one when called, and that declare one as a type.
    pub names: String,
    /// The names that are one already, such as a module's default client.
    pub instances: String,
    /// Another type whose methods, options and defaults it also has.
    pub like: Option<String>,
    /// Its name in findings, if not the package's.
    pub label: Option<String>,
    /// The package whose version decides its defaults, if not the model's.
    pub package: Option<String>,
    /// The oldest release of that package for which its `advice` is offered.
    pub advice_since: Option<Parsed<semver::Version>>,
    /// The model whose errors it raises, if not this one.
    pub errors: Option<String>,
    /// What kind of layer its retries and time limits are.
    pub layer: Option<LayerWord>,
    /// What it speaks, if it is a client.
    pub protocol: Option<ProtocolWord>,
    /// A method that no rule names returns the object itself.
    pub fluent: bool,
    /// An option of zero keeps the default, and a negative one stands for zero.
    pub zero_is_default: bool,
    /// Building one is enough to say that it is used, as for a model handed to an agent.
    pub used_unseen: bool,
    /// Only a call can give it a timeout, an address or retries, so one that unseen code made is as it comes.
    pub sealed: bool,
    /// It is a policy that is added to a client, and the client's `plugin_options` change it.
    pub plugin: bool,
    /// What an option of `None` or `null` stands for, where that is not the default.
    pub nothing_is: BTreeMap<Slot, Literal>,
    /// Positional arguments of `names`.
    pub args: BTreeMap<Slot, Selector>,
    /// The argument of `names` that holds a record of options.
    pub options_at: Option<Selector>,
    /// Named arguments, fields of an options record, and fields that are assigned.
    pub options: BTreeMap<Slot, Selector>,
    /// Prefixes under which the application's properties set its `options`, when a framework makes it. A later one wins.
    /// `{name}` stands for the name that its annotation gives it.
    pub settings: Vec<String>,
    /// Options that people write and that do nothing.
    pub ignores: BTreeMap<String, Ignored>,
    /// Members that can be read, and the setting that each gives.
    pub members: BTreeMap<String, Slot>,
    /// Methods that a class which derives from it may override, and the setting that each then gives.
    pub overrides: BTreeMap<Slot, String>,
    /// The variables that give settings which the code leaves out. `*` stands for the `service`, in capitals.
    pub env: BTreeMap<Slot, Selector>,
    /// The parameters in its address, or in its `parameters`, that give settings which the code leaves out.
    pub query: BTreeMap<Slot, Selector>,
    /// The library's name for an object that holds the application's settings, such as `django.conf.settings`; or
    /// a `model/type` whose object the code hands to `provide`.
    pub configured_by: Option<String>,
    /// The members of that object, or its own settings, which give settings that the code and the variables leave out.
    pub configuration: BTreeMap<Slot, Selector>,
    /// The settings that hold where nothing sets them.
    pub defaults: BTreeMap<Slot, Literal>,
    /// Defaults and advice that hold only in some versions or modes. The first that applies wins.
    pub when: Vec<Conditional>,
    /// What a finding tells people to write, in the library's syntax.
    pub advice: AdviceWords,
    #[serde(skip)]
    pub id: String,
    #[serde(skip)]
    pub model: usize,
    /// The index of the type that it is `like`.
    #[serde(skip)]
    pub above: Option<usize>,
    /// The settings that it, or a type above it, may give a value that the code doesn't write.
    #[serde(skip)]
    pub provides: Slots,
    #[serde(skip)]
    pub usage: Usage,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ignored {
    /// Why it does nothing.
    pub reason: String,
    /// What to write instead.
    pub advice: String,
    /// Code with this text in it may read the option itself.
    pub unless_mentioned: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Conditional {
    /// The releases in which it holds, such as `">=2, <3"`. With no pinned version, the newest is assumed.
    pub versions: Option<Parsed<semver::VersionReq>>,
    /// The package that `versions` is about, if not the type's.
    pub package: Option<String>,
    /// Settings that must have these values; `"*"` is any written value, and `"sqlite*"` any text that starts so.
    #[serde(default)]
    pub given: BTreeMap<Slot, Literal>,
    /// The defaults that then hold.
    #[serde(default)]
    pub defaults: BTreeMap<Slot, Literal>,
    /// They hold even against what the code writes.
    #[serde(default)]
    pub forced: bool,
    /// The advice that is then given. An empty text takes a piece away.
    #[serde(default)]
    pub advice: AdviceWords,
}

/// What a function or method does.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CallRule {
    /// The functions and methods that it is for; in a `[[subclass]]`, the base classes.
    pub names: String,
    /// The releases in which it holds.
    pub versions: Option<Parsed<semver::VersionReq>>,
    /// The argument that it acts on, if not the receiver.
    pub on: Option<Selector>,
    /// A list, or one value. The rule holds once for each item, which is then argument `0`.
    pub each: Option<Selector>,
    /// A record or a module. The rule holds once for each function in it, which is then argument `0`, with its name as `1`.
    pub each_member: Option<Selector>,
    /// Makes a new object of this type, starting from the receiver's settings.
    pub makes: Option<String>,
    /// As `makes`, but it is still the same client: a request under way, a table of a database.
    /// Beside `makes` and `adds`, it is the type of the copy that is added to and returned.
    pub becomes: Option<String>,
    /// A type of which the package has one object. What is made takes its settings, as they are at that moment.
    pub starts_from: Option<String>,
    /// Puts what it makes in this list of the receiver, and returns the receiver.
    pub adds: Option<Slot>,
    /// Settings from arguments. Named arguments also set the type's `options`.
    pub args: BTreeMap<Slot, Selector>,
    /// The argument that holds a record of the type's `options`.
    pub options_at: Option<Selector>,
    /// Arguments that are themselves library objects, whose settings are taken in.
    pub absorbs: Option<Selector>,
    /// A function argument that is called with the object, to set it up.
    pub configures: Option<Selector>,
    /// Its named arguments are the request's content, so none of them is an unknown option.
    pub payload: bool,
    /// Settings that the call itself stands for.
    pub with: BTreeMap<Slot, Literal>,
    /// As `with`, but they count as the library's defaults.
    pub implies: BTreeMap<Slot, Literal>,
    /// The named function that then acts. With none, the call gives the object.
    pub does: Option<String>,
    #[serde(skip)]
    pub model: usize,
    #[serde(skip)]
    pub usage: Usage,
}

/// What an annotation means. One with several meanings has a rule for each.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AnnotationRule {
    /// The annotations. A name with no package matches whichever package it is imported from.
    pub names: String,
    /// What it makes of the class, method, field or parameter that it is written on.
    pub role: AnnotationRole,
    /// The type of a `client`, of a `policy`, or of the retries around a `listener`. Its attributes set that type's `options`.
    pub makes: Option<String>,
    /// The attributes that name the component, client or header, with `|` between them.
    #[serde(default)]
    pub name: Attributes,
    /// The attributes that give a `route` its paths, or a `controller` the prefix of its routes.
    #[serde(default)]
    pub path: Attributes,
    /// The attributes that list a `route`'s methods, beside the one that its own name starts with.
    #[serde(default)]
    pub methods: Attributes,
    /// A `policy` is also found on the types above a class, and on the methods that one overrides.
    #[serde(default)]
    pub inherited: bool,
    /// A `policy`'s place among those on one method. A lower one is further out.
    #[serde(default)]
    pub order: u8,
    /// The annotation that the application must have somewhere for this `policy` to work.
    pub needs: Option<String>,
    /// The `policy` also covers calls from the method's own class.
    #[serde(default)]
    pub covers_own_calls: bool,
    #[serde(skip)]
    pub model: usize,
    #[serde(skip)]
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AnnotationRole {
    /// A class whose methods may be routes.
    Controller,
    /// A method that takes requests or, in a `client`, sends one. On a class it gives the prefix.
    Route,
    /// A method that a broker or a scheduler calls.
    Listener,
    /// A method that runs when the application starts.
    Startup,
    /// A class that the container makes.
    Component,
    /// A component's method whose result the container hands out.
    Factory,
    /// A field that the container fills.
    Inject,
    /// Names a component, or the one that a field or parameter wants.
    Qualifier,
    /// The component that is preferred among several of one type.
    Primary,
    /// An interface whose methods send requests.
    Client,
    /// A parameter that is a request's header.
    Header,
    /// A retry, timeout, breaker or fallback around a method, or around each method of a class.
    Policy,
}

/// Names of an annotation's attributes. The first that is written counts, and `value` is also one with no name.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(from = "String")]
pub struct Attributes(pub Vec<String>);

impl From<String> for Attributes {
    fn from(text: String) -> Self {
        Self(text.split('|').map(String::from).collect())
    }
}

/// A database, cache or broker that a framework connects to because a package is there.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StoreRule {
    /// The client's type, whose `settings` say where its address is.
    pub makes: String,
    /// Parts of the names of the packages that set it up.
    pub packages: Vec<String>,
    /// The name of its health check, if it has one.
    pub health: Option<String>,
    /// The class that sets it up, which an application may exclude.
    #[serde(default)]
    pub configuration: String,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AdviceWords {
    /// How to turn its retries off. `{function}` stands for the function that it wraps.
    pub stop_retrying: Option<String>,
    /// How to turn them off for one call alone.
    pub stop_one_call: Option<String>,
    /// How to write the count out. `{attempts}` and `{retries}` stand for the default.
    pub set_attempts: Option<String>,
    /// How to set a timeout.
    pub set_timeout: Option<String>,
    /// How to make its waits random.
    pub add_jitter: Option<String>,
    /// How to make it wait between tries.
    pub add_backoff: Option<String>,
    /// How to keep it from repeating writes.
    pub spare_writes: Option<String>,
    /// How to keep a limiter's counts in a shared store.
    pub share_counts: Option<String>,
    /// The option that `--fix` adds to write the count out, such as `max_retries={retries}`.
    pub count_option: Option<String>,
    /// The option that `--fix` adds to turn jitter on.
    pub jitter_option: Option<String>,
    /// How those two are written, if not as a named argument or a field of the options record.
    pub option_form: Option<OptionForm>,
    /// What the call must end with, for a `chain` to follow it.
    pub option_after: Option<String>,
    /// The key and value that `--fix` adds to a settings file to write the count out, such as `max-attempts: {attempts}`.
    pub count_property: Option<String>,
    /// The key and value that it adds there to turn jitter on.
    pub jitter_property: Option<String>,
    /// The key beside which those two are written.
    pub property_beside: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OptionForm {
    /// A last argument, in which `{package}` stands for the name that the callee is imported under.
    Argument,
    /// An attribute of an annotation.
    Attribute,
    /// A field of a Go literal, or of a C# initializer.
    Field,
    /// A builder's method.
    Chain,
    /// An assignment to a field, on the line after `name := …`.
    Statement,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Conventions {
    /// Names whose members are the environment's variables.
    pub environment: Vec<String>,
    /// Members of an answer or error that give its status or code.
    pub status: Vec<String>,
    /// Members of an error that give its answer.
    pub response: Vec<String>,
    /// Members that are true for these outcomes.
    pub tests: BTreeMap<String, Parsed<Outcomes>>,
    /// Members of an answer that are true for a redirect, which is no failure.
    pub redirects: Vec<String>,
    /// Errors that say that a thing doesn't exist, whichever call they come through.
    pub absence_errors: Vec<String>,
    /// Errors with which code asks a library for a retry. No call's own failure is one.
    pub marker_errors: Vec<String>,
    /// Named codes, and the outcomes that they stand for.
    pub codes: BTreeMap<String, Parsed<Outcomes>>,
    /// Types that catch every error.
    pub any_error: Vec<String>,
    /// For the standard library's errors, all the types above each, short of those that catch every error.
    pub error_bases: BTreeMap<String, Vec<String>>,
    /// For one of those that catch every error, the types that it lets pass after all.
    pub lets_pass: BTreeMap<String, Vec<String>>,
    /// What waiting for a task raises, where that is not the task's own error.
    pub task_error: Option<String>,
    /// How the names of the libraries' functions that give a promise end. Where there is none, a call starts no promise.
    pub promise_suffix: Option<String>,
    /// The method that is asked for a member which an instance doesn't have.
    pub missing_member: Option<String>,
    /// The method that gives an instance's item for a key.
    pub item: Option<String>,
    /// The method that picks the instance which a constructor then sets up.
    pub picks_instance: Option<String>,
    /// The methods that run once an instance with no constructor has its fields.
    pub after_fields: Vec<String>,
    /// The methods by which a resource gives a `with` statement its value.
    pub on_entry: Vec<String>,
    /// The methods by which it may swallow an error of that statement.
    pub on_exit: Vec<String>,
    /// Members of an application or a request in which start-up code leaves objects for handlers.
    pub app_state: Vec<String>,
    /// A request for a path with no server is a browser's, to its own origin.
    pub runs_in_browsers: bool,
    /// Packages whose functions are taken to reach no other service.
    pub local_packages: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Literal {
    Bool(bool),
    Number(f64),
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LayerWord {
    /// A client's own retries, which is what a type with a `protocol` has unless it says otherwise.
    Client,
    /// A resend below the client that nothing turns off.
    Transport,
    /// A policy around a function or a block.
    Wrapper,
    /// A queue or a scheduler that runs a function, and may run it again later.
    Job,
}

impl From<LayerWord> for LayerKind {
    fn from(word: LayerWord) -> Self {
        [Self::Client, Self::Transport, Self::Wrapper, Self::Job][word as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProtocolWord {
    /// An HTTP API.
    Http,
    /// A gRPC service.
    Grpc,
    /// A database.
    Database,
    /// A cache.
    Cache,
    /// A message broker, or a mail server.
    Broker,
}

impl From<ProtocolWord> for Protocol {
    fn from(word: ProtocolWord) -> Self {
        [Self::Http, Self::Grpc, Self::Database, Self::Cache, Self::Broker][word as usize]
    }
}

/// A string that is read as a `T` when the model is loaded, so that a mistake has a location.
#[derive(Debug)]
pub struct Parsed<T>(pub T);

impl<'de, T: FromStr<Err: std::fmt::Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(serde::de::Error::custom)
    }
}

impl<T> JsonSchema for Parsed<T> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        String::json_schema(generator)
    }
}

/// Whether any code has matched a part of a model.
#[derive(Debug, Default)]
pub struct Usage(AtomicBool);

impl Usage {
    pub fn note(&self) {
        if !self.is_used() {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    pub fn is_used(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
