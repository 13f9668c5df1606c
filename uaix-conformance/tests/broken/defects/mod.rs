//! Stores with one mistake each.

mod atomicity;
mod bytes;
mod erasing;
mod matching;
mod preloading;
mod reading;

use std::time::Duration;

pub(crate) use atomicity::*;
pub(crate) use bytes::*;
pub(crate) use erasing::*;
pub(crate) use matching::*;
pub(crate) use preloading::*;
pub(crate) use reading::*;
use uaix_core::store::{
    MemoryStore, PackageKey, Row, RowQuery, Store, StoreResult, Table, Version,
};

/// The gap between two requests to a server.
fn round_trip() {
    std::thread::sleep(Duration::from_millis(1));
}

fn version(store: &MemoryStore, key: &PackageKey) -> StoreResult<Option<Version>> {
    Ok(store.load(key, None)?.map(|snapshot| snapshot.version))
}

fn whole(store: &MemoryStore, key: &PackageKey, table: &Table) -> StoreResult<Vec<Row>> {
    Ok(store
        .rows(key, &RowQuery::new(table.clone(), usize::MAX))?
        .items)
}

/// SQL's `text LIKE pattern`.
fn like(text: &[u8], pattern: &[u8]) -> bool {
    match (text, pattern) {
        (_, [b'%', rest @ ..]) => (0..=text.len()).any(|skip| like(&text[skip..], rest)),
        ([a, text @ ..], [b, rest @ ..]) => (*b == b'_' || a == b) && like(text, rest),
        _ => text.is_empty() && pattern.is_empty(),
    }
}
