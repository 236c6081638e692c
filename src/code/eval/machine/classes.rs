//! Functions, classes and their instances.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::MOST_ANCESTORS;
use super::value::Closure;
use super::{Arguments, Event, Handle, Host, Machine, Shape, Value};
use crate::code::ir::Name;
use crate::code::ir::{Class, Expr, Function, Role, SETTER, Variable};
use crate::model::{Cause, Span};

#[derive(Default)]
pub(super) struct Classes<'a> {
    /// In the order of their definitions.
    pub all: Vec<Handle<'a>>,
    /// The instance that stands for each class where code or a framework gets one that it didn't make.
    shared: FxHashMap<Span, Handle<'a>>,
    /// The classes whose factory was looked for.
    tried: FxHashSet<Span>,
    /// Each class, then the repository's own classes above it.
    lines: FxHashMap<u32, Rc<[Handle<'a>]>>,
    constructors: FxHashMap<u32, Vec<Rc<Closure<'a>>>>,
    /// The fields that each class declares, by name.
    fields: FxHashMap<(u32, Name), &'a Variable>,
    /// The classes below each one, in the order of their definitions.
    derived: FxHashMap<u32, Vec<Handle<'a>>>,
    /// By the property's name, the member that sets it in some class.
    setters: FxHashMap<Name, Name>,
    overload_keys: FxHashMap<(Name, usize), Name>,
}

impl Classes<'_> {
    /// The field of a class that holds the method with this many parameters.
    pub fn overload_key(&mut self, name: Name, parameters: usize) -> Name {
        *self.overload_keys.entry((name, parameters)).or_insert_with(|| format!("{name}/{parameters}").into())
    }
}

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub(super) fn define_function(&mut self, function: &'a Function) -> Value<'a> {
        let scope = self.scope();
        // A method that is declared apart from its class is defined at the top of its file, with that class as owner.
        let owner_elsewhere =
            self.frame().owner.as_ref().filter(|_| scope.file().is_some()).and_then(Handle::definition);
        let in_class = scope.definition();
        let frame = self.frame();
        let symbol = match (in_class.or(owner_elsewhere), &*function.name, &*frame.symbol) {
            (Some(class), name, _) => [&class.name, ".", name].concat().into(),
            (None, "", _) => frame.symbol.clone(),
            (None, name, _) => name.into(),
        };
        let (owner, this) = (frame.owner.clone(), frame.this.clone());
        let outer = in_class.and(scope.parent()).unwrap_or(scope.clone());
        let closure = Rc::new(Closure { function, scope: outer, owner, this, symbol });
        if function.role == Role::Constructor {
            let known = self.classes.constructors.entry(scope.born()).or_default();
            known.retain(|earlier| self.traits.overloads || earlier.function.name != function.name);
            known.push(closure.clone());
        }
        let plain = Value::Function(closure.clone());
        let value = self.decorated(&function.decorators, plain, function.head);
        if self.traits.overloads && in_class.is_some() {
            scope.put(
                self.classes.overload_key(function.name, function.parameters.len()),
                value.clone(),
                function.head,
            );
        }
        if self.note_defined(&closure, &value) {
            self.assigners.add(&closure);
        }
        if scope.file().is_none() {
            self.captured.add(&scope);
        }
        value
    }

    /// Applies decorators from the inside out. One that isn't understood is taken to leave its subject as it is.
    fn decorated(&mut self, decorators: &'a [Expr], subject: Value<'a>, span: Span) -> Value<'a> {
        decorators.iter().rfold(subject, |subject, decorator| {
            let applied = self.eval(decorator);
            let live = self.flow.live;
            let result = self.decorate(&applied, &subject, (span, decorator.span));
            self.flow.live = live;
            let is_class = subject.object().is_some_and(|class| class.definition().is_some());
            let replaces = self.is_callable(result.likeliest()) && !is_class;
            if (!replaces || result.same(&subject)) && !self.is_callable(&applied) {
                self.note_wrapped_unseen(&subject);
            }
            if replaces { result.likeliest().clone() } else { subject }
        })
    }

    /// TypeScript gives a method's decorator the class, the name, and a descriptor whose `value` it may replace.
    fn decorate(&mut self, decorator: &Value<'a>, subject: &Value<'a>, (head, span): (Span, Span)) -> Value<'a> {
        let takes_descriptor = !self.traits.explicit_receiver
            && self.is_callable(subject)
            && self.innermost_function(decorator).is_some_and(|own| own.function.parameters.len() == 3);
        if !takes_descriptor {
            return self.call(decorator, Arguments::of([subject.clone()], head), span);
        }
        let descriptor = self.make(Shape::Record, span);
        descriptor.put("value", subject.clone(), head);
        let result =
            self.call(decorator, Arguments::of([Value::UNKNOWN, Value::UNKNOWN, descriptor.value()], head), span);
        result.object().unwrap_or(&descriptor).get("value").unwrap_or_default()
    }

    pub(super) fn define_class(&mut self, definition: &'a Class) -> Value<'a> {
        let scope = self.scope();
        let bases = definition.bases.iter().map(|base| self.eval(base)).collect();
        let class = self.make(Shape::Class { definition, bases, scope }, definition.head);
        self.classes.all.push(class.clone());
        self.classes.fields.extend(definition.fields.iter().rev().map(|field| ((class.born(), field.key()), field)));
        let ancestry = self.ancestry(&class);
        let line: Rc<[_]> =
            ancestry.iter().filter_map(Value::object).filter(|class| class.definition().is_some()).cloned().collect();
        for above in line.iter().skip(1) {
            self.classes.derived.entry(above.born()).or_default().push(class.clone());
        }
        self.classes.lines.insert(class.born(), line);
        self.push_frame(class.clone(), (*definition.name).into());
        self.frame().owner = Some(class.clone());
        self.run(&definition.body);
        self.flow.frames.pop();
        // Where members are implicit, a setter writes a hidden field that no getter here reads.
        if !self.traits.implicit_members {
            let property_of = |(member, _): (&Name, _)| Some((Name::from(member.strip_suffix(SETTER)?), *member));
            self.classes.setters.extend(class.read().fields.iter().filter_map(property_of));
        }
        H::observe(self, Event::Defined(&class));
        self.decorated(&definition.decorators, class.value(), definition.head)
    }

    /// Every class defined so far.
    pub fn classes(&self) -> Vec<Handle<'a>> {
        self.classes.all.clone()
    }

    /// The classes below one that are defined so far.
    pub fn derived_from(&self, class: &Handle<'a>) -> Vec<Handle<'a>> {
        self.classes.derived.get(&class.born()).cloned().unwrap_or_default()
    }

    /// The class, then those above it, library ones too.
    pub fn ancestry(&self, class: &Handle<'a>) -> Vec<Value<'a>> {
        let (mut found, mut pending, mut visits) = (Vec::new(), vec![class.value()], 0..MOST_ANCESTORS);
        while let Some(next) = pending.pop() {
            if visits.next().is_none() {
                self.report_limit(class.span(), MOST_ANCESTORS, "ancestors");
                break;
            }
            pending.extend(next.object().into_iter().flat_map(Handle::bases).rev());
            // A class that two bases share comes after both.
            found.retain(|known: &Value<'a>| !known.same(&next) || next.object().is_none());
            found.push(next);
        }
        found
    }

    /// The repository's own classes of an instance or class, nearest first.
    pub fn own_classes(&self, object: &Handle<'a>) -> Rc<[Handle<'a>]> {
        let class = object.class().unwrap_or_else(|| object.clone());
        self.classes.lines.get(&class.born()).cloned().unwrap_or_default()
    }

    fn declared_field(&self, class: &Handle<'a>, name: Name) -> Option<&'a Variable> {
        self.classes.fields.get(&(class.born(), name)).copied()
    }

    pub fn has_member(&self, object: &Handle<'a>, name: Name) -> bool {
        let declares = |class: &Handle<'a>| class.has(name) || self.declared_field(class, name).is_some();
        object.has(name) || self.own_classes(object).iter().any(declares)
    }

    pub(super) fn setter_of(&self, object: &Value<'a>, property: Name) -> Option<Name> {
        let setter = *self.classes.setters.get(&property)?;
        object.object().is_some_and(|own| own.class().is_some() && self.has_member(own, setter)).then_some(setter)
    }

    pub(super) fn class_member(&mut self, object: &Handle<'a>, name: Name, span: Span) -> Option<Value<'a>> {
        let is_instance = object.class().is_some();
        if is_instance && let Some(value) = self.field(object, name) {
            let is_unknown = matches!(value, Value::Unknown(_)) && self.traits.explicit_receiver;
            return Some(if is_unknown { self.declared_service(object, name).unwrap_or(value) } else { value });
        }
        let inherited = self.inherited_member(object, name, span);
        // The instance may yet be given a field of its own by this name.
        if is_instance
            && !inherited.as_ref().is_some_and(|member| matches!(member, Value::Bound(_) | Value::Function(_)))
        {
            self.note_read(object, name);
        }
        inherited
    }

    /// A field that was given an unknown is still what its annotation says. A class of data would only bring defaults.
    fn declared_service(&mut self, object: &Handle<'a>, name: Name) -> Option<Value<'a>> {
        let classes = self.own_classes(object);
        let (class, field) = classes.iter().find_map(|class| Some((class, self.declared_field(class, name)?)))?;
        let declared = field.declared.as_ref()?;
        let kind = self.for_values_only(class.parent()?, |this| this.eval(declared));
        let is_service = kind.object()?.definition()?.fields.is_empty();
        is_service.then(|| self.instance_of(&kind, field.target.span))
    }

    fn inherited_member(&mut self, object: &Handle<'a>, name: Name, span: Span) -> Option<Value<'a>> {
        let is_instance = object.class().is_some();
        for class in self.own_classes(object).iter() {
            if let Some(variable) = self.declared_field(class, name).filter(|_| is_instance) {
                return Some(self.initialise(object, class, name, variable));
            }
            if let Some(value) = self.field(class, name) {
                return Some(self.bound_to(value, object, span));
            }
        }
        if let Some(promoted) = self.promoted_member(object, name, span) {
            return Some(promoted);
        }
        if let Some(hook) = self.catalog.conventions.missing_member.as_deref()
            && is_instance
            && !name.starts_with('_')
            && self.has_member(object, hook.into())
        {
            return Some(self.call_method(&object.value(), hook, Arguments::of([Value::text(name)], span), span));
        }
        Some(self.or_assigned_elsewhere(object, name, Value::Missing))
            .filter(|value| !(value.is_nothing() || object.is_library() && value.is_opaque()))
    }

    fn bound_to(&mut self, member: Value<'a>, object: &Handle<'a>, span: Span) -> Value<'a> {
        let role = self.innermost_function(&member).map_or(Role::Plain, |closure| closure.function.role);
        let receiver = match (role, object.class()) {
            (Role::OnClass, class) => class.unwrap_or(object.clone()),
            (Role::Plain | Role::Getter | Role::Constructor, Some(_)) if self.is_callable(&member) => object.clone(),
            _ => return member,
        };
        let bound = self.bound(member, receiver.value());
        if role == Role::Getter { self.call(&bound, Arguments::default(), span) } else { bound }
    }

    fn initialise(
        &mut self,
        instance: &Handle<'a>,
        class: &Handle<'a>,
        name: Name,
        variable: &'a Variable,
    ) -> Value<'a> {
        let span = variable.target.span;
        instance.put(name, Value::UNKNOWN, span);
        let value = self.for_values_only(class.parent().unwrap_or(class.clone()), |this| {
            (this.frame().this, this.frame().owner) = (instance.value(), Some(class.clone()));
            this.flow.mode.starting = instance.read().lasting;
            let given = instance.is_open();
            match (H::supply(this, variable, Some(instance)), &variable.default) {
                (Some(supplied), _) => supplied,
                (None, Some(default)) if !given || this.traits.implicit_members || !this.traits.explicit_receiver => {
                    this.eval(default)
                }
                (None, _) if given => this.by_declared_type(variable).or_because(Cause::Field),
                (None, _) => Value::Missing,
            }
        });
        instance.put(name, value.clone(), span);
        self.or_assigned_elsewhere(instance, name, value)
    }

    pub fn instantiate(&mut self, class: &Handle<'a>, arguments: Arguments<'a>, span: Span) -> Value<'a> {
        // An interface that is called with a function, as Kotlin's `fun interface` is, stands for that function.
        if let [(function, _)] = &arguments.positional[..]
            && self.traits.overloads
            && self.is_callable(function)
            && self.is_abstract(class)
        {
            return function.clone();
        }
        let instance = self.picked_instance(class, &arguments, span).unwrap_or_else(|| self.bare_instance(class, span));
        instance.open_if(arguments.open.is_some());
        let is_real = self.flow.mode.starting && !arguments.supplied;
        if arguments.supplied || is_real {
            self.classes.shared.entry(class.span()).or_insert(instance.clone());
        }
        self.construct(&instance, &self.ancestry(class), arguments, span);
        instance.value()
    }

    /// One on which no constructor has run.
    pub fn bare_instance(&mut self, class: &Handle<'a>, span: Span) -> Handle<'a> {
        let instance = self.make(Shape::Instance { class: class.clone() }, span);
        instance.write().library.clone_from(&class.read().library);
        instance
    }

    /// The instance that the class itself hands out, as a singleton does.
    fn picked_instance(&mut self, class: &Handle<'a>, arguments: &Arguments<'a>, span: Span) -> Option<Handle<'a>> {
        let hook = self.catalog.conventions.picks_instance.as_deref()?;
        let method = self.own_classes(class).iter().find_map(|class| class.get(hook))?;
        let picked = self.call(&self.bound(method, class.value()), arguments.clone(), span);
        picked.object().filter(|instance| instance.class().as_ref() == Some(class)).cloned()
    }

    /// Runs the first constructor among `ancestry`. Named arguments that it doesn't take set fields.
    fn construct(&mut self, instance: &Handle<'a>, ancestry: &[Value<'a>], mut arguments: Arguments<'a>, span: Span) {
        let classes = ancestry.iter().filter_map(Value::object);
        let declared = classes.clone().find_map(|class| self.classes.constructors.get(&class.born()));
        let wanted = if arguments.supplied { usize::MAX } else { arguments.positional.len() };
        let constructor = declared
            .and_then(|all| all.iter().min_by_key(|one| one.function.parameters.len().abs_diff(wanted)))
            .cloned();
        if let Some(constructor) = constructor {
            let parameters = &constructor.function.parameters;
            let takes =
                |name: &str| parameters.iter().any(|parameter| parameter.name() == name || parameter.gathers.is_some());
            let fields: Vec<_> = arguments.named.extract_if(.., |(name, _)| !takes(name)).collect();
            self.call(&Value::Bound((Value::Function(constructor), instance.value()).into()), arguments, span);
            return fields
                .into_iter()
                .for_each(|(name, (value, span))| self.set_member(&instance.value(), name, value, span));
        }
        if let Some(base) = ancestry.iter().find(|base| matches!(base, Value::Named(name) if self.catalog.knows(name)))
        {
            let made = self.call(base, arguments.clone(), instance.class().map_or(span, |class| class.span()));
            let library = made.object().and_then(|made| made.read().library.clone());
            instance.write().library = library;
        }
        let fields = classes.rev().filter_map(Handle::definition).flat_map(|class| &class.fields);
        let by_position = fields.zip(arguments.positional).map(|(field, given)| (field.key(), given));
        for (name, (value, span)) in by_position.chain(arguments.named).collect::<Vec<_>>() {
            instance.put(name, value, span);
        }
        if let Some(hook) =
            self.catalog.conventions.after_fields.iter().find(|hook| self.has_member(instance, (*hook).into()))
        {
            self.call_method(&instance.value(), hook, Arguments::from_framework([], span), span);
        }
    }

    /// `super(…)`, or with a name `super.name(…)`.
    pub(super) fn call_super(&mut self, name: Option<Name>, arguments: Arguments<'a>, span: Span) -> Value<'a> {
        let (this, owner) = (self.frame().this.clone(), self.frame().owner.clone());
        let (Some(instance), Some(owner)) = (this.object(), owner) else { return Value::UNKNOWN };
        // After a mixin come the other bases of the instance's class.
        let whole = instance.class().filter(|_| self.traits.explicit_receiver).map(|class| self.ancestry(&class));
        let after_owner = |mut all: Vec<Value<'a>>| {
            let position = all.iter().position(|class| class.object() == Some(&owner))?;
            Some(all.split_off(position + 1))
        };
        let above = whole.and_then(after_owner).unwrap_or_else(|| self.ancestry(&owner).split_off(1));
        let Some(name) = name else {
            self.construct(instance, &above, arguments, span);
            return Value::Missing;
        };
        let method = above.iter().filter_map(Value::object).find_map(|class| self.field(class, name));
        if self.catalog.conventions.picks_instance.as_deref() == Some(&name) && instance.definition().is_some() {
            return match method {
                Some(method) => self.call(&method, arguments, span),
                None => self.bare_instance(instance, span).value(),
            };
        }
        match method {
            Some(method) => self.call(&self.bound(method, this.clone()), arguments, span),
            None if instance.is_library() => self.call(&Value::Part(instance.clone(), name), arguments, span),
            None if above.iter().any(Value::is_opaque) => {
                H::call_unknown(self, &Value::UNKNOWN, name, &arguments, span)
            }
            None => Value::UNKNOWN,
        }
    }

    /// The instance that stands for a type: one that start-up made, else one made with supplied arguments.
    pub fn instance_of(&mut self, kind: &Value<'a>, span: Span) -> Value<'a> {
        match kind.likeliest() {
            Value::Named(name) => H::outside_instance(self, name, span),
            Value::Object(class) if class.definition().is_some() => {
                let class = self.implementation(class);
                let head = class.span();
                if !self.classes.shared.contains_key(&head)
                    && self.classes.tried.insert(head)
                    && let Some(factory) = H::factory(self, &class)
                {
                    self.for_values_only(class.clone(), |this| {
                        this.call(&factory, Arguments::from_framework([], head), head)
                    });
                }
                if let Some(shared) = self.classes.shared.get(&head) {
                    return shared.value();
                }
                self.for_values_only(class.clone(), |this| {
                    this.instantiate(&class, Arguments::from_framework([], head), head)
                })
            }
            _ => Value::UNKNOWN,
        }
    }

    /// The class that implements an interface or abstract class, if it has one; else the class itself.
    fn implementation(&self, class: &Handle<'a>) -> Handle<'a> {
        let derived = self.classes.derived.get(&class.born()).filter(|_| self.is_abstract(class));
        derived.and_then(|derived| derived.iter().find(|other| !self.is_abstract(other))).unwrap_or(class).clone()
    }

    fn is_abstract(&self, class: &Handle<'a>) -> bool {
        let class = class.read();
        let mut methods = class.fields.values().filter_map(|(member, _)| self.innermost_function(member));
        methods.any(|method| method.function.body.is_none())
    }

    pub fn by_declared_type(&mut self, variable: &'a Variable) -> Value<'a> {
        let Some(declared) = &variable.declared else { return Value::UNKNOWN };
        let kind = self.eval(declared);
        self.instance_of(&kind, variable.target.span)
    }

    /// A method in scope, by its name and number of arguments.
    pub(super) fn overload_in_scope(&mut self, name: Name, arguments: usize, span: Span) -> Value<'a> {
        let exact = self.classes.overload_key(name, arguments);
        match self.implicit_owner(exact) {
            Some(owner) => self.member(&owner, exact, span),
            None => self.lookup(name, span),
        }
    }
}
