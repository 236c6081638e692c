//! Lowers Python statements and definitions.

use tree_sitter::Node;

use super::Lower;
use crate::code::ir::{Catch, Class, Expr, Function, Kind, Loop, Operator, Passing, Role, Stmt, Try, Variable};
use crate::code::lowering::{children, has_token, if_chain};

impl<'t> Lower<'t> {
    pub(super) fn block(&mut self, node: Node<'t>) -> Vec<Stmt> {
        let mut body = Vec::new();
        if self.base.descend() {
            children(node).into_iter().for_each(|child| self.statement(child, &mut body));
            self.base.ascend();
        }
        body
    }

    fn field_block(&mut self, node: Node<'t>, field: &str) -> Vec<Stmt> {
        node.child_by_field_name(field).map_or(Vec::new(), |block| self.block(block))
    }

    fn statement(&mut self, node: Node<'t>, body: &mut Vec<Stmt>) {
        let first = node.named_child(0).filter(|child| !child.is_extra());
        let operand = |this: &mut Self| first.map_or(this.base.at(node, Kind::Missing), |child| this.expression(child));
        let statement = match node.kind() {
            "expression_statement" if first.is_some_and(|child| child.kind() == "string") => return,
            "expression_statement" => Stmt::Expr(operand(self)),
            "assignment" | "augmented_assignment" | "call" | "await" | "yield" => Stmt::Expr(self.expression(node)),
            "return_statement" => Stmt::Return(operand(self)),
            "raise_statement" => Stmt::Throw(operand(self)),
            "break_statement" => Stmt::Break,
            "continue_statement" => Stmt::Continue,
            "if_statement" => return body.extend(self.conditional(node)),
            "match_statement" => return body.extend(self.matching(node)),
            "for_statement" | "while_statement" => self.looping(node),
            "try_statement" => self.attempt(node),
            "with_statement" => return body.extend(self.with(node)),
            "import_statement" | "import_from_statement" => return self.import(node, body),
            "global_statement" | "nonlocal_statement" => {
                return self.outer_names.extend(children(node).into_iter().map(|name| self.base.text(name)));
            }
            "function_definition" | "class_definition" | "decorated_definition" => {
                return body.extend(self.definition(node));
            }
            "ERROR" => return body.extend(self.block(node)),
            _ => return,
        };
        body.push(statement);
    }

    fn conditional(&mut self, node: Node<'t>) -> Vec<Stmt> {
        if self.base.field_text(node, "condition").starts_with("__name__ ==") {
            return vec![Stmt::Main(self.field_block(node, "consequence"))];
        }
        let clauses = std::iter::once(node)
            .chain(node.children_by_field_name("alternative", &mut node.walk()).collect::<Vec<_>>());
        let case = |clause: Node<'t>| match clause.child_by_field_name("condition") {
            Some(condition) => (Some(self.expression(condition)), self.field_block(clause, "consequence")),
            None => (None, self.field_block(clause, "body")),
        };
        if_chain(clauses.map(case).collect())
    }

    fn matching(&mut self, node: Node<'t>) -> Vec<Stmt> {
        let subject = self.field(node, "subject");
        let case = |clause: Node<'t>| {
            let pattern = clause.named_child(0).map_or("", |pattern| self.base.text(pattern));
            let numbers: Option<Vec<f64>> = pattern.split('|').map(|part| part.trim().parse().ok()).collect();
            let listed = numbers.map(|numbers| {
                numbers
                    .into_iter()
                    .map(|number| self.base.at(clause, Kind::Number(number)).passed(Passing::Position))
                    .collect()
            });
            let test = listed.map_or(self.base.unknown(clause), |listed| {
                subject.clone().binary(Operator::In, self.base.at(clause, Kind::List(listed)))
            });
            ((pattern != "_").then_some(test), self.field_block(clause, "consequence"))
        };
        if_chain(node.child_by_field_name("body").map_or(Vec::new(), children).into_iter().map(case).collect())
    }

    fn looping(&mut self, node: Node<'t>) -> Stmt {
        let mut looping = Loop::new(self.base.first_line(node), self.field_block(node, "body"));
        match node.child_by_field_name("condition") {
            Some(condition) => looping.condition = Some(self.expression(condition)),
            None => looping.each = Some([self.field(node, "left"), self.field(node, "right")]),
        }
        looping.otherwise =
            node.child_by_field_name("alternative").map_or(Vec::new(), |clause| self.field_block(clause, "body"));
        Stmt::Loop(Box::new(looping))
    }

    fn attempt(&mut self, node: Node<'t>) -> Stmt {
        let mut attempt = Try { body: self.field_block(node, "body"), ..Try::default() };
        for clause in children(node).into_iter().skip(1) {
            let mut parts = children(clause);
            let body = parts.pop().map_or(Vec::new(), |block| self.block(block));
            match clause.kind() {
                "else_clause" => attempt.otherwise = body,
                "finally_clause" => attempt.finally = body,
                _ => {
                    let (types, target) = parts.first().map(|caught| self.aliased(*caught)).unzip();
                    let target = target.flatten().or(parts.get(1).map(|name| self.expression(*name)));
                    attempt.catches.push(Catch { types, target, body });
                }
            }
        }
        Stmt::Try(Box::new(attempt))
    }

    /// `value as target`.
    fn aliased(&mut self, node: Node<'t>) -> (Expr, Option<Expr>) {
        match (node.kind(), &children(node)[..]) {
            ("as_pattern", [value, target]) => {
                (self.expression(*value), Some(self.expression(target.named_child(0).unwrap_or(*target))))
            }
            _ => (self.expression(node), None),
        }
    }

    fn with(&mut self, node: Node<'t>) -> Vec<Stmt> {
        let items = node.named_child(0).map_or(Vec::new(), children);
        let items: Vec<_> = items
            .into_iter()
            .take(16)
            .filter_map(|item| item.named_child(0))
            .map(|item| (item, self.aliased(item)))
            .collect();
        let body = self.field_block(node, "body");
        items.into_iter().rfold(body, |body, (item, (resource, target))| match resource.kind {
            Kind::Call(call) if self.base.field_text(item, "function").ends_with("suppress") => {
                let types = Some(Expr { kind: Kind::List(call.arguments), span: resource.span });
                vec![Stmt::Try(Box::new(Try {
                    body,
                    catches: vec![Catch { types, target: None, body: Vec::new() }],
                    ..Try::default()
                }))]
            }
            _ => vec![Stmt::With(resource, target, body)],
        })
    }

    fn import(&mut self, node: Node<'t>, body: &mut Vec<Stmt>) {
        let from = node.child_by_field_name("module_name").map(|module| self.base.text(module));
        if let Some(from) = from.filter(|_| has_token(node, "wildcard_import")) {
            self.base.module.wildcards.push(from.into());
        }
        for item in node.children_by_field_name("name", &mut node.walk()) {
            let alias = item.child_by_field_name("alias").map(|alias| self.base.text(alias));
            let name = self.base.text(item.child_by_field_name("name").unwrap_or(item));
            let top = name.split('.').next().unwrap_or(name);
            let import = |module: &str| self.base.at(item, Kind::Import(module.into()));
            let value = match from {
                // With no `__init__.py` the dots alone name no file, so the name is tried as a module first.
                Some(from) if from.ends_with('.') => {
                    let in_package = import(from).member(name, self.base.span(item));
                    import(&format!("{from}{name}")).binary(Operator::Coalesce, in_package)
                }
                Some(from) => import(from).member(name, self.base.span(item)),
                None => import(if alias.is_some() { name } else { top }),
            };
            body.push(self.base.at(item, Kind::Name(alias.unwrap_or(top).into())).declared_as(value.lazy()));
        }
    }

    fn definition(&mut self, node: Node<'t>) -> Option<Stmt> {
        let defined = node.child_by_field_name("definition").unwrap_or(node);
        let written = children(node)
            .into_iter()
            .filter(|child| child.kind() == "decorator")
            .filter_map(|decorator| decorator.named_child(0));
        let (mut role, mut decorators) = (Role::Plain, Vec::new());
        for decorator in written {
            match self.base.text(decorator).rsplit('.').next() {
                Some("setter" | "deleter" | "overload") => return None,
                Some("property" | "cached_property") => role = Role::Getter,
                Some("staticmethod") => role = Role::Static,
                Some("classmethod") => role = Role::OnClass,
                _ => decorators.push(self.expression(decorator)),
            }
        }
        let name = defined.child_by_field_name("name")?;
        let value = match defined.kind() {
            "class_definition" => self.class(defined, name, decorators),
            _ => {
                let function = Function::new(self.base.text(name), self.base.span(defined), self.base.span(name));
                let role = if &*function.name == "__init__" { Role::Constructor } else { role };
                self.function(defined, Function { role, decorators, is_async: has_token(defined, "async"), ..function })
            }
        };
        Some(self.base.name(name).declared_as(value))
    }

    pub(super) fn function(&mut self, node: Node<'t>, mut function: Function) -> Expr {
        let parameters = node.child_by_field_name("parameters").map_or(Vec::new(), children);
        function.parameters = parameters.iter().filter_map(|parameter| self.parameter(*parameter)).collect();
        let first =
            parameters.first().map(|first| self.base.text(*first)).filter(|first| matches!(*first, "self" | "cls"));
        let outer = (std::mem::take(&mut self.outer_names), self.receiver);
        self.receiver = first.or(self.receiver);
        self.base.open_function();
        let body = match node.child_by_field_name("body") {
            Some(body) if node.kind() == "lambda" => vec![Stmt::Return(self.expression(body))],
            body => body.map_or(Vec::new(), |body| self.block(body)),
        };
        (self.outer_names, self.receiver) = outer;
        let is_abstract = self.base.field_text(node, "body").ends_with("NotImplementedError") && body.len() == 1;
        let is_placeholder =
            first.is_some() && matches!(&body[..], [] | [Stmt::Expr(Expr { kind: Kind::Unknown(_), .. })]);
        let has_body = function.role == Role::Constructor || !(is_abstract || is_placeholder);
        self.base.close_function(function, has_body.then_some(body))
    }

    fn parameter(&mut self, node: Node<'t>) -> Option<Variable> {
        let named = node
            .child_by_field_name("name")
            .or(node.named_child(0).filter(|_| node.kind() == "typed_parameter"))
            .unwrap_or(node);
        let (name, gathers) = match named.kind() {
            "identifier" => (named, None),
            "list_splat_pattern" => (named.named_child(0)?, Some(Passing::Spread)),
            "dictionary_splat_pattern" => (named.named_child(0)?, Some(Passing::SpreadNamed)),
            _ => return None,
        };
        let default = node.child_by_field_name("value").map(|value| self.expression(value));
        Some(Variable { gathers, default, ..self.annotated(self.base.name(name), node) })
    }

    /// A variable with its annotation. What `Annotated` adds to the type becomes its decorators.
    fn annotated(&mut self, target: Expr, node: Node<'t>) -> Variable {
        let mut variable = Variable::new(target);
        let mut annotation = node.child_by_field_name("type");
        while let Some(kind) = annotation.take() {
            let parts = children(kind);
            match (kind.kind(), &parts[..]) {
                ("type" | "binary_operator" | "union_type", [first, ..]) => annotation = Some(*first),
                ("generic_type" | "subscript", [outer, rest @ ..])
                    if matches!(self.base.text(*outer), "Optional" | "Annotated") =>
                {
                    let inner = if kind.kind() == "subscript" {
                        rest.to_vec()
                    } else {
                        rest.first().map_or(Vec::new(), |list| children(*list))
                    };
                    variable.decorators.extend(inner.iter().skip(1).map(|extra| self.expression(*extra)));
                    annotation = inner.first().copied();
                }
                ("identifier" | "attribute", _) if self.base.text(kind).contains(char::is_uppercase) => {
                    variable.declared = Some(self.expression(kind))
                }
                _ => {}
            }
        }
        variable
    }

    fn class(&mut self, node: Node<'t>, name: Node<'t>, decorators: Vec<Expr>) -> Expr {
        let listed = node.child_by_field_name("superclasses").map_or(Vec::new(), children);
        let bases = listed
            .into_iter()
            .filter(|base| base.kind() != "keyword_argument")
            .map(|base| self.expression(base))
            .collect();
        let (mut body, mut fields) = (Vec::new(), Vec::new());
        for member in node.child_by_field_name("body").map_or(Vec::new(), children) {
            let assignment =
                member.named_child(0).filter(|_| member.kind() == "expression_statement").unwrap_or(member);
            let target =
                assignment.child_by_field_name("left").filter(|_| assignment.child_by_field_name("type").is_some());
            let Some(target) = target else {
                self.statement(member, &mut body);
                continue;
            };
            let default = assignment.child_by_field_name("right").map(|value| self.expression(value));
            body.extend(default.clone().map(|default| self.base.name(target).declared_as(default.lazy())));
            fields.push(Variable { default, ..self.annotated(self.base.name(target), assignment) });
        }
        let class =
            Class { name: self.base.text(name).into(), head: self.base.span(name), bases, decorators, body, fields };
        self.base.at(name, Kind::Class(Box::new(class)))
    }
}
