//! Sending commits to the store together, and learning how far they got.

use crate::engine::storage::Reader;
use crate::store::{Commit, Outcome, Progress, Row, StoreError, StoreResult, Table};
use crate::{Engine, Error, Result};

/// Why a commit did not land.
#[derive(Debug)]
pub(crate) enum Halt {
    /// Another writer came first.
    Raced,
    Failed(Error),
}

impl From<StoreError> for Halt {
    fn from(error: StoreError) -> Self {
        Self::Failed(error.into())
    }
}

/// Commits in order. It fails with the number of commits that landed, and what halted the next.
pub(crate) fn land_all(engine: &Engine, commits: &[Commit]) -> Result<(), (usize, Halt)> {
    if commits.is_empty() {
        return Ok(());
    }
    let Progress { committed, outcome } = engine.store().commit_all(commits);
    match outcome {
        Ok(Outcome::Committed) => Ok(()),
        Ok(_) => Err((committed, Halt::Raced)),
        Err(error) if error.may_have_applied() => {
            let doubt = |(landed, halt)| match halt {
                Halt::Failed(Error::Store(error)) => (landed, error.maybe_applied().into()),
                halt => (landed, halt),
            };
            // None lands after one that does not, so the last that can be found settles the others.
            for (index, commit) in commits.iter().enumerate().skip(committed).rev() {
                if has_landed(engine, commit).map_err(|error| (committed, error.into()))? {
                    return land_each(engine, commits, index + 1).map_err(doubt);
                }
            }
            land_each(engine, commits, committed).map_err(doubt)
        }
        // The error does not say whose it is.
        Err(_) => land_each(engine, commits, committed),
    }
}

fn land_each(engine: &Engine, commits: &[Commit], from: usize) -> Result<(), (usize, Halt)> {
    for (landed, commit) in commits.iter().enumerate().skip(from) {
        let outcome = Reader::new(engine, &commit.package, commit.version).land(commit);
        if outcome.map_err(|error| (landed, Halt::Failed(error)))? != Outcome::Committed
            && !has_landed(engine, commit).map_err(|error| (landed, error.into()))?
        {
            return Err((landed, Halt::Raced));
        }
    }
    Ok(())
}

/// It can miss a commit that has no receipt, but such a commit is safe to make twice.
fn has_landed(engine: &Engine, commit: &Commit) -> StoreResult<bool> {
    let receipt = receipt(commit);
    let key = receipt.map(|row| &row.key[..]);
    let found = engine.store().load(&commit.package, key);
    Ok(found
        .map_err(StoreError::maybe_applied)?
        .is_some_and(|now| {
            (now.version == commit.version && now.state == commit.state)
                || (receipt.is_some() && now.receipt.as_ref() == receipt)
        }))
}

pub(super) fn receipt(commit: &Commit) -> Option<&Row> {
    let new = commit
        .rows
        .iter()
        .find(|new| new.table == Table::RECEIPTS)?;
    Some(&new.row)
}
