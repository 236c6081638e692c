//! Runs the body of a `with` under its resource, which may be a policy or may swallow errors.

use super::guarded::Unguarded;
use super::{Arguments, Host, Machine, Mark, Shape, Surfaces, Value, tree};
use crate::code::ir::walk::{Node, Walk};
use crate::code::ir::{Catch, Expr, Function, Kind, Stmt, Try};
use crate::model::Span;

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn run_with(&mut self, resource: &'a Expr, target: Option<&'a Expr>, body: &'a [Stmt]) {
        let (before, value) = (self.mark(), self.eval(resource));
        let entered = self.entered(&value, resource);
        self.surface_since(before, Surfaces::AtOnce);
        if let Some(target) = target {
            self.bind(target, entered, true, resource.span);
        }
        let mark = self.mark();
        if !H::run_under_policy(self, &value, body) {
            self.run(body);
        }
        if !self.raised_since(mark).is_empty() {
            self.catch_around_yield(resource, mark);
            self.catch_on_exit(&value, resource.span, mark);
        }
    }

    /// A resource of the repository's own swallows the errors for which its exit surely gives true.
    fn catch_on_exit(&mut self, resource: &Value<'a>, span: Span, mark: Mark) {
        let Some(own) = resource.object().filter(|object| object.class().is_some()) else { return };
        let classes = self.own_classes(own);
        let Some(hook) = self.catalog.conventions.on_exit.iter().find(|hook| {
            let method = classes.iter().find_map(|class| self.innermost_function(&class.get(*hook)?));
            method.is_some_and(|method| may_return_true(method.function))
        }) else {
            return;
        };
        self.catch_since(mark, None, Value::Missing, |this, error| {
            let (before, given) = (this.mark(), Arguments::of([error.clone(), error.clone(), Value::UNKNOWN], span));
            let swallows = this.call_method(resource, hook, given, span).truth();
            this.surface_since(before, Surfaces::AtOnce);
            error.each_case().for_each(|(on, error)| this.throw_on(on & swallows.no, error.clone()));
            Value::Missing
        });
    }

    /// What a resource of the repository's own gives to the statement that enters it.
    fn entered(&mut self, resource: &Value<'a>, written: &Expr) -> Value<'a> {
        let own = resource.object().filter(|object| object.class().is_some() && !object.is_library());
        let mut hooks = self.catalog.conventions.on_entry.iter();
        let Some(hook) = own.and_then(|own| hooks.find(|hook| self.has_member(own, (*hook).into()))) else {
            return resource.clone();
        };
        let given = self.call_method(resource, hook, Arguments::default(), written.span);
        if given.is_opaque() { resource.clone() } else { given }
    }

    /// A generator that is a resource runs the statement's body where it yields, so its handlers there get the errors.
    /// They see only its arguments, and so aren't run if they decide by its other variables.
    fn catch_around_yield(&mut self, resource: &'a Expr, mark: Mark) {
        let Kind::Call(call) = &resource.kind else { return };
        // What is worked out again must not send again.
        let is_plain = |written| !Walk::of_expr(written).has_call();
        let callee = if is_plain(&call.callee) { self.eval(&call.callee) } else { Value::UNKNOWN };
        let Some(generator) = self.innermost_function(&callee) else { return };
        let Some(attempt) = generator.function.body.as_deref().and_then(try_around_yield) else { return };
        let locals = declared_in(Walk::of_body(generator.function));
        let yields_only_there =
            yields_in(Walk::of_body(generator.function)).count() == yields_in(Walk::of_block(&attempt.body)).count();
        if !yields_only_there || attempt.catches.iter().any(|catch| decides_by(catch, &locals)) {
            return;
        }
        let mut arguments = Arguments { open: Some(resource.span), ..Arguments::default() };
        if call.arguments.iter().all(|given| is_plain(&given.value)) {
            arguments = self.arguments(&call.arguments);
        }
        if let Value::Bound(pair) = &callee {
            arguments.positional.insert(0, (pair.1.clone(), resource.span));
        }
        let scope = self.make(Shape::Scope { parent: Some(generator.scope.clone()) }, generator.function.head);
        self.push_frame(scope, generator.symbol.clone());
        locals.into_iter().for_each(|local| self.bind(local, Value::UNKNOWN, true, local.span));
        self.bind_parameters(generator.function, arguments);
        self.run_catches(&attempt.catches, &[], mark, Unguarded::default());
        let Some(frame) = self.flow.frames.pop() else { return };
        self.flow.live = frame.returns.iter().fold(self.flow.live, |live, (on, _)| live | *on);
        let steps = self.steps_since(mark);
        self.emit(tree::block(frame.label, steps));
    }
}

fn yields_in(within: Walk<'_>) -> impl Iterator<Item = &Expr> {
    within.outside_functions().exprs().filter(|part| matches!(part.kind, Kind::Yield(_)))
}

fn yields(statements: &[Stmt]) -> bool {
    yields_in(Walk::of_block(statements)).next().is_some()
}

fn declared_in(within: Walk<'_>) -> Vec<&Expr> {
    let exprs = within.outside_functions().exprs();
    exprs.filter_map(|expr| if let Kind::Declare(parts) = &expr.kind { Some(&parts[0]) } else { None }).collect()
}

/// Whether its types or its tests name one of these variables that it doesn't declare itself.
fn decides_by(catch: &Catch, variables: &[&Expr]) -> bool {
    let is_among = |all: &[&Expr], name: &str| all.iter().any(|variable| variable.name() == Some(name));
    let own = declared_in(Walk::of_block(&catch.body));
    let tests = Walk::of_block(&catch.body)
        .filter_map(|node| if let Node::Stmt(Stmt::If(test, ..)) = node { Some(test) } else { None });
    let mut names = tests.chain(&catch.types).flat_map(|test| Walk::of_expr(test).exprs()).filter_map(Expr::name);
    names.any(|name| is_among(variables, name) && !is_among(&own, name))
}

/// The one whose handlers do more than clean up and raise the error again.
fn try_around_yield(statements: &[Stmt]) -> Option<&Try> {
    let raises_again = |catch: &Catch| matches!(catch.body.last(), Some(Stmt::Throw(Expr { kind: Kind::Missing, .. })));
    statements.iter().find_map(|statement| match statement {
        Stmt::Try(attempt) if !attempt.catches.iter().all(raises_again) && yields(&attempt.body) => Some(&**attempt),
        Stmt::With(_, _, body) => try_around_yield(body),
        _ => None,
    })
}

fn may_return_true(function: &Function) -> bool {
    Walk::of_body(function).outside_functions().any(|node| {
        matches!(node, Node::Stmt(Stmt::Return(value)) if !matches!(value.kind, Kind::Missing | Kind::Null | Kind::Bool(false)))
    })
}
