//! Working memory: the last things that were said, in the process only.

use std::collections::VecDeque;

use uaix_core::{EntryId, Result, estimate_tokens};

use crate::{Evidence, Memory, Note};

/// The most recent turns of a conversation, up to a number of tokens. Nothing in it is stored until
/// it is [archived](Self::archive) or [distilled](Self::distil).
#[derive(Clone, Debug)]
pub struct WorkingMemory {
    turns: VecDeque<Note>,
    tokens: usize,
    max_tokens: usize,
}

impl WorkingMemory {
    /// An empty one that holds `max_tokens` [estimated](estimate_tokens) tokens.
    pub fn new(max_tokens: usize) -> Self {
        Self {
            turns: VecDeque::new(),
            tokens: 0,
            max_tokens,
        }
    }

    /// Adds a turn, and returns the oldest ones if they no longer fit.
    pub fn push(&mut self, turn: Note) -> Vec<Note> {
        self.tokens += estimate_tokens(&turn.text);
        self.turns.push_back(turn);
        let mut dropped = Vec::new();
        while self.tokens > self.max_tokens
            && let Some(oldest) = self.turns.pop_front()
        {
            self.tokens -= estimate_tokens(&oldest.text);
            dropped.push(oldest);
        }
        dropped
    }

    /// The turns, oldest first.
    pub fn turns(&self) -> impl ExactSizeIterator<Item = &Note> {
        self.turns.iter()
    }

    /// Stores the turns as one piece of evidence, as private as the most private of them, and
    /// empties itself. It returns `None` if it was empty.
    pub fn archive(&mut self, memory: &Memory) -> Result<Option<EntryId>> {
        let id = self
            .transcript()
            .map(|evidence| memory.add_evidence(&evidence))
            .transpose()?;
        *self = Self::new(self.max_tokens);
        Ok(id)
    }

    /// Archives the turns, and remembers the notes that `summarise` makes of them.
    ///
    /// Each note cites the transcript, and is at least as private, and about whomever a turn is
    /// about. One without a context gets that of the last turn that has one. If anything fails, the turns are kept.
    pub fn distil(
        &mut self,
        memory: &Memory,
        summarise: impl FnOnce(&[Note]) -> Vec<Note>,
    ) -> Result<Vec<EntryId>> {
        let Some(transcript) = self.transcript() else {
            return Ok(Vec::new());
        };
        let notes = summarise(self.turns.make_contiguous());
        let evidence = memory.step("evidence")?.add_evidence(&transcript)?;
        let notes = notes.into_iter().map(|mut note| {
            let (own, source) = (&mut note.labels, &transcript.labels);
            own.sensitivity = own.sensitivity.max(source.sensitivity);
            own.context = own.context.take().or(source.context.clone());
            source
                .about
                .iter()
                .for_each(|subject| own.add_subject(subject));
            note.citing(evidence)
        });
        let ids = memory.remember(notes)?;
        *self = Self::new(self.max_tokens);
        Ok(ids)
    }

    fn transcript(&self) -> Option<Evidence> {
        let level = self.turns().map(|turn| turn.labels.sensitivity).max()?;
        let line = |turn: &Note| match &turn.speaker {
            Some(speaker) => format!("{speaker}: {}\n", turn.text),
            None => format!("{}\n", turn.text),
        };
        let mut evidence =
            Evidence::new(self.turns().map(line).collect::<String>()).sensitivity(level);
        evidence.labels.context = self
            .turns
            .iter()
            .rev()
            .find_map(|turn| turn.labels.context.clone());
        let subjects = self.turns().flat_map(|turn| &turn.labels.about);
        Some(subjects.fold(evidence, Evidence::about))
    }
}
