//! Reads each registered route and job into a body.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::routes::Handler;
use super::{Arguments, Evaluator, Handle, Mark, Mode, Value, tree};
use crate::code::eval::machine::{Closure, MOST_DISPATCHED, MOST_MOUNTS};
use crate::code::ir::Role;
use crate::code::models::{LayerWord, Slot};
use crate::model::{Body, HOLE, LayerKind, Matcher, Method, Methods, Outcomes, PathPattern, Span, Trigger};

/// A path that no handler tests for.
const OTHER_PATH: &str = "/\u{1}";

const MOST_DECORATORS: usize = 16;

impl<'a> Evaluator<'a> {
    pub(super) fn read_handler(&mut self, index: usize) {
        let handler = self.host.server.handlers[index].clone();
        self.host.server.serving = Some(self.place_of(&handler).0);
        match handler.methods {
            None => {
                let body = self.handler_body(&handler, &[], (None, None));
                self.add_handler_route(Trigger::Job, &handler, body);
            }
            Some(methods) => self.read_route(&handler, methods, index),
        }
        self.host.server.serving = None;
    }

    fn read_route(&mut self, handler: &Handler<'a>, methods: Methods, index: usize) {
        let placements = handler
            .router
            .as_ref()
            .map_or(vec![(String::new(), Vec::new())], |router| self.placements(router, &[], &mut 0));
        for (prefix, routers) in placements {
            let path = format!("/{prefix}/{}", handler.path)
                .split('/')
                .filter(|part| !part.is_empty())
                .fold(String::new(), |path, part| path + "/" + part);
            let path = if path.is_empty() { "/".into() } else { path };
            let covers = |(middleware, from): &&(Handler<'a>, usize)| {
                let applies_to_router = middleware.router.as_ref().is_some_and(|router| routers.contains(router));
                applies_to_router && *from <= index && path.contains(middleware.path.trim_end_matches(['*', '/']))
            };
            let middleware: Vec<Handler> =
                self.host.server.middleware.iter().filter(covers).map(|(middleware, _)| middleware.clone()).collect();
            let only = Some(methods.iter().collect::<Vec<_>>()).filter(|all| all.len() == 1).map(|all| all[0]);
            let is_literal = !path.contains(['*', ':', '{', '<', '[', HOLE]);
            let known_path = is_literal.then(|| path.clone());
            (self.host.server.tested_paths, self.host.server.tested_methods) = Default::default();
            let body = self.handler_body(handler, &middleware, (only, known_path.clone()));
            let requests = self.dispatched(methods, known_path.is_none() && path.ends_with('*'));
            if requests.len() > MOST_DISPATCHED {
                self.report_limit(handler.span, MOST_DISPATCHED, "requests that one handler tells apart");
            }
            if requests.is_empty() {
                self.add_handler_route(
                    Trigger::Request(Matcher::new(methods, PathPattern::Template(path))),
                    handler,
                    body,
                );
                continue;
            }
            for (methods, tested) in requests.into_iter().take(MOST_DISPATCHED) {
                let body = self.handler_body(
                    handler,
                    &middleware,
                    (methods.iter().next(), tested.clone().or(known_path.clone())),
                );
                let path = tested
                    .filter(|tested| tested != OTHER_PATH)
                    .map_or(path.clone(), |path| if path.len() > 1 && path.ends_with('/') { path + "*" } else { path });
                self.add_handler_route(
                    Trigger::Request(Matcher::new(methods, PathPattern::Template(path))),
                    handler,
                    body,
                );
            }
        }
    }

    /// The requests that a handler tells apart by itself, by testing the method or the path.
    fn dispatched(&mut self, methods: Methods, by_path: bool) -> Vec<(Methods, Option<String>)> {
        let tested: Methods = self.host.server.tested_methods.drain(..).collect::<Methods>() & methods;
        let mut paths: Vec<Option<String>> =
            self.host.server.tested_paths.drain(..).filter(|_| by_path).map(Some).collect();
        if tested == Methods::NONE && paths.is_empty() {
            return Vec::new();
        }
        paths.sort();
        paths.dedup();
        paths.push((!paths.is_empty()).then(|| OTHER_PATH.into()));
        let groups: Vec<Methods> = tested
            .iter()
            .map(Methods::from)
            .chain([methods - tested])
            .filter(|group| *group != Methods::NONE)
            .collect();
        paths.iter().flat_map(|path| groups.iter().map(move |group| (*group, path.clone()))).collect()
    }

    /// Each prefix at which a router is mounted, with the routers above it there. `below` led to it.
    fn placements(
        &mut self,
        router: &Handle<'a>,
        below: &[Handle<'a>],
        followed: &mut usize,
    ) -> Vec<(String, Vec<Handle<'a>>)> {
        let own = self.written(router, Slot::Prefix).map_or(String::new(), |(prefix, _)| prefix.to_str().text);
        let mounts = self.host.server.mounts.iter().filter(|mount| mount.child == *router && !below.contains(router));
        let mounts: Vec<_> = mounts.map(|mount| (mount.parent.clone(), mount.prefix.clone())).collect();
        let (below, mut placements) = ([below, std::slice::from_ref(router)].concat(), Vec::new());
        for (parent, prefix) in mounts {
            if *followed == MOST_MOUNTS {
                self.report_limit(below[0].span(), MOST_MOUNTS, "mounts of one router");
                break;
            }
            *followed += 1;
            let above =
                parent.map_or(vec![(String::new(), Vec::new())], |parent| self.placements(&parent, &below, followed));
            let replaces_own =
                !prefix.is_empty() && self.setting_value(router, Slot::Mode).as_str() == Some("one prefix");
            placements.extend(above.into_iter().map(|(outer, routers)| {
                (format!("{outer}/{prefix}/{}", if replaces_own { "" } else { &own }), routers)
            }));
        }
        if placements.is_empty() {
            placements.push((own, Vec::new()));
        }
        let mut prefixes = FxHashSet::default();
        placements.retain(|(prefix, _)| prefixes.insert(prefix.clone()));
        placements.iter_mut().for_each(|(_, routers)| routers.push(router.clone()));
        placements
    }

    /// The head and the name of the handler's function.
    fn place_of(&self, handler: &Handler<'a>) -> (Span, Rc<str>) {
        let closure =
            handler.functions.last().and_then(|function| self.innermost_function(function.flattened().last()?));
        let inward = std::iter::successors(closure, |wrapper| self.decorated_by(wrapper)).take(MOST_DECORATORS);
        inward.last().map_or((handler.span, "".into()), |closure| (closure.function.head, closure.symbol.clone()))
    }

    /// The function that a decorator's wrapper passes all its arguments on to.
    fn decorated_by(&self, wrapper: &Closure<'a>) -> Option<Rc<Closure<'a>>> {
        if !wrapper.is_decorators_wrapper() {
            return None;
        }
        let called = wrapper.function.names_called().iter().filter_map(|name| wrapper.scope.get(*name));
        called.filter_map(|value| self.innermost_function(&value)).find(|inner| inner.scope != wrapper.scope)
    }

    fn add_handler_route(&mut self, trigger: Trigger, handler: &Handler<'a>, body: Body) {
        let (span, symbol) = self.place_of(handler);
        self.add_route(trigger, span, if symbol.is_empty() { &handler.path } else { &symbol }, body);
    }

    fn handler_body(
        &mut self,
        handler: &Handler<'a>,
        middleware: &[Handler<'a>],
        request: (Option<Method>, Option<String>),
    ) -> Body {
        let mode = Mode {
            serving: handler.methods.is_some(),
            has_context: handler.passes.contains("context"),
            ..Mode::default()
        };
        let scope = self.scope();
        let Some((last, own)) = handler.functions.split_last() else { return Body::EMPTY };
        let before = middleware
            .iter()
            .flat_map(|middleware| middleware.functions.iter().map(move |function| (middleware, function)));
        let before: Vec<_> = before.chain(own.iter().map(|function| (handler, function))).collect();
        let (limits, before): (Vec<_>, Vec<_>) =
            before.into_iter().partition(|(_, given)| self.is_wrapper(given) && !self.is_callable(given));
        self.host.server.began = self.tick();
        self.host.framework.begin_request(self, &before);
        self.host.server.request = request;
        // Middleware mostly returns early for some requests, so only the calls that it is sure to make count here.
        let mut steps: Vec<Body> = before
            .into_iter()
            .map(|(registered, function)| {
                let mode = Mode { sure_calls_only: true, ..mode };
                self.in_own_flow(mode, scope.clone(), "".into(), |this| this.call_handler(registered, function, None)).1
            })
            .filter(Body::has_calls)
            .collect();
        let ((), body) = self.in_own_flow(mode, scope, handler.path.as_str().into(), |this| {
            let mark = this.mark();
            this.call_handler(handler, last, None);
            // What is left are the deadlines that middleware set.
            let steps = tree::sequence(this.steps_since(mark));
            let steps = this.hoist_deadlines(steps, 0);
            this.emit(steps);
            this.answer_errors(mark);
        });
        steps.push(body);
        self.host.server.request = (None, None);
        let limits = self.tightest_of_each_kind(limits.iter().filter_map(|(_, limit)| limit.object()));
        limits.iter().rev().fold(tree::sequence(steps), |body, limit| self.within_server_limit(body, limit))
    }

    /// Servers that share a router stand side by side, and a request passes through only one of them.
    fn tightest_of_each_kind<'l>(&mut self, limits: impl Iterator<Item = &'l Handle<'a>>) -> Vec<&'l Handle<'a>> {
        let mut kept: Vec<(&Handle<'a>, f64)> = Vec::new();
        for limit in limits {
            let seconds = self.limit(limit, Slot::Timeout).get().unwrap_or(f64::INFINITY);
            match kept.iter_mut().find(|(known, _)| self.kind_of(known).id == self.kind_of(limit).id) {
                Some(rival) if seconds < rival.1 => *rival = (limit, seconds),
                Some(_) => {}
                None => kept.push((limit, seconds)),
            }
        }
        kept.into_iter().map(|(limit, _)| limit).collect()
    }

    /// A policy among the middleware is the time after which the server gives up on a request.
    fn within_server_limit(&mut self, body: Body, limit: &Handle<'a>) -> Body {
        let mut layer = self.layer_of(limit, LayerWord::Wrapper, limit.span());
        let place = layer.timeout.span();
        let is_carried =
            body.any(&|step| matches!(step, Body::Layer(inner, _) if inner.carried && inner.deadline.span() == place));
        if layer.timeout.get().is_none() || is_carried || !body.has_calls() {
            return body;
        }
        (layer.kind, layer.abandons, layer.raises) = (LayerKind::Worker, true, Some(self.error_type(&Value::UNKNOWN)));
        body.within(layer)
    }

    pub fn call_handler(&mut self, handler: &Handler<'a>, function: &Value<'a>, error: Option<Value<'a>>) {
        let (function, span) = (self.on_instance(function), handler.span);
        let catalog = self.catalog;
        let passed: Vec<Value> = handler
            .passes
            .split_whitespace()
            .filter(|id| *id != "context")
            .map(|id| match id {
                "error" => error.clone().unwrap_or_default(),
                "_" => Value::UNKNOWN,
                id => self.shared_instance(catalog.type_named(id)),
            })
            .collect();
        let leads = error.filter(|_| !handler.passes.contains("error"));
        let result = self.call(&function, Arguments::from_framework(leads.into_iter().chain(passed), span), span);
        self.host.framework.handled(self, handler, &result);
    }

    /// A method that was registered by itself is called on the instance that stands for its class.
    pub fn on_instance(&mut self, function: &Value<'a>) -> Value<'a> {
        let (class, function) = match &function.flattened()[..] {
            [class, method] => (Some(class.clone()), method.clone()),
            _ if matches!(function, Value::Bound(_)) => (None, function.clone()),
            _ => {
                let declared = self
                    .innermost_function(function)
                    .filter(|closure| closure.this.is_opaque() && !closure.function.name.is_empty());
                (
                    declared
                        .filter(|closure| closure.function.role != Role::Static)
                        .and_then(|closure| Some(closure.owner.as_ref()?.value())),
                    function.clone(),
                )
            }
        };
        match class.as_ref().and_then(Value::object) {
            Some(class) => {
                let instance = self.instance_of(&class.value(), class.span());
                self.bound(function, instance)
            }
            None => function,
        }
    }

    /// What the framework makes of errors that leave the handler.
    fn answer_errors(&mut self, mark: Mark) {
        let (body, mut escaping, finished) = (self.steps_since(mark), self.thrown_since(mark), self.live());
        escaping.iter_mut().for_each(|thrown| thrown.on = thrown.on - Outcomes::OK);
        let mut handled = Vec::new();
        for thrown in escaping.clone() {
            if let Some((status, span)) = thrown.error.object().and_then(|error| self.written(error, Slot::Status)) {
                escaping.retain(|other| other.kind != thrown.kind);
                handled.extend(self.handle(None, &mut vec![thrown], |this, _| {
                    this.respond(&status, true, span);
                    Value::Missing
                }));
            }
        }
        let mut handlers = self.host.server.error_handlers.clone();
        handlers.sort_by_key(|(types, _)| {
            !matches!(types, Some(Value::Object(_))) && !matches!(types, Some(Value::Named(name)) if name.contains('.'))
        });
        for (types, handler) in &handlers {
            handled.extend(self.handle(types.as_ref(), &mut escaping, |this, error| {
                this.respond(&Value::number(500.0), true, handler.span);
                this.call_handler(handler, &handler.functions[0], Some(error));
                Value::Missing
            }));
        }
        let rest = self.arm(finished, |_| Value::Missing);
        self.finish_try(body, rest, handled, escaping);
    }
}
