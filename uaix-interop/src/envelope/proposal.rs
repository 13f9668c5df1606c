//! The body that asks for something to be remembered.

use serde::Serialize;
use uaix_core::{Json, LogicalPath, RevisionId, Sensitivity};

use super::UtcTime;
use crate::shape::{Fault, Shape, child, choice, expect, object};

choice! {
    /// Where a proposed memory comes from.
    pub enum SourceType {
        /// A person said so.
        Human = "human",
        /// The agent saw it.
        Observation = "observation",
        /// The agent worked it out.
        Inference = "inference",
        /// A document says so.
        Document = "document",
        /// An archive or other background material says so.
        ColdMemory = "cold_memory",
    }
}

choice! {
    /// The status of a proposal in a packet. Only a reviewer gives it another.
    pub enum ProposalStatus {
        /// It waits for review.
        Proposed = "proposed",
    }
}

object! {
    /// Asks that one thing be remembered, once a reviewer accepts it.
    pub struct MemoryProposal {
        required {
            /// What to remember.
            memory: Proposed,
            /// Where it comes from.
            source_type: SourceType,
            /// Why it is worth keeping.
            reason: String,
        }
        preset {
            /// Always `proposed`.
            status: ProposalStatus = ProposalStatus::Proposed,
            /// Must be true.
            review_required: bool = true,
            /// Must be true: the sender's word that this is no record of a task's execution.
            separate_from_execution: bool = true,
        }
        lists {
            /// What it rests on: message ids, paths or URLs.
            evidence: String,
        }
    }
}

object! {
    /// A note for long-term memory.
    pub struct ProposedNote {
        required {
            /// What to remember.
            text: String,
        }
        optional {
            /// Who said it.
            speaker: String,
            /// When it happened.
            at: UtcTime,
            /// The conversation or episode that it belongs to.
            thread: String,
            /// The context that it is kept to.
            context: String,
            /// The clearance that it takes to read it.
            #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
            sensitivity_level: Sensitivity,
        }
        lists {
            /// Whom it is about, each as `issuer:id`.
            about: String,
        }
    }
}

object! {
    /// A claim about the subject of an entity profile.
    pub struct ProposedAssertion {
        required {
            /// Who issued the subject's id.
            issuer: String,
            /// The subject's id with that issuer.
            subject: String,
            /// The purpose of the profile.
            purpose: String,
            /// The claim with its qualifiers, in the JSON form of `uaix-memory`, which checks it.
            #[cfg_attr(feature = "schema", schemars(with = "serde_json::Value"))]
            claim: Json,
        }
    }
}

object! {
    /// A new revision of a record.
    pub struct ProposedRecord {
        required {
            /// The record's path.
            #[cfg_attr(feature = "schema", schemars(with = "String"))]
            path: LogicalPath,
            /// Its whole new text.
            content: String,
        }
        optional {
            /// The head that it follows. Without one, the record must not exist.
            #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
            expected_revision: RevisionId,
        }
    }
}

object! {
    /// A transcript or other raw source. Memory can cite it, and it never becomes memory.
    pub struct ProposedEvidence {
        required {
            /// The source's text.
            text: String,
        }
        optional {
            /// The clearance that it takes to read it.
            #[cfg_attr(feature = "schema", schemars(with = "Option<String>"))]
            sensitivity_level: Sensitivity,
        }
        lists {
            /// Whom it is about, each as `issuer:id`.
            about: String,
        }
    }
}

macro_rules! proposed {
    ($($(#[$meta:meta])* $variant:ident($type:ty) = $key:literal,)+) => {
        /// What a proposal carries. It is written as an object with one member.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        pub enum Proposed {
            $($(#[$meta])* #[serde(rename = $key)] $variant($type),)+
        }

        impl Shape for Proposed {
            fn read(json: &Json, pointer: &str, faults: &mut Vec<Fault>) -> Option<Self> {
                match json.as_object() {
                    $(Some([(key, value)]) if key == $key => {
                        Shape::read(value, &child(pointer, key), faults).map(Self::$variant)
                    })+
                    _ => {
                        let what = format!("an object with exactly one of {:?}", [$($key),+]);
                        expect(None, &what, pointer, faults)
                    }
                }
            }
        }

        $(impl From<$type> for Proposed {
            fn from(memory: $type) -> Self {
                Self::$variant(memory)
            }
        })+
    };
}

proposed! {
    /// A note.
    Note(ProposedNote) = "note",
    /// An assertion of an entity profile.
    Assertion(ProposedAssertion) = "assertion",
    /// A record of the package.
    Record(ProposedRecord) = "record",
    /// Raw evidence.
    Evidence(ProposedEvidence) = "evidence",
}
