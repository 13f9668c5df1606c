//! The first format, which is read as it is, and migrated by the first write.

use rusqlite::Connection;
use uaix_core::Sequence;
use uaix_core::store::{HeadBytes, Preload};

use crate::cell::{Cell, Value};
use crate::copies::{COPY_BYTES, Copies, Places};
use crate::fault::Result;
use crate::schema::{self, Format};

/// The copies of a package's small heads.
pub(crate) fn copies(db: &Connection, package: i64) -> Result<Copies> {
    let mut select = db.prepare_cached(
        "SELECT number, copy FROM uaix_slots
         WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 4294967295 AND copy IS NOT NULL",
    )?;
    let copies = select.query_map([package], head)?.take(Preload::HEADS);
    Ok(Copies(copies.collect::<rusqlite::Result<_>>()?))
}

/// Moves everything to the current format, inside the caller's transaction.
///
/// Dropping the old tables zeroes their pages whole, with whatever earlier erasures left in them.
/// So it needs no `VACUUM`, and leaves the application's tables alone.
pub(crate) fn migrate(db: &Connection) -> Result<()> {
    db.execute_batch(schema::TABLES)?;
    db.execute_batch(
        "INSERT INTO uaix_catalog (id, project, package_id, binding, incarnation, hidden)
             SELECT id, project, package_id, binding, incarnation, hidden FROM uaix_packages;
         INSERT INTO uaix_paths
             SELECT s.package, s.path, s.number, s.state, r.record_id, r.revision_id, r.parent_id,
                    r.sort_key, r.required, r.media_type, r.sensitivity, r.source_hash
             FROM uaix_slots AS s CROSS JOIN uaix_items AS r
                 ON r.package = s.package AND r.table_name = '' AND r.key = +s.number;
         DROP VIEW IF EXISTS uaix_heads;
         DROP TABLE uaix_slots;",
    )?;
    move_packages(db)?;
    db.execute_batch("DROP TABLE uaix_packages; DROP INDEX uaix_items_by_key;")?;
    move_items(db)?;
    db.execute_batch("DROP TABLE uaix_items")?;
    db.execute_batch(schema::VIEWS)?;
    db.execute("UPDATE uaix_format SET version = ?1", [Format::CURRENT])?;
    Ok(())
}

fn move_packages(db: &Connection) -> Result<()> {
    let mut select = db.prepare("SELECT sequence, state, id FROM uaix_packages")?;
    let mut update = db.prepare("UPDATE uaix_catalog SET state = ?2 WHERE id = ?1")?;
    let mut small_heads = db.prepare(
        "SELECT h.number, r.value FROM uaix_paths AS h CROSS JOIN uaix_items AS r
             ON r.package = h.package AND r.table_name = '' AND r.key = +h.number
         WHERE h.package = ?1 AND length(r.value) <= ?2",
    )?;
    let mut packages = select.query([])?;
    while let Some(row) = packages.next()? {
        let package: i64 = row.get(2)?;
        update.execute((package, Cell::renew(db, None, value(row)?)?))?;
        let heads = small_heads.query_map((package, COPY_BYTES as u32), head)?;
        let heads = heads
            .take(Preload::HEADS)
            .collect::<rusqlite::Result<_>>()?;
        Places::default().store(db, package, &Copies(heads))?;
    }
    Ok(())
}

/// Each item is deleted once it has moved, so that the next ones can take its pages.
fn move_items(db: &Connection) -> Result<()> {
    let mut select = db.prepare("SELECT coalesce(sequence, 0), value, id FROM uaix_items")?;
    let mut insert = db.prepare(
        "INSERT INTO uaix_keys SELECT package, table_name, key, ?2 FROM uaix_items WHERE id = ?1",
    )?;
    let mut delete = db.prepare("DELETE FROM uaix_items WHERE id = ?1")?;
    let mut items = select.query([])?;
    while let Some(row) = items.next()? {
        let id: i64 = row.get(2)?;
        insert.execute((id, Cell::new(db, value(row)?)?))?;
        delete.execute([id])?;
    }
    Ok(())
}

/// The sequence number and bytes in the first two columns.
fn value<'r>(row: &'r rusqlite::Row<'_>) -> rusqlite::Result<Value<'r>> {
    let sequence = Sequence::new(row.get::<_, i64>(0)?.cast_unsigned());
    Ok(Value::new(sequence, row.get_ref(1)?.as_bytes()?))
}

fn head(row: &rusqlite::Row<'_>) -> rusqlite::Result<HeadBytes> {
    Ok(HeadBytes::new(
        row.get(0)?,
        row.get_ref(1)?.as_bytes()?.to_vec(),
    ))
}
