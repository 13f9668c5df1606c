//! Save slots: saving, listing and deleting them.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::engine::storage::{Draft, Rows, View, encode, tables};
use crate::record::{PackageId, Sequence, SlotName};
use crate::store::{Direction, Incarnation, PackageSummary};
use crate::{Error, Project, Result, Timestamp, limits};

/// A saved moment of a whole project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Slot {
    /// Its name.
    pub name: SlotName,
    /// When it was saved.
    pub at: Timestamp,
    /// How many packages it has.
    pub packages: usize,
}

/// A slot, and where its members are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct StoredSlot {
    pub(super) slot: Slot,
    /// Its rows' keys begin with this. A later slot writes over them, so nothing is left to erase.
    place: u16,
    parts: u16,
    /// The commit that saved it.
    pub(super) sequence: Sequence,
}

/// One package of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Member {
    pub(super) id: PackageId,
    /// Tells it from a package that took its id after a purge.
    pub(super) life: [u8; 8],
    pub(super) sequence: Sequence,
}

impl Member {
    pub(super) fn new(id: PackageId, life: Incarnation, sequence: Sequence) -> Self {
        let life = life.get().to_be_bytes();
        Self { id, life, sequence }
    }

    pub(super) fn of(summary: &PackageSummary) -> Self {
        Self::new(
            summary.id,
            summary.version.incarnation,
            summary.version.sequence,
        )
    }

    pub(super) fn is_of(&self, life: Incarnation) -> bool {
        self.life == life.get().to_be_bytes()
    }
}

fn key(place: u16, part: u16) -> Vec<u8> {
    [place.to_be_bytes(), part.to_be_bytes()].concat()
}

pub(super) fn no_such_slot(name: &SlotName) -> Error {
    Error::NotFound(format!("there is no save slot named {:?}", name.as_str()))
}

impl Project {
    /// Saves every package in a slot, which replaces one of that name. It is one commit, and its cost
    /// does not depend on what the packages hold.
    pub fn save(&self, slot: impl AsRef<str>) -> Result<Slot> {
        let name = SlotName::new(slot)?;
        self.begin_saving()?;
        let request = self.request(&("save", &name));
        self.write_reserved(Some(request), |draft| {
            let summaries = self.summaries()?;
            let live = summaries
                .iter()
                .filter(|s| !s.hidden && s.id != PackageId::RESERVED);
            let members: Vec<_> = live.map(Member::of).collect();
            draft.put_slot(&name, draft.now, &members)
        })
    }

    /// The save slots, the one that was saved last first.
    pub fn slots(&self) -> Result<Vec<Slot>> {
        let reserved = self.reserved()?;
        let stored = reserved.iter().flat_map(View::slots);
        Ok(stored.rev().map(|stored| stored.slot.clone()).collect())
    }

    /// Deletes a slot, so that the next [prune](Self::prune) can free what only it needed.
    pub fn delete_slot(&self, slot: impl AsRef<str>) -> Result<()> {
        let name = SlotName::new(slot)?;
        self.write_reserved(Some(self.request(&("delete_slot", &name))), |draft| {
            let deleted = draft.slot(&name)?.clone();
            draft.empty_parts(&deleted, 0);
            draft.world_mut().slots.retain(|other| *other != deleted);
            Ok(())
        })
    }

    /// Gives `destination`, which has a copy of each package, the slots that it has no name for.
    pub(in crate::engine) fn copy_slots(&self, reserved: &View, destination: &Self) -> Result<()> {
        if reserved.slots().is_empty() {
            return Ok(());
        }
        let lives = |project: &Self| -> Result<HashMap<_, _>> {
            let summaries = project.summaries()?.into_iter();
            Ok(summaries.map(|s| (s.id, s.version.incarnation)).collect())
        };
        let (here, there) = (lives(self)?, lives(destination)?);
        for stored in reserved.slots() {
            let mut members = reserved.members(stored).map_err(|e| reserved.or_busy(e))?;
            for member in &mut members {
                let is_copied = here.get(&member.id).is_some_and(|life| member.is_of(*life));
                if let Some(life) = there.get(&member.id).filter(|_| is_copied) {
                    *member = Member::new(member.id, *life, member.sequence);
                }
            }
            let Slot { name, at, .. } = &stored.slot;
            destination.write_reserved(None, |draft| match draft.slot(name) {
                Err(_) => draft.put_slot(name, *at, &members).map(drop),
                Ok(other) if draft.members(other)? == members => Ok(()),
                Ok(_) => Err(Error::AlreadyExists(format!(
                    "the destination has another save slot named {:?}; delete that",
                    name.as_str()
                ))),
            })?;
        }
        Ok(())
    }
}

impl View {
    pub(super) fn slots(&self) -> &[StoredSlot] {
        self.world().map_or(&[], |world| &world.slots)
    }

    pub(super) fn slot(&self, name: &SlotName) -> Result<&StoredSlot> {
        let found = self.slots().iter().find(|stored| stored.slot.name == *name);
        found.ok_or_else(|| no_such_slot(name))
    }

    /// In the order of their ids. If the slot has been saved over since, it seems damaged.
    pub(super) fn members(&self, stored: &StoredSlot) -> Result<Vec<Member>> {
        let range = key(stored.place, 0)..key(stored.place, stored.parts);
        let (mut bytes, mut parts) = (Vec::new(), 0);
        for row in Rows::new(self, tables::SLOTS, range, Direction::Ascending) {
            let row = row?;
            parts += u16::from(row.sequence == stored.sequence);
            bytes.extend(row.value);
        }
        if parts != stored.parts {
            return Err(self.corrupt(format_args!("save slot {} lacks a part", stored.slot.name)));
        }
        self.decode(&bytes, "a save slot")
    }

    /// For a reader of a slot that cannot start again: what was saved over under it is no damage.
    pub(super) fn or_busy(&self, error: Error) -> Error {
        match error {
            Error::Corrupt { .. } if self.is_outdated().unwrap_or(false) => Error::Busy,
            other => other,
        }
    }
}

impl Draft<'_> {
    pub(super) fn put_slot(
        &mut self,
        name: &SlotName,
        at: Timestamp,
        members: &[Member],
    ) -> Result<Slot> {
        let old = self.slot(name).ok().cloned();
        let is_free = |place: &u16| self.slots().iter().all(|other| other.place != *place);
        let place = old.as_ref().map(|old| old.place);
        let place = place
            .or_else(|| (0..=u16::MAX).find(is_free))
            .unwrap_or_default();
        let mut parts = 0;
        for part in encode(&members).chunks(limits::ROW_BYTES) {
            self.put_row(tables::SLOTS, key(place, parts), self.sequence, part);
            parts += 1;
        }
        if let Some(old) = &old {
            self.empty_parts(old, parts);
        }
        let slot = Slot {
            name: name.clone(),
            at,
            packages: members.len(),
        };
        let stored = StoredSlot {
            slot: slot.clone(),
            place,
            parts,
            sequence: self.sequence,
        };
        let slots = &mut self.world_mut().slots;
        slots.retain(|other| other.slot.name != *name);
        slots.push(stored);
        limits::at_most(slots.len(), limits::NAMED_THINGS, "save slots a project")?;
        Ok(slot)
    }

    fn empty_parts(&mut self, stored: &StoredSlot, from: u16) {
        for part in from..stored.parts {
            self.put_row(tables::SLOTS, key(stored.place, part), self.sequence, &[]);
        }
    }
}
