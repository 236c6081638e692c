//! One source often runs as a server, as a worker and as a one-off command. Each gets its own share of the routes.

use std::sync::Arc;

use super::Command;
use crate::model::{Behaviour, Connection, FileId, Route, Trigger};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Role {
    /// Its command doesn't say.
    #[default]
    Any,
    Server,
    /// It takes no requests.
    Worker,
    /// It takes neither requests nor jobs, as a migration or a scheduler does.
    Task,
    /// A subcommand such as `migrate`, of a binary that another service runs in full. It only uses the stores.
    Chore,
}

/// Beside a known server of the same source, a script serves nothing, and a process supervisor runs the workers.
fn role_among(command: &Command, commands: &[&Command]) -> Role {
    match command.role {
        Role::Any if commands.iter().all(|other| other.role != Role::Server) => Role::Server,
        Role::Any if !command.entries.is_empty() => Role::Task,
        Role::Any if command.words.iter().any(|word| word.contains("supervisor")) => Role::Worker,
        Role::Any => Role::Server,
        known => known,
    }
}

/// What `own` does, out of all that `commands` do together.
pub fn share(whole: &Behaviour, own: &Command, commands: &[&Command]) -> Behaviour {
    if own.role == Role::Chore {
        let connections = whole.connections.iter().filter(|made| made.protocol.is_datastore()).cloned().collect();
        return Behaviour { connections, ..Behaviour::default() };
    }
    let role = |command: &Command| role_among(command, commands);
    let is_peer = |command: &&Command| role(command) == Role::Server && !command.variants.is_disjoint(&own.variants);
    let peers: Vec<&Command> = commands.iter().copied().filter(is_peer).collect();
    let widest = peers.iter().map(|command| command.steps_to.len()).max().unwrap_or(0);
    // Of several servers, a file is the one's whose entry is nearest. One that no entry leads to is the main server's.
    let has = |command: &Command, file: FileId| match (role(command), command.steps_to.get(&file)) {
        (Role::Server, Some(steps)) => {
            peers.iter().filter_map(|other| other.steps_to.get(&file)).all(|other| other >= steps)
        }
        (Role::Server, None) if !command.entries.is_empty() && 10 * command.steps_to.len() < 9 * widest => false,
        (Role::Task, steps) => steps.is_some(),
        _ => command.members.binary_search(&file).is_ok(),
    };
    let is_others = |file: FileId| !has(own, file) && commands.iter().any(|command| has(command, file));
    let is_left_to = |wanted: Role, file: FileId| {
        role(own) != wanted && commands.iter().any(|other| role(other) == wanted && has(other, file))
    };
    let is_own = |route: &&Arc<Route>| match (&route.trigger, route.span.file) {
        (_, file) if is_others(file) => false,
        (Trigger::Request(_), _) => role(own) == Role::Server,
        (Trigger::Job, file) => {
            !is_left_to(Role::Worker, file) && (role(own) != Role::Task || !is_left_to(Role::Server, file))
        }
        (Trigger::Startup, file) => {
            own.entries.contains(&file) || !commands.iter().any(|other| other.entries.contains(&file))
        }
        (Trigger::Unreached, file) => !is_left_to(Role::Server, file),
    };
    let (routes, left): (Vec<_>, Vec<_>) = whole.routes.iter().partition(is_own);
    let mut connections: Vec<Connection> = whole
        .connections
        .iter()
        .filter(|made| own.steps_to.contains_key(&made.span.file) || !is_others(made.span.file))
        .cloned()
        .collect();
    // A worker may well reach code that nothing known calls, so that code's targets are its too.
    let unreached =
        left.iter().filter(|route| matches!(route.trigger, Trigger::Unreached) && !is_others(route.span.file));
    for route in unreached.filter(|_| role(own) == Role::Worker) {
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
    if peers.iter().any(|other| other.entries != own.entries) && role(own) == Role::Server {
        let guess = "its source runs as several servers, and each route is taken for the one whose entry is nearest";
        shared.approximation.get_or_insert(guess.into());
    }
    shared.limiters.retain(|limiter| role(own) == Role::Server && !is_others(limiter.site.span.file));
    shared.pools.retain(|pool| role(own) != Role::Task && !is_others(pool.site.span.file));
    shared
}
