//! The stored form of a list of heads. Every call reads it, so it is kept small: the heads of a
//! usual persona fit in one page of a database.

use std::sync::Arc;

use super::codec::{Decoded, Decoder, Encoder, Unreadable};
use crate::engine::model::{Candidate, Head, Kept};
use crate::record::{
    Authority, Confidence, Digest, LogicalPath, ManifestRevision, MediaType, Reason, RecordId,
    Revision, RevisionId, Sensitivity, Sequence, SortKey,
};

/// The heads that are stored beside a state.
pub(crate) struct StoredHeads {
    pub(crate) heads: Arc<Vec<Head>>,
}

/// A head, without what it has in common with the one before.
pub(super) struct PackedHead {
    pub(super) number: u32,
    pub(super) changed_at: Sequence,
    pub(super) path: LogicalPath,
    pub(super) record_id: RecordId,
    pub(super) id: RevisionId,
    pub(super) parent: Option<RevisionId>,
    pub(super) required: bool,
    pub(super) sort_key: SortKey,
    pub(super) byte_length: u64,
    pub(super) source_hash: Digest,
    pub(super) canonical_hash: Digest,
    pub(super) manifest_revision: Option<ManifestRevision>,
    pub(super) usual: Option<UsualFields>,
    pub(super) rare: Option<Box<RareFields>>,
}

/// What neighbours mostly agree in.
#[derive(Clone, PartialEq)]
pub(super) struct UsualFields {
    pub(super) authority: Authority,
    pub(super) media_type: MediaType,
    pub(super) sensitivity: Sensitivity,
    pub(super) assigned: Sensitivity,
    pub(super) field_level: Sensitivity,
    pub(super) confidence: Confidence,
}

/// What most heads have none of.
#[derive(Default, PartialEq)]
pub(super) struct RareFields {
    pub(super) deleted: Option<Reason>,
    pub(super) unknown_fields: Option<Box<str>>,
    pub(super) earlier: Vec<RevisionId>,
    pub(super) candidates: Vec<Candidate>,
}

/// The values that the head before had.
#[derive(Default)]
struct Before {
    manifest_revision: Option<ManifestRevision>,
    usual: Option<UsualFields>,
}

impl Before {
    #[inline]
    fn pack(&mut self, head: &Head) -> PackedHead {
        let revision = head.revision();
        let usual = UsualFields {
            authority: revision.authority.clone(),
            media_type: revision.media_type,
            sensitivity: revision.sensitivity,
            assigned: revision.assigned,
            field_level: revision.field_level,
            confidence: revision.confidence,
        };
        let rare = RareFields {
            deleted: revision.deleted.clone(),
            unknown_fields: revision.unknown_fields.clone(),
            earlier: head.earlier.clone(),
            candidates: head.candidates.clone(),
        };
        PackedHead {
            number: head.kept.number,
            changed_at: head.changed_at,
            path: revision.path.clone(),
            record_id: revision.record_id,
            id: revision.id,
            parent: revision.parent,
            required: revision.required,
            sort_key: revision.sort_key,
            byte_length: revision.byte_length,
            source_hash: revision.source_hash,
            canonical_hash: revision.canonical_hash,
            manifest_revision: if_changed(&mut self.manifest_revision, revision.manifest_revision),
            usual: if_changed(&mut self.usual, usual),
            rare: (rare != RareFields::default()).then(|| Box::new(rare)),
        }
    }

    /// `None` if the first head leaves something out.
    #[inline]
    fn unpack(&mut self, packed: PackedHead) -> Option<Head> {
        self.manifest_revision = packed.manifest_revision.or(self.manifest_revision);
        if packed.usual.is_some() {
            self.usual = packed.usual;
        }
        let (usual, rare) = (self.usual.as_ref()?, packed.rare);
        let rare = rare.map_or_else(RareFields::default, |rare| *rare);
        let revision = Revision {
            path: packed.path,
            record_id: packed.record_id,
            id: packed.id,
            parent: packed.parent,
            manifest_revision: self.manifest_revision?,
            required: packed.required,
            sort_key: packed.sort_key,
            byte_length: packed.byte_length,
            source_hash: packed.source_hash,
            canonical_hash: packed.canonical_hash,
            media_type: usual.media_type,
            authority: usual.authority.clone(),
            sensitivity: usual.sensitivity,
            confidence: usual.confidence,
            deleted: rare.deleted,
            assigned: usual.assigned,
            field_level: usual.field_level,
            unknown_fields: rare.unknown_fields,
        };
        Some(Head {
            kept: Kept {
                number: packed.number,
                revision,
            },
            changed_at: packed.changed_at,
            earlier: rare.earlier,
            candidates: rare.candidates,
        })
    }
}

fn if_changed<T: Clone + PartialEq>(before: &mut Option<T>, now: T) -> Option<T> {
    (before.as_ref() != Some(&now)).then(|| before.insert(now).clone())
}

pub(super) fn encode(heads: &[Head], to: &mut Encoder) {
    let mut before = Before::default();
    to.list(heads.iter().map(|head| before.pack(head)));
}

pub(super) fn decode<T: From<Vec<Head>>>(from: &mut Decoder<'_>) -> Decoded<T> {
    let mut before = Before::default();
    let heads = from.list(|from| before.unpack(from.take()?).ok_or(Unreadable::Damaged));
    heads.map(T::from)
}
