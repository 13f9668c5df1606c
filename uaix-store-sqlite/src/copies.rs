//! Second copies of a package's small heads, all in one cell, so that a startup reads one value
//! however far apart the heads were written.
//!
//! Most writes are to the same few records, and leave that cell alone. They only note which copy is
//! out of date, and where the new head is. That note is the annex of the package's state, which every
//! commit writes and every startup reads anyway.

use rusqlite::Connection;
use uaix_core::store::{HeadBytes, Preload};

use crate::cell::{Cell, Value};
use crate::fault::Result;

/// The largest head that is copied. Looking a larger one up costs little beside reading it.
pub(crate) const COPY_BYTES: u64 = 3 << 10;

/// With more changed heads than this, the copies are made again.
const NEWER: usize = 4;

/// A head that has changed since the copies were made. Each is stored as three numbers.
#[derive(Clone, Copy)]
pub(crate) struct Newer {
    /// The number of the revision that it stands in for.
    pub(crate) replaces: Option<u32>,
    pub(crate) number: u32,
    /// The revision's own cell, unless it is too large to copy.
    pub(crate) cell: Option<Cell>,
}

impl Newer {
    /// No revision or cell has this number.
    const NONE: i64 = -1;

    /// `None` for the zeros that follow the last, since cell 0 holds no value.
    fn from_bytes(numbers: &[[u8; 8]; 3]) -> Option<Self> {
        let [replaces, number, cell] = numbers.map(i64::from_le_bytes);
        (cell != 0).then(|| Self {
            replaces: replaces.try_into().ok(),
            number: number as u32,
            cell: (cell != Self::NONE).then_some(Cell(cell)),
        })
    }

    fn to_bytes(self) -> [[u8; 8]; 3] {
        let replaces = self.replaces.map_or(Self::NONE, i64::from);
        let cell = self.cell.map_or(Self::NONE, |cell| cell.0);
        [replaces, self.number.into(), cell].map(i64::to_le_bytes)
    }
}

/// Where a startup finds a package's small heads.
#[derive(Default)]
pub(crate) struct Places {
    copies: Option<Cell>,
    newer: Vec<Newer>,
}

impl Places {
    pub(crate) fn new(copies: Option<Cell>, annex: &[u8]) -> Self {
        let stored = annex.as_chunks().0.as_chunks().0.iter().take(NEWER);
        let newer = stored.map_while(Newer::from_bytes).collect();
        Self { copies, newer }
    }

    /// What must be stored with the state.
    pub(crate) fn annex(&self) -> Vec<u8> {
        let numbers = self.newer.iter().flat_map(|head| head.to_bytes());
        numbers.flatten().collect()
    }

    /// Adds a newer head, and says whether there was room.
    pub(crate) fn note(&mut self, mut head: Newer) -> bool {
        let is_replaced = |old: &Newer| Some(old.number) == head.replaces;
        if let Some(place) = self.newer.iter().position(is_replaced) {
            head.replaces = self.newer.remove(place).replaces;
        }
        let has_room = self.newer.len() < NEWER;
        self.newer.extend(has_room.then_some(head));
        has_room
    }

    /// A copy that cannot be parsed is left out, and its head is then read from its revision.
    pub(crate) fn read(&self, db: &Connection) -> Result<Copies> {
        let mut copies = Copies::default();
        if let Some(cell) = self.copies {
            cell.read(db, |mut rest| {
                copies.0.reserve(Preload::HEADS / 2);
                copies.0.extend(std::iter::from_fn(|| take(&mut rest)));
            })?;
        }
        for head in &self.newer {
            let read =
                |cell: Cell| cell.read(db, |bytes| HeadBytes::new(head.number, bytes.to_vec()));
            copies.replace(head.replaces, head.cell.map(read).transpose()?.flatten());
        }
        Ok(copies)
    }

    /// Erases the copies that are out of date, as must be done before their revisions are erased.
    pub(crate) fn renew(&mut self, db: &Connection, package: i64) -> Result<()> {
        if self.copies.is_none() || self.newer.is_empty() {
            return Ok(());
        }
        self.store(db, package, &self.read(db)?)
    }

    /// Stores `copies` in place of the package's earlier ones, which are erased.
    pub(crate) fn store(&mut self, db: &Connection, package: i64, copies: &Copies) -> Result<()> {
        let mut bytes = Vec::new();
        for copy in &copies.0 {
            bytes.extend(copy.number().to_le_bytes());
            bytes.extend((copy.content().len() as u32).to_le_bytes());
            bytes.extend_from_slice(copy.content());
        }
        let old = std::mem::take(self).copies;
        if bytes.is_empty() {
            old.map(|old| old.erase(db)).transpose()?;
        } else {
            self.copies = Some(Cell::renew(db, old, Value::plain(&bytes))?);
        }
        if self.copies != old {
            db.prepare_cached("UPDATE uaix_catalog SET copies = ?2 WHERE id = ?1")?
                .execute((package, self.copies))?;
        }
        Ok(())
    }
}

/// A cell's bytes are, for each head: its number, its length and its bytes.
#[derive(Default)]
pub(crate) struct Copies(pub(crate) Vec<HeadBytes>);

impl Copies {
    /// Drops the copy of the revision numbered `old`, and puts `new` in its place if there is room.
    pub(crate) fn replace(&mut self, old: Option<u32>, new: Option<HeadBytes>) {
        let new = new.filter(|new| {
            old == Some(new.number()) || self.0.iter().all(|copy| copy.number() != new.number())
        });
        match self.0.iter().position(|copy| Some(copy.number()) == old) {
            Some(place) => drop(self.0.splice(place..=place, new)),
            None if self.0.len() < Preload::HEADS => self.0.extend(new),
            None => {}
        }
    }
}

fn take(rest: &mut &[u8]) -> Option<HeadBytes> {
    let (number, after) = rest.split_first_chunk()?;
    let (length, after) = after.split_first_chunk()?;
    let content;
    (content, *rest) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    Some(HeadBytes::new(
        u32::from_le_bytes(*number),
        content.to_vec(),
    ))
}
