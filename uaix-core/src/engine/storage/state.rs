//! A package's state: all that its one version covers.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::{TemplateRef, Timeline};
use crate::engine::authority::StoredCredential;
use crate::engine::import::Seen;
use crate::engine::intent::Intent;
use crate::engine::memory::{ReviewPolicy, Subjects};
use crate::engine::world::World;
use crate::engine::{Checkpoint, ForkOrigin, Lease};
use crate::package::manifest::{Entry, Manifest};
use crate::package::signature::Signatures;
use crate::package::{Declaration, Profile};
use crate::record::{
    Binding, Identity, LogName, LogicalPath, ManifestRevision, PackageId, RecordId, RecordState,
    Revision, RevisionId, Sequence,
};
use crate::store::RevisionRef;

/// A revision whose bytes the store has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Kept {
    pub(crate) number: u32,
    pub(crate) revision: Revision,
}

impl Kept {
    pub(crate) fn reference(&self) -> RevisionRef {
        RevisionRef {
            number: self.number,
            record: self.revision.record_id,
            revision: self.revision.id,
        }
    }
}

/// Where one record stands. A record never loses its head; deleting it makes that a tombstone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Head {
    pub(crate) kept: Kept,
    /// The last commit that changed any of this, whose log record holds the head before.
    pub(crate) changed_at: Sequence,
    /// The ids that a restored revision had before it was resealed, as its manifest gave them.
    pub(crate) earlier: Vec<RevisionId>,
    /// The other sides of an open conflict.
    pub(crate) candidates: Vec<Candidate>,
}

impl Head {
    pub(crate) fn revision(&self) -> &Revision {
        &self.kept.revision
    }

    pub(crate) fn record(&self) -> RecordId {
        self.revision().record_id
    }

    pub(crate) fn is_conflicted(&self) -> bool {
        !self.candidates.is_empty()
    }

    pub(crate) fn state(&self) -> RecordState {
        RecordState::of_head(self.revision(), self.is_conflicted())
    }

    /// Every revision that it refers to.
    pub(crate) fn needs(&self) -> impl Iterator<Item = &Kept> {
        let candidates = self.candidates.iter();
        let sides =
            candidates.flat_map(|candidate| [Some(&candidate.kept), candidate.base.as_ref()]);
        std::iter::once(&self.kept).chain(sides.flatten())
    }

    /// Of several heads with one path, the highest stands there: the file, or the last tombstone.
    pub(crate) fn rank(&self) -> (bool, u32) {
        (!self.revision().is_tombstone(), self.kept.number)
    }

    /// Those of `heads` that stand at their path. A tombstone does not once a rename has covered it.
    pub(crate) fn standing(heads: &[Self]) -> impl Iterator<Item = &Self> + Clone {
        let mut highest = HashMap::new();
        if heads.iter().any(|head| head.revision().is_tombstone()) {
            for head in heads {
                let rank = highest.entry(&head.revision().path).or_insert(head.rank());
                *rank = head.rank().max(*rank);
            }
        }
        heads.iter().filter(move |head| {
            let revision = head.revision();
            !revision.is_tombstone() || highest.get(&revision.path) == Some(&head.rank())
        })
    }
}

/// A revision that would have been the head, had the head not changed too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Candidate {
    pub(crate) kept: Kept,
    /// What both sides started from, if that is known and stored.
    pub(crate) base: Option<Kept>,
    /// What the ledger learns once the conflict is resolved, if an import raised it.
    pub(crate) source: Option<Seen>,
}

/// What a checkpoint saves besides the heads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub(crate) declaration: Declaration,
    /// Fields of the manifest that this release does not know.
    pub(crate) unknown_fields: Option<Box<str>>,
    pub(crate) timeline: Timeline,
    /// The commit that wrote the ledger of imports.
    pub(crate) ledger: Option<Sequence>,
    /// What the package was spawned from, or last patched to.
    pub(crate) template: Option<TemplateRef>,
}

impl Default for Frame {
    fn default() -> Self {
        Self {
            declaration: Declaration::new(Profile::open()),
            unknown_fields: None,
            timeline: Timeline::default(),
            ledger: None,
            template: None,
        }
    }
}

/// Only a live package exists, as far as any caller is concerned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Phase {
    Live,
    Filling,
    Erasing,
    /// Despawned, or left behind by a load. It is kept for the save slots that have it.
    Absent,
    /// One version of a template. It never changes.
    Template,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct State {
    pub(crate) phase: Phase,
    pub(crate) binding: Binding,
    pub(crate) manifest_revision: ManifestRevision,
    /// In the order of [`Revision::order`].
    #[serde(with = "super::packing")]
    pub(crate) heads: Vec<Head>,
    pub(crate) frame: Frame,
    /// Those that came with a restore. They are exported for as long as they cover the manifest.
    pub(crate) signatures: Signatures,
    pub(crate) origin: Option<ForkOrigin>,
    /// The number of the next revision.
    pub(crate) next_number: u32,
    /// The last commit that has a log record.
    pub(crate) last_logged: Sequence,
    /// The log has been pruned through this commit.
    pub(crate) horizon: Sequence,
    pub(crate) checkpoints: Vec<Checkpoint>,
    /// The moments that save slots need and the log cannot give. Each is stored as a checkpoint is.
    pub(crate) pins: Vec<Sequence>,
    /// The memory logs, each with the number of its stored entries.
    pub(crate) logs: BTreeMap<LogName, u64>,
    /// The last commit that added or forgot a memory.
    pub(crate) memory_through: Sequence,
    /// The last commit that added to any memory log, the engine's own included.
    pub(crate) last_appended: Sequence,
    pub(crate) review: ReviewPolicy,
    pub(crate) subjects: Subjects,
    pub(crate) credentials: Vec<StoredCredential>,
    pub(crate) lease: Option<Lease>,
    pub(crate) lease_epoch: u64,
    pub(crate) intent: Option<Intent>,
    /// How many intents have been begun. A reader that sees it rise may have missed erased rows.
    pub(crate) erasures: u64,
    /// In the reserved package, once the project has been saved or has had a batch in an epoch.
    pub(crate) world: Option<Box<World>>,
}

impl State {
    /// A package that has nothing yet.
    pub(crate) fn blank(phase: Phase, binding: Binding, revision: ManifestRevision) -> Self {
        Self {
            phase,
            binding,
            manifest_revision: revision,
            heads: Vec::new(),
            frame: Frame::default(),
            signatures: Signatures::default(),
            origin: None,
            next_number: 1,
            last_logged: Sequence::default(),
            horizon: Sequence::default(),
            checkpoints: Vec::new(),
            pins: Vec::new(),
            logs: BTreeMap::new(),
            memory_through: Sequence::default(),
            last_appended: Sequence::default(),
            review: ReviewPolicy::default(),
            subjects: Subjects::default(),
            credentials: Vec::new(),
            lease: None,
            lease_epoch: 0,
            intent: None,
            erasures: 0,
            world: None,
        }
    }

    /// The state as it may leave the package: with nothing about who may use it.
    pub(crate) fn without_authority(self) -> Self {
        Self {
            credentials: Vec::new(),
            lease: None,
            lease_epoch: 0,
            ..self
        }
    }

    /// The commits whose heads and frame are stored whole.
    pub(crate) fn saved(&self) -> impl Iterator<Item = Sequence> {
        let checkpoints = self
            .checkpoints
            .iter()
            .map(|checkpoint| checkpoint.sequence);
        checkpoints.chain(self.pins.iter().copied())
    }

    /// The file or tombstone that stands at `path`.
    pub(crate) fn at(&self, path: &LogicalPath) -> Option<&Head> {
        let there = self
            .heads
            .iter()
            .filter(|head| head.revision().path == *path);
        there.max_by_key(|head| head.rank())
    }

    pub(crate) fn head_of(&self, record: RecordId) -> Option<&Head> {
        self.heads.iter().find(|head| head.record() == record)
    }

    pub(crate) fn standing(&self) -> impl Iterator<Item = &Head> + Clone {
        Head::standing(&self.heads)
    }

    pub(crate) fn identity(&self, package_id: PackageId) -> Identity {
        Identity {
            package_id,
            profile: self.frame.declaration.profile.name(),
            binding: self.binding.clone(),
        }
    }

    /// The manifest. Its entries are those of [`Self::standing`].
    pub(crate) fn manifest(&self, package_id: PackageId) -> Manifest {
        let entry = |head: &Head| Entry {
            conflicted: head.is_conflicted(),
            earlier: head.earlier.clone(),
            ..Entry::new(head.revision().clone())
        };
        Manifest {
            package_id,
            binding: self.binding.clone(),
            manifest_revision: self.manifest_revision,
            declaration: self.frame.declaration.clone(),
            redaction: None,
            history: None,
            unknown_fields: self.frame.unknown_fields.clone(),
            entries: self.standing().map(entry).collect(),
        }
    }
}
