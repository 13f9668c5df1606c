//! Epochs, which keep a write that was made before a load from landing after it.
//!
//! A batch first commits the list of its packages to the reserved package, on condition that the
//! epoch is its own. A load begins a new epoch there, and then commits to each package on the list.
//! So each of the batch's commits comes before the load looks at its package, or is stale.

use serde::{Deserialize, Serialize};

use super::World;
use crate::engine::authority::Access;
use crate::engine::batch::{Halt, land_all};
use crate::engine::storage::{Backoff, Draft, Phase, View};
use crate::record::{Binding, PackageId};
use crate::store::{Commit, Outcome};
use crate::{Error, Project, Result};

/// The longest list. A batch takes its packages off it, unless it crashes or loses a race.
const IN_FLIGHT: usize = 4096;

/// The time from one [load](Project::load) to the next.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Epoch(u64);

impl Epoch {
    /// The epoch that follows this many loads.
    pub const fn new(loads: u64) -> Self {
        Self(loads)
    }

    /// How many loads came before it.
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl Project {
    /// The present epoch, for [`batch_in`](Self::batch_in).
    pub fn epoch(&self) -> Result<Epoch> {
        Ok(self.settle()?.map(|view| view.epoch()).unwrap_or_default())
    }

    /// [`land_all`], unless a load has begun since `epoch`.
    pub(in crate::engine) fn land_in(
        &self,
        epoch: Epoch,
        mut commits: Vec<Commit>,
    ) -> Result<(), (usize, Halt)> {
        let packages: Vec<_> = commits
            .iter()
            .map(|commit| commit.package.package)
            .collect();
        let [before, after] = self
            .announce(epoch, &packages)
            .map_err(|error| (0, Halt::Failed(error)))?;
        commits.insert(0, before);
        commits.push(after);
        match land_all(&self.engine, &commits) {
            Err((landed, halt)) if landed <= packages.len() => {
                Err((landed.saturating_sub(1), halt))
            }
            _ => Ok(()),
        }
    }

    /// The commits that put `packages` on the list and take them off.
    fn announce(&self, epoch: Epoch, packages: &[PackageId]) -> Result<[Commit; 2]> {
        let view = self.settle()?.unwrap_or_else(|| self.blank_reserved());
        if view.epoch() != epoch {
            return Err(Error::Reloaded);
        }
        let mut before = Draft::new(&self.engine, view, Access::owner().authority);
        let list = &mut before.world_mut().in_flight;
        list.drain(..list.len().saturating_sub(IN_FLIGHT));
        let others = list.len();
        list.extend(packages);
        let (before, view) = before.into_chained();
        let mut after = Draft::new(&self.engine, view, Access::owner().authority);
        after.world_mut().in_flight.truncate(others);
        Ok([before, after.into_commit()])
    }

    /// Makes every commit stale that has been drafted for `package`.
    pub(super) fn fence(&self, package: PackageId) -> Result<()> {
        let (key, mut backoff) = (self.key(package), Backoff::new(&self.engine));
        // One that is yet to be spawned is created as a leftover, which a sweep or a prune erases.
        let name = Binding::new(package.to_string())?;
        loop {
            let view = View::load(&self.engine, &key)?.unwrap_or_else(|| {
                let mut blank = View::blank(&self.engine, &key, &name);
                blank.state.phase = Phase::Erasing;
                blank
            });
            let reader = view.reader.clone();
            let draft = Draft::new(&self.engine, view, Access::owner().authority);
            match reader.land(&draft.into_commit())? {
                Outcome::Committed => return Ok(()),
                _ => backoff.wait()?,
            }
        }
    }
}

impl View {
    pub(super) fn epoch(&self) -> Epoch {
        self.world().map(|world| world.epoch).unwrap_or_default()
    }
}

impl World {
    pub(super) fn next_epoch(&mut self) -> Epoch {
        self.epoch.0 += 1;
        self.epoch
    }
}
