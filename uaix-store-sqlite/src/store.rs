//! The store, which hands each call to a connection.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rusqlite::Connection;
use uaix_core::store::{
    Commit, Erasure, Outcome, PackageKey, PackageQuery, PackageSummary, Page, Preload, Progress,
    RevisionRef, Row, RowQuery, Snapshot, Store, StoreResult,
};

use crate::connection::{Readers, connect, in_snapshot, in_transaction, lock};
use crate::fault::Result;
use crate::group::Queue;
use crate::{SqliteOptions, audit, busy, commit, erase, open, read, schema};

/// A [`Store`] in a SQLite file.
///
/// Share one among threads. In WAL mode, which is the default, reads run beside each other and
/// beside a write.
pub struct SqliteStore {
    path: PathBuf,
    options: SqliteOptions,
    readers: Readers,
    writer: Mutex<Connection>,
    queue: Queue,
}

impl SqliteStore {
    /// Opens the store at `path`, and creates its folder, file and tables if they are missing.
    ///
    /// `path` is never read as a URI, and `:memory:` is a file of that name.
    pub fn open(path: impl AsRef<Path>) -> StoreResult<Self> {
        Self::open_with(path, &SqliteOptions::new())
    }

    /// Opens the store at `path`. If there is none, it creates nothing and fails with
    /// [`NoStore`](uaix_core::store::StoreErrorKind::NoStore).
    pub fn open_existing(path: impl AsRef<Path>) -> StoreResult<Self> {
        Self::open_with(path, &SqliteOptions::new().create(false))
    }

    /// Opens the store at `path` as `options` say.
    pub fn open_with(path: impl AsRef<Path>, options: &SqliteOptions) -> StoreResult<Self> {
        let path = open::locate(path.as_ref(), options.create)?;
        let writer = open::writer(&path, options).map_err(|fault| fault.at(&path))?;
        Ok(Self {
            path,
            options: options.clone(),
            readers: Readers::default(),
            writer: Mutex::new(writer),
            queue: Queue::default(),
        })
    }

    /// The file's absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Rewrites the whole file, which gives its free space back and leaves no trace of anything
    /// erased.
    ///
    /// An erasure zeroes what it deletes, but a row that SQLite once moved between pages can have
    /// left an unreachable copy behind. This is `VACUUM`: it holds up other writers, needs free
    /// space of twice the file's size, and rewrites the application's tables too.
    pub fn compact(&self) -> StoreResult<()> {
        erase::vacuum(&lock(&self.writer)).map_err(|fault| fault.at(&self.path))?;
        self.empty_log()
    }

    fn empty_log(&self) -> StoreResult<()> {
        let timeout = self.options.busy_timeout;
        let attempt = || erase::empty_log(&mut lock(&self.writer), timeout);
        busy::retry(timeout, attempt).map_err(|fault| fault.at(&self.path))
    }

    fn read<T>(&self, read: impl FnOnce(&Connection) -> Result<T>) -> StoreResult<T> {
        let connect = || connect(&self.path, false, self.options.busy_timeout);
        let result = self.readers.with(connect, read);
        result.map_err(|fault| fault.at(&self.path))
    }

    fn write<T>(&self, write: impl FnOnce(&Connection) -> Result<T>) -> StoreResult<T> {
        let db = lock(&self.writer);
        let result = in_transaction(&db, || {
            // A newer release may have migrated the file since it was opened.
            schema::check_format(&db)?;
            write(&db)
        });
        result.map_err(|fault| fault.at(&self.path))
    }
}

impl Store for SqliteStore {
    fn load(&self, package: &PackageKey, receipt: Option<&[u8]>) -> StoreResult<Option<Snapshot>> {
        let load = |db: &Connection| read::load(db, package, receipt);
        // Asking for a receipt comes before a commit, which needs the same pages. Only the writer's
        // cache outlasts a commit, so it serves this read if it is free.
        if receipt.is_some()
            && let Ok(db) = self.writer.try_lock()
        {
            return load(&db).map_err(|fault| fault.at(&self.path));
        }
        self.read(load)
    }

    fn preload(&self, package: &PackageKey) -> StoreResult<Option<Preload>> {
        self.read(|db| read::preload(db, package))
    }

    fn revisions(
        &self,
        package: &PackageKey,
        wanted: &[RevisionRef],
    ) -> StoreResult<Vec<Option<Vec<u8>>>> {
        self.read(|db| read::revisions(db, package, wanted))
    }

    fn rows(&self, package: &PackageKey, query: &RowQuery) -> StoreResult<Page<Row>> {
        self.read(|db| read::rows(db, package, query))
    }

    fn packages(&self, query: &PackageQuery) -> StoreResult<Page<PackageSummary>> {
        self.read(|db| read::packages(db, query))
    }

    fn commit(&self, commit: &Commit) -> StoreResult<Outcome> {
        self.queue.commit(commit, |group| {
            self.write(|db| group.iter().map(|one| commit::apply(db, one)).collect())
        })
    }

    fn commit_all(&self, commits: &[Commit]) -> Progress {
        let progress = self.write(|db| {
            for (committed, commit) in commits.iter().enumerate() {
                match commit::apply(db, commit)? {
                    Outcome::Committed => {}
                    outcome => return Ok(Progress::new(committed, Ok(outcome))),
                }
            }
            Ok(Progress::new(commits.len(), Ok(Outcome::Committed)))
        });
        progress.unwrap_or_else(|error| Progress::new(0, Err(error)))
    }

    fn erase(&self, erasure: &Erasure) -> StoreResult<()> {
        self.erase_all(std::slice::from_ref(erasure))
    }

    fn erase_all(&self, mut erasures: &[Erasure]) -> StoreResult<()> {
        while !erasures.is_empty() {
            erasures = &erasures[self.write(|db| erase::some(db, erasures))?..];
        }
        // Also when nothing was left to delete: an earlier call may have failed just here.
        if self.options.compact_on_erase {
            self.compact()
        } else {
            self.empty_log()
        }
    }

    fn audit(&self, package: &PackageKey) -> StoreResult<Vec<String>> {
        self.read(|db| in_snapshot(db, || audit::faults(db, package)))
    }

    fn scrub(&self) -> StoreResult<()> {
        self.compact()
    }
}

impl fmt::Debug for SqliteStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SqliteStore")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}
