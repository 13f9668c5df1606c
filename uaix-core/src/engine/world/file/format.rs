//! The bytes of a save file: a header, and a gzip stream of items, each behind its length.

use std::fmt::Display;
use std::io::{BufReader, Read, Write};
use std::path::Path;

use flate2::{Compression, bufread::GzDecoder, write::GzEncoder};
use serde::{Deserialize, Serialize};

use crate::engine::ReviewPolicy;
use crate::engine::import::Ledger;
use crate::engine::storage::{Saved, decode, encode};
use crate::package::medium::SAVE_MAGIC as MAGIC;
use crate::record::{Binding, LogName, PackageId, Sequence};
use crate::{Error, Problem, ProblemKind, Result, Timestamp, limits};

const FORMAT: u8 = 1;
/// The largest item, which is a package with as many heads as it can have.
const ITEM_BYTES: u64 = 16 * limits::FILE_BYTES;

/// A file is `Begin`, the templates and packages, each template before its packages, and `End`.
#[derive(Serialize, Deserialize)]
pub(super) enum Item {
    Begin(Timestamp),
    /// A `Content` follows for each head.
    Template(PackageId, Box<Saved>),
    /// A `Content` follows for each revision that it needs, and then its entries.
    Package(Box<Character>),
    /// `None` for the bytes that the package's template has under the same hash.
    Content(Option<Vec<u8>>),
    Entry(Entry),
    End,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Character {
    pub(super) id: PackageId,
    pub(super) binding: Binding,
    pub(super) saved: Saved,
    pub(super) ledger: Option<Ledger>,
    /// For a package that the import creates. Another keeps its own.
    pub(super) review: ReviewPolicy,
}

/// A row of a memory log. They come log by log, in the order of their keys.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) log: LogName,
    pub(super) key: [u8; 16],
    /// Entries that were appended together have the same.
    pub(super) sequence: Sequence,
    pub(super) value: Vec<u8>,
}

pub(super) struct Writer<'n, W: Write>(GzEncoder<W>, &'n Path);

impl<'n, W: Write> Writer<'n, W> {
    pub(super) fn new(mut to: W, name: &'n Path) -> Result<Self> {
        let header = [&MAGIC[..], &[FORMAT]].concat();
        to.write_all(&header).map_err(Error::io(name))?;
        Ok(Self(GzEncoder::new(to, Compression::new(3)), name))
    }

    pub(super) fn put(&mut self, item: &Item) -> Result<()> {
        let bytes = encode(item);
        let framed = [&(bytes.len() as u32).to_be_bytes(), &bytes[..]].concat();
        self.0.write_all(&framed).map_err(Error::io(self.1))
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.put(&Item::End)?;
        let flushed = self.0.finish().and_then(|mut to| to.flush());
        flushed.map_err(Error::io(self.1))
    }
}

pub(super) fn damaged(cause: impl Display) -> Error {
    let cause = format!("the save file is damaged: {cause}");
    Problem::new(ProblemKind::Archive, cause, "use another copy of it").into()
}

pub(super) struct Parser<R> {
    from: BufReader<GzDecoder<BufReader<R>>>,
    peeked: Option<Item>,
}

impl<R: Read> Parser<R> {
    pub(super) fn new(mut from: R) -> Result<Self> {
        let mut header = [0; MAGIC.len() + 1];
        if from.read_exact(&mut header).is_err() || !header.starts_with(MAGIC) {
            let (cause, help) = (
                "this is not a save file",
                "give one that a slot was exported to",
            );
            return Err(Problem::new(ProblemKind::Archive, cause, help).into());
        }
        let [.., format] = header;
        if format != FORMAT {
            let cause =
                format!("the save file has format {format}, and this release reads {FORMAT}");
            return Err(Problem::new(ProblemKind::NewerFormat, cause, "upgrade").into());
        }
        Ok(Self {
            from: BufReader::new(GzDecoder::new(BufReader::new(from))),
            peeked: None,
        })
    }

    pub(super) fn next(&mut self) -> Result<Item> {
        if let Some(item) = self.peeked.take() {
            return Ok(item);
        }
        let (mut length, mut bytes) = ([0; 4], Vec::new());
        self.from.read_exact(&mut length).map_err(damaged)?;
        let length = u64::from(u32::from_be_bytes(length));
        let mut item = self.from.by_ref().take(length.min(ITEM_BYTES));
        item.read_to_end(&mut bytes).map_err(damaged)?;
        match decode(&bytes).filter(|_| bytes.len() as u64 == length) {
            // Only reading past the end checks the stream's checksum.
            Some(Item::End) if self.from.read(&mut [0]).map_err(damaged)? > 0 => {
                Err(damaged("something follows its end"))
            }
            item => item.ok_or_else(|| damaged("an item does not parse")),
        }
    }

    /// The next item, if it is an entry.
    pub(super) fn entry(&mut self) -> Result<Option<Entry>> {
        match self.next()? {
            Item::Entry(entry) => return Ok(Some(entry)),
            other => self.peeked = Some(other),
        }
        Ok(None)
    }
}
