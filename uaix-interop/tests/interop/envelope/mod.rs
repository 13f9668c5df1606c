//! UAI-1 envelopes, and the conversation that their tests start from.

mod conversations;
mod packets;
mod round_trips;

use serde_json::Value;
use uaix_core::{Digest, IdempotencyKey, PackageId, SystemEnvironment};
use uaix_interop::envelope::*;

use crate::patch;

const SENT: &str = "2026-05-08T10:00:00Z";
const NOW: &str = "2026-05-08T11:00:00Z";
const EXPIRY: &str = "2026-05-08T12:00:00Z";
const LATER: &str = "2026-05-08T13:00:00Z";

// Places in `conversation()`.
const INTENT: usize = 0;
const ACK: usize = 1;
const STATUS: usize = 3;
const BLOCKER: usize = 4;
const APPROVAL: usize = 5;
const EVIDENCE: usize = 6;
const PROPOSAL: usize = 7;
const CORRECTION: usize = 8;
const REPORT: usize = 10;

fn time(text: &str) -> UtcTime {
    text.parse().unwrap()
}

fn build(builder: EnvelopeBuilder, id: &str) -> Envelope {
    let builder = builder.message_id(id.parse().unwrap());
    builder
        .provenance(Provenance::new(time(SENT)))
        .build(&SystemEnvironment)
        .unwrap()
}

fn first(message: impl Into<Message>) -> EnvelopeBuilder {
    let planner = Party::agent("planner").unwrap().role_lane("lead");
    Envelope::builder(planner, Party::agent("scout").unwrap(), message)
}

/// A sound conversation with a packet of each kind.
fn conversation() -> Vec<Envelope> {
    let delivery = Delivery::new()
        .ack_required(true)
        .idempotency_key(IdempotencyKey::new("survey-1").unwrap())
        .expires_at(time(EXPIRY));
    let goal = Intent::new("Sound the north channel.").constraints(["Keep the old chart."]);
    let intent = build(first(goal).delivery(delivery), "intent");
    let ack = build(
        intent.reply(Acknowledgement::new(AckState::Accepted)),
        "ack",
    );
    let can = CapabilityStatement::new().supported_profiles(Kind::ALL.iter().copied());
    let can = build(ack.follow_up(can), "capability");
    let status = Status::new(TaskState::InProgress, "Half is sounded.");
    let status = build(intent.reply(status).after(&can), "status");
    let blocker = Blocker::new(
        BlockerKind::DestructiveAction,
        "The chart would be replaced.",
    );
    let blocker = build(status.follow_up(blocker.human_reviewer("Odile")), "blocker");
    let approval = blocker.reply(Acknowledgement::new(AckState::Accepted));
    let approval = build(
        approval.trust(Trust::new().reviewed_by("Odile")),
        "approval",
    );
    let evidence = Evidence::new("Forty soundings.")
        .checks([Check::new("second lead line", true)])
        .artifacts([Artifact::new("chart.svg").sha256(Digest::of("chart"))]);
    let evidence = build(approval.reply(evidence), "evidence");
    let note = ProposedNote::new("The north channel is four fathoms deep.");
    let proposal = MemoryProposal::new(note, SourceType::Observation, "Pilots will ask.");
    let proposal = build(evidence.follow_up(proposal), "proposal");
    let correction = Correction::new(evidence.message_id(), "Forty-one.", "One was miscounted.");
    let correction = build(proposal.follow_up(correction), "correction");
    let handoff = Handoff::new(&intent.source().agent_id, "Print the chart.")
        .package(PackageReference::new(PackageId::from_bytes([7; 16])));
    let handoff = build(correction.follow_up(handoff), "handoff");
    let report = FinalReport::new(TaskState::Completed, "It is charted.", "Nothing is left.")
        .validation_evidence(["evidence"])
        .memory_proposals([proposal.message_id()]);
    let report = build(handoff.follow_up(report), "report");
    vec![
        intent, ack, can, status, blocker, approval, evidence, proposal, correction, handoff,
        report,
    ]
}

fn values() -> Vec<Value> {
    conversation()
        .iter()
        .map(|envelope| patch::value(envelope.as_json()))
        .collect()
}

/// Changes a packet and hashes it anew, by the manual's recipe.
fn change(packet: &mut Value, pointer: &str, new: Value) {
    patch::set(packet, pointer, new);
    patch::set(packet, "/integrity/hash", Value::Null);
    let signature = packet["integrity"]
        .as_object_mut()
        .unwrap()
        .remove("signature");
    packet["integrity"]["hash"] = Digest::of(patch::json(packet).to_canonical())
        .to_string()
        .into();
    patch::set(
        packet,
        "/integrity/signature",
        signature.unwrap_or_default(),
    );
}

fn found(report: &Report) -> Vec<(Rule, &str)> {
    report
        .findings
        .iter()
        .map(|finding| (finding.rule, &*finding.pointer))
        .collect()
}
