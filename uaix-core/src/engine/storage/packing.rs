//! The stored form of a list of heads. Every call reads it, so it is kept small: the heads of a
//! usual persona fit in one page of a database.

use std::borrow::Cow;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Candidate, Head, Kept};
use crate::record::{
    Authority, Confidence, Digest, LogicalPath, ManifestRevision, MediaType, Reason, RecordId,
    Revision, RevisionId, Sensitivity, Sequence, SortKey,
};

/// A head, without what it has in common with the one before.
#[derive(Serialize, Deserialize)]
struct Packed<'h> {
    number: u32,
    changed_at: Sequence,
    path: Cow<'h, LogicalPath>,
    record_id: RecordId,
    id: RevisionId,
    parent: Option<RevisionId>,
    required: bool,
    sort_key: SortKey,
    byte_length: u64,
    source_hash: Digest,
    canonical_hash: Digest,
    manifest_revision: Option<ManifestRevision>,
    usual: Option<Usual>,
    rare: Option<Box<Rare<'h>>>,
}

/// What neighbours mostly agree in.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Usual {
    authority: Authority,
    media_type: MediaType,
    sensitivity: Sensitivity,
    assigned: Sensitivity,
    field_level: Sensitivity,
    confidence: Confidence,
}

/// What most heads have none of.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Rare<'h> {
    deleted: Option<Reason>,
    unknown_fields: Option<Cow<'h, str>>,
    earlier: Cow<'h, [RevisionId]>,
    candidates: Cow<'h, [Candidate]>,
}

/// The values that the head before had.
#[derive(Default)]
struct Before {
    manifest_revision: Option<ManifestRevision>,
    usual: Option<Usual>,
}

impl Before {
    fn pack<'h>(&mut self, head: &'h Head) -> Packed<'h> {
        let revision = head.revision();
        let usual = Usual {
            authority: revision.authority.clone(),
            media_type: revision.media_type,
            sensitivity: revision.sensitivity,
            assigned: revision.assigned,
            field_level: revision.field_level,
            confidence: revision.confidence,
        };
        let rare = Rare {
            deleted: revision.deleted.clone(),
            unknown_fields: revision.unknown_fields.as_deref().map(Cow::Borrowed),
            earlier: Cow::Borrowed(&head.earlier),
            candidates: Cow::Borrowed(&head.candidates),
        };
        Packed {
            number: head.kept.number,
            changed_at: head.changed_at,
            path: Cow::Borrowed(&revision.path),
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
            rare: (rare != Rare::default()).then(|| Box::new(rare)),
        }
    }

    /// `None` if the first head leaves something out.
    fn unpack(&mut self, packed: Packed<'_>) -> Option<Head> {
        self.manifest_revision = packed.manifest_revision.or(self.manifest_revision);
        self.usual = packed.usual.or(self.usual.take());
        let (usual, rare) = (self.usual.as_ref()?, packed.rare);
        let rare = rare.map_or_else(Rare::default, |rare| *rare);
        let revision = Revision {
            path: packed.path.into_owned(),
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
            unknown_fields: rare.unknown_fields.map(Box::from),
        };
        Some(Head {
            kept: Kept {
                number: packed.number,
                revision,
            },
            changed_at: packed.changed_at,
            earlier: rare.earlier.into_owned(),
            candidates: rare.candidates.into_owned(),
        })
    }
}

fn if_changed<T: Clone + PartialEq>(before: &mut Option<T>, now: T) -> Option<T> {
    (before.as_ref() != Some(&now)).then(|| before.insert(now).clone())
}

pub(super) fn serialize<S: Serializer>(heads: &[Head], serializer: S) -> Result<S::Ok, S::Error> {
    let mut before = Before::default();
    serializer.collect_seq(heads.iter().map(|head| before.pack(head)))
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Head>, D::Error> {
    let (packed, mut before) = (Vec::<Packed<'_>>::deserialize(from)?, Before::default());
    let mut heads = Vec::with_capacity(packed.len());
    for packed in packed {
        let head = before.unpack(packed);
        heads.push(head.ok_or_else(|| D::Error::custom("the first head is incomplete"))?);
    }
    Ok(heads)
}
