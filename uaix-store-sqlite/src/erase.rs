//! Zeroes what is erased, and then removes its old bytes from the write-ahead log.

use std::ops::ControlFlow;
use std::time::Duration;

use rusqlite::types::Value;
use rusqlite::{Connection, ToSql};
use uaix_core::store::{Erasure, Target};

use crate::cell::Cell;
use crate::copies::{Copies, Places};
use crate::entry::Entry;
use crate::fault::{Fault, Result};
use crate::{busy, read};

/// The most rows of a package that one transaction deletes, so that other writers get their turn.
const BATCH: u32 = 4096;
/// How long one attempt to empty the log may keep other writers out.
const ATTEMPT: Duration = Duration::from_millis(100);

/// How much of a package is erased.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    /// All but its own row and state. While those are there, the engine repeats the erasure.
    Contents,
    Whole,
}

/// Does one transaction's worth of the erasures, and says how many it has finished.
pub(crate) fn some(db: &Connection, erasures: &[Erasure], pass: Pass) -> Result<usize> {
    let before = db.total_changes();
    for (finished, erasure) in erasures.iter().enumerate() {
        if db.total_changes() - before >= u64::from(BATCH) || step(db, erasure, pass)?.is_continue()
        {
            return Ok(finished);
        }
    }
    Ok(erasures.len())
}

/// Does a bounded part of the erasure, and says whether there is more.
fn step(db: &Connection, erasure: &Erasure, pass: Pass) -> Result<ControlFlow<()>> {
    let package = match read::find(db, &erasure.package)? {
        Some((package, version)) if version.incarnation == erasure.incarnation => package,
        _ => return Ok(ControlFlow::Break(())),
    };
    match &erasure.target {
        Target::Package => {
            let clear = |places: &mut Places| places.store(db, package, &Copies::default());
            Entry::change_places(db, &erasure.package, clear)?;
            return shrink_package(db, package, pass);
        }
        Target::Revisions(revisions) => {
            Entry::change_places(db, &erasure.package, |places| places.renew(db, package))?;
            for revision in revisions {
                item(db, package, "", &revision.number)?;
            }
        }
        Target::Rows(table, keys) => {
            for key in keys {
                item(db, package, table.as_str(), key)?;
            }
        }
    }
    Ok(ControlFlow::Break(()))
}

/// Erases a revision or row, and says whether it was stored.
fn item(db: &Connection, package: i64, table: &str, key: &dyn ToSql) -> Result<bool> {
    let Some(cell) = read::cell(db, package, table, key)? else {
        return Ok(false);
    };
    cell.erase(db)?;
    db.prepare_cached("DELETE FROM uaix_keys WHERE package = ?1 AND table_name = ?2 AND key = ?3")?
        .execute((package, table, key))?;
    Ok(true)
}

/// The package's own row goes last, in a transaction that finds nothing else left.
fn shrink_package(db: &Connection, package: i64, pass: Pass) -> Result<ControlFlow<()>> {
    db.prepare_cached("DELETE FROM uaix_paths WHERE package = ?1")?
        .execute([package])?;
    let items: Vec<(String, Value)> = db
        .prepare_cached("SELECT table_name, key FROM uaix_keys WHERE package = ?1 LIMIT ?2")?
        .query_map((package, BATCH), |row| row.try_into())?
        .collect::<rusqlite::Result<_>>()?;
    for (table, key) in &items {
        if !item(db, package, table, key)? {
            return Err(Fault::Damaged("uaix_keys is out of order".into()));
        }
    }
    if items.len() == BATCH as usize {
        return Ok(ControlFlow::Continue(()));
    }
    if pass == Pass::Contents {
        return Ok(ControlFlow::Break(()));
    }
    let state: Cell = db
        .prepare_cached("DELETE FROM uaix_catalog WHERE id = ?1 RETURNING state")?
        .query_row([package], |row| row.get(0))?;
    state.erase(db)?;
    Ok(ControlFlow::Break(()))
}

/// Moves the zeroed pages into the file and cuts the log, which holds their old bytes, to nothing.
/// Outside WAL mode it does nothing.
pub(crate) fn empty_log(db: &mut Connection, timeout: Duration) -> Result<()> {
    busy::wait_up_to(db, timeout.min(ATTEMPT))?;
    let is_blocked = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
    busy::wait_up_to(db, timeout)?;
    if is_blocked? {
        return Err(Fault::LogInUse);
    }
    Ok(())
}
