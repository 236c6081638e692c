//! A loop that takes messages from a broker is a job, though `main` starts it.

use super::Lower;
use crate::code::ir::jumps::Enclosing;
use crate::code::ir::tree::Node;
use crate::code::ir::{Function, Stmt};

/// Parts of the import paths of brokers' clients.
const BROKERS: &[&str] = &["kafka", "/sarama", "/franz-go/", "amqp", "/nats.go"];
/// The methods that wait for the next message.
const RECEIVES: &[&str] = &["ReadMessage", "FetchMessage", "PollFetches", "PollRecords", "NextMsg"];

/// The node and all those below it.
fn descendants(node: Node) -> impl Iterator<Item = Node> {
    let mut pending = vec![node];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        pending.extend(next.named_children());
        Some(next)
    })
}

impl<'t> Lower<'t> {
    pub(super) fn is_consumer(&self, node: Node<'t>) -> bool {
        let Some(head) = node.named_child(0) else { return false };
        let takes_messages = match head.kind() {
            "block" => self.names_member(head, |name| RECEIVES.contains(&name)),
            "range_clause" => head.child_by_field_name("right").is_some_and(|channel| self.gives_messages(channel)),
            _ => false,
        };
        takes_messages && self.imports_broker(node)
    }

    fn names_member(&self, node: Node<'t>, is_wanted: impl Fn(&str) -> bool) -> bool {
        descendants(node).any(|inner| inner.kind() == "field_identifier" && is_wanted(self.base.text(inner)))
    }

    fn imports_broker(&self, node: Node<'t>) -> bool {
        let file = std::iter::successors(Some(node), |inner| inner.parent()).last().unwrap_or(node);
        let imports = file.named_children().filter(|part| part.kind() == "import_declaration");
        let mut paths = imports.flat_map(descendants).filter_map(|import| import.child_by_field_name("path"));
        paths.any(|path| BROKERS.iter().any(|name| self.base.text(path).contains(name)))
    }

    fn gives_messages(&self, channel: Node<'t>) -> bool {
        let Some(local) = self.local(self.base.text(channel)) else {
            return self.names_member(channel, |name| name == "Messages");
        };
        let declaration = || local.name.parent()?.parent().filter(|holder| holder.kind() == "short_var_declaration");
        local.declared.is_some_and(|kind| self.base.text(kind).ends_with(".Delivery"))
            || declaration().is_some_and(|node| self.names_member(node, |name| name.starts_with("Consume")))
    }

    pub(super) fn consumer(&mut self, node: Node<'t>, label: &'t str) -> Stmt {
        self.base.open_function();
        self.base.open_target(label, Enclosing::Loop);
        let looping = self.in_block(false, |this| this.looping(node));
        let body = self.base.close_target(node, looping);
        let function = Function::new("", self.base.span(node), self.base.first_line(node));
        let function = self.base.close_function(function, Some(body));
        Stmt::Expr(self.intrinsic(node, "consume", vec![function]))
    }
}
