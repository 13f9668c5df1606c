//! The floor that the layout sets: a call's reads and rows, as plain statements to a copy of the
//! store's own file. Nothing is decoded or decided, so the copy is no sound store afterwards.

use std::hint::black_box;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ToSql};
use uaix_benches::{RECORD_BYTES, pick, record, timed};
use uaix_core::{Digest, Dimension, PackageId};

use crate::stock::Stock;
use crate::{Result, raw};

/// The rows that a write adds beside its payload: their tables, and the lengths of their values.
const WRITE_ROWS: [(&str, usize); 2] = [("log", 380), ("receipts", 222)];
/// Those that a short note adds.
const NOTE_ROWS: [(&str, usize); 2] = [("memory/long-term", 118), ("receipts", 52)];
/// Each copy of a head follows its number and its length.
const COPY_BYTES: usize = 8 + RECORD_BYTES;

pub(crate) struct Tables {
    db: Connection,
    packages: Vec<PackageId>,
}

/// A package's row of the catalog, with the cell of its state.
struct State {
    package: i64,
    copies: i64,
    cell: i64,
    sequence: i64,
    room: Vec<u8>,
}

impl Tables {
    /// Copies the file of `stock` to `path`, with every page as it is.
    pub(crate) fn copy_of(stock: &Stock, path: &Path) -> Result<Self> {
        Connection::open(stock.path())?.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")?;
        std::fs::copy(stock.path(), path)?;
        std::fs::File::open(path)?.sync_all()?;
        Ok(Self {
            db: raw::connect(path)?,
            packages: Vec::from_iter(stock.members.iter().map(|member| member.package.id())),
        })
    }

    /// Reads a state and the copies of the heads, and hashes them where they lie.
    pub(crate) fn boot(&self, call: usize) -> Duration {
        let select = "SELECT room FROM uaix_cells WHERE id = ?";
        let mut select = self.db.prepare_cached(select).unwrap();
        timed(|| {
            let state = self.state(call);
            black_box(Digest::of(&state.room));
            let hash = |row: &rusqlite::Row<'_>| {
                let copies = row.get_ref(0)?.as_blob()?.chunks_exact(COPY_BYTES);
                assert_eq!(copies.len(), Dimension::ALL.len());
                copies.for_each(|copy| _ = black_box(Digest::of(copy)));
                Ok(())
            };
            select.query_row([state.copies], hash).unwrap();
        })
    }

    /// Reads each call's state, and then makes all of their writes in one transaction.
    pub(crate) fn write(&self, calls: Range<usize>) -> Duration {
        let update = "UPDATE uaix_paths SET number = ?3, parent_id = revision_id
                      WHERE package = ?1 AND path = ?2";
        let mut update = self.db.prepare_cached(update).unwrap();
        let (path, body) = (Dimension::Voice.path(), record(calls.start));
        timed(|| {
            let states = Vec::from_iter(calls.map(|call| self.state(call)));
            self.run("BEGIN IMMEDIATE");
            for state in states {
                let number = Dimension::ALL.len() as i64 + (state.sequence & i64::MAX);
                self.append(&state, "", &number, &body);
                let head = (state.package, path.as_str(), number);
                assert_eq!(update.execute(head), Ok(1));
                self.advance(state, WRITE_ROWS);
            }
            self.run("COMMIT");
        })
    }

    pub(crate) fn note(&self, call: usize) -> Duration {
        timed(|| {
            let state = self.state(call);
            self.run("BEGIN IMMEDIATE");
            self.advance(state, NOTE_ROWS);
            self.run("COMMIT");
        })
    }

    fn run(&self, sql: &str) {
        self.db.prepare_cached(sql).unwrap().execute([]).unwrap();
    }

    fn state(&self, call: usize) -> State {
        let select = "SELECT p.id, p.copies, c.id, c.sequence, c.room
                      FROM uaix_catalog AS p JOIN uaix_cells AS c ON c.id = p.state
                      WHERE p.project = 'bench' AND p.package_id = ?";
        let mut select = self.db.prepare_cached(select).unwrap();
        let id = self.packages[pick(call, self.packages.len())];
        let found = select.query_row([id.as_bytes()], |row| row.try_into());
        let (package, copies, cell, sequence, room) = found.unwrap();
        State {
            package,
            copies,
            cell,
            sequence,
            room,
        }
    }

    fn append(&self, state: &State, table: &str, key: &dyn ToSql, value: &[u8]) {
        let cell = "INSERT INTO uaix_cells (sequence, length, room) VALUES (?1, length(?2), ?2)";
        let mut cell = self.db.prepare_cached(cell).unwrap();
        let cell = cell.insert((state.sequence, value)).unwrap();
        let insert = "INSERT INTO uaix_keys VALUES (?, ?, ?, ?)";
        let mut insert = self.db.prepare_cached(insert).unwrap();
        insert.execute((state.package, table, key, cell)).unwrap();
    }

    /// Adds the rows, and overwrites the state if nobody else has.
    fn advance(&self, mut state: State, rows: [(&str, usize); 2]) {
        let key = i128::from(state.sequence).to_be_bytes();
        for (table, length) in rows {
            self.append(&state, table, &key, &vec![1; length]);
        }
        state.room.rotate_left(1);
        let swap = "UPDATE uaix_cells SET sequence = ?2 + 1, room = ?3
                    WHERE id = ?1 AND sequence = ?2";
        let mut swap = self.db.prepare_cached(swap).unwrap();
        let swapped = swap.execute((state.cell, state.sequence, state.room));
        assert_eq!(swapped, Ok(1));
    }
}
