//! Connection strings, and Entity Framework's contexts.

use rustc_hash::FxHashMap;

use super::names::{name_of, projects};
use super::{configuration, hosting, services};
use crate::code::eval::{Action, Arguments, Evaluator, Handle, Invocation, Number, Value, shared_action};
use crate::code::models::Slot;
use crate::code::wiring::callbacks::{call_back, callbacks, shared};
use crate::model::Span;

pub const CONTEXT: &str = "entity-framework/context";
/// Members of `DbContext` that a derived class uses by their bare names.
const INHERITED: &[&str] = &["Database", "Set", "SaveChanges", "SaveChangesAsync"];

#[derive(Default)]
struct Stores<'a> {
    /// The first client with each connection string, which stands for their pool.
    pools: FxHashMap<String, Handle<'a>>,
    /// The options that each context is registered with, by the name of its class.
    context_options: FxHashMap<String, Value<'a>>,
}
better_any::tid!(Stores<'a>);

pub fn action(name: &str) -> Option<Action> {
    let action: Action = match name {
        "connection_string" => |evaluator, call| {
            read_connection_string(evaluator, &call.subject, call.span);
            call.subject.value()
        },
        "add_store" => add_store,
        "add_memory_cache" => |evaluator, call| {
            services::register(evaluator, &Value::Named("IDistributedCache".into()), None, Value::UNKNOWN, call.span);
            call.receiver.clone()
        },
        "use_provider" => use_provider,
        "retry_on_failure" => retry_on_failure,
        "connect_to" => |evaluator, call| {
            // The factory is what the graph knows, so it gets the hosts too.
            if let (Some(factory), Some((hosts, span))) =
                (call.receiver.object(), evaluator.written(&call.subject, Slot::Host))
            {
                evaluator.set(factory, Slot::Host, hosts, Some(span));
            }
            shared_action("connect", evaluator, call)
        },
        _ => return None,
    };
    Some(action)
}

/// Takes the pool's size and the command timeout from `base_url`. All connections with one string share a pool.
fn read_connection_string<'a>(evaluator: &mut Evaluator<'a>, client: &Handle<'a>, span: Span) {
    let written = evaluator.setting_value(client, Slot::BaseUrl).to_str();
    let place = written.from.unwrap_or(span);
    let option = |names: &[&str]| {
        let mut pairs = written.text.split(';').filter_map(|pair| pair.split_once('='));
        pairs
            .rfind(|(name, _)| names.contains(&&*name.replace(' ', "").to_ascii_lowercase()))
            .map(|(_, value)| value.trim())
    };
    let number = |text: &str| {
        text.parse()
            .map_or(Value::UNKNOWN, |number| Value::Number(Number { from: written.from, ..Number::exactly(number) }))
    };
    if let Some(seconds) = option(&["commandtimeout", "defaultcommandtimeout"]) {
        evaluator.set(client, Slot::Timeout, number(seconds), Some(place));
    }
    let first = evaluator.state::<Stores>().pools.entry(written.text.clone()).or_insert(client.clone());
    let has_pool = *first == *client && !option(&["pooling"]).is_some_and(|flag| flag.eq_ignore_ascii_case("false"));
    match option(&["maximumpoolsize", "maxpoolsize"]) {
        _ if !has_pool => {}
        Some(size) => evaluator.set(client, Slot::PoolSize, number(size), Some(place)),
        // Only requests that run side by side fill a pool.
        None if !written.text.contains(crate::model::HOLE)
            && projects(evaluator).is_some_and(|projects| projects.is_server) =>
        {
            let usual = evaluator.setting_value(client, Slot::Capacity);
            evaluator.set(client, Slot::PoolSize, usual, None);
        }
        None => {}
    }
}

/// Registers the client that the rule makes. Its `name` is that of a connection string, as Aspire takes it.
fn add_store<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (client, host) = (&call.subject, shared(evaluator, hosting::HOST));
    // One method takes a connection string in Npgsql's own package, and the name of one in Aspire's.
    let bare = Some(call.get(evaluator, Slot::BaseUrl)).filter(|given| !given.to_str().text.contains(['=', ':']));
    let name = Some(call.get(evaluator, Slot::Name)).filter(|name| !name.is_nothing()).or(bare);
    if let Some(name) = name.as_ref().and_then(Value::as_str) {
        let address = configuration::value_of(evaluator, &format!("ConnectionStrings:{name}"));
        evaluator.set(
            client,
            Slot::BaseUrl,
            if address.is_nothing() { Value::UNKNOWN } else { address },
            Some(call.span),
        );
    }
    if evaluator.written(client, Slot::BaseUrl).is_some() {
        read_connection_string(evaluator, client, call.span);
    }
    for configure in callbacks(evaluator, call.arguments) {
        call_back(
            evaluator,
            &configure,
            |position, count| if position + 1 == count { client.value() } else { host.clone() },
        );
    }
    match (call.arguments.types.first(), call.arguments.types.last()) {
        (Some(kind), Some(class)) => {
            evaluator.state::<Stores>().context_options.insert(name_of(class), client.value());
            services::register(evaluator, kind, None, class.clone(), call.span);
        }
        _ => services::register(evaluator, &client.value(), None, client.value(), call.span),
    }
    host
}

pub fn options_for<'a>(evaluator: &mut Evaluator<'a>, context: &Value<'a>) -> Value<'a> {
    evaluator.state::<Stores>().context_options.get(&name_of(context)).cloned().unwrap_or_default()
}

/// `UseNpgsql(connection, provider => …)` and its like. What the rule implies holds for the options.
fn use_provider<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let Some(options) = call.receiver.object() else { return Value::UNKNOWN };
    for slot in [Slot::Mode, Slot::Within] {
        evaluator
            .held(&call.subject, slot)
            .into_iter()
            .filter(|held| held.span.is_none())
            .for_each(|held| evaluator.hold(options, held));
    }
    if let Some((address, span)) = call.arguments.positional.first().filter(|(first, _)| !evaluator.is_callable(first))
    {
        let given =
            address.object().map_or(address.clone(), |connection| evaluator.setting_value(connection, Slot::BaseUrl));
        evaluator.set(options, Slot::BaseUrl, given, Some(*span));
        read_connection_string(evaluator, options, call.span);
    }
    hosting::configure(evaluator, call)
}

/// The provider, which is the options' `mode`, says which failures are transient.
fn retry_on_failure<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    evaluator.note_policy(&call.subject);
    if let Some(options) = call.receiver.object() {
        let provider = evaluator.setting_value(options, Slot::Mode);
        evaluator.set(&call.subject, Slot::Mode, provider, None);
    }
    call.receiver.clone()
}

/// Runs a context's `OnConfiguring`, before its first use.
pub fn configure_context<'a>(evaluator: &mut Evaluator<'a>, context: &Handle<'a>) {
    let is_context = context.class().is_some() && evaluator.is_of(&context.value(), CONTEXT);
    if !is_context
        || !evaluator.has_member(context, "OnConfiguring".into())
        || context.put("is configured", Value::Null, context.span()).is_some()
    {
        return;
    }
    if evaluator.written(context, Slot::BaseUrl).is_none() {
        let span = context.class().map_or(context.span(), |class| class.span());
        let options = evaluator.for_values_only(context.clone(), |this| {
            let options = this.call(&Value::Named("DbContextOptionsBuilder".into()), Arguments::default(), span);
            this.call_method(&context.value(), "OnConfiguring", Arguments::of([options.clone()], span), span);
            options
        });
        let library = options.object().and_then(|options| options.read().library.clone());
        context.write().library = library;
    }
}

pub fn inherited_member<'a>(evaluator: &mut Evaluator<'a>, name: &str) -> Option<Value<'a>> {
    let this = INHERITED.contains(&name).then(|| evaluator.this()).filter(|this| evaluator.is_of(this, CONTEXT))?;
    configure_context(evaluator, this.object()?);
    Some(Value::Part(this.object()?.clone(), name.into()))
}
