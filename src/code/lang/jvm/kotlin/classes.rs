//! Lowers Kotlin's classes, functions and properties.

use super::{Lower, after};
use crate::code::ir::lowering::{Lowers, child_of, children, has_token};
use crate::code::ir::tree::Node;
use crate::code::ir::{Class, Expr, Function, Kind, Passing, Role, Stmt, Variable};
use crate::code::lang::jvm::syntax;
use crate::code::lang::jvm::syntax::CONSTRUCTOR;

/// A class that is being lowered, with what its primary constructor runs.
struct Open {
    class: Class,
    constructs: Vec<Stmt>,
    /// Its initialisers may read the constructor's parameters, so they run in the constructor.
    takes_parameters: bool,
}

/// The members of a class or an object. After `by delegate`, the grammar takes the body for a lambda.
pub(super) fn members_of(node: Node<'_>) -> Vec<Node<'_>> {
    let as_lambda = || {
        let last = children(child_of(node, "delegation_specifiers")?).pop()?;
        let call = child_of(child_of(last, "explicit_delegation")?, "call_expression")?;
        child_of(child_of(call, "annotated_lambda")?, "lambda_literal")
    };
    child_of(node, "class_body").or(child_of(node, "enum_class_body")).or_else(as_lambda).map_or(Vec::new(), children)
}

impl<'t> Lower<'t> {
    pub(super) fn top_level(&mut self, root: Node<'t>) -> Vec<Stmt> {
        let (mut body, mut annotations) = (Vec::new(), Vec::new());
        for node in children(root) {
            match node.kind() {
                "annotated_expression" => annotations.extend(self.stray_annotations(node)),
                "property_declaration" => body.extend(
                    self.property(node)
                        .and_then(|property| Some(property.target.declared_as(property.default?.lazy()))),
                ),
                "class_declaration" | "object_declaration" => {
                    body.extend(self.class(node, std::mem::take(&mut annotations)))
                }
                "function_declaration" => body.extend(self.named_function(node, Role::Plain)),
                "ERROR" if self.base.descend(node) => {
                    body.extend(self.top_level(node));
                    self.base.ascend();
                }
                "package_header" | "import" | "type_alias" | "file_annotation" | "shebang" => {}
                _ => self.base.leave_out(node),
            }
        }
        body
    }

    /// The grammar reads `@A @B("x")` before a class as annotations on the expression `("x")`.
    fn stray_annotations(&mut self, node: Node<'t>) -> Vec<Expr> {
        let levels = std::iter::successors(Some(node), |node| child_of(*node, "annotated_expression"));
        let annotation = |level: Node<'t>| {
            let written = child_of(level, "annotation")?;
            let Some(value) = child_of(level, "parenthesized_expression") else { return self.annotation(written) };
            let (name, value) = (self.kind(child_of(written, "user_type")?), self.expression(value));
            Some(syntax::annotation(name, syntax::positional([value]), self.base.span(level)))
        };
        levels.collect::<Vec<_>>().into_iter().filter_map(annotation).collect()
    }

    fn annotation(&mut self, node: Node<'t>) -> Option<Expr> {
        let written = child_of(node, "constructor_invocation").unwrap_or(node);
        let name = self.kind(child_of(written, "user_type")?);
        Some(syntax::annotation(name, self.arguments(written), self.base.span(node)))
    }

    fn annotations(&mut self, modifiers: Option<Node<'t>>) -> Vec<Expr> {
        let written = modifiers.map_or(Vec::new(), children).into_iter().filter(|one| one.kind() == "annotation");
        let mut annotations: Vec<Expr> = written.filter_map(|one| self.annotation(one)).collect();
        // Kotlin has a keyword for Java's `@Override`.
        if let Some(keyword) =
            modifiers.map_or(Vec::new(), children).into_iter().find(|one| self.base.text(*one) == "override")
        {
            let span = self.base.span(keyword);
            annotations.push(syntax::annotation(syntax::named("Override", span), Vec::new(), span));
        }
        annotations
    }

    pub(super) fn kind(&self, node: Node<'t>) -> Expr {
        syntax::dotted(self.base.text(node), self.base.span(node))
    }

    pub(super) fn class(&mut self, node: Node<'t>, mut decorators: Vec<Expr>) -> Option<Stmt> {
        let name = node.child_by_field_name("name")?;
        decorators.extend(self.annotations(child_of(node, "modifiers")));
        let (bases, body, fields, components) = Default::default();
        let class = Class {
            name: self.base.text(name).into(),
            head: self.base.span(name),
            bases,
            decorators,
            body,
            fields,
            components,
        };
        let listed = child_of(node, "primary_constructor").and_then(|primary| child_of(primary, "class_parameters"));
        let listed = listed.map_or(Vec::new(), children);
        let mut open = Open { class, constructs: Vec::new(), takes_parameters: !listed.is_empty() };
        if !self.base.descend(node) {
            return None;
        }
        let mut parameters = Vec::new();
        for node in listed {
            let Some(parameter) = self.variable(node, node, after(node, "=")) else { continue };
            if has_token(node, "val") || has_token(node, "var") {
                open.constructs.push(syntax::keep_parameter(&parameter));
                open.class.fields.push(parameter.clone());
                open.class.components.push(parameter.name().into());
            }
            parameters.push(parameter);
        }
        self.bases(node, &mut open);
        self.members(node, &mut open, node.kind() == "object_declaration");
        self.base.ascend();
        let Open { mut class, constructs, .. } = open;
        if !constructs.is_empty() {
            let primary =
                Function { role: Role::Constructor, parameters, ..Function::new(CONSTRUCTOR, class.head, class.head) };
            self.base.open_function();
            class.body.push(
                syntax::named(CONSTRUCTOR, class.head).declared_as(self.base.close_function(primary, Some(constructs))),
            );
        }
        Some(self.base.name(name).declared_as(self.base.at(name, Kind::Class(Box::new(class))).lazy()))
    }

    fn bases(&mut self, node: Node<'t>, open: &mut Open) {
        for base in child_of(node, "delegation_specifiers").map_or(Vec::new(), children) {
            let (invoked, delegated) =
                (child_of(base, "constructor_invocation"), child_of(base, "explicit_delegation"));
            let written = invoked.or(delegated).unwrap_or(base);
            open.class.bases.extend(child_of(written, "user_type").map(|kind| self.kind(kind)));
            if let Some(mut delegate) = delegated.and_then(|delegated| children(delegated).pop()) {
                if child_of(delegate, "annotated_lambda").is_some() {
                    delegate = delegate.named_child(0).unwrap_or(delegate);
                }
                open.constructs.push(Stmt::Expr(self.expression(delegate)));
            }
            if let Some(invoked) = invoked {
                let above = self.base.at(invoked, Kind::Super);
                open.constructs.push(Stmt::Expr(above.call(self.arguments(invoked), self.base.span(invoked))));
            }
        }
    }

    fn members(&mut self, node: Node<'t>, open: &mut Open, is_static: bool) {
        for member in members_of(node) {
            match member.kind() {
                "function_declaration" => open
                    .class
                    .body
                    .extend(self.named_function(member, if is_static { Role::Static } else { Role::Plain })),
                "secondary_constructor" => {
                    let function = self.function(member, CONSTRUCTOR, Role::Constructor);
                    open.class.body.push(syntax::named(CONSTRUCTOR, function.span).declared_as(function));
                }
                "property_declaration" => self.member_property(member, open, is_static),
                "anonymous_initializer" => open.constructs.extend(self.body(child_of(member, "block"))),
                "companion_object" if !is_static => self.members(member, open, true),
                "class_declaration" | "object_declaration" => open.class.body.extend(self.class(member, Vec::new())),
                "enum_entry" => open.class.body.extend(self.enum_entry(member, &open.class.name)),
                "type_alias" => {}
                _ => self.base.leave_out(member),
            }
        }
    }

    fn enum_entry(&mut self, node: Node<'t>, class: &str) -> Option<Stmt> {
        let (name, span) = (child_of(node, "identifier")?, self.base.span(node));
        let mut value = syntax::named(class, span).call(self.arguments(node), span);
        if child_of(node, "class_body").is_some() {
            value = syntax::block(vec![Stmt::Expr(self.anonymous(node))], value);
        }
        Some(self.base.name(name).declared_as(value.lazy()))
    }

    fn member_property(&mut self, node: Node<'t>, open: &mut Open, is_static: bool) {
        if let Some(setter) = child_of(node, "setter").filter(|setter| child_of(*setter, "function_body").is_some()) {
            let name =
                format!("{} setter", child_of(node, "variable_declaration").map_or("", |name| self.base.text(name)));
            let function = self.function(setter, &name, Role::Plain);
            open.class.body.push(syntax::named(&name, function.span).declared_as(function));
        }
        let Some(mut property) = self.property(node) else { return };
        if is_static {
            let value = property.default.map_or(self.base.at(node, Kind::Null), Expr::lazy);
            return open.class.body.push(property.target.declared_as(value));
        }
        if let Some(value) = property.default.take_if(|_| open.takes_parameters && !is_annotated(node)) {
            open.constructs.push(syntax::set_field(&property.target, value));
        }
        open.class.fields.push(property);
    }

    /// Its default is its initialiser, what its getter returns or what its `lazy` makes.
    pub(super) fn property(&mut self, node: Node<'t>) -> Option<Variable> {
        let getter = child_of(node, "getter").and_then(|getter| after(child_of(getter, "function_body")?, "="));
        let delegate = child_of(node, "property_delegate").and_then(|delegate| delegate.named_child(0));
        let mut property =
            self.variable(child_of(node, "variable_declaration")?, node, after(node, "=").or(getter).or(delegate))?;
        if let Some(getter) = child_of(node, "getter").filter(|getter| child_of(*getter, "function_body").is_some())
            && property.default.is_none()
        {
            property.default = Some(self.function(getter, "", Role::Plain).call(Vec::new(), self.base.span(getter)));
        }
        Some(property)
    }

    fn variable(&mut self, node: Node<'t>, annotated: Node<'t>, default: Option<Node<'t>>) -> Option<Variable> {
        let modifiers =
            child_of(annotated, "modifiers").or(Some(annotated).filter(|own| own.kind() == "parameter_modifiers"));
        let gathers =
            modifiers.is_some_and(|words| self.base.text(words).ends_with("vararg")).then_some(Passing::Spread);
        Some(Variable {
            target: self.base.name(child_of(node, "identifier")?),
            gathers,
            declared: child_of(node, "user_type").or(child_of(node, "nullable_type")).map(|kind| self.kind(kind)),
            default: default.map(|value| self.expression(value)),
            decorators: self.annotations(modifiers),
        })
    }

    pub(super) fn named_function(&mut self, node: Node<'t>, role: Role) -> Option<Stmt> {
        let name = node.child_by_field_name("name")?;
        Some(self.base.name(name).declared_as(self.function(node, self.base.text(name), role)))
    }

    pub(super) fn function(&mut self, node: Node<'t>, name: &str, role: Role) -> Expr {
        let head = node.child_by_field_name("name").map_or(self.base.first_line(node), |name| self.base.span(name));
        let listed = child_of(node, "function_value_parameters");
        let returns =
            listed.and_then(|listed| listed.next_named_sibling()).filter(|next| next.kind().ends_with("_type"));
        let function = Function {
            role,
            parameters: listed.map_or(Vec::new(), |listed| self.parameters(listed)),
            returns: returns.map(|kind| self.kind(kind)),
            decorators: self.annotations(child_of(node, "modifiers")),
            ..Function::new(name, self.base.span(node), head)
        };
        self.base.open_function();
        let outer = std::mem::take(&mut self.inlined);
        let written = child_of(node, "function_body");
        let mut body = match written.and_then(|body| after(body, "=")) {
            Some(value) => Some(vec![Stmt::Return(self.expression(value))]),
            None => child_of(written.unwrap_or(node), "block").map(|block| self.body(Some(block))),
        };
        if let Some(first) = child_of(node, "constructor_delegation_call") {
            let callee = if has_token(first, "super") { Kind::Super } else { Kind::Name(CONSTRUCTOR.into()) };
            let delegation = self.base.at(first, callee).call(self.arguments(first), self.base.span(first));
            body.get_or_insert_default().insert(0, Stmt::Expr(delegation));
        }
        self.inlined = outer;
        self.base.close_function(function, body)
    }

    /// A parameter's modifiers and default are its siblings.
    fn parameters(&mut self, list: Node<'t>) -> Vec<Variable> {
        let parameter = |node: Node<'t>| {
            let modifiers = node.prev_named_sibling().filter(|before| before.kind() == "parameter_modifiers");
            let default =
                node.next_sibling().filter(|next| next.kind() == "=").and_then(|sign| sign.next_named_sibling());
            self.variable(node, modifiers.unwrap_or(node), default)
        };
        children(list).into_iter().filter(|node| node.kind() == "parameter").filter_map(parameter).collect()
    }
}

fn is_annotated(node: Node) -> bool {
    child_of(node, "modifiers").is_some_and(|modifiers| child_of(modifiers, "annotation").is_some())
}
