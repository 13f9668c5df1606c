//! Each kind of store: making one, dumping it to a file, and restoring that.

#![cfg_attr(not(feature = "servers"), allow(dead_code))]

#[cfg(feature = "servers")]
mod dynamo;
mod embedded;
#[cfg(feature = "servers")]
mod postgres;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Cursor, Read, Write};
use std::path::Path;
use std::sync::Arc;

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use uaix_core::store::Store;
use uaix_memory::{EmbeddedIndex, Indexer};

#[cfg(feature = "servers")]
pub(crate) use dynamo::Dynamo;
pub(crate) use embedded::{Files, Sqlite};
#[cfg(feature = "servers")]
pub(crate) use postgres::Postgres;

pub(crate) trait Medium {
    /// The name of its file in a golden folder.
    const DUMP: &str;

    /// An empty one.
    fn create() -> Self;

    /// A new one, with what is in `dump`.
    fn restore(dump: &Path) -> Self;

    fn dump(self, to: &Path);

    fn store(&self) -> Arc<dyn Store>;

    /// One whose index is dumped with the store, if the medium has one.
    fn indexer(&self) -> Arc<Indexer> {
        Arc::new(Indexer::new(EmbeddedIndex::new()))
    }

    /// Where a large commit takes several steps, stops the next one just after its commit point.
    fn crash_in_a_large_commit(&self) {}
}

fn gzip(bytes: &[u8], to: &Path) {
    let mut file = GzEncoder::new(File::create(to).unwrap(), Compression::best());
    file.write_all(bytes).unwrap();
    file.finish().unwrap();
}

fn gunzip(file: &Path) -> Vec<u8> {
    let (mut file, mut bytes) = (GzDecoder::new(File::open(file).unwrap()), Vec::new());
    file.read_to_end(&mut bytes).unwrap();
    bytes
}

pub(crate) fn unzip(archive: &[u8]) -> BTreeMap<String, Vec<u8>> {
    let mut zip = zip::ZipArchive::new(Cursor::new(archive)).unwrap();
    let indices = 0..zip.len();
    let file = |index| {
        let (mut entry, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (String::from_utf8(entry.name_raw().to_vec()).unwrap(), bytes)
    };
    indices.map(file).collect()
}
