//! Reads annotations and attributes, and finds what the models say about them.

use crate::code::eval::{Arguments, Closure, Evaluator, Given, Handle, Value};
use crate::code::ir::{Argument, Call, Expr, Kind, Passing};
use crate::code::models::{AnnotationRole, AnnotationRule};
use crate::model::Span;

#[derive(Clone)]
pub struct Annotation<'a> {
    /// Without its package.
    pub name: &'a str,
    pub span: Span,
    call: &'a Call,
    /// The class in which its constants are found; `None` for the running code's scope.
    class: Option<Handle<'a>>,
}

/// An annotation, and the rule that gives it a role.
pub type Matched<'a> = (Annotation<'a>, &'a AnnotationRule);

#[derive(Default)]
pub struct Annotations<'a>(pub Vec<Annotation<'a>>);

impl<'a> Annotations<'a> {
    /// Lowering keeps an annotation from running by making it lazy, or by putting its name in brackets.
    pub fn new(decorators: &'a [Expr], class: Option<&Handle<'a>>) -> Self {
        let read = |decorator: &'a Expr| {
            let written = if let Kind::Lazy(inner) = &decorator.kind { inner } else { decorator };
            let Kind::Call(call) = &written.kind else { return None };
            let (Kind::Name(name) | Kind::Member(_, name)) = &call.callee.kind else { return None };
            Some(Annotation { name: name.trim_matches(['[', ']']), span: written.span, call, class: class.cloned() })
        };
        Self(decorators.iter().filter_map(read).collect())
    }

    pub fn of_class(class: &Handle<'a>) -> Self {
        class.definition().map_or(Self::default(), |definition| Self::new(&definition.decorators, Some(class)))
    }

    pub fn of_method(method: &Closure<'a>) -> Self {
        Self::new(&method.function.decorators, method.owner.as_ref())
    }

    /// Adds those that the repository's own annotations are composed from.
    pub fn with_composed(mut self, evaluator: &mut Evaluator<'a>) -> Self {
        let mut next = 0;
        while let Some(annotation) = self.0.get(next) {
            let parts = annotation.declaration(evaluator).map_or(Vec::new(), |own| Self::of_class(&own).0);
            let new: Vec<_> = parts.into_iter().filter(|part| !self.has(&[part.name])).collect();
            self.0.extend(new);
            next += 1;
        }
        self
    }

    pub fn find(&self, names: &[&str]) -> Option<&Annotation<'a>> {
        self.0.iter().find(|annotation| names.contains(&annotation.name))
    }

    pub fn has(&self, names: &[&str]) -> bool {
        self.find(names).is_some()
    }

    pub fn all_with_role(&self, evaluator: &Evaluator<'a>, role: AnnotationRole) -> Vec<Matched<'a>> {
        let matched =
            |annotation: &Annotation<'a>| annotation.rule(evaluator, role).map(|rule| (annotation.clone(), rule));
        self.0.iter().filter_map(matched).collect()
    }

    pub fn with_role(&self, evaluator: &Evaluator<'a>, role: AnnotationRole) -> Option<Matched<'a>> {
        self.all_with_role(evaluator, role).into_iter().next()
    }

    pub fn has_role(&self, evaluator: &Evaluator<'a>, role: AnnotationRole) -> bool {
        self.with_role(evaluator, role).is_some()
    }

    /// The name that the first annotation with this role gives.
    pub fn name_from(&self, evaluator: &mut Evaluator<'a>, role: AnnotationRole) -> Option<String> {
        let (annotation, rule) = self.with_role(evaluator, role)?;
        annotation.text(evaluator, &rule.name.0)
    }
}

impl<'a> Annotation<'a> {
    pub fn rule(&self, evaluator: &Evaluator<'a>, role: AnnotationRole) -> Option<&'a AnnotationRule> {
        let is_meant = |name: &str| match &self.call.callee.kind {
            _ if !name.contains('.') => true,
            Kind::Member(..) => is_written_as(&self.call.callee, name),
            _ => evaluator.framework().is_imported(evaluator, name, self.span.file),
        };
        let mut rules = evaluator.catalog.annotations(self.name);
        rules
            .find(|(name, rule)| rule.role == role && is_meant(name))
            .map(|(_, rule)| rule)
            .inspect(|rule| rule.usage.note())
    }

    /// The annotation's own type, if the repository declares it.
    pub fn declaration(&self, evaluator: &mut Evaluator<'a>) -> Option<Handle<'a>> {
        self.eval(evaluator, &self.call.callee).object().filter(|own| own.definition().is_some()).cloned()
    }

    /// What it gives, if it is a function of the repository's own.
    pub fn result(&self, evaluator: &mut Evaluator<'a>) -> Option<Value<'a>> {
        let function = self.eval(evaluator, &self.call.callee);
        let scope = evaluator.innermost_function(&function)?.scope.clone();
        let given: Vec<_> = self.call.arguments.iter().map(|given| self.eval(evaluator, &given.value)).collect();
        Some(evaluator.for_values_only(scope, |this| this.call(&function, Arguments::of(given, self.span), self.span)))
    }

    fn eval(&self, evaluator: &mut Evaluator<'a>, expr: &'a Expr) -> Value<'a> {
        let value = match &self.class {
            Some(class) => evaluator.for_values_only(class.clone(), |evaluator| evaluator.eval(expr)),
            None => evaluator.eval(expr),
        };
        evaluator.framework().fill_placeholders(evaluator, value)
    }

    /// The first of these attributes that is written, with its placeholders filled in.
    pub fn get(&self, evaluator: &mut Evaluator<'a>, names: &[impl AsRef<str>]) -> Option<Given<'a>> {
        let arguments: &'a [Argument] = &self.call.arguments;
        let given =
            names.iter().find_map(|name| arguments.iter().find(|given| attribute_name(given) == name.as_ref()))?;
        Some((self.eval(evaluator, &given.value), given.span))
    }

    pub fn text(&self, evaluator: &mut Evaluator<'a>, names: &[impl AsRef<str>]) -> Option<String> {
        self.get(evaluator, names).map(|(value, _)| value.to_str().text).filter(|text| !text.is_empty())
    }

    pub fn items(&self, evaluator: &mut Evaluator<'a>, names: &[impl AsRef<str>]) -> Vec<Value<'a>> {
        let items = self.get(evaluator, names).map_or(Vec::new(), |(value, _)| value.flattened());
        items.into_iter().map(|item| evaluator.framework().fill_placeholders(evaluator, item)).collect()
    }

    /// Gives each named attribute to the object, as an option of its model.
    pub fn configure(&self, evaluator: &mut Evaluator<'a>, object: &Handle<'a>) {
        for given in &self.call.arguments {
            if let Passing::Named(name) = &given.passing {
                let value = self.eval(evaluator, &given.value);
                evaluator.assign_option(object, name, &value, given.span);
            }
        }
    }
}

fn attribute_name(given: &Argument) -> &str {
    if let Passing::Named(name) = &given.passing { name } else { "value" }
}

fn is_written_as(written: &Expr, qualified: &str) -> bool {
    match (&written.kind, qualified.rsplit_once('.')) {
        (Kind::Member(outer, name), Some((rest, last))) => **name == *last && is_written_as(outer, rest),
        _ => written.name() == Some(qualified),
    }
}
