//! Erasures that leave too much, or take too much.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use uaix_core::store::{
    Erasure, MemoryStore, Outcome, PackageFilter, PackageKey, PackageQuery, Store, StoreResult,
    Target,
};

use super::{force, like, round_trip, version, whole};
use crate::rigged::Rigged;

/// Erases each row whose key `matches` the list that it is given.
fn erasing_rows(matches: fn(&[u8], &[Vec<u8>]) -> bool) -> Rigged {
    Rigged::new().on_erase(move |store, erasure| {
        let mut erasure = erasure.clone();
        if let Target::Rows(table, keys) = &mut erasure.target {
            let stored = whole(store, &erasure.package, table)?.into_iter();
            *keys = stored
                .map(|row| row.key)
                .filter(|key| matches(key, keys))
                .collect();
        }
        store.erase(&erasure)
    })
}

/// The rows lie in a second place, which erasing a package forgets.
pub(crate) fn erase_leaves_the_rows() -> Rigged {
    with_rows_in(Arc::default())
}

fn with_rows_in(written: Arc<MemoryStore>) -> Rigged {
    let read = written.clone();
    Rigged::new()
        .on_commit(move |store, commit| match store.commit(commit)? {
            Outcome::Committed => force(&written, commit),
            refusal => Ok(refusal),
        })
        .on_rows(move |_, key, query| read.rows(key, query))
}

pub(crate) fn erase_stops_after_one_batch() -> Rigged {
    erasing_rows(|key, list| list.iter().take(25).any(|listed| listed == key))
}

pub(crate) fn erase_takes_keys_by_prefix() -> Rigged {
    erasing_rows(|key, list| list.iter().any(|listed| key.starts_with(listed)))
}

pub(crate) fn erase_takes_keys_by_like() -> Rigged {
    erasing_rows(|key, list| list.iter().any(|listed| like(key, listed)))
}

pub(crate) fn erase_of_nothing_takes_all() -> Rigged {
    erasing_rows(|key, list| list.is_empty() || list.iter().any(|listed| listed == key))
}

fn erase_any_life(store: &MemoryStore, erasure: &Erasure) -> StoreResult<()> {
    let mut erasure = erasure.clone();
    if let Some(version) = version(store, &erasure.package)? {
        erasure.incarnation = version.incarnation;
    }
    store.erase(&erasure)
}

pub(crate) fn erase_ignores_the_incarnation() -> Rigged {
    Rigged::new().on_erase(erase_any_life)
}

pub(crate) fn erase_all_ignores_the_incarnation() -> Rigged {
    Rigged::new().on_erase_all(|store, all| all.iter().try_for_each(|e| erase_any_life(store, e)))
}

pub(crate) fn erase_check_and_delete_are_apart() -> Rigged {
    Rigged::new().on_erase(|store, erasure| {
        let found = version(store, &erasure.package)?;
        if found.is_none_or(|found| found.incarnation != erasure.incarnation) {
            return Ok(());
        }
        round_trip();
        erase_any_life(store, erasure)
    })
}

pub(crate) fn erase_stops_after_1000_revisions() -> Rigged {
    Rigged::new().on_erase(|store, erasure| {
        let mut erasure = erasure.clone();
        if let Target::Revisions(revisions) = &mut erasure.target {
            revisions.truncate(1000);
        }
        store.erase(&erasure)
    })
}

pub(crate) fn erase_leaves_the_binding() -> Rigged {
    let claimed = Mutex::new(HashSet::new());
    Rigged::new().on_commit(move |store, commit| {
        let name = (commit.package.project.clone(), commit.binding.clone());
        match commit.base.is_none() && !claimed.lock().unwrap().insert(name) {
            true => Ok(Outcome::BindingTaken),
            false => store.commit(commit),
        }
    })
}

/// The range of a package's rows ends at its id plus one, and is empty if the last byte wraps.
pub(crate) fn prefix_end_has_no_carry() -> Rigged {
    let rows = Arc::new(MemoryStore::new());
    let erased = rows.clone();
    with_rows_in(rows).on_erase(move |store, erasure| {
        if erasure.target != Target::Package || erasure.package.package.as_bytes()[15] != 0xff {
            erased.erase(erasure)?;
        }
        store.erase(erasure)
    })
}

pub(crate) fn sweep_takes_hidden_packages() -> Rigged {
    Rigged::new().on_sweep(|store, project| {
        let all = PackageQuery::new(project.clone(), PackageFilter::After(None), usize::MAX);
        let mut hidden = store.packages(&all)?.items;
        hidden.retain(|summary| summary.hidden);
        for summary in &hidden {
            let (project, package) = (project.clone(), summary.id);
            let key = PackageKey { project, package };
            store.erase(&Erasure::new(
                key,
                summary.version.incarnation,
                Target::Package,
            ))?;
        }
        Ok(hidden.len())
    })
}

pub(crate) fn erase_takes_the_state_first() -> Rigged {
    let erasing = Arc::new(Mutex::new(HashSet::new()));
    let stateless = erasing.clone();
    Rigged::new()
        .on_erase(move |store, erasure| {
            if erasure.target == Target::Package {
                erasing.lock().unwrap().insert(erasure.package.clone());
                round_trip();
            }
            store.erase(erasure)?;
            erasing.lock().unwrap().remove(&erasure.package);
            Ok(())
        })
        .on_load(move |store, key, receipt| {
            let is_gone = stateless.lock().unwrap().contains(key);
            Ok(store.load(key, receipt)?.filter(|_| !is_gone))
        })
}
