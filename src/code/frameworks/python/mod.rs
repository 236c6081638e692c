//! Python's frameworks and servers.

mod celery;
mod django;
mod fastapi;
mod flask;
mod health_check;
mod litellm;
mod pydantic;
mod servers;
mod sessions;
mod settings_files;

use crate::code::eval::{Action, Evaluator, Framework, Handle, Value};
use crate::code::ir::Variable;
use crate::code::lang::python::imports;
use crate::code::program::{Command, Program};
use crate::model::{Behaviour, Span};

pub struct Python;

impl Framework for Python {
    fn action(&self, name: &str) -> Option<Action> {
        let action: Action = match name {
            "django_path" => django::path,
            "django_include" => django::include,
            "import_module" => |evaluator, call| {
                call.arguments
                    .at(0)
                    .as_str()
                    .map_or(Value::UNKNOWN, |name| evaluator.import(call.span.file, name.into()))
            },
            "load_config" => flask::load_config,
            "load_yaml" => settings_files::load_yaml,
            "litellm_completion" => litellm::completion,
            "celery_configure" => celery::configure,
            "session_send" => sessions::send,
            "adapter_send" => sessions::pass_on,
            "celery_task" => celery::task,
            _ => return None,
        };
        Some(action)
    }

    fn reads_command(&self, words: &[String]) -> bool {
        celery::has_worker_flags(words)
    }

    fn start(&self, evaluator: &mut Evaluator, program: &Program) {
        servers::run_factories(evaluator, program);
        servers::arq(evaluator, program);
        celery::apply_worker_flags(evaluator, program);
        django::throttles(evaluator);
    }

    fn finish(&self, evaluator: &mut Evaluator, command: &Command, behaviour: &mut Behaviour) {
        servers::gunicorn(evaluator, command, behaviour);
        servers::uwsgi(evaluator, command, behaviour);
        servers::locust(evaluator, command, behaviour);
    }

    fn library_value<'a>(&self, evaluator: &mut Evaluator<'a>, name: &str) -> Option<Value<'a>> {
        if name == "django.conf.settings" {
            return django::settings(evaluator);
        }
        // A package with no `__init__.py` looks like a library until a module in it is named.
        let file = imports::resolve(&evaluator.program.scan, None, name).filter(|_| name.contains('.'))?;
        Some(evaluator.module_value(file))
    }

    fn supply<'a>(
        &self,
        evaluator: &mut Evaluator<'a>,
        variable: &'a Variable,
        owner: Option<&Handle<'a>>,
    ) -> Option<Value<'a>> {
        match owner {
            Some(instance) => pydantic::settings_field(evaluator, variable, instance),
            None => fastapi::dependency(evaluator, variable),
        }
    }

    fn returned<'a>(&self, evaluator: &mut Evaluator<'a>, value: &Value<'a>, span: Span) {
        flask::status_in_tuple(evaluator, value, span);
    }
}
