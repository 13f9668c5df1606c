//! An entry, before and after it is stored.

use serde::{Deserialize, Serialize};

use super::tombstones::Mark;
use super::{EntryId, Subject, Ticket};
use crate::engine::storage::{Reader, encode};
use crate::record::{Authority, Content, Digest, Sensitivity, Sequence};
use crate::store::Row;
use crate::{Problem, Result, Timestamp, limits};

/// An entry to append.
#[derive(Clone, Debug)]
#[must_use]
pub struct NewEntry {
    pub(super) content: Content,
    pub(super) sensitivity: Sensitivity,
    pub(super) subjects: Vec<Digest>,
    pub(super) sources: Vec<EntryId>,
    pub(super) ticket: Option<Ticket>,
}

impl NewEntry {
    /// A public entry of at most [`limits::ROW_BYTES`] bytes.
    pub fn new(content: impl Into<Vec<u8>>) -> Self {
        Self {
            content: content.into().into(),
            sensitivity: Sensitivity::Public,
            subjects: Vec::new(),
            sources: Vec::new(),
            ticket: None,
        }
    }

    /// Sets the clearance that it takes to read it.
    pub fn sensitivity(mut self, level: Sensitivity) -> Self {
        self.sensitivity = level;
        self
    }

    /// Marks it as being about `subject`, so that [disposing](crate::Project::dispose) of the
    /// subject erases it. It can be about several.
    pub fn about(mut self, subject: &Subject) -> Self {
        self.subjects.push(subject.digest());
        self
    }

    /// Names an entry that has the same words, and so must be erased when this one is.
    ///
    /// Unless the same [`MemoryDraft`](crate::memory::MemoryDraft) added that entry, it needs
    /// [`Scope::Review`](crate::Scope::Review).
    pub fn source(mut self, source: EntryId) -> Self {
        self.sources.push(source);
        self
    }

    /// Sets the ticket by which it is [found](crate::memory::MemoryDraft::submitted) if it is held.
    pub fn ticket(mut self, ticket: Ticket) -> Self {
        self.ticket = Some(ticket);
        self
    }

    /// All that tells it from another entry, for a receipt.
    pub(super) fn fingerprint(&self) -> impl Serialize {
        let content = Digest::of(&self.content);
        (
            content,
            self.sensitivity,
            &self.subjects,
            &self.sources,
            self.ticket,
        )
    }
}

/// A stored entry.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryEntry {
    /// Its id.
    pub id: EntryId,
    /// The commit that appended it.
    pub sequence: Sequence,
    /// When its producer gave it.
    pub at: Timestamp,
    /// Who that was. In a pool, it is the binding of the token's own package.
    pub producer: Authority,
    /// The clearance that it takes to read it.
    pub sensitivity: Sensitivity,
    /// The review that it passed, if it was held.
    pub accepted: Option<Acceptance>,
    /// Its [sources](NewEntry::source).
    pub sources: Vec<EntryId>,
    /// Its bytes.
    pub content: Content,
    pub(super) marks: Vec<Mark>,
}

/// How a held entry came into its log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Acceptance {
    /// The id that it had while it waited.
    pub submission: EntryId,
    /// When it was accepted.
    pub at: Timestamp,
    /// By whom.
    pub reviewer: Authority,
}

/// What stands before an entry's bytes in its row.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub(super) at: Timestamp,
    pub(super) producer: Authority,
    pub(super) sensitivity: Sensitivity,
    pub(super) marks: Vec<Mark>,
    pub(super) sources: Vec<EntryId>,
    /// In the row of a decision, it names the submission whatever the verdict.
    pub(super) accepted: Option<Acceptance>,
}

impl Header {
    /// The header of a row, and the bytes after it.
    pub(super) fn split(row: &Row) -> Option<(Self, &[u8])> {
        postcard::take_from_bytes(&row.value).ok()
    }

    /// A row's body.
    pub(super) fn before(&self, content: &[u8]) -> Result<Vec<u8>, Problem> {
        let mut body = encode(self);
        body.extend_from_slice(content);
        let counted = body.len().saturating_sub(limits::ROW_OVERHEAD / 2);
        limits::at_most(
            counted,
            limits::ROW_BYTES,
            "bytes (1 MiB) an entry, with its marks",
        )?;
        Ok(body)
    }
}

impl MemoryEntry {
    /// Whether the row's value is that of an entry.
    pub(crate) fn is_in(row: &Row) -> bool {
        Header::split(row).is_some()
    }

    pub(crate) fn read(reader: &Reader, row: &Row) -> Result<Self> {
        let ((header, content), id) = Header::split(row)
            .zip(<[u8; 16]>::try_from(&row.key[..]).ok())
            .ok_or_else(|| reader.corrupt("a memory does not parse"))?;
        Ok(Self {
            id: EntryId(id),
            sequence: row.sequence,
            at: header.at,
            producer: header.producer,
            sensitivity: header.sensitivity,
            accepted: header.accepted,
            sources: header.sources,
            content: content.to_vec().into(),
            marks: header.marks,
        })
    }

    /// The id that its producer was given: that of its submission, if it was held.
    pub fn first_id(&self) -> EntryId {
        self.accepted.as_ref().map_or(self.id, |a| a.submission)
    }

    /// Whether it is [marked](NewEntry::about) as being about `subject`.
    pub fn is_about(&self, subject: &Subject) -> bool {
        self.has_mark(subject.digest())
    }

    pub(super) fn has_mark(&self, subject: Digest) -> bool {
        self.marks.iter().any(|mark| mark.subject == subject)
    }

    /// The header of another row with the same words, which must be hidden and erased as this is.
    pub(super) fn header(&self) -> Header {
        Header {
            at: self.at,
            producer: self.producer.clone(),
            sensitivity: self.sensitivity,
            marks: self.marks.clone(),
            sources: self.sources.clone(),
            accepted: None,
        }
    }
}
