//! Names, modules and imports.

use super::arguments::Given;
use super::{Event, Handle, Host, Machine, Mode, Shape, Value};
use crate::code::ir::Name;
use crate::code::ir::{EXPORTS, Expr, Kind, Module};
use crate::model::{FileId, Span, Trigger};

impl<'a, H: Host<'a>> Machine<'a, H> {
    pub fn lookup(&mut self, name: Name, span: Span) -> Value<'a> {
        let held = self.frame().scope.find_variable(name);
        if !held.as_ref().is_some_and(|(scope, _)| scope.is_local())
            && let Some(owner) = self.implicit_owner(name)
        {
            return self.member(&owner, name, span);
        }
        if let Some((scope, given)) = held {
            return self.forced(&scope, name, given);
        }
        let found = H::find(self, name, span.file).or_else(|| self.in_wildcards(span.file, name, &mut Vec::new()));
        found.unwrap_or_else(|| H::outside_value(self, name))
    }

    pub(super) fn scope_holding(&mut self, name: Name) -> Option<Handle<'a>> {
        self.frame().scope.find_variable(name).map(|(scope, _)| scope)
    }

    /// The instance or class whose member a bare name is.
    pub(super) fn implicit_owner(&mut self, name: Name) -> Option<Value<'a>> {
        if !self.traits.implicit_members {
            return None;
        }
        let (this, class) = (self.frame().this.clone(), self.frame().owner.as_ref().map(Handle::value));
        [Some(this), class]
            .into_iter()
            .flatten()
            .find(|owner| owner.object().is_some_and(|owner| self.has_member(owner, name)))
    }

    /// A field's value, worked out now if it was put off.
    pub(super) fn field(&mut self, object: &Handle<'a>, name: Name) -> Option<Value<'a>> {
        Some(self.forced(object, name, object.entry(name)?))
    }

    fn forced(&mut self, object: &Handle<'a>, name: Name, (value, span): Given<'a>) -> Value<'a> {
        if !matches!(value, Value::Lazy(..)) && super::shared::is_definition(&value) {
            return value;
        }
        if let Value::Lazy(call @ Expr { kind: Kind::Call(_), .. }, scope) = &value
            && object.is_local()
            && let Some(value) = self.run_handed_over(call, scope)
        {
            object.put(name, value.clone(), span);
            return value;
        }
        let value = if let Value::Lazy(expr, scope) = &value {
            self.worked_out(object, name, (expr, scope), span)
        } else {
            value
        };
        let value = self.or_assigned_elsewhere(object, name, value);
        self.note_read(object, name);
        value
    }

    fn worked_out(
        &mut self,
        object: &Handle<'a>,
        name: Name,
        (expr, scope): (&'a Expr, &Handle<'a>),
        span: Span,
    ) -> Value<'a> {
        object.put(name, Value::UNKNOWN, span);
        let forced = self.for_values_only(scope.clone(), |this| {
            this.frame().owner = scope.definition().map(|_| scope.clone());
            this.eval(expr)
        });
        // A module in an import cycle may not have declared the name yet.
        let retry_later = matches!(forced, Value::Unknown(_)) && is_import(expr);
        object.put(name, if retry_later { Value::Lazy(expr, scope.clone()) } else { forced.clone() }, span);
        forced
    }

    /// Runs `work` only for the values that it makes, which outlive any request.
    pub fn for_values_only<T>(&mut self, scope: Handle<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        let symbol = self.frame().symbol.clone();
        self.in_own_flow(Mode { starting: true, quiet: true, ..Mode::default() }, scope, symbol, work).0
    }

    pub(super) fn set_variable(&mut self, name: Name, value: Value<'a>, declares: bool, span: Span) {
        let scope = self.scope();
        let is_private = matches!(&value, Value::Lazy(expr, _) if is_import(expr));
        let holder = match (declares, scope.file().and(scope.parent())) {
            (true, Some(package)) if !is_private => package,
            (true, _) => scope,
            (false, _) => {
                let holder = self.scope_holding(name);
                if !holder.as_ref().is_some_and(Handle::is_local)
                    && let Some(owner) = self.implicit_owner(name)
                {
                    return self.set_member(&owner, name, value, span);
                }
                holder.or_else(|| self.loaded.get(&span.file).cloned()).unwrap_or(scope)
            }
        };
        self.keep_influence(name);
        self.keep_with(&holder, &value);
        self.store(&holder, name, value, span);
    }

    /// What is stored in a lasting object lasts too.
    pub(super) fn keep_with(&mut self, holder: &Handle<'a>, value: &Value<'a>) {
        if let Some(object) = value.object().filter(|object| holder.read().lasting && !object.read().lasting) {
            object.write().lasting = true;
        }
    }

    pub(super) fn resolve(&mut self, from: FileId, specifier: Name) -> Option<FileId> {
        let (language, scan) = (self.language, &self.program.scan);
        *self.resolved.entry((from, specifier)).or_insert_with(|| language.resolve(scan, from, &specifier))
    }

    pub fn import(&mut self, from: FileId, specifier: Name) -> Value<'a> {
        match self.resolve(from, specifier) {
            Some(file) => self.module_value(file),
            None if specifier.starts_with('.') => {
                let module = specifier.rsplit('.').next().unwrap_or("");
                if specifier.contains('/') || specifier.contains("_pb2") {
                    self.unread_module(specifier.trim_start_matches('.'))
                } else if self.catalog.knows_generated(module) {
                    self.unread_module(module)
                } else {
                    Value::Missing
                }
            }
            None => {
                H::observe(self, Event::Imported(&specifier));
                H::find(self, specifier, from)
                    .unwrap_or_else(|| H::outside_value(self, specifier.trim_start_matches("node:").into()))
            }
        }
    }

    pub fn module_value(&mut self, file: FileId) -> Value<'a> {
        let Some(scope) = self.load(file) else { return self.unread_module(self.program.scan.files.path(file)) };
        scope.get(EXPORTS).unwrap_or_else(|| scope.parent().unwrap_or(scope).value())
    }

    /// Generated code isn't read, so a model may know it by its file's name, after `generated/`.
    fn unread_module(&mut self, path: &str) -> Value<'a> {
        let name = crate::files::path::file_name(path);
        H::outside_value(self, format!("generated/{}", name.split('.').next().unwrap_or(name)).into())
    }

    pub fn module(&self, file: FileId) -> Option<&'a Module> {
        self.modules.get(self.language, file)
    }

    /// Runs a file's top level, once.
    pub fn load(&mut self, file: FileId) -> Option<Handle<'a>> {
        if let Some(scope) = self.loaded.get(&file) {
            return Some(scope.clone());
        }
        let (module, span) = (self.module(file)?, Span::start_of(file));
        let files = self.program.scan.files;
        let key = self.language.shared_scope(files.path(file));
        let is_new = key.is_some_and(|key| !self.packages.contains_key(key));
        let package = key.map(|key| {
            let born = self.tick();
            self.packages
                .entry(key)
                .or_insert_with(|| Handle::new(Shape::Scope { parent: None }, span, born, true))
                .clone()
        });
        let scope = Handle::new(Shape::Module { file, parent: package }, span, self.tick(), true);
        self.loaded.insert(file, scope.clone());
        let ((), body) =
            self.in_own_flow(Mode { starting: true, ..Mode::default() }, scope.clone(), "".into(), |this| {
                this.run(&module.body);
            });
        H::add_route(self, Trigger::Startup, span, "", body);
        if is_new {
            let program = self.program;
            let nearby = files.under(crate::files::path::parent(files.path(file)));
            let siblings = nearby.filter(|(other, name)| {
                program.language.shared_scope(name) == key && program.members.binary_search(other).is_ok()
            });
            let siblings: Vec<_> =
                siblings.filter_map(|(file, _)| Some((self.load(file)?, self.module(file)?))).collect();
            siblings.iter().for_each(|(scope, module)| self.attach_methods(scope, module));
            for (scope, module) in siblings.into_iter().filter(|(_, module)| !module.later.is_empty()) {
                let (span, mode) = (scope.span(), Mode { starting: true, ..Mode::default() });
                let ((), body) = self.in_own_flow(mode, scope, "".into(), |this| this.run(&module.later));
                H::add_route(self, Trigger::Startup, span, "", body);
            }
        }
        Some(scope)
    }

    fn attach_methods(&mut self, scope: &Handle<'a>, module: &'a Module) {
        self.push_frame(scope.clone(), "".into());
        for (owner, function) in &module.methods {
            let class = self.lookup(*owner, function.head).object().cloned();
            self.frame().owner = class.clone();
            let method = self.define_function(function);
            class.into_iter().for_each(|class| drop(class.put(&*function.name, method.clone(), function.head)));
        }
        self.flow.frames.pop();
    }

    /// A name that one of the file's wildcard imports brings in.
    pub(super) fn in_wildcards(&mut self, file: FileId, name: Name, searched: &mut Vec<FileId>) -> Option<Value<'a>> {
        let module = self.module(file).filter(|module| !module.wildcards.is_empty() && !searched.contains(&file))?;
        searched.push(file);
        let known = self.in_wildcard.get(&(file, name)).copied();
        let mut likeliest_first = known.into_iter().chain(module.wildcards.iter().copied());
        let (specifier, found) = likeliest_first
            .find_map(|specifier| Some((specifier, self.in_wildcard(file, specifier, name, searched)?)))?;
        self.in_wildcard.insert((file, name), specifier);
        Some(found)
    }

    fn in_wildcard(
        &mut self,
        file: FileId,
        specifier: Name,
        name: Name,
        searched: &mut Vec<FileId>,
    ) -> Option<Value<'a>> {
        match self.import(file, specifier) {
            Value::Named(package) => {
                let qualified = self.dotted(package, name);
                self.catalog.knows(&qualified).then(|| H::outside_value(self, qualified))
            }
            Value::Object(module) => {
                self.field(&module, name).or_else(|| self.in_wildcards(module.file()?, name, searched))
            }
            _ => None,
        }
    }

    pub(in crate::code::eval) fn loaded_module(&self, file: FileId) -> Option<Handle<'a>> {
        self.loaded.get(&file).cloned()
    }

    /// The value of `package.name`.
    pub(super) fn library_value_in(&mut self, package: Name, name: Name) -> Value<'a> {
        let qualified = self.dotted(package, name);
        H::outside_value(self, qualified)
    }

    pub(super) fn dotted(&mut self, start: Name, end: Name) -> Name {
        *self.dotted.entry((start, end)).or_insert_with(|| [&start, ".", &end].concat().into())
    }

    pub fn program_mentions(&mut self, text: &str) -> bool {
        *self.mentioned.entry(text.into()).or_insert_with(|| self.program.mentions(text))
    }

    pub(super) fn is_entry_running(&mut self) -> bool {
        self.scope().file().is_some_and(|file| self.program.entries.contains(&file) || self.program.entries.is_empty())
    }
}

fn is_import(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Member(inner, _) => is_import(inner),
        other => matches!(other, Kind::Import(_)),
    }
}
