//! Erasing from the store, and from every index first.

use super::{Reader, tables};
use crate::engine::Erased;
use crate::store::{Erasure, Target};
use crate::{Engine, EntryId, Result};

/// How many things are named before they are erased.
const THINGS: usize = 8192;

/// Gathers erasures, of any packages, so that they can share the cost of being made durable.
#[must_use]
pub(crate) struct Eraser {
    engine: Engine,
    erasures: Vec<Erasure>,
    things: usize,
}

impl Eraser {
    pub(crate) fn new(engine: &Engine) -> Self {
        Self {
            engine: engine.clone(),
            erasures: Vec::new(),
            things: 0,
        }
    }

    /// Indexes come first, since only what is left in the store makes anyone finish an erasure.
    pub(crate) fn add(&mut self, of: &Reader, target: Target) -> Result<()> {
        for (index, _) in &self.engine.0.indexes {
            match &target {
                Target::Package => index.erase(&of.key, Erased::Package)?,
                Target::Rows(table, keys) if tables::is_memory(table) => {
                    let ids: Vec<_> = keys.iter().filter_map(|key| EntryId::in_key(key)).collect();
                    index.erase(&of.key, Erased::Entries(&ids))?;
                }
                Target::Rows(..) | Target::Revisions(_) => {}
            }
        }
        self.things += match &target {
            Target::Package => 1,
            Target::Revisions(revisions) => revisions.len(),
            Target::Rows(_, keys) => keys.len(),
        };
        let erasure = Erasure::new(of.key.clone(), of.version.incarnation, target);
        self.erasures.push(erasure);
        if self.things >= THINGS {
            self.flush()?;
        }
        Ok(())
    }

    /// Erases all that has been added.
    pub(crate) fn flush(&mut self) -> Result<()> {
        if !self.erasures.is_empty() {
            self.engine.store().erase_all(&self.erasures)?;
        }
        self.erasures.clear();
        self.things = 0;
        Ok(())
    }
}

impl Reader {
    pub(crate) fn erase(&self, target: Target) -> Result<()> {
        let mut eraser = Eraser::new(&self.engine);
        eraser.add(self, target)?;
        eraser.flush()
    }
}
