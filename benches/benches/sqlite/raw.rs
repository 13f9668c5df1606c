//! The floor: the same payloads in a plain table, with nothing verified or versioned.

use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use uaix_benches::{pick, record, timed};
use uaix_core::Dimension;

use crate::Result;

pub(crate) struct Raw {
    db: Connection,
    packages: usize,
}

impl Raw {
    pub(crate) fn new(path: &Path, packages: usize) -> Result<Self> {
        let mut db = Connection::open(path)?;
        // As in the store: without it, SQLite may plan a statement again each time that it is bound.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
             CREATE TABLE documents (package INTEGER NOT NULL, path TEXT NOT NULL, body BLOB NOT NULL);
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
        Ok(Self { db, packages })
    }

    pub(crate) fn read(&self, call: usize) -> Duration {
        let select = "SELECT path, body FROM documents WHERE package = ?";
        let mut select = self.db.prepare_cached(select).unwrap();
        timed(|| {
            let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get(1)?));
            let rows = select.query_map([pick(call, self.packages) as i64], read);
            let rows: Vec<(String, Vec<u8>)> = rows.unwrap().map(|row| row.unwrap()).collect();
            assert_eq!(rows.len(), Dimension::ALL.len());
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
}
