//! A way to the store that breaks on cue.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use uaix_core::store::{HeadBytes, Outcome, StoreError, StoreErrorKind, StoreResult};
use uaix_core::{Engine, StoredPackage};

use crate::check::Check;
use crate::relay::{Link, Relay};
use crate::trial::Trial;

/// The answer to [`revisions`](uaix_core::store::Store::revisions).
type Answer = Vec<Option<Vec<u8>>>;

pub(super) enum Transport {
    /// It carries this many more calls, and is then dead.
    DiesAfter(AtomicUsize),
    /// It carries a commit, and dies before the reply. It is alive while the number is not zero.
    DiesInCommit(AtomicUsize),
    /// It changes the revisions that the store gives, and lets none come with a snapshot.
    Garbles(fn(&mut Answer)),
    /// It adds a byte to each revision, whether that is asked for or comes with a snapshot.
    Pads,
}

impl Transport {
    pub(super) fn dies_after(calls: usize) -> Self {
        Self::DiesAfter(calls.into())
    }

    pub(super) fn dies_in_commit() -> Self {
        Self::DiesInCommit(1.into())
    }

    /// Opens the package of the trial's first project over this transport.
    pub(super) fn open(self, t: &Trial, binding: &str) -> Check<uaix_core::Result<StoredPackage>> {
        let store = t.store.clone();
        let project = Engine::new(Relay { store, link: self }).project(&t.project)?;
        Ok(project.package(binding))
    }
}

fn dead() -> StoreError {
    StoreError::new(StoreErrorKind::Unavailable, "the suite cut the connection")
}

impl Link for Transport {
    fn carry<T>(&self, call: impl FnOnce() -> StoreResult<T>) -> StoreResult<T> {
        let is_alive = match self {
            Self::DiesAfter(left) => left
                .try_update(SeqCst, SeqCst, |n| n.checked_sub(1))
                .is_ok(),
            Self::DiesInCommit(alive) => alive.load(SeqCst) > 0,
            Self::Garbles(_) | Self::Pads => true,
        };
        if is_alive { call() } else { Err(dead()) }
    }

    fn carry_commit(&self, call: impl FnOnce() -> StoreResult<Outcome>) -> StoreResult<Outcome> {
        let outcome = self.carry(call)?;
        if let Self::DiesInCommit(alive) = self {
            alive.store(0, SeqCst);
            return Err(dead().maybe_applied());
        }
        Ok(outcome)
    }

    fn deliver(&self, revisions: &mut Answer) {
        match self {
            Self::Garbles(garble) => garble(revisions),
            Self::Pads => revisions
                .iter_mut()
                .flatten()
                .for_each(|bytes| bytes.push(b' ')),
            Self::DiesAfter(_) | Self::DiesInCommit(_) => {}
        }
    }

    fn deliver_heads(&self, heads: &mut Vec<HeadBytes>) {
        let pad =
            |head: &HeadBytes| HeadBytes::new(head.number(), [&head.content()[..], b" "].concat());
        match self {
            Self::Garbles(_) => heads.clear(),
            Self::Pads => *heads = heads.iter().map(pad).collect(),
            Self::DiesAfter(_) | Self::DiesInCommit(_) => {}
        }
    }
}
