//! The queries.

use std::ops::Bound;

use rusqlite::{Connection, OptionalExtension, params};
use uaix_core::store::{
    Direction, HeadBytes, Incarnation, PackageFilter, PackageKey, PackageQuery, PackageSummary,
    Page, Preload, RevisionRef, Row, RowQuery, Snapshot, Table, Version,
};
use uaix_core::{Binding, PackageId, Sequence};

use crate::connection::in_snapshot;
use crate::fault::{Fault, Result};

/// A page of rows ends once its values pass this size, whatever its limit.
const PAGE_BYTES: usize = 16 << 20;
/// Fewer revisions than this are quicker to look up than to scan for.
const SCAN_FROM: usize = 4;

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

pub(crate) fn load(
    db: &Connection,
    key: &PackageKey,
    receipt: Option<&[u8]>,
) -> Result<Option<Snapshot>> {
    // One statement, and so one instant.
    let mut select = db.prepare_cached(
        "SELECT p.sequence, p.incarnation, p.state, r.key, r.sequence, r.value
         FROM uaix_packages AS p
         LEFT JOIN uaix_items AS r ON r.package = p.id AND r.table_name = ?3 AND r.key = ?4
         WHERE p.project = ?1 AND p.package_id = ?2",
    )?;
    let (project, package) = (key.project.as_str(), key.package.as_bytes());
    let found = select.query_row(
        params![project, package, Table::RECEIPTS.as_str(), receipt],
        |row| {
            let receipt = match row.get(3)? {
                Some(key) => Some(Row::new(key, sequence(row, 4)?, row.get(5)?)),
                None => None,
            };
            Ok(Snapshot::new(version(row)?, row.get(2)?, receipt))
        },
    );
    Ok(found.optional()?)
}

/// The state and the first slots, from one instant: the first statement stays open for the second.
pub(crate) fn preload(db: &Connection, key: &PackageKey) -> Result<Option<Preload>> {
    let mut select = db.prepare_cached(
        "SELECT sequence, incarnation, state, id FROM uaix_packages
         WHERE project = ?1 AND package_id = ?2",
    )?;
    let mut packages = select.query((key.project.as_str(), key.package.as_bytes()))?;
    let Some(package) = packages.next()? else {
        return Ok(None);
    };
    let mut found = Preload::new(Snapshot::new(version(package)?, package.get(2)?, None));
    let mut select = db.prepare_cached(
        "SELECT number, copy FROM uaix_slots WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 4294967295",
    )?;
    let mut slots = select.query([package.get::<_, i64>(3)?])?;
    found.heads.reserve(Preload::HEADS / 2);
    for _ in 0..Preload::HEADS {
        let Some(slot) = slots.next()? else { break };
        if let Some(copy) = slot.get::<_, Option<Vec<u8>>>(1)? {
            found.heads.push(HeadBytes::new(slot.get(0)?, copy));
        }
    }
    Ok(Some(found))
}

pub(crate) fn revisions(
    db: &Connection,
    key: &PackageKey,
    wanted: &[RevisionRef],
) -> Result<Vec<Option<Vec<u8>>>> {
    let mut found = vec![None; wanted.len()];
    if wanted.len() >= SCAN_FROM {
        scan_heads(db, key, wanted, &mut found)?;
    }
    if found.iter().all(Option::is_some) {
        return Ok(found);
    }
    in_snapshot(db, || {
        let mut select = db.prepare_cached(
            "SELECT r.value FROM uaix_packages AS p
             CROSS JOIN uaix_items AS r ON r.package = p.id AND r.table_name = '' AND r.key = ?3
             WHERE p.project = ?1 AND p.package_id = ?2",
        )?;
        for (wanted, bytes) in wanted.iter().zip(&mut found) {
            if bytes.is_none() {
                let key = (key.project.as_str(), key.package.as_bytes(), wanted.number);
                *bytes = select.query_row(key, |row| row.get(0)).optional()?;
            }
        }
        Ok(found)
    })
}

/// Fills in what the copies of the heads can. It gives up early in a package that has far more
/// heads than are wanted.
fn scan_heads(
    db: &Connection,
    key: &PackageKey,
    wanted: &[RevisionRef],
    found: &mut [Option<Vec<u8>>],
) -> Result<()> {
    let mut places: Vec<_> = wanted.iter().map(|w| w.number).zip(0_usize..).collect();
    places.sort_unstable();
    let mut select = db.prepare_cached(
        "SELECT s.number, s.copy FROM uaix_packages AS p
         CROSS JOIN uaix_slots AS s ON s.id BETWEEN p.id << 32 AND (p.id << 32) + 4294967295
         WHERE p.project = ?1 AND p.package_id = ?2",
    )?;
    let mut slots = select.query((key.project.as_str(), key.package.as_bytes()))?;
    let mut missing = wanted.len();
    for _ in 0..wanted.len().saturating_mul(8) {
        let Some(slot) = slots.next()? else { break };
        let number: u32 = slot.get(0)?;
        if let Ok(hit) = places.binary_search_by_key(&number, |&(number, _)| number) {
            found[places[hit].1] = slot.get(1)?;
            missing -= 1;
            if missing == 0 {
                break;
            }
        }
    }
    Ok(())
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
        let row = Row::new(row.get(0)?, sequence(row, 1)?, row.get(2)?);
        bytes += row.value.len();
        items.push(row);
    }
    Ok(Page::new(items, false))
}

pub(crate) fn packages(db: &Connection, query: &PackageQuery) -> Result<Page<PackageSummary>> {
    let (after, binding);
    let (filter, argument): (_, &dyn rusqlite::ToSql) = match &query.filter {
        PackageFilter::After(id) => {
            after = id.as_ref().map_or(&[][..], |id| id.as_bytes());
            ("package_id > ?2 ORDER BY package_id", &after)
        }
        PackageFilter::Binding(name) => {
            binding = name.as_str();
            ("binding = ?2", &binding)
        }
    };
    let mut select = db.prepare_cached(&format!(
        "SELECT sequence, incarnation, package_id, binding, hidden FROM uaix_packages
         WHERE project = ?1 AND {filter}"
    ))?;
    let mut rows = select.query((query.project.as_str(), argument))?;
    let mut items = Vec::new();
    while let Some(row) = rows.next()? {
        if items.len() == query.limit {
            return Ok(Page::new(items, true));
        }
        let id = PackageId::from_bytes(row.get(2)?);
        let binding = row
            .get::<_, Option<String>>(3)?
            .map(Binding::new)
            .transpose();
        let binding =
            binding.map_err(|_| Fault::Damaged(format!("package {id} has an invalid binding")))?;
        items.push(PackageSummary::new(id, binding, version(row)?, row.get(4)?));
    }
    Ok(Page::new(items, false))
}

/// The version in the first two columns.
fn version(row: &rusqlite::Row<'_>) -> rusqlite::Result<Version> {
    Ok(Version {
        sequence: sequence(row, 0)?,
        incarnation: Incarnation::new(row.get::<_, i64>(1)?.cast_unsigned()),
    })
}

fn sequence(row: &rusqlite::Row<'_>, column: usize) -> rusqlite::Result<Sequence> {
    Ok(Sequence::new(row.get::<_, i64>(column)?.cast_unsigned()))
}
