//! One deadline that several calls carry.

use std::sync::Arc;

use super::{Host, Machine, Value, tree};
use crate::model::{Body, Layer};

impl<'a, H: Host<'a>> Machine<'a, H> {
    /// Notes that a call carries this deadline, which may cover others too.
    pub(in crate::code::eval) fn carry_deadline(&mut self, layer: &Arc<Layer>) {
        if !self.flow.deadlines.iter().any(|known| Arc::ptr_eq(known, layer)) {
            self.flow.deadlines.push(layer.clone());
        }
        self.flow.earliest.carried = self.flow.earliest.carried.min(layer.entered);
    }

    /// A deadline made in a function runs across all the calls that carry it, so it is lifted to enclose them.
    pub(in crate::code::eval) fn hoist_deadlines(&mut self, mut body: Body, since: u32) -> Body {
        let made_here: Vec<_> = self.flow.deadlines.extract_if(.., |layer| layer.entered > since).collect();
        for deadline in made_here.iter().rev() {
            let raises = self
                .flow
                .thrown
                .iter()
                .rev()
                .find(|thrown| matches!(thrown.error, Value::Failure(_)))
                .map(|thrown| thrown.kind);
            let raises = raises.unwrap_or_else(|| self.error_type(&Value::UNKNOWN));
            body = hoisted(&body, deadline, &Arc::new(Layer { raises: Some(raises), ..(**deadline).clone() }));
        }
        body
    }
}

/// How many calls in `body` carry the deadline, and how many don't.
fn carriers(body: &Body, deadline: &Arc<Layer>) -> (u32, u32) {
    match body {
        Body::Layer(layer, _) if Arc::ptr_eq(layer, deadline) => (1, 0),
        Body::Call(call) => (0, u32::from(!call.protocol.is_datastore())),
        _ => {
            let mut total = (0, 0);
            body.each_child(|child| {
                let (with, without) = carriers(child, deadline);
                total = (total.0 + with, total.1 + without);
            });
            total
        }
    }
}

fn hoisted(body: &Body, deadline: &Arc<Layer>, lifted: &Arc<Layer>) -> Body {
    fn stripped(body: &Body, deadline: &Arc<Layer>) -> Body {
        body.rebuild(&mut |step| match step {
            Body::Layer(layer, inner) if Arc::ptr_eq(layer, deadline) => Some((**inner).clone()),
            Body::Call(_) => Some(step.clone()),
            _ => None,
        })
    }
    body.rebuild(&mut |step| match (step, carriers(step, deadline)) {
        (_, (0, _)) => Some(step.clone()),
        (Body::Layer(layer, _), _) if Arc::ptr_eq(layer, deadline) => Some(step.clone()),
        (Body::Layer(layer, _), (_, 0)) if layer.retry.is_some() && layer.entered > deadline.entered => {
            Some(stripped(step, deadline).within(lifted.clone()))
        }
        (Body::Sequence(steps), (_, 0)) if steps.iter().filter(|step| carriers(step, deadline).0 > 0).count() > 1 => {
            Some(tree::sequence(vec![stripped(step, deadline).within(lifted.clone())]))
        }
        _ => None,
    })
}
