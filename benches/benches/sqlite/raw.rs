//! The floor: the same payloads in a plain table, with nothing verified or versioned.

use std::cell::Cell;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use uaix_benches::{RECORD_BYTES, pick, record, timed};
use uaix_core::{Digest, Dimension};

use crate::Result;

pub(crate) struct Raw {
    db: Connection,
    packages: usize,
    changes: Cell<u64>,
}

/// A connection that is as durable as the store's.
pub(crate) fn connect(path: &Path) -> Result<Connection> {
    let db = Connection::open(path)?;
    // As in the store: without it, SQLite may plan a statement again each time that it is bound.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")?;
    Ok(db)
}

impl Raw {
    pub(crate) fn new(path: &Path, packages: usize) -> Result<Self> {
        let mut db = connect(path)?;
        db.execute_batch(
            "CREATE TABLE documents (package INTEGER NOT NULL, path TEXT NOT NULL, body BLOB NOT NULL);
             CREATE INDEX documents_by_package ON documents (package);
             CREATE TABLE writes (package INTEGER NOT NULL, path TEXT NOT NULL, body BLOB NOT NULL);",
        )?;
        let transaction = db.transaction()?;
        for package in 0..packages {
            let mut insert =
                transaction.prepare_cached("INSERT INTO documents VALUES (?, ?, ?)")?;
            for (index, dimension) in Dimension::ALL.iter().enumerate() {
                insert.execute((
                    package as i64,
                    dimension.path().as_str(),
                    record(package + index),
                ))?;
            }
        }
        transaction.commit()?;
        db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
        Ok(Self {
            db,
            packages,
            changes: Cell::new(0),
        })
    }

    pub(crate) fn read(&self, call: usize) -> Duration {
        self.read_and(call, |_| {})
    }

    /// What no verified startup can do without.
    pub(crate) fn read_and_hash(&self, call: usize) -> Duration {
        self.read_and(call, |body| _ = std::hint::black_box(Digest::of(body)))
    }

    fn read_and(&self, call: usize, inspect: impl Fn(&[u8])) -> Duration {
        let select = "SELECT path, body FROM documents WHERE package = ?";
        let mut select = self.db.prepare_cached(select).unwrap();
        timed(|| {
            let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get(1)?));
            let rows = select.query_map([pick(call, self.packages) as i64], read);
            let rows: Vec<(String, Vec<u8>)> = rows.unwrap().map(|row| row.unwrap()).collect();
            assert_eq!(rows.len(), Dimension::ALL.len());
            rows.iter().for_each(|(_, body)| inspect(body));
            rows
        })
    }

    pub(crate) fn insert(&self, call: usize) -> Duration {
        let mut insert = self
            .db
            .prepare_cached("INSERT INTO writes VALUES (?, ?, ?)")
            .unwrap();
        let (path, body) = (Dimension::Voice.path(), record(call));
        timed(|| insert.execute((call as i64, path.as_str(), body)).unwrap())
    }

    /// Appends a payload for each call in one transaction, and changes three pages in place, as a
    /// write does: for its state, its head and its entries in the index. It decides nothing.
    pub(crate) fn change_pages(&self, calls: Range<usize>) -> Duration {
        let update = "UPDATE documents SET body = ? WHERE rowid = ?";
        let mut update = self.db.prepare_cached(update).unwrap();
        let mut time = timed(|| self.db.execute_batch("BEGIN IMMEDIATE").unwrap());
        for call in calls {
            let first = pick(call, self.packages) * Dimension::ALL.len() + 1;
            time += self.insert(call);
            for row in [first, first + 9, first + 18] {
                // At its old length, a row is overwritten where it is, but only if it differs.
                let change = self.changes.replace(self.changes.get() + 1);
                let body = change.to_le_bytes().repeat(RECORD_BYTES / 8);
                time += timed(|| assert_eq!(update.execute((body, row as i64)), Ok(1)));
            }
        }
        time + timed(|| self.db.execute_batch("COMMIT").unwrap())
    }
}
