//! The stored form of every type. Nothing else decides it: the order of a struct's own fields, and
//! its JSON, can change freely.
//!
//! To add a field, give it a default that means "as before", and list it after the semicolon under
//! a tag that the struct has never used. To add a variant, give it the next number. What stands
//! before a semicolon never changes.

use std::time::Duration;

use super::codec::{
    Decode, Decoded, Decoder, Encode, Encoder, Format, arrays, enums, is_set, scalars, structs,
};
use super::packing;
use super::packing::{PackedHead, RareFields, StoredHeads, UsualFields};
use super::row::Receipt;
use super::save_file::{SaveItem, SavedEntry, SavedPackage};
use super::wrapper::Trailer;
use crate::Timestamp;
use crate::engine::model::{
    Acceptance, Appended, Audience, Backlog, Candidate, Change, Checkpoint, Context, Credential,
    Decision, Destination, Disposal, Edition, EntryId, EntrySet, Epoch, FilledRecord, ForkKind,
    ForkOrigin, Form, Frame, Grant, Head, Header, Hold, ImportAction, ImportDerivation,
    ImportOutcome, ImportReceipt, ImportedFile, Intent, Kept, KeyExpiry, Lease, Ledger,
    ListChanges, ListPlace, Listed, Loaded, Loan, LogRecord, Mark, Member, Object, ObjectUse,
    Operation, Phase, Pruned, RecallSettings, ReviewPolicy, Saved, Scope, Seen, Slot, Sources,
    SpawnValues, State, StoreLabel, StoredCredential, StoredSlot, Subjects, SubmissionKey,
    TemplateRef, Timeline, Tombstone, VariableChange, VariableRow, VariableValue, Verdict, World,
    Written, Wrote,
};
use crate::package::signature::Signatures;
use crate::package::{Declaration, Notice, NoticeKind, Origin, Profile, ScopeTrigger};
use crate::record::{
    Authority, Binding, CheckpointName, Confidence, CredentialId, Digest, Dimension,
    IdempotencyKey, LeaseId, LogName, LogicalPath, ManifestRevision, MediaType, PackageId,
    Placement, ProfileName, Reason, RecordId, Revision, RevisionId, Sensitivity, Sequence,
    SlotLabel, SlotName, SortKey, TemplateName, VariableName,
};

arrays! { CredentialId, Digest, EntryId, LeaseId, ManifestRevision, PackageId, RecordId, RevisionId }

scalars! {
    Authority, Binding, CheckpointName, Confidence, Context, Duration, Epoch, IdempotencyKey,
    LogName, LogicalPath, Profile, ProfileName, Reason, Sequence, Signatures, SlotLabel, SlotName,
    SortKey, TemplateName, Timestamp, VariableName,
    // Lists of names, each stored as its place. The golden data pins those places.
    Dimension, ForkKind, ImportAction, ImportOutcome, MediaType, NoticeKind, Operation, Scope,
    ScopeTrigger, Sensitivity, Verdict,
}

structs! {
    // A package's state.
    State {
        phase, binding, manifest_revision, heads in packing, frame, signatures, origin, next_number,
        last_logged, horizon, checkpoints, pins, logs, memory_through, last_appended, review,
        subjects, credentials, lease, lease_epoch, intent, erasures, world;
        1 => checksums, 2 => objects, 3 => loan, 4 => key_expiry, 5 => first_life
    }
    Trailer { nonce; 1 => changes }
    ListChanges { list, dropped, added }
    ListPlace { horizon, parts, hash }
    StoredHeads { heads in packing }
    Frame { declaration, unknown_fields, timeline, ledger, template; 1 => recall }
    RecallSettings { groups, is_group, half_life }
    Declaration { profile, other_profiles, triggers, in_scope }
    Timeline { gaps }
    TemplateRef { name, version, lends; 1 => values, 2 => filled }
    SpawnValues { by_name }
    FilledRecord { number, byte_length, source_hash, canonical_hash }
    Loan { template, revisions }
    ForkOrigin { kind, package_id, binding, manifest_revision }
    Checkpoint { name, sequence, at }
    EntrySet { logs }
    KeyExpiry { first_prune, next, last_dropped }

    // Records.
    Head { kept, changed_at, earlier, candidates }
    Kept { number, revision }
    Candidate { kept, base, source }
    Revision {
        path, record_id, id, parent, manifest_revision, required, sort_key, byte_length,
        source_hash, canonical_hash, media_type, authority, sensitivity, confidence, deleted,
        assigned, field_level, unknown_fields
    }
    PackedHead {
        number, changed_at, path, record_id, id, parent, required, sort_key, byte_length,
        source_hash, canonical_hash, manifest_revision, usual, rare
    }
    UsualFields { authority, media_type, sensitivity, assigned, field_level, confidence }
    RareFields { deleted, unknown_fields, earlier, candidates }

    // History, and what imports have seen.
    LogRecord { previous, at, operation, authority, reason, changes, frame; 1 => shared_gaps }
    Change { before, after }
    Saved { heads in packing, frame }
    Ledger { package, folder, declarations, records }
    Sources { seen, plain; 1 => bases }
    Seen { record, source_record, lineage, form, is_plain; 1 => origin }
    Origin { hash }
    Form { path, content, assigned, placement, confidence }
    Placement { sort_key, required }

    // Tokens and the lease.
    StoredCredential { credential, hash }
    Credential { id, grant, issued_at; 1 => expires_at, 2 => replaced_by }
    Grant { scopes, clearance, pools, binding, authority; 1 => contexts }
    Lease { id, binding, credential, epoch, expires_at }

    // Memory, its review and its subjects.
    Header {
        at, producer, sensitivity, marks, sources, accepted;
        1 => audience, 2 => replaces, 3 => edition, 4 => is_shown, 5 => object
    }
    Object { id, length, sha256, parts }
    ObjectUse { label, sweeps, has_orphans }
    StoreLabel { id }
    Edition { series, order }
    Mark { subject, since }
    Acceptance { submission, at, reviewer }
    ReviewPolicy { logs }
    SubmissionKey { name, content }
    Decision { submission, verdict, reason, reviewer, at, wrote }
    Backlog { through, held, decisions }
    Listed { ids, stored }
    Subjects { has_marks, disposing; 1 => is_indexed }
    Tombstone { disposal, sources }
    Disposal { id, at, authority, reason_sha256 }
    Hold { at, authority, reason }
    VariableRow { of, change }
    VariableChange { name, value, is_prompted }

    // Save slots and save files.
    World { epoch, slots, prunes, in_flight; 1 => clock }
    StoredSlot { slot, place, parts, sequence }
    Slot { name, at, packages; 1 => clock, 2 => label }
    Member { id, life, sequence }
    SavedPackage { id, binding, saved, ledger, review }
    SavedEntry { log, key, sequence, body; 1 => format }

    // Receipts, and the answers in them.
    Receipt { sequence, arguments, answer; 1 => format, 2 => at }
    Written { profile, revision }
    Appended { sequence, count, nonce, is_held }
    Pruned { revisions, bytes }
    Loaded { slot, epoch, changed, purged }
    ImportReceipt {
        outcome, report_only, package_id, binding, manifest_revision, files, missing, notes,
        derivation
    }
    ImportedFile {
        logical_path, action, source_record_id, source_revision_id, record_id, revision_id,
        sha256_source_bytes, sha256_canonical_semantics
    }
    Notice { kind, file, message }
    ImportDerivation {
        source_digest, source_package_id, source_manifest_revision, source_profiles,
        absent_dimensions
    }
}

enums! {
    Format { 1 => One, 2 => Two }
    Phase { 0 => Live, 1 => Filling, 2 => Erasing, 3 => Absent, 4 => Template }
    Intent { 0 => PruneRevisions, 1 => PruneRows, 2 => Forget(entries), 3 => Load(slot), 4 => EraseProject }
    Destination { 0 => Log(log), 1 => Record { path, expect } }
    Audience { 0 => Unbound, 1 => Everyone, 2 => Context(context) }
    VariableValue { 0 => Bool(value), 1 => Number(number), 2 => Text(text) }
    Wrote { 0 => Entry(id), 1 => Revision(id) }
    SaveItem {
        0 => Begin(at), 1 => Template(id, saved), 2 => Package(package), 3 => Content(bytes),
        4 => Entry(entry), 5 => End, 6 => Clock(time), 7 => Label(label), 8 => Part(bytes)
    }
}
