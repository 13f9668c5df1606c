//! The twelve parts, and the envelope that holds them once they are checked.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};
use uaix_core::{Digest, Error, Json, PublicKey, Result};

use super::rules::{self, Report};
use super::{
    Body, Conversation, Delivery, Integrity, MessageId, Party, ProfileId, Provenance, Trust,
    UtcTime, Version,
};
use crate::shape::{Fault, expect, required};

/// A UAI-1 packet.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Parts {
    pub(super) uai_version: Version,
    pub(super) profile: ProfileId,
    pub(super) message_id: MessageId,
    pub(super) source: Party,
    pub(super) target: Party,
    pub(super) conversation: Conversation,
    pub(super) delivery: Delivery,
    pub(super) trust: Trust,
    #[cfg_attr(
        feature = "schema",
        schemars(with = "serde_json::Map<String, serde_json::Value>")
    )]
    pub(super) body: Body,
    pub(super) provenance: Provenance,
    pub(super) integrity: Integrity,
    #[cfg_attr(
        feature = "schema",
        schemars(with = "serde_json::Map<String, serde_json::Value>")
    )]
    pub(super) extensions: Json,
}

impl Parts {
    pub(super) fn read(json: &Json, faults: &mut Vec<Fault>) -> Option<Self> {
        expect(json.as_object(), "an object", "", faults)?;
        let uai_version = required(json, "uai_version", "", faults);
        let profile = required(json, "profile", "", faults);
        let message_id = required(json, "message_id", "", faults);
        let source = required(json, "source", "", faults);
        let target = required(json, "target", "", faults);
        let conversation = required(json, "conversation", "", faults);
        let delivery = required(json, "delivery", "", faults);
        let trust = required(json, "trust", "", faults);
        let body = expect(json.get("body"), "given", "/body", faults)
            .and_then(|body| Body::read(profile.as_ref(), body, faults));
        let provenance = required(json, "provenance", "", faults);
        let integrity = required(json, "integrity", "", faults);
        let extensions = json.get("extensions").filter(|e| e.as_object().is_some());
        let extensions = expect(
            extensions,
            "an object, even if empty",
            "/extensions",
            faults,
        );
        Some(Self {
            uai_version: uai_version?,
            profile: profile?,
            message_id: message_id?,
            source: source?,
            target: target?,
            conversation: conversation?,
            delivery: delivery?,
            trust: trust?,
            body: body?,
            provenance: provenance?,
            integrity: integrity?,
            extensions: extensions?.clone(),
        })
    }
}

/// A packet that has passed every rule for one packet, except expiry, which takes a clock.
///
/// It cannot be changed, and it keeps the JSON that it was read from, so members that this crate
/// does not know are written out again. `Display` gives the canonical form, on one line.
#[derive(Clone, Debug)]
pub struct Envelope {
    parts: Box<Parts>,
    json: Json,
}

impl Envelope {
    /// Reads and checks a packet. The error has every finding, with its pointer.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_json(Json::from_bytes(bytes)?)
    }

    /// Checks a parsed packet.
    pub fn from_json(json: Json) -> Result<Self> {
        let mut report = Report::default();
        match rules::examine(&json, "", &mut report) {
            Some(parts) if report.passed() => Ok(Self {
                parts: Box::new(parts),
                json,
            }),
            _ => Err(report.refusal()),
        }
    }

    /// The whole packet, as it was read or built.
    pub fn as_json(&self) -> &Json {
        &self.json
    }

    /// The profile of its body.
    pub fn profile(&self) -> &ProfileId {
        &self.parts.profile
    }

    /// Its id.
    pub fn message_id(&self) -> &MessageId {
        &self.parts.message_id
    }

    /// Who it claims to be from. Only a [`signer`](Self::signer) that you trust bears that out.
    pub fn source(&self) -> &Party {
        &self.parts.source
    }

    /// Whom it is for.
    pub fn target(&self) -> &Party {
        &self.parts.target
    }

    /// Its place in its conversation.
    pub fn conversation(&self) -> &Conversation {
        &self.parts.conversation
    }

    /// How it is to be delivered.
    pub fn delivery(&self) -> &Delivery {
        &self.parts.delivery
    }

    /// What it claims about its standing.
    pub fn trust(&self) -> &Trust {
        &self.parts.trust
    }

    /// What it says.
    pub fn body(&self) -> &Body {
        &self.parts.body
    }

    /// Where it comes from.
    pub fn provenance(&self) -> &Provenance {
        &self.parts.provenance
    }

    /// Its extensions, as an object.
    pub fn extensions(&self) -> &Json {
        &self.parts.extensions
    }

    /// Its verified hash, which is the same with and without a signature.
    pub fn hash(&self) -> Digest {
        self.parts.integrity.hash
    }

    /// The hash of its profile and body alone. Packets with one idempotency key must agree in it.
    pub fn body_hash(&self) -> Digest {
        super::integrity::body_hash(&self.json)
    }

    /// The key whose signature it carries. The signature has been verified.
    pub fn signer(&self) -> Option<PublicKey> {
        Some(self.parts.integrity.signature.as_ref()?.public_key)
    }

    /// Whether it may no longer be acted on at `now`.
    pub fn is_expired(&self, now: impl Into<UtcTime>) -> bool {
        self.delivery()
            .expires_at
            .is_some_and(|end| end <= now.into())
    }
}

/// Two envelopes are equal if they have one canonical form.
impl PartialEq for Envelope {
    fn eq(&self, other: &Self) -> bool {
        self.parts.integrity == other.parts.integrity
    }
}

impl FromStr for Envelope {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_bytes(text.as_bytes())
    }
}

impl fmt::Display for Envelope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.json.to_canonical())
    }
}

impl Serialize for Envelope {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(serializer)
    }
}
