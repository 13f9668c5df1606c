//! Deletes, and then removes the deleted bytes from the write-ahead log.

use std::ops::ControlFlow;
use std::time::Duration;

use rusqlite::Connection;
use uaix_core::store::{Erasure, Target};

use crate::fault::{Fault, Result};
use crate::{busy, read, schema};

/// The most rows of a package that one transaction deletes, so that other writers get their turn.
const BATCH: i64 = 4096;
/// How long one attempt to empty the log may keep other writers out.
const ATTEMPT: Duration = Duration::from_millis(100);

/// Does one transaction's worth of the erasures, and says how many it has finished.
pub(crate) fn some(db: &Connection, erasures: &[Erasure]) -> Result<usize> {
    let before = db.total_changes();
    for (finished, erasure) in erasures.iter().enumerate() {
        if db.total_changes() - before >= BATCH as u64 || step(db, erasure)?.is_continue() {
            return Ok(finished);
        }
    }
    Ok(erasures.len())
}

/// Does a bounded part of the erasure, and says whether there is more.
fn step(db: &Connection, erasure: &Erasure) -> Result<ControlFlow<()>> {
    let package = match read::find(db, &erasure.package)? {
        Some((package, version)) if version.incarnation == erasure.incarnation => package,
        _ => return Ok(ControlFlow::Break(())),
    };
    let mut delete = db.prepare_cached(
        "DELETE FROM uaix_items WHERE package = ?1 AND table_name = ?2 AND key = ?3",
    )?;
    match &erasure.target {
        Target::Package => return shrink_package(db, package),
        Target::Revisions(revisions) => {
            for revision in revisions {
                delete.execute((package, "", revision.number))?;
            }
        }
        Target::Rows(table, keys) => {
            for key in keys {
                delete.execute((package, table.as_str(), key))?;
            }
        }
    }
    Ok(ControlFlow::Break(()))
}

/// The package's own row goes last, in a transaction that finds nothing else left.
fn shrink_package(db: &Connection, package: i64) -> Result<ControlFlow<()>> {
    for table in ["uaix_slots", "uaix_items"] {
        let delete = format!(
            "DELETE FROM {table} WHERE id IN (SELECT id FROM {table} WHERE package = ?1 LIMIT ?2)"
        );
        if db.prepare_cached(&delete)?.execute((package, BATCH))? == BATCH as usize {
            return Ok(ControlFlow::Continue(()));
        }
    }
    db.execute("DELETE FROM uaix_packages WHERE id = ?1", [package])?;
    Ok(ControlFlow::Break(()))
}

pub(crate) fn vacuum(db: &Connection) -> Result<()> {
    schema::check_format(db)?;
    Ok(db.execute_batch("VACUUM")?)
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
