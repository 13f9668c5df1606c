//! Copying what a project keeps beside its packages: its save slots, its clock and its receipts.

use std::collections::HashMap;

use crate::engine::format::{OpenRow, tables};
use crate::engine::handles::Project;
use crate::engine::model::{Member, StoredSlot};
use crate::engine::transaction::{Rows, View};
use crate::record::{PackageId, Sequence};
use crate::store::{Incarnation, Table};
use crate::{Error, Result, limits};

/// The life that each package is in.
pub(super) type Lives = HashMap<PackageId, Incarnation>;

/// One version of a reserved package, with the members of its slots, which a later save replaces.
pub(super) struct Reserved {
    pub(super) view: View,
    pub(super) slots: Vec<(StoredSlot, Vec<Member>)>,
}

impl Project {
    pub(super) fn lives(&self) -> Result<Lives> {
        let summaries = self.summaries()?.into_iter();
        Ok(summaries.map(|s| (s.id, s.version.incarnation)).collect())
    }
}

impl Reserved {
    pub(super) fn read(view: View) -> Result<Self> {
        let read = |stored: &StoredSlot| Ok((stored.clone(), view.members(stored)?));
        let slots: Result<_> = view.slots().iter().map(read).collect();
        let slots = slots.map_err(|error| view.or_busy(error))?;
        Ok(Self { view, slots })
    }

    /// `destination` has a copy of each package that is `copied`, made in that life.
    pub(super) fn copy_to(&self, destination: &Project, copied: &Lives) -> Result<()> {
        self.copy_slots(destination, copied)?;
        let clock = self.view.world().and_then(|world| world.clock);
        if let (Some(time), None) = (clock, destination.clock()?) {
            destination.set_clock(time)?;
        }
        // A prune would drop a long answer that came before the receipt which points to it.
        self.copy_rows(destination, &Table::RECEIPTS)?;
        self.copy_rows(destination, &tables::ANSWERS)
    }

    fn copy_rows(&self, destination: &Project, table: &Table) -> Result<()> {
        let rows = Rows::all(&self.view, table.clone()).collect::<Result<Vec<_>>>()?;
        for rows in rows.chunks(limits::ROWS_PER_COMMIT) {
            destination.write_reserved(None, |draft| {
                for row in rows {
                    let row = OpenRow {
                        sequence: Sequence::new(1),
                        ..row.clone()
                    };
                    draft.put_row(table.clone(), row);
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Gives `destination` the slots, unless it has other saves under their names.
    fn copy_slots(&self, destination: &Project, copied: &Lives) -> Result<()> {
        if self.slots.is_empty() {
            return Ok(());
        }
        let there = destination.lives()?;
        let moved = |member: &Member| {
            let is_copied = copied
                .get(&member.id)
                .is_some_and(|life| member.is_of(*life));
            let life = there.get(&member.id).filter(|_| is_copied);
            life.map_or(*member, |life| {
                Member::new(member.id, *life, member.sequence)
            })
        };
        let moments = |all: &[Member]| Vec::from_iter(all.iter().map(|m| (m.id, m.sequence)));
        for (stored, members) in &self.slots {
            let (slot, members) = (&stored.slot, Vec::from_iter(members.iter().map(moved)));
            destination.write_reserved(None, |draft| {
                if let Ok(other) = draft.slot(&slot.name) {
                    let others = draft.members(other)?;
                    if others == members {
                        return Ok(());
                    }
                    // A run that is repeated may have copied some of the members again.
                    if other.slot != *slot || moments(&others) != moments(&members) {
                        return Err(Error::AlreadyExists(format!(
                            "the destination has another save slot named {:?}; delete that",
                            slot.name.as_str()
                        )));
                    }
                }
                draft
                    .put_slot(&slot.name, slot.occasion(), &members)
                    .map(drop)
            })?;
        }
        Ok(())
    }
}
