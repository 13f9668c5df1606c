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
use crate::store::{PackageSummary, Version};
use crate::{Error, Project, Pruned, Result};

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
    /// save slot has. Each version of a template stays.
    pub fn prune(&self) -> Result<Pruned> {
        self.settle()?;
        self.sweep()?;
        let summaries = self.summaries()?;
        let holds = self.holds(summaries.iter().map(|s| (s.id, s.version)))?;
        let mut total = Pruned::default();
        for summary in summaries.iter().filter(|s| s.id != PackageId::RESERVED) {
            match self.prune_one(summary, &holds) {
                Err(Error::NotFound(_)) => {}
                pruned => total.add(pruned?),
            }
        }
        self.prune_reserved()?;
        Ok(total)
    }

    fn prune_one(&self, summary: &PackageSummary, holds: &Holds) -> Result<Pruned> {
        let found = View::load(&self.engine, &self.key(summary.id))?;
        let Some(view) =
            found.filter(|view| matches!(view.state.phase, Phase::Live | Phase::Absent))
        else {
            return Ok(Pruned::default());
        };
        let (held, state) = (self.held(&view, Some(holds))?, &view.state);
        if state.phase == Phase::Absent && held.is_empty() {
            let mut erased = Pruned::default();
            view.each_revision(|batch| {
                let own = batch.iter().filter(|_| !state.frame.borrows());
                own.for_each(|kept| erased.count(kept.revision.byte_length));
                Ok(())
            })?;
            return Ok(match hide_and_erase(&view, &state.binding)? {
                true => erased,
                false => Pruned::default(),
            });
        }
        let is_idle = match state.horizon.get() {
            0 => view.sequence().get() == 1,
            horizon => view.sequence().get() <= horizon + OWN_COMMITS,
        };
        if is_idle && state.pins.iter().all(|pin| held.contains(pin)) {
            return Ok(Pruned::default());
        }
        let package = self.handle(summary.id, state.binding.clone());
        package.prune_for(Need::Keeper, Some(holds))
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
