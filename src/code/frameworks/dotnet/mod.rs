//! .NET, ASP.NET Core and Polly.

mod clients;
mod configuration;
mod endpoints;
mod extensions;
mod health;
mod hosting;
mod jobs;
mod limiter;
mod messages;
mod names;
mod options;
mod policies;
mod requests;
mod runtime;
mod services;
mod stores;
mod timeouts;

use crate::code::eval::{Action, Arguments, Evaluator, Framework, Handle, Handler, Value};
use crate::code::ir::Variable;
use crate::code::program::Program;
use crate::model::{FileId, Span};

pub struct DotNet;

impl Framework for DotNet {
    fn action(&self, name: &str) -> Option<Action> {
        let tables = [
            clients::action,
            configuration::action,
            services::action,
            endpoints::action,
            health::action,
            jobs::action,
            limiter::action,
            messages::action,
            timeouts::action,
            hosting::action,
            policies::action,
            requests::action,
            runtime::action,
            stores::action,
        ];
        tables.into_iter().find_map(|table| table(name))
    }

    fn signal_in<'a>(&self, evaluator: &mut Evaluator<'a>, arguments: &Arguments<'a>) -> Option<Value<'a>> {
        runtime::token_in(evaluator, arguments)
    }

    fn start(&self, evaluator: &mut Evaluator, _: &Program) {
        hosting::start(evaluator);
    }

    fn handled<'a>(&self, evaluator: &mut Evaluator<'a>, _: &Handler<'a>, result: &Value<'a>) {
        timeouts::end_request(evaluator, result);
    }

    fn find<'a>(&self, evaluator: &mut Evaluator<'a>, name: &str, from: FileId) -> Option<Value<'a>> {
        stores::inherited_member(evaluator, name).or_else(|| names::declared_type(evaluator, name, from))
    }

    fn library_value<'a>(&self, evaluator: &mut Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        names::without_namespace(evaluator, name)
    }

    fn call_method<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        receiver: &Value<'a>,
        name: &str,
        arguments: &Arguments<'a>,
        span: Span,
    ) -> Option<Value<'a>> {
        if let Some(object) = receiver.object() {
            stores::configure_context(evaluator, object);
            if evaluator.has_member(object, name.into()) {
                return None;
            }
        }
        requests::refit_call(evaluator, receiver, name, arguments, span)
            .or_else(|| extensions::call(evaluator, receiver, name, arguments, span))
    }

    fn supply<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        variable: &'a Variable,
        owner: Option<&Handle<'a>>,
    ) -> Option<Value<'a>> {
        match owner {
            Some(instance) => services::field(evaluator, variable, instance),
            None => Some(services::parameter(evaluator, variable)),
        }
    }
}
