use super::context::Context;
use crate::model::Finding;

pub fn check(context: &Context) -> Vec<Finding> {
    context
        .behaviours()
        .flat_map(|(service, behaviour)| {
            behaviour.unbounded_queues.iter().map(move |queue| {
                let mut finding =
                    context.site_finding(service, queue.site.span, &queue.site.symbol, "this has no bound");
                finding.show(queue.fed_at, "a request adds to it");
                finding.message = format!("requests can grow a queue in {} without limit", finding.service);
                finding.help = "bound the queue, and turn requests away when it is full".into();
                finding
            })
        })
        .collect()
}
