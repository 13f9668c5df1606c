//! The worker's own roster, and the epoch that it is of.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use uaix_core::{
    Batch, Epoch, Error, Interner, Loaded, Packet, Project, Result, Sensitivity, StoredPackage,
};
use uaix_memory::{Indexer, Memory};

use super::chores::Chores;
use super::contained;
use crate::job::{MadeFor, Setting};
use crate::resident::{Roster, Update};
use crate::{Resident, WorldOptions};

/// With more changes than this, the game is given a whole roster, which it only has to swap in.
const FEW: usize = 256;

pub(crate) struct Residents {
    pub(crate) project: Project,
    pub(crate) options: WorldOptions,
    pub(super) chores: Chores,
    /// For an engine that has none.
    indexer: Arc<Indexer>,
    interner: Interner,
    roster: Roster,
    /// What the game has not been told yet. `None` stands for everything.
    changed: Option<Vec<Arc<str>>>,
    /// Those that could not be looked up or booted, for a cause that may pass.
    unread: BTreeSet<String>,
    epoch: Epoch,
    /// Every load since this epoch began is one that the game asked for.
    undisturbed_since: Epoch,
    /// The store's clock when the roster was last read whole, or loaded.
    pub(super) clock: Option<Duration>,
    /// What the game had set its clock to when it queued the present call.
    pub(super) setting: Option<Setting>,
}

impl Residents {
    pub(super) fn new(project: Project, options: WorldOptions, chores: Chores) -> Result<Self> {
        let epoch = project.epoch()?;
        let mut residents = Self {
            project,
            options,
            chores,
            indexer: Arc::default(),
            interner: Interner::new(),
            roster: Roster::new(),
            changed: None,
            unread: BTreeSet::new(),
            epoch,
            undisturbed_since: epoch,
            clock: None,
            setting: None,
        };
        residents.reboot_all()?;
        Ok(residents)
    }

    pub(super) fn epoch(&self) -> Epoch {
        self.epoch
    }

    /// Takes in a load that another program has made, or one of its own that failed midway, and
    /// tries again to read those that the store did not give.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        if self.project.epoch()? != self.epoch {
            return self.reboot_all();
        }
        let unread = std::mem::take(&mut self.unread);
        self.reboot(unread.iter().map(String::as_str));
        Ok(())
    }

    /// Refuses a call that was made for a world which a load has replaced.
    pub(super) fn admit(&self, made_for: MadeFor) -> Result<()> {
        let is_current = match made_for {
            MadeFor::Any => true,
            MadeFor::Seen(epoch) => epoch >= self.undisturbed_since,
            MadeFor::Only(epoch) => epoch == self.epoch,
        };
        is_current.then_some(()).ok_or(Error::Reloaded)
    }

    /// The time of the present call, if the game has set one since the last load.
    pub(crate) fn time(&self) -> Option<Duration> {
        self.setting.and_then(|set| set.time_in(self.epoch))
    }

    /// Gives the store that time. It costs a commit if the time has changed.
    pub(crate) fn store_clock(&self) -> Result<()> {
        (self.time()).map_or(Ok(()), |time| self.project.set_clock(time))
    }

    /// Does `change`, which may replace or delete a slot.
    pub(crate) fn change_slots<T>(&self, change: impl FnOnce(&Project) -> Result<T>) -> Result<T> {
        self.chores.spare_exports();
        let changed = change(&self.project)?;
        if self.options.auto_prune {
            self.chores.prune_when_idle();
        }
        Ok(changed)
    }

    /// Does `work` after the long jobs that were queued before it, and with none beside it.
    pub(crate) fn without_chores<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.chores.hold();
        let outcome = contained(work);
        self.chores.release();
        outcome
    }

    /// Makes a write in a transaction of its own, which cannot land after another program's load.
    pub(crate) fn fenced<T>(&self, write: impl Fn(&Batch) -> Result<T>) -> Result<T> {
        let _pause = self.chores.pause();
        let write = |batch: &Batch, (): &()| write(batch);
        self.project.batch_in(self.epoch, &[()], write).remove(0)
    }

    pub(crate) fn load(&mut self, slot: &str) -> Result<Loaded> {
        let loaded = self.project.load(slot);
        match &loaded {
            Ok(loaded) if loaded.epoch.get() == self.epoch.get() + 1 => {
                (self.epoch, self.clock) = (loaded.epoch, loaded.slot.clock);
                self.reboot(loaded.changed.iter().map(AsRef::as_ref));
            }
            // If this fails too, the next call tries again.
            _ => drop(self.catch_up()),
        }
        loaded
    }

    pub(crate) fn package(&self, id: &str) -> Result<StoredPackage> {
        match self.roster.get(id) {
            Some(character) => Ok(character.package.clone()),
            None => self.project.package(id),
        }
    }

    /// [`Self::package`], as part of a batch, which may have spawned it.
    pub(crate) fn join(&self, batch: &Batch, id: &str) -> Result<StoredPackage> {
        match self.roster.get(id) {
            Some(character) => batch.join(&character.package),
            None => batch.project().package(id),
        }
    }

    pub(crate) fn memory(&self, id: &str, clearance: Sensitivity) -> Result<Memory> {
        Ok(self.memory_of(self.package(id)?.with_clearance(clearance)))
    }

    /// [`Self::memory`] to erase from, once the exports that were queued before have been written.
    pub(crate) fn memory_to_erase(&self, id: &str, clearance: Sensitivity) -> Result<Memory> {
        self.chores.await_exports();
        self.memory(id, clearance)
    }

    pub(crate) fn memory_of(&self, package: StoredPackage) -> Memory {
        let indexer = package.index().unwrap_or_else(|| self.indexer.clone());
        Memory::with_indexer(package, indexer)
    }

    pub(crate) fn reboot<'i>(&mut self, ids: impl IntoIterator<Item = &'i str>) {
        for id in ids {
            let known = self
                .roster
                .remove(id)
                .and_then(|old| self.boot(old.package.clone()));
            let character = match known {
                Some(Resident {
                    persona: Err(Error::NotFound(_)),
                    ..
                })
                | None => {
                    let found = self.project.package(id);
                    let found = found.inspect_err(|error| self.note_failure(id, error));
                    found.ok().and_then(|package| self.boot(package))
                }
                known => known,
            };
            let id = Arc::<str>::from(id);
            self.changed
                .iter_mut()
                .for_each(|all| all.push(Arc::clone(&id)));
            self.roster
                .extend(character.map(|character| (id, Arc::new(character))));
        }
    }

    pub(crate) fn reboot_all(&mut self) -> Result<()> {
        // Read first, so that a load which comes meanwhile is still noticed.
        let epoch = self.project.epoch()?;
        let (project, options) = (self.project.clone(), self.options.boot.clone());
        let (clock, mut all) = (project.clock()?, Vec::<(Arc<str>, _)>::new());
        project.boot_each(&options, |package, packet| {
            let found = self.resident(package, packet);
            all.extend(
                found.map(|character| (character.id().as_str().into(), Arc::new(character))),
            );
        })?;
        // The map then has little left to sort, which it would do by fetching each name many times.
        all.sort_by_cached_key(|(id, _)| beginning(id));
        self.roster = all.into_iter().collect();
        (self.changed, self.clock) = (None, clock);
        if epoch != self.epoch {
            (self.epoch, self.undisturbed_since) = (epoch, epoch);
        }
        Ok(())
    }

    fn boot(&mut self, package: StoredPackage) -> Option<Resident> {
        // A recall brings the index up to date itself, and a character keeps its persona meanwhile.
        let packet = package
            .without_waiting_for_indexes()
            .boot_with(&self.options.boot);
        self.resident(package, packet)
    }

    /// `None` for a group, which has no persona.
    fn resident(&mut self, package: StoredPackage, mut packet: Result<Packet>) -> Option<Resident> {
        // One that boots a record is spared the second read.
        if !packet.as_ref().is_ok_and(|all| !all.is_empty()) {
            match package.status() {
                Ok(status) if status.is_group => return None,
                Ok(_) => {}
                Err(error) => packet = Err(error),
            }
        }
        let persona = packet
            .inspect_err(|error| self.note_failure(package.binding().as_str(), error))
            .map(|packet| self.interner.intern(packet));
        Some(Resident { package, persona })
    }

    fn note_failure(&mut self, id: &str, error: &Error) {
        self.unread
            .extend(error.is_transient().then(|| id.to_owned()));
    }

    /// What the game has not been told yet.
    pub(super) fn take_update(&mut self) -> Update {
        match self
            .changed
            .replace(Vec::new())
            .filter(|ids| ids.len() <= FEW)
        {
            None => Update::All(self.roster.clone()),
            Some(ids) => {
                let now = |id: Arc<str>| (Arc::clone(&id), self.roster.get(&id).cloned());
                Update::Some(ids.into_iter().map(now).collect())
            }
        }
    }
}

/// A name's first bytes, as a number that sorts as they do.
fn beginning(name: &str) -> u128 {
    let byte = |place| name.as_bytes().get(place).copied().unwrap_or(0);
    u128::from_be_bytes(std::array::from_fn(byte))
}
