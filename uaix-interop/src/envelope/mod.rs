//! UAI-1 envelopes: the packets in which agents record what they ask of and report to each other.
//!
//! This module builds, reads and checks packets. It sends none, and acts on none.
//!
//! ```
//! use uaix_core::{Environment, SystemEnvironment as Clock};
//! use uaix_interop::envelope::{self, AckState, Acknowledgement, Delivery, Envelope, Intent, Party};
//!
//! let (planner, scout) = (Party::agent("planner")?, Party::agent("scout")?);
//! let ask = Envelope::builder(planner, scout, Intent::new("Sound the north channel."))
//!     .delivery(Delivery::new().ack_required(true))
//!     .build(&Clock)?;
//!
//! let received: Envelope = ask.to_string().parse()?;
//! let ack = received.reply(Acknowledgement::new(AckState::Accepted)).build(&Clock)?;
//!
//! assert!(envelope::check_conversation([ask.as_json(), ack.as_json()], Clock.now()).passed());
//! assert!(!envelope::check_conversation([ask.as_json()], Clock.now()).passed());
//! # Ok::<(), uaix_core::Error>(())
//! ```

mod body;
mod builder;
mod file;
mod integrity;
mod packet;
mod parts;
mod proposal;
mod rules;
#[cfg(feature = "schema")]
mod schema;
mod values;
mod work;

pub use body::{Body, Kind, Message};
pub use builder::EnvelopeBuilder;
pub use file::Packets;
pub use packet::Envelope;
pub use parts::{
    Algorithm, Conversation, Delivery, Integrity, Lifecycle, Party, Provenance, Signed, Trust,
    Version,
};
pub use proposal::{
    MemoryProposal, ProposalStatus, Proposed, ProposedAssertion, ProposedEvidence, ProposedNote,
    ProposedRecord, SourceType,
};
pub use rules::{Report, Rule, check_conversation, check_packet};
#[cfg(feature = "schema")]
pub use schema::schema;
pub use values::{AgentId, CorrelationId, MessageId, ProfileId, UtcTime};
pub use work::{
    AckState, Acknowledgement, Artifact, Blocker, BlockerKind, CapabilityStatement, Check,
    Correction, Evidence, FinalReport, Handoff, Intent, PackageReference, Status, TaskState,
};
