//! The queries.

use std::ops::Bound;

use rusqlite::{Connection, OptionalExtension, ToSql};
use uaix_core::store::{
    Direction, Incarnation, PackageFilter, PackageKey, PackageQuery, PackageSummary, Page, Preload,
    RevisionRef, Row, RowQuery, Snapshot, Table, Version,
};
use uaix_core::{Binding, PackageId, ProjectId, Sequence};

use crate::cell::Cell;
use crate::copies::Copies;
use crate::entry::Entry;
use crate::fault::{Fault, Result};
use crate::format_1;
use crate::schema::Format;

/// A page of rows ends once its values pass this size, whatever its limit.
const PAGE_BYTES: usize = 16 << 20;

/// The package's number in this file, and its version.
pub(crate) fn find(db: &Connection, key: &PackageKey) -> Result<Option<(i64, Version)>> {
    let mut select = db.prepare_cached(
        "SELECT sequence, incarnation, id FROM uaix_packages
         WHERE project = ?1 AND package_id = ?2",
    )?;
    let key = (key.project.as_str(), key.package.as_bytes());
    let found = select.query_row(key, |row| Ok((row.get(2)?, version(row)?)));
    Ok(found.optional()?)
}

/// The cell of a revision or row.
pub(crate) fn cell(
    db: &Connection,
    package: i64,
    table: &str,
    key: &dyn ToSql,
) -> Result<Option<Cell>> {
    let mut select = db.prepare_cached(
        "SELECT cell FROM uaix_keys WHERE package = ?1 AND table_name = ?2 AND key = ?3",
    )?;
    let found = select.query_row((package, table, key), |row| row.get(0));
    Ok(found.optional()?)
}

/// Gives `more` the package's number and snapshot. This statement stays open meanwhile, so whatever
/// `more` reads is of the same instant.
fn with_snapshot<T>(
    db: &Connection,
    key: &PackageKey,
    more: impl FnOnce(i64, Snapshot) -> Result<T>,
) -> Result<Option<T>> {
    let mut select = db.prepare_cached(
        "SELECT sequence, incarnation, state, id FROM uaix_packages
         WHERE project = ?1 AND package_id = ?2",
    )?;
    let mut packages = select.query((key.project.as_str(), key.package.as_bytes()))?;
    let Some(row) = packages.next()? else {
        return Ok(None);
    };
    more(row.get(3)?, Snapshot::new(version(row)?, row.get(2)?, None)).map(Some)
}

pub(crate) fn load(
    db: &Connection,
    key: &PackageKey,
    receipt: Option<&[u8]>,
) -> Result<Option<Snapshot>> {
    with_snapshot(db, key, |package, mut snapshot| {
        if let Some(key) = receipt {
            snapshot.receipt = receipt_at(db, package, key)?;
        }
        Ok(snapshot)
    })
}

/// The caller holds one state of the file.
pub(crate) fn receipts(
    db: &Connection,
    key: &PackageKey,
    keys: &[Vec<u8>],
) -> Result<Vec<Option<Row>>> {
    let Some((package, _)) = find(db, key)? else {
        return Ok(vec![None; keys.len()]);
    };
    (keys.iter().map(|key| receipt_at(db, package, key))).collect()
}

fn receipt_at(db: &Connection, package: i64, key: &[u8]) -> Result<Option<Row>> {
    let mut select = db.prepare_cached(
        "SELECT key, sequence, value FROM uaix_items
         WHERE package = ?1 AND table_name = ?2 AND key = ?3",
    )?;
    let table = Table::RECEIPTS;
    let key = (package, table.as_str(), key);
    Ok(select.query_row(key, stored_row).optional()?)
}

/// For the first format, the caller holds one state of the file.
pub(crate) fn preload(
    db: &Connection,
    key: &PackageKey,
    format: Format,
) -> Result<Option<Preload>> {
    let with = |snapshot, Copies(heads)| {
        let mut found = Preload::new(snapshot);
        found.heads = heads;
        Ok(found)
    };
    match format {
        Format::First => with_snapshot(db, key, |package, snapshot| {
            with(snapshot, format_1::copies(db, package)?)
        }),
        Format::Current => Entry::with(db, key, |entry, state| {
            let snapshot = Snapshot::new(entry.version, state.to_vec(), None);
            with(snapshot, entry.places.read(db)?)
        }),
    }
}

pub(crate) fn revision(db: &Connection, package: i64, number: u32) -> Result<Option<Vec<u8>>> {
    let mut select = db.prepare_cached(
        "SELECT value FROM uaix_items WHERE package = ?1 AND table_name = '' AND key = ?2",
    )?;
    let found = select.query_row((package, number), |row| row.get(0));
    Ok(found.optional()?)
}

/// The caller holds one state of the file.
pub(crate) fn revisions(
    db: &Connection,
    key: &PackageKey,
    wanted: &[RevisionRef],
) -> Result<Vec<Option<Vec<u8>>>> {
    let Some((package, _)) = find(db, key)? else {
        return Ok(vec![None; wanted.len()]);
    };
    (wanted.iter().map(|one| revision(db, package, one.number))).collect()
}

/// The rows of the query's [keys](RowQuery::keys).
pub(crate) fn keyed_rows(db: &Connection, key: &PackageKey, query: &RowQuery) -> Result<Page<Row>> {
    let Some((package, _)) = find(db, key)? else {
        return Ok(Page::new(Vec::new(), false));
    };
    let mut select = db.prepare_cached(
        "SELECT key, sequence, value FROM uaix_items WHERE package = ?1 AND table_name = ?2 AND key = ?3",
    )?;
    let (mut items, mut bytes) = (Vec::new(), 0);
    for wanted in &query.keys {
        if items.len() == query.limit || bytes >= PAGE_BYTES {
            return Ok(Page::new(items, true));
        }
        if let Some(row) = select
            .query((package, query.table.as_str(), wanted))?
            .next()?
        {
            let row = stored_row(row)?;
            bytes += row.value.len();
            items.push(row);
        }
    }
    Ok(Page::new(items, false))
}

pub(crate) fn rows(db: &Connection, key: &PackageKey, query: &RowQuery) -> Result<Page<Row>> {
    // A key with a zero byte added is the next key up, so every range is `from..before`.
    let next = |key: &[u8]| [key, &[0]].concat();
    let from = match &query.lower {
        Bound::Included(key) => key.clone(),
        Bound::Excluded(key) => next(key),
        Bound::Unbounded => Vec::new(),
    };
    let before = match &query.upper {
        Bound::Included(key) => Some(next(key)),
        Bound::Excluded(key) => Some(key.clone()),
        Bound::Unbounded => None,
    };
    let upper = match before {
        Some(_) => "r.key < ?5",
        None => "?5 IS NULL",
    };
    let order = match query.direction {
        Direction::Ascending => "ASC",
        Direction::Descending => "DESC",
    };
    let mut select = db.prepare_cached(&format!(
        "SELECT r.key, r.sequence, r.value FROM uaix_items AS r
         WHERE r.package = (SELECT id FROM uaix_packages WHERE project = ?1 AND package_id = ?2)
           AND r.table_name = ?3 AND r.key >= ?4 AND {upper}
         ORDER BY r.key {order}"
    ))?;
    let (project, package) = (key.project.as_str(), key.package.as_bytes());
    let mut rows = select.query((project, package, query.table.as_str(), from, before))?;
    let (mut items, mut bytes) = (Vec::new(), 0);
    while let Some(row) = rows.next()? {
        if items.len() == query.limit || bytes >= PAGE_BYTES {
            return Ok(Page::new(items, true));
        }
        let row = stored_row(row)?;
        bytes += row.value.len();
        items.push(row);
    }
    Ok(Page::new(items, false))
}

pub(crate) fn packages(db: &Connection, query: &PackageQuery) -> Result<Page<PackageSummary>> {
    let (after, binding);
    let (filter, argument): (_, &dyn ToSql) = match &query.filter {
        PackageFilter::After(id) => {
            after = id.as_ref().map_or(&[][..], |id| id.as_bytes());
            ("package_id > ?2 ORDER BY package_id", &after)
        }
        PackageFilter::Binding(name) => {
            binding = name.as_str();
            ("binding = ?2", &binding)
        }
    };
    let state = match query.state_bytes {
        0 => "NULL",
        _ => "state",
    };
    let mut select = db.prepare_cached(&format!(
        "SELECT sequence, incarnation, package_id, binding, hidden, {state} FROM uaix_packages
         WHERE project = ?1 AND {filter}"
    ))?;
    let mut rows = select.query((query.project.as_str(), argument))?;
    let mut items = Vec::new();
    while let Some(row) = rows.next()? {
        if items.len() == query.limit {
            return Ok(Page::new(items, true));
        }
        let id = PackageId::from_bytes(row.get(2)?);
        let binding = row.get_ref(3)?.as_str_or_null();
        let binding = binding
            .ok()
            .and_then(|name| name.map(Binding::new).transpose().ok());
        let binding = binding
            .ok_or_else(|| Fault::Damaged(format!("package {id} has an invalid binding")))?;
        let mut summary = PackageSummary::new(id, binding, version(row)?, row.get(4)?);
        let state = row.get_ref(5)?.as_blob().ok();
        summary.state = (state.filter(|state| state.len() < query.state_bytes)).map(Vec::from);
        items.push(summary);
    }
    Ok(Page::new(items, false))
}

/// It takes one step in the index for each project, however many packages that has.
pub(crate) fn projects(
    db: &Connection,
    after: Option<&ProjectId>,
    limit: usize,
) -> Result<Page<ProjectId>> {
    let mut select = db.prepare_cached(
        "SELECT project FROM uaix_packages WHERE project > ?1 ORDER BY project LIMIT 1",
    )?;
    let mut items = Vec::new();
    loop {
        let last = items.last().or(after).map_or("", ProjectId::as_str);
        let next: Option<String> = select.query_row([last], |row| row.get(0)).optional()?;
        let Some(next) = next.as_ref().filter(|_| items.len() < limit) else {
            return Ok(Page::new(items, next.is_some()));
        };
        let invalid = |_| Fault::Damaged("a package has an invalid project id".into());
        items.push(ProjectId::new(next).map_err(invalid)?);
    }
}

fn stored_row(row: &rusqlite::Row<'_>) -> rusqlite::Result<Row> {
    Ok(Row::new(row.get(0)?, sequence(row, 1)?, row.get(2)?))
}

/// The version in the first two columns.
pub(crate) fn version(row: &rusqlite::Row<'_>) -> rusqlite::Result<Version> {
    Ok(Version {
        sequence: sequence(row, 0)?,
        incarnation: Incarnation::new(row.get::<_, i64>(1)?.cast_unsigned()),
    })
}

fn sequence(row: &rusqlite::Row<'_>, column: usize) -> rusqlite::Result<Sequence> {
    Ok(Sequence::new(row.get::<_, i64>(column)?.cast_unsigned()))
}
