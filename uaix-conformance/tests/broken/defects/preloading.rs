//! Heads that come with a snapshot, and should not.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use uaix_core::LogicalPath;
use uaix_core::store::{HeadBytes, Outcome, PackageKey, Store};

use super::round_trip;
use crate::rigged::Rigged;

type Copies = BTreeMap<LogicalPath, HeadBytes>;

/// Keeps a copy of each head by `keep`, and preloads what `give` makes of them.
fn copying(
    keep: fn(&mut Copies, LogicalPath, HeadBytes),
    give: fn(&dyn Fn() -> Vec<HeadBytes>) -> Vec<HeadBytes>,
) -> Rigged {
    let written = Arc::new(Mutex::new(HashMap::<PackageKey, Copies>::new()));
    let read = written.clone();
    let mut rigged = Rigged::new().on_commit(move |store, commit| {
        let mut written = written.lock().unwrap();
        let outcome = store.commit(commit)?;
        let copies = written.entry(commit.package.clone()).or_default();
        for new in (commit.revisions.iter()).filter(|_| outcome == Outcome::Committed) {
            let copy = HeadBytes::new(new.number, new.content.clone());
            keep(copies, new.revision.path.clone(), copy);
        }
        Ok(outcome)
    });
    rigged.preloaded_heads =
        Arc::new(move |key| give(&|| read.lock().unwrap()[key].values().cloned().collect()));
    rigged
}

fn replace(copies: &mut Copies, path: LogicalPath, copy: HeadBytes) {
    copies.insert(path, copy);
}

pub(crate) fn copy_of_a_head_is_never_replaced() -> Rigged {
    copying(
        |copies, path, copy| _ = copies.entry(path).or_insert(copy),
        |read| read(),
    )
}

pub(crate) fn every_head_is_preloaded() -> Rigged {
    copying(replace, |read| read())
}

pub(crate) fn heads_are_read_after_the_state() -> Rigged {
    copying(replace, |read| {
        round_trip();
        read()
    })
}
