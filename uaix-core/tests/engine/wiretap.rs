//! A store that a test can break, tamper with, and interrupt at a chosen call.

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;

use uaix_core::store::{
    Commit, Erasure, HandEdit, MemoryStore, Outcome, PackageKey, PackageQuery, PackageSummary,
    Page, RevisionRef, Row, RowQuery, Snapshot, Store, StoreError, StoreErrorKind, StoreResult,
    Table,
};
use uaix_core::{Sequence, StoredPackage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Call {
    Load,
    Revisions,
    Rows,
    Packages,
    Commit,
    Erase,
    Scrub,
}

/// What becomes of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// It fails, and says that it had no effect.
    Refused,
    /// It has no effect, and its caller cannot know that.
    RequestLost,
    /// It has its effect, and fails.
    ReplyLost,
}

#[derive(Default)]
struct Plan {
    /// After how many more calls which fault comes, and whether every call fails from then on.
    fault: Option<(usize, Fault, bool)>,
    is_down: bool,
    before: HashMap<Call, Box<dyn FnOnce() + Send>>,
    always_stale: bool,
    flipped: Option<Call>,
}

#[derive(Default)]
pub(crate) struct Wiretap {
    pub(crate) inner: MemoryStore,
    plan: Mutex<Plan>,
    /// Every commit that has been applied.
    pub(crate) commits: Mutex<Vec<Commit>>,
    /// What it reports for every package.
    pub(crate) hand_edits: Mutex<Vec<HandEdit>>,
}

impl Wiretap {
    /// Lets `skipped` calls pass and fails the next. With `stays_down`, all later ones fail too.
    pub(crate) fn fail(&self, skipped: usize, fault: Fault, stays_down: bool) {
        self.plan.lock().unwrap().fault = Some((skipped, fault, stays_down));
    }

    /// Ends every fault, and says whether the planned one came.
    pub(crate) fn heal(&self) -> bool {
        std::mem::take(&mut *self.plan.lock().unwrap())
            .fault
            .is_none()
    }

    /// Runs `interloper` just before the next such call.
    pub(crate) fn before(&self, call: Call, interloper: impl FnOnce() + Send + 'static) {
        self.plan
            .lock()
            .unwrap()
            .before
            .insert(call, Box::new(interloper));
    }

    pub(crate) fn lose_every_race(&self) {
        self.plan.lock().unwrap().always_stale = true;
    }

    /// Flips a bit in all that such calls return.
    pub(crate) fn flip(&self, call: Call) {
        self.plan.lock().unwrap().flipped = Some(call);
    }

    pub(crate) fn commit_count(&self) -> usize {
        self.commits.lock().unwrap().len()
    }

    /// All the bytes that the store still has of any package, by whether they are a revision's.
    pub(crate) fn stored(&self) -> (Vec<Vec<u8>>, Vec<Vec<u8>>) {
        let commits = self.commits.lock().unwrap();
        let (mut revisions, mut rest) = (Vec::new(), Vec::new());
        let wanted = commits
            .iter()
            .flat_map(|c| c.revisions.iter().map(|new| (&c.package, new.reference())));
        for (key, reference) in wanted.collect::<BTreeSet<_>>() {
            revisions.extend(self.inner.revisions(key, &[reference]).unwrap().remove(0));
        }
        let tables = commits
            .iter()
            .flat_map(|c| c.rows.iter().map(|new| (&c.package, &new.table)));
        for (key, table) in tables.collect::<BTreeSet<_>>() {
            rest.extend(
                self.table(key, table.as_str())
                    .into_iter()
                    .map(|row| row.value),
            );
        }
        for key in commits
            .iter()
            .map(|commit| &commit.package)
            .collect::<BTreeSet<_>>()
        {
            rest.extend(
                self.inner
                    .load(key, None)
                    .unwrap()
                    .map(|snapshot| snapshot.state),
            );
        }
        (revisions, rest)
    }

    pub(crate) fn holds(&self, needle: impl AsRef<[u8]>) -> bool {
        let (revisions, rest) = self.stored();
        revisions
            .iter()
            .chain(&rest)
            .any(|bytes| crate::fixture::contains(bytes, needle.as_ref()))
    }

    pub(crate) fn table(&self, key: &PackageKey, table: &str) -> Vec<Row> {
        self.inner
            .rows(key, &RowQuery::new(Table::new(table), usize::MAX))
            .unwrap()
            .items
    }

    /// Changes what is stored behind the engine's back, at the same version.
    pub(crate) fn tamper(&self, package: &StoredPackage, change: impl FnOnce(&mut Commit)) {
        let key = package.store_key().clone();
        let now = self.inner.load(&key, None).unwrap().unwrap();
        let mut commit = Commit::new(key, Some(now.version), now.version, now.state);
        commit.binding = Some(package.binding().clone());
        change(&mut commit);
        assert_eq!(self.inner.commit(&commit).unwrap(), Outcome::Committed);
    }

    pub(crate) fn sequence(&self, package: &StoredPackage) -> Sequence {
        self.inner
            .load(package.store_key(), None)
            .unwrap()
            .unwrap()
            .version
            .sequence
    }

    fn call<T>(&self, call: Call, work: impl FnOnce() -> StoreResult<T>) -> StoreResult<T> {
        let interloper = self.plan.lock().unwrap().before.remove(&call);
        interloper.into_iter().for_each(|interloper| interloper());
        let mut plan = self.plan.lock().unwrap();
        let fault = match &mut plan.fault {
            Some((0, fault, stays_down)) => {
                let fault = *fault;
                (plan.is_down, plan.fault) = (*stays_down, None);
                Some(fault)
            }
            Some((skipped, ..)) => {
                *skipped -= 1;
                None
            }
            None => plan.is_down.then_some(Fault::Refused),
        };
        drop(plan);
        let error = StoreError::new(StoreErrorKind::Unavailable, "the line is down");
        match fault {
            None => work(),
            Some(Fault::Refused) => Err(error),
            Some(Fault::RequestLost) => Err(error.maybe_applied()),
            Some(Fault::ReplyLost) => work().and(Err(error.maybe_applied())),
        }
    }

    fn spoil<'b>(&self, call: Call, found: impl IntoIterator<Item = &'b mut Vec<u8>>) {
        if self.plan.lock().unwrap().flipped == Some(call) {
            for bytes in found.into_iter().filter(|bytes| !bytes.is_empty()) {
                let middle = bytes.len() / 2;
                bytes[middle] ^= 1;
            }
        }
    }
}

impl Store for Wiretap {
    fn load(&self, key: &PackageKey, receipt: Option<&[u8]>) -> StoreResult<Option<Snapshot>> {
        let mut found = self.call(Call::Load, || self.inner.load(key, receipt))?;
        self.spoil(
            Call::Load,
            found.iter_mut().map(|snapshot| &mut snapshot.state),
        );
        Ok(found)
    }

    fn revisions(
        &self,
        key: &PackageKey,
        wanted: &[RevisionRef],
    ) -> StoreResult<Vec<Option<Vec<u8>>>> {
        let mut found = self.call(Call::Revisions, || self.inner.revisions(key, wanted))?;
        self.spoil(Call::Revisions, found.iter_mut().flatten());
        Ok(found)
    }

    fn rows(&self, key: &PackageKey, query: &RowQuery) -> StoreResult<Page<Row>> {
        let mut page = self.call(Call::Rows, || self.inner.rows(key, query))?;
        self.spoil(Call::Rows, page.items.iter_mut().map(|row| &mut row.value));
        Ok(page)
    }

    fn packages(&self, query: &PackageQuery) -> StoreResult<Page<PackageSummary>> {
        self.call(Call::Packages, || self.inner.packages(query))
    }

    fn commit(&self, commit: &Commit) -> StoreResult<Outcome> {
        self.call(Call::Commit, || {
            if self.plan.lock().unwrap().always_stale {
                return Ok(Outcome::Stale);
            }
            let outcome = self.inner.commit(commit)?;
            if outcome == Outcome::Committed {
                self.commits.lock().unwrap().push(commit.clone());
            }
            Ok(outcome)
        })
    }

    fn erase(&self, erasure: &Erasure) -> StoreResult<()> {
        self.call(Call::Erase, || self.inner.erase(erasure))
    }

    fn hand_edits(&self, _: &PackageKey) -> StoreResult<Vec<HandEdit>> {
        Ok(self.hand_edits.lock().unwrap().clone())
    }

    fn scrub(&self) -> StoreResult<()> {
        self.call(Call::Scrub, || self.inner.scrub())
    }
}
