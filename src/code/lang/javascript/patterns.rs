//! Lowers what is declared or assigned to: a name, a member, or a list or record that takes a value apart.

use oxc_ast::ast::{
    self, AssignmentTarget, AssignmentTargetMaybeDefault as Item, AssignmentTargetProperty as Property, BindingPattern,
    SimpleAssignmentTarget,
};

use super::{Lower, place};
use crate::code::ir::{Argument, Expr, Kind, Operator, Passing};

impl Lower<'_> {
    pub(super) fn pattern(&mut self, node: &BindingPattern) -> Expr {
        self.nested(place(node), |this| {
            let mut parts = Vec::new();
            let (rest, shape): (_, fn(_) -> Kind) = match node {
                BindingPattern::BindingIdentifier(name) => return this.identifier(&name.name, place(&**name)),
                BindingPattern::AssignmentPattern(own) => {
                    return this.pattern(&own.left).binary(Operator::Coalesce, this.expression(&own.right));
                }
                BindingPattern::ObjectPattern(own) => {
                    for field in &own.properties {
                        let (passing, span) = (this.key(&field.key), this.base.span(place(field)));
                        parts.push(Argument { passing, value: this.pattern(&field.value), span });
                    }
                    (&own.rest, Kind::Record)
                }
                BindingPattern::ArrayPattern(own) => {
                    for item in &own.elements {
                        let target = item.as_ref().map_or(this.base.unknown(place(node)), |item| this.pattern(item));
                        parts.push(target.passed(Passing::Position));
                    }
                    (&own.rest, Kind::List)
                }
            };
            parts.extend(rest.as_ref().map(|rest| this.pattern(&rest.argument).passed(Passing::Spread)));
            this.base.at(place(node), shape(parts.into()))
        })
    }

    pub(super) fn target(&mut self, node: &AssignmentTarget) -> Expr {
        self.nested(place(node), |this| {
            let mut parts = Vec::new();
            let (rest, shape): (_, fn(_) -> Kind) = match node {
                AssignmentTarget::ObjectAssignmentTarget(own) => {
                    parts.extend(own.properties.iter().map(|field| this.target_field(field)));
                    (&own.rest, Kind::Record)
                }
                AssignmentTarget::ArrayAssignmentTarget(own) => {
                    for item in &own.elements {
                        let target =
                            item.as_ref().map_or(this.base.unknown(place(node)), |item| this.target_item(item));
                        parts.push(target.passed(Passing::Position));
                    }
                    (&own.rest, Kind::List)
                }
                simple => return this.simple_target(simple.to_simple_assignment_target()),
            };
            parts.extend(rest.as_ref().map(|rest| this.target(&rest.target).passed(Passing::Spread)));
            this.base.at(place(node), shape(parts.into()))
        })
    }

    pub(super) fn simple_target(&mut self, node: &SimpleAssignmentTarget) -> Expr {
        match node {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(name) => self.identifier(&name.name, place(node)),
            _ if let Some(member) = node.as_member_expression() => self.member(member),
            cast => self.or_missing(cast.get_expression(), place(node)),
        }
    }

    fn target_item(&mut self, node: &Item) -> Expr {
        match node {
            Item::AssignmentTargetWithDefault(own) => {
                self.target(&own.binding).binary(Operator::Coalesce, self.expression(&own.init))
            }
            plain => self.target(plain.to_assignment_target()),
        }
    }

    fn target_field(&mut self, node: &Property) -> Argument {
        let (passing, value) = match node {
            Property::AssignmentTargetPropertyProperty(own) => (self.key(&own.name), self.target_item(&own.binding)),
            Property::AssignmentTargetPropertyIdentifier(own) => {
                let name = self.identifier(&own.binding.name, place(&own.binding));
                let value = match &own.init {
                    Some(default) => name.binary(Operator::Coalesce, self.expression(default)),
                    None => name,
                };
                (Passing::Named(own.binding.name.as_str().into()), value)
            }
        };
        Argument { passing, value, span: self.base.span(place(node)) }
    }

    /// A key that is computed is [`Passing::Position`].
    pub(super) fn key(&self, key: &ast::PropertyKey) -> Passing {
        match key {
            ast::PropertyKey::PrivateIdentifier(_) => Passing::Named(self.base.text(place(key)).into()),
            _ => key.static_name().map_or(Passing::Position, |name| Passing::Named((*name).into())),
        }
    }
}
