//! Go's standard library and frameworks.

mod clients;
mod context_values;
mod errors;
mod goroutines;
mod grpc;
mod injection;
mod middleware;
mod policies;
mod serving;
mod settings;
mod text;
mod values;
mod viper;

use crate::code::eval::{Action, Arguments, Called, Evaluator, Framework, Handle, Handler, Value};
use crate::code::ir::{Kind, Variable};
use crate::code::lang::go::packages;
use crate::code::models::Literal;
use crate::code::program::Program;
use crate::code::wiring::queries;
use crate::model::Span;

pub struct Go;

impl Framework for Go {
    fn action(&self, name: &str) -> Option<Action> {
        let groups = [
            values::action,
            goroutines::action,
            context_values::action,
            errors::action,
            text::action,
            clients::action,
            serving::action,
            grpc::action,
            injection::action,
            policies::action,
            settings::action,
            viper::action,
        ];
        groups.into_iter().find_map(|group| group(name))
    }

    fn reads_command(&self, words: &[String]) -> bool {
        words.len() > 1 || words.iter().any(|word| word.starts_with('-'))
    }

    fn start(&self, evaluator: &mut Evaluator, program: &Program) {
        for file in &program.entries {
            let package = evaluator.module_value(*file);
            let main = evaluator.member(&package, "main", Span::start_of(*file));
            evaluator.run_at_startup(&main);
        }
    }

    fn library_value<'a>(&self, evaluator: &mut Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        // A library's error that a handler returns is a constant that names what it stands for.
        if let Some(Literal::Text(text)) = evaluator.catalog.constant(name)
            && let Some(kind) = text.strip_suffix("_Error")
        {
            return Some(errors::named(evaluator, kind, None));
        }
        let (host, _) = name.split_once('/')?;
        // The standard library has no host, but has major versions, as `math/rand/v2` shows.
        let is_versioned = name.rsplit('/').next().is_some_and(crate::packages::is_major_version);
        (host.contains('.') || is_versioned).then(|| evaluator.library_value(packages::model_name(name)))
    }

    fn supply<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        variable: &'a Variable,
        owner: Option<&Handle<'a>>,
    ) -> Option<Value<'a>> {
        if owner.is_some_and(|owner| !owner.is_open()) {
            return None;
        }
        injection::provided(evaluator, variable).or_else(|| values::only_implementation(evaluator, variable))
    }

    fn factory<'a>(&self, evaluator: &mut Evaluator<'a>, class: &Handle<'a>) -> Option<Value<'a>> {
        values::constructor(evaluator, class)
    }

    fn given_to_unread_method<'a>(&self, evaluator: &mut Evaluator<'a>, arguments: &Arguments<'a>, span: Span) {
        values::forget_all(evaluator, arguments, span);
    }

    fn unmodelled<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        name: &str,
        arguments: &Arguments<'a>,
        span: Span,
    ) -> Option<Value<'a>> {
        grpc::generated(evaluator, name, arguments, span)
            .or_else(|| clients::through_unknown_client(evaluator, name, arguments, span))
            .or_else(|| serving::handler_among(evaluator, arguments))
            .or_else(|| values::passed_to_unread_code(evaluator, name, arguments, span))
            .or_else(|| {
                // Only a struct literal has named fields, and making one can't fail.
                let is_literal = arguments.named.iter().any(|(name, _)| name.starts_with(char::is_alphabetic));
                (evaluator.mode().guessing_calls && (is_literal || !errors::may_give_error(evaluator, span)))
                    .then_some(Value::UNKNOWN)
            })
    }

    /// A method that calls itself on one of its receiver's fields hands the work on, and is no retry.
    fn intercept<'a>(&self, evaluator: &mut Evaluator<'a>, called: &Called<'_, 'a>) -> Option<Value<'a>> {
        let (function, span) = (called.closure.function, called.span);
        if !function.span.contains(span) || called.closure.owner.is_none() {
            return None;
        }
        let Kind::Member(receiver, name) = &queries::call_at(evaluator, span)?.callee.kind else { return None };
        (*name == function.name && receiver.name().is_none()).then_some(Value::UNKNOWN)
    }

    fn begin_request<'a>(&self, evaluator: &mut Evaluator<'a>, middleware: &[(&Handler<'a>, &Value<'a>)]) {
        middleware::begin_request(evaluator, middleware);
    }

    fn handled<'a>(&self, evaluator: &mut Evaluator<'a>, handler: &Handler<'a>, result: &Value<'a>) {
        errors::answer_with(evaluator, handler, result);
    }
}
