//! Purge: a package is hidden by one commit, and then erased.

use super::authority::Need;
use super::project::no_such_package;
use super::storage::{Backoff, Draft, Phase, Reader, State, View};
use crate::record::{Authority, Binding, ManifestRevision};
use crate::store::{Commit, Outcome, Target};
use crate::{Error, Result, StoredPackage};

impl StoredPackage {
    /// Erases the package for good, with its history, memory and tokens. Only the owner may.
    ///
    /// It works on a damaged package too. Its forks are their own packages, and stay.
    pub fn purge(&self) -> Result<()> {
        let mut backoff = Backoff::new(&self.engine);
        loop {
            let reader = match self.open(Need::Keeper) {
                Ok((view, _)) => {
                    view.require_sealed()?;
                    view.leave_tombstones()?;
                    view.reader
                }
                Err(error) if error.code() == "corrupt" => self.damaged(error)?,
                // An earlier call may have got only as far as hiding it. Looking it up finishes that.
                Err(error @ Error::NotFound(_)) if self.caller.is_owner() => {
                    return self.project().find(self.binding()).and(Err(error));
                }
                Err(error) => return Err(error),
            };
            if hide_and_erase(&reader, self.binding())? {
                return Ok(());
            }
            backoff.wait()?;
        }
    }

    /// The version of a package whose state cannot be read. No token can be checked against it.
    fn damaged(&self, error: Error) -> Result<Reader> {
        if !self.caller.is_owner() {
            return Err(error);
        }
        let summary = self.project().summary(self.binding())?;
        let summary = summary.filter(|summary| summary.id == self.id());
        let summary = summary.ok_or_else(|| no_such_package(self.binding()))?;
        Ok(Reader::new(&self.engine, &self.key, summary.version))
    }
}

/// Erases the package if it is still at the reader's version, and says whether it was.
pub(super) fn hide_and_erase(reader: &Reader, binding: &Binding) -> Result<bool> {
    let is_hidden = match reader.land(&hiding(reader, binding))? {
        Outcome::Committed => true,
        // The commit that came first may be this one, whose reply was lost.
        _ => View::load(&reader.engine, &reader.key)?.is_none_or(|now| {
            now.state.phase == Phase::Erasing
                && now.version.incarnation == reader.version.incarnation
        }),
    };
    if is_hidden {
        reader.erase(Target::Package)?;
    }
    Ok(is_hidden)
}

/// The commit after which the package is only left to be erased.
pub(super) fn hiding(reader: &Reader, binding: &Binding) -> Commit {
    let revision = ManifestRevision::mint(reader.engine.environment());
    let view = View {
        reader: reader.clone(),
        state: State::blank(Phase::Erasing, binding.clone(), revision),
    };
    Draft::new(&reader.engine, view, Authority::literal("owner")).into_commit()
}
