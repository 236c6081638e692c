use super::context::Context;
use crate::model::Finding;

pub fn check(context: &Context) -> Vec<Finding> {
    context
        .sites
        .iter()
        .filter(|site| !site.spawned && context.graph.endpoint(site.endpoint).serves_requests())
        .filter_map(|site| {
            let (call, service) = (&site.link.call, context.caller(site));
            let mut finding =
                context.site_finding(service, call.drops_context?, &call.symbol, "the caller's deadline stops here");
            finding.show(call.span, "this call goes on after the caller gives up");
            finding.target = context.target(site);
            finding.message = format!("{} calls on without its caller's deadline", finding.service);
            finding.help = "pass the handler's own context or deadline to the call".into();
            Some(finding)
        })
        .collect()
}
