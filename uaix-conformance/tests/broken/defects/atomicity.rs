//! Commits and snapshots that are not one step.

use uaix_core::store::{
    Commit, MemoryStore, NewRow, Outcome, PackageFilter, PackageQuery, Progress, Store,
    StoreResult, Table,
};

use super::{round_trip, version};
use crate::rigged::Rigged;

/// Writes whatever the package's version is.
pub(crate) fn force(store: &MemoryStore, commit: &Commit) -> StoreResult<Outcome> {
    let mut commit = commit.clone();
    loop {
        commit.base = version(store, &commit.package)?;
        match store.commit(&commit)? {
            Outcome::Stale => {}
            outcome => return Ok(outcome),
        }
    }
}

fn is_receipt(row: &NewRow) -> bool {
    row.table == Table::RECEIPTS
}

/// Commits what `hold_back` leaves, and the rest a moment later.
fn in_two_steps(hold_back: fn(&mut Commit)) -> Rigged {
    Rigged::new().on_commit(move |store, commit| {
        let (mut first, mut second) = (commit.clone(), commit.clone());
        hold_back(&mut first);
        let outcome = store.commit(&first)?;
        if outcome == Outcome::Committed {
            round_trip();
            second.base = Some(commit.version);
            let _ = store.commit(&second)?;
        }
        Ok(outcome)
    })
}

/// Writes some rows under the stored state, and a moment later checks and applies the commit.
fn rows_ahead(is_early: fn(&NewRow) -> bool) -> Rigged {
    Rigged::new().on_commit(move |store, commit| {
        if let Some(stored) = store.load(&commit.package, None)? {
            let (key, version) = (commit.package.clone(), stored.version);
            let mut early = Commit::new(key, Some(version), version, stored.state);
            early.binding = commit.binding.clone();
            early.rows = commit
                .rows
                .iter()
                .filter(|r| is_early(r))
                .cloned()
                .collect();
            let _ = store.commit(&early)?;
            round_trip();
        }
        store.commit(commit)
    })
}

pub(crate) fn last_write_wins() -> Rigged {
    Rigged::new().on_commit(force)
}

pub(crate) fn incarnation_is_not_compared() -> Rigged {
    Rigged::new().on_commit(|store, commit| {
        let sequences = [version(store, &commit.package)?, commit.base];
        match sequences.map(|version| version.map(|version| version.sequence)) {
            [stored, base] if stored == base => force(store, commit),
            _ => Ok(Outcome::Stale),
        }
    })
}

pub(crate) fn check_and_write_are_apart() -> Rigged {
    Rigged::new().on_commit(|store, commit| {
        if version(store, &commit.package)? != commit.base {
            return Ok(Outcome::Stale);
        }
        round_trip();
        force(store, commit)
    })
}

pub(crate) fn binding_check_and_claim_are_apart() -> Rigged {
    Rigged::new().on_commit(|store, commit| {
        if let (None, Some(binding)) = (commit.base, commit.binding.clone()) {
            let filter = PackageFilter::Binding(binding);
            let query = PackageQuery::new(commit.package.project.clone(), filter, 1);
            if !store.packages(&query)?.items.is_empty() {
                return store.commit(commit);
            }
            round_trip();
        }
        match store.commit(commit)? {
            Outcome::BindingTaken => {
                let mut unchecked = commit.clone();
                unchecked.binding = None;
                store.commit(&unchecked)
            }
            outcome => Ok(outcome),
        }
    })
}

pub(crate) fn half_of_a_large_commit_is_applied() -> Rigged {
    Rigged::new().on_commit(|store, commit| {
        let mut commit = commit.clone();
        commit.rows.truncate(100);
        store.commit(&commit)
    })
}

pub(crate) fn revisions_follow_their_commit() -> Rigged {
    in_two_steps(|commit| commit.revisions.clear())
}

pub(crate) fn rows_precede_their_commit() -> Rigged {
    rows_ahead(|row| !is_receipt(row))
}

pub(crate) fn receipt_follows_its_commit() -> Rigged {
    in_two_steps(|commit| commit.rows.retain(|row| !is_receipt(row)))
}

pub(crate) fn receipt_precedes_its_commit() -> Rigged {
    rows_ahead(is_receipt)
}

pub(crate) fn snapshot_is_torn() -> Rigged {
    Rigged::new().on_load(|store, key, receipt| {
        let first = store.load(key, None)?;
        round_trip();
        let both = first.zip(store.load(key, receipt)?);
        Ok(both.map(|(mut first, second)| {
            first.receipt = second.receipt;
            first
        }))
    })
}

pub(crate) fn commits_go_on_after_a_refusal() -> Rigged {
    let mut store = Rigged::new();
    store.is_heedless = true;
    store
}

pub(crate) fn hidden_is_for_good() -> Rigged {
    Rigged::new().on_commit(|store, commit| {
        let all = PackageQuery::new(
            commit.package.project.clone(),
            PackageFilter::After(None),
            100,
        );
        let listed = store.packages(&all)?.items;
        let mut commit = commit.clone();
        commit.hidden |= listed
            .iter()
            .any(|p| p.id == commit.package.package && p.hidden);
        store.commit(&commit)
    })
}

pub(crate) fn batch_check_and_write_are_apart() -> Rigged {
    Rigged::new().on_commit_all(|store, commits| {
        if let Some(first) = commits.first()
            && version(store, &first.package).unwrap() != first.base
        {
            return Progress::new(0, Ok(Outcome::Stale));
        }
        round_trip();
        let outcome = commits.iter().try_for_each(|c| force(store, c).map(drop));
        Progress::new(commits.len(), outcome.map(|()| Outcome::Committed))
    })
}

/// A binding is looked up in the medium, which the batch has not reached yet.
pub(crate) fn batch_overlooks_its_own_bindings() -> Rigged {
    Rigged::new().on_commit_all(|store, commits| {
        let (mut commits, mut claimed) = (commits.to_vec(), Vec::new());
        for creation in commits.iter_mut().filter(|commit| commit.base.is_none()) {
            match claimed.contains(&creation.binding) {
                true => creation.binding = None,
                false => claimed.push(creation.binding.clone()),
            }
        }
        store.commit_all(&commits)
    })
}
