//! The repository's classes that derive from a library's: ORM models, job classes, controllers.
//!
//! Defining one is read as a call of its base. The class is the first argument, and its members are the named ones.

use std::collections::BTreeSet;

use super::dispatch::Called;
use super::{Arguments, Evaluator, Handle, Value};
use crate::code::models::{CallRule, Slot};

impl<'a> Evaluator<'a> {
    pub(super) fn apply_subclass_rule(&mut self, class: &Handle<'a>) {
        let ancestry = self.ancestry(class);
        let Some((base, rule)) = ancestry.iter().find_map(|base| Some((base, self.subclass_rule(base)?))) else {
            return;
        };
        let parent = ancestry.iter().find(|above| above.object().is_some_and(Handle::is_library));
        let receiver = match (base, &rule.becomes) {
            (_, Some(_)) if let Some(parent) = parent => parent.clone(),
            (Value::Part(owner, _), _) => owner.value(),
            (_, Some(id)) => self.shared_instance(self.catalog.type_named(id)),
            _ => Value::Missing,
        };
        let name = class.definition().map_or("", |definition| &definition.name);
        let (arguments, span) = (self.members_as_arguments(class, rule), class.span());
        let called = Called { name, receiver, arguments: &arguments, span, mark: self.mark() };
        let (subject, base) = self.read_call(rule, &called);
        // A class that lacks the function is only a base for others.
        if !rule.args.contains_key(&Slot::Function) || self.written(&subject, Slot::Function).is_some() {
            self.act(rule, called, subject.clone(), base);
        }
        if rule.makes.is_some() || rule.becomes.is_some() {
            let mut library = subject.read().library.clone();
            // With a function, the class would count as one.
            library.iter_mut().for_each(|library| library.held.retain(|held| held.slot != Slot::Function));
            class.write().library = library;
        }
    }

    fn subclass_rule(&mut self, base: &Value<'a>) -> Option<&'a CallRule> {
        let catalog = self.catalog;
        let rules: Vec<&CallRule> = match base {
            Value::Named(name) => catalog.subclass_rules(name),
            Value::Part(owner, path) => {
                let lineage = catalog.lineage(self.kind_of(owner));
                lineage.flat_map(|kind| catalog.subclass_rules(&format!("{}#{path}", kind.id))).collect()
            }
            _ => return None,
        };
        rules
            .into_iter()
            .find(|rule| self.in_versions(catalog.package(rule.model), rule.versions.as_ref().map(|range| &range.0)))
    }

    /// Only the members that the rule or its type reads are worked out.
    fn members_as_arguments(&mut self, class: &Handle<'a>, rule: &'a CallRule) -> Arguments<'a> {
        let catalog = self.catalog;
        let kinds = rule.makes.iter().chain(&rule.becomes).flat_map(|id| catalog.lineage(catalog.type_named(id)));
        let of_rule = rule.args.values().chain(&rule.on).chain(&rule.options_at).chain(&rule.absorbs);
        let selectors = of_rule.chain(kinds.flat_map(|kind| kind.options.values()));
        let names: BTreeSet<&'a str> =
            selectors.flat_map(|selector| &selector.paths).map(|path| path[0].as_str()).collect();
        let mut arguments = Arguments::of([class.value()], class.span());
        for name in names {
            if self.has_member(class, name.into()) {
                let given = self.member_with_place(class, name).or_else(|| {
                    let instance = self.instance_of(&class.value(), class.span());
                    self.member_with_place(instance.object()?, name)
                });
                arguments.named.extend(given.map(|given| (name.into(), given)));
            }
        }
        arguments
    }
}
