//! The validator. Its rules read single values, so that one fault does not hide the others.

mod conversation;
mod packet;
mod secrecy;

use serde::Serialize;
use uaix_core::{Error, Json, ProblemKind};

pub use conversation::check_conversation;
pub(super) use packet::examine;

use super::{Kind, UtcTime};
use crate::shape::{self, Shape, choice};
use crate::{Finding, Severity};

choice! {
    /// The rules for packets and conversations.
    pub enum Rule {
        /// A member is absent, or has the wrong type or value.
        Malformed = "malformed",
        /// The source or the target is malformed.
        MalformedIdentity = "malformed_identity",
        /// The profile is not one of the ten, so the body is kept and not checked.
        UnknownProfile = "unknown_profile",
        /// The hash is not that of the packet.
        HashMismatch = "hash_mismatch",
        /// The signature is not that of the hash.
        InvalidSignature = "invalid_signature",
        /// A packet belongs to another conversation, shares an id, or names a packet that is absent.
        BrokenCorrelation = "broken_correlation",
        /// The packets are not numbered from 1 without a gap, each after its parent.
        BrokenSequence = "broken_sequence",
        /// A packet has expired, or was accepted after it had.
        Expired = "expired",
        /// One source used one idempotency key for two bodies.
        IdempotencyConflict = "idempotency_conflict",
        /// A packet asks for an acknowledgement, and its target gave none before going on.
        MissingAcknowledgement = "missing_acknowledgement",
        /// A blocker that only a person may lift names none, or the work was completed without one.
        HumanReviewRequired = "human_review_required",
        /// A final report leaves something out.
        IncompleteFinalReport = "incomplete_final_report",
        /// One packet holds both a memory proposal and a record of execution.
        MemoryMixedWithExecution = "memory_mixed_with_execution",
        /// A memory proposal claims that it needs no review.
        ReviewBypassed = "review_bypassed",
        /// Something looks like a key, token or password.
        SecretLikeValue = "secret_like_value",
    }
}

impl Rule {
    /// How much it matters to break it.
    pub fn severity(self) -> Severity {
        match self {
            Self::UnknownProfile => Severity::Warning,
            _ => Severity::Error,
        }
    }

    fn problem_kind(self) -> ProblemKind {
        match self {
            Self::HashMismatch => ProblemKind::Mismatch,
            Self::InvalidSignature => ProblemKind::Signature,
            Self::SecretLikeValue => ProblemKind::Secret,
            _ => ProblemKind::Field,
        }
    }
}

/// All that the validator found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[must_use]
pub struct Report {
    /// The findings. In a conversation, a pointer begins with its packet's place in the list.
    pub findings: Vec<Finding<Rule>>,
}

impl Report {
    /// Whether no finding is an error.
    pub fn passed(&self) -> bool {
        self.errors().next().is_none()
    }

    fn errors(&self) -> impl Iterator<Item = &Finding<Rule>> {
        self.findings.iter().filter(|finding| finding.is_error())
    }

    pub(super) fn refusal(&self) -> Error {
        let problems = self
            .errors()
            .map(|f| (f.rule.problem_kind(), &*f.pointer, &*f.message));
        shape::refusal(problems, "correct the packet and build it anew")
    }
}

/// Checks one packet, as received at `now`.
pub fn check_packet(packet: &Json, now: impl Into<UtcTime>) -> Report {
    let mut report = Report::default();
    examine(packet, "", &mut report);
    packet::unexpired(
        Packet {
            json: packet,
            root: "",
        },
        now.into(),
        &mut report,
    );
    report
}

/// A packet that may be malformed, and its pointer in what is being checked.
#[derive(Clone, Copy)]
struct Packet<'a> {
    json: &'a Json,
    root: &'a str,
}

impl Packet<'_> {
    /// The value at `pointer`, if it is there and well-formed.
    fn get<T: Shape>(self, pointer: &str) -> Option<T> {
        T::read(self.json.pointer(pointer)?, pointer, &mut Vec::new())
    }

    fn has(self, pointer: &str) -> bool {
        self.json
            .pointer(pointer)
            .is_some_and(|value| !value.is_null())
    }

    fn has_text(self, pointer: &str) -> bool {
        self.get(pointer)
            .is_some_and(|text: String| !text.trim().is_empty())
    }

    fn kind(self) -> Option<Kind> {
        self.get("/profile")
    }

    fn breaks(self, rule: Rule, pointer: &str, message: impl Into<String>, report: &mut Report) {
        let has_failed = report.findings.last().is_some_and(Finding::is_error);
        if has_failed && report.findings.len() >= shape::FINDINGS {
            return;
        }
        report.findings.push(Finding {
            rule,
            severity: rule.severity(),
            pointer: format!("{}{pointer}", self.root),
            message: message.into(),
        });
    }
}
