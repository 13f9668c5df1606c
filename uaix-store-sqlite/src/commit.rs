//! Writes one commit, inside the caller's transaction.

use rusqlite::{Connection, OptionalExtension, ToSql, params};
use uaix_core::store::{
    Commit, HeadBytes, HeadChange, HeadEntry, NewRevision, NewRow, Outcome, Row,
};

use crate::cell::{Cell, Value};
use crate::copies::{COPY_BYTES, Newer};
use crate::entry::Entry;
use crate::fault::Result;
use crate::read;

/// Unless the outcome is `Committed`, nothing was written.
pub(crate) fn apply(db: &Connection, commit: &Commit) -> Result<Outcome> {
    let found = Entry::with(db, &commit.package, |entry, _| Ok(entry))?;
    if found.as_ref().map(|found| found.version) != commit.base {
        return Ok(Outcome::Stale);
    }
    let mut entry = match found {
        Some(found) => found,
        None => match insert_package(db, commit)? {
            Some(package) => Entry::without_state(package, commit.version),
            None => return Ok(Outcome::BindingTaken),
        },
    };
    let mut revisions = Vec::with_capacity(commit.revisions.len());
    for new in &commit.revisions {
        let cell = Cell::new(db, Value::plain(&new.content))?;
        insert_key(db, entry.package, "", &new.number, cell)?;
        revisions.push((new, cell));
    }
    if !commit.heads.is_empty() {
        revisions.sort_unstable_by_key(|(new, _)| new.number);
        move_heads(db, &mut entry, &commit.heads, &revisions)?;
    }
    for row in &commit.rows {
        put_row(db, entry.package, row)?;
    }
    entry.save(db, commit.version, commit.hidden, &commit.state)?;
    Ok(Outcome::Committed)
}

/// The new package's number, or `None` if its binding is taken.
fn insert_package(db: &Connection, commit: &Commit) -> Result<Option<i64>> {
    let mut insert = db.prepare_cached(
        "INSERT INTO uaix_catalog (project, package_id, binding, incarnation, hidden)
         VALUES (?1, ?2, ?3, 0, 0) ON CONFLICT (project, binding) DO NOTHING",
    )?;
    let inserted = insert.execute((
        commit.package.project.as_str(),
        commit.package.package.as_bytes(),
        commit.binding.as_ref().map(|binding| binding.as_str()),
    ))?;
    Ok((inserted == 1).then(|| db.last_insert_rowid()))
}

fn insert_key(
    db: &Connection,
    package: i64,
    table: &str,
    key: &dyn ToSql,
    cell: Cell,
) -> Result<()> {
    db.prepare_cached("INSERT INTO uaix_keys VALUES (?1, ?2, ?3, ?4)")?
        .execute((package, table, key, cell))?;
    Ok(())
}

fn put_row(db: &Connection, package: i64, NewRow { table, row }: &NewRow) -> Result<()> {
    let (table, Row { key, sequence, .. }) = (table.as_str(), row);
    let value = Value::new(*sequence, &row.value);
    let Some(old) = read::cell(db, package, table, key)? else {
        return insert_key(db, package, table, key, Cell::new(db, value)?);
    };
    let mut update = db.prepare_cached(
        "UPDATE uaix_keys SET cell = ?4 WHERE package = ?1 AND table_name = ?2 AND key = ?3",
    )?;
    update.execute((package, table, key, old.replace(db, value)?))?;
    Ok(())
}

/// The commit's own revisions with their cells, in the order of their numbers.
type Revisions<'c> = [(&'c NewRevision, Cell)];

fn among<'c>(new: &Revisions<'c>, head: &HeadEntry) -> Option<(&'c NewRevision, Cell)> {
    let place = new.binary_search_by_key(&head.number, |(new, _)| new.number);
    place.ok().map(|place| new[place])
}

fn move_heads(
    db: &Connection,
    entry: &mut Entry,
    changes: &[HeadChange],
    new: &Revisions<'_>,
) -> Result<()> {
    let (package, places) = (entry.package, &mut entry.places);
    let olds = changes.iter().map(|change| move_head(db, package, change));
    let olds = olds.collect::<Result<Vec<_>>>()?;
    if let [
        HeadChange {
            after: Some(head), ..
        },
    ] = changes
        && let Some((_, cell)) = among(new, head)
    {
        let written = Newer {
            replaces: olds[0],
            number: head.number,
            cell: Some(cell).filter(|_| head.revision.byte_length <= COPY_BYTES),
        };
        if places.note(written) {
            return Ok(());
        }
    }
    let mut copies = places.read(db)?;
    for (change, old) in changes.iter().zip(olds) {
        let copy = (change.after.as_ref()).map(|head| copy(db, package, head, new));
        copies.replace(old, copy.transpose()?.flatten());
    }
    places.store(db, package, &copies)
}

/// Gives the number of the head that was there.
fn move_head(db: &Connection, package: i64, change: &HeadChange) -> Result<Option<u32>> {
    let path = change.path.as_str();
    let old = db
        .prepare_cached("SELECT number FROM uaix_paths WHERE package = ?1 AND path = ?2")?
        .query_row((package, path), |row| row.get(0))
        .optional()?;
    let Some(head) = &change.after else {
        db.prepare_cached("DELETE FROM uaix_paths WHERE package = ?1 AND path = ?2")?
            .execute((package, path))?;
        return Ok(old);
    };
    let mut put = db.prepare_cached(
        "REPLACE INTO uaix_paths VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)",
    )?;
    let revision = &head.revision;
    put.execute(params![
        package,
        path,
        head.number,
        head.state.as_str(),
        revision.record_id.as_bytes(),
        revision.id.as_bytes(),
        revision.parent.as_ref().map(|parent| parent.as_bytes()),
        revision.sort_key.get(),
        revision.required,
        revision.media_type.as_str(),
        revision.sensitivity.as_str(),
        revision.source_hash.as_bytes(),
    ])?;
    Ok(old)
}

/// A small head's bytes.
fn copy(
    db: &Connection,
    package: i64,
    head: &HeadEntry,
    new: &Revisions<'_>,
) -> Result<Option<HeadBytes>> {
    let content = match among(new, head) {
        _ if head.revision.byte_length > COPY_BYTES => None,
        Some((new, _)) => Some(new.content.clone()),
        None => read::revision(db, package, head.number)?.map(Into::into),
    };
    Ok(content.map(|content| HeadBytes::new(head.number, content)))
}
