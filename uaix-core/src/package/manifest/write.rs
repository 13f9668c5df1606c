//! Writes a manifest. Nothing in it depends on when, or from which medium, that is done.

use std::fmt::{Display, Write};

use super::{Entry, Manifest, VERSION};
use crate::package::profile::Kind;
use crate::record::{Json, Metadata, Sensitivity};

impl Manifest {
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let declaration = &self.declaration;
        let mut object = Object::carrying(self.unknown_fields.as_deref());
        object.text("version", VERSION);
        object.text("package_id", self.package_id);
        object.text("agent_identity_binding", &self.binding);
        object.text("manifest_revision", self.manifest_revision);
        object.text("package_profile", declaration.profile.name());
        object.texts(
            "other_profiles",
            declaration.other_profiles.iter().map(|p| p.name()),
        );
        object.texts("triggers", &declaration.triggers);
        object.texts("in_scope", &declaration.in_scope);
        let definitions = declaration.profiles().filter_map(|profile| {
            let Kind::Custom(custom) = &profile.0 else {
                return None;
            };
            let mut definition = Object::default();
            definition.text("name", &custom.name);
            definition.texts("required", &custom.required);
            definition.texts("optional", &custom.optional);
            Some(definition.into())
        });
        object.unless_empty("profile_definitions", definitions.collect());
        if let Some(redaction) = self.redaction {
            let mut redacted = Object::default();
            redacted.text("clearance", redaction.clearance);
            redacted.set("blocks_startup", Json::Bool(redaction.blocks_startup));
            object.set("redacted", redacted.into());
        }
        if let Some(history) = self.history {
            let mut entry = Object::default();
            entry.set("byte_length", Json::Number(history.byte_length as f64));
            entry.text("sha256_source_bytes", history.hash);
            object.set("history", entry.into());
        }
        object.set(
            "entries",
            Json::Array(self.entries.iter().map(entry).collect()),
        );
        Json::from(object).to_canonical().into_bytes()
    }
}

fn entry(entry: &Entry) -> Json {
    let revision = &entry.revision;
    let mut object = Object::carrying(revision.unknown_fields.as_deref());
    object.text("logical_path", &revision.path);
    object.text("record_id", revision.record_id);
    object.text("revision_id", revision.id);
    object.set(
        "parent_revision_id",
        revision.parent.map_or(Json::Null, string),
    );
    object.texts("earlier_revision_ids", &entry.earlier);
    object.text("manifest_revision", revision.manifest_revision);
    object.set("byte_length", Json::Number(revision.byte_length as f64));
    object.text("sha256_source_bytes", revision.source_hash);
    object.text("source_authority", &revision.authority);
    object.set("confidence_score", Json::Number(revision.confidence.get()));
    object.text("record_state", entry.state());
    if revision.path.is_record() {
        object.set("required_state", Json::Bool(revision.required));
        object.set("sort_key", Json::Number(revision.sort_key.get().into()));
        object.text("sha256_canonical_semantics", revision.canonical_hash);
        object.text("media_type", revision.media_type);
        object.text("character_encoding", Metadata::ENCODING);
    }
    if revision.path.is_record() || revision.sensitivity > Sensitivity::Public {
        object.text("sensitivity_level", revision.sensitivity);
    }
    // Without this, a level that a line of the file gave could never be taken back by an edit.
    if revision.assigned != revision.sensitivity {
        object.text("assigned_sensitivity", revision.assigned);
    }
    if let Some(reason) = &revision.deleted {
        object.text("deletion_reason", reason);
    }
    if entry.redacted {
        object.set("redacted", Json::Bool(true));
    }
    object.into()
}

fn string(value: impl Display) -> Json {
    // Room for a hash, so that it is allocated once.
    let mut text = String::with_capacity(64);
    write!(text, "{value}").expect("a string takes any text");
    Json::String(text)
}

#[derive(Default)]
struct Object(Vec<(String, Json)>);

impl Object {
    fn carrying(unknown_fields: Option<&str>) -> Self {
        match unknown_fields.map(Json::parse) {
            Some(Ok(Json::Object(members))) => Self(members),
            _ => Self(Vec::with_capacity(20)),
        }
    }

    fn set(&mut self, key: &str, value: Json) {
        self.0.push((key.to_owned(), value));
    }

    fn text(&mut self, key: &str, value: impl Display) {
        self.set(key, string(value));
    }

    fn texts(&mut self, key: &str, values: impl IntoIterator<Item = impl Display>) {
        self.unless_empty(key, values.into_iter().map(string).collect());
    }

    fn unless_empty(&mut self, key: &str, items: Vec<Json>) {
        if !items.is_empty() {
            self.set(key, Json::Array(items));
        }
    }
}

impl From<Object> for Json {
    fn from(object: Object) -> Self {
        Self::Object(object.0)
    }
}
