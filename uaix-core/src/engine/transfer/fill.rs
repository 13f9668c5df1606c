//! Filling a package over many commits. It is hidden until the last, which follows a full check.

use std::collections::{HashMap, HashSet};

use super::{BATCH_BYTES, BATCH_ITEMS, Item};
use crate::engine::authority::Access;
use crate::engine::memory::{Lineage, Tombstones};
use crate::engine::project::name_taken;
use crate::engine::storage::{Draft, Phase, Reader, State, View, tables};
use crate::engine::{EntryId, purge};
use crate::record::{Binding, PackageId, Sequence};
use crate::store::{Commit, Incarnation, Outcome, Table, Version};
use crate::{Error, Project, Result};

pub(crate) struct Fill {
    /// The hidden package.
    hidden: View,
    /// What it will be.
    state: State,
    sequence: Sequence,
    /// The memories that must not come along, and how many of each table have been left out.
    forgotten: HashSet<EntryId>,
    disposed: Tombstones,
    left_out: HashMap<Table, u64>,
    memory: HashSet<Table>,
    batch: Vec<Item>,
    batch_bytes: u64,
    revisions: u64,
    is_published: bool,
}

impl Fill {
    /// Takes the id and the state's binding for a package that will be `state` as of `sequence`.
    pub(crate) fn begin(
        project: &Project,
        id: PackageId,
        state: State,
        sequence: Sequence,
    ) -> Result<Self> {
        if let Some(other) = project.make_room(id, &state.binding)? {
            return Err(other.holds_its_name());
        }
        let mut hidden = View::blank(&project.engine, &project.key(id), &state.binding);
        hidden.state.phase = Phase::Filling;
        let mut fill = Self {
            memory: state.logs.keys().map(tables::memory).collect(),
            hidden,
            state,
            sequence,
            forgotten: HashSet::new(),
            disposed: Tombstones::default(),
            left_out: HashMap::new(),
            batch: Vec::new(),
            batch_bytes: 0,
            revisions: 0,
            is_published: false,
        };
        fill.flush()?;
        // A disposal that comes after this read finds the hidden package, and erases it.
        fill.disposed = project.tombstones()?;
        Ok(fill)
    }

    pub(crate) fn leave_out(&mut self, forgotten: impl IntoIterator<Item = EntryId>) {
        self.forgotten.extend(forgotten);
    }

    /// Also leaves out the sources of what a disposal condemns.
    pub(super) fn leave_out_sources(&mut self, lineage: Lineage) {
        self.disposed.follow(lineage);
    }

    pub(crate) fn add(&mut self, item: Item) -> Result<()> {
        self.batch_bytes += match &item {
            Item::Row(table, row) => {
                let id = EntryId::in_key(&row.key).filter(|_| self.memory.contains(table));
                if id.is_some_and(|id| self.forgotten.contains(&id) || self.disposed.condemn(row)) {
                    *self.left_out.entry(table.clone()).or_default() += 1;
                    return Ok(());
                }
                row.value.len() as u64
            }
            Item::Revision(_, content) => {
                self.revisions += 1;
                if self.state.frame.borrows() {
                    return Ok(());
                }
                content.len() as u64
            }
        };
        self.batch.push(item);
        if self.batch.len() >= BATCH_ITEMS || self.batch_bytes >= BATCH_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let engine = self.hidden.engine.clone();
        let mut draft = Draft::new(&engine, self.hidden.clone(), Access::owner().authority);
        for item in self.batch.drain(..) {
            match item {
                Item::Revision(kept, content) => draft.carry(kept, content),
                Item::Row(table, row) => draft.put_row(table, row.key, row.sequence, &row.value),
            }
        }
        let commit = draft.into_commit();
        land(&self.hidden, &commit, &self.state.binding)?;
        (self.hidden.reader.version, self.batch_bytes) = (commit.version, 0);
        Ok(())
    }

    /// Checks all that has been stored, and shows the package, with what `amend` changes in it.
    ///
    /// Unless that is a change of heads, the package keeps its sequence number.
    pub(crate) fn publish<T>(
        mut self,
        amend: impl FnOnce(&mut Draft<'_>) -> Result<T>,
    ) -> Result<T> {
        if !self.batch.is_empty() {
            self.flush()?;
        }
        let engine = self.hidden.engine.clone();
        let mut state = self.state.clone();
        for (log, count) in &mut state.logs {
            let left_out = self.left_out.get(&tables::memory(log));
            *count = count.saturating_sub(left_out.copied().unwrap_or_default());
        }
        let version = Version {
            sequence: self.sequence,
            incarnation: Incarnation::new(u64::from_be_bytes(engine.environment().random())),
        };
        let reader = Reader {
            version,
            ..self.hidden.reader.clone()
        };
        let mut view = View { reader, state };
        view.meet_lender()?;
        if view.verify()?.revisions != self.revisions {
            return Err(view.corrupt("it has revisions that nothing refers to"));
        }

        let mut draft = Draft::new(&engine, view, Access::owner().authority);
        draft.sequence = self.sequence;
        let answer = amend(&mut draft)?;
        let version = Version {
            sequence: draft.sequence,
            ..version
        };
        land(
            &self.hidden,
            &draft.into_unveiling(self.hidden.version, version),
            &self.state.binding,
        )?;
        self.is_published = true;
        Ok(answer)
    }
}

/// A fill that fails leaves nothing. If even that fails, the next use of the name or id clears it.
impl Drop for Fill {
    fn drop(&mut self) {
        if !self.is_published && self.hidden.is_stored() {
            let _ = purge::hide_and_erase(&self.hidden, &self.state.binding);
        }
    }
}

/// Commits, and fails if anyone else has changed the hidden package.
fn land(reader: &Reader, commit: &Commit, binding: &Binding) -> Result<()> {
    let store = reader.engine.store();
    match reader.land(commit)? {
        Outcome::Committed => Ok(()),
        Outcome::BindingTaken => Err(name_taken(binding)),
        Outcome::Stale => {
            let now = store
                .load(&reader.key, None)
                .map_err(|error| error.maybe_applied())?;
            let is_ours = now.is_some_and(|now| match commit.hidden {
                true => now.version == commit.version && now.state == commit.state,
                false => now.version.incarnation == commit.version.incarnation,
            });
            let lost = format!(
                "another call has taken over the name {:?}",
                binding.as_str()
            );
            is_ours.then_some(()).ok_or(Error::AlreadyExists(lost))
        }
    }
}
