//! The store, which hands each call to a connection.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};

use rusqlite::Connection;
use uaix_core::ProjectId;
use uaix_core::store::{
    Commit, Erasure, IndexFolder, Outcome, PackageKey, PackageQuery, PackageSummary, Page, Preload,
    Progress, RevisionRef, Row, RowQuery, Snapshot, Store, StoreError, StoreResult, Target,
};

use crate::connection::{Readers, connect, in_snapshot, in_transaction, lock};
use crate::erase::Pass;
use crate::fault::{Fault, Result};
use crate::group::Queue;
use crate::schema::Format;
use crate::{SqliteOptions, audit, busy, cell, commit, erase, format_1, open, read};

/// A [`Store`] in a SQLite file.
///
/// Share one among threads. In WAL mode, which is the default, reads run beside each other and
/// beside a write.
pub struct SqliteStore {
    path: PathBuf,
    options: SqliteOptions,
    /// A file of the first format can be migrated at any time, by this process or another.
    opened_as: Format,
    readers: Readers,
    writer: Mutex<Connection>,
    /// How many writes wait for it. Reads must not keep taking it first.
    waiting: AtomicUsize,
    queue: Queue,
    index: IndexFolder,
    discards_index: bool,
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
        let opened_as = Format::of(&writer).map_err(|fault| fault.at(&path))?;
        // There is one index, by whichever link the file is reached.
        let mut index = path.canonicalize().unwrap_or(path.clone()).into_os_string();
        index.push("-index");
        Ok(Self {
            index: IndexFolder::new(index),
            discards_index: true,
            path,
            options: options.clone(),
            opened_as,
            readers: Readers::default(),
            writer: Mutex::new(writer),
            waiting: AtomicUsize::new(0),
            queue: Queue::default(),
        })
    }

    /// The folder of the store's search index. The caller takes over erasing from it. Until then, an
    /// erasure of memory discards the package's whole part of it.
    pub fn take_index_folder(&mut self) -> PathBuf {
        self.discards_index = false;
        self.index.root().to_owned()
    }

    /// The file's absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Gives the file's unused space back to the disk.
    ///
    /// It ends with `VACUUM`, so it holds up other writers, needs free space of twice the file's
    /// size, and rewrites the application's tables too.
    pub fn compact(&self) -> StoreResult<()> {
        let compact = || {
            let _other_writers = self.writer();
            // A connection keeps its temporary file until it closes.
            let db = open::writer(&self.path, &self.options)?;
            in_transaction(&db, || upgrade(&db).and_then(|()| cell::drop_free(&db)))?;
            Ok::<_, Fault>(db.execute_batch("VACUUM")?)
        };
        compact().map_err(|fault| fault.at(&self.path))?;
        self.empty_log()
    }

    /// Closes the store, and leaves it as one checked file that can be moved, or read from a medium
    /// that cannot be written. It fails if another connection has the file open.
    pub fn close(self) -> StoreResult<()> {
        let (path, timeout) = (self.path.clone(), self.options.busy_timeout);
        drop(self);
        let close = || open::stand_alone(&connect(&path, timeout)?);
        close().map_err(|fault| fault.at(&path))
    }

    pub(crate) fn empty_log(&self) -> StoreResult<()> {
        let timeout = self.options.busy_timeout;
        let attempt = || erase::empty_log(&mut self.writer(), timeout);
        busy::retry(timeout, attempt).map_err(|fault| fault.at(&self.path))
    }

    pub(crate) fn read<T>(&self, read: impl FnOnce(&Connection) -> Result<T>) -> StoreResult<T> {
        let connect = || connect(&self.path, self.options.busy_timeout);
        let result = self.readers.with(connect, read);
        result.map_err(|fault| fault.at(&self.path))
    }

    /// A load mostly comes before or after a commit, which needs the same pages. Only the writer's
    /// cache outlasts a commit, so it serves such a short read if it is free.
    fn read_by_writer<T>(&self, read: impl FnOnce(&Connection) -> Result<T>) -> StoreResult<T> {
        let is_wanted = self.waiting.load(Ordering::Relaxed) > 0;
        let free = (!is_wanted).then(|| self.writer.try_lock().ok()).flatten();
        // A rollback that failed would have left it showing what was never committed.
        match free.filter(|db| db.is_autocommit()) {
            Some(db) => read(&db).map_err(|fault| fault.at(&self.path)),
            None => self.read(read),
        }
    }

    fn writer(&self) -> MutexGuard<'_, Connection> {
        self.waiting.fetch_add(1, Ordering::Relaxed);
        let db = lock(&self.writer);
        self.waiting.fetch_sub(1, Ordering::Relaxed);
        db
    }

    pub(crate) fn write<T>(&self, write: impl FnOnce(&Connection) -> Result<T>) -> StoreResult<T> {
        let db = self.writer();
        let result = in_transaction(&db, || upgrade(&db).and_then(|()| write(&db)));
        result.map_err(|fault| fault.at(&self.path))
    }

    /// Only commits are held to `max_bytes`, so that a full store can still be erased from.
    fn write_capped<T>(&self, write: impl FnOnce(&Connection) -> Result<T>) -> StoreResult<T> {
        let Some(bytes) = self.options.max_bytes else {
            return self.write(write);
        };
        self.write(|db| {
            open::cap(db, bytes)?;
            let written = write(db);
            let lifted = open::cap(db, u64::MAX);
            written.and_then(|written| lifted.map(|()| written))
        })
    }
}

/// Comes before every write, since another process may have changed the format since the last.
fn upgrade(db: &Connection) -> Result<()> {
    match Format::of(db)? {
        Format::First => format_1::migrate(db),
        Format::Current => Ok(()),
    }
}

impl Store for SqliteStore {
    fn load(&self, package: &PackageKey, receipt: Option<&[u8]>) -> StoreResult<Option<Snapshot>> {
        self.read_by_writer(|db| read::load(db, package, receipt))
    }

    fn receipts(&self, package: &PackageKey, keys: &[Vec<u8>]) -> StoreResult<Vec<Option<Row>>> {
        let read = |db: &Connection| read::receipts(db, package, keys);
        self.read_by_writer(|db| in_snapshot(db, || read(db)))
    }

    fn preload(&self, package: &PackageKey) -> StoreResult<Option<Preload>> {
        self.read(|db| match self.opened_as {
            Format::Current => read::preload(db, package, Format::Current),
            Format::First => in_snapshot(db, || read::preload(db, package, Format::of(db)?)),
        })
    }

    fn revisions(
        &self,
        package: &PackageKey,
        wanted: &[RevisionRef],
    ) -> StoreResult<Vec<Option<Vec<u8>>>> {
        self.read(|db| in_snapshot(db, || read::revisions(db, package, wanted)))
    }

    fn rows(&self, package: &PackageKey, query: &RowQuery) -> StoreResult<Page<Row>> {
        self.read(|db| match query.keys.is_empty() {
            true => read::rows(db, package, query),
            false => in_snapshot(db, || read::keyed_rows(db, package, query)),
        })
    }

    fn packages(&self, query: &PackageQuery) -> StoreResult<Page<PackageSummary>> {
        self.read(|db| read::packages(db, query))
    }

    fn projects(&self, after: Option<&ProjectId>, limit: usize) -> StoreResult<Page<ProjectId>> {
        self.read(|db| in_snapshot(db, || read::projects(db, after, limit)))
    }

    fn commit(&self, commit: &Commit) -> StoreResult<Outcome> {
        self.queue.commit(commit, |group| {
            self.write_capped(|db| group.iter().map(|one| commit::apply(db, one)).collect())
        })
    }

    fn commit_all(&self, commits: &[Commit]) -> Progress {
        let progress = self.write_capped(|db| {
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

    fn erase_all(&self, erasures: &[Erasure]) -> StoreResult<()> {
        if self.discards_index {
            erasures
                .iter()
                .try_for_each(|one| self.index.discard(one))?;
        }
        let erase = |pass| {
            let mut rest = erasures;
            while !rest.is_empty() {
                rest = &rest[self.write(|db| erase::some(db, rest, pass))?..];
            }
            Ok::<_, StoreError>(())
        };
        if erasures.iter().any(|one| one.target == Target::Package) {
            erase(Pass::Contents)?;
            self.empty_log()?;
        }
        erase(Pass::Whole)?;
        // Also when nothing was left to delete: an earlier call may have failed just here.
        if self.options.compact_on_erase {
            self.compact()
        } else {
            self.empty_log()
        }
    }

    fn allows_borrowed_heads(&self) -> bool {
        true
    }

    fn audit(&self, package: &PackageKey) -> StoreResult<Vec<String>> {
        self.read(|db| in_snapshot(db, || audit::faults(db, package)))
    }

    fn scrub(&self) -> StoreResult<()> {
        self.empty_log()
    }

    fn compact(&self) -> StoreResult<()> {
        Self::compact(self)
    }
}

impl fmt::Debug for SqliteStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SqliteStore")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}
