//! NestJS's modules and providers.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::nest_config;
use crate::code::eval::{Arguments, Evaluator, Handle, Invocation, Value};
use crate::code::ir::Variable;
use crate::code::models::{AnnotationRole, Slot};
use crate::code::wiring::annotations::Annotations;
use crate::code::wiring::container;
use crate::model::{FileId, Span};

const HTTP_CLIENT: &str = "nestjs/http";
const INJECTION: &str = "nestjs/injection";

/// NestJS's `registerAsync({ useFactory })`.
pub fn provide_async<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let factory = evaluator.member(&call.arguments.at(0), "useFactory", call.span);
    let tokens = evaluator.member(&call.arguments.at(0), "inject", call.span).flattened();
    let namespaces: Vec<_> = tokens.iter().take_while(|token| evaluator.is_of(token, nest_config::NAMESPACE)).collect();
    let given: Vec<_> = namespaces.into_iter().map(|token| nest_config::made_by(evaluator, token)).collect();
    let options = evaluator.call(&factory, Arguments::from_framework(given, call.span), call.span);
    let register = call.get(evaluator, Slot::Name).to_str().text;
    evaluator.call(&Value::Named(register.into()), Arguments::of([options], call.span), call.span)
}

#[derive(Default)]
struct Application<'a> {
    controllers: Vec<Handle<'a>>,
    /// Each prefix under which the controllers are served.
    prefixes: Vec<String>,
    has_providers: bool,
    /// By the place of each class, the `HttpModule` that its own module imports.
    http_modules: FxHashMap<Span, Value<'a>>,
}
better_any::tid!(Application<'a>);

/// `@Module({ controllers, providers, imports })`. A dynamic module among the imports is such a record too.
pub fn module<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let listed = |module: &Value<'a>, name| {
        module.object().and_then(|module| module.get(name)).map_or(Vec::new(), |list| list.flattened())
    };
    let own = call.arguments.at(0);
    for module in listed(&own, "imports").iter().chain([&own]) {
        let controllers = listed(module, "controllers");
        evaluator.state::<Application>().controllers.extend(controllers.iter().filter_map(Value::object).cloned());
        let is_http = |imported: &Value<'a>| is_plain_http_module(imported) || evaluator.is_of(imported, HTTP_CLIENT);
        if let Some(http) = listed(module, "imports").into_iter().rfind(is_http) {
            let providers = listed(module, "providers");
            let classes = controllers.iter().chain(&providers).filter_map(|provider| {
                let provider = provider.object()?;
                Some(provider.get("useClass").as_ref().and_then(Value::object).unwrap_or(provider).span())
            });
            evaluator.state::<Application>().http_modules.extend(classes.map(|class| (class, http.clone())));
        }
        for provider in listed(module, "providers") {
            if let Some(key) = provider.object().and_then(|provider| key_of(&provider.get("provide")?)) {
                add_provider(evaluator, key, provider, call.span);
            }
        }
    }
    Value::UNKNOWN
}

pub fn add_provider<'a>(evaluator: &mut Evaluator<'a>, key: String, provider: Value<'a>, span: Span) {
    evaluator.state::<Application>().has_providers = true;
    container::register(evaluator, key, provider, span);
}

/// Routes may be excluded from the prefix, so with options they are served both with and without it.
pub fn global_prefix<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    if let Some(prefix) = call.arguments.at(0).as_str() {
        let has_options = call.arguments.positional.len() > 1;
        evaluator.state::<Application>().prefixes =
            [prefix.to_string()].into_iter().chain(has_options.then(String::new)).collect();
    }
    call.receiver.clone()
}

pub fn apply_global_prefix(evaluator: &mut Evaluator) {
    let application = evaluator.state::<Application>();
    let (files, prefixes): (BTreeSet<FileId>, _) =
        (application.controllers.iter().map(|class| class.span().file).collect(), application.prefixes.clone());
    // A controller's decorator has put it under the module of its file.
    for file in files {
        let Some(router) = evaluator.load(file) else { continue };
        for prefix in &prefixes {
            evaluator.add_mount(&router, None, prefix);
        }
    }
}

/// A token is a class, a string, or a symbol, which stands for its description.
fn key_of(token: &Value) -> Option<String> {
    match token {
        Value::Named(name) => Some(name.to_string()),
        Value::Object(class) => Some(format!("{:?}", class.span())),
        _ => token.as_str().map(String::from),
    }
}

/// What a provider gives for a parameter's `@Inject(token)`, or else for its declared class.
pub fn inject<'a>(evaluator: &mut Evaluator<'a>, parameter: &'a Variable) -> Option<Value<'a>> {
    if let Some(client) = http_client(evaluator, parameter) {
        return Some(client);
    }
    let token = match injected_token(evaluator, parameter) {
        Some(token) => token,
        None if evaluator.state::<Application>().has_providers => evaluator.eval(parameter.declared.as_ref()?),
        None => return None,
    };
    provided(evaluator, &token).filter(|value| !value.is_opaque() && !value.is_nothing())
}

/// The token of `@Inject(token)`, or of a decorator of the repository's own that returns one.
fn injected_token<'a>(evaluator: &mut Evaluator<'a>, parameter: &'a Variable) -> Option<Value<'a>> {
    let annotations = Annotations::new(&parameter.decorators, None);
    if let Some((annotation, rule)) = annotations.with_role(evaluator, AnnotationRole::Qualifier) {
        return Some(annotation.get(evaluator, &rule.name.0).map_or(Value::UNKNOWN, |(token, _)| token));
    }
    annotations.0.iter().find_map(|annotation| {
        let made = annotation.result(evaluator)?;
        let injection = made.object().filter(|_| evaluator.is_of(&made, INJECTION))?;
        Some(evaluator.setting_value(injection, Slot::Value))
    })
}

fn provided<'a>(evaluator: &mut Evaluator<'a>, token: &Value<'a>) -> Option<Value<'a>> {
    if evaluator.is_of(token, nest_config::NAMESPACE) {
        return Some(nest_config::made_by(evaluator, token));
    }
    let provider = container::registered(evaluator, &key_of(token)?)?.object()?.clone();
    let span = provider.span();
    let resolve = |evaluator: &mut Evaluator<'a>, token: &Value<'a>| {
        provided(evaluator, token).unwrap_or_else(|| evaluator.instance_of(token, span))
    };
    Some(container::build_once(evaluator, span, |evaluator| {
        if let Some(factory) = provider.get("useFactory") {
            let tokens = provider.get("inject").map_or(Vec::new(), |tokens| tokens.flattened());
            let given: Vec<Value> = tokens.iter().map(|token| resolve(evaluator, token)).collect();
            return evaluator.as_startup(span, "useFactory", |this| {
                this.call(&factory, Arguments::from_framework(given, span), span)
            });
        }
        match (provider.get("useClass"), provider.get("useExisting")) {
            (Some(class), _) => evaluator.instance_of(&class, span),
            (None, Some(other)) => resolve(evaluator, &other),
            (None, None) => provider.get("useValue").unwrap_or_default(),
        }
    }))
}

fn is_plain_http_module(imported: &Value) -> bool {
    matches!(imported, Value::Named(name) if &**name == "@nestjs/axios.HttpModule")
}

/// Each module gets the client that it imports. A plain `HttpModule` gives axios as it comes, unless some code goes on
/// to set it up.
fn http_client<'a>(evaluator: &mut Evaluator<'a>, parameter: &'a Variable) -> Option<Value<'a>> {
    let declared = parameter.declared.as_ref().filter(|declared| declared.last_name() == "HttpService")?;
    if !matches!(evaluator.eval(declared), Value::Named(name) if name.starts_with("@nestjs/axios")) {
        return None;
    }
    let class = evaluator.this().object().and_then(Handle::class).map(|class| class.span());
    let is_plain = match class.and_then(|class| evaluator.state::<Application>().http_modules.get(&class).cloned()) {
        Some(registered) if !is_plain_http_module(&registered) => return Some(registered),
        Some(_) => true,
        None => evaluator.program_mentions("HttpModule") && !evaluator.program_mentions("HttpModule.register"),
    };
    // Other clients often have interceptors. This one is reached as `axiosRef`, or as axios's own default client.
    let is_intercepted = evaluator.program_mentions("axios.interceptors.")
        || (evaluator.program_mentions("axiosRef") && evaluator.program_mentions(".interceptors."));
    let is_set_up = is_intercepted || evaluator.program_mentions(".defaults.timeout");
    (is_plain && !is_set_up).then(|| evaluator.object_of_type(HTTP_CLIENT, parameter.target.span).value())
}
