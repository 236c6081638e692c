//! Runs statements under handlers: those of a `try`, and those of the resource of a `with`.

use super::{Arguments, Host, Machine, Mark, Shape, Thrown, Value, tree};
use crate::code::ir::walk::{Node, Walk};
use crate::code::ir::{Call, Catch, Expr, Kind, Stmt, Try};
use crate::model::{Body, Outcomes, Span};

/// Steps, and what they raise, that stand in a `try` but that its handlers never see.
type Unguarded<'a> = (Vec<Body>, Vec<Thrown<'a>>);

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn run_try(&mut self, attempt: &'a Try) {
        let (mark, continued) = (self.mark(), self.continued());
        if attempt.catches.is_empty() {
            self.run(&attempt.body);
            self.run(&attempt.otherwise);
        } else {
            let returned = match attempt.body.last() {
                Some(Stmt::Return(Expr { kind: Kind::Call(call), span })) => Some((&**call, *span)),
                _ => None,
            };
            let (guarded, last) = attempt.body.split_at(attempt.body.len() - usize::from(returned.is_some()));
            self.run_guarded(guarded, mark);
            let unguarded = returned.map_or(Unguarded::default(), |call| self.run_return(last, call));
            self.run_catches(&attempt.catches, &attempt.otherwise, mark, unguarded);
        }
        // `finally` also runs on the way out, where its calls are cleanup that changes no count. On the way round a
        // loop it may be what counts the passes.
        let going_round = self.continued() - continued - self.flow.live;
        self.flow.live |= going_round;
        if !self.flow.live.is_empty() {
            let only_goes_round = self.flow.live == going_round;
            self.run(&attempt.finally);
            self.flow.live = if only_goes_round { Outcomes::NONE } else { self.flow.live - going_round };
        }
    }

    /// Runs the statement that returns `call`. A promise, a task or a generator fails only after the `try` has ended.
    fn run_return(&mut self, statement: &'a [Stmt], (call, span): (&'a Call, Span)) -> Unguarded<'a> {
        let (mark, sends) = (self.mark(), self.flow.sends);
        self.run(statement);
        let own = self.flow.latest_callee.filter(|(_, at)| *at == span).map(|(function, _)| function);
        // A library may have made a Python coroutine into a function that blocks.
        let is_put_off = || match own {
            _ if self.traits.eager_async => true,
            Some(function) => {
                (function.is_async && self.traits.overloads) || function.body.as_deref().is_some_and(yields)
            }
            None => call.callee.last_name().ends_with("Async"),
        };
        let waits =
            || Walk::of_block(statement).outside_functions().exprs().any(|part| matches!(part.kind, Kind::Await(_)));
        if self.flow.sends > sends && is_put_off() && !waits() {
            (self.steps_since(mark), self.thrown_since(mark))
        } else {
            Unguarded::default()
        }
    }

    /// A flag, a count or an empty variable that is assigned after a call fails is still as it was where that is caught.
    fn run_guarded(&mut self, mut body: &'a [Stmt], mark: Mark) {
        let (scope, mut before) = (self.scope(), Vec::new());
        while !body.is_empty() && !self.flow.live.is_empty() && self.flow.thrown.len() <= mark.thrown {
            before = scope.read().fields.iter().filter_map(|(name, (value, _))| Some((*name, blank(value)?))).collect();
            self.run(&body[..1]);
            body = &body[1..];
        }
        self.run(body);
        let failed = self.flow.thrown.iter().skip(mark.thrown).fold(Outcomes::NONE, |all, thrown| all | thrown.on);
        let failed = failed - self.flow.live - Outcomes::OK;
        for (name, old) in before {
            let is_after_call = |new: &Value| !matches!(old, Value::Number(_)) || follows_an_answer(new, failed);
            if let Some((new, span)) = scope.entry(name).filter(|(new, _)| !new.same(&old) && is_after_call(new)) {
                self.store(&scope, name, Value::cases([(!failed, new), (failed, old)]), span);
            }
        }
    }

    fn run_catches(&mut self, catches: &'a [Catch], otherwise: &'a [Stmt], mark: Mark, (steps, thrown): Unguarded<'a>) {
        let (body, mut escaping) = (self.steps_since(mark), self.thrown_since(mark));
        let finished = self.flow.live;
        let mut handled = Vec::new();
        for catch in catches {
            self.flow.live = Outcomes::ALL;
            let types = catch.types.as_ref().map(|types| self.eval(types));
            let before = handled.len();
            handled.extend(self.handle(types.as_ref(), &mut escaping, |this, error| this.run_catch(catch, error)));
            if handled.len() == before {
                self.note_skipped(&catch.body);
            }
        }
        escaping.extend(thrown);
        let rest = self.arm(finished, |this| {
            this.flow.steps.extend(steps);
            this.run(otherwise);
            Value::Missing
        });
        self.finish_try(body, rest, handled, escaping);
    }

    fn run_catch(&mut self, catch: &'a Catch, error: Value<'a>) -> Value<'a> {
        if let Some(target) = &catch.target {
            self.bind(target, error.clone(), true, target.span);
        }
        let outer = std::mem::replace(&mut self.frame().handling, error);
        self.run(&catch.body);
        self.frame().handling = outer;
        Value::Missing
    }

    pub(super) fn run_with(&mut self, resource: &'a Expr, target: Option<&'a Expr>, body: &'a [Stmt]) {
        let value = self.eval(resource);
        let entered = self.entered(&value, resource);
        if let Some(target) = target {
            self.bind(target, entered, true, resource.span);
        }
        let mark = self.mark();
        if !H::run_under_policy(self, &value, body) {
            self.run(body);
        }
        if self.flow.thrown.len() > mark.thrown {
            self.catch_around_yield(resource, mark);
        }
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

/// The flag, number or null that a variable is, or that an earlier failure left it.
fn blank<'a>(value: &Value<'a>) -> Option<Value<'a>> {
    let mut cases = value.each_case().filter(|(on, _)| *on == Outcomes::ALL || !on.meets(Outcomes::OK));
    cases
        .find(|(_, case)| matches!(case, Value::Bool(_) | Value::Number(_) | Value::Null))
        .map(|(_, case)| case.clone())
}

/// Whether the value depends on what the call answered, and so was assigned only where it hadn't `failed`.
fn follows_an_answer(value: &Value, failed: Outcomes) -> bool {
    value.each_case().all(|(on, _)| !on.meets(failed)) && value.each_case().any(|(on, _)| !on.meets(Outcomes::OK))
}
