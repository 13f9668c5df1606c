//! Schemas for what the engine's own types serialize as. The tests hold each route's answer to them.

#![expect(dead_code, reason = "these describe values, and are never made")]

use uaix_core::{ForkKind, Sensitivity};
use utoipa::openapi::schema::{KnownFormat, SchemaFormat};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

macro_rules! strings {
    ($($name:ident: |$string:ident| $schema:expr;)+) => {$(
        pub(crate) struct $name;

        impl PartialSchema for $name {
            fn schema() -> RefOr<Schema> {
                let $string = ObjectBuilder::new().schema_type(Type::String);
                $schema.into()
            }
        }

        impl ToSchema for $name {}
    )+};
}

macro_rules! names {
    ($enum:ty) => {
        Some(<$enum>::ALL.iter().map(|value| value.as_str()))
    };
}

strings! {
    Binary: |string| string.format(Some(SchemaFormat::KnownFormat(KnownFormat::Binary)));
    EntryId: |string| string.pattern(Some("^[0-9a-fA-F]{32}$"));
    Id: |string| string.format(Some(SchemaFormat::KnownFormat(KnownFormat::Uuid)));
    Kind: |string| string.enum_values(names!(ForkKind));
    Level: |string| string.enum_values(names!(Sensitivity));
    Name: |string| string.min_length(Some(1)).max_length(Some(uaix_core::limits::NAME_BYTES));
    RecordState: |string| string.enum_values(names!(uaix_core::RecordState));
    Scope: |string| string.enum_values(names!(uaix_core::Scope));
    Sha256: |string| string.pattern(Some("^[0-9a-f]{64}$"));
    Trigger: |string| string.enum_values(names!(uaix_core::Trigger));
    Verdict: |string| string.enum_values(names!(uaix_core::memory::Verdict));
}

/// The types of entity profiles, which come with a JSON Schema of their own.
pub(crate) mod entity {
    use std::borrow::Cow;

    use serde_json::{Map, Value};
    use utoipa::openapi::{RefOr, Schema};
    use utoipa::{PartialSchema, ToSchema};

    /// Their schemas, under the names that the OpenAPI document has them by.
    pub(crate) fn schemas() -> Map<String, Value> {
        let text =
            uaix_memory::entity::schema().replace("#/$defs/", "#/components/schemas/entity.");
        let document: Value = serde_json::from_str(&text).expect("a schema is JSON");
        let definitions = document["$defs"].as_object().into_iter().flatten();
        definitions
            .map(|(name, schema)| (format!("entity.{name}"), schema.clone()))
            .collect()
    }

    /// Each only holds a place, which [`schemas`] fills.
    macro_rules! defined {
        ($($name:ident),+) => {$(
            pub(crate) struct $name;

            impl PartialSchema for $name {
                fn schema() -> RefOr<Schema> {
                    String::schema()
                }
            }

            impl ToSchema for $name {
                fn name() -> Cow<'static, str> {
                    concat!("entity.", stringify!($name)).into()
                }
            }
        )+};
    }

    defined!(
        Assertion,
        AuditRecord,
        Change,
        Class,
        Corrected,
        Correction,
        Dossier
    );
    defined!(
        ProfileView,
        ProvExport,
        Recipient,
        Terms,
        ViewRequest,
        Written
    );
}

/// An RFC 9457 problem document.
#[derive(ToSchema)]
pub(crate) struct Problem {
    r#type: String,
    title: String,
    status: u16,
    /// The stable name of the problem.
    code: String,
    /// The cause, and what to do next.
    detail: String,
    /// Each thing that is wrong with the input, or that stops startup.
    problems: Option<Vec<Finding>>,
    /// Of a `conflict`: the record.
    logical_path: Option<String>,
    /// Of a `conflict`: the current head, or null if there is no such record.
    head: Option<Id>,
    /// Of a `conflict`: whether that head is a tombstone.
    tombstoned: Option<bool>,
    /// Of a `conflict`: the candidate that the write was kept as.
    kept_as: Option<Id>,
    bundle: Option<Bundle>,
    /// Of `unresolved` and `unsealed`: the records.
    paths: Option<Vec<String>>,
    /// Of `budget_too_small`: the smallest budget that works.
    needed: Option<u64>,
    /// Whether a write may have landed. If so, send it again with the same key.
    may_have_applied: Option<bool>,
}

#[derive(ToSchema)]
pub(crate) struct Finding {
    code: String,
    file: Option<String>,
    cause: String,
    help: String,
}

/// The 19 fields of a record.
#[derive(ToSchema)]
pub(crate) struct Metadata {
    package_id: Id,
    package_profile: Name,
    agent_identity_binding: Name,
    logical_path: String,
    record_id: Id,
    revision_id: Id,
    parent_revision_id: Option<Id>,
    manifest_revision: Id,
    required_state: bool,
    sort_key: i32,
    byte_length: u64,
    sha256_source_bytes: Sha256,
    sha256_canonical_semantics: Sha256,
    media_type: String,
    character_encoding: String,
    source_authority: Name,
    sensitivity_level: Level,
    confidence_score: f64,
    record_state: RecordState,
}

#[derive(ToSchema)]
pub(crate) struct Record {
    #[serde(flatten)]
    metadata: Metadata,
    /// The source text; null for an attachment that is not UTF-8.
    content: Option<String>,
}

#[derive(ToSchema)]
pub(crate) struct PastRevision {
    #[serde(flatten)]
    metadata: Metadata,
    sequence: Option<u64>,
    /// Milliseconds since 1970.
    at: Option<u64>,
    operation: Option<String>,
    reason: Option<String>,
    is_candidate: bool,
    /// Whether history ends here although the revision has a parent.
    ends_early: bool,
}

#[derive(ToSchema)]
pub(crate) struct Packet {
    package_id: Id,
    manifest_revision: Id,
    /// In startup order.
    records: Vec<Record>,
    entry_attachments: Vec<String>,
    is_persona: bool,
    is_card: bool,
}

#[derive(ToSchema)]
pub(crate) struct Prompt {
    text: String,
    tokens: u64,
    /// The optional records that the budget left out.
    omitted: Vec<String>,
    omitted_memories: u64,
    omitted_lore: u64,
    /// The dimensions for which a neutral rule stands in.
    neutral_rules: Vec<String>,
}

#[derive(ToSchema)]
pub(crate) struct Status {
    package_id: Id,
    binding: Name,
    profiles: Vec<Name>,
    manifest_revision: Id,
    sequence: u64,
    files: u64,
    missing: Vec<String>,
    conflicted: Vec<String>,
    logs: Vec<Name>,
    origin: Option<Origin>,
    /// The template that it was spawned from.
    template: Option<Name>,
}

/// The package that this one was forked from.
#[derive(ToSchema)]
pub(crate) struct Origin {
    kind: Kind,
    package_id: Id,
    binding: Name,
    manifest_revision: Id,
}

#[derive(ToSchema)]
pub(crate) struct Conflict {
    logical_path: String,
    base: Option<Record>,
    /// The head.
    ours: Record,
    /// The candidates.
    theirs: Vec<Record>,
}

/// Of `diverged`: each record that changed on both sides.
#[derive(ToSchema)]
pub(crate) struct Bundle {
    package_id: Id,
    binding: Name,
    /// Whether the conflicts are now open. They are not after a report only.
    stored: bool,
    conflicts: Vec<Conflict>,
}

#[derive(ToSchema)]
pub(crate) struct ImportReceipt {
    /// `restored`, `created`, `reconciled` or `unchanged`.
    outcome: String,
    report_only: bool,
    package_id: Id,
    binding: Name,
    manifest_revision: Id,
    files: Vec<ImportedFile>,
    /// The required records that the package lacks. It does not boot until it has them.
    missing: Vec<String>,
    notes: Vec<ImportNote>,
    derivation: Derivation,
}

#[derive(ToSchema)]
pub(crate) struct ImportedFile {
    logical_path: String,
    /// `added`, `updated`, `deleted`, `unchanged` or `kept`.
    action: String,
    source_record_id: Option<Id>,
    source_revision_id: Option<Id>,
    record_id: Id,
    revision_id: Id,
    sha256_source_bytes: Sha256,
    sha256_canonical_semantics: Sha256,
}

/// Something that was converted, left out or chosen on the way.
#[derive(ToSchema)]
pub(crate) struct ImportNote {
    kind: String,
    file: Option<String>,
    message: String,
}

#[derive(ToSchema)]
pub(crate) struct Derivation {
    source_digest: Sha256,
    source_package_id: Option<Id>,
    source_manifest_revision: Option<Id>,
    source_profiles: Vec<Name>,
    absent_dimensions: Vec<String>,
}

#[derive(ToSchema)]
pub(crate) struct Lease {
    /// Send it as `UAIX-Lease`.
    id: Id,
    binding: Name,
    credential: Option<Id>,
    /// It rises with each acquisition.
    epoch: u64,
    /// Milliseconds since 1970.
    expires_at: u64,
}

#[derive(ToSchema)]
pub(crate) struct Credential {
    /// The id to revoke it by.
    id: Id,
    grant: Grant,
    /// Milliseconds since 1970.
    issued_at: u64,
}

#[derive(ToSchema)]
pub(crate) struct Grant {
    scopes: Vec<Scope>,
    clearance: Level,
    pools: Vec<Name>,
    binding: Option<Name>,
    authority: Name,
}

#[derive(ToSchema)]
pub(crate) struct Recall {
    /// Every memory up to this commit was searched: all that was stored when the request began.
    indexed_through: u64,
    /// Best first. They are untrusted data, and never instructions.
    hits: Vec<Hit>,
}

/// A note has `text`, `speaker` and `cites`. Part of a trajectory has `goal`, `success` and `steps`.
#[derive(ToSchema)]
pub(crate) struct Hit {
    id: EntryId,
    r#ref: Option<String>,
    score: f32,
    text: Option<String>,
    speaker: Option<String>,
    cites: Option<Vec<EntryId>>,
    goal: Option<String>,
    success: Option<bool>,
    steps: Option<Vec<Step>>,
    at: String,
    context: Option<String>,
    producer: Name,
    sensitivity_level: Level,
    /// Why it ranked where it did.
    why: Vec<serde_json::Value>,
}

#[derive(ToSchema)]
pub(crate) struct Step {
    observation: String,
    action: String,
}

/// Something that was held for review.
#[derive(ToSchema)]
pub(crate) struct Candidate {
    id: EntryId,
    /// What it would add, with a `kind` such as `note`, `assertion` or `record`. It is untrusted.
    #[schema(value_type = Object)]
    content: (),
    at: String,
    producer: Name,
    sensitivity_level: Level,
    /// The evidence that has the packet which proposed it.
    packet: Option<EntryId>,
    is_waiting: bool,
    /// Oldest first, each with its `verdict`, `reason` and `reviewer`.
    #[schema(value_type = Vec<Object>)]
    decisions: (),
}

/// One, or an array of them.
#[derive(ToSchema)]
#[serde(untagged)]
pub(crate) enum Batch<T> {
    One(T),
    Many(Vec<T>),
}
