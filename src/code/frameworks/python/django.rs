//! Django's settings, URL lists and throttles.

use crate::code::eval::{Evaluator, Handle, Handler, Invocation, Value};
use crate::code::ir::walk::Walk;
use crate::code::ir::{Expr, Kind};
use crate::code::lang::python::imports;
use crate::code::models::Slot;
use crate::code::program::scan::Scan;
use crate::code::wiring::queries;
use crate::model::{FileId, Limiter, Methods, Outcomes, Site, Span};

const SETTINGS_VARIABLE: &str = "DJANGO_SETTINGS_MODULE";

pub fn settings<'a>(evaluator: &mut Evaluator<'a>) -> Option<Value<'a>> {
    let scan = &evaluator.program.scan;
    let named = evaluator.variable(SETTINGS_VARIABLE).to_str().text;
    let file = settings_module(scan, &named).or_else(|| default_settings(evaluator));
    let file = file.or(scan.sources.iter().copied().find(|file| scan.relative(*file).ends_with("settings.py")))?;
    Some(evaluator.module_value(file))
}

/// An empty one only stands in for what the deployment names.
fn settings_module(scan: &Scan, name: &str) -> Option<FileId> {
    imports::resolve(scan, None, name).filter(|file| !scan.files.text(*file).trim().is_empty())
}

/// The module that the code itself puts in the variable, by `setdefault` or by assignment.
fn default_settings(evaluator: &Evaluator) -> Option<FileId> {
    let scan = &evaluator.program.scan;
    let files = [&evaluator.program.entries[..], &scan.sources].concat();
    let mut exprs = queries::exprs_near(evaluator, &files, SETTINGS_VARIABLE);
    exprs.find_map(|expr| {
        let (name, value) = match &expr.kind {
            Kind::Call(call) => (&call.arguments.first()?.value, &call.arguments.get(1)?.value),
            Kind::Assign(parts) | Kind::Declare(parts) if let Kind::Index(target) = &parts[0].kind => {
                (&target[1], &parts[1])
            }
            _ => return None,
        };
        let module = queries::as_text(value).filter(|_| queries::as_text(name) == Some(SETTINGS_VARIABLE))?;
        settings_module(scan, module)
    })
}

/// Django REST framework's throttles count in the default cache, and django-ratelimit in the one that a setting names.
pub fn throttles<'a>(evaluator: &mut Evaluator<'a>) {
    let files = &evaluator.program.relevant;
    let is_import = |expr: &Expr| matches!(&expr.kind, Kind::Import(module) if module.starts_with("django") || module.starts_with("rest_framework"));
    if !["django", "rest_framework"].iter().any(|word| queries::exprs_near(evaluator, files, word).any(is_import)) {
        return;
    }
    let Some(settings) = settings(evaluator) else { return };
    let Some(start) = settings.object().filter(|module| module.file().is_some()).map(Handle::span) else { return };
    let by_default = evaluator
        .member(&settings, "REST_FRAMEWORK", start)
        .object()
        .and_then(|options| options.entry("DEFAULT_THROTTLE_CLASSES"));
    let by_default = by_default.filter(|(classes, _)| !classes.truth().no.meets(Outcomes::OK));
    let of_views: Vec<_> =
        queries::exprs_near(evaluator, files, "throttle_classes").filter_map(throttles_of_view).collect();
    let throttle =
        by_default.filter(|(classes, span)| uses_default_cache(evaluator, classes, *span)).map(|(_, span)| span);
    let throttle = throttle.or_else(|| {
        let is_default = |(listed, span): &(&'a Expr, Span)| {
            let classes =
                evaluator.load(span.file).map(|file| evaluator.for_values_only(file, |this| this.eval(listed)));
            uses_default_cache(evaluator, &classes.unwrap_or_default(), *span)
        };
        of_views.into_iter().find(is_default).map(|(_, span)| span)
    });
    if let Some(span) = throttle
        && note_if_local(evaluator, &settings, "default", span)
    {
        return;
    }
    let Some((_, span)) = queries::calls_of(evaluator, files, "ratelimit").first().copied() else { return };
    let named = evaluator.member(&settings, "RATELIMIT_USE_CACHE", span);
    let is_named = queries::has_name(evaluator, &evaluator.program.scan.sources, "RATELIMIT_USE_CACHE");
    if let Some(cache) = if is_named { named.as_str() } else { Some("default") } {
        note_if_local(evaluator, &settings, cache, span);
    }
}

/// Whether one of the throttles, each a class or its dotted name, has no `cache` of its own.
fn uses_default_cache<'a>(evaluator: &mut Evaluator<'a>, throttles: &Value<'a>, span: Span) -> bool {
    throttles.flattened().into_iter().any(|throttle| {
        let named = throttle.as_str().and_then(|path| path.rsplit_once('.')).and_then(|(module, name)| {
            let module = evaluator.module_value(imports::resolve(&evaluator.program.scan, None, module)?);
            Some(evaluator.member(&module, name, span))
        });
        !named.as_ref().unwrap_or(&throttle).object().is_some_and(|class| evaluator.has_member(class, "cache".into()))
    })
}

/// The throttles that a view is given, as an attribute or by a decorator, and where.
fn throttles_of_view(expr: &Expr) -> Option<(&Expr, Span)> {
    let (name, listed) = match &expr.kind {
        Kind::Assign(parts) | Kind::Declare(parts) => (&parts[0], &parts[1]),
        Kind::Call(call) => (&call.callee, &call.arguments.first()?.value),
        _ => return None,
    };
    let has_some =
        Walk::of_expr(listed).exprs().any(|part| matches!(&part.kind, Kind::List(items) if !items.is_empty()));
    (name.last_name() == "throttle_classes" && has_some).then_some((listed, name.span))
}

/// Notes a limiter if the cache is in the process's memory, as it is with no `CACHES`, and says whether it is.
fn note_if_local<'a>(evaluator: &mut Evaluator<'a>, settings: &Value<'a>, cache: &str, span: Span) -> bool {
    let backend =
        ["CACHES", cache, "BACKEND"].iter().fold(settings.clone(), |value, name| evaluator.member(&value, *name, span));
    let is_local =
        backend.each_case().all(|(_, backend)| backend.as_str().is_some_and(|name| name.ends_with("LocMemCache")))
            || !queries::has_name(evaluator, &evaluator.program.scan.sources, "CACHES");
    if is_local {
        evaluator.add_limiter(Limiter {
            site: Site { span, symbol: "throttles".into() },
            name: "Django's local-memory cache".into(),
            per_process: true,
            uses: Vec::new(),
            advice: format!(
                "point `CACHES[\"{cache}\"]` at a shared backend, such as `django.core.cache.backends.redis.RedisCache`"
            ),
        });
    }
    is_local
}

/// `path(route, view)`, where the view is a function, `View.as_view()`, `include(…)` or a router's `urls`.
pub fn path<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let path = call.arguments.at(0).to_str().text.replace(['^', '$'], "");
    let (view, router) = (call.arguments.at(1), evaluator.load(call.span.file));
    let handler = Handler {
        router,
        methods: Some(Methods::ALL),
        path,
        functions: vec![view.clone()],
        passes: String::new(),
        span: call.span,
    };
    if let Some(functions) = super::health_check::checks(evaluator, &view) {
        evaluator.add_handler(Handler { functions, ..handler });
        return Value::UNKNOWN;
    }
    match view.object() {
        _ if let Value::Part(router, _) = &view => evaluator.add_mount(router, handler.router.as_ref(), &handler.path),
        _ if evaluator.is_callable(&view) => evaluator.add_handler(handler),
        Some(class) if class.definition().is_some() => evaluator.add_verb_methods(class, &handler, None),
        Some(urls) if urls.file().is_some() => evaluator.add_mount(urls, handler.router.as_ref(), &handler.path),
        Some(viewed) if viewed.is_library() => {
            let (class, names) =
                (evaluator.setting_value(viewed, Slot::Value), evaluator.setting_value(viewed, Slot::Default));
            if let Some(class) = class.object() {
                evaluator.add_verb_methods(class, &handler, names.object());
            }
        }
        _ => {}
    }
    Value::UNKNOWN
}

pub fn include<'a>(evaluator: &mut Evaluator<'a>, call: &Invocation<'_, 'a>) -> Value<'a> {
    let urls = call.arguments.at(0);
    urls.as_str().map_or(urls.clone(), |module| evaluator.import(call.span.file, module.into()))
}
