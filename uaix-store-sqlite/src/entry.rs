//! A package's row of the catalog, together with the cell of its state.

use rusqlite::Connection;
use uaix_core::store::{PackageKey, Version};

use crate::cell::{self, Cell, Value};
use crate::copies::Places;
use crate::fault::Result;
use crate::read;

/// A stored package of the current format.
pub(crate) struct Entry {
    /// The package's number in this file.
    pub(crate) package: i64,
    pub(crate) version: Version,
    pub(crate) places: Places,
    hidden: bool,
    /// The cell of its state with that cell's room, unless the package is only now being made.
    state: Option<(Cell, usize)>,
}

impl Entry {
    /// Gives `take` the package and its state. Whatever that reads is of the same instant.
    pub(crate) fn with<T>(
        db: &Connection,
        key: &PackageKey,
        take: impl FnOnce(Self, &[u8]) -> Result<T>,
    ) -> Result<Option<T>> {
        let mut select = db.prepare_cached(
            "SELECT c.sequence & 0x7fffffffffffffff, p.incarnation, p.id, p.hidden, p.state,
                    p.copies, length(c.room), c.length & 0x7fffffffffffffff, c.room, s.room
             FROM uaix_catalog AS p LEFT JOIN uaix_cells AS c ON c.id = p.state
             LEFT JOIN uaix_spills AS s ON length(c.room) = 0 AND s.cell = c.id
             WHERE p.project = ?1 AND p.package_id = ?2",
        )?;
        let mut rows = select.query((key.project.as_str(), key.package.as_bytes()))?;
        let Some(row) = rows.next()? else {
            return Ok(None);
        };
        let (state, annex) = cell::contents(row, 7)?;
        let entry = Self {
            package: row.get(2)?,
            version: read::version(row)?,
            places: Places::new(row.get(5)?, annex),
            hidden: row.get(3)?,
            state: Some((row.get(4)?, row.get::<_, u32>(6)? as usize)),
        };
        take(entry, state).map(Some)
    }

    /// The package whose row has just been inserted.
    pub(crate) fn without_state(package: i64, version: Version) -> Self {
        Self {
            package,
            version,
            places: Places::default(),
            hidden: false,
            state: None,
        }
    }

    /// Changes the package's [places](Self::places), and keeps its state.
    pub(crate) fn change_places(
        db: &Connection,
        key: &PackageKey,
        change: impl FnOnce(&mut Places) -> Result<()>,
    ) -> Result<()> {
        let found = Self::with(db, key, |entry, state| Ok((entry, state.to_vec())))?;
        let Some((mut entry, state)) = found else {
            return Ok(());
        };
        let annex = entry.places.annex();
        change(&mut entry.places)?;
        match entry.places.annex() == annex {
            true => Ok(()),
            false => entry.save(db, entry.version, entry.hidden, &state),
        }
    }

    /// Stores a state. The row of the catalog is left alone if it can be, which saves a page.
    pub(crate) fn save(
        &self,
        db: &Connection,
        version: Version,
        hidden: bool,
        state: &[u8],
    ) -> Result<()> {
        let value = Value {
            annex: &self.places.annex(),
            ..Value::new(version.sequence, state)
        };
        let cell = match self.state {
            Some((old, room)) => old.replace_in(db, Some(room), value)?,
            None => Cell::renew(db, None, value)?,
        };
        let before = (self.state).map(|(old, _)| (old, self.version.incarnation, self.hidden));
        if before != Some((cell, version.incarnation, hidden)) {
            let incarnation = version.incarnation.get().cast_signed();
            let mut update = db.prepare_cached(
                "UPDATE uaix_catalog SET state = ?2, incarnation = ?3, hidden = ?4 WHERE id = ?1",
            )?;
            update.execute((self.package, cell, incarnation, hidden))?;
        }
        Ok(())
    }
}
