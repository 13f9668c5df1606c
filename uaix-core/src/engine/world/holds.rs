//! What the save slots hold on to, and pruning a project of all else.
//!
//! Whoever erases looks at the package first and then reads the slots, in a commit to the reserved
//! package. A save that has listed the package before that is then either seen or stale, and one that
//! lists it afterwards needs nothing older than what was looked at.

use std::collections::{BTreeSet, HashMap};

use super::slot::Member;
use crate::engine::authority::Need;
use crate::engine::purge::hide_and_erase;
use crate::engine::storage::{Phase, View};
use crate::record::{PackageId, Sequence};
use crate::store::Version;
use crate::{Error, Project, Pruned, Result, StoredPackage};

/// The commits that a prune makes after its horizon.
const OWN_COMMITS: u64 = 3;

/// For packages that are at these versions, the commits that save slots need.
pub(crate) struct Holds(HashMap<PackageId, (Version, BTreeSet<Sequence>)>);

impl Holds {
    fn of(&self, view: &View) -> Option<Vec<Sequence>> {
        let (version, held) = self.0.get(&view.key.package)?;
        (*version == view.version).then(|| held.iter().copied().collect())
    }
}

impl Project {
    /// [Prunes](crate::StoredPackage::prune) every package, and erases the despawned ones that no
    /// save slot has. Each version of a template stays. If a package fails, the others are pruned
    /// all the same.
    pub fn prune(&self) -> Result<Pruned> {
        let (mut total, mut failure) = (Pruned::default(), None);
        self.prune_each(|_, outcome| match outcome {
            Ok(pruned) => total.add(pruned),
            Err(error) => drop(failure.get_or_insert(error)),
        })?;
        failure.map_or(Ok(total), Err)
    }

    /// [`prune`](Self::prune), which tells `report` how each package went, despawned ones included.
    pub fn prune_each(&self, mut report: impl FnMut(StoredPackage, Result<Pruned>)) -> Result<()> {
        self.settle()?;
        let summaries = self.summaries()?;
        let holds = self.holds(summaries.iter().map(|s| (s.id, s.version)))?;
        for summary in summaries {
            let Some(binding) = summary.binding else {
                continue;
            };
            let package = self.handle(summary.id, binding);
            match self.prune_one(&package, &holds).transpose() {
                None | Some(Err(Error::NotFound(_))) => {}
                Some(outcome) => report(package, outcome),
            }
        }
        self.prune_reserved()
    }

    fn prune_one(&self, package: &StoredPackage, holds: &Holds) -> Result<Option<Pruned>> {
        let found = View::load(&self.engine, &package.key)?;
        let Some(view) = found.filter(View::is_playable) else {
            return Ok(None);
        };
        let (held, state) = (self.held(&view, Some(holds))?, &view.state);
        if state.phase == Phase::Absent && held.is_empty() {
            let mut erased = Pruned::default();
            view.each_revision(|batch| {
                let own = batch.iter().filter(|_| !state.frame.borrows());
                own.for_each(|kept| erased.count(kept.revision.byte_length));
                Ok(())
            })?;
            return Ok(hide_and_erase(&view, &state.binding)?.then_some(erased));
        }
        let is_idle = match state.horizon.get() {
            0 => view.sequence().get() == 1,
            horizon => view.sequence().get() <= horizon + OWN_COMMITS,
        };
        if is_idle && state.pins.iter().all(|pin| held.contains(pin)) {
            return Ok(Some(Pruned::default()));
        }
        package.prune_for(Need::Keeper, Some(holds)).map(Some)
    }

    /// Drops the receipts of saves and loads that had no key.
    fn prune_reserved(&self) -> Result<()> {
        if self.reserved()?.is_some() {
            self.write_reserved(None, |draft| {
                draft.begin_prune();
                Ok(())
            })?;
            self.settle()?;
        }
        Ok(())
    }

    /// The commits of `view`'s package that save slots need, in rising order.
    pub(in crate::engine) fn held(
        &self,
        view: &View,
        known: Option<&Holds>,
    ) -> Result<Vec<Sequence>> {
        match known.and_then(|holds| holds.of(view)) {
            Some(held) => Ok(held),
            None => {
                let holds = self.holds([(view.key.package, view.version)].into_iter())?;
                Ok(holds.of(view).unwrap_or_default())
            }
        }
    }

    /// Erases a despawned package unless a save slot has it, and says whether it did.
    pub(in crate::engine) fn release(&self, view: &View) -> Result<bool> {
        Ok(self.held(view, None)?.is_empty() && hide_and_erase(view, &view.state.binding)?)
    }

    /// Until this is committed, whoever erases leaves the reserved package alone.
    pub(super) fn begin_saving(&self) -> Result<View> {
        loop {
            match self.settle()? {
                Some(view) if view.world().is_some() => return Ok(view),
                _ => self.write_reserved(None, |draft| {
                    draft.world_mut();
                    Ok(())
                })?,
            }
        }
    }

    fn holds(&self, packages: impl Iterator<Item = (PackageId, Version)>) -> Result<Holds> {
        let unheld = packages.map(|(id, version)| (id, (version, BTreeSet::new())));
        let mut holds: HashMap<_, _> = unheld.collect();
        if self.reserved()?.is_none_or(|view| view.world().is_none()) {
            return Ok(Holds(holds));
        }
        // What an attempt that loses its race has added is only kept longer.
        self.write_reserved(None, |draft| {
            for stored in draft.slots() {
                for member @ Member { id, sequence, .. } in draft.members(stored)? {
                    if let Some((version, held)) = holds.get_mut(&id)
                        && member.is_of(version.incarnation)
                    {
                        held.insert(sequence);
                    }
                }
            }
            draft.world_mut().prunes += 1;
            Ok(())
        })?;
        Ok(Holds(holds))
    }
}
