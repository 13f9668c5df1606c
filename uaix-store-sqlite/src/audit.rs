//! Checks one package's second copies and indexes, which the engine cannot see.

use rusqlite::Connection;
use uaix_core::Digest;
use uaix_core::store::PackageKey;

use crate::fault::Result;
use crate::read;

/// Each takes the package's number and describes one fault a row.
///
/// In a join of a table with itself, `i` is read from an index alone and `t` from the table.
const CHECKS: [&str; 4] = [
    "SELECT 'the head at ' || s.path || CASE
         WHEN r.id IS NULL THEN ' is revision ' || s.number || ', which is not stored'
         WHEN r.path IS NOT s.path THEN ' is a revision of another path'
         ELSE ' has a second copy that differs from its revision' END
     FROM uaix_slots AS s
     LEFT JOIN uaix_items AS r ON r.package = ?1 AND r.table_name = '' AND r.key = s.number
     WHERE s.id BETWEEN ?1 << 32 AND (?1 << 32) + 4294967295
       AND (r.path IS NOT s.path OR s.copy IS NOT NULL AND s.copy IS NOT r.value)",
    "SELECT 'the index of heads lacks ' || t.path FROM uaix_slots AS t
     WHERE t.id BETWEEN ?1 << 32 AND (?1 << 32) + 4294967295
       AND t.id IS NOT (SELECT i.id FROM uaix_slots AS i INDEXED BY uaix_slots_by_path
                        WHERE i.package = ?1 AND i.path = t.path)",
    "SELECT CASE typeof(i.key)
         WHEN 'integer' THEN 'the index of revisions is wrong at number ' || i.key
         ELSE 'the index of table ' || i.table_name || ' is wrong at row ' || i.id END
     FROM uaix_items AS i INDEXED BY uaix_items_by_key
     LEFT JOIN uaix_items AS t NOT INDEXED ON t.id = i.id
     WHERE i.package = ?1
       AND (t.package IS NOT ?1 OR t.table_name IS NOT i.table_name OR t.key IS NOT i.key)",
    "SELECT 'the index of bindings lacks the package' FROM uaix_packages AS t
     WHERE t.id = ?1 AND t.binding IS NOT NULL
       AND t.id IS NOT (SELECT i.id FROM uaix_packages AS i INDEXED BY uaix_packages_by_binding
                        WHERE i.project = t.project AND i.binding = t.binding)",
];

/// Reads only this package, so that auditing all of them costs one pass over the file.
pub(crate) fn faults(db: &Connection, key: &PackageKey) -> Result<Vec<String>> {
    let Some((package, _)) = read::find(db, key)? else {
        return Ok(Vec::new());
    };
    let mut faults = Vec::new();
    for check in CHECKS {
        for fault in db
            .prepare_cached(check)?
            .query_map([package], |row| row.get(0))?
        {
            faults.push(fault?);
        }
    }
    let mut select = db.prepare_cached(
        "SELECT key, source_hash, value FROM uaix_items
         WHERE package = ?1 AND table_name = '' AND key < x''",
    )?;
    let mut revisions = select.query([package])?;
    while let Some(row) = revisions.next()? {
        let (hash, content) = (row.get_ref(1)?.as_blob(), row.get_ref(2)?.as_blob());
        if !matches!((hash, content), (Ok(hash), Ok(content)) if hash == Digest::of(content).as_bytes())
        {
            let number: u32 = row.get(0)?;
            faults.push(format!(
                "revision {number} does not have the hash stored beside it"
            ));
        }
    }
    Ok(faults)
}
