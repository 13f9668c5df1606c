//! Keeps each value in one place in the file, so that zeroing that place erases it.
//!
//! When a delete or a longer row makes SQLite share rows out among pages anew, it leaves copies in
//! the pages' unused parts, even with `secure_delete`. So a row of `uaix_cells` is never deleted
//! and never changes its size. An erased one is zeroed, and waits for a value of about its size.
//!
//! A large value is spilled instead: it lies wholly in overflow pages, which SQLite never
//! rearranges, and which it zeroes and takes back when the value goes.

use rusqlite::types::{FromSql, FromSqlResult, ToSqlOutput, ValueRef};
use rusqlite::{Connection, OptionalExtension, Row, ToSql};
use uaix_core::Sequence;

use crate::fault::Result;

/// The least room of a cell that holds its value.
const SMALLEST: usize = 16;
/// The most. A spill costs a page of padding, which is little beside this.
const LARGEST: usize = 32 << 10;
/// The most room of a cell that lies in one page of the default size, and so is one page to write.
const ONE_PAGE: usize = 4032;
/// The most room to grow in that a new cell has. All of a cell's room is read with it.
const SPARE: usize = 512;
/// A spill's length is a multiple of this. While it stays the same, SQLite writes only the pages
/// that differ.
const SPILL_STEP: usize = 4 << 10;

/// What a cell holds.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    pub(crate) sequence: Sequence,
    pub(crate) bytes: &'a [u8],
    /// The store's own bytes, which follow the value. A reader gets them with the zeros after them.
    pub(crate) annex: &'a [u8],
}

impl<'a> Value<'a> {
    pub(crate) fn new(sequence: Sequence, bytes: &'a [u8]) -> Self {
        Self {
            sequence,
            bytes,
            annex: &[],
        }
    }

    /// A value that has no use for a sequence number.
    pub(crate) fn plain(bytes: &'a [u8]) -> Self {
        Self::new(Sequence::new(0), bytes)
    }

    fn size(self) -> usize {
        self.bytes.len() + self.annex.len()
    }

    /// The least and the most room that suit it. A spilled value takes none.
    fn rooms(self) -> (usize, usize) {
        match self.size() {
            size if size > LARGEST => (0, 0),
            size => (size.max(SMALLEST), 2 * size + 256),
        }
    }

    /// All that goes into a room of this size.
    fn padded(self, room: usize) -> Vec<u8> {
        let mut padded = Vec::with_capacity(room);
        if room > 0 {
            padded.extend_from_slice(self.bytes);
            padded.extend_from_slice(self.annex);
            padded.resize(room, 0);
        }
        padded
    }
}

/// The id of a row of `uaix_cells`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Cell(pub(crate) i64);

impl Cell {
    /// Stores a value that will seldom be replaced.
    pub(crate) fn new(db: &Connection, value: Value<'_>) -> Result<Self> {
        Self::allocate(db, value, 0)
    }

    /// What `take` makes of the value, unless damage has taken the cell. Unlike the view of values,
    /// this makes no copy of it.
    pub(crate) fn read<T>(
        self,
        db: &Connection,
        take: impl FnOnce(&[u8]) -> T,
    ) -> Result<Option<T>> {
        let mut select = db.prepare_cached(
            "SELECT c.length & 0x7fffffffffffffff, c.room, s.room FROM uaix_cells AS c
             LEFT JOIN uaix_spills AS s ON length(c.room) = 0 AND s.cell = c.id WHERE c.id = ?1",
        )?;
        let found = select.query_row([self], |row| Ok(take(contents(row, 0)?.0)));
        Ok(found.optional()?)
    }

    /// Stores a value that commits will keep replacing, in place of `old`.
    pub(crate) fn renew(db: &Connection, old: Option<Self>, value: Value<'_>) -> Result<Self> {
        match old {
            Some(old) => old.replace(db, value),
            None => Self::allocate(db, value, (value.size() / 8 + 64).min(SPARE)),
        }
    }

    /// Erases the cell's value and stores another: here if it fits, and otherwise in a new cell.
    pub(crate) fn replace(self, db: &Connection, value: Value<'_>) -> Result<Self> {
        self.replace_in(db, self.room(db)?, value)
    }

    /// [`Self::replace`], for a caller that knows the cell's room.
    pub(crate) fn replace_in(
        self,
        db: &Connection,
        room: Option<usize>,
        value: Value<'_>,
    ) -> Result<Self> {
        let (least, most) = value.rooms();
        match room {
            Some(room) if (least..=most).contains(&room) => self.fill(db, room, value),
            _ => {
                self.erase(db)?;
                // Growing by half bounds the cells that a value leaves behind to twice its size.
                Self::allocate(db, value, value.size() / 2)
            }
        }
    }

    /// Zeroes the cell, and lists it as free.
    pub(crate) fn erase(self, db: &Connection) -> Result<()> {
        let Some(room) = self.room(db)? else {
            return Ok(());
        };
        self.overwrite(db, room, Value::plain(&[]))?;
        if room == 0 {
            db.prepare_cached("DELETE FROM uaix_spills WHERE cell = ?1")?
                .execute([self])?;
        }
        db.prepare_cached("INSERT INTO uaix_free (size, cell) VALUES (?1, ?2)")?
            .execute((room as u32, self))?;
        Ok(())
    }

    fn allocate(db: &Connection, value: Value<'_>, spare: usize) -> Result<Self> {
        let (least, most) = value.rooms();
        let limit = if least <= ONE_PAGE { ONE_PAGE } else { LARGEST };
        let wanted = (least + spare).min(most).min(limit);
        let mut select = db.prepare_cached(
            "SELECT size, cell FROM uaix_free WHERE size BETWEEN ?1 AND ?2 ORDER BY size, cell",
        )?;
        let free = select.query_row((wanted as u32, most as u32), |row| row.try_into());
        if let Some::<(u32, Self)>((room, cell)) = free.optional()? {
            db.prepare_cached("DELETE FROM uaix_free WHERE size = ?1 AND cell = ?2")?
                .execute((room, cell))?;
            return cell.fill(db, room as usize, value);
        }
        // Rounding lets values of nearly one size take each other's cells.
        let room = wanted.next_multiple_of(SMALLEST);
        db.prepare_cached("INSERT INTO uaix_cells (sequence, length, room) VALUES (?1, ?2, ?3)")?
            .execute(columns(room, value))?;
        Self(db.last_insert_rowid()).spill(db, room, value)
    }

    /// `None` if damage has taken the cell.
    fn room(self, db: &Connection) -> Result<Option<usize>> {
        let mut select = db.prepare_cached("SELECT length(room) FROM uaix_cells WHERE id = ?1")?;
        let room: Option<u32> = select.query_row([self], |row| row.get(0)).optional()?;
        Ok(room.map(|room| room as usize))
    }

    fn fill(self, db: &Connection, room: usize, value: Value<'_>) -> Result<Self> {
        self.overwrite(db, room, value)?;
        self.spill(db, room, value)
    }

    fn overwrite(self, db: &Connection, room: usize, value: Value<'_>) -> Result<()> {
        let mut update = db.prepare_cached(
            "UPDATE uaix_cells SET sequence = ?1, length = ?2, room = ?3 WHERE id = ?4",
        )?;
        let (sequence, length, room) = columns(room, value);
        update.execute((sequence, length, room, self))?;
        Ok(())
    }

    /// Writes the value's spill, if the cell has no room.
    fn spill(self, db: &Connection, room: usize, value: Value<'_>) -> Result<Self> {
        if room == 0 {
            let mut put = db.prepare_cached(
                "INSERT INTO uaix_spills (cell, padding, room)
                 VALUES (?1, zeroblob((SELECT page_size FROM pragma_page_size)), ?2)
                 ON CONFLICT (cell) DO UPDATE SET room = ?2",
            )?;
            let room = value.size().next_multiple_of(SPILL_STEP);
            put.execute((self, value.padded(room)))?;
        }
        Ok(self)
    }
}

/// Takes the free cells out, inside the caller's transaction. Deleting them would move the others,
/// so the table is emptied and filled again in order.
pub(crate) fn drop_free(db: &Connection) -> Result<()> {
    Ok(db.execute_batch(
        "CREATE TEMP TABLE uaix_kept AS
             SELECT * FROM uaix_cells WHERE id NOT IN (SELECT cell FROM uaix_free) ORDER BY id;
         DELETE FROM uaix_cells;
         DELETE FROM uaix_free;
         INSERT INTO uaix_cells SELECT * FROM uaix_kept ORDER BY rowid;
         DROP TABLE uaix_kept;",
    )?)
}

/// A value and its annex, from three columns of `row`: a cell's length, its room and its spill.
pub(crate) fn contents<'r>(
    row: &'r Row<'_>,
    first: usize,
) -> rusqlite::Result<(&'r [u8], &'r [u8])> {
    let blob = |column| row.get_ref(first + column).ok()?.as_blob().ok();
    let room = blob(2).or(blob(1)).unwrap_or_default();
    // A length that is damaged must not keep the value from being erased.
    let length = usize::try_from(row.get::<_, i64>(first)?).unwrap_or(usize::MAX);
    Ok(room.split_at(length.min(room.len())))
}

/// A row whose size depends on `room` alone.
fn columns(room: usize, value: Value<'_>) -> (i64, i64, Vec<u8>) {
    let length = value.bytes.len() as u64;
    (wide(value.sequence.get()), wide(length), value.padded(room))
}

/// Makes a number of 63 bits take eight bytes in a row, where SQLite would give a small one fewer.
/// Clearing the sign bit gives it back.
fn wide(number: u64) -> i64 {
    let sign = if number < 1 << 62 { i64::MIN } else { 0 };
    number.cast_signed() | sign
}

impl ToSql for Cell {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        self.0.to_sql()
    }
}

impl FromSql for Cell {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self)
    }
}
