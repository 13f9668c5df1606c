//! The rules that one packet can break by itself.

use uaix_core::Json;

use super::{Packet, Report, Rule, secrecy};
use crate::envelope::packet::Parts;
use crate::envelope::{
    Algorithm, BlockerKind, Kind, MessageId, ProfileId, Signed, TaskState, UtcTime, integrity,
};

/// Members that tell how a task ran, under the names of this crate's bodies and other common ones.
const EXECUTION: [&str; 14] = [
    "artifacts",
    "changed_files",
    "checks",
    "commands",
    "error_trace",
    "execution",
    "execution_record",
    "exit_code",
    "new_files",
    "skipped_checks",
    "stderr",
    "stdout",
    "tests_run",
    "tool_calls",
];

/// Applies every rule that needs no clock, and gives the parts if they are well-formed.
pub(in crate::envelope) fn examine(json: &Json, root: &str, report: &mut Report) -> Option<Parts> {
    let packet = Packet { json, root };
    let mut faults = Vec::new();
    let parts = Parts::read(json, &mut faults);
    for fault in faults {
        packet.breaks(
            rule_of_fault(packet, &fault.pointer),
            &fault.pointer,
            fault.message,
            report,
        );
    }
    intact(packet, report);
    placed(packet, report);
    if let Some(created) = packet.get("/provenance/created_at")
        && has_expired(packet, created)
    {
        let message = "it is not later than the packet's created_at";
        packet.breaks(Rule::Expired, "/delivery/expires_at", message, report);
    }
    match packet.kind() {
        Some(Kind::Blocker) => blocker(packet, report),
        Some(Kind::FinalReport) => final_report(packet, report),
        Some(Kind::MemoryProposal) => memory_proposal(packet, report),
        None if packet.get::<ProfileId>("/profile").is_some() => {
            let message = "the profile is unknown, so the body is kept and not checked";
            packet.breaks(Rule::UnknownProfile, "/profile", message, report);
        }
        _ => {}
    }
    if packet
        .kind()
        .is_some_and(|kind| kind != Kind::MemoryProposal)
        && packet.has("/body/memory")
    {
        let message = "memory must be proposed in a packet of its own";
        packet.breaks(
            Rule::MemoryMixedWithExecution,
            "/body/memory",
            message,
            report,
        );
    }
    secrecy::check(packet, report);
    parts
}

/// The rule that a malformed value breaks, which depends on where it is.
fn rule_of_fault(packet: Packet<'_>, pointer: &str) -> Rule {
    let tokens: Vec<_> = pointer.split('/').skip(1).collect();
    match (packet.kind(), tokens.as_slice()) {
        (_, ["source" | "target", ..]) => Rule::MalformedIdentity,
        (_, ["conversation", "correlation_id" | "parent_message_id"]) => Rule::BrokenCorrelation,
        (_, ["conversation", "sequence"]) => Rule::BrokenSequence,
        (Some(Kind::FinalReport), ["body", _]) if !packet.has(pointer) => {
            Rule::IncompleteFinalReport
        }
        (Some(Kind::MemoryProposal), ["body", "status"]) if packet.has(pointer) => {
            Rule::ReviewBypassed
        }
        _ => Rule::Malformed,
    }
}

fn intact(packet: Packet<'_>, report: &mut Report) {
    let algorithm = packet.get("/integrity/algorithm");
    let (Some(Algorithm::Sha256Jcs), Some(claimed)) = (algorithm, packet.get("/integrity/hash"))
    else {
        return;
    };
    let actual = integrity::hash(packet.json);
    if actual != claimed {
        let message = format!("the packet is not as it was hashed: its hash is {actual}");
        packet.breaks(Rule::HashMismatch, "/integrity/hash", message, report);
    }
    let pointer = "/integrity/signature";
    if packet
        .get(pointer)
        .is_some_and(|signed: Signed| !signed.covers(claimed))
    {
        packet.breaks(
            Rule::InvalidSignature,
            pointer,
            "its key did not sign this hash",
            report,
        );
    }
}

fn placed(packet: Packet<'_>, report: &mut Report) {
    let (sequence, parent) = ("/conversation/sequence", "/conversation/parent_message_id");
    match (packet.get::<u32>(sequence), packet.has(parent)) {
        (Some(0), _) => packet.breaks(Rule::BrokenSequence, sequence, "it counts from 1", report),
        (Some(1), true) => {
            let message = "a packet that has a parent cannot be the first";
            packet.breaks(Rule::BrokenSequence, sequence, message, report);
        }
        (Some(2..), false) => {
            let message = "every packet but the first must name its parent";
            packet.breaks(Rule::BrokenCorrelation, parent, message, report);
        }
        (_, false) if packet.kind() == Some(Kind::Acknowledgement) => {
            let message = "an acknowledgement must name the packet that it answers";
            packet.breaks(Rule::BrokenCorrelation, parent, message, report);
        }
        _ => {}
    }
    let id = packet.get::<MessageId>("/message_id");
    if id.is_some() && id == packet.get(parent) {
        packet.breaks(
            Rule::BrokenCorrelation,
            parent,
            "the packet is its own parent",
            report,
        );
    }
}

pub(super) fn has_expired(packet: Packet<'_>, at: UtcTime) -> bool {
    packet
        .get("/delivery/expires_at")
        .is_some_and(|end: UtcTime| end <= at)
}

pub(super) fn unexpired(packet: Packet<'_>, now: UtcTime, report: &mut Report) {
    // One that never lived has been reported already.
    let created = packet.get("/provenance/created_at");
    if has_expired(packet, now) && !created.is_some_and(|created| has_expired(packet, created)) {
        packet.breaks(
            Rule::Expired,
            "/delivery/expires_at",
            "the packet has expired",
            report,
        );
    }
}

pub(super) fn needs_a_person(packet: Packet<'_>) -> bool {
    packet.kind() == Some(Kind::Blocker)
        && packet
            .get("/body/kind")
            .is_some_and(BlockerKind::needs_human_review)
}

fn blocker(packet: Packet<'_>, report: &mut Report) {
    if needs_a_person(packet) && !packet.has_text("/body/human_reviewer") {
        let message = "only a person may lift this kind of blocker, so it must name whom to ask";
        packet.breaks(
            Rule::HumanReviewRequired,
            "/body/human_reviewer",
            message,
            report,
        );
    }
}

fn final_report(packet: Packet<'_>, report: &mut Report) {
    let mut lacks =
        |pointer, message| packet.breaks(Rule::IncompleteFinalReport, pointer, message, report);
    for pointer in ["/body/summary", "/body/next_action"] {
        if packet.get::<String>(pointer).is_some() && !packet.has_text(pointer) {
            lacks(pointer, "it must not be blank");
        }
    }
    let is_empty = |pointer| packet.json.pointer(pointer).and_then(Json::as_array) == Some(&[]);
    let checks = [
        "/body/tests_run",
        "/body/validation_evidence",
        "/body/skipped_checks",
    ];
    match packet.get("/body/state") {
        Some(TaskState::Queued | TaskState::InProgress) => {
            lacks("/body/state", "the task has not ended")
        }
        Some(TaskState::Blocked) if is_empty("/body/blockers") => {
            lacks("/body/blockers", "a blocked task must say what blocks it");
        }
        Some(TaskState::Completed) if checks.into_iter().all(is_empty) => lacks(
            "/body/validation_evidence",
            "a completed task must give a test or other evidence, or say which checks it skipped",
        ),
        _ => {}
    }
}

fn memory_proposal(packet: Packet<'_>, report: &mut Report) {
    if packet.get("/body/review_required") == Some(false) {
        let message = "every proposal needs review, so it must be true";
        packet.breaks(
            Rule::ReviewBypassed,
            "/body/review_required",
            message,
            report,
        );
    }
    let mut mixed = |pointer: &str| {
        let message = "how a task ran belongs in an evidence packet, apart from proposed memory";
        packet.breaks(Rule::MemoryMixedWithExecution, pointer, message, report);
    };
    if packet.get("/body/separate_from_execution") == Some(false) {
        mixed("/body/separate_from_execution");
    }
    let carried =
        ["note", "assertion", "record", "evidence"].map(|key| format!("/body/memory/{key}"));
    for place in carried.iter().map(String::as_str).chain(["/body"]) {
        let pointers = EXECUTION.iter().map(|key| format!("{place}/{key}"));
        pointers
            .filter(|pointer| packet.has(pointer))
            .for_each(|pointer| mixed(&pointer));
    }
}
