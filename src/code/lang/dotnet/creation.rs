//! Lowers `new`, initialisers and collections.

use thin_vec::ThinVec;

use super::Lower;
use crate::code::ir::lowering::{Lowers, child_of, children};
use crate::code::ir::tree::Node;
use crate::code::ir::{Argument, Expr, Kind, Passing, Stmt};

const LISTS: &[&str] = &["List", "HashSet", "Queue", "ConcurrentQueue", "ConcurrentBag", "LinkedList", "Array"];

impl<'t> Lower<'t> {
    pub(super) fn creation(&mut self, node: Node<'t>, kind: Option<Node<'t>>) -> Expr {
        let mut arguments = child_of(node, "argument_list").map_or(Vec::new(), |list| self.arguments(list));
        let initializer = child_of(node, "initializer_expression").map(|items| self.collection(items));
        let name = kind.map_or(String::new(), |kind| self.type_name(kind));
        match (initializer, kind) {
            (Some(items), _) if matches!(&items.kind, Kind::List(items) if !items.is_empty()) => items,
            (_, _) if LISTS.contains(&&*name) => {
                let copied = arguments.into_iter().filter(|given| !matches!(given.value.kind, Kind::Number(_)));
                self.base.at(node, Kind::List(copied.map(|given| given.value.passed(Passing::Spread)).collect()))
            }
            (initializer, Some(kind)) if !name.ends_with("Dictionary") => {
                if let Some(Kind::Record(fields)) = initializer.map(|fields| fields.kind) {
                    arguments.extend(fields);
                }
                self.plain_type(kind).call(arguments, self.base.span(node))
            }
            (Some(fields), _) if matches!(fields.kind, Kind::Record(_)) => fields,
            // A bare `new(text)` is nearly always an address.
            (_, None) if arguments.len() == 1 => arguments.remove(0).value,
            _ if arguments.is_empty() || kind.is_some() => self.base.at(node, Kind::Record(ThinVec::new())),
            _ => self.base.at(node, Kind::Unknown(arguments.into_iter().map(|given| given.value).collect())),
        }
    }

    /// `original with { Member = value }`.
    pub(super) fn changed_copy(&mut self, node: Node<'t>) -> Expr {
        let (copy, original) = (self.base.temporary("copy", node), Box::new(self.first(node)));
        let mut body = vec![copy.clone().declared_as(self.base.at(node, Kind::Copy(original)))];
        for change in children(node).into_iter().filter(|child| child.kind() == "with_initializer") {
            let name = change.named_child(0).map_or("", |name| self.base.text(name));
            let parts = [copy.clone().member(name, self.base.span(change)), self.last(change)];
            body.push(Stmt::Expr(self.base.at(change, Kind::Assign(Box::new(parts)))));
        }
        self.base.at(node, Kind::Block(body.into(), Box::new(copy)))
    }

    /// `new { Name = value, other.Member }`.
    pub(super) fn anonymous(&mut self, node: Node<'t>) -> Expr {
        let field = |member: Node<'t>| {
            let value = member.child_by_field_name("value")?;
            let name = member.child_by_field_name("name").or(value.child_by_field_name("name")).unwrap_or(value);
            Some(self.expression(value).passed(Passing::Named(self.base.text(name).into())))
        };
        let fields = node.children().filter_map(field).collect();
        self.base.at(node, Kind::Record(fields))
    }

    /// Items in braces or brackets: a record if they are members or pairs, else a list.
    pub(super) fn collection(&mut self, node: Node<'t>) -> Expr {
        let item = |item: Node<'t>| {
            let (passing, value) = match (item.kind(), &children(item)[..]) {
                ("assignment_expression" | "initializer_expression", [key, value]) => {
                    (Passing::Named(self.base.text(*key).trim_matches(['[', ']', '"']).into()), *value)
                }
                _ if self.base.text(item).starts_with("..") => (Passing::Spread, item),
                _ => (Passing::Position, item),
            };
            Argument { passing, value: self.expression(value), span: self.base.span(item) }
        };
        let items: Vec<Argument> = children(node).into_iter().map(item).collect();
        let is_record = items.iter().any(|item| matches!(item.passing, Passing::Named(_)));
        self.base.at(node, if is_record { Kind::Record(items.into()) } else { Kind::List(items.into()) })
    }
}
