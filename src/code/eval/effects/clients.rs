//! The clients and policies that a program builds, and what follows from building them: connections and pools.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Evaluator, Handle, Mode};
use crate::code::models::Slot;
use crate::model::{Address, Connection, GapKind, Pool, Protocol, Setting, Site, Span, Trigger};

/// Why a setting would have no effect, and the advice.
pub(super) type Miss = (&'static str, &'static str);

#[derive(Default)]
pub(super) struct Clients<'a> {
    built: Vec<Handle<'a>>,
    /// The constructions of those that a call went through.
    pub used: FxHashSet<Span>,
    /// Fields that mean nothing to a client, but that the code reads back for itself.
    pub read_back: FxHashSet<Span>,
    /// The address that each mounted policy last failed to match.
    missed: FxHashMap<Span, Address>,
    /// Whether only switched-off code has made each.
    is_switched_off: FxHashMap<Span, bool>,
    /// The function that made each.
    symbols: FxHashMap<Span, Arc<str>>,
    /// Whether each setting that can miss its calls has reached one, and what to say if none.
    reaches: IndexMap<(Span, u32), (bool, Miss)>,
}

impl<'a> Evaluator<'a> {
    pub fn note_client(&mut self, client: &Handle<'a>) {
        let symbol = self.symbol();
        *self.host.clients.is_switched_off.entry(client.span()).or_insert(true) &= self.mode().switched_off;
        let is_first = self.host.clients.symbols.insert(client.span(), symbol).is_none();
        if is_first || self.mode().starting {
            self.host.clients.built.push(client.clone());
        }
    }

    pub(super) fn name_client(&mut self, place: Span, name: &str) {
        self.host.clients.symbols.entry(place).or_insert_with(|| name.into());
    }

    /// A policy that many functions share goes by the one that builds it.
    pub fn note_policy(&mut self, policy: &Handle<'a>) {
        let symbol = self.symbol();
        self.host.clients.symbols.entry(policy.span()).or_insert(symbol);
    }

    /// The function that holds `span`, if that is a client's construction; else the running one.
    pub(super) fn symbol_at(&mut self, span: Span) -> Arc<str> {
        let wrapped = self
            .host
            .wrappers
            .last()
            .filter(|policy| policy.read().library.as_ref().is_some_and(|library| library.made == Some(span)));
        let decorated = wrapped
            .and_then(|policy| self.innermost_function(&policy.value()))
            .map(|closure| Arc::from(&*closure.symbol));
        self.host.clients.symbols.get(&span).cloned().or(decorated).unwrap_or_else(|| self.symbol())
    }

    pub(super) fn note_mount(&mut self, session: &Handle<'a>, policy: &Handle<'a>, url: &str, applies: bool) {
        if self.count(policy, Slot::Attempts).span().is_some() {
            // Mounting one policy for both schemes is right as soon as either is used.
            let setting = self.written(policy, Slot::Attempts).map_or(policy.span(), |(_, span)| span);
            let reason = "these retries are mounted on a prefix that none of the session's calls has";
            if !applies {
                self.host.clients.missed.insert(setting, Address::parse(url));
            }
            // One factory may make a policy for each of several sessions.
            let session = session.first_of_copies();
            let of_session = if session.read().lasting { session.born() } else { 0 };
            self.note_reach(
                (setting, of_session),
                applies,
                (reason, "mount the adapter on both `http://` and `https://`"),
            );
        }
    }

    pub(super) fn note_reach(&mut self, setting: (Span, u32), reaches: bool, miss: Miss) {
        self.host.clients.reaches.entry(setting).or_insert((false, miss)).0 |= reaches;
    }

    pub(super) fn finish_clients(&mut self) {
        for client in std::mem::take(&mut self.host.clients.built) {
            self.finish_client(&client);
        }
        let read_back = &self.host.clients.read_back;
        self.host.found.ineffective.retain(|setting| !read_back.contains(&setting.site.span));
        for ((span, _), (reaches, (reason, advice))) in std::mem::take(&mut self.host.clients.reaches) {
            if !reaches {
                self.report_ineffective(span, reason.into(), advice.into());
            }
        }
        for setting in &mut self.host.found.ineffective {
            setting.missed = self.host.clients.missed.remove(&setting.site.span);
        }
    }

    fn finish_client(&mut self, client: &Handle<'a>) {
        if self.flag(client, Slot::InProcess) {
            return;
        }
        let (span, protocol) = (client.span(), self.protocol_of(client));
        let symbol = self.host.clients.symbols.get(&span).cloned().unwrap_or_default();
        let address = Address::parse(&self.url_of(client).0.text);
        if let Some(protocol) = protocol.filter(|_| address.host.is_some()) {
            let is_given =
                [Slot::Url, Slot::BaseUrl, Slot::Host].iter().any(|slot| self.written(client, *slot).is_some());
            if is_given || protocol.is_datastore() {
                self.add_connection(Connection { address: address.clone(), protocol, span });
            }
        }
        if self.catalog.lineage(self.kind_of(client)).any(|kind| kind.used_unseen)
            && self.host.clients.used.insert(span)
        {
            let scope = self.scope();
            let (_, body) =
                self.in_own_flow(Mode::default(), scope, (*symbol).into(), |this| this.send(client, "", span, false));
            self.add_route(Trigger::Unreached, span, &symbol, body);
        }
        let clients = &self.host.clients;
        if protocol.is_some_and(Protocol::is_service)
            && clients.is_switched_off.get(&span) == Some(&true)
            && !clients.used.contains(&span)
        {
            let message = "this client is made in code that a condition skips, so calls through it are not judged";
            self.gaps().add(GapKind::Unreached, span, message);
        }
        self.add_pool(client, symbol, (protocol == Some(Protocol::Database)).then_some(address));
    }

    fn add_pool(&mut self, client: &Handle<'a>, symbol: Arc<str>, database: Option<Address>) {
        let mut size = self.count(client, Slot::PoolSize);
        let span = size.span().unwrap_or(client.span());
        if size.is_unset() || size.get() == Some(0) || self.host.found.pools.iter().any(|known| known.site.span == span)
        {
            return;
        }
        let overflow = self.count(client, Slot::PoolOverflow);
        if let (Setting::Written(_, origin), Some(added)) = (&mut size, overflow.origin()) {
            origin.via.extend(&added.via);
        }
        let size = size.map(|size| size.saturating_add(overflow.get().unwrap_or(0)));
        let name = self.label_of(self.kind_of(client));
        self.host.found.pools.push(Pool { site: Site { span, symbol }, name, size, database });
    }
}
