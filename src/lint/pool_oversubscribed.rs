use indexmap::IndexMap;

use super::context::Context;
use crate::model::{Finding, Pool, ServiceId, UNLIMITED};

/// One service's pool, with how many copies of it can run.
struct Share<'g> {
    service: ServiceId,
    pool: &'g Pool,
    /// Size, processes and replicas.
    factors: [u32; 3],
}

impl Share<'_> {
    fn connections(&self) -> u64 {
        self.factors.iter().fold(1, |product, factor| product.saturating_mul(u64::from(*factor)))
    }
}

pub fn check(context: &Context) -> Vec<Finding> {
    let mut by_server: IndexMap<ServiceId, Vec<Share>> = IndexMap::new();
    for (service, behaviour) in context.behaviours() {
        for (server, share) in behaviour.pools.iter().filter_map(|pool| share(context, service, pool)) {
            by_server.entry(server).or_default().push(share);
        }
    }
    by_server.iter().filter_map(|(server, shares)| oversubscribed(context, *server, shares)).collect()
}

fn share<'g>(context: &Context, service: ServiceId, pool: &'g Pool) -> Option<(ServiceId, Share<'g>)> {
    let host = context.graph.variant.resolve(service, pool.database.as_ref()?.host.as_deref()?)?;
    let [server] = host.services[..] else { return None };
    let size = pool.size.get().filter(|size| *size != UNLIMITED)?;
    let owner = context.graph.service(service);
    let factors = [size, owner.worker_processes().get().unwrap_or(1), owner.replicas.get().unwrap_or(1)];
    Some((server, Share { service, pool, factors }))
}

fn oversubscribed(context: &Context, server: ServiceId, shares: &[Share]) -> Option<Finding> {
    let database = context.graph.service(server);
    let limit = database.hosting.max_connections.get()?;
    let total = shares.iter().map(Share::connections).fold(0, u64::saturating_add);
    let largest = shares.iter().max_by_key(|share| share.connections()).filter(|_| total > u64::from(limit))?;
    let location = |share: &Share| share.pool.size.span().unwrap_or(share.pool.site.span);
    let mut finding = context.finding(largest.service, location(largest), &largest.pool.site.symbol);
    for share in shares {
        let ([size, processes, replicas], owner) = (share.factors, context.graph.service(share.service));
        let sum = format!(
            "{}: pool {size} × processes {processes} × replicas {replicas} = {}",
            owner.name,
            share.connections()
        );
        finding.show(location(share), sum);
        if share.pool.size.is_default() {
            finding.assume(format!("the default pool of {} fills up", share.pool.name));
        }
    }
    if let Some(span) = database.hosting.max_connections.span().or(database.span) {
        finding.show(span, format!("accepts {limit} connections"));
    }
    finding.target = Some(database.name.clone());
    finding.message = format!("pools can open {total} connections to {}, which accepts {limit}", database.name);
    finding.help = "make the pools smaller, or put a connection pooler in front of the database".into();
    Some(finding)
}
