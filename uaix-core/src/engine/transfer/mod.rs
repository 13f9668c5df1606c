//! Moving a whole package, of any size: copies, branches, full exports and their restores.
//!
//! All of them are one stream of [`Item`]s, which [`View::send`] makes and a [`Fill`] takes.

mod copy;
mod fill;
pub(super) mod history_file;
mod restore;

use std::collections::HashMap;

pub use copy::Copied;
pub(super) use fill::Fill;

use super::authority::{Access, Need};
use super::intent;
use super::storage::{Chronicle, Documents, Head, Kept, Request, Rows, Saved, State, View, tables};
use crate::record::{Content, Sequence};
use crate::store::{Row, Table};
use crate::{Result, StoredPackage};

/// How much is read or committed at once.
const BATCH_ITEMS: usize = 1024;
const BATCH_BYTES: u64 = 8 << 20;

/// One thing that hangs from a package's state.
pub(super) enum Item {
    Revision(Kept, Content),
    /// Without its envelope, which is only good where it is.
    Row(Table, Row),
}

/// Whether receipts go along. They belong to the package's clients, so only a copy has them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Receipts {
    Carried,
    Left,
}

impl State {
    pub(super) fn tables(&self, receipts: Receipts) -> Vec<Table> {
        let mut all = vec![tables::LOG, tables::CHECKPOINTS, tables::LEDGERS];
        all.extend(self.logs.keys().map(tables::memory));
        if receipts == Receipts::Carried {
            all.extend([Table::RECEIPTS, tables::ANSWERS]);
        }
        all
    }
}

impl View {
    /// Passes every stored revision to `visit` once, a batch at a time.
    pub(super) fn each_revision(
        &self,
        mut visit: impl FnMut(&[&Kept]) -> Result<()>,
    ) -> Result<()> {
        // A bit for each number, so that a long history takes next to no memory.
        let (mut seen, mut batch, mut bytes) = (HashMap::<_, u128>::new(), Vec::new(), 0u64);
        let mut add = |kept: &Kept| {
            let word = seen.entry(kept.number / u128::BITS).or_default();
            let bit = 1 << (kept.number % u128::BITS);
            if *word & bit == 0 {
                *word |= bit;
                bytes = bytes.saturating_add(kept.revision.byte_length);
                batch.push(kept.clone());
            }
            if batch.len() >= BATCH_ITEMS || bytes >= BATCH_BYTES {
                bytes = 0;
                visit(&std::mem::take(&mut batch).iter().collect::<Vec<_>>())?;
            }
            Ok::<_, crate::Error>(())
        };
        self.state
            .heads
            .iter()
            .flat_map(Head::needs)
            .try_for_each(&mut add)?;
        for item in Chronicle::new(self) {
            item?
                .1
                .changes
                .iter()
                .flat_map(|change| change.needs())
                .try_for_each(&mut add)?;
        }
        let (newest, oldest) = (self.sequence(), Sequence::default());
        for item in Documents::<Saved>::new(self, tables::CHECKPOINTS, newest, oldest) {
            item?
                .1
                .heads
                .iter()
                .flat_map(Head::needs)
                .try_for_each(&mut add)?;
        }
        visit(&batch.iter().collect::<Vec<_>>())
    }

    /// Fails as damage would if rows may have been erased under a reader, who would not miss them.
    pub(super) fn confirm_whole(&self) -> Result<()> {
        match self.is_erased_since()? {
            true => Err(self.corrupt("part of it was erased while it was read")),
            false => Ok(()),
        }
    }

    /// Passes all that hangs from this version to `take`, in an order that is the same on every store.
    pub(super) fn send(
        &self,
        receipts: Receipts,
        mut take: impl FnMut(Item) -> Result<()>,
    ) -> Result<()> {
        self.each_revision(|batch| {
            let mut revisions = batch.iter().zip(self.contents(batch)?);
            revisions.try_for_each(|(kept, content)| take(Item::Revision((*kept).clone(), content)))
        })?;
        for table in self.state.tables(receipts) {
            for row in Rows::all(self, table.clone()) {
                let row = match table == Table::RECEIPTS {
                    true => Request::row_as_of(self, row?)?,
                    false => row?,
                };
                take(Item::Row(table.clone(), row))?;
            }
        }
        Ok(())
    }
}

impl StoredPackage {
    /// [`Self::read`], from a snapshot in which nothing is half erased.
    pub(super) fn read_whole<T>(
        &self,
        need: Need,
        mut read: impl FnMut(&View, &Access) -> Result<T>,
    ) -> Result<T> {
        self.open_memory(need)?;
        loop {
            let outcome = self.read(need, |view, access| match view.state.intent {
                Some(_) => intent::finish(view.clone()).map(|()| None),
                None => read(view, access).map(Some),
            });
            if let Some(value) = outcome? {
                return Ok(value);
            }
        }
    }
}
