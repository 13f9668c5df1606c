//! Loading a save slot. Committing the intent is the atomic step; whoever meets it does the rest.

use std::collections::HashMap;

use crate::engine::handles::Project;
use crate::engine::model::{Intent, Loaded, Member, Operation, Phase};
use crate::engine::transaction::{Backoff, Draft, Landing, View, in_doubt};
use crate::record::{PackageId, Reason, Sequence, SlotName};
use crate::store::{Commit, Outcome};
use crate::{Error, Result};

/// How many packages share a transaction.
const PACKAGES: usize = 128;

/// A package that may not be as the slot has it, and the commit that the slot has, if any.
pub(crate) type Step = (PackageId, Option<Sequence>);

impl Project {
    /// Makes every package what it was when `slot` was saved, as one step even across a crash.
    ///
    /// Nothing is destroyed: changed packages are [rewound](crate::StoredPackage::rewind), later ones
    /// are despawned, and a later slot still loads. Tokens, leases and what was forgotten stay as they
    /// are. If a package is damaged or has hand edits, the load fails and changes nothing.
    pub fn load(&self, slot: impl AsRef<str>) -> Result<Loaded> {
        let name = SlotName::new(slot)?;
        let request = self.request(&("load", &name));
        let mut planned = None;
        let loaded = self.write_reserved(Some(request), |draft| {
            let (steps, purged) = self.steps(draft, &name)?;
            let (mut changed, mut due) = (Vec::new(), Vec::new());
            for (package, saved) in steps {
                let Some(view) = self.view(package)? else {
                    continue;
                };
                if view.differs_from(saved) {
                    view.require_sealed()?;
                    changed.push(view.state.binding.clone());
                    // A prune may erase the log under this trial, and the load then plans again.
                    let trial = self.take_step(view.clone(), saved, &name);
                    trial.map_err(|error| view.explain(error))?;
                    due.push((package, saved));
                }
            }
            changed.sort();
            planned = Some((draft.epoch(), due));
            draft.begin(Intent::Load(name.clone()));
            draft.world_mut().clock = draft.slot(&name)?.slot.clock;
            Ok(Loaded {
                slot: draft.slot(&name)?.slot.clone(),
                epoch: draft.world_mut().next_epoch(),
                changed,
                purged,
            })
        })?;
        let planned = planned.filter(|(epoch, _)| epoch.get() + 1 == loaded.epoch.get());
        self.carry_out(&loaded, planned.map(|(_, steps)| steps))
            .map_err(unfinished)?;
        Ok(loaded)
    }

    /// [`Self::settle`], for the caller that has just listed the packages and need not do so again.
    fn carry_out(&self, load: &Loaded, planned: Option<Vec<Step>>) -> Result<()> {
        let intent = Some(Intent::Load(load.slot.name.clone()));
        let is_ours = |view: &View| view.state.intent == intent && view.epoch() == load.epoch;
        if let Some(view) = self.reserved()?.filter(is_ours) {
            let mut draft = Draft::new(&self.engine.storage, view);
            draft.state_mut().intent = None;
            match self.finish_load(&mut draft, &load.slot.name, planned) {
                Ok(()) => _ = self.engine.storage.land(draft.into_commit())?,
                // Someone else has finished it, and has saved over the slot that it was reading.
                Err(Error::Corrupt { .. }) if draft.is_outdated()? => {}
                Err(error) => return Err(error),
            }
        }
        self.settle().map(drop)
    }

    /// The steps of the intent. `reserved` clears it.
    pub(crate) fn finish_load(
        &self,
        reserved: &mut Draft<'_>,
        slot: &SlotName,
        planned: Option<Vec<Step>>,
    ) -> Result<()> {
        let mut in_flight = std::mem::take(&mut reserved.world_mut().in_flight);
        // A batch that has announced itself may have landed since the plan was made.
        let planned = planned.filter(|_| in_flight.is_empty());
        in_flight.sort();
        in_flight.dedup();
        in_flight
            .into_iter()
            .try_for_each(|package| self.fence(package))?;

        let steps = match planned {
            Some(steps) => steps,
            None => self.steps(reserved, slot)?.0,
        };
        let (mut steps, mut backoff) = (&steps[..], Backoff::new(&self.engine.storage));
        while !steps.is_empty() {
            let (mut places, mut commits) = (Vec::new(), Vec::new());
            let some = steps.len().min(PACKAGES);
            for (place, step) in steps[..some].iter().enumerate() {
                if let Some(commit) = self.step_on(*step, slot)? {
                    places.push(place);
                    commits.push(commit);
                }
            }
            // If someone else has finished the load, what looks like the future may be a new present.
            if reserved.is_outdated()? {
                return Ok(());
            }
            let Landing { landed, outcome } = self.engine.storage.land_all(commits);
            steps = match outcome? {
                Outcome::Committed => &steps[some..],
                _ => backoff.wait().map(|()| &steps[places[landed]..])?,
            };
        }
        Ok(())
    }

    /// What a listing shows may be to do, and how many of the slot's packages it lacks.
    fn steps(&self, reserved: &View, slot: &SlotName) -> Result<(Vec<Step>, usize)> {
        let members = reserved.members(reserved.slot(slot)?)?.into_iter();
        let mut members: HashMap<_, Member> = members.map(|member| (member.id, member)).collect();
        let (mut steps, mut replaced) = (Vec::new(), 0);
        for summary in self.summaries()? {
            let mut member = members.remove(&summary.id);
            let life = summary.version.incarnation;
            replaced += usize::from(member.take_if(|member| !member.is_of(life)).is_some());
            let saved = member.map(|member| member.sequence);
            let now = Some(summary.version.sequence).filter(|_| !summary.hidden);
            if saved != now && summary.id != PackageId::RESERVED {
                steps.push((summary.id, saved));
            }
        }
        Ok((steps, members.len() + replaced))
    }

    /// The change that makes a package what the slot says.
    fn take_step(&self, view: View, saved: Option<Sequence>, slot: &SlotName) -> Result<Draft<'_>> {
        let mut draft = Draft::new(&self.engine.storage, view);
        let reason = Reason::new(format!("loaded {slot}"))?;
        if let Some(saved) = saved {
            let lost = || draft.corrupt(format_args!("it lacks commit {saved}, which {slot} has"));
            let past = draft.past(saved)?.ok_or_else(lost)?;
            draft.rewind(past, Operation::Load, &reason)?;
            draft.state_mut().phase = Phase::Live;
        } else {
            draft.leave(Operation::Load, Some(reason));
        }
        Ok(draft)
    }

    /// The commit for a step of a load that has begun, if there is anything to do.
    ///
    /// Damage must not hold the whole project up, nor may a package keep the future: it is despawned.
    fn step_on(&self, (package, saved): Step, slot: &SlotName) -> Result<Option<Commit>> {
        loop {
            let view = match self.view(package) {
                Ok(Some(view)) if view.differs_from(saved) => view,
                Ok(_) | Err(Error::Corrupt { .. }) => return Ok(None),
                Err(error) => return Err(error),
            };
            // A prune decides by the timeline. To finish a forgetting would need the reserved package.
            if view.state.is_being_pruned() {
                self.engine.finish_intent(view)?;
                continue;
            }
            let step = match self.take_step(view.clone(), saved, slot) {
                Err(Error::Corrupt { .. }) if view.is_outdated()? => continue,
                Err(Error::Corrupt { .. }) => self.take_step(view, None, slot),
                step => step,
            };
            return Ok(Some(step?.into_commit()));
        }
    }
}

impl View {
    fn differs_from(&self, saved: Option<Sequence>) -> bool {
        match (self.state.phase, saved) {
            (Phase::Live, Some(saved)) => !self.is_as_of(saved),
            (Phase::Live, None) | (Phase::Absent, Some(_)) => true,
            _ => false,
        }
    }
}

/// The load will be finished by the next call that looks a package up.
fn unfinished(error: Error) -> Error {
    match error {
        Error::Store(error) => error.maybe_applied().into(),
        Error::Busy => in_doubt("the load has begun, and other writers keep delaying it"),
        other => other,
    }
}
