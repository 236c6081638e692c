//! One source often runs as a server, as a worker and as a one-off command. Each gets its own share of the routes.

use std::sync::Arc;

use super::program::Command;
use crate::model::{Behaviour, Connection, FileId, Route, Trigger};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    /// It may do anything that its code can.
    #[default]
    Any,
    /// It takes no requests.
    Worker,
    /// It takes neither requests nor jobs, as a migration or a scheduler does.
    Task,
}

/// What `own` does, out of all that `commands` do together.
pub fn share(whole: &Behaviour, own: &Command, commands: &[Command]) -> Behaviour {
    let has = |command: &Command, file: FileId| command.members.binary_search(&file).is_ok();
    let is_others = |file: FileId| !has(own, file) && commands.iter().any(|command| has(command, file));
    let is_left_to = |role: Role, file: FileId| {
        own.role != role && commands.iter().any(|other| other.role == role && has(other, file))
    };
    let is_own = |route: &&Arc<Route>| match (&route.trigger, route.span.file) {
        (_, file) if is_others(file) => false,
        (Trigger::Request(_), _) => own.role == Role::Any,
        (Trigger::Job, file) => !is_left_to(Role::Worker, file),
        (Trigger::Startup, file) => {
            own.entries.contains(&file) || !commands.iter().any(|other| other.entries.contains(&file))
        }
        (Trigger::Unreached, file) => !is_left_to(Role::Any, file),
    };
    let (routes, left): (Vec<_>, Vec<_>) = whole.routes.iter().partition(is_own);
    let mut connections: Vec<Connection> =
        whole.connections.iter().filter(|made| !is_others(made.span.file)).cloned().collect();
    // A worker may well reach code that nothing known calls, so that code's targets are its too.
    let unreached =
        left.iter().filter(|route| matches!(route.trigger, Trigger::Unreached) && !is_others(route.span.file));
    for route in unreached.filter(|_| own.role == Role::Worker) {
        route.body.each_call(&mut |call| {
            if call.address.host.is_some() && connections.iter().all(|known| known.address.host != call.address.host) {
                connections.push(Connection {
                    address: call.address.clone(),
                    protocol: call.protocol,
                    span: call.span,
                });
            }
        });
    }
    let mut shared = Behaviour { routes: routes.into_iter().cloned().collect(), connections, ..whole.clone() };
    shared.limiters.retain(|limiter| own.role == Role::Any && !is_others(limiter.site.span.file));
    shared.pools.retain(|pool| own.role != Role::Task && !is_others(pool.site.span.file));
    shared
}
