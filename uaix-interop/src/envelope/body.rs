//! The kinds of packet, and the profile under which each travels.

use serde::Serialize;
use uaix_core::Json;

use super::{
    Acknowledgement, Blocker, CapabilityStatement, Correction, Evidence, FinalReport, Handoff,
    Intent, MemoryProposal, ProfileId, Status,
};
use crate::shape::{Fault, Shape, choice, expect};

macro_rules! bodies {
    ($($(#[$meta:meta])* $name:ident = $profile:literal,)+) => {
        choice! {
            /// The kinds of packet that have a typed body. Each is written as its profile.
            pub enum Kind { $($(#[$meta])* $name = $profile,)+ }
        }

        /// What a packet says.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum Body {
            $($(#[$meta])* $name($name),)+
            /// The object of a profile that this crate does not know.
            Other(Json),
        }

        impl Body {
            /// Its kind, unless its profile is unknown.
            pub fn kind(&self) -> Option<Kind> {
                match self {
                    $(Self::$name(_) => Some(Kind::$name),)+
                    Self::Other(_) => None,
                }
            }

            pub(super) fn read(
                profile: Option<&ProfileId>,
                json: &Json,
                faults: &mut Vec<Fault>,
            ) -> Option<Self> {
                match profile.and_then(|profile| Kind::named(profile.as_str())) {
                    $(Some(Kind::$name) => $name::read(json, "/body", faults).map(Self::$name),)+
                    None => expect(json.as_object(), "an object", "/body", faults)
                        .map(|_| Self::Other(json.clone())),
                }
            }
        }

        #[cfg(feature = "schema")]
        impl Kind {
            pub(super) fn schema(self, generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                match self {
                    $(Self::$name => generator.subschema_for::<$name>(),)+
                }
            }
        }

        $(impl From<$name> for Message {
            fn from(body: $name) -> Self {
                Self { profile: Kind::$name.into(), body: Body::$name(body) }
            }
        })+
    };
}

bodies! {
    /// Asks for work.
    Intent = "uai.agent.intent.v1",
    /// Answers a packet before work goes on.
    Acknowledgement = "uai.agent.ack.v1",
    /// Says how the work stands.
    Status = "uai.agent.status.v1",
    /// Says what stops the work.
    Blocker = "uai.agent.blocker.v1",
    /// Shows what was done.
    Evidence = "uai.agent.evidence.v1",
    /// Says what an agent can do.
    CapabilityStatement = "uai.agent.capability.v1",
    /// Asks that something be remembered.
    MemoryProposal = "uai.agent.memory-proposal.v1",
    /// Passes the work on.
    Handoff = "uai.agent.handoff.v1",
    /// Ends the work.
    FinalReport = "uai.agent.final-report.v1",
    /// Puts an earlier packet right.
    Correction = "uai.agent.correction.v1",
}

/// A body with its profile. Each of the ten typed bodies converts into one.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub(super) profile: ProfileId,
    pub(super) body: Body,
}

impl Message {
    /// A message of a profile of your own. The body must be an object.
    pub fn other(profile: ProfileId, body: Json) -> Self {
        let body = Body::Other(body);
        Self { profile, body }
    }
}
