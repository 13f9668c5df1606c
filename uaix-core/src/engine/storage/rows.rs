//! Reading tables: row by row, or as documents, which may be larger than a row.

use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::vec;

use serde::de::DeserializeOwned;

use super::Reader;
use crate::record::Sequence;
use crate::store::{Direction, Row, RowQuery, Table};
use crate::{Result, limits};

/// The engine's tables, besides [`Table::RECEIPTS`].
pub(crate) mod tables {
    use crate::record::LogName;
    use crate::store::Table;

    /// Documents by sequence number: what each commit did to the heads.
    pub(crate) const LOG: Table = Table::fixed("log");
    /// Documents by sequence number: the heads and frame that a checkpoint saved.
    pub(crate) const CHECKPOINTS: Table = Table::fixed("checkpoints");
    /// Documents by sequence number: what imports have seen of their sources.
    pub(crate) const LEDGERS: Table = Table::fixed("ledgers");
    /// Documents by receipt key and sequence number: answers too large for their receipt.
    pub(crate) const ANSWERS: Table = Table::fixed("answers");
    /// In the reserved package: a row for each memory that was forgotten.
    pub(crate) const FORGOTTEN: Table = Table::fixed("forgotten");
    /// In the reserved package, by a subject's digest: the tombstone of its last disposal.
    pub(crate) const DISPOSED: Table = Table::fixed("disposed");
    /// In the reserved package, by a subject's digest: the hold that it is under.
    pub(crate) const HOLDS: Table = Table::fixed("holds");

    /// In the reserved package: the parts of each save slot's list of packages.
    pub(crate) const SLOTS: Table = Table::fixed("slots");

    /// Rows by entry id: one memory log.
    pub(crate) fn memory(log: &LogName) -> Table {
        Table::new(format!("memory/{log}"))
    }

    pub(crate) fn is_memory(table: &Table) -> bool {
        table.as_str().starts_with("memory/")
    }
}

/// Most reads want one row or all of them, so pages start small and grow.
const FIRST_PAGE: usize = 4;
const LARGEST_PAGE: usize = 512;
const PAGE_BYTES: usize = 4 << 20;

/// The rows of a range that the reader's version has, without their envelopes.
#[derive(Debug)]
pub(crate) struct Rows {
    reader: Reader,
    query: RowQuery,
    page: vec::IntoIter<Row>,
    more: bool,
}

impl Rows {
    pub(crate) fn new(
        reader: &Reader,
        table: Table,
        range: impl RangeBounds<Vec<u8>>,
        direction: Direction,
    ) -> Self {
        let mut query = RowQuery::new(table, FIRST_PAGE);
        query.lower = range.start_bound().cloned();
        query.upper = range.end_bound().cloned();
        query.direction = direction;
        Self {
            reader: reader.clone(),
            query,
            page: Vec::new().into_iter(),
            more: true,
        }
    }

    pub(crate) fn all(reader: &Reader, table: Table) -> Self {
        Self::new(reader, table, .., Direction::Ascending)
    }

    /// The next row as it is stored, with its envelope unchecked.
    pub(crate) fn next_unchecked(&mut self) -> Result<Option<Row>> {
        loop {
            let snapshot = self.reader.version.sequence;
            if let Some(row) = self.page.find(|row| row.sequence <= snapshot) {
                return Ok(Some(row));
            } else if !std::mem::take(&mut self.more) {
                return Ok(None);
            }
            self.turn_page()?;
        }
    }

    fn turn_page(&mut self) -> Result<()> {
        let (reader, query) = (&self.reader, &mut self.query);
        let page = reader.engine.store().rows(&reader.key, query)?;
        let mut largest = 1;
        for row in &page.items {
            let range = (query.lower.as_ref(), query.upper.as_ref());
            if !RangeBounds::<Vec<u8>>::contains(&range, &row.key) {
                return Err(reader.corrupt(format_args!("{} is out of order", query.table)));
            }
            *match query.direction {
                Direction::Ascending => &mut query.lower,
                Direction::Descending => &mut query.upper,
            } = Bound::Excluded(row.key.clone());
            largest = row.value.len().max(largest);
        }
        query.limit = (query.limit * 4)
            .min(PAGE_BYTES / largest)
            .clamp(1, LARGEST_PAGE);
        self.more = page.more && !page.items.is_empty();
        self.page = page.items.into_iter();
        Ok(())
    }
}

impl Iterator for Rows {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Result<Row>> {
        let row = self.next_unchecked().transpose()?;
        Some(row.and_then(|row| self.reader.unwrap_row(&self.query.table, row)))
    }
}

/// A document's rows have the key `prefix, sequence number, parts still to come`. So read downwards
/// they are in order, and the first says how many there are.
pub(super) fn document_key(prefix: &[u8], sequence: Sequence, to_come: u16) -> Vec<u8> {
    [
        prefix,
        &sequence.get().to_be_bytes(),
        &to_come.to_be_bytes(),
    ]
    .concat()
}

/// The keys and values of the rows that hold `document`.
pub(super) fn document_rows<'d>(
    prefix: &'d [u8],
    sequence: Sequence,
    document: &'d [u8],
) -> impl Iterator<Item = (Vec<u8>, &'d [u8])> {
    let parts = document.chunks(limits::ROW_BYTES).rev().zip(0..);
    parts.map(move |(part, to_come)| (document_key(prefix, sequence, to_come), part))
}

/// The documents of a table, newest first, each with the commit that wrote it.
#[derive(Debug)]
pub(crate) struct Documents<T> {
    rows: Rows,
    kind: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned> Documents<T> {
    /// Those from commit `newest` down to `oldest`.
    pub(crate) fn new(reader: &Reader, table: Table, newest: Sequence, oldest: Sequence) -> Self {
        Self::under(reader, table, &[], newest, oldest)
    }

    fn under(
        reader: &Reader,
        table: Table,
        prefix: &[u8],
        newest: Sequence,
        oldest: Sequence,
    ) -> Self {
        let range = document_key(prefix, oldest, 0)..=document_key(prefix, newest, u16::MAX);
        Self {
            rows: Rows::new(reader, table, range, Direction::Descending),
            kind: PhantomData,
        }
    }

    /// The document that commit `sequence` wrote, which must be there.
    pub(crate) fn get(
        reader: &Reader,
        table: Table,
        prefix: &[u8],
        sequence: Sequence,
    ) -> Result<T> {
        let mut documents = Self::under(reader, table, prefix, sequence, sequence);
        match documents.next().transpose()? {
            Some((_, document)) => Ok(document),
            None => Err(documents.damaged(sequence, "is missing")),
        }
    }

    fn damaged(&self, sequence: Sequence, how: &str) -> crate::Error {
        let table = &self.rows.query.table;
        let what = format_args!("what commit {sequence} wrote to {table} {how}");
        self.rows.reader.corrupt(what)
    }

    fn read_from(&mut self, mut row: Row) -> Result<(Sequence, T)> {
        let sequence = row.sequence;
        let to_come = |row: &Row| row.key.last_chunk().map(|bytes| u16::from_be_bytes(*bytes));
        for expected in (0..to_come(&row).unwrap_or_default()).rev() {
            match self.rows.next().transpose()? {
                Some(part) if part.sequence == sequence && to_come(&part) == Some(expected) => {
                    row.value.extend(part.value);
                }
                _ => return Err(self.damaged(sequence, "lacks a part")),
            }
        }
        let document = super::decode(&row.value);
        Ok((
            sequence,
            document.ok_or_else(|| self.damaged(sequence, "does not parse"))?,
        ))
    }
}

impl<T: DeserializeOwned> Iterator for Documents<T> {
    type Item = Result<(Sequence, T)>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.rows.next()?.and_then(|first| self.read_from(first)))
    }
}
