//! Work that is larger than one commit.
//!
//! One commit records the intent. Its steps are safe to repeat, and a last commit clears it. A
//! writer that meets an intent finishes it before anything else, so a crash only delays the work,
//! and nothing else is committed while it is under way.

use serde::{Deserialize, Serialize};

use super::authority::Access;
use super::batch::land_all;
use super::memory::Doomed;
use super::storage::{Backoff, Draft, Eraser, View};
use super::{prune, world};
use crate::record::SlotName;
use crate::store::Outcome;
use crate::{Engine, Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Intent {
    /// Erase the revisions that only the log below the horizon refers to.
    PruneRevisions,
    /// Erase that log, and the other rows that nothing needs.
    PruneRows,
    /// Erase these memories, which no read gives any more.
    Forget(Doomed),
    /// In the reserved package: make every package what this save slot says.
    Load(SlotName),
}

impl Draft<'_> {
    pub(super) fn begin(&mut self, intent: Intent) {
        let state = self.state_mut();
        state.intent = Some(intent);
        state.erasures += 1;
    }
}

/// Carries out the package's intent, if it has one.
pub(super) fn finish(mut view: View) -> Result<()> {
    let engine = view.engine.clone();
    let mut backoff = Backoff::new(&engine);
    while view.state.intent.is_some() {
        let (reader, mut eraser) = (view.reader.clone(), Eraser::new(&engine));
        match step(&engine, view, &mut eraser) {
            Ok(draft) => {
                eraser.flush()?;
                // Whoever's commit wins, the next load shows what is left to do.
                let _: Outcome = reader.land(&draft.into_commit())?;
            }
            // Someone else is finishing it too, and has erased what this step was reading.
            Err(Error::Corrupt { .. }) if reader.is_outdated()? => {}
            Err(error) => return Err(error),
        }
        let Some(now) = View::load(&engine, &reader.key)? else {
            break;
        };
        if now.version == reader.version {
            backoff.wait()?;
        }
        view = now;
    }
    Ok(())
}

/// [`finish`] for many packages, whose steps share transactions, as far as nothing is in the way.
pub(super) fn hasten(engine: &Engine, mut views: Vec<View>) -> Result<()> {
    loop {
        views.retain(|view| view.state.intent.is_some());
        let mut eraser = Eraser::new(engine);
        let drafts = views
            .into_iter()
            .map(|view| step(engine, view, &mut eraser));
        let (commits, next): (Vec<_>, _) = drafts.flatten().map(Draft::into_chained).unzip();
        eraser.flush()?;
        if commits.is_empty() || land_all(engine, &commits).is_err() {
            return Ok(());
        }
        views = next;
    }
}

/// Does the next step. Once `eraser` is flushed, the draft may be committed to say so.
fn step<'e>(engine: &'e Engine, view: View, eraser: &mut Eraser) -> Result<Draft<'e>> {
    let mut draft = Draft::new(engine, view, Access::owner().authority);
    match draft.state_mut().intent.take() {
        Some(Intent::PruneRevisions) => {
            prune::erase_revisions(&mut draft, eraser)?;
            draft.state_mut().intent = Some(Intent::PruneRows);
        }
        Some(Intent::PruneRows) => prune::erase_rows(&draft, eraser)?,
        Some(Intent::Forget(doomed)) => doomed.erase(&draft)?,
        Some(Intent::Load(slot)) => world::finish_load(&mut draft, &slot, None)?,
        None => {}
    }
    Ok(draft)
}

impl crate::StoredPackage {
    /// For a call that has begun an intent, or that reads all of the package.
    pub(super) fn finish_intent(&self, need: super::authority::Need) -> Result<()> {
        finish(self.open(need)?.0)
    }
}
