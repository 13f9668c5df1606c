//! The notes of a shelf, as they stand in their threads.

use std::collections::HashMap;
use std::iter::successors;

use uaix_core::EntryId;

use super::filter::Filter;
use super::outline::{Label, Tags, Turn};

/// The share of a match that the next two notes get, and the two before.
const TO_LATER: [f32; 2] = [0.5, 0.5];
const TO_EARLIER: [f32; 2] = [0.3, 0.2];
/// What the very next note gets besides, if the match is in a question.
const TO_ANSWER: f32 = 0.4;
/// A longer note has more to tell. Its score grows with this power of its length.
const SUBSTANCE: f32 = 0.2;

/// Notes are numbered among themselves, in the order of the log.
#[derive(Clone, Default)]
pub(super) struct Threads {
    pub(super) ids: Vec<EntryId>,
    pub(super) tags: Vec<Tags>,
    pub(super) places: Vec<Place>,
    pub(super) threads: Vec<Thread>,
    /// For each document up to the last note, its number as a note.
    numbers: Vec<Option<u32>>,
    /// A thread never spans contexts, or one would be searched through the other.
    named: HashMap<(Option<Label>, Label), u32>,
    totals: HashMap<Option<Label>, Totals>,
}

/// What ranking reads of a note. It is small, since a query may visit every one.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) length: f32,
    pub(super) substance: f32,
    pub(super) thread: u32,
    pub(super) earlier: Option<u32>,
    pub(super) later: Option<u32>,
    asks: bool,
    pub(super) tells_when: bool,
}

/// A note that names no thread is one by itself.
#[derive(Clone, Default)]
pub(super) struct Thread {
    last: Option<u32>,
    pub(super) length: f32,
}

/// The size of what a query searches.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub(super) notes: usize,
    pub(super) threads: usize,
    length: u64,
}

impl Totals {
    pub(super) fn mean_length(&self, among: usize) -> f32 {
        (self.length as f32 / among.max(1) as f32).max(f32::MIN_POSITIVE)
    }
}

pub(super) fn substance(length: f32) -> f32 {
    (length + 1.0).powf(SUBSTANCE)
}

impl Threads {
    pub(super) fn add(&mut self, document: u32, id: EntryId, tags: Tags, turn: Turn) {
        let (number, new) = (self.places.len() as u32, self.threads.len() as u32);
        let named = |name| *self.named.entry((tags.context, name)).or_insert(new);
        let thread = turn.thread.map_or(new, named);
        self.threads.extend((thread == new).then(Thread::default));
        let (whole, length) = (&mut self.threads[thread as usize], turn.length as f32);
        whole.length += length;
        let earlier = whole.last.replace(number);
        if let Some(earlier) = earlier {
            self.places[earlier as usize].later = Some(number);
        }
        self.places.push(Place {
            length,
            substance: substance(length),
            thread,
            earlier,
            later: None,
            asks: turn.asks,
            tells_when: turn.tells_when,
        });
        let totals = self.totals.entry(tags.context).or_default();
        totals.notes += 1;
        totals.threads += usize::from(thread == new);
        totals.length += u64::from(turn.length);
        self.numbers.resize(document as usize, None);
        self.numbers.push(Some(number));
        self.ids.push(id);
        self.tags.push(tags);
    }

    pub(super) fn bytes(&self) -> usize {
        fn of<T>(items: &Vec<T>) -> usize {
            items.capacity() * size_of::<T>()
        }
        let maps = 32 * (self.named.capacity() + self.totals.capacity());
        of(&self.ids)
            + of(&self.tags)
            + of(&self.places)
            + of(&self.threads)
            + of(&self.numbers)
            + maps
    }

    /// The note that a document is. A shelf may have grown past its catalog.
    pub(super) fn note(&self, document: u32) -> Option<u32> {
        *self.numbers.get(document as usize)?
    }

    /// Only the contexts that the query sees count, so that no score tells of another.
    pub(super) fn totals(&self, filter: &Filter) -> Totals {
        let seen = self
            .totals
            .iter()
            .filter(|(context, _)| filter.sees(**context));
        seen.fold(Totals::default(), |sum, (_, totals)| Totals {
            notes: sum.notes + totals.notes,
            threads: sum.threads + totals.threads,
            length: sum.length + totals.length,
        })
    }

    /// The note and those around it in its thread, each with its share of a match in the note.
    pub(super) fn reach(&self, note: u32) -> impl Iterator<Item = (u32, f32)> + '_ {
        let place = |note: u32| &self.places[note as usize];
        let answer = if place(note).asks { TO_ANSWER } else { 0.0 };
        let onward = successors(Some(note), move |&note| place(note).later);
        let back = successors(place(note).earlier, move |&note| place(note).earlier);
        let shares = [1.0, TO_LATER[0] + answer, TO_LATER[1]];
        onward.zip(shares).chain(back.zip(TO_EARLIER))
    }
}
