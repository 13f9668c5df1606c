//! Writes one commit, inside the caller's transaction.

use rusqlite::{Connection, OptionalExtension, params};
use uaix_core::store::{Commit, HeadChange, NewRevision, NewRow, Outcome};

use crate::fault::Result;
use crate::read;

/// The largest head that is copied into its slot. A larger one would spill out of its page, and
/// looking it up costs little beside reading it.
const COPY_BYTES: u64 = 3 << 10;

/// Unless the outcome is `Committed`, nothing was written.
pub(crate) fn apply(db: &Connection, commit: &Commit) -> Result<Outcome> {
    let found = read::find(db, &commit.package)?;
    if found.map(|(_, version)| version) != commit.base {
        return Ok(Outcome::Stale);
    }
    let package = match found {
        Some((package, _)) => {
            update_package(db, package, commit)?;
            package
        }
        None => match insert_package(db, commit)? {
            Some(package) => package,
            None => return Ok(Outcome::BindingTaken),
        },
    };
    for revision in &commit.revisions {
        insert_revision(db, package, revision)?;
    }
    for row in &commit.rows {
        put_row(db, package, row)?;
    }
    for change in &commit.heads {
        move_head(db, package, change, &commit.revisions)?;
    }
    Ok(Outcome::Committed)
}

/// The new package's number, or `None` if its binding is taken.
fn insert_package(db: &Connection, commit: &Commit) -> Result<Option<i64>> {
    let mut insert = db.prepare_cached(
        "INSERT INTO uaix_packages
             (project, package_id, binding, sequence, incarnation, hidden, state, padding)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, zeroblob(?8))
         ON CONFLICT (project, binding) DO NOTHING",
    )?;
    let inserted = insert.execute(params![
        commit.package.project.as_str(),
        commit.package.package.as_bytes(),
        commit.binding.as_ref().map(|binding| binding.as_str()),
        commit.version.sequence.get().cast_signed(),
        commit.version.incarnation.get().cast_signed(),
        commit.hidden,
        commit.state,
        padding(commit.state.len()),
    ])?;
    Ok((inserted == 1).then(|| db.last_insert_rowid()))
}

/// Names no indexed column, so that no index is rewritten.
fn update_package(db: &Connection, package: i64, commit: &Commit) -> Result<()> {
    let mut update = db.prepare_cached(
        "UPDATE uaix_packages
         SET sequence = ?2, incarnation = ?3, hidden = ?4, state = ?5, padding = zeroblob(?6)
         WHERE id = ?1",
    )?;
    update.execute(params![
        package,
        commit.version.sequence.get().cast_signed(),
        commit.version.incarnation.get().cast_signed(),
        commit.hidden,
        commit.state,
        padding(commit.state.len()),
    ])?;
    Ok(())
}

/// The bytes that round a state up to a step of about 3%. When a row keeps its length, SQLite
/// writes only the pages that differ.
fn padding(state: usize) -> i64 {
    // With at least this much, the padding's own length takes a steady two bytes to record.
    const LEAST: usize = 64;
    let step = (state.next_power_of_two() / 32).clamp(128, 4096);
    ((state + LEAST).next_multiple_of(step) - state) as i64
}

fn insert_revision(db: &Connection, package: i64, new: &NewRevision) -> Result<()> {
    let mut insert = db.prepare_cached(
        "INSERT INTO uaix_items (package, table_name, key, path, record_id, revision_id, parent_id,
             sort_key, required, media_type, sensitivity, source_hash, value)
         VALUES (?1, '', ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)",
    )?;
    let revision = &new.revision;
    insert.execute(params![
        package,
        new.number,
        revision.path.as_str(),
        revision.record_id.as_bytes(),
        revision.id.as_bytes(),
        revision.parent.as_ref().map(|parent| parent.as_bytes()),
        revision.sort_key.get(),
        revision.required,
        revision.media_type.as_str(),
        revision.sensitivity.as_str(),
        revision.source_hash.as_bytes(),
        &new.content[..],
    ])?;
    Ok(())
}

fn put_row(db: &Connection, package: i64, NewRow { table, row }: &NewRow) -> Result<()> {
    let mut put = db.prepare_cached(
        "INSERT INTO uaix_items (package, table_name, key, sequence, value)
         VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT (package, table_name, key) DO UPDATE SET sequence = ?4, value = ?5",
    )?;
    let sequence = row.sequence.get().cast_signed();
    put.execute((package, table.as_str(), &row.key, sequence, &row.value))?;
    Ok(())
}

/// `new` are the commit's own revisions, of which the head is most often the last.
fn move_head(
    db: &Connection,
    package: i64,
    change: &HeadChange,
    new: &[NewRevision],
) -> Result<()> {
    let path = change.path.as_str();
    let Some(head) = &change.after else {
        db.prepare_cached("DELETE FROM uaix_slots WHERE package = ?1 AND path = ?2")?
            .execute((package, path))?;
        return Ok(());
    };
    let stored: Option<Vec<u8>>;
    let copy = match new.last().filter(|new| new.number == head.number) {
        _ if head.revision.byte_length > COPY_BYTES => None,
        Some(new) => Some(&new.content[..]),
        None => {
            let mut select = db.prepare_cached(
                "SELECT value FROM uaix_items WHERE package = ?1 AND table_name = '' AND key = ?2",
            )?;
            stored = (select.query_row((package, head.number), |row| row.get(0))).optional()?;
            stored.as_deref()
        }
    };
    let slot = (package, path, head.number, head.state.as_str(), copy);
    let mut update = db.prepare_cached(
        "UPDATE uaix_slots SET number = ?3, state = ?4, copy = ?5 WHERE package = ?1 AND path = ?2",
    )?;
    if update.execute(slot)? == 0 {
        let mut insert = db.prepare_cached(
            "INSERT INTO uaix_slots (id, package, path, number, state, copy)
             VALUES (
                 (SELECT coalesce(max(id) + 1, ?1 << 32) FROM uaix_slots
                  WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 4294967295),
                 ?1, ?2, ?3, ?4, ?5)",
        )?;
        insert.execute(slot)?;
    }
    Ok(())
}
