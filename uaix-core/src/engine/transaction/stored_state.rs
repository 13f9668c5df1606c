//! Between a state and what a store has of it, which lacks the heads that are borrowed or listed.

use std::borrow::Cow;
use std::sync::Arc;

use super::cache::Opened;
use super::reader::Reader;
use super::rows::Rows;
use super::storage::Storage;
use super::view::{View, busy_if};
use crate::engine::format::{Format, OpenRow, StoredHeads, encode, tables};
use crate::engine::model::{Frame, Head, HeadList, ListChanges, ListPlace, Phase, State};
use crate::record::Digest;
use crate::store::{NewRow, PackageKey, Snapshot};
use crate::{Result, limits};

impl View {
    /// The package that has this stored state, without the heads that it borrows. It fails as busy
    /// if a later commit has replaced its list of heads.
    pub(crate) fn of(storage: &Storage, key: &PackageKey, snapshot: Snapshot) -> Result<Self> {
        let mut reader = Reader::new(storage, key, snapshot.version);
        let entry = storage.cache().get(key);
        let last = entry.as_ref().and_then(|entry| entry.opened.as_deref());
        if let Some(last) = last
            && (last.version, &last.stored) == (snapshot.version, &snapshot.state)
        {
            reader.list.clone_from(&last.list);
            return Ok(Self::with_loan(reader, last.state.clone()));
        }
        let (mut state, changes) = storage.keyring().open_state(key, &snapshot)?;
        if let Some(changes) = changes {
            let known = last.and_then(|last| last.list.clone());
            let list = match known.filter(|list| list.place == changes.list) {
                Some(list) => list,
                None => reader.read_list(changes.list)?,
            };
            state.heads = Arc::new(list.changed_by(&changes, &state.heads));
            reader.list = Some(list);
        }
        let view = Self::with_loan(reader, state);
        view.remember(entry.is_some(), || snapshot.state);
        Ok(view)
    }

    /// Keeps the state for the next load, if the package is in use or is dear to load.
    fn remember(&self, is_in_use: bool, stored: impl FnOnce() -> Vec<u8>) {
        let is_dear = self.list.is_some() || self.state.phase == Phase::Template;
        if (is_in_use || is_dear) && !self.state.frame.borrows() {
            let opened = Opened {
                version: self.version,
                stored: stored(),
                state: self.state.clone(),
                list: self.list.clone(),
            };
            self.storage.cache().keep_opened(&self.key, opened);
        }
    }

    /// The bytes to store for this state. If its heads need a new list, that is added to `rows`.
    pub(super) fn store(&mut self, nonce: [u8; 8], rows: &mut Vec<NewRow>) -> Vec<u8> {
        let mut bare = Cow::Borrowed(&self.state);
        let mut changes = None;
        if self.state.frame.borrows() {
            // All of this is the template's.
            let bare = bare.to_mut();
            bare.heads = Arc::default();
            bare.frame.declaration = Frame::default().declaration;
            bare.frame.unknown_fields = None;
        } else if self.state.heads.len() > HeadList::FEW {
            let (differences, new) = self.reader.list_heads(&self.state, rows);
            (changes, bare.to_mut().heads) = (Some(differences), Arc::new(new));
        }
        self.reader.list.take_if(|_| changes.is_none());
        let keyring = self.storage.keyring();
        let stored = keyring.wrap_state(&self.key, self.version, &bare, changes, nonce);
        // One append is mostly followed by another.
        let is_appended_to = self.state.last_appended == self.version.sequence && self.is_live();
        let is_in_use = is_appended_to || self.storage.cache().get(&self.key).is_some();
        self.remember(is_in_use, || stored.clone());
        stored
    }
}

impl Reader {
    /// The list of heads, from the store.
    pub(crate) fn read_list(&self, place: ListPlace) -> Result<HeadList> {
        let keys = (0..place.parts).map(|part| ListPlace::key(place.horizon, part));
        let parts = Rows::at(self, tables::HEADS, keys.collect())?;
        let bytes = Vec::from_iter(parts.into_iter().map(|part| part.body)).concat();
        if Digest::of(&bytes) != place.hash {
            let error = self.corrupt("its list of heads is missing or altered");
            return Err(busy_if(error, || self.is_outdated()));
        }
        let StoredHeads { heads } = self.decode(Format::Two, &bytes, "its list of heads")?;
        Ok(HeadList { place, heads })
    }

    /// How the heads of `state` differ from their list, which it replaces if they differ much.
    fn list_heads(&mut self, state: &State, rows: &mut Vec<NewRow>) -> (ListChanges, Vec<Head>) {
        let current = (self.list.as_ref()).filter(|list| list.place.horizon == state.horizon);
        if let Some(found) = current.and_then(|list| list.changes_to(&state.heads)) {
            return found;
        }
        let heads = Arc::clone(&state.heads);
        let bytes = encode(&StoredHeads {
            heads: Arc::clone(&heads),
        });
        let parts = bytes.chunks(limits::ROW_BYTES);
        let place = ListPlace {
            horizon: state.horizon,
            parts: parts.len() as u16,
            hash: Digest::of(&bytes),
        };
        for (part, body) in (0..).zip(parts) {
            let (table, key) = (tables::HEADS, ListPlace::key(place.horizon, part));
            let row = OpenRow::new(key, self.version.sequence, body.to_vec());
            let row = self.storage.keyring().wrap_row(&self.key, &table, row);
            rows.push(NewRow { table, row });
        }
        self.list = Some(HeadList { place, heads });
        (ListChanges::none(place), Vec::new())
    }
}
