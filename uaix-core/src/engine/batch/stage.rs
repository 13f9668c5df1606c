//! A store that holds commits back, and answers as though they had landed.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::landing::{Halt, land_all, receipt};
use crate::engine::world::Epoch;
use crate::record::{PackageId, ProjectId};
use crate::store::{
    Commit, Erasure, HandEdit, Outcome, PackageFilter, PackageKey, PackageQuery, PackageSummary,
    Page, RevisionRef, Row, RowQuery, Snapshot, Store, StoreError, StoreErrorKind, StoreResult,
    Table,
};
use crate::{Error, Project};

/// Commits are sent once they hold this many bytes.
const BYTES: usize = 16 << 20;

pub(super) struct Stage {
    /// As it is in the store.
    project: Project,
    epoch: Option<Epoch>,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    commits: Vec<Commit>,
    /// For each commit, the write that made it.
    writes: Vec<usize>,
    bytes: usize,
    current: usize,
    /// The last write that has landed something which must not be done twice.
    begun: Option<usize>,
    /// The first write that did not land. Nothing after it does.
    halted: Option<(usize, Halt)>,
    is_closed: bool,
}

impl Held {
    fn of<'h>(&'h self, package: &'h PackageKey) -> impl Iterator<Item = &'h Commit> {
        let newest_first = self.commits.iter().rev();
        newest_first.filter(move |commit| commit.package == *package)
    }
}

fn size(commit: &Commit) -> usize {
    let revisions = commit.revisions.iter().map(|new| new.content.len());
    let rows = commit.rows.iter().map(|new| new.row.value.len());
    commit.state.len() + revisions.chain(rows).sum::<usize>()
}

impl Stage {
    pub(super) fn new(project: Project, epoch: Option<Epoch>) -> Self {
        Self {
            project,
            epoch,
            held: Mutex::default(),
        }
    }

    /// Starts the next write, unless an earlier one has halted.
    pub(super) fn begin(&self, write: usize) -> bool {
        let mut held = self.lock();
        held.current = write;
        held.halted.is_none()
    }

    /// Sends what is held. From then on, a handle that outlives its batch writes at once.
    pub(super) fn close(&self) -> Option<(usize, Halt)> {
        let mut held = self.lock();
        self.send(&mut held);
        held.is_closed = true;
        held.halted.take()
    }

    fn lock(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn store(&self) -> &dyn Store {
        self.project.engine.store()
    }

    fn send(&self, held: &mut Held) {
        let (commits, writes) = (
            std::mem::take(&mut held.commits),
            std::mem::take(&mut held.writes),
        );
        held.bytes = 0;
        let receipts: Vec<_> = commits.iter().map(|c| receipt(c).is_some()).collect();
        let outcome = match self.epoch.filter(|_| !commits.is_empty()) {
            Some(epoch) => self.project.land_in(epoch, commits),
            None => land_all(&self.project.engine, &commits),
        };
        let landed = outcome.as_ref().err().map_or(writes.len(), |(n, _)| *n);
        let last = receipts[..landed].iter().rposition(|has| *has);
        held.begun = last.map(|index| writes[index]).or(held.begun);
        if let Err((_, halt)) = outcome {
            let write = writes[landed];
            held.halted = Some(match halt {
                Halt::Raced if held.begun == Some(write) => (write, Halt::Failed(half_done())),
                halt => (write, halt),
            });
        }
    }

    /// What is held, after it has been sent if `must_send` says so of any commit.
    fn held(&self, must_send: impl Fn(&Commit) -> bool) -> StoreResult<MutexGuard<'_, Held>> {
        let mut held = self.lock();
        if held.bytes >= BYTES || held.commits.iter().any(must_send) {
            self.send(&mut held);
        }
        match held.halted {
            // No caller sees this: the write's result is dropped.
            Some(_) => Err(StoreError::new(
                StoreErrorKind::Unavailable,
                "the batch has halted",
            )),
            None => Ok(held),
        }
    }
}

fn half_done() -> Error {
    let cause = "the write takes several commits, and another writer came between them; make it \
                 with a key, or outside a batch";
    StoreError::new(StoreErrorKind::Unavailable, cause)
        .maybe_applied()
        .into()
}

impl Store for Stage {
    fn load(&self, package: &PackageKey, receipt: Option<&[u8]>) -> StoreResult<Option<Snapshot>> {
        let held = self.held(|_| false)?;
        let Some(last) = held.of(package).next() else {
            return self.store().load(package, receipt);
        };
        let mut rows = held.of(package).flat_map(|commit| &commit.rows);
        let row = rows.find(|new| new.table == Table::RECEIPTS && Some(&*new.row.key) == receipt);
        let row = match (row, receipt) {
            (Some(new), _) => Some(new.row.clone()),
            (None, None) => None,
            // One that is newer than what is held means that what is held will not land.
            (None, _) => self
                .store()
                .load(package, receipt)?
                .and_then(|now| now.receipt),
        };
        Ok(Some(Snapshot::new(last.version, last.state.clone(), row)))
    }

    fn revisions(
        &self,
        package: &PackageKey,
        wanted: &[RevisionRef],
    ) -> StoreResult<Vec<Option<Vec<u8>>>> {
        let held = self.held(|_| false)?;
        let mut found = self.store().revisions(package, wanted)?;
        for new in held.of(package).flat_map(|commit| &commit.revisions) {
            let places = wanted.iter().zip(&mut found);
            for (_, bytes) in places.filter(|(wanted, _)| **wanted == new.reference()) {
                *bytes = Some(new.content.to_vec());
            }
        }
        Ok(found)
    }

    fn rows(&self, package: &PackageKey, query: &RowQuery) -> StoreResult<Page<Row>> {
        let has_rows = |commit: &Commit| commit.rows.iter().any(|new| new.table == query.table);
        drop(self.held(|commit| commit.package == *package && has_rows(commit))?);
        self.store().rows(package, query)
    }

    fn packages(&self, query: &PackageQuery) -> StoreResult<Page<PackageSummary>> {
        let PackageFilter::Binding(binding) = &query.filter else {
            drop(self.held(|_| true)?);
            return self.store().packages(query);
        };
        let held = self.held(|_| false)?;
        let is_named = |commit: &&Commit| {
            commit.package.project == query.project && commit.binding.as_ref() == Some(binding)
        };
        let Some(last) = held.commits.iter().rfind(is_named) else {
            return self.store().packages(query);
        };
        let id = last.package.package;
        let summary = PackageSummary::new(id, last.binding.clone(), last.version, last.hidden);
        Ok(Page::new(vec![summary], false))
    }

    fn commit(&self, commit: &Commit) -> StoreResult<Outcome> {
        // The reserved package is where a batch's own fate is decided, so it is never held back.
        let is_reserved = commit.package.package == PackageId::RESERVED;
        let mut held = self.held(|_| is_reserved)?;
        if held.is_closed || is_reserved {
            if receipt(commit).is_some() {
                held.begun = Some(held.current);
            }
            drop(held);
            return self.store().commit(commit);
        }
        let last = held.of(&commit.package).next();
        if last.is_some_and(|last| Some(last.version) != commit.base) {
            return Ok(Outcome::Stale);
        }
        let write = held.current;
        held.bytes += size(commit);
        held.writes.push(write);
        held.commits.push(commit.clone());
        Ok(Outcome::Committed)
    }

    fn erase(&self, erasure: &Erasure) -> StoreResult<()> {
        drop(self.held(|_| true)?);
        self.store().erase(erasure)
    }

    fn hand_edits(&self, package: &PackageKey) -> StoreResult<Vec<HandEdit>> {
        drop(self.held(|commit| commit.package == *package && !commit.sealed_edits.is_empty())?);
        self.store().hand_edits(package)
    }

    fn audit(&self, package: &PackageKey) -> StoreResult<Vec<String>> {
        drop(self.held(|_| true)?);
        self.store().audit(package)
    }

    fn sweep(&self, project: &ProjectId) -> StoreResult<usize> {
        drop(self.held(|_| true)?);
        self.store().sweep(project)
    }

    fn scrub(&self) -> StoreResult<()> {
        self.store().scrub()
    }
}
