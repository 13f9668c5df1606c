//! What is indexed of a memory, and how memories are ranked. It is the same for every index.
//!
//! A memory becomes terms, which an index looks up, and an outline: the little else that ranking
//! reads. A [`Catalog`] is the outlines of one shelf, in the process.

mod filter;
mod meaning;
mod notes;
mod outline;
mod states;
mod threads;
mod trajectories;

use uaix_core::memory::MemoryEntry;
use uaix_core::{EntryId, Result};

use self::filter::Filter;
pub(crate) use self::outline::Describer;
use self::outline::{Outline, Shape, Tags};
use crate::index::{SearchIndex, Shelf};
use crate::query::Subject;
use crate::{Embedder, Factor, Hit, Item, Query, Recalled, Untrusted};

const STEPS_SHOWN: usize = 5;

/// Where terms and vectors are looked up.
pub(crate) struct Source<'a> {
    pub(crate) index: &'a dyn SearchIndex,
    pub(crate) embedder: Option<&'a dyn Embedder>,
    pub(crate) shelf: &'a Shelf,
}

#[derive(Clone, Default)]
pub(crate) struct Catalog {
    documents: u32,
    last: Option<EntryId>,
    notes: threads::Threads,
    trajectories: trajectories::Trajectories,
}

impl Catalog {
    pub(crate) fn len(&self) -> u32 {
        self.documents
    }

    /// About how much memory it takes.
    pub(crate) fn bytes(&self) -> usize {
        self.notes.bytes() + self.trajectories.bytes()
    }

    /// The memory that was added last.
    pub(crate) fn last(&self) -> Option<EntryId> {
        self.last
    }

    /// The rest of `outlines`, if they begin with the [last](Self::last) one. An empty catalog
    /// takes them all.
    pub(crate) fn after_last<'o>(&self, outlines: &'o [u8]) -> Option<&'o [u8]> {
        let Some(last) = self.last else {
            return Some(outlines);
        };
        let (Outline { id, .. }, rest) = postcard::take_from_bytes(outlines).ok()?;
        (id == last).then_some(rest)
    }

    /// Adds outlines that are joined end to end. `None` if one does not parse.
    pub(crate) fn extend(&mut self, mut outlines: &[u8]) -> Option<()> {
        while !outlines.is_empty() {
            let (Outline { id, tags, shape }, rest) = postcard::take_from_bytes(outlines).ok()?;
            match shape {
                Shape::Note(note) => self.notes.add(self.documents, id, tags, note),
                Shape::Trajectory(path) => self.trajectories.add(id, tags, path),
            }
            (self.documents, self.last, outlines) = (self.documents + 1, Some(id), rest);
        }
        Some(())
    }

    /// The best of the memories that the query admits, best first.
    pub(crate) fn search(&self, query: &Query, source: &Source<'_>) -> Result<Vec<Found>> {
        let filter = Filter::of(query);
        match &query.subject {
            Subject::Text(text) => notes::search(&self.notes, text, &filter, query.limit, source),
            Subject::State(state) => Ok(self.trajectories.search(state, &filter, query.limit)),
        }
    }
}

/// A memory that ranked, and has yet to be read from the store.
pub(crate) struct Found {
    pub(crate) id: EntryId,
    score: f32,
    why: Vec<Factor>,
    /// In a trajectory, the step that was in a like state.
    step: usize,
}

impl Found {
    /// The hit, unless the memory as it is stored belies the index.
    pub(crate) fn hit(self, entry: &MemoryEntry, item: Item, query: &Query) -> Option<Hit> {
        if !Filter::of(query).admits(&Tags::of(entry, &item)) {
            return None;
        }
        let (at, labels) = (outline::time_of(entry, &item), item.labels().clone());
        let recalled = match (item, &query.subject) {
            (Item::Note(note), Subject::Text(_)) => Recalled::Note {
                text: Untrusted(note.text),
                speaker: note.speaker.map(Untrusted),
                cites: note.cites,
            },
            (Item::Trajectory(path), Subject::State(_)) => Recalled::Steps {
                goal: Untrusted(path.goal),
                success: path.success,
                steps: Untrusted(
                    path.steps
                        .into_iter()
                        .skip(self.step)
                        .take(STEPS_SHOWN)
                        .collect(),
                ),
            },
            _ => return None,
        };
        Some(Hit {
            id: entry.id,
            reference: labels.reference.map(Untrusted),
            score: self.score,
            recalled,
            at,
            context: labels.context,
            producer: entry.producer.clone(),
            sensitivity: entry.sensitivity,
            why: self.why,
        })
    }
}

/// The `count` highest of `scored`, best first. Of two equals, the later memory wins.
pub(crate) fn best<T: Ord>(mut scored: Vec<(f32, T)>, count: usize) -> Vec<(f32, T)> {
    let order = |a: &(f32, T), b: &(f32, T)| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1));
    if count < scored.len() {
        scored.select_nth_unstable_by(count, order);
        scored.truncate(count);
    }
    scored.sort_unstable_by(order);
    scored
}
