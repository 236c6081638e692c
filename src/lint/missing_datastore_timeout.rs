use super::context::Context;
use super::missing_timeout::unbounded_calls;
use crate::model::{Finding, Protocol};

pub fn check(context: &Context) -> Vec<Finding> {
    unbounded_calls(context, Protocol::is_datastore)
}
