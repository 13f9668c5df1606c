//! Making packets: a first one, and those that answer or follow it.

use uaix_core::{Digest, Environment, Json, Result, SigningKey};

use super::packet::Parts;
use super::{
    Algorithm, Body, Conversation, CorrelationId, Delivery, Envelope, Integrity, Lifecycle,
    Message, MessageId, Party, Provenance, Signed, Trust, Version, integrity,
};
use crate::shape::to_json;

/// A packet in the making.
#[derive(Clone, Debug)]
#[must_use]
pub struct EnvelopeBuilder {
    message: Message,
    message_id: Option<MessageId>,
    source: Party,
    target: Party,
    correlation_id: Option<CorrelationId>,
    sequence: u32,
    parent: Option<MessageId>,
    delivery: Delivery,
    trust: Trust,
    provenance: Option<Provenance>,
    extensions: Vec<(String, Json)>,
    key: Option<SigningKey>,
}

impl Envelope {
    /// Begins the first packet of a conversation.
    pub fn builder(
        source: impl Into<Party>,
        target: impl Into<Party>,
        message: impl Into<Message>,
    ) -> EnvelopeBuilder {
        EnvelopeBuilder {
            message: message.into(),
            message_id: None,
            source: source.into(),
            target: target.into(),
            correlation_id: None,
            sequence: 1,
            parent: None,
            delivery: Delivery::new(),
            trust: Trust::new(),
            provenance: None,
            extensions: Vec::new(),
            key: None,
        }
    }

    /// Begins the next packet, from this one's target back to its source.
    pub fn reply(&self, message: impl Into<Message>) -> EnvelopeBuilder {
        Self::builder(self.target(), self.source(), message).child_of(self)
    }

    /// Begins the next packet, from the same source to the same target.
    pub fn follow_up(&self, message: impl Into<Message>) -> EnvelopeBuilder {
        Self::builder(self.source(), self.target(), message).child_of(self)
    }
}

impl EnvelopeBuilder {
    /// Makes it the next packet of `parent`'s conversation.
    pub fn child_of(mut self, parent: &Envelope) -> Self {
        self.correlation_id = Some(parent.conversation().correlation_id.clone());
        self.parent = Some(parent.message_id().clone());
        self.after(parent)
    }

    /// Numbers it after `latest`, for when its parent is not the conversation's latest packet.
    pub fn after(mut self, latest: &Envelope) -> Self {
        self.sequence = latest.conversation().sequence.saturating_add(1);
        self
    }

    /// Sets its id, which is otherwise random.
    pub fn message_id(mut self, id: MessageId) -> Self {
        self.message_id = Some(id);
        self
    }

    /// Sets the conversation's id, which is otherwise that of its first packet.
    pub fn correlation_id(mut self, id: CorrelationId) -> Self {
        self.correlation_id = Some(id);
        self
    }

    /// Sets how it is to be delivered.
    pub fn delivery(mut self, delivery: Delivery) -> Self {
        self.delivery = delivery;
        self
    }

    /// Sets what it claims about its standing.
    pub fn trust(mut self, trust: Trust) -> Self {
        self.trust = trust;
        self
    }

    /// Sets where it comes from, which is otherwise only the time of building.
    pub fn provenance(mut self, provenance: Provenance) -> Self {
        self.provenance = Some(provenance);
        self
    }

    /// Sets an extension. Name it after a domain of yours, as in `org.example.trace`.
    pub fn extension(mut self, name: impl Into<String>, value: Json) -> Self {
        let name = name.into();
        self.extensions.retain(|(other, _)| *other != name);
        self.extensions.push((name, value));
        self
    }

    /// Signs it with `key`.
    pub fn signed_by(mut self, key: &SigningKey) -> Self {
        self.key = Some(key.clone());
        self
    }

    /// Hashes the packet, and checks it as a reader would. `environment` gives the time and the id.
    pub fn build(self, environment: &dyn Environment) -> Result<Envelope> {
        let message_id = match self.message_id {
            Some(id) => id,
            None => random_id(environment)?,
        };
        let correlation_id = match self.correlation_id {
            Some(id) => id,
            None => CorrelationId::new(message_id.as_str())?,
        };
        let mut conversation = Conversation::new(correlation_id, self.sequence)
            .lifecycle(lifecycle(&self.message.body));
        conversation.parent_message_id = self.parent;
        let mut json = to_json(&Parts {
            uai_version: Version::V1,
            profile: self.message.profile,
            message_id,
            source: self.source,
            target: self.target,
            conversation,
            delivery: self.delivery,
            trust: self.trust,
            body: self.message.body,
            provenance: self
                .provenance
                .unwrap_or_else(|| Provenance::new(environment.now())),
            // The hash does not cover itself, so any value holds its place.
            integrity: Integrity::new(Algorithm::Sha256Jcs, Digest::from_bytes([0; 32])),
            extensions: Json::Object(self.extensions),
        })?;
        let hash = integrity::hash(&json);
        integrity::set(&mut json, "hash", to_json(&hash)?);
        if let Some(key) = self.key {
            integrity::set(&mut json, "signature", to_json(&Signed::of(hash, &key))?);
        }
        Envelope::from_json(json)
    }
}

fn random_id(environment: &dyn Environment) -> Result<MessageId> {
    let mut bytes = [0; 16];
    environment.fill_random(&mut bytes);
    Ok(MessageId::new(format!(
        "{:032x}",
        u128::from_be_bytes(bytes)
    ))?)
}

fn lifecycle(body: &Body) -> Lifecycle {
    match body {
        Body::Blocker(_) => Lifecycle::Blocked,
        Body::Handoff(_) => Lifecycle::HandedOff,
        Body::FinalReport(_) => Lifecycle::Closed,
        _ => Lifecycle::Open,
    }
}
