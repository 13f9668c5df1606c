//! The parts of an envelope that are the same for every profile.

use uaix_core::{Digest, IdempotencyKey, Problem, PublicKey, Sensitivity, Signature};

use super::{AgentId, CorrelationId, MessageId, UtcTime};
use crate::shape::{choice, object};

choice! {
    /// The versions of the envelope that can be read.
    pub enum Version {
        /// UAI-1.
        V1 = "1.0",
    }
}

object! {
    /// The source or target of a packet, as the packet claims it.
    pub struct Party {
        required {
            /// Who it is.
            agent_id: AgentId,
        }
        optional {
            /// The part that it plays, such as `reviewer`.
            role_lane: String,
            /// The project that it works in.
            project: String,
            /// How it can be reached.
            contact_hint: String,
            /// What it may decide, and what it may not.
            authority_boundary: String,
        }
    }
}

impl Party {
    /// The party with this agent id.
    pub fn agent(id: &str) -> Result<Self, Problem> {
        AgentId::new(id).map(Self::new)
    }
}

impl From<&Party> for Party {
    fn from(party: &Party) -> Self {
        party.clone()
    }
}

choice! {
    /// Where a conversation stands once a packet is sent.
    pub enum Lifecycle {
        /// Work goes on.
        Open = "open",
        /// Work waits on a blocker.
        Blocked = "blocked",
        /// Another actor has the work.
        HandedOff = "handed_off",
        /// The work is reported.
        Closed = "closed",
    }
}

object! {
    /// A packet's place in its conversation.
    pub struct Conversation {
        required {
            /// The same in every packet of the conversation.
            correlation_id: CorrelationId,
            /// Counts the conversation's packets, from 1.
            #[cfg_attr(feature = "schema", schemars(range(min = 1)))]
            sequence: u32,
        }
        optional {
            /// The packet that this one answers or follows. Only the first has none.
            parent_message_id: MessageId,
            /// Where the conversation now stands.
            lifecycle: Lifecycle,
        }
    }
}

object! {
    /// What the sender asks of whoever carries and receives a packet.
    pub struct Delivery {
        preset {
            /// Whether the target must acknowledge it before work goes on.
            ack_required: bool = false,
        }
        optional {
            /// Names the request, so that a repeat of it has no second effect.
            #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
            idempotency_key: IdempotencyKey,
            /// From this instant on, nobody may act on it.
            expires_at: UtcTime,
            /// How often it may be sent again.
            max_retries: u32,
            /// How long the sender waits for an answer.
            timeout_seconds: u32,
            /// What to do if the request cannot be met.
            fallback: String,
            /// What the sender expects back.
            expected_output: String,
        }
    }
}

object! {
    /// What the sender claims about a packet's standing. It grants nothing.
    pub struct Trust {
        optional {
            /// On whose authority it is sent.
            authority: String,
            /// The person who reviewed it.
            reviewed_by: String,
            /// How closely it is to be held.
            #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
            sensitivity_level: Sensitivity,
        }
    }
}

object! {
    /// Where a packet comes from.
    pub struct Provenance {
        required {
            /// When it was made, by the sender's clock.
            created_at: UtcTime,
        }
        optional {
            /// The program that made it.
            produced_by: String,
        }
        lists {
            /// What it was derived from: message ids, paths or URLs.
            derived_from: String,
        }
    }
}

choice! {
    /// How a packet is hashed.
    pub enum Algorithm {
        /// SHA-256 over the canonical form of RFC 8785.
        Sha256Jcs = "sha256-jcs",
    }
}

object! {
    /// What shows that a packet is as it was made.
    pub struct Integrity {
        required {
            /// How the hash is made.
            algorithm: Algorithm,
            /// The hash of the whole packet without this member and `signature`.
            #[cfg_attr(feature = "schema", schemars(with = "String"))]
            hash: Digest,
        }
        optional {
            /// A signature of the hash.
            signature: Signed,
        }
    }
}

object! {
    /// An Ed25519 signature, and its key.
    pub struct Signed {
        required {
            /// The signer's key.
            #[cfg_attr(feature = "schema", schemars(with = "String"))]
            public_key: PublicKey,
            /// The signature of `uai-1 envelope ` and the hash in lower-case hexadecimal digits.
            #[cfg_attr(feature = "schema", schemars(with = "String"))]
            value: Signature,
        }
    }
}
