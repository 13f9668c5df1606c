//! A world on a store that can be watched and held up.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use uaix_core::store::{
    Commit, Erasure, MemoryStore, Outcome, PackageKey, PackageQuery, PackageSummary, Page,
    Progress, RevisionRef, Row, RowQuery, Snapshot, Store, StoreError, StoreErrorKind, StoreResult,
};
use uaix_core::{AdoptOptions, Engine, Package, Project, Result};
use uaix_game::{QueueFull, Reply, Template, Ticket, World, WorldOptions};
use uaix_memory::Query;

pub(crate) const MOOD: &str = ".uai/mood.uai";

#[derive(Default)]
pub(crate) struct Watched {
    inner: MemoryStore,
    /// Whoever holds it keeps every call waiting.
    pub(crate) gate: Mutex<()>,
    pub(crate) callers: Mutex<HashSet<ThreadId>>,
    pub(crate) transactions: AtomicUsize,
    pub(crate) panics: AtomicBool,
    pub(crate) withholds_files: AtomicBool,
}

impl Watched {
    fn enter(&self) -> &MemoryStore {
        self.callers.lock().unwrap().insert(thread::current().id());
        drop(self.gate.lock());
        assert!(!self.panics.load(Ordering::SeqCst), "the store has a bug");
        &self.inner
    }
}

impl Store for Watched {
    fn load(&self, key: &PackageKey, receipt: Option<&[u8]>) -> StoreResult<Option<Snapshot>> {
        self.enter().load(key, receipt)
    }

    fn revisions(
        &self,
        key: &PackageKey,
        wanted: &[RevisionRef],
    ) -> StoreResult<Vec<Option<Vec<u8>>>> {
        if self.withholds_files.load(Ordering::SeqCst) {
            return Err(StoreError::new(
                StoreErrorKind::Unavailable,
                "the line is down",
            ));
        }
        self.enter().revisions(key, wanted)
    }

    fn rows(&self, key: &PackageKey, query: &RowQuery) -> StoreResult<Page<Row>> {
        self.enter().rows(key, query)
    }

    fn packages(&self, query: &PackageQuery) -> StoreResult<Page<PackageSummary>> {
        self.enter().packages(query)
    }

    fn commit(&self, commit: &Commit) -> StoreResult<Outcome> {
        self.transactions.fetch_add(1, Ordering::SeqCst);
        self.enter().commit(commit)
    }

    fn commit_all(&self, commits: &[Commit]) -> Progress {
        self.transactions.fetch_add(1, Ordering::SeqCst);
        self.enter().commit_all(commits)
    }

    fn erase(&self, erasure: &Erasure) -> StoreResult<()> {
        self.enter().erase(erasure)
    }
}

pub(crate) fn guard(mood: &str) -> Template {
    let files = Package::from_files(
        [(MOOD, mood), (".uai/duty.uai", "The gate.")],
        &AdoptOptions::new(),
    );
    Template::new("guard", &files.unwrap()).unwrap()
}

/// A world that has the calm guard `ada`, with the project for another program to use.
pub(crate) fn open(options: WorldOptions) -> (World, Project, Arc<Watched>) {
    let store = Arc::new(Watched::default());
    let project = Engine::new(store.clone()).project("game").unwrap();
    project.spawn("ada", &guard("calm")).unwrap();
    (
        World::open_with(project.clone(), &options).unwrap(),
        project,
        store,
    )
}

/// Makes a call and waits for it.
pub(crate) fn now(
    world: &mut World,
    call: impl FnOnce(&mut World) -> Result<Ticket, QueueFull>,
) -> Result<Reply> {
    let ticket = call(world).unwrap();
    world.wait(ticket)
}

/// The code of each result that is due, or `ok`.
pub(crate) fn codes(world: &mut World) -> Vec<&'static str> {
    world.flush();
    let done = world.poll().into_iter();
    done.map(|done| done.result.map_or_else(|error| error.code(), |_| "ok"))
        .collect()
}

pub(crate) fn mood(world: &World, id: &str) -> String {
    world
        .persona(id)
        .unwrap()
        .get(MOOD)
        .unwrap()
        .text()
        .into_owned()
}

pub(crate) fn recalled(world: &mut World, id: &str, words: &str) -> Vec<String> {
    match now(world, |world| world.recall(id, Query::text(words))).unwrap() {
        Reply::Recalled(recall) => recall
            .hits
            .iter()
            .map(|hit| hit.text().unwrap().expose().into())
            .collect(),
        other => panic!("{other:?}"),
    }
}
