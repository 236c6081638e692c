//! Lowers imports, types, variables and functions.

use super::scopes::fields;
use super::{Lower, packages};
use crate::code::ir::lowering::{Lowers, children};
use crate::code::ir::tree::Node;
use crate::code::ir::{Class, Expr, Function, Kind, Passing, Stmt, Variable};

impl<'t> Lower<'t> {
    /// Everything at package level is lazy, because it may name what another file declares.
    pub(super) fn file(&mut self, root: Node<'t>) -> Vec<Stmt> {
        let mut body = Vec::new();
        for node in children(root) {
            match node.kind() {
                "import_declaration" => children(node).into_iter().for_each(|spec| self.import(spec, &mut body)),
                "function_declaration" => body.extend(self.named_function(node)),
                "method_declaration" => drop(self.method(node)),
                "var_declaration" | "const_declaration" | "type_declaration" => self.declaration(node, &mut body),
                _ => {}
            }
        }
        body
    }

    fn import(&mut self, spec: Node<'t>, body: &mut Vec<Stmt>) {
        let import = self.base.field_text(spec, "path").trim_matches(['"', '`']);
        let name = match self.base.field_text(spec, "name") {
            "_" => return,
            "." => return self.base.module.wildcards.push(import.into()),
            "" => {
                let mut names = packages::likely_names(import);
                let used = names
                    .iter()
                    .position(|name| names.iter().all(|other| other == name) || self.is_used_as_package(name));
                names.swap_remove(used.unwrap_or(0))
            }
            alias => alias.to_string(),
        };
        let value = self.base.at(spec, Kind::Import(import.into())).lazy();
        body.push(self.base.at(spec, Kind::Name(name.into())).declared_as(value));
    }

    fn is_used_as_package(&self, name: &str) -> bool {
        self.source.match_indices(&format!("{name}.")).any(|(at, found)| {
            !self.source[..at].ends_with(|letter: char| letter.is_alphanumeric() || "_./".contains(letter))
                && self.source[at + found.len()..].starts_with(char::is_uppercase)
        })
    }

    pub(super) fn declaration(&mut self, node: Node<'t>, body: &mut Vec<Stmt>) {
        for spec in children(node) {
            match spec.kind() {
                "var_spec" | "const_spec" => self.variables(spec, body),
                "type_spec" | "type_alias" => body.extend(self.named_type(spec)),
                _ => self.base.leave_out(spec),
            }
        }
    }

    fn variables(&mut self, spec: Node<'t>, body: &mut Vec<Stmt>) {
        let (names, kind) = (fields(spec, "name"), spec.child_by_field_name("type"));
        let written = spec.child_by_field_name("value").map_or(Vec::new(), children);
        let values: Vec<Expr> = written.iter().map(|value| self.expression(*value)).collect();
        for (position, name) in names.iter().enumerate() {
            let value = match (values.get(position), kind) {
                (Some(value), _) if values.len() == names.len() => {
                    self.as_assigned(*name, written[position], value.clone())
                }
                (Some(results), _) => {
                    let results = results.clone();
                    let targets = names.iter().map(|name| self.declare(*name, kind)).collect();
                    let declared = self.list(spec, targets).declared_as(results);
                    return if self.at_package_level() { &mut self.base.module.later } else { body }.push(declared);
                }
                (None, Some(kind)) => self.zero(kind),
                (None, None) => self.base.unknown(spec),
            };
            let target = self.declare(*name, kind);
            if !self.at_package_level() {
                body.push(target.declared_as(value));
                continue;
            }
            // Functions inside it are read even if nothing that is followed uses it.
            if self.base.text(spec).contains("func(") {
                self.base.module.later.push(Stmt::Expr(target.clone()));
            }
            // The linker sets strings that are left empty, and the compiler fills embedded files.
            let is_set_outside = values.is_empty() && self.base.field_text(spec, "type") == "string";
            body.push(target.declared_as(if is_set_outside { self.base.unknown(spec) } else { value.lazy() }));
        }
    }

    fn named_type(&mut self, spec: Node<'t>) -> Option<Stmt> {
        let (name, kind) = (spec.child_by_field_name("name")?, spec.child_by_field_name("type")?);
        let value = match kind.kind() {
            "struct_type" | "interface_type" => self.class(self.base.text(name), name, kind),
            _ if spec.kind() == "type_alias" => self.type_of(kind),
            _ => self.base.at(name, Kind::Name("go.same".into())),
        };
        Some(self.declare(name, None).declared_as(value.lazy()))
    }

    /// A struct, or an interface: a class with the decorator `interface`, whose fields name its methods and
    /// whose bases are the interfaces that it embeds.
    pub(super) fn class(&mut self, name: &str, head: Node<'t>, kind: Node<'t>) -> Expr {
        let (mut members, mut decorators, mut bases) = (Vec::new(), Vec::new(), Vec::new());
        if kind.kind() == "interface_type" {
            decorators.push(self.base.at(kind, Kind::Text("interface".into())));
            let methods = children(kind).into_iter().filter_map(|method| method.child_by_field_name("name"));
            members.extend(methods.map(|method| Variable::new(self.base.name(method))));
            let embedded = children(kind).into_iter().filter(|element| element.kind() == "type_elem");
            bases.extend(embedded.map(|element| self.type_of(element)));
        } else if self.base.descend(kind) {
            let declared = kind.named_child(0).map_or(Vec::new(), children);
            members.extend(declared.into_iter().filter_map(|field| self.struct_fields(field)).flatten());
            self.base.ascend();
        }
        let (body, components) = Default::default();
        let class = Class {
            name: name.into(),
            head: self.base.span(head),
            bases,
            decorators,
            body,
            fields: members,
            components,
        };
        self.base.at(head, Kind::Class(Box::new(class)))
    }

    fn struct_fields(&mut self, field: Node<'t>) -> Option<Vec<Variable>> {
        let kind = field.child_by_field_name("type")?;
        let is_pointer = self.base.text(field).starts_with('*');
        let default = Some(if is_pointer { self.base.at(kind, Kind::Null) } else { self.zero(kind) });
        let decorators = field.child_by_field_name("tag").map(|tag| self.expression(tag)).into_iter().collect();
        // A struct with no name is lowered once, for its zero.
        let declared = match default.as_ref().map(|zero| &zero.kind) {
            Some(Kind::Call(call)) if kind.kind() == "struct_type" => Some(call.callee.clone()),
            _ => Some(self.type_of(kind)),
        };
        let variable = Variable { default, declared, decorators, ..Variable::new(self.base.unknown(field)) };
        let names = fields(field, "name");
        if names.is_empty() {
            let target = self.base.at(kind, Kind::Name(bare_type_name(self.base.text(kind)).into()));
            return Some(vec![Variable { target, gathers: Some(Passing::Spread), ..variable }]);
        }
        Some(names.into_iter().map(|name| Variable { target: self.base.name(name), ..variable.clone() }).collect())
    }

    /// The named type that a value of this type is, or points to.
    pub(super) fn type_of(&mut self, mut kind: Node<'t>) -> Expr {
        while (matches!(kind.kind(), "pointer_type" | "parenthesized_type" | "generic_type" | "type_elem")
            || self.base.field_text(kind, "operator") == "*")
            && let Some(inner) = kind.named_child(0)
        {
            kind = inner;
        }
        match (kind.kind(), kind.child_by_field_name("package")) {
            ("type_identifier" | "identifier", _) => self.variable(kind),
            ("selector_expression", _) => self.expression(kind),
            ("qualified_type", Some(package)) => {
                self.base.name(package).member(self.base.field_text(kind, "name"), self.base.span(kind))
            }
            _ => self.base.unknown(kind),
        }
    }

    pub(super) fn zero(&mut self, kind: Node<'t>) -> Expr {
        let name = self.base.text(kind);
        let is_number = name == "time.Duration"
            || matches!(name.trim_end_matches(char::is_numeric), "int" | "uint" | "float" | "byte" | "rune");
        let value = match (kind.kind(), name) {
            _ if is_number => Kind::Number(0.0),
            (_, "string") => Kind::Text("".into()),
            (_, "bool") => Kind::Bool(false),
            (_, "error" | "any") => Kind::Null,
            ("struct_type", _) => return self.class("", kind, kind).call(Vec::new(), self.base.span(kind)),
            ("type_identifier" | "qualified_type" | "generic_type", _) => {
                let named = self.type_of(kind);
                return self.intrinsic(kind, "zero", vec![named]);
            }
            _ => Kind::Null,
        };
        self.base.at(kind, value)
    }

    fn named_function(&mut self, node: Node<'t>) -> Option<Stmt> {
        let name = node.child_by_field_name("name")?;
        let function =
            self.function(node, Function::new(self.base.text(name), self.base.span(node), self.base.span(name)));
        if self.base.text(name) == "init" {
            self.base.module.later.push(Stmt::Expr(function.call(Vec::new(), self.base.span(name))));
            return None;
        }
        Some(self.base.name(name).declared_as(function))
    }

    fn method(&mut self, node: Node<'t>) -> Option<()> {
        let (name, receiver) = (node.child_by_field_name("name")?, node.child_by_field_name("receiver")?);
        let owner = bare_type_name(self.base.field_text(receiver.named_child(0)?, "type"));
        let function = Function::new(self.base.text(name), self.base.span(node), self.base.span(name));
        if let Kind::Function(function) = self.function(node, function).kind {
            self.base.module.methods.push((owner.into(), *function));
        }
        Some(())
    }

    pub(super) fn function(&mut self, node: Node<'t>, mut function: Function) -> Expr {
        let outer = std::mem::take(&mut self.scopes.results);
        let changed = node.child_by_field_name("body").map(|body| self.changed_variables(body)).unwrap_or_default();
        let outer_changed = std::mem::replace(&mut self.scopes.changed, changed);
        self.base.open_function();
        let body = self.in_block(true, |this| {
            let lists = ["receiver", "parameters"].into_iter().filter_map(|field| node.child_by_field_name(field));
            let mut body = Vec::new();
            function.parameters = lists.flat_map(children).flat_map(|one| this.parameters(one, &mut body)).collect();
            body.extend(this.pointer_to_receiver(node));
            let generic = node.child_by_field_name("type_parameters").map_or(Vec::new(), children);
            for (position, name) in generic.into_iter().flat_map(|one| fields(one, "name")).enumerate() {
                let given = this.base.at(name, Kind::Name(type_argument(position)));
                function.parameters.push(Variable::new(given.clone()));
                body.push(this.declare(name, None).declared_as(given));
            }
            function.returns = node.child_by_field_name("result").map(|result| this.results(result, &mut body));
            body.extend(this.statements(node.child_by_field_name("body")?));
            Some(body)
        });
        (self.scopes.results, self.scopes.changed) = (outer, outer_changed);
        // What these assign has been assigned by the time anything else reads it.
        let is_first = matches!(&*function.name, "main" | "init") && node.kind() == "function_declaration";
        let mut lowered = self.base.close_function(function, body);
        if let (Kind::Function(function), true) = (&mut lowered.kind, is_first) {
            function.assigns.clear();
        }
        lowered
    }

    fn parameters(&mut self, node: Node<'t>, body: &mut Vec<Stmt>) -> Vec<Variable> {
        let kind = node.child_by_field_name("type");
        let gathers = (node.kind() == "variadic_parameter_declaration").then_some(Passing::Spread);
        let declared = kind.map(|kind| self.type_of(kind));
        let mut targets: Vec<Expr> = fields(node, "name").into_iter().map(|name| self.declare(name, kind)).collect();
        body.extend(node.children_by_field_name("name").filter_map(|name| self.own_copy(name, kind?)));
        if targets.is_empty() {
            targets.push(self.base.at(node, Kind::Missing));
        }
        let variable =
            |target| Variable { gathers: gathers.clone(), declared: declared.clone(), ..Variable::new(target) };
        targets.into_iter().map(variable).collect()
    }

    /// A list of the results' types. Named ones are declared in `body`.
    fn results(&mut self, result: Node<'t>, body: &mut Vec<Stmt>) -> Expr {
        if result.kind() != "parameter_list" {
            let only = self.type_of(result);
            return self.list(result, vec![only]);
        }
        let mut types = Vec::new();
        for (one, kind) in children(result).into_iter().filter_map(|one| Some((one, one.child_by_field_name("type")?)))
        {
            let names = fields(one, "name");
            types.extend(std::iter::repeat_n(self.type_of(kind), names.len().max(1)));
            for name in names {
                let (zero, target) = (self.zero(kind), self.declare(name, Some(kind)));
                self.scopes.results.push(target.clone());
                body.push(target.declared_as(zero));
            }
        }
        self.list(result, types)
    }
}

/// The `Cache` of `*store.Cache[K]`.
fn bare_type_name(written: &str) -> &str {
    let name = written.split('[').next().unwrap_or(written);
    name.rsplit(['.', '*']).next().unwrap_or(name)
}

/// Type arguments that are written out are passed by these names, after the others.
pub(super) fn type_argument(position: usize) -> crate::code::ir::Name {
    format!("[{position}]").into()
}
