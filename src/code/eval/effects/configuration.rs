//! Settings that a library reads from an object of the application's, such as a settings module.

use super::{Evaluator, Given, Handle, Held};
use crate::code::eval::machine::field_at;
use crate::code::models::{Slot, Type};

impl<'a> Evaluator<'a> {
    /// It is read when it is needed, since an application is often configured after its clients and jobs are made.
    pub(super) fn in_configuration(&mut self, object: &Handle<'a>, kind: &'a Type, slot: Slot) -> Option<Held<'a>> {
        let catalog = self.catalog;
        let names: &[Slot] = if slot == Slot::Attempts { &[slot, Slot::Retries] } else { &[slot] };
        let (named, selector) = catalog
            .lineage(kind)
            .find_map(|kind| names.iter().find_map(|name| kind.configuration.get_key_value(name)))?;
        let name = catalog.lineage(kind).find_map(|kind| kind.configured_by.as_deref())?;
        if let Some(provided) = self.existing_shared(name) {
            let own = Slot::named(&selector.paths[0][0])?;
            let held = provided.object()?.read().library.as_ref()?.held.iter().rfind(|held| held.slot == own)?.clone();
            return Some(Held { slot, ..held });
        }
        let holder = self.library_value(name);
        let holder = holder.object()?;
        let configured = self.library_object(kind, &kind.id, object.made(), object.span());
        for path in &selector.paths {
            if let Some(given) = self.configured_value(holder, path) {
                self.set_selected(&configured, *named, selector, given);
            }
        }
        configured.read().library.as_ref()?.held.iter().rfind(|held| held.slot == slot).cloned()
    }

    /// A client that the library makes for itself is one client, which goes by the setting that describes it.
    pub(super) fn place_at_configuration(&mut self, client: &Handle<'a>) {
        let kind = self.kind_of(client);
        let Some(name) = &kind.configured_by else { return };
        if kind.instances.is_empty() {
            return;
        }
        let Some(holder) = self.library_value(name).object().cloned() else { return };
        let mut paths = kind.configuration.values().map(|selector| &selector.paths[0]);
        if let Some((member, (_, place))) = paths.find_map(|path| Some((&path[0], self.start_of(&holder, path)?))) {
            client.write().library.iter_mut().for_each(|library| library.made = Some(place));
            self.name_client(place, member);
        }
    }

    fn configured_value(&mut self, holder: &Handle<'a>, path: &[String]) -> Option<Given<'a>> {
        if holder.is_library() {
            return holder.entry(path.join("."));
        }
        field_at(self.start_of(holder, path)?, &path[1..])
    }

    /// The member with which a path begins.
    fn start_of(&mut self, holder: &Handle<'a>, path: &[String]) -> Option<Given<'a>> {
        match path {
            [name, key, ..] => self.for_one_field(key, |this| this.member_with_place(holder, name)),
            _ => self.member_with_place(holder, path.first()?),
        }
    }

    /// A member that the repository's own code gives a module, a class or a record, and where it does.
    pub fn member_with_place(&mut self, holder: &Handle<'a>, name: &str) -> Option<Given<'a>> {
        let value = self.own_member(holder, name.into(), holder.span())?;
        let classes = self.own_classes(holder);
        let written = std::iter::once(holder).chain(classes.iter()).find_map(|holder| holder.entry(name));
        let place = written.map(|(_, span)| span).or(value.to_str().from).or(value.object().map(Handle::span));
        Some((value, place.unwrap_or(holder.span())))
    }
}
