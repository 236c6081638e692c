//! gRPC stubs, and the service config that every language's channel takes.

use super::{Evaluator, Handle, Invocation, Value};
use crate::code::models::Slot;
use crate::model::grpc_path;

/// Makes a stub for the service that the called name stands for, as in `NewCartClient` or `CartStub`.
pub(super) fn stub<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let name = call.name.strip_prefix("New").unwrap_or(call.name);
    let service = name.strip_suffix("Stub").or(name.strip_suffix("Client")).unwrap_or(name);
    evaluator.set(&call.subject, Slot::Service, Value::text(service), None);
    call.subject.value()
}

impl<'a> Evaluator<'a> {
    /// Gives one call's client the policy that its service config has for the method at `path`.
    pub(super) fn apply_service_config(&mut self, client: &Handle<'a>, path: &str) {
        let Some((written, span)) = self.written(client, Slot::ServiceConfig) else { return };
        let config = self.parsed_json(&written, span);
        if config.object().is_none() {
            return self.set(client, Slot::Deadline, Value::UNKNOWN, Some(span));
        }
        let entries = field(&config, "methodConfig").map_or(Vec::new(), |(entries, _)| entries.flattened());
        let closeness = |entry: &Value<'a>| {
            field(entry, "name")?.0.flattened().iter().filter_map(|name| closeness(name, path)).max()
        };
        let Some((_, entry)) =
            entries.iter().filter_map(|entry| Some((closeness(entry)?, entry))).max_by_key(|(rank, _)| *rank)
        else {
            return;
        };
        if let Some((timeout, span)) =
            field(entry, "timeout").filter(|_| self.written(client, Slot::Deadline).is_none())
        {
            self.set(client, Slot::Deadline, timeout, Some(span));
        }
        if let Some((hedging, span)) = field(entry, "hedgingPolicy") {
            self.set(client, Slot::HedgeAfter, Value::number(0.0), Some(span));
            self.set(client, Slot::On, Value::Bool(false), Some(span));
            let settings = [
                ("maxAttempts", Slot::Attempts),
                ("hedgingDelay", Slot::HedgeAfter),
                ("nonFatalStatusCodes", Slot::On),
            ];
            for (name, slot) in settings {
                field(&hedging, name).into_iter().for_each(|(value, span)| self.set(client, slot, value, Some(span)));
            }
        }
        let Some((policy, _)) = field(entry, "retryPolicy") else { return };
        let settings = [
            ("maxAttempts", Slot::Attempts),
            ("initialBackoff", Slot::Wait),
            ("maxBackoff", Slot::MaxWait),
            ("backoffMultiplier", Slot::Factor),
            ("retryableStatusCodes", Slot::On),
        ];
        if let Some((name, _)) = settings.iter().find(|(name, _)| field(&policy, name).is_none())
            && policy.object().is_some_and(|policy| !policy.is_open())
        {
            let reason = format!("a `retryPolicy` with no `{name}` is invalid");
            return self.report_ineffective(span, reason, "give the policy all five of its fields".into());
        }
        for (name, slot) in settings {
            field(&policy, name).into_iter().for_each(|(value, span)| self.set(client, slot, value, Some(span)));
        }
        self.set(client, Slot::Spread, Value::text("0.8 1.2"), None);
        if let Some((throttling, span)) = field(&config, "retryThrottling") {
            let number = |name| field(&throttling, name).map_or(f64::NAN, |(value, _)| value.as_number().high);
            // Retries stop once half the tokens are gone.
            self.set(client, Slot::BudgetReserve, Value::number(number("maxTokens") / 2.0), Some(span));
            self.set(client, Slot::BudgetRatio, Value::number(number("tokenRatio")), Some(span));
        }
    }
}

/// Go's parser takes the names in any case.
fn field<'a>(record: &Value<'a>, name: &str) -> Option<super::Given<'a>> {
    let mut entries = record.object()?.entries().into_iter();
    entries.find(|(key, ..)| key.eq_ignore_ascii_case(name)).map(|(_, value, span)| (value, span))
}

/// How exactly a `name` entry names the method at `path`; `None` if it names another.
fn closeness(name: &Value, path: &str) -> Option<u8> {
    let text = |part| field(name, part).map_or(String::new(), |(value, _)| value.to_str().text);
    match (text("service").as_str(), text("method").as_str()) {
        ("", _) => Some(0),
        (service, "") => path.starts_with(&grpc_path(service, "")).then_some(1),
        (service, method) => (path == grpc_path(service, method)).then_some(2),
    }
}
