//! Finds or creates the store in a file.

use std::path::{self, Path, PathBuf};
use std::{fs, io};

use rusqlite::{Connection, MAIN_DB};
use uaix_core::store::{StoreError, StoreErrorKind, StoreResult};

use crate::connection::{connect, in_transaction};
use crate::fault::{self, Fault, Result};
use crate::{SqliteOptions, busy, schema};

/// The size to which a log that one large commit has stretched is cut back.
const LOG_BYTES: i64 = 16 << 20;

/// The absolute path of the file, with its folder made if the store may be created.
///
/// This never opens the file: on Unix, closing it would drop every lock that the process has on it.
pub(crate) fn locate(path: &Path, create: bool) -> StoreResult<PathBuf> {
    let path = path::absolute(path).map_err(|cause| StoreError::io(path, cause))?;
    match fs::metadata(&path) {
        Ok(found) if found.is_file() => Ok(path),
        Ok(_) => Err(fault::error(
            StoreErrorKind::Misconfigured,
            &path,
            "this is a folder or a device",
            "give the path of a file",
        )),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(StoreError::io(&path, cause)),
        Err(_) if !create => Err(Fault::NoStore.at(&path)),
        Err(_) => {
            if let Some(folder) = path.parent() {
                fs::create_dir_all(folder).map_err(|cause| StoreError::io(folder, cause))?;
            }
            Ok(path)
        }
    }
}

/// The connection that writes. It changes nothing in a file that it refuses.
pub(crate) fn writer(path: &Path, options: &SqliteOptions) -> Result<Connection> {
    let db = connect(path, options.create, options.busy_timeout)?;
    let exists = schema::exists(&db)?;
    if !exists && !options.create {
        return Err(Fault::NoStore);
    }
    if !options.keep_journal_mode && !db.is_readonly(MAIN_DB)? {
        // Of two connections that switch at once, one fails without waiting.
        busy::retry(options.busy_timeout, || {
            Ok(db.pragma_update(None, "journal_mode", "WAL")?)
        })?;
    }
    // Always on, since an overwritten state or copy would otherwise outlive a later erasure.
    db.pragma_update(None, "secure_delete", true)?;
    db.pragma_update(None, "journal_size_limit", LOG_BYTES)?;
    if !exists {
        in_transaction(&db, || schema::create(&db))?;
    }
    if let Some(bytes) = options.max_bytes {
        let page_size: u32 = db.pragma_query_value(None, "page_size", |row| row.get(0))?;
        // SQLite takes zero as no cap.
        let pages = (bytes / u64::from(page_size)).max(1);
        db.pragma_update(
            None,
            "max_page_count",
            u32::try_from(pages).unwrap_or(u32::MAX),
        )?;
    }
    Ok(db)
}

#[cfg(test)]
mod tests {
    use rusqlite::StatementStatus;

    use super::*;

    #[test]
    fn the_writer_syncs_every_commit() {
        let folder = tempfile::tempdir().unwrap();
        let db = writer(&folder.path().join("store.db"), &SqliteOptions::new()).unwrap();
        let setting = |name| db.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
        assert_eq!(
            (setting("synchronous"), setting("fullfsync")),
            (Ok(3), Ok(1))
        );
    }

    #[test]
    fn a_statement_is_planned_once() {
        let folder = tempfile::tempdir().unwrap();
        let db = writer(&folder.path().join("store.db"), &SqliteOptions::new()).unwrap();
        let sql = "SELECT value FROM uaix_items WHERE package = ?1 AND table_name > ?2";
        let mut select = db.prepare(sql).unwrap();
        for package in 0..3 {
            assert!(!select.exists((package, "log")).unwrap());
        }
        assert_eq!(select.get_status(StatementStatus::RePrepare), 0);
    }
}
