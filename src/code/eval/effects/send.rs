//! Makes a call through a client: its layers, and what it raises.

use std::sync::Arc;

use super::request::names_key;
use super::{Arguments, Evaluator, Handle, Invocation, Str, Thrown, Value};
use crate::code::models::{LayerWord, Slot, last_part};
use crate::model::{
    Body, Cause, Connection, ErrorType, Filter, GapKind, HOLE, Layer, Method, Outcomes, Protocol, Request, Setting,
    Span,
};

/// One call on its way through a client's policies.
struct Sending {
    span: Span,
    method: Option<Method>,
    /// What the client itself raises.
    raises: Outcomes,
    /// What its policies raise too.
    raised: Outcomes,
    /// The family of those errors.
    errors: usize,
}

pub(super) fn send<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if let Some(signal) = evaluator.framework().signal_in(evaluator, call.arguments) {
        evaluator.set(&call.subject, Slot::Signal, signal, Some(call.span));
    }
    let mark = evaluator.mark();
    let answer = evaluator.send(&call.subject, call.name, call.span, false);
    match evaluator.written(&call.subject, Slot::Callback) {
        Some((callback, _)) => {
            let error = evaluator.error_since(mark);
            let takes_error = evaluator.innermost_function(&callback).is_none_or(|function| {
                function.function.parameters.len() != 1 || evaluator.flag(&call.subject, Slot::Raises)
            });
            let given = if takes_error { vec![error, answer] } else { vec![answer] };
            evaluator.call(&callback, Arguments::from_framework(given, call.span), call.span);
            call.subject.value()
        }
        None => {
            let only_error = call.get(evaluator, Slot::Mode).as_str() == Some("error only");
            evaluator.as_results(mark, if only_error { Value::Missing } else { answer }, call.span)
        }
    }
}

/// Opens a connection, and returns the client.
pub(super) fn connect<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let mark = evaluator.mark();
    evaluator.send(&call.subject, call.name, call.span, true);
    if let Some((callback, _)) = evaluator.written(&call.subject, Slot::Callback) {
        let error = evaluator.error_since(mark);
        evaluator.call(&callback, Arguments::from_framework([error, call.subject.value()], call.span), call.span);
    }
    evaluator.as_results(mark, call.subject.value(), call.span)
}

pub(super) fn check_status<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if let Value::Answer(family) = call.receiver {
        evaluator.throw_on(Outcomes::ERROR_STATUSES, Value::Failure(family));
    }
    call.receiver.clone()
}

/// Sets the header `name` to `value` on the receiver.
pub(super) fn header<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let (name, value) = (call.get(evaluator, Slot::Name), call.get(evaluator, Slot::Value));
    let mut names = name
        .object()
        .into_iter()
        .flat_map(Handle::entries)
        .map(|(name, ..)| name.to_string())
        .chain([name.to_str().text]);
    if names.any(|name| name.eq_ignore_ascii_case("retry-after")) {
        evaluator.note_retry_after();
    }
    if let Some(request) = call.receiver.object().filter(|_| name.as_str().is_some_and(names_key)) {
        evaluator.set(request, Slot::IdempotencyKey, value, Some(call.span));
    } else if let Some(request) = call.receiver.object()
        && name.as_str().is_some_and(super::names_request_id)
    {
        evaluator.set(request, Slot::RequestId, value, Some(call.span));
    }
    call.receiver.clone()
}

pub(super) fn joined_path(mut base: Str, path: &Str) -> Str {
    if !path.text.is_empty() && !base.text.ends_with("://") {
        base.text.truncate(base.text.trim_end_matches('/').len());
        base.text.push_str(if path.text.starts_with('/') { "" } else { "/" });
    }
    base.append(path);
    base
}

/// An SDK's module is one client, which goes by its first call.
fn place_at_first_call(client: &Handle, span: Span) {
    let first = client.first_of_copies();
    if first.read().library.as_ref().is_some_and(|own| !own.foreign && !own.kind.instances.is_empty()) {
        let made = first.made().or(Some(span));
        for unplaced in [&first, client].into_iter().filter(|object| object.made().is_none()) {
            unplaced.write().library.iter_mut().for_each(|own| own.made = made);
        }
    }
}

impl<'a> Evaluator<'a> {
    /// Emits a call through `client`, and returns its answer.
    pub fn send(&mut self, client: &Handle<'a>, name: &str, span: Span, connects: bool) -> Value<'a> {
        let kind = self.kind_of(client);
        let family = self.catalog.error_family(kind);
        let (url, is_plain_http) = self.url_of(client);
        let is_to_own_origin = self.catalog.conventions.runs_in_browsers
            && url.text.starts_with('/')
            && self
                .held(client, Slot::BaseUrl)
                .is_none_or(|base| base.value.as_str().is_some_and(|base| base.starts_with('/')));
        if is_to_own_origin {
            self.gaps().add(GapKind::Target, span, "its address has no server, so it is taken for a browser's request");
        }
        if self.live().is_empty() || is_to_own_origin || self.flag(client, Slot::InProcess) {
            return Value::UNKNOWN;
        }
        if !is_plain_http {
            place_at_first_call(client, span);
        }
        self.place_at_configuration(client);
        let mut call = self.describe_call(client, name, &url, span);
        call.connects = connects;
        self.apply_service_config(client, &call.address.path);
        if call.protocol == Protocol::Cache {
            self.note_cache_call();
        }
        self.host.clients.used.extend(call.client);
        let (signals, raises) = (self.signals(client, &mut call), self.raised_by(client, family));
        let method = if let Request::Own(method) = call.request { method } else { None };
        let errors = self.error_set(client, Slot::Errors).unwrap_or(family);
        let mut sending = Sending { span, method, raises, raised: raises, errors };
        let layers = self.client_layers(client, &url.text, &mut sending);
        let possible =
            match call.protocol {
                Protocol::Http | Protocol::Grpc => Outcomes::FAILURES,
                _ => Outcomes::NO_ANSWER,
            } | if layers.iter().any(|layer| layer.breaker.is_some()) { Outcomes::OPEN } else { Outcomes::NONE };
        let layers = signals.into_iter().chain(layers.into_iter().map(Arc::new));
        let body = layers.rev().fold(Body::Call(Arc::new(call)), Body::within);
        self.make_call(body, possible, sending.raised | Outcomes::OPEN, sending.errors);
        if is_plain_http { Value::Answer(family) } else { Value::unknown(Cause::Answer) }
    }

    /// Describes anew the call that was sent where `request` was made, after its settings have changed.
    pub fn revise_call(&mut self, request: &Handle<'a>) {
        let Some(span) = request.made() else { return };
        let (url, family) = (self.url_of(request).0, self.catalog.error_family(self.kind_of(request)));
        let call = self.describe_call(request, "", &url, span);
        let layer = self.client_layer(request, span, family);
        self.replace_call(call, layer.into());
    }

    fn raised_by(&mut self, client: &Handle<'a>, family: usize) -> Outcomes {
        let raises = self
            .setting_value(client, Slot::Raises)
            .as_str()
            .and_then(|words| words.parse().ok())
            .unwrap_or(Outcomes::FAILURES);
        let checks = self.setting_value(client, Slot::ChecksStatus);
        let statuses = match &checks {
            Value::Bool(true) => Outcomes::ERROR_STATUSES,
            Value::Bool(false) => Outcomes::NONE,
            _ if self.is_callable(&checks) => self.ask(&checks, Value::Status, Outcomes::ERROR_STATUSES, family).no,
            _ => raises,
        };
        (raises - Outcomes::ERROR_STATUSES) | (statuses & Outcomes::ERROR_STATUSES)
    }

    pub(super) fn protocol_of(&self, client: &Handle<'a>) -> Option<Protocol> {
        self.catalog.lineage(self.kind_of(client)).find_map(|kind| kind.protocol).map(Protocol::from)
    }

    /// The client's layers, outermost first.
    fn client_layers(&mut self, client: &Handle<'a>, url: &str, sending: &mut Sending) -> Vec<Layer> {
        let [around, within] = [Slot::Around, Slot::Within].map(|list| {
            let policies = self.stack(client, list, url);
            if policies.iter().any(|policy| self.flag(policy, Slot::ChecksStatus)) {
                sending.raised |= Outcomes::ERROR_STATUSES;
            }
            policies.into_iter().map(|policy| self.with_plugin_options(client, policy)).collect::<Vec<_>>()
        });
        let mut layers: Vec<_> = around.iter().map(|policy| self.layer_for_call(policy, sending)).collect();
        let mut own = self.layer_for_call(client, sending);
        let mut inner: Vec<_> = within.iter().map(|policy| self.layer_for_call(policy, sending)).collect();
        if within.iter().chain([client]).any(|policy| self.flag(policy, Slot::TimeoutSpansRetries)) {
            own.deadline = std::mem::take(&mut own.timeout).or(own.deadline);
        } else if !inner.is_empty() {
            // The client's timeout is for each try of the layers inside it.
            let each_try = Layer { retry: None, breaker: None, deadline: Setting::Unset, ..own.clone() };
            own.timeout = Setting::Unset;
            inner.push(each_try);
        }
        own.sends_deadline = self.protocol_of(client) == Some(Protocol::Grpc);
        layers.push(own);
        layers.extend(inner);
        layers
    }

    /// The layer of the client, or of one of its policies.
    fn layer_for_call(&mut self, policy: &Handle<'a>, sending: &mut Sending) -> Layer {
        let mut layer = self.client_layer(policy, sending.span, sending.errors);
        let failure = Thrown::new(sending.raises, Value::Failure(sending.errors), ErrorType(0));
        if let Some(retry) = &mut layer.retry {
            let unseen = match self.setting_value(policy, Slot::Sees).as_str() {
                Some("raised") => !sending.raises,
                Some("returned") => sending.raises,
                _ => Outcomes::NONE,
            };
            let types = self.all_held(policy, Slot::OnError);
            let listed = self.any_holds(&types, &failure);
            let seen = retry.on.outcomes - (unseen & Outcomes::ERROR_STATUSES);
            retry.on = Filter::on(seen | (listed.yes & sending.raises));
            retry.doubtful |= (listed.yes & listed.no & sending.raises) - seen;
        }
        let methods = self.held(policy, Slot::Methods).map(|held| super::policy::methods_in(&held));
        let is_spared = methods.zip(sending.method).is_some_and(|(retried, method)| !retried.has(method));
        if is_spared && !self.flag(policy, Slot::RaisesForAnyMethod) {
            return layer;
        }
        if self.flag(policy, Slot::RaisesRetried) {
            // With a single attempt, the first failure is the last one.
            let failure = Thrown::new(Outcomes::FAILURES, failure.error, failure.kind);
            let on = layer.retry.as_ref().map(|retry| retry.on);
            sending.raised |= on.unwrap_or_else(|| self.conditions(policy, layer.kind, &[failure]).0).outcomes;
        }
        sending.errors = self.error_set(policy, Slot::RetriedErrors).unwrap_or(sending.errors);
        layer
    }

    fn error_set(&mut self, object: &Handle<'a>, slot: Slot) -> Option<usize> {
        self.catalog.error_set(self.setting_value(object, slot).as_str()?)
    }

    /// A plugin's policy, as the options of the client and of this call leave it.
    fn with_plugin_options(&mut self, client: &Handle<'a>, mut policy: Handle<'a>) -> Handle<'a> {
        if !self.catalog.lineage(self.kind_of(&policy)).any(|kind| kind.plugin) {
            return policy;
        }
        for held in self.all_held(client, Slot::PluginOptions) {
            let span = held.span.unwrap_or(policy.span());
            match held.value.object().filter(|other| other.is_library()) {
                Some(other) => policy = other.clone(),
                None => {
                    policy = self.copy_of(&policy, span);
                    self.read_options(&policy, &held.value, span);
                }
            }
        }
        policy
    }

    /// The policies in one of an object's lists that apply to `url`. Of those with a prefix, the longest match holds.
    pub fn stack(&mut self, object: &Handle<'a>, list: Slot, url: &str) -> Vec<Handle<'a>> {
        let listed = self.all_held(object, list).into_iter().flat_map(|held| held.value.flattened());
        let client = object.made();
        // A model gives the layer that a client always has by its type's id.
        let made = |policy: Value<'a>| match policy.as_str().filter(|id| id.contains('/')) {
            Some(id) => self.library_object(self.catalog.type_named(id), id, client, object.span()).value(),
            None => policy,
        };
        let policies: Vec<Handle> = listed
            .map(made)
            .filter_map(|policy| policy.object().filter(|policy| policy.is_library() && *policy != object).cloned())
            .collect();
        let (mounted, plain): (Vec<_>, Vec<_>) =
            policies.into_iter().partition(|policy| self.written(policy, Slot::Prefix).is_some());
        let matching = mounted.into_iter().filter_map(|policy| {
            let prefix = self.written(&policy, Slot::Prefix)?.0.to_str().text.to_ascii_lowercase();
            let known = url.split(HOLE).next().unwrap_or("");
            let applies = prefix.contains(HOLE)
                || (prefix.contains("://")
                    && (known.starts_with(&prefix) || (url.contains(HOLE) && prefix.starts_with(known))));
            self.note_mount(object, &policy, url, applies);
            applies.then_some((prefix.len(), policy))
        });
        let longest = matching.max_by_key(|(length, _)| *length).map(|(_, policy)| policy);
        plain.into_iter().chain(longest).collect()
    }

    pub fn client_layer(&mut self, policy: &Handle<'a>, span: Span, family: usize) -> Layer {
        let mut layer = self.layer_of(policy, LayerWord::Client, span);
        let failure = Thrown::new(Outcomes::FAILURES | Outcomes::OPEN, Value::Failure(family), ErrorType(0));
        self.add_conditions(&mut layer, policy, &[failure], true);
        layer
    }

    pub fn add_connection(&mut self, connection: Connection) {
        if self.host.found.connections.iter().all(|known| known.address.host != connection.address.host) {
            self.host.found.connections.push(connection);
        }
    }
}

pub fn method_in(value: &Value) -> Option<Method> {
    match value {
        Value::Named(name) => last_part(name).trim_start_matches("Method").parse().ok(),
        text => text.as_str()?.parse().ok(),
    }
}
