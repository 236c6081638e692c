//! Node.js and its frameworks.

mod aws;
mod axios;
mod cluster;
mod config_folder;
mod convict;
mod effect;
mod fastify;
mod fetch;
mod file_routes;
mod got;
mod nest;
mod nest_config;
mod nest_queues;
mod node;
mod proxies;
mod queues;
mod retries;
mod rxjs;
mod schemas;
mod servers;
mod settings_trees;
mod superagent;

use crate::code::eval::{Action, Arguments, Evaluator, Framework, Handle, Handler, Value};
use crate::code::ir::Variable;
use crate::code::program::{Command, Program};
use crate::model::{Behaviour, Span};

pub struct JavaScript;

impl Framework for JavaScript {
    fn action(&self, name: &str) -> Option<Action> {
        let action: Action = match name {
            "promise" => node::promise,
            "resolve" => node::resolve,
            "fork" => cluster::fork,
            "nest_module" => nest::module,
            "global_prefix" => nest::global_prefix,
            "parse_schema" => schemas::parse,
            "make_effect" => effect::make,
            "run_effect" => effect::run,
            "effect_policy" => effect::apply_policy,
            "retry_when" => rxjs::retry_when,
            "pipe" => rxjs::pipe,
            "provide_async" => nest::provide_async,
            "env_or_unknown" => nest_config::get,
            "nest_settings" => nest_config::add_sources,
            "folder_setting" => config_folder::get,
            "define_settings" => convict::define,
            "change_settings" => convict::change,
            "defined_setting" => convict::get,
            "create_env" => schemas::create_env,
            "register" => fastify::register,
            "aws_send" => aws::send,
            "reject" => node::reject,
            "decorate" => fastify::decorate,
            "axios_send" => axios::send,
            "request_interceptor" => axios::request_interceptor,
            "response_interceptor" => axios::response_interceptor,
            "on_default_axios" => axios::on_default_axios,
            "dispatch" => fetch::dispatch,
            "graphql" => fetch::graphql,
            "fetch_for_result" => fetch::fetch_for_result,
            "send_for_result" => fetch::send_for_result,
            "got_send" => got::send,
            "forward" => proxies::forward,
            "ask_again" => retries::ask_again,
            "wrap_passing" => retries::wrap_passing,
            "wrap_counted" => retries::wrap_counted,
            "start" => superagent::start,
            "revise" => superagent::revise,
            "nest_queues" => nest_queues::register,
            "nest_processor" => nest_queues::processor,
            "bull_job" => queues::bull_job,
            "keep_queue_options" => queues::keep_queue_options,
            "produce_with_queue_options" => queues::produce_with_queue_options,
            "serve" => servers::serve,
            "serve_table" => servers::serve_table,
            "timeout_middleware" => servers::timeout_middleware,
            _ => return None,
        };
        Some(action)
    }

    fn library_value<'a>(&self, evaluator: &mut Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        match name {
            "globalThis" => Some(node::global_object(evaluator)),
            "config" => config_folder::settings(evaluator),
            "global" => Some(evaluator.library_value("globalThis")),
            _ => None,
        }
    }

    fn start(&self, evaluator: &mut Evaluator, program: &Program) {
        nest_queues::start(evaluator);
        file_routes::register(evaluator, program);
        nest::apply_global_prefix(evaluator);
    }

    fn finish(&self, evaluator: &mut Evaluator, _command: &Command, behaviour: &mut Behaviour) {
        servers::limit_routes(evaluator, behaviour);
    }

    fn begin_request<'a>(&self, evaluator: &mut Evaluator<'a>, middleware: &[(&Handler<'a>, &Value<'a>)]) {
        servers::find_middleware(evaluator, middleware);
    }

    fn handled<'a>(&self, evaluator: &mut Evaluator<'a>, handler: &Handler<'a>, _result: &Value<'a>) {
        servers::note_handler(evaluator, handler);
    }

    fn call_method<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        receiver: &Value<'a>,
        name: &str,
        arguments: &Arguments<'a>,
        span: Span,
    ) -> Option<Value<'a>> {
        proxies::mount(evaluator, receiver, name, arguments, span)
    }

    fn supply<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        variable: &'a Variable,
        owner: Option<&Handle<'a>>,
    ) -> Option<Value<'a>> {
        if owner.is_some() && variable.decorators.is_empty() {
            return None;
        }
        nest::inject(evaluator, variable)
    }
}
