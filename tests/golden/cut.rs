//! A store that is cut off after some writes, as by a crash.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use uaix_core::store::{
    Commit, Erasure, Outcome, PackageKey, PackageQuery, PackageSummary, Page, RevisionRef, Row,
    RowQuery, Snapshot, Store, StoreError, StoreErrorKind, StoreResult,
};

pub(crate) struct Cut {
    store: Arc<dyn Store>,
    writes_left: AtomicUsize,
}

impl Cut {
    pub(crate) fn after(writes: usize, store: Arc<dyn Store>) -> Self {
        let writes_left = AtomicUsize::new(writes);
        Self { store, writes_left }
    }

    fn for_writing(&self) -> StoreResult<&dyn Store> {
        let one_less = |left: usize| left.checked_sub(1);
        let left = &self.writes_left;
        match left.fetch_update(Ordering::SeqCst, Ordering::SeqCst, one_less) {
            Ok(_) => Ok(&*self.store),
            Err(_) => Err(StoreError::new(StoreErrorKind::Denied, "cut off")),
        }
    }
}

impl Store for Cut {
    fn load(&self, package: &PackageKey, receipt: Option<&[u8]>) -> StoreResult<Option<Snapshot>> {
        self.store.load(package, receipt)
    }

    fn revisions(
        &self,
        package: &PackageKey,
        wanted: &[RevisionRef],
    ) -> StoreResult<Vec<Option<Vec<u8>>>> {
        self.store.revisions(package, wanted)
    }

    fn rows(&self, package: &PackageKey, query: &RowQuery) -> StoreResult<Page<Row>> {
        self.store.rows(package, query)
    }

    fn packages(&self, query: &PackageQuery) -> StoreResult<Page<PackageSummary>> {
        self.store.packages(query)
    }

    fn commit(&self, commit: &Commit) -> StoreResult<Outcome> {
        self.for_writing()?.commit(commit)
    }

    fn erase(&self, erasure: &Erasure) -> StoreResult<()> {
        self.for_writing()?.erase(erasure)
    }
}
