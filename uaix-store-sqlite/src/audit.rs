//! Checks one package's second copies, cells and indexes, which the engine cannot see.

use rusqlite::Connection;
use uaix_core::store::PackageKey;

use crate::fault::Result;
use crate::read;
use crate::schema::Format;

/// Each takes the package's number and describes one fault a row.
const CHECKS: [&str; 3] = [
    "SELECT 'the head at ' || h.path || ' is revision ' || h.number || ', which is not stored'
     FROM uaix_paths AS h
     LEFT JOIN uaix_keys AS k ON k.package = ?1 AND k.table_name = '' AND k.key = +h.number
     WHERE h.package = ?1 AND k.cell IS NULL",
    "SELECT 'cell ' || used.cell || CASE WHEN c.id IS NULL THEN ' is missing'
                                         ELSE ' is in use and listed as free' END
     FROM (SELECT cell FROM uaix_keys WHERE package = ?1
           UNION ALL SELECT state FROM uaix_catalog WHERE id = ?1
           UNION ALL SELECT copies FROM uaix_catalog WHERE id = ?1 AND copies IS NOT NULL) AS used
     LEFT JOIN uaix_cells AS c ON c.id = used.cell
     WHERE c.id IS NULL
        OR EXISTS (SELECT 1 FROM uaix_free WHERE size = length(c.room) AND cell = c.id)",
    // `i` is read from the index alone, and `t` from the table.
    "SELECT 'the index of bindings lacks the package' FROM uaix_catalog AS t
     WHERE t.id = ?1 AND t.binding IS NOT NULL
       AND t.id IS NOT (SELECT i.id FROM uaix_catalog AS i INDEXED BY uaix_catalog_by_binding
                        WHERE i.project = t.project AND i.binding = t.binding)",
];

/// Reads only this package, so that auditing all of them costs one pass over the file.
pub(crate) fn faults(db: &Connection, key: &PackageKey) -> Result<Vec<String>> {
    let Some((package, _)) = read::find(db, key)? else {
        return Ok(Vec::new());
    };
    let format = Format::of(db)?;
    let checks = match format {
        Format::First => &[][..],
        Format::Current => &CHECKS,
    };
    let mut faults = Vec::new();
    for check in checks {
        let mut select = db.prepare_cached(check)?;
        for fault in select.query_map([package], |row| row.get(0))? {
            faults.push(fault?);
        }
    }
    let found = read::preload(db, key, format)?;
    for copy in found.into_iter().flat_map(|found| found.heads) {
        let number = copy.number();
        if read::revision(db, package, number)?.is_none_or(|bytes| bytes != copy.content()[..]) {
            faults.push(format!("revision {number} differs from its second copy"));
        }
    }
    Ok(faults)
}
