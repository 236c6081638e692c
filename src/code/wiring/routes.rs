//! The requests that annotations describe: those that a controller takes, and those that a declared client sends.

use super::annotations::Annotations;
use super::queries;
use crate::code::eval::{
    Arguments, Closure, Evaluator, Handle, Handler, Value, method_in, names_key, names_request_id,
};
use crate::code::ir::Expr;
use crate::code::ir::walk::Walk;
use crate::code::models::{AnnotationRole, Slot};
use crate::model::{Method, Methods, Span};

pub struct Mapping {
    pub methods: Methods,
    /// Empty if none is written.
    pub paths: Vec<String>,
}

impl Mapping {
    /// What the annotations with the role `route` say together.
    pub fn of<'a>(evaluator: &mut Evaluator<'a>, annotations: &Annotations<'a>) -> Option<Self> {
        let routes = annotations.all_with_role(evaluator, AnnotationRole::Route);
        if routes.is_empty() {
            return None;
        }
        let (mut methods, mut paths) = (Vec::new(), Vec::new());
        for (annotation, rule) in routes {
            let name = annotation.name.trim_start_matches("Http").to_ascii_uppercase();
            methods.extend(Method::ALL.into_iter().find(|method| name.starts_with(method.name())));
            methods.extend(annotation.items(evaluator, &rule.methods.0).iter().filter_map(method_in));
            for written in annotation.items(evaluator, &rule.path.0) {
                let written = written.to_str().text;
                let request_line =
                    written.split_once(' ').and_then(|(verb, path)| Some((verb.parse::<Method>().ok()?, path.trim())));
                methods.extend(request_line.map(|(method, _)| method));
                paths.push(request_line.map_or(written.as_str(), |(_, path)| path).to_string());
            }
        }
        Some(Self { methods: if methods.is_empty() { Methods::ALL } else { methods.into_iter().collect() }, paths })
    }

    pub fn first_path(&self) -> &str {
        self.paths.first().map_or("", String::as_str)
    }

    /// The method that a client sends.
    pub fn method(&self) -> Method {
        self.methods.iter().next().unwrap_or(Method::Get)
    }

    /// With the empty path if none is written.
    pub fn into_paths(self) -> Vec<String> {
        if self.paths.is_empty() { vec![String::new()] } else { self.paths }
    }
}

/// A handler with no router and no middleware of its own. With no methods it is a job.
pub fn handler<'a>(methods: Option<Methods>, path: String, function: Value<'a>, span: Span) -> Handler<'a> {
    Handler { router: None, methods, path, functions: vec![function], passes: String::new(), span }
}

/// Gives a declared client's request the argument that is sent as its idempotency key, if one is.
pub fn pass_key<'a>(
    evaluator: &mut Evaluator<'a>,
    request: &Handle<'a>,
    method: &Closure<'a>,
    arguments: &Arguments<'a>,
) {
    for (position, parameter) in method.function.parameters.iter().enumerate() {
        let annotations = Annotations::new(&parameter.decorators, method.owner.as_ref());
        let header = annotations.name_from(evaluator, AnnotationRole::Header);
        if names_key(header.as_deref().unwrap_or(parameter.name())) {
            let key = Some(arguments.at(position)).filter(|key| !key.is_nothing()).unwrap_or_default();
            evaluator.set(request, Slot::IdempotencyKey, key, Some(request.span()));
        }
    }
}

/// Notes a handler that takes the request-id header as a parameter, and hands it to something other than a log.
pub fn note_request_id<'a>(evaluator: &mut Evaluator<'a>, handler: &Closure<'a>) {
    const LOGGING: &[&str] =
        &["log", "trace", "debug", "info", "warn", "error", "print", "write", "mdc", "beginscope", "settag"];
    let is_logging = |expr: &Expr| LOGGING.iter().any(|start| expr.last_name().to_ascii_lowercase().starts_with(start));
    for parameter in &handler.function.parameters {
        let header = Annotations::new(&parameter.decorators, handler.owner.as_ref())
            .name_from(evaluator, AnnotationRole::Header);
        if !header.is_some_and(|name| names_request_id(&name)) {
            continue;
        }
        let calls = Walk::of_body(handler.function).exprs().filter_map(queries::as_call);
        let mut taking =
            calls.filter(|call| call.arguments.iter().any(|given| given.value.name() == Some(parameter.name())));
        if taking.any(|call| !Walk::of_expr(&call.callee).exprs().any(is_logging)) {
            evaluator.add_keyed_handler(handler.function.head);
        }
    }
}
